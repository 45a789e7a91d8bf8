#include "ir/ir.h"

static uint32_t take_if(const ir_inst *inst, uint32_t *at, uint32_t present)
{
    return present ? ir_word(inst, (*at)++) : 0;
}

static ir_access read_access(const ir_inst *inst, uint32_t *at)
{
    ir_access access = {.mask = ir_word(inst, (*at)++)};
    access.alignment = take_if(inst, at, access.mask & SpvMemoryAccessAlignedMask);
    access.available = take_if(inst, at, access.mask & SpvMemoryAccessMakePointerAvailableMask);
    access.visible = take_if(inst, at, access.mask & SpvMemoryAccessMakePointerVisibleMask);
    access.alias_scope = take_if(inst, at, access.mask & SpvMemoryAccessAliasScopeINTELMaskMask);
    access.no_alias = take_if(inst, at, access.mask & SpvMemoryAccessNoAliasINTELMaskMask);
    return access;
}

ir_access ir_access_of(const ir_inst *inst)
{
    uint32_t at = ir_access_mask_index(inst);
    return read_access(inst, &at);
}

/* Returns the number of words, which is 0 for an empty mask. */
static uint32_t write_access(const ir_access *access, uint32_t words[IR_ACCESS_MAX_WORDS])
{
    uint32_t count = 0;
    if (access->mask)
        words[count++] = access->mask;
    if (access->mask & SpvMemoryAccessAlignedMask)
        words[count++] = access->alignment;
    if (access->mask & SpvMemoryAccessMakePointerAvailableMask)
        words[count++] = access->available;
    if (access->mask & SpvMemoryAccessMakePointerVisibleMask)
        words[count++] = access->visible;
    if (access->mask & SpvMemoryAccessAliasScopeINTELMaskMask)
        words[count++] = access->alias_scope;
    if (access->mask & SpvMemoryAccessNoAliasINTELMaskMask)
        words[count++] = access->no_alias;
    return count;
}

void ir_set_access(ir_module *m, ir_inst *inst, const ir_access *access)
{
    uint32_t ops[2 + IR_ACCESS_MAX_WORDS] = {ir_pointer(inst), ir_word(inst, IR_STORED_VALUE)};
    uint32_t first = ir_access_mask_index(inst);
    uint32_t count = first + write_access(access, ops + first);
    if (count != inst->count || memcmp(ops, inst->ops, count * sizeof *ops) != 0)
        ir_rewrite(m, inst, (SpvOp)inst->op, inst->type, ops, count);
}

ir_access ir_access_before_store(ir_access store)
{
    ir_access load = store;
    if (store.mask & SpvMemoryAccessMakePointerAvailableMask) {
        load.mask &= ~(uint32_t)SpvMemoryAccessMakePointerAvailableMask;
        load.mask |= SpvMemoryAccessMakePointerVisibleMask;
        load.visible = store.available;
        load.available = 0;
    }
    return load;
}

ir_id ir_load_with(ir_builder *b, ir_id type, ir_id pointer, const ir_access *access)
{
    uint32_t ops[1 + IR_ACCESS_MAX_WORDS] = {pointer};
    return ir_emit(b, SpvOpLoad, type, ops, 1 + write_access(access, ops + 1));
}

void ir_store_with(ir_builder *b, ir_id pointer, ir_id value, const ir_access *access)
{
    uint32_t ops[2 + IR_ACCESS_MAX_WORDS] = {pointer, value};
    ir_emit(b, SpvOpStore, 0, ops, 2 + write_access(access, ops + 2));
}

bool ir_is_indirect_access(const ir_module *m, const ir_inst *inst)
{
    if (inst->op == SpvOpCopyMemory)
        return ir_pointee_of(m, ir_copy_target(inst)) || ir_pointee_of(m, ir_copy_source(inst));
    return (ir_is_glsl(m, inst, GLSLstd450Modf) || ir_is_glsl(m, inst, GLSLstd450Frexp)) &&
           ir_pointee_of(m, ir_ext_second_argument(inst));
}

/* One set of operands serves both sides of a copy, but not all of it is legal on each. */
static ir_access one_side(const ir_module *m, ir_access access, ir_id pointer, uint32_t other_sides)
{
    SpvStorageClass storage = ir_storage_at(m, pointer);
    access.mask &= ~other_sides;
    if (ir_is_private_class(storage))
        access.mask &= ~IR_ACCESS_MEMORY_MODEL_MASK;
    return access;
}

static void expand_copy(ir_module *m, ir_inst *copy)
{
    ir_id target = ir_copy_target(copy), source = ir_copy_source(copy);
    uint32_t at = ir_access_mask_index(copy);
    ir_access store = read_access(copy, &at);
    ir_access load = at < copy->count ? read_access(copy, &at) : store;
    store = one_side(m, store, target, SpvMemoryAccessMakePointerVisibleMask);
    load = one_side(m, load, source, SpvMemoryAccessMakePointerAvailableMask);

    ir_builder b = ir_before(m, copy);
    ir_id type = ir_pointee_of(m, ir_pointee_of(m, source) ? source : target);
    ir_id value = ir_load_with(&b, type, source, &load);
    ir_store_with(&b, target, value, &store);
    ir_remove(m, copy);
}

/* %r = Modf %x %p   ->   %pair = ModfStruct %x;  OpStore %p (%pair.1);  %r = %pair.0 */
static void expand_output(ir_module *m, ir_inst *inst)
{
    ir_id pointer = ir_ext_second_argument(inst), output_type = ir_pointee_of(m, pointer);
    uint32_t op = ir_ext_opcode(inst) == GLSLstd450Modf ? GLSLstd450ModfStruct : GLSLstd450FrexpStruct;
    ir_id pair_type = ir_intern(m, SpvOpTypeStruct, 0, WORDS(inst->type, output_type));

    ir_builder b = ir_before(m, inst);
    ir_id pair = IR_EMIT(&b, SpvOpExtInst, pair_type, ir_ext_import(inst), op, ir_ext_argument(inst));
    ir_id output = IR_EMIT(&b, SpvOpCompositeExtract, output_type, pair, 1);
    ir_copy_precision(m, inst->id, pair);
    ir_copy_precision(m, inst->id, output);
    ir_access access = {0};
    if (ir_storage_at(m, pointer) == SpvStorageClassPhysicalStorageBuffer)
        access = (ir_access){.mask = SpvMemoryAccessAlignedMask, .alignment = ir_width(m, output_type) / 8};
    ir_store_with(&b, pointer, output, &access);
    ir_rewrite(m, inst, SpvOpCompositeExtract, inst->type, WORDS(pair, 0));
}

void ir_expand_access(ir_module *m, ir_inst *inst)
{
    if (inst->op == SpvOpCopyMemory)
        expand_copy(m, inst);
    else
        expand_output(m, inst);
}
