#include "platform/files.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

const char *error_text(int error)
{
    return strerror(error);
}

const char *last_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

int compare_paths(const char *a, const char *b)
{
#ifdef __APPLE__
    return strcasecmp(a, b);
#else
    return strcmp(a, b);
#endif
}

char *real_path(const char *path)
{
    return realpath(path, NULL);
}

static entry_kind kind_of_mode(mode_t mode)
{
    return S_ISREG(mode)   ? ENTRY_FILE
           : S_ISDIR(mode) ? ENTRY_FOLDER
           : S_ISLNK(mode) ? ENTRY_LINK
                           : ENTRY_OTHER;
}

int inspect_path(const char *path, entry_info *info)
{
    struct stat s;
    if (stat(path, &s) != 0)
        return errno;
    *info = (entry_info){kind_of_mode(s.st_mode), (uint64_t)s.st_size, (uint64_t)s.st_dev, s.st_ino};
    return 0;
}

bool is_link(const char *path)
{
    struct stat s;
    return lstat(path, &s) == 0 && S_ISLNK(s.st_mode);
}

/* Most file systems tell a regular file in the listing, which saves a system call for each. An entry that
 * cannot be inspected counts as a file too: reading it will say what is wrong. */
static entry_kind kind_of_entry(DIR *folder, const struct dirent *entry)
{
    struct stat s;
    if (entry->d_type == DT_REG || fstatat(dirfd(folder), entry->d_name, &s, AT_SYMLINK_NOFOLLOW) != 0)
        return ENTRY_FILE;
    return kind_of_mode(s.st_mode);
}

int list_folder(const char *path, void (*visit)(void *context, const char *name, entry_kind kind),
                void *context)
{
    DIR *folder = opendir(path);
    if (!folder)
        return errno;
    errno = 0;
    for (const struct dirent *entry; (entry = readdir(folder)); errno = 0)
        if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
            visit(context, entry->d_name, kind_of_entry(folder, entry));
    int error = errno;
    closedir(folder);
    return error;
}

int make_folder(const char *path)
{
    return mkdir(path, 0777) == 0 ? 0 : errno;
}

int open_stream(const char *path, const char *mode, FILE **stream)
{
    struct stat s;
    *stream = fopen(path, mode);
    if (!*stream)
        return errno;
    if (fstat(fileno(*stream), &s) != 0 || !S_ISDIR(s.st_mode))
        return 0;
    fclose(*stream);
    *stream = NULL;
    return EISDIR;
}

uint64_t stream_size(FILE *stream)
{
    struct stat s;
    return fstat(fileno(stream), &s) == 0 && S_ISREG(s.st_mode) ? (uint64_t)s.st_size : 0;
}

int convert_system_text(char **text, size_t *size)
{
    (void)text;
    (void)size;
    return 0;
}
