/* Makes an input or output Private if it holds nothing and has no Location. glslang emits such a variable
 * for an HLSL struct without members, and Vulkan refuses it. A Location could clash with another stage's.
 *
 * Requires: its pointers are local, or else it stays as it is. */
#include "analysis/pointer_uses.h"
#include "analysis/type_facts.h"
#include "transform/retype.h"

enum { HOLDS_NOTHING = 1 };

/* Requires: its members and elements have been marked. */
static bool holds_nothing(pass_context *c, const ir_inst *type)
{
    if (type->op == SpvOpTypeArray)
        return pass_mark(c, ir_element_type(type)) == HOLDS_NOTHING;
    if (type->op != SpvOpTypeStruct)
        return false;
    for (uint32_t i = 0; i < type->count; i++)
        if (pass_mark(c, type->ops[i]) != HOLDS_NOTHING)
            return false;
    return true;
}

/* A Block needs no Location of its own, and a variable that nothing uses is not part of the interface. */
static bool is_at_fault(pass_context *c, const ir_inst *variable)
{
    ir_module *m = c->m;
    SpvStorageClass storage = ir_storage_class(variable);
    ir_id type = ir_pointee(m, variable->type);
    return (storage == SpvStorageClassInput || storage == SpvStorageClassOutput) &&
           pass_mark(c, type) == HOLDS_NOTHING && !type_has(m, type, TYPE_HAS_LAYOUT) &&
           !ir_find_decoration(m, variable->id, SpvDecorationLocation) && ir_is_needed(m, variable->id);
}

static void make_empty_interfaces_private(pass_context *c)
{
    ir_module *m = c->m;
    ir_inst_vec empty = {0};
    IR_EACH(global, &m->sections[IR_GLOBALS]) {
        if (holds_nothing(c, global))
            pass_set_mark(c, global->id, HOLDS_NOTHING);
        else if (global->op == SpvOpVariable && is_at_fault(c, global))
            VEC_PUSH(&c->arena, &empty, global);
    }
    VEC_EACH(i, &empty) {
        pointer_uses derived = pointer_uses_of(m, &c->scratch, empty.items[i], false);
        if (pointer_usage_of(m, &derived).escapes)
            continue;
        set_storage_class(c, empty.items[i], SpvStorageClassPrivate);
        m->rewrites++;
    }
}

const pass pass_empty_interfaces = {
    {"empty-interfaces", NULL, "makes an input or output Private if it holds nothing and has no Location"},
    .run = make_empty_interfaces_private,
};
