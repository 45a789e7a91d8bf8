/* How the types of an instruction's operands and result must agree, beyond the kind of each. */
#include "ir/verifier.h"

#include "ir/image.h"
#include "ir/types.h"

static ir_id operand_type(const verifier *v, const operation *o, uint32_t i)
{
    return ir_type_of(v->m, o->ops[i]);
}

static bool require(verifier *v, const operation *o, bool holds, const char *fault)
{
    return holds || MALFORMED(v, o->inst, "%s", fault);
}

static bool expect(verifier *v, const operation *o, const char *what, ir_id found, ir_id expected)
{
    return are_alike(v, found, expected) ||
           MALFORMED(v, o->inst, "%s has the type %s, where %s is needed", what, ir_id_text(v->m, found),
                     ir_id_text(v->m, expected));
}

/* An untyped pointer reaches anything. */
static bool expect_pointee(verifier *v, const operation *o, const char *what, ir_id found, ir_id pointer_type)
{
    ir_id pointee = ir_pointee(v->m, pointer_type);
    return !pointee || expect(v, o, what, found, pointee);
}

/* ---- Memory. */

static bool verify_variable(verifier *v, const operation *o)
{
    const ir_inst *inst = o->inst;
    if ((o->ops[IR_STORAGE_CLASS] == SpvStorageClassFunction) != (ir_function_of(inst) != NULL))
        return MALFORMED(v, inst,
                         "the variables in a function, and no others, have the storage class Function");
    if (o->ops[IR_STORAGE_CLASS] == SpvStorageClassGeneric)
        return MALFORMED(v, inst, "only a pointer can be Generic, and not a variable");
    if (o->op != SpvOpVariable || o->count < 2)
        return true;
    const ir_inst *initializer = ir_def(v->m, o->ops[IR_INITIALIZER]);
    return require(v, o, !ir_function_of(initializer),
                   "the initializer is neither a constant nor a global") &&
           expect_pointee(v, o, "the initializer", initializer->type, inst->type);
}

static bool verify_chain(verifier *v, const operation *o, uint32_t first_index)
{
    ir_id type = ir_pointee(v->m, operand_type(v, o, 0));
    for (uint32_t i = first_index; i < o->count; i++) {
        ir_id inner = ir_indexed_type(v->m, type, o->ops[i]);
        if (!inner)
            return MALFORMED(v, o->inst, "the index %s selects no part of the type %s",
                             ir_id_text(v->m, o->ops[i]), ir_id_text(v->m, type));
        type = inner;
    }
    ir_id pointee = ir_pointee(v->m, o->inst->type);
    return facts_of(v, pointee)->hash == facts_of(v, type)->hash ||
           expect(v, o, "the result's pointee", pointee, type);
}

static bool verify_copy(verifier *v, const operation *o)
{
    ir_id target = operand_type(v, o, 0), source = operand_type(v, o, 1);
    return expect(v, o, "the source", source, target) &&
           require(v, o,
                   is_data(facts_of(v, ir_pointee(v->m, target))) ||
                       is_data(facts_of(v, ir_pointee(v->m, source))),
                   "neither pointer says what is copied");
}

static bool verify_array_length(verifier *v, const operation *o)
{
    const ir_inst *block = ir_def(v->m, ir_pointee(v->m, operand_type(v, o, 0)));
    bool is_array = block->op == SpvOpTypeStruct && o->ops[IR_ARRAY_MEMBER] < block->count &&
                    facts_of(v, block->ops[o->ops[IR_ARRAY_MEMBER]])->op == SpvOpTypeRuntimeArray;
    return require(v, o, is_array, "the pointer is not to a struct that has a run-time array as this member");
}

static bool verify_texel_pointer(verifier *v, const operation *o)
{
    ir_id image = ir_pointee(v->m, operand_type(v, o, 0));
    return require(v, o, facts_of(v, image)->op == SpvOpTypeImage,
                   "the first operand does not point to an image") &&
           require(v, o, facts_of(v, ir_pointee(v->m, o->inst->type))->scalar,
                   "the result does not point to numbers");
}

static bool verify_image_operands(verifier *v, const operation *o)
{
    const grammar_entry *entry = grammar_opcode(o->op);
    uint32_t mask = ir_image_operands(o->inst);
    bool has_explicit_level = grammar_operands(entry)[entry->operand_count - 1].quantity == GRAMMAR_ONE;
    return require(v, o, !has_explicit_level || mask & (SpvImageOperandsLodMask | SpvImageOperandsGradMask),
                   "it needs the image operand Lod or Grad") &&
           require(v, o, !(mask & SpvImageOperandsConstOffsetsMask) || ir_op_has(o->op, IR_OP_GATHER),
                   "only a gather takes ConstOffsets");
}

/* ---- Composites. */

static bool verify_constant(verifier *v, const operation *o)
{
    uint32_t words = (facts_of(v, o->inst->type)->width + 31) / 32;
    return o->count == words ||
           MALFORMED(v, o->inst, "the value has %u words, but its type has %u", o->count, words);
}

static bool verify_path(verifier *v, const operation *o, uint32_t composite, ir_id part)
{
    ir_id type = operand_type(v, o, composite);
    for (uint32_t i = composite + 1; i < o->count; i++) {
        uint32_t count = ir_member_count(v->m, type);
        ir_id inner = ir_member_type(v->m, type, o->ops[i]);
        if (!inner || (count && o->ops[i] >= count))
            return MALFORMED(v, o->inst, "the index %u selects no part of the type %s", o->ops[i],
                             ir_id_text(v->m, type));
        type = inner;
    }
    return require(v, o, o->count > composite + 1, "there is no index") &&
           expect(v, o, "the part", part, type);
}

static bool verify_construct(verifier *v, const operation *o)
{
    ir_module *m = v->m;
    ir_id type = o->inst->type;
    const type_facts *whole = facts_of(v, type);
    bool takes_vectors = whole->scalar && o->op == SpvOpCompositeConstruct;
    uint64_t given = 0;
    bool is_counted = true;
    for (uint32_t i = 0; i < o->count; i++) {
        ir_id part = operand_type(v, o, i), member = ir_member_type(m, type, i);
        uint32_t lanes = takes_vectors ? facts_of(v, part)->lanes : 1;
        if (!member)
            return MALFORMED(v, o->inst, "the type %s has no part %u", ir_id_text(m, type), i);
        if (!expect(v, o, "a constituent", takes_vectors ? ir_scalar_type(m, part) : part, member))
            return false;
        is_counted &= lanes != LANES_UNKNOWN;
        given += lanes;
    }
    uint32_t needed = ir_member_count(m, type);
    if (needed && given != needed && (is_counted || given > needed || whole->op == SpvOpTypeVector))
        return MALFORMED(v, o->inst, "the type has %u parts, but %llu are given", needed,
                         (unsigned long long)given);
    return require(v, o, o->count || whole->op == SpvOpTypeStruct, "there are no constituents");
}

static bool verify_replicate(verifier *v, const operation *o)
{
    const ir_inst *type = ir_def(v->m, o->inst->type);
    uint32_t distinct = type->op == SpvOpTypeStruct && type->count ? type->count : 1;
    for (uint32_t i = 0; i < distinct; i++)
        if (!require(v, o, ir_member_type(v->m, type->id, i), "the result is not a composite") ||
            !expect(v, o, "the value", operand_type(v, o, 0), ir_member_type(v->m, type->id, i)))
            return false;
    return true;
}

static bool expect_component(verifier *v, const operation *o, ir_id found, ir_id vector)
{
    return expect(v, o, "a component", ir_scalar_type(v->m, found), ir_scalar_type(v->m, vector));
}

static bool verify_shuffle(verifier *v, const operation *o)
{
    ir_id a = operand_type(v, o, 0), b = operand_type(v, o, 1), result = o->inst->type;
    if (!expect_component(v, o, a, result) || !expect_component(v, o, b, result))
        return false;
    uint32_t lanes = facts_of(v, result)->lanes;
    if (lanes != LANES_UNKNOWN && lanes != o->count - 2)
        return MALFORMED(v, o->inst, "the result has %u components, but %u are chosen", lanes, o->count - 2);
    if (facts_of(v, a)->lanes == LANES_UNKNOWN || facts_of(v, b)->lanes == LANES_UNKNOWN)
        return true;
    for (uint32_t i = 2; i < o->count; i++)
        if (o->ops[i] != UINT32_MAX && o->ops[i] >= (uint64_t)facts_of(v, a)->lanes + facts_of(v, b)->lanes)
            return MALFORMED(v, o->inst, "neither vector has a component %u", o->ops[i]);
    return true;
}

/* ---- Arithmetic. */

static bool verify_bitcast(verifier *v, const operation *o)
{
    ir_id from = operand_type(v, o, 0), to = o->inst->type;
    const type_facts *a = facts_of(v, from), *b = facts_of(v, to);
    bool are_bits = (a->width || ir_is_pointer(v->m, from)) && (b->width || ir_is_pointer(v->m, to));
    uint64_t a_bits = (uint64_t)a->width * a->lanes, b_bits = (uint64_t)b->width * b->lanes;
    return require(v, o, are_bits, "only numbers and pointers can be cast") &&
           require(v, o, !a_bits || !b_bits || a_bits == b_bits, "the operand and the result differ in size");
}

static bool verify_select(verifier *v, const operation *o)
{
    const type_facts *condition = facts_of_value(v, o->ops[IR_CONDITION]),
                     *result = facts_of(v, o->inst->type);
    bool fits = is_scalar(condition) || (result->scalar && have_same_lanes(condition, result));
    return require(v, o, condition->scalar == SpvOpTypeBool && fits,
                   "the condition is neither one Boolean nor one for each component");
}

typedef struct {
    uint32_t rows, columns, width;
} extent;

/* A vector is one column. */
static extent extent_of(const verifier *v, ir_id type)
{
    const ir_inst *def = ir_def(v->m, type);
    const type_facts *column = facts_of(v, def->op == SpvOpTypeMatrix ? ir_element_type(def) : type);
    return (extent){column->lanes, def->op == SpvOpTypeMatrix ? ir_literal_length(def) : 1,
                    column->scalar == SpvOpTypeFloat ? column->width : 0};
}

static extent transposed(extent e)
{
    return (extent){e.columns, e.rows, e.width};
}

static bool verify_product(verifier *v, const operation *o)
{
    extent result = extent_of(v, o->inst->type), left = extent_of(v, operand_type(v, o, 0));
    extent right = {left.rows, left.rows, left.width}; /* A transposition multiplies by the identity. */
    if (o->op != SpvOpTranspose)
        right = extent_of(v, operand_type(v, o, 1));
    if (o->op == SpvOpVectorTimesMatrix || o->op == SpvOpTranspose)
        left = transposed(left);
    if (o->op == SpvOpVectorTimesMatrix)
        result = transposed(result);
    if (o->op == SpvOpOuterProduct)
        right = transposed(right);
    bool agree = left.columns == right.rows && result.rows == left.rows && result.columns == right.columns;
    return require(v, o, agree && left.width == result.width && right.width == result.width,
                   "the sizes or component types do not agree");
}

static bool verify_scaling(verifier *v, const operation *o)
{
    ir_id part = ir_member_type(v->m, o->inst->type, 0);
    return require(v, o, facts_of(v, part)->scalar, "the result is neither a vector nor a matrix") &&
           expect(v, o, "the scalar", operand_type(v, o, 1), ir_scalar_type(v->m, part));
}

/* ---- Control flow. */

static bool verify_call(verifier *v, const operation *o)
{
    const ir_inst *callee = ir_def(v->m, o->ops[IR_CALLEE]), *type = ir_def(v->m, ir_function_type(callee));
    if (type->op != SpvOpTypeFunction || type->count != o->count)
        return MALFORMED(v, o->inst, "the call and its callee differ in their number of arguments");
    for (uint32_t i = 1; i < o->count; i++)
        if (!expect(v, o, "an argument", operand_type(v, o, i), type->ops[i]))
            return false;
    return expect(v, o, "the result", o->inst->type, ir_return_type(type));
}

static bool verify_phi(verifier *v, const operation *o)
{
    for (uint32_t i = 0; i < o->count; i += 2) {
        bool is_pair =
            ir_op_of(v->m, o->ops[i]) != SpvOpFunction && ir_op_of(v->m, o->ops[i + 1]) == SpvOpLabel;
        if (!require(v, o, is_pair, "the operands are not pairs of a value and a label") ||
            !expect(v, o, "an incoming value", operand_type(v, o, i), o->inst->type))
            return false;
    }
    return true;
}

static bool verify_return(verifier *v, const operation *o)
{
    ir_id type = ir_function_of(o->inst)->def->type;
    if (o->op == SpvOpReturnValue)
        return expect(v, o, "the value", operand_type(v, o, 0), type);
    return require(v, o, facts_of(v, type)->op == SpvOpTypeVoid, "the function must return a value");
}

bool verify_relations(verifier *v, const operation *o)
{
    ir_id result = o->inst->type;
    switch (o->op) {
    case SpvOpVariable:
    case SpvOpUntypedVariableKHR:
        return verify_variable(v, o);
    case SpvOpLoad:
        return expect_pointee(v, o, "the result", result, operand_type(v, o, 0));
    case SpvOpStore:
        return expect_pointee(v, o, "the value", operand_type(v, o, 1), operand_type(v, o, 0));
    case SpvOpCopyMemory:
        return verify_copy(v, o);
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        return verify_chain(v, o, 1);
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
        return verify_chain(v, o, 2);
    case SpvOpArrayLength:
        return verify_array_length(v, o);
    case SpvOpImageTexelPointer:
        return verify_texel_pointer(v, o);
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
    case SpvOpPtrDiff:
        return expect(v, o, "the second pointer", operand_type(v, o, 1), operand_type(v, o, 0));
    case SpvOpConstant:
    case SpvOpSpecConstant:
        return verify_constant(v, o);
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
    case SpvOpCompositeConstruct:
        return verify_construct(v, o);
    case SpvOpConstantCompositeReplicateEXT:
    case SpvOpSpecConstantCompositeReplicateEXT:
    case SpvOpCompositeConstructReplicateEXT:
        return verify_replicate(v, o);
    case SpvOpCompositeExtract:
        return verify_path(v, o, 0, result);
    case SpvOpCompositeInsert:
        return verify_path(v, o, 1, operand_type(v, o, 0));
    case SpvOpCopyLogical:
        return expect(v, o, "the operand", operand_type(v, o, 0), result);
    case SpvOpVectorExtractDynamic:
    case SpvOpDot:
        return expect(v, o, "the result", result, ir_scalar_type(v->m, operand_type(v, o, 0)));
    case SpvOpVectorInsertDynamic:
        return expect(v, o, "the component", operand_type(v, o, 1), ir_scalar_type(v->m, result));
    case SpvOpVectorShuffle:
        return verify_shuffle(v, o);
    case SpvOpAny:
    case SpvOpAll:
        return expect_component(v, o, operand_type(v, o, 0), result);
    case SpvOpBitcast:
        return verify_bitcast(v, o);
    case SpvOpSelect:
        return verify_select(v, o);
    case SpvOpVectorTimesScalar:
    case SpvOpMatrixTimesScalar:
        return verify_scaling(v, o);
    case SpvOpTranspose:
    case SpvOpVectorTimesMatrix:
    case SpvOpMatrixTimesVector:
    case SpvOpMatrixTimesMatrix:
    case SpvOpOuterProduct:
        return verify_product(v, o);
    case SpvOpFunctionCall:
        return verify_call(v, o);
    case SpvOpPhi:
        return verify_phi(v, o);
    case SpvOpReturn:
    case SpvOpReturnValue:
        return verify_return(v, o);
    default:
        return !ir_op_has(o->op, IR_OP_TAKES_OFFSET) || verify_image_operands(v, o);
    }
}
