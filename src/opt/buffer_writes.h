/* Where in a function the contents of a storage buffer may change. */
#pragma once

#include "analysis/nesting.h"
#include "opt/context.h"

/* Gives each load's id an epoch, from 1. If a load dominates another of the same epoch, no buffer is written
 * between them. */
map buffer_epochs(pass_context *c, const cfg *graph, const nesting *nest);
