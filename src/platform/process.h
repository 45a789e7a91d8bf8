/* A program's arguments, environment and terminal. On Windows, text is converted from and to UTF-8. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

/* Each tool defines this in place of main. The standard streams are binary by then, and writes are guarded
 * as platform/output.h says. */
int program_main(int argc, char **argv);

/* A copy from malloc, or NULL if the variable is not set or memory has run out. */
char *environment_value(const char *name);

bool is_terminal(FILE *stream);
/* Whether write_file would show its bytes on a terminal. */
bool is_terminal_output(const char *path);
