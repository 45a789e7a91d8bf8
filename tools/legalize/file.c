#include "legalize/file.h"

#include "common/escape.h"
#include "common/files.h"
#include "legalize/print.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool read_input(const command *c, const char *input, const char *name, file_data *data, FILE *err)
{
    size_t limit = spvl_options_max_input_size(c->options);
    int error = read_file(input, limit, data);
    if (error == EFBIG)
        print_error(err, name,
                    "the input is larger than the size limit of %zu MiB; raise it with --max-input-size",
                    limit >> 20);
    else if (error == EISDIR)
        print_error(err, name, "the input is a folder; use --out-dir for a batch");
    else if (error)
        print_error(err, name, "cannot read it: %s", strerror(error));
    return !error;
}

static bool write_output(const spvl_result *result, const char *output, FILE *out, FILE *err)
{
    const char *text = spvl_result_assembly(result);
    const char *name = strcmp(output, "-") == 0 ? "<stdout>" : output;
    if (is_terminal_output(output)) {
        if (text)
            print_escaped_lines(out, text);
        else
            print_error(err, name, "a binary module is not written to a terminal; redirect it, or use -S");
        return text != NULL;
    }
    int error = text ? write_file(output, text, strlen(text))
                     : write_file(output, spvl_result_words(result),
                                  spvl_result_word_count(result) * sizeof(uint32_t));
    if (error)
        print_error(err, name, "cannot write it: %s", strerror(error));
    return !error;
}

exit_status legalize_file(const command *c, const char *input, const char *output, FILE *out, FILE *err)
{
    const char *name = strcmp(input, "-") == 0 ? "<stdin>" : input;
    file_data data;
    if (!read_input(c, input, name, &data, err))
        return EXIT_FAILED;
    spvl_result *result;
    bool ok = spvl_legalize(c->options, data.bytes, data.size, &result) == SPVL_OK;
    free(data.bytes);

    print_snapshots(err, result);
    print_diagnostics(err, name, result);
    if (ok && c->report == REPORT_TEXT)
        print_text_report(err, name, result);
    if (ok && c->report == REPORT_JSON)
        print_json_report(err, name, result);

    exit_status status = ok ? EXIT_DONE : EXIT_FAILED;
    if (ok && c->check && spvl_result_changed(result)) {
        print_changes(out, name, result);
        status = EXIT_WOULD_CHANGE;
    } else if (ok && !c->check && !write_output(result, output, out, err)) {
        status = EXIT_FAILED;
    }
    spvl_result_destroy(result);
    return status;
}
