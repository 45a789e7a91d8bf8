/* Signatures, calls and returns. A parameter that is passed by access path becomes the local roots that no
 * earlier parameter brought, and then its encoded pointer. A pointer result becomes its encoded pointer,
 * packed. */
#include "pointer/rewriter.h"

#include "pointer/indices.h"

static bool goes_by_path(const rewriter *r, const context *c, uint32_t param)
{
    return c->arguments[param] && policy_is_leaf(r->f->policy, c->signature->ops[1 + param]);
}

static uint32_t roots_through(const rewriter *r, path_id id, uint32_t count)
{
    const access_path *root = path_at(r->paths, path_at(r->paths, id)->root);
    return root->op == PATH_PASSED && root->word >= count ? root->word + 1 : count;
}

/* How many roots must have been passed by the time of an argument, where `count` have been before. */
static uint32_t roots_needed(const rewriter *r, path_set set, uint32_t count)
{
    word_span members = set_members(r->paths, set);
    for (uint32_t i = 0; i < members.count; i++) {
        count = roots_through(r, members.words[i], count);
        count = roots_through(r, path_at(r->paths, members.words[i])->other, count);
    }
    return count;
}

static ir_id result_type(rewriter *r, const context *c)
{
    ir_id type = ir_return_type(c->signature);
    return policy_is_leaf(r->f->policy, type) ? packed_type(r->m, encoded_length(r, c->result[0]))
                                              : lowered_type(r, type);
}

static void add_root_param(rewriter *r, ir_inst *param, bool is_that_root)
{
    path_id root = r->c->roots.items[r->roots.count];
    ir_id type = type_of_path(r, root, 0);
    ir_id id = is_that_root ? param->id : ir_add_param(r->m, r->c->output, param, type);
    if (is_that_root && path_is_holder(r->paths, root))
        set_lowered_type(r, param, type);
    else if (is_that_root)
        ir_set_type(r->m, param, type);
    else if (ir_name(r->m, param->id))
        ir_set_name(r->m, id, ir_name(r->m, param->id));
    ir_copy_decoration(r->m, param->id, id, SpvDecorationVolatile);
    if (path_at(r->paths, root)->aliased) {
        ir_undecorate(r->m, id, SpvDecorationRestrict);
        ir_decorate(r->m, id, SpvDecorationAliased, NULL, 0);
    }
    VEC_PUSH(&r->arena, &r->roots, id);
}

/* A parameter may ask more of accesses than its argument's variable does. That must outlive the parameter. */
static void pass_on_qualifiers(rewriter *r, const ir_inst *param, path_set set)
{
    word_span members = set_members(r->paths, set);
    for (uint32_t i = 0; i < members.count && ir_has_decorations(r->m, param->id); i++) {
        const access_path *root = path_at(r->paths, path_at(r->paths, members.words[i])->root);
        if (root->op != PATH_GLOBAL || !ir_find_decoration(r->m, root->word, SpvDecorationBinding))
            continue;
        ir_copy_decoration(r->m, param->id, root->word, SpvDecorationCoherent);
        ir_copy_decoration(r->m, param->id, root->word, SpvDecorationVolatile);
    }
}

static void rewrite_param(rewriter *r, ir_inst *param, path_set set)
{
    bool is_direct = fact_of(r, param)->is_direct;
    ir_id declared = param->type;
    pass_on_qualifiers(r, param, set);
    for (uint32_t count = roots_needed(r, set, r->roots.count); r->roots.count < count;)
        add_root_param(r, param, is_direct && r->roots.count + 1 == count);
    u32_vec encoded = {0};
    for (uint32_t i = encoded_length(r, set); i; i--)
        VEC_PUSH(&r->arena, &encoded, ir_add_param(r->m, r->c->output, param, ir_type_u32(r->m)));

    choice *p = decode_pointer(r, set, encoded.items);
    p->non_uniform = ir_find_decoration(r->m, param->id, SpvDecorationNonUniform);
    p->direct = is_direct ? materialize(r, NULL, p->candidates[0].path, NULL, false) : 0;
    p->has_moved = ir_type_of(r->m, p->direct) != declared;
    choice_set(r, is_direct ? p->direct : param->id, p);
    if (p->direct == param->id)
        return;
    if (is_direct)
        ir_replace_uses(r->m, param->id, p->direct);
    VEC_PUSH(&r->arena, &r->replaced, param);
}

void rewrite_signature(rewriter *r)
{
    const context *c = r->c;
    uint32_t i = 0;
    u32_vec types = {0};
    VEC_PUSH(&r->arena, &types, result_type(r, c));
    IR_EACH_PARAM(param, c->output) {
        const fact *own = fact_of(r, param);
        if (goes_by_path(r, c, i)) {
            rewrite_param(r, param, c->arguments[i][0]);
        } else if (c->arguments[i]) {
            set_lowered_type(r, param, lowered_type(r, param->type));
        } else if (own) {
            choice *p = decode_pointer(r, own->sets[0], NULL);
            p->direct = param->id;
            choice_set(r, param->id, p);
        }
        i++;
    }
    uint32_t next_replaced = 0;
    IR_EACH_PARAM(param, c->output) {
        if (next_replaced < r->replaced.count && r->replaced.items[next_replaced] == param)
            next_replaced++;
        else
            VEC_PUSH(&r->arena, &types, param->type);
    }
    set_lowered_type(r, c->output->def, types.items[0]);
    ir_set_operand(r->m, c->output->def, IR_FUNCTION_TYPE,
                   ir_intern(r->m, SpvOpTypeFunction, 0, types.items, types.count));
}

static choice *copy_choice(rewriter *r, const choice *from)
{
    choice *p = choice_new(r, from->count);
    p->selector = from->selector;
    for (uint32_t i = 0; i < p->count; i++)
        p->candidates[i] = from->candidates[i];
    return p;
}

typedef struct {
    ir_builder b;
    const binding *call;
    u32_vec ops;
    uint32_t roots;
} call_builder;

static void pass_by_path(rewriter *r, call_builder *out, uint32_t param, ir_id argument)
{
    path_set set = out->call->callee->arguments[param][0];
    for (uint32_t count = roots_needed(r, set, out->roots); out->roots < count; out->roots++)
        VEC_PUSH(&r->arena, &out->ops,
                 materialize(r, &out->b, out->call->roots.items[out->roots], NULL, false));
    choice *p = copy_choice(r, choice_of(r, argument));
    for (uint32_t i = 0; i < p->count; i++)
        p->candidates[i].path = flow_path_in_callee(r->f, out->call, param, set, p->candidates[i].path);
    encode_pointer(r, &out->b, p, set, &out->ops);
}

static ir_id pass_as_it_is(rewriter *r, call_builder *out, ir_inst *call, uint32_t param)
{
    ir_id argument = call->ops[1 + param];
    if (!policy_is_leaf(r->f->policy, out->call->callee->signature->ops[1 + param])) {
        lower_operand(r, call, 1 + param, false);
        return call->ops[1 + param];
    }
    const choice *p = choice_of(r, argument);
    const access_path *s = path_at(r->paths, p->candidates[0].path);
    return s->root == p->candidates[0].path && s->op != PATH_RECIPE
               ? materialize(r, &out->b, p->candidates[0].path, NULL, false)
               : argument;
}

static void take_result(rewriter *r, ir_inst *call, const binding *bound)
{
    path_set set = bound->callee->result[0];
    ir_builder b = ir_after(r->m, call);
    u32_vec encoded = {0};
    for (uint32_t i = 0; i < encoded_length(r, set); i++)
        VEC_PUSH(&r->arena, &encoded, unpack_word(&b, call->id, i));
    choice *p = decode_pointer(r, set, encoded.items);
    for (uint32_t i = 0; i < p->count; i++)
        p->candidates[i].path =
            flow_path_in_caller(r->f, bound, input_id(r, call->id), p->candidates[i].path);
    p->non_uniform = ir_find_decoration(r->m, call->id, SpvDecorationNonUniform);
    choice_set(r, call->id, p);
    ir_detach(r->m, call->id);
    if (!encoded.count)
        ir_undecorate(r->m, call->id, SpvDecorationNonUniform);
}

void rewrite_call(rewriter *r, ir_inst *call)
{
    call_builder out = {.b = ir_before(r->m, call), .call = fact_of(r, call)->call};
    const context *callee = out.call->callee;
    VEC_PUSH(&r->arena, &out.ops, callee->output->def->id);
    for (uint32_t param = 0; param + 1 < call->count; param++) {
        if (goes_by_path(r, callee, param))
            pass_by_path(r, &out, param, call->ops[1 + param]);
        else
            VEC_PUSH(&r->arena, &out.ops, pass_as_it_is(r, &out, call, param));
    }
    ir_id type = policy_leaves(r->f->policy, call->type) ? result_type(r, callee) : call->type;
    set_lowered_type(r, call, type);
    ir_rewrite(r->m, call, SpvOpFunctionCall, type, out.ops.items, out.ops.count);
    if (policy_is_leaf(r->f->policy, ir_return_type(callee->signature)))
        take_result(r, call, out.call);
}

void rewrite_return(rewriter *r, ir_inst *inst)
{
    if (!policy_is_leaf(r->f->policy, ir_return_type(r->c->signature))) {
        lower_operand(r, inst, 0, false);
        return;
    }
    ir_builder b = ir_before(r->m, inst);
    u32_vec encoded = {0};
    encode_pointer(r, &b, choice_of(r, ir_returned_value(inst)), r->c->result[0], &encoded);
    ir_id packed = encoded.count ? pack_words(&b, encoded.items, encoded.count) : 0;
    ir_rewrite(r->m, inst, packed ? SpvOpReturnValue : SpvOpReturn, 0, &packed, packed ? 1 : 0);
}
