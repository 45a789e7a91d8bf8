/* Turns the loads and stores through one texel pointer into image reads and writes. */
#include "analysis/origin.h"
#include "lower/image/steps.h"
#include "transform/dead_code.h"

typedef struct {
    ir_module *m;
    const pass_settings *settings;
    ir_inst *pointer; /* The OpImageTexelPointer. */
    ir_id pointee;
    ir_image image;
    ir_id variable;
    bool non_uniform;
} texel;

static bool refuse(const texel *t, const ir_inst *user, const char *what, const char *hint)
{
    ir_error(t->m, DIAG_ILLEGAL, user, "%s", what);
    ir_error_note(t->m, t->pointer, "the texel pointer is formed here");
    return diag_hint(t->m->diag, "%s", hint);
}

static bool require_unformatted(const texel *t, const ir_inst *user, bool is_read)
{
    SpvCapability capability =
        is_read ? SpvCapabilityStorageImageReadWithoutFormat : SpvCapabilityStorageImageWriteWithoutFormat;
    if (t->image.format != SpvImageFormatUnknown || ir_is_kernel(t->m))
        return true;
    /* The webgpu profile gives the image a format later, or asks for one. */
    if (t->settings->is_webgpu || target_may_use(t->m, t->settings, capability)) {
        ir_add_capability(t->m, capability);
        return true;
    }
    const char *name = grammar_value_name("Capability", capability);
    const char *access = !is_read ? "this store"
                         : user->op == SpvOpLoad
                             ? "this load"
                             : "this store must read the texel to keep its other channels, which";
    arena *a = &t->m->arena;
    const char *what = arena_printf(a, "%s needs %s, as the image has no format", access, name);
    if (target_avoids(t->settings, capability))
        return refuse(t, user, what, "declare the image's format, since --avoid forbids that capability");
    return refuse(t, user, what, arena_printf(a, "declare the image's format, or add --allow=%s", name));
}

/* Writes the image operands that say what `access` says, and returns how many words they take. */
static uint32_t image_operands(const texel *t, const ir_access *access, uint32_t words[3])
{
    uint32_t mask = 0, count = 1;
    if (t->image.multisampled) {
        mask |= SpvImageOperandsSampleMask;
        words[count++] = ir_texel_sample(t->pointer);
    }
    if (access->available || access->visible) {
        mask |=
            access->available ? SpvImageOperandsMakeTexelAvailableMask : SpvImageOperandsMakeTexelVisibleMask;
        words[count++] = access->available ? access->available : access->visible;
    }
    if (access->mask & SpvMemoryAccessNonPrivatePointerMask)
        mask |= SpvImageOperandsNonPrivateTexelMask;
    if (access->mask & SpvMemoryAccessNontemporalMask && t->m->version >= SPIRV_VERSION(1, 6))
        mask |= SpvImageOperandsNontemporalMask;
    if (access->mask & SpvMemoryAccessVolatileMask && ir_memory_model(t->m) == SpvMemoryModelVulkan)
        mask |= SpvImageOperandsVolatileTexelMask;
    else if (access->mask & SpvMemoryAccessVolatileMask)
        ir_decorate(t->m, t->variable, SpvDecorationVolatile, NULL, 0);
    words[0] = mask;
    return mask ? count : 0;
}

/* The image must be loaded in the block that uses it. */
static ir_id load_image(const texel *t, ir_builder *b)
{
    SpvCapability capabilities[3];
    uint32_t count = ir_storage_image_capabilities(&t->image, capabilities);
    /* The image's own type asks these of the device already. */
    for (uint32_t i = 0; i < count; i++)
        ir_add_capability(t->m, capabilities[i]);
    ir_id image = ir_load(b, ir_accessed_image(t->pointer));
    if (t->non_uniform)
        ir_decorate(t->m, image, SpvDecorationNonUniform, NULL, 0);
    return image;
}

/* Between the image's Sampled Type and what the pointer says that it is: another signedness, or width. */
static ir_id convert_channels(ir_builder *b, ir_id value, ir_id scalar)
{
    ir_module *m = b->m;
    ir_id from = ir_scalar_type(m, ir_type_of(m, value));
    if (from == scalar)
        return value;
    ir_id type = ir_type_vector(m, scalar, ir_component_count(m, ir_type_of(m, value)));
    if (ir_width(m, from) == ir_width(m, scalar))
        return IR_EMIT(b, SpvOpBitcast, type, value);
    if (ir_op_of(m, scalar) == SpvOpTypeFloat)
        return IR_EMIT(b, SpvOpFConvert, type, value);
    return IR_EMIT(b, ir_signedness(ir_def(m, scalar)) ? SpvOpSConvert : SpvOpUConvert, type, value);
}

static ir_id read_texel(const texel *t, ir_builder *b, ir_id image, const ir_access *access)
{
    uint32_t ops[5] = {image, ir_coordinate(t->pointer)};
    uint32_t count = 2 + image_operands(t, access, ops + 2);
    ir_undecorate(t->m, t->variable, SpvDecorationNonReadable);
    return ir_emit(b, SpvOpImageRead, texel_type_for(t->m, t->image.sampled_type), ops, count);
}

/* `channel` is the id of an index, or 0 for an access to the pointer's whole pointee. */
static void lower_load(const texel *t, ir_inst *load, ir_id channel)
{
    if (!require_unformatted(t, load, true))
        return;
    ir_module *m = t->m;
    ir_builder b = ir_before_like(m, load, load->id);
    ir_access access = ir_access_of(load);
    ir_id value = read_texel(t, &b, load_image(t, &b), &access);
    ir_id scalar = t->image.sampled_type;
    uint32_t index = 0;
    if (!channel)
        value = texel_first_channels(&b, value, ir_type_vector(m, scalar, ir_component_count(m, t->pointee)));
    else if (ir_const_u32_value(m, channel, &index) && index < 4)
        value = IR_EMIT(&b, SpvOpCompositeExtract, scalar, value, index);
    else
        value = IR_EMIT(&b, SpvOpVectorExtractDynamic, scalar, value, channel);
    ir_supersede(m, load, convert_channels(&b, value, ir_scalar_type(m, t->pointee)));
}

static ir_id insert_channels(ir_builder *b, ir_id old, ir_id value, ir_id channel)
{
    ir_id type = ir_type_of(b->m, old);
    uint32_t count = ir_component_count(b->m, ir_type_of(b->m, value)), index = 0;
    if (count > 1) /* The old channels are 0 to 3, and the new ones follow. */
        return IR_EMIT(b, SpvOpVectorShuffle, type, old, value, 4, 5, count > 2 ? 6 : 2, 3);
    if (!channel || (ir_const_u32_value(b->m, channel, &index) && index < 4))
        return IR_EMIT(b, SpvOpCompositeInsert, type, value, old, index);
    return IR_EMIT(b, SpvOpVectorInsertDynamic, type, old, value, channel);
}

static bool is_first_channel(const ir_module *m, ir_id channel)
{
    uint32_t index = 0;
    return !channel || (ir_const_u32_value(m, channel, &index) && index == 0);
}

static void lower_store(const texel *t, ir_inst *store, ir_id channel)
{
    ir_module *m = t->m;
    uint32_t stored = channel ? 1 : ir_component_count(m, t->pointee);
    bool is_whole = is_first_channel(m, channel) && stored >= ir_format_channels(t->image.format);
    if ((!is_whole && !require_unformatted(t, store, true)) || !require_unformatted(t, store, false))
        return;
    ir_builder b = ir_before_like(m, store, t->variable);
    ir_access access = ir_access_of(store), read = ir_access_before_store(access);
    ir_id image = load_image(t, &b);
    ir_id value = convert_channels(&b, ir_stored_value(store), t->image.sampled_type);
    value = is_whole ? texel_pad(&b, value)
                     : insert_channels(&b, read_texel(t, &b, image, &read), value, channel);
    uint32_t ops[6] = {image, ir_coordinate(t->pointer), value};
    ir_emit(&b, SpvOpImageWrite, 0, ops, 3 + image_operands(t, &access, ops + 3));
    ir_remove(m, store);
}

/* An atomic on the one channel of a texel that was given a vector's type gets a pointer of its own. */
static void narrow_atomic(const texel *t, ir_inst *atomic, ir_id channel)
{
    if (!is_first_channel(t->m, channel) || ir_format_channels(t->image.format) != 1) {
        refuse(t, atomic, "an atomic operation on one channel of a texel has no legal form",
               "give the image a format with one channel, such as R32ui");
        return;
    }
    ir_builder b = ir_before(t->m, atomic);
    ir_id type = ir_type_pointer(t->m, SpvStorageClassImage, t->image.sampled_type);
    ir_id pointer = ir_emit(&b, SpvOpImageTexelPointer, type, t->pointer->ops, t->pointer->count);
    ir_copy_decorations(t->m, t->pointer->id, pointer);
    ir_set_operand(t->m, atomic, IR_POINTER, pointer);
}

static bool check_plain_access(const texel *t, const pointer_use *use, ir_id channel)
{
    ir_module *m = t->m;
    if (!is_load_or_store(use))
        return refuse(t, use->user, "this instruction cannot take a texel pointer",
                      "use only loads, stores and atomics on it");
    if (!t->image.may_be_storage)
        return refuse(t, use->user,
                      "this access goes through a texel pointer into something other than a storage image",
                      "declare a storage image, whose Sampled operand is 2");
    ir_id scalar = ir_scalar_type(m, t->pointee);
    ir_id value = use->user->op == SpvOpLoad ? use->user->type : ir_type_of(m, ir_stored_value(use->user));
    if (!ir_width(m, scalar) || ir_component_count(m, t->pointee) > 4 ||
        value != (channel ? scalar : t->pointee) || ir_op_of(m, scalar) != ir_op_of(m, t->image.sampled_type))
        return refuse(t, use->user, "the type of this access is not that of the image's texels",
                      "access one to four channels of the image's Sampled Type");
    return true;
}

static void lower_use(texel *t, arena *a, const pointer_use *use, bool image_is_non_uniform)
{
    pointer_origin origin = origin_of(t->m, a, use->pointer);
    ir_id channel = origin.path.count ? origin.path.items[0] : 0;
    bool is_atomic = ir_class(use->user) == GRAMMAR_CLASS_ATOMIC;
    t->non_uniform = image_is_non_uniform || origin.non_uniform;
    if (is_atomic && !channel)
        return;
    if (is_atomic)
        narrow_atomic(t, use->user, channel);
    else if (!check_plain_access(t, use, channel))
        return;
    else if (use->user->op == SpvOpLoad)
        lower_load(t, use->user, channel);
    else
        lower_store(t, use->user, channel);
    t->m->rewrites++;
}

void image_lower_texel_pointer(ir_module *m, const pass_settings *settings, arena *a, ir_inst *pointer)
{
    pointer_origin origin = origin_of(m, a, ir_accessed_image(pointer));
    bool non_uniform = origin.non_uniform || ir_find_decoration(m, pointer->id, SpvDecorationNonUniform);
    ir_image image = ir_image_of(m, ir_pointee_of(m, ir_accessed_image(pointer)));
    texel t = {m, settings, pointer, ir_pointee(m, pointer->type), image, origin.root->id, false};
    m->rewrites += image_make_coordinate_integer(m, pointer);

    pointer_uses derived = pointer_uses_of(m, a, pointer, false);
    VEC_EACH(i, &derived.uses) {
        ir_inst *user = derived.uses.items[i].user;
        if (!ir_is_removed(user) && ir_is_indirect_access(m, user))
            ir_expand_access(m, user);
    }
    derived = pointer_uses_of(m, a, pointer, false);
    for (uint32_t i = 0; i < derived.uses.count && !ir_failed(m); i++)
        lower_use(&t, a, &derived.uses.items[i], non_uniform);
    /* Vulkan requires an atomic format of every texel pointer, used or not. */
    remove_unused_pointers(m, &derived);
}
