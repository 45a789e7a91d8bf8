/* A user of the library: optimizes standard input to standard output, on a thread with a stack of 1 MB. */
#include <spv-legalize.h>

#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <windows.h>

/* Names that the library uses inside, which must not clash. */
int map_get = 1, arena_alloc = 2, read_module = 3, seconds_now = 4;

static DWORD WINAPI optimize(void *unused)
{
    (void)unused;
    static char input[16 << 20];
    size_t size = fread(input, 1, sizeof input, stdin);
    spvl_options *options = spvl_options_create();
    spvl_options_set(options, "optimize", NULL);
    spvl_result *result;
    spvl_status status = spvl_legalize(options, input, size, &result);
    fwrite(spvl_result_words(result), sizeof(uint32_t), spvl_result_word_count(result), stdout);
    spvl_result_destroy(result);
    spvl_options_destroy(options);
    return status;
}

int main(void)
{
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    HANDLE thread = CreateThread(NULL, 1 << 20, optimize, NULL, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    DWORD status = 1;
    WaitForSingleObject(thread, INFINITE);
    GetExitCodeThread(thread, &status);
    return (int)status;
}
