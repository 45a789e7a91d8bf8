/* Replaces SPV_NV_cooperative_vector with ordinary code. docs/cooperative-vectors.md is the manual.
 *
 *   Before:  %t = OpTypeCooperativeVectorNV %half %n     After:  %t = OpTypeArray %half %n
 *            %y = OpCooperativeVectorMatrixMulNV ...             a loop that makes four rows a turn
 *
 * Requires:   storage classes are resolved.
 * Guarantees: nothing of the extension remains, nor any replicated composite. Specialization constants stay
 *             specializable.
 * Leaves:     a module without the extension. In one that has SPV_EXT_long_vector too, the vector type and
 *             what that extension defines on it. */

#include "analysis/origin.h"
#include "lower/coopvec/steps.h"
#include "pointer/pointer.h"

/* The pass's layers, each using only those above it:
 *
 *     lowering                     the state, and shorthands for emitting
 *     quantity, alignment          lengths and offsets that may be fixed, specialized or set at run time
 *     control, elements, numbers   loops over them, the elements of a vector, number formats
 *     view.h, matrix               memory as bytes, and as a matrix
 *     outputs, product, kernel.h   the loops of a multiply, and its sums
 *     steps.h                      the instructions */

static const char extension[] = "SPV_NV_cooperative_vector";

static bool accumulates(const ir_inst *inst)
{
    return inst->op == SpvOpCooperativeVectorOuterProductAccumulateNV ||
           inst->op == SpvOpCooperativeVectorReduceSumAccumulateNV;
}

static bool accesses_memory(const ir_inst *inst)
{
    return inst->op == SpvOpCooperativeVectorLoadNV || inst->op == SpvOpCooperativeVectorStoreNV ||
           inst->op == SpvOpCooperativeVectorMatrixMulNV ||
           inst->op == SpvOpCooperativeVectorMatrixMulAddNV || accumulates(inst);
}

static bool is_wanted(const lowering *c, const ir_inst *inst)
{
    if (accesses_memory(inst))
        return true;
    if (c->has_long_vectors)
        return false;
    IR_EACH_ID_OPERAND(i, inst) {
        if (cv_is_vector(c->m, inst->ops[i]))
            return true;
    }
    return cv_is_vector_type(c->m, inst->type) || ir_is_replicate(inst);
}

static ir_inst_vec collect(lowering *c)
{
    ir_inst_vec found = {0};
    IR_EACH_IN_CODE(inst, c->m)
        if (is_wanted(c, inst))
            VEC_PUSH(&c->arena, &found, inst);
    return found;
}

static void aim_at(lowering *c, ir_inst *inst)
{
    arena_reset(&c->scratch);
    c->inst = inst;
    c->b = ir_before(c->m, inst);
    c->last_product.block = NULL;
}

/* Whether a pointer operand comes from a parameter or a choice, or is into Workgroup memory, which may have
 * to be retyped wherever its pointers go. */
static bool needs_roots(const ir_module *m, const ir_inst *inst)
{
    IR_EACH_ID_OPERAND(i, inst) {
        SpvStorageClass storage = ir_storage_at(m, inst->ops[i]);
        if (storage == SpvStorageClassMax || storage == SpvStorageClassPhysicalStorageBuffer)
            continue;
        if (storage == SpvStorageClassWorkgroup || origin_root(m, inst->ops[i])->op != SpvOpVariable)
            return true;
    }
    return false;
}

static pointer_need need_of(const ir_module *m, const ir_inst *inst)
{
    (void)m;
    return accesses_memory(inst) ? NEEDS_GLOBAL_OPERANDS : NEEDS_NOTHING;
}

static bool find_roots(pass_context *context, lowering *c)
{
    cv_skip_temporaries(c);
    ir_inst_vec insts = collect(c);
    VEC_EACH(i, &insts) {
        if (accesses_memory(insts.items[i]) && needs_roots(c->m, insts.items[i]))
            return pointer_localize(context, need_of);
    }
    return true;
}

static bool prepare_memory(lowering *c, const ir_inst_vec *insts)
{

    VEC_EACH(i, insts) {
        c->accumulates |= accumulates(insts->items[i]);
        if (insts->items[i]->op != SpvOpCooperativeVectorStoreNV)
            continue;
        aim_at(c, insts->items[i]);
        if (!cv_prepare_workgroup_store(c))
            return false;
    }
    if (c->accumulates)
        cv_track_helper_invocations(c);
    return true;
}

static bool lower_instruction(lowering *c)
{
    switch (c->inst->op) {
    case SpvOpCooperativeVectorLoadNV:
        return cv_lower_load(c);
    case SpvOpCooperativeVectorStoreNV:
        return cv_fuse_store(c) || cv_lower_store(c);
    case SpvOpCooperativeVectorMatrixMulNV:
    case SpvOpCooperativeVectorMatrixMulAddNV:
        return cv_lower_multiply(c);
    case SpvOpCooperativeVectorOuterProductAccumulateNV:
        return cv_lower_outer_product(c);
    case SpvOpCooperativeVectorReduceSumAccumulateNV:
        return cv_lower_reduce_sum(c);
    default:
        return cv_lower_operation(c);
    }
}

/* Backward, so that splitting a block moves little, and operands are still as the front end wrote them. */
static bool lower_instructions(lowering *c, ir_inst_vec insts)
{
    c->first_new_id = c->m->bound;
    while (insts.count) {
        ir_inst *inst = VEC_POP(&insts);
        if (ir_is_removed(inst))
            continue;
        aim_at(c, inst);
        if (!lower_instruction(c))
            return false;
        c->m->rewrites += ir_is_removed(inst);
    }
    return true;
}

static void remove_declarations(lowering *c)
{
    ir_module *m = c->m;
    ir_remove_capability(m, SpvCapabilityCooperativeVectorNV);
    ir_remove_capability(m, SpvCapabilityCooperativeVectorTrainingNV);
    ir_remove_extension(m, extension);
    IR_EACH_SAFE(inst, &m->sections[IR_SOURCES]) {
        if (inst->op == SpvOpSourceExtension && strcmp(ir_string(inst, 0), "GL_NV_cooperative_vector") == 0)
            ir_remove(m, inst);
    }
    if (!c->has_long_vectors) {
        ir_remove_capability(m, SpvCapabilityReplicatedCompositesEXT);
        ir_remove_extension(m, "SPV_EXT_replicated_composites");
    }
}

static bool lower_module(pass_context *context, lowering *c)
{
    if (!cv_check_types(c) || !find_roots(context, c) || (!c->has_long_vectors && !cv_demote_constants(c)))
        return false;
    ir_inst_vec insts = collect(c);
    if (!prepare_memory(c, &insts) || !lower_instructions(c, insts))
        return false;
    if (!c->has_long_vectors) {
        cv_expand_replicated_constants(c);
        cv_lower_types(c);
    }
    IR_EACH_FUNCTION(function, c->m)
        ir_hoist_debug_definition(c->m, function);
    remove_declarations(c);
    return true;
}

static const char *check_alignment(const char *value)
{
    uint32_t bytes;
    return parse_u32(value, 0, &bytes) && bytes && !(bytes & (bytes - 1)) ? NULL : "a power of two";
}

static const pass_option align_flag = {
    {"coopvec-align", "BYTES", "the real alignment of run-time offsets and strides"},
    check_alignment,
    OPTION_CONFIGURES};

static const pass_option sums_flag = {
    {"coopvec-sums", "f32|f16", "the precision of a multiply's sums, where its result is f16"},
    NULL,
    OPTION_CONFIGURES};

static void lower_coopvec(pass_context *context)
{
    ir_module *m = context->m;

    lowering c = {
        .m = m, .settings = context->settings, .arena = arena_make(m->pool), .scratch = arena_make(m->pool)};
    const given_option *align = pass_given(context, &align_flag);
    if (align)
        parse_u32(align->value, 0, &c.alignment);
    c.has_long_vectors = ir_has_capability(m, CAPABILITY_LONG_VECTOR);
    c.sums_in_f16 = pass_choice(context, &sums_flag) == 1;
    c.may_truncate = ir_has_execution_mode(m, SpvExecutionModeRoundingModeRTZ);
    c.u32 = ir_type_u32(m);
    c.f32 = ir_type_float(m, 32);
    c.boolean = ir_type_bool(m);
    lower_module(context, &c);
    arena_release(&c.scratch);
    arena_release(&c.arena);
}

static bool has_extension(const pass_context *c)
{
    return ir_has_capability(c->m, SpvCapabilityCooperativeVectorNV) ||
           ir_has_capability(c->m, SpvCapabilityCooperativeVectorTrainingNV) ||
           ir_has_extension(c->m, extension);
}

static bool is_forbidden(pass_context *c, const ir_inst *type)
{
    (void)type;
    return !ir_has_capability(c->m, CAPABILITY_LONG_VECTOR);
}

const pass pass_coopvec = {
    {"coopvec", NULL, "lowers SPV_NV_cooperative_vector to code for any Vulkan device"},
    PASS_OPTIONS(&align_flag, &sums_flag),
    .applies = has_extension,
    .run = lower_coopvec,
    .forbids = {"a cooperative vector", {SpvOpTypeCooperativeVectorNV}, is_forbidden},
};
