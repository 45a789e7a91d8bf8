#include "lower/lifetime/repair.h"

#include "analysis/sizes.h"

bool may_hold_markers(const ir_module *m)
{
    return ir_is_kernel(m) && ir_is_physical(m);
}

static bool is_cast(const ir_inst *inst)
{
    return inst->op == SpvOpBitcast || inst->op == SpvOpCopyObject || inst->op == SpvOpPtrCastToGeneric ||
           inst->op == SpvOpGenericCastToPtr || inst->op == SpvOpGenericCastToPtrExplicit;
}

/* The pointer that `pointer` was made from, or NULL. */
static ir_inst *base_of(const ir_module *m, const ir_inst *pointer)
{
    if (!is_cast(pointer) && !ir_is_access_chain(pointer) && !ir_is_ptr_access_chain(pointer))
        return NULL;
    ir_inst *base = ir_def(m, ir_source(pointer));
    return ir_is_pointer(m, base->type) ? base : NULL;
}

static bool keeps_address(const ir_module *m, const ir_inst *pointer)
{
    uint64_t index = 0;
    for (uint32_t i = 1; !is_cast(pointer) && i < pointer->count; i++)
        if (!ir_const_value(m, pointer->ops[i], &index) || index)
            return false;
    return true;
}

/* Front ends put a few casts under a marker. The bound keeps the search short on any input. */
enum { MAX_STEPS = 32 };

static ir_inst *root_of(const ir_module *m, ir_inst *pointer)
{
    for (int i = 0; i < MAX_STEPS && base_of(m, pointer); i++)
        pointer = base_of(m, pointer);
    return pointer;
}

static bool is_function_pointer(const ir_module *m, const ir_inst *pointer)
{
    return ir_storage_of(m, pointer->type) == SpvStorageClassFunction;
}

static bool is_legal(const ir_module *m, const ir_inst *marker, lifetime_mode mode)
{
    const ir_inst *pointer = ir_def(m, ir_pointer(marker));
    if (!may_hold_markers(m) || !is_function_pointer(m, pointer))
        return false;
    if (ir_op_of(m, ir_pointee(m, pointer->type)) == SpvOpTypeVoid)
        return mode != LIFETIME_UNDEF;
    return ir_lifetime_size(marker) == 0;
}

/* A Function pointer to an object that is just the bytes that the marker covers, or 0. A marker must never
 * grow to more than it covered, but a size past the end of a variable can only mean all of it. */
static ir_id covered_object(const ir_module *m, type_sizes *sizes, const ir_inst *marker)
{
    const ir_inst *pointer = ir_def(m, ir_pointer(marker));
    ir_id pointee = ir_pointee(m, pointer->type), found = 0;
    uint32_t size = ir_lifetime_size(marker) ? ir_lifetime_size(marker) : size_of_type(sizes, pointee);
    for (int i = 0; i < MAX_STEPS && pointer; i++) {
        ir_id type = ir_pointee(m, pointer->type);
        uint32_t own_size = size_of_type(sizes, type);
        bool fits = own_size && (own_size == size || (pointer->op == SpvOpVariable && own_size < size));
        bool is_legal_here = may_hold_markers(m) || !is_cast(pointer);
        if ((fits || (!ir_lifetime_size(marker) && type == pointee)) && is_legal_here &&
            is_function_pointer(m, pointer))
            found = pointer->id;
        const ir_inst *base = base_of(m, pointer);
        pointer = base && keeps_address(m, pointer) ? base : NULL;
    }
    return found;
}

/* An object is dead until its start marker and after its stop marker, so one cannot go without the other: a
 * marker that cannot be repaired takes all those of its variable with it, or those of its function where its
 * variable is unknown. */
void repair_markers(ir_module *m, arena *a, const ir_inst_vec *markers, lifetime_mode mode)
{
    type_sizes sizes = type_sizes_make(m, a);
    map dropped = {0};
    VEC_EACH(i, markers) {
        ir_inst *marker = markers->items[i];
        const ir_inst *root = root_of(m, ir_def(m, ir_pointer(marker)));
        bool is_local = is_function_pointer(m, root) || !ir_is_variable(root);
        if (is_local && is_legal(m, marker, mode))
            continue;
        ir_id object = is_local ? covered_object(m, &sizes, marker) : 0;
        if (!object) {
            map_put(a, &dropped, ir_is_variable(root) ? root->id : ir_function_of(marker)->def->id, 1);
        } else if (object != ir_pointer(marker) || ir_lifetime_size(marker)) {
            ir_rewrite(m, marker, marker->op, 0, WORDS(object, 0));
            m->rewrites++;
        }
    }
    VEC_EACH(i, markers) {
        ir_inst *marker = markers->items[i];
        const ir_inst *root = root_of(m, ir_def(m, ir_pointer(marker)));
        if (map_get(&dropped, root->id) || map_get(&dropped, ir_function_of(marker)->def->id)) {
            ir_remove(m, marker);
            m->rewrites++;
        }
    }
}
