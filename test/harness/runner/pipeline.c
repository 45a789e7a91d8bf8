#include "runner.h"

#include <stdlib.h>

typedef struct {
    uint32_t set;
    VkDescriptorSetLayoutBinding layout;
} binding;

/* count, then for each binding: set, number, descriptor type, descriptor count */
static binding *get_bindings(uint32_t *count)
{
    *count = get_u32();
    binding *bindings = allocate(*count, sizeof *bindings);
    for (binding *b = bindings; b < bindings + *count; b++) {
        b->set = get_u32();
        b->layout.binding = get_u32();
        b->layout.descriptorType = get_u32();
        b->layout.descriptorCount = get_u32();
        b->layout.stageFlags = VK_SHADER_STAGE_ALL;
        if (b->set >= MAX_SETS)
            fail("the descriptor set's number is too high", (int)b->set);
    }
    return bindings;
}

static void create_layout(gpu *g, object *o, const binding *bindings, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (bindings[i].set >= o->set_count)
            o->set_count = bindings[i].set + 1;
    VkDescriptorSetLayoutBinding *members = allocate(count, sizeof *members);
    for (uint32_t set = 0; set < o->set_count; set++) {
        VkDescriptorSetLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                .pBindings = members};
        for (uint32_t i = 0; i < count; i++)
            if (bindings[i].set == set)
                members[info.bindingCount++] = bindings[i].layout;
        CHECK(vkCreateDescriptorSetLayout(g->device, &info, NULL, &o->set_layouts[set]));
    }
    free(members);
    VkPushConstantRange push = {VK_SHADER_STAGE_ALL, 0, PUSH_BYTES};
    VkPipelineLayoutCreateInfo info = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                       .setLayoutCount = o->set_count,
                                       .pSetLayouts = o->set_layouts,
                                       .pushConstantRangeCount = 1,
                                       .pPushConstantRanges = &push};
    CHECK(vkCreatePipelineLayout(g->device, &info, NULL, &o->layout));
}

static void allocate_sets(gpu *g, object *o, const binding *bindings, uint32_t count)
{
    VkDescriptorPoolSize *sizes = allocate(count, sizeof *sizes);
    for (uint32_t i = 0; i < count; i++)
        sizes[i] =
            (VkDescriptorPoolSize){bindings[i].layout.descriptorType, bindings[i].layout.descriptorCount};
    VkDescriptorPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                       .maxSets = o->set_count,
                                       .poolSizeCount = count,
                                       .pPoolSizes = sizes};
    CHECK(vkCreateDescriptorPool(g->device, &pool, NULL, &o->descriptor_pool));
    free(sizes);
    VkDescriptorSetAllocateInfo info = {.sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                        .descriptorPool = o->descriptor_pool,
                                        .descriptorSetCount = o->set_count,
                                        .pSetLayouts = o->set_layouts};
    CHECK(vkAllocateDescriptorSets(g->device, &info, o->sets));
}

/* For each descriptor: its resource, and its sampler or 0 */
static void write_descriptors(gpu *g, const object *o, const binding *b)
{
    for (uint32_t i = 0; i < b->layout.descriptorCount; i++) {
        const object *resource = get_object();
        const object *sampler = get_object();
        VkDescriptorBufferInfo buffer = {resource->buffer, 0, VK_WHOLE_SIZE};
        VkDescriptorImageInfo image = {(sampler ? sampler : resource)->sampler, resource->image_view,
                                       VK_IMAGE_LAYOUT_GENERAL};
        VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                      .dstSet = o->sets[b->set],
                                      .dstBinding = b->layout.binding,
                                      .dstArrayElement = i,
                                      .descriptorCount = 1,
                                      .descriptorType = b->layout.descriptorType,
                                      .pImageInfo = &image,
                                      .pBufferInfo = &buffer,
                                      .pTexelBufferView = &resource->buffer_view};
        vkUpdateDescriptorSets(g->device, 1, &write, 0, NULL);
    }
}

/* words, entry point. Adds the time that the module takes to `nanoseconds`. */
static VkPipelineShaderStageCreateInfo get_stage(gpu *g, VkShaderStageFlagBits kind, uint64_t *nanoseconds)
{
    blob code = get_blob();
    VkShaderModuleCreateInfo module = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = code.size, .pCode = code.bytes};
    VkPipelineShaderStageCreateInfo stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                             .stage = kind,
                                             .pName = get_blob().bytes};
    uint64_t start = now_ns();
    CHECK(vkCreateShaderModule(g->device, &module, NULL, &stage.module));
    *nanoseconds += now_ns() - start;
    free(code.bytes);
    return stage;
}

static void free_stage(gpu *g, const VkPipelineShaderStageCreateInfo *stage)
{
    vkDestroyShaderModule(g->device, stage->module, NULL);
    free((void *)stage->pName);
}

/* count, then for each constant: id, size; then all their bytes */
static VkSpecializationInfo get_specialization(void)
{
    uint32_t count = get_u32();
    VkSpecializationMapEntry *entries = allocate(count, sizeof *entries);
    for (uint32_t i = 0, offset = 0; i < count; i++) {
        entries[i].constantID = get_u32();
        entries[i].offset = offset;
        entries[i].size = get_u32();
        offset += (uint32_t)entries[i].size;
    }
    blob data = get_blob();
    return (VkSpecializationInfo){count, entries, data.size, data.bytes};
}

static void create_graphics(gpu *g, object *o, const VkPipelineShaderStageCreateInfo stages[2],
                            const object *target)
{
    VkViewport viewport = {0, 0, (float)target->extent.width, (float)target->extent.height, 0, 1};
    VkRect2D scissor = {.extent = {target->extent.width, target->extent.height}};
    VkPipelineColorBlendAttachmentState all_channels = {.colorWriteMask = 0xf};
    VkGraphicsPipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO,
        .pNext = &(VkPipelineRenderingCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_RENDERING_CREATE_INFO,
                                                  .colorAttachmentCount = 1,
                                                  .pColorAttachmentFormats = &target->format},
        .stageCount = 2,
        .pStages = stages,
        .pVertexInputState =
            &(VkPipelineVertexInputStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO},
        .pInputAssemblyState =
            &(VkPipelineInputAssemblyStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO,
                .topology = VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST},
        .pViewportState = &(
            VkPipelineViewportStateCreateInfo){.sType = VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO,
                                               .viewportCount = 1,
                                               .pViewports = &viewport,
                                               .scissorCount = 1,
                                               .pScissors = &scissor},
        .pRasterizationState =
            &(VkPipelineRasterizationStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO, .lineWidth = 1},
        .pMultisampleState =
            &(VkPipelineMultisampleStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
                .rasterizationSamples = VK_SAMPLE_COUNT_1_BIT},
        .pColorBlendState =
            &(VkPipelineColorBlendStateCreateInfo){
                .sType = VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO,
                .attachmentCount = 1,
                .pAttachments = &all_channels},
        .layout = o->layout};
    CHECK(vkCreateGraphicsPipelines(g->device, VK_NULL_HANDLE, 1, &info, NULL, &o->pipeline));
}

/* bindings, their descriptors, specialization, render target or 0, the compute or fragment stage,
 * with a target the vertex stage -> object, nanoseconds */
void create_pipeline(gpu *g)
{
    object *o = allocate(1, sizeof *o);
    uint32_t count;
    binding *bindings = get_bindings(&count);
    create_layout(g, o, bindings, count);
    if (count)
        allocate_sets(g, o, bindings, count);
    for (uint32_t i = 0; i < count; i++)
        write_descriptors(g, o, &bindings[i]);
    free(bindings);

    VkSpecializationInfo constants = get_specialization();
    const object *target = get_object();
    uint64_t module_time = 0;
    VkPipelineShaderStageCreateInfo stages[2] = {
        get_stage(g, target ? VK_SHADER_STAGE_FRAGMENT_BIT : VK_SHADER_STAGE_COMPUTE_BIT, &module_time)};
    stages[0].pSpecializationInfo = &constants;
    if (target)
        stages[1] = get_stage(g, VK_SHADER_STAGE_VERTEX_BIT, &module_time);

    uint64_t start = now_ns();
    if (target) {
        create_graphics(g, o, stages, target);
    } else {
        VkComputePipelineCreateInfo info = {
            .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, .stage = stages[0], .layout = o->layout};
        CHECK(vkCreateComputePipelines(g->device, VK_NULL_HANDLE, 1, &info, NULL, &o->pipeline));
    }
    put_object(o);
    put_number(module_time + now_ns() - start);

    free_stage(g, &stages[0]);
    free_stage(g, &stages[1]);
    free((void *)constants.pMapEntries);
    free((void *)constants.pData);
}

/* bindings, specialization, the compute stage, whether to list the code -> object, nanoseconds, statistics */
void compile_pipeline(gpu *g)
{
    object *o = allocate(1, sizeof *o);
    uint32_t count;
    binding *bindings = get_bindings(&count);
    create_layout(g, o, bindings, count);
    free(bindings);

    VkSpecializationInfo constants = get_specialization();
    uint64_t module_time = 0;
    VkComputePipelineCreateInfo info = {.sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                        .flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR,
                                        .stage = get_stage(g, VK_SHADER_STAGE_COMPUTE_BIT, &module_time),
                                        .layout = o->layout};
    info.stage.pSpecializationInfo = &constants;
    bool with_listing = get_u32();
    if (with_listing)
        info.flags |= VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;

    uint64_t start = now_ns();
    CHECK(vkCreateComputePipelines(g->device, VK_NULL_HANDLE, 1, &info, NULL, &o->pipeline));
    put_object(o);
    put_number(module_time + now_ns() - start);
    put_statistics(g, o->pipeline, with_listing);

    free_stage(g, &info.stage);
    free((void *)constants.pMapEntries);
    free((void *)constants.pData);
}

static void draw_triangles(gpu *g, const object *target, uint32_t count)
{
    VkRenderingAttachmentInfo color = {.sType = VK_STRUCTURE_TYPE_RENDERING_ATTACHMENT_INFO,
                                       .imageView = target->image_view,
                                       .imageLayout = VK_IMAGE_LAYOUT_GENERAL};
    VkRenderingInfo info = {.sType = VK_STRUCTURE_TYPE_RENDERING_INFO,
                            .renderArea.extent = {target->extent.width, target->extent.height},
                            .layerCount = 1,
                            .colorAttachmentCount = 1,
                            .pColorAttachments = &color};
    vkCmdBeginRendering(g->commands, &info);
    vkCmdDraw(g->commands, 3 * count, 1, 0, 0);
    vkCmdEndRendering(g->commands);
}

/* object, render target or 0, push constants, three workgroup counts or a number of triangles, conversions
 * to record once all is bound -> nanoseconds */
void execute_pipeline(gpu *g)
{
    const object *o = get_object();
    const object *target = get_object();
    blob push = get_blob();
    uint32_t groups[3];
    for (size_t i = 0; i < 3; i++)
        groups[i] = get_u32();
    if (push.size > PUSH_BYTES)
        fail("too many bytes of push constants", (int)push.size);

    VkPipelineBindPoint point = target ? VK_PIPELINE_BIND_POINT_GRAPHICS : VK_PIPELINE_BIND_POINT_COMPUTE;
    begin_commands(g);
    vkCmdBindPipeline(g->commands, point, o->pipeline);
    if (o->set_count)
        vkCmdBindDescriptorSets(g->commands, point, o->layout, 0, o->set_count, o->sets, 0, NULL);
    if (push.size)
        vkCmdPushConstants(g->commands, o->layout, VK_SHADER_STAGE_ALL, 0, (uint32_t)push.size, push.bytes);
    record_conversions(g);
    if (target)
        draw_triangles(g, target, groups[0]);
    else
        vkCmdDispatch(g->commands, groups[0], groups[1], groups[2]);
    put_number(submit_commands(g));
    free(push.bytes);
}
