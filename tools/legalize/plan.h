/* The files of a batch, and where each goes. */
#pragma once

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

/* Expands folders and list files. Ends the program if memory runs out. */
plan make_plan(const command *c);
void free_plan(plan *p);
