/* Files, folders and their paths. On Windows a path is in UTF-8, may use either slash, and may be longer
 * than MAX_PATH. A function that returns an int gives 0, or an error for error_text. That is an errno value
 * wherever one fits. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* The text lasts until this thread's next call. */
const char *error_text(int error);

/* What follows the last slash, or a drive's colon. It is empty if the path ends there. */
const char *last_name(const char *path);
/* Like strcmp, but ignores case on the systems whose file names usually do. */
int compare_paths(const char *a, const char *b);
/* Absolute, with no links and only forward slashes. From malloc, or NULL if the path leads nowhere. */
char *real_path(const char *path);

typedef enum { ENTRY_FILE, ENTRY_FOLDER, ENTRY_LINK, ENTRY_OTHER } entry_kind;

typedef struct {
    entry_kind kind;
    uint64_t size;
    uint64_t device, number; /* Together they identify it. */
} entry_info;

/* Of what the path leads to, which is never a link. */
int inspect_path(const char *path, entry_info *info);
bool is_link(const char *path);

/* Visits each entry but `.` and `..`, in any order. */
int list_folder(const char *path, void (*visit)(void *context, const char *name, entry_kind kind),
                void *context);
/* EEXIST if something has that name, and ENOENT if its parent is missing. */
int make_folder(const char *path);

/* `mode` is that of fopen. A folder gives EISDIR. */
int open_stream(const char *path, const char *mode, FILE **stream);
/* 0 for a pipe or a device. */
uint64_t stream_size(FILE *stream);

/* On Windows, where Notepad and PowerShell write UTF-16 with a byte order mark, replaces such text with its
 * UTF-8 form. Both are from malloc, with a zero byte after the last. */
int convert_system_text(char **text, size_t *size);
