/* Types and constants: finding or making them, and reading them. */
#pragma once

#include "ir/operand_names.h"

/* The first type, constant or OpUndef with these words and no decoration; made if there is none.
 * Capabilities are the caller's business. */
ir_id ir_intern(ir_module *m, SpvOp op, ir_id type, const uint32_t *ops, uint32_t count);

/* Lets ir_intern find a global that was made or changed by other means. The edits call this. */
void ir_register_global(ir_module *m, const ir_inst *inst);

/* An OpDecorate, or an OpMemberDecorate, with at most one literal. */
typedef struct {
    uint32_t member; /* IR_NO_MEMBER for the whole. */
    SpvDecoration decoration;
    bool has_value;
    uint32_t value;
} ir_decoration;

#define IR_NO_MEMBER UINT32_MAX

/* The first type with these words and exactly these decorations, in any order; made if there is none. */
ir_id ir_intern_decorated(ir_module *m, SpvOp op, const uint32_t *ops, uint32_t count,
                          const ir_decoration *decorations, uint32_t decoration_count);

ir_id ir_type_void(ir_module *m);
ir_id ir_type_bool(ir_module *m);
ir_id ir_type_int(ir_module *m, uint32_t width, bool is_signed);
ir_id ir_type_u32(ir_module *m);
ir_id ir_type_float(ir_module *m, uint32_t width);
ir_id ir_type_vector(ir_module *m, ir_id component, uint32_t count); /* The component itself for 1. */
ir_id ir_type_array(ir_module *m, ir_id element, ir_id length);
ir_id ir_type_pointer(ir_module *m, SpvStorageClass storage, ir_id pointee);

ir_id ir_const_bool(ir_module *m, bool value);
ir_id ir_const_u32(ir_module *m, uint32_t value);
ir_id ir_const_f32(ir_module *m, float value);
/* Of an integer or float type, or a splat in a vector of one, from the low bits of `bits`. */
ir_id ir_const_bits(ir_module *m, ir_id type, uint64_t bits);
ir_id ir_const_null(ir_module *m, ir_id type);
ir_id ir_undef(ir_module *m, ir_id type);

/* Whether `id` is an OpConstant, OpConstantTrue, OpConstantFalse or scalar OpConstantNull, and its bits with
 * no sign extension. Specialization constants are not. */
bool ir_const_value(const ir_module *m, ir_id id, uint64_t *bits);
/* The same, where the bits fit in 32. */
bool ir_const_u32_value(const ir_module *m, ir_id id, uint32_t *value);

/* These take a type, and give 0 or false for a type of another kind. */

bool ir_is_pointer(const ir_module *m, ir_id type); /* Untyped ones too, whose pointee is 0. */
SpvStorageClass ir_storage_of(const ir_module *m, ir_id pointer_type); /* SpvStorageClassMax if no pointer. */
ir_id ir_pointee(const ir_module *m, ir_id pointer_type);
/* The component of a vector, cooperative or long ones included, or else the type itself. */
ir_id ir_scalar_type(const ir_module *m, ir_id type);
/* In bits, of a number or of a vector's component. */
uint32_t ir_width(const ir_module *m, ir_id type);
/* The type of member `index` of a struct, or of any element of another composite. */
ir_id ir_member_type(const ir_module *m, ir_id type, uint32_t index);
/* One step of an access chain, where `index` is an id. */
ir_id ir_indexed_type(const ir_module *m, ir_id type, ir_id index);
/* How many members or elements; 0 too where that is specialized, set at run time, or past 32 bits. */
uint32_t ir_member_count(const ir_module *m, ir_id type);
/* An image, sampler, sampled image or acceleration structure. */
bool ir_is_handle(const ir_module *m, ir_id type);
/* Of fixed length or not. */
bool ir_is_array(const ir_module *m, ir_id type);
/* The type inside all its arrays, or the type itself. */
ir_id ir_without_arrays(const ir_module *m, ir_id type);
/* Of an ordinary vector; 1 for any other type. */
uint32_t ir_component_count(const ir_module *m, ir_id type);
/* The bits in the whole of a number or of an ordinary vector of numbers. */
uint32_t ir_number_bits(const ir_module *m, ir_id type);
/* The type that literal indices lead to. */
ir_id ir_type_at(const ir_module *m, ir_id type, const uint32_t *path, uint32_t count);
/* The type that the indices of an OpCompositeExtract lead to, whichever it declares. */
ir_id ir_extracted_type(const ir_module *m, const ir_inst *extract);
/* The ordinary vector whose component an access chain of any typed kind points to. */
ir_id ir_indexed_vector(const ir_module *m, const ir_inst *chain);
/* Whether it has a result, and that is not void. */
bool ir_has_value(const ir_module *m, const ir_inst *inst);

static inline uint64_t ir_all_ones(uint32_t width)
{
    return width >= 64 ? UINT64_MAX : ((uint64_t)1 << width) - 1;
}

static inline bool ir_is_buffer_class(SpvStorageClass storage)
{
    return storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer ||
           storage == SpvStorageClassPhysicalStorageBuffer;
}

/* Memory that only its own invocation sees. */
static inline bool ir_is_private_class(SpvStorageClass storage)
{
    return storage == SpvStorageClassFunction || storage == SpvStorageClassPrivate;
}

/* These three take a value, and give what the above do of its type. */
static inline ir_id ir_pointee_of(const ir_module *m, ir_id pointer)
{
    return ir_pointee(m, ir_type_of(m, pointer));
}

static inline SpvStorageClass ir_storage_at(const ir_module *m, ir_id pointer)
{
    return ir_storage_of(m, ir_type_of(m, pointer));
}

static inline bool ir_points_to_private(const ir_module *m, ir_id pointer)
{
    return ir_is_private_class(ir_storage_at(m, pointer));
}
