/* The public API as a caller sees it: options, results, wrong arguments and threads. */
#include <spv-legalize.h>

#include <assert.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static const char shader[] = "OpCapability Shader\n"
                             "OpCapability Int64\n"
                             "OpMemoryModel Logical GLSL450\n"
                             "OpEntryPoint GLCompute %main \"main\"\n"
                             "OpExecutionMode %main LocalSize 1 1 1\n"
                             "%void = OpTypeVoid\n"
                             "%fn = OpTypeFunction %void\n"
                             "%main = OpFunction %void None %fn\n"
                             "%entry = OpLabel\n"
                             "OpReturn\n"
                             "OpFunctionEnd\n";

static spvl_result *legalize(const spvl_options *options, const void *input, size_t size,
                             spvl_status expected)
{
    spvl_result *result;
    spvl_status status = spvl_legalize(options, input, size, &result);
    assert(status == expected);
    return result;
}

static size_t size_of(const spvl_result *result)
{
    return spvl_result_word_count(result) * sizeof(uint32_t);
}

static bool are_equal(const spvl_result *a, const spvl_result *b)
{
    return size_of(a) == size_of(b) && memcmp(spvl_result_words(a), spvl_result_words(b), size_of(a)) == 0;
}

static void test_a_result_reports_what_changed(void)
{
    spvl_result *result = legalize(NULL, shader, strlen(shader), SPVL_OK);
    assert(spvl_result_words(result)[0] == 0x07230203 && spvl_result_changed(result));
    assert(!spvl_result_assembly(result) && !spvl_result_diagnostic(result, 0) &&
           !spvl_result_snapshot(result, 0));
    const spvl_feature_change *change = spvl_result_feature_change(result, 0);
    assert(change->kind == SPVL_FEATURE_CAPABILITY && strcmp(change->name, "Int64") == 0 && !change->added);
    assert(!spvl_result_feature_change(result, 1));
    const spvl_pass_report *pass;
    for (size_t i = 0; (pass = spvl_result_pass(result, i)); i++)
        assert(pass->changed == (strcmp(pass->name, "capabilities") == 0));
    spvl_result_destroy(result);
}

static void test_a_result_lists_what_the_host_supplies(void)
{
    static const char vertex[] =
        "OpCapability Shader OpCapability DrawParameters\n"
        "OpMemoryModel Logical GLSL450\n"
        "OpEntryPoint Vertex %main \"main\" %base %push\n"
        "OpDecorate %base BuiltIn BaseInstance OpDecorate %length SpecId 7\n"
        "OpDecorate %Push Block OpMemberDecorate %Push 0 Offset 0\n"
        "%void = OpTypeVoid %fn = OpTypeFunction %void %int = OpTypeInt 32 1\n"
        "%length = OpSpecConstant %int 3 %Array = OpTypeArray %int %length\n"
        "%Push = OpTypeStruct %int %to_Push = OpTypePointer PushConstant %Push\n"
        "%to_input = OpTypePointer Input %int %to_Array = OpTypePointer Function %Array\n"
        "%Pair = OpTypeVector %int 2 %to_Pair = OpTypePointer Function %Pair\n"
        "%base = OpVariable %to_input Input %push = OpVariable %to_Push PushConstant\n"
        "%main = OpFunction %void None %fn %entry = OpLabel\n"
        "%local = OpVariable %to_Array Function %kept = OpVariable %to_Pair Function\n"
        "%x = OpLoad %int %base %y = OpLoad %Push %push %z = OpCompositeExtract %int %y 0\n"
        "%both = OpCompositeConstruct %Pair %x %z OpStore %kept %both\n"
        "OpReturn OpFunctionEnd\n";
    spvl_options *options = spvl_options_create();
    assert(spvl_options_set(options, "target-env", "webgpu") == SPVL_OK);
    assert(spvl_options_set(options, "push-constant-binding", "2:5") == SPVL_OK);
    spvl_result *result = legalize(options, vertex, strlen(vertex), SPVL_OK);
    spvl_options_destroy(options);
    const spvl_binding *binding = spvl_result_binding(result, 0);
    assert(binding->set == 2 && binding->binding == 5 && binding->kind == SPVL_BINDING_UNIFORM_BUFFER);
    assert(binding->has_push_constants && !binding->has_input_binding && binding->min_size == 272);
    assert(binding->stages == SPVL_STAGE_VERTEX && !spvl_result_binding(result, 1));
    const spvl_host_value *value = spvl_result_host_value(result, 0);
    assert(strcmp(value->name, "BaseInstance") == 0 && value->binding == 5 && value->offset == 260);
    const spvl_frozen_constant *frozen = spvl_result_frozen_constant(result, 0);
    assert(frozen->id == 7 && strcmp(frozen->value, "3") == 0 && !spvl_result_frozen_constant(result, 1));
    spvl_result_destroy(result);
}

static void test_the_input_needs_no_alignment_and_is_not_kept(void)
{
    spvl_result *first = legalize(NULL, shader, strlen(shader), SPVL_OK);
    for (size_t offset = 0; offset < 2; offset++) {
        char *copy = malloc(size_of(first) + offset);
        memcpy(copy + offset, spvl_result_words(first), size_of(first));
        spvl_result *second = legalize(NULL, copy + offset, size_of(first), SPVL_OK);
        memset(copy, 0, size_of(first) + offset);
        free(copy);
        assert(!spvl_result_changed(second) && are_equal(first, second));
        spvl_result_destroy(second);
    }
    spvl_result_destroy(first);
}

static void test_a_refused_option_changes_nothing(void)
{
    spvl_options *options = spvl_options_create();
    assert(spvl_options_set(options, "skip", "capabilities,nonsense") == SPVL_ERROR_ARGUMENT);
    assert(strstr(spvl_options_error(options), "'nonsense'"));
    assert(spvl_options_set(options, "optimize", "yes") == SPVL_ERROR_ARGUMENT);
    assert(spvl_options_set(options, "target-env", NULL) == SPVL_ERROR_ARGUMENT);
    assert(spvl_options_set(options, NULL, NULL) == SPVL_ERROR_ARGUMENT);
    assert(spvl_options_set(options, "assembly", NULL) == SPVL_OK && !*spvl_options_error(options));
    spvl_result *result = legalize(options, shader, strlen(shader), SPVL_OK);
    spvl_options_destroy(options);
    assert(strstr(spvl_result_assembly(result), "OpReturn") &&
           !strstr(spvl_result_assembly(result), "Int64"));
    spvl_result_destroy(result);
}

static void expect_failure(const char *option, const char *value, const void *input, size_t size,
                           spvl_status status)
{
    spvl_options *options = spvl_options_create();
    assert(spvl_options_set(options, option, value) == SPVL_OK);
    spvl_result *result = legalize(options, input, size, status);
    assert(!spvl_result_words(result) && !spvl_result_word_count(result));
    assert(spvl_result_diagnostic(result, 0)->severity == SPVL_SEVERITY_ERROR);
    spvl_result_destroy(result);
    spvl_options_destroy(options);
}

static void test_each_failure_has_its_status(void)
{
    expect_failure("assembly", NULL, NULL, 4, SPVL_ERROR_ARGUMENT);
    expect_failure("assembly", NULL, NULL, 0, SPVL_ERROR_MALFORMED);
    expect_failure("assembly", NULL, shader, 30, SPVL_ERROR_MALFORMED);
    expect_failure("target-env", "opencl1.2", shader, strlen(shader), SPVL_ERROR_ILLEGAL);
    expect_failure("max-id-bound", "3", shader, strlen(shader), SPVL_ERROR_LIMIT);
    assert(spvl_legalize(NULL, shader, strlen(shader), NULL) == SPVL_ERROR_ARGUMENT);
    spvl_result_destroy(NULL);
    spvl_options_destroy(NULL);
}

static void *legalize_often(void *options)
{
    spvl_result *result = NULL;
    for (int i = 0; i < 20; i++) {
        spvl_result_destroy(result);
        result = legalize(options, shader, strlen(shader), SPVL_OK);
    }
    return result;
}

static void test_threads_share_options(void)
{
    spvl_options *options = spvl_options_create();
    assert(spvl_options_set(options, "optimize", NULL) == SPVL_OK);
    spvl_result *expected = legalize_often(options);
    pthread_t threads[4];
    for (int i = 0; i < 4; i++)
        assert(pthread_create(&threads[i], NULL, legalize_often, options) == 0);
    for (int i = 0; i < 4; i++) {
        void *result;
        pthread_join(threads[i], &result);
        assert(are_equal(result, expected));
        spvl_result_destroy(result);
    }
    spvl_result_destroy(expected);
    spvl_options_destroy(options);
}

int main(void)
{
    test_a_result_reports_what_changed();
    test_a_result_lists_what_the_host_supplies();
    test_the_input_needs_no_alignment_and_is_not_kept();
    test_a_refused_option_changes_nothing();
    test_each_failure_has_its_status();
    test_threads_share_options();
    return 0;
}
