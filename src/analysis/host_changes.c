#include "analysis/host_changes.h"

host_changes *host_changes_of(ir_module *m)
{
    if (!m->host_changes)
        m->host_changes = ARENA_NEW(&m->arena, host_changes);
    return m->host_changes;
}

resource_origin origin_of_resource(ir_module *m, ir_id variable)
{
    const host_changes *changes = host_changes_of(m);
    uint32_t index = map_get(&changes->origin_of, variable);
    if (index)
        return changes->origins.items[index - 1];
    resource_origin origin = {0};
    origin.has_binding = ir_decoration_literal(m, variable, SpvDecorationBinding, &origin.binding);
    ir_decoration_literal(m, variable, SpvDecorationDescriptorSet, &origin.set);
    origin.is_input_attachment =
        ir_decoration_literal(m, variable, SpvDecorationInputAttachmentIndex, &origin.attachment_index);
    return origin;
}

void set_resource_origin(ir_module *m, ir_id variable, resource_origin origin)
{
    host_changes *changes = host_changes_of(m);
    VEC_PUSH(&m->arena, &changes->origins, origin);
    map_put(&m->arena, &changes->origin_of, variable, changes->origins.count);
}
