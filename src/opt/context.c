#include "opt/context.h"

#include "ir/features.h"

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
            o->rounds_to_zero = o->has_float_controls = true;
            break;
        case SpvExecutionModeDenormPreserve:
        case SpvExecutionModeDenormFlushToZero:
        case SpvExecutionModeSignedZeroInfNanPreserve:
        case SpvExecutionModeFPFastMathDefault:
            o->has_float_controls = true;
            break;
        default:
            break;
        }
    }
    if (ir_has_capability(o->m, SpvCapabilityFunctionFloatControlINTEL))
        o->rounds_to_zero = o->has_float_controls = true;
}

static opt_decor decor_of(const ir_inst *note)
{
    switch (ir_decoration_in(note)) {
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

optimizer optimizer_make(ir_module *m, const ir_settings *settings)
{
    optimizer o = {.m = m, .settings = settings, .scratch = arena_make(m->pool)};
    o.is_structured = ir_has_capability(m, SpvCapabilityShader);
    o.workgroup_aliases = ir_has_capability(m, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR);
    read_execution_modes(&o);
    IR_EACH(note, &m->sections[IR_DECORATIONS])
        o.has_coherent |= decor_of(note) == DECOR_COHERENT;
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

static uint32_t type_facts(optimizer *o, ir_id type);

static uint32_t struct_facts(optimizer *o, const ir_inst *type)
{
    uint32_t facts = 0;
    for (uint32_t i = 0; i < type->count; i++)
        facts |= type_facts(o, type->ops[i]);
    if (opt_decorations(o, type->id) & DECOR_COHERENT)
        facts |= TYPE_IS_COHERENT;
    if (ir_find_decoration(o->m, type->id, SpvDecorationBufferBlock))
        facts |= TYPE_IS_BUFFER;
    return facts;
}

static uint32_t find_type_facts(optimizer *o, const ir_inst *type)
{
    ir_module *m = o->m;
    uint32_t width = ir_word(type, 0);
    switch (type->op) {
    case SpvOpTypeBool:
        return 0;
    case SpvOpTypeInt:
        if (width >= 32)
            return 0;
        return ir_has_capability(m, width == 8 ? SpvCapabilityInt8 : SpvCapabilityInt16) ? 0
                                                                                         : TYPE_IS_STORAGE;
    case SpvOpTypeFloat:
        if (type->count > 1) /* bfloat16 and FP8, which few instructions take. */
            return TYPE_IS_STORAGE;
        return width >= 32 || ir_has_capability(m, SpvCapabilityFloat16) ? 0 : TYPE_IS_STORAGE;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeCooperativeMatrixKHR:
    case SpvOpTypeArray:
        return type_facts(o, type->ops[0]);
    case SpvOpTypeRuntimeArray:
        return type_facts(o, type->ops[0]) | TYPE_IS_OPAQUE;
    case SpvOpTypeStruct:
        return struct_facts(o, type);
    case SpvOpTypePointer:
        return ir_is_physical(m) || type->ops[0] == SpvStorageClassPhysicalStorageBuffer ? 0 : TYPE_IS_OPAQUE;
    default:
        return TYPE_IS_OPAQUE;
    }
}

static uint32_t type_facts(optimizer *o, ir_id type)
{
    uint32_t facts = id_table_get(&o->facts, type);
    if (!(facts & TYPE_IS_KNOWN)) {
        facts = find_type_facts(o, ir_def(o->m, type)) | TYPE_IS_KNOWN;
        id_table_put(o->m, &o->facts, type, facts);
    }
    return facts;
}

bool opt_type_has(optimizer *o, ir_id type, unsigned facts)
{
    return type_facts(o, type) & facts;
}

unsigned opt_decorations(const optimizer *o, ir_id id)
{
    unsigned set = 0;
    IR_EACH_NOTE(use, o->m, id)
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

void opt_replace(optimizer *o, ir_inst *inst, ir_id value)
{
    ir_module *m = o->m;
    if (opt_decorations(o, inst->id) & DECOR_NON_UNIFORM && ir_function_of(ir_def(m, value)) &&
        !(opt_decorations(o, value) & DECOR_NON_UNIFORM)) {
        if (opt_type_has(o, inst->type, TYPE_IS_OPAQUE)) { /* A copy of a pointer cannot be an argument. */
            ir_decorate(m, value, SpvDecorationNonUniform, NULL, 0);
        } else {
            ir_builder b = ir_after(m, inst);
            value = IR_EMIT(&b, SpvOpCopyObject, inst->type, value);
            ir_decorate(m, value, SpvDecorationNonUniform, NULL, 0);
        }
    }
    ir_replace(m, inst, value);
}

void opt_remove(optimizer *o, ir_inst *inst)
{
    if (o->has_debug_info && inst->id)
        ir_detach(o->m, inst->id);
    ir_remove(o->m, inst);
}

void opt_redirect(ir_module *m, ir_inst *branch, ir_id from, ir_id to)
{
    IR_EACH_ID_OPERAND(i, branch)
        if (branch->ops[i] == from)
            ir_set_operand(m, branch, i, to);
}

void opt_trim_interfaces(optimizer *o, uint32_t mark)
{
    IR_EACH(entry_point, &o->m->sections[IR_ENTRY_POINTS]) {

        u32_vec ops = {0};
        for (uint32_t i = 0, start = ir_interface_start(entry_point); i < entry_point->count; i++)
            if (i < start || opt_mark(o, entry_point->ops[i]) != mark)
                VEC_PUSH(&o->scratch, &ops, entry_point->ops[i]);
        if (ops.count != entry_point->count)
            ir_rewrite(o->m, entry_point, SpvOpEntryPoint, 0, ops.items, ops.count);
    }
}

ir_id opt_add_local(optimizer *o, ir_function *function, ir_id pointee)
{
    ir_id variable = ir_add_local(o->m, function, pointee);
    if (ir_storage_of(o->m, ir_without_arrays(o->m, pointee)) == SpvStorageClassPhysicalStorageBuffer)
        ir_decorate(o->m, variable, SpvDecorationAliasedPointer, NULL, 0);
    return variable;
}
