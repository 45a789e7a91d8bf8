/* The files of a batch, and where each goes. */
#ifndef SPVL_TOOLS_PLAN_H
#define SPVL_TOOLS_PLAN_H

#include "legalize/command.h"

typedef struct {
    char *input;
    char *output;  /* NULL under --check with no --out-dir. */
    char *problem; /* Why it cannot be tried, or NULL. */
} plan_item;

typedef struct {
    plan_item *items; /* In the order of the arguments; a folder's by name. */
    size_t count, capacity;
} plan;

/* Expands folders and list files. Ends the program if memory runs out: nothing has been written yet. */
plan make_plan(const command *c);
/* Makes the outputs' folders, and refuses those that a link would lead out of `out_dir`. */
void prepare_outputs(plan *p, const char *out_dir);
void free_plan(plan *p);

#endif
