/* OpCooperativeVectorOuterProductAccumulateNV and OpCooperativeVectorReduceSumAccumulateNV. */
#include "lower/coopvec/accumulator.h"
#include "lower/coopvec/steps.h"

/* The operands of the outer product, after its pointer and offset. */
enum { VECTOR_A = 2, VECTOR_B, LAYOUT, INTERPRETATION, STRIDE };

static void begin_unless_helper(lowering *c, ir_choice *choice)
{
    if (c->coopvec->helper_flag)
        ir_begin_if(&c->b, choice,
                    lv_unary(c, SpvOpLogicalNot, c->boolean, ir_load(&c->b, c->coopvec->helper_flag)));
}

static void end_unless_helper(lowering *c, ir_choice *choice)
{
    if (c->coopvec->helper_flag) {
        ir_end_arm(&c->b, choice, 0);
        ir_end_choice(&c->b, choice, 0);
    }
}

static bool check_vector(lowering *c, ir_id vector)
{
    ir_id component = ir_scalar_type(c->m, ir_type_of(c->m, vector));
    if (lv_is_vector(c->m, vector) && (lv_is_ieee_float(c->m, component, 16) || component == c->f32))
        return true;
    return LV_REFUSE(c, "%s must be a cooperative vector of f16 or f32", ir_id_text(c->m, vector));
}

/* Branches that fetch one f32 at a time cost more than an index does. */
static elements read_vector(lowering *c, ir_id vector)
{
    ir_id type = ir_type_of(c->m, vector);
    bool in_memory =
        span_style_of(c->m, type) != SPAN_STRAIGHT || (ir_width(c->m, type) == 32 && !accumulator_reduces(c));
    return elements_packed(c, elements_of(c, vector, in_memory));
}

/* An atomic cannot span two words. Only a fixed offset is known to be wrong. */
static bool check_offset(lowering *c, const view *memory, uint32_t size)
{
    if (memory->start.id || memory->start.constant % size == 0)
        return true;
    return LV_REFUSE(c, "the sums start at byte %u, but must start at a multiple of %u",
                     memory->start.constant, size);
}

bool cv_lower_reduce_sum(lowering *c)
{
    ir_id vector = ir_stored_vector(c->inst);
    view memory;
    if (!check_vector(c, vector) || !view_open(c, 0, &memory))
        return false;
    if (memory.storage == SpvStorageClassWorkgroup)
        return LV_REFUSE(c, "Vulkan accumulates only in a storage buffer, not in Workgroup memory");
    bool is_half = ir_width(c->m, ir_type_of(c->m, vector)) == 16;
    const number_format *format = number_format_of(is_half ? SPVL_MATRIX_F16 : SPVL_MATRIX_F32);
    if (!check_offset(c, &memory, format->size))
        return false;

    accumulator a = accumulator_for(c, &memory, format, quantity_fixed(0));
    elements source = read_vector(c, vector);
    ir_choice guard;
    begin_unless_helper(c, &guard);
    accumulator_add_line(c, &a, &(matrix_steps){.is_linear = true}, memory.start, &source, 0);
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
    accumulator a = accumulator_for(c, &w->memory, format, w->stride);
    matrix_steps steps = matrix_steps_for(c, w, quantity_times(line->length, format->size));
    for (span s = span_over(factors->length, 1, SPAN_ROLLED); span_next(c, &s);) {
        ir_id factor = 0;
        elements_get_block(c, factors, &s, &factor);
        factor = lv_to_f32(c, factor);
        accumulator_add_line(c, &a, &steps,
                             quantity_add(c, w->memory.start, matrix_line_offset(c, &steps, s.at)), line,
                             factor);
    }
}

bool cv_lower_outer_product(lowering *c)
{
    const ir_inst *inst = c->inst;
    matrix w;
    cases formats;
    uint32_t layout;
    if (lv_fixed_value(c->m, inst->ops[LAYOUT], &layout) && layout != SPVL_MATRIX_TRAINING_OPTIMAL) {
        LV_REFUSE(c, "Vulkan accumulates an outer product only in the training-optimal layout");
        return diag_hint(c->m->diag, "name that layout, and convert the sums with spv-coopvec-matrix");
    }
    if (!check_vector(c, inst->ops[VECTOR_A]) || !check_vector(c, inst->ops[VECTOR_B]) ||
        !cv_format_cases(c, inst->ops[INTERPRETATION], accepts_sums, NULL, "MatrixInterpretation",
                         "f16 or f32", &formats) ||
        !matrix_open(c, 0, inst->ops[LAYOUT], 0, ir_word(inst, STRIDE), &w) ||
        !check_offset(c, &w.memory, number_format_of(formats.values[0])->size))
        return false;

    elements vectors[2];
    vectors[0] = read_vector(c, inst->ops[VECTOR_A]);
    vectors[1] = read_vector(c, inst->ops[VECTOR_B]);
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
