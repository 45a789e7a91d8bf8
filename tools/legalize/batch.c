/* For sched_getaffinity: a container or `taskset` may leave fewer cores than the machine has. */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier) */

#include "legalize/batch.h"

#include "common/escape.h"
#include "legalize/file.h"
#include "legalize/out_dir.h"
#include "legalize/plan.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

/* What one input has to say, held until those before it have had their turn. */
typedef struct {
    char *out, *err;
    size_t out_size, err_size;
    exit_status status;
    bool lost_messages, is_done;
} outcome;

typedef struct {
    const command *command;
    plan plan;
    bool shows_progress;
    atomic_size_t next;

    pthread_mutex_t lock; /* For all below, and for printing. */
    outcome *outcomes;
    size_t finished, printed, failed, would_change;
} batch;

static const char erase_line[] = "\r\033[K";

static long available_cores(void)
{
#ifdef __linux__
    cpu_set_t set;
    if (sched_getaffinity(0, sizeof set, &set) == 0)
        return CPU_COUNT(&set);
#endif
    return sysconf(_SC_NPROCESSORS_ONLN);
}

/* The validator ends the process if another thread has taken the memory that it was promised. So under a cap
 * on memory, no more threads run than fit side by side, each with the largest input. */
static long threads_that_fit(const plan *p, long wanted)
{
    enum { PER_THREAD = 160 << 20, PER_INPUT_BYTE = 256 }; /* The first is a stack, and a heap of malloc's. */
    struct rlimit addresses, data;
    getrlimit(RLIMIT_AS, &addresses);
    getrlimit(RLIMIT_DATA, &data);
    rlim_t cap = addresses.rlim_cur < data.rlim_cur ? addresses.rlim_cur : data.rlim_cur, largest = 0;
    if (cap == RLIM_INFINITY)
        return wanted;
    for (size_t i = 0; i < p->count; i++) {
        struct stat file;
        if (stat(p->items[i].input, &file) == 0 && (rlim_t)file.st_size > largest)
            largest = (rlim_t)file.st_size;
    }
    rlim_t fitting = cap / (PER_THREAD + PER_INPUT_BYTE * largest);
    return fitting < (rlim_t)wanted ? (long)fitting : wanted;
}

static outcome try_item(const command *c, const plan_item *item)
{
    outcome o = {.status = EXIT_FAILED, .is_done = true};
    FILE *out = open_memstream(&o.out, &o.out_size), *err = open_memstream(&o.err, &o.err_size);
    if (out && err && item->problem)
        print_error(err, item->input, "%s", item->problem);
    else if (out && err)
        o.status = legalize_file(c, item->input, item->output, out, err);
    o.lost_messages = !out || fclose(out) != 0;
    o.lost_messages |= !err || fclose(err) != 0;
    return o;
}

static void print_outcome(batch *b, outcome *o, const char *input)
{
    if (b->shows_progress && (o->out_size || o->err_size || o->lost_messages)) {
        fputs(erase_line, stderr);
        fflush(stderr);
    }
    if (o->lost_messages) {
        print_error(stderr, input, "out of memory");
    } else {
        fwrite(o->err, 1, o->err_size, stderr);
        fwrite(o->out, 1, o->out_size, stdout);
        fflush(stdout);
    }
    b->failed += o->lost_messages || o->status == EXIT_FAILED;
    b->would_change += o->status == EXIT_WOULD_CHANGE;
    free(o->out);
    free(o->err);
}

static void finish_item(batch *b, size_t index, outcome o)
{
    pthread_mutex_lock(&b->lock);
    b->outcomes[index] = o;
    b->finished++;
    for (; b->printed < b->plan.count && b->outcomes[b->printed].is_done; b->printed++)
        print_outcome(b, &b->outcomes[b->printed], b->plan.items[b->printed].input);
    if (b->shows_progress) {
        fprintf(stderr, "%s[%zu/%zu]", erase_line, b->finished, b->plan.count);
        fflush(stderr);
    }
    pthread_mutex_unlock(&b->lock);
}

static void *work(void *context)
{
    batch *b = context;
    for (size_t i; (i = b->next++) < b->plan.count;)
        finish_item(b, i, try_item(b->command, &b->plan.items[i]));
    return NULL;
}

/* The calling thread is one of them, so the batch runs even if the system grants no other. */
static void work_on_threads(batch *b, long wanted)
{
    /* The validator recurses, so a thread needs the stack that the main one has, whatever libc's default. */
    enum { MAX_THREADS = 256, STACK_BYTES = 8 << 20 };
    pthread_t threads[MAX_THREADS];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    long started = 0;
    while (started + 1 < wanted && started + 1 < MAX_THREADS && (size_t)started + 1 < b->plan.count &&
           pthread_create(&threads[started], &attributes, work, b) == 0)
        started++;
    pthread_attr_destroy(&attributes);
    work(b);
    while (started)
        pthread_join(threads[--started], NULL);
}

static void print_count(const batch *b)
{
    size_t good = b->plan.count - b->failed;
    fprintf(stderr, "%s%zu of %zu files %s", erase_line, good, b->plan.count,
            b->command->check ? "checked" : "written");
    if (b->command->check)
        fprintf(stderr, ", %zu would change", b->would_change);
    fprintf(stderr, ", %zu failed\n", b->failed);
}

exit_status run_batch(const command *c)
{
    batch b = {.command = c, .plan = make_plan(c), .lock = PTHREAD_MUTEX_INITIALIZER};
    b.shows_progress = (c->out_dir || b.plan.count > 1) && isatty(STDERR_FILENO);
    b.outcomes = calloc(b.plan.count + 1, sizeof *b.outcomes);
    if (b.outcomes) {
        if (!c->check)
            prepare_outputs(&b.plan, c->out_dir);
        work_on_threads(&b, threads_that_fit(&b.plan, c->jobs ? c->jobs : available_cores()));
        if (b.shows_progress)
            print_count(&b);
    } else {
        print_error(stderr, PROGRAM, "out of memory");
        b.failed++;
    }
    free(b.outcomes);
    free_plan(&b.plan);
    return b.failed ? EXIT_FAILED : b.would_change ? EXIT_WOULD_CHANGE : EXIT_DONE;
}
