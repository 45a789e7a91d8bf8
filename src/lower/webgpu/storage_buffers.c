/* States the access of each storage buffer as WGSL has it: read-only where nothing writes it, and else read
 * and write.
 *
 *   Before:  writeonly buffer A;  buffer B;      After:  buffer A;  readonly buffer B;
 *
 * Guarantees: each is in the StorageBuffer class. NonWritable stands on variables, and NonReadable nowhere.
 */
#include "analysis/resources.h"
#include "lower/webgpu/webgpu.h"
#include "transform/retype.h"

static bool is_written(pass_context *c, ir_inst *variable)
{
    pointer_uses derived = pointer_uses_of(c->m, &c->scratch, variable, false);
    VEC_EACH(i, &derived.uses) {
        const pointer_use *use = &derived.uses.items[i];
        SpvOp op = (SpvOp)use->user->op;
        bool only_reads = op == SpvOpLoad || op == SpvOpArrayLength || op == SpvOpEntryPoint ||
                          (op == SpvOpCopyMemory && use->operand == IR_COPY_SOURCE) ||
                          ir_op_has(op, IR_OP_ANNOTATION);
        if (!only_reads)
            return true;
    }
    return false;
}

static void state_access(pass_context *c)
{
    ir_module *m = c->m;
    if (!name_variables(c))
        return;
    replace_buffer_blocks(c);
    resource_vec resources = resources_of(m, &c->arena);
    VEC_EACH(i, &resources) {
        const resource *r = &resources.items[i];
        if (ir_storage_class(r->variable) != SpvStorageClassStorageBuffer)
            continue;
        if (!ir_find_decoration(m, r->element, SpvDecorationBlock)) {
            ir_error(m, DIAG_ILLEGAL, r->variable, "this buffer's type is not decorated as a Block");
            return;
        }
        ir_undecorate(m, r->variable->id, SpvDecorationNonReadable);
        if (is_written(c, r->variable))
            ir_undecorate(m, r->variable->id, SpvDecorationNonWritable);
        else
            ir_decorate(m, r->variable->id, SpvDecorationNonWritable, NULL, 0);
    }
    IR_EACH_SAFE(annotation, &m->sections[IR_DECORATIONS])
        if (annotation->op == SpvOpMemberDecorate &&
            (ir_decoration_in(annotation) == SpvDecorationNonReadable ||
             ir_decoration_in(annotation) == SpvDecorationNonWritable))
            ir_remove(m, annotation);
}

static bool applies(const pass_context *c)
{
    IR_EACH(global, &c->m->sections[IR_GLOBALS])
        if (ir_storage_of(c->m, global->id) == SpvStorageClassStorageBuffer)
            return true;
    return ir_may_be_decorated(c->m, SpvDecorationBufferBlock) ||
           ir_may_be_decorated(c->m, SpvDecorationNonWritable);
}

const pass pass_storage_buffers = {
    {"storage-buffers", NULL, "makes each storage buffer read-only, or readable and writable"},
    .selection = PASS_ON_REQUEST,
    .applies = applies,
    .run = state_access,
};
