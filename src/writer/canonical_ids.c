/* Each id gets the first free number from a hash on. A global's hash is of its whole definition and its
 * annotations. In a function it is of the instruction and the one before it, so an edit renumbers only its
 * neighbours. */
#include "writer/canonical_ids.h"

enum { GLOBAL_NUMBERS = 4096, LOCAL_NUMBERS = 28000 };

typedef struct {
    ir_module *m;
    arena arena;
    ir_id *numbers;
    uint32_t *hashes; /* By old id. */
    map next_free;    /* From a number that is taken to one at or before the next that is free. */
    uint32_t bound;
} numberer;

static uint32_t take_from(numberer *n, uint32_t first)
{
    uint32_t number = first;
    while (map_get(&n->next_free, number))
        number = map_get(&n->next_free, number);
    for (uint32_t at = first, next; at != number; at = next) {
        next = map_get(&n->next_free, at);
        map_put(&n->arena, &n->next_free, at, number + 1);
    }
    map_put(&n->arena, &n->next_free, number, number + 1);
    if (number >= n->m->max_bound)
        pool_unwind(n->m->pool, POOL_ID_LIMIT);
    n->bound = number >= n->bound ? number + 1 : n->bound;
    return number;
}

static uint32_t mix(uint32_t hash, uint32_t word)
{
    return (uint32_t)(hash_words(hash, &word, 1) >> 32);
}

/* Of operands within a function, only the opcode counts. */
static uint32_t hash_of(const numberer *n, const ir_inst *inst)
{
    uint32_t hash = mix(inst->op, n->hashes[inst->type]);
    for (uint32_t i = 0; i < inst->count; i++) {
        const ir_inst *def = ir_def(n->m, inst->ops[i]);
        hash = mix(hash, !ir_is_id(inst, i)    ? inst->ops[i]
                         : ir_function_of(def) ? def->op
                                               : n->hashes[def->id]);
    }
    return hash;
}

static void number_global(numberer *n, const ir_inst *inst)
{
    uint32_t annotations = 0;
    IR_EACH_ANNOTATION(annotation, n->m, inst->id)
        annotations += hash_of(n, annotation->user);
    n->hashes[inst->id] = mix(hash_of(n, inst), annotations);
    n->numbers[inst->id] = take_from(n, 1 + n->hashes[inst->id] % GLOBAL_NUMBERS);
}

uint32_t number_canonically(ir_module *m, ir_id *numbers)
{
    numberer n = {.m = m, .arena = arena_make(m->pool), .bound = 1};
    n.numbers = numbers;
    n.hashes = ARENA_ARRAY(&n.arena, uint32_t, m->bound);
    uint32_t last = 0;
    IR_EACH_LIST(list, m)
        IR_EACH(inst, list) {
            if (!inst->id)
                continue;
            if (!list->function) {
                number_global(&n, inst);
                continue;
            }
            uint32_t own = hash_of(&n, inst), hash = inst->op == SpvOpFunction ? own : mix(own, last);
            numbers[inst->id] = take_from(&n, GLOBAL_NUMBERS + hash % LOCAL_NUMBERS);
            last = own;
        }
    arena_release(&n.arena);
    return n.bound;
}
