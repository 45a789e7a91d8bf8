/* Reads and writes of bytes through a view, in the widest pieces that are safe. */
#include "lower/coopvec/view.h"

#include "lower/coopvec/numbers.h"

/* The instruction's own memory operands, but with an alignment that is true of this piece. */
static void append_operands(lowering *c, const view *v, uint32_t size, u32_vec *ops)
{
    uint32_t mask = v->operands.count ? v->operands.words[0] : 0;
    uint32_t rest = mask & SpvMemoryAccessAlignedMask ? 2 : 1;
    mask &= ~(uint32_t)SpvMemoryAccessAlignedMask;
    if (v->kind == VIEW_PHYSICAL)
        u32_vec_append(&c->scratch, ops, WORDS(mask | SpvMemoryAccessAlignedMask, size));
    else if (mask)
        VEC_PUSH(&c->scratch, ops, mask);
    if (v->operands.count > rest)
        u32_vec_append(&c->scratch, ops, v->operands.words + rest, v->operands.count - rest);
}

/* Loads a `type` of `size` bytes, or stores `value` if there is one. */
static ir_id transfer(lowering *c, const view *v, ir_id type, uint32_t size, quantity at, ir_id value)
{
    u32_vec ops = {0};
    ir_id pointer = view_pointer(c, v, type, at);
    u32_vec_append(&c->scratch, &ops, (const ir_id[]){pointer, value}, value ? 2 : 1);
    append_operands(c, v, size, &ops);
    return ir_emit(&c->b, value ? SpvOpStore : SpvOpLoad, value ? 0 : type, ops.items, ops.count);
}

static uint32_t unit_size(const lowering *c, const view *v)
{
    return v->kind == VIEW_DECLARED ? ir_width(c->m, v->unit) / 8 : 4;
}

/* The size of the next piece, `done` bytes into the access: a power of two at which both it and its place
 * among the words are aligned. */
static uint32_t piece_size(const lowering *c, const view *v, quantity at, uint32_t done, uint32_t left)
{
    uint32_t size = lv_min(quantity_alignment(at), v->kind == VIEW_DECLARED ? unit_size(c, v) : v->alignment);
    if (done % 4)
        size = lv_min(size, done & -done);
    while (size > left)
        size /= 2;
    return size;
}

quantity view_shift(lowering *c, quantity at, uint32_t unit)
{
    return quantity_times(quantity_remainder(c, at, unit), 8);
}

static ir_id shift(lowering *c, SpvOp op, ir_id word, quantity bits)
{
    return bits.id || bits.constant ? lv_binary(c, op, c->u32, word, quantity_emit(c, bits)) : word;
}

static uint32_t low_bytes(uint32_t size)
{
    return (1U << 8 * size) - 1;
}

/* The unit that holds the byte at `at`, or `count` whole words of a buffer. */
static void read_words(lowering *c, const view *v, quantity at, uint32_t count, ir_id *words)
{
    if (v->kind == VIEW_DECLARED) {
        ir_id value = transfer(c, v, v->unit, unit_size(c, v), at, 0);
        lv_pack(c, &value, 1, words);
        return;
    }
    ir_id value = transfer(c, v, ir_type_vector(c->m, c->u32, count), 4 * count, at, 0);
    for (uint32_t i = 0; i < count; i++)
        words[i] = count == 1 ? value : lv_extract(c, value, i);
}

/* A piece of at most a word, in the low bits. */
static ir_id read_within_unit(lowering *c, const view *v, quantity at)
{
    ir_id words[2] = {0};
    read_words(c, v, at, 1, words);
    if (unit_size(c, v) == 8) {
        ir_id half = quantity_emit(c, quantity_divide(c, quantity_remainder(c, at, 8), 4));
        words[0] = lv_binary(c, SpvOpVectorExtractDynamic, c->u32, lv_gather(c, words, 2), half);
    }
    return shift(c, SpvOpShiftRightLogical, words[0], view_shift(c, at, lv_min(unit_size(c, v), 4)));
}

void view_read(lowering *c, const view *v, quantity at, uint32_t size, ir_id *words)
{
    for (uint32_t done = 0, piece; done < size; done += piece) {
        quantity here = quantity_plus(at, done);
        piece = piece_size(c, v, here, done, (size - done + 3) & ~3U);
        if (piece > 4) {
            read_words(c, v, here, piece / 4, words + done / 4);
            continue;
        }
        ir_id bits = read_within_unit(c, v, here);
        if (piece < lv_min(unit_size(c, v), 4) && done + piece < size)
            bits = lv_with(c, SpvOpBitwiseAnd, bits, low_bytes(piece));
        bits = shift(c, SpvOpShiftLeftLogical, bits, quantity_fixed(done % 4 * 8));
        words[done / 4] = done % 4 ? lv_binary(c, SpvOpBitwiseOr, c->u32, words[done / 4], bits) : bits;
    }
}

bool view_enable_narrow(lowering *c, const view *v, uint32_t size, bool is_float)
{
    SpvCapability capability =
        size == 2 ? SpvCapabilityStorageBuffer16BitAccess : SpvCapabilityStorageBuffer8BitAccess;
    if (v->storage == SpvStorageClassWorkgroup)
        capability = size == 2 ? SpvCapabilityWorkgroupMemoryExplicitLayout16BitAccessKHR
                               : SpvCapabilityWorkgroupMemoryExplicitLayout8BitAccessKHR;
    else if (v->storage == SpvStorageClassUniform && size == 1)
        capability = SpvCapabilityUniformAndStorageBuffer8BitAccess;
    SpvCapability arithmetic = view_cast_capability(size, is_float);
    bool is_cast = v->kind == VIEW_PHYSICAL;
    if (v->kind == VIEW_DECLARED || !target_may_use(c->m, c->settings, capability) ||
        (is_cast && !target_may_use(c->m, c->settings, arithmetic)))
        return false;
    if (is_cast)
        ir_add_capability(c->m, arithmetic);
    ir_add_capability(c->m, capability);
    return true;
}

/* One that holds every invocation which may store beside this one, and needs no new capability. */
static SpvScope neighbour_scope(const lowering *c, const view *v)
{
    if (v->storage == SpvStorageClassWorkgroup)
        return SpvScopeWorkgroup;
    bool has_device = ir_memory_model(c->m) != SpvMemoryModelVulkan ||
                      ir_has_capability(c->m, SpvCapabilityVulkanMemoryModelDeviceScope);
    return has_device ? SpvScopeDevice : SpvScopeQueueFamily;
}

/* Part of a word whose other bytes may be another invocation's: clears it, then sets its bits. */
static void write_atomically(lowering *c, const view *v, quantity at, uint32_t size, ir_id bits)
{
    ir_id type = v->kind == VIEW_DECLARED ? v->unit : c->u32;
    ir_id pointer = view_pointer(c, v, type, at);
    quantity place = view_shift(c, at, 4);
    ir_id mask = shift(c, SpvOpShiftLeftLogical, ir_const_u32(c->m, low_bytes(size)), place);
    ir_id set = lv_binary(c, SpvOpBitwiseAnd, type, shift(c, SpvOpShiftLeftLogical, bits, place), mask);
    ir_id keep = lv_unary(c, SpvOpNot, type, mask);

    bool is_volatile = v->operands.count && v->operands.words[0] & SpvMemoryAccessVolatileMask &&
                       ir_memory_model(c->m) == SpvMemoryModelVulkan;
    ir_id scope = ir_const_u32(c->m, neighbour_scope(c, v));
    ir_id semantics = ir_const_u32(c->m, is_volatile ? SpvMemorySemanticsVolatileMask : 0);
    IR_EMIT(&c->b, SpvOpAtomicAnd, type, pointer, scope, semantics, keep);
    IR_EMIT(&c->b, SpvOpAtomicOr, type, pointer, scope, semantics, set);
}

/* From the low bits of `words`. */
static void write_piece(lowering *c, const view *v, quantity at, uint32_t size, const ir_id *words)
{
    ir_id value;
    if (v->kind == VIEW_DECLARED && size == unit_size(c, v)) {
        lv_unpack(c, v->unit, words, 1, &value);
    } else if (size >= 4) {
        value = lv_gather(c, words, size / 4);
    } else if (view_enable_narrow(c, v, size, false)) {
        value = lv_unary(c, SpvOpUConvert, ir_type_int(c->m, 8 * size, false), words[0]);
    } else {
        write_atomically(c, v, at, size, words[0]);
        return;
    }
    transfer(c, v, ir_type_of(c->m, value), size, at, value);
}

void view_write(lowering *c, const view *v, quantity at, uint32_t size, const ir_id *words)
{
    for (uint32_t done = 0, piece; done < size; done += piece) {
        quantity here = quantity_plus(at, done);
        piece = piece_size(c, v, here, done, size - done);
        if (piece == 2 && !view_enable_narrow(c, v, 2, false) && view_enable_narrow(c, v, 1, false))
            piece = 1;
        ir_id bits = shift(c, SpvOpShiftRightLogical, words[done / 4], quantity_fixed(done % 4 * 8));
        write_piece(c, v, here, piece, piece > 4 ? words + done / 4 : &bits);
    }
}
