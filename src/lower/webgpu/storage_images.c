/* States the format and the access of each storage image, which are part of its type in WGSL.
 *
 *   Before:  uniform image2D out;      After:  layout(rgba8) writeonly uniform image2D out;
 *
 * The format comes from --storage-image-format, and the access from what the code does. A cube becomes an
 * array of its faces, which has the same coordinates. */
#include "analysis/host_changes.h"
#include "analysis/image_uses.h"
#include "analysis/resources.h"
#include "lower/webgpu/webgpu.h"
#include "target/formats.h"
#include "transform/retype.h"

typedef struct {
    bool is_for_one;
    uint32_t set, binding;
    const texel_format *format; /* NULL if the text is malformed. */
} format_choice;

static format_choice parse_choice(const char *value)
{
    format_choice choice = {.is_for_one = strchr(value, '=')};
    if (!choice.is_for_one || parse_binding(value, '=', &choice.set, &choice.binding))
        choice.format = texel_format_named(choice.is_for_one ? strchr(value, '=') + 1 : value);
    return choice;
}

static const char *check_choice(const char *value)
{
    return parse_choice(value).format ? NULL : "a format as GLSL spells it, such as rgba8 or 0:2=r32ui";
}

static const pass_option flag = {{"storage-image-format", "FORMAT",
                                  "for all storage images that have none, or as SET:BINDING=FORMAT for one"},
                                 check_choice,
                                 .role = OPTION_RUNS_IN_PLACE};

static texel_class texels_of(const ir_module *m, const ir_image *image)
{
    const ir_inst *scalar = ir_def(m, image->sampled_type);
    return scalar->op != SpvOpTypeInt ? TEXELS_FLOAT
           : ir_signedness(scalar)    ? TEXELS_SIGNED
                                      : TEXELS_UNSIGNED;
}

/* The last choice that names the image, or else the last one for all that suits its texels. */
static const texel_format *chosen_format(const pass_context *c, const resource *r, const ir_image *image)
{
    resource_origin origin = origin_of_resource(c->m, r->variable->id);
    const texel_format *own = NULL, *common = NULL;
    VEC_EACH(i, &c->settings->given) {
        if (c->settings->given.items[i].option != &flag)
            continue;
        format_choice choice = parse_choice(c->settings->given.items[i].value);
        if (choice.is_for_one && choice.set == origin.set && choice.binding == origin.binding)
            own = choice.format;
        else if (!choice.is_for_one && choice.format->texels == texels_of(c->m, image))
            common = choice.format;
    }
    return own ? own : image->format == SpvImageFormatUnknown ? common : NULL;
}

static void set_format(pass_context *c, const resource *r, const ir_image *image, const texel_format *format)
{
    static const char *const texels[] = {"floats", "signed integers", "unsigned integers"};
    ir_module *m = c->m;
    if (format->texels != texels_of(m, image) ||
        ir_width(m, image->sampled_type) != (format->webgpu_name ? 32 : 64)) {
        ir_error(m, DIAG_ILLEGAL, r->variable, "this image holds %u-bit %s, so its format cannot be %s",
                 ir_width(m, image->sampled_type), texels[texels_of(m, image)], format->glsl_name);
        diag_hint(m->diag, "check --storage-image-format");
        return;
    }
    const grammar_entry *entry = grammar_find_value(grammar_find_kind("ImageFormat"), format->format);
    ir_add_capability(m, (SpvCapability)grammar_capability(entry, 0));
    set_image_type(c, r->variable, image_type_with(m, image->type, IR_IMAGE_FORMAT, format->format));
}

static void view_faces_as_layers(pass_context *c, const resource *r, const image_uses *uses)
{
    ir_module *m = c->m;
    VEC_EACH(i, &uses->uses)
        if (uses->uses.items[i]->op == SpvOpImageQuerySize &&
            ir_component_count(m, uses->uses.items[i]->type) == 3)
            return; /* That counts cubes. */
    VEC_EACH(i, &uses->uses) {
        ir_inst *query = uses->uses.items[i];
        if (query->op != SpvOpImageQuerySize)
            continue;
        ir_builder b = ir_before(m, query);
        ir_id size = IR_EMIT(&b, SpvOpImageQuerySize, ir_type_vector(m, ir_scalar_type(m, query->type), 3),
                             ir_accessed_image(query));
        ir_id width = ir_extract(&b, size, WORDS(0)), height = ir_extract(&b, size, WORDS(1));
        ir_rewrite(m, query, SpvOpCompositeConstruct, query->type, WORDS(width, height));
    }
    ir_id cube = ir_without_arrays(m, ir_pointee(m, r->variable->type));
    ir_id flat = image_type_with(m, cube, IR_IMAGE_DIM, SpvDim2D);
    ir_mark_maybe_dead(m, flat);
    set_image_type(c, r->variable, image_type_with(m, flat, IR_IMAGE_ARRAYED, 1));
}

static void state_access(ir_module *m, ir_id variable, const image_uses *uses)
{
    bool is_read_only =
        !uses->writes && (uses->reads || ir_find_decoration(m, variable, SpvDecorationNonWritable));
    if (is_read_only)
        ir_decorate(m, variable, SpvDecorationNonWritable, NULL, 0);
    if (is_read_only || uses->reads)
        ir_undecorate(m, variable, SpvDecorationNonReadable);
    else
        ir_decorate(m, variable, SpvDecorationNonReadable, NULL, 0);
}

static void describe_storage_images(pass_context *c)
{
    ir_module *m = c->m;
    resource_vec resources = resources_of(m, &c->arena);
    bool has_any = false;
    VEC_EACH(i, &resources) {
        const resource *r = &resources.items[i];
        ir_image image = ir_image_of(m, r->element);
        if (!image.may_be_storage || ir_failed(m) || (!has_any && !name_variables(c)))
            continue;
        has_any = true;
        const texel_format *format = chosen_format(c, r, &image);
        if (format && format->format != image.format)
            set_format(c, r, &image, format);
        image_uses uses = image_uses_of(m, &c->scratch, r->variable->id);
        state_access(m, r->variable->id, &uses);
        if (!c->settings->is_webgpu)
            continue;
        if (image.dim == SpvDimCube)
            view_faces_as_layers(c, r, &uses);
        ir_id type = ir_without_arrays(m, ir_pointee(m, r->variable->type));
        if (ir_image_depth(ir_def(m, type)))
            set_image_type(c, r->variable, image_type_with(m, type, IR_IMAGE_DEPTH, 0));
    }
}

const pass pass_storage_images = {
    {"storage-images", NULL, "states the format and the access of each storage image"},
    .selection = PASS_ON_REQUEST,
    PASS_OPTIONS(&flag),
    .applies = is_shader,
    .run = describe_storage_images,
};
