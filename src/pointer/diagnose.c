#include "pointer/diagnose.h"

#include "pointer/forms.h"

static const char *noun_for(const ir_module *m, ir_id value)
{
    return ir_is_handle(m, ir_type_of(m, value)) ? "handle" : "pointer";
}

/* The argument of some call that the parameter receives. */
static const ir_inst *find_argument(const ir_module *m, const ir_inst *param, const ir_inst **call)
{
    const ir_function *function = ir_function_of(param);
    IR_EACH_USE(use, m, function->def->id)
        if (use->user->op == SpvOpFunctionCall && ir_function_of(use->user) != function) {
            *call = use->user;
            return ir_def(m, use->user->ops[ir_argument_index(param)]);
        }
    return NULL;
}

static bool finish(ir_module *m, ir_id value, const char *hint)
{
    enum { MAX_NOTED_CALLS = 4 };
    const ir_inst *def = ir_def(m, value), *call = NULL;
    for (int calls = 0; def && def->id; calls++) {
        while (form_derives(m, def) || def->op == SpvOpLoad || def->op == SpvOpCompositeExtract)
            def = ir_def(m, ir_source(def));
        ir_error_note(m, def, "the %s comes from here", noun_for(m, value));
        def = def->op == SpvOpFunctionParameter && calls < MAX_NOTED_CALLS ? find_argument(m, def, &call)
                                                                           : NULL;
        if (def)
            ir_error_note(m, call, "which is passed here");
    }
    return diag_hint(m->diag, "%s", hint);
}

bool diagnose_mismatch(ir_module *m, const ir_inst *inst, ir_id value)
{
    ir_error(m, DIAG_ILLEGAL, inst,
             "what %s really is does not fit the type that this instruction takes it for",
             ir_id_text(m, value));
    return finish(m, value,
                  "pointers may differ from their types in storage class and layout, but in nothing else");
}

bool diagnose_pointer_in_memory(ir_module *m, const ir_inst *inst, ir_id value, SpvStorageClass storage)
{
    ir_error(m, DIAG_ILLEGAL, inst,
             "a logical pointer or a handle is kept in %s memory, where it has no representation",
             grammar_value_name("StorageClass", storage));
    return finish(
        m, value,
        "keep an index there, or a PhysicalStorageBuffer pointer, or use a local or Private variable");
}

bool diagnose_opaque(ir_module *m, const ir_inst *inst, ir_id value, const char *how)
{
    ir_error(m, DIAG_ILLEGAL, inst, "a %s is %s, but it does not come from a variable of this module",
             noun_for(m, value), how);
    return finish(m, value, "use it directly, in the function that makes or receives it");
}

bool diagnose_step(ir_module *m, const ir_inst *chain, bool is_element)
{
    ir_error(m, DIAG_ILLEGAL, chain, "without variable pointers, a pointer cannot step %s",
             is_element ? "by part of an element" : "from something that is not an element of an array");
    return finish(m, ir_base(chain),
                  "index the array that holds the objects, or keep the VariablePointers capability");
}

bool diagnose_too_many_leaves(ir_module *m, const ir_inst *inst, const char *noun)
{
    ir_error(m, DIAG_LIMIT, inst, "this %s holds more than the limit of %d pointers and handles", noun,
             POLICY_MAX_LEAVES);
    return diag_hint(m->diag, "keep them in arrays, whose elements count once");
}

bool diagnose_frozen_length(ir_module *m, const ir_inst *inst, uint32_t length)
{
    ir_error(m, DIAG_ILLEGAL, inst,
             "specialization leaves this array %u elements, which does not suit this use", length);
    return diag_hint(
        m->diag, "choose values for --spec-const, or defaults, that give it the length it was written for");
}

bool diagnose(ir_module *m, pointer_fault fault, const ir_inst *inst, ir_id value)
{
    static const struct {
        const char *before, *after, *hint;
    } faults[] = {
        [FAULT_RECURSION] = {"a", "that the target cannot pass goes round a recursion",
                             "write the recursion as a loop, or pass an index in place of the pointer"},
        [FAULT_IMPORT] = {"an imported function takes or returns a", "that the target cannot pass",
                          "link the module first, or pass a whole local variable"},
        [FAULT_NEVER_SET] = {"this access goes through a", "that can never have been set",
                             "assign a resource or a variable to it before this use"},
        [FAULT_READ_ONLY] = {"this writes through a", "that always points to read-only memory",
                             "copy the object to a local variable, and pass that"},
    };
    ir_error(m, DIAG_ILLEGAL, inst, "%s %s %s", faults[fault].before, noun_for(m, value),
             faults[fault].after);
    return finish(m, value, faults[fault].hint);
}
