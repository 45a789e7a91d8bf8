/* Moves a module from the GLSL450 memory model to Vulkan's, where each access says what decorations said
 * before.
 *
 *   Before:  OpDecorate %buffer Coherent
 *            OpStore %p %x
 *   After:   OpStore %p %x MakePointerAvailable|NonPrivatePointer %QueueFamily
 *
 * Workgroup memory was coherent without a decoration. Device scope becomes QueueFamily, which is what it
 * meant. */
#include "analysis/calls.h"
#include "analysis/decorations.h"
#include "analysis/effects.h"
#include "analysis/origin.h"
#include "analysis/resources.h"
#include "analysis/type_facts.h"
#include "pointer/pointer.h"

enum { QUALIFIERS = DECOR_COHERENT | DECOR_VOLATILE };

/* Those of any member, however deep. */
static unsigned qualifiers_within(ir_module *m, ir_id type)
{
    if (type_has(m, type, TYPE_IS_VOLATILE))
        return QUALIFIERS;
    return type_has(m, type, TYPE_IS_COHERENT) ? DECOR_COHERENT : 0;
}

/* Those of the root, of the members on the way, and of any member of what is accessed. */
static unsigned qualifiers_on_path(ir_module *m, const pointer_origin *origin)
{
    unsigned found = decorations_of(m, origin->root->id) & QUALIFIERS;
    ir_id type = variable_data_type(m, origin->root);
    VEC_EACH(i, &origin->path) {
        uint32_t member = 0;
        if (ir_op_of(m, type) == SpvOpTypeStruct && ir_const_u32_value(m, origin->path.items[i], &member)) {
            found |= ir_find_member_decoration(m, type, member, SpvDecorationCoherent) ? DECOR_COHERENT : 0;
            found |= ir_find_member_decoration(m, type, member, SpvDecorationVolatile) ? QUALIFIERS : 0;
        }
        type = ir_indexed_type(m, type, origin->path.items[i]);
    }
    return found | qualifiers_within(m, type);
}

/* A qualifier too many only costs time. So an untyped chain has those of all that its base holds, and an
 * untyped pointer that is passed or chosen has all that the module uses. */
static unsigned qualifiers_at(pass_context *c, ir_id pointer)
{
    ir_module *m = c->m;
    unsigned found = 0;
    for (;;) {
        pointer_origin origin = origin_of(m, &c->scratch, pointer);
        const ir_inst *root = origin.root;
        found |= qualifiers_on_path(m, &origin);
        if (root->op == SpvOpImageTexelPointer) {
            pointer = ir_accessed_image(root);
        } else if (ir_is_ptr_access_chain(root)) {
            pointer = ir_base(root);
        } else if (ir_is_untyped_chain(root)) {
            found |= qualifiers_within(m, ir_base_type(root));
            pointer = ir_untyped_base(root);
        } else {
            bool is_unknown = !ir_is_variable(root) && !ir_pointee(m, root->type);
            return is_unknown ? found | possible_qualifiers(m) : found;
        }
    }
}

static void upgrade_access(pass_context *c, ir_inst *inst)
{
    ir_module *m = c->m;
    SpvStorageClass storage = ir_storage_at(m, ir_pointer(inst));
    unsigned qualifiers = storage == SpvStorageClassUniformConstant ? 0 : qualifiers_at(c, ir_pointer(inst));
    bool is_buffer = ir_is_buffer_class(storage);
    ir_access access = ir_access_of(inst);
    access.mask |= qualifiers & DECOR_VOLATILE ? SpvMemoryAccessVolatileMask : 0;
    if (storage == SpvStorageClassWorkgroup || (is_buffer && qualifiers)) {
        access.available = access.visible =
            ir_const_u32(m, is_buffer ? SpvScopeQueueFamily : SpvScopeWorkgroup);
        access.mask |= SpvMemoryAccessNonPrivatePointerMask;
        access.mask |= inst->op == SpvOpLoad ? SpvMemoryAccessMakePointerVisibleMask
                                             : SpvMemoryAccessMakePointerAvailableMask;
    }
    ir_set_access(m, inst, &access);
}

static void upgrade_texel_access(pass_context *c, ir_inst *inst)
{
    ir_module *m = c->m;
    const ir_inst *load = origin_before_copies(m, ir_accessed_image(inst));
    unsigned qualifiers = load->op == SpvOpLoad ? qualifiers_at(c, ir_pointer(load)) : 0;
    if (!qualifiers)
        return;
    bool writes = inst->op == SpvOpImageWrite;
    uint32_t at = (writes ? IR_WRITTEN_TEXEL : IR_COORDINATE) + 1,
             mask = ir_word(inst, at) | SpvImageOperandsNonPrivateTexelMask;
    mask |= writes ? SpvImageOperandsMakeTexelAvailableMask : SpvImageOperandsMakeTexelVisibleMask;
    mask |= qualifiers & DECOR_VOLATILE ? SpvImageOperandsVolatileTexelMask : 0;
    u32_vec ops = {0};
    u32_vec_append(&c->scratch, &ops, inst->ops, inst->count);
    if (ops.count == at)
        VEC_PUSH(&c->scratch, &ops, 0);
    ops.items[at] = mask;
    VEC_PUSH(&c->scratch, &ops, ir_const_u32(m, SpvScopeQueueFamily));
    ir_rewrite(m, inst, (SpvOp)inst->op, inst->type, ops.items, ops.count);
}

/* The model wants an order and the memory that it orders together, or neither. What is missing is taken to be
 * the most that was meant, except that an atomic without an order is relaxed. */
static uint32_t completed_semantics(const ir_inst *inst, uint32_t semantics)
{
    enum {
        ORDERS = SpvMemorySemanticsAcquireMask | SpvMemorySemanticsReleaseMask |
                 SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask,
        MEMORY = SpvMemorySemanticsUniformMemoryMask | SpvMemorySemanticsWorkgroupMemoryMask |
                 SpvMemorySemanticsImageMemoryMask,
    };
    bool names_memory = semantics & (MEMORY | SpvMemorySemanticsOutputMemoryMask);
    if (!(semantics & ORDERS) && ir_class(inst) == GRAMMAR_CLASS_ATOMIC)
        return semantics & ~(uint32_t)MEMORY;
    if (!(semantics & ORDERS) && (names_memory || inst->op == SpvOpMemoryBarrier))
        semantics |= SpvMemorySemanticsAcquireReleaseMask;
    return semantics & ORDERS && !names_memory ? semantics | MEMORY : semantics;
}

/* The model has no sequential consistency. */
static uint32_t upgraded_semantics(const ir_inst *inst, uint32_t semantics, bool is_on_failure)
{
    semantics = completed_semantics(inst, semantics);
    if (!(semantics & SpvMemorySemanticsSequentiallyConsistentMask))
        return semantics;
    semantics &= ~(uint32_t)SpvMemorySemanticsSequentiallyConsistentMask;
    if (inst->op == SpvOpAtomicLoad || is_on_failure)
        return semantics | SpvMemorySemanticsAcquireMask;
    return semantics | (inst->op == SpvOpAtomicStore ? SpvMemorySemanticsReleaseMask
                                                     : SpvMemorySemanticsAcquireReleaseMask);
}

/* The memory scope is ops[scope], and `count` semantics follow it. The model takes no order at Invocation
 * scope, so that is widened. */
static void upgrade_ordering(ir_module *m, ir_inst *inst, uint32_t scope, uint32_t count, uint32_t added)
{
    uint32_t value = 0;
    ir_const_u32_value(m, inst->ops[scope + 1], &value);
    bool is_ordered = completed_semantics(inst, value) != 0;
    if (ir_const_u32_value(m, inst->ops[scope], &value) &&
        (value == SpvScopeDevice || (value == SpvScopeInvocation && is_ordered)))
        ir_set_operand(m, inst, scope, ir_const_u32(m, SpvScopeQueueFamily));
    for (uint32_t i = 1; i <= count; i++)
        if (ir_const_u32_value(m, inst->ops[scope + i], &value))
            ir_set_operand(m, inst, scope + i,
                           ir_const_u32(m, upgraded_semantics(inst, value, i > 1) | added));
}

/* `marks` has the functions of tessellation control shaders, whose barriers ordered their outputs without
 * saying so. */
static void upgrade_barrier(pass_context *c, ir_inst *inst)
{
    enum { MEMORY_SCOPE = 1, SEMANTICS };
    if (pass_mark(c, ir_function_of(inst)->def->id)) {
        uint32_t semantics = 0;
        ir_const_u32_value(c->m, inst->ops[SEMANTICS], &semantics);
        if (!semantics) {
            ir_set_operand(c->m, inst, MEMORY_SCOPE, ir_const_u32(c->m, SpvScopeWorkgroup));
            semantics = SpvMemorySemanticsAcquireReleaseMask;
        }
        ir_set_operand(c->m, inst, SEMANTICS,
                       ir_const_u32(c->m, semantics | SpvMemorySemanticsOutputMemoryMask));
    }
    upgrade_ordering(c->m, inst, MEMORY_SCOPE, 1, 0);
}

static bool is_other_access(const ir_inst *inst)
{
    return inst->op == SpvOpCopyMemory || inst->op == SpvOpCopyMemorySized ||
           inst->op == SpvOpCooperativeMatrixLoadNV || inst->op == SpvOpCooperativeMatrixStoreNV;
}

static void refuse_if_coherent(pass_context *c, const ir_inst *inst)
{
    ir_module *m = c->m;
    IR_EACH_ID_OPERAND(i, inst) {
        SpvStorageClass storage = ir_storage_at(m, inst->ops[i]);
        if (storage == SpvStorageClassWorkgroup ||
            (ir_is_buffer_class(storage) && qualifiers_at(c, inst->ops[i]))) {
            ir_error(m, DIAG_ILLEGAL, inst, "this access to coherent memory cannot be upgraded");
            diag_hint(m->diag, "compile the shader for Vulkan's memory model");
            return;
        }
    }
}

static void upgrade_instruction(pass_context *c, ir_inst *inst)
{
    if (inst->op == SpvOpLoad || inst->op == SpvOpStore) {
        upgrade_access(c, inst);
    } else if (inst->op == SpvOpImageRead || inst->op == SpvOpImageSparseRead ||
               inst->op == SpvOpImageWrite) {
        upgrade_texel_access(c, inst);
    } else if (inst->op == SpvOpControlBarrier) {
        upgrade_barrier(c, inst);
    } else if (inst->op == SpvOpMemoryBarrier) {
        upgrade_ordering(c->m, inst, 0, 1, 0);
    } else if (ir_class(inst) == GRAMMAR_CLASS_ATOMIC) {
        bool is_volatile = qualifiers_at(c, ir_pointer(inst)) & DECOR_VOLATILE;
        upgrade_ordering(c->m, inst, IR_POINTER + 1, 1 + ir_is_compare_exchange(inst),
                         is_volatile ? SpvMemorySemanticsVolatileMask : 0);
    } else if (is_other_access(inst)) {
        refuse_if_coherent(c, inst);
    }
}

static void mark_tessellation_control(pass_context *c)
{
    call_graph graph = call_graph_make(c->m, &c->arena);
    IR_EACH(entry_point, &c->m->sections[IR_ENTRY_POINTS]) {
        if (ir_execution_model(entry_point) != SpvExecutionModelTessellationControl)
            continue;
        ir_function_vec reached = call_graph_reach(&graph, &c->arena, ir_entry_function(entry_point));
        VEC_EACH(i, &reached)
            pass_set_mark(c, reached.items[i]->def->id, 1);
    }
}

static bool expand(ir_module *m, ir_inst *inst)
{
    bool is_indirect = ir_is_indirect_access(m, inst);
    if (is_indirect)
        ir_expand_access(m, inst);
    return is_indirect;
}

static void upgrade(pass_context *c)
{
    ir_module *m = c->m;
    if (m->version < SPIRV_VERSION(1, 3)) {
        diag_error(m->diag, DIAG_ILLEGAL, "Vulkan's memory model needs SPIR-V 1.3 or later");
        diag_hint(m->diag, "compile for Vulkan 1.1 or later");
        return;
    }
    if (possible_qualifiers(m) && !pointer_name_descriptors(c))
        return;
    ir_rewrite_insts(m, expand);
    pass_clear_scratch(c);
    mark_tessellation_control(c);
    IR_EACH_IN_CODE(inst, m)
        upgrade_instruction(c, inst);
    IR_EACH_SAFE(annotation, &m->sections[IR_DECORATIONS])
        if (ir_decoration_in(annotation) == SpvDecorationCoherent ||
            ir_decoration_in(annotation) == SpvDecorationVolatile)
            ir_remove(m, annotation);
    ir_add_capability(m, SpvCapabilityVulkanMemoryModel);
    ir_set_operand(m, m->sections[IR_MEMORY_MODEL].first, IR_DECLARED_MEMORY_MODEL, SpvMemoryModelVulkan);
}

static bool applies(const pass_context *c)
{
    return ir_memory_model(c->m) == SpvMemoryModelGLSL450 && has_logical_addressing(c);
}

static const pass_option flag = {
    {"upgrade-memory-model", NULL, "move from the GLSL450 memory model to Vulkan's"},
    .role = OPTION_RUNS_IN_ORDER};

const pass pass_upgrade_memory_model = {
    {"upgrade-memory-model", NULL, "moves a module from the GLSL450 memory model to Vulkan's"},
    .selection = PASS_ON_REQUEST,
    PASS_OPTIONS(&flag),
    .applies = applies,
    .run = upgrade,
};
