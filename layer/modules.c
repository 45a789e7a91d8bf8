/* A shader module that needs lowering cannot go to the driver, and cannot be lowered until a pipeline gives
 * it specialization values. So the layer keeps its code, and the driver makes the handle from a stand-in. */
#include "lowering.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    spvl_module *module; /* NULL if it has no variants, or is malformed, which a pipeline will report. */
    size_t size;
    uint32_t words[];
} kept_module;

#define OP(name, length) (SpvOp##name | (length) << SpvWordCountShift)

/* An empty compute shader that holds a hash of the real code, so that its identifier is as distinct. No
 * pipeline is ever made from it, so to use that identifier gives VK_PIPELINE_COMPILE_REQUIRED. */
static VkShaderModuleCreateInfo stand_in_for(copies *c, const VkShaderModuleCreateInfo *real)
{
    enum { MAIN = 1, VOID, ACTION, UINT, LOW, HIGH, ENTRY, BOUND };
    uint64_t hash = hash_bytes(0, real->pCode, real->codeSize);
    /* clang-format off */
    const uint32_t words[] = {
        SpvMagicNumber, 0x10000, 0, BOUND, 0,
        OP(Capability, 2), SpvCapabilityShader,
        OP(MemoryModel, 3), SpvAddressingModelLogical, SpvMemoryModelGLSL450,
        OP(EntryPoint, 4), SpvExecutionModelGLCompute, MAIN, 'm',
        OP(ExecutionMode, 6), MAIN, SpvExecutionModeLocalSize, 1, 1, 1,
        OP(TypeVoid, 2), VOID,
        OP(TypeFunction, 3), ACTION, VOID,
        OP(TypeInt, 4), UINT, 32, 0,
        OP(Constant, 4), UINT, LOW, (uint32_t)hash,
        OP(Constant, 4), UINT, HIGH, (uint32_t)(hash >> 32),
        OP(Function, 5), VOID, MAIN, SpvFunctionControlMaskNone, ACTION,
        OP(Label, 2), ENTRY,
        OP(Return, 1),
        OP(FunctionEnd, 1),
    };
    /* clang-format on */
    return (VkShaderModuleCreateInfo){
        .sType = real->sType, .codeSize = sizeof words, .pCode = COPY_OF(c, words, COUNT_OF(words))};
}

static shader_code code_of(const VkShaderModuleCreateInfo *info)
{
    return (shader_code){info->pCode, info->codeSize};
}

static bool release_module(void *object, const void *context)
{
    (void)context;
    kept_module *kept = object;
    if (kept)
        spvl_module_destroy(kept->module);
    free(kept);
    return true;
}

static bool keep_module(layer_device *device, VkShaderModule handle, shader_code code)
{
    kept_module *kept = malloc(sizeof *kept + code.size);
    if (!kept)
        return false;
    kept->size = code.size;
    memcpy(kept->words, code.words, code.size);
    kept->module = NULL;
    if (has_spec_constants(code)) {
        spvl_result *result;
        spvl_module_create(device->options[0], code.words, code.size, &kept->module, &result);
        spvl_result_destroy(result);
    }
    if (handles_add(&device->modules, HANDLE_KEY(handle), kept))
        return true;
    release_module(kept, NULL);
    return false;
}

VkResult layer_CreateShaderModule(VkDevice handle, const VkShaderModuleCreateInfo *info,
                                  const VkAllocationCallbacks *allocator, VkShaderModule *module)
{
    layer_device *device = device_of(handle);
    if (!needs_lowering(code_of(info), device->provided))
        return device->next.CreateShaderModule(handle, info, allocator, module);
    copies c = {0};
    VkShaderModuleCreateInfo stand_in = stand_in_for(&c, info);
    VkResult result = stand_in.pCode ? device->next.CreateShaderModule(handle, &stand_in, allocator, module)
                                     : VK_ERROR_OUT_OF_HOST_MEMORY;
    copies_free(&c);
    if (result != VK_SUCCESS || keep_module(device, *module, code_of(info)))
        return result;
    device->next.DestroyShaderModule(handle, *module, allocator);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

void layer_DestroyShaderModule(VkDevice handle, VkShaderModule module, const VkAllocationCallbacks *allocator)
{
    layer_device *device = device_of(handle);
    release_module(handles_remove(&device->modules, HANDLE_KEY(module)), NULL);
    device->next.DestroyShaderModule(handle, module, allocator);
}

void layer_GetShaderModuleCreateInfoIdentifierEXT(VkDevice handle, const VkShaderModuleCreateInfo *info,
                                                  VkShaderModuleIdentifierEXT *identifier)
{
    const layer_device *device = device_of(handle);
    copies c = {0};
    VkShaderModuleCreateInfo seen =
        needs_lowering(code_of(info), device->provided) ? stand_in_for(&c, info) : *info;
    if (c.is_out_of_memory)
        identifier->identifierSize = 0;
    else
        device->next.GetShaderModuleCreateInfoIdentifierEXT(handle, &seen, identifier);
    copies_free(&c);
}

bool find_stage_code(layer_device *device, const VkPipelineShaderStageCreateInfo *stage,
                     shader_request *request)
{
    if (stage->module) {
        const kept_module *kept = handles_find(&device->modules, HANDLE_KEY(stage->module));
        if (kept) {
            request->code = (shader_code){kept->words, kept->size};
            request->module = kept->module;
        }
        return kept != NULL;
    }
    const VkShaderModuleCreateInfo *inlined =
        chain_find(stage->pNext, VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    if (inlined)
        request->code = code_of(inlined);
    return inlined && needs_lowering(request->code, device->provided);
}

void forget_modules(layer_device *device)
{
    handles_sweep(&device->modules, release_module, NULL);
}
