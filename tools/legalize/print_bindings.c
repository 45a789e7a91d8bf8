#include "legalize/print_bindings.h"

#include "common/escape.h"

#include <inttypes.h>

static const char *const kinds[] = {
    [SPVL_BINDING_OTHER] = "other",
    [SPVL_BINDING_UNIFORM_BUFFER] = "uniform-buffer",
    [SPVL_BINDING_STORAGE_BUFFER] = "storage-buffer",
    [SPVL_BINDING_SAMPLER] = "sampler",
    [SPVL_BINDING_SAMPLED_IMAGE] = "sampled-image",
    [SPVL_BINDING_STORAGE_IMAGE] = "storage-image",
    [SPVL_BINDING_COMBINED_IMAGE_SAMPLER] = "combined-image-sampler",
    [SPVL_BINDING_UNIFORM_TEXEL_BUFFER] = "uniform-texel-buffer",
    [SPVL_BINDING_STORAGE_TEXEL_BUFFER] = "storage-texel-buffer",
    [SPVL_BINDING_INPUT_ATTACHMENT] = "input-attachment",
    [SPVL_BINDING_ACCELERATION_STRUCTURE] = "acceleration-structure",
};

static const char *const accesses[] = {
    [SPVL_ACCESS_READ_ONLY] = "read-only",
    [SPVL_ACCESS_WRITE_ONLY] = "write-only",
    [SPVL_ACCESS_READ_WRITE] = "read-write",
};

/* ---- Text */

static void print_name(FILE *out, const char *name)
{
    if (!name || !*name)
        return;
    fputs(" (", out);
    print_escaped(out, name);
    fputc(')', out);
}

static void print_text_binding(FILE *out, const spvl_binding *b)
{
    bool was_attachment = b->was_input_attachment && b->kind != SPVL_BINDING_INPUT_ATTACHMENT;
    if (b->has_input_binding && b->input_set == b->set && b->input_binding == b->binding && !was_attachment)
        return;
    fprintf(out, "  %s %" PRIu32 ":%" PRIu32, kinds[b->kind], b->set, b->binding);
    print_name(out, b->name);
    if (!b->has_input_binding)
        fputs(b->has_push_constants ? " holds the push constants" : " holds the host's values", out);
    else if (was_attachment)
        fprintf(out, " was input attachment %" PRIu32, b->input_attachment_index);
    else if (b->input_element)
        fprintf(out, " was element %" PRIu32 " of %" PRIu32 ":%" PRIu32, b->input_element, b->input_set,
                b->input_binding);
    else
        fprintf(out, " was at %" PRIu32 ":%" PRIu32, b->input_set, b->input_binding);
    fputc('\n', out);
}

void print_text_bindings(FILE *out, const spvl_result *result)
{
    const spvl_binding *binding;
    for (size_t i = 0; (binding = spvl_result_binding(result, i)); i++)
        print_text_binding(out, binding);
    const spvl_host_value *value;
    for (size_t i = 0; (value = spvl_result_host_value(result, i)); i++)
        fprintf(out, "  the host supplies %s at byte %" PRIu32 " of %" PRIu32 ":%" PRIu32 "\n", value->name,
                value->offset, value->set, value->binding);
    const spvl_frozen_constant *constant;
    for (size_t i = 0; (constant = spvl_result_frozen_constant(result, i)); i++) {
        fprintf(out, "  froze specialization constant %" PRIu32, constant->id);
        print_name(out, constant->name);
        fprintf(out, " at %s: %s\n", constant->value, constant->reason);
    }
}

/* ---- JSON */

static void print_string(FILE *out, const char *text)
{
    if (text)
        print_json_string(out, text);
    else
        fputs("null", out);
}

static void print_text_member(FILE *out, const char *key, const char *text)
{
    fprintf(out, ", \"%s\": ", key);
    print_string(out, text);
}

static void print_number_member(FILE *out, const char *key, uint64_t number)
{
    fprintf(out, ", \"%s\": %" PRIu64, key, number);
}

static void print_flag_member(FILE *out, const char *key, bool value)
{
    fprintf(out, ", \"%s\": %s", key, value ? "true" : "false");
}

/* It leaves the object open. */
static void begin_named(FILE *out, size_t index, const char *name)
{
    fputs(index ? ", {\"name\": " : "{\"name\": ", out);
    print_string(out, name);
}

static void print_stages(FILE *out, uint32_t stages)
{
    static const char *const names[] = {"vertex", "fragment", "compute", "other"};
    const char *separator = "";
    fputs(", \"stages\": [", out);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (stages >> i & 1) {
            fprintf(out, "%s\"%s\"", separator, names[i]);
            separator = ", ";
        }
    fputc(']', out);
}

static void print_origin(FILE *out, const spvl_binding *b)
{
    print_flag_member(out, "push_constants", b->has_push_constants);
    if (!b->has_input_binding) {
        fputs(", \"input\": null", out);
        return;
    }
    fprintf(out, ", \"input\": {\"set\": %" PRIu32, b->input_set);
    print_number_member(out, "binding", b->input_binding);
    print_number_member(out, "element", b->input_element);
    if (b->was_input_attachment)
        print_number_member(out, "attachment_index", b->input_attachment_index);
    fputc('}', out);
}

static void print_json_binding(FILE *out, size_t index, const spvl_binding *b)
{
    begin_named(out, index, b->name);
    print_number_member(out, "set", b->set);
    print_number_member(out, "binding", b->binding);
    print_text_member(out, "kind", kinds[b->kind]);
    print_number_member(out, "count", b->count);
    print_text_member(out, "access", accesses[b->access]);
    print_stages(out, b->stages);
    print_number_member(out, "min_size", b->min_size);
    print_text_member(out, "format", b->format);
    print_text_member(out, "webgpu_format", b->webgpu_format);
    print_text_member(out, "dimension", b->dimension);
    print_text_member(out, "sample_type", b->sample_type);
    print_text_member(out, "sampler_type", b->sampler_type);
    print_flag_member(out, "multisampled", b->multisampled);
    print_flag_member(out, "compares", b->compares);
    print_origin(out, b);
    fputc('}', out);
}

void print_json_bindings(FILE *out, const spvl_result *result)
{
    fputs(", \"bindings\": [", out);
    const spvl_binding *binding;
    for (size_t i = 0; (binding = spvl_result_binding(result, i)); i++)
        print_json_binding(out, i, binding);

    fputs("], \"host_values\": [", out);
    const spvl_host_value *value;
    for (size_t i = 0; (value = spvl_result_host_value(result, i)); i++) {
        begin_named(out, i, value->name);
        print_number_member(out, "set", value->set);
        print_number_member(out, "binding", value->binding);
        print_number_member(out, "offset", value->offset);
        fputc('}', out);
    }

    fputs("], \"frozen_constants\": [", out);
    const spvl_frozen_constant *constant;
    for (size_t i = 0; (constant = spvl_result_frozen_constant(result, i)); i++) {
        begin_named(out, i, constant->name);
        print_number_member(out, "id", constant->id);
        print_text_member(out, "value", constant->value);
        print_text_member(out, "reason", constant->reason);
        fputc('}', out);
    }
    fputc(']', out);
}
