#include "transform/pass.h"

#include "platform/runtime.h"

bool pass_execute(pass_context *c, pass_run *run, ir_function *function)
{
    const pass *p = run->pass;
    ir_module *m = c->m;
    run->was_reached = true;
    if (p->applies && !p->applies(c))
        return false;
    uint64_t edits = m->edits, rewrites = m->rewrites;
    double started = seconds_now();
    pass_clear_scratch(c);
    if (p->run)
        p->run(c);
    else if (p->rewrite)
        ir_rewrite_insts(m, p->rewrite);
    else if (function)
        p->run_on_function(c, function);
    else
        IR_EACH_FUNCTION(each, m)
            if (each->first && !ir_failed(m))
                p->run_on_function(c, each);
    run->seconds += seconds_now() - started;
    run->has_run = true;
    if (m->edits == edits)
        return false;
    run->changed = true;
    m->rewrites += m->rewrites == rewrites;
    run->rewrites += m->rewrites - rewrites;
    if (run->is_watched)
        c->watch(c, run);
    return true;
}

bool pass_has_step(const pass_context *c, const pass *step)
{
    VEC_EACH(i, &c->run->steps)
        if (c->run->steps.items[i].pass == step)
            return true;
    return false;
}

const given_option *pass_given(const pass_context *c, const pass_option *option)
{
    for (uint32_t i = c->settings->given.count; i--;)
        if (c->settings->given.items[i].option == option)
            return &c->settings->given.items[i];
    return NULL;
}

int option_choice(const pass_option *option, const char *value)
{
    const char *at = option->info.value;
    for (int index = 0; *at; index++) {
        size_t length = strcspn(at, "|");
        if (length == strlen(value) && strncmp(at, value, length) == 0)
            return index;
        at += length + (at[length] == '|');
    }
    return -1;
}

int pass_choice(const pass_context *c, const pass_option *option)
{
    const given_option *given = pass_given(c, option);
    return given ? option_choice(option, given->value) : 0;
}

bool pass_may_drop(pass_context *c, ir_id resource)
{
    if (c->retry->keeps_all || map_get(&c->retry->kept, resource))
        return false;
    VEC_PUSH(c->retry->arena, &c->retry->dropped, resource);
    return true;
}

void pass_clear_scratch(pass_context *c)
{
    arena_reset(&c->scratch);
    id_table_clear(&c->marks);
}

bool has_logical_addressing(const pass_context *c)
{
    return !ir_is_physical(c->m);
}

bool is_kernel(const pass_context *c)
{
    return ir_is_kernel(c->m);
}

bool is_shader(const pass_context *c)
{
    return c->is_structured && !ir_is_kernel(c->m);
}
