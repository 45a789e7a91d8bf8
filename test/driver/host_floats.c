/* The library's output does not depend on the caller's floating-point environment, which it leaves as it was.
 */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier): for feenableexcept. */

#include <spv-legalize.h>

#include <assert.h>
#include <fenv.h>
#include <string.h>

static const char shader[] = "OpCapability Shader\n"
                             "OpCapability Linkage\n"
                             "%glsl = OpExtInstImport \"GLSL.std.450\"\n"
                             "OpMemoryModel Logical GLSL450\n"
                             "OpDecorate %f LinkageAttributes \"f\" Export\n"
                             "%float = OpTypeFloat 32\n"
                             "%triple = OpTypeVector %float 3\n"
                             "%type = OpTypeFunction %triple\n"
                             "%zero = OpConstant %float 0\n"
                             "%tenth = OpConstant %float 0.1\n"
                             "%three = OpConstant %float 3\n"
                             "%f = OpFunction %triple None %type\n"
                             "%entry = OpLabel\n"
                             "%a = OpFDiv %float %tenth %three\n"
                             "%b = OpExtInst %float %glsl Log %zero\n"
                             "%c = OpFMul %float %tenth %tenth\n"
                             "%all = OpCompositeConstruct %triple %a %b %c\n"
                             "OpReturnValue %all\n"
                             "OpFunctionEnd\n";

static spvl_result *optimized(void)
{
    spvl_options *options = spvl_options_create();
    assert(spvl_options_set(options, "optimize", NULL) == SPVL_OK);
    spvl_result *result;
    assert(spvl_legalize(options, shader, strlen(shader), &result) == SPVL_OK);
    spvl_options_destroy(options);
    return result;
}

static void check_same_as(const spvl_result *expected)
{
    spvl_result *result = optimized();
    size_t count = spvl_result_word_count(expected);
    assert(spvl_result_word_count(result) == count);
    assert(memcmp(spvl_result_words(result), spvl_result_words(expected), count * sizeof(uint32_t)) == 0);
    spvl_result_destroy(result);
}

int main(void)
{
    static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    spvl_result *expected = optimized();
    for (size_t i = 0; i < sizeof modes / sizeof *modes; i++) {
        fesetround(modes[i]);
        check_same_as(expected);
        assert(fegetround() == modes[i]);
    }
    feclearexcept(FE_ALL_EXCEPT);
#ifdef __GLIBC__
    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
#endif
    check_same_as(expected);
    assert(!fetestexcept(FE_ALL_EXCEPT));
    spvl_result_destroy(expected);
    return 0;
}
