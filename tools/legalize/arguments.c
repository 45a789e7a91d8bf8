/* Flags that the library knows come from its table; those below are about files. They are written as for
 * getopt_long. */
#include "legalize/arguments.h"

#include "common/escape.h"
#include "common/files.h"
#include "legalize/abbreviations.h"
#include "legalize/help.h"
#include "platform/process.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static const spvl_info own_flags[] = {
    {"output", "FILE", NULL},    {"out-dir", "DIR", NULL},     {"jobs", "N", NULL},
    {"check", NULL, NULL},       {"report", "[FORMAT]", NULL}, {"time-report", NULL, NULL},
    {"list-passes", NULL, NULL}, {"help", NULL, NULL},         {"version", NULL, NULL},
};

typedef struct {
    command *command;
    char **arguments;
    int count, next;
    const char *file; /* Of -Oconfig, if that is where they come from. */
} parser;

PRINTF_LIKE(1, 2) static parse_state wrong_usage(const char *format, ...)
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
    long jobs = strtol(value, &end, 10);
    c->jobs = (size_t)jobs;
    return jobs > 0 && !*end ? PARSE_ON : wrong_usage("-j takes a positive number, not '%s'", value);
}

static parse_state set_report(command *c, const char *value)
{
    if (value && strcmp(value, "text") != 0 && strcmp(value, "json") != 0)
        return wrong_usage("--report takes text or json, not '%s'", value);
    c->report = value && strcmp(value, "json") == 0 ? REPORT_JSON : REPORT_TEXT;
    return PARSE_ON;
}

static parse_state set_flag(command *c, const char *name, const char *value)
{
    if (strcmp(name, "output") == 0)
        return set_path(&c->output, "-o", value);
    if (strcmp(name, "out-dir") == 0)
        return set_path(&c->out_dir, "--out-dir", value);
    if (strcmp(name, "jobs") == 0)
        return set_jobs(c, value);
    if (strcmp(name, "report") == 0 || strcmp(name, "time-report") == 0)
        return set_report(c, value);
    if (strcmp(name, "check") == 0) {
        c->check = true;
        return PARSE_ON;
    }
    if (strcmp(name, "list-passes") == 0)
        print_passes();
    else if (strcmp(name, "help") == 0)
        print_help();
    else if (strcmp(name, "version") == 0)
        printf(PROGRAM " %s\nvalidating with SPIRV-Tools %s\n", spvl_version(), spvl_validator_version());
    else
        return set_option(c, name, value);
    return PARSE_DONE;
}

static const spvl_info *flag_named(const char *name)
{
    for (size_t i = 0; i < sizeof own_flags / sizeof *own_flags; i++)
        if (strcmp(name, own_flags[i].name) == 0)
            return &own_flags[i];
    const spvl_info *flag;
    for (size_t i = 0; (flag = spvl_option_info(i)) && strcmp(name, flag->name) != 0;)
        i++;
    return flag;
}

static parse_state take_long_flag(parser *p, char *name)
{
    char *value = strchr(name, '=');
    if (value)
        *value++ = 0;
    const char *first = name, *second = NULL;
    if (!flag_named(name))
        expand_abbreviation(name, &first, &second);
    if (second)
        return wrong_usage("--%s is ambiguous: it could be --%s or --%s", name, first, second);
    const spvl_info *flag = flag_named(first);
    if (!flag)
        return set_option(p->command, name, value); /* The library says why not. */
    if (value && !flag->value)
        return wrong_usage("--%s takes no value", name);
    bool needs_next = !value && flag->value && *flag->value != '[';
    if (needs_next && p->next == p->count)
        return wrong_usage("--%s needs a value", name);
    return set_flag(p->command, flag->name, needs_next ? p->arguments[p->next++] : value);
}

static parse_state take_config_file(parser *p, const char *path);

static parse_state take_letters(parser *p, const char *letters)
{
    while (*letters == 'S' && set_option(p->command, "assembly", NULL) == PARSE_ON)
        letters++;
    if (!*letters)
        return PARSE_ON;
    const char *rest = letters + 1;
    if (*letters == 'h')
        return set_flag(p->command, "help", NULL);
    if (*letters == 'O' && strncmp(rest, "config=", strlen("config=")) == 0)
        return take_config_file(p, rest + strlen("config="));
    if (*letters == 'O' && *rest && strcmp(rest, "s") != 0)
        return wrong_usage("there is no option -O%s; use -O or -Os", rest);
    if (*letters == 'O')
        return set_option(p->command, "optimize", NULL);
    if (*letters != 'o' && *letters != 'j')
        return wrong_usage("there is no option -%c", *letters);
    if (!*rest && p->next == p->count)
        return wrong_usage("-%c needs a value", *letters);
    return set_flag(p->command, *letters == 'o' ? "output" : "jobs", *rest ? rest : p->arguments[p->next++]);
}

/* Inputs move to the front of the arguments. */
static parse_state take_arguments(parser *p)
{
    parse_state state = PARSE_ON;
    for (bool has_flags = true; state == PARSE_ON && p->next < p->count;) {
        char *argument = p->arguments[p->next++];
        bool is_flag = has_flags && argument[0] == '-' && argument[1];
        if (!is_flag && p->file)
            state = wrong_usage("%s may hold only flags, but has '%s'", p->file, argument);
        else if (!is_flag)
            p->arguments[p->command->input_count++] = argument;
        else if (strcmp(argument, "--") == 0)
            has_flags = false;
        else
            state = argument[1] == '-' ? take_long_flag(p, argument + 2) : take_letters(p, argument + 1);
    }
    return state;
}

/* Cuts the text into words, in place. Quotes keep blanks in a word, and # starts a comment. */
static int split_words(char *text, char **words)
{
    static const char blanks[] = " \t\r\n";
    int count = 0;
    for (char *at = text; *(at += strspn(at, blanks));) {
        if (*at == '#') {
            at += strcspn(at, "\r\n");
            continue;
        }
        char *end = words[count++] = at;
        for (char quote = 0; *at && (quote || !strchr(blanks, *at)); at++) {
            if (quote ? *at == quote : *at == '"' || *at == '\'')
                quote = (char)(quote ? 0 : *at);
            else
                *end++ = *at;
        }
        at += *at != 0;
        *end = 0;
    }
    return count;
}

static parse_state take_config_file(parser *p, const char *path)
{
    enum { LARGEST_FILE = 1 << 20 };
    if (p->file)
        return wrong_usage("%s cannot name another file with -Oconfig", p->file);
    file_data data;
    int error = read_text_file(path, LARGEST_FILE, &data);
    if (error == EILSEQ)
        return wrong_usage("%s is not UTF-8 text; it may be UTF-16", path);
    if (error)
        return wrong_usage("cannot read %s: %s", path, error_text(error));
    const char *output = p->command->output, *out_dir = p->command->out_dir;
    parser inner = {
        .command = p->command, .arguments = (char **)calloc(data.size + 1, sizeof(char *)), .file = path};
    parse_state state;
    if (!inner.arguments) {
        state = wrong_usage("out of memory for %s", path);
    } else {
        inner.count = split_words(data.bytes, inner.arguments);
        state = take_arguments(&inner);
    }
    if (state == PARSE_ON && (output != p->command->output || out_dir != p->command->out_dir))
        state = wrong_usage("%s cannot name the output", path);
    free((void *)inner.arguments);
    free(data.bytes);
    return state;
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

parse_state parse_arguments(command *c, char **arguments, int count)
{
    static char dash[] = "-", *standard_input = dash;
    c->inputs = arguments;
    parse_state state = take_arguments(&(parser){.command = c, .arguments = arguments, .count = count});
    if (state != PARSE_ON)
        return state;
    if (!c->input_count && !c->out_dir && (c->output || c->check) && !is_terminal(stdin)) {
        c->inputs = &standard_input;
        c->input_count = 1;
    }
    return check_files(c);
}
