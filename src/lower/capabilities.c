/* Drops the capabilities and extensions that nothing needs, adds the extensions that are missing, and
 * enforces --avoid.
 *
 *   Before:  OpCapability Geometry     After:  OpCapability Shader      (which Geometry implied)
 *            OpCapability MinLod
 *
 * Requires:   nothing.
 * Guarantees: the module has no capability that --avoid names, declared or implied.
 * Leaves:     capabilities for which we do not know every rule (see analysis/capabilities/known.c), and
 *             their extensions. */
#include "analysis/capabilities/required.h"
#include "transform/dead_code.h"

typedef struct {
    ir_module *m;
    const pass_settings *settings;
    arena *arena;
    const grammar_kind *kind; /* Of capabilities. */
    required_capabilities needed;
    u32_vec had; /* The capabilities of the input, implied ones too, each before those that it brought in. */
} trimmer;

static const grammar_entry *entry_of(const trimmer *t, uint32_t capability)
{
    return grammar_find_value(t->kind, capability);
}

static const char *name_of(const trimmer *t, uint32_t capability)
{
    return grammar_name(entry_of(t, capability));
}

/* This recurses only as deep as the grammar's implications go. */
static bool implies(const trimmer *t, uint32_t capability, uint32_t other)
{
    const grammar_entry *entry = entry_of(t, capability);
    for (uint32_t i = 0; i < entry->capability_count; i++)
        if (grammar_capability(entry, i) == other || implies(t, grammar_capability(entry, i), other))
            return true;
    return false;
}

static void note_had(trimmer *t, uint32_t capability)
{
    if (!u32_vec_contains(&t->had, capability))
        VEC_PUSH(t->arena, &t->had, capability);
}

static void list_capabilities(trimmer *t)
{
    IR_EACH(inst, &t->m->sections[IR_CAPABILITIES])
        if (inst->op == SpvOpCapability)
            note_had(t, ir_capability(inst));
    VEC_EACH(i, &t->had) {
        const grammar_entry *entry = entry_of(t, t->had.items[i]);
        for (uint32_t j = 0; j < entry->capability_count; j++)
            note_had(t, grammar_capability(entry, j));
    }
}

static bool stays_for_itself(const trimmer *t, uint32_t capability)
{
    return !capability_rules_are_known(capability) || capability_witness(&t->needed, capability);
}

/* A capability that stays for itself and implies this one, or SpvCapabilityMax. */
static uint32_t keeper_of(const trimmer *t, uint32_t capability)
{
    VEC_EACH(i, &t->had)
        if (stays_for_itself(t, t->had.items[i]) && implies(t, t->had.items[i], capability))
            return t->had.items[i];
    return SpvCapabilityMax;
}

static void trim_capabilities(trimmer *t)
{
    uint64_t edits = t->m->edits;
    VEC_EACH(i, &t->had) {
        uint32_t capability = t->had.items[i];
        uint64_t before = t->m->edits;
        if (!stays_for_itself(t, capability) && keeper_of(t, capability) == SpvCapabilityMax)
            ir_remove_capability(t->m, (SpvCapability)capability);
        t->m->rewrites += t->m->edits != before;
    }
    for (uint32_t i = 0; i < t->had.count && t->m->edits != edits; i++)
        if (stays_for_itself(t, t->had.items[i]) && keeper_of(t, t->had.items[i]) == SpvCapabilityMax)
            ir_add_capability(t->m, (SpvCapability)t->had.items[i]);
}

/* ---- Extensions */

static bool lists(const grammar_entry *entry, const char *extension)
{
    for (uint32_t i = 0; i < entry->extension_count; i++)
        if (strcmp(grammar_extension(entry, i), extension) == 0)
            return true;
    return false;
}

/* We know an extension's rules as far as we know those of its capabilities. */
static bool is_known_extension(const trimmer *t, const char *extension)
{
    for (uint32_t i = 0; i < t->kind->count; i++) {
        const grammar_entry *entry = grammar_entry_at(t->kind, i);
        if (lists(entry, extension) && capability_rules_are_known(entry->value))
            return true;
    }
    return false;
}

static bool a_capability_needs(const trimmer *t, const char *extension)
{
    VEC_EACH(i, &t->had) {
        const grammar_entry *entry = entry_of(t, t->had.items[i]);
        if (entry->version > t->m->version && lists(entry, extension) &&
            ir_has_capability(t->m, (SpvCapability)entry->value))
            return true;
    }
    /* It opens the group operations to shaders, whatever their version. */
    return strcmp(extension, "SPV_AMD_shader_ballot") == 0 && ir_has_capability(t->m, SpvCapabilityGroups);
}

/* Whether another extension, which stays in any case, provides the entry. */
static bool is_provided_anyway(const trimmer *t, const grammar_entry *entry)
{
    for (uint32_t i = 0; i < entry->extension_count; i++) {
        const char *extension = grammar_extension(entry, i);
        if (ir_has_extension(t->m, extension) &&
            (!is_known_extension(t, extension) || a_capability_needs(t, extension)))
            return true;
    }
    return false;
}

static bool is_needed_extension(const trimmer *t, const char *extension)
{
    if (!is_known_extension(t, extension) || a_capability_needs(t, extension))
        return true;
    IR_EACH(import, &t->m->sections[IR_IMPORTS])
        if (strcmp(ir_string(import, 0), extension) == 0)
            return true;
    VEC_EACH(i, &t->needed.extended)
        if (lists(t->needed.extended.items[i], extension) &&
            !is_provided_anyway(t, t->needed.extended.items[i]))
            return true;
    /* It also allows a bitcast between a pointer and a vector. */
    return strcmp(extension, "SPV_KHR_physical_storage_buffer") == 0 && t->m->version < SPIRV_VERSION(1, 5) &&
           ir_has_capability(t->m, SpvCapabilityAddresses);
}

static void add_missing_extensions(trimmer *t)
{
    VEC_EACH(i, &t->had)
        if (ir_has_capability(t->m, (SpvCapability)t->had.items[i]) &&
            keeper_of(t, t->had.items[i]) == SpvCapabilityMax)
            ir_enable(t->m, entry_of(t, t->had.items[i]));
    VEC_EACH(i, &t->needed.extended)
        if (!t->needed.extended.items[i]->capability_count)
            ir_enable(t->m, t->needed.extended.items[i]);
}

static void trim_extensions(trimmer *t)
{
    /* If only the StorageBuffer class still needs this extension, one that asks less of the device takes its
     * place. */
    if (ir_has_extension(t->m, "SPV_KHR_variable_pointers") &&
        !a_capability_needs(t, "SPV_KHR_variable_pointers") &&
        is_needed_extension(t, "SPV_KHR_variable_pointers"))
        ir_add_extension(t->m, "SPV_KHR_storage_buffer_storage_class");
    IR_EACH_SAFE(inst, &t->m->sections[IR_EXTENSIONS])
        if (inst->op == SpvOpExtension && !is_needed_extension(t, ir_string(inst, 0))) {
            ir_remove(t->m, inst);
            t->m->rewrites++;
        }
}

/* ---- --avoid */

static bool is_kept(const trimmer *t, uint32_t capability)
{
    return ir_has_capability(t->m, (SpvCapability)capability) &&
           (stays_for_itself(t, capability) || keeper_of(t, capability) != SpvCapabilityMax);
}

static uint32_t first_avoided(const trimmer *t)
{
    VEC_EACH(i, &t->settings->avoided)
        if (is_kept(t, t->settings->avoided.items[i]))
            return t->settings->avoided.items[i];
    return SpvCapabilityMax;
}

/* A type or constant that nothing uses is no reason to refuse a module. */
static void remove_unused_types(ir_module *m)
{
    IR_EACH(inst, &m->sections[IR_GLOBALS])
        if (ir_is_type(inst) || ir_is_constant(inst) || inst->op == SpvOpUndef)
            ir_mark_maybe_dead(m, inst->id);
    sweep_dead_code(m);
}

/* For a type, an instruction in a function that has it says more, and has a source position. */
static const ir_inst *user_of_type(const ir_module *m, const ir_inst *type)
{
    if (!ir_is_type(type))
        return NULL;
    IR_EACH_IN_CODE(inst, m)
        if (ir_scalar_type(m, inst->type) == type->id || inst->type == type->id)
            return inst;
    return NULL;
}

static void refuse(const trimmer *t, uint32_t avoided)
{
    ir_module *m = t->m;
    uint32_t cause = capability_witness(&t->needed, avoided) ? avoided : keeper_of(t, avoided);
    cause = cause == SpvCapabilityMax ? avoided : cause;
    const ir_inst *witness = capability_witness(&t->needed, cause);
    const char *name = name_of(t, cause);
    if (cause != avoided)
        name = arena_printf(&m->arena, "%s and so %s", name, name_of(t, avoided));
    if (!witness) {
        IR_EACH(inst, &m->sections[IR_CAPABILITIES])
            witness = ir_capability(inst) == cause ? inst : witness;
        ir_error(m, DIAG_ILLEGAL, witness,
                 "the module declares %s, which --avoid forbids and no pass can prove unused", name);
        diag_hint(m->diag, "compile the shader without it, or take %s out of --avoid", name_of(t, avoided));
        return;
    }
    ir_error(m, DIAG_ILLEGAL, witness, "this instruction needs %s, which --avoid forbids", name);
    const ir_inst *user = user_of_type(m, witness);
    if (user)
        ir_error_note(m, user, "the type is used here");
    diag_hint(m->diag, "rewrite the shader without it, or take %s out of --avoid", name_of(t, avoided));
}

/* The addressing model alone would keep its capability. */
static void trim_addressing_model(ir_module *m)
{
    if (ir_addressing_model(m) != SpvAddressingModelPhysicalStorageBuffer64)
        return;
    IR_EACH(global, &m->sections[IR_GLOBALS])
        if (ir_storage_of(m, global->id) == SpvStorageClassPhysicalStorageBuffer)
            return;
    ir_set_operand(m, m->sections[IR_MEMORY_MODEL].first, IR_DECLARED_ADDRESSING, SpvAddressingModelLogical);
}

static void trim(pass_context *c)
{
    ir_module *m = c->m;
    trimmer t = {
        .m = m, .settings = c->settings, .arena = &c->arena, .kind = grammar_find_kind("Capability")};
    trim_addressing_model(m);
    list_capabilities(&t);
    t.needed = required_capabilities_of(m, t.arena, c->settings);
    if (first_avoided(&t) != SpvCapabilityMax) {
        remove_unused_types(m);
        t.needed = required_capabilities_of(m, t.arena, c->settings);
    }
    if (first_avoided(&t) != SpvCapabilityMax) {
        refuse(&t, first_avoided(&t));
    } else {
        trim_capabilities(&t);
        trim_extensions(&t);
        add_missing_extensions(&t);
    }
}

const pass pass_capabilities = {
    {"capabilities", NULL, "drops capabilities and extensions that nothing needs"},
    .run = trim,
};
