/* spvl_specialize as a caller sees it: values as bytes, wrong arguments and threads. */
#include <spv-legalize.h>

#include <assert.h>
#include <pthread.h>
#include <string.h>

static const char shader[] = "OpCapability Shader\n"
                             "OpCapability Int64\n"
                             "OpMemoryModel Logical GLSL450\n"
                             "OpEntryPoint GLCompute %main \"main\"\n"
                             "OpExecutionMode %main LocalSize 1 1 1\n"
                             "OpDecorate %on SpecId 1\n"
                             "OpDecorate %wide SpecId 2\n"
                             "%void = OpTypeVoid\n"
                             "%bool = OpTypeBool\n"
                             "%ulong = OpTypeInt 64 0\n"
                             "%pointer = OpTypePointer Private %ulong\n"
                             "%fn = OpTypeFunction %void\n"
                             "%on = OpSpecConstantFalse %bool\n"
                             "%wide = OpSpecConstant %ulong 7\n"
                             "%sink = OpVariable %pointer Private\n"
                             "%main = OpFunction %void None %fn\n"
                             "%entry = OpLabel\n"
                             "OpSelectionMerge %merge None\n"
                             "OpBranchConditional %on %then %merge\n"
                             "%then = OpLabel\n"
                             "OpStore %sink %wide\n"
                             "OpBranch %merge\n"
                             "%merge = OpLabel\n"
                             "OpReturn\n"
                             "OpFunctionEnd\n";

static const struct {
    uint32_t zero, many;
    uint64_t wide;
} data = {0, 0x100, 0x100000002};

static spvl_options *options;
static spvl_module *module;

/* Whether the variant's assembly, or else the error, has the text. */
static bool gives(const spvl_specialization_entry *entries, uint32_t count, spvl_status expected,
                  const char *text)
{
    spvl_result *result;
    spvl_status status =
        spvl_specialize(options, module, &(spvl_specialization){count, entries, sizeof data, &data}, &result);
    assert(status == expected);
    bool has_text =
        strstr(status ? spvl_result_diagnostic(result, 0)->message : spvl_result_assembly(result), text);
    spvl_result_destroy(result);
    return has_text;
}

static void *test_values_are_bytes(void *unused)
{
    const spvl_specialization_entry off[] = {{1, 0, 4}}, on[] = {{9, 0, 3}, {2, 8, 8}, {1, 4, 4}};
    for (int i = 0; i < 10; i++) {
        assert(!gives(off, 1, SPVL_OK, "OpStore") && gives(off, 1, SPVL_OK, "SpecId 2"));
        assert(gives(on, 3, SPVL_OK, "%ulong_4294967298\n") && !gives(on, 3, SPVL_OK, "OpBranch"));
        assert(gives(NULL, 0, SPVL_OK, "OpBranchConditional"));
    }
    return unused;
}

static void test_threads_share_a_module(void)
{
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        assert(pthread_create(&threads[i], NULL, test_values_are_bytes, NULL) == 0);
    for (int i = 0; i < 4; i++)
        pthread_join(threads[i], NULL);
}

static void test_wrong_values_are_named(void)
{
    const spvl_specialization_entry narrow[] = {{2, 8, 4}}, outside[] = {{2, 12, 8}},
                                    twice[] = {{1, 0, 4}, {1, 4, 4}};
    assert(gives(narrow, 1, SPVL_ERROR_ARGUMENT, "has 4 bytes, but its type takes 8"));
    assert(gives(outside, 1, SPVL_ERROR_ARGUMENT, "not within the 16 bytes"));
    assert(gives(twice, 2, SPVL_ERROR_ARGUMENT, "two entries for constant 1"));
    assert(gives(NULL, 1, SPVL_ERROR_ARGUMENT, "null pointer"));
}

static void test_a_failure_gives_no_module(void)
{
    spvl_module *broken = module;
    spvl_result *result;
    assert(spvl_module_create(NULL, shader, 30, &broken, &result) == SPVL_ERROR_MALFORMED && !broken);
    spvl_result_destroy(result);
    assert(spvl_specialize(NULL, NULL, NULL, &result) == SPVL_ERROR_ARGUMENT);
    spvl_result_destroy(result);
}

int main(void)
{
    options = spvl_options_create();
    assert(spvl_options_set(options, "assembly", NULL) == SPVL_OK);
    assert(spvl_options_set(options, "target-env", "vulkan1.0") == SPVL_OK);
    spvl_result *result;
    assert(spvl_module_create(options, shader, strlen(shader), &module, &result) == SPVL_OK);
    spvl_result_destroy(result);
    test_threads_share_a_module();
    test_wrong_values_are_named();
    test_a_failure_gives_no_module();
    spvl_module_destroy(module);
    spvl_options_destroy(options);
    return 0;
}
