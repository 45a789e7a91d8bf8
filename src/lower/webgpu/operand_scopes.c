/* Makes each pointer and handle directly before its use. A translator turns blocks into nested scopes, and
 * can carry a number out of one in a variable, but not a pointer. Tint also cannot name a pointer to a
 * vector's component, or one that an atomic shares.
 *
 *   Before:  %p = OpAccessChain %v %i      After:  OpBranch %next
 *            OpBranch %next                        %q = OpAccessChain %v %i
 *            OpStore %p %x                         OpStore %q %x
 *
 * naga forgets to carry the value of an atomic and the sample of a fetch, so those are copied before their
 * use. */
#include "analysis/origin.h"
#include "lower/webgpu/image_operands.h"
#include "lower/webgpu/webgpu.h"

static bool has_one_use(const ir_module *m, ir_id id)
{
    return !ir_first_use(m, id)->next;
}

static bool needs_own_chain(const ir_module *m, const ir_inst *user, const ir_inst *chain)
{
    bool must_be_alone = ir_class(user) == GRAMMAR_CLASS_ATOMIC || ir_indexed_vector(m, chain);
    return chain->list != user->list || (must_be_alone && !has_one_use(m, chain->id)) ||
           (must_be_alone && ir_is_access_chain(ir_def(m, ir_base(chain))));
}

static void copy_if_from_elsewhere(ir_builder *b, ir_inst *user, ir_id value)
{
    const ir_inst *def = ir_def(b->m, value);
    if (ir_block_of(def) && def->list != user->list)
        ir_replace_operand(b->m, user, value, IR_EMIT(b, SpvOpCopyObject, def->type, value));
}

static bool is_alias(const ir_module *m, const ir_inst *inst)
{
    bool is_copy =
        (inst->op == SpvOpCopyObject && (ir_is_pointer(m, inst->type) || ir_is_handle(m, inst->type))) ||
        (ir_is_access_chain(inst) && inst->count == 1);
    /* The validator takes an undefined pointer only through a copy. */
    return is_copy && ir_op_of(m, ir_source(inst)) != SpvOpUndef &&
           !ir_find_decoration(m, inst->id, SpvDecorationNonUniform);
}

static bool localize_operands(ir_module *m, ir_inst *inst)
{
    if (is_alias(m, inst) && ir_type_of(m, ir_source(inst)) == inst->type) {
        ir_replace(m, inst, ir_source(inst));
        return true;
    }
    if (inst->op == SpvOpPhi || ir_is_debug(m, inst) || ir_op_has(inst->op, IR_OP_BINARY | IR_OP_COMPOSITE))
        return false;
    uint64_t edits = m->edits;
    ir_builder b = ir_before(m, inst);
    IR_EACH_ID_OPERAND(i, inst) {
        const ir_inst *def = ir_def(m, inst->ops[i]);
        if (ir_is_access_chain(def) && needs_own_chain(m, inst, def)) {
            pointer_origin origin = origin_of(m, &m->arena, def->id);
            ir_id chain = ir_access_chain(&b, origin.root->id, origin.path.items, origin.path.count);
            ir_copy_decorations(m, def->id, chain);
            ir_set_operand(m, inst, i, chain);
        } else if (ir_block_of(def) && def->list != inst->list && ir_is_handle(m, def->type)) {
            ir_remake_images(m, inst, NULL);
        }
    }
    if (ir_class(inst) == GRAMMAR_CLASS_ATOMIC && inst->count == IR_ATOMIC_VALUE + 1)
        copy_if_from_elsewhere(&b, inst, ir_atomic_value(inst));
    if (inst->op == SpvOpImageFetch)
        copy_if_from_elsewhere(&b, inst, image_operand(inst, SpvImageOperandsSampleMask, 0));
    return m->edits != edits;
}

static void localize(pass_context *c)
{
    if (name_variables(c))
        ir_rewrite_insts(c->m, localize_operands);
}

const pass pass_operand_scopes = {
    {"operand-scopes", NULL, "makes each pointer and handle in the block that uses it"},
    .selection = PASS_ON_REQUEST,
    .applies = is_shader,
    .run = localize,
};
