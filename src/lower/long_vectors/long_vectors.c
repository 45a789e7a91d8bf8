/* Replaces SPV_EXT_long_vector with arrays, under --avoid=LongVectorEXT. docs/passes/long-vectors.md is the
 * manual.
 *
 *   Before:  %t = OpTypeVector %float 6        After:  %t = OpTypeArray %float 6
 *            %y = OpFAdd %t %a %b                      %y = OpCompositeConstruct %t (%a.0 + %b.0) ...
 *
 * Requires:   storage classes are resolved, and cooperative vectors are lowered.
 * Guarantees: nothing of the extension remains, nor any replicated composite. Every byte of a buffer stays
 * where it was, and specialized lengths stay specializable. Leaves:     vectors of 2 to 4 components, and
 * with Vector16 those of 8 and 16. */
#include "long_vector/quantity.h"
#include "long_vector/steps.h"
#include "lower/long_vectors/steps.h"
#include "pointer/plain_types.h"

static bool is_ordinary_length(ir_module *m, uint32_t length)
{
    return (length >= 2 && length <= 4) ||
           ((length == 8 || length == 16) && ir_has_capability(m, SpvCapabilityVector16));
}

/* The extension has two ways to declare a vector. After this, the one with an id is for long vectors alone.
 */
static void sort_vector_type(ir_module *m, ir_inst *type)
{
    if (type->op == SpvOpTypeVector && !is_ordinary_length(m, ir_literal_length(type))) {
        ir_id length = ir_const_u32(m, ir_literal_length(type));
        ir_rewrite(m, type, SpvOpTypeCooperativeVectorNV, 0, WORDS(ir_element_type(type), length));
    } else if (type->op == SpvOpTypeCooperativeVectorNV) {
        quantity length = quantity_length(m, type->id);
        if (!length.id && is_ordinary_length(m, length.constant))
            ir_rewrite(m, type, SpvOpTypeVector, 0, WORDS(ir_element_type(type), length.constant));
    }
}

static void sort_vector_types(ir_module *m)
{
    IR_EACH(type, &m->sections[IR_GLOBALS])
        sort_vector_type(m, type);
    IR_EACH_SAFE(type, &m->sections[IR_GLOBALS]) {
        if (type->op != SpvOpTypeVector && type->op != SpvOpTypeFunction)
            continue;
        ir_id first = ir_intern(m, (SpvOp)type->op, 0, type->ops, type->count);
        if (first != type->id)
            ir_replace(m, type, first);
    }
}

/* Only the extension allows a vector to be constructed from one operand. */
static bool skip_trivial_construct(ir_module *m, ir_inst *inst)
{
    if (inst->op != SpvOpCompositeConstruct || inst->count != 1 ||
        ir_type_of(m, ir_source(inst)) != inst->type)
        return false;
    ir_rewrite(m, inst, SpvOpCopyObject, inst->type, WORDS(ir_source(inst)));
    return true;
}

/* Whether the vector type is part of something that has an explicit layout. */
static bool is_laid_out(const ir_module *m, ir_id type)
{
    IR_EACH_USE(use, m, type) {
        const ir_inst *user = use->user;
        if (user->op == SpvOpTypeStruct
                ? ir_find_member_decoration(m, user->id, 0, SpvDecorationOffset) != NULL
            : ir_is_array(m, user->id) ? ir_find_decoration(m, user->id, SpvDecorationArrayStride) != NULL
                                       : ir_storage_of(m, user->id) == SpvStorageClassPhysicalStorageBuffer)
            return true;
    }
    return false;
}

/* Returns whether any got one. */
static bool add_strides(ir_module *m)
{
    bool has_strides = false;
    IR_EACH(type, &m->sections[IR_GLOBALS]) {
        if (lv_is_vector_type(m, type->id) && is_laid_out(m, type->id)) {
            ir_decorate(m, type->id, SpvDecorationArrayStride, WORDS(ir_width(m, type->id) / 8));
            has_strides = true;
        }
    }
    return has_strides;
}

static void lower_module(pass_context *context, lowering *c)
{
    ir_module *m = c->m;
    sort_vector_types(m);
    ir_rewrite_insts(m, skip_trivial_construct);
    if (!lv_check_types(c) || !flatten_uniform_blocks(c))
        return;
    expand_geometry(c);
    lv_skip_temporaries(c);
    bool has_strides = add_strides(m);
    if (!lv_prepare(c) || !lv_lower_all(c, lv_collect(c, NULL), lv_lower_operation))
        return;
    ir_remove_capability(m, CAPABILITY_LONG_VECTOR);
    lv_remove_extension(c, "SPV_EXT_long_vector", "GL_EXT_long_vector");
    /* A vector has one type in a buffer and in a local, but an array may have a stride only in the first. */
    if (has_strides) {
        id_table_clear(&m->type_facts);
        make_types_plain(context);
    }
}

static void lower_long_vectors(pass_context *context)
{
    lowering c = lv_begin(context, VECTORS_LONG);
    lower_module(context, &c);
    lv_end(&c);
}

static bool must_go(const pass_context *c, SpvCapability capability)
{
    return target_avoids(c->settings, capability) && ir_has_capability(c->m, capability);
}

static bool applies(const pass_context *c)
{
    return (must_go(c, CAPABILITY_LONG_VECTOR) || must_go(c, SpvCapabilityReplicatedCompositesEXT)) &&
           !ir_has_capability(c->m, SpvCapabilityCooperativeVectorNV);
}

const pass pass_long_vectors = {
    {"long-vectors", NULL, "lowers SPV_EXT_long_vector to arrays, under --avoid=LongVectorEXT"},
    .applies = applies,
    .run = lower_long_vectors,
};
