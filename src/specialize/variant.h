/* Cuts one variant from a module: the words of what can still run once some specialization constants are
 * known. The time follows the variant's size, and not the module's. */
#pragma once

#include "specialize/source.h"
#include "target/settings.h"

/* The constants are still to be frozen, and a decided branch is still there: its condition is a constant, and
 * a target that cannot run is an empty block. Ids are numbered anew. */
word_span cut_variant(const variant_source *source, arena *a, const spec_value_vec *values);
