/* The vector type, and its description in debug information. */
#include "long_vector/quantity.h"
#include "long_vector/steps.h"

static bool check_vector_type(ir_module *m, const ir_inst *type, bool is_long)
{
    SpvOp component = ir_op_of(m, ir_element_type(type));
    if (!is_long && component != SpvOpTypeInt && component != SpvOpTypeFloat)
        return ir_error(m, DIAG_ILLEGAL, type,
                        "a cooperative vector's components must be integers or floats");
    const char *kind = is_long ? "long" : "cooperative";
    const ir_inst *count = ir_def(m, ir_length_id(type));
    if (!ir_is_constant(count) || ir_op_of(m, count->type) != SpvOpTypeInt || ir_width(m, count->type) != 32)
        return ir_error(m, DIAG_MALFORMED, type, "a %s vector's length must be a 32-bit integer constant",
                        kind);
    quantity length = quantity_length(m, type->id);
    if (!length.id && length.constant == 0)
        return ir_error(m, DIAG_ILLEGAL, type, "a %s vector needs at least 1 component", kind);
    if (length.constant > MAX_VECTOR_LENGTH)
        return ir_error(m, DIAG_LIMIT, type, "a %s vector of %u components is past the limit of %d", kind,
                        length.constant, MAX_VECTOR_LENGTH);
    return true;
}

/* glslang forgets the capability where only a vector has the type. */
static void declare_component(ir_module *m, ir_id type)
{
    if (lv_is_ieee_float(m, type, 16))
        ir_add_capability(m, SpvCapabilityFloat16);
    else if (ir_op_of(m, type) == SpvOpTypeInt && ir_width(m, type) < 32)
        ir_add_capability(m, ir_width(m, type) == 8 ? SpvCapabilityInt8 : SpvCapabilityInt16);
}

bool lv_check_types(lowering *c)
{
    ir_module *m = c->m;
    bool is_cooperative = c->dialect == VECTORS_COOPERATIVE;
    bitset holds_vector = bitset_make(&c->arena, m->bound);
    IR_EACH(inst, &m->sections[IR_GLOBALS]) {
        if (inst->op == SpvOpTypeCooperativeVectorNV) {
            if (!check_vector_type(m, inst, !is_cooperative))
                return false;
            if (is_cooperative)
                declare_component(m, ir_element_type(inst));
            bitset_add(holds_vector, inst->id);
        } else if (inst->op == SpvOpTypeStruct || ir_is_array(m, inst->id)) {
            IR_EACH_ID_OPERAND(i, inst) {
                if (bitset_has(holds_vector, inst->ops[i]))
                    bitset_add(holds_vector, inst->id);
            }
        } else if (inst->op == SpvOpVariable && is_cooperative &&
                   ir_storage_class(inst) != SpvStorageClassPrivate &&
                   bitset_has(holds_vector, ir_pointee(m, inst->type))) {
            ir_error(m, DIAG_ILLEGAL, inst,
                     "cooperative vectors may be kept only in Function or Private memory");
            return diag_hint(m->diag, "declare an array of numbers, and use the vector load and store on it");
        }
    }
    return true;
}

/* DebugTypeArray has the same operands, but wants its count unsigned. */
static void describe_as_array(lowering *c, ir_inst *inst)
{
    quantity length = quantity_of(c->m, ir_debug_count(inst));
    ir_id count = length.id ? length.id : ir_const_u32(c->m, length.constant);
    if (ir_type_of(c->m, count) != c->u32)
        count = ir_intern(c->m, SpvOpSpecConstantOp, c->u32, WORDS(SpvOpIAdd, count, ir_const_u32(c->m, 0)));
    ir_rewrite(c->m, inst, (SpvOp)inst->op, inst->type,
               WORDS(ir_ext_import(inst), DEBUG_OP(TypeArray), ir_debug_base_type(inst), count));
}

static bool describes_vector(const ir_module *m, const ir_inst *inst)
{
    if (ir_ext_set_of(m, inst) != IR_SET_SHADER_DEBUG || inst->count != 4)
        return false;
    quantity length = quantity_of(m, ir_debug_count(inst));
    return ir_ext_opcode(inst) == DEBUG_TYPE_VECTOR_ID ||
           (ir_ext_opcode(inst) == DEBUG_OP(TypeVector) && (length.id || length.constant > 4));
}

static void make_array(lowering *c, ir_inst *type)
{
    quantity length = quantity_length(c->m, type->id);
    ir_id count = ir_length_id(type);
    if (!length.id && ir_op_of(c->m, count) != SpvOpConstant)
        count = ir_const_u32(c->m, length.constant);
    ir_rewrite(c->m, type, SpvOpTypeArray, 0, WORDS(ir_element_type(type), count));
    if (!ir_name(c->m, type->id))
        ir_set_name(c->m, type->id, c->dialect == VECTORS_LONG ? "LongVector" : "CoopVec");
}

void lv_lower_types(lowering *c)
{
    IR_EACH(inst, &c->m->sections[IR_GLOBALS]) {
        if (inst->op == SpvOpTypeCooperativeVectorNV)
            make_array(c, inst);
        else if (describes_vector(c->m, inst))
            describe_as_array(c, inst);
    }
}
