#include "platform/output.h"

#include "platform/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A signal that ends the program is put off while any thread has a temporary file. */
static atomic_int temporaries, pending_signal;

static void end_if_idle(void)
{
    int number = pending_signal;
    if (number && temporaries == 0) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

static void on_signal(int number)
{
    pending_signal = number;
    end_if_idle();
}

void guard_writes(void)
{
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    const int endings[] = {SIGHUP, SIGINT, SIGTERM};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++) {
        struct sigaction old, action = {.sa_handler = on_signal, .sa_flags = SA_RESTART};
        if (sigaction(endings[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(endings[i], &action, NULL);
    }
}

static int write_all(int fd, const char *bytes, size_t size)
{
    while (size) {
        ssize_t done = write(fd, bytes, size);
        if (done < 0)
            return errno;
        bytes += done;
        size -= (size_t)done;
    }
    return 0;
}

static int write_and_close(int fd, const void *bytes, size_t size)
{
    int error = write_all(fd, bytes, size);
    return close(fd) != 0 && !error ? errno : error;
}

static size_t folder_length(const char *path)
{
    return (size_t)(last_name(path) - path);
}

/* Not mkstemp: its file is private, and the umask that would widen it cannot be read safely among threads. */
static int create_beside(const char *path, char name[PATH_MAX])
{
    static atomic_uint serial;
    for (;;) {
        if (snprintf(name, PATH_MAX, "%.*s.spvl-%ld-%u.tmp", (int)folder_length(path), path, (long)getpid(),
                     serial++) >= PATH_MAX) {
            errno = ENAMETOOLONG;
            return -1;
        }
        int fd = open(name, O_WRONLY | O_CREAT | O_EXCL, 0666);
        if (fd >= 0 || errno != EEXIST)
            return fd;
    }
}

static int write_and_rename(const char *path, const struct stat *old, const void *bytes, size_t size)
{
    char temporary[PATH_MAX];
    int fd = create_beside(path, temporary);
    if (fd < 0)
        return errno;
    if (old)
        fchmod(fd, old->st_mode & 0777); /* A file system without permissions refuses, which loses nothing. */
    int error = write_and_close(fd, bytes, size);
    if (!error && rename(temporary, path) != 0)
        error = errno;
    if (error)
        unlink(temporary);
    return error;
}

/* `old` is NULL where there is no file yet. */
static int replace(const char *path, const struct stat *old, const void *bytes, size_t size)
{
    if (old && access(path, W_OK) != 0)
        return errno;
    temporaries++;
    int error = pending_signal ? EINTR : write_and_rename(path, old, bytes, size);
    temporaries--;
    end_if_idle();
    return error;
}

/* Not realpath, which fails on a link to a file that is still to be made. */
static int follow_links(const char *path, char target[PATH_MAX])
{
    snprintf(target, PATH_MAX, "%s", path);
    for (int hops = 0; hops < 64; hops++) {
        char link[PATH_MAX];
        ssize_t length = readlink(target, link, sizeof link);
        if (length <= 0)
            return 0;
        size_t start = link[0] == '/' ? 0 : folder_length(target);
        if (start + (size_t)length >= PATH_MAX)
            return ENAMETOOLONG;
        memcpy(target + start, link, (size_t)length);
        target[start + (size_t)length] = 0;
    }
    return ELOOP;
}

static bool is_same_file(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static int write_directly(const char *path, const void *bytes, size_t size)
{
    int fd = open(path, O_WRONLY | O_TRUNC | O_NOCTTY);
    return fd < 0 ? errno : write_and_close(fd, bytes, size);
}

static int write_through_link(const char *path, const void *bytes, size_t size)
{
    struct stat old, other;
    bool exists = stat(path, &old) == 0;
    if (!exists && errno != ENOENT)
        return errno;
    if (exists && fstat(STDOUT_FILENO, &other) == 0 && is_same_file(&old, &other)) /* As /dev/stdout is. */
        return write_all(STDOUT_FILENO, bytes, size);
    char target[PATH_MAX];
    int error = follow_links(path, target);
    if (error)
        return error;
    /* /dev/fd/N can lead to a file that has no name. */
    if (exists && !(S_ISREG(old.st_mode) && stat(target, &other) == 0 && is_same_file(&old, &other)))
        return write_directly(path, bytes, size);
    return replace(target, exists ? &old : NULL, bytes, size);
}

int write_file(const char *path, const void *bytes, size_t size)
{
    if (strcmp(path, "-") == 0)
        return write_all(STDOUT_FILENO, bytes, size);
    struct stat old;
    if (lstat(path, &old) != 0)
        return errno == ENOENT ? replace(path, NULL, bytes, size) : errno;
    if (S_ISLNK(old.st_mode))
        return write_through_link(path, bytes, size);
    return S_ISREG(old.st_mode) ? replace(path, &old, bytes, size) : write_directly(path, bytes, size);
}
