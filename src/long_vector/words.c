#include "long_vector/words.h"

void lv_pack(lowering *c, const ir_id *scalars, uint32_t count, ir_id *words)
{
    ir_id type = ir_type_of(c->m, scalars[0]);
    uint32_t width = ir_width(c->m, type);
    if (width == 64) {
        for (uint32_t i = 0; i < count; i++) {
            ir_id halves = lv_bitcast(c, ir_type_vector(c->m, c->u32, 2), scalars[i]);
            *words++ = lv_extract(c, halves, 0);
            *words++ = lv_extract(c, halves, 1);
        }
        return;
    }
    uint32_t per_word = 32 / width;
    for (uint32_t i = 0; i < count; i += per_word) {
        ir_id group[4] = {0};
        for (uint32_t k = 0; k < per_word; k++)
            group[k] = i + k < count ? scalars[i + k] : ir_const_null(c->m, type);
        *words++ = lv_bitcast(c, c->u32, lv_gather(c, group, per_word));
    }
}

void lv_unpack(lowering *c, ir_id type, const ir_id *words, uint32_t count, ir_id *scalars)
{
    uint32_t width = ir_width(c->m, type);
    if (width >= 32) {
        for (uint32_t i = 0; i < count; i++, words += width / 32)
            scalars[i] = lv_bitcast(c, type, lv_gather(c, words, width / 32));
        return;
    }
    uint32_t per_word = 32 / width;
    for (uint32_t i = 0; i < count; i += per_word) {
        /* NVIDIA's driver 580 can take the wrong byte of a shifted word that is cast to a vector. */
        if (i + 1 == count && width == 8 && ir_op_of(c->m, type) == SpvOpTypeInt) {
            scalars[i] = lv_unary(c, SpvOpSConvert, type, *words);
            break;
        }
        ir_id group = lv_bitcast(c, ir_type_vector(c->m, type, per_word), *words++);
        for (uint32_t k = 0; k < lv_min(per_word, count - i); k++)
            scalars[i + k] = lv_extract(c, group, k);
    }
}

/* A driver sees through an Or of the two halves, but not through their sum. */
ir_id lv_pack_opaquely(lowering *c, ir_id low, ir_id high)
{
    ir_id zero = ir_const_null(c->m, ir_type_of(c->m, low));
    ir_id words[2];
    lv_pack(c, (const ir_id[]){low, zero, zero, high}, 4, words);
    return lv_binary(c, SpvOpIAdd, c->u32, words[0], words[1]);
}
