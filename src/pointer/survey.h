/* A bottom-up summary of each function's pointers, which tells the points-to analysis what it can skip. */
#pragma once

#include "analysis/calls.h"
#include "pointer/policy.h"

typedef struct {
    call_graph calls;
    /* Parameters that need their arguments' access paths, because something illegal is done with them here or
     * in a callee. The others can take a legal argument as it is. Holds other ids too. */
    bitset needs_path;
    bitset illegal;       /* The functions that have an illegal form, and their callers. */
    bitset holds_private; /* The functions that name a Private holder, and their callers. */

    bitset live; /* The functions that an entry point or an export reaches. */
    bool compares_pointers;
} survey;

/* An unused struct with leaves, or pointer to one. Vulkan forbids even those. */
bool survey_is_spare_type(const policy *p, const ir_inst *inst);
bool survey_finds_illegal(const policy *p);
survey survey_module(const policy *p, arena *a);
