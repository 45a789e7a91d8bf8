#include "opt/inline.h"

typedef struct {
    pass_context *c;
    ir_function *caller;
    map *ids;
    ir_id site; /* The DebugInlinedAt of the call, or 0. */
} call_inliner;

/* From the position and scope that a split has repeated at the top of `rest`. */
static ir_id describe_site(ir_module *m, const ir_block *rest)
{
    const ir_inst *scope = NULL;
    uint32_t line = 0;
    for (const ir_inst *inst = rest->insts.first; ir_is_debug(m, inst); inst = inst->next) {
        if (inst->op == SpvOpLine)
            line = ir_line_number(inst);
        else if (ir_is_debug_op(m, inst, DEBUG_OP(Line)))
            ir_const_u32_value(m, ir_debug_line(inst), &line);
        else if (ir_is_debug_op(m, inst, DEBUG_OP(Scope)))
            scope = inst;
    }
    if (!scope || scope->count < 3)
        return 0;
    if (ir_ext_set_of(m, scope) == IR_SET_SHADER_DEBUG)
        line = ir_const_u32(m, line);
    uint32_t ops[] = {ir_ext_import(scope), DEBUG_OP(InlinedAt), line, ir_debug_scope(scope),
                      ir_debug_inlined_at(scope)};
    return ir_insert(m, &m->sections[IR_GLOBALS], NULL, SpvOpExtInst, scope->type, ir_new_id(m), ops,
                     IR_DEBUG_SITE_NEXT + (ops[IR_DEBUG_SITE_NEXT] != 0))
        ->id;
}

/* The chain of calls that were inlined into the callee, with this call at its end. */
static ir_id extend_chain(call_inliner *s, ir_id first)
{
    ir_module *m = s->c->m;
    for (ir_id link = first; link && !map_get(s->ids, link);) {
        const ir_inst *old = ir_def(m, link);
        if (!ir_is_debug_op(m, old, DEBUG_OP(InlinedAt)) || old->count < 4)
            break;
        map_put(&s->c->scratch, s->ids, link, ir_new_id(m));
        link = ir_debug_site_next(old);
    }
    for (ir_id link = first; map_get(s->ids, link) && !ir_def(m, map_get(s->ids, link))->id;) {
        const ir_inst *old = ir_def(m, link);
        ir_id next = map_get(s->ids, ir_debug_site_next(old));
        ir_insert(m, &m->sections[IR_GLOBALS], NULL, SpvOpExtInst, old->type, map_get(s->ids, link),
                  WORDS(ir_ext_import(old), ir_ext_opcode(old), ir_debug_site_line(old),
                        ir_debug_site_scope(old), next ? next : s->site));
        link = ir_debug_site_next(old);
    }
    return map_get(s->ids, first) ? map_get(s->ids, first) : s->site;
}

static void adapt_debug_info(call_inliner *s, ir_inst *copy, const ir_inst *original)
{
    ir_module *m = s->c->m;
    if (ir_is_debug_op(m, copy, DEBUG_OP(FunctionDefinition))) {
        ir_remove(m, copy);
    } else if (ir_is_debug_op(m, copy, DEBUG_OP(Scope)) && s->site && copy->count > 2) {
        ir_id chain = extend_chain(s, ir_debug_inlined_at(copy));
        ir_rewrite(m, copy, SpvOpExtInst, copy->type,
                   WORDS(ir_ext_import(copy), ir_ext_opcode(copy), ir_debug_scope(copy), chain));
    } else if (ir_is_debug_op(m, copy, DEBUG_OP(Declare)) &&
               ir_op_of(m, ir_debug_operand(original)) == SpvOpFunctionParameter) {
        const ir_inst *argument = ir_def(m, ir_debug_operand(copy));
        if (!ir_is_pointer(m, argument->type))
            ir_set_operand(m, copy, IR_EXT_OPCODE, DEBUG_OP(Value));
        else if (argument->op != SpvOpVariable && argument->op != SpvOpFunctionParameter)
            ir_remove(m, copy);
    }
}

/* The local starts afresh at each call. Saying so spares a phi in each loop around the call. */
static void hoist_variable(call_inliner *s, ir_inst *variable, ir_builder *start)
{
    pass_context *c = s->c;
    ir_id type = ir_pointee(c->m, variable->type), initializer = ir_initializer(variable);
    ir_move(c->m, variable, &s->caller->first->insts, s->caller->first->insts.first);
    if (ir_find_decoration(c->m, variable->id, SpvDecorationNonWritable))
        return; /* It is the same at each call. */
    if (initializer)
        ir_erase_operands(c->m, variable, IR_INITIALIZER, 1);
    else if (c->optimizer->promotes && is_plain_type(c->m, type) && !type_has(c->m, type, TYPE_IS_COHERENT))
        initializer = ir_undef(c->m, type);
    if (initializer)
        ir_store(start, variable->id, initializer);
}

static void bind_parameters(call_inliner *s, const ir_inst *call, const ir_function *callee,
                            ir_builder *start)
{
    uint32_t i = 1;
    IR_EACH_PARAM(param, callee) {
        ir_id argument = call->ops[i++];
        if (decorations_of(s->c->m, param->id) & DECOR_NON_UNIFORM)
            argument = as_non_uniform(start, argument);
        map_put(&s->c->scratch, s->ids, param->id, argument);
    }
}

static void add_blocks(call_inliner *s, const ir_function *callee, ir_block *after)
{
    ir_module *m = s->c->m;
    IR_EACH_BLOCK(block, callee) {
        after = ir_add_block(m, s->caller, after);
        map_put(&s->c->scratch, s->ids, block->id, after->id);
        IR_EACH(inst, &block->insts)
            if (inst->id)
                map_put(&s->c->scratch, s->ids, inst->id, ir_new_id(m));
    }
}

static void copy_inst(call_inliner *s, const ir_inst *inst, ir_block *block, ir_builder *start)
{
    ir_module *m = s->c->m;
    ir_inst *copy = ir_insert_copy(m, &block->insts, NULL, inst, ir_renamed(s->ids, inst->id), s->ids);
    if (inst->id && ir_first_annotation(m, inst->id))
        ir_copy_annotations(m, inst->id, copy->id);
    if (inst->op == SpvOpVariable)
        hoist_variable(s, copy, start);
    else if (inst->op == SpvOpExtInst && s->c->has_debug_info)
        adapt_debug_info(s, copy, inst);
}

void opt_inline_call(pass_context *c, ir_inst *call, map *ids)
{
    ir_module *m = c->m;
    const ir_function *callee = ir_function_at(m, ir_callee(call));
    call_inliner s = {.c = c, .caller = ir_function_of(call), .ids = ids};
    ir_leave_loop_header(m, call);
    ir_block *before = ir_block_of(call), *rest = ir_split_block(m, call);
    s.site = c->has_debug_info ? describe_site(m, rest) : 0;

    ir_builder start = ir_at_end(m, before);
    bind_parameters(&s, call, callee, &start);
    add_blocks(&s, callee, before);
    ir_id result = 0;
    IR_EACH_BLOCK(block, callee) {
        ir_block *copy = ir_block_at(m, ir_renamed(ids, block->id));
        IR_EACH(inst, &block->insts) {
            if (inst->op == SpvOpReturnValue)
                result = ir_renamed(ids, ir_returned_value(inst));
            if (ir_is_return(inst))
                ir_insert(m, &copy->insts, NULL, SpvOpBranch, 0, 0, &rest->id, 1);
            else
                copy_inst(&s, inst, copy, &start);
        }
    }
    IR_EMIT(&start, SpvOpBranch, 0, ir_renamed(ids, callee->first->id));
    if (!ir_first_use(m, call->id))
        ir_remove(m, call);
    else
        replace_value(c->m, call, result ? result : ir_undef(m, call->type));
}
