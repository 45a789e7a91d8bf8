/* Each number is added by a float atomic where one is allowed, and otherwise by compare-exchange on its word.
 * Zeros are skipped: behind a ReLU they are most of a gradient.
 *
 * Lanes that add to one address make each other wait or retry. With subgroup arithmetic they sum a batch of
 * terms among themselves, and then each lane adds a different one of the sums. */
#include "lower/coopvec/accumulator.h"

#include "lower/coopvec/numbers.h"

enum { BATCH_UNITS = 8 };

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

static void add_key(lowering *c, accumulator *a, ir_id value)
{
    if (!value || ir_is_constant(ir_def(c->m, value)))
        return;
    ir_id type = ir_type_of(c->m, value);
    if (ir_is_pointer(c->m, type) || ir_width(c->m, type) == 64) {
        ir_id halves = cv_address_halves(c, value);
        add_key(c, a, lv_extract(c, halves, 0));
        add_key(c, a, lv_extract(c, halves, 1));
        return;
    }
    ir_id word = lv_to_u32(c, value, false);
    VEC_PUSH(&c->scratch, &a->keys, word);
}

bool accumulator_reduces(const lowering *c)
{
    const SpvCapability arithmetic = SpvCapabilityGroupNonUniformArithmetic;
    return target_allows(c->settings, arithmetic) && !target_avoids(c->settings, arithmetic) &&
           !target_avoids(c->settings, SpvCapabilityGroupNonUniform) && c->m->version >= SPIRV_VERSION(1, 3);
}

static void choose_reduction(lowering *c, accumulator *a, quantity stride)
{
    a->reduces = accumulator_reduces(c);
    if (!a->reduces)
        return;
    ir_add_capability(c->m, SpvCapabilityGroupNonUniformArithmetic);
    const view *memory = a->memory;
    add_key(c, a, memory->start.id);
    add_key(c, a, memory->far);
    add_key(c, a, stride.id);
    if (memory->kind == VIEW_PHYSICAL)
        add_key(c, a, memory->base);
    for (uint32_t i = 0; i < memory->descriptor.count; i++)
        add_key(c, a, memory->descriptor.words[i]);
}

accumulator accumulator_for(lowering *c, const view *memory, const number_format *format, quantity stride)
{
    accumulator a = {.memory = memory, .format = format};
    a.scope = ir_const_u32(c->m, choose_scope(c));
    a.relaxed = ir_const_u32(c->m, SpvMemorySemanticsMaskNone);
    a.atomic_type = choose_float_atomic(c, memory, format->size);
    uint32_t alignment = lv_min(quantity_alignment(memory->start), quantity_alignment(stride));
    a.unit = !a.atomic_type && format->size == 2 && alignment >= 4 ? 2 : 1;
    choose_reduction(c, &a, stride);
    return a;
}

/* `word` with the terms added to its numbers from bit `shift` on. */
static ir_id add_to_word(lowering *c, const accumulator *a, ir_id word, ir_id shift, const ir_id *terms,
                         uint32_t count)
{
    if (a->format->size == 4)
        return lv_bitcast(c, c->u32, lv_binary(c, SpvOpFAdd, c->f32, lv_bitcast(c, c->f32, word), terms[0]));
    ir_id bits = count == 2 ? word : lv_binary(c, SpvOpShiftRightLogical, c->u32, word, shift);
    ir_id old = LV_GLSL(c, GLSLstd450UnpackHalf2x16, ir_type_vector(c->m, c->f32, 2), bits);
    ir_id sums[2] = {0};
    for (uint32_t i = 0; i < count; i++)
        sums[i] = lv_binary(c, SpvOpFAdd, c->f32, lv_extract(c, old, i), terms[i]);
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
    ir_end_loop(&c->b, &loop, lv_binary(c, SpvOpINotEqual, c->boolean, found, expected));
}

/* Consecutive numbers of a line, and what they gain. */
typedef struct {
    const matrix_steps *steps;
    quantity line, first;
    const ir_id *terms;
    uint32_t count;
} run_of_terms;

/* With one atomic. */
static void add_unit(lowering *c, const accumulator *a, run_of_terms run)
{
    ir_id matters = 0;
    for (uint32_t i = 0; i < run.count; i++) {
        ir_id is_nonzero = lv_binary(c, SpvOpFUnordNotEqual, c->boolean, run.terms[i], ir_const_f32(c->m, 0));
        matters = matters ? lv_binary(c, SpvOpLogicalOr, c->boolean, matters, is_nonzero) : is_nonzero;
    }
    ir_choice choice;
    ir_begin_if(&c->b, &choice, matters);
    quantity at = quantity_add(c, run.line,
                               matrix_byte_offset(c, run.steps, quantity_times(run.first, a->format->size)));
    if (a->atomic_type) {
        ir_id pointer = view_pointer(c, a->memory, a->atomic_type, at);
        ir_id term = a->atomic_type == c->f32 ? run.terms[0]
                                              : lv_unary(c, SpvOpFConvert, a->atomic_type, run.terms[0]);
        IR_EMIT(&c->b, SpvOpAtomicFAddEXT, a->atomic_type, pointer, a->scope, a->relaxed, term);
    } else {
        add_by_exchange(c, a, at, run.terms, run.count);
    }
    ir_end_arm(&c->b, &choice, 0);
    ir_end_choice(&c->b, &choice, 0);
}

static ir_id across_subgroup(lowering *c, SpvOp op, SpvGroupOperation how, ir_id value)
{
    ir_id scope = ir_const_u32(c->m, SpvScopeSubgroup);
    return IR_EMIT(&c->b, op, ir_type_of(c->m, value), scope, how, value);
}

/* Whether all the active lanes add to the same place; 0 where they must. */
static ir_id lanes_agree(lowering *c, const accumulator *a)
{
    ir_id differences = 0;
    VEC_EACH(i, &a->keys) {
        ir_id least = across_subgroup(c, SpvOpGroupNonUniformUMin, SpvGroupOperationReduce, a->keys.items[i]);
        ir_id bits = lv_binary(c, SpvOpBitwiseXor, c->u32, least, a->keys.items[i]);
        differences = differences ? lv_binary(c, SpvOpBitwiseOr, c->u32, differences, bits) : bits;
    }
    if (!differences)
        return 0;
    differences = across_subgroup(c, SpvOpGroupNonUniformBitwiseOr, SpvGroupOperationReduce, differences);
    return lv_binary(c, SpvOpIEqual, c->boolean, differences, ir_const_u32(c->m, 0));
}

static ir_id if_lanes_agree(lowering *c, ir_id agree, ir_id shared, ir_id alone)
{
    return agree ? ir_select(&c->b, agree, shared, alone) : shared;
}

/* The terms of the unit with that index. */
static void pick_unit(lowering *c, const ir_id *terms, uint32_t units, uint32_t size, ir_id index,
                      ir_id *picked)
{
    for (uint32_t unit = 0; unit < units; unit++) {
        ir_id is_it = unit ? lv_binary(c, SpvOpIEqual, c->boolean, index, ir_const_u32(c->m, unit)) : 0;
        for (uint32_t i = 0; i < size; i++)
            picked[i] = unit ? ir_select(&c->b, is_it, terms[unit * size + i], picked[i]) : terms[i];
    }
}

/* Of `run.count / size` whole units. Lanes may part at any branch and need not meet again, so all that they
 * do together is in one block. Where they disagree about the place, each is a group of its own. */
static void add_units_together(lowering *c, const accumulator *a, run_of_terms run, uint32_t size)
{
    ir_id agree = lanes_agree(c, a);
    ir_id one = ir_const_u32(c->m, 1);
    ir_id rank = across_subgroup(c, SpvOpGroupNonUniformIAdd, SpvGroupOperationExclusiveScan, one);
    rank = if_lanes_agree(c, agree, rank, ir_const_u32(c->m, 0));
    ir_id lanes = across_subgroup(c, SpvOpGroupNonUniformIAdd, SpvGroupOperationReduce, one);
    lanes = if_lanes_agree(c, agree, lanes, one);
    ir_id sums[2 * BATCH_UNITS] = {0};
    for (uint32_t i = 0; i < run.count; i++) {
        ir_id sum = across_subgroup(c, SpvOpGroupNonUniformFAdd, SpvGroupOperationReduce, run.terms[i]);
        sums[i] = if_lanes_agree(c, agree, sum, run.terms[i]);
    }

    ir_id units = ir_const_u32(c->m, run.count / size);
    ir_choice has_work;
    ir_begin_if(&c->b, &has_work, lv_binary(c, SpvOpULessThan, c->boolean, rank, units));
    ir_loop loop;
    ir_begin_loop(&c->b, &loop, SpvLoopControlDontUnrollMask);
    ir_id index = ir_loop_phi(&c->b, &loop, rank);
    ir_id picked[2] = {0};
    pick_unit(c, sums, run.count / size, size, index, picked);
    quantity first = quantity_add(c, run.first, (quantity){index, a->unit, 0});
    add_unit(c, a, (run_of_terms){run.steps, run.line, first, picked, size});
    ir_id next = lv_binary(c, SpvOpIAdd, c->u32, index, lanes);
    ir_loop_next(&c->b, index, next);
    ir_end_loop(&c->b, &loop, lv_binary(c, SpvOpULessThan, c->boolean, next, units));
    ir_end_arm(&c->b, &has_work, 0);
    ir_end_choice(&c->b, &has_work, 0);
}

/* A last number that is half a unit goes alone, so that its neighbour stays as it is. */
static void add_together(lowering *c, const accumulator *a, run_of_terms run)
{
    uint32_t rest = run.count % a->unit;
    run.count -= rest;
    if (run.count)
        add_units_together(c, a, run, a->unit);
    run_of_terms last = {run.steps, run.line, quantity_plus(run.first, run.count), run.terms + run.count,
                         rest};
    if (rest)
        add_units_together(c, a, last, 1);
}

void accumulator_add_line(lowering *c, const accumulator *a, const matrix_steps *steps, quantity start,
                          const elements *source, ir_id factor)
{
    uint32_t block = a->reduces ? BATCH_UNITS * a->unit : a->unit;
    for (span s = span_over(source->length, block, SPAN_ROLLED); span_next(c, &s);) {
        ir_id terms[2 * BATCH_UNITS] = {0};
        elements_get_block(c, source, &s, terms);
        for (uint32_t i = 0; i < s.count; i++) {
            terms[i] = lv_to_f32(c, terms[i]);
            if (factor)
                terms[i] = lv_binary(c, SpvOpFMul, c->f32, terms[i], factor);
        }
        run_of_terms run = {steps, start, s.at, terms, s.count};
        if (a->reduces)
            add_together(c, a, run);
        else
            add_unit(c, a, run);
    }
}
