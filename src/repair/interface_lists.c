/* Makes each entry point list the globals that its version wants listed, once each. Listing one that is not
 * used is legal, and stays. */
#include "transform/interface.h"

const pass pass_interface_lists = {
    {"interface-lists", NULL, "lists in each entry point the globals that it uses"},
    .run = interface_relist,
};
