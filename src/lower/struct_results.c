/* Turns Modf and Frexp, which return a second result through a pointer, into their struct forms.
 *
 *   Before:  %r = Modf %x %p     After:  %pair = ModfStruct %x
 *                                        OpStore %p (%pair.1)
 *                                        %r = %pair.0
 *
 * Requires:   nothing.
 * Guarantees: no Modf or Frexp of GLSL.std.450 takes a typed pointer.
 * Leaves:     those through an untyped pointer, which does not say what type to store. */
#include "transform/pass.h"

static bool use_struct_form(ir_module *m, ir_inst *inst)
{
    if (inst->op != SpvOpExtInst || !ir_is_indirect_access(m, inst))
        return false;
    ir_expand_access(m, inst);
    return true;
}

const pass pass_struct_results = {
    {"struct-results", NULL, "turns Modf and Frexp into ModfStruct and FrexpStruct"},
    .selection = PASS_ON_REQUEST,
    .rewrite = use_struct_form,
};
