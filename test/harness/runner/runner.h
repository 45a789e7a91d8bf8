/* A Vulkan device behind a pipe, for test/harness/vulkan.py.
 *
 * A request is a command number and its fields; a field is a 64-bit number, or a length and that many bytes.
 * Vulkan's enumerants cross the pipe as they are, and an object is known by its address here.
 * Any failure prints its cause and ends the process, which the Python side reports and restarts. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <vulkan/vulkan.h>

enum { MAX_SETS = 8, PUSH_BYTES = 128 };

typedef struct {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    VkQueue queue;
    VkCommandPool pool;
    VkCommandBuffer commands;
} gpu;

/* A buffer, image, sampler or pipeline. What it does not use is null, so one function destroys any. */
typedef struct {
    VkBuffer buffer;
    VkBufferView buffer_view;
    VkDeviceMemory memory;
    void *mapped;
    VkDeviceSize size;

    VkImage image;
    VkImageView image_view;
    VkFormat format;
    VkExtent3D extent;
    uint32_t layers;

    VkSampler sampler;

    VkPipeline pipeline;
    VkPipelineLayout layout;
    VkDescriptorPool descriptor_pool;
    VkDescriptorSetLayout set_layouts[MAX_SETS];
    VkDescriptorSet sets[MAX_SETS];
    uint32_t set_count;
} object;

typedef struct {
    void *bytes; /* Followed by a zero byte. The caller frees it. */
    size_t size;
} blob;

/* wire.c */
_Noreturn void fail(const char *what, int code);
void check_result(VkResult result, const char *call);
#define CHECK(call) check_result(call, #call)
void *allocate(size_t count, size_t size);
void open_wire(void);
bool next_command(uint64_t *command);
uint32_t get_u32(void);
blob get_blob(void);
object *get_object(void);
void put_number(uint64_t value);
void put_blob(const void *bytes, size_t size);
void put_object(const object *o);

/* device.c */
void open_device(gpu *g, bool is_robust);
void close_device(gpu *g);
uint64_t now_ns(void);
void begin_commands(gpu *g);
uint64_t submit_commands(gpu *g); /* Waits, and returns the nanoseconds taken. */

/* resource.c */
void create_buffer(gpu *g);
void create_image(gpu *g);
void create_sampler(gpu *g);
void write_resource(gpu *g);
void read_resource(gpu *g);
void destroy_object(gpu *g);

/* pipeline.c */
void create_pipeline(gpu *g);
void execute_pipeline(gpu *g);
void compile_pipeline(gpu *g);

/* convert.c */
void convert_on_host(gpu *g);
void convert_on_device(gpu *g);
void record_conversions(gpu *g);

/* statistics.c */
void put_statistics(gpu *g, VkPipeline pipeline, bool with_listing);
