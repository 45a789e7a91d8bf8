#include "opt/forwarded_values.h"

#include "analysis/effects.h"
#include "analysis/type_facts.h"
#include "transform/derivatives.h"
#include "transform/edits.h"

/* What may become of a value that is forwarded, alone or within a value that is computed from it. */
enum { MOVES_PAST_WRITE = 1, BECOMES_CONDITIONAL = 2, LEAVES_BLOCK = 4 };

/* A value's mark has those bits. Above them is one more than the number of writes that follow its last use in
 * the block. */
enum { MOVE_BITS = 3, ALL_MOVES = (1 << MOVE_BITS) - 1 };

static bool is_tracked(SpvStorageClass storage)
{
    switch (storage) {
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate:
    case SpvStorageClassWorkgroup:
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassUniform:
    case SpvStorageClassUniformConstant:
    case SpvStorageClassPushConstant:
    case SpvStorageClassInput:
        return true;
    default:
        return false;
    }
}

static unsigned harmful_moves(pass_context *c, const ir_inst *inst, uint32_t depth);

/* A call is forwarded too, if the callee writes nothing. An image that the callee reads is not tracked. */
static bool is_safe_to_forward(pass_context *c, ir_id callee, uint32_t depth)
{
    if (!opt_knows(c, callee, FUNCTION_WAS_SCREENED)) {
        opt_set_fact(c, callee, FUNCTION_WAS_SCREENED, true);
        bool is_safe = depth <= MOST_CALL_DEPTH;
        IR_EACH_IN_FUNCTION(inst, ir_function_at(c->m, callee))
            is_safe = is_safe && inst->op != SpvOpImageRead && !harmful_moves(c, inst, depth + 1);
        opt_set_fact(c, callee, FUNCTION_IS_SAFE_TO_FORWARD, is_safe);
    }
    return opt_knows(c, callee, FUNCTION_IS_SAFE_TO_FORWARD);
}

static unsigned harmful_moves(pass_context *c, const ir_inst *inst, uint32_t depth)
{
    ir_module *m = c->m;
    if (inst->op == SpvOpFunctionCall)
        return is_safe_to_forward(c, ir_callee(inst), depth) ? 0 : ALL_MOVES;
    if (inst->op == SpvOpLoad)
        return is_tracked(ir_storage_at(m, ir_pointer(inst))) ? 0 : MOVES_PAST_WRITE;
    if (ir_glsl_has(m, inst, IR_OP_INTERPOLATION))
        return BECOMES_CONDITIONAL | LEAVES_BLOCK;
    grammar_class class = ir_class(inst);
    bool is_convergent = class == GRAMMAR_CLASS_GROUP || class == GRAMMAR_CLASS_DERIVATIVE ||
                         (class == GRAMMAR_CLASS_IMAGE && derivatives_are_implicit(m, inst));
    return is_convergent ? BECOMES_CONDITIONAL : 0;
}

static bool may_write_untracked(ir_module *m, const ir_inst *inst)
{
    if (inst->op != SpvOpStore)
        return effect_of(m, inst) == EFFECT_UNKNOWN;
    return ir_is_buffer_class(ir_storage_at(m, ir_pointer(inst)));
}

/* An operand of ?:, && or || that is not always evaluated. */
static bool is_conditional_operand(const ir_module *m, const ir_inst *inst, uint32_t operand)
{
    bool is_lazy = inst->op == SpvOpSelect || inst->op == SpvOpLogicalAnd || inst->op == SpvOpLogicalOr;
    return is_lazy && operand > 0 && ir_op_of(m, ir_type_of(m, inst->ops[0])) == SpvOpTypeBool;
}

static bool is_used_beyond_its_block(const ir_module *m, const ir_inst *inst)
{
    IR_EACH_USE(use, m, inst->id) {
        const ir_inst *user = use->user;
        if (ir_block_of(user) && !ir_is_debug(m, user) && (user->list != inst->list || user->op == SpvOpPhi))
            return true;
    }
    return false;
}

static unsigned possible_moves(const pass_context *c, const ir_inst *inst, uint32_t later_writes)
{
    if (!inst->id || (inst->op == SpvOpCopyObject && !ir_is_pointer(c->m, inst->type)))
        return 0;
    uint32_t mark = pass_mark(c, inst->id);
    unsigned moves = mark & ALL_MOVES;
    if (is_used_beyond_its_block(c->m, inst))
        return moves | LEAVES_BLOCK | MOVES_PAST_WRITE;
    return mark && mark >> MOVE_BITS <= later_writes ? moves | MOVES_PAST_WRITE : moves;
}

static void note_use(pass_context *c, ir_id value, unsigned moves, uint32_t later_writes)
{
    uint32_t mark = pass_mark(c, value);
    pass_set_mark(c, value, (mark ? mark : (later_writes + 1) << MOVE_BITS) | moves);
}

/* Goes backward, so that the users of a value have been seen before it. */
static void copy_in_block(pass_context *c, ir_block *block, unsigned moves_that_matter)
{
    ir_module *m = c->m;
    uint32_t later_writes = 0;
    for (ir_inst *inst = block->insts.last; inst && inst->op != SpvOpPhi; inst = inst->prev) {
        if (ir_is_debug(m, inst))
            continue;
        unsigned moves = possible_moves(c, inst, later_writes) & moves_that_matter;
        if (moves && moves & harmful_moves(c, inst, 0) && is_plain_type(m, inst->type)) {
            copy_for_users(m, inst);
            moves = 0;
        }
        later_writes += may_write_untracked(m, inst);
        IR_EACH_ID_OPERAND(i, inst)
            note_use(c, inst->ops[i], moves | (is_conditional_operand(m, inst, i) ? BECOMES_CONDITIONAL : 0),
                     later_writes);
    }
}

static bool has_value_at_risk(pass_context *c, const ir_function *function)
{
    IR_EACH_IN_FUNCTION(inst, function)
        if (harmful_moves(c, inst, 0))
            return true;
    return false;
}

void copy_forwarded_values(pass_context *c, ir_function *function)
{
    if (!has_value_at_risk(c, function))
        return;
    bool writes = false;
    IR_EACH_IN_FUNCTION(inst, function)
        writes = writes || may_write_untracked(c->m, inst);
    pass_clear_scratch(c);
    for (ir_block *block = function->last; block; block = block->prev)
        copy_in_block(c, block, writes ? ALL_MOVES : ALL_MOVES & ~MOVES_PAST_WRITE);
}
