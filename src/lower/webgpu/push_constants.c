/* Turns the block of push constants into the uniform buffer of host_buffer.h. It keeps its offsets, so that
 * stages which declare different parts of it agree. */
#include "analysis/wgsl_layout.h"
#include "lower/webgpu/collisions.h"
#include "lower/webgpu/host_buffer.h"
#include "lower/webgpu/raw_memory.h"
#include "lower/webgpu/webgpu.h"
#include "transform/retype.h"

static void make_uniform(pass_context *c)
{
    ir_module *m = c->m;
    wgsl_layouts layouts = {.m = m, .arena = &c->arena};
    ir_inst_vec blocks = {0};
    IR_EACH(global, &m->sections[IR_GLOBALS])
        if (global->op == SpvOpVariable && ir_storage_class(global) == SpvStorageClassPushConstant)
            VEC_PUSH(&c->arena, &blocks, global);
    VEC_EACH(i, &blocks) {
        ir_inst *block = blocks.items[i];
        set_storage_class(c, block, SpvStorageClassUniform);
        bind_as_host_buffer(c, block->id, true);
        m->rewrites++;
        /* Push constants are packed more tightly than a uniform buffer may be. */
        if (!wgsl_layout_of(&layouts, ir_pointee(m, block->type)).suits_uniform)
            make_raw(c, (ir_inst_vec){&block, 1, 1});
    }
    if (blocks.count)
        check_collisions(c);
}

const pass pass_push_constants = {
    {"push-constants", NULL, "turns push constants into a uniform buffer"},
    .selection = PASS_ON_REQUEST,
    PASS_OPTIONS(&push_constant_binding_flag),
    .applies = is_shader,
    .run = make_uniform,
};
