#include "pointer/pointer.h"

bool pointer_localize(ir_module *m, const ir_settings *settings, unsigned demands)
{
    (void)m, (void)settings, (void)demands;
    return true;
}
