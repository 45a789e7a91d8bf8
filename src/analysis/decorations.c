#include "analysis/decorations.h"

static unsigned kinds_of(const ir_inst *annotation)
{
    switch (ir_decoration_in(annotation)) {
    case SpvDecorationRelaxedPrecision:
        return DECOR_RELAXED;
    case SpvDecorationNoContraction:
        return DECOR_NO_CONTRACTION;
    case SpvDecorationNonUniform:
        return DECOR_NON_UNIFORM;
    case SpvDecorationNoSignedWrap:
    case SpvDecorationNoUnsignedWrap:
        return DECOR_NO_WRAP;
    case SpvDecorationCoherent:
        return DECOR_COHERENT;
    case SpvDecorationVolatile:
        return DECOR_COHERENT | DECOR_VOLATILE;
    default:
        return DECOR_OTHER;
    }
}

unsigned decorations_of(const ir_module *m, ir_id id)
{
    unsigned set = 0;
    IR_EACH_ANNOTATION(use, m, id)
        if (use->user->op != SpvOpName && use->user->op != SpvOpMemberName)
            set |= kinds_of(use->user);
    return set;
}
