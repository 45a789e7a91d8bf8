/* Retypes a Workgroup variable so that a vector can be stored into part of one of its numbers.
 *
 * Workgroup memory has no second view, and only a 32-bit integer can be changed in part, by atomics. So f32
 * becomes u32, a 64-bit number two of them, and a 16-bit number two bytes. The variable keeps its shape, so
 * access chains keep their indices, and the shader's own loads and stores convert. */
#include "analysis/origin.h"
#include "lower/coopvec/steps.h"
#include "lower/coopvec/view.h"

enum { MAX_CONVERTED_PARTS = 16384 };

typedef struct {
    lowering *c;
    ir_id from, to; /* The number, and the scalar or vector that takes its place. */
    map types;
    uint32_t parts; /* Made so far for one load or store. */
} retyping;

static ir_id retype(retyping *r, ir_id type);

static ir_id retype_composite(retyping *r, const ir_inst *def)
{
    ir_module *m = r->c->m;
    uint32_t *ops = arena_copy(&r->c->scratch, def->ops, def->count, sizeof *ops);
    bool is_changed = false;
    for (uint32_t i = 0; i < (def->op == SpvOpTypeStruct ? def->count : 1); i++) {
        ops[i] = retype(r, ops[i]);
        is_changed |= ops[i] != def->ops[i];
    }
    if (!is_changed)
        return def->id;
    if (def->op == SpvOpTypeMatrix || (def->op == SpvOpTypeVector && r->to != r->c->u32))
        return ir_type_array(m, ops[0], ir_const_u32(m, ops[1]));
    return ir_intern(m, (SpvOp)def->op, 0, ops, def->count);
}

static ir_id retype(retyping *r, ir_id type)
{
    const ir_inst *def = ir_def(r->c->m, type);
    if (def->op != SpvOpTypeStruct && def->op != SpvOpTypeArray && def->op != SpvOpTypeVector &&
        def->op != SpvOpTypeMatrix)
        return type == r->from ? r->to : type;
    ir_id result = map_get(&r->types, type);
    if (!result) {
        result = retype_composite(r, def);
        map_put(&r->c->scratch, &r->types, type, result);
    }
    return result;
}

/* Either way between a type and its retyped form. 0 where there are too many parts to list. */
static ir_id convert(retyping *r, ir_id value, ir_id type)
{
    lowering *c = r->c;
    ir_id own = ir_type_of(c->m, value);
    if (own == type || own == r->from || type == r->from)
        return lv_bitcast(c, type, value);
    uint32_t count = ir_member_count(c->m, type);
    if (count == 0 || count > MAX_CONVERTED_PARTS - r->parts)
        return 0;
    r->parts += count;
    ir_id *parts = ARENA_ARRAY(&c->scratch, ir_id, count);
    for (uint32_t i = 0; i < count; i++) {
        parts[i] = convert(r, lv_extract(c, value, i), ir_member_type(c->m, type, i));
        if (!parts[i])
            return 0;
    }
    return ir_emit(&c->b, SpvOpCompositeConstruct, type, parts, count);
}

static bool convert_access(retyping *r, ir_inst *access)
{
    lowering *c = r->c;
    ir_id stored_type = ir_pointee_of(c->m, ir_pointer(access));
    c->b = ir_before(c->m, access);
    r->parts = 0;
    if (access->op == SpvOpStore) {
        ir_id value = convert(r, ir_stored_value(access), stored_type);
        if (value)
            ir_set_operand(c->m, access, IR_STORED_VALUE, value);
        return value;
    }
    ir_id value =
        convert(r, ir_emit(&c->b, SpvOpLoad, stored_type, access->ops, access->count), access->type);
    if (value)
        ir_rewrite(c->m, access, SpvOpCopyObject, access->type, &value, 1);
    return value;
}

/* Says whether the pointer's type changed. */
static bool retype_pointer(retyping *r, ir_inst *pointer)
{
    ir_module *m = r->c->m;
    ir_id pointee = ir_pointee(m, pointer->type);
    ir_id retyped = retype(r, pointee);
    if (retyped != pointee)
        ir_set_type(m, pointer, ir_type_pointer(m, SpvStorageClassWorkgroup, retyped));
    return retyped != pointee;
}

static bool retype_user(retyping *r, ir_inst *user, ir_id pointer, ir_inst_vec *pointers)
{
    if (ir_is_access_chain(user) || user->op == SpvOpCopyObject) {
        if (retype_pointer(r, user))
            VEC_PUSH(&r->c->scratch, pointers, user);
        return true;
    }
    if ((user->op == SpvOpLoad || user->op == SpvOpStore) && ir_pointer(user) == pointer)
        return convert_access(r, user);
    return user->op == SpvOpCooperativeVectorLoadNV || user->op == SpvOpCooperativeVectorStoreNV ||
           user->op == SpvOpEntryPoint || ir_is_debug(r->c->m, user);
}

static bool refuse_retyping(lowering *c, const ir_inst *obstacle)
{
    LV_REFUSE(c,
              "this store can end inside an element of a Workgroup array, which cannot be given a narrower "
              "type");
    if (obstacle)
        ir_error_note(c->m, obstacle, "this needs the declared type");
    return diag_hint(c->m->diag, "declare the array as uint, or with the vector's component type");
}

static bool retype_variable(retyping *r, ir_inst *variable)
{
    lowering *c = r->c;
    retype_pointer(r, variable);
    if (variable->count > 1)
        ir_set_operand(c->m, variable, IR_INITIALIZER, ir_const_null(c->m, ir_pointee(c->m, variable->type)));
    ir_inst_vec pointers = {0};
    VEC_PUSH(&c->scratch, &pointers, variable);
    VEC_EACH(i, &pointers) {
        ir_inst_vec users = ir_users(c->m, &c->scratch, pointers.items[i]->id);
        VEC_EACH(k, &users) {
            if (!retype_user(r, users.items[k], pointers.items[i]->id, &pointers))
                return refuse_retyping(c, users.items[k]);
        }
    }
    return true;
}

bool cv_prepare_workgroup_store(lowering *c)
{
    ir_module *m = c->m;
    ir_id pointer = ir_pointer(c->inst);
    ir_id type = ir_type_of(m, ir_stored_vector(c->inst));
    ir_id unit = view_unit_of(m, ir_pointee_of(m, pointer));
    if (!unit || !lv_is_vector_type(m, type) || !view_is_declared(m, pointer))
        return true;
    quantity size = quantity_times(quantity_length(m, type), ir_width(m, type) / 8);
    uint32_t grain = lv_min(quantity_alignment(size), cv_operand_alignment(c, ir_vector_offset(c->inst)));
    uint32_t width = ir_width(m, unit);
    if (8 * grain >= width || (width == 32 && ir_op_of(m, unit) == SpvOpTypeInt))
        return true;

    ir_inst *root = origin_root(m, pointer);
    if (root->op != SpvOpVariable)
        return refuse_retyping(c, root);
    if (width == 16 && !target_may_use(m, c->settings, SpvCapabilityInt8))
        return refuse_retyping(c, NULL);
    if (width == 16)
        ir_add_capability(m, SpvCapabilityInt8);
    ir_id part = width == 16 ? ir_type_int(m, 8, false) : c->u32;
    retyping r = {.c = c, .from = unit, .to = ir_type_vector(m, part, width == 32 ? 1 : 2)};
    return retype_variable(&r, root);
}
