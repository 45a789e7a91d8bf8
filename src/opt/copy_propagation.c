/* Reads a copy of read-only memory where the original lies. A local with a run-time index cannot be promoted,
 * and a GPU fills it in each invocation, in registers or in scratch memory.
 *
 *   Before:  %all = OpLoad %bones             After:  %p = OpAccessChain %bones %i
 *            OpStore %copy %all                       %b = OpLoad %p
 *            %p = OpAccessChain %copy %i
 *            %b = OpLoad %p
 *
 * A constant table becomes a Private variable that is never written. dce then deletes the copy.
 * Leaves: kernels, a load that may see two different copies, and a copy of a storage buffer across a write to
 * any buffer. */
#include "opt/copy_propagation.h"

#include "analysis/effects.h"
#include "analysis/nesting.h"
#include "opt/buffer_writes.h"
#include "opt/places.h"
#include "transform/coerce_value.h"

typedef struct {
    pass_context *c;
    const cfg *graph;
    const nesting *nest;
    map epochs; /* Made when it is first needed. */
} propagator;

static ir_id type_at_place(pass_context *c, const place *at)
{
    const ir_inst *root = ir_def(c->m, at->root);
    ir_id type = root->op == SpvOpVariable ? ir_pointee(c->m, root->type) : root->type;
    VEC_EACH(i, &at->path)
        type = ir_member_type(c->m, type, at->path.items[i].literal);
    return type;
}

/* The same but for layouts, and for Booleans that the source holds as integers. */
static bool has_same_shape(ir_module *m, ir_id source, ir_id copy)
{
    SpvOp op = ir_op_of(m, copy);
    if (source == copy)
        return true;
    if (op == SpvOpTypeBool)
        return ir_op_of(m, source) == SpvOpTypeInt;
    uint32_t count = ir_member_count(m, copy);
    if (op != ir_op_of(m, source) || !count || count != ir_member_count(m, source) ||
        count_scalars(m, copy) == UINT32_MAX)
        return false;
    for (uint32_t i = 0; i < (op == SpvOpTypeStruct ? count : 1); i++)
        if (!has_same_shape(m, ir_member_type(m, source, i), ir_member_type(m, copy, i)))
            return false;
    return true;
}

/* The place that the whole variable would be a copy of, as far as this store shows. */
static bool source_of_store(pass_context *c, const ir_inst *store, place *source)
{
    if (!place_of_value(c, ir_stored_value(store), source))
        return false;
    place target = place_of_pointer(c, ir_pointer(store));
    return place_strip(source, &target) &&
           has_same_shape(c->m, type_at_place(c, source), ir_pointee_of(c->m, target.root));
}

/* A constant's table is found through its use as an initializer. */
static ir_id variable_of(pass_context *c, ir_id root)
{
    if (ir_op_of(c->m, root) == SpvOpVariable)
        return root;
    IR_EACH_USE(use, c->m, root)
        if (use->user->op == SpvOpVariable && opt_knows(c, use->user->id, VARIABLE_IS_CONSTANT))
            return use->user->id;
    ir_id table = ir_add_global(c->m, SpvStorageClassPrivate, ir_type_of(c->m, root));
    ir_append_operands(c->m, ir_def(c->m, table), &root, 1);
    opt_set_fact(c, table, VARIABLE_IS_CONSTANT, true);
    return table;
}

static void redirect(pass_context *c, ir_inst *load, const place *source)
{
    ir_module *m = c->m;
    place part = place_of_pointer(c, ir_pointer(load)), at = {.root = source->root};
    VEC_EACH(i, &source->path)
        VEC_PUSH(&c->scratch, &at.path, source->path.items[i]);
    VEC_EACH(i, &part.path)
        VEC_PUSH(&c->scratch, &at.path, part.path.items[i]);
    bool is_long_conversion =
        type_at_place(c, &at) != load->type && count_scalars(m, load->type) > LONGEST_UNROLLED_COERCION;
    if (is_long_conversion && m->version < SPIRV_VERSION(1, 5))
        return;

    u32_vec indices = {0};
    VEC_EACH(i, &at.path)
        VEC_PUSH(&c->scratch, &indices,
                 at.path.items[i].id ? at.path.items[i].id : ir_const_u32(m, at.path.items[i].literal));
    ir_builder b = ir_before(m, load);
    ir_id pointer = ir_access_chain(&b, variable_of(c, at.root), indices.items, indices.count);
    if (source->non_uniform)
        as_non_uniform(&b, pointer);
    ir_id value = ir_load(&b, pointer);
    ir_copy_precision(m, load->id, value);
    replace_value(m, load, coerce_value(&b, load, value, load->type));
    opt_unsettle(c, ir_def(m, value));
}

/* Whether every store agrees on one source. The variable then holds that, or is undefined and may as well. */
static bool find_only_source(pass_context *c, const ir_inst_vec *accesses, place *source)
{
    *source = (place){0};
    VEC_EACH(i, accesses) {
        place own;
        if (accesses->items[i]->op != SpvOpStore)
            continue;
        if (!source_of_store(c, accesses->items[i], &own) || (source->root && !place_equals(source, &own)))
            return false;
        if (source->root)
            u32_vec_append(&c->scratch, &source->buffer_loads, own.buffer_loads.items,
                           own.buffer_loads.count);
        else
            *source = own;
    }
    return source->root;
}

void propagate_private_copy(pass_context *c, const pointer_uses *derived)
{
    ir_inst_vec accesses = {0};
    VEC_EACH(i, &derived->uses)
        if (is_load_or_store(&derived->uses.items[i]))
            VEC_PUSH(&c->scratch, &accesses, derived->uses.items[i].user);
    place source;
    if (ir_initializer(derived->pointers.items[0]) || !find_only_source(c, &accesses, &source) ||
        source.buffer_loads.count)
        return;
    VEC_EACH(i, &source.path)
        if (source.path.items[i].id)
            return;
    VEC_EACH(i, &accesses)
        if (accesses.items[i]->op == SpvOpLoad)
            redirect(c, accesses.items[i], &source);
}

static const ir_block *loop_of(const propagator *p, const ir_inst *inst)
{
    return innermost_loop(p->nest, ir_block_of(inst));
}

/* `a` comes before `b` in reverse postorder. */
static bool dominates(const propagator *p, const ir_inst *a, const ir_inst *b)
{
    return cfg_dominates(p->graph, ir_block_of(a), ir_block_of(b));
}

/* For a load that the copy dominates. */
static bool is_source_unchanged(propagator *p, const place *source, const ir_inst *load)
{
    if (source->buffer_loads.count && !p->epochs.count)
        p->epochs = buffer_epochs(p->c, p->graph, p->nest);
    VEC_EACH(i, &source->buffer_loads)
        if (map_get(&p->epochs, source->buffer_loads.items[i]) != map_get(&p->epochs, load->id))
            return false;
    return true;
}

/* Whether each index of the source is worked out once in a call, before the load. */
static bool has_fixed_indices(const propagator *p, const place *source, const ir_inst *load)
{
    VEC_EACH(i, &source->path) {
        const ir_inst *index = ir_def(p->c->m, source->path.items[i].id);
        if (ir_block_of(index) &&
            (loop_of(p, index) || ir_block_of(index) == ir_block_of(load) || !dominates(p, index, load)))
            return false;
    }
    return true;
}

/* For a copy that may be made piece by piece. Where the stores dominate a load, no index of theirs has
 * changed since. */
static void propagate_only_source(propagator *p, const ir_inst_vec *accesses, uint32_t last_store,
                                  const place *source)
{
    const ir_inst *last = accesses->items[last_store];
    bool stores_are_in_a_row = true;
    for (uint32_t i = 0; i < last_store; i++)
        stores_are_in_a_row &= accesses->items[i]->op != SpvOpStore || dominates(p, accesses->items[i], last);
    VEC_EACH(i, accesses) {
        ir_inst *load = accesses->items[i];
        bool is_dominated = stores_are_in_a_row && i > last_store && dominates(p, last, load);
        if (load->op == SpvOpLoad &&
            (is_dominated ? is_source_unchanged(p, source, load)
                          : !source->buffer_loads.count && has_fixed_indices(p, source, load)))
            redirect(p->c, load, source);
    }
}

/* The places of their headers in reverse postorder, sorted. */
static u32_vec loops_with_stores(propagator *p, const ir_inst_vec *accesses)
{
    u32_vec headers = {0};
    map seen = {0};
    VEC_EACH(i, accesses) {
        if (accesses->items[i]->op != SpvOpStore)
            continue;
        EACH_LOOP_AROUND(loop, p->nest, ir_block_of(accesses->items[i])) {
            if (map_get(&seen, loop->id))
                break;
            map_put(&p->c->scratch, &seen, loop->id, 1);
            VEC_PUSH(&p->c->scratch, &headers, loop->index);
        }
    }
    u32_vec_sort(&headers);
    return headers;
}

/* For a variable that is used again. In reverse postorder a later store reaches a load only through the
 * header of a loop, so such a header counts as a store too. The load may be after that loop, and yet before
 * the store. */
static void propagate_each_copy(propagator *p, const ir_inst_vec *accesses)
{
    u32_vec headers = loops_with_stores(p, accesses);
    uint32_t passed = 0;
    const ir_inst *store = NULL;
    place source = {0};
    VEC_EACH(i, accesses) {
        ir_inst *inst = accesses->items[i];
        for (; passed < headers.count && headers.items[passed] <= ir_block_of(inst)->index; passed++)
            store = NULL;
        if (inst->op == SpvOpStore) {
            bool is_whole = ir_op_of(p->c->m, ir_pointer(inst)) == SpvOpVariable;
            store = is_whole && source_of_store(p->c, inst, &source) ? inst : NULL;
        } else if (store && dominates(p, store, inst) && is_source_unchanged(p, &source, inst)) {
            redirect(p->c, inst, &source);
        }
    }
}

static void propagate_initializer(pass_context *c, const ir_inst *variable, const ir_inst_vec *loads)
{
    place source;
    if (place_of_value(c, ir_initializer(variable), &source))
        VEC_EACH(i, loads)
            redirect(c, loads->items[i], &source);
}

static void propagate_variable(propagator *p, const ir_inst *variable, const ir_inst_vec *accesses)
{
    uint32_t end = accesses->count;
    while (end && accesses->items[end - 1]->op != SpvOpStore)
        end--;
    place source;
    if (!end)
        propagate_initializer(p->c, variable, accesses);
    else if (!ir_initializer(variable) && find_only_source(p->c, accesses, &source))
        propagate_only_source(p, accesses, end - 1, &source);
    else
        propagate_each_copy(p, accesses);
}

static bool has_run_time_index(const ir_module *m, const pointer_uses *derived)
{
    uint32_t index;
    for (uint32_t i = 1; i < derived->pointers.count; i++)
        for (uint32_t k = IR_CHAIN_INDEX; k < derived->pointers.items[i]->count; k++)
            if (!ir_const_u32_value(m, derived->pointers.items[i]->ops[k], &index))
                return true;
    return false;
}

static bool is_candidate(pass_context *c, ir_inst *variable)
{
    ir_id type = ir_pointee(c->m, variable->type);
    if ((!is_aggregate(c->m, type) && ir_op_of(c->m, type) != SpvOpTypeMatrix) || !is_plain_type(c->m, type))
        return false;
    pointer_uses derived = pointer_uses_of(c->m, &c->scratch, variable, false);
    return has_run_time_index(c->m, &derived) && !pointer_usage_of(c->m, &derived).escapes;
}

static void propagate_copies(pass_context *c, ir_function *function)
{
    ir_inst_vec variables = {0};
    IR_EACH_LOCAL(variable, c->m, function)
        if (is_candidate(c, variable)) {
            VEC_PUSH(&c->scratch, &variables, variable);
            pass_set_mark(c, variable->id, variables.count);
        }
    if (!variables.count)
        return;

    propagator p = {.c = c, .graph = cfg_of(c->m, function)};
    p.nest = nesting_of(c->m, &c->scratch, p.graph);
    ir_inst_vec *accesses = ARENA_ARRAY(&c->scratch, ir_inst_vec, variables.count);
    for (uint32_t i = 0; i < p.graph->reachable_count; i++)
        IR_EACH(inst, &p.graph->nodes[i].block->insts) {
            bool is_access = inst->op == SpvOpLoad || inst->op == SpvOpStore;
            uint32_t mark = is_access ? pass_mark(c, origin_root(c->m, ir_pointer(inst))->id) : 0;
            if (mark)
                VEC_PUSH(&c->scratch, &accesses[mark - 1], inst);
        }
    VEC_EACH(i, &variables)
        propagate_variable(&p, variables.items[i], &accesses[i]);
}

const pass pass_copy_propagation = {
    {"copy-propagation", NULL, "reads a copy of read-only memory where the original lies"},
    .applies = is_shader,
    .run_on_function = propagate_copies,
    .phases = PHASE_BODY,
};
