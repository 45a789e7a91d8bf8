/* Moves a module to an older version of SPIR-V. What that lacks is rewritten exactly, declared through the
 * extension that it came from, dropped if it is only a hint, or else refused.
 *
 *   Before:  %b = OpCopyLogical %B %a      After:  %0 = OpCompositeExtract %a 0 ...
 *                                                  %b = OpCompositeConstruct %B %0 ... */
#include "ir/operands.h"
#include "lower/spirv_version/version.h"
#include "support/bits.h"
#include "transform/coerce_value.h"
#include "transform/interface.h"

static bool is_before(const ir_module *m, uint32_t minor)
{
    return m->version < SPIRV_VERSION(1, minor);
}

static bool refuse(ir_module *m, const ir_inst *inst, const char *what, uint32_t version)
{
    ir_error(m, DIAG_ILLEGAL, inst, "%s needs SPIR-V 1.%u, and has no exact form in 1.%u", what,
             version >> 8 & 0xFF, m->version >> 8 & 0xFF);
    return diag_hint(m->diag, "write the shader without it, or choose a target with a later version");
}

/* ---- Instructions in functions */

/* A branch takes a composite whole, however long it is. */
static bool lower_select(ir_module *m, ir_inst *select)
{
    SpvOp kind = ir_op_of(m, select->type);
    ir_builder b = ir_before(m, select);
    if (ir_op_of(m, ir_type_of(m, ir_condition(select))) != SpvOpTypeBool)
        return false;
    if (kind == SpvOpTypeVector) {
        ir_set_operand(m, select, IR_CONDITION, ir_condition_for(&b, ir_condition(select), select->type));
        return true;
    }
    if (kind != SpvOpTypeStruct && kind != SpvOpTypeArray && kind != SpvOpTypeMatrix &&
        kind != SpvOpTypeCooperativeVectorNV && kind != SpvOpTypeCooperativeMatrixKHR)
        return false;
    ir_choice choice;
    ir_begin_if(&b, &choice, ir_condition(select));
    ir_end_arm(&b, &choice, ir_if_true(select));
    ir_end_arm(&b, &choice, ir_if_false(select));
    ir_supersede(m, select, ir_end_choice(&b, &choice, select->type));
    return true;
}

static bool lower_loop_control(ir_module *m, ir_inst *merge)
{
    uint32_t kept = SpvLoopControlUnrollMask | SpvLoopControlDontUnrollMask;
    uint32_t of_1_1 = SpvLoopControlDependencyInfiniteMask | SpvLoopControlDependencyLengthMask;
    if (!(ir_loop_control(merge) & ~(kept | (is_before(m, 1) ? 0 : of_1_1))))
        return false;
    ir_rewrite(m, merge, SpvOpLoopMerge, 0,
               WORDS(ir_merge_label(merge), ir_continue_label(merge), ir_loop_control(merge) & kept));
    return true;
}

/* SignExtend and ZeroExtend override the signedness of the image's type. */
static bool agrees_with_image(const ir_module *m, const ir_inst *inst, uint32_t mask)
{
    ir_id type = ir_type_of(m, ir_accessed_image(inst));
    if (ir_op_of(m, type) == SpvOpTypeSampledImage)
        type = ir_element_type(ir_def(m, type));
    bool is_signed = ir_word(ir_def(m, ir_image_of(m, type).sampled_type), IR_SIGNEDNESS);
    return !(mask & (is_signed ? SpvImageOperandsZeroExtendMask : SpvImageOperandsSignExtendMask));
}

static bool lower_image_operands(ir_module *m, ir_inst *inst)
{
    uint32_t mask = ir_image_operands(inst), kept = mask & ~(uint32_t)SpvImageOperandsNontemporalMask;
    if (mask && is_before(m, 4) && agrees_with_image(m, inst, mask))
        kept &= ~(uint32_t)(SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask);
    if (kept == mask)
        return false;
    ir_set_operand(m, inst, grammar_opcode(inst->op)->operand_count - 1U, kept);
    return true;
}

/* Before 1.5 a broadcast names its invocation by a constant. */
static bool lower_broadcast(ir_module *m, ir_inst *inst)
{
    enum { SCOPE, VALUE, INVOCATION };
    if (!is_before(m, 5) || ir_is_constant(ir_def(m, inst->ops[INVOCATION])))
        return false;
    if (inst->op == SpvOpGroupNonUniformBroadcast) {
        ir_add_capability(m, SpvCapabilityGroupNonUniformShuffle);
        ir_rewrite(m, inst, SpvOpGroupNonUniformShuffle, inst->type, inst->ops, inst->count);
        return true;
    }
    ir_builder b = ir_before(m, inst);
    ir_id chosen = 0;
    for (uint32_t i = 0; i < 4; i++) {
        ir_id index = ir_const_bits(m, ir_type_of(m, inst->ops[INVOCATION]), i);
        ir_id value = IR_EMIT(&b, (SpvOp)inst->op, inst->type, inst->ops[SCOPE], inst->ops[VALUE], index);
        chosen = i ? ir_select(&b, IR_EMIT(&b, SpvOpIEqual, ir_type_bool(m), inst->ops[INVOCATION], index),
                               value, chosen)
                   : value;
    }
    ir_supersede(m, inst, chosen);
    return true;
}

static bool lower_instruction(ir_module *m, ir_inst *inst)
{
    if (inst->op == SpvOpGroupNonUniformBroadcast || inst->op == SpvOpGroupNonUniformQuadBroadcast)
        return lower_broadcast(m, inst);
    if (ir_op_has(inst->op, IR_OP_TAKES_OFFSET))
        return lower_image_operands(m, inst);
    if (!is_before(m, 4))
        return false;
    if (inst->op == SpvOpCopyLogical) {
        ir_builder b = ir_before(m, inst);
        ir_supersede(m, inst, coerce_value(&b, inst, ir_source(inst), inst->type));
        return true;
    }
    if (inst->op == SpvOpCopyMemory && inst->count > IR_STORE_MASK + 1) { /* It may have two masks. */
        ir_expand_access(m, inst);
        return true;
    }
    return (inst->op == SpvOpSelect && lower_select(m, inst)) ||
           (inst->op == SpvOpLoopMerge && lower_loop_control(m, inst));
}

/* ---- Declarations */

static bool is_newer_hint(const ir_module *m, const ir_inst *annotation)
{
    switch (ir_decoration_in(annotation)) {
    case SpvDecorationNonWritable:
        return is_before(m, 4) && ir_points_to_private(m, ir_annotated(annotation));
    case SpvDecorationUniformId:
    case SpvDecorationNoSignedWrap:
    case SpvDecorationNoUnsignedWrap:
        return is_before(m, 4);
    case SpvDecorationAlignmentId:
    case SpvDecorationMaxByteOffsetId:
        return is_before(m, 2);
    case SpvDecorationMaxByteOffset:
        return is_before(m, 1);
    default:
        return false;
    }
}

/* Vulkan takes LocalSizeId only from 1.3, which brought SPIR-V 1.6. A specialized size becomes the
 * WorkgroupSize built-in, which holds for all entry points. */
static void lower_local_size(ir_module *m, ir_inst *mode)
{
    const uint32_t *ids = mode->ops + IR_EXECUTION_MODE + 1;
    uint32_t size[3] = {1, 1, 1};
    bool is_known = true, is_unsigned = true;
    for (uint32_t i = 0; i < 3; i++) {
        is_known &= ir_const_u32_value(m, ids[i], &size[i]);
        is_unsigned &= ir_type_of(m, ids[i]) == ir_type_u32(m);
    }
    const ir_list *entry_points = &m->sections[IR_ENTRY_POINTS];
    if (!is_known && (entry_points->first != entry_points->last || !is_unsigned || ir_is_kernel(m)))
        return;
    if (!is_known && !ir_workgroup_size(m)) {
        ir_id type = ir_type_vector(m, ir_type_u32(m), 3), id = ir_new_id(m);
        ir_insert(m, &m->sections[IR_GLOBALS], NULL, SpvOpSpecConstantComposite, type, id, ids, 3);
        ir_decorate(m, id, SpvDecorationBuiltIn, WORDS(SpvBuiltInWorkgroupSize));
    }
    ir_rewrite(m, mode, SpvOpExecutionMode, 0,
               WORDS(ir_annotated(mode), SpvExecutionModeLocalSize, size[0], size[1], size[2]));
}

static void lower_spec_operation(ir_module *m, ir_inst *inst)
{
    if (ir_spec_opcode(inst) == SpvOpUConvert && !ir_is_kernel(m))
        refuse(m, inst, "UConvert of a specialization constant", SPIRV_VERSION(1, 4));
    ir_id condition = ir_spec_operand(inst), type = ir_type_of(m, condition);
    uint32_t count = ir_member_count(m, inst->type);
    if (ir_spec_opcode(inst) != SpvOpSelect || !count || ir_op_of(m, type) != SpvOpTypeBool)
        return;
    if (ir_op_of(m, inst->type) != SpvOpTypeVector || count > 4) {
        refuse(m, inst, "a specialized choice between composites", SPIRV_VERSION(1, 4));
        return;
    }
    const ir_id copies[] = {condition, condition, condition, condition};
    ir_id vector = ir_type_vector(m, type, count);
    ir_set_operand(m, inst, IR_SPEC_OPERAND, ir_intern(m, SpvOpSpecConstantComposite, vector, copies, count));
}

static void lower_declarations(pass_context *c)
{
    ir_module *m = c->m;
    IR_EACH_SAFE(annotation, &m->sections[IR_DECORATIONS])
        if (is_newer_hint(m, annotation))
            ir_remove(m, annotation);
    while (is_before(m, 1) && m->sections[IR_PROCESSES].first)
        ir_remove(m, m->sections[IR_PROCESSES].first);
    IR_EACH(mode, &m->sections[IR_EXECUTION_MODES])
        if (ir_execution_mode(mode) == SpvExecutionModeLocalSizeId)
            lower_local_size(m, mode);
    IR_EACH(global, &m->sections[IR_GLOBALS])
        if (global->op == SpvOpSpecConstantOp && is_before(m, 4))
            lower_spec_operation(m, global);
    IR_EACH(import, &m->sections[IR_IMPORTS])
        if (starts_with(ir_string(import, 0), "NonSemantic."))
            ir_add_extension(m, "SPV_KHR_non_semantic_info");
    if (is_before(m, 5) && (ir_has_capability(m, SpvCapabilityShaderLayer) ||
                            ir_has_capability(m, SpvCapabilityShaderViewportIndex))) {
        ir_remove_capability(m, SpvCapabilityShaderLayer);
        ir_remove_capability(m, SpvCapabilityShaderViewportIndex);
        ir_add_capability(m, SpvCapabilityShader);
        ir_add_capability(m, SpvCapabilityShaderViewportIndexLayerEXT);
    }
    /* The older extension for these has no casts between pointers and vectors. */
    if (is_before(m, 5) && ir_has_capability(m, SpvCapabilityPhysicalStorageBufferAddresses))
        ir_add_extension(m, "SPV_KHR_physical_storage_buffer");
    interface_relist(c);
}

/* ---- What is left must be in the version, or in an extension */

/* Whether a capability that enables the entry comes from an extension, and so brings the entry along. */
static bool comes_with_capability(const grammar_entry *entry)
{
    const grammar_kind *kind = grammar_find_kind("Capability");
    for (uint32_t i = 0; i < entry->capability_count; i++) {
        const grammar_entry *capability = grammar_find_value(kind, grammar_capability(entry, i));
        if (capability->extension_count && capability->version >= entry->version)
            return true;
    }
    return false;
}

static void require(ir_module *m, const ir_inst *inst, const grammar_entry *entry)
{
    if (!entry || entry->version <= m->version || entry->version == UINT32_MAX)
        return;
    if (entry->extension_count)
        ir_enable(m, entry);
    else if (!comes_with_capability(entry))
        refuse(m, inst, grammar_name(entry), entry->version);
}

static void require_operands(pass_context *c, const ir_inst *inst)
{
    uint16_t *kinds = ARENA_ARRAY(&c->scratch, uint16_t, inst->count);
    if (ir_classify_operands(c->m, inst->op, inst->ops, inst->count, kinds))
        return;
    for (uint32_t i = 0; i < inst->count; i++) {
        const grammar_kind *kind = grammar_kind_at(kinds[i]);
        if (kind->form == GRAMMAR_VALUE_ENUM)
            require(c->m, inst, grammar_find_value(kind, inst->ops[i]));
        for (uint32_t mask = kind->form == GRAMMAR_BIT_ENUM ? inst->ops[i] : 0; mask; mask &= mask - 1)
            require(c->m, inst, grammar_find_value(kind, (uint32_t)lowest_set_bit(mask)));
    }
}

static void require_extension(ir_module *m, const ir_inst *extension)
{
    static const struct {
        const char *name;
        uint32_t minor;
    } needs[] = {
        {"SPV_KHR_vulkan_memory_model", 3},
        {"SPV_QCOM_cooperative_matrix_conversion", 3},
        {"SPV_KHR_ray_tracing", 4},
        {"SPV_KHR_opacity_micromap", 4},
        {"SPV_EXT_mesh_shader", 4},
        {"SPV_KHR_workgroup_memory_explicit_layout", 4},
        {"SPV_NV_shader_invocation_reorder", 4},
        {"SPV_EXT_shader_invocation_reorder", 4},
        {"SPV_NV_cluster_acceleration_structure", 4},
        {"SPV_NV_linear_swept_spheres", 4},
        {"SPV_QCOM_image_processing", 4},
        {"SPV_QCOM_image_processing2", 4},
    };
    for (size_t i = 0; i < COUNT_OF(needs); i++)
        if (is_before(m, needs[i].minor) && strcmp(ir_string(extension, 0), needs[i].name) == 0)
            refuse(m, extension, needs[i].name, SPIRV_VERSION(1, needs[i].minor));
}

/* Code comes first, so that an error has a source position. */
static void require_all(pass_context *c)
{
    ir_module *m = c->m;
    IR_EACH_IN_CODE(inst, m) {
        require(m, inst, grammar_opcode(inst->op));
        if (ir_op_has(inst->op, IR_OP_TAKES_OFFSET))
            require_operands(c, inst);
    }
    for (int section = 0; section < IR_SECTION_COUNT; section++)
        IR_EACH(inst, &m->sections[section]) {
            require(m, inst, grammar_opcode(inst->op));
            if (section != IR_NAMES && section != IR_SOURCES &&
                (section != IR_GLOBALS || ir_is_pointer(m, inst->id)))
                require_operands(c, inst);
        }
    IR_EACH(extension, &m->sections[IR_EXTENSIONS])
        if (!c->settings->is_webgpu) /* Its own check says more. */
            require_extension(m, extension);
}

static void lower_version(pass_context *c)
{
    ir_module *m = c->m;
    uint32_t version = wanted_version(c);
    if (c->settings->is_webgpu && version > WEBGPU_SPIRV_VERSION) {
        diag_error(m->diag, DIAG_ILLEGAL, "WebGPU's translators read SPIR-V up to 1.3");
        diag_hint(m->diag, "leave out --spirv-version");
    }
    if (version >= m->version)
        return;
    m->version = version;
    m->edits++;
    ir_rewrite_insts(m, lower_instruction);
    lower_declarations(c);
    require_all(c);
}

const pass pass_lower_version = {
    {"lower-version", NULL, "moves a module to an older version of SPIR-V"},
    .selection = PASS_ON_REQUEST,
    .run = lower_version,
};
