/* Gives the pointers of a kernel concrete storage classes. docs/passes/generic-pointers.md describes it.
 *
 *   Before:  %any = OpPtrCastToGeneric %ptr_Generic %local     After:  OpFunctionCall %f_for_Workgroup %local
 *            OpFunctionCall %f %any
 *
 * Requires:   physical addressing.
 * Guarantees: each pointer has its root's class. No Generic type remains if every class could be inferred, or
 *             if the target lacks Generic.
 * Leaves:     where the target has Generic, what is chosen at run time or comes from outside the module, the
 *             signatures of exported functions, and then the types of structs and arrays too. */
#include "lower/generic/analysis.h"
#include "transform/dead_code.h"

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
            (inst->op == SpvOpTypeVector && ir_is_pointer(m, ir_element_type(inst))))
            return inst;
    return NULL;
}

/* Such a module can be left as it is, unless its Generic pointers must go. */
static void refuse_unless_generic_may_stay(generic_state *g, const ir_inst *type)
{
    if (g->target_has_generic || !mentions_generic(g->m))
        return;
    ir_error(g->m, DIAG_ILLEGAL, type,
             "the target has no Generic pointers, and they cannot be inferred in a module with this type");
    generic_hint(g, "compile without untyped pointers and vectors of pointers");
}

/* Clang exports every function that is not static. On a target without Generic, no other module could call
 * one that takes a Generic pointer. So in a module with entry points such a function counts as internal. */
static void withdraw_exports(generic_state *g)
{
    ir_module *m = g->m;
    if (!m->sections[IR_ENTRY_POINTS].first)
        return;
    IR_EACH_FUNCTION(function, m) {
        ir_id id = function->def->id;
        if (generic_reaches(g, ir_function_type(function->def)) &&
            !ir_is_in_entry_point(m, function->def->id)) {
            ir_undecorate(m, id, SpvDecorationLinkageAttributes);
            ir_mark_maybe_dead(m, id);
        }
    }
    sweep_dead_code(m);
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
        if (!is_fixed || !(is_library ? generic_reaches(g, ir_function_type(function->def))
                                      : has_generic_signature(g->m, function)))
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

static bool check_globals(ir_module *m)
{
    IR_EACH(inst, &m->sections[IR_GLOBALS])
        if (inst->op == SpvOpVariable && generic_is_pointer(m, inst->type)) {
            ir_error(m, DIAG_ILLEGAL, inst, "this variable has the type of a Generic pointer");
            return diag_hint(m->diag, "give its pointer type the variable's own storage class");
        }
    return true;
}

static class_set classes_of_constant(const generic_state *g, const ir_inst *constant)
{
    if (constant->op == SpvOpConstantNull || constant->op == SpvOpUndef)
        return 0;
    if (constant->op != SpvOpSpecConstantOp ||
        !generic_is_derivation(g->m, ir_spec_opcode(constant), ir_spec_operand(constant)))
        return IN_UNKNOWN;
    ir_id base = ir_type_of(g->m, ir_spec_operand(constant));
    if (generic_is_pointer(g->m, base))
        return (class_set)map_get(&g->constants, ir_spec_operand(constant));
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
            g->needs_generic |= generic_reaches(g, ir_function_type(node->function->def));
    }
    return generic_solve(g) && generic_rewrite(g);
}

/* Only Function memory has a lifetime. Such markers are left where the lifetime pass is skipped. */
static void drop_markers_of_other_classes(generic_state *g)
{
    ir_inst_vec markers = ir_find_insts(g->m, &g->arena, ir_is_lifetime_marker);
    VEC_EACH(i, &markers) {
        SpvStorageClass storage = ir_storage_at(g->m, ir_pointer(markers.items[i]));
        if (storage != SpvStorageClassFunction && storage != SpvStorageClassGeneric)
            ir_remove(g->m, markers.items[i]);
    }
}

static bool target_has_generic(const pass_context *c)
{
    return ir_has_capability(c->m, SpvCapabilityGenericPointer) && c->settings->opencl != 12 &&
           !target_avoids(c->settings, SpvCapabilityGenericPointer);
}

static void infer_storage_classes(pass_context *c)
{
    ir_module *m = c->m;
    generic_state g = {
        .m = m, .pass = c, .arena = arena_make(m->pool), .target_has_generic = target_has_generic(c)};
    g.sizes = type_sizes_make(m, &g.arena);
    const ir_inst *unsupported = find_unsupported_type(m);
    if (unsupported) {
        refuse_unless_generic_may_stay(&g, unsupported);
        return;
    }
    generic_widen(m);
    if (mentions_generic(m) && check_globals(m) && infer(&g))
        drop_markers_of_other_classes(&g);
    arena_release(&g.arena);
}

static bool has_physical_addressing(const pass_context *c)
{
    return ir_is_physical(c->m);
}

static bool is_forbidden(pass_context *c, const ir_inst *type)
{
    return generic_is_pointer(c->m, type->id) && !target_has_generic(c);
}

const pass pass_generic_pointers = {
    {"generic-pointers", NULL, "infers the storage classes of a kernel's Generic pointers"},
    .applies = has_physical_addressing,
    .run = infer_storage_classes,
    .forbids = {"a Generic pointer on a target that has none", {SpvOpTypePointer}, is_forbidden},
};
