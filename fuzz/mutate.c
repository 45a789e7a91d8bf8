#include "mutate.h"

#include "analysis/verify_flow.h"
#include "ir/annotations.h"
#include "ir/builder.h"
#include "ir/discard.h"
#include "ir/kinds.h"
#include "ir/operands.h"
#include "ir/types.h"
#include "ir/verify.h"
#include "reader/reader.h"
#include "writer/writer.h"

#include <string.h>

typedef struct {
    const uint8_t *input;
    size_t input_size, capacity;
    uint64_t state;
    pool pool;
    arena arena;
    diag diag;
    ir_module *m;
    ir_inst_vec insts; /* In the module's order. */
    uint32_t *output;
    size_t output_size;
    bool is_readable, is_well_formed;
} mutator;

static uint32_t below(mutator *u, uint32_t bound)
{
    u->state = u->state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((u->state >> 32) * bound >> 32);
}

static bool one_in(mutator *u, uint32_t n)
{
    return below(u, n) == 0;
}

static void collect_list(mutator *u, const ir_list *list)
{
    IR_EACH(inst, list)
        VEC_PUSH(&u->arena, &u->insts, inst);
}

static void collect(mutator *u)
{
    u->insts.count = 0;
    for (int section = 0; section < IR_TRAILER; section++)
        collect_list(u, &u->m->sections[section]);
    IR_EACH_FUNCTION(function, u->m) {
        collect_list(u, &function->head);
        IR_EACH_BLOCK(block, function) {
            collect_list(u, &block->head);
            collect_list(u, &block->insts);
        }
    }
}

/* Another id that instruction number `at` could name in place of `like`: mostly of the same type or opcode.
 * Gives `like` if there is none. */
static ir_id other_id(mutator *u, uint32_t at, ir_id like)
{
    const ir_inst *model = ir_def(u->m, like);
    const ir_function *function = ir_function_of(u->insts.items[at]);
    bool looks_ahead = !function && !u->insts.items[at]->id;
    looks_ahead |= model->op == SpvOpLabel || model->op == SpvOpFunction || one_in(u, 16);
    uint32_t style = below(u, 16), seen = 0;
    ir_id chosen = like;
    for (uint32_t i = 0; i < (looks_ahead ? u->insts.count : at); i++) {
        const ir_inst *other = u->insts.items[i];
        bool is_visible = !function || !ir_function_of(other) || ir_function_of(other) == function ||
                          other->op == SpvOpFunction;
        bool is_close = style == 0                                   ? true
                        : style < 3 && !model->type                  ? ir_is_type(other) == ir_is_type(model)
                        : !model->type || model->op == SpvOpFunction ? other->op == model->op
                        : style < 6 ? ir_op_of(u->m, other->type) == ir_op_of(u->m, model->type)
                                    : other->type == model->type;
        if (other->id && other->id != like && is_visible && is_close && one_in(u, ++seen))
            chosen = other->id;
    }
    return chosen;
}

/* Leaves the instruction as it is unless the grammar allows the new words, and they name ids in bounds. */
static bool rewrite(mutator *u, ir_inst *inst, uint32_t op, const uint32_t *ops)
{
    uint16_t *kinds = ARENA_ARRAY(&u->arena, uint16_t, inst->count);
    if (ir_classify_operands(u->m, op, ops, inst->count, kinds))
        return false;
    for (uint32_t i = 0; i < inst->count; i++)
        if (grammar_kind_is_id(kinds[i]) && ops[i] >= u->m->bound)
            return false;
    ir_rewrite(u->m, inst, (SpvOp)op, inst->type, ops, inst->count);
    return true;
}

static uint32_t other_literal(mutator *u, const grammar_kind *kind, uint32_t old)
{
    static const uint32_t edges[] = {0,  1,   2,    3,      4,       5,          7,          8,         16,
                                     32, 255, 1024, 0xFFFF, 0x10000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF};
    if (kind->form != GRAMMAR_VALUE_ENUM && kind->form != GRAMMAR_BIT_ENUM)
        return one_in(u, 3) ? old + below(u, 9) - 4 : edges[below(u, COUNT_OF(edges))];
    /* The first enumerants are the core ones, which passes know best. */
    uint32_t count = kind->count > 14 && one_in(u, 2) ? 14 : kind->count;
    uint32_t value = grammar_entry_at(kind, below(u, count))->value;
    return kind->form == GRAMMAR_BIT_ENUM ? old ^ value : value;
}

/* Swaps an id, a storage class, an index or any other word. */
static bool change_operand(mutator *u, uint32_t at)
{
    ir_inst *inst = u->insts.items[at];
    uint16_t *kinds = ARENA_ARRAY(&u->arena, uint16_t, inst->count);
    if (!inst->count || ir_classify_operands(u->m, inst->op, inst->ops, inst->count, kinds))
        return false;
    uint32_t i = below(u, inst->count);
    const grammar_kind *kind = grammar_kind_at(kinds[i]);
    uint32_t *ops = arena_copy(&u->arena, inst->ops, inst->count, sizeof *ops);
    ops[i] = kind->form == GRAMMAR_ID ? other_id(u, at, ops[i]) : other_literal(u, kind, ops[i]);
    return kind->form != GRAMMAR_STRING && ops[i] != inst->ops[i] && rewrite(u, inst, inst->op, ops);
}

static bool change_type(mutator *u, uint32_t at)
{
    ir_inst *inst = u->insts.items[at];
    if (inst->type)
        ir_set_type(u->m, inst, other_id(u, at, inst->type));
    return inst->type != 0;
}

/* Related opcodes have neighbouring numbers. */
static bool change_opcode(mutator *u, uint32_t at)
{
    ir_inst *inst = u->insts.items[at];
    uint32_t op = inst->op + below(u, 25) - 12;
    const grammar_entry *old = grammar_opcode(inst->op), *entry = grammar_opcode(op);
    return entry && entry != old && entry->class == old->class && entry->has_type == old->has_type &&
           entry->has_result == old->has_result &&
           ir_op_has(op, IR_OP_ANNOTATION) == ir_op_has(inst->op, IR_OP_ANNOTATION) &&
           rewrite(u, inst, op, inst->ops);
}

static bool is_frame(const ir_inst *inst)
{
    return inst->op == SpvOpFunction || inst->op == SpvOpLabel || ir_op_has(inst->op, IR_OP_TERMINATOR);
}

static bool remove_one(mutator *u, uint32_t at)
{
    ir_inst *inst = u->insts.items[at];
    if (is_frame(inst))
        return false;
    if (inst->id)
        ir_replace_uses(u->m, inst->id, other_id(u, at, inst->id));
    ir_remove(u->m, inst);
    return true;
}

static bool copy_one(mutator *u, uint32_t at)
{
    ir_inst *inst = u->insts.items[at], *place = u->insts.items[at + below(u, u->insts.count - at)];
    if (is_frame(inst) || inst->op == SpvOpExtInstImport)
        return false;
    if (!ir_block_of(inst) || ir_function_of(place) != ir_function_of(inst) || place->op == SpvOpLabel)
        place = inst;
    ir_id id = inst->id ? ir_new_id(u->m) : 0;
    ir_insert_copy(u->m, place->list, place, inst, id, NULL);
    return true;
}

static ir_id through_memory(mutator *u, ir_builder *b, ir_id value, ir_id other)
{
    ir_id type = ir_type_of(u->m, value);
    bool is_array = one_in(u, 2);
    ir_id held = is_array ? ir_type_array(u->m, type, ir_const_u32(u->m, 2)) : type;
    ir_id variable = one_in(u, 3) ? ir_add_global(u->m, SpvStorageClassPrivate, held)
                                  : ir_add_local(u->m, b->block->function, held);
    if (!is_array) {
        ir_store(b, variable, value);
        return ir_load(b, variable);
    }
    ir_store(b, variable, IR_EMIT(b, SpvOpCompositeConstruct, held, value, other));
    ir_id index = one_in(u, 2) ? ir_const_u32(u->m, below(u, 3)) : ir_undef(u->m, ir_type_u32(u->m));
    return ir_load(b, ir_access_chain(b, variable, &index, 1));
}

static ir_id through_branch(ir_builder *b, ir_id condition, ir_id value, ir_id other)
{
    ir_choice choice;
    ir_begin_if(b, &choice, condition);
    ir_end_arm(b, &choice, value);
    ir_end_arm(b, &choice, other);
    return ir_end_choice(b, &choice, ir_type_of(b->m, value));
}

/* Sends an operand through a copy, select, phi or variable. For a pointer or handle, that is what the passes
 * are there to undo. Only for a well-formed module, as the builder relies on one. */
static bool detour(mutator *u, uint32_t at)
{
    ir_module *m = u->m;
    ir_inst *inst = u->insts.items[at];
    uint32_t i = below(u, inst->count);
    if (!u->is_well_formed || !ir_block_of(inst) || !ir_is_id(inst, i) || inst->op == SpvOpPhi ||
        ir_is_variable(inst) || ir_is_debug(m, inst) || inst->list != &ir_block_of(inst)->insts)
        return false;
    ir_id value = inst->ops[i], type = ir_type_of(m, value), other = other_id(u, at, value);
    if (!type || ir_op_of(m, value) == SpvOpFunction || ir_op_of(m, type) == SpvOpTypeVoid)
        return false;
    if (one_in(u, 8) || ir_op_of(m, other) == SpvOpFunction || !ir_type_of(m, other))
        other = one_in(u, 2) ? ir_undef(m, type) : ir_const_null(m, type);
    ir_id condition = one_in(u, 3) ? ir_const_bool(m, one_in(u, 2)) : ir_undef(m, ir_type_bool(m));
    ir_builder b = ir_before(m, inst);
    uint32_t way = below(u, 7);
    ir_id result = way == 0  ? IR_EMIT(&b, SpvOpCopyObject, type, value)
                   : way < 3 ? IR_EMIT(&b, SpvOpSelect, type, condition, value, other)
                   : way < 5 ? through_branch(&b, condition, value, other)
                             : through_memory(u, &b, value, other);
    ir_set_operand(m, inst, i, result);
    ir_sort_globals(m);
    return true;
}

static bool decorate(mutator *u, uint32_t at)
{
    static const SpvDecoration plain[] = {SpvDecorationVolatile,      SpvDecorationCoherent,
                                          SpvDecorationAliased,       SpvDecorationNonWritable,
                                          SpvDecorationRestrict,      SpvDecorationNonUniform,
                                          SpvDecorationNonReadable,   SpvDecorationBlock,
                                          SpvDecorationNoContraction, SpvDecorationRelaxedPrecision};
    ir_id id = u->insts.items[at]->id;
    if (id)
        ir_decorate(u->m, id, plain[below(u, COUNT_OF(plain))], NULL, 0);
    return id != 0;
}

/* The generator word chooses the options: see pipeline.c. */
static bool change_header(mutator *u)
{
    if (one_in(u, 4))
        u->m->version = SPIRV_VERSION(1, below(u, 7));
    else if (one_in(u, 3))
        u->m->generator = (u->m->generator ^ (below(u, 64) << RARE_FLAG_SHIFT)) | HAS_RARE_FLAG;
    else
        u->m->generator ^= 1U << below(u, 32);
    return true;
}

static void mutate_once(mutator *u)
{
    static bool (*const mutations[])(mutator *, uint32_t) = {
        change_operand, change_operand, change_operand, change_operand, change_operand, change_operand,
        change_type,    change_type,    change_opcode,  change_opcode,  change_opcode,  remove_one,
        copy_one,       detour,         detour,         detour,         detour,         decorate,
    };
    collect(u);
    if (one_in(u, 16) && change_header(u))
        return;
    for (int tries = 0; tries < 32; tries++) {
        uint32_t at = below(u, u->insts.count);
        if (mutations[below(u, COUNT_OF(mutations))](u, at))
            return;
    }
}

static bool read_and_verify(mutator *u, const uint32_t *words, size_t size, bool *is_readable)
{
    u->diag = (diag){.arena = &u->arena};
    u->m = ir_module_create(&u->pool, &u->diag, 1 << 16);
    *is_readable = read_module(u->m, words, size / sizeof *words);
    return *is_readable && ir_verify(u->m) && verify_flow(u->m);
}

static void attempt(void *context)
{
    mutator *u = context;
    const uint32_t *words = arena_copy(&u->arena, u->input, u->input_size, 1);
    u->is_well_formed = read_and_verify(u, words, u->input_size, &u->is_readable);
    if (!u->is_readable)
        return;
    u->diag = (diag){.arena = &u->arena};
    mutate_once(u);
    size_t size = written_size(u->m) * sizeof(uint32_t);
    if (size > u->capacity)
        return;
    u->output = arena_alloc(&u->arena, size, 1);
    write_module(u->m, false, u->output);
    u->output_size = size;
    bool is_readable;
    u->is_well_formed = read_and_verify(u, u->output, size, &is_readable);
}

size_t mutate_module(uint8_t *bytes, size_t size, size_t capacity, uint64_t seed)
{
    mutator u = {.state = seed};
    below(&u, 1);
    for (uint32_t tries = one_in(&u, 6) ? 1 : 8; tries--;) {
        u = (mutator){.input = bytes, .input_size = size, .capacity = capacity, .state = u.state};
        u.pool = pool_make((size_t)256 << 20);
        u.arena = arena_make(&u.pool);
        pool_run(&u.pool, attempt, &u);
        bool is_final = u.output_size && (u.is_well_formed || !tries);
        if (is_final)
            memcpy(bytes, u.output, u.output_size);
        pool_destroy(&u.pool);
        if (is_final || !u.is_readable)
            return u.output_size;
    }
    return 0;
}
