#include "analysis/entry_points.h"

ir_inst_vec entry_points_using(const ir_module *m, arena *a, ir_id id)
{
    ir_inst_vec found = {0};
    u32_vec work = {0};
    map seen = {0};
    VEC_PUSH(a, &work, id);
    VEC_EACH(i, &work)
        IR_EACH_USE(use, m, work.items[i]) {
            const ir_function *function = ir_function_of(use->user);
            if (use->user->op == SpvOpEntryPoint && ir_use_index(use) == IR_ENTRY_FUNCTION) {
                VEC_PUSH(a, &found, use->user);
            } else if (function && !ir_is_debug(m, use->user) && !map_get(&seen, function->def->id)) {
                map_put(a, &seen, function->def->id, 1);
                VEC_PUSH(a, &work, function->def->id);
            }
        }
    return found;
}

bool is_used_in_stage(const ir_module *m, arena *a, ir_id id, SpvExecutionModel stage)
{
    ir_inst_vec entry_points = entry_points_using(m, a, id);
    VEC_EACH(i, &entry_points)
        if (ir_execution_model(entry_points.items[i]) == (uint32_t)stage)
            return true;
    return false;
}

bool has_stage(const ir_module *m, SpvExecutionModel stage)
{
    IR_EACH(entry_point, &m->sections[IR_ENTRY_POINTS])
        if (ir_execution_model(entry_point) == (uint32_t)stage)
            return true;
    return false;
}

bool share_an_entry_point(const ir_module *m, arena *a, ir_id first, ir_id second)
{
    ir_inst_vec of_first = entry_points_using(m, a, first), of_second = entry_points_using(m, a, second);
    map functions = {0};
    VEC_EACH(i, &of_first)
        map_put(a, &functions, ir_entry_function(of_first.items[i]), 1);
    VEC_EACH(i, &of_second)
        if (map_get(&functions, ir_entry_function(of_second.items[i])))
            return true;
    return false;
}
