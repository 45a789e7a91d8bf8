#include "writer/writer.h"
#include "writer/canonical_ids.h"

typedef struct {
    uint32_t *words;
    size_t count;
    ir_id *renumbered; /* By old id; NULL where ids stay. */
    uint32_t bound;
} writer;

size_t written_size(const ir_module *m)
{
    size_t count = SPIRV_HEADER_WORDS;
    IR_EACH_LIST(list, m)
        IR_EACH(inst, list)
            count += ir_word_count(inst);
    return count;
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
        w->words[w->count++] = ir_word_count(inst) << SpvWordCountShift | inst->op;
        if (inst->type)
            w->words[w->count++] = number_of(w, inst->type);
        if (inst->id)
            w->words[w->count++] = number_of(w, inst->id);
        for (uint32_t i = 0; i < inst->count; i++)
            w->words[w->count++] =
                w->renumbered && ir_is_id(inst, i) ? number_of(w, inst->ops[i]) : inst->ops[i];
    }
}

void write_module(ir_module *m, id_numbering numbering, uint32_t *words)
{
    writer w = {
        .words = words, .count = SPIRV_HEADER_WORDS, .bound = numbering == IDS_COMPACT ? 1 : m->bound};
    if (numbering != IDS_AS_THEY_ARE)
        w.renumbered = pool_alloc(m->pool, m->bound, sizeof(ir_id));
    if (numbering == IDS_CANONICAL)
        w.bound = number_canonically(m, w.renumbered);
    IR_EACH_LIST(list, m)
        write_list(&w, list);
    pool_free(m->pool, w.renumbered);
    const uint32_t header[SPIRV_HEADER_WORDS] = {SpvMagicNumber, m->version, m->generator, w.bound,
                                                 m->schema};
    memcpy(words, header, sizeof header);
}

word_span written_words(ir_module *m, arena *a, size_t size, id_numbering numbering)
{
    uint32_t *words = ARENA_ARRAY(a, uint32_t, size);
    write_module(m, numbering, words);
    return (word_span){words, (uint32_t)size};
}
