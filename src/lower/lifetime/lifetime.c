/* Strips, repairs, replaces or computes OpLifetimeStart and OpLifetimeStop.
 *
 *   Before:  %bytes = OpBitcast %ptr_uchar %v     After:  OpLifetimeStart %v 0      (repaired)
 *            OpLifetimeStart %bytes 16                    OpStore %v %undef         (--lifetime=undef)
 *
 * Requires:   nothing.
 * Guarantees: a marker that remains has a Function pointer, and size 0 unless its pointee is void. A shader
 *             that loses its markers loses the Kernel and Addresses capabilities if only they needed them.
 * Leaves:     under `insert`, variables that have markers already, or whose address escapes. */
#include "analysis/capabilities/required.h"
#include "analysis/liveness.h"
#include "analysis/origin.h"
#include "analysis/type_facts.h"
#include "lower/lifetime/repair.h"
#include "transform/dead_code.h"
#include "transform/translators.h"

static const pass_option mode_flag = {
    {"lifetime", "auto|keep|strip|undef|insert", "what becomes of lifetime markers"},
    .role = OPTION_CONFIGURES};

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
    sweep_dead_code(m);
    required_capabilities needed = required_capabilities_of(m, a, settings);
    if (!capability_witness(&needed, SpvCapabilityKernel))
        ir_remove_capability(m, SpvCapabilityKernel);
    if (!capability_witness(&needed, SpvCapabilityAddresses))
        ir_remove_capability(m, SpvCapabilityAddresses);
}

static void strip_or_repair(pass_context *c)
{
    ir_module *m = c->m;
    uint64_t edits = m->edits;
    ir_inst_vec markers = find_markers(m, &c->arena);
    lifetime_mode mode = pass_choice(c, &mode_flag);
    if (mode == LIFETIME_STRIP || (mode == LIFETIME_AUTO && !may_hold_markers(m))) {
        VEC_EACH(i, &markers)
            remove_marker(m, markers.items[i]);
    } else {
        repair_markers(m, &c->arena, &markers, mode);
    }
    if (m->edits != edits)
        drop_kernel_capabilities(m, c->settings, &c->arena);
}

/* ---- The other modes */

static void replace_with_stores(ir_module *m, const pass_settings *settings, arena *a)
{
    ir_inst_vec markers = find_markers(m, a);

    VEC_EACH(i, &markers) {
        ir_inst *marker = markers.items[i];
        ir_id type = ir_pointee_of(m, ir_pointer(marker));
        if (!type_has(m, type, TYPE_IS_OPAQUE) &&
            !ir_find_decoration(m, origin_root(m, ir_pointer(marker))->id, SpvDecorationNonWritable)) {
            ir_builder b = ir_before(m, marker);
            ir_store(&b, ir_pointer(marker), ir_undef(m, type));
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

static void check_markers_may_stay(pass_context *c, lifetime_mode mode)
{
    ir_module *m = c->m;
    if (may_hold_markers(m) || c->settings->skip_validation)
        return;
    ir_inst_vec markers = find_markers(m, &c->arena);
    if (!markers.count)
        return;
    ir_error(m, DIAG_ILLEGAL, markers.items[0],
             "--lifetime=%s leaves lifetime markers, which are not valid in %s",
             mode == LIFETIME_KEEP ? "keep" : "insert",
             ir_is_kernel(m) ? "a kernel with Logical addressing" : "a shader");
    diag_hint(m->diag,
              "add --skip-validation if the consumer takes them, or use --lifetime=undef, which says the "
              "same in valid SPIR-V");
}

static void replace_or_insert(pass_context *c)
{
    ir_module *m = c->m;
    lifetime_mode mode = pass_choice(c, &mode_flag);
    /* Again, since the pointer passes may have found that a marker's pointer has another class than it said.
     */
    ir_inst_vec markers = find_markers(m, &c->arena);
    if (markers.count)
        repair_markers(m, &c->arena, &markers, mode);
    if (mode == LIFETIME_UNDEF)
        replace_with_stores(m, c->settings, &c->arena);
    if (mode == LIFETIME_INSERT)
        insert_markers(m, &c->arena);
    IR_EACH_FUNCTION(function, m)
        separate_lifetime_stops(m, function);
    if (mode == LIFETIME_INSERT || mode == LIFETIME_KEEP)
        check_markers_may_stay(c, mode);
}

static bool is_forbidden(pass_context *c, const ir_inst *marker)
{
    (void)marker;
    lifetime_mode mode = pass_choice(c, &mode_flag);
    return !may_hold_markers(c->m) && mode != LIFETIME_KEEP && mode != LIFETIME_INSERT;
}

const pass pass_lifetime_early = {
    {"lifetime-early", NULL, "strips or repairs lifetime markers"},
    PASS_OPTIONS(&mode_flag),
    .run = strip_or_repair,
};

const pass pass_lifetime_late = {
    {"lifetime-late", NULL, "replaces lifetime markers with stores, or inserts them, as --lifetime says"},
    .run = replace_or_insert,
    .forbids = {"a lifetime marker in a shader", {SpvOpLifetimeStart, SpvOpLifetimeStop}, is_forbidden},
};
