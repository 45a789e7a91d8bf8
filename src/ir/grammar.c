#include "ir/grammar.h"

#include <string.h>

const grammar_kind *grammar_find_kind(const char *name)
{
    for (uint32_t i = 0; i < grammar_kind_count; i++)
        if (strcmp(grammar_kind_name(&grammar_kind_table[i]), name) == 0)
            return &grammar_kind_table[i];
    return NULL;
}

const grammar_kind *grammar_find_ext_set(const char *import_name)
{
    for (uint32_t i = 0; i < grammar_kind_count; i++) {
        const grammar_kind *kind = &grammar_kind_table[i];
        if (kind->form != GRAMMAR_EXT_OPCODE || !kind->count)
            continue;
        const char *name = grammar_kind_name(kind);
        size_t length = strlen(name);
        bool is_prefix = name[length - 1] == '.';
        if (strncmp(import_name, name, is_prefix ? length : length + 1) == 0)
            return kind;
    }
    return NULL;
}

const grammar_entry *grammar_find_value(const grammar_kind *kind, uint32_t value)
{
    const grammar_entry *entries = &grammar_entry_table[kind->first];
    if (value < kind->count && entries[value].value == value) /* Most count from 0 without gaps. */
        return &entries[value];
    uint32_t low = 0, high = kind->count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (entries[middle].value < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low < kind->count && entries[low].value == value ? &entries[low] : NULL;
}

const grammar_entry *grammar_find_name(const grammar_kind *kind, const char *name)
{
    for (uint32_t i = 0; i < kind->count; i++)
        if (strcmp(grammar_name(grammar_entry_at(kind, i)), name) == 0)
            return grammar_entry_at(kind, i);
    for (uint32_t i = 0; i < grammar_alias_count; i++) {
        const grammar_alias *alias = &grammar_alias_table[i];
        if (alias->entry - kind->first < kind->count && strcmp(&grammar_text[alias->name], name) == 0)
            return &grammar_entry_table[alias->entry];
    }
    return NULL;
}

uint32_t grammar_kind_index(const grammar_kind *kind)
{
    return (uint32_t)(kind - grammar_kind_table);
}

const grammar_entry *grammar_entry_at(const grammar_kind *kind, uint32_t i)
{
    return &grammar_entry_table[kind->first + i];
}

const char *grammar_name(const grammar_entry *entry)
{
    return &grammar_text[entry->name];
}

const char *grammar_kind_name(const grammar_kind *kind)
{
    return &grammar_text[kind->name];
}

uint32_t grammar_capability(const grammar_entry *entry, uint32_t i)
{
    return grammar_number_table[entry->capabilities + i];
}

const char *grammar_extension(const grammar_entry *entry, uint32_t i)
{
    return &grammar_text[grammar_number_table[entry->extensions + i]];
}

const char *grammar_op_name(uint32_t op)
{
    const grammar_entry *entry = grammar_opcode(op);
    return entry ? grammar_name(entry) : "an unknown instruction";
}

const char *grammar_value_name(const char *kind, uint32_t value)
{
    const grammar_entry *entry = grammar_find_value(grammar_find_kind(kind), value);
    return entry ? grammar_name(entry) : "unknown";
}
