/* The library reads numbers in one way, whatever locale the program that calls it has chosen. */
#include <spv-legalize.h>

#include <assert.h>
#include <locale.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

static const char shader[] = "OpCapability Shader\n"
                             "OpCapability Linkage\n"
                             "OpMemoryModel Logical GLSL450\n"
                             "OpDecorate %gain SpecId 0\n"
                             "%float = OpTypeFloat 32\n"
                             "%gain = OpSpecConstant %float 1\n";

/* A system need have no locale installed, so this makes one. localedef's status only says that the other
 * categories are missing. */
static const char make_locale[] =
    "cd \"$LOCPATH\" && { echo CHARMAP; for i in $(seq 0 127); do printf '<U%04X> \\\\x%02x\\n' $i $i; done;"
    "echo END CHARMAP; } >map &&"
    "printf 'LC_NUMERIC\\ndecimal_point \",\"\\nthousands_sep \"\"\\ngrouping -1\\nEND LC_NUMERIC\\n' |"
    "localedef --quiet --force -f ./map ./comma; test -f comma/LC_NUMERIC";

static bool choose_a_decimal_comma(void)
{
    char folder[] = "/tmp/spv-legalize-XXXXXX";
    assert(mkdtemp(folder) && setenv("LOCPATH", folder, 1) == 0);
    bool is_chosen = system(make_locale) == 0 && setlocale(LC_NUMERIC, "comma");
    assert(system("rm -r \"$LOCPATH\"") == 0);
    return is_chosen;
}

/* The constant's value, which is the module's last word, or 0 if the setting is refused. */
static uint32_t bits_after(const char *setting)
{
    spvl_options *options = spvl_options_create();
    assert(spvl_options_set(options, "spec-const", setting) == SPVL_OK);
    spvl_result *result;
    spvl_status status = spvl_legalize(options, shader, strlen(shader), &result);
    uint32_t bits = status == SPVL_OK ? spvl_result_words(result)[spvl_result_word_count(result) - 1] : 0;
    spvl_result_destroy(result);
    spvl_options_destroy(options);
    return bits;
}

int main(void)
{
    if (!choose_a_decimal_comma())
        return 77;
    assert(bits_after("0=2") == 0x40000000);
    assert(bits_after("0=2.5") == 0x40200000);
    assert(bits_after("0=2,5") == 0);
    assert(strcmp(localeconv()->decimal_point, ",") == 0);
    return 0;
}
