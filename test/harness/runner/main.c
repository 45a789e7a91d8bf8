#include "runner.h"

#include <string.h>

/* In the order of Command in connection.py. */
static void (*const handlers[])(gpu *) = {
    create_buffer,   create_image,     create_sampler,   write_resource,  read_resource,     destroy_object,
    create_pipeline, execute_pipeline, compile_pipeline, convert_on_host, convert_on_device,
};

int main(int argc, char **argv)
{
    bool is_robust = argc < 2 || strcmp(argv[1], "--no-robust-access") != 0;
    open_wire();
    gpu g = {0};
    open_device(&g, is_robust);
    for (uint64_t command; next_command(&command);) {
        if (command >= sizeof handlers / sizeof *handlers)
            fail("unknown command", (int)command);
        handlers[command](&g);
        put_number(command); /* Shows that it ran to its end. */
    }
    close_device(&g);
    return 0;
}
