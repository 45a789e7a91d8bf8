#include "legalize/batch.h"

#include "common/escape.h"
#include "legalize/file.h"
#include "legalize/out_dir.h"
#include "legalize/plan.h"
#include "platform/files.h"
#include "platform/process.h"
#include "platform/threads.h"

#include <stdlib.h>

/* What one input has to say, held until those before it have had their turn. */
typedef struct {
    file_outcome outcome;
    bool is_done;
} slot;

typedef struct {
    const command *command;
    plan plan;
    bool shows_progress;

    mutex lock; /* For all below, and for printing. */
    slot *slots;
    size_t started, finished, printed, failed, would_change;
} batch;

static const char erase_line[] = "\r\033[K";

/* The validator ends the process if another thread has taken the memory that it was promised. So under a cap
 * on memory, no more threads run than fit side by side, each with the largest input. */
static size_t threads_that_fit(const plan *p, size_t wanted)
{
    enum { PER_THREAD = 160 << 20, PER_INPUT_BYTE = 256 }; /* The first is a stack, and a heap of malloc's. */
    uint64_t cap = memory_cap(), largest = 0;
    if (cap == UINT64_MAX)
        return wanted;
    for (size_t i = 0; i < p->count; i++) {
        entry_info file;
        if (inspect_path(p->items[i].input, &file) == 0 && file.size > largest)
            largest = file.size;
    }
    uint64_t fitting = cap / (PER_THREAD + PER_INPUT_BYTE * largest);
    return fitting < wanted ? (size_t)fitting : wanted;
}

static void report_item(batch *b, const plan_item *item, file_outcome *outcome)
{
    if (b->shows_progress && (item->problem || has_report(outcome))) {
        fputs(erase_line, stderr);
        fflush(stderr);
    }
    exit_status status = EXIT_FAILED;
    if (item->problem)
        print_error(stderr, item->input, "%s", item->problem);
    else
        status = report_outcome(b->command, outcome);
    fflush(stderr);
    fflush(stdout);
    b->failed += status == EXIT_FAILED;
    b->would_change += status == EXIT_WOULD_CHANGE;
}

static void finish_item(batch *b, size_t index, file_outcome outcome)
{
    b->slots[index] = (slot){outcome, true};
    b->finished++;
    for (; b->printed < b->plan.count && b->slots[b->printed].is_done; b->printed++)
        report_item(b, &b->plan.items[b->printed], &b->slots[b->printed].outcome);
    if (b->shows_progress) {
        fprintf(stderr, "%s[%zu/%zu]", erase_line, b->finished, b->plan.count);
        fflush(stderr);
    }
}

static void work(void *context)
{
    batch *b = context;
    mutex_lock(&b->lock);
    while (b->started < b->plan.count) {
        size_t index = b->started++;
        const plan_item *item = &b->plan.items[index];
        mutex_unlock(&b->lock);
        file_outcome outcome = {0};
        if (!item->problem)
            outcome = legalize_file(b->command, item->input, item->output);
        mutex_lock(&b->lock);
        finish_item(b, index, outcome);
    }
    mutex_unlock(&b->lock);
}

static size_t thread_count(const batch *b)
{
    size_t wanted = b->command->jobs ? b->command->jobs : available_cores();
    return threads_that_fit(&b->plan, wanted < b->plan.count ? wanted : b->plan.count);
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
    batch b = {.command = c, .plan = make_plan(c), .lock = MUTEX_INITIALIZER};
    b.shows_progress = (c->out_dir || b.plan.count > 1) && is_terminal(stderr);
    b.slots = calloc(b.plan.count + 1, sizeof *b.slots);
    if (b.slots) {
        if (!c->check)
            prepare_outputs(&b.plan, c->out_dir);
        run_on_threads(thread_count(&b), work, &b);
        if (b.shows_progress)
            print_count(&b);
    } else {
        print_error(stderr, PROGRAM, "out of memory");
        b.failed++;
    }
    free(b.slots);
    free_plan(&b.plan);
    return b.failed ? EXIT_FAILED : b.would_change ? EXIT_WOULD_CHANGE : EXIT_DONE;
}
