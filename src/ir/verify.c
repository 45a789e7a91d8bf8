/* The verifier's walk over the module: ids, their order, and what names and decorates them. */
#include "ir/verifier.h"

#include "ir/ir.h"

static bool may_refer_forward(const verifier *v, const ir_inst *user, const ir_inst *def)
{
    const ir_list *globals = &v->m->sections[IR_GLOBALS];
    if (def->op == SpvOpFunction || def->op == SpvOpLabel || user->op == SpvOpPhi)
        return true;
    if (user->list != globals)
        return !ir_function_of(user);
    if (ir_is_type(user))
        return bitset_has(v->announced, def->id) && def != user;
    return user->op == SpvOpTypeForwardPointer ||
           (ir_is_extended(user->op) && def->list == globals && def != user);
}

static bool names_labels(const ir_inst *inst)
{
    return inst->op == SpvOpPhi || inst->op == SpvOpLoopMerge || inst->op == SpvOpSelectionMerge ||
           ir_op_has(inst->op, IR_OP_TERMINATOR) || !ir_function_of(inst);
}

static bool verify_far_use(verifier *v, const ir_inst *user, ir_id id)
{
    ir_module *m = v->m;
    const ir_inst *def = ir_def(m, id);
    if (!def->id)
        return MALFORMED(v, user, "%s is used, but never defined", ir_id_text(m, id));
    if (!bitset_has(v->defined, id) && !may_refer_forward(v, user, def))
        return MALFORMED(v, user, "%s is used before its definition", ir_id_text(m, id));
    const ir_function *home = def->list->function;
    if (!home || def->op == SpvOpFunction)
        return true;
    if (def->op == SpvOpLabel && !names_labels(user))
        return MALFORMED(v, user, "%s is a label, which this instruction cannot take", ir_id_text(m, id));
    bool is_between_functions = ir_is_extended(def->op) && def->list == &home->head;
    if (home == user->list->function || is_between_functions ||
        (!user->list->function && user->list != &m->sections[IR_GLOBALS]))
        return true;
    return MALFORMED(v, user, "%s is used outside the function that defines it", ir_id_text(m, id));
}

/* Most uses name a global, or something earlier in their own function. */
static inline bool verify_use(verifier *v, const ir_inst *user, ir_id id)
{
    return bitset_has(v->in_scope, id) || verify_far_use(v, user, id);
}

static bool verify_ids(verifier *v, const ir_inst *inst)
{
    if (inst->type && !facts_of(v, inst->type)->op)
        return MALFORMED(v, inst, "the result type %s is not a type that is defined before it",
                         ir_id_text(v->m, inst->type));
    IR_EACH_ID_OPERAND(i, inst)
        if (!verify_use(v, inst, inst->ops[i]))
            return false;
    return true;
}

static bool verify_operation(verifier *v, const ir_inst *inst)
{
    if (ir_is_extended(inst->op))
        return verify_extended(v, inst);
    operation o = {inst, inst->op, 0, inst->ops, inst->count};
    if (inst->op == SpvOpSpecConstantOp) {
        o = (operation){inst, ir_spec_opcode(inst), 1, inst->ops + IR_SPEC_OPERAND, inst->count - 1U};
        grammar_class class = (grammar_class)grammar_opcode(o.op)->class;
        bool is_pure = class == GRAMMAR_CLASS_CONVERSION || class == GRAMMAR_CLASS_COMPOSITE ||
                       class == GRAMMAR_CLASS_ARITHMETIC || class == GRAMMAR_CLASS_BIT ||
                       class == GRAMMAR_CLASS_RELATIONAL || strstr(grammar_op_name(o.op), "AccessChain") ||
                       strstr(grammar_op_name(o.op), "CooperativeMatrixLength");
        if (!is_pure)
            return MALFORMED(v, inst, "%s cannot make a constant", grammar_op_name(o.op));
    }
    return verify_signature(v, &o) && verify_relations(v, &o);
}

static void define(verifier *v, const ir_inst *inst)
{
    bitset_add(v->defined, inst->id);
    if (!inst->id || inst->op == SpvOpLabel)
        return;
    bitset_add(v->in_scope, inst->id);
    if (inst->list->function)
        VEC_PUSH(&v->arena, &v->locals, inst->id);
}

static bool verify_list(verifier *v, const ir_list *list)
{
    bool holds_types = list == &v->m->sections[IR_GLOBALS];
    IR_EACH(inst, list) {
        if (!verify_ids(v, inst) || !verify_value_size(v, inst))
            return false;
        bool is_type = holds_types && (ir_is_type(inst) || inst->op == SpvOpTypeForwardPointer);
        if (!(is_type ? verify_type(v, inst) : verify_operation(v, inst)))
            return false;
        define(v, inst);
    }
    return true;
}

static bool verify_member(verifier *v, const ir_inst *inst, ir_id type, uint32_t member)
{
    const ir_inst *def = ir_def(v->m, type);
    if (def->op == SpvOpTypeStruct && member < def->count)
        return true;
    return MALFORMED(v, inst, "%s is not a struct with a member %u", ir_id_text(v->m, type), member);
}

static bool verify_group(verifier *v, const ir_inst *inst)
{
    if (ir_op_of(v->m, ir_annotated(inst)) != SpvOpDecorationGroup)
        return MALFORMED(v, inst, "%s is not a decoration group", ir_id_text(v->m, ir_annotated(inst)));
    bool has_members = inst->op == SpvOpGroupMemberDecorate;
    for (uint32_t i = 1; i < inst->count; i += has_members ? 2 : 1) {
        if (has_members && !verify_member(v, inst, inst->ops[i], inst->ops[i + 1]))
            return false;
        if (ir_op_of(v->m, inst->ops[i]) == SpvOpDecorationGroup)
            return MALFORMED(v, inst, "a decoration group cannot be applied to another");
    }
    return true;
}

static bool verify_entry_point(verifier *v, const ir_inst *inst)
{
    ir_module *m = v->m;
    if (ir_op_of(m, ir_entry_function(inst)) != SpvOpFunction ||
        !ir_function_at(m, ir_entry_function(inst))->first)
        return MALFORMED(v, inst, "%s is not a function with a body", ir_id_text(m, ir_entry_function(inst)));
    for (uint32_t i = ir_interface_start(inst); i < inst->count; i++) {
        const ir_inst *def = ir_def(m, inst->ops[i]);
        if (!ir_is_variable(def) || ir_function_of(def))
            return MALFORMED(v, inst, "%s is not a global variable", ir_id_text(m, def->id));
    }
    return true;
}

/* From ops[first] on. */
static bool verify_global_operands(verifier *v, const ir_inst *inst, uint32_t first)
{
    for (uint32_t i = ir_next_id_operand(inst, first); i < inst->count; i = ir_next_id_operand(inst, i + 1)) {
        const ir_inst *def = ir_def(v->m, inst->ops[i]);
        if ((ir_function_of(def) && def->op != SpvOpFunction) || def->op == SpvOpDecorationGroup)
            return MALFORMED(v, inst, "%s is not a global value", ir_id_text(v->m, def->id));
    }
    return true;
}

/* What stands before the types, and speaks of things that come later. */
static bool verify_declaration(verifier *v, const ir_inst *inst)
{
    switch (inst->op) {
    case SpvOpMemoryModel:
        return !inst->prev || MALFORMED(v, inst, "the module has a second memory model");
    case SpvOpEntryPoint:
        return verify_entry_point(v, inst);
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        if (ir_op_of(v->m, ir_annotated(inst)) != SpvOpFunction)
            return MALFORMED(v, inst, "%s is not a function", ir_id_text(v->m, ir_annotated(inst)));
        return verify_global_operands(v, inst, 1);
    case SpvOpSource:
        return inst->count < 3 || ir_op_of(v->m, ir_source_file(inst)) == SpvOpString ||
               MALFORMED(v, inst, "the file is not an OpString");
    case SpvOpMemberName:
    case SpvOpMemberDecorate:
    case SpvOpMemberDecorateString:
        return verify_member(v, inst, ir_annotated(inst), ir_annotated_member(inst)) &&
               verify_global_operands(v, inst, 1);
    case SpvOpGroupDecorate:
    case SpvOpGroupMemberDecorate:
        return verify_group(v, inst);
    default:
        return verify_global_operands(v, inst, ir_op_has(inst->op, IR_OP_ANNOTATION));
    }
}

static bool verify_declarations(verifier *v, const ir_list *list)
{
    IR_EACH(inst, list) {
        IR_EACH_ID_OPERAND(i, inst)
            if (!verify_use(v, inst, inst->ops[i]))
                return false;
        if (inst->type)
            return MALFORMED(v, inst, "the instruction stands before the types");
        if (!verify_declaration(v, inst))
            return false;
        define(v, inst);
    }
    return true;
}

static bool verify_parameters(verifier *v, const ir_function *function)
{
    const ir_inst *def = function->def, *type = ir_def(v->m, ir_function_type(def));
    if (type->op != SpvOpTypeFunction)
        return MALFORMED(v, def, "%s is not a function type", ir_id_text(v->m, ir_function_type(def)));
    if (!are_alike(v, def->type, ir_return_type(type)))
        return MALFORMED(v, def, "the result type is not that of the function's type");
    uint32_t count = 1;
    IR_EACH_PARAM(param, function)
        if (count < type->count && !are_alike(v, param->type, type->ops[count]))
            return MALFORMED(v, param, "the parameter's type is not the one in its function's type");
        else
            count++;
    return count == type->count || MALFORMED(v, def, "the function has %u parameters, but its type has %u",
                                             count - 1, type->count - 1);
}

static bool verify_module(verifier *v)
{
    ir_module *m = v->m;
    for (int section = 0; section < IR_GLOBALS; section++)
        if (!verify_declarations(v, &m->sections[section]))
            return false;
    if (!verify_list(v, &m->sections[IR_GLOBALS]))
        return false;
    IR_EACH_FUNCTION(function, m) {
        if (!verify_list(v, &function->head) || !verify_parameters(v, function))
            return false;
        IR_EACH_BLOCK(block, function)
            if (!verify_list(v, &block->head) || !verify_list(v, &block->insts))
                return false;
        if (!verify_list(v, &function->tail))
            return false;
        while (v->locals.count)
            bitset_remove(v->in_scope, VEC_POP(&v->locals));
    }
    return verify_list(v, &m->sections[IR_TRAILER]);
}

bool ir_verify(ir_module *m)
{
    verifier v = {.m = m, .is_kernel = ir_is_kernel(m), .arena = arena_make(m->pool)};
    VEC_PUSH(&v.arena, &v.types, (type_facts){0});
    v.defined = bitset_make(&v.arena, m->bound);
    v.in_scope = bitset_make(&v.arena, m->bound);
    v.announced = bitset_make(&v.arena, m->bound);
    v.type_numbers = pool_alloc(m->pool, (size_t)m->bound + 1, sizeof *v.type_numbers);
    bool ok = verify_module(&v);
    pool_free(m->pool, v.type_numbers);
    arena_release(&v.arena);
    return ok;
}
