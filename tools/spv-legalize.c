/* The command line. Flags that the library knows come from its table; those below are about files. */
#include "common/escape.h"
#include "common/files.h"
#include "legalize/batch.h"
#include "legalize/file.h"

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

/* What getopt_long returns for a flag with no letter. Flag `i` of the library is LIBRARY_FLAG + i. */
enum { OUT_DIR = 256, CHECK, REPORT, LIST_PASSES, VERSION, LIBRARY_FLAG };

static const struct option own_flags[] = {
    {"output", required_argument, NULL, 'o'},
    {"out-dir", required_argument, NULL, OUT_DIR},
    {"jobs", required_argument, NULL, 'j'},
    {"check", no_argument, NULL, CHECK},
    {"report", optional_argument, NULL, REPORT},
    {"list-passes", no_argument, NULL, LIST_PASSES},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, VERSION},
};

static const char usage[] =
    "Usage: " PROGRAM " [options] in.spv -o out.spv\n"
    "       " PROGRAM " [options] [-j N] --out-dir DIR INPUT...\n"
    "\n"
    "Turns the SPIR-V that compilers emit into a valid module that computes the same thing.\n"
    "The input is a binary or assembly text; '-' is standard input or output.\n"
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
    "  --list-passes                     name the passes, steps and groups\n"
    "  -h, --help                        show this help\n"
    "  --version                         show the version\n"
    "\n";

static void print_help(void)
{
    fputs(usage, stdout);
    const spvl_info *flag;
    for (size_t i = 0; (flag = spvl_option_info(i)); i++) {
        int width = printf("  --%s%s%s", flag->name, flag->value ? "=" : "", flag->value ? flag->value : "");
        printf("%*s%s\n", width < 35 ? 36 - width : 1, "", flag->summary);
    }
}

static void print_passes(void)
{
    const spvl_info *pass;
    for (size_t i = 0; (pass = spvl_pass_info(i)); i++) {
        const char *group = spvl_pass_group(i);
        printf("%-25s%-15s%s%s\n", pass->name, group ? group : "-", pass->summary,
               spvl_pass_is_default(i) ? "" : " (on request)");
    }
}

typedef enum { PARSE_ON, PARSE_DONE, PARSE_WRONG } parse_state;

__attribute__((format(printf, 1, 2))) static parse_state wrong_usage(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vprint_error(stderr, PROGRAM, format, args);
    va_end(args);
    fputs("Try '" PROGRAM " --help'.\n", stderr);
    return PARSE_WRONG;
}

static parse_state set_option(command *c, const char *name, const char *value)
{
    if (spvl_options_set(c->options, name, value) == SPVL_OK)
        return PARSE_ON;
    return wrong_usage("%s", spvl_options_error(c->options));
}

static parse_state set_path(const char **path, const char *flag, const char *value)
{
    if (*path || !*value)
        return wrong_usage(*path ? "%s is given twice" : "%s is empty", flag);
    *path = value;
    return PARSE_ON;
}

static parse_state set_jobs(command *c, const char *value)
{
    char *end;
    c->jobs = strtol(value, &end, 10);
    return c->jobs > 0 && !*end ? PARSE_ON : wrong_usage("-j takes a positive number, not '%s'", value);
}

static parse_state set_report(command *c, const char *value)
{
    if (value && strcmp(value, "text") != 0 && strcmp(value, "json") != 0)
        return wrong_usage("--report takes text or json, not '%s'", value);
    c->report = value && strcmp(value, "json") == 0 ? REPORT_JSON : REPORT_TEXT;
    return PARSE_ON;
}

/* `argument` is the last one that getopt_long finished with. */
static parse_state take_flag(command *c, int flag, const char *argument)
{
    switch (flag) {
    case 'o':
        return set_path(&c->output, "-o", optarg);
    case OUT_DIR:
        return set_path(&c->out_dir, "--out-dir", optarg);
    case 'j':
        return set_jobs(c, optarg);
    case CHECK:
        c->check = true;
        return PARSE_ON;
    case REPORT:
        return set_report(c, optarg);
    case 'O':
        if (optarg && strcmp(optarg, "s") != 0)
            return wrong_usage("there is no option -O%s; use -O or -Os", optarg);
        return set_option(c, "optimize", NULL);
    case 'S':
        return set_option(c, "assembly", NULL);
    case LIST_PASSES:
        print_passes();
        return PARSE_DONE;
    case 'h':
        print_help();
        return PARSE_DONE;
    case VERSION:
        printf(PROGRAM " %s\nvalidating with SPIRV-Tools %s\n", spvl_version(), spvl_validator_version());
        return PARSE_DONE;
    case ':':
        return wrong_usage("%s needs a value", argument);
    case '?':
        if (optopt >= OUT_DIR)
            return wrong_usage("%.*s takes no value", (int)strcspn(argument, "="), argument);
        if (optopt)
            return wrong_usage("there is no option -%c", optopt);
        return wrong_usage("there is no option %s", argument);
    default:
        return set_option(c, spvl_option_info((size_t)(flag - LIBRARY_FLAG))->name, optarg);
    }
}

static struct option *make_flag_table(void)
{
    size_t own = sizeof own_flags / sizeof *own_flags, count = 0;
    while (spvl_option_info(count))
        count++;
    struct option *table = calloc(own + count + 1, sizeof *table);
    if (!table)
        return NULL;
    memcpy(table, own_flags, sizeof own_flags);
    for (size_t i = 0; i < count; i++) {
        const spvl_info *info = spvl_option_info(i);
        table[own + i] = (struct option){info->name, info->value ? required_argument : no_argument, NULL,
                                         LIBRARY_FLAG + (int)i};
    }
    return table;
}

static parse_state check_files(const command *c)
{
    if (c->input_count == 0)
        return wrong_usage("there is no input; use - for standard input");
    if (c->output && c->out_dir)
        return wrong_usage("-o is for one file and --out-dir for a batch: give only one of them");
    if (c->output && c->input_count > 1)
        return wrong_usage("-o takes one input, but there are %d; use --out-dir", c->input_count);
    if (!c->output && !c->out_dir && !c->check)
        return wrong_usage("there is no output; use -o FILE, -o -, --out-dir DIR or --check");
    for (int i = 0; c->out_dir && i < c->input_count; i++)
        if (strcmp(c->inputs[i], "-") == 0)
            return wrong_usage("standard input has no name to keep in --out-dir; use -o");
    return PARSE_ON;
}

static parse_state parse(command *c, const struct option *table, int argc, char **argv)
{
    for (int flag; (flag = getopt_long(argc, argv, ":o:j:O::Sh", table, NULL)) != -1;) {
        parse_state state = take_flag(c, flag, argv[optind - 1]);
        if (state != PARSE_ON)
            return state;
    }
    c->inputs = argv + optind;
    c->input_count = argc - optind;
    return check_files(c);
}

static exit_status run(command *c, const struct option *table, int argc, char **argv)
{
    parse_state state = parse(c, table, argc, argv);
    if (state != PARSE_ON)
        return state == PARSE_DONE ? EXIT_DONE : EXIT_USAGE;
    if (c->output)
        return legalize_file(c, c->inputs[0], c->output, stdout, stderr);
    return run_batch(c);
}

int main(int argc, char **argv)
{
    guard_writes();
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ); /* Whole lines, among those of a parallel build. */
    command c = {.options = spvl_options_create()};
    struct option *table = make_flag_table();
    exit_status status = EXIT_FAILED;
    if (c.options && table)
        status = run(&c, table, argc, argv);
    else
        print_error(stderr, PROGRAM, "out of memory");
    if (fflush(stdout) != 0 || ferror(stdout)) {
        print_error(stderr, PROGRAM, "cannot write to standard output: %s", strerror(errno));
        status = EXIT_FAILED;
    }
    free(table);
    spvl_options_destroy(c.options);
    return (int)status;
}
