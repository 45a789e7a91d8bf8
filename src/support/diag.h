/* Diagnostics, collected as data. Text in them may come from the module: whoever prints it escapes it. */
#pragma once

#include "support/vec.h"

#include <stdbool.h>

typedef enum {
    DIAG_ARGUMENT,  /* Of a call of the library. */
    DIAG_MALFORMED, /* The input is not a well-formed module. */
    DIAG_ILLEGAL,   /* It is well formed, but has no legal form under these options. */
    DIAG_LIMIT,     /* It is past a stated limit. */
    DIAG_INTERNAL,  /* The fault is ours. */
} diag_kind;

/* The end of every message that asks for a bug report. */
#define PLEASE_REPORT                                                                                        \
    "this is a bug in spv-legalize " SPV_LEGALIZE_VERSION                                                    \
    ": please report it, with the input module, the options and this message"

/* Something said about one instruction. Every part but `text` may be NULL or 0. */
typedef struct {
    const char *text;
    const char *instruction; /* In assembly. */
    const char *function;
    const char *file; /* The shader's own source position. */
    uint32_t line;
} diag_remark;

/* A run stops at its first error, so there is at most one; later reports are ignored. */
typedef struct {
    arena *arena;
    bool failed;
    diag_kind kind;
    diag_remark error;
    bool is_past_grammar; /* The input may only be newer than this build. */
    VEC(diag_remark) notes;
    const char *hint; /* What to do about it. */
} diag;

/* These return false, for `return diag_error(...)` in a function that returns whether it succeeded. */
PRINTF_LIKE(3, 4) bool diag_error(diag *d, diag_kind kind, const char *format, ...);
PRINTF_LIKE(2, 3) bool diag_hint(diag *d, const char *format, ...);
/* Forgets the error, for another attempt. */
void diag_clear(diag *d);
