/* -O, exhaustive inlining and stripping. docs/optimizer.md describes them. */
#ifndef SPVL_OPT_OPT_H
#define SPVL_OPT_OPT_H

#include "ir/outcome.h"
#include "target/settings.h"

/* Does what `settings->optimize` and `settings->inline_all` ask for.
 *
 * Requires:   what ir_verify and verify_flow establish.
 * Guarantees: no form that a lowering pass forbids is added, and no capability. */
ir_outcome opt_optimize(ir_module *m, const pass_settings *settings);

/* Does what `settings->strip_debug` and `settings->strip_nonsemantic` ask for. */
ir_outcome opt_strip(ir_module *m, const pass_settings *settings);

#endif
