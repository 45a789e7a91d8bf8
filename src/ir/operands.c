#include "ir/operands.h"

#include "ir/ir.h"

typedef struct {
    ir_module *m;
    uint32_t op;
    const uint32_t *words;
    uint16_t *kinds;
    uint32_t count, at;
    const char *fault;
} parser;

static bool read_operands(parser *p, const grammar_entry *entry);

static bool fail(parser *p, const char *fault)
{
    p->fault = fault;
    return false;
}

static bool fail_past_grammar(parser *p, const char *fault)
{
    p->m->diag->is_past_grammar = true;
    return fail(p, fault);
}

static bool take(parser *p, uint16_t kind)
{
    if (p->at == p->count)
        return fail(p, "has too few operands");
    p->kinds[p->at++] = kind;
    return true;
}

static bool take_pair(parser *p, uint16_t first, uint16_t second)
{
    return take(p, first) && take(p, second);
}

static bool take_rest(parser *p, uint16_t kind)
{
    while (p->at < p->count)
        p->kinds[p->at++] = kind;
    return true;
}

static bool read_string(parser *p, uint16_t kind)
{
    while (p->at < p->count) {
        p->kinds[p->at] = kind;
        if (memchr(&p->words[p->at++], 0, sizeof *p->words))
            return true;
    }
    return fail(p, "has a string with no end");
}

static bool read_parameters(parser *p, const grammar_kind *kind, uint32_t value)
{
    const grammar_entry *enumerant = grammar_find_value(kind, value);
    if (!enumerant)
        return fail_past_grammar(p, arena_printf(&p->m->arena,
                                                 "has the %s %u, which this build's SPIR-V grammar lacks",
                                                 grammar_kind_name(kind), value));
    return read_operands(p, enumerant);
}

static bool read_mask_parameters(parser *p, const grammar_kind *kind, uint32_t mask)
{
    for (; mask; mask &= mask - 1)
        if (!read_parameters(p, kind, (uint32_t)lowest_set_bit(mask)))
            return false;
    return true;
}

static bool read_ext_inst(parser *p)
{
    const ir_inst *import = ir_def(p->m, p->words[0]);
    if (import->op != SpvOpExtInstImport)
        return fail(p, "does not name an OpExtInstImport that stands before it");
    /* Non-semantic instructions take ids alone, so that tools can read those that they do not know. */
    const char *name = ir_string(import, 0);
    if (name[0] == 'N' && starts_with(name, "NonSemantic."))
        return take_rest(p, GRAMMAR_KIND_ID);
    if (!import->ext_set)
        return fail_past_grammar(p, "belongs to an instruction set that this build's SPIR-V grammar lacks");
    return read_parameters(p, grammar_kind_at(import->ext_set), p->words[1]);
}

static bool read_spec_op(parser *p, uint32_t op)
{
    const grammar_entry *inner = grammar_opcode(op);
    if (!inner || !inner->has_type || op == SpvOpSpecConstantOp || ir_is_extended(op))
        return fail(p, arena_printf(&p->m->arena, "names opcode %u, which cannot make a constant", op));
    return read_operands(p, inner);
}

static bool read_case(parser *p)
{
    bool is_wide = p->op == SpvOpSwitch && ir_width(p->m, ir_type_of(p->m, p->words[0])) > 32;
    return (!is_wide || take(p, GRAMMAR_KIND_LITERAL)) && take_pair(p, GRAMMAR_KIND_LITERAL, GRAMMAR_KIND_ID);
}

/* This recurses only as deep as the grammar nests. */
static bool read_operand(parser *p, uint16_t index)
{
    const grammar_kind *kind = grammar_kind_at(index);
    switch ((grammar_form)kind->form) {
    case GRAMMAR_ID:
    case GRAMMAR_LITERAL:
        return take(p, index);
    case GRAMMAR_STRING:
        return read_string(p, index);
    case GRAMMAR_NUMBER:
        return take(p, index) && take_rest(p, index);
    case GRAMMAR_EXT_OPCODE:
        return take(p, index) && read_ext_inst(p);
    case GRAMMAR_SPEC_OPCODE:
        return take(p, index) && read_spec_op(p, p->words[p->at - 1]);
    case GRAMMAR_LITERAL_ID:
        return read_case(p);
    case GRAMMAR_ID_LITERAL:
        return take_pair(p, GRAMMAR_KIND_ID, GRAMMAR_KIND_LITERAL);
    case GRAMMAR_ID_ID:
        return take_pair(p, GRAMMAR_KIND_ID, GRAMMAR_KIND_ID);
    case GRAMMAR_VALUE_ENUM:
        return take(p, index) && read_parameters(p, kind, p->words[p->at - 1]);
    case GRAMMAR_BIT_ENUM:
        return take(p, index) && read_mask_parameters(p, kind, p->words[p->at - 1]);
    }
    return false;
}

static bool read_operands(parser *p, const grammar_entry *entry)
{
    const grammar_operand *operands = grammar_operands(entry);
    for (uint32_t i = 0; i < entry->operand_count; i++) {
        if (operands[i].quantity != GRAMMAR_ONE && p->at == p->count)
            continue;
        uint16_t kind = operands[i].kind;
        if (p->at < p->count && (kind == GRAMMAR_KIND_LITERAL || grammar_kind_is_id(kind))) {
            p->kinds[p->at++] = kind; /* Most operands. */
            if (operands[i].quantity == GRAMMAR_ANY)
                take_rest(p, kind);
            continue;
        }
        do {
            if (!read_operand(p, kind))
                return false;
        } while (operands[i].quantity == GRAMMAR_ANY && p->at < p->count);
    }
    return true;
}

/* The short way for most instructions: one id for each operand of the grammar. Writes their kinds. */
static bool has_only_ids(const grammar_entry *entry, uint32_t count, uint16_t *kinds)
{
    if (count != entry->operand_count)
        return false;
    const grammar_operand *operands = grammar_operands(entry);
    for (uint32_t i = 0; i < count; i++) {
        if (!grammar_kind_is_id(operands[i].kind))
            return false;
        kinds[i] = operands[i].kind;
    }
    return true;
}

const char *ir_classify_operands(ir_module *m, uint32_t op, const uint32_t *words, uint32_t count,
                                 uint16_t *kinds)
{
    const grammar_entry *entry = grammar_opcode(op);
    if (has_only_ids(entry, count, kinds))
        return NULL;
    parser p = {.m = m, .op = op, .words = words, .count = count};
    p.kinds = kinds;
    if (read_operands(&p, entry) && p.at < count)
        return "has too many operands";
    return p.fault;
}
