/* Reads BaseVertex, BaseInstance, ViewIndex and DrawIndex, which WebGPU lacks, from the uniform buffer of
 * host_buffer.h. They are at bytes 256 to 271 whatever the push constants are, so that all stages agree. */
#include "lower/webgpu/collisions.h"
#include "lower/webgpu/host_buffer.h"
#include "lower/webgpu/raw_memory.h"
#include "lower/webgpu/webgpu.h"
#include "transform/dead_code.h"

enum { HOST_VALUES_OFFSET = 256 };

static const SpvBuiltIn host_values[] = {SpvBuiltInBaseVertex, SpvBuiltInBaseInstance, SpvBuiltInViewIndex,
                                         SpvBuiltInDrawIndex};

static const char *check_offset(const char *value)
{
    uint32_t offset;
    return parse_u32(value, 0, &offset) && offset % 16 == 0 && offset < 65536
               ? NULL
               : "a multiple of 16 below 65536";
}

static const pass_option offset_flag = {
    {"host-values-offset", "BYTES", "where BaseVertex and the like start in that buffer (256)"},
    check_offset,
    .role = OPTION_CONFIGURES};

/* The block of push constants, whether or not it is a uniform buffer by now. */
static bool holds_push_constants(ir_module *m, const ir_inst *global)
{
    return global->op == SpvOpVariable && (ir_storage_class(global) == SpvStorageClassPushConstant ||
                                           origin_of_resource(m, global->id).has_push_constants);
}

static ir_id add_buffer(pass_context *c, uint32_t offset)
{
    ir_module *m = c->m;
    IR_EACH(global, &m->sections[IR_GLOBALS])
        if (holds_push_constants(m, global) && extent_of(c, global) > offset) {
            ir_error(m, DIAG_ILLEGAL, global,
                     "the push constants reach past byte %u, where the host's values go", offset);
            diag_hint(m->diag, "move those with --host-values-offset");
            return 0;
        }
    ir_id values = ir_type_vector(m, ir_type_u32(m), COUNT_OF(host_values));
    const ir_decoration layout[] = {{IR_NO_MEMBER, SpvDecorationBlock, false, 0},
                                    {0, SpvDecorationOffset, true, offset}};
    ir_id block = ir_intern_decorated(m, SpvOpTypeStruct, &values, 1, layout, COUNT_OF(layout));
    ir_id buffer = ir_add_global(m, SpvStorageClassUniform, block);
    ir_set_name(m, buffer, "host_values");
    bind_as_host_buffer(c, buffer, false);
    return buffer;
}

static void read_from_buffer(pass_context *c, ir_inst *input, ir_id buffer, uint32_t index)
{
    ir_module *m = c->m;
    pointer_uses derived = accesses_of(c, input);
    VEC_EACH(i, &derived.uses) {
        ir_inst *load = derived.uses.items[i].user;
        if (load->op != SpvOpLoad)
            continue;
        ir_builder b = ir_before(m, load);
        ir_id member = ir_const_u32(m, 0), values = ir_load(&b, ir_access_chain(&b, buffer, &member, 1));
        ir_replace(m, load, as_type(&b, ir_extract(&b, values, &index, 1), load->type));
    }
    remove_unused_pointers(m, &derived);
    ir_discard(m, input);
    m->rewrites++;
}

static void supply_host_values(pass_context *c)
{
    ir_module *m = c->m;
    uint32_t offset = number_given(c, &offset_flag, HOST_VALUES_OFFSET);
    ir_inst_vec inputs[COUNT_OF(host_values)] = {0};
    IR_EACH(global, &m->sections[IR_GLOBALS]) {
        SpvBuiltIn built_in = global->op == SpvOpVariable ? built_in_of(m, global->id) : SpvBuiltInMax;
        for (uint32_t k = 0; k < COUNT_OF(host_values); k++)
            if (built_in == host_values[k])
                VEC_PUSH(&c->arena, &inputs[k], global);
    }
    ir_id buffer = 0;
    for (uint32_t k = 0; k < COUNT_OF(host_values); k++) {
        if (!inputs[k].count || (!buffer && !(buffer = add_buffer(c, offset))))
            continue;
        VEC_EACH(i, &inputs[k])
            read_from_buffer(c, inputs[k].items[i], buffer, k);
        host_value value = host_buffer_place(c);
        value.built_in = host_values[k];
        value.offset = offset + 4 * k;
        VEC_PUSH(&m->arena, &host_changes_of(m)->values, value);
    }
    if (!buffer)
        return;
    sweep_dead_code(m);
    if (!ir_is_needed(m, buffer)) { /* Nothing used what was loaded. */
        ir_discard(m, ir_def(m, buffer));
        host_changes_of(m)->values.count = 0;
    }
    check_collisions(c);
}

const pass pass_host_values = {
    {"host-values", NULL, "reads BaseVertex, BaseInstance, ViewIndex and DrawIndex from a uniform buffer"},
    .selection = PASS_ON_REQUEST,
    PASS_OPTIONS(&offset_flag),
    .applies = is_shader,
    .run = supply_host_values,
};
