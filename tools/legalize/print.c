#include "legalize/print.h"

#include "common/escape.h"
#include "legalize/print_bindings.h"

#include <inttypes.h>

static void print_labelled(FILE *out, const char *label, const char *text)
{
    fputs(label, out);
    print_escaped(out, text);
}

static void print_place(FILE *out, const spvl_diagnostic *d)
{
    if (d->instruction) {
        print_labelled(out, "    ", d->instruction);
        fputc('\n', out);
    }
    if (d->function)
        print_labelled(out, "    in function ", d->function);
    if (d->source_file) {
        print_labelled(out, d->function ? ", at " : "    at ", d->source_file);
        fprintf(out, ":%" PRIu32, d->source_line);
    }
    if (d->function || d->source_file)
        fputc('\n', out);
}

void print_diagnostics(FILE *out, const char *file, const spvl_result *result)
{
    const spvl_diagnostic *d;
    for (size_t i = 0; (d = spvl_result_diagnostic(result, i)); i++) {
        if (d->severity == SPVL_SEVERITY_ERROR || d->severity == SPVL_SEVERITY_WARNING) {
            print_escaped(out, file);
            print_labelled(out, d->severity == SPVL_SEVERITY_ERROR ? ": error: " : ": warning: ", d->message);
        } else {
            print_labelled(out, d->severity == SPVL_SEVERITY_HINT ? "  hint: " : "  note: ", d->message);
        }
        fputc('\n', out);
        print_place(out, d);
    }
}

void print_snapshots(FILE *out, const spvl_result *result)
{
    const spvl_snapshot *snapshot;
    for (size_t i = 0; (snapshot = spvl_result_snapshot(result, i)); i++) {
        fprintf(out, "; After %s\n", snapshot->pass);
        print_escaped_lines(out, snapshot->assembly);
    }
}

static void print_feature_changes(FILE *out, const spvl_result *result, const char *added,
                                  const char *dropped)
{
    const spvl_feature_change *change;
    for (size_t i = 0; (change = spvl_result_feature_change(result, i)); i++) {
        fprintf(out, "  %s ", change->added ? added : dropped);
        print_labelled(out, change->kind == SPVL_FEATURE_CAPABILITY ? "capability " : "extension ",
                       change->name);
        fputc('\n', out);
    }
}

static const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

void print_changes(FILE *out, const char *file, const spvl_result *result)
{
    print_escaped(out, file);
    fputs(": would change\n", out);
    const spvl_pass_report *pass;
    for (size_t i = 0; (pass = spvl_result_pass(result, i)); i++)
        if (pass->changed)
            fprintf(out, "  %s: %" PRIu64 " rewrite%s\n", pass->name, pass->rewrites, plural(pass->rewrites));
    print_feature_changes(out, result, "adds", "drops");
}

static void print_text_pass(FILE *out, int indent, const spvl_pass_report *pass)
{
    fprintf(out, "%*s%-*s%8" PRIu64 " rewrite%-1s%10.3f ms\n", indent, "", 28 - indent, pass->name,
            pass->rewrites, plural(pass->rewrites), 1e3 * pass->seconds);
}

void print_text_report(FILE *out, const char *file, const spvl_result *result)
{
    print_escaped(out, file);
    fprintf(out, ": %s, %zu bytes\n", spvl_result_changed(result) ? "changed" : "unchanged",
            spvl_result_word_count(result) * sizeof(uint32_t));
    const spvl_pass_report *pass;
    for (size_t i = 0; (pass = spvl_result_pass(result, i)); i++) {
        print_text_pass(out, 2, pass);
        for (size_t k = 0; (pass = spvl_result_pass_member(result, i, k)); k++)
            print_text_pass(out, 4, pass);
    }
    print_feature_changes(out, result, "added", "dropped");
    print_text_bindings(out, result);
}

static void print_json_features(FILE *out, const char *key, const spvl_result *result, spvl_feature_kind kind,
                                bool added)
{
    fprintf(out, ", \"%s\": [", key);
    const char *separator = "";
    const spvl_feature_change *change;
    for (size_t i = 0; (change = spvl_result_feature_change(result, i)); i++)
        if (change->kind == kind && change->added == added) {
            fputs(separator, out);
            print_json_string(out, change->name);
            separator = ", ";
        }
    fputc(']', out);
}

static const char *json_bool(bool value)
{
    return value ? "true" : "false";
}

/* It leaves the object open. */
static void print_json_pass(FILE *out, size_t index, const spvl_pass_report *pass)
{
    fprintf(out, "%s{\"name\": \"%s\", \"changed\": %s, \"rewrites\": %" PRIu64 ", \"seconds\": %.6f",
            index ? ", " : "", pass->name, json_bool(pass->changed), pass->rewrites, pass->seconds);
}

void print_json_report(FILE *out, const char *file, const spvl_result *result)
{
    fputs("{\"file\": ", out);
    print_json_string(out, file);
    fprintf(out, ", \"changed\": %s, \"bytes\": %zu, \"passes\": [", json_bool(spvl_result_changed(result)),
            spvl_result_word_count(result) * sizeof(uint32_t));
    const spvl_pass_report *pass;
    for (size_t i = 0; (pass = spvl_result_pass(result, i)); i++) {
        print_json_pass(out, i, pass);
        fputs(", \"members\": [", out);
        for (size_t k = 0; (pass = spvl_result_pass_member(result, i, k)); k++) {
            print_json_pass(out, k, pass);
            fputc('}', out);
        }
        fputs("]}", out);
    }
    fputc(']', out);
    print_json_features(out, "capabilities_added", result, SPVL_FEATURE_CAPABILITY, true);
    print_json_features(out, "capabilities_dropped", result, SPVL_FEATURE_CAPABILITY, false);
    print_json_features(out, "extensions_added", result, SPVL_FEATURE_EXTENSION, true);
    print_json_features(out, "extensions_dropped", result, SPVL_FEATURE_EXTENSION, false);
    print_json_bindings(out, result);
    fputs("}\n", out);
}
