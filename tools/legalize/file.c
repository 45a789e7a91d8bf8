#include "legalize/file.h"

#include "common/escape.h"
#include "common/files.h"
#include "legalize/print.h"
#include "platform/output.h"
#include "platform/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static int write_output(const spvl_result *result, const char *output)
{
    const char *text = spvl_result_assembly(result);
    if (text)
        return write_file(output, text, strlen(text));
    return write_file(output, spvl_result_words(result), spvl_result_word_count(result) * sizeof(uint32_t));
}

static bool needs_result(const command *c, const file_outcome *o)
{
    return o->status != SPVL_OK || o->is_for_terminal || c->report != REPORT_NONE ||
           spvl_result_diagnostic(o->result, 0) || spvl_result_snapshot(o->result, 0) ||
           (c->check && spvl_result_changed(o->result));
}

file_outcome legalize_file(const command *c, const char *input, const char *output)
{
    file_outcome o = {.input = input, .output = output};
    file_data data;
    o.read_error = read_file(input, spvl_options_max_input_size(c->options), &data);
    if (o.read_error)
        return o;
    o.status = spvl_legalize(c->options, data.bytes, data.size, &o.result);
    free(data.bytes);

    if (o.status == SPVL_OK && !c->check) {
        o.is_for_terminal = is_terminal_output(output);
        o.write_error = o.is_for_terminal ? 0 : write_output(o.result, output);
    }
    if (!needs_result(c, &o)) {
        spvl_result_destroy(o.result);
        o.result = NULL;
    }
    return o;
}

bool has_report(const file_outcome *o)
{
    return o->read_error || o->write_error || o->status != SPVL_OK || o->result;
}

static void report_read_error(const command *c, const char *name, int error)
{
    if (error == EFBIG)
        print_error(stderr, name,
                    "the input is larger than the size limit of %zu MiB; raise it with --max-input-size",
                    spvl_options_max_input_size(c->options) >> 20);
    else if (error == EISDIR)
        print_error(stderr, name, "the input is a folder; use --out-dir for a batch");
    else
        print_error(stderr, name, "cannot read it: %s", error_text(error));
}

static exit_status report_output(const file_outcome *o)
{
    const char *name = strcmp(o->output, "-") == 0 ? "<stdout>" : o->output;
    const char *text = o->is_for_terminal ? spvl_result_assembly(o->result) : NULL;
    if (text)
        print_escaped_lines(stdout, text);
    else if (o->is_for_terminal)
        print_error(stderr, name, "a binary module is not written to a terminal; redirect it, or use -S");
    else if (o->write_error)
        print_error(stderr, name, "cannot write it: %s", error_text(o->write_error));
    return o->write_error || (o->is_for_terminal && !text) ? EXIT_FAILED : EXIT_DONE;
}

static exit_status report(const command *c, const file_outcome *o)
{
    const char *name = strcmp(o->input, "-") == 0 ? "<stdin>" : o->input;
    if (o->read_error) {
        report_read_error(c, name, o->read_error);
        return EXIT_FAILED;
    }
    if (o->result || o->status != SPVL_OK) {
        print_snapshots(stderr, o->result);
        print_diagnostics(stderr, name, o->result);
    }
    if (o->status != SPVL_OK)
        return EXIT_FAILED;
    if (c->report == REPORT_TEXT)
        print_text_report(stderr, name, o->result);
    if (c->report == REPORT_JSON)
        print_json_report(stderr, name, o->result);
    if (!c->check)
        return report_output(o);
    if (!o->result || !spvl_result_changed(o->result))
        return EXIT_DONE;
    print_changes(stdout, name, o->result);
    return EXIT_WOULD_CHANGE;
}

exit_status report_outcome(const command *c, file_outcome *o)
{
    exit_status status = report(c, o);
    fflush(stderr); /* Windows has no line buffering. */
    spvl_result_destroy(o->result);
    o->result = NULL;
    return status;
}
