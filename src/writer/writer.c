#include "writer/writer.h"

#include <string.h>

typedef struct {
    uint32_t *words;
    size_t count;
    ir_id *renumbered; /* By old id; NULL where ids stay. */
    uint32_t bound;
} writer;

typedef void list_visitor(writer *w, const ir_list *list);

static void visit_lists(const ir_module *m, writer *w, list_visitor *visit)
{
    for (int section = 0; section < IR_TRAILER; section++)
        visit(w, &m->sections[section]);
    IR_EACH_FUNCTION(function, m) {
        visit(w, &function->head);
        IR_EACH_BLOCK(block, function) {
            visit(w, &block->head);
            visit(w, &block->insts);
        }
        visit(w, &function->tail);
    }
    visit(w, &m->sections[IR_TRAILER]);
}

static uint32_t length_of(const ir_inst *inst)
{
    return 1U + (inst->type != 0) + (inst->id != 0) + inst->count;
}

static void count_list(writer *w, const ir_list *list)
{
    IR_EACH(inst, list)
        w->count += length_of(inst);
}

size_t written_size(const ir_module *m)
{
    writer w = {.count = SPIRV_HEADER_WORDS};
    visit_lists(m, &w, count_list);
    return w.count;
}

static ir_id number_of(writer *w, ir_id id)
{
    if (!w->renumbered)
        return id;
    if (!w->renumbered[id])
        w->renumbered[id] = w->bound++;
    return w->renumbered[id];
}

static void write_list(writer *w, const ir_list *list)
{
    IR_EACH(inst, list) {
        w->words[w->count++] = length_of(inst) << SpvWordCountShift | inst->op;
        if (inst->type)
            w->words[w->count++] = number_of(w, inst->type);
        if (inst->id)
            w->words[w->count++] = number_of(w, inst->id);
        for (uint32_t i = 0; i < inst->count; i++)
            w->words[w->count++] =
                w->renumbered && ir_is_id(inst, i) ? number_of(w, inst->ops[i]) : inst->ops[i];
    }
}

void write_module(ir_module *m, bool compact_ids, uint32_t *words)
{
    writer w = {.words = words, .count = SPIRV_HEADER_WORDS, .bound = compact_ids ? 1 : m->bound};
    if (compact_ids)
        w.renumbered = pool_alloc(m->pool, m->bound, sizeof(ir_id));
    visit_lists(m, &w, write_list);
    pool_free(m->pool, w.renumbered);
    const uint32_t header[SPIRV_HEADER_WORDS] = {SpvMagicNumber, m->version, m->generator, w.bound,
                                                 m->schema};
    memcpy(words, header, sizeof header);
}
