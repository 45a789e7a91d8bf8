/* Which members of a struct or an array its users take out of it. */
#pragma once

#include "opt/context.h"

typedef struct {
    ir_inst *extract;
    uint32_t member; /* Its number in `paths`. */
    uint32_t
        taken; /* How many of the extract's indices that path has. The rest lead into a vector or a matrix. */
} member_use;

/* Starts as `{.c = c, .type = type}`, and lives in `scratch`. */
typedef struct {
    pass_context *c;
    ir_id type;
    interner paths; /* The literal indices of each member, numbered from 1. */
    VEC(member_use) uses;
    ir_inst_vec between; /* The extracts and logical copies that only lead to those uses. */
    uint64_t scalars;    /* In all the members. */
} used_members;

/* Adds the uses of a value of the type. False if anything takes the value whole. */
bool find_used_members(used_members *used, ir_id value);

static inline uint32_t used_member_count(const used_members *used)
{
    return used->paths.spans.count;
}

static inline bool uses_only_part(const used_members *used)
{
    return used->scalars && used->scalars < count_scalars(used->c->m, used->type);
}

/* These count members from 0. */
ir_id used_member_type(const used_members *used, uint32_t i);
ir_id extract_used_member(ir_builder *b, const used_members *used, uint32_t i, ir_id whole);
/* Gives each use its member from `values`, and forgets the uses. Only debug information then uses the whole.
 */
void replace_used_members(used_members *used, const ir_id *values);
