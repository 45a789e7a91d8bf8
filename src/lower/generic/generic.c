#include "lower/generic/generic.h"

#include "lower/generic/analysis.h"
#include "transform/interface.h"

static bool mentions_generic(const ir_module *m)
{
    IR_EACH(inst, &m->sections[IR_GLOBALS])
        if (generic_is_pointer(m, inst->id) || generic_is_debug_pointer(m, inst))
            return true;
    return false;
}

/* Through these, a pointer could be read or written where the inference would not see it. */
static const ir_inst *find_unsupported_type(const ir_module *m)
{
    IR_EACH(inst, &m->sections[IR_GLOBALS])
        if (inst->op == SpvOpTypeUntypedPointerKHR ||
            (inst->op == SpvOpTypeVector && ir_is_pointer(m, inst->ops[0])))
            return inst;
    return NULL;
}

static bool leave_alone(generic_state *g, const ir_inst *type)
{
    if (g->target_has_generic || !mentions_generic(g->m))
        return true;
    ir_error(g->m, DIAG_ILLEGAL, type,
             "the target has no Generic pointers, and they cannot be inferred in a module with this type");
    generic_hint(g, "compile without untyped pointers and vectors of pointers");
    return false;
}

/* Clang exports every function that is not static. On a target without Generic nothing could call one that
 * takes such a pointer, so in a program, as against a library, it is there for the kernels alone. */
static void withdraw_exports(generic_state *g)
{
    ir_module *m = g->m;
    if (!m->sections[IR_ENTRY_POINTS].first)
        return;
    IR_EACH_FUNCTION(function, m) {
        ir_id id = function->def->id;
        if (generic_reaches(g, function->def->ops[1]) && !ir_is_in_entry_point(m, function->def->id)) {
            ir_undecorate(m, id, SpvDecorationLinkageAttributes);
            ir_mark_maybe_dead(m, id);
        }
    }
    ir_sweep(m);
}

static bool has_generic_signature(const ir_module *m, const ir_function *function)
{
    IR_EACH_PARAM(param, function)
        if (generic_is_pointer(m, param->type))
            return true;
    return generic_is_pointer(m, function->def->type);
}

static bool check_signatures(generic_state *g)
{
    for (uint32_t i = 0; i < g->calls.count; i++) {
        const call_node *node = &g->calls.nodes[i];
        const ir_function *function = node->function;
        bool is_fixed = node->is_external || generic_is_opaque(node);
        bool is_library = node->is_external && !node->is_entry_point;
        if (!is_fixed ||
            !(is_library ? generic_reaches(g, function->def->ops[1]) : has_generic_signature(g->m, function)))
            continue;
        const char *kind = !function->first       ? "imported"
                           : node->is_recursive   ? "recursive"
                           : node->is_entry_point ? "an entry point"
                                                  : "exported or enqueued";
        ir_error(g->m, DIAG_ILLEGAL, function->def,
                 "the target has no Generic pointers, but this function takes or returns one and is %s",
                 kind);
        generic_hint(g, function->first
                            ? "declare the address spaces of its pointers"
                            : "link its definition in first, or declare the address spaces of its pointers");
        return false;
    }
    return true;
}

static class_set classes_of_constant(const generic_state *g, const ir_inst *constant)
{
    if (constant->op == SpvOpConstantNull || constant->op == SpvOpUndef)
        return 0;
    if (constant->op != SpvOpSpecConstantOp ||
        !generic_is_derivation(g->m, constant->ops[0], constant->ops[1]))
        return IN_UNKNOWN;
    ir_id base = ir_type_of(g->m, constant->ops[1]);
    if (generic_is_pointer(g->m, base))
        return (class_set)map_get(&g->constants, constant->ops[1]);
    return class_set_of(ir_storage_of(g->m, base));
}

/* The memory of globals is in the pool, and starts with what their initializers put there. */
static void read_globals(generic_state *g)
{
    IR_EACH(inst, &g->m->sections[IR_GLOBALS]) {
        if (generic_is_pointer(g->m, inst->type))
            map_put(&g->arena, &g->constants, inst->id, classes_of_constant(g, inst));
        else if (inst->op != SpvOpSpecConstantOp)
            IR_EACH_ID_OPERAND(i, inst)
                g->stored_constants |= (class_set)map_get(&g->constants, inst->ops[i]);
        if (g->target_has_generic && inst->op == SpvOpVariable && generic_reaches(g, inst->type) &&
            ir_is_linked(g->m, inst->id))
            g->pool = IN_UNKNOWN;
        g->needs_generic |= (g->pool | map_get(&g->constants, inst->id)) & IN_UNKNOWN;
    }
    g->pool |= g->stored_constants;
    if (g->target_has_generic && g->pool && !is_single_class(g->pool))
        g->pool = IN_UNKNOWN;
}

static bool infer(generic_state *g)
{
    generic_find_reaching_types(g);
    if (!g->target_has_generic)
        withdraw_exports(g);
    g->calls = call_graph_make(g->m, &g->arena);
    if (!g->target_has_generic && !check_signatures(g))
        return false;
    read_globals(g);
    g->flows = ARENA_ARRAY(&g->arena, class_flow, g->calls.count);
    for (uint32_t i = 0; i < g->calls.count; i++) {
        const call_node *node = &g->calls.nodes[i];
        g->flows[i].node = node;
        if (node->function->first)
            generic_build_flow(g, &g->flows[i]);
        else
            g->needs_generic |= generic_reaches(g, node->function->def->ops[1]);
    }
    return generic_solve(g) && generic_rewrite(g);
}

/* llvm-spirv selects between vectors by a scalar, which takes SPIR-V 1.4. */
static void splat_conditions(ir_module *m, ir_id boolean)
{
    ir_inst_vec selects = {0};
    IR_EACH_USE(condition, m, boolean)
        IR_EACH_USE(use, m, condition->user->id)
            if (use->user->op == SpvOpSelect && ir_use_index(use) == 0 &&
                ir_component_count(m, use->user->type) > 1 && condition->user->type == boolean)
                VEC_PUSH(&m->arena, &selects, use->user);
    VEC_EACH(i, &selects) {
        ir_inst *select = selects.items[i];
        ir_builder b = ir_before(m, select);
        ir_set_operand(m, select, 0, ir_condition_for(&b, select->ops[0], select->type));
    }
}

bool generic_infer(ir_module *m, const pass_settings *settings)
{
    generic_state g = {.m = m, .settings = settings, .arena = arena_make(m->pool)};
    g.sizes = type_sizes_make(m, &g.arena);
    g.target_has_generic = ir_has_capability(m, SpvCapabilityGenericPointer) && settings->opencl != 12 &&
                           !target_avoids(settings, SpvCapabilityGenericPointer);
    /* llvm-spirv leaves the constants that it makes for memset out of the interface. */
    if (m->version >= SPIRV_VERSION(1, 4) && m->sections[IR_ENTRY_POINTS].first)
        interface_update(m);
    IR_EACH(type, &m->sections[IR_GLOBALS])
        if (type->op == SpvOpTypeBool && m->version < SPIRV_VERSION(1, 4))
            splat_conditions(m, type->id);
    const ir_inst *unsupported = find_unsupported_type(m);
    if (unsupported)
        return leave_alone(&g, unsupported);
    generic_widen(m);
    bool succeeded = !mentions_generic(m) || infer(&g);
    arena_release(&g.arena);
    return succeeded;
}
