/* windows_holder FILE MILLISECONDS: keeps a file open, as an editor or a virus scanner does. */
#include <stdio.h>
#include <stdlib.h>
#include <windows.h>

int main(int argc, char **argv)
{
    if (argc != 3 || CreateFileA(argv[1], GENERIC_READ, FILE_SHARE_READ, NULL, OPEN_EXISTING, 0, NULL) ==
                         INVALID_HANDLE_VALUE)
        return 1;
    puts("open");
    fflush(stdout);
    Sleep((DWORD)atoi(argv[2]));
    return 0;
}
