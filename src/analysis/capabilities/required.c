/* The required capabilities that the grammar states, found in one walk over the module. */
#include "analysis/capabilities/rules.h"

#include "ir/operands.h"

void require(requirement_finder *f, uint32_t capability)
{
    if (map_get(&f->found.index, capability))
        return;
    VEC_PUSH(f->arena, &f->found.witnesses, f->inst);
    map_put(f->arena, &f->found.index, capability, f->found.witnesses.count);
}

static bool is_last_resort(const requirement_finder *f, uint32_t capability)
{
    if (capability == SpvCapabilityKernel || capability == SpvCapabilityAddresses)
        return !ir_is_kernel(f->m);
    return target_avoids(f->settings, (SpvCapability)capability);
}

void require_any(requirement_finder *f, const uint32_t *capabilities, uint32_t count)
{
    bool is_met = false;
    for (int last_resort = 0; last_resort < 2 && !is_met; last_resort++)
        for (uint32_t i = 0; i < count; i++)
            if (ir_has_capability(f->m, (SpvCapability)capabilities[i]) &&
                is_last_resort(f, capabilities[i]) == last_resort) {
                require(f, capabilities[i]);
                is_met = true;
            }
}

void require_one(requirement_finder *f, const uint32_t *capabilities, uint32_t count)
{
    const uint32_t *copy = arena_copy(f->arena, capabilities, count, sizeof *capabilities);
    VEC_PUSH(f->arena, &f->choices, (requirement_choice){copy, count, f->inst});
}

static void settle_choices(requirement_finder *f)
{
    VEC_EACH(i, &f->choices) {
        const requirement_choice *choice = &f->choices.items[i];
        bool is_met = false;
        for (uint32_t j = 0; j < choice->count; j++)
            is_met |= capability_witness(&f->found, choice->capabilities[j]) &&
                      ir_has_capability(f->m, (SpvCapability)choice->capabilities[j]);
        f->inst = choice->inst;
        if (!is_met)
            require_any(f, choice->capabilities, choice->count);
    }
}

/* The opcodes that modules are mostly made of are below this. */
enum { CORE_OPCODES = 512 };

enum { SEEN_EXTENSIONS = 1, SEEN_CAPABILITIES = 2, SEEN_OPERANDS = 4, HAS_ENUM_OPERANDS = 8 };

/* Only looked up, so the address cannot decide an order. */
static uint64_t key_of(const grammar_entry *entry)
{
    return (uintptr_t)entry;
}

static bool first_sight(requirement_finder *f, const grammar_entry *entry, uint32_t aspect)
{
    uint32_t seen = map_get(&f->seen, key_of(entry));
    if (seen & aspect)
        return false;
    map_put(f->arena, &f->seen, key_of(entry), seen | aspect);
    return true;
}

static void note_extensions(requirement_finder *f, const grammar_entry *entry)
{
    if (entry->extension_count && entry->version > f->m->version && first_sight(f, entry, SEEN_EXTENSIONS))
        VEC_PUSH(f->arena, &f->found.extended, entry);
}

static void require_entry(requirement_finder *f, const grammar_entry *entry, bool one_is_enough)
{
    note_extensions(f, entry);
    if (!entry->capability_count || !first_sight(f, entry, SEEN_CAPABILITIES))
        return;
    uint32_t capabilities[UINT8_MAX];
    for (uint32_t i = 0; i < entry->capability_count; i++)
        capabilities[i] = grammar_capability(entry, i);
    (one_is_enough ? require_one : require_any)(f, capabilities, entry->capability_count);
}

/* An extended instruction set reads like an enumeration, whose entries list their capabilities. */
static const grammar_entry *extended_entry(const requirement_finder *f, const ir_inst *inst)
{
    if (!ir_is_extended(inst->op))
        return NULL;
    uint16_t set = ir_def(f->m, ir_ext_import(inst))->ext_set;
    return set ? grammar_find_value(grammar_kind_at(set), ir_ext_opcode(inst)) : NULL;
}

static bool is_worth_reading(const grammar_kind *kind)
{
    return kind->form == GRAMMAR_VALUE_ENUM || kind->form == GRAMMAR_BIT_ENUM ||
           kind->form == GRAMMAR_SPEC_OPCODE || strcmp(grammar_kind_name(kind), "IdScope") == 0;
}

/* Most instructions hold only ids, and need not be taken apart. */
static bool has_enum_operands(requirement_finder *f, const grammar_entry *entry)
{
    if (first_sight(f, entry, SEEN_OPERANDS))
        for (uint32_t i = 0; i < entry->operand_count; i++)
            if (is_worth_reading(grammar_kind_at(grammar_operands(entry)[i].kind)))
                first_sight(f, entry, HAS_ENUM_OPERANDS);
    return map_get(&f->seen, key_of(entry)) & HAS_ENUM_OPERANDS;
}

static void read_operand(requirement_finder *f, const grammar_kind *kind, uint32_t word)
{
    const char *name = grammar_kind_name(kind);
    apply_operand_rules(f, name, word);
    if (kind->form == GRAMMAR_SPEC_OPCODE)
        require_entry(f, grammar_opcode(word), false);
    if (kind->form == GRAMMAR_VALUE_ENUM)
        require_entry(f, grammar_find_value(kind, word), strcmp(name, "GroupOperation") == 0);
    for (uint32_t mask = kind->form == GRAMMAR_BIT_ENUM ? word : 0; mask; mask &= mask - 1)
        require_entry(f, grammar_find_value(kind, (uint32_t)lowest_set_bit(mask)), false);
}

/* The commonest instructions with enumerants repeat the same few, so each is taken apart once. */
static bool repeats_enumerants(requirement_finder *f, const ir_inst *inst)
{
    uint64_t key = 0;
    if (inst->op == SpvOpVariable || inst->op == SpvOpFunction)
        key = map_pair(inst->op, ir_storage_class(inst));
    else if (inst->op == SpvOpDecorate && ir_decoration_kind(inst) == SpvDecorationLinkageAttributes)
        key = map_pair(inst->op, inst->ops[inst->count - 1]);
    else if (inst->op == SpvOpDecorate && inst->count <= 3)
        key = map_pair(ir_decoration_kind(inst) << 16 | 1, ir_word(inst, IR_DECORATION_VALUE));
    if (!key || map_get(&f->enumerants, key))
        return key != 0;
    map_put(f->arena, &f->enumerants, key, 1);
    return false;
}

static void read_operands(requirement_finder *f, const ir_inst *inst)
{
    if (repeats_enumerants(f, inst))
        return;
    while (f->kinds.count < inst->count)
        VEC_PUSH(f->arena, &f->kinds, 0);
    uint16_t *kinds = f->kinds.items;
    if (ir_classify_operands(f->m, inst->op, inst->ops, inst->count, kinds))
        return;
    for (uint32_t i = 0; i < inst->count; i++)
        if (is_worth_reading(grammar_kind_at(kinds[i])))
            read_operand(f, grammar_kind_at(kinds[i]), inst->ops[i]);
}

static bool has_plain_memory_operands(const ir_inst *inst)
{
    const uint32_t plain =
        SpvMemoryAccessVolatileMask | SpvMemoryAccessAlignedMask | SpvMemoryAccessNontemporalMask;
    return (inst->op == SpvOpLoad || inst->op == SpvOpStore) && !(ir_access_mask(inst) & ~plain);
}

static bool any_alternative_serves(uint32_t op)
{
    return op == SpvOpTypeAccelerationStructureKHR || op == SpvOpConvertUToAccelerationStructureKHR ||
           op == SpvOpBeginInvocationInterlockEXT || op == SpvOpEndInvocationInterlockEXT;
}

static void read_inst(requirement_finder *f, ir_inst *inst)
{
    f->inst = inst;
    const grammar_entry *entry = grammar_opcode(inst->op), *extended = extended_entry(f, inst);
    bool is_overruled = apply_instruction_rules(f);
    if (is_overruled)
        note_extensions(f, entry);
    else
        require_entry(f, entry, any_alternative_serves(inst->op));
    if (extended)
        require_entry(f, extended, false);
    if (!has_plain_memory_operands(inst) && has_enum_operands(f, extended ? extended : entry))
        read_operands(f, inst);
    else if (!is_overruled && !f->has_rules && !extended && inst->op < f->settled.size)
        bitset_add(f->settled, inst->op);
}

static void read_list(requirement_finder *f, const ir_list *list)
{
    IR_EACH(inst, list) {
        bool is_access = inst->op == SpvOpLoad || inst->op == SpvOpStore;
        if (!bitset_has(f->settled, inst->op) || (is_access && !has_plain_memory_operands(inst)) ||
            (f->is_logical && ir_is_pointer(f->m, inst->type)))
            read_inst(f, inst);
    }
}

required_capabilities required_capabilities_of(ir_module *m, arena *a, const pass_settings *settings)
{
    requirement_finder f = {
        .m = m, .arena = a, .settings = settings, .settled = bitset_make(a, CORE_OPCODES)};
    f.is_logical = !ir_is_physical(m);
    /* Functions come first, so that an error names a use and not the type that it has. */
    IR_EACH_FUNCTION(function, m) {
        read_list(&f, &function->head);
        IR_EACH_BLOCK(block, function)
            read_list(&f, &block->insts);
    }
    for (int section = IR_IMPORTS; section < IR_SECTION_COUNT; section++)
        read_list(&f, &m->sections[section]);
    settle_choices(&f);
    return f.found;
}
