/* Shared by the files that rewrite a module once its instances are known.
 *
 * A pointer of one class gets that class. Any other stays Generic, and so does every one in a struct, an
 * array or an escaping variable. Where the target lacks Generic, erase.c then turns those into integers. */
#pragma once

#include "lower/generic/analysis.h"

/* A flow_value in one instance, or a Generic constant. */
typedef struct {
    flow_value value;
    const instance *in;
    class_set classes, slot_classes;
    ir_id selector; /* Of a mixed pointer. It may be defined later. */
    ir_id shadow;   /* Of a shadowed one: the same place in the variable that holds the selectors. */
} pointer_facts;

typedef struct {
    generic_state *g;
    ir_module *m;
    arena *arena;
    bool keeps_generic;
    VEC(pointer_facts) facts;
    map index;               /* From an id to its index + 1 in `facts`. */
    map generic_results;     /* The functions that returned a Generic pointer. */
    map selector_outputs;    /* From a function that returns a mixed pointer to the parameter for its
                              * selector. */
    ir_inst_vec to_dispatch; /* Accesses through a mixed pointer. */
    ir_inst_vec copies;      /* Instructions that have become an OpCopyObject, and go last. */
} rewriter;

/* The type of what is really kept at the address. */
ir_id generic_stored_type(const rewriter *r, ir_id address);

/* ---- uses.c */

void generic_coerce_operands(rewriter *r, ir_inst *inst);
/* Call before any operand in the function has changed. */
void generic_coerce_integer_comparison(rewriter *r, ir_inst *inst);

/* ---- convert.c */

/* NULL if it has none. The pointer lasts until facts are next added. */
pointer_facts *generic_facts(const rewriter *r, ir_id id);
void generic_add_facts(rewriter *r, ir_id id, pointer_facts facts);
/* Whether the value was a Generic pointer in the input. */
bool generic_was_generic(const rewriter *r, ir_id id);
class_set generic_classes(const rewriter *r, ir_id pointer);
/* The pointer type that stands for `type` in a value with these classes. */
ir_id generic_type_for(const rewriter *r, class_set classes, ir_id type);
/* The same address, with another type. */
ir_id generic_convert(rewriter *r, ir_builder *b, ir_id pointer, ir_id type);
/* The same address, with the type that its classes call for. */
ir_id generic_concrete(rewriter *r, ir_builder *b, ir_id pointer);
/* A Generic null, with facts. */
ir_id generic_null(rewriter *r, ir_id type);
/* The integer type as wide as a pointer. */
ir_id generic_address_type(ir_module *m);

/* Replaces the instruction in the end: until then its id, and so its facts, stay in use. */
void generic_supersede(rewriter *r, ir_inst *inst, ir_id value);
/* Reports that `inst` needs to know the class of `pointer`. Returns false. */
bool generic_refuse(rewriter *r, const ir_inst *inst, ir_id pointer);

/* ---- erase.c */

void generic_erase(rewriter *r);

/* ---- constants.c */

/* A constant with a concrete class for a Generic one of a single class. */
ir_id generic_concrete_constant(rewriter *r, ir_id constant);

/* ---- selector.c */

/* Adds the parameters that carry selectors, and decides the ids of the selectors in the body. */
void generic_plan_selectors(rewriter *r, const instance *in);
/* Makes the instruction define, pass on or store the selectors of its pointers. Call before its operands
 * change. */
void generic_carry_selectors(rewriter *r, ir_inst *inst);
/* The instructions that ask which class a pointer has. */
void generic_lower_query(rewriter *r, ir_inst *inst);
/* Makes `inst` say whether two pointers are the same, or else whether they differ. Either may be null. */
void generic_compare(rewriter *r, ir_inst *inst, bool tests_equal, ir_id left, ir_id right);
/* Puts each of `to_dispatch` in a switch on its selector. */
void generic_dispatch(rewriter *r);
