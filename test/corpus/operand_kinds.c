/* Checks, for each word of each module named, that our grammar tables and spvBinaryParse agree on
 * what it is, and that the reader records a use for exactly the ids. */
#include "ir/operands.h"
#include "reader/reader.h"

#include <spirv-tools/libspirv.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
    const char *path;
    pool pool;
    ir_module *m;
    size_t words_checked;
    bool failed;
} checker;

static bool is_id(spv_operand_type_t type)
{
    return type == SPV_OPERAND_TYPE_ID || type == SPV_OPERAND_TYPE_TYPE_ID ||
           type == SPV_OPERAND_TYPE_SCOPE_ID || type == SPV_OPERAND_TYPE_MEMORY_SEMANTICS_ID;
}

static spv_result_t disagree(checker *c, uint32_t op, uint32_t word, const char *how)
{
    fprintf(stderr, "%s: %s, operand word %u: %s\n", c->path, grammar_op_name(op), word, how);
    return SPV_REQUESTED_TERMINATION;
}

static spv_result_t check_instruction(void *context, const spv_parsed_instruction_t *theirs)
{
    static uint16_t kinds[1 << 16];
    checker *c = context;
    uint32_t op = theirs->opcode;
    const grammar_entry *entry = grammar_opcode(op);
    if (entry->has_type != (theirs->type_id != 0) || entry->has_result != (theirs->result_id != 0))
        return disagree(c, op, 0, "the result or its type");

    uint32_t skipped = (uint32_t)entry->has_type + entry->has_result, first = 1 + skipped;
    const char *fault =
        ir_classify_operands(c->m, op, theirs->words + first, theirs->num_words - first, kinds);
    if (fault)
        return disagree(c, op, 0, fault);

    for (uint32_t i = skipped; i < theirs->num_operands; i++) {
        const spv_parsed_operand_t *operand = &theirs->operands[i];
        for (uint32_t word = operand->offset - first; word < operand->offset - first + operand->num_words;
             word++) {
            bool is_string = grammar_kind_at(kinds[word])->form == GRAMMAR_STRING;
            if (grammar_kind_is_id(kinds[word]) != is_id(operand->type))
                return disagree(c, op, word, "whether it is an id");
            if (is_string != (operand->type == SPV_OPERAND_TYPE_LITERAL_STRING))
                return disagree(c, op, word, "whether it is a string");
            if (theirs->result_id && ir_is_id(ir_def(c->m, theirs->result_id), word) != is_id(operand->type))
                return disagree(c, op, word, "whether it is a use");
            c->words_checked++;
        }
    }
    return SPV_SUCCESS;
}

static uint32_t *read_words(checker *c, size_t *count)
{
    FILE *file = fopen(c->path, "rb");
    if (!file || fseek(file, 0, SEEK_END)) {
        perror(c->path);
        exit(1);
    }
    size_t capacity = (size_t)ftell(file) / 4;
    rewind(file);
    uint32_t *words = pool_alloc(&c->pool, capacity, 4);
    *count = fread(words, 4, capacity, file);
    fclose(file);
    return words;
}

static void check_module(void *context)
{
    checker *c = context;
    size_t count;
    const uint32_t *words = read_words(c, &count);
    arena messages = arena_make(&c->pool);
    diag d = {.arena = &messages};
    c->m = ir_module_create(&c->pool, &d, 1 << 22);
    if (!read_module(c->m, words, count)) {
        fprintf(stderr, "%s: %s\n", c->path, d.error.text);
        c->failed = true;
        return;
    }
    spv_context tools = spvContextCreate(SPV_ENV_UNIVERSAL_1_6);
    c->failed |= spvBinaryParse(tools, c, words, count, NULL, check_instruction, NULL) != SPV_SUCCESS;
    spvContextDestroy(tools);
}

int main(int argc, char **argv)
{
    checker c = {0};
    for (int i = 1; i < argc; i++) {
        c.path = argv[i];
        c.pool = pool_make((size_t)1 << 30);
        pool_status status = pool_run(&c.pool, check_module, &c);
        c.failed |= status != POOL_OK;
        pool_destroy(&c.pool);
    }
    printf("%zu operand words in %d modules\n", c.words_checked, argc - 1);
    return c.failed || !c.words_checked;
}
