/* Emits instructions at a cursor.
 *
 * C leaves the order of a call's arguments open, and the output must not depend on the compiler: so among the
 * arguments of one call, at most one may itself emit, or ask for a type or constant. */
#pragma once

#include "ir/edit.h"

typedef struct {
    ir_module *m;
    ir_block *block;
    ir_inst *before; /* NULL: at the end of the block. */
    bool is_relaxed; /* The numbers that it emits get RelaxedPrecision. */
} ir_builder;

/* Before a terminator means before its merge instruction too. */
ir_builder ir_before(ir_module *m, ir_inst *inst);
/* After a parameter, phi or variable means after all of them. */
ir_builder ir_after(ir_module *m, ir_inst *inst);
ir_builder ir_at_end(ir_module *m, ir_block *block);
/* Before the instruction, for code that takes over its work: at the precision of the value `like`. */
ir_builder ir_before_like(ir_module *m, ir_inst *inst, ir_id like);

/* Gives the instruction a new id if its opcode has a result, and returns that or 0. `type` is 0 for none. */
ir_id ir_emit(ir_builder *b, SpvOp op, ir_id type, const uint32_t *ops, uint32_t count);
#define IR_EMIT(b, op, type, ...) ir_emit((b), (op), (type), WORDS(__VA_ARGS__))
/* An instruction of GLSL.std.450, which is imported if need be. */
ir_id ir_emit_glsl(ir_builder *b, enum GLSLstd450 op, ir_id type, const uint32_t *ops, uint32_t count);

ir_id ir_load(ir_builder *b, ir_id pointer);
void ir_store(ir_builder *b, ir_id pointer, ir_id value);
/* These work out the result's type. With no indices they return their first argument. */
ir_id ir_access_chain(ir_builder *b, ir_id base, const ir_id *indices, uint32_t count);
ir_id ir_extract(ir_builder *b, ir_id composite, const uint32_t *indices, uint32_t count);
/* From one value for each member. In a kernel by inserts, since llvm-spirv 15 constructs only from constants.
 */
ir_id ir_construct(ir_builder *b, ir_id type, const ir_id *members, uint32_t count);
/* OpSelect with a scalar condition, for a scalar, a vector or a struct of them, in any version of SPIR-V. */
ir_id ir_select(ir_builder *b, ir_id condition, ir_id if_true, ir_id if_false);
/* The scalar condition as an OpSelect of that scalar or vector type takes it in the module's version. */
ir_id ir_condition_for(ir_builder *b, ir_id condition, ir_id type);

/* A Function variable, at the top of the entry block. */
ir_id ir_add_local(ir_module *m, ir_function *function, ir_id pointee);
/* The interfaces of the entry points that use it are updated after the pass: see transform/interface.h. */
ir_id ir_add_global(ir_module *m, SpvStorageClass storage, ir_id pointee);

/* Structured control flow in the middle of a block. Both need a cursor with a `before`, or at the end of a
 * block that has no terminator yet. They handle loop headers, and leave the cursor after the construct. */

typedef struct {
    ir_block *header, *merge;
    ir_inst *resume;
    ir_inst *branch;
    u32_vec incoming; /* Pairs of a value and a label. */
    uint32_t arm;
} ir_choice;

/*     ir_begin_if(b, &c, condition);
 *     ...; ir_end_arm(b, &c, x);
 *     ...; ir_end_arm(b, &c, y);
 *     r = ir_end_choice(b, &c, type);
 *
 * The second arm of an if may be left out where no value is wanted. A switch has one arm for each of `cases`,
 * 32-bit literals in that order, and the last of them is the default too. Values are 0 for none. */
void ir_begin_if(ir_builder *b, ir_choice *choice, ir_id condition);
void ir_begin_switch(ir_builder *b, ir_choice *choice, ir_id selector, const uint32_t *cases, uint32_t count);
void ir_end_arm(ir_builder *b, ir_choice *choice, ir_id value);
/* Returns the phi of the arms' values, or 0 if `type` is 0. */
ir_id ir_end_choice(ir_builder *b, ir_choice *choice, ir_id type);

typedef struct {
    ir_block *entry, *header, *body, *next, *merge;
    ir_inst *resume;
} ir_loop;

/* A loop that tests at its end, so the body runs at least once and its values can be used after it:
 *
 *     ir_begin_loop(b, &l, SpvLoopControlDontUnrollMask);
 *     i = ir_loop_phi(b, &l, start);
 *     ...; ir_loop_next(b, i, i_plus_one);
 *     ir_end_loop(b, &l, again); */
void ir_begin_loop(ir_builder *b, ir_loop *loop, uint32_t control);
ir_id ir_loop_phi(ir_builder *b, ir_loop *loop, ir_id initial);
void ir_loop_next(ir_builder *b, ir_id phi, ir_id next);
void ir_end_loop(ir_builder *b, ir_loop *loop, ir_id again);
