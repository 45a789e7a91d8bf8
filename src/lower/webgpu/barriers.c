/* Leaves only WGSL's barriers, which make a workgroup wait and order its memory at once.
 *
 *   Before:  memoryBarrierBuffer();      After:  one OpControlBarrier of the workgroup, for buffers and
 *            barrier();                          Workgroup memory
 *
 * A memory barrier joins the control barrier next to it, or else all of them. What it could still order after
 * that is a message which an atomic passes without a control barrier. WebGPU's atomics are relaxed, so that
 * is an error: within a workgroup, and between workgroups through coherent memory.
 *
 * Guarantees: the memory model is GLSL450, and loads and stores have no memory operands. */
#include "analysis/cfg.h"
#include "analysis/decorations.h"
#include "analysis/image_uses.h"
#include "analysis/type_facts.h"
#include "lower/webgpu/image_operands.h"
#include "lower/webgpu/webgpu.h"

enum {
    BUFFERS = SpvMemorySemanticsUniformMemoryMask,
    SHARED = SpvMemorySemanticsWorkgroupMemoryMask,
    IMAGES = SpvMemorySemanticsImageMemoryMask,
    ORDERS = SpvMemorySemanticsAcquireMask | SpvMemorySemanticsReleaseMask |
             SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsSequentiallyConsistentMask,
    MODEL_BITS = SpvMemorySemanticsMakeAvailableMask | SpvMemorySemanticsMakeVisibleMask |
                 SpvMemorySemanticsVolatileMask | SpvMemorySemanticsOutputMemoryMask,
};

/* Barriers and atomics have a memory scope, and their semantics after it. */
static uint32_t scope_index(const ir_inst *inst)
{
    return inst->op != SpvOpMemoryBarrier;
}

static uint32_t constant_at(const ir_module *m, const ir_inst *inst, uint32_t i)
{
    uint32_t value = 0;
    ir_const_u32_value(m, ir_word(inst, i), &value);
    return value;
}

static uint32_t semantics_of(const ir_module *m, const ir_inst *inst)
{
    return constant_at(m, inst, scope_index(inst) + 1);
}

static bool is_past_workgroup(uint32_t scope)
{
    return scope != SpvScopeWorkgroup && scope != SpvScopeSubgroup && scope != SpvScopeInvocation;
}

static bool is_atomic(const ir_inst *inst)
{
    return ir_class(inst) == GRAMMAR_CLASS_ATOMIC;
}

static bool synchronizes(const ir_inst *inst)
{
    return inst->op == SpvOpMemoryBarrier || inst->op == SpvOpControlBarrier || is_atomic(inst);
}

/* ---- Messages that atomics pass */

/* The classes of memory that the module writes, and those that one invocation may write for another. */
typedef struct {
    uint32_t written, exchanged;
} traffic;

static bool names_wide_scope(const ir_module *m, const ir_inst *access)
{
    ir_access operands = ir_access_of(access);
    uint32_t scope = SpvScopeWorkgroup;
    ir_const_u32_value(m, operands.available ? operands.available : operands.visible, &scope);
    return is_past_workgroup(scope);
}

static void note_variable(pass_context *c, ir_inst *variable, uint32_t class, traffic *found)
{
    ir_module *m = c->m;
    bool is_coherent = class == SHARED || decorations_of(m, variable->id) & DECOR_COHERENT ||
                       type_has(m, ir_pointee(m, variable->type), TYPE_IS_COHERENT);
    bool reads = false, writes = false;
    pointer_uses derived = pointer_uses_of(m, &c->scratch, variable, false);
    VEC_EACH(i, &derived.uses) {
        const pointer_use *use = &derived.uses.items[i];
        SpvOp op = (SpvOp)use->user->op;
        reads |= op == SpvOpLoad || op == SpvOpCopyMemory;
        writes |= op == SpvOpStore || op == SpvOpCopyMemory;
        is_coherent |= is_load_or_store(use) && names_wide_scope(m, use->user);
        found->written |= op != SpvOpLoad && op != SpvOpArrayLength && op != SpvOpEntryPoint ? class : 0;
    }
    found->exchanged |= is_coherent && reads && writes ? class : 0;
}

static void note_image(pass_context *c, const ir_inst *variable, traffic *found)
{
    image_uses uses = image_uses_of(c->m, &c->scratch, variable->id);
    bool is_coherent = decorations_of(c->m, variable->id) & DECOR_COHERENT;
    VEC_EACH(i, &uses.uses)
        is_coherent |= (ir_image_operands(uses.uses.items[i]) & SpvImageOperandsMakeTexelAvailableMask) != 0;
    found->written |= uses.writes && uses.reads ? IMAGES : 0;
    found->exchanged |= uses.writes && uses.reads && is_coherent ? IMAGES : 0;
}

static traffic find_traffic(pass_context *c)
{
    traffic found = {0};
    IR_EACH(global, &c->m->sections[IR_GLOBALS]) {
        SpvStorageClass storage = global->op == SpvOpVariable ? ir_storage_class(global) : SpvStorageClassMax;
        if (storage == SpvStorageClassWorkgroup)
            note_variable(c, global, SHARED, &found);
        else if (storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassUniform)
            note_variable(c, global, BUFFERS, &found);
        else if (storage == SpvStorageClassUniformConstant)
            note_image(c, global, &found);
    }
    return found;
}

typedef bool inst_test(const ir_module *m, const ir_inst *inst);

static bool orders_shared(const ir_module *m, const ir_inst *inst)
{
    return inst->op != SpvOpControlBarrier && synchronizes(inst) && semantics_of(m, inst) & ORDERS &&
           semantics_of(m, inst) & SHARED;
}

static bool receives(const ir_module *m, const ir_inst *inst)
{
    return is_atomic(inst) && inst->id && ir_is_needed(m, inst->id);
}

static bool sends(const ir_module *m, const ir_inst *inst)
{
    (void)m;
    return is_atomic_write(inst);
}

/* A `second` that can follow a `first` in their function with no control barrier between them, or be it. */
static const ir_inst *find_sequence(pass_context *c, ir_inst_vec all, inst_test *first, inst_test *second)
{
    ir_module *m = c->m;
    ir_inst_vec work = {0};
    map seen = {0};
    VEC_EACH(i, &all)
        if (!ir_is_removed(all.items[i]) && first(m, all.items[i]))
            VEC_PUSH(&c->scratch, &work, all.items[i]);
    while (work.count)
        for (ir_inst *inst = VEC_POP(&work); inst && inst->op != SpvOpControlBarrier; inst = inst->next) {
            if (second(m, inst))
                return inst;
            if (inst->next || map_get(&seen, ir_block_of(inst)->id))
                continue;
            map_put(&c->scratch, &seen, ir_block_of(inst)->id, 1);
            const cfg_node *node = cfg_node_of(cfg_of(m, ir_function_of(inst)), ir_block_of(inst));
            for (uint32_t i = 0; i < node->succ_count; i++)
                VEC_PUSH(&c->scratch, &work, node->succs[i]->insts.first);
        }
    return NULL;
}

static bool check_between_workgroups(pass_context *c, ir_inst_vec all, uint32_t exchanged)
{
    ir_module *m = c->m;
    const ir_inst *fence = NULL;
    bool has_receiver = false;
    VEC_EACH(i, &all) {
        const ir_inst *inst = all.items[i];
        has_receiver |= receives(m, inst) && ir_storage_at(m, ir_pointer(inst)) != SpvStorageClassWorkgroup;
        if (semantics_of(m, inst) & exchanged & (BUFFERS | IMAGES) && semantics_of(m, inst) & ORDERS &&
            is_past_workgroup(constant_at(m, inst, scope_index(inst))))
            fence = fence ? fence : inst;
    }
    return !fence || !has_receiver ||
           no_form(m, fence, "way to pass coherent memory between workgroups",
                   "split the work into two dispatches");
}

static bool check_within_workgroup(pass_context *c, ir_inst_vec all, uint32_t exchanged)
{
    const ir_inst *acquire = exchanged & SHARED ? find_sequence(c, all, receives, orders_shared) : NULL;
    return !acquire || !find_sequence(c, all, orders_shared, sends) ||
           no_form(c->m, acquire, "way to order memory around an atomic without making the workgroup wait",
                   "use a control barrier");
}

/* ---- The rewrite */

static bool is_workgroup_barrier(const ir_module *m, const ir_inst *inst)
{
    return inst && inst->op == SpvOpControlBarrier && constant_at(m, inst, 0) == SpvScopeWorkgroup;
}

static ir_inst *adjacent_barrier(const ir_module *m, const ir_inst *fence)
{
    ir_inst *after = fence->next, *before = fence->prev;
    while (after->op == SpvOpMemoryBarrier || ir_is_debug(m, after))
        after = after->next;
    while (before && (before->op == SpvOpMemoryBarrier || ir_is_debug(m, before)))
        before = before->prev;
    return is_workgroup_barrier(m, after) ? after : is_workgroup_barrier(m, before) ? before : NULL;
}

static void set_constant(ir_module *m, ir_inst *inst, uint32_t i, uint32_t value)
{
    if (constant_at(m, inst, i) != value)
        ir_set_operand(m, inst, i, ir_const_u32(m, value));
}

static void add_classes(ir_module *m, ir_inst *barrier, uint32_t added, uint32_t written)
{
    uint32_t classes = (semantics_of(m, barrier) | added) & written;
    set_constant(m, barrier, scope_index(barrier), SpvScopeWorkgroup);
    set_constant(m, barrier, scope_index(barrier) + 1,
                 SpvMemorySemanticsAcquireReleaseMask | (classes ? classes : SHARED));
}

static void leave_vulkan_model(ir_module *m, ir_inst *inst)
{
    if (constant_at(m, inst, scope_index(inst)) == SpvScopeQueueFamily)
        set_constant(m, inst, scope_index(inst), SpvScopeDevice);
    for (uint32_t i = 1; i <= 1U + (inst->op == SpvOpAtomicCompareExchange); i++)
        set_constant(m, inst, scope_index(inst) + i,
                     constant_at(m, inst, scope_index(inst) + i) & ~(uint32_t)MODEL_BITS);
}

static void rewrite_barriers(pass_context *c, ir_inst_vec all)
{
    ir_module *m = c->m;
    traffic found = find_traffic(c);
    if (!check_between_workgroups(c, all, found.exchanged))
        return;
    VEC_EACH(i, &all) {
        ir_inst *barrier = all.items[i]->op == SpvOpMemoryBarrier ? adjacent_barrier(m, all.items[i]) : NULL;
        if (barrier) {
            add_classes(m, barrier, semantics_of(m, all.items[i]), found.written);
            ir_remove(m, all.items[i]);
        }
    }
    if (!check_within_workgroup(c, all, found.exchanged))
        return;
    uint32_t loose = 0;
    VEC_EACH(i, &all)
        if (all.items[i]->op == SpvOpMemoryBarrier && !ir_is_removed(all.items[i])) {
            loose |= semantics_of(m, all.items[i]);
            ir_remove(m, all.items[i]);
        }
    VEC_EACH(i, &all)
        if (is_workgroup_barrier(m, all.items[i]))
            add_classes(m, all.items[i], loose, found.written);
        else if (!ir_is_removed(all.items[i]))
            leave_vulkan_model(m, all.items[i]);
}

static bool drop_memory_operands(ir_module *m, ir_inst *inst)
{
    uint32_t first = ir_access_mask_index(inst);
    if (inst->count <= first || ir_addressing_model(m) != SpvAddressingModelLogical)
        return false;
    ir_erase_operands(m, inst, first, inst->count - first);
    return true;
}

static void lower_barriers(pass_context *c)
{
    ir_module *m = c->m;
    ir_inst_vec all = ir_find_insts(m, &c->arena, synchronizes);
    if (all.count && name_variables(c))
        rewrite_barriers(c, ir_find_insts(m, &c->arena, synchronizes));
    ir_rewrite_insts(m, drop_memory_operands);
    if (ir_memory_model(m) == SpvMemoryModelGLSL450)
        return;
    IR_EACH_IN_CODE(inst, m)
        if (ir_op_has(inst->op, IR_OP_TAKES_OFFSET))
            drop_image_operands(m, inst,
                                SpvImageOperandsMakeTexelAvailableMask |
                                    SpvImageOperandsMakeTexelVisibleMask |
                                    SpvImageOperandsNonPrivateTexelMask | SpvImageOperandsVolatileTexelMask);
    ir_set_operand(m, m->sections[IR_MEMORY_MODEL].first, IR_DECLARED_MEMORY_MODEL, SpvMemoryModelGLSL450);
    ir_remove_capability(m, SpvCapabilityVulkanMemoryModelDeviceScope);
    ir_remove_capability(m, SpvCapabilityVulkanMemoryModel);
    ir_remove_extension(m, "SPV_KHR_vulkan_memory_model");
}

const pass pass_barriers = {
    {"barriers", NULL, "leaves only the barriers and the memory model that WGSL has"},
    .selection = PASS_ON_REQUEST,
    .applies = is_shader,
    .run = lower_barriers,
};
