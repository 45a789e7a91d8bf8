/* The value of an OpSpecConstantOp whose operands are frozen. */
#include "transform/spec_values.h"

#include "ir/evaluate.h"

ir_id spec_make_scalar(ir_module *m, ir_id type, uint64_t bits)
{
    return ir_op_of(m, type) == SpvOpTypeBool ? ir_const_bool(m, bits & 1) : ir_const_bits(m, type, bits);
}

/* Composites of up to this many members are taken apart. */
enum { MAX_MEMBERS = 4096 };

bool spec_is_plain(const ir_module *m, ir_id id)
{
    SpvOp op = ir_op_of(m, id);
    return ir_op_has(op, IR_OP_PLAIN_CONSTANT) || op == SpvOpConstantCompositeReplicateEXT ||
           op == SpvOpUndef;
}

/* 0 where it is not known yet. */
static ir_id member_of(ir_module *m, ir_id composite, uint32_t index)
{
    const ir_inst *def = ir_def(m, composite);
    ir_id type = ir_member_type(m, def->type, index);
    switch (def->op) {
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        return ir_word(def, index);
    case SpvOpConstantCompositeReplicateEXT:
    case SpvOpSpecConstantCompositeReplicateEXT:
        return ir_source(def);
    case SpvOpConstantNull:
        return type ? ir_const_null(m, type) : 0;
    case SpvOpUndef:
        return type ? ir_undef(m, type) : 0;
    default:
        return 0;
    }
}

static ir_id make_composite(ir_module *m, ir_id type, const ir_id *members, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!spec_is_plain(m, members[i]))
            return 0;
    return count ? ir_intern(m, SpvOpConstantComposite, type, members, count) : 0;
}

/* This recurses only as deep as types nest. */
static ir_id insert_member(ir_module *m, ir_id composite, ir_id value, const uint32_t *path, uint32_t length)
{
    ir_id type = ir_type_of(m, composite);
    uint32_t count = ir_member_count(m, type);
    if (!length || count > MAX_MEMBERS || path[0] >= count)
        return length ? 0 : value;
    ir_id *members = ARENA_ARRAY(&m->arena, ir_id, count);
    for (uint32_t i = 0; i < count; i++)
        members[i] = member_of(m, composite, i);
    members[path[0]] = insert_member(m, members[path[0]], value, path + 1, length - 1);
    return make_composite(m, type, members, count);
}

static ir_id shuffle(ir_module *m, const ir_inst *inst)
{
    uint32_t count = inst->count - 3U, split = ir_member_count(m, ir_type_of(m, ir_spec_operand(inst)));
    ir_id *members = ARENA_ARRAY(&m->arena, ir_id, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = inst->ops[3 + i];
        members[i] = index == UINT32_MAX ? ir_undef(m, ir_scalar_type(m, inst->type))
                     : index < split     ? member_of(m, ir_spec_operand(inst), index)
                                         : member_of(m, inst->ops[IR_SPEC_OPERAND + 1], index - split);
    }
    return make_composite(m, inst->type, members, count);
}

static ir_id compute_component(ir_module *m, const ir_inst *inst, uint32_t component)
{
    uint64_t bits[3] = {0}, result = 0;
    for (uint32_t i = 1; i < inst->count; i++) {
        bool is_vector = ir_op_of(m, ir_type_of(m, inst->ops[i])) == SpvOpTypeVector;
        ir_id operand = is_vector ? member_of(m, inst->ops[i], component) : inst->ops[i];
        if (i > COUNT_OF(bits) || !ir_const_value(m, operand, &bits[i - 1]))
            return 0;
    }
    ir_id from = ir_scalar_type(m, ir_type_of(m, ir_word(inst, IR_SPEC_OPERAND))),
          to = ir_scalar_type(m, inst->type);
    bool is_bool = ir_op_of(m, from) == SpvOpTypeBool;
    if ((!is_bool && !ir_width(m, from)) || (ir_op_of(m, to) != SpvOpTypeBool && !ir_width(m, to)))
        return 0;
    evaluation e = {.op = ir_spec_opcode(inst),
                    .width = is_bool ? 1 : ir_width(m, from),
                    .result_width = ir_width(m, to),
                    .a = bits[0],
                    .b = bits[1],
                    .c = bits[2],
                    .only_exact = true};
    return evaluate(&e, ir_op_of(m, from) == SpvOpTypeFloat, &result) ? spec_make_scalar(m, to, result) : 0;
}

static ir_id compute(ir_module *m, const ir_inst *inst)
{
    if (ir_op_of(m, inst->type) != SpvOpTypeVector)
        return compute_component(m, inst, 0);
    uint32_t count = ir_member_count(m, inst->type);
    ir_id *members = ARENA_ARRAY(&m->arena, ir_id, count);
    for (uint32_t i = 0; i < count; i++)
        members[i] = compute_component(m, inst, i);
    return make_composite(m, inst->type, members, count);
}

ir_id spec_fold_operation(ir_module *m, const ir_inst *inst)
{
    uint64_t condition = 0;
    ir_id value = ir_word(inst, IR_SPEC_OPERAND);
    switch (ir_spec_opcode(inst)) {
    case SpvOpCompositeExtract:
        for (uint32_t i = 2; i < inst->count; i++)
            value = member_of(m, value, inst->ops[i]);
        return value;
    case SpvOpCompositeInsert:
        return insert_member(m, inst->ops[IR_SPEC_OPERAND + 1], value, inst->ops + 3, inst->count - 3U);
    case SpvOpVectorShuffle:
        return shuffle(m, inst);
    case SpvOpSelect:
        return ir_const_value(m, value, &condition) ? inst->ops[condition ? 2 : 3] : compute(m, inst);
    default:
        return compute(m, inst);
    }
}
