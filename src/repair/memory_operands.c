/* Fits memory operands to their storage class. An access through a device address that lacks Aligned gets the
 * size of its largest scalar. An access to memory that no other invocation sees, and the load of a handle,
 * lose the operands of the memory model. */
#include "pointer/coerce.h"
#include "transform/pass.h"

static bool is_access(const ir_inst *inst)
{
    return inst->op == SpvOpLoad || inst->op == SpvOpStore ||
           (inst->op == SpvOpCopyMemory && inst->count == 2);
}

static void fit_operands(pass_context *c)
{
    ir_inst_vec accesses = ir_find_insts(c->m, &c->scratch, is_access);
    VEC_EACH(i, &accesses) {
        uint64_t edits = c->m->edits;
        coerce_access(c->m, accesses.items[i], false);
        c->m->rewrites += edits != c->m->edits;
    }
}

static bool applies(const pass_context *c)
{
    return ir_addressing_model(c->m) == SpvAddressingModelPhysicalStorageBuffer64 ||
           ir_memory_model(c->m) == SpvMemoryModelVulkan;
}

const pass pass_memory_operands = {
    {"memory-operands", NULL,
     "adds a missing Aligned, and drops memory operands that a storage class cannot have"},
    .applies = applies,
    .run = fit_operands,
};
