#include "repair/dead_code.h"

#include "analysis/origin.h"
#include "analysis/pointer_uses.h"

typedef struct {
    ir_module *m;
    arena arena;
    bitset live;
    bitset returning; /* The functions whose result is live. */
    ir_inst_vec work;
} marker;

static bool is_own_memory(const ir_module *m, const ir_inst *variable)
{
    return variable->op == SpvOpVariable && !ir_is_linked(m, variable->id) &&
           ir_is_private_class(variable->ops[0]);
}

/* The variable that the instruction writes, if the write matters only where something reads that. Else 0. */
static ir_id quiet_target(const ir_module *m, const ir_inst *inst)
{
    if ((inst->op != SpvOpStore && inst->op != SpvOpCopyMemory) || inst->count > 2)
        return 0;
    const ir_inst *root = origin_root(m, inst->ops[0]);
    return is_own_memory(m, root) ? root->id : 0;
}

static bool has_no_effect(const ir_module *m, const ir_inst *inst)
{
    return ir_is_removable(m, inst) || ir_glsl_has(m, inst, IR_OP_INTERPOLATION);
}

static void mark_returns(marker *k, ir_id function)
{
    if (bitset_add(k->returning, function))
        IR_EACH_BLOCK(block, ir_function_at(k->m, function))
            VEC_PUSH(&k->arena, &k->work, ir_terminator(block));
}

static void mark(marker *k, ir_id id)
{
    ir_inst *def = ir_def(k->m, id);
    if (!bitset_add(k->live, id))
        return;
    VEC_PUSH(&k->arena, &k->work, def);
    if (def->op == SpvOpFunctionCall)
        mark_returns(k, def->ops[0]);
}

static void mark_effects(marker *k, const ir_function *function)
{
    IR_EACH_IN_FUNCTION(inst, function)
        if (inst->op != SpvOpReturnValue && !has_no_effect(k->m, inst) && !quiet_target(k->m, inst) &&
            !ir_is_debug(k->m, inst))
            VEC_PUSH(&k->arena, &k->work, inst);
}

static void mark_live(marker *k)
{
    ir_module *m = k->m;
    IR_EACH(entry_point, &m->sections[IR_ENTRY_POINTS])
        mark(k, entry_point->ops[1]);
    IR_EACH_FUNCTION(function, m)
        if (ir_is_linked(m, function->def->id)) {
            mark(k, function->def->id);
            mark_returns(k, function->def->id);
        }
    while (k->work.count) {
        ir_inst *inst = VEC_POP(&k->work);
        IR_EACH_ID_OPERAND(i, inst)
            mark(k, inst->ops[i]);
        if (inst->op == SpvOpFunction)
            mark_effects(k, ir_function_of(inst));
        if (!is_own_memory(m, inst))
            continue;
        pointer_uses derived = pointer_uses_of(m, &k->arena, inst, false);
        VEC_EACH(i, &derived.uses)
            if (quiet_target(m, derived.uses.items[i].user) == inst->id)
                VEC_PUSH(&k->arena, &k->work, derived.uses.items[i].user);
    }
}

/* SPIRV-Cross leaves out a return of OpUndef, so a number is better. */
static ir_id unused_result(ir_module *m, ir_id type)
{
    return ir_width(m, type) >= 32 ? ir_const_null(m, type) : ir_undef(m, type);
}

static void remove_dead(marker *k, const ir_function *function)
{
    ir_module *m = k->m;
    ir_inst_vec dead = {0};
    IR_EACH_IN_FUNCTION(inst, function) {
        if (inst->op == SpvOpReturnValue && !bitset_has(k->returning, function->def->id))
            ir_set_operand(m, inst, 0, unused_result(m, function->def->type));
        ir_id subject = has_no_effect(m, inst) ? inst->id : quiet_target(m, inst);
        if (subject && !bitset_has(k->live, subject))
            VEC_PUSH(&k->arena, &dead, inst);
    }
    VEC_EACH(i, &dead)
        ir_discard(m, dead.items[i]);
}

/* Another stage may read or write it, or an instruction may name it by its Location, as with a ray's payload.
 */
static bool is_used_implicitly(const ir_inst *variable)
{
    switch (ir_word(variable, 0)) {
    case SpvStorageClassUniformConstant:
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassPushConstant:
    case SpvStorageClassShaderRecordBufferKHR:
    case SpvStorageClassPrivate:
    case SpvStorageClassWorkgroup:
        return false;
    default:
        return true;
    }
}

/* DXC lists every global for every entry point. Those that are used are put back after the pass. */
static void clear_interfaces(ir_module *m)
{
    IR_EACH(entry_point, &m->sections[IR_ENTRY_POINTS])
        for (uint32_t i = entry_point->count; i-- > ir_interface_start(entry_point);)
            if (!is_used_implicitly(ir_def(m, entry_point->ops[i])))
                ir_erase_operands(m, entry_point, i, 1);
}

static void remove_unused_globals(ir_module *m, const pass_settings *settings)
{
    ir_inst_vec unused = {0};
    IR_EACH(inst, &m->sections[IR_GLOBALS])
        if (inst->op != SpvOpVariable)
            ir_mark_maybe_dead(m, inst->id);
        else if (!is_used_implicitly(inst) && !ir_is_needed(m, inst->id) && !ir_is_linked(m, inst->id) &&
                 !settings->preserve_interface &&
                 !(settings->preserve_bindings && ir_find_decoration(m, inst->id, SpvDecorationBinding)))
            VEC_PUSH(&m->arena, &unused, inst);
    VEC_EACH(i, &unused)
        ir_discard(m, unused.items[i]);
}

ir_outcome lower_dead_code(ir_module *m, const pass_settings *settings)
{
    uint64_t edits = m->edits;
    marker k = {.m = m, .arena = arena_make(m->pool)};
    k.live = bitset_make(&k.arena, m->bound);
    k.returning = bitset_make(&k.arena, m->bound);
    mark_live(&k);
    IR_EACH_FUNCTION(function, m)
        if (bitset_has(k.live, function->def->id))
            remove_dead(&k, function);
        else
            ir_remove_function(m, function);
    arena_release(&k.arena);
    if (!settings->preserve_interface)
        clear_interfaces(m);
    remove_unused_globals(m, settings);
    ir_sweep(m);
    return ir_outcome_since(m, edits);
}
