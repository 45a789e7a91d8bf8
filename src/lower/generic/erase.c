/* Turns the Generic pointers that remain into integers, for a target that lacks Generic.
 *
 * The integer is the address less that of the class's null. So 0 is null in every class, as in zeroed memory,
 * and local address 0 is not. It cannot be kept in a pointer of another class, since LLVM would optimize it
 * by that class's rules.
 *
 * Where all of the pointers are global, they become CrossWorkgroup pointers instead. */
#include "lower/generic/rewriter.h"
#include "transform/dead_code.h"

/* An instruction in a function, or the one in an OpSpecConstantOp. */
typedef struct {
    rewriter *r;
    ir_inst *inst;
    SpvOp op;
    const ir_id *ops;
    uint32_t count;
    ir_id integer; /* The type of an encoded pointer. */
} operation;

static SpvOp opcode_of(const ir_inst *inst)
{
    return inst->op == SpvOpSpecConstantOp ? ir_spec_opcode(inst) : inst->op;
}

static ir_id emit(const operation *o, SpvOp op, ir_id type, const ir_id *ops, uint32_t count)
{
    ir_module *m = o->r->m;
    if (o->inst->op == SpvOpSpecConstantOp)
        return ir_intern(m, SpvOpSpecConstantOp, type, (const uint32_t[]){op, ops[0], ops[count - 1]},
                         1 + count);
    ir_builder b = ir_before(m, o->inst);
    return ir_emit(&b, op, type, ops, count);
}

/* Adds or subtracts the address of the class's null. The host shares global pointers, so their null is 0. */
static ir_id apply_null(const operation *o, SpvOp op, ir_id integer, ir_id pointer_type)
{
    if (ir_storage_of(o->r->m, pointer_type) == SpvStorageClassCrossWorkgroup)
        return integer;
    ir_id null = ir_const_null(o->r->m, pointer_type);
    ir_id address = emit(o, SpvOpConvertPtrToU, o->integer, &null, 1);
    return emit(o, op, o->integer, WORDS(integer, address));
}

static ir_id resize(const operation *o, SpvOp op, ir_id type, ir_id value)
{
    ir_id own = ir_type_of(o->r->m, value);
    return (generic_is_pointer(o->r->m, own) ? o->integer : own) == type ? value
                                                                         : emit(o, op, type, &value, 1);
}

static ir_id size_of(const operation *o, ir_id type)
{
    ir_module *m = o->r->m;
    uint32_t size = size_of_type(&o->r->g->sizes, type);
    if (!size) {
        ir_error(m, DIAG_ILLEGAL, o->inst,
                 "the target has no Generic pointers, and this one of several classes steps over a type of "
                 "unknown size");
        generic_hint(o->r->g, "declare the pointer global, local or private");
    }
    return ir_const_bits(m, o->integer, size);
}

static ir_id add_scaled(const operation *o, ir_id sum, ir_id index, ir_id element)
{
    uint64_t bits;
    if (ir_const_value(o->r->m, index, &bits) && !bits)
        return sum;
    ir_id steps = resize(o, SpvOpSConvert, o->integer, index), size = size_of(o, element);
    ir_id offset = emit(o, SpvOpIMul, o->integer, WORDS(steps, size));
    return emit(o, SpvOpIAdd, o->integer, WORDS(sum, offset));
}

static ir_id follow_chain(const operation *o, bool has_element)
{
    ir_module *m = o->r->m;
    ir_id type = ir_pointee_of(m, o->ops[IR_BASE]);
    ir_id sum = has_element ? add_scaled(o, o->ops[IR_BASE], o->ops[IR_ELEMENT], type) : o->ops[IR_BASE];
    for (uint32_t i = 1 + has_element; i < o->count; i++) {
        uint32_t member = 0;
        ir_id inner = ir_indexed_type(m, type, o->ops[i]);
        if (ir_op_of(m, type) != SpvOpTypeStruct) {
            sum = add_scaled(o, sum, o->ops[i], inner);
        } else if (ir_const_u32_value(m, o->ops[i], &member) && member && size_of(o, type)) {
            ir_id offset = ir_const_bits(m, o->integer, offset_of_member(&o->r->g->sizes, type, member));
            sum = emit(o, SpvOpIAdd, o->integer, WORDS(sum, offset));
        }
        type = inner;
    }
    return sum;
}

/* The value that stands for the operation, or 0 where that works on integers as it is. */
static ir_id encode(const operation *o)
{
    ir_module *m = o->r->m;
    ir_id from = ir_type_of(m, o->ops[IR_SOURCE]);
    ir_id to = generic_is_pointer(m, o->inst->type) ? o->integer : o->inst->type;
    switch (o->op) {
    case SpvOpPtrCastToGeneric:
        if (generic_is_pointer(m, from))
            return o->ops[IR_SOURCE];
        return apply_null(o, SpvOpISub, emit(o, SpvOpConvertPtrToU, to, o->ops, 1), from);
    case SpvOpGenericCastToPtr: {
        ir_id address = apply_null(o, SpvOpIAdd, o->ops[IR_SOURCE], to);
        return emit(o, SpvOpConvertUToPtr, to, &address, 1);
    }
    case SpvOpConvertPtrToU:
    case SpvOpConvertUToPtr:
        return resize(o, SpvOpUConvert, to, o->ops[IR_SOURCE]);
    case SpvOpBitcast:
        return resize(o, SpvOpBitcast, to, o->ops[IR_SOURCE]);
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        return follow_chain(o, false);
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
        return follow_chain(o, true);
    case SpvOpPtrDiff: {
        ir_id bytes = emit(o, SpvOpISub, o->integer, o->ops, 2), size = size_of(o, ir_pointee(m, from));
        return resize(o, SpvOpSConvert, to, emit(o, SpvOpSDiv, o->integer, WORDS(bytes, size)));
    }
    default:
        return 0;
    }
}

/* A pointer's decorations, such as Alignment, do not apply to the integer that replaces it. */
static void drop_decorations(ir_module *m, ir_id id)
{
    for (const ir_use *annotation = ir_first_annotation(m, id), *next; annotation; annotation = next) {
        next = annotation->next;
        if (annotation->user->op != SpvOpName)
            ir_remove(m, annotation->user);
    }
}

/* The instructions that make a Generic pointer, or have one as their first operand. */
static ir_inst_vec find_operations(const rewriter *r)
{
    ir_inst_vec found = {0};
    IR_EACH_LIST(list, r->m)
        IR_EACH(inst, list) {
            uint32_t first = inst->op == SpvOpSpecConstantOp;
            bool takes_one =
                ir_is_id(inst, first) && generic_is_pointer(r->m, ir_type_of(r->m, inst->ops[first]));
            if (inst->id && inst->op != SpvOpFunction && (takes_one || generic_is_pointer(r->m, inst->type)))
                VEC_PUSH(r->arena, &found, inst);
        }
    return found;
}

/* Each is encoded while its operands still have their pointer types, and only then are they replaced. */
static void encode_operations(rewriter *r, const ir_inst_vec *insts, ir_id integer)
{
    ir_module *m = r->m;
    ir_inst_vec replaced = {0};
    VEC_EACH(i, insts) {
        ir_inst *inst = insts->items[i];
        uint32_t first = inst->op == SpvOpSpecConstantOp;
        operation o = {r, inst, opcode_of(inst), inst->ops + first, inst->count - first, integer};
        if (generic_is_pointer(m, inst->type))
            drop_decorations(m, inst->id);
        /* llvm-spirv cannot read an OpConstantNull of an integer type. */
        ir_id value = inst->op == SpvOpConstantNull ? ir_const_bits(m, integer, 0) : o.count ? encode(&o) : 0;
        if (value) {
            ir_rewrite(m, inst, SpvOpCopyObject, inst->type, &value, 1);
            VEC_PUSH(r->arena, &replaced, inst);
        }
    }
    VEC_EACH(i, &replaced)
        ir_replace(m, replaced.items[i], ir_source(replaced.items[i]));
}

static bool is_cast(const ir_inst *inst)
{
    return opcode_of(inst) == SpvOpPtrCastToGeneric || opcode_of(inst) == SpvOpGenericCastToPtr;
}

static bool are_all_global(const ir_module *m, const ir_inst_vec *insts)
{
    VEC_EACH(i, insts) {
        const ir_inst *inst = insts->items[i];
        if (is_cast(inst) && ir_storage_of(m, inst->type) != SpvStorageClassCrossWorkgroup &&
            ir_storage_at(m, inst->ops[inst->count - 1]) != SpvStorageClassCrossWorkgroup)
            return false;
    }
    return true;
}

static bool is_in_composite(const ir_module *m, ir_id id)
{
    IR_EACH_USE(use, m, id)
        if (use->user->op == SpvOpSpecConstantComposite)
            return true;
    return false;
}

/* Once Generic has become CrossWorkgroup, or the constant's source has its own class again. */
static void remove_cast(ir_module *m, ir_inst *cast, ir_id source)
{
    bool is_constant = cast->op == SpvOpSpecConstantOp;
    if (ir_type_of(m, source) != cast->type && is_constant)
        ir_rewrite(m, cast, SpvOpSpecConstantOp, cast->type, WORDS(SpvOpBitcast, source));
    else if (ir_type_of(m, source) != cast->type)
        ir_rewrite(m, cast, SpvOpBitcast, cast->type, &source, 1);
    else if (ir_op_of(m, source) == SpvOpVariable &&
             is_in_composite(m, cast->id)) /* A variable is no constant, but a chain is. */
        ir_rewrite(m, cast, SpvOpSpecConstantOp, cast->type,
                   WORDS(SpvOpInBoundsPtrAccessChain, source, ir_const_u32(m, 0)));
    else
        ir_replace(m, cast, source);
}

static void fold_constant_cast_back(rewriter *r, ir_inst *inst)
{
    if (inst->op == SpvOpSpecConstantOp && ir_spec_opcode(inst) == SpvOpGenericCastToPtr &&
        generic_classes(r, ir_spec_operand(inst)) == class_set_of(ir_storage_of(r->m, inst->type)))
        remove_cast(r->m, inst, generic_concrete_constant(r, ir_spec_operand(inst)));
}

/* Function types must be unique, and equal pointer types would have to be bitcast to each other. */
static void merge_duplicates(rewriter *r, SpvOp op)
{
    interner seen = {0};
    u32_vec first = {0};
    IR_EACH_SAFE(inst, &r->m->sections[IR_GLOBALS]) {
        if (inst->op != op || (op == SpvOpTypePointer && ir_has_decorations(r->m, inst->id)))
            continue;
        uint32_t number = interner_add(r->arena, &seen, inst->ops, inst->count);
        if (number <= first.count)
            ir_replace(r->m, inst, first.items[number - 1]);
        else
            VEC_PUSH(r->arena, &first, inst->id);
    }
}

static void correct_forward_pointers(rewriter *r)
{
    map announced = {0};
    IR_EACH_SAFE(inst, &r->m->sections[IR_GLOBALS]) {
        if (inst->op != SpvOpTypeForwardPointer)
            continue;
        if (map_get(&announced, ir_forward_pointer(inst)) || !ir_is_pointer(r->m, ir_forward_pointer(inst)))
            ir_remove(r->m, inst);
        else
            ir_set_operand(r->m, inst, IR_FORWARD_CLASS, ir_storage_of(r->m, ir_forward_pointer(inst)));
        map_put(r->arena, &announced, ir_forward_pointer(inst), 1);
    }
}

/* Two types may have become one. */
static bool remove_idle_bitcast(ir_module *m, ir_inst *inst)
{
    if (inst->op != SpvOpBitcast || !ir_is_pointer(m, inst->type) ||
        ir_type_of(m, ir_source(inst)) != inst->type)
        return false;
    ir_replace(m, inst, ir_source(inst));
    return true;
}

static ir_inst_vec find_generic_types(const rewriter *r)
{
    ir_inst_vec types = {0};
    IR_EACH(inst, &r->m->sections[IR_GLOBALS])
        if (generic_is_pointer(r->m, inst->id))
            VEC_PUSH(r->arena, &types, inst);
    return types;
}

static void make_integers(rewriter *r, const ir_inst_vec *types, const ir_inst_vec *operations)
{
    ir_module *m = r->m;
    ir_id integer = generic_address_type(m);
    encode_operations(r, operations, integer);
    IR_EACH_FUNCTION(function, m)
        if (generic_is_pointer(m, function->def->type))
            ir_undecorate(m, function->def->id, SpvDecorationFuncParamAttr);
    VEC_EACH(i, types)
        ir_replace(m, types->items[i], integer);
}

void generic_erase(rewriter *r)
{
    ir_module *m = r->m;
    IR_EACH_SAFE(inst, &m->sections[IR_GLOBALS]) {
        if (generic_is_debug_pointer(m, inst))
            ir_set_operand(m, inst, IR_DEBUG_CLASS, SpvStorageClassCrossWorkgroup);
        if (generic_is_pointer(m, inst->id) || generic_is_pointer(m, inst->type))
            ir_mark_maybe_dead(m, inst->id);
        fold_constant_cast_back(r, inst);
    }
    sweep_dead_code(m);

    ir_inst_vec types = find_generic_types(r), operations = find_operations(r);
    bool stay_pointers = are_all_global(m, &operations);
    if (stay_pointers)
        VEC_EACH(i, &types)
            ir_set_operand(m, types.items[i], IR_STORAGE_CLASS, SpvStorageClassCrossWorkgroup);
    else
        make_integers(r, &types, &operations);
    merge_duplicates(r, SpvOpTypePointer);
    merge_duplicates(r, SpvOpTypeFunction);
    correct_forward_pointers(r);
    IR_EACH(inst, &m->sections[IR_GLOBALS])
        ir_register_global(m, inst);
    VEC_EACH(i, &operations)
        if (stay_pointers && is_cast(operations.items[i]))
            remove_cast(m, operations.items[i], operations.items[i]->ops[operations.items[i]->count - 1]);
    ir_rewrite_insts(m, remove_idle_bitcast);
    ir_remove_capability(m, SpvCapabilityGenericPointer);
    ir_add_capability(m, SpvCapabilityAddresses);
}
