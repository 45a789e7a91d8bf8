/* The tables that cmake/generate_grammar.py defines. Only grammar.c reads them. */
#pragma once

#include "ir/grammar.h"

typedef struct {
    uint32_t name, entry;
} grammar_alias;

extern const char grammar_text[];
extern const grammar_operand grammar_operand_table[];
extern const uint32_t grammar_number_table[]; /* Capabilities, and offsets of extensions' names. */
extern const grammar_entry grammar_entry_table[];
extern const grammar_alias grammar_alias_table[];
extern const grammar_kind grammar_kind_table[];
extern const uint16_t grammar_opcode_table[]; /* An entry's index + 1. */
extern const uint32_t grammar_alias_count, grammar_kind_count, grammar_opcode_count;
extern const uint32_t grammar_id_kind_count; /* They start at GRAMMAR_KIND_ID. */
