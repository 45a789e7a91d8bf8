/* Which pointers and handles the points-to analysis follows, and which forms of them the target lets stay. */
#pragma once

#include "ir/ir.h"

/* A *leaf* is a pointer or handle that the points-to analysis follows, and a *carrier* is a type with leaves:
 * one itself, or a struct or array of them. A *holder* is a Function or Private object of a carrier type.
 * Physical pointers, untyped ones, and variable pointers that may stay are plain values, and no leaves. */
typedef struct {
    ir_module *m;
    bool variable_buffers, variable_workgroup; /* Pointers of that class stay variable pointers. */
    bool passes_workgroup;                     /* A Workgroup variable may be an argument. */
    bool passes_descriptors; /* A handle, or a pointer to a descriptor, may be an argument. */
    bool plain_handles;
    bool forbids_private_atomics;
    uint32_t *leaves; /* By type. */
    uint32_t type_bound;
} policy;

enum {
    /* The elements of an array with more leaves than this share the leaves of one element. */
    POLICY_MAX_SPREAD_LEAVES = 64,
    POLICY_MAX_LEAVES = 4096,
};

/* Call after each change to the flags or to the module's types. Counts past POLICY_MAX_LEAVES are inexact. */
void policy_count_leaves(policy *p, arena *a);

static inline uint32_t policy_leaves(const policy *p, ir_id type)
{
    return type < p->type_bound ? p->leaves[type] : 0;
}

bool policy_is_leaf(const policy *p, ir_id type);
bool policy_is_holder(const policy *p, SpvStorageClass storage, ir_id pointee);
/* Whether each element of an array type has leaves of its own. */
bool policy_is_spread(const policy *p, ir_id array);
/* Where the leaves of a member or element start among those of a carrier. */
uint32_t policy_leaf_offset(const policy *p, ir_id type, uint32_t index);
/* Whether a parameter may have the type. */
bool policy_may_pass(const policy *p, ir_id type);
