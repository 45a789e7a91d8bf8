/* Joins the Workgroup blocks of SPV_KHR_workgroup_memory_explicit_layout, which overlay each other, into one
 * array of words (see raw_memory.h). No two variables share memory in WGSL.
 *
 *   Before:  shared A { uint u[4]; };  shared B { vec2 v; };     After:  shared uint words[4];
 *            v.y                                                         uintBitsToFloat(words[1]) */
#include "analysis/roots.h"
#include "lower/webgpu/raw_memory.h"
#include "lower/webgpu/webgpu.h"
#include "pointer/plain_types.h"

static void join_blocks(pass_context *c)
{
    ir_module *m = c->m;
    if (!name_variables(c))
        return;
    ir_inst_vec blocks = {0};
    IR_EACH(global, &m->sections[IR_GLOBALS])
        if (global->op == SpvOpVariable && is_workgroup_block(m, global->type))
            VEC_PUSH(&c->arena, &blocks, global);
    if (blocks.count)
        make_raw(c, blocks);
    ir_remove_capability(m, SpvCapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR);
    ir_remove_capability(m, SpvCapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR);
    ir_remove_capability(m, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR);
    pass_clear_scratch(c);
    make_types_plain(c); /* The capability allowed a layout outside blocks too. */
}

static bool applies(const pass_context *c)
{
    return workgroup_variables_alias(c->m);
}

const pass pass_workgroup_blocks = {
    {"workgroup-blocks", NULL, "joins Workgroup blocks, which overlay each other, into one array of words"},
    .selection = PASS_ON_REQUEST,
    .applies = applies,
    .run = join_blocks,
};
