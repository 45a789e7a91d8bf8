#include "ir/ir.h"

static const grammar_entry *capability_entry(uint32_t capability)
{
    return grammar_find_value(grammar_find_kind("Capability"), capability);
}

/* This recurses only as deep as the grammar's implications go. */
static void imply(ir_module *m, const grammar_kind *kind, uint32_t capability)
{
    if (map_get(&m->capabilities, capability))
        return;
    map_put(&m->arena, &m->capabilities, capability, 1);
    const grammar_entry *entry = grammar_find_value(kind, capability);
    for (uint32_t i = 0; entry && i < entry->capability_count; i++)
        imply(m, kind, grammar_capability(entry, i));
}

bool ir_has_capability(ir_module *m, SpvCapability capability)
{
    if (!m->capabilities_are_current) {
        const grammar_kind *kind = grammar_find_kind("Capability");
        m->capabilities = (map){0};
        IR_EACH(inst, &m->sections[IR_CAPABILITIES])
            if (inst->op == SpvOpCapability)
                imply(m, kind, ir_capability(inst));
        m->capabilities_are_current = true;
    }
    return map_get(&m->capabilities, capability);
}

void ir_add_capability(ir_module *m, SpvCapability capability)
{
    if (ir_has_capability(m, capability))
        return;
    ir_insert(m, &m->sections[IR_CAPABILITIES], NULL, SpvOpCapability, 0, 0, WORDS(capability));
    ir_enable(m, capability_entry(capability));
}

void ir_enable(ir_module *m, const grammar_entry *entry)
{
    if (!entry || entry->version <= m->version || !entry->extension_count)
        return;
    for (uint32_t i = 0; i < entry->extension_count; i++)
        if (ir_has_extension(m, grammar_extension(entry, i)))
            return;
    ir_add_extension(m, grammar_extension(entry, 0));
}

void ir_remove_capability(ir_module *m, SpvCapability capability)
{
    IR_EACH_SAFE(inst, &m->sections[IR_CAPABILITIES])
        if (inst->op == SpvOpCapability && ir_capability(inst) == (uint32_t)capability)
            ir_remove(m, inst);
}

static ir_inst *find_named(const ir_list *list, SpvOp op, const char *name)
{
    IR_EACH(inst, list)
        if (inst->op == op && strcmp(ir_string(inst, 0), name) == 0)
            return inst;
    return NULL;
}

static ir_inst *add_named(ir_module *m, ir_section section, SpvOp op, ir_id id, const char *name)
{
    u32_vec words = {0};
    ir_push_string(&m->arena, &words, name);
    return ir_insert(m, &m->sections[section], NULL, op, 0, id, words.items, words.count);
}

bool ir_has_extension(const ir_module *m, const char *name)
{
    return find_named(&m->sections[IR_EXTENSIONS], SpvOpExtension, name);
}

void ir_add_extension(ir_module *m, const char *name)
{
    if (!ir_has_extension(m, name))
        add_named(m, IR_EXTENSIONS, SpvOpExtension, 0, name);
}

void ir_remove_extension(ir_module *m, const char *name)
{
    IR_EACH_SAFE(inst, &m->sections[IR_EXTENSIONS])
        if (inst->op == SpvOpExtension && strcmp(ir_string(inst, 0), name) == 0)
            ir_remove(m, inst);
}

ir_id ir_import(ir_module *m, const char *name)
{
    const ir_inst *import = find_named(&m->sections[IR_IMPORTS], SpvOpExtInstImport, name);
    return (import ? import : add_named(m, IR_IMPORTS, SpvOpExtInstImport, ir_new_id(m), name))->id;
}

bool ir_has_execution_mode(const ir_module *m, SpvExecutionMode mode)
{
    IR_EACH(inst, &m->sections[IR_EXECUTION_MODES])
        if (ir_word(inst, IR_EXECUTION_MODE) == (uint32_t)mode)
            return true;
    return false;
}

ir_id ir_workgroup_size(const ir_module *m)
{
    IR_EACH(annotation, &m->sections[IR_DECORATIONS])
        if (annotation->op == SpvOpDecorate && ir_decoration_kind(annotation) == SpvDecorationBuiltIn &&
            ir_decoration_value(annotation) == SpvBuiltInWorkgroupSize &&
            ir_is_constant(ir_def(m, ir_annotated(annotation))))
            return ir_annotated(annotation);
    return 0;
}

/* The reader insists that there is one. */
static const ir_inst *memory_model(const ir_module *m)
{
    return m->sections[IR_MEMORY_MODEL].first;
}

SpvAddressingModel ir_addressing_model(const ir_module *m)
{
    return (SpvAddressingModel)ir_declared_addressing(memory_model(m));
}

SpvMemoryModel ir_memory_model(const ir_module *m)
{
    return (SpvMemoryModel)ir_declared_memory_model(memory_model(m));
}

bool ir_is_kernel(const ir_module *m)
{
    return ir_memory_model(m) == SpvMemoryModelOpenCL;
}

bool ir_is_physical(const ir_module *m)
{
    SpvAddressingModel model = ir_addressing_model(m);
    return model == SpvAddressingModelPhysical32 || model == SpvAddressingModelPhysical64;
}
