/* What --help and --list-passes print. */
#pragma once

void print_help(void);
void print_passes(void);
