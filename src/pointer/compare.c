/* OpPtrEqual, OpPtrNotEqual and OpPtrDiff, on selectors and indices. */
#include "pointer/rewriter.h"

#include "pointer/indices.h"

/* Joins two conditions, of which the first may be missing. */
static ir_id join(ir_builder *b, SpvOp op, ir_id left, ir_id right)
{
    return left ? IR_EMIT(b, op, ir_type_of(b->m, left), left, right) : right;
}

static ir_id equal(ir_builder *b, ir_id left, ir_id right)
{
    return IR_EMIT(b, SpvOpIEqual, ir_type_bool(b->m), left, right);
}

/* The condition under which two candidates are the same location, or 0 if they never are. */
static ir_id same_location(rewriter *r, ir_builder *b, candidate left, candidate right)
{
    const access_path *x = path_at(r->paths, left.path), *y = path_at(r->paths, right.path);
    if (x->root != y->root || x->depth != y->depth)
        return 0;
    ir_id same = ir_const_bool(r->m, true);
    for (; x->parent;
         x = path_at(r->paths, left.path = x->parent), y = path_at(r->paths, right.path = y->parent)) {
        bool are_members = x->op == PATH_MEMBER && y->op == PATH_MEMBER;
        if ((are_members || x->op == PATH_RECIPE || y->op == PATH_RECIPE) &&
            (x->op != y->op || x->word != y->word))
            return 0;
        if (x->op == PATH_RECIPE) {
            uint32_t i = path_at(r->paths, x->parent)->index_count,
                     j = path_at(r->paths, y->parent)->index_count;
            while (i < x->index_count)
                same = join(b, SpvOpLogicalAnd, same, equal(b, left.indices[i++], right.indices[j++]));
        } else if (!are_members) {
            ir_id index = last_index(r, b, left);
            same = join(b, SpvOpLogicalAnd, same, equal(b, index, last_index(r, b, right)));
        }
    }
    return same;
}

static ir_id are_equal(rewriter *r, ir_builder *b, const choice *left, const choice *right)
{
    ir_id any = 0;
    for (uint32_t i = 0; i < left->count; i++)
        for (uint32_t j = 0; j < right->count; j++) {
            ir_id same = same_location(r, b, left->candidates[i], right->candidates[j]);
            if (same && left->count > 1)
                same = join(b, SpvOpLogicalAnd, same, choice_test(b, left, i));
            if (same && right->count > 1)
                same = join(b, SpvOpLogicalAnd, same, choice_test(b, right, j));
            any = same ? join(b, SpvOpLogicalOr, any, same) : any;
        }
    return any ? any : ir_const_bool(r->m, false);
}

static ir_id position_of(rewriter *r, ir_builder *b, const choice *p)
{
    ir_id *values = ARENA_ARRAY(&r->arena, ir_id, p->count);
    for (uint32_t i = 0; i < p->count; i++)
        values[i] = last_index(r, b, p->candidates[i]);
    return choice_select(b, p, values);
}

void rewrite_comparison(rewriter *r, ir_inst *inst)
{
    if (!choice_find(r, ir_left(inst)) && !choice_find(r, ir_right(inst)))
        return;
    const choice *left = choice_of(r, ir_left(inst)), *right = choice_of(r, ir_right(inst));
    ir_builder b = ir_before(r->m, inst);
    ir_id result;
    if (inst->op == SpvOpPtrDiff) {
        /* It is defined only for elements of one array. */
        ir_id from = position_of(r, &b, left), to = position_of(r, &b, right);
        result = index_to_integer(&b, inst->type, IR_EMIT(&b, SpvOpISub, ir_type_u32(r->m), from, to));
    } else {
        result = are_equal(r, &b, left, right);
    }
    ir_rewrite(r->m, inst, inst->op == SpvOpPtrNotEqual ? SpvOpLogicalNot : SpvOpCopyObject, inst->type,
               &result, 1);
}
