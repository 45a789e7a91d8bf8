/* Finds a multiply whose result goes straight to a buffer, so that its loop can store each block at once.
 *
 * That moves the store up to the multiply, which is safe where nothing between them touches a buffer: the
 * matrix and the bias may not change while a shader runs. The result is still made for any other user. */
#include "lower/coopvec/steps.h"

enum { LOOK_BACK = 64 };

static bool is_multiply(const ir_inst *inst)
{
    return inst->op == SpvOpCooperativeVectorMatrixMulNV || inst->op == SpvOpCooperativeVectorMatrixMulAddNV;
}

/* Front ends pass a result through a variable or two. */
static bool copies_vector(const ir_module *m, const ir_inst *inst)
{
    if (inst->op != SpvOpLoad && inst->op != SpvOpStore)
        return false;
    return ir_op_of(m, ir_pointer(inst)) == SpvOpVariable &&
           lv_is_vector_type(m, ir_pointee_of(m, ir_pointer(inst)));
}

/* Whether it gives the same value ahead of the multiply, of the copies and of the store. */
static bool can_move_up(const ir_module *m, const ir_inst *inst)
{
    IR_EACH_ID_OPERAND(i, inst) {
        ir_id type = ir_type_of(m, inst->ops[i]);
        if (lv_is_vector_type(m, type) || lv_is_vector_type(m, ir_pointee(m, type)))
            return false;
    }
    if (inst->op == SpvOpLoad) {
        const ir_inst *pointer = ir_def(m, ir_pointer(inst));
        SpvStorageClass storage = ir_storage_of(m, pointer->type);
        bool is_own = ir_is_private_class(storage);
        return is_own ? pointer->op == SpvOpVariable
                      : storage == SpvStorageClassInput || storage == SpvStorageClassPushConstant;
    }
    grammar_class class = ir_class(inst);
    return ir_is_access_chain(inst) || class == GRAMMAR_CLASS_ARITHMETIC || class == GRAMMAR_CLASS_BIT ||
           class == GRAMMAR_CLASS_CONVERSION || inst->op == SpvOpCompositeExtract;
}

static ir_inst *find_multiply(const ir_module *m, const ir_inst *store)
{
    ir_id source = ir_stored_vector(store); /* The value, or the variable that it was loaded from. */
    ir_inst *inst = store->prev;
    for (uint32_t i = 0; inst && i < LOOK_BACK; i++, inst = inst->prev) {
        if (is_multiply(inst))
            return inst->id == source ? inst : NULL;
        if (!copies_vector(m, inst)) {
            if (!ir_is_debug(m, inst) && !can_move_up(m, inst))
                return NULL;
        } else if (inst->op == SpvOpLoad && inst->id == source) {
            source = ir_pointer(inst);
        } else if (inst->op == SpvOpStore && ir_pointer(inst) == source) {
            source = ir_stored_value(inst);
        }
    }
    return NULL;
}

bool cv_fuse_store(lowering *c)
{
    ir_module *m = c->m;
    ir_inst *store = c->inst;
    ir_inst *multiply = find_multiply(m, store);
    if (!multiply || ir_storage_at(m, ir_pointer(store)) == SpvStorageClassWorkgroup)
        return false;
    for (ir_inst *inst = multiply->next, *next; inst != store; inst = next) {
        next = inst->next;
        if (!copies_vector(m, inst) && !ir_is_debug(m, inst))
            ir_move(m, inst, multiply->list, multiply);
    }
    ir_set_operand(m, store, IR_STORED_VECTOR, ir_undef(m, multiply->type));
    ir_move(m, store, multiply->list, multiply);
    c->coopvec->fused_store = store;
    return true;
}
