/* Deletes the functions and globals that no entry point, export or --preserve flag needs. */
#include "opt/steps.h"

static bool is_exported(const ir_module *m, ir_id id)
{
    const ir_inst *linkage = ir_find_decoration(m, id, SpvDecorationLinkageAttributes);
    return linkage && linkage->ops[linkage->count - 1] != SpvLinkageTypeImport;
}

/* `marks` is 1 for what is needed. Both searches go by use lists, and never read a function's body. */
typedef struct {
    optimizer *o;
    u32_vec work;
} collector;

static void need(collector *c, ir_id id)
{
    if (opt_mark(c->o, id))
        return;
    opt_set_mark(c->o, id, 1);
    VEC_PUSH(&c->o->scratch, &c->work, id);
}

static void need_operands(collector *c, const ir_inst *inst)
{
    const ir_module *m = c->o->m;
    bool only_mentions = inst->op == SpvOpExtInst && c->o->has_debug_info && ir_is_debug_info(m, inst);
    if (inst->type)
        need(c, inst->type);
    IR_EACH_ID_OPERAND(i, inst) {
        const ir_inst *def = ir_def(m, inst->ops[i]);
        if (!ir_function_of(def) && !(only_mentions && ir_is_variable(def)))
            need(c, def->id);
    }
    IR_EACH_ANNOTATION(annotation, m, inst->id) /* OpDecorateId has operands. */
        for (uint32_t i = ir_next_id_operand(annotation->user, 1); i < annotation->user->count;
             i = ir_next_id_operand(annotation->user, i + 1))
            need(c, annotation->user->ops[i]);
}

static void need_list(collector *c, const ir_list *list)
{
    IR_EACH(inst, list)
        need_operands(c, inst);
}

void opt_remove_dead_functions(optimizer *o)
{
    ir_module *m = o->m;
    opt_begin_step(o);
    collector c = {.o = o};
    map last_edge = {0}; /* From a function to the length that `edges` had after its last. */
    u32_vec edges = {0}; /* Pairs of a function that it names, and where the previous edge ends. */
    IR_EACH_FUNCTION(function, m) {
        ir_id id = function->def->id;
        if (is_exported(m, id)) {
            need(&c, id);
            continue;
        }
        IR_EACH_USE(use, m, id) {
            if (ir_is_debug_info(m, use->user))
                continue;
            if (!ir_block_of(use->user)) {
                need(&c, id);
                break;
            }
            ir_id user = ir_function_of(use->user)->def->id;
            u32_vec_append(&o->scratch, &edges, WORDS(id, map_get(&last_edge, user)));
            map_put(&o->scratch, &last_edge, user, edges.count);
        }
    }
    while (c.work.count)
        for (uint32_t end = map_get(&last_edge, VEC_POP(&c.work)); end; end = edges.items[end - 1])
            need(&c, edges.items[end - 2]);
    IR_EACH_FUNCTION(function, m)
        if (!opt_mark(o, function->def->id))
            ir_remove_function(m, function);
}

/* Merely listing such an input makes the fragment shader run for each sample. */
static bool turns_on_sample_shading(const ir_module *m, const ir_inst *input)
{
    const ir_inst *built_in = ir_find_decoration(m, input->id, SpvDecorationBuiltIn);
    if (built_in)
        return ir_word(built_in, 2) == SpvBuiltInSampleId || ir_word(built_in, 2) == SpvBuiltInSamplePosition;
    IR_EACH_ANNOTATION(annotation, m, ir_without_arrays(m, ir_pointee(m, input->type)))
        if (annotation->user->op == SpvOpMemberDecorate && annotation->user->ops[2] == SpvDecorationSample)
            return true;
    return ir_find_decoration(m, input->id, SpvDecorationSample);
}

static bool variable_must_stay(const optimizer *o, const ir_inst *variable)
{
    const ir_module *m = o->m;
    if ((o->settings->preserve_interface && ir_is_in_entry_point(m, variable->id)) ||
        (o->settings->preserve_bindings && (ir_find_decoration(m, variable->id, SpvDecorationBinding) ||
                                            ir_find_decoration(m, variable->id, SpvDecorationDescriptorSet))))
        return true;
    switch (variable->ops[0]) {
    case SpvStorageClassInput:
        return ir_is_in_entry_point(m, variable->id) && turns_on_sample_shading(m, variable);
    case SpvStorageClassOutput: /* The next stage may declare it. */
        return ir_is_in_entry_point(m, variable->id);
    case SpvStorageClassWorkgroup: /* Its initializer may be read through another. */
        return o->workgroup_aliases && variable->count > 1;
    case SpvStorageClassUniformConstant:
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassPushConstant:
    case SpvStorageClassPrivate:
    case SpvStorageClassCrossWorkgroup:
    case SpvStorageClassAtomicCounter:
        return false;
    default: /* Such as a ray's payload, which is found by its location. */
        return true;
    }
}

static bool must_stay(const optimizer *o, const ir_inst *global)
{
    const ir_module *m = o->m;
    if (ir_first_annotation(m, global->id) && is_exported(m, global->id))
        return true;
    if (ir_is_variable(global))
        return variable_must_stay(o, global);
    if (ir_is_constant(global))
        return ir_find_decoration(m, global->id, SpvDecorationBuiltIn) ||
               (o->settings->preserve_spec_constants &&
                ir_find_decoration(m, global->id, SpvDecorationSpecId));
    return !ir_is_type(global) && global->op != SpvOpUndef;
}

/* An OpDecorateId counts as the use of a function's instruction where that is its target. */
static bool is_used_in_function(const ir_module *m, const ir_inst *global)
{
    IR_EACH_USE(use, m, global->id) {
        const ir_inst *user =
            ir_op_has(use->user->op, IR_OP_ANNOTATION) ? ir_def(m, use->user->ops[0]) : use->user;
        if (ir_function_of(user) && !(ir_is_variable(global) && ir_is_debug_info(m, user)))
            return true;
    }
    return false;
}

static void need_used(collector *c, ir_section section)
{
    IR_EACH(inst, &c->o->m->sections[section])
        if (inst->id && is_used_in_function(c->o->m, inst))
            need(c, inst->id);
}

static void need_roots(collector *c)
{
    const ir_module *m = c->o->m;
    need_used(c, IR_IMPORTS);

    need_used(c, IR_GLOBALS);
    need_list(c, &m->sections[IR_EXECUTION_MODES]);
    need_list(c, &m->sections[IR_TRAILER]);

    IR_EACH(global, &m->sections[IR_GLOBALS]) {
        if (global->op == SpvOpTypeForwardPointer || opt_mark(c->o, global->id) || !must_stay(c->o, global))
            continue;
        if (global->id)
            need(c, global->id);
        else
            need_operands(c, global);
    }
}

static void remove_unneeded(optimizer *o, ir_section section, ir_id old_bound)
{
    IR_EACH_SAFE(inst, &o->m->sections[section]) {
        ir_id id = inst->op == SpvOpTypeForwardPointer ? inst->ops[0] : inst->id;
        if (id && id < old_bound && !opt_mark(o, id))
            opt_remove(o, inst);
        else if (inst->op == SpvOpLine && inst->next && inst->next->op == SpvOpLine)
            ir_remove(o->m, inst);
    }
}

void opt_remove_dead_globals(optimizer *o)
{
    ir_module *m = o->m;
    opt_begin_step(o);
    collector c = {.o = o};
    need_roots(&c);
    while (c.work.count)
        need_operands(&c, ir_def(m, VEC_POP(&c.work)));
    ir_id old_bound = m->bound; /* Debug information gets a new DebugInfoNone in place of what goes. */
    opt_trim_interfaces(o, 0);
    remove_unneeded(o, IR_GLOBALS, old_bound);

    remove_unneeded(o, IR_IMPORTS, old_bound);
}
