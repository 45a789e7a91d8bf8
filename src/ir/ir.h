/* All that the layers above use of the IR. Start reading at module.h. */
#pragma once

#include "ir/access.h"
#include "ir/annotations.h"
#include "ir/discard.h"
#include "ir/error.h"
#include "ir/features.h"
#include "ir/function.h"
#include "ir/image.h"
#include "ir/kinds.h"
#include "ir/types.h"
#include "support/bits.h"
#include "support/bitset.h"
