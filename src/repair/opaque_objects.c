/* Ray queries and hit objects cannot be copied, nor be members of a struct, though the validator does not
 * notice. In HLSL a copy refers to the same query. So each object moves to a Private variable of its own, and
 * all that held one now holds a pointer to it, which logical-pointers then removes.
 *
 *   Before:  %q = OpVariable %ptr_to_query          After:  %q = OpVariable %ptr_to_ptr %object
 *            OpRayQueryProceedKHR %q                        OpRayQueryProceedKHR (OpLoad %q)
 *
 * A function that hands out an object of its own is cloned for each call, so that two calls give two objects.
 * Leaves: a module in which such objects are only used through their variables. */
#include "analysis/calls.h"
#include "analysis/nesting.h"
#include "analysis/origin.h"
#include "analysis/pointer_uses.h"
#include "transform/clone.h"

enum { MOST_OBJECTS = 256 }; /* In one variable. */

typedef struct {
    pass_context *c;
    ir_id type;
    map counts;       /* How many objects a value of each type holds. */
    bitset hands_out; /* The functions. */
} object_kind;

static uint32_t objects_in(const object_kind *k, ir_id type)
{
    return map_get(&k->counts, type);
}

static void count_objects(object_kind *k)
{
    const ir_module *m = k->c->m;
    IR_EACH(type, &m->sections[IR_GLOBALS]) {
        uint64_t count = type->id == k->type;
        if (type->op == SpvOpTypeArray)
            count = (uint64_t)objects_in(k, ir_element_type(type)) *
                    (ir_member_count(m, type->id) ? ir_member_count(m, type->id) : UINT32_MAX);
        for (uint32_t i = 0; type->op == SpvOpTypeStruct && i < type->count; i++)
            count += objects_in(k, type->ops[i]);
        if (count)
            map_put(&k->c->arena, &k->counts, type->id,
                    count > MOST_OBJECTS ? MOST_OBJECTS + 1 : (uint32_t)count);
    }
}

static bool has_illegal_form(const object_kind *k)
{
    const ir_module *m = k->c->m;
    IR_EACH(type, &m->sections[IR_GLOBALS])
        if (type->op == SpvOpTypeStruct && objects_in(k, type->id))
            return true;
    IR_EACH_IN_CODE(inst, m)
        if (objects_in(k, inst->op == SpvOpCopyMemory ? ir_pointee_of(m, ir_copy_source(inst)) : inst->type))
            return true;
    return false;
}

/* ---- An object for each call */

static bool stores_objects(const object_kind *k, const ir_inst *inst)
{
    return (inst->op == SpvOpStore || inst->op == SpvOpCopyMemory) &&
           objects_in(k, ir_pointee_of(k->c->m, ir_pointer(inst)));
}

static bool calls_maker(const object_kind *k, const ir_inst *inst)
{
    return inst->op == SpvOpFunctionCall && bitset_has(k->hands_out, ir_callee(inst));
}

/* The pointer through which the instruction may put an object somewhere, from operand `i`; or 0. */
static ir_id destination(const object_kind *k, const ir_inst *inst, uint32_t i)
{
    bool is_target = (i == IR_POINTER && stores_objects(k, inst)) || (i && calls_maker(k, inst));
    return is_target && objects_in(k, ir_pointee_of(k->c->m, inst->ops[i])) ? inst->ops[i] : 0;
}

static bool hands_out_objects(const object_kind *k, const ir_function *function)
{
    const ir_module *m = k->c->m;
    bool makes = false, lets_out = objects_in(k, function->def->type);
    IR_EACH_IN_FUNCTION(inst, function) {
        makes |=
            calls_maker(k, inst) || (inst->op == SpvOpVariable && objects_in(k, ir_pointee(m, inst->type)));
        IR_EACH_ID_OPERAND(i, inst)
            lets_out |= destination(k, inst, i) && !ir_is_local_variable(origin_root(m, inst->ops[i]));
    }
    return makes && lets_out;
}

/* Whether each use of the variable sees what this trip of a loop has put there. */
static bool is_always_overwritten(const object_kind *k, const cfg *graph, const ir_inst *writer,
                                  ir_id pointer)
{
    pass_context *c = k->c;
    pointer_origin origin = origin_of(c->m, &c->scratch, pointer);
    bool is_exact = ir_is_local_variable(origin.root);
    VEC_EACH(i, &origin.path)
        is_exact &= ir_is_constant(ir_def(c->m, origin.path.items[i]));
    pointer_uses derived = pointer_uses_of(c->m, &c->scratch, origin.root, false);
    for (uint32_t i = 0; is_exact && i < derived.uses.count; i++) {
        const pointer_use *use = &derived.uses.items[i];
        const ir_inst *at = writer;
        while (at && at != use->user)
            at = at->next;
        if (objects_in(k, ir_pointee_of(c->m, use->pointer)) && !at)
            is_exact = use->user->list != writer->list &&
                       cfg_dominates(graph, ir_block_of(writer), ir_block_of(use->user));
    }
    return is_exact;
}

static const ir_block *outermost_loop(const nesting *nest, const ir_block *block)
{
    const ir_block *loop = innermost_loop(nest, block);
    while (loop && nest[loop->index].loop)
        loop = nest[loop->index].loop;
    return loop;
}

/* A call in a loop gives the same object on each trip, so an earlier trip's must not be kept. */
static bool check_loops(const object_kind *k, const call_node *node)
{
    pass_context *c = k->c;
    const cfg *graph = cfg_of(c->m, node->function);
    const nesting *nest = nesting_of(c->m, &c->scratch, graph);
    bitset makes = bitset_make(&c->scratch, graph->count);
    VEC_EACH(i, &node->calls) {
        const ir_block *loop = outermost_loop(nest, ir_block_of(node->calls.items[i]));
        if (loop && calls_maker(k, node->calls.items[i]))
            bitset_add(makes, loop->index);
    }
    IR_EACH_IN_FUNCTION(inst, node->function) {
        const ir_block *loop = outermost_loop(nest, ir_block_of(inst));
        for (uint32_t i = 0; loop && bitset_has(makes, loop->index) && i < inst->count; i++)
            if (ir_is_id(inst, i) && destination(k, inst, i) &&
                !is_always_overwritten(k, graph, inst, inst->ops[i])) {
                ir_error(c->m, DIAG_ILLEGAL, inst,
                         "a ray query or hit object that a call makes in a loop is kept past that trip, and "
                         "cannot be copied");
                return diag_hint(
                    c->m->diag,
                    "declare the objects outside the loop, and pass each to the function that starts it");
            }
    }
    return true;
}

static bool clone_for_each_call(object_kind *k)
{
    pass_context *c = k->c;
    call_graph graph = call_graph_make(c->m, &c->arena);
    k->hands_out = bitset_make(&c->arena, c->m->bound);
    for (uint32_t i = 0; i < graph.count; i++) {
        if (hands_out_objects(k, graph.nodes[i].function) && !graph.nodes[i].is_recursive)
            bitset_add(k->hands_out, graph.nodes[i].function->def->id);
        if (graph.nodes[i].function->first && !check_loops(k, &graph.nodes[i]))
            return false;
    }
    cloner variants = {.c = c, .arena = &c->arena};
    for (uint32_t i = graph.count; i--;) {
        ir_function *function = graph.nodes[i].function;
        ir_inst_vec users = ir_users(c->m, &c->arena, function->def->id);
        for (uint32_t j = 0; j < users.count && bitset_has(k->hands_out, function->def->id); j++) {
            if (users.items[j]->op != SpvOpFunctionCall)
                continue;
            if (!check_clone_budget(c, 1, users.items[j], "pass the object to the function that starts it"))
                return false;
            ir_set_operand(c->m, users.items[j], IR_CALLEE,
                           next_variant(&variants, function, &(map){0})->def->id);
        }
    }
    return true;
}

/* ---- Pointers for objects */

/* A constant of the type, with a new variable for each object. */
static ir_id new_objects(const object_kind *k, ir_id type)
{
    ir_module *m = k->c->m;
    if (!objects_in(k, type))
        return ir_undef(m, type);
    if (type == k->type)
        return ir_insert(m, &m->sections[IR_GLOBALS], NULL, SpvOpVariable, type, ir_new_id(m),
                         WORDS(SpvStorageClassPrivate))
            ->id;
    uint32_t count = ir_member_count(m, type);
    ir_id *members = ARENA_ARRAY(&k->c->arena, ir_id, count);
    for (uint32_t i = 0; i < count; i++)
        members[i] = new_objects(k, ir_member_type(m, type, i));
    return ir_intern(m, SpvOpConstantComposite, type, members, count);
}

static bool uses_the_object(const ir_module *m, const ir_inst *inst)
{
    return !ir_op_has(inst->op, IR_OP_FORWARDS) && ir_class(inst) != GRAMMAR_CLASS_MEMORY &&
           !ir_is_lifetime_marker(inst) && !ir_is_debug(m, inst);
}

static void hold_pointers(const object_kind *k)
{
    ir_module *m = k->c->m;
    ir_inst *type = ir_def(m, k->type);
    ir_inst_vec variables = {0};
    IR_EACH_LIST(list, m)
        IR_EACH(inst, list)
            if (inst->op == SpvOpVariable && objects_in(k, ir_pointee(m, inst->type)))
                VEC_PUSH(&k->c->arena, &variables, inst);
    ir_id object = ir_insert(m, type->list, type, (SpvOp)type->op, 0, ir_new_id(m), NULL, 0)->id;
    ir_rewrite(m, type, SpvOpTypePointer, 0, WORDS(SpvStorageClassPrivate, object));

    VEC_EACH(i, &variables) {
        ir_inst *variable = variables.items[i];
        if (objects_in(k, ir_pointee(m, variable->type)) > MOST_OBJECTS) {
            ir_error(m, DIAG_LIMIT, variable,
                     "where ray queries or hit objects are copied, a variable may hold at most %d",
                     MOST_OBJECTS);
            return;
        }
        ir_id objects = new_objects(k, ir_pointee(m, variable->type));
        ir_rewrite(m, variable, SpvOpVariable, variable->type, WORDS(ir_storage_class(variable), objects));
        m->rewrites++;
    }
    IR_EACH_IN_CODE(inst, m)
        IR_EACH_ID_OPERAND(i, inst)
            if (ir_pointee_of(m, inst->ops[i]) == k->type && uses_the_object(m, inst)) {
                ir_builder b = ir_before(m, inst);
                ir_set_operand(m, inst, i, ir_load(&b, inst->ops[i]));
            }
}

/* The validator knows no other chain to an object than the plain one. */
static void drop_in_bounds(ir_module *m, ir_id type)
{
    IR_EACH_IN_CODE(inst, m)
        if (inst->op == SpvOpInBoundsAccessChain && ir_pointee(m, inst->type) == type) {
            ir_rewrite(m, inst, SpvOpAccessChain, inst->type, inst->ops, inst->count);
            m->rewrites++;
        }
}

static void repair_objects(pass_context *c)
{
    u32_vec types = {0};
    IR_EACH(type, &c->m->sections[IR_GLOBALS])
        if (type->op == SpvOpTypeRayQueryKHR || type->op == SpvOpTypeHitObjectNV ||
            type->op == OP_TYPE_HIT_OBJECT_EXT)
            VEC_PUSH(&c->arena, &types, type->id);
    for (uint32_t i = 0; i < types.count && !ir_failed(c->m); i++) {
        object_kind k = {.c = c, .type = types.items[i]};
        count_objects(&k);
        if (ir_may_hold(c->m, SpvOpInBoundsAccessChain))
            drop_in_bounds(c->m, k.type);
        if (has_illegal_form(&k) && clone_for_each_call(&k))
            hold_pointers(&k);
    }
}

const pass pass_opaque_objects = {
    {"opaque-objects", NULL, "turns copies of ray queries and hit objects into references"},
    .applies = has_logical_addressing,
    .run = repair_objects,
    .leaves_illegal_pointers = true,
};
