/* The order of rewriting. */
#include "pointer/rewriter.h"

#include "pointer/coerce.h"
#include "transform/clone.h"
#include "transform/dead_code.h"
#include "transform/translators.h"

static bool takes_all_as_it_is(const context *c)
{
    for (uint32_t i = 0; i + 1 < c->signature->count; i++)
        if (c->arguments[i])
            return false;
    return true;
}

/* The context with the highest claim keeps the original function, and so its signature where it can. */
static int claim_on_function(const context *c)
{
    return c->is_root ? 2 : takes_all_as_it_is(c);
}

static void map_back(flow *f, context *c, const ir_list *list)
{
    IR_EACH(inst, list)
        if (inst->id && map_get(&c->output_ids, inst->id))
            map_put(&f->round, &c->input_ids, map_get(&c->output_ids, inst->id), inst->id);
}

/* One context of each function takes the function itself, and the others take clones that follow it. */
static void assign_functions(flow *f)
{
    map owners = {0};
    VEC_EACH(i, &f->live) {
        const context *c = f->live.items[i];
        uint32_t owner = map_get(&owners, c->function->def->id);
        if (!owner || claim_on_function(c) > claim_on_function(f->live.items[owner - 1]))
            map_put(&f->round, &owners, c->function->def->id, i + 1);
    }
    cloner variants = {.c = f->pass, .arena = &f->round};
    VEC_EACH(i, &f->live)
        if (map_get(&owners, f->live.items[i]->function->def->id) == i + 1)
            f->live.items[i]->output = next_variant(&variants, f->live.items[i]->function, NULL);
    VEC_EACH(i, &f->live) {
        context *c = f->live.items[i];
        if (c->output)
            continue;
        c->output = c->function->first ? next_variant(&variants, c->function, &c->output_ids) : c->function;
        map_back(f, c, &c->function->head);
        IR_EACH_BLOCK(block, c->function)
            map_back(f, c, &block->insts);
    }
}

static void start_context(rewriter *r, context *c)
{
    arena_reset(&r->arena);
    *r = (rewriter){.f = r->f,
                    .m = r->m,
                    .paths = r->paths,
                    .stored_length = r->stored_length,
                    .lowered_types = r->lowered_types,
                    .lowered_constants = r->lowered_constants,
                    .private_roots = r->private_roots,
                    .holders = r->holders,
                    .c = c,
                    .arena = r->arena};
}

static void retype_private_holders(rewriter *r)
{
    context none = {0};
    start_context(r, &none);
    IR_EACH(inst, &r->m->sections[IR_GLOBALS]) {
        if (inst->op != SpvOpVariable ||
            !policy_is_holder(r->f->policy, (SpvStorageClass)ir_storage_class(inst),
                              ir_pointee(r->m, inst->type)))
            continue;
        path_id root = path_of_root(r->paths, inst);
        map_put(r->f->arena, &r->private_roots, inst->id, root);
        VEC_PUSH(r->f->arena, &r->holders, inst->id);
        if (inst->count > 1)
            ir_set_operand(r->m, inst, IR_INITIALIZER, lowered_constant(r, ir_initializer(inst)));
        set_lowered_type(r, inst, type_of_path(r, root, 0));
    }
    r->c = NULL;
}

static void rewrite_context(rewriter *r, context *c)
{
    start_context(r, c);
    if (!c->output->first)
        return;
    rewrite_signature(r);
    rewrite_values(r);
    VEC_EACH(i, &r->replaced)
        ir_discard(r->m, r->replaced.items[i]);
    /* Backward, for two reasons. Splitting a block then moves few instructions. And rewriting a load changes
     * its id, which must wait until every later access that takes the loaded value as an index is made. */
    for (uint32_t i = r->accesses.count; i-- && !ir_failed(r->m);)
        rewrite_access(r, &r->accesses.items[i]);
    if (r->phis.count && !ir_failed(r->m))
        order_loop_phis(r->m, c->output);
    r->m->rewrites += r->replaced.count + r->accesses.count;
}

/* Deletes the holders that are never read, as happens when the analysis knows what one holds at each load. */
static void remove_unread_holders(rewriter *r)
{
    enum { MAX_ROUNDS = 8 }; /* Each round finds those that only the last round's were copied from. */
    uint64_t edits = 0;
    for (int round = 0; round < MAX_ROUNDS && edits != r->m->edits; round++) {
        edits = r->m->edits;
        sweep_dead_code(r->m);
        VEC_EACH(i, &r->holders) {
            ir_inst *holder = ir_def(r->m, r->holders.items[i]);
            arena_reset(&r->arena);
            pointer_uses derived = pointer_uses_of(r->m, &r->arena, holder, false);
            if (holder->id && remove_unread_stores(r->m, &derived))
                ir_mark_maybe_dead(r->m, r->holders.items[i]);
        }
    }
    sweep_dead_code(r->m);
}

void rewrite_contexts(flow *f)
{
    rewriter r = {.f = f,
                  .m = f->m,
                  .paths = &f->paths,
                  .stored_length = 1 + f->most_indices,
                  .arena = arena_make(f->m->pool)};
    assign_functions(f);
    retype_private_holders(&r);
    /* Clones first, since their facts are about the function that they were made from. */
    for (int is_original = 0; is_original < 2; is_original++)
        VEC_EACH(i, &f->live)
            if ((f->live.items[i]->output == f->live.items[i]->function) == is_original && !ir_failed(f->m))
                rewrite_context(&r, f->live.items[i]);
    IR_EACH_FUNCTION(function, f->m)
        if (!ir_failed(f->m))
            coerce_calls(f->m, function);
    if (!ir_failed(f->m))
        remove_unread_holders(&r);
    arena_release(&r.arena);
}
