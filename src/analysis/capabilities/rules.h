/* Shared by the files that find a module's required capabilities. */
#pragma once

#include "analysis/capabilities/required.h"

typedef struct {
    const uint32_t *capabilities;
    uint32_t count;
    ir_inst *inst;
} requirement_choice;

typedef struct {
    ir_module *m;
    arena *arena;
    const pass_settings *settings;
    required_capabilities found;
    ir_inst *inst; /* The one being read. */
    VEC(requirement_choice) choices;
    map seen;       /* From a grammar entry to what has been done with it. */
    map enumerants; /* See repeats_enumerants. */
    map contents;   /* From a type to the widths of the narrow numbers in it, as a mask of 8 and 16. */
    VEC(uint16_t) kinds;
    bitset settled; /* Opcodes that have been seen, and whose other instructions can add nothing. */
    bool is_logical;
    bool has_rules; /* For the opcode last read. */
} requirement_finder;

void require(requirement_finder *f, uint32_t capability);
void require_any(requirement_finder *f, const uint32_t *capabilities, uint32_t count);
/* For alternatives that are known to be equivalent: one that is required anyway is enough. */
void require_one(requirement_finder *f, const uint32_t *capabilities, uint32_t count);

/* The rules that the grammar lacks. Returns true where they replace what it says of the opcode. */
bool apply_instruction_rules(requirement_finder *f);
void apply_operand_rules(requirement_finder *f, const char *kind, uint32_t word);
