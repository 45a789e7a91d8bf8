/* Whether the device's own conversion to f16 rounds as the manual promises: to nearest even, with subnormals.
 * It does under two execution modes, which the module may have or --allow may permit. */
#include "lower/coopvec/numbers.h"

typedef struct {
    SpvExecutionMode mode, opposite;
    SpvCapability capability;
} float_control;

static const float_control needed[] = {
    {SpvExecutionModeRoundingModeRTE, SpvExecutionModeRoundingModeRTZ, SpvCapabilityRoundingModeRTE},
    {SpvExecutionModeDenormPreserve, SpvExecutionModeDenormFlushToZero, SpvCapabilityDenormPreserve},
};

static bool has_mode_for_f16(const ir_module *m, ir_id function, SpvExecutionMode mode)
{
    IR_EACH_USE(use, m, function)
        if (use->user->op == SpvOpExecutionMode && ir_execution_mode(use->user) == mode &&
            use->user->ops[use->user->count - 1] == 16)
            return true;
    return false;
}

/* A device need not have a mode for f16 because it has it for f32, nor let the two widths differ. */
static bool can_have(lowering *c, const float_control *control)
{
    bool all_have = true;
    IR_EACH(entry_point, &c->m->sections[IR_ENTRY_POINTS])
        all_have &= has_mode_for_f16(c->m, ir_entry_function(entry_point), control->mode);
    return all_have || (target_allows(c->settings, control->capability) &&
                        !target_avoids(c->settings, control->capability) &&
                        !ir_has_execution_mode(c->m, control->opposite));
}

static void declare(ir_module *m, const float_control *control)
{
    ir_add_capability(m, control->capability);
    IR_EACH(entry_point, &m->sections[IR_ENTRY_POINTS]) {
        ir_id function = ir_entry_function(entry_point);
        if (!has_mode_for_f16(m, function, control->mode))
            ir_insert(m, &m->sections[IR_EXECUTION_MODES], NULL, SpvOpExecutionMode, 0, 0,
                      WORDS(function, control->mode, 16));
    }
}

bool cv_enable_device_rounding(lowering *c)
{
    if (c->coopvec->rounding != ROUNDING_UNDECIDED)
        return c->coopvec->rounding == ROUNDING_BY_DEVICE;
    c->coopvec->rounding = ROUNDING_IN_SOFTWARE;
    if (!c->m->sections[IR_ENTRY_POINTS].first || !target_may_use(c->m, c->settings, SpvCapabilityFloat16) ||
        !can_have(c, &needed[0]) || !can_have(c, &needed[1]))
        return false;
    ir_add_capability(c->m, SpvCapabilityFloat16);
    for (uint32_t i = 0; i < COUNT_OF(needed); i++)
        declare(c->m, &needed[i]);
    c->coopvec->rounding = ROUNDING_BY_DEVICE;
    return true;
}
