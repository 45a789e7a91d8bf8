/* Makes image offsets constant, where they must be. DXC and glslang leave that to legalization in HLSL.
 *
 *   Before:  %o = OpLoad %offset                 After:  %a = OpImageSampleImplicitLod ... ConstOffset %left
 *            %r = OpImageSampleImplicitLod ...           %b = OpImageSampleImplicitLod ... ConstOffset %right
 *                     Offset %o                          %r = OpSelect <%o is %right> %b %a
 *
 * Vulkan takes a run-time Offset only in a gather, and ConstOffset and ConstOffsets only from constants. */
#include "transform/pass.h"

#include "transform/constant_choices.h"

enum {
    CONST_OFFSET = SpvImageOperandsConstOffsetMask,
    OFFSET = SpvImageOperandsOffsetMask,
    CONST_OFFSETS = SpvImageOperandsConstOffsetsMask,
};

typedef struct {
    ir_inst *inst;
    uint32_t mask_at, offset_at; /* Indices in `ops`. */
    uint32_t kind;               /* One of the three above, or 0. */
    const trace_node *node;
} site;

static site find_offset(const ir_inst *inst)
{
    site s = {0};
    if (!ir_op_has(inst->op, IR_OP_TAKES_OFFSET))
        return s;
    s.mask_at = grammar_opcode(inst->op)->operand_count - 1U;
    uint32_t mask = ir_word(inst, s.mask_at), kind = mask & (CONST_OFFSET | OFFSET | CONST_OFFSETS);
    s.kind = kind & (kind - 1) ? 0 : kind;
    s.offset_at = s.mask_at + 1 + !!(mask & SpvImageOperandsBiasMask) + !!(mask & SpvImageOperandsLodMask) +
                  2 * !!(mask & SpvImageOperandsGradMask);
    return s;
}

/* Anything else is left for the validator to name. */
static bool has_offset_type(const ir_module *m, const site *s, ir_id type)
{
    if (s->kind == CONST_OFFSETS) {
        if (ir_op_of(m, type) != SpvOpTypeArray || ir_member_count(m, type) != 4)
            return false;
        type = ir_member_type(m, type, 0);
    }
    return ir_op_of(m, ir_scalar_type(m, type)) == SpvOpTypeInt && ir_width(m, type) <= 32 &&
           ir_member_count(m, type) <= 3 && ir_op_of(m, type) != SpvOpTypeCooperativeVectorNV;
}

static bool has_illegal_offset(const ir_module *m, const pass_settings *settings, const ir_inst *inst)
{
    site s = find_offset(inst);
    if (!s.kind || ir_is_kernel(m))
        return false;
    const ir_inst *offset = ir_def(m, ir_word(inst, s.offset_at));
    bool is_legal = s.kind != OFFSET ? ir_is_constant(offset)
                                     : ir_op_has(inst->op, IR_OP_GATHER) || settings->allow_run_time_offsets;
    return !is_legal && has_offset_type(m, &s, offset->type);
}

static void set_offset(ir_module *m, const site *s, ir_inst *inst, uint32_t kind, ir_id offset)
{
    ir_set_operand(m, inst, s->mask_at, (inst->ops[s->mask_at] & ~s->kind) | kind);
    ir_set_operand(m, inst, s->offset_at, offset);
}

static ir_id emit_with_offset(ir_builder *b, const site *s, uint32_t kind, ir_id offset)
{
    ir_module *m = b->m;
    ir_id copy = ir_emit(b, s->inst->op, s->inst->type, s->inst->ops, s->inst->count);
    set_offset(m, s, ir_def(m, copy), kind, offset);
    ir_copy_decorations(m, s->inst->id, copy);
    return copy;
}

/* Whole texels are addressed by integers, so the sum is exact. A layer index gets no offset. */
static bool add_to_coordinate(ir_module *m, const site *s)
{
    ir_inst *inst = s->inst;
    ir_id offset = inst->ops[s->offset_at], type = ir_type_of(m, ir_coordinate(inst));
    uint32_t size = ir_member_count(m, type), offset_size = ir_member_count(m, s->node->type);
    if (!ir_op_has(inst->op, IR_OP_TEXEL_ACCESS) || s->kind == CONST_OFFSETS || size > 4 ||
        offset_size > size || ir_op_of(m, ir_scalar_type(m, type)) != SpvOpTypeInt)
        return false;
    ir_builder b = ir_before(m, inst);
    ir_id scalar = ir_scalar_type(m, type);
    if (ir_width(m, scalar) != ir_width(m, s->node->type))
        offset = IR_EMIT(&b, SpvOpSConvert, ir_type_vector(m, scalar, offset_size ? offset_size : 1), offset);
    if (size != offset_size) {
        ir_id own = ir_scalar_type(m, ir_type_of(m, offset)), zero = ir_const_bits(m, own, 0);
        ir_id parts[] = {offset, zero, zero, zero};
        uint32_t count = 1 + size - (offset_size ? offset_size : 1);
        offset = ir_emit(&b, SpvOpCompositeConstruct, ir_type_vector(m, own, size), parts, count);
    }
    u32_vec ops = {0};
    u32_vec_append(&m->arena, &ops, inst->ops, s->offset_at);
    u32_vec_append(&m->arena, &ops, inst->ops + s->offset_at + 1, inst->count - s->offset_at - 1);
    ops.items[1] = IR_EMIT(&b, SpvOpIAdd, type, ir_coordinate(inst), offset);
    ops.items[s->mask_at] &= ~s->kind;
    ir_rewrite(m, inst, inst->op, inst->type, ops.items, ops.items[s->mask_at] ? ops.count : s->mask_at);
    return true;
}

/* ConstOffsets takes, for each of its four offsets, the texel that a plain gather there returns last. */
static void gather_four_times(ir_module *m, const site *s)
{
    ir_builder b = ir_before(m, s->inst);
    ir_id texels[4];
    for (uint32_t i = 0; i < 4; i++) {
        ir_id gathered = emit_with_offset(&b, s, OFFSET, ir_extract(&b, s->inst->ops[s->offset_at], &i, 1));
        texels[i] = ir_extract(&b, gathered, WORDS(3));
        ir_copy_precision(m, gathered, texels[i]);
    }
    ir_rewrite(m, s->inst, SpvOpCompositeConstruct, s->inst->type, texels, 4);
}

static bool use_run_time_offset(ir_module *m, const pass_settings *settings, const site *s)
{
    if (!target_may_use(m, settings, SpvCapabilityImageGatherExtended))
        return false;
    if (s->kind == CONST_OFFSETS) {
        if (!ir_op_has(s->inst->op, IR_OP_GATHER) || ir_op_of(m, s->inst->type) != SpvOpTypeVector)
            return false;
        gather_four_times(m, s);
    } else if (ir_op_has(s->inst->op, IR_OP_GATHER) || settings->allow_run_time_offsets) {
        set_offset(m, s, s->inst, OFFSET, s->inst->ops[s->offset_at]);
    } else {
        return false;
    }
    ir_add_capability(m, SpvCapabilityImageGatherExtended);
    return true;
}

static bool refuse(ir_module *m, const site *s)
{
    ir_error(m, DIAG_ILLEGAL, s->inst, "the offset must be a constant, or one of at most %d constants",
             TRACE_MAX_VALUES);
    if (s->node->obstacle && s->node->obstacle != s->inst)
        ir_error_note(m, s->node->obstacle, "it depends on this");
    if (ir_op_has(s->inst->op, IR_OP_GATHER))
        return diag_hint(m->diag, "a gather takes one run-time offset with --allow=ImageGatherExtended");
    return diag_hint(m->diag, "add the offset to the coordinate, or pass --allow-offset-texture-operand and "
                              "--allow=ImageGatherExtended for devices with maintenance8");
}

static bool repair(const tracer *t, const pass_settings *settings, const site *s)
{
    ir_module *m = t->m;
    bool is_single = !s->node->obstacle && s->node->values.count <= 1;
    if (is_single || (!add_to_coordinate(m, s) && !use_run_time_offset(m, settings, s))) {
        /* Other APIs take an Offset anywhere. */
        if (s->node->obstacle)
            return (s->kind == OFFSET && !settings->vulkan) || refuse(m, s);
        if (s->kind == OFFSET)
            set_offset(m, s, s->inst, CONST_OFFSET, s->inst->ops[s->offset_at]);
        use_constants(t, s->inst, s->offset_at, s->node);
    }
    m->rewrites++;
    return true;
}

static void repair_offsets(pass_context *c)
{
    ir_module *m = c->m;
    arena *a = &c->arena;
    tracer t = {.m = m, .arena = a};
    VEC(site) sites = {0};
    IR_EACH_IN_CODE(inst, m)
        if (ir_op_has(inst->op, IR_OP_TAKES_OFFSET) && has_illegal_offset(m, c->settings, inst)) {
            site s = find_offset(inst);
            s.inst = inst;
            s.node = trace_value(&t, inst->ops[s.offset_at], NULL, 0);
            VEC_PUSH(a, &sites, s);
        }
    if (sites.count && !trace_solve(&t, sites.items[0].inst))
        return;
    /* Backward, since splitting a block costs what follows the split. */
    for (uint32_t i = sites.count; i-- > 0;)
        if (!repair(&t, c->settings, &sites.items[i]))
            return;
}

static bool applies(const pass_context *c)
{
    return has_logical_addressing(c) && ir_may_hold(c->m, SpvOpTypeImage);
}

const pass pass_image_offsets = {
    {"image-offsets", NULL, "makes image offsets constant where they must be"},
    .applies = applies,
    .run = repair_offsets,
};
