#include "transform/rematerialize.h"

#include "analysis/effects.h"
#include "analysis/nesting.h"
#include "analysis/type_facts.h"
#include "transform/edits.h"

static bool is_made_in_place(pass_context *c, const ir_inst *def)
{
    if (!ir_is_handle(c->m, def->type))
        return false;
    /* Any other memory, such as a buffer of bindless handles, may have changed since. */
    return def->op == SpvOpLoad ? ir_storage_at(c->m, ir_pointer(def)) == SpvStorageClassUniformConstant
                                : effect_of(c->m, def) == EFFECT_PLACED;
}

static ir_id make_again(pass_context *c, const ir_inst *def, ir_inst *before)
{
    ir_id id = ir_new_id(c->m);
    ir_insert_copy(c->m, before->list, ir_before(c->m, before).before, def, id, NULL);
    ir_copy_decorations(c->m, def->id, id);
    return id;
}

/* `marks` has the local of each value that has one. */
static ir_id load_through_local(pass_context *c, ir_inst *def, ir_inst *before)
{
    if (!pass_mark(c, def->id)) {
        pass_set_mark(c, def->id, add_local(c->m, ir_function_of(def), def->type));
        ir_copy_precision(c->m, def->id, pass_mark(c, def->id));
        ir_builder b = ir_after(c->m, def);
        ir_store(&b, pass_mark(c, def->id), def->id);
    }
    ir_builder b = ir_before(c->m, before);
    ir_id value = ir_load(&b, pass_mark(c, def->id));
    ir_copy_decoration(c->m, def->id, value, SpvDecorationNonUniform);
    return value;
}

static bool is_out_of_scope(const ir_module *m, const nesting *nest, const ir_inst *def, const ir_block *here)
{
    return def->op != SpvOpPhi && ir_storage_of(m, def->type) == SpvStorageClassPhysicalStorageBuffer &&
           !is_in_scope(nest, ir_block_of(def), here);
}

/* Scopes count only if there is a `nest`. */
static void rematerialize_operands(pass_context *c, const cfg *graph, const nesting *nest, ir_inst *user,
                                   ir_inst_vec *work)
{
    ir_module *m = c->m;
    IR_EACH_ID_OPERAND(i, user) {
        ir_inst *def = ir_def(m, user->ops[i]);
        const ir_block *there = ir_block_of(def);
        if (!there || def->op == SpvOpLabel)
            continue;
        ir_inst *place = user->op == SpvOpPhi ? ir_terminator(ir_block_at(m, user->ops[i + 1])) : user;
        const ir_block *here = ir_block_of(place);
        if (there == here || !cfg_is_reachable(graph, here))
            continue;
        bool is_needed_here = is_made_in_place(c, def) || (nest && is_out_of_scope(m, nest, def, here));
        if (cfg_dominates(graph, there, here) && (!is_needed_here || ir_is_debug(m, user)))
            continue;
        if (ir_is_debug(m, user)) {
            ir_discard(c->m, user);
            return;
        }
        if (is_made_in_place(c, def) || (nest && ir_is_access_chain(def)) ||
            (type_has(c->m, def->type, TYPE_IS_OPAQUE) && effect_of(c->m, def) <= EFFECT_PLACED)) {
            ir_set_operand(m, user, i, make_again(c, def, place));
            VEC_PUSH(&c->scratch, work, ir_def(m, user->ops[i]));
        } else {
            ir_set_operand(m, user, i, load_through_local(c, def, place));
        }
    }
}

static void rematerialize(pass_context *c, ir_function *function, bool minds_scopes)
{
    pass_clear_scratch(c);
    const cfg *graph = cfg_of(c->m, function);
    const nesting *nest = minds_scopes ? nesting_of(c->m, &c->scratch, graph) : NULL;
    ir_inst_vec work = {0};
    IR_EACH_IN_FUNCTION(inst, function)
        VEC_PUSH(&c->scratch, &work, inst);
    VEC_EACH(i, &work)
        if (!ir_is_removed(work.items[i]))
            rematerialize_operands(c, graph, nest, work.items[i], &work);
}

void rematerialize_uses(pass_context *c, ir_function *function)
{
    rematerialize(c, function, false);
}

void keep_physical_pointers_in_scope(pass_context *c, ir_function *function)
{
    rematerialize(c, function, true);
}
