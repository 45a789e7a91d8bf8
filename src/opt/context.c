#include "opt/context.h"

void id_table_put(ir_module *m, id_table *t, ir_id id, uint32_t value)
{
    if (id >= t->capacity) {
        uint64_t capacity = (uint64_t)id + id / 2 + 64;
        capacity = capacity < UINT32_MAX ? capacity : UINT32_MAX;
        t->slots = pool_grow(m->pool, t->slots, capacity, sizeof *t->slots);
        t->capacity = (uint32_t)capacity;
    }
    t->slots[id] = (struct id_slot){t->stamp, value};
}

static void read_execution_modes(optimizer *o)
{
    IR_EACH(mode, &o->m->sections[IR_EXECUTION_MODES]) {
        switch (ir_word(mode, 1)) {
        case SpvExecutionModeRoundingModeRTZ:
        case SpvExecutionModeRoundingModeRTPINTEL:
        case SpvExecutionModeRoundingModeRTNINTEL:
            o->keeps_rounding = o->keeps_identities = true;
            break;
        case SpvExecutionModeDenormPreserve:
        case SpvExecutionModeDenormFlushToZero:
        case SpvExecutionModeSignedZeroInfNanPreserve:
        case SpvExecutionModeFPFastMathDefault:
            o->keeps_identities = true;
            break;
        default:
            break;
        }
    }
    if (ir_has_capability(o->m, SpvCapabilityFunctionFloatControlINTEL))
        o->keeps_rounding = o->keeps_identities = true;
}

static opt_decor decor_of(const ir_inst *annotation)
{
    switch (ir_decoration_in(annotation)) {
    case SpvDecorationRelaxedPrecision:
        return DECOR_RELAXED;
    case SpvDecorationNoContraction:
        return DECOR_NO_CONTRACTION;
    case SpvDecorationNonUniform:
        return DECOR_NON_UNIFORM;
    case SpvDecorationNoSignedWrap:
    case SpvDecorationNoUnsignedWrap:
        return DECOR_NO_WRAP;
    case SpvDecorationCoherent:
    case SpvDecorationVolatile:
        return DECOR_COHERENT;
    default:
        return DECOR_OTHER;
    }
}

/* Such an output must get the same bits as in any shader with the same expression. Which of its operands are
 * known to be constant depends on the rest of the module, and so must make no difference. */
static bool makes_output_invariant(const ir_module *m, const ir_inst *annotation)
{
    return ir_decoration_in(annotation) == SpvDecorationInvariant &&
           ir_storage_at(m, annotation->ops[0]) != SpvStorageClassInput;
}

optimizer optimizer_make(ir_module *m, const pass_settings *settings)
{
    optimizer o = {.m = m, .settings = settings, .scratch = arena_make(m->pool)};
    o.is_structured = ir_has_capability(m, SpvCapabilityShader);
    o.workgroup_aliases = ir_has_capability(m, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR);
    read_execution_modes(&o);
    IR_EACH(annotation, &m->sections[IR_DECORATIONS]) {
        o.has_coherent |= decor_of(annotation) == DECOR_COHERENT;
        if (makes_output_invariant(m, annotation))
            o.keeps_rounding = o.keeps_identities = true;
    }
    IR_EACH(global, &m->sections[IR_GLOBALS])
        o.has_debug_info |= global->op == SpvOpExtInst && ir_is_debug_info(m, global);
    return o;
}

void optimizer_release(optimizer *o)
{
    arena_release(&o->scratch);
    pool_free(o->m->pool, o->marks.slots);
    pool_free(o->m->pool, o->facts.slots);
}

void opt_begin_step(optimizer *o)
{
    arena_reset(&o->scratch);
    o->marks.stamp++;
}

void opt_set_fact(optimizer *o, ir_id id, opt_fact fact, bool holds)
{
    uint32_t facts = id_table_get(&o->facts, id);
    id_table_put(o->m, &o->facts, id, holds ? facts | fact : facts & ~(uint32_t)fact);
}

unsigned opt_decorations(const optimizer *o, ir_id id)
{
    unsigned set = 0;
    IR_EACH_ANNOTATION(use, o->m, id)
        if (use->user->op != SpvOpName && use->user->op != SpvOpMemberName)
            set |= decor_of(use->user);
    return set;
}

const ir_inst *opt_peek(const optimizer *o, ir_id id)
{
    bool is_guarded = opt_decorations(o, id) & (DECOR_NON_UNIFORM | DECOR_COHERENT | DECOR_OTHER);
    return ir_def(o->m, is_guarded ? 0 : id);
}

bool opt_has_one_user(const optimizer *o, ir_id id)
{
    enum { MOST_USES_READ = 32 };
    const ir_inst *user = NULL;
    uint32_t seen = 0;
    IR_EACH_USE(use, o->m, id) {
        if (++seen > MOST_USES_READ)
            return false;
        if (o->has_debug_info && ir_is_debug_info(o->m, use->user))
            continue;
        if (user && user != use->user)
            return false;
        user = use->user;
    }
    return user;
}
