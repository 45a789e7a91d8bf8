#include "runner.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static FILE *replies;

_Noreturn void fail(const char *what, int code)
{
    fprintf(stderr, "vulkan-runner: %s (%d)\n", what, code);
    _Exit(1);
}

void check_result(VkResult result, const char *call)
{
    if (result != VK_SUCCESS)
        fail(call, result);
}

void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count + 1, size);
    if (!memory)
        fail("out of memory", 0);
    return memory;
}

/* Drivers and layers print on standard output, so replies move to a descriptor of their own. */
void open_wire(void)
{
    replies = fdopen(dup(STDOUT_FILENO), "wb");
    if (!replies || dup2(STDERR_FILENO, STDOUT_FILENO) < 0 || setvbuf(stdout, NULL, _IONBF, 0))
        fail("cannot open the reply pipe", 0);
}

bool next_command(uint64_t *command)
{
    fflush(replies);
    return fread(command, sizeof *command, 1, stdin) == 1;
}

static void get_bytes(void *bytes, size_t size)
{
    if (fread(bytes, 1, size, stdin) != size)
        fail("the request is cut short", 0);
}

static uint64_t get_number(void)
{
    uint64_t value;
    get_bytes(&value, sizeof value);
    return value;
}

uint32_t get_u32(void)
{
    return (uint32_t)get_number();
}

blob get_blob(void)
{
    blob b = {.size = get_number()};
    b.bytes = allocate(b.size, 1);
    get_bytes(b.bytes, b.size);
    return b;
}

object *get_object(void)
{
    return (object *)(uintptr_t)get_number(); // NOLINT(performance-no-int-to-ptr)
}

void put_number(uint64_t value)
{
    fwrite(&value, sizeof value, 1, replies);
}

void put_blob(const void *bytes, size_t size)
{
    put_number(size);
    fwrite(bytes, 1, size, replies);
}

void put_object(const object *o)
{
    put_number((uintptr_t)o);
}
