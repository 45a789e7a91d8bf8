/* Moves a module to a newer version of SPIR-V, and replaces what that has removed.
 *
 *   1.4: BufferBlock gives way to the StorageBuffer class, and entry points list all their globals.
 *   1.5: Function and Private memory has no explicit layout.
 *   1.6: a conditional branch has two different targets, and a texel buffer is no sampled image.
 *
 * Requires: logical pointers are legal. */
#include "analysis/resources.h"
#include "lower/spirv_version/version.h"
#include "pointer/plain_types.h"
#include "pointer/pointer.h"
#include "transform/dead_code.h"
#include "transform/equal_targets.h"
#include "transform/interface.h"
#include "transform/retype.h"
#include "transform/split_samplers.h"

static bool is_sampled_buffer(const ir_module *m, const ir_inst *type)
{
    return type->op == SpvOpTypeSampledImage && ir_image_of(m, ir_element_type(type)).dim == SpvDimBuffer;
}

static void unsample_texel_buffers(pass_context *c)
{
    ir_module *m = c->m;
    bool has_any = false;
    IR_EACH(global, &m->sections[IR_GLOBALS])
        has_any |= is_sampled_buffer(m, global);
    if (!has_any || !pointer_name_descriptors(c))
        return;
    resource_vec resources = resources_of(m, &c->arena);
    VEC_EACH(i, &resources)
        if (is_sampled_buffer(m, ir_def(m, resources.items[i].element)))
            split_combined_sampler(c, resources.items[i].variable);
    sweep_dead_code(m);
    remove_dead_types_and_constants(c);
}

static void raise_version(pass_context *c)
{
    ir_module *m = c->m;
    uint32_t version = wanted_version(c);
    if (version <= m->version)
        return;
    if (version >= SPIRV_VERSION(1, 6)) {
        ir_rewrite_insts(m, merge_equal_targets);
        unsample_texel_buffers(c);
    }
    m->version = version;
    m->edits++;
    if (version >= SPIRV_VERSION(1, 4))
        replace_buffer_blocks(c);
    pass_clear_scratch(c);
    if (is_shader(c) && has_logical_addressing(c) && !c->settings->opengl)
        make_types_plain(c);
    pass_clear_scratch(c);
    interface_relist(c);
}

const pass pass_raise_version = {
    {"raise-version", NULL, "moves a module to a newer version of SPIR-V"},
    .selection = PASS_ON_REQUEST,
    .run = raise_version,
};
