/* OpCooperativeVectorOuterProductAccumulateNV and OpCooperativeVectorReduceSumAccumulateNV.
 *
 * Each number is added by a float atomic where one is allowed, and otherwise by compare-exchange on its word.
 * Zeros are skipped: behind a ReLU they are most of a gradient. */
#include "lower/coopvec/elements.h"
#include "lower/coopvec/matrix.h"
#include "lower/coopvec/numbers.h"
#include "lower/coopvec/steps.h"

/* The operands of the outer product, after its pointer and offset. */
enum { VECTOR_A = 2, VECTOR_B, LAYOUT, INTERPRETATION, STRIDE };

typedef struct {
    const view *memory;
    const number_format *format;
    ir_id scope, relaxed;
    ir_id atomic_type; /* Not 0 where there is a float atomic. */
    uint32_t block;    /* How many numbers to add at once. */
} accumulator;

/* The extension says Device, which the Vulkan memory model makes optional before Vulkan 1.3. */
static SpvScope choose_scope(lowering *c)
{
    if (ir_memory_model(c->m) != SpvMemoryModelVulkan)
        return SpvScopeDevice;
    if (!target_may_use(c->m, c->settings, SpvCapabilityVulkanMemoryModelDeviceScope))
        return SpvScopeQueueFamily;
    ir_add_capability(c->m, SpvCapabilityVulkanMemoryModelDeviceScope);
    return SpvScopeDevice;
}

static ir_id choose_float_atomic(lowering *c, const view *memory, uint32_t size)
{
    SpvCapability capability =
        size == 2 ? SpvCapabilityAtomicFloat16AddEXT : SpvCapabilityAtomicFloat32AddEXT;
    if (!target_may_use(c->m, c->settings, capability))
        return 0;
    if (size == 2 &&
        (!ir_has_capability(c->m, SpvCapabilityFloat16) || !view_enable_narrow(c, memory, 2, true)))
        return 0;
    ir_add_capability(c->m, capability);
    ir_add_extension(c->m, "SPV_EXT_shader_atomic_float_add"); /* The instruction's own. */
    return ir_type_float(c->m, 8 * size);
}

/* `alignment` is that of the start of each run of numbers. */
static accumulator accumulator_for(lowering *c, const view *memory, const number_format *format,
                                   uint32_t alignment)
{
    accumulator a = {.memory = memory, .format = format};
    a.scope = ir_const_u32(c->m, choose_scope(c));
    a.relaxed = ir_const_u32(c->m, SpvMemorySemanticsMaskNone);
    a.atomic_type = choose_float_atomic(c, memory, format->size);
    a.block = !a.atomic_type && format->size == 2 && alignment >= 4 ? 2 : 1;
    return a;
}

/* `word` with the terms added to its numbers from bit `shift` on. */
static ir_id add_to_word(lowering *c, const accumulator *a, ir_id word, ir_id shift, const ir_id *terms,
                         uint32_t count)
{
    if (a->format->size == 4)
        return cv_bitcast(c, c->u32, cv_binary(c, SpvOpFAdd, c->f32, cv_bitcast(c, c->f32, word), terms[0]));
    ir_id bits = count == 2 ? word : cv_binary(c, SpvOpShiftRightLogical, c->u32, word, shift);
    ir_id old = CV_GLSL(c, GLSLstd450UnpackHalf2x16, ir_type_vector(c->m, c->f32, 2), bits);
    ir_id sums[2] = {0};
    for (uint32_t i = 0; i < count; i++)
        sums[i] = cv_binary(c, SpvOpFAdd, c->f32, cv_extract(c, old, i), terms[i]);
    bits = cv_pack_halves(c, sums, count);
    return count == 2
               ? bits
               : IR_EMIT(&c->b, SpvOpBitFieldInsert, c->u32, word, bits, shift, ir_const_u32(c->m, 16));
}

static void add_by_exchange(lowering *c, const accumulator *a, quantity at, const ir_id *terms,
                            uint32_t count)
{
    ir_id pointer = view_pointer(c, a->memory, c->u32, at);
    ir_id shift = a->format->size * count == 2 ? quantity_emit(c, view_shift(c, at, 4)) : 0;
    ir_id first = IR_EMIT(&c->b, SpvOpAtomicLoad, c->u32, pointer, a->scope, a->relaxed);
    ir_loop loop;
    ir_begin_loop(&c->b, &loop, SpvLoopControlDontUnrollMask);
    ir_id expected = ir_loop_phi(&c->b, &loop, first);
    ir_id wanted = add_to_word(c, a, expected, shift, terms, count);
    ir_id found = IR_EMIT(&c->b, SpvOpAtomicCompareExchange, c->u32, pointer, a->scope, a->relaxed,
                          a->relaxed, wanted, expected);
    ir_loop_next(&c->b, expected, found);
    ir_end_loop(&c->b, &loop, cv_binary(c, SpvOpINotEqual, c->boolean, found, expected));
}

/* Adds `source`, times `factor` if there is one, to consecutive numbers of a line. */
static void add_line(lowering *c, const accumulator *a, const matrix_steps *steps, quantity start,
                     const elements *source, ir_id factor)
{
    for (span s = span_over(source->length, a->block, SPAN_ROLLED); span_next(c, &s);) {
        ir_id terms[2] = {0};
        ir_id matters = 0;
        for (uint32_t i = 0; i < s.count; i++) {
            terms[i] = cv_to_f32(c, elements_get(c, source, quantity_plus(s.at, i)));
            if (factor)
                terms[i] = cv_binary(c, SpvOpFMul, c->f32, terms[i], factor);
            ir_id is_nonzero = cv_binary(c, SpvOpFUnordNotEqual, c->boolean, terms[i], ir_const_f32(c->m, 0));
            matters = matters ? cv_binary(c, SpvOpLogicalOr, c->boolean, matters, is_nonzero) : is_nonzero;
        }
        ir_choice choice;
        ir_begin_if(&c->b, &choice, matters);
        quantity at =
            quantity_add(c, start, matrix_byte_offset(c, steps, quantity_times(s.at, a->format->size)));
        if (a->atomic_type) {
            ir_id pointer = view_pointer(c, a->memory, a->atomic_type, at);
            ir_id term =
                a->atomic_type == c->f32 ? terms[0] : cv_unary(c, SpvOpFConvert, a->atomic_type, terms[0]);
            IR_EMIT(&c->b, SpvOpAtomicFAddEXT, a->atomic_type, pointer, a->scope, a->relaxed, term);
        } else {
            add_by_exchange(c, a, at, terms, s.count);
        }
        ir_end_arm(&c->b, &choice, 0);
        ir_end_choice(&c->b, &choice, 0);
    }
}

static void begin_unless_helper(lowering *c, ir_choice *choice)
{
    if (c->helper_flag)
        ir_begin_if(&c->b, choice, cv_unary(c, SpvOpLogicalNot, c->boolean, ir_load(&c->b, c->helper_flag)));
}

static void end_unless_helper(lowering *c, ir_choice *choice)
{
    if (c->helper_flag) {
        ir_end_arm(&c->b, choice, 0);
        ir_end_choice(&c->b, choice, 0);
    }
}

static bool check_vector(lowering *c, ir_id vector)
{
    ir_id component = ir_scalar_type(c->m, ir_type_of(c->m, vector));
    if (cv_is_vector(c->m, vector) && (cv_is_ieee_float(c->m, component, 16) || component == c->f32))
        return true;
    return CV_REFUSE(c, "%s must be a cooperative vector of f16 or f32", ir_id_text(c->m, vector));
}

/* An atomic cannot span two words. Only a fixed offset is known to be wrong. */
static bool check_offset(lowering *c, const view *memory, uint32_t size)
{
    if (memory->start.id || memory->start.constant % size == 0)
        return true;
    return CV_REFUSE(c, "the sums start at byte %u, but must start at a multiple of %u",
                     memory->start.constant, size);
}

bool cv_lower_reduce_sum(lowering *c)
{
    ir_id vector = ir_stored_vector(c->inst);
    view memory;
    if (!check_vector(c, vector) || !view_open(c, 0, &memory))
        return false;
    if (memory.storage == SpvStorageClassWorkgroup)
        return CV_REFUSE(c, "Vulkan accumulates only in a storage buffer, not in Workgroup memory");
    bool is_half = ir_width(c->m, ir_type_of(c->m, vector)) == 16;
    const number_format *format = number_format_of(is_half ? SPVL_MATRIX_F16 : SPVL_MATRIX_F32);
    if (!check_offset(c, &memory, format->size))
        return false;

    accumulator a = accumulator_for(c, &memory, format, quantity_alignment(memory.start));
    elements source = elements_of(c, vector, true);
    ir_choice guard;
    begin_unless_helper(c, &guard);
    add_line(c, &a, &(matrix_steps){.is_linear = true}, memory.start, &source, 0);
    end_unless_helper(c, &guard);
    ir_remove(c->m, c->inst);
    return true;
}

static bool accepts_sums(const void *context, const number_format *format)
{
    (void)context;
    return format->code == SPVL_MATRIX_F16 || format->code == SPVL_MATRIX_F32;
}

/* Line i of the matrix gains `factors[i]` times `line`. */
static void add_lines(lowering *c, const matrix *w, const number_format *format, const elements *factors,
                      const elements *line)
{
    uint32_t alignment = cv_min(quantity_alignment(w->memory.start), quantity_alignment(w->stride));
    accumulator a = accumulator_for(c, &w->memory, format, alignment);
    matrix_steps steps = matrix_steps_for(c, w, quantity_times(line->length, format->size));
    for (span s = span_over(factors->length, 1, SPAN_ROLLED); span_next(c, &s);) {
        ir_id factor = cv_to_f32(c, elements_get(c, factors, s.at));
        add_line(c, &a, &steps, quantity_add(c, w->memory.start, matrix_line_offset(c, &steps, s.at)), line,
                 factor);
    }
}

bool cv_lower_outer_product(lowering *c)
{
    const ir_inst *inst = c->inst;
    matrix w;
    cases formats;
    uint32_t layout;
    if (cv_fixed_value(c->m, inst->ops[LAYOUT], &layout) && layout != SPVL_MATRIX_TRAINING_OPTIMAL) {
        CV_REFUSE(c, "Vulkan accumulates an outer product only in the training-optimal layout");
        return diag_hint(c->m->diag, "name that layout, and convert the sums with spv-coopvec-matrix");
    }
    if (!check_vector(c, inst->ops[VECTOR_A]) || !check_vector(c, inst->ops[VECTOR_B]) ||
        !cv_format_cases(c, inst->ops[INTERPRETATION], accepts_sums, NULL, "MatrixInterpretation",
                         "f16 or f32", &formats) ||
        !matrix_open(c, 0, inst->ops[LAYOUT], 0, ir_word(inst, STRIDE), &w) ||
        !check_offset(c, &w.memory, number_format_of(formats.values[0])->size))
        return false;

    elements vectors[2];
    vectors[0] = elements_of(c, inst->ops[VECTOR_A], true);
    vectors[1] = elements_of(c, inst->ops[VECTOR_B], true);
    ir_choice guard;
    begin_unless_helper(c, &guard);
    while (cases_next(c, &formats))
        for (cases by_columns = w.by_columns; cases_next(c, &by_columns);)
            add_lines(c, &w, number_format_of(formats.value), &vectors[by_columns.value],
                      &vectors[!by_columns.value]);
    end_unless_helper(c, &guard);
    ir_remove(c->m, c->inst);
    return true;
}
