/* --strip-debug deletes names, source text and positions, and debug information. --strip-nonsemantic deletes
 * the NonSemantic instruction sets, and the decorations that only HLSL reflection reads. */

#include "transform/pass.h"

static const pass_option debug_flag = {
    {"strip-debug", NULL, "remove names, source text and line information"}, .role = OPTION_RUNS_IN_PLACE};
static const pass_option nonsemantic_flag = {
    {"strip-nonsemantic", NULL, "remove non-semantic instructions and decorations"},
    .role = OPTION_RUNS_IN_PLACE};

static const pass_option reflect_flag = {{"strip-reflect", NULL, "the same as --strip-nonsemantic"},
                                         .role = OPTION_RUNS_IN_PLACE};

typedef struct {
    bool debug, nonsemantic;
} stripped;

static bool is_stripped(const ir_module *m, stripped what, const ir_inst *inst)
{
    if (what.debug && ir_is_debug(m, inst))
        return true;
    ir_ext_set set = ir_ext_set_of(m, inst);
    return what.nonsemantic && (set == IR_SET_SHADER_DEBUG || set == IR_SET_NON_SEMANTIC);
}

static void strip_instructions(ir_module *m, stripped what)
{
    IR_EACH_LIST(list, m)
        IR_EACH_SAFE(inst, list)
            if (is_stripped(m, what, inst))
                ir_remove(m, inst);
}

/* A string stays while something uses it, as the format of a DebugPrintf does. */
static void strip_text(ir_module *m)
{
    static const ir_section sections[] = {IR_NAMES, IR_PROCESSES, IR_SOURCES};
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        IR_EACH_SAFE(inst, &m->sections[sections[i]])
            if (inst->op != SpvOpString)
                ir_remove(m, inst);
    IR_EACH_SAFE(string, &m->sections[IR_SOURCES])
        if (!ir_first_use(m, string->id))
            ir_remove(m, string);
}

static void strip_reflection(ir_module *m)
{
    bool needs_strings = false;
    IR_EACH_SAFE(annotation, &m->sections[IR_DECORATIONS]) {
        SpvDecoration decoration = ir_decoration_in(annotation);
        if (decoration == SpvDecorationUserSemantic || decoration == SpvDecorationUserTypeGOOGLE ||
            decoration == SpvDecorationCounterBuffer)
            ir_remove(m, annotation);
        else
            needs_strings |=
                annotation->op == SpvOpDecorateString || annotation->op == SpvOpMemberDecorateString;
    }
    ir_remove_extension(m, "SPV_GOOGLE_user_type");
    if (!needs_strings) {
        ir_remove_extension(m, "SPV_GOOGLE_hlsl_functionality1");
        ir_remove_extension(m, "SPV_GOOGLE_decorate_string");
    }
}

static void strip_imports(ir_module *m, stripped what)
{
    bool has_non_semantic = false;
    IR_EACH_SAFE(import, &m->sections[IR_IMPORTS]) {
        uint32_t ops[] = {import->id, 0};
        if (is_stripped(m, what, &(ir_inst){.op = SpvOpExtInst, .ops = ops, .count = 2}))
            ir_remove(m, import);
        else
            has_non_semantic |= starts_with(ir_string(import, 0), "NonSemantic.");
    }
    if (!has_non_semantic) {
        ir_remove_extension(m, "SPV_KHR_non_semantic_info");
        ir_remove_extension(m, "SPV_KHR_relaxed_extended_instruction");
    }
}

/* Where it is selected by its name, it does what both flags do. */
static void strip(pass_context *c)
{
    ir_module *m = c->m;
    stripped what = {pass_given(c, &debug_flag),
                     pass_given(c, &nonsemantic_flag) || pass_given(c, &reflect_flag)};
    if (!what.debug && !what.nonsemantic)
        what = (stripped){true, true};
    uint64_t edits = m->edits;
    strip_instructions(m, what);
    if (what.debug)
        strip_text(m);
    if (what.nonsemantic)
        strip_reflection(m);
    strip_imports(m, what);
    m->rewrites += m->edits - edits;
}

const pass pass_strip = {
    {"strip", NULL, "removes debug or non-semantic information"},
    .selection = PASS_ON_REQUEST,
    PASS_OPTIONS(&debug_flag, &nonsemantic_flag, &reflect_flag),
    .run = strip,
};
