#include "ir/ir.h"

ir_module *ir_module_create(pool *p, diag *d, uint32_t max_bound)
{
    enum { LONGEST_FIXED_INSTRUCTION = 16 };
    ir_module *m = pool_alloc(p, 1, sizeof *m);
    *m = (ir_module){.pool = p, .arena = arena_make(p), .diag = d, .bound = 1, .max_bound = max_bound};
    m->nothing.ops = ARENA_ARRAY(&m->arena, uint32_t, LONGEST_FIXED_INSTRUCTION);
    return m;
}

void ir_reserve_ids(ir_module *m, uint32_t bound)
{
    if (bound <= m->value_capacity)
        return;
    uint64_t capacity = (uint64_t)bound + bound / 2 + 64;
    capacity = capacity > UINT32_MAX ? UINT32_MAX : capacity;
    m->values = pool_grow(m->pool, m->values, capacity, sizeof *m->values);
    m->value_capacity = (uint32_t)capacity;
}

/* A string's first byte is the lowest of its word. */
_Static_assert(IS_LITTLE_ENDIAN, "strings are read in place");

const char *ir_string(const ir_inst *inst, uint32_t i)
{
    return i < inst->count ? (const char *)&inst->ops[i] : "";
}

uint32_t ir_string_words(const ir_inst *inst, uint32_t i)
{
    return (uint32_t)(strlen(ir_string(inst, i)) / sizeof(uint32_t)) + 1;
}

static bool is_first_mention(const ir_use *use, ir_id id)
{
    int index = ir_use_index(use);
    if (index != IR_TYPE_USE && use->user->type == id)
        return false;
    int first = ir_op_has(use->user->op, IR_OP_ANNOTATION) ? 1 : 0;
    for (int i = index - 1; i >= first; i--)
        if (use->user->ops[i] == id && ir_is_id(use->user, (uint32_t)i))
            return false;
    return true;
}

ir_inst_vec ir_users(const ir_module *m, arena *a, ir_id id)
{
    ir_inst_vec users = {0};
    IR_EACH_USE(use, m, id)
        if (is_first_mention(use, id))
            VEC_PUSH(a, &users, use->user);
    return users;
}

ir_inst *ir_merge_of(const ir_block *block)
{
    ir_inst *merge = block->insts.last ? block->insts.last->prev : NULL;
    return merge && (merge->op == SpvOpSelectionMerge || merge->op == SpvOpLoopMerge) ? merge : NULL;
}

ir_inst *ir_body_of(const ir_module *m, const ir_block *block)
{
    ir_inst *body = block->insts.first;
    IR_EACH(inst, &block->insts) {
        if (inst->op == SpvOpPhi || ir_is_variable(inst))
            body = inst->next;
        else if (!ir_is_debug(m, inst))
            break;
    }
    return body;
}

ir_inst *ir_next_in_run(const ir_module *m, ir_inst *inst, SpvOp op)
{
    while (inst && inst->op != op && ir_is_debug(m, inst))
        inst = inst->next;
    return inst && inst->op == op ? inst : NULL;
}

ir_id ir_incoming(const ir_inst *phi, const ir_block *from)
{
    for (uint32_t i = 0; i + 1 < phi->count; i += 2)
        if (phi->ops[i + 1] == from->id)
            return phi->ops[i];
    return 0;
}

ir_inst *ir_next_param(ir_inst *inst)
{
    do
        inst = inst->next;
    while (inst && inst->op != SpvOpFunctionParameter);
    return inst;
}

uint32_t ir_argument_index(const ir_inst *param)
{
    uint32_t index = 0;
    for (; param; param = param->prev)
        index += param->op == SpvOpFunctionParameter;
    return index;
}

ir_list *ir_next_list(const ir_module *m, const ir_list *list)
{
    ir_block *block = list->block;
    ir_function *function = list->function;
    if (block && list == &block->head)
        return &block->insts;
    if (function && list != &function->tail) {
        block = block ? block->next : function->first;
        return block ? &block->head : &function->tail;
    }
    if (!function && list != &m->sections[IR_GLOBALS])
        return list == &m->sections[IR_TRAILER] ? NULL : (ir_list *)list + 1;
    function = function ? function->next : m->first;
    return function ? &function->head : (ir_list *)&m->sections[IR_TRAILER];
}

ir_inst_vec ir_find_insts(const ir_module *m, arena *a, bool (*is_wanted)(const ir_inst *inst))
{
    ir_inst_vec found = {0};
    IR_EACH_IN_CODE(inst, m)
        if (is_wanted(inst))
            VEC_PUSH(a, &found, inst);
    return found;
}

bool ir_is_in_entry_point(const ir_module *m, ir_id id)
{
    IR_EACH_USE(use, m, id)
        if (use->user->op == SpvOpEntryPoint)
            return true;
    return false;
}
