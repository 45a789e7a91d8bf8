/* For diagnostics: traces a pointer back to where it got each of its classes. */
#include "lower/generic/analysis.h"

typedef struct {
    const instance *in;
    uint32_t cell;
} spot;

typedef struct {
    generic_state *g;
    class_set wanted; /* One class. */
    VEC(spot) work;
    const ir_inst *mixed_read; /* The first that took a pointer of several classes without its selector. */
    map seen;
    map numbers; /* Of instances, for `seen`. Only looked up, so their addresses decide nothing. */
} search;

/* Far more than anyone would follow by hand. */
enum { MAX_SPOTS = 256 };

static void visit(search *s, const instance *in, uint32_t cell)
{
    arena *a = &s->g->arena;
    if (!map_get(&s->numbers, (uintptr_t)in))
        map_put(a, &s->numbers, (uintptr_t)in, s->numbers.count + 1);
    uint64_t key = map_pair(cell == CELL_POOL ? 0 : map_get(&s->numbers, (uintptr_t)in), cell);
    if (cell < CELL_POOL || !(generic_classes_in(s->g, in, cell) & s->wanted) || map_get(&s->seen, key))
        return;
    map_put(a, &s->seen, key, 1);
    VEC_PUSH(a, &s->work, (spot){in, cell});
}

static void note_source(const search *s, const ir_inst *inst)
{
    ir_module *m = s->g->m;
    if (s->wanted != IN_UNKNOWN)
        ir_error_note(m, inst, "it may be a %s pointer from here",
                      grammar_value_name("StorageClass", storage_of_class(s->wanted)));
    else if (inst->op == SpvOpConvertUToPtr || inst->op == SpvOpBitcast)
        ir_error_note(m, inst, "it comes from an integer here");
    else if (inst->op == SpvOpFunction)
        ir_error_note(m, inst, "it comes from memory or an argument that this function's caller provides");
    else
        ir_error_note(m, inst, "it comes from code that cannot be followed");
}

/* Returns true once it has found a source among the steps of `in` that write to the cell. */
static bool search_steps(search *s, const instance *in, uint32_t cell)
{
    VEC_EACH(i, &in->flow->steps) {
        const flow_step *step = &in->flow->steps.items[i];
        const class_flow *callee = step->callee;
        for (uint32_t j = callee ? callee->param_count : 0; callee && j < callee->ports.count; j++)
            if (step->ports[j] == cell)
                visit(s, in->callees[i], callee->ports.items[j]);
        if (step->to != cell)
            continue;
        class_set classes = generic_classes_in(s->g, in, step->from);
        if (callee) {
            visit(s, in->callees[i], CELL_RETURN);
        } else if (step->from < CELL_POOL && classes & s->wanted) {
            note_source(s, step->inst);
            return true;
        } else {
            if (!s->mixed_read && step->drops_selector && is_mixed_class(classes & (IN_UNKNOWN - 1)))
                s->mixed_read = step->inst;
            visit(s, in, step->from);
        }
    }
    return false;
}

static bool search_ports(search *s, const instance *in, uint32_t cell)
{
    VEC_EACH(i, &in->flow->ports) {
        if (in->flow->ports.items[i] != cell)
            continue;
        const flow_step *call = in->caller ? &in->caller->flow->steps.items[in->caller_step] : NULL;
        if (call ? call->ports[i] < CELL_POOL : s->wanted == IN_UNKNOWN && in->flow->node->is_external) {
            note_source(s, call ? call->inst : in->flow->node->function->def);
            return true;
        }
        if (call)
            visit(s, in->caller, call->ports[i]);
    }
    return false;
}

static void find_source(search *s)
{
    for (uint32_t i = 0; i < s->work.count && i < MAX_SPOTS; i++) {
        spot at = s->work.items[i];
        if (at.cell != CELL_POOL && (search_steps(s, at.in, at.cell) || search_ports(s, at.in, at.cell)))
            return;
        for (uint32_t j = 0; at.cell == CELL_POOL && j < s->g->instances.count; j++)
            if (search_steps(s, s->g->instances.items[j], CELL_POOL))
                return;
    }
    if (s->wanted == IN_UNKNOWN && s->mixed_read)
        ir_error_note(s->g->m, s->mixed_read,
                      "it is read here, from a place that holds pointers of several classes");
    else if (s->wanted == IN_UNKNOWN)
        ir_error_note(s->g->m, NULL,
                      "it is read from memory that the host can write, or that is also used as another type");
}

void generic_explain(generic_state *g, const instance *in, uint32_t cell)
{
    for (class_set wanted = IN_UNKNOWN; wanted; wanted >>= 1) {
        search s = {.g = g, .wanted = wanted};
        visit(&s, in, cell);
        if (s.work.count)
            find_source(&s);
    }
}

void generic_hint(generic_state *g, const char *remedy)
{
    if (target_avoids(g->pass->settings, SpvCapabilityGenericPointer))
        diag_hint(g->m->diag, "%s, or take GenericPointer out of --avoid", remedy);
    else if (g->pass->settings->opencl == 12)
        diag_hint(g->m->diag, "%s, or use --target-env=opencl2.0", remedy);
    else
        diag_hint(g->m->diag, "%s", remedy);
}
