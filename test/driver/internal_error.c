/* An instruction that we make wrongly is reported as our fault, and not as the input's. */
#include "ir/edit.h"

#include <assert.h>
#include <string.h>

static void make_a_type_without_its_operands(void *context)
{
    arena a = arena_make(context);
    diag d = {.arena = &a};
    ir_module *m = ir_module_create(context, &d, 100);
    ir_insert(m, &m->sections[IR_GLOBALS], NULL, SpvOpTypeInt, 0, ir_new_id(m), WORDS(32));
    assert(d.failed && d.kind == DIAG_INTERNAL);
    assert(strstr(d.hint, "bug in spv-legalize") && strstr(d.hint, "with the input module"));
}

int main(void)
{
    pool p = pool_make(1 << 26);
    assert(pool_run(&p, make_a_type_without_its_operands, &p) == POOL_OK);
    pool_destroy(&p);
    return 0;
}
