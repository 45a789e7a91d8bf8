/* The index of a[i - 1] may become -1 where the access never runs. A logical pointer may not have a negative
 * constant for an index, but may have the same bits unsigned. */
#include "opt/context.h"

static void make_indices_unsigned(pass_context *c)
{
    ir_module *m = c->m;

    IR_EACH(constant, &m->sections[IR_GLOBALS]) {
        const ir_inst *type = ir_def(m, constant->type);
        uint64_t bits;
        if (type->op != SpvOpTypeInt || !ir_signedness(type) || !ir_const_value(m, constant->id, &bits) ||
            bits <= ir_all_ones(ir_bit_width(type)) >> 1)
            continue;
        ir_inst_vec users = ir_users(m, &c->scratch, constant->id);
        VEC_EACH(k, &users) {
            ir_inst *chain = users.items[k];
            for (uint32_t i = ir_first_index(chain);
                 i < chain->count && type_has(c->m, chain->type, TYPE_IS_OPAQUE); i++)
                if (chain->ops[i] == constant->id)
                    ir_set_operand(m, chain, i,
                                   ir_const_bits(m, ir_type_int(m, ir_bit_width(type), false), bits));
        }
    }
}

const pass pass_negative_indices = {
    {"negative-indices", NULL, "makes unsigned the negative constants that have become indices"},
    .selection = PASS_WITH_ANY,
    .run = make_indices_unsigned,
    .phases = PHASE_FINISH,
};
