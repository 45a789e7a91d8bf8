#include "platform/output.h"
#include "platform/process.h"
#include "platform/windows/win32.h"

#include <fcntl.h>
#include <io.h>
#include <stdlib.h>

/* A console's settings outlive the program, so they are put back. */
static UINT old_code_page;
static HANDLE console;
static DWORD old_mode;

static void restore_console(void)
{
    SetConsoleOutputCP(old_code_page);
    SetConsoleMode(console, old_mode);
}

static void flush_and_restore_console(void)
{
    fflush(NULL);
    restore_console();
}

static BOOL WINAPI on_request_to_end(DWORD event)
{
    (void)event;
    restore_console();
    return FALSE;
}

/* Makes a console show UTF-8, and take the control code that erases a line of progress. */
static void prepare_console(void)
{
    console = handle_of_stream(is_terminal(stderr) ? stderr : stdout);
    if (!GetConsoleMode(console, &old_mode))
        return;
    old_code_page = GetConsoleOutputCP();
    atexit(flush_and_restore_console);
    SetConsoleCtrlHandler(on_request_to_end, TRUE);
    SetConsoleOutputCP(CP_UTF8);
    SetConsoleMode(console, old_mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

static char **to_utf8_arguments(int argc, wchar_t **wide)
{
    char **argv = calloc((size_t)argc + 1, sizeof(char *));
    for (int i = 0; argv && i < argc; i++)
        if ((argv[i] = to_utf8(wide[i])) == NULL)
            return NULL;
    return argv;
}

int wmain(int argc, wchar_t **wide);

/* Not main, whose arguments have lost each character that the ANSI code page lacks. */
int wmain(int argc, wchar_t **wide)
{
    _setmode(_fileno(stdin), _O_BINARY);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    prepare_console();
    guard_writes();
    char **argv = to_utf8_arguments(argc, wide);
    if (argv)
        return program_main(argc, argv);
    fputs("error: out of memory\n", stderr);
    return EXIT_FAILURE;
}
