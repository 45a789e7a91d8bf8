/* What the layer gives a driver with extensions that lavapipe lacks.
 *
 * Usage: layer-mock-client LAYER.so SHADER.spv. The shader has cooperative vectors, and stores a value that
 * depends on its specialization constant 0, a float. */
#include "mock_driver.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_WORDS = 4096 };

static const char *layer;
static uint32_t words[MOST_WORDS];
static VkShaderModuleCreateInfo code = {TYPE(SHADER_MODULE_CREATE_INFO), .pCode = words};

static float value;
static const VkSpecializationMapEntry entry = {0, 0, sizeof value};
static const VkSpecializationInfo values = {1, &entry, sizeof value, &value};

/* Both are those of the test that is running. */
static mock_client client;
static VkComputePipelineCreateInfo compute;

static void begin(bool driver_has_extension, const char *setting, const char *setting_value)
{
    mock = (mock_state){.has_extension = driver_has_extension};
    client = mock_open(layer, setting, setting_value);
    compute = (VkComputePipelineCreateInfo){TYPE(COMPUTE_PIPELINE_CREATE_INFO),
                                            .stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
                                                      .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main",
                                                      .pSpecializationInfo = &values}};
    assert(ON_DEVICE(client, vkCreateShaderModule)(client.device, &code, NULL, &compute.stage.module) ==
           VK_SUCCESS);
}

static void end(void)
{
    ON_DEVICE(client, vkDestroyShaderModule)(client.device, compute.stage.module, NULL);
    mock_close(client);
}

/* The code from which the driver makes the pipeline. */
static mock_shader create_compute_pipeline(void)
{
    VkPipeline pipeline;
    assert(ON_DEVICE(client, vkCreateComputePipelines)(client.device, NULL, 1, &compute, NULL, &pipeline) ==
           VK_SUCCESS);
    return mock.last_stage;
}

static uint64_t number_in(const uint8_t *bytes, uint32_t size)
{
    uint64_t number;
    assert(size == sizeof number);
    memcpy(&number, bytes, sizeof number);
    return number;
}

static uint64_t identifier_of_code(void)
{
    VkShaderModuleIdentifierEXT found = {TYPE(SHADER_MODULE_IDENTIFIER_EXT)};
    ON_DEVICE(client, vkGetShaderModuleCreateInfoIdentifierEXT)(client.device, &code, &found);
    return number_in(found.identifier, found.identifierSize);
}

static void test_an_identifier_names_no_code_that_a_cache_could_hold(void)
{
    begin(false, "sums", "f32");
    VkShaderModuleIdentifierEXT found = {TYPE(SHADER_MODULE_IDENTIFIER_EXT)};
    ON_DEVICE(client, vkGetShaderModuleIdentifierEXT)(client.device, compute.stage.module, &found);
    uint64_t identifier = number_in(found.identifier, found.identifierSize);
    assert(identifier == identifier_of_code());
    assert(identifier != mock_read(&code).hash && identifier != create_compute_pipeline().hash);
    words[2]++; /* The generator's number. */
    assert(identifier != identifier_of_code());
    end();
}

static uint64_t key_of(const VkPipelineCreateInfoKHR *pipeline)
{
    VkPipelineBinaryKeyKHR key = {TYPE(PIPELINE_BINARY_KEY_KHR)};
    assert(ON_DEVICE(client, vkGetPipelineKeyKHR)(client.device, pipeline, &key) == VK_SUCCESS);
    return number_in(key.key, key.keySize);
}

static void test_a_pipeline_key_is_that_of_the_lowered_code(void)
{
    begin(false, "sums", "f32");
    VkPipelineCreateInfoKHR pipeline = {TYPE(PIPELINE_CREATE_INFO_KHR), &compute};
    uint64_t first = key_of(&pipeline);
    assert(first == create_compute_pipeline().hash);
    value++;
    assert(key_of(&pipeline) != first);
    end();
}

static uint64_t global_key_with(const char *setting, const char *choice)
{
    begin(false, setting, choice);
    uint64_t key = key_of(NULL);
    end();
    return key;
}

static void test_the_global_key_follows_the_settings(void)
{
    uint64_t key = global_key_with("sums", "f32");
    assert(key != MOCK_GLOBAL_KEY && key == global_key_with("sums", "f32"));
    assert(key != global_key_with("sums", "f16"));
    assert(global_key_with("matrix_format", "1") != global_key_with("matrix_format", "2"));
}

static void test_every_stage_of_the_rarer_pipelines_is_lowered(void)
{
    begin(false, "sums", "f32");
    VkDevice device = client.device;
    VkPipeline pipeline;
    const VkPipelineShaderStageCreateInfo stages[] = {compute.stage, compute.stage};

    VkGraphicsShaderGroupCreateInfoNV group = {TYPE(GRAPHICS_SHADER_GROUP_CREATE_INFO_NV), NULL, 2, stages};
    VkGraphicsPipelineShaderGroupsCreateInfoNV groups = {TYPE(GRAPHICS_PIPELINE_SHADER_GROUPS_CREATE_INFO_NV),
                                                         NULL, 1, &group};
    VkGraphicsPipelineCreateInfo graphics = {TYPE(GRAPHICS_PIPELINE_CREATE_INFO), &groups, 0, 2, stages};
    assert(ON_DEVICE(client, vkCreateGraphicsPipelines)(device, NULL, 1, &graphics, NULL, &pipeline) ==
           VK_SUCCESS);
    assert(mock.lowered_stage_count == 4 && group.pStages == stages);

    VkRayTracingPipelineCreateInfoNV rays = {TYPE(RAY_TRACING_PIPELINE_CREATE_INFO_NV), NULL, 0, 2, stages};
    assert(ON_DEVICE(client, vkCreateRayTracingPipelinesNV)(device, NULL, 1, &rays, NULL, &pipeline) ==
           VK_SUCCESS);
    assert(mock.lowered_stage_count == 6);

    VkMemoryRequirements2 requirements = {TYPE(MEMORY_REQUIREMENTS_2)};
    ON_DEVICE(client, vkGetPipelineIndirectMemoryRequirementsNV)(device, &compute, &requirements);
    assert(mock.lowered_stage_count == 7 && mock.stage_count == 7);
    end();
}

static void test_a_ray_tracing_pipeline_is_not_deferred(void)
{
    begin(false, "sums", "f32");
    VkRayTracingPipelineCreateInfoKHR rays = {TYPE(RAY_TRACING_PIPELINE_CREATE_INFO_KHR), NULL, 0, 1,
                                              &compute.stage};
    VkPipeline pipeline;
    VkResult result = ON_DEVICE(client, vkCreateRayTracingPipelinesKHR)(
        client.device, (VkDeferredOperationKHR)&rays, NULL, 1, &rays, NULL, &pipeline);
    assert(result == VK_OPERATION_NOT_DEFERRED_KHR && !mock.operation && mock.lowered_stage_count == 1);
    end();
}

static uint32_t count_combinations(void)
{
    uint32_t count = 0;
    ON_INSTANCE(client, vkGetPhysicalDeviceCooperativeVectorPropertiesNV)(client.physical, &count, NULL);
    return count;
}

static void test_a_driver_with_the_extension_is_left_alone(void)
{
    begin(true, "force", "false");
    assert(mock.was_asked_for_extension && mock.was_asked_for_features);
    assert(count_combinations() == MOCK_COMBINATIONS);
    assert(client.device_command(client.device, "vkCreateShaderModule") ==
           mock_command("vkCreateShaderModule"));
    assert(create_compute_pipeline().hash == mock_read(&code).hash);
    assert(key_of(NULL) == MOCK_GLOBAL_KEY);
    end();
}

static void test_force_hides_the_extension_from_a_driver_that_has_it(void)
{
    begin(true, "force", "true");
    assert(!mock.was_asked_for_extension && !mock.was_asked_for_features);
    assert(count_combinations() > MOCK_COMBINATIONS);
    create_compute_pipeline();
    assert(mock.lowered_stage_count == 1);
    end();
}

int main(int count, char **arguments)
{
    assert(count == 3);
    layer = arguments[1];
    FILE *file = fopen(arguments[2], "rb");
    assert(file);
    code.codeSize = fread(words, 1, sizeof words, file);
    fclose(file);

    test_an_identifier_names_no_code_that_a_cache_could_hold();
    test_a_pipeline_key_is_that_of_the_lowered_code();
    test_the_global_key_follows_the_settings();
    test_every_stage_of_the_rarer_pipelines_is_lowered();
    test_a_ray_tracing_pipeline_is_not_deferred();
    test_a_driver_with_the_extension_is_left_alone();
    test_force_hides_the_extension_from_a_driver_that_has_it();
    return EXIT_SUCCESS;
}
