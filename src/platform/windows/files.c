#include "platform/files.h"

#include "platform/windows/win32.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

const char *last_name(const char *path)
{
    const char *name = path[0] && path[1] == ':' ? path + 2 : path;
    for (const char *slash; (slash = strpbrk(name, "/\\")) != NULL;)
        name = slash + 1;
    return name;
}

int compare_paths(const char *a, const char *b)
{
    wchar_t *x = to_utf16(a), *y = to_utf16(b);
    int order = x && y ? CompareStringOrdinal(x, -1, y, -1, TRUE) - CSTR_EQUAL : strcmp(a, b);
    free(x);
    free(y);
    return order;
}

char *real_path(const char *path)
{
    HANDLE file = open_existing(path, 0, FILE_FLAG_BACKUP_SEMANTICS);
    if (file == INVALID_HANDLE_VALUE)
        return NULL;
    char *real = path_of_handle(file);
    CloseHandle(file);
    return real;
}

static uint64_t join_halves(DWORD high, DWORD low)
{
    return (uint64_t)high << 32 | low;
}

/* Symbolic links and junctions stand for another name. Other reparse points, as of OneDrive, do not. */
static entry_kind kind_of(DWORD attributes, DWORD reparse_tag)
{
    if (attributes & FILE_ATTRIBUTE_REPARSE_POINT && IsReparseTagNameSurrogate(reparse_tag))
        return ENTRY_LINK;
    return attributes & FILE_ATTRIBUTE_DIRECTORY ? ENTRY_FOLDER : ENTRY_FILE;
}

int inspect_path(const char *path, entry_info *info)
{
    /* No file has such a name, but Windows would drop the blank and find another. */
    if (*path && path[strlen(path) - 1] == ' ')
        return ENOENT;
    HANDLE file = open_existing(path, 0, FILE_FLAG_BACKUP_SEMANTICS);
    if (file == INVALID_HANDLE_VALUE)
        return last_error();
    BY_HANDLE_FILE_INFORMATION facts;
    *info = (entry_info){.kind = ENTRY_OTHER};
    if (GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, &facts))
        *info = (entry_info){kind_of(facts.dwFileAttributes, 0),
                             join_halves(facts.nFileSizeHigh, facts.nFileSizeLow), facts.dwVolumeSerialNumber,
                             join_halves(facts.nFileIndexHigh, facts.nFileIndexLow)};
    CloseHandle(file);
    return 0;
}

bool is_link(const char *path)
{
    HANDLE file = open_existing(path, 0, FILE_FLAG_BACKUP_SEMANTICS | FILE_FLAG_OPEN_REPARSE_POINT);
    if (file == INVALID_HANDLE_VALUE)
        return false;
    FILE_ATTRIBUTE_TAG_INFO facts;
    bool is_known = GetFileInformationByHandleEx(file, FileAttributeTagInfo, &facts, sizeof facts);
    CloseHandle(file);
    return is_known && kind_of(facts.FileAttributes, facts.ReparseTag) == ENTRY_LINK;
}

int list_folder(const char *path, void (*visit)(void *context, const char *name, entry_kind kind),
                void *context)
{
    wchar_t *pattern = to_system_path(path, *last_name(path) ? "/*" : "*");
    WIN32_FIND_DATAW entry;
    HANDLE search = pattern ? FindFirstFileW(pattern, &entry) : INVALID_HANDLE_VALUE;
    int error = search == INVALID_HANDLE_VALUE ? last_error() : 0;
    free(pattern);
    if (error)
        return error;
    do {
        char *name = to_utf8(entry.cFileName);
        if (!name)
            break;
        if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
            visit(context, name, kind_of(entry.dwFileAttributes, entry.dwReserved0));
        free(name);
    } while (FindNextFileW(search, &entry));
    error = GetLastError() == ERROR_NO_MORE_FILES ? 0 : last_error();
    FindClose(search);
    return error;
}

int make_folder(const char *path)
{
    wchar_t *wide = to_system_path(path, "");
    int error = wide && CreateDirectoryW(wide, NULL) ? 0 : last_error();
    free(wide);
    return error;
}

int open_stream(const char *path, const char *mode, FILE **stream)
{
    wchar_t *wide_mode = to_utf16(mode), *wide = wide_mode ? to_system_path(path, "") : NULL;
    *stream = wide ? _wfopen(wide, wide_mode) : NULL;
    /* errno would say only "Permission denied" of a file that another program holds. */
    int error = *stream ? 0 : last_error();
    free(wide);
    free(wide_mode);
    entry_info info;
    return error == EACCES && inspect_path(path, &info) == 0 && info.kind == ENTRY_FOLDER ? EISDIR : error;
}

uint64_t stream_size(FILE *stream)
{
    HANDLE file = handle_of_stream(stream);
    LARGE_INTEGER size;
    return GetFileType(file) == FILE_TYPE_DISK && GetFileSizeEx(file, &size) ? (uint64_t)size.QuadPart : 0;
}

int convert_system_text(char **text, size_t *size)
{
    bool is_big_endian = strncmp(*text, "\xFE\xFF", 2) == 0;
    if (!is_big_endian && strncmp(*text, "\xFF\xFE", 2) != 0)
        return 0;
    size_t length = *size / sizeof(wchar_t);
    wchar_t *wide = calloc(length + 1, sizeof *wide);
    if (!wide)
        return ENOMEM;
    memcpy(wide, *text, length * sizeof *wide);
    for (size_t i = 0; is_big_endian && i < length; i++)
        wide[i] = _byteswap_ushort(wide[i]);
    bool is_whole = wcslen(wide) * sizeof *wide == *size;
    char *converted = is_whole ? to_utf8(wide) : NULL;
    free(wide);
    if (!converted)
        return is_whole ? ENOMEM : EILSEQ;
    free(*text);
    *text = converted;
    *size = strlen(converted);
    return 0;
}
