/* Points InterpolateAt* at the input that its operand is a copy of, as DXC and glslang write it for HLSL.
 *
 *   Before:  %v = OpLoad %in_color              After:  %r = InterpolateAtCentroid %in_color
 *            OpStore %copy %v
 *            %r = InterpolateAtCentroid %copy
 *
 * Each component is traced on its own, so swizzles and vectors made of several inputs work too. */

#include "analysis/value_sets/trace.h"
#include "transform/clone.h"

enum { MAX_COMPONENTS = 4, MAX_NESTED_PICKS = 4 };

typedef struct {
    ir_inst *inst;
    trace_node *components[MAX_COMPONENTS];
    uint32_t count;
} site;

typedef struct {
    ir_module *m;
    pass_context *pass;
    arena *arena;
    tracer trace;
    VEC(site) sites;

    /* At the site that is being rewritten: */
    const ir_inst *inst;
    ir_builder b;
    map interpolated; /* From an input's variable and path. */
    map carried;      /* From a selector in a caller to its value here. */
} interpolator;

static bool interpolates_a_copy(const ir_module *m, const ir_inst *inst)
{
    if (!ir_glsl_has(m, inst, IR_OP_INTERPOLATION) || ir_member_count(m, inst->type) > MAX_COMPONENTS)
        return false;
    ir_id type = ir_type_of(m, ir_ext_argument(inst));
    return type == inst->type ||
           (ir_pointee(m, type) == inst->type && ir_storage_of(m, type) != SpvStorageClassInput);
}

static void add_site(interpolator *p, ir_inst *inst)
{
    uint32_t size = ir_member_count(p->m, inst->type);
    site found = {.inst = inst, .count = size ? size : 1};
    ir_id operand = ir_ext_argument(inst);
    for (uint32_t i = 0; i < found.count; i++)
        found.components[i] = ir_is_pointer(p->m, ir_type_of(p->m, operand))
                                  ? trace_memory(&p->trace, inst, operand, &i, size > 0)
                                  : trace_value(&p->trace, operand, &i, size > 0);
    VEC_PUSH(p->arena, &p->sites, found);
}

/* The rounds share one allowance of steps. */
static bool trace_sites(interpolator *p)
{
    p->trace = (tracer){.m = p->m, .arena = p->arena, .seeks_inputs = true, .steps = p->trace.steps};
    p->sites.items = NULL;
    p->sites.count = p->sites.capacity = 0;
    IR_EACH_IN_CODE(inst, p->m) {
        p->trace.steps++;
        if (interpolates_a_copy(p->m, inst))
            add_site(p, inst);
    }
    return !p->sites.count || trace_solve(&p->trace, p->sites.items[0].inst);
}

/* ---- Clones, where callers pass different inputs. */

/* Follows the node back to the first one with several sources. It must have a value, or this could loop for
 * ever. */
static const trace_node *first_fork(const trace_node *node)
{
    while (node->kind == TRACE_GUARD || (node->kind != TRACE_COMPUTE && node->children.count == 1))
        node = node->children.items[0];
    return node;
}

/* A function is split only once each caller passes one input, or picks one itself. So callers are split
 * before their callees, and all the calls that pass one input share a clone. */
static bool can_be_split(const trace_node *node)
{
    if (node->kind != TRACE_CALLERS || node->obstacle || node->children.count < 2)
        return false;
    VEC_EACH(i, &node->children) {
        const trace_node *child = node->children.items[i];
        if (child->values.count > 1 && first_fork(child)->kind != TRACE_PICK)
            return false;
    }
    return true;
}

static void split(interpolator *p, const trace_node *node)
{
    ir_function *function = ir_function_of(node->inst);
    cloner variants = {.c = p->pass, .arena = p->arena};
    map clones = {0};
    VEC_EACH(i, &node->calls) {
        const u32_vec *values = &node->children.items[i]->values;
        if (!values->count)
            continue;
        uint64_t key = values->count == 1 ? map_pair(values->items[0], 0) : map_pair(0, i);
        if (!map_get(&clones, key))
            map_put(p->arena, &clones, key, next_variant(&variants, function, &(map){0})->def->id);
        ir_set_operand(p->m, node->calls.items[i], IR_CALLEE, map_get(&clones, key));
    }
}

/* Says whether it split any. It does not follow the index of a pick, since a pick is made at run time. */
static bool split_functions(interpolator *p)
{
    trace_nodes work = {0};
    map seen = {0}, functions = {0};
    uint32_t clones = p->pass->clones;
    VEC_EACH(i, &p->sites)
        for (uint32_t j = 0; j < p->sites.items[i].count; j++)
            VEC_PUSH(p->arena, &work, p->sites.items[i].components[j]);
    while (work.count) {
        const trace_node *node = VEC_POP(&work);
        if (map_get(&seen, node->number) || node->values.count < 2 || node->kind == TRACE_COMPUTE)
            continue;
        map_put(p->arena, &seen, node->number, 1);
        if (can_be_split(node) && !map_get(&functions, node->inst->id)) {
            map_put(p->arena, &functions, node->inst->id, 1);
            split(p, node);
        }
        uint32_t end = node->kind == TRACE_GUARD ? 1 : node->children.count;
        for (uint32_t i = node->kind == TRACE_PICK; i < end; i++)
            VEC_PUSH(p->arena, &work, node->children.items[i]);
    }
    return p->pass->clones > clones;
}

/* ---- Rewriting. */

static ir_id refuse(interpolator *p, const char *why, const ir_inst *where, const char *note)
{
    ir_error(p->m, DIAG_ILLEGAL, p->inst, "only an input can be interpolated, but this value %s", why);
    if (where && where != p->inst)
        ir_error_note(p->m, where, "%s", note);
    diag_hint(p->m->diag,
              "interpolate the unchanged input first, then compute with or choose among the results");
    return 0;
}

/* Interpolates the whole vector that the scalar is in, once for the site. */
static ir_id interpolate_vector(interpolator *p, ir_id variable, word_span path)
{
    uint64_t key = map_pair(variable, interner_add(p->arena, &p->trace.paths, path.words, path.count));
    if (!map_get(&p->interpolated, key)) {
        ir_id *indices = ARENA_ARRAY(p->arena, ir_id, path.count);
        for (uint32_t i = 0; i < path.count; i++)
            indices[i] = ir_const_u32(p->m, path.words[i]);
        ir_id pointer = ir_access_chain(&p->b, variable, indices, path.count);
        ir_id ops[] = {ir_ext_import(p->inst), ir_ext_opcode(p->inst), pointer,
                       ir_ext_second_argument(p->inst)};
        ir_id type = ir_pointee_of(p->m, pointer);
        ir_id result = ir_emit(&p->b, SpvOpExtInst, type, ops, p->inst->count);
        ir_copy_decorations(p->m, p->inst->id, result);
        map_put(p->arena, &p->interpolated, key, result);
    }
    return map_get(&p->interpolated, key);
}

static ir_id interpolate_scalar(interpolator *p, trace_scalar scalar)
{
    if (ir_op_of(p->m, scalar.source) != SpvOpVariable)
        return refuse(p, "is a constant", NULL, NULL);
    word_span path = interner_get(&p->trace.paths, scalar.bits);
    ir_id parent =
        ir_type_at(p->m, ir_pointee_of(p->m, scalar.source), path.words, path.count ? path.count - 1 : 0);
    if (ir_op_of(p->m, parent) != SpvOpTypeVector)
        return interpolate_vector(p, scalar.source, path);
    path.count--;
    if (path.words[path.count] >= ir_member_count(p->m, parent))
        return ir_undef(p->m, ir_scalar_type(p->m, parent));
    ir_id component =
        ir_extract(&p->b, interpolate_vector(p, scalar.source, path), path.words + path.count, 1);
    ir_copy_precision(p->m, p->inst->id, component);
    return component;
}

/* A selector in a caller is handed down in a Private variable. */
static ir_id selector_here(interpolator *p, const trace_node *pick)
{
    if (ir_function_of(pick->inst) == ir_function_of(p->inst))
        return pick->selector;
    if (!map_get(&p->carried, pick->selector)) {
        ir_id variable = ir_add_global(p->m, SpvStorageClassPrivate, ir_type_of(p->m, pick->selector));
        ir_builder there = ir_before(p->m, (ir_inst *)pick->inst);
        ir_store(&there, variable, pick->selector);
        map_put(p->arena, &p->carried, pick->selector, ir_load(&p->b, variable));
    }
    return map_get(&p->carried, pick->selector);
}

static ir_id picks(interpolator *p, ir_id selector, uint32_t index)
{
    ir_id type = ir_type_of(p->m, selector);
    if (ir_op_of(p->m, type) == SpvOpTypeBool)
        return selector;
    ir_id constant = ir_const_bits(p->m, type, index);
    return IR_EMIT(&p->b, SpvOpIEqual, ir_type_bool(p->m), selector, constant);
}

/* Returns 0 after a diagnostic. A pick is repeated here only if no paths merge between it and the site, so
 * that its selector still has the value that it had. */
static ir_id interpolate(interpolator *p, const trace_node *node, uint32_t depth)
{
    if (node->obstacle)
        return refuse(p, "is computed, or read from other memory", node->obstacle, "it comes from here");
    if (!node->values.count)
        return ir_undef(p->m, ir_scalar_type(p->m, p->inst->type));
    if (node->values.count == 1)
        return interpolate_scalar(p, trace_scalar_of(&p->trace, node->values.items[0], 0));
    node = first_fork(node);
    if (node->kind != TRACE_PICK || !node->selector || depth == MAX_NESTED_PICKS)
        return refuse(p, "depends on the path that leads here", node->inst, "its sources meet here");
    ir_id selector = selector_here(p, node);
    ir_id result = interpolate(p, node->children.items[1], depth + 1);
    for (uint32_t i = 2; result && i < node->children.count; i++) {
        ir_id other = interpolate(p, node->children.items[i], depth + 1);
        if (!other)
            return 0;
        ir_id condition = picks(p, selector, i - 1);
        result = IR_EMIT(&p->b, SpvOpSelect, ir_type_of(p->m, other), condition, other, result);
        ir_copy_precision(p->m, p->inst->id, result);
    }
    return result;
}

/* The one interpolation that `parts` are all of, in order; or 0. */
static ir_id whole_of(const ir_module *m, const ir_id *parts, uint32_t count, ir_id type)
{
    if (count == 1)
        return parts[0];
    ir_id whole = ir_word(ir_def(m, parts[0]), IR_COMPOSITE);
    for (uint32_t i = 0; i < count; i++) {
        const ir_inst *part = ir_def(m, parts[i]);
        if (part->op != SpvOpCompositeExtract || ir_composite(part) != whole || ir_extract_index(part) != i)
            return 0;
    }
    return ir_type_of(m, whole) == type ? whole : 0;
}

static bool rewrite(interpolator *p, const site *s)
{
    ir_inst *inst = s->inst;
    p->inst = inst;
    p->b = ir_before(p->m, inst);
    p->interpolated = p->carried = (map){0};
    ir_id parts[MAX_COMPONENTS] = {0};
    for (uint32_t i = 0; i < s->count; i++)
        if (!(parts[i] = interpolate(p, s->components[i], 0)))
            return false;
    ir_inst *whole = ir_def(p->m, whole_of(p->m, parts, s->count, inst->type));
    if (whole->op == SpvOpExtInst) {
        ir_set_operand(p->m, inst, IR_EXT_ARGUMENT, ir_ext_argument(whole));
        for (uint32_t i = 0; s->count > 1 && i < s->count; i++)
            ir_remove(p->m, ir_def(p->m, parts[i]));
        ir_remove(p->m, whole);
    } else {
        SpvOp op = s->count == 1 ? SpvOpCopyObject : SpvOpCompositeConstruct;
        ir_rewrite(p->m, inst, op, inst->type, parts, s->count);
    }
    p->m->rewrites++;
    return true;
}

static void repair_interpolation(pass_context *c)
{
    interpolator p = {.m = c->m, .pass = c, .arena = &c->arena};
    do {
        arena_reset(&c->arena);
        if (!trace_sites(&p))
            return;
    } while (split_functions(&p) &&
             check_clone_budget(c, 0, p.sites.items[0].inst, "interpolate the inputs in the callers"));
    for (uint32_t i = 0; i < p.sites.count && !ir_failed(c->m); i++)
        rewrite(&p, &p.sites.items[i]);
}

static bool applies(const pass_context *c)
{
    IR_EACH(import, &c->m->sections[IR_IMPORTS])
        IR_EACH_USE(use, c->m, import->id)
            if (interpolates_a_copy(c->m, use->user))
                return has_logical_addressing(c);
    return false;
}

const pass pass_interpolation = {
    {"interpolation", NULL, "points InterpolateAt* at the input that its operand is a copy of"},
    .applies = applies,
    .run = repair_interpolation,
};
