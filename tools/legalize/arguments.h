/* From the command line to a command. */
#pragma once

#include "legalize/command.h"

typedef enum { PARSE_ON, PARSE_DONE, PARSE_WRONG } parse_state;

/* Prints what --help asks for, or what is wrong. It reorders `arguments`, to which the command then points.
 */
parse_state parse_arguments(command *c, char **arguments, int count);
