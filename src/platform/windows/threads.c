#include "platform/threads.h"

#include <process.h>
#include <windows.h>

_Static_assert(sizeof(mutex) == sizeof(SRWLOCK), "a mutex holds an SRWLOCK");

void mutex_init(mutex *m)
{
    InitializeSRWLock((SRWLOCK *)m);
}

void mutex_destroy(mutex *m)
{
    (void)m;
}

void mutex_lock(mutex *m)
{
    AcquireSRWLockExclusive((SRWLOCK *)m);
}

void mutex_unlock(mutex *m)
{
    ReleaseSRWLockExclusive((SRWLOCK *)m);
}

typedef struct {
    void (*work)(void *context);
    void *context;
} task;

static unsigned __stdcall run_task(void *argument)
{
    const task *t = argument;
    t->work(t->context);
    return 0;
}

/* NULL if the system refuses. */
static HANDLE start_thread(task *t)
{
    uintptr_t thread =
        _beginthreadex(NULL, THREAD_STACK_BYTES, run_task, t, STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return (HANDLE)thread; /* NOLINT(performance-no-int-to-ptr) */
}

void run_on_threads(size_t count, void (*work)(void *context), void *context)
{
    task t = {work, context};
    HANDLE threads[MOST_THREADS];
    size_t started = 0;
    while (started + 1 < count && started + 1 < MOST_THREADS && (threads[started] = start_thread(&t)) != NULL)
        started++;
    work(context);
    while (started) {
        WaitForSingleObject(threads[--started], INFINITE);
        CloseHandle(threads[started]);
    }
}

size_t available_cores(void)
{
    return GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

uint64_t memory_cap(void)
{
    return UINT64_MAX;
}
