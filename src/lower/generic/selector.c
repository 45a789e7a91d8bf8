/* On a target without Generic, a pointer that may have several classes is *mixed*. It gets a selector: an
 * integer that travels beside it and says which class it has. */
#include "lower/generic/rewriter.h"

#include "analysis/cfg.h"
#include "transform/dispatch.h"

/* A selector is what OpGenericPtrMemSemantics gives for the class. */
static uint32_t selector_value(class_set single)
{
    switch (single) {
    case IN_WORKGROUP:
        return SpvMemorySemanticsWorkgroupMemoryMask;
    case IN_GLOBAL:
        return SpvMemorySemanticsCrossWorkgroupMemoryMask;
    case IN_CONSTANT:
    case IN_INPUT:
        return single; /* No valid module asks about these. */
    default:
        return 0;
    }
}

static bool is_mixed(const rewriter *r, ir_id id)
{
    return generic_was_generic(r, id) && is_mixed_class(generic_classes(r, id));
}

static ir_id selector_of(const rewriter *r, ir_id pointer)
{
    if (is_mixed(r, pointer))
        return generic_facts(r, pointer)->selector;
    return ir_const_u32(r->m, selector_value(generic_classes(r, pointer)));
}

static ir_id selector_pointer_type(ir_module *m)
{
    return ir_type_pointer(m, SpvStorageClassFunction, ir_type_u32(m));
}

/* ---- Defining and carrying selectors */

void generic_plan_selectors(rewriter *r, const instance *in)
{
    ir_module *m = r->m;
    ir_function *function = in->function;
    IR_EACH_PARAM(param, function)
        if (is_mixed(r, param->id))
            generic_facts(r, param->id)->selector = ir_add_param(m, function, NULL, ir_type_u32(m));
    if (is_mixed_class(generic_classes_in(r->g, in, CELL_RETURN))) {
        const uint32_t writes_nothing = SpvFunctionControlPureMask | SpvFunctionControlConstMask;
        map_put(r->arena, &r->selector_outputs, function->def->id,
                ir_add_param(m, function, NULL, selector_pointer_type(m)));
        ir_set_operand(m, function->def, IR_FUNCTION_CONTROL,
                       ir_function_control(function->def) & ~writes_nothing);
    }
    const cfg *graph = cfg_of(m, function);
    for (uint32_t i = 0; i < graph->count; i++)
        IR_EACH(inst, &graph->nodes[i].block->insts) {
            if (!is_mixed(r, inst->id))
                continue;
            bool inherits = generic_is_derivation(m, inst->op, ir_source(inst));
            ir_id selector = inherits ? selector_of(r, ir_source(inst)) : ir_new_id(m);
            /* Only in unreachable code can a base come later. */
            generic_facts(r, inst->id)->selector = selector ? selector : ir_const_u32(m, 0);
        }
}

static void define_selector(rewriter *r, const ir_inst *pointer, ir_inst *before, SpvOp op,
                            const uint32_t *ops, uint32_t count)
{
    ir_insert(r->m, before->list, before, op, ir_type_u32(r->m), generic_facts(r, pointer->id)->selector, ops,
              count);
}

static void choose_selector(rewriter *r, ir_inst *inst)
{
    uint32_t *ops = arena_copy(r->arena, inst->ops, inst->count, sizeof *ops);
    for (uint32_t i = 0; i < inst->count; i++)
        if (ir_is_pointer(r->m, ir_type_of(r->m, ops[i])))
            ops[i] = selector_of(r, ops[i]);
    define_selector(r, inst, inst, (SpvOp)inst->op, ops, inst->count);
}

/* A variable's selectors are kept in another of the same type, each in the place of its pointer. */
static ir_id shadow_of(rewriter *r, ir_id address)
{
    ir_module *m = r->m;
    ir_inst_vec path = {0};
    ir_inst *base = ir_def(m, address);
    for (; !generic_facts(r, base->id)->shadow && base->op != SpvOpVariable;
         base = ir_def(m, ir_source(base)))
        VEC_PUSH(r->arena, &path, base);
    if (!generic_facts(r, base->id)->shadow)
        generic_facts(r, base->id)->shadow = ir_add_local(m, ir_function_of(base), ir_pointee(m, base->type));
    while (path.count) {
        ir_inst *step = VEC_POP(&path);
        uint32_t *ops = arena_copy(r->arena, step->ops, step->count, sizeof *ops);
        ops[IR_BASE] = generic_facts(r, ops[IR_BASE])->shadow;
        ir_builder b = ir_before(m, step);
        generic_facts(r, step->id)->shadow = ir_emit(&b, (SpvOp)step->op, step->type, ops, step->count);
    }
    return generic_facts(r, address)->shadow;
}

static void access_shadow(rewriter *r, ir_inst *inst)
{
    const pointer_facts *facts = generic_facts(r, ir_pointer(inst));
    if (!facts || !facts->value.is_shadowed || !is_mixed_class(facts->slot_classes))
        return;
    ir_id shadow = shadow_of(r, ir_pointer(inst));
    ir_builder b = ir_before(r->m, inst);
    ir_id address = IR_EMIT(&b, SpvOpBitcast, selector_pointer_type(r->m), shadow);
    if (inst->op == SpvOpLoad)
        define_selector(r, inst, inst, SpvOpLoad, WORDS(address));
    else
        ir_store(&b, address, selector_of(r, ir_stored_value(inst)));
}

static void pass_selectors(rewriter *r, ir_inst *call)
{
    ir_module *m = r->m;
    uint32_t i = 1;
    IR_EACH_PARAM(param, ir_function_at(m, ir_callee(call))) {
        ir_id selector = is_mixed(r, param->id) ? selector_of(r, call->ops[i]) : 0;
        if (selector)
            ir_append_operands(m, call, &selector, 1);
        i++;
    }
    if (!map_get(&r->selector_outputs, ir_callee(call)))
        return;
    ir_id output = ir_add_local(m, ir_function_of(call), ir_type_u32(m));
    ir_append_operands(m, call, &output, 1);
    define_selector(r, call, call->next, SpvOpLoad, WORDS(output));
}

void generic_carry_selectors(rewriter *r, ir_inst *inst)
{
    ir_id output =
        inst->op == SpvOpReturnValue ? map_get(&r->selector_outputs, ir_function_of(inst)->def->id) : 0;
    if (output) {
        ir_builder b = ir_before(r->m, inst);
        ir_store(&b, output, selector_of(r, ir_returned_value(inst)));
    } else if ((inst->op == SpvOpPhi || inst->op == SpvOpSelect) && is_mixed(r, inst->id)) {
        choose_selector(r, inst);
    } else if (inst->op == SpvOpLoad || inst->op == SpvOpStore) {
        access_shadow(r, inst);
    } else if (inst->op == SpvOpFunctionCall) {
        pass_selectors(r, inst);
    }
}

/* ---- Reading them */

static ir_id checked_cast(rewriter *r, ir_builder *b, const ir_inst *cast)
{
    ir_module *m = r->m;
    ir_id pointer = ir_source(cast);
    class_set wanted = class_set_of((SpvStorageClass)ir_cast_class(cast));
    if (!(generic_classes(r, pointer) & wanted))
        return ir_const_null(m, cast->type);
    ir_id converted = generic_convert(r, b, pointer, cast->type);
    if (!is_mixed(r, pointer))
        return converted;
    ir_id value = ir_const_u32(m, selector_value(wanted));
    ir_id matches = IR_EMIT(b, SpvOpIEqual, ir_type_bool(m), selector_of(r, pointer), value);
    return IR_EMIT(b, SpvOpSelect, cast->type, matches, converted, ir_const_null(m, cast->type));
}

void generic_lower_query(rewriter *r, ir_inst *inst)
{
    ir_builder b = ir_before(r->m, inst);
    if (generic_classes(r, ir_source(inst)) & IN_UNKNOWN)
        generic_refuse(r, inst, ir_source(inst));
    else if (inst->op == SpvOpGenericPtrMemSemantics)
        generic_supersede(r, inst, selector_of(r, ir_source(inst)));
    else
        generic_supersede(r, inst, checked_cast(r, &b, inst));
}

/* What to compare: the address in their one class, or else the encoding, which is 0 for every null. */
static ir_id comparable(rewriter *r, ir_builder *b, ir_id pointer, class_set classes)
{
    ir_id converted = generic_convert(r, b, pointer, generic_type_for(r, classes, ir_type_of(r->m, pointer)));
    return IR_EMIT(b, SpvOpConvertPtrToU, generic_address_type(r->m), converted);
}

/* Equal addresses in different classes are different pointers, unless both are null. */
void generic_compare(rewriter *r, ir_inst *inst, bool tests_equal, ir_id left, ir_id right)
{
    ir_module *m = r->m;
    class_set left_classes = generic_classes(r, left), right_classes = generic_classes(r, right);
    class_set classes = left_classes | right_classes;
    bool compares_classes = left_classes && right_classes && !is_single_class(classes);
    if (compares_classes && classes & IN_UNKNOWN) {
        generic_refuse(r, inst, left_classes & IN_UNKNOWN ? left : right);
        return;
    }
    ir_builder b = ir_before(m, inst);
    ir_id x = comparable(r, &b, left, classes), y = comparable(r, &b, right, classes);
    if (!compares_classes) {
        ir_rewrite(m, inst, tests_equal ? SpvOpIEqual : SpvOpINotEqual, inst->type, WORDS(x, y));
        return;
    }
    ir_id may_match = IR_EMIT(&b, SpvOpIEqual, inst->type, x, ir_const_bits(m, ir_type_of(m, x), 0));
    if (left_classes & right_classes) {
        ir_id selector = selector_of(r, left);
        ir_id same_class = IR_EMIT(&b, SpvOpIEqual, inst->type, selector, selector_of(r, right));
        may_match = IR_EMIT(&b, SpvOpLogicalOr, inst->type, same_class, may_match);
    }
    ir_id same_address = IR_EMIT(&b, SpvOpIEqual, inst->type, x, y);
    ir_id equal = IR_EMIT(&b, SpvOpLogicalAnd, inst->type, same_address, may_match);
    ir_rewrite(m, inst, tests_equal ? SpvOpCopyObject : SpvOpLogicalNot, inst->type, WORDS(equal));
    if (tests_equal)
        VEC_PUSH(r->arena, &r->copies, inst);
}

static ir_id first_mixed_operand(const rewriter *r, const ir_inst *inst)
{
    IR_EACH_ID_OPERAND(i, inst)
        if (is_mixed(r, inst->ops[i]) && !(inst->op == SpvOpStore && i == IR_STORED_VALUE))
            return inst->ops[i];
    return 0;
}

static void specialize(rewriter *r, ir_inst *copy, ir_id pointer, class_set single)
{
    ir_builder b = ir_before(r->m, copy);
    ir_id type = generic_type_for(r, single, ir_type_of(r->m, pointer));
    ir_replace_operand(r->m, copy, pointer, generic_convert(r, &b, pointer, type));
    VEC_PUSH(r->arena, &r->to_dispatch, copy);
}

static void dispatch_on(rewriter *r, ir_inst *inst, ir_id pointer)
{
    class_set singles[8];
    dispatch_case cases[8];
    uint32_t count = 0;
    for (uint32_t single = 1; single < IN_UNKNOWN; single <<= 1)
        if (generic_classes(r, pointer) & single) {
            singles[count] = (class_set)single;
            cases[count++] = (dispatch_case){.tag = selector_value((class_set)single)};
        }
    dispatch(r->m, inst, selector_of(r, pointer), cases, count);
    for (uint32_t i = 0; i < count; i++)
        specialize(r, cases[i].copy, pointer, singles[i]);
}

/* From the last, so that splitting a block moves little. */
void generic_dispatch(rewriter *r)
{
    while (r->to_dispatch.count) {
        ir_inst *inst = VEC_POP(&r->to_dispatch);
        ir_id pointer = first_mixed_operand(r, inst);
        if (pointer)
            dispatch_on(r, inst, pointer);
    }
}
