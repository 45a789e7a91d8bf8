/* Between our forms and those of the Windows API: text, paths and errors. */
#pragma once

#include <stdio.h>
#include <windows.h>

/* These return text from malloc, or NULL with the cause in GetLastError. */
wchar_t *to_utf16(const char *text);
char *to_utf8(const wchar_t *text);
/* `path`, then `suffix`, in a form that no limit on length applies to. */
wchar_t *to_system_path(const char *path, const char *suffix);
/* Where an open file is, as real_path gives it. */
char *path_of_handle(HANDLE file);

/* Opens an existing file, folder or device, and keeps no other program from using it. */
HANDLE open_existing(const char *path, DWORD access, DWORD flags);
HANDLE handle_of_stream(FILE *stream);

/* GetLastError, as an errno value or else negated. Never 0. */
int last_error(void);
