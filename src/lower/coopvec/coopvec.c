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
#include "long_vector/steps.h"
#include "lower/coopvec/steps.h"
#include "pointer/pointer.h"
#include "transform/helper_invocations.h"

/* The pass builds on long_vector/. Its own layers each use only those above them:
 *
 *     state, alignment                options, and what divides an offset
 *     fp8_pairs, numbers              number formats
 *     view.h, matrix                  memory as bytes, and as a matrix
 *     outputs, product, kernel.h      the loops of a multiply, and its sums
 *     multiply.h, inputs              its operands, and the conversion of its input
 *     accumulator                     atomic additions
 *     steps.h                         the instructions */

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
    lv_skip_temporaries(c);
    ir_inst_vec insts = lv_collect(c, accesses_memory);
    VEC_EACH(i, &insts) {
        if (accesses_memory(insts.items[i]) && needs_roots(c->m, insts.items[i]))
            return pointer_localize(context, need_of);
    }
    return true;
}

static bool prepare_memory(pass_context *context, lowering *c, const ir_inst_vec *insts)
{
    VEC_EACH(i, insts) {
        c->coopvec->accumulates |= accumulates(insts->items[i]);
        if (insts->items[i]->op != SpvOpCooperativeVectorStoreNV)
            continue;
        lv_aim_at(c, insts->items[i]);
        if (!cv_prepare_workgroup_store(c))
            return false;
    }
    if (c->coopvec->accumulates)
        c->coopvec->helper_flag = track_helper_invocations(context);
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
        return lv_lower_operation(c);
    }
}

static void remove_declarations(lowering *c)
{
    ir_module *m = c->m;
    ir_remove_capability(m, SpvCapabilityCooperativeVectorNV);
    ir_remove_capability(m, SpvCapabilityCooperativeVectorTrainingNV);
    lv_remove_extension(c, extension, "GL_NV_cooperative_vector");
}

static void lower_module(pass_context *context, lowering *c)
{
    if (!lv_check_types(c) || !find_roots(context, c) || !lv_prepare(c))
        return;
    ir_inst_vec insts = lv_collect(c, accesses_memory);
    if (prepare_memory(context, c, &insts) && lv_lower_all(c, insts, lower_instruction))
        remove_declarations(c);
}

static const char *check_alignment(const char *value)
{
    uint32_t bytes;
    return parse_u32(value, 0, &bytes) && bytes && !(bytes & (bytes - 1)) ? NULL : "a power of two";
}

static const pass_option align_flag = {
    {"coopvec-align", "BYTES", "the real alignment of run-time offsets and strides"},
    check_alignment,
    .role = OPTION_CONFIGURES};

static const pass_option sums_flag = {
    {"coopvec-sums", "f32|f16", "the precision of a multiply's sums, where its result is f16"},
    NULL,
    .role = OPTION_CONFIGURES};

static const pass_option matrix_format_flag = {
    {"coopvec-matrix-format", "1|2", "the version of the optimal layouts: 2 stores FP8 as f16"},
    NULL,
    .role = OPTION_CONFIGURES};

static void lower_coopvec(pass_context *context)
{
    ir_module *m = context->m;

    coopvec_state state = {.sums_in_f16 = pass_choice(context, &sums_flag) == 1,
                           .is_format_version_2 = pass_choice(context, &matrix_format_flag) == 1,
                           .may_truncate = ir_has_execution_mode(m, SpvExecutionModeRoundingModeRTZ)};
    const given_option *align = pass_given(context, &align_flag);
    if (align)
        parse_u32(align->value, 0, &state.alignment);
    lowering c =
        lv_begin(context, ir_has_capability(m, CAPABILITY_LONG_VECTOR) ? VECTORS_STAY : VECTORS_COOPERATIVE);
    c.coopvec = &state;
    lower_module(context, &c);
    lv_end(&c);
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
    PASS_OPTIONS(&align_flag, &sums_flag, &matrix_format_flag),
    .applies = has_extension,
    .run = lower_coopvec,
    .forbids = {"a cooperative vector", {SpvOpTypeCooperativeVectorNV}, is_forbidden},
};
