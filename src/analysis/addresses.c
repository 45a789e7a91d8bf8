#include "analysis/addresses.h"

typedef struct {
    const ir_module *m;
    int steps_left;
    ir_id variable; /* The one whose stores we are reading, which stands for its own earlier value. */
} address_search;

enum { MAX_STEPS = 64 };

static ir_id trace(address_search *s, ir_id integer);

static bool clears_low_bits(const ir_module *m, ir_id mask)
{
    uint64_t bits = 0;
    return ir_const_value(m, mask, &bits) && bits >> (ir_width(m, ir_type_of(m, mask)) - 1);
}

static ir_id trace_variable(address_search *s, const ir_inst *variable)
{
    if (variable->id == s->variable)
        return variable->id;
    if (variable->op != SpvOpVariable || !ir_block_of(variable) || variable->count > 1)
        return 0;
    ir_id outer = s->variable, source = 0;
    bool is_known = true;
    s->variable = variable->id;
    for (const ir_use *use = ir_first_use(s->m, variable->id); use && is_known; use = use->next) {
        const ir_inst *user = use->user;
        is_known = --s->steps_left > 0;
        if (user->op == SpvOpLoad || ir_is_lifetime_marker(user) || ir_is_debug_info(s->m, user))
            continue;
        ir_id stored =
            user->op == SpvOpStore && ir_use_index(use) == IR_POINTER ? trace(s, ir_stored_value(user)) : 0;
        is_known &= stored && (stored == variable->id || !source || stored == source);
        source = stored == variable->id ? source : stored;
    }
    s->variable = outer;
    return is_known ? source : 0;
}

static ir_id trace(address_search *s, ir_id integer)
{
    const ir_inst *def = ir_def(s->m, integer);
    if (--s->steps_left <= 0)
        return 0;
    if (def->op == SpvOpConvertPtrToU)
        return ir_source(def);
    if (def->op == SpvOpLoad)
        return trace_variable(s, ir_def(s->m, ir_pointer(def)));
    if (def->op == SpvOpBitwiseAnd)
        return clears_low_bits(s->m, ir_right(def)) ? trace(s, ir_left(def)) : 0;
    if (def->op != SpvOpIAdd && def->op != SpvOpISub)
        return 0;
    ir_id left = trace(s, ir_left(def));
    ir_id right = trace(s, ir_right(def));
    if (!right)
        return left;
    return !left && def->op == SpvOpIAdd ? right : 0;
}

ir_id address_source(const ir_module *m, ir_id integer)
{
    address_search s = {m, MAX_STEPS, 0};
    ir_id source = trace(&s, integer);
    return s.steps_left > 0 && ir_is_pointer(m, ir_type_of(m, source)) ? source : 0;
}
