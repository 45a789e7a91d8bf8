/* The parts of the coopvec pass, in the order in which coopvec.c calls them. False follows a diagnostic. */
#pragma once

#include "lower/coopvec/state.h"

/* workgroup.c: retypes the array that `c->inst` stores to, if the store can end inside one of its numbers. */
bool cv_prepare_workgroup_store(lowering *c);

/* fusion.c: whether `c->inst`, a vector store, was left for the multiply that makes its value. */
bool cv_fuse_store(lowering *c);

/* These replace `c->inst`. */
bool cv_lower_load(lowering *c);          /* transfer.c */
bool cv_lower_store(lowering *c);         /* transfer.c */
bool cv_lower_multiply(lowering *c);      /* multiply.c */
bool cv_lower_outer_product(lowering *c); /* training.c */
bool cv_lower_reduce_sum(lowering *c);    /* training.c */
