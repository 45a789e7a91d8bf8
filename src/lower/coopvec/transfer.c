/* OpCooperativeVectorLoadNV and OpCooperativeVectorStoreNV. */
#include "long_vector/control.h"
#include "long_vector/elements.h"
#include "lower/coopvec/numbers.h"
#include "lower/coopvec/steps.h"
#include "lower/coopvec/view.h"

/* `size` receives the bytes of a component. The memory operands start at ops[operands]. */
static bool open_transfer(lowering *c, ir_id type, uint32_t operands, view *v, uint32_t *size)
{
    *size = ir_width(c->m, type) / 8;
    if (!lv_is_vector_type(c->m, type) || !lv_has_usual_width(c->m, type))
        return LV_REFUSE(
            c, "what is loaded or stored must be a cooperative vector of 8, 16, 32 or 64-bit numbers");
    if (!view_open(c, 0, v))
        return false;
    v->operands = (word_span){c->inst->ops + operands, c->inst->count - operands};
    return true;
}

bool cv_lower_load(lowering *c)
{
    view v;
    uint32_t size;
    if (!open_transfer(c, c->inst->type, 2, &v, &size))
        return false;
    span_style style = span_style_of(c->m, c->inst->type);
    elements result = elements_of_result(c, style != SPAN_STRAIGHT);
    for (span s = span_over(result.length, WIDEST_ACCESS / size, style); span_next(c, &s);) {
        ir_id words[WIDEST_ACCESS / 4];
        ir_id scalars[WIDEST_ACCESS];
        view_read(c, &v, quantity_add(c, v.start, quantity_times(s.at, size)), s.count * size, words);
        lv_unpack(c, result.type, words, s.count, scalars);
        for (uint32_t i = 0; i < s.count; i++)
            elements_set(c, &result, quantity_plus(s.at, i), scalars[i]);
    }
    elements_finish(c, &result);
    return true;
}

bool cv_lower_store(lowering *c)
{
    view v;
    uint32_t size;
    ir_id type = ir_type_of(c->m, ir_stored_vector(c->inst));
    if (!open_transfer(c, type, 3, &v, &size))
        return false;
    span_style style = span_style_of(c->m, type);
    elements source = elements_of(c, ir_stored_vector(c->inst), style != SPAN_STRAIGHT);
    for (span s = span_over(source.length, WIDEST_ACCESS / size, style); span_next(c, &s);) {
        ir_id words[WIDEST_ACCESS / 4];
        ir_id scalars[WIDEST_ACCESS] = {0};
        for (uint32_t i = 0; i < s.count; i++)
            scalars[i] = elements_get(c, &source, quantity_plus(s.at, i));
        lv_pack(c, scalars, s.count, words);
        view_write(c, &v, quantity_add(c, v.start, quantity_times(s.at, size)), s.count * size, words);
    }
    ir_remove(c->m, c->inst);
    return true;
}
