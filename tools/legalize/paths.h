/* Building paths, and messages about them, while a batch is planned. Results come from malloc. If memory runs
 * out the program ends: nothing has been written yet. */
#pragma once

#include <stdbool.h>

/* Returns `memory`, unless it is NULL. */
void *checked(void *memory);
char *concat(const char *a, const char *b, const char *c);
char *duplicate(const char *text);
char *join(const char *folder, const char *name);
bool has_extension(const char *name, const char *extension);
