#pragma once

#include "transform/pass.h"

/* Refuses two resources that had different bindings and now have the same. Returns false after a diagnostic.
 */
bool check_collisions(pass_context *c);
