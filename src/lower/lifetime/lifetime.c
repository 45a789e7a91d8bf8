#include "lower/lifetime/lifetime.h"

#include "analysis/capabilities/required.h"
#include "analysis/liveness.h"
#include "analysis/origin.h"
#include "lower/lifetime/repair.h"
#include "transform/lifetime_stops.h"

static ir_inst_vec find_markers(const ir_module *m, arena *a)
{
    bool may_hold = ir_may_hold(m, SpvOpLifetimeStart) || ir_may_hold(m, SpvOpLifetimeStop);
    return may_hold ? ir_find_insts(m, a, ir_is_lifetime_marker) : (ir_inst_vec){0};
}

static void remove_marker(ir_module *m, ir_inst *marker)
{
    ir_remove(m, marker);
    m->rewrites++;
}

static void drop_kernel_capabilities(ir_module *m, const pass_settings *settings, arena *a)
{
    if (ir_is_kernel(m))
        return;
    ir_sweep(m);
    required_capabilities needed = required_capabilities_of(m, a, settings);
    if (!capability_witness(&needed, SpvCapabilityKernel))
        ir_remove_capability(m, SpvCapabilityKernel);
    if (!capability_witness(&needed, SpvCapabilityAddresses))
        ir_remove_capability(m, SpvCapabilityAddresses);
}

ir_outcome lower_lifetime_early(ir_module *m, const pass_settings *settings)
{
    uint64_t edits = m->edits;
    arena a = arena_make(m->pool);
    ir_inst_vec markers = find_markers(m, &a);
    lifetime_mode mode = settings->lifetime;
    if (mode == LIFETIME_STRIP || (mode == LIFETIME_AUTO && !may_hold_markers(m))) {
        VEC_EACH(i, &markers)
            remove_marker(m, markers.items[i]);
    } else {
        repair_markers(m, &a, &markers, mode);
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

static void replace_with_stores(ir_module *m, const pass_settings *settings, arena *a)
{
    ir_inst_vec markers = find_markers(m, a);
    map known = {0};
    VEC_EACH(i, &markers) {
        ir_inst *marker = markers.items[i];
        ir_id type = ir_pointee_of(m, marker->ops[0]);
        if (is_storable(m, a, &known, type) &&
            !ir_find_decoration(m, origin_root(m, marker->ops[0])->id, SpvDecorationNonWritable)) {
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

static void check_markers_may_stay(ir_module *m, const pass_settings *settings, arena *a)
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

ir_outcome lower_lifetime_late(ir_module *m, const pass_settings *settings)
{
    uint64_t edits = m->edits;
    arena a = arena_make(m->pool);
    /* Again, since address-space may have found that a marker's pointer has another class than it said. */
    ir_inst_vec markers = find_markers(m, &a);
    if (markers.count)
        repair_markers(m, &a, &markers, settings->lifetime);
    if (settings->lifetime == LIFETIME_UNDEF)
        replace_with_stores(m, settings, &a);
    if (settings->lifetime == LIFETIME_INSERT)
        insert_markers(m, &a);
    IR_EACH_FUNCTION(function, m)
        separate_lifetime_stops(m, function);
    if (settings->lifetime == LIFETIME_INSERT || settings->lifetime == LIFETIME_KEEP)
        check_markers_may_stay(m, settings, &a);
    arena_release(&a);
    return ir_outcome_since(m, edits);
}
