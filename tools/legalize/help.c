#include "legalize/help.h"

#include "legalize/command.h"

#include <stdio.h>

static const char usage[] =
    "Usage: " PROGRAM " [options] in.spv -o out.spv\n"
    "       " PROGRAM " [options] [-j N] --out-dir DIR INPUT...\n"
    "\n"
    "Turns the SPIR-V that compilers emit into a valid module that computes the same thing.\n"
    "The input is a binary or assembly text; '-' is standard input or output, and so is no input at all.\n"
    "In a batch, an INPUT is a file, a folder of .spv files, or @FILE with one of those on each line.\n"
    "Exit status: 0 done, 1 failed, 2 wrong usage, 3 --check found something to change.\n"
    "\n"
    "  -o, --output=FILE                 where to write the module\n"
    "  --out-dir=DIR                     where to write a batch\n"
    "  -j, --jobs=N                      threads for a batch (default: one for each core)\n"
    "  --check                           write nothing, and say what would change\n"
    "  --report[=text|json]              show rewrites, times and capabilities on standard error\n"
    "  -O, -Os                           short for --optimize\n"
    "  -S                                short for --assembly\n"
    "  -Oconfig=FILE                     take more flags from a file\n"
    "  --time-report                     the same as --report\n"
    "  --list-passes                     name the passes, steps and groups\n"
    "  -h, --help                        show this help\n"
    "  --version                         show the version\n"
    "\n";

void print_help(void)
{
    fputs(usage, stdout);
    const spvl_info *flag;
    for (size_t i = 0; (flag = spvl_option_info(i)); i++) {
        bool is_optional = flag->value && *flag->value == '[';
        int width = printf("  --%s%s%s", flag->name,
                           is_optional   ? "[="
                           : flag->value ? "="
                                         : "",
                           flag->value ? flag->value + is_optional : "");
        printf("%*s%s\n", width < 35 ? 36 - width : 1, "", flag->summary);
    }
}

void print_passes(void)
{
    const spvl_info *pass;
    for (size_t i = 0; (pass = spvl_pass_info(i)); i++) {
        const char *group = spvl_pass_group(i);
        printf("%-35s%-15s%s%s\n", pass->name, group ? group : "-", pass->summary,
               spvl_pass_is_default(i) ? "" : " (on request)");
    }
}
