/* Replaces a pointer to one vector component with accesses to the whole vector.
 *
 *   Before:  %p = OpAccessChain %v %i     After:  %old = OpLoad %v
 *            OpStore %p %x                        %new = OpVectorInsertDynamic %old %x %i
 *                                                 OpStore %v %new
 *
 * Requires:   nothing.
 * Guarantees: no Function or Private pointer addresses a vector component, and in a shader every other such
 *             logical pointer is used in the function that forms it.
 * Leaves:     other memory, unless --vector-element=all, since storing the whole vector would race with
 *             stores to the other components; atomic and volatile accesses; physical pointers that escape,
 *             or whose index may run past the vector; and 8- or 16-bit components that the module may only
 * load and store. */
#ifndef SPVL_LOWER_VECTOR_ELEMENT_H
#define SPVL_LOWER_VECTOR_ELEMENT_H

#include "ir/outcome.h"
#include "target/settings.h"

ir_outcome lower_vector_element(ir_module *m, const pass_settings *settings);

#endif
