/* SPIR-V's grammar, from tables that cmake/generate_grammar.py makes out of SPIRV-Headers at build time. */
#pragma once

#include "ir/spirv.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* How the words of an operand are read. */
typedef enum {
    GRAMMAR_ID,
    GRAMMAR_LITERAL,
    GRAMMAR_STRING,
    GRAMMAR_NUMBER,      /* As wide as its type. */
    GRAMMAR_EXT_OPCODE,  /* The rest is read as that extended instruction. */
    GRAMMAR_SPEC_OPCODE, /* The rest is read as that instruction. */
    GRAMMAR_LITERAL_ID,  /* Pairs. */
    GRAMMAR_ID_LITERAL,
    GRAMMAR_ID_ID,
    GRAMMAR_VALUE_ENUM,
    GRAMMAR_BIT_ENUM,
} grammar_form;

typedef enum { GRAMMAR_ONE, GRAMMAR_OPTIONAL, GRAMMAR_ANY } grammar_quantity;

/* The specification's groups of instructions, as far as we tell them apart. */
typedef enum {
    GRAMMAR_CLASS_OTHER,
    GRAMMAR_CLASS_TYPE,
    GRAMMAR_CLASS_CONSTANT,
    GRAMMAR_CLASS_ANNOTATION,
    GRAMMAR_CLASS_DEBUG,
    GRAMMAR_CLASS_MEMORY,
    GRAMMAR_CLASS_IMAGE,
    GRAMMAR_CLASS_CONVERSION,
    GRAMMAR_CLASS_COMPOSITE,
    GRAMMAR_CLASS_ARITHMETIC,
    GRAMMAR_CLASS_BIT,
    GRAMMAR_CLASS_RELATIONAL,
    GRAMMAR_CLASS_DERIVATIVE,
    GRAMMAR_CLASS_CONTROL_FLOW,
    GRAMMAR_CLASS_ATOMIC,
    GRAMMAR_CLASS_BARRIER,
    GRAMMAR_CLASS_GROUP, /* Group and non-uniform instructions. */
} grammar_class;

typedef struct {
    uint16_t kind; /* For grammar_kind_at. */
    uint8_t quantity;
} grammar_operand;

/* An opcode, an extended instruction or an enumerant. The tables hold offsets and no pointers, so that they
 * need no relocation when the program starts. Read the ranges through the functions below. */
typedef struct {
    uint32_t value;
    uint32_t name;
    uint32_t version; /* The first that has it without an extension, as in a module's header; ~0 if none. */
    uint16_t operands, capabilities, extensions;
    uint8_t operand_count;    /* Without the result type and id. For an enumerant, its parameters. */
    uint8_t capability_count; /* Any one enables it. For a capability, those that it implies. */
    uint8_t extension_count;
    uint8_t class;
    bool has_type, has_result;
} grammar_entry;

/* A kind of operand, or an extended instruction set, with its entries sorted by value. */
typedef struct {
    uint32_t name;
    uint16_t first, count;
    uint8_t form;
} grammar_kind;

/* The indices of two kinds. */
enum { GRAMMAR_KIND_LITERAL, GRAMMAR_KIND_ID };

/* The tables that cmake/generate_grammar.py defines. Read them through the functions below. */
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

/* NULL where the grammar lacks it. */
static inline const grammar_entry *grammar_opcode(uint32_t op)
{
    if (op >= grammar_opcode_count || !grammar_opcode_table[op])
        return NULL;
    return &grammar_entry_table[grammar_opcode_table[op] - 1];
}

static inline const grammar_kind *grammar_kind_at(uint32_t index)
{
    return &grammar_kind_table[index];
}

static inline bool grammar_kind_is_id(uint32_t index)
{
    return index - GRAMMAR_KIND_ID < grammar_id_kind_count;
}

static inline const grammar_operand *grammar_operands(const grammar_entry *entry)
{
    return &grammar_operand_table[entry->operands];
}

/* NULL where the grammar has no such thing. */
const grammar_kind *grammar_find_kind(const char *name); /* "Capability", "StorageClass"... Linear. */
const grammar_kind *grammar_find_ext_set(const char *import_name);
const grammar_entry *grammar_find_value(const grammar_kind *kind, uint32_t value);
const grammar_entry *grammar_find_name(const grammar_kind *kind, const char *name); /* Aliases too. Linear. */

uint32_t grammar_kind_index(const grammar_kind *kind);
const grammar_entry *grammar_entry_at(const grammar_kind *kind, uint32_t i);
const char *grammar_name(const grammar_entry *entry);
const char *grammar_kind_name(const grammar_kind *kind);
uint32_t grammar_capability(const grammar_entry *entry, uint32_t i);
const char *grammar_extension(const grammar_entry *entry, uint32_t i);

/* For messages: never NULL. */
const char *grammar_op_name(uint32_t op);
const char *grammar_value_name(const char *kind, uint32_t value);
