#include "lower/webgpu/webgpu.h"

#include "analysis/entry_points.h"
#include "analysis/origin.h"
#include "pointer/pointer.h"
#include "transform/dead_code.h"
#include "transform/edits.h"
#include "transform/retype.h"

static bool mentions_any(const ir_inst *inst, bitset ids)
{
    bool found = bitset_has(ids, inst->type);
    IR_EACH_ID_OPERAND(i, inst)
        found |= bitset_has(ids, inst->ops[i]);
    return found;
}

/* The first instruction in a function that uses the global, or a global that is made from it. */
static const ir_inst *first_use_in_code(ir_module *m, ir_id global)
{
    bitset derived = bitset_make(&m->arena, m->bound);
    bitset_add(derived, global);
    ir_sort_globals(m);
    IR_EACH(inst, &m->sections[IR_GLOBALS])
        if (inst->id && mentions_any(inst, derived))
            bitset_add(derived, inst->id);
    IR_EACH_IN_CODE(inst, m) {
        if (ir_is_debug(m, inst) || !mentions_any(inst, derived))
            continue;
        if (!ir_is_variable(inst))
            return inst;
        bitset_add(derived, inst->id);
    }
    return NULL;
}

bool no_form(ir_module *m, const ir_inst *inst, const char *what, const char *hint)
{
    if (ir_failed(m))
        return false;
    ir_id subject = ir_op_has(inst->op, IR_OP_ANNOTATION) ? ir_annotated(inst) : inst->id;
    bool is_declaration = !ir_block_of(inst) || ir_is_variable(inst);
    const ir_inst *use = is_declaration && subject ? first_use_in_code(m, subject) : NULL;
    ir_error(m, DIAG_ILLEGAL, use ? use : inst, "WebGPU has no %s", what);
    if (use)
        ir_error_note(m, inst, "it is declared here");
    return diag_hint(m->diag, "%s", hint);
}

static bool is_passed_or_chosen(const ir_module *m, ir_id type)
{
    IR_EACH_USE(use, m, type) {
        const ir_inst *user = use->user;
        if (user->op == SpvOpTypeFunction || user->op == SpvOpPhi || user->op == SpvOpSelect ||
            ir_is_ptr_access_chain(user) ||
            (user->op == SpvOpTypePointer && ir_is_private_class(ir_storage_of(m, user->id))))
            return true;
    }
    return false;
}

static pointer_need workgroup_need(const ir_module *m, const ir_inst *inst)
{
    if (ir_is_access_chain(inst) || inst->op == SpvOpCopyObject || ir_is_debug(m, inst))
        return NEEDS_NOTHING;
    IR_EACH_ID_OPERAND(i, inst)
        if (ir_storage_at(m, inst->ops[i]) == SpvStorageClassWorkgroup)
            return NEEDS_GLOBAL_OPERANDS;
    return NEEDS_NOTHING;
}

bool name_variables(pass_context *c)
{
    ir_module *m = c->m;
    bool passes_descriptors = false, passes_workgroup = false;
    IR_EACH(type, &m->sections[IR_GLOBALS]) {
        SpvStorageClass storage = ir_storage_of(m, type->id);
        if (storage == SpvStorageClassWorkgroup)
            passes_workgroup |= is_passed_or_chosen(m, type->id);
        else if (storage == SpvStorageClassUniformConstant || storage == SpvStorageClassStorageBuffer ||
                 (ir_is_type(type) && ir_is_handle(m, ir_without_arrays(m, type->id))))
            passes_descriptors |= is_passed_or_chosen(m, type->id);
    }
    return (!passes_descriptors || pointer_name_descriptors(c)) &&
           (!passes_workgroup || pointer_localize(c, workgroup_need));
}

pointer_uses accesses_of(pass_context *c, ir_inst *variable)
{
    ir_module *m = c->m;
    pointer_uses derived = pointer_uses_of(m, &c->scratch, variable, false);
    uint64_t edits = m->edits;
    VEC_EACH(i, &derived.uses) {
        ir_inst *user = derived.uses.items[i].user;
        if (!ir_is_removed(user) && ir_is_indirect_access(m, user))
            ir_expand_access(m, user);
    }
    return m->edits == edits ? derived : pointer_uses_of(m, &c->scratch, variable, false);
}

ir_builder at_start_of(ir_module *m, const ir_function *function)
{
    return ir_before(m, ir_body_of(m, function->first));
}

ir_inst_vec returns_of(arena *a, const ir_function *function)
{
    ir_inst_vec returns = {0};
    IR_EACH_BLOCK(block, function)
        if (ir_terminator(block)->op == SpvOpReturn)
            VEC_PUSH(a, &returns, ir_terminator(block));
    return returns;
}

void demote_phis(ir_module *m, ir_block *block)
{
    for (ir_inst *phi; (phi = ir_next_in_run(m, block->insts.first, SpvOpPhi));) {
        ir_id local = add_local(m, block->function, phi->type);
        for (uint32_t i = 0; i + 1 < phi->count; i += 2) {
            ir_builder end = ir_before(m, ir_terminator(ir_block_at(m, phi->ops[i + 1])));
            ir_store(&end, local, phi->ops[i]);
        }
        ir_builder top = ir_before(m, ir_body_of(m, block));
        ir_supersede(m, phi, ir_load(&top, local));
    }
}

bool is_webgpu_stage(const ir_inst *entry_point)
{
    uint32_t stage = ir_execution_model(entry_point);
    return stage == SpvExecutionModelVertex || stage == SpvExecutionModelFragment ||
           stage == SpvExecutionModelGLCompute;
}

bool has_only_webgpu_stages(const pass_context *c)
{
    IR_EACH(entry_point, &c->m->sections[IR_ENTRY_POINTS])
        if (!is_webgpu_stage(entry_point) || !function_of_entry_point(c->m, entry_point)->first)
            return false;
    return true;
}

SpvBuiltIn built_in_of(const ir_module *m, ir_id id)
{
    uint32_t built_in = SpvBuiltInMax;
    ir_decoration_literal(m, id, SpvDecorationBuiltIn, &built_in);
    return (SpvBuiltIn)built_in;
}

ir_id add_built_in(ir_module *m, ir_inst *entry_point, SpvStorageClass storage, SpvBuiltIn built_in,
                   ir_id type)
{
    ir_id variable = ir_add_global(m, storage, type);
    ir_decorate(m, variable, SpvDecorationBuiltIn, WORDS(built_in));
    ir_append_operands(m, entry_point, &variable, 1);
    return variable;
}

static void widen_access(pass_context *c, ir_inst *access)
{
    ir_module *m = c->m;
    ir_builder b = ir_before(m, access);
    pointer_origin origin = origin_of(m, &c->scratch, ir_pointer(access));
    ir_id index = VEC_POP(&origin.path);
    ir_id pointer = ir_access_chain(&b, origin.root->id, origin.path.items, origin.path.count),
          whole = ir_load(&b, pointer);
    if (access->op == SpvOpLoad) {
        ir_rewrite(m, access, SpvOpVectorExtractDynamic, access->type, WORDS(whole, index));
        return;
    }
    whole =
        IR_EMIT(&b, SpvOpVectorInsertDynamic, ir_type_of(m, whole), whole, ir_stored_value(access), index);
    ir_rewrite(m, access, SpvOpStore, 0, WORDS(pointer, whole));
}

static bool points_to_component(pass_context *c, ir_id pointer)
{
    const ir_inst *def = ir_def(c->m, pointer);
    while (def->op == SpvOpCopyObject || (ir_is_access_chain(def) && def->count == 1))
        def = ir_def(c->m, ir_base(def));
    return ir_is_access_chain(def) && ir_indexed_vector(c->m, def);
}

void make_private(pass_context *c, ir_inst *variable)
{
    pointer_uses derived = accesses_of(c, variable);
    set_storage_class(c, variable, SpvStorageClassPrivate);
    VEC_EACH(i, &derived.uses) {
        const pointer_use *use = &derived.uses.items[i];
        if (ir_glsl_has(c->m, use->user, IR_OP_INTERPOLATION))
            no_form(c->m, use->user, "interpolation functions", "declare the input centroid or sample");
        else if (is_load_or_store(use) && points_to_component(c, use->pointer))
            widen_access(c, use->user);
    }
    remove_unused_pointers(c->m, &derived);
    c->m->rewrites++;
}

void store_initializer(pass_context *c, ir_inst *variable)
{
    ir_module *m = c->m;
    ir_id value = ir_initializer(variable);
    if (!value)
        return;
    ir_function_vec functions = {0};
    if (ir_function_of(variable)) {
        VEC_PUSH(&c->scratch, &functions, ir_function_of(variable));
    } else {
        bool is_output = ir_storage_class(variable) == SpvStorageClassOutput;
        ir_inst_vec users = is_output ? ir_users(m, &c->scratch, variable->id)
                                      : entry_points_using(m, &c->scratch, variable->id);
        VEC_EACH(i, &users)
            if (users.items[i]->op == SpvOpEntryPoint)
                VEC_PUSH(&c->scratch, &functions, function_of_entry_point(m, users.items[i]));
    }
    VEC_EACH(i, &functions) {
        ir_builder b = at_start_of(m, functions.items[i]);
        ir_store(&b, variable->id, value);
    }
    ir_erase_operands(m, variable, IR_INITIALIZER, 1);
    ir_undecorate(m, variable->id, SpvDecorationNonWritable);
}

uint32_t number_given(const pass_context *c, const pass_option *option, uint32_t otherwise)
{
    const given_option *given = pass_given(c, option);
    uint32_t number;
    return given && parse_u32(given->value, 0, &number) ? number : otherwise;
}

bool parse_binding(const char *text, char last, uint32_t *set, uint32_t *binding)
{
    return parse_u32(text, ':', set) && parse_u32(strchr(text, ':') + 1, last, binding);
}
