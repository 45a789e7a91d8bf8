/* What the driver's compiler says of a pipeline, through VK_KHR_pipeline_executable_properties. */
#include "runner.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ITEMS = 64 };

#define DEVICE_COMMAND(g, name) ((PFN_##name)vkGetDeviceProcAddr((g)->device, #name))

/* A line "name=value" for each statistic that is an unsigned number. */
static void put_numbers(gpu *g, const VkPipelineExecutableInfoKHR *executable)
{
    VkPipelineExecutableStatisticKHR statistics[MOST_ITEMS];
    uint32_t count = MOST_ITEMS;
    for (uint32_t i = 0; i < count; i++)
        statistics[i] =
            (VkPipelineExecutableStatisticKHR){.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR};
    CHECK(DEVICE_COMMAND(g, vkGetPipelineExecutableStatisticsKHR)(g->device, executable, &count, statistics));
    char text[MOST_ITEMS * (VK_MAX_DESCRIPTION_SIZE + 32)];
    size_t size = 0;
    for (uint32_t i = 0; i < count; i++)
        if (statistics[i].format == VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR)
            size += (size_t)snprintf(text + size, sizeof text - size, "%s=%" PRIu64 "\n", statistics[i].name,
                                     statistics[i].value.u64);
    put_blob(text, size);
}

/* The last of the compiler's representations, which is the nearest to machine code. */
static void put_listing(gpu *g, const VkPipelineExecutableInfoKHR *executable)
{
    VkPipelineExecutableInternalRepresentationKHR forms[MOST_ITEMS];
    uint32_t count = MOST_ITEMS;
    for (uint32_t i = 0; i < count; i++)
        forms[i] = (VkPipelineExecutableInternalRepresentationKHR){
            .sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR};
    PFN_vkGetPipelineExecutableInternalRepresentationsKHR get =
        DEVICE_COMMAND(g, vkGetPipelineExecutableInternalRepresentationsKHR);
    CHECK(get(g->device, executable, &count, forms));
    if (!count)
        fail("the driver lists no code", 0);
    char *text = forms[count - 1].pData = allocate(forms[count - 1].dataSize, 1);
    CHECK(get(g->device, executable, &count, forms));
    put_blob(text, strlen(text));
    free(text);
}

/* -> the statistics, the listing or nothing */
void put_statistics(gpu *g, VkPipeline pipeline, bool with_listing)
{
    VkPipelineExecutableInfoKHR executable = {.sType = VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR,
                                              .pipeline = pipeline};
    put_numbers(g, &executable);
    if (with_listing)
        put_listing(g, &executable);
    else
        put_blob("", 0);
}
