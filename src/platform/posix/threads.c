#include "platform/threads.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

void mutex_init(mutex *m)
{
    pthread_mutex_init(m, NULL);
}

void mutex_destroy(mutex *m)
{
    pthread_mutex_destroy(m);
}

void mutex_lock(mutex *m)
{
    pthread_mutex_lock(m);
}

void mutex_unlock(mutex *m)
{
    pthread_mutex_unlock(m);
}

typedef struct {
    void (*work)(void *context);
    void *context;
} task;

static void *run_task(void *argument)
{
    const task *t = argument;
    t->work(t->context);
    return NULL;
}

void run_on_threads(size_t count, void (*work)(void *context), void *context)
{
    task t = {work, context};
    pthread_t threads[MOST_THREADS];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    size_t started = 0;
    while (started + 1 < count && started + 1 < MOST_THREADS &&
           pthread_create(&threads[started], &attributes, run_task, &t) == 0)
        started++;
    pthread_attr_destroy(&attributes);
    work(context);
    while (started)
        pthread_join(threads[--started], NULL);
}

size_t available_cores(void)
{
#ifdef __linux__
    cpu_set_t set; /* A container or `taskset` may leave fewer cores than the machine has. */
    if (sched_getaffinity(0, sizeof set, &set) == 0)
        return (size_t)CPU_COUNT(&set);
#endif
    long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (size_t)count : 1;
}

uint64_t memory_cap(void)
{
    struct rlimit addresses, data;
    getrlimit(RLIMIT_AS, &addresses);
    getrlimit(RLIMIT_DATA, &data);
    rlim_t cap = addresses.rlim_cur < data.rlim_cur ? addresses.rlim_cur : data.rlim_cur;
    return cap == RLIM_INFINITY ? UINT64_MAX : cap;
}
