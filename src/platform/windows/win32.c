#include "platform/windows/win32.h"

#include "platform/files.h"

#include <errno.h>
#include <io.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#ifdef _MSC_VER
#define THREAD_LOCAL __declspec(thread)
#else
#define THREAD_LOCAL _Thread_local
#endif

static void *allocate(size_t count, size_t size)
{
    void *memory = calloc(count, size);
    if (!memory)
        SetLastError(ERROR_NOT_ENOUGH_MEMORY);
    return memory;
}

/* Frees memory between a call that may have failed and the GetLastError that asks why. */
static void release(void *memory)
{
    DWORD error = GetLastError();
    free(memory);
    SetLastError(error);
}

wchar_t *to_utf16(const char *text)
{
    int length = MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, NULL, 0);
    wchar_t *wide = length ? allocate((size_t)length, sizeof *wide) : NULL;
    if (wide)
        MultiByteToWideChar(CP_UTF8, 0, text, -1, wide, length);
    return wide;
}

char *to_utf8(const wchar_t *text)
{
    int length = WideCharToMultiByte(CP_UTF8, 0, text, -1, NULL, 0, NULL, NULL);
    char *narrow = length ? allocate((size_t)length, 1) : NULL;
    if (narrow)
        WideCharToMultiByte(CP_UTF8, 0, text, -1, narrow, length, NULL, NULL);
    return narrow;
}

/* `C:\a` becomes `\\?\C:\a`, and `\\server\a` becomes `\\?\UNC\server\a`. Windows takes a path in this form
 * as it is, so the `.` and `..` in it are resolved first. A device, which starts `\\.\`, stays. */
static wchar_t *to_extended_form(const wchar_t *path)
{
    enum { ROOM_FOR_PREFIX = 8 };
    DWORD size = GetFullPathNameW(path, 0, NULL, NULL);
    wchar_t *result = size ? allocate((size_t)size + ROOM_FOR_PREFIX, sizeof *result) : NULL;
    if (!result)
        return NULL;
    wchar_t *full = result + ROOM_FOR_PREFIX;
    GetFullPathNameW(path, size, full, NULL);
    const wchar_t *prefix = L"\\\\?\\";
    if (wcsncmp(full, L"\\\\?\\", 4) == 0 || wcsncmp(full, L"\\\\.\\", 4) == 0) {
        prefix = L"";
    } else if (wcsncmp(full, L"\\\\", 2) == 0) {
        prefix = L"\\\\?\\UNC";
        full++;
    }
    wmemcpy(result, prefix, wcslen(prefix));
    wmemmove(result + wcslen(prefix), full, wcslen(full) + 1);
    return result;
}

wchar_t *to_system_path(const char *path, const char *suffix)
{
    size_t size = strlen(path) + strlen(suffix) + 1;
    char *whole = allocate(size, 1);
    if (!whole)
        return NULL;
    snprintf(whole, size, "%s%s", path, suffix);
    for (char *slash = whole; (slash = strchr(slash, '/')) != NULL;)
        *slash = '\\';
    wchar_t *wide = to_utf16(whole), *result = wide ? to_extended_form(wide) : NULL;
    release(whole);
    release(wide);
    return result;
}

char *path_of_handle(HANDLE file)
{
    DWORD size = GetFinalPathNameByHandleW(file, NULL, 0, 0);
    wchar_t *wide = size ? allocate((size_t)size + 1, sizeof *wide) : NULL;
    char *path = wide && GetFinalPathNameByHandleW(file, wide, size + 1, 0) ? to_utf8(wide) : NULL;
    release(wide);
    for (char *slash = path; slash && (slash = strchr(slash, '\\')) != NULL;)
        *slash = '/';
    return path;
}

HANDLE open_existing(const char *path, DWORD access, DWORD flags)
{
    wchar_t *wide = to_system_path(path, "");
    if (!wide)
        return INVALID_HANDLE_VALUE;
    HANDLE file = CreateFileW(wide, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, flags, NULL);
    release(wide);
    return file;
}

HANDLE handle_of_stream(FILE *stream)
{
    return (HANDLE)_get_osfhandle(_fileno(stream)); /* NOLINT(performance-no-int-to-ptr) */
}

int last_error(void)
{
    DWORD error = GetLastError();
    switch (error) {
    case ERROR_SUCCESS:
        return EIO;
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
        return ENOENT;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return EEXIST;
    case ERROR_ACCESS_DENIED:
        return EACCES;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
        return ENOMEM;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return ENOSPC;
    case ERROR_BROKEN_PIPE:
    case ERROR_NO_DATA:
    case ERROR_PIPE_NOT_CONNECTED:
        return EPIPE;
    default:
        return -(int)error;
    }
}

const char *error_text(int error)
{
    static THREAD_LOCAL char text[1024];
    if (error >= 0)
        return strerror(error);
    if (error == -ERROR_NO_UNICODE_TRANSLATION)
        return "Its name is not in UTF-8; if that comes from a file, save the file as UTF-8";
    wchar_t wide[sizeof text / 4];
    DWORD flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK;
    DWORD length = FormatMessageW(flags, NULL, (DWORD)-error, 0, wide, ARRAYSIZE(wide), NULL);
    while (length && wcschr(L" .\r\n", wide[length - 1]))
        wide[--length] = 0;
    if (!length || !WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, sizeof text, NULL, NULL))
        snprintf(text, sizeof text, "Windows error %d", -error);
    return text;
}
