#include "lower/lifetime.h"

#include "analysis/demands.h"
#include "analysis/liveness.h"
#include "analysis/sizes.h"
#include "ir/builder.h"
#include "ir/error.h"
#include "ir/features.h"
#include "ir/kinds.h"
#include "ir/sweep.h"
#include "ir/types.h"

static ir_inst_vec find_markers(const ir_module *m, arena *a)
{
    bool may_hold = ir_may_hold(m, SpvOpLifetimeStart) || ir_may_hold(m, SpvOpLifetimeStop);
    return may_hold ? ir_find_insts(m, a, ir_is_lifetime_marker) : (ir_inst_vec){0};
}

/* The validator takes markers only from a kernel with physical addressing. */
static bool may_hold_markers(const ir_module *m)
{
    return ir_is_kernel(m) && ir_addressing_model(m) != SpvAddressingModelLogical;
}

static void remove_marker(ir_module *m, ir_inst *marker)
{
    ir_remove(m, marker);
    m->rewrites++;
}

static void drop_kernel_capabilities(ir_module *m, const ir_settings *settings, arena *a)
{
    if (ir_is_kernel(m))
        return;
    ir_sweep(m);
    demands needed = demands_of(m, a, settings);
    if (!demand_for_capability(&needed, SpvCapabilityKernel))
        ir_remove_capability(m, SpvCapabilityKernel);
    if (!demand_for_capability(&needed, SpvCapabilityAddresses))
        ir_remove_capability(m, SpvCapabilityAddresses);
}

/* ---- Repair */

static bool is_cast(const ir_inst *inst)
{
    return inst->op == SpvOpBitcast || inst->op == SpvOpCopyObject || inst->op == SpvOpPtrCastToGeneric ||
           inst->op == SpvOpGenericCastToPtr || inst->op == SpvOpGenericCastToPtrExplicit;
}

/* The pointer that `pointer` was made from, or NULL. */
static ir_inst *base_of(const ir_module *m, const ir_inst *pointer)
{
    if (!is_cast(pointer) && !ir_is_access_chain(pointer) && !ir_is_ptr_access_chain(pointer))
        return NULL;
    ir_inst *base = ir_def(m, pointer->ops[0]);
    return ir_is_pointer(m, base->type) ? base : NULL;
}

static bool keeps_address(const ir_module *m, const ir_inst *pointer)
{
    uint64_t index = 0;
    for (uint32_t i = 1; !is_cast(pointer) && i < pointer->count; i++)
        if (!ir_const_value(m, pointer->ops[i], &index) || index)
            return false;
    return true;
}

/* Front ends put a few casts under a marker. The bound keeps the search short on any input. */
enum { MAX_STEPS = 32 };

static ir_inst *root_of(const ir_module *m, ir_inst *pointer)
{
    for (int i = 0; i < MAX_STEPS && base_of(m, pointer); i++)
        pointer = base_of(m, pointer);
    return pointer;
}

static bool is_function_pointer(const ir_module *m, const ir_inst *pointer)
{
    return ir_storage_of(m, pointer->type) == SpvStorageClassFunction;
}

static bool is_legal(const ir_module *m, const ir_inst *marker, lifetime_mode mode)
{
    const ir_inst *pointer = ir_def(m, marker->ops[0]);
    if (!may_hold_markers(m) || !is_function_pointer(m, pointer))
        return false;
    if (ir_op_of(m, ir_pointee(m, pointer->type)) == SpvOpTypeVoid)
        return mode != LIFETIME_UNDEF;
    return marker->ops[1] == 0;
}

/* A Function pointer to an object that is just the bytes that the marker covers, or 0. A marker must never
 * grow to more than it covered, but a size past the end of a variable can only mean all of it. */
static ir_id covered_object(const ir_module *m, type_sizes *sizes, const ir_inst *marker)
{
    const ir_inst *pointer = ir_def(m, marker->ops[0]);
    ir_id pointee = ir_pointee(m, pointer->type), found = 0;
    uint32_t size = marker->ops[1] ? marker->ops[1] : size_of_type(sizes, pointee);
    for (int i = 0; i < MAX_STEPS && pointer; i++) {
        ir_id type = ir_pointee(m, pointer->type);
        uint32_t own_size = size_of_type(sizes, type);
        bool fits = own_size && (own_size == size || (pointer->op == SpvOpVariable && own_size < size));
        bool is_legal_here = may_hold_markers(m) || !is_cast(pointer);
        if ((fits || (!marker->ops[1] && type == pointee)) && is_legal_here &&
            is_function_pointer(m, pointer))
            found = pointer->id;
        const ir_inst *base = base_of(m, pointer);
        pointer = base && keeps_address(m, pointer) ? base : NULL;
    }
    return found;
}

/* An object is dead until its start marker and after its stop marker, so one cannot go without the other: a
 * marker that cannot be repaired takes all those of its variable with it, or those of its function where no
 * variable is in sight. */
static void repair(ir_module *m, arena *a, const ir_inst_vec *markers, lifetime_mode mode)
{
    type_sizes sizes = type_sizes_make(m, a);
    map lost = {0};
    VEC_EACH(i, markers) {
        ir_inst *marker = markers->items[i];
        const ir_inst *root = root_of(m, ir_def(m, marker->ops[0]));
        bool is_local = is_function_pointer(m, root) || !ir_is_variable(root);
        if (is_local && is_legal(m, marker, mode))
            continue;
        ir_id object = is_local ? covered_object(m, &sizes, marker) : 0;
        if (!object) {
            map_put(a, &lost, ir_is_variable(root) ? root->id : ir_function_of(marker)->def->id, 1);
        } else if (object != marker->ops[0] || marker->ops[1]) {
            ir_rewrite(m, marker, marker->op, 0, WORDS(object, 0));
            m->rewrites++;
        }
    }
    VEC_EACH(i, markers) {
        ir_inst *marker = markers->items[i];
        const ir_inst *root = root_of(m, ir_def(m, marker->ops[0]));
        if (map_get(&lost, root->id) || map_get(&lost, ir_function_of(marker)->def->id))
            remove_marker(m, marker);
    }
}

ir_outcome lower_lifetime_early(ir_module *m, const ir_settings *settings)
{
    uint64_t edits = m->edits;
    arena a = arena_make(m->pool);
    ir_inst_vec markers = find_markers(m, &a);
    lifetime_mode mode = settings->lifetime;
    if (mode == LIFETIME_STRIP || (mode == LIFETIME_AUTO && !may_hold_markers(m))) {
        VEC_EACH(i, &markers)
            remove_marker(m, markers.items[i]);
    } else {
        repair(m, &a, &markers, mode);
    }
    if (m->edits != edits)
        drop_kernel_capabilities(m, settings, &a);
    arena_release(&a);
    return ir_outcome_since(m, edits);
}

/* ---- The other modes */

/* Whether there can be an OpUndef of the type to store. `known` remembers the answers, plus one. */
static bool is_storable(const ir_module *m, arena *a, map *known, ir_id id)
{
    if (map_get(known, id))
        return map_get(known, id) - 1;
    const ir_inst *type = ir_def(m, id);
    bool storable = true;
    switch (type->op) {
    case SpvOpTypeBool:
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
    case SpvOpTypeVector:
    case SpvOpTypeCooperativeVectorNV:
    case SpvOpTypeMatrix:
        break;
    case SpvOpTypePointer:
        storable = may_hold_markers(m) || type->ops[0] == SpvStorageClassPhysicalStorageBuffer;
        break;
    case SpvOpTypeArray:
        storable = is_storable(m, a, known, type->ops[0]);
        break;
    case SpvOpTypeStruct:
        for (uint32_t i = 0; i < type->count; i++)
            storable &= is_storable(m, a, known, type->ops[i]);
        break;
    default:
        storable = false;
    }
    map_put(a, known, id, storable + 1);
    return storable;
}

static void replace_with_stores(ir_module *m, const ir_settings *settings, arena *a)
{
    ir_inst_vec markers = find_markers(m, a);
    map known = {0};
    VEC_EACH(i, &markers) {
        ir_inst *marker = markers.items[i];
        ir_id type = ir_pointee_of(m, marker->ops[0]);
        if (is_storable(m, a, &known, type)) {
            ir_builder b = ir_before(m, marker);
            ir_store(&b, marker->ops[0], ir_undef(m, type));
        }
        remove_marker(m, marker);
    }
    if (markers.count)
        drop_kernel_capabilities(m, settings, a);
}

static void emit_markers(ir_module *m, SpvOp op, const ir_inst *variable, const ir_inst_vec *points)
{
    VEC_EACH(i, points) {
        ir_builder b = ir_before(m, points->items[i]);
        IR_EMIT(&b, op, 0, variable->id, 0);
        m->rewrites++;
    }
}

static void insert_markers(ir_module *m, arena *a)
{
    IR_EACH_FUNCTION(function, m) {
        live_range_vec ranges = liveness_of(m, a, function);
        VEC_EACH(i, &ranges)
            emit_markers(m, SpvOpLifetimeStop, ranges.items[i].variable, &ranges.items[i].stops);
        VEC_EACH(i, &ranges)
            emit_markers(m, SpvOpLifetimeStart, ranges.items[i].variable, &ranges.items[i].starts);
        arena_reset(a);
    }
}

static void check_markers_may_stay(ir_module *m, const ir_settings *settings, arena *a)
{
    if (may_hold_markers(m) || settings->skip_validation)
        return;
    ir_inst_vec markers = find_markers(m, a);
    if (!markers.count)
        return;
    ir_error(m, DIAG_ILLEGAL, markers.items[0],
             "--lifetime=%s leaves lifetime markers, which are not valid in %s",
             settings->lifetime == LIFETIME_KEEP ? "keep" : "insert",
             ir_is_kernel(m) ? "a kernel with Logical addressing" : "a shader");
    diag_hint(m->diag,
              "add --skip-validation if the consumer takes them, or use --lifetime=undef, which says the "
              "same in valid SPIR-V");
}

ir_outcome lower_lifetime_late(ir_module *m, const ir_settings *settings)
{
    uint64_t edits = m->edits;
    arena a = arena_make(m->pool);
    /* Again, since address-space may have found that a marker's pointer has another class than it said. */
    ir_inst_vec markers = find_markers(m, &a);
    if (markers.count)
        repair(m, &a, &markers, settings->lifetime);
    if (settings->lifetime == LIFETIME_UNDEF)
        replace_with_stores(m, settings, &a);
    if (settings->lifetime == LIFETIME_INSERT)
        insert_markers(m, &a);
    if (settings->lifetime == LIFETIME_INSERT || settings->lifetime == LIFETIME_KEEP)
        check_markers_may_stay(m, settings, &a);
    arena_release(&a);
    return ir_outcome_since(m, edits);
}
