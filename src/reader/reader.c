#include "reader/reader.h"

#include "ir/operands.h"

typedef struct {
    ir_module *m;
    const uint32_t *words;
    size_t count, at;
    uint16_t *kinds;
    ir_section section;    /* That of the last global instruction. */
    ir_function *function; /* The open one. */
    ir_block *block;       /* The open one. */
    ir_list loose;         /* Lines and the like, outside blocks, that wait for what they stand before. */
} reader;

/* An instruction, taken apart. */
typedef struct {
    SpvOp op;
    ir_id type, id;
    const uint32_t *ops;
    uint32_t count;
    uint32_t repaired[2];
} parsed;

static bool fail(reader *r, const char *fault)
{
    return diag_error(r->m->diag, DIAG_MALFORMED, "word %zu: %s %s", r->at,
                      grammar_op_name(r->words[r->at] & SpvOpCodeMask), fault);
}

static bool read_header(reader *r)
{
    ir_module *m = r->m;
    if (r->count < SPIRV_HEADER_WORDS)
        return diag_error(m->diag, DIAG_MALFORMED,
                          "the module is cut off: it has %zu words, and its header takes 5", r->count);
    if (r->words[0] != SpvMagicNumber)
        return diag_error(m->diag, DIAG_MALFORMED, "this is not SPIR-V: it starts with 0x%08x, not 0x%08x",
                          r->words[0], SpvMagicNumber);
    m->version = r->words[1];
    m->generator = r->words[2];
    m->schema = r->words[4];
    m->input_words = r->count;
    if (m->version & 0xFF0000FF || m->version < SPIRV_VERSION(1, 0))
        return diag_error(m->diag, DIAG_MALFORMED, "word 1: 0x%08x is not a SPIR-V version", m->version);
    if (m->version > SpvVersion) {
        m->diag->is_past_grammar = true;
        diag_error(m->diag, DIAG_MALFORMED,
                   "the module is SPIR-V version %u.%u, newer than the %u.%u that this build reads",
                   m->version >> 16, m->version >> 8 & 0xFF, SpvVersion >> 16, SpvVersion >> 8 & 0xFF);
        return diag_hint(m->diag, "compile for an older version, or use a newer spv-legalize");
    }
    if (r->words[3] > m->max_bound) {
        diag_error(m->diag, DIAG_LIMIT, "the id bound is %u, past the limit of %u", r->words[3],
                   m->max_bound);
        return diag_hint(m->diag, "raise the limit with --max-id-bound");
    }
    m->bound = r->words[3];
    ir_reserve_ids(m, m->bound + 1);
    return true;
}

static bool is_in_bounds(const reader *r, ir_id id)
{
    return id && id < r->m->bound;
}

static bool fail_on_id(reader *r, ir_id id)
{
    return fail(r, arena_printf(&r->m->arena, "has the id %u, but ids run from 1 to below the bound of %u",
                                id, r->m->bound));
}

static bool take_id(reader *r, parsed *inst, ir_id *id)
{
    if (!inst->count)
        return fail(r, "has too few operands");
    inst->count--;
    *id = *inst->ops++;
    return is_in_bounds(r, *id) || fail_on_id(r, *id);
}

/* Slang writes a lifetime marker with a result type, a result id, the pointer and the id of a zero. */
static void repair_marker(parsed *inst)
{
    if ((inst->op != SpvOpLifetimeStart && inst->op != SpvOpLifetimeStop) || inst->count != 4)
        return;
    inst->repaired[0] = inst->ops[2];
    inst->repaired[1] = 0;
    inst->ops = inst->repaired;
    inst->count = 2;
}

static bool parse(reader *r, parsed *inst)
{
    ir_module *m = r->m;
    uint32_t op = r->words[r->at] & SpvOpCodeMask, length = r->words[r->at] >> SpvWordCountShift;
    const grammar_entry *entry = grammar_opcode(op);
    m->diag->is_past_grammar = !entry;
    if (!entry)
        return diag_error(m->diag, DIAG_MALFORMED,
                          "word %zu: opcode %u is not in this build's SPIR-V grammar", r->at, op);
    if (!length)
        return fail(r, "declares 0 words, but needs at least 1");
    if (length > r->count - r->at) {
        fail(r, arena_printf(&m->arena, "declares %u words, but the module has only %zu left", length,
                             r->count - r->at));
        return diag_hint(m->diag, "the file seems to be cut off: write or copy it again");
    }
    *inst = (parsed){.op = (SpvOp)op, .ops = &r->words[r->at + 1], .count = length - 1};
    repair_marker(inst);
    if ((entry->has_type && !take_id(r, inst, &inst->type)) ||
        (entry->has_result && !take_id(r, inst, &inst->id)))
        return false;
    if (inst->id && ir_def(m, inst->id)->id)
        return fail(r, arena_printf(&m->arena, "defines %%%u a second time", inst->id));
    const char *fault = ir_classify_operands(m, op, inst->ops, inst->count, r->kinds);
    if (fault)
        return fail(r, fault);
    for (uint32_t i = 0; i < inst->count; i++)
        if (!is_in_bounds(r, inst->ops[i]) && grammar_kind_is_id(r->kinds[i]))
            return fail_on_id(r, inst->ops[i]);
    return true;
}

/* IR_SECTION_COUNT where the opcode belongs to no one section. */
static ir_section section_of(SpvOp op)
{
    switch (op) {
    case SpvOpCapability:
        return IR_CAPABILITIES;
    case SpvOpExtension:
        return IR_EXTENSIONS;
    case SpvOpExtInstImport:
        return IR_IMPORTS;
    case SpvOpMemoryModel:
    case SpvOpSamplerImageAddressingModeNV:
        return IR_MEMORY_MODEL;
    case SpvOpEntryPoint:
        return IR_ENTRY_POINTS;
    case SpvOpExecutionMode:
    case SpvOpExecutionModeId:
        return IR_EXECUTION_MODES;
    case SpvOpString:
    case SpvOpSource:
    case SpvOpSourceContinued:
    case SpvOpSourceExtension:
        return IR_SOURCES;
    case SpvOpName:
    case SpvOpMemberName:
        return IR_NAMES;
    case SpvOpModuleProcessed:
        return IR_PROCESSES;
    default:
        break;
    }
    grammar_class class = (grammar_class)grammar_opcode(op)->class;
    if (class == GRAMMAR_CLASS_ANNOTATION)
        return IR_DECORATIONS;
    return class == GRAMMAR_CLASS_TYPE || class == GRAMMAR_CLASS_CONSTANT ? IR_GLOBALS : IR_SECTION_COUNT;
}

static bool is_line(SpvOp op)
{
    return op == SpvOpLine || op == SpvOpNoLine;
}

/* Vendors' instructions, of which the grammar does not say where they stand, are given the benefit of the
 * doubt. */
static bool may_be_global(SpvOp op)
{
    enum { FIRST_VENDOR_OPCODE = 4096 };
    if (is_line(op) || ir_is_extended(op) || op == SpvOpVariable || op == SpvOpUntypedVariableKHR ||
        op == SpvOpUndef)
        return true;
    return (uint32_t)op >= FIRST_VENDOR_OPCODE && grammar_opcode(op)->class == GRAMMAR_CLASS_OTHER &&
           !ir_op_has(op, IR_OP_TERMINATOR);
}

static ir_list *after_loose(reader *r, ir_list *list)
{
    while (r->loose.first)
        ir_move(r->m, r->loose.first, list, NULL);
    return list;
}

static ir_list *misplaced(reader *r, const char *fault)
{
    fail(r, fault);
    return NULL;
}

static ir_list *place_outside_function(reader *r, SpvOp op)
{
    if (op == SpvOpFunction) {
        r->function = ir_link_function(r->m, NULL);
        return after_loose(r, &r->function->head);
    }
    if (op == OP_GRAPH_ARM)
        r->section = IR_TRAILER;
    ir_section section = section_of(op);
    if (section == IR_SECTION_COUNT) {
        bool is_variable = op == SpvOpVariable || op == SpvOpUntypedVariableKHR || op == SpvOpUndef;
        /* An ARM graph's body stands outside functions, after its own opening instruction. */
        if (r->section == IR_TRAILER || (r->m->first && may_be_global(op) && !is_variable))
            return &r->loose;
        if (!may_be_global(op))
            return misplaced(r, "stands outside a function");
        section = is_line(op) || ir_is_extended(op) || is_variable ? IR_GLOBALS : r->section;
    }
    r->section = section;
    return &r->m->sections[section];
}

static ir_list *place_between_blocks(reader *r, SpvOp op)
{
    ir_function *function = r->function;
    if (is_line(op) || ir_is_extended(op))
        return &r->loose;
    if (op == SpvOpFunctionParameter && !function->first)
        return after_loose(r, &function->head);
    if (op == SpvOpLabel) {
        r->block = ir_link_block(r->m, function, NULL);
        return after_loose(r, &r->block->head);
    }
    if (op != SpvOpFunctionEnd)
        return misplaced(r, "stands in a function, but in no block");
    r->function = NULL;
    return after_loose(r, &function->tail);
}

/* Lines between a merge instruction and its branch move before the merge, so that the two are neighbours. */
static void keep_merge_last(reader *r, ir_list *list)
{
    ir_inst *merge = list->last;
    while (merge && ir_is_debug(r->m, merge))
        merge = merge->prev;
    if (merge && (merge->op == SpvOpSelectionMerge || merge->op == SpvOpLoopMerge))
        ir_move(r->m, merge, list, NULL);
}

static ir_list *place_in_block(reader *r, SpvOp op)
{
    ir_list *list = &r->block->insts;
    if (op == SpvOpLabel || op == SpvOpFunctionEnd || op == SpvOpFunction || op == SpvOpFunctionParameter)
        return misplaced(r, "comes before the last block has ended in a branch or return");
    if (section_of(op) != IR_SECTION_COUNT)
        return misplaced(r, "stands inside a function");
    if (ir_op_has(op, IR_OP_TERMINATOR)) {
        keep_merge_last(r, list);
        r->block = NULL;
    }
    return list;
}

static bool read_inst(reader *r)
{
    parsed p;
    if (!parse(r, &p))
        return false;
    ir_list *list = r->block      ? place_in_block(r, p.op)
                    : r->function ? place_between_blocks(r, p.op)
                                  : place_outside_function(r, p.op);
    if (!list)
        return false;
    ir_inst *inst = ir_insert_classified(r->m, list, NULL, p.op, p.type, p.id, p.ops, r->kinds, p.count);
    if (p.op == SpvOpFunction)
        list->function->def = inst;
    else if (p.op == SpvOpLabel)
        list->block->id = p.id;
    return true;
}

static bool check_complete(reader *r)
{
    const ir_inst *model = r->m->sections[IR_MEMORY_MODEL].first;
    if (r->function) {
        diag_error(r->m->diag, DIAG_MALFORMED, "the module ends inside a function");
        return diag_hint(r->m->diag, "the file seems to be cut off: write or copy it again");
    }
    if (!model || model->op != SpvOpMemoryModel)
        return diag_error(r->m->diag, DIAG_MALFORMED, "the module has no OpMemoryModel; it may be cut off");
    return true;
}

bool read_module(ir_module *m, const uint32_t *words, size_t count)
{
    /* In the arena, since after a fault the instructions in `loose` still point to it. */
    reader *r = ARENA_NEW(&m->arena, reader);
    *r = (reader){.m = m, .words = words, .count = count};
    if (!read_header(r))
        return false;
    r->kinds = ARENA_ARRAY(&m->arena, uint16_t, count < UINT16_MAX ? count : UINT16_MAX);
    for (r->at = SPIRV_HEADER_WORDS; r->at < count; r->at += words[r->at] >> SpvWordCountShift)
        if (!read_inst(r))
            return false;
    after_loose(r, &m->sections[IR_TRAILER]);
    return check_complete(r);
}
