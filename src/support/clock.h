/* The time, for reports. */
#pragma once

#include "platform/runtime.h"
