/* The tool's entry point. */
#include "common/escape.h"
#include "legalize/arguments.h"
#include "legalize/batch.h"
#include "legalize/file.h"
#include "platform/process.h"

#include <errno.h>
#include <string.h>

static exit_status run(command *c, int argc, char **argv)
{
    parse_state state = parse_arguments(c, argv + 1, argc - 1);
    if (state != PARSE_ON)
        return state == PARSE_DONE ? EXIT_DONE : EXIT_USAGE;
    if (!c->output)
        return run_batch(c);
    file_outcome outcome = legalize_file(c, c->inputs[0], c->output);
    return report_outcome(c, &outcome);
}

int program_main(int argc, char **argv)
{
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ); /* Whole lines, among those of a parallel build. */
    command c = {.options = spvl_options_create()};

    exit_status status = EXIT_FAILED;
    if (c.options)
        status = run(&c, argc, argv);
    else
        print_error(stderr, PROGRAM, "out of memory");
    if (fflush(stdout) != 0 || ferror(stdout)) {
        print_error(stderr, PROGRAM, "cannot write to standard output: %s", strerror(errno));
        status = EXIT_FAILED;
    }

    spvl_options_destroy(c.options);
    return (int)status;
}
