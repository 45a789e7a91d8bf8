/* Narrows a load or a phi of a struct or an array to the members that are used.
 *
 *   Before:  %all = OpLoad %camera                After:  %p = OpAccessChain %camera %2
 *            %far = OpCompositeExtract %all 2             %far = OpLoad %p
 *
 * The new loads stand where the old one did, so the memory may be writable.
 * Leaves: kernels, and loads that are volatile, coherent or part of the memory model. */
#include "analysis/effects.h"
#include "analysis/origin.h"
#include "opt/used_members.h"

/* What is left of an alignment at a member's offset. */
static uint32_t alignment_at(const ir_module *m, ir_id type, word_span path, uint32_t alignment)
{
    for (uint32_t i = 0; i < path.count; i++) {
        bool is_struct = ir_op_of(m, type) == SpvOpTypeStruct;
        const ir_inst *layout = is_struct
                                    ? ir_find_member_decoration(m, type, path.words[i], SpvDecorationOffset)
                                    : ir_find_decoration(m, type, SpvDecorationArrayStride);
        alignment |= !layout ? 1 : layout->ops[layout->count - 1] * (is_struct ? 1 : path.words[i]);
        type = ir_member_type(m, type, path.words[i]);
    }
    return alignment & (0 - alignment);
}

static ir_id load_member(const used_members *used, uint32_t i, ir_inst *load)
{
    pass_context *c = used->c;
    word_span path = interner_get(&used->paths, i + 1);
    ir_id *indices = ARENA_ARRAY(&c->scratch, ir_id, path.count);
    for (uint32_t k = 0; k < path.count; k++)
        indices[k] = ir_const_u32(c->m, path.words[k]);
    ir_builder b = ir_before(c->m, load);
    ir_id pointer = ir_access_chain(&b, ir_pointer(load), indices, path.count);
    ir_copy_decoration(c->m, ir_pointer(load), pointer, SpvDecorationNonUniform);
    ir_access access = ir_access_of(load);
    if (access.alignment)
        access.alignment = alignment_at(c->m, load->type, path, access.alignment);
    return ir_load_with(&b, used_member_type(used, i), pointer, &access);
}

static ir_id join_member(const used_members *used, uint32_t i, ir_inst *phi)
{
    ir_module *m = used->c->m;
    uint32_t *pairs = arena_copy(&used->c->scratch, phi->ops, phi->count, sizeof *pairs);
    for (uint32_t k = 0; k + 1 < phi->count; k += 2) {
        ir_builder b = ir_before(m, ir_terminator(ir_block_at(m, pairs[k + 1])));
        pairs[k] = extract_used_member(&b, used, i, pairs[k]);
    }
    return ir_insert(m, phi->list, phi, SpvOpPhi, used_member_type(used, i), ir_new_id(m), pairs, phi->count)
        ->id;
}

static bool can_narrow(pass_context *c, const ir_inst *inst)
{
    if ((inst->op != SpvOpLoad && inst->op != SpvOpPhi) || !is_aggregate(c->m, inst->type))
        return false;
    return inst->op == SpvOpPhi
               ? is_plain_type(c->m, inst->type)
               : !type_has(c->m, inst->type, TYPE_IS_OPAQUE) && is_simple_access(c->m, inst, IR_POINTER);
}

static void narrow(pass_context *c, ir_inst *inst)
{
    enum { MOST_PHI_WORDS = 512 };
    used_members used = {.c = c, .type = inst->type};
    if (!find_used_members(&used, inst->id) || !uses_only_part(&used) ||
        (inst->op == SpvOpPhi && (uint64_t)used_member_count(&used) * inst->count > MOST_PHI_WORDS))
        return;
    ir_id *values = ARENA_ARRAY(&c->scratch, ir_id, used_member_count(&used));
    for (uint32_t i = 0; i < used_member_count(&used); i++) {
        values[i] = inst->op == SpvOpPhi ? join_member(&used, i, inst) : load_member(&used, i, inst);
        ir_copy_precision(c->m, inst->id, values[i]);
    }
    replace_used_members(&used, values);
    ir_discard(c->m, inst);
}

/* Backward, since narrowing a phi may leave its operands to be narrowed. */
static void narrow_aggregates(pass_context *c, ir_function *function)
{
    ir_inst_vec found = {0};
    IR_EACH_IN_FUNCTION(inst, function)
        if (can_narrow(c, inst))
            VEC_PUSH(&c->scratch, &found, inst);
    while (found.count)
        narrow(c, VEC_POP(&found));
}

const pass pass_narrow_aggregates = {
    {"narrow-aggregates", NULL, "narrows a load or a phi of an aggregate to the members that are used"},
    .applies = is_shader,
    .run_on_function = narrow_aggregates,
    .phases = PHASE_BODY,
};
