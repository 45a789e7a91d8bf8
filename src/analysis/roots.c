#include "analysis/roots.h"

static bool is_exported(const ir_module *m, ir_id id)
{
    const ir_inst *linkage = ir_find_decoration(m, id, SpvDecorationLinkageAttributes);
    return linkage && linkage->ops[linkage->count - 1] != SpvLinkageTypeImport;
}

/* Merely listing such an input makes the fragment shader run for each sample. */
static bool turns_on_sample_shading(const ir_module *m, const ir_inst *input)
{
    const ir_inst *built_in = ir_find_decoration(m, input->id, SpvDecorationBuiltIn);
    if (built_in)
        return ir_word(built_in, IR_DECORATION_VALUE) == SpvBuiltInSampleId ||
               ir_word(built_in, IR_DECORATION_VALUE) == SpvBuiltInSamplePosition;
    IR_EACH_ANNOTATION(annotation, m, ir_without_arrays(m, ir_pointee(m, input->type)))
        if (annotation->user->op == SpvOpMemberDecorate &&
            ir_member_decoration(annotation->user) == SpvDecorationSample)
            return true;
    return ir_find_decoration(m, input->id, SpvDecorationSample);
}

static bool is_root_variable(ir_module *m, const ir_inst *variable, preserved_set preserved)
{
    if ((preserved.interface && ir_is_in_entry_point(m, variable->id)) ||
        (preserved.bindings && (ir_find_decoration(m, variable->id, SpvDecorationBinding) ||
                                ir_find_decoration(m, variable->id, SpvDecorationDescriptorSet))))
        return true;
    switch (ir_storage_class(variable)) {
    case SpvStorageClassInput:
        return preserved.inputs ||
               (ir_is_in_entry_point(m, variable->id) && turns_on_sample_shading(m, variable));
    case SpvStorageClassOutput: /* The next stage may declare it. */
        return ir_is_in_entry_point(m, variable->id);
    case SpvStorageClassWorkgroup: /* Its initializer may be read through a variable that overlays it. */
        return workgroup_variables_alias(m) && variable->count > 1;
    case SpvStorageClassUniformConstant:
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassPushConstant:
    case SpvStorageClassShaderRecordBufferKHR:
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate:
    case SpvStorageClassCrossWorkgroup:
    case SpvStorageClassAtomicCounter:
        return false;
    default: /* Such as a ray's payload, which is found by its location. */
        return true;
    }
}

bool is_root(ir_module *m, const ir_inst *def, preserved_set preserved)
{
    if (ir_first_annotation(m, def->id) &&
        (preserved.imports ? ir_is_linked(m, def->id) : is_exported(m, def->id)))
        return true;
    if (ir_is_variable(def))
        return is_root_variable(m, def, preserved);
    if (ir_is_constant(def))
        return ir_find_decoration(m, def->id, SpvDecorationBuiltIn) ||
               (preserved.spec_constants && ir_find_decoration(m, def->id, SpvDecorationSpecId));
    return !ir_is_type(def) && def->op != SpvOpUndef && def->op != SpvOpFunction &&
           def->op != SpvOpExtInstImport;
}

bitset live_functions(const ir_module *m, arena *a)
{
    bitset live = bitset_make(a, m->bound);
    u32_vec worklist = {0};
    /* A linked list of callees for each caller. `edges` holds pairs of a callee and a link to the caller's
     * previous pair. A link is the index just past a pair, or 0, and `last_edge` has each caller's first
     * link. */
    map last_edge = {0};
    u32_vec edges = {0};
    IR_EACH_FUNCTION(function, m) {
        ir_id id = function->def->id;
        bool is_live = is_exported(m, id);
        for (const ir_use *use = ir_first_use(m, id); use && !is_live; use = use->next) {
            if (ir_is_debug_info(m, use->user))
                continue;
            is_live = !ir_block_of(use->user);
            ir_id user = is_live ? 0 : ir_function_of(use->user)->def->id;
            u32_vec_append(a, &edges, WORDS(id, map_get(&last_edge, user)));
            map_put(a, &last_edge, user, edges.count);
        }
        if (is_live && bitset_add(live, id))
            VEC_PUSH(a, &worklist, id);
    }
    while (worklist.count)
        for (uint32_t end = map_get(&last_edge, VEC_POP(&worklist)); end; end = edges.items[end - 1])
            if (bitset_add(live, edges.items[end - 2]))
                VEC_PUSH(a, &worklist, edges.items[end - 2]);
    return live;
}

bool is_workgroup_block(const ir_module *m, ir_id pointer_type)
{
    return ir_storage_of(m, pointer_type) == SpvStorageClassWorkgroup &&
           ir_find_decoration(m, ir_pointee(m, pointer_type), SpvDecorationBlock);
}
