/* Memory as bytes, whatever array the shader declared.
 *
 * A buffer is reached through extra variables on its binding, a physical pointer through a cast, and
 * Workgroup memory through the declared elements. Each access is the widest that the offset's alignment
 * allows. */
#pragma once

#include "lower/coopvec/state.h"

enum { VIEW_NON_WRITABLE = 1, VIEW_ACCESS_QUALIFIERS = 3 };

/* The first VIEW_ACCESS_QUALIFIERS are those that tell two views of one buffer apart. */
static const SpvDecoration view_qualifiers[] = {SpvDecorationNonWritable, SpvDecorationCoherent,
                                                SpvDecorationVolatile, SpvDecorationAliased,
                                                SpvDecorationRestrict};

typedef enum { VIEW_VARIABLE, VIEW_PHYSICAL, VIEW_DECLARED } view_kind;

typedef struct {
    view_kind kind;
    SpvStorageClass storage;
    quantity start;      /* The instruction's offset. Add to this to make the `at` of the calls below. */
    ir_id far;           /* Of a 64-bit offset, the part that `start` does not hold. */
    uint32_t alignment;  /* Of the place from which `at` counts. */
    ir_id base;          /* The original variable, or for the other kinds the pointer to the array. */
    word_span operands;  /* The instruction's memory operands. */
    uint32_t qualifiers; /* Of the variable and the members on the way: a bit for each view_qualifier. */

    /* VIEW_VARIABLE */
    word_span descriptor; /* Indices into an array of descriptors. */
    bool non_uniform;
    quantity size; /* In bytes, of Workgroup memory. */

    ir_id unit; /* VIEW_DECLARED: the scalar type that the array is made of. */
} view;

/* From the pointer at ops[first] of the instruction being lowered, and the offset after it. */
bool view_open(lowering *c, uint32_t first, view *v);
/* For a multiply's matrix and bias, which the extension reads as NonWritable whatever their declaration, and
 * with no memory operands. That lets a GPU read them once for all lanes, into scalar registers. */
static inline void view_mark_constant(view *v)
{
    v->qualifiers |= VIEW_NON_WRITABLE;
}

/* A pointer to a `type` at a multiple of its size. For VIEW_DECLARED, `type` is the unit. */
ir_id view_pointer(lowering *c, const view *v, ir_id type, quantity at);

/* Whether a Workgroup array has no layout, so that only its declared elements can be accessed. */
bool view_is_declared(const ir_module *m, ir_id pointer);
/* The number that nested arrays and vectors are made of, or 0. */
ir_id view_unit_of(const ir_module *m, ir_id array_type);
/* How many of those are in the type, or 0 where that is not a small fixed count. */
uint32_t view_count_units(const ir_module *m, ir_id type);

/* These move up to WIDEST_ACCESS bytes, as little-endian u32 words. A read leaves anything in the bytes past
 * `size`, and goes no further than the last aligned word that it needs. A write changes no other byte. */
void view_read(lowering *c, const view *v, quantity at, uint32_t size, ir_id *words);
void view_write(lowering *c, const view *v, quantity at, uint32_t size, const ir_id *words);

/* What a cast of a physical pointer to numbers of 1 or 2 bytes needs: the validator takes it for arithmetic
 * on them. */
static inline SpvCapability view_cast_capability(uint32_t size, bool is_float)
{
    return is_float ? SpvCapabilityFloat16 : size == 2 ? SpvCapabilityInt16 : SpvCapabilityInt8;
}

/* Whether accesses of 1 or 2 bytes may be used; if so, declares what they need. */
bool view_enable_narrow(lowering *c, const view *v, uint32_t size, bool is_float);
/* How far the byte at `at` is from the start of its `unit`, in bits. */
quantity view_shift(lowering *c, quantity at, uint32_t unit);
/* A physical pointer or a 64-bit offset, as a vector of two u32. */
ir_id cv_address_halves(lowering *c, ir_id address);
