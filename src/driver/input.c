#include "driver/input.h"

#include "driver/spirv_tools.h"
#include "ir/spirv.h"
#include "support/bits.h"

#include <string.h>

typedef struct {
    const char *at, *end;
} text;

static bool text_starts_with(text t, const char *prefix)
{
    size_t length = strlen(prefix);
    return (size_t)(t.end - t.at) >= length && memcmp(t.at, prefix, length) == 0;
}

static bool binary_words(arena *a, diag *d, const void *bytes, size_t size, bool swapped, word_span *module)
{
    if (size % sizeof(uint32_t))
        return diag_error(d, DIAG_MALFORMED,
                          "the module is cut off or damaged: its %zu bytes are not a whole number of words",
                          size);
    *module = (word_span){.count = (uint32_t)(size / sizeof(uint32_t))};
    if (!swapped && (uintptr_t)bytes % _Alignof(uint32_t) == 0) {
        module->words = bytes;
        return true;
    }
    uint32_t *words = arena_copy(a, bytes, size, 1);
    for (uint32_t i = 0; swapped && i < module->count; i++)
        words[i] = swap_bytes(words[i]);
    module->words = words;
    return true;
}

static bool refuse(diag *d, const char *what, const char *hint)
{
    diag_error(d, DIAG_MALFORMED, "the input is %s", what);
    return diag_hint(d, "%s", hint);
}

/* The files that get here by mistake, told by how they begin. */
static bool is_not_another_format(diag *d, text t)
{
    static const struct {
        const char *start, *what, *hint;
    } formats[] = {
        {"DXBC", "DXIL or DXBC, not SPIR-V", "compile the shader with dxc -spirv"},
        {"BC\xC0\xDE", "LLVM bitcode or bare DXIL, not SPIR-V",
         "translate it with llvm-spirv, or use dxc -spirv"},
        {"\xFF\xFE", "UTF-16 text", "save it as UTF-8; Windows PowerShell's > writes UTF-16"},
        {"\xFE\xFF", "UTF-16 text", "save it as UTF-8"},
        {"\x1B[", "text with a terminal's colour codes", "disassemble with spirv-dis --no-color"},
        {"version https://git-lfs", "a Git LFS pointer, not the module itself", "run git lfs pull"},
    };
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (text_starts_with(t, formats[i].start))
            return refuse(d, formats[i].what, formats[i].hint);
    if (t.end - t.at < 4 && (text_starts_with(t, "\x03") || text_starts_with(t, "\x07")))
        return diag_error(d, DIAG_MALFORMED, "the module is cut off within its first word");
    if (memchr(t.at, 0, (size_t)(t.end - t.at)))
        return diag_error(d, DIAG_MALFORMED,
                          "the input is not SPIR-V: it neither starts with the magic number 0x%08x nor is "
                          "UTF-8 text",
                          SpvMagicNumber);
    return true;
}

static size_t span_of(text t, const char *characters)
{
    const char *end = t.at;
    while (end < t.end && strchr(characters, *end))
        end++;
    return (size_t)(end - t.at);
}

/* Skips blanks and comments, and notes the number of a `; Version: N.N` among them. */
static text skip_header(text t, text *version)
{
    static const char label[] = "; Version: ";
    for (t.at += span_of(t, " \t\r\n"); text_starts_with(t, ";"); t.at += span_of(t, " \t\r\n")) {
        if (text_starts_with(t, label) && !version->at) {
            t.at += strlen(label);
            *version = (text){t.at, t.at + span_of(t, "0123456789.")};
        }
        const char *line_end = memchr(t.at, '\n', (size_t)(t.end - t.at));
        t.at = line_end ? line_end : t.end;
    }
    return t;
}

static bool starts_an_instruction(text t)
{
    return text_starts_with(t, "%") || text_starts_with(t, "!") ||
           (text_starts_with(t, "Op") && t.end - t.at > 2 && t.at[2] >= 'A' && t.at[2] <= 'Z');
}

/* That of the text's own version, or else of the newest. NULL after a diagnostic. */
static const char *own_target(arena *a, diag *d, text version)
{
    if (version.at == version.end)
        return arena_printf(a, "spv1.%u", SpvVersion >> 8 & 0xFF);
    const char *target = arena_printf(a, "spv%.*s", (int)(version.end - version.at), version.at);
    if (spirv_tools_knows_target(target))
        return target;
    diag_error(d, DIAG_MALFORMED, "the assembly is of SPIR-V version %s, which this build does not know",
               target + 3);
    diag_hint(d, "choose a version with --target-env, or use a newer spv-legalize");
    return NULL;
}

static bool text_words(arena *a, diag *d, const char *target, text t, word_span *module)
{
    if (text_starts_with(t, "\xEF\xBB\xBF"))
        t.at += 3;
    size_t size = (size_t)(t.end - t.at);
    text version = {0}, code = skip_header(t, &version);
    if (code.at == code.end && memchr(t.at, '\r', size) && !memchr(t.at, '\n', size))
        return refuse(d, "text whose lines end in a bare carriage return",
                      "save it with LF or CRLF line ends");
    if (code.at == code.end)
        return diag_error(d, DIAG_MALFORMED, "the input is empty but for blanks and comments");
    if (!starts_an_instruction(code))
        return refuse(d, "shader source or other text, not SPIR-V or its assembly",
                      "compile it first, with glslang -V, dxc -spirv or slangc -target spirv");
    target = target ? target : own_target(a, d, version);
    return target && spirv_tools_assemble(a, d, target, t.at, size, module);
}

bool input_words(arena *a, diag *d, const char *target, const void *bytes, size_t size, word_span *module)
{
    if (size == 0)
        return diag_error(d, DIAG_MALFORMED, "the input is empty");
    uint32_t magic = 0;
    if (size >= sizeof magic)
        memcpy(&magic, bytes, sizeof magic);
    if (magic == SpvMagicNumber || magic == swap_bytes(SpvMagicNumber))
        return binary_words(a, d, bytes, size, magic != SpvMagicNumber, module);
    text t = {bytes, (const char *)bytes + size};
    return is_not_another_format(d, t) && text_words(a, d, target, t, module);
}
