#include "ir/ir.h"

ir_builder ir_before(ir_module *m, ir_inst *inst)
{
    ir_block *block = ir_block_of(inst);
    ir_inst *merge = inst == ir_terminator(block) ? ir_merge_of(block) : NULL;
    return (ir_builder){.m = m, .block = block, .before = merge ? merge : inst};
}

ir_builder ir_after(ir_module *m, ir_inst *inst)
{
    ir_block *block = inst->op == SpvOpFunctionParameter ? ir_function_of(inst)->first : ir_block_of(inst);
    bool is_leading = inst->list != &block->insts || inst->op == SpvOpPhi || ir_is_variable(inst);
    return (ir_builder){.m = m, .block = block, .before = is_leading ? ir_body_of(m, block) : inst->next};
}

ir_builder ir_at_end(ir_module *m, ir_block *block)
{
    return (ir_builder){.m = m, .block = block, .before = NULL};
}

ir_builder ir_before_like(ir_module *m, ir_inst *inst, ir_id like)
{
    ir_builder b = ir_before(m, inst);
    b.is_relaxed = ir_find_decoration(m, like, SpvDecorationRelaxedPrecision);
    return b;
}

ir_id ir_emit(ir_builder *b, SpvOp op, ir_id type, const uint32_t *ops, uint32_t count)
{
    /* A split may have moved the cursor's instruction. */
    if (b->before)
        b->block = ir_block_of(b->before);
    ir_id id = grammar_opcode(op)->has_result ? ir_new_id(b->m) : 0;
    ir_insert(b->m, &b->block->insts, b->before, op, type, id, ops, count);
    if (b->is_relaxed && ir_width(b->m, type) == 32)
        ir_decorate(b->m, id, SpvDecorationRelaxedPrecision, NULL, 0);
    return id;
}

/* Emits an instruction whose operands are `head` and then `rest`. */
static ir_id emit_joined(ir_builder *b, SpvOp op, ir_id type, const uint32_t *head, uint32_t head_count,
                         const uint32_t *rest, uint32_t count)
{
    uint32_t buffer[16];
    u32_vec words = {buffer, 0, COUNT_OF(buffer)};
    u32_vec_append(&b->m->arena, &words, head, head_count);
    u32_vec_append(&b->m->arena, &words, rest, count);
    return ir_emit(b, op, type, words.items, words.count);
}

ir_id ir_emit_glsl(ir_builder *b, enum GLSLstd450 op, ir_id type, const uint32_t *ops, uint32_t count)
{
    ir_id set = ir_import(b->m, "GLSL.std.450");
    return emit_joined(b, SpvOpExtInst, type, WORDS(set, op), ops, count);
}

ir_id ir_load(ir_builder *b, ir_id pointer)
{
    return IR_EMIT(b, SpvOpLoad, ir_pointee_of(b->m, pointer), pointer);
}

void ir_store(ir_builder *b, ir_id pointer, ir_id value)
{
    IR_EMIT(b, SpvOpStore, 0, pointer, value);
}

ir_id ir_access_chain(ir_builder *b, ir_id base, const ir_id *indices, uint32_t count)
{
    if (!count)
        return base;
    ir_id base_type = ir_type_of(b->m, base);
    ir_id pointee = ir_pointee(b->m, base_type);
    for (uint32_t i = 0; i < count; i++)
        pointee = ir_indexed_type(b->m, pointee, indices[i]);
    ir_id type = ir_type_pointer(b->m, ir_storage_of(b->m, base_type), pointee);
    return emit_joined(b, SpvOpAccessChain, type, &base, 1, indices, count);
}

ir_id ir_extract(ir_builder *b, ir_id composite, const uint32_t *indices, uint32_t count)
{
    if (!count)
        return composite;
    ir_id type = ir_type_at(b->m, ir_type_of(b->m, composite), indices, count);
    return emit_joined(b, SpvOpCompositeExtract, type, &composite, 1, indices, count);
}

ir_id ir_construct(ir_builder *b, ir_id type, const ir_id *members, uint32_t count)
{
    if (!ir_is_kernel(b->m))
        return ir_emit(b, SpvOpCompositeConstruct, type, members, count);
    ir_id whole = ir_undef(b->m, type);
    for (uint32_t i = 0; i < count; i++)
        whole = IR_EMIT(b, SpvOpCompositeInsert, type, members[i], whole, i);
    return whole;
}

ir_id ir_condition_for(ir_builder *b, ir_id condition, ir_id type)
{
    ir_module *m = b->m;
    uint32_t count = ir_component_count(m, type);
    if (count == 1 || m->version >= SPIRV_VERSION(1, 4))
        return condition;
    ir_id *copies = ARENA_ARRAY(&m->arena, ir_id, count);
    for (uint32_t i = 0; i < count; i++)
        copies[i] = condition;
    return ir_construct(b, ir_type_vector(m, ir_type_of(m, condition), count), copies, count);
}

ir_id ir_select(ir_builder *b, ir_id condition, ir_id if_true, ir_id if_false)
{
    ir_module *m = b->m;
    ir_id type = ir_type_of(m, if_true);
    uint32_t count = ir_member_count(m, type);
    if (m->version >= SPIRV_VERSION(1, 4) || !count || ir_op_of(m, type) == SpvOpTypeVector)
        return IR_EMIT(b, SpvOpSelect, type, ir_condition_for(b, condition, type), if_true, if_false);
    ir_id *members = ARENA_ARRAY(&m->arena, ir_id, count);
    for (uint32_t i = 0; i < count; i++) {
        ir_id member = ir_extract(b, if_true, &i, 1);
        members[i] = ir_select(b, condition, member, ir_extract(b, if_false, &i, 1));
    }
    return ir_construct(b, type, members, count);
}

static ir_id add_variable(ir_module *m, ir_list *list, ir_inst *before, SpvStorageClass storage,
                          ir_id pointee)
{
    ir_id type = ir_type_pointer(m, storage, pointee);
    return ir_insert(m, list, before, SpvOpVariable, type, ir_new_id(m), WORDS(storage))->id;
}

ir_id ir_add_local(ir_module *m, ir_function *function, ir_id pointee)
{
    ir_list *entry = &function->first->insts;
    return add_variable(m, entry, entry->first, SpvStorageClassFunction, pointee);
}

ir_id ir_add_global(ir_module *m, SpvStorageClass storage, ir_id pointee)
{
    return add_variable(m, &m->sections[IR_GLOBALS], NULL, storage, pointee);
}
