#include "driver/retry.h"

enum { MOST_ATTEMPTS = 256 }; /* Past these, the resources that are still in doubt go. */

typedef struct {
    job *job;
    bool (*attempt)(void *context);
    void *context;
    retry_state state;
    uint32_t attempts;
} search;

static bool try_again(search *s)
{
    diag_clear(&s->job->diag);
    s->job->result->snapshots.count = 0;
    s->state.dropped.count = 0;
    s->attempts++;
    return s->attempt(s->context);
}

static void set_kept(search *s, word_span resources, bool is_kept)
{
    for (uint32_t i = 0; i < resources.count; i++)
        map_put(s->state.arena, &s->state.kept, resources.words[i], is_kept);
}

/* Given resources that cannot all stay, finds by bisection those that can. */
static void keep_most(search *s, word_span resources)
{
    uint32_t half = resources.count / 2;
    word_span halves[] = {{resources.words, half}, {resources.words + half, resources.count - half}};
    for (size_t i = 0; half && i < COUNT_OF(halves) && s->attempts < MOST_ATTEMPTS; i++) {
        set_kept(s, halves[i], true);
        if (!try_again(s)) {
            set_kept(s, halves[i], false);
            keep_most(s, halves[i]);
        }
    }
}

static bool search_resources(search *s)
{
    if (try_again(s))
        return true;
    s->state.keeps_all = false;
    if (!try_again(s))
        return false;
    u32_vec resources = {0};
    u32_vec_append(s->state.arena, &resources, s->state.dropped.items, s->state.dropped.count);
    keep_most(s, (word_span){resources.items, resources.count});
    return !s->job->diag.failed || try_again(s);
}

bool retry(job *j, bool (*attempt)(void *context), void *context)
{
    if (!j->may_retry || j->diag.kind != DIAG_ILLEGAL)
        return false;
    diag first = j->diag;
    search s = {j, attempt, context, {.arena = &j->result->arena, .keeps_all = true}, 0};
    j->retry = &s.state;
    bool has_output = search_resources(&s);
    j->retry = NULL;
    if (!has_output)
        j->diag = first;
    return has_output;
}
