/* Threads and locks. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef _WIN32
typedef struct {
    void *state; /* An SRWLOCK, without the macros of windows.h. */
} mutex;
#define MUTEX_INITIALIZER                                                                                    \
    {                                                                                                        \
        NULL                                                                                                 \
    }
#else
#include <pthread.h>
typedef pthread_mutex_t mutex;
#define MUTEX_INITIALIZER PTHREAD_MUTEX_INITIALIZER
#endif

void mutex_init(mutex *m);
void mutex_destroy(mutex *m);
void mutex_lock(mutex *m);
void mutex_unlock(mutex *m);

/* The stack is that of a main thread on Linux, whatever the system's default. */
enum { MOST_THREADS = 256, THREAD_STACK_BYTES = 8 << 20 };

/* Calls `work` on up to `count` threads at once, and waits for them. The calling thread is one of them, so
 * the work is done even if the system grants no other. */
void run_on_threads(size_t count, void (*work)(void *context), void *context);

size_t available_cores(void);
/* In bytes, for all threads together. UINT64_MAX if none is known. */
uint64_t memory_cap(void);
