/* Leaves each built-in in a variable of its own, and gives every vertex shader a position.
 *
 *   Before:  out gl_PerVertex { vec4 gl_Position; float gl_PointSize; float gl_ClipDistance[]; };
 *   After:   out vec4 gl_Position;
 *
 * Outputs that nothing writes go. WebGPU's points are one pixel wide, so a PointSize that is always 1 goes
 * too. Any other size changes the picture, and needs --drop-point-size, which also puts PointCoord at the
 * center. */
#include "lower/webgpu/webgpu.h"
#include "transform/dead_code.h"
#include "transform/descriptors.h"

static const pass_option drop_flag = {
    {"drop-point-size", NULL, "remove PointSize outputs, so that points are one pixel"},
    .role = OPTION_RUNS_IN_PLACE};

/* ---- Blocks */

static ir_id member_variable(ir_module *m, const ir_inst *block, uint32_t member)
{
    ir_id type = ir_pointee(m, block->type);
    ir_id variable = add_descriptor_like(m, block, ir_member_type(m, type, member), "");
    for (const ir_use *use = ir_first_annotation(m, type); use; use = use->next) {
        const ir_inst *annotation = use->user;
        if (annotation->op == SpvOpMemberDecorate && ir_annotated_member(annotation) == member &&
            ir_member_decoration(annotation) != SpvDecorationOffset)
            ir_decorate(m, variable, (SpvDecoration)ir_member_decoration(annotation),
                        annotation->ops + IR_MEMBER_DECORATION + 1,
                        annotation->count - IR_MEMBER_DECORATION - 1U);
    }
    const ir_inst *initializer = ir_def(m, ir_initializer(block));
    if (initializer->op == SpvOpConstantComposite)
        ir_append_operands(m, ir_def(m, variable), &initializer->ops[member], 1);
    else if (initializer->op == SpvOpConstantNull)
        ir_append_operands(m, ir_def(m, variable), WORDS(ir_const_null(m, ir_member_type(m, type, member))));
    return variable;
}

static void use_members(ir_module *m, ir_inst *user, ir_id block, const u32_vec *members)
{
    uint32_t member;
    ir_builder b = ir_before(m, user);
    if (user->op == SpvOpCopyObject || (ir_is_access_chain(user) && user->count == 1)) {
        ir_replace(m, user, block);
    } else if (ir_is_access_chain(user) && ir_const_u32_value(m, ir_chain_index(user), &member) &&
               member < members->count) {
        ir_set_operand(m, user, IR_BASE, members->items[member]);
        ir_erase_operands(m, user, IR_CHAIN_INDEX, 1);
        if (user->count == 1)
            ir_replace(m, user, members->items[member]);
    } else if (user->op == SpvOpLoad) {
        ir_id *values = ARENA_ARRAY(&m->arena, ir_id, members->count);
        VEC_EACH(i, members)
            values[i] = ir_load(&b, members->items[i]);
        ir_rewrite(m, user, SpvOpCompositeConstruct, user->type, values, members->count);
    } else if (user->op == SpvOpStore) {
        VEC_EACH(i, members)
            ir_store(&b, members->items[i], ir_extract(&b, ir_stored_value(user), &i, 1));
        ir_remove(m, user);
    } else {
        no_form(m, user, "blocks of built-ins to use in this way", "use the block's members");
    }
}

static ir_inst *first_use_in_block(const ir_module *m, ir_id id)
{
    IR_EACH_USE(use, m, id)
        if (ir_block_of(use->user) && !ir_is_debug(m, use->user))
            return use->user;
    return NULL;
}

static void split_block(pass_context *c, ir_inst *block)
{
    ir_module *m = c->m;
    u32_vec members = {0};
    accesses_of(c, block);
    for (uint32_t i = 0; i < ir_member_count(m, ir_pointee(m, block->type)); i++) {
        ir_id variable = member_variable(m, block, i);
        VEC_PUSH(&c->scratch, &members, variable);
    }
    for (ir_inst *user; !ir_failed(m) && (user = first_use_in_block(m, block->id));)
        use_members(m, user, block->id, &members);
    if (!ir_failed(m))
        ir_discard(m, block);
    m->rewrites++;
}

/* ---- Single variables */

static bool is_one(const ir_module *m, ir_id value)
{
    uint32_t bits;
    return ir_const_u32_value(m, value, &bits) && bits == 0x3F800000;
}

static void take_out(pass_context *c, ir_inst *variable)
{
    make_private(c, variable);
    pointer_uses derived = pointer_uses_of(c->m, &c->scratch, variable, false);
    remove_unread_stores(c->m, &derived);
    ir_mark_maybe_dead(c->m, variable->id);
}

static void drop_point_size(pass_context *c, ir_inst *variable)
{
    ir_module *m = c->m;
    const ir_inst *other_size = ir_initializer(variable) && !is_one(m, ir_initializer(variable)) &&
                                        !is_zero(m, ir_initializer(variable))
                                    ? variable
                                    : NULL;
    pointer_uses derived = accesses_of(c, variable);
    VEC_EACH(i, &derived.uses)
        if (derived.uses.items[i].user->op == SpvOpStore &&
            !is_one(m, ir_stored_value(derived.uses.items[i].user)))
            other_size = derived.uses.items[i].user;
    if (other_size && !pass_given(c, &drop_flag))
        no_form(m, other_size, "point size other than 1",
                "pass --drop-point-size to draw points of one pixel");
    else
        take_out(c, variable);
}

static void give_value(pass_context *c, ir_inst *input, uint32_t bits)
{
    ir_append_operands(c->m, input, WORDS(ir_const_bits(c->m, ir_pointee(c->m, input->type), bits)));
    take_out(c, input);
}

static void lower_variable(pass_context *c, ir_inst *variable)
{
    enum { BITS_OF_A_HALF = 0x3F000000 };
    ir_module *m = c->m;
    SpvBuiltIn built_in = built_in_of(m, variable->id);
    bool is_output = ir_storage_class(variable) == SpvStorageClassOutput;
    bool is_input = !is_output && !ir_initializer(variable);
    bool is_distance = built_in == SpvBuiltInClipDistance || built_in == SpvBuiltInCullDistance;
    bool has_value = ir_initializer(variable) && !(is_distance && is_zero(m, ir_initializer(variable)));
    if (is_output && built_in == SpvBuiltInPointSize && !ir_is_array(m, ir_pointee(m, variable->type)))
        drop_point_size(c, variable);
    else if (is_output && built_in != SpvBuiltInMax && !ir_is_needed(m, variable->id) && !has_value)
        ir_discard(m, variable);
    else if (is_input && built_in == SpvBuiltInDeviceIndex)
        give_value(c, variable, 0);
    else if (is_input && built_in == SpvBuiltInPointCoord && pass_given(c, &drop_flag))
        give_value(c, variable, BITS_OF_A_HALF);
}

static void ensure_position(ir_module *m, ir_inst *entry_point)
{
    for (uint32_t i = ir_interface_start(entry_point); i < entry_point->count; i++)
        if (built_in_of(m, entry_point->ops[i]) == SpvBuiltInPosition)
            return;
    ir_id type = ir_type_vector(m, ir_type_float(m, 32), 4);
    ir_id position = add_built_in(m, entry_point, SpvStorageClassOutput, SpvBuiltInPosition, type);
    ir_builder b = at_start_of(m, function_of_entry_point(m, entry_point));
    ir_store(&b, position, ir_const_null(m, type));
    m->rewrites++;
}

static ir_inst_vec interface_variables(pass_context *c)
{
    ir_inst_vec found = {0};
    IR_EACH(global, &c->m->sections[IR_GLOBALS])
        if (global->op == SpvOpVariable && (ir_storage_class(global) == SpvStorageClassInput ||
                                            ir_storage_class(global) == SpvStorageClassOutput))
            VEC_PUSH(&c->arena, &found, global);
    return found;
}

static void lower_built_ins(pass_context *c)
{
    ir_module *m = c->m;
    ir_inst_vec variables = interface_variables(c);
    VEC_EACH(i, &variables)
        if (ir_find_member_decoration(m, ir_pointee(m, variables.items[i]->type), 0, SpvDecorationBuiltIn))
            split_block(c, variables.items[i]);
    variables = interface_variables(c);
    VEC_EACH(i, &variables)
        if (!ir_failed(m))
            lower_variable(c, variables.items[i]);
    IR_EACH(entry_point, &m->sections[IR_ENTRY_POINTS])
        if (ir_execution_model(entry_point) == SpvExecutionModelVertex)
            ensure_position(m, entry_point);
}

const pass pass_built_ins = {
    {"built-ins", NULL, "splits gl_PerVertex, drops PointSize, and gives every vertex shader a position"},
    .selection = PASS_ON_REQUEST,
    PASS_OPTIONS(&drop_flag),
    .applies = has_only_webgpu_stages,
    .run = lower_built_ins,
};
