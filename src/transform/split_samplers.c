#include "transform/split_samplers.h"

#include "analysis/pointer_uses.h"
#include "transform/dead_code.h"
#include "transform/descriptors.h"
#include "transform/edits.h"

static void split_load(pass_context *c, ir_inst *load, split_sampler parts)
{
    ir_module *m = c->m;
    ir_builder b = ir_before(m, load);
    ir_id image = load_same_element(&b, load, parts.image);
    ir_inst_vec users = ir_users(m, &c->scratch, load->id);
    VEC_EACH(i, &users)
        if (users.items[i]->op == SpvOpImage)
            replace_value(m, users.items[i], image);
    if (!parts.sampler || !ir_is_needed(m, load->id))
        ir_discard(m, load);
    else
        ir_rewrite(m, load, SpvOpSampledImage, load->type,
                   WORDS(image, load_same_element(&b, load, parts.sampler)));
}

split_sampler split_combined_sampler(pass_context *c, ir_inst *variable)
{
    ir_module *m = c->m;
    ir_id type = ir_pointee(m, variable->type),
          image = ir_element_type(ir_def(m, ir_without_arrays(m, type)));
    split_sampler parts = {add_descriptor_like(m, variable, with_element(m, type, image), "_image"), 0};
    if (ir_image_of(m, image).dim != SpvDimBuffer)
        parts.sampler = add_descriptor_like(
            m, variable, with_element(m, type, ir_intern(m, SpvOpTypeSampler, 0, NULL, 0)), "_sampler");

    pointer_uses derived = pointer_uses_of(m, &c->scratch, variable, false);
    VEC_EACH(i, &derived.uses) {
        ir_inst *user = derived.uses.items[i].user;
        if (user->op == SpvOpLoad && ir_is_handle(m, user->type)) {
            split_load(c, user, parts);
        } else if (user->op != SpvOpEntryPoint) {
            ir_error(m, DIAG_ILLEGAL, user,
                     "a combined image sampler that is used in this way cannot be split");
            return parts;
        }
    }
    remove_unused_pointers(m, &derived);
    ir_discard(m, variable);
    m->rewrites++;
    return parts;
}
