/* Each instruction is copied when something first names its id, as a piece that knows its place in the
 * binary. The pieces are sorted at the end. */
#include "specialize/variant.h"

#include "specialize/live_blocks.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    uint64_t order;
    uint32_t start, count; /* In `words`. */
} piece;

/* A section has the order 2 * section. New constants, whose position is 0, and functions follow the globals.
 */
enum { ORDER_FUNCTIONS = 2 * IR_GLOBALS + 1 };

typedef struct {
    const variant_source *source;
    const ir_module *m;
    arena *arena;
    const spec_value_vec *values;
    u32_vec words;
    VEC(piece) pieces;
    map new_ids;
    u32_vec old_ids;    /* By new id - 1; 0 for a constant that a decided branch takes. */
    bool is_incomplete; /* An unreachable block that must stay uses a value that has gone. */

    live_blocks live; /* Of the function in hand. */
    map stubs; /* From the label of an empty block to its loop's header, or to itself if it continues none. */
} cutter;

/* ---- Words */

static ir_id new_id(cutter *k, ir_id id)
{
    ir_id found = map_get(&k->new_ids, id);
    if (found)
        return found;
    VEC_PUSH(k->arena, &k->old_ids, id);
    map_put(k->arena, &k->new_ids, id, k->old_ids.count);
    return k->old_ids.count;
}

static void put_word(cutter *k, uint32_t word)
{
    VEC_PUSH(k->arena, &k->words, word);
}

static void put_id(cutter *k, ir_id id)
{
    put_word(k, new_id(k, id));
}

/* Returns where the instruction starts, for end_inst. */
static uint32_t begin_inst(cutter *k, uint32_t op, ir_id type, ir_id id)
{
    uint32_t start = k->words.count;
    put_word(k, op);
    if (type)
        put_id(k, type);
    if (id)
        put_id(k, id);
    return start;
}

static void end_inst(cutter *k, uint32_t start)
{
    k->words.items[start] |= (k->words.count - start) << SpvWordCountShift;
}

static void put_operands(cutter *k, const ir_inst *inst, uint32_t first, uint32_t end)
{
    for (uint32_t i = first; i < end; i++)
        put_word(k, ir_is_id(inst, i) ? new_id(k, inst->ops[i]) : inst->ops[i]);
}

static void put_inst(cutter *k, const ir_inst *inst)
{
    uint32_t start = begin_inst(k, inst->op, inst->type, inst->id);
    put_operands(k, inst, 0, inst->count);
    end_inst(k, start);
}

static void put_list(cutter *k, const ir_list *list)
{
    IR_EACH(inst, list)
        put_inst(k, inst);
}

static void end_piece(cutter *k, uint32_t start, uint32_t order, uint32_t position)
{
    VEC_PUSH(k->arena, &k->pieces, (piece){map_pair(order, position), start, k->words.count - start});
}

static void copy_global(cutter *k, const ir_inst *inst, uint32_t position)
{
    uint32_t start = k->words.count;
    put_inst(k, inst);
    end_piece(k, start, 2 * (uint32_t)(inst->list - k->m->sections), position);
}

static ir_id add_constant(cutter *k, ir_id type, uint64_t bits)
{
    const ir_inst *def = ir_def(k->m, type);
    bool is_bool = def->op == SpvOpTypeBool;
    uint32_t start = begin_inst(k,
                                !is_bool ? SpvOpConstant
                                : bits   ? SpvOpConstantTrue
                                         : SpvOpConstantFalse,
                                type, 0);
    VEC_PUSH(k->arena, &k->old_ids, 0);
    put_word(k, k->old_ids.count);
    if (!is_bool && ir_signedness(def) && bits >> (ir_bit_width(def) - 1))
        bits |= ~ir_all_ones(ir_bit_width(def));
    for (uint32_t shift = 0; !is_bool && shift < ir_bit_width(def); shift += 32)
        put_word(k, (uint32_t)(bits >> shift));
    end_inst(k, start);
    end_piece(k, start, ORDER_FUNCTIONS, 0);
    return k->old_ids.count;
}

/* ---- Functions */

static bool is_live(const cutter *k, ir_id label)
{
    return bitset_has(k->live.is_live, ir_block_at(k->m, label)->index);
}

static void put_phi(cutter *k, const ir_inst *phi)
{
    uint32_t start = begin_inst(k, SpvOpPhi, phi->type, phi->id);
    for (uint32_t i = 0; i + 1 < phi->count; i += 2)
        if (is_live(k, phi->ops[i + 1]))
            put_operands(k, phi, i, i + 2);
    const ir_inst *loop = ir_merge_if(ir_block_of(phi), SpvOpLoopMerge);
    if (loop && !is_live(k, ir_continue_label(loop))) {
        put_id(k, phi->id);
        put_id(k, ir_continue_label(loop));
    }
    end_inst(k, start);
}

/* A switch keeps the cases that the chosen one falls through to, since that is legal only between cases. If
 * the default is live, its first case stays too: SPIRV-Cross misreads a `continue` in a switch with none. */
static void put_decided_branch(cutter *k, const ir_inst *branch, ir_id constant)
{
    uint32_t start = begin_inst(k, branch->op, 0, 0);
    put_word(k, constant);
    uint32_t first_case = branch->op == SpvOpSwitch ? IR_DEFAULT_LABEL + 1 : branch->count;
    put_operands(k, branch, IR_IF_TRUE, first_case);
    for (uint32_t i = first_case, words = ir_case_words(k->m, branch); i + words < branch->count;
         i += words + 1)
        if (is_live(k, branch->ops[i + words]) ||
            (i == first_case && is_live(k, branch->ops[IR_DEFAULT_LABEL])))
            put_operands(k, branch, i, i + words + 1);
    end_inst(k, start);
}

static void put_stub(cutter *k, ir_id label)
{
    ir_id header = map_get(&k->stubs, label);
    end_inst(k, begin_inst(k, SpvOpLabel, 0, label));
    uint32_t start = begin_inst(k, header == label ? SpvOpUnreachable : SpvOpBranch, 0, 0);
    if (header != label)
        put_id(k, header);
    end_inst(k, start);
}

static void copy_block(cutter *k, const ir_block *block)
{
    decision made = decision_at(&k->live, block);
    const ir_inst *last = ir_terminator(block);
    ir_id constant = made.target ? add_constant(k, ir_type_of(k->m, ir_condition(last)), made.bits) : 0;
    uint32_t start = k->words.count;
    put_list(k, &block->head);
    IR_EACH(inst, &block->insts) {
        if (inst->op == SpvOpPhi)
            put_phi(k, inst);
        else if (inst == last && constant)
            put_decided_branch(k, inst, constant);
        else
            put_inst(k, inst);
    }

    end_piece(k, start, ORDER_FUNCTIONS, k->source->positions[block->id]);
}

/* The labels that the live blocks have named since `first`, and that cannot run, become empty blocks. */
static void add_stubs(cutter *k, const ir_function *function, uint32_t first)
{
    VEC_EACH(i, &k->live.blocks) {
        const ir_inst *loop = ir_merge_if(k->live.blocks.items[i], SpvOpLoopMerge);
        if (loop)
            map_put(k->arena, &k->stubs, ir_continue_label(loop), k->live.blocks.items[i]->id);
    }
    for (uint32_t i = first; i < k->old_ids.count; i++) {
        const ir_inst *def = ir_def(k->m, k->old_ids.items[i]);
        if (!ir_block_of(def) || ir_function_of(def) != function || is_live(k, ir_block_of(def)->id))
            continue;
        k->is_incomplete |= def->op != SpvOpLabel;
        if (!map_get(&k->stubs, def->id))
            map_put(k->arena, &k->stubs, def->id, def->id);
        uint32_t start = k->words.count;
        put_stub(k, def->id);
        end_piece(k, start, ORDER_FUNCTIONS, k->source->positions[def->id]);
    }
}

static void copy_function(cutter *k, const ir_function *function)
{
    uint32_t start = k->words.count, first = k->old_ids.count;
    put_list(k, &function->head);
    end_piece(k, start, ORDER_FUNCTIONS, k->source->positions[function->def->id]);
    if (function->first) {
        k->live = find_live_blocks(k->source, k->arena, function, k->values);
        VEC_EACH(i, &k->live.blocks)
            copy_block(k, k->live.blocks.items[i]);
        add_stubs(k, function, first);
    }
    start = k->words.count;
    put_list(k, &function->tail);
    end_piece(k, start, ORDER_FUNCTIONS,
              k->source->positions[function->last ? function->last->id : function->def->id]);
}

/* ---- The module */

static void copy_named(cutter *k, ir_id id)
{
    const ir_inst *def = ir_def(k->m, id);
    if (def->op == SpvOpFunction)
        copy_function(k, ir_function_of(def));
    else if (is_copied_on_demand(k->m, def))
        copy_global(k, def, k->source->positions[id]);
    IR_EACH_ANNOTATION(annotation, k->m, id)
        copy_global(k, annotation->user, 0);
}

/* Pieces of one order and position stay in the order in which they were made. */
static int by_order(const void *a, const void *b)
{
    const piece *x = a, *y = b;
    return x->order != y->order ? (x->order > y->order) - (x->order < y->order)
                                : (x->start > y->start) - (x->start < y->start);
}

static word_span join_pieces(cutter *k)
{
    const uint32_t header[SPIRV_HEADER_WORDS] = {SpvMagicNumber, k->m->version, k->m->generator,
                                                 k->old_ids.count + 1, k->m->schema};
    uint32_t *words = ARENA_ARRAY(k->arena, uint32_t, (size_t)SPIRV_HEADER_WORDS + k->words.count),
             count = SPIRV_HEADER_WORDS;
    memcpy(words, header, sizeof header);
    if (k->pieces.count)
        qsort(k->pieces.items, k->pieces.count, sizeof(piece), by_order);
    VEC_EACH(i, &k->pieces) {
        memcpy(words + count, k->words.items + k->pieces.items[i].start,
               k->pieces.items[i].count * sizeof *words);
        count += k->pieces.items[i].count;
    }
    return (word_span){words, count};
}

word_span cut_variant(const variant_source *source, arena *a, const spec_value_vec *values)
{
    cutter k = {.source = source, .m = source->m, .arena = a, .values = values};
    VEC_EACH(i, &source->roots) {
        const ir_inst *root = source->roots.items[i];
        if (root->op == SpvOpFunction)
            new_id(&k, root->id);
        else
            copy_global(&k, root, source->root_positions.items[i]);
    }
    VEC_EACH(i, &k.old_ids)
        copy_named(&k, k.old_ids.items[i]);
    return k.is_incomplete ? cut_variant(source, a, NULL) : join_pieces(&k);
}
