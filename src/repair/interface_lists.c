/* Makes each entry point list the globals that its version wants listed, once each. Listing one that is not
 * used is legal, and stays. */
#include "transform/interface.h"

static void repair_interfaces(pass_context *c)
{
    ir_module *m = c->m;
    uint32_t lists = 0;
    IR_EACH(entry_point, &m->sections[IR_ENTRY_POINTS]) {
        u32_vec ops = {0};
        lists++;
        for (uint32_t i = 0, start = ir_interface_start(entry_point); i < entry_point->count; i++) {
            ir_id id = entry_point->ops[i];
            bool is_repeated = m->version >= SPIRV_VERSION(1, 4) && pass_mark(c, id) == lists;
            if (i < start || (interface_lists(m, ir_def(m, id)) && !is_repeated))
                VEC_PUSH(&c->scratch, &ops, id);
            if (i >= start)
                pass_set_mark(c, id, lists);
        }
        if (ops.count != entry_point->count)
            ir_rewrite(m, entry_point, SpvOpEntryPoint, 0, ops.items, ops.count);
    }
    bool may_lack_one = lists > 1;
    IR_EACH(global, &m->sections[IR_GLOBALS])
        may_lack_one |= interface_lists(m, global) && !pass_mark(c, global->id);
    if (may_lack_one)
        interface_update(m);
}

const pass pass_interface_lists = {
    {"interface-lists", NULL, "lists in each entry point the globals that it uses"},
    .run = repair_interfaces,
};
