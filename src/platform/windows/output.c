#include "platform/output.h"

#include "platform/files.h"
#include "platform/windows/win32.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* Shared by each thread that has a temporary file. */
static SRWLOCK temporaries = SRWLOCK_INIT;

/* Windows calls this on a thread of its own, and ends the program when it returns. */
static BOOL WINAPI on_request_to_end(DWORD event)
{
    (void)event;
    AcquireSRWLockExclusive(&temporaries);
    return FALSE;
}

void guard_writes(void)
{
    SetConsoleCtrlHandler(on_request_to_end, TRUE);
}

static int write_all(HANDLE file, const char *bytes, size_t size)
{
    enum { MOST_AT_ONCE = 16 << 20 };
    while (size) {
        DWORD done;
        if (!WriteFile(file, bytes, size < MOST_AT_ONCE ? (DWORD)size : MOST_AT_ONCE, &done, NULL))
            return last_error();
        bytes += done;
        size -= done;
    }
    return 0;
}

static int write_and_close(HANDLE file, const void *bytes, size_t size)
{
    int error = write_all(file, bytes, size);
    return !CloseHandle(file) && !error ? last_error() : error;
}

/* Sets `name`, which the caller frees. */
static HANDLE create_beside(const char *path, wchar_t **name)
{
    static volatile LONG serial;
    int folder_length = (int)(last_name(path) - path);
    size_t size = (size_t)folder_length + 64;
    char *text = malloc(size);
    HANDLE file = INVALID_HANDLE_VALUE;
    DWORD error = text ? ERROR_FILE_EXISTS : ERROR_NOT_ENOUGH_MEMORY;
    for (*name = NULL; file == INVALID_HANDLE_VALUE && error == ERROR_FILE_EXISTS; error = GetLastError()) {
        snprintf(text, size, "%.*s.spvl-%lu-%ld.tmp", folder_length, path, GetCurrentProcessId(),
                 InterlockedIncrement(&serial));
        free(*name);
        *name = to_system_path(text, "");
        if (*name)
            file = CreateFileW(*name, GENERIC_WRITE, 0, NULL, CREATE_NEW, FILE_ATTRIBUTE_NORMAL, NULL);
    }
    free(text);
    SetLastError(error);
    return file;
}

/* A file cannot be renamed or replaced while another program has it open, and a virus scanner opens each new
 * one for a moment. The file was writable just before, so "access denied" means that too. */
static int rename_patiently(const wchar_t *from, const wchar_t *to)
{
    enum { LONGEST_WAIT_MS = 512 };
    for (DWORD wait = 1; !MoveFileExW(from, to, MOVEFILE_REPLACE_EXISTING); wait *= 2) {
        if (GetLastError() != ERROR_ACCESS_DENIED && GetLastError() != ERROR_SHARING_VIOLATION)
            return last_error();
        if (wait > LONGEST_WAIT_MS)
            return -ERROR_SHARING_VIOLATION;
        Sleep(wait);
    }
    return 0;
}

static int write_and_rename(const char *path, const wchar_t *target, const void *bytes, size_t size)
{
    wchar_t *temporary;
    HANDLE file = create_beside(path, &temporary);
    int error = file == INVALID_HANDLE_VALUE ? last_error() : write_and_close(file, bytes, size);
    if (!error)
        error = rename_patiently(temporary, target);
    if (error && file != INVALID_HANDLE_VALUE)
        DeleteFileW(temporary);
    free(temporary);
    return error;
}

static int replace(const char *path, const void *bytes, size_t size)
{
    wchar_t *target = to_system_path(path, "");
    if (!target)
        return last_error();
    AcquireSRWLockShared(&temporaries);
    int error = write_and_rename(path, target, bytes, size);
    ReleaseSRWLockShared(&temporaries);
    free(target);
    return error;
}

int write_file(const char *path, const void *bytes, size_t size)
{
    if (strcmp(path, "-") == 0)
        return write_all(handle_of_stream(stdout), bytes, size);
    /* This changes nothing in a file, but shows whether we may. A named pipe can be opened only once. */
    HANDLE old = open_existing(path, GENERIC_WRITE, 0);
    if (old == INVALID_HANDLE_VALUE) {
        int error = last_error();
        entry_info info;
        if (error == ENOENT || error == -ERROR_SHARING_VIOLATION)
            return is_link(path) ? error : replace(path, bytes, size);
        return inspect_path(path, &info) == 0 && info.kind == ENTRY_FOLDER ? EISDIR : error;
    }
    if (GetFileType(old) != FILE_TYPE_DISK)
        return write_and_close(old, bytes, size);
    CloseHandle(old);
    if (!is_link(path))
        return replace(path, bytes, size);
    char *target = real_path(path);
    int error = target ? replace(target, bytes, size) : last_error();
    free(target);
    return error;
}
