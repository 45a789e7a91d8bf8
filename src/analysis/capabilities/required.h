/* What a module's instructions ask of a device: by the grammar, and by the rules that the grammar lacks. */
#pragma once

#include "target/settings.h"

typedef struct {
    map index; /* From a capability to its witness's index + 1. */
    ir_inst_vec witnesses;
    /* The opcodes and enumerants in use that the module's version has only through an extension. */
    VEC(const grammar_entry *) extended;
} required_capabilities;

/* Where any of several capabilities would do, each that the module has is required, since the grammar does
 * not say which suits the case. One that --avoid names, or Kernel or Addresses in a shader, is required only
 * if the module has no other. */
required_capabilities required_capabilities_of(ir_module *m, arena *a, const pass_settings *settings);

/* The first instruction that needs the capability, or NULL. */
static inline const ir_inst *capability_witness(const required_capabilities *d, uint32_t capability)
{
    uint32_t index = map_get(&d->index, capability);
    return index ? d->witnesses.items[index - 1] : NULL;
}

/* Whether we know every rule of the capability, so that it can go where nothing requires it. */
bool capability_rules_are_known(uint32_t capability);
