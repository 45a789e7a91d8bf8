#include "opt/mend.h"

#include "opt/effects.h"

static bool is_made_in_place(optimizer *o, const ir_inst *def)
{
    if (!ir_is_handle(o->m, def->type))
        return false;
    /* Any other memory, such as a buffer of bindless handles, may have changed since. */
    return def->op == SpvOpLoad ? ir_storage_at(o->m, def->ops[0]) == SpvStorageClassUniformConstant
                                : opt_effect_of(o, def) == EFFECT_PLACED;
}

static ir_id make_again(optimizer *o, const ir_inst *def, ir_inst *before)
{
    ir_id id = ir_new_id(o->m);
    ir_insert_copy(o->m, before->list, ir_before(o->m, before).before, def, id, NULL);
    ir_copy_decorations(o->m, def->id, id);
    return id;
}

/* `marks` has the local of each value that has one. */
static ir_id load_through_local(optimizer *o, ir_inst *def, ir_inst *before)
{
    if (!opt_mark(o, def->id)) {
        opt_set_mark(o, def->id, opt_add_local(o, ir_function_of(def), def->type));
        ir_copy_precision(o->m, def->id, opt_mark(o, def->id));
        ir_builder b = ir_after(o->m, def);
        ir_store(&b, opt_mark(o, def->id), def->id);
    }
    ir_builder b = ir_before(o->m, before);
    ir_id value = ir_load(&b, opt_mark(o, def->id));
    ir_copy_decoration(o->m, def->id, value, SpvDecorationNonUniform);
    return value;
}

static void rematerialize_operands(optimizer *o, const cfg *graph, ir_inst *user, ir_inst_vec *work)
{
    ir_module *m = o->m;
    IR_EACH_ID_OPERAND(i, user) {
        ir_inst *def = ir_def(m, user->ops[i]);
        const ir_block *there = ir_block_of(def);
        if (!there || def->op == SpvOpLabel)
            continue;
        ir_inst *place = user->op == SpvOpPhi ? ir_terminator(ir_block_at(m, user->ops[i + 1])) : user;
        const ir_block *here = ir_block_of(place);
        if (there == here || !cfg_is_reachable(graph, here))
            continue;
        if (cfg_dominates(graph, there, here) && (!is_made_in_place(o, def) || ir_is_debug(m, user)))
            continue;
        if (ir_is_debug(m, user)) {
            opt_remove(o, user);
            return;
        }
        if (is_made_in_place(o, def) ||
            (opt_type_has(o, def->type, TYPE_IS_OPAQUE) && opt_effect_of(o, def) <= EFFECT_PLACED)) {
            ir_set_operand(m, user, i, make_again(o, def, place));
            VEC_PUSH(&o->scratch, work, ir_def(m, user->ops[i]));
        } else {
            ir_set_operand(m, user, i, load_through_local(o, def, place));
        }
    }
}

void rematerialize_uses(optimizer *o, ir_function *function)
{
    opt_begin_step(o);
    const cfg *graph = cfg_of(o->m, function);
    ir_inst_vec work = {0};
    IR_EACH_IN_FUNCTION(inst, function)
        VEC_PUSH(&o->scratch, &work, inst);
    VEC_EACH(i, &work)
        if (!ir_is_removed(work.items[i]))
            rematerialize_operands(o, graph, work.items[i], &work);
}
