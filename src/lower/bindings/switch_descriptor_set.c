/* Moves the resources of one descriptor set to another. Their binding numbers stay. */
#include "analysis/host_changes.h"
#include "transform/pass.h"

static bool parse_sets(const char *value, uint32_t *from, uint32_t *to)
{
    return value && parse_u32(value, ':', from) && parse_u32(strchr(value, ':') + 1, 0, to);
}

static const char *check_sets(const char *value)
{
    uint32_t from, to;
    return parse_sets(value, &from, &to) ? NULL : "two set numbers, such as 0:1";
}

static void switch_set(pass_context *c)
{
    uint32_t from, to;
    if (!parse_sets(c->run->value, &from, &to) || from == to)
        return;
    IR_EACH(annotation, &c->m->sections[IR_DECORATIONS])
        if (annotation->op == SpvOpDecorate && ir_decoration_in(annotation) == SpvDecorationDescriptorSet &&
            ir_decoration_value(annotation) == from) {
            set_resource_origin(c->m, ir_annotated(annotation),
                                origin_of_resource(c->m, ir_annotated(annotation)));
            ir_set_operand(c->m, annotation, IR_DECORATION_VALUE, to);
            c->m->rewrites++;
        }
}

static const pass_option flag = {
    {"switch-descriptorset", "FROM:TO", "move the resources of one descriptor set to another"},
    check_sets,
    .role = OPTION_RUNS_IN_ORDER};

const pass pass_switch_descriptorset = {
    {"switch-descriptorset", NULL, "moves the resources of one descriptor set to another"},
    .selection = PASS_ON_REQUEST,
    PASS_OPTIONS(&flag),
    .run = switch_set,
};
