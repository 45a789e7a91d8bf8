/* Pipelines and shader objects reach the driver with lowered code in place of the application's. */
#include "lowering.h"

typedef struct made_module {
    struct made_module *previous;
    VkShaderModule handle;
} made_module;

/* One call that creates pipelines. */
typedef struct {
    layer_device *device;
    VkStructureType
        kind; /* By the command: drivers ignore the type in a create info, and applications get it wrong. */
    VkPipelineCache cache;
    const VkAllocationCallbacks *allocator;
    VkDeferredOperationKHR operation;
    copies c;
    made_module *modules;
} creation;

static void end_creation(creation *call)
{
    for (const made_module *module = call->modules; module; module = module->previous)
        call->device->next.DestroyShaderModule(call->device->handle, module->handle, NULL);
    copies_free(&call->c);
}

static bool lower_stage(creation *call, VkPipelineShaderStageCreateInfo *stage)
{
    layer_device *device = call->device;
    shader_request request = {.stage = stage->stage, .values = stage->pSpecializationInfo};
    if (!find_stage_code(device, stage, &request))
        return true;
    shader_code code = lower_shader(device, &call->c, &request);
    made_module *module = code.words ? copy_of(&call->c, NULL, 1, sizeof *module) : NULL;
    VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = code.size, .pCode = code.words};
    if (!module ||
        device->next.CreateShaderModule(device->handle, &info, NULL, &module->handle) != VK_SUCCESS)
        return false;
    module->previous = call->modules;
    call->modules = module;
    stage->module = module->handle;
    chain_remove(&call->c, stage, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    return !chain_find(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
}

static bool lower_stages(creation *call, const VkPipelineShaderStageCreateInfo **stages, uint32_t count)
{
    if (!*stages)
        return true;
    VkPipelineShaderStageCreateInfo *lowered = COPY_OF(&call->c, *stages, count);
    *stages = lowered;
    for (uint32_t i = 0; i < count; i++)
        if (!lowered || !lower_stage(call, &lowered[i]))
            return false;
    return true;
}

static bool lower_shader_groups(creation *call, VkGraphicsPipelineCreateInfo *info)
{
    VkGraphicsPipelineShaderGroupsCreateInfoNV *list =
        chain_edit(&call->c, info, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_SHADER_GROUPS_CREATE_INFO_NV);
    if (!list)
        return true;
    VkGraphicsShaderGroupCreateInfoNV *groups = COPY_OF(&call->c, list->pGroups, list->groupCount);
    list->pGroups = groups;
    for (uint32_t i = 0; i < list->groupCount; i++)
        if (!groups || !lower_stages(call, &groups[i].pStages, groups[i].stageCount))
            return false;
    return true;
}

static bool lower_graphics(creation *call, VkGraphicsPipelineCreateInfo *info)
{
    /* The stages of a library without shaders are ignored, and may be anything. */
    const VkGraphicsPipelineLibraryCreateInfoEXT *library =
        chain_find(info->pNext, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT);
    if (library && !(library->flags & (VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT |
                                       VK_GRAPHICS_PIPELINE_LIBRARY_FRAGMENT_SHADER_BIT_EXT)))
        return true;
    return lower_stages(call, &info->pStages, info->stageCount) && lower_shader_groups(call, info);
}

/* What the kinds of create info share, though not at the same places. */
typedef struct {
    VkPipelineCreateFlags flags;
    VkPipeline *base;
    int32_t *base_index;
} pipeline_fields;

#define FIELDS_OF(info)                                                                                      \
    ((pipeline_fields){(info)->flags, &(info)->basePipelineHandle, &(info)->basePipelineIndex})

/* `any` is a copy of a create info. */
static bool lower_pipeline(creation *call, void *any, pipeline_fields *fields)
{
    VkComputePipelineCreateInfo *compute = any;
    VkGraphicsPipelineCreateInfo *graphics = any;
    VkRayTracingPipelineCreateInfoKHR *rays = any;
    VkRayTracingPipelineCreateInfoNV *older_rays = any;
    switch (call->kind) {
    case VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO:
        *fields = FIELDS_OF(compute);
        return lower_stage(call, &compute->stage);
    case VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO:
        *fields = FIELDS_OF(graphics);
        return lower_graphics(call, graphics);
    case VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR:
        *fields = FIELDS_OF(rays);
        return lower_stages(call, &rays->pStages, rays->stageCount);
    case VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_NV:
        *fields = FIELDS_OF(older_rays);
        return lower_stages(call, &older_rays->pStages, older_rays->stageCount);
    default:
        return true;
    }
}

static VkResult create_below(const creation *call, uint32_t count, const void *infos, VkPipeline *pipelines)
{
    const layer_device *d = call->device;
    switch (call->kind) {
    case VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO:
        return d->next.CreateComputePipelines(d->handle, call->cache, count, infos, call->allocator,
                                              pipelines);
    case VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO:
        return d->next.CreateGraphicsPipelines(d->handle, call->cache, count, infos, call->allocator,
                                               pipelines);
    case VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_NV:
        return d->next.CreateRayTracingPipelinesNV(d->handle, call->cache, count, infos, call->allocator,
                                                   pipelines);
    default:
        return d->next.CreateRayTracingPipelinesKHR(d->handle, call->operation, call->cache, count, infos,
                                                    call->allocator, pipelines);
    }
}

typedef struct {
    void *info;
    pipeline_fields fields;
    bool is_lowered;
} prepared_pipeline;

static VkPipelineCreateFlags2KHR flags_of(const prepared_pipeline *p)
{
    const VkPipelineCreateFlags2CreateInfoKHR *wide =
        chain_find(p->info, VK_STRUCTURE_TYPE_PIPELINE_CREATE_FLAGS_2_CREATE_INFO_KHR);
    return wide ? wide->flags : p->fields.flags;
}

/* Vulkan makes the other pipelines of a call though one fails, unless that one asks it to stop. */
static void create_those_lowered(const creation *call, prepared_pipeline *all, uint32_t count,
                                 VkPipeline *pipelines)
{
    for (uint32_t i = 0; i < count; i++) {
        prepared_pipeline *p = &all[i];
        int32_t base = p->fields.base_index ? *p->fields.base_index : -1;
        if (flags_of(p) & VK_PIPELINE_CREATE_DERIVATIVE_BIT && base >= 0 && (uint32_t)base < i) {
            *p->fields.base = pipelines[base];
            *p->fields.base_index = -1;
            p->is_lowered &= pipelines[base] != VK_NULL_HANDLE;
        }
        if (p->is_lowered)
            create_below(call, 1, p->info, &pipelines[i]);
        if (!pipelines[i] && flags_of(p) & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT)
            return;
    }
}

static VkResult create_pipelines(creation call, uint32_t count, const void *given, size_t size,
                                 VkPipeline *pipelines)
{
    char *infos = copy_of(&call.c, given, count, size);
    prepared_pipeline *all = copy_of(&call.c, NULL, count, sizeof *all);
    bool are_all_lowered = infos && all;
    for (uint32_t i = 0; i < count; i++) {
        pipelines[i] = VK_NULL_HANDLE;
        if (!infos || !all)
            continue;
        all[i].info = infos + i * size;
        all[i].is_lowered = lower_pipeline(&call, all[i].info, &all[i].fields);
        are_all_lowered &= all[i].is_lowered;
    }

    /* Deferred work would outlive the copies. */
    bool was_to_be_deferred = call.operation && (call.modules || !are_all_lowered);
    if (was_to_be_deferred)
        call.operation = VK_NULL_HANDLE;
    VkResult result = call.c.is_out_of_memory ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_ERROR_UNKNOWN;
    if (are_all_lowered && !call.c.is_out_of_memory)
        result = create_below(&call, count, call.modules ? infos : given, pipelines);
    else if (all && !call.c.is_out_of_memory)
        create_those_lowered(&call, all, count, pipelines);
    end_creation(&call);
    return was_to_be_deferred && result == VK_SUCCESS ? VK_OPERATION_NOT_DEFERRED_KHR : result;
}

static creation begin_creation(VkDevice device, VkStructureType kind, VkPipelineCache cache,
                               const VkAllocationCallbacks *allocator)
{
    return (creation){.device = device_of(device), .kind = kind, .cache = cache, .allocator = allocator};
}

VkResult layer_CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                      const VkComputePipelineCreateInfo *infos,
                                      const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    creation call = begin_creation(device, VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO, cache, allocator);
    return create_pipelines(call, count, infos, sizeof *infos, pipelines);
}

VkResult layer_CreateGraphicsPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                       const VkGraphicsPipelineCreateInfo *infos,
                                       const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    creation call = begin_creation(device, VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO, cache, allocator);
    return create_pipelines(call, count, infos, sizeof *infos, pipelines);
}

VkResult layer_CreateRayTracingPipelinesNV(VkDevice device, VkPipelineCache cache, uint32_t count,
                                           const VkRayTracingPipelineCreateInfoNV *infos,
                                           const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    creation call =
        begin_creation(device, VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_NV, cache, allocator);
    return create_pipelines(call, count, infos, sizeof *infos, pipelines);
}

VkResult layer_CreateRayTracingPipelinesKHR(VkDevice device, VkDeferredOperationKHR operation,
                                            VkPipelineCache cache, uint32_t count,
                                            const VkRayTracingPipelineCreateInfoKHR *infos,
                                            const VkAllocationCallbacks *allocator, VkPipeline *pipelines)
{
    creation call =
        begin_creation(device, VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR, cache, allocator);
    call.operation = operation;
    return create_pipelines(call, count, infos, sizeof *infos, pipelines);
}

void layer_GetPipelineIndirectMemoryRequirementsNV(VkDevice device, const VkComputePipelineCreateInfo *given,
                                                   VkMemoryRequirements2 *requirements)
{
    creation call = {.device = device_of(device)};
    VkComputePipelineCreateInfo info = *given;
    if (lower_stage(&call, &info.stage))
        call.device->next.GetPipelineIndirectMemoryRequirementsNV(device, &info, requirements);
    else /* Its creation will fail too. */
        requirements->memoryRequirements = (VkMemoryRequirements){1, 1, UINT32_MAX};
    end_creation(&call);
}

VkResult layer_GetPipelineKeyKHR(VkDevice device, const VkPipelineCreateInfoKHR *given,
                                 VkPipelineBinaryKeyKHR *key)
{
    creation call = {.device = device_of(device)};
    if (!given) {
        VkResult result = call.device->next.GetPipelineKeyKHR(device, NULL, key);
        if (result == VK_SUCCESS)
            mix_in_lowering(&call.device->instance->settings, key->key, key->keySize);
        return result;
    }
    VkPipelineCreateInfoKHR info = *given;
    call.kind = ((const VkBaseInStructure *)given->pNext)->sType;
    void *pipeline = chain_edit(&call.c, &info, call.kind);
    pipeline_fields fields;
    VkResult result = pipeline && lower_pipeline(&call, pipeline, &fields)
                          ? call.device->next.GetPipelineKeyKHR(device, &info, key)
                          : VK_ERROR_UNKNOWN;
    end_creation(&call);
    return result;
}

/* Shaders may be linked, so one that cannot be lowered fails them all. */
VkResult layer_CreateShadersEXT(VkDevice handle, uint32_t count, const VkShaderCreateInfoEXT *given,
                                const VkAllocationCallbacks *allocator, VkShaderEXT *shaders)
{
    layer_device *device = device_of(handle);
    copies c = {0};
    VkShaderCreateInfoEXT *infos = COPY_OF(&c, given, count);
    bool are_all_lowered = infos != NULL;
    for (uint32_t i = 0; i < count; i++) {
        shaders[i] = VK_NULL_HANDLE;
        shader_request request = {
            {given[i].pCode, given[i].codeSize}, NULL, given[i].stage, given[i].pSpecializationInfo};
        if (!are_all_lowered || given[i].codeType != VK_SHADER_CODE_TYPE_SPIRV_EXT ||
            !needs_lowering(request.code, device->provided))
            continue;
        shader_code code = lower_shader(device, &c, &request);
        infos[i].pCode = code.words;
        infos[i].codeSize = code.size;
        are_all_lowered = code.words != NULL;
    }
    VkResult result = c.is_out_of_memory ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_ERROR_INITIALIZATION_FAILED;
    if (are_all_lowered)
        result = device->next.CreateShadersEXT(handle, count, infos, allocator, shaders);
    copies_free(&c);
    return result;
}
