#include "long_vector/steps.h"

static void declare_usual_types(lowering *c)
{
    c->u32 = ir_type_u32(c->m);
    c->f32 = ir_type_float(c->m, 32);
    c->boolean = ir_type_bool(c->m);
}

lowering lv_begin(const pass_context *context, vector_dialect dialect)
{
    ir_module *m = context->m;
    lowering c = {.m = m,
                  .settings = context->settings,
                  .arena = arena_make(m->pool),
                  .scratch = arena_make(m->pool),
                  .dialect = dialect};
    declare_usual_types(&c);
    return c;
}

void lv_remove_extension(lowering *c, const char *name, const char *glsl_name)
{
    ir_remove_extension(c->m, name);
    IR_EACH_SAFE(inst, &c->m->sections[IR_SOURCES])
        if (inst->op == SpvOpSourceExtension && strcmp(ir_string(inst, 0), glsl_name) == 0)
            ir_remove(c->m, inst);
}

void lv_end(lowering *c)
{
    arena_release(&c->scratch);
    arena_release(&c->arena);
}

bool lv_prepare(lowering *c)
{
    declare_usual_types(c); /* Rewriting pointers deletes those that are still unused. */
    if (c->dialect == VECTORS_STAY)
        return true;
    lv_pack_arrays(c);
    return lv_demote_constants(c);
}

static bool involves_vector(const ir_module *m, const ir_inst *inst)
{
    IR_EACH_ID_OPERAND(i, inst)
        if (lv_is_vector(m, inst->ops[i]))
            return true;
    return lv_is_vector_type(m, inst->type) || ir_is_replicate(inst);
}

ir_inst_vec lv_collect(lowering *c, bool (*is_own)(const ir_inst *inst))
{
    ir_inst_vec found = {0};
    IR_EACH_IN_CODE(inst, c->m)
        if ((is_own && is_own(inst)) || (c->dialect != VECTORS_STAY && involves_vector(c->m, inst)))
            VEC_PUSH(&c->arena, &found, inst);
    return found;
}

void lv_aim_at(lowering *c, ir_inst *inst)
{
    arena_reset(&c->scratch);
    c->inst = inst;
    c->b = ir_before(c->m, inst);
    c->last_product.block = NULL;
}

/* Backward, so that splitting a block moves little, and operands are still as the front end wrote them. */
bool lv_lower_all(lowering *c, ir_inst_vec insts, bool (*lower)(lowering *c))
{
    ir_module *m = c->m;
    c->first_new_id = m->bound;
    while (insts.count) {
        ir_inst *inst = VEC_POP(&insts);
        if (ir_is_removed(inst))
            continue;
        lv_aim_at(c, inst);
        if (!lower(c))
            return false;
        m->rewrites += ir_is_removed(inst);
    }
    if (c->dialect != VECTORS_STAY) {
        lv_expand_replicated_constants(c);
        lv_lower_types(c);
        ir_remove_capability(m, SpvCapabilityReplicatedCompositesEXT);
        ir_remove_extension(m, "SPV_EXT_replicated_composites");
    }
    IR_EACH_FUNCTION(function, m)
        ir_hoist_debug_definition(m, function);
    return true;
}
