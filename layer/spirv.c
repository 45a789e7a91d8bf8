/* The little that the layer reads of a module by itself. It may be malformed. */
#include "lowering.h"

#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>

enum { HEADER_WORDS = 5, LONG_VECTOR_CAPABILITY = 5425 };

typedef struct {
    const uint32_t *words;
    uint32_t op, length;
} instruction;

/* `inst` starts as zeros. Stops at the first function. */
static bool next_declaration(shader_code code, instruction *inst)
{
    size_t at = inst->words ? (size_t)(inst->words - code.words) + inst->length : HEADER_WORDS;
    if (at >= code.size / 4 || code.words[0] != SpvMagicNumber)
        return false;
    *inst =
        (instruction){code.words + at, code.words[at] & SpvOpCodeMask, code.words[at] >> SpvWordCountShift};
    return inst->length && inst->length <= code.size / 4 - at && inst->op != SpvOpFunction;
}

static unsigned extension_of(uint32_t capability)
{
    switch (capability) {
    case SpvCapabilityCooperativeVectorNV:
    case SpvCapabilityCooperativeVectorTrainingNV:
        return COOPERATIVE_VECTOR;
    case LONG_VECTOR_CAPABILITY:
        return LONG_VECTOR;
    case SpvCapabilityReplicatedCompositesEXT:
        return REPLICATED_COMPOSITES;
    default:
        return 0;
    }
}

bool needs_lowering(shader_code code, unsigned provided)
{
    for (instruction inst = {0}; next_declaration(code, &inst) && inst.op == SpvOpCapability;)
        if (inst.length == 2 && extension_of(inst.words[1]) & provided)
            return true;
    return false;
}

bool has_spec_constants(shader_code code)
{
    for (instruction inst = {0}; next_declaration(code, &inst);)
        if ((inst.op >= SpvOpSpecConstantTrue && inst.op <= SpvOpSpecConstantOp) ||
            inst.op == SpvOpSpecConstantCompositeReplicateEXT)
            return true;
    return false;
}

/* A type's size in bytes, or a constant's SpecId. */
typedef struct {
    uint32_t id, value;
    bool is_spec_id;
} fact;

static int compare_facts(const void *a, const void *b)
{
    uint32_t x = ((const fact *)a)->id, y = ((const fact *)b)->id;
    return (x > y) - (x < y);
}

static bool states_fact(const instruction *inst, fact *stated)
{
    if (inst->op == SpvOpDecorate && inst->length == 4 && inst->words[2] == SpvDecorationSpecId)
        *stated = (fact){inst->words[1], inst->words[3], true};
    else if ((inst->op == SpvOpTypeInt || inst->op == SpvOpTypeFloat) && inst->length > 2)
        *stated = (fact){inst->words[1], inst->words[2] / 8, false};
    else
        return false;
    return true;
}

/* Sorted by id. */
static fact *gather_facts(copies *c, shader_code code, size_t *count)
{
    fact stated;
    *count = 0;
    for (instruction inst = {0}; next_declaration(code, &inst);)
        *count += states_fact(&inst, &stated);
    fact *facts = copy_of(c, NULL, *count, sizeof *facts);
    if (!facts)
        return NULL;
    fact *next = facts;
    for (instruction inst = {0}; next_declaration(code, &inst);)
        next += states_fact(&inst, next);
    qsort(facts, *count, sizeof *facts, compare_facts);
    return facts;
}

static const VkSpecializationMapEntry *entry_for(const VkSpecializationInfo *given, uint32_t id)
{
    for (uint32_t i = 0; given && i < given->mapEntryCount; i++)
        if (given->pMapEntries[i].constantID == id)
            return &given->pMapEntries[i];
    return NULL;
}

/* Writes at most 8 bytes, and returns the size. One that does not suit the constant is refused when it is
 * used. */
static size_t write_value(const instruction *constant, const fact *type, const VkSpecializationInfo *given,
                          uint32_t id, uint64_t *value)
{
    const VkSpecializationMapEntry *entry = entry_for(given, id);
    if (entry) {
        bool fits = entry->size <= sizeof *value && entry->offset <= given->dataSize &&
                    entry->size <= given->dataSize - entry->offset;
        if (fits)
            memcpy(value, (const char *)given->pData + entry->offset, entry->size);
        return fits ? entry->size : 0;
    }
    if (constant->op != SpvOpSpecConstant) {
        *value = constant->op == SpvOpSpecConstantTrue;
        return sizeof(VkBool32);
    }
    memcpy(value, constant->words + 3, constant->length > 4 ? 8 : (size_t)4 * (constant->length - 3));
    return type ? type->value : 0;
}

static bool has_entry(const spvl_specialization *values, uint32_t id)
{
    for (uint32_t i = 0; i < values->entry_count; i++)
        if (values->entries[i].constant_id == id)
            return true;
    return false;
}

/* Two constants may share an id and have different defaults. Then neither is frozen. */
static bool has_unique_id(const fact *facts, size_t count, const fact *spec_id,
                          const VkSpecializationInfo *given)
{
    for (size_t i = 0; i < count; i++)
        if (&facts[i] != spec_id && facts[i].is_spec_id && facts[i].value == spec_id->value)
            return entry_for(given, spec_id->value) != NULL;
    return true;
}

spvl_specialization all_values(copies *c, shader_code code, const VkSpecializationInfo *given)
{
    size_t count;
    const fact *facts = gather_facts(c, code, &count);
    spvl_specialization_entry *entries = copy_of(c, NULL, count, sizeof *entries);
    uint64_t *data = copy_of(c, NULL, count, sizeof *data);
    spvl_specialization values = {0, entries, 0, data};
    for (instruction inst = {0}; facts && entries && data && next_declaration(code, &inst);) {
        if (inst.op < SpvOpSpecConstantTrue || inst.op > SpvOpSpecConstant || inst.length < 3)
            continue;
        const fact *type = bsearch(&(fact){.id = inst.words[1]}, facts, count, sizeof *facts, compare_facts);
        const fact *spec_id =
            bsearch(&(fact){.id = inst.words[2]}, facts, count, sizeof *facts, compare_facts);
        if (!spec_id || has_entry(&values, spec_id->value) || !has_unique_id(facts, count, spec_id, given))
            continue;
        size_t size = write_value(&inst, type, given, spec_id->value, &data[values.entry_count]);
        entries[values.entry_count++] =
            (spvl_specialization_entry){spec_id->value, (uint32_t)values.data_size, size};
        values.data_size += sizeof *data;
    }
    return values;
}

/* The shift brings the high bits down, which a product alone never does. */
static uint64_t mix(uint64_t hash, uint64_t next)
{
    hash = (hash ^ next) * 0x9e3779b97f4a7c15;
    return hash ^ hash >> 32;
}

uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size)
{
    const uint8_t *at = bytes;
    uint64_t hash = mix(mix(1, seed), size), next;
    for (; size >= sizeof next; size -= sizeof next, at += sizeof next) {
        memcpy(&next, at, sizeof next);
        hash = mix(hash, next);
    }
    while (size--)
        hash = mix(hash, *at++);
    return hash;
}
