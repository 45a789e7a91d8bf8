/* Deletes the debug information that a translator refuses. It runs last, so that the other passes'
 * diagnostics can quote source lines.
 *
 * Leaves: names, and OpLine inside functions. In their strings, a byte that is not UTF-8 becomes '_'. */
#include "lower/webgpu/webgpu.h"
#include "platform/utf8.h"

static bool is_refused(const ir_module *m, const ir_inst *inst)
{
    if (inst->op == SpvOpName) /* naga looks for the types of coordinates among those without a name. */
        return ir_op_of(m, ir_annotated(inst)) == SpvOpTypeVector;
    bool is_in_block = ir_block_of(inst) && inst->list == &ir_block_of(inst)->insts;
    return inst->op == SpvOpNop || inst->op == SpvOpSourceContinued || ir_is_debug_info(m, inst) ||
           ((inst->op == SpvOpLine || inst->op == SpvOpNoLine) && !is_in_block);
}

/* A compiler copies a file's path in whatever encoding it has. The string starts at ops[first]. */
static void make_utf8(pass_context *c, ir_inst *inst, uint32_t first)
{
    uint32_t *ops = arena_copy(&c->scratch, inst->ops, inst->count, sizeof *ops), code;
    for (unsigned char *s = (unsigned char *)(ops + first); *s;) {
        int length = utf8_decode(s, &code);
        if (!length)
            *s = '_';
        s += length;
    }
    if (memcmp(ops, inst->ops, inst->count * sizeof *ops) != 0)
        ir_rewrite(c->m, inst, (SpvOp)inst->op, 0, ops, inst->count);
}

static void make_strings_utf8(pass_context *c)
{
    ir_module *m = c->m;
    IR_EACH(name, &m->sections[IR_NAMES])
        make_utf8(c, name, name->op == SpvOpMemberName ? 2 : 1);
    IR_EACH(source, &m->sections[IR_SOURCES])
        if (source->op == SpvOpString || source->op == SpvOpSourceExtension)
            make_utf8(c, source, 0);
    IR_EACH(process, &m->sections[IR_PROCESSES])
        make_utf8(c, process, 0);
}

static void drop_debug_info(pass_context *c)
{
    ir_module *m = c->m;
    IR_EACH_LIST(list, m)
        IR_EACH_SAFE(inst, list)
            if (is_refused(m, inst))
                ir_remove(m, inst);
    make_strings_utf8(c);
    IR_EACH_SAFE(import, &m->sections[IR_IMPORTS])
        if (!ir_first_use(m, import->id) && strcmp(ir_string(import, 0), "GLSL.std.450") != 0)
            ir_remove(m, import);
    bool has_others = false;
    IR_EACH(import, &m->sections[IR_IMPORTS])
        has_others |= starts_with(ir_string(import, 0), "NonSemantic.");
    if (!has_others)
        ir_remove_extension(m, "SPV_KHR_non_semantic_info");
}

const pass pass_drop_debug_info = {
    {"drop-debug-info", NULL, "deletes the debug information that WebGPU's translators refuse"},
    .selection = PASS_ON_REQUEST,
    .applies = is_shader,
    .run = drop_debug_info,
};
