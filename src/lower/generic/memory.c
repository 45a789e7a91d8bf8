#include "lower/generic/memory.h"

/* The offset of a link to what the pointer in a node points to. */
#define TARGET UINT32_MAX

/* Nodes past this many count as escaped, or a chain of calls could double the summary at each step. */
enum { MAX_SUMMARY_NODES = 512 };

struct memory_node {
    uint32_t same;   /* Towards the node that it was merged into. */
    uint32_t object; /* Towards the node that stands for its whole object. */
    uint32_t first_link, link_count;
    ir_id view, stride;
    bool is_member, is_slot, may_overrun;
    bool has_escaped; /* Read on the object's node. */
};

struct memory_link {
    uint32_t from, offset, to;
    uint32_t next;
};

struct memory_summary {
    VEC(memory_node) nodes;
    VEC(memory_link) links;
    u32_vec roots;
};

memory_graph memory_make(generic_state *g, arena *a)
{
    memory_graph graph = {.g = g, .arena = a};
    memory_new(&graph);
    VEC_PUSH(a, &graph.links, (memory_link){0});
    return graph;
}

uint32_t memory_new(memory_graph *graph)
{
    uint32_t number = graph->nodes.count;
    VEC_PUSH(graph->arena, &graph->nodes, (memory_node){.same = number, .object = number});
    return number;
}

static uint32_t find(memory_graph *graph, uint32_t node)
{
    memory_node *nodes = graph->nodes.items;
    for (; nodes[node].same != node; node = nodes[node].same)
        nodes[node].same = nodes[nodes[node].same].same;
    return node;
}

static memory_node *node_at(memory_graph *graph, uint32_t node)
{
    return &graph->nodes.items[find(graph, node)];
}

static memory_node *object_of(memory_graph *graph, uint32_t node)
{
    memory_node *nodes = graph->nodes.items;
    for (; nodes[node].object != node; node = nodes[node].object)
        nodes[node].object = nodes[nodes[node].object].object;
    return &nodes[node];
}

static void join_objects(memory_graph *graph, uint32_t a, uint32_t b)
{
    memory_node *kept = object_of(graph, a), *other = object_of(graph, b);
    kept->has_escaped |= other->has_escaped;
    other->object = kept->object;
}

void memory_escape(memory_graph *graph, uint32_t node)
{
    object_of(graph, node)->has_escaped = true;
}

/* ---- Views */

static ir_id first_part(const ir_module *m, ir_id type)
{
    SpvOp op = ir_op_of(m, type);
    return op == SpvOpTypeStruct || op == SpvOpTypeArray ? ir_word(ir_def(m, type), IR_ELEMENT_TYPE) : 0;
}

/* As far as the pointers in them go. */
static bool are_alike(generic_state *g, ir_id a, ir_id b)
{
    if (ir_is_pointer(g->m, a) && ir_is_pointer(g->m, b))
        return generic_is_pointer(g->m, a) == generic_is_pointer(g->m, b);
    return a == b || (!generic_holds_pointer(g, a) && !generic_holds_pointer(g, b));
}

static bool type_starts_with(generic_state *g, ir_id whole, ir_id part)
{
    for (ir_id type = whole; type; type = first_part(g->m, type))
        if (are_alike(g, type, part) && size_of_type(&g->sizes, type) >= size_of_type(&g->sizes, part))
            return true;
    return false;
}

void memory_view(memory_graph *graph, uint32_t node, ir_id type)
{
    memory_node *n = node_at(graph, node);
    if (!type || ir_op_of(graph->g->m, type) == SpvOpTypeVoid || type_starts_with(graph->g, n->view, type))
        return;
    if (!n->view || type_starts_with(graph->g, type, n->view))
        n->view = type;
    else
        memory_escape(graph, node);
}

void memory_stride(memory_graph *graph, uint32_t node, ir_id type)
{
    memory_view(graph, node, type);
    memory_node *n = node_at(graph, node);
    if (type && n->stride && !are_alike(graph->g, n->stride, type))
        memory_escape(graph, node);
    if (type && !generic_is_byte(graph->g->m, n->stride))
        n->stride = type;
}

void memory_overrun(memory_graph *graph, uint32_t node, bool is_certain)
{
    node_at(graph, node)->may_overrun = true;
    if (is_certain)
        memory_escape(graph, node);
}

/* Whether a struct starts here that has Generic pointers behind its first member. */
static bool has_later_slots(generic_state *g, const memory_node *n)
{
    for (ir_id type = n->view; type; type = first_part(g->m, type))
        for (uint32_t i = 1; ir_op_of(g->m, type) == SpvOpTypeStruct && i < ir_member_count(g->m, type); i++)
            if (generic_reaches(g, ir_member_type(g->m, type, i)))
                return true;
    return false;
}

/* Arithmetic must stay within an array, or within memory that holds no pointer. In bytes, it may
 * cover the whole of what starts here. */
static bool stride_fits(generic_state *g, const memory_node *n)
{
    if ((n->may_overrun || generic_is_pointer(g->m, n->stride)) && has_later_slots(g, n))
        return false;
    if (!n->stride || (!n->is_member && (!n->view || are_alike(g, n->view, n->stride))))
        return true;
    if (generic_is_byte(g->m, n->stride) && generic_holds_pointer(g, n->view))
        return false;
    for (ir_id type = n->view; first_part(g->m, type); type = first_part(g->m, type)) {
        bool is_array = ir_op_of(g->m, type) == SpvOpTypeArray;
        if (is_array ? are_alike(g, first_part(g->m, type), n->stride)
                     : !generic_holds_pointer(g, type) && !generic_holds_pointer(g, n->stride))
            return true;
    }
    return false;
}

/* ---- Links and merging */

static void add_link(memory_graph *graph, uint32_t from, uint32_t offset, uint32_t to)
{
    from = find(graph, from);
    uint32_t existing = map_get(&graph->by_offset, map_pair(from, offset));
    if (existing) {
        u32_vec_append(graph->arena, &graph->pending, WORDS(existing, to));
        return;
    }
    memory_node *n = &graph->nodes.items[from];
    VEC_PUSH(graph->arena, &graph->links, (memory_link){from, offset, to, n->first_link});
    n->first_link = graph->links.count - 1;
    n->link_count++;
    map_put(graph->arena, &graph->by_offset, map_pair(from, offset), to);
    if (offset != TARGET)
        join_objects(graph, from, to);
}

static void absorb(memory_graph *graph, uint32_t kept, uint32_t gone)
{
    memory_node other = graph->nodes.items[gone];
    graph->nodes.items[gone].same = kept;
    graph->nodes.items[kept].is_member |= other.is_member;
    graph->nodes.items[kept].is_slot |= other.is_slot;
    graph->nodes.items[kept].may_overrun |= other.may_overrun;
    join_objects(graph, kept, gone);
    memory_view(graph, kept, other.view);
    memory_stride(graph, kept, other.stride);
    for (uint32_t i = other.first_link; i; i = graph->links.items[i].next)
        add_link(graph, kept, graph->links.items[i].offset, graph->links.items[i].to);
}

void memory_merge(memory_graph *graph, uint32_t a, uint32_t b)
{
    u32_vec_append(graph->arena, &graph->pending, WORDS(a, b));
    while (graph->pending.count) {
        uint32_t x = find(graph, VEC_POP(&graph->pending));
        uint32_t y = find(graph, VEC_POP(&graph->pending));
        bool keeps_x = graph->nodes.items[x].link_count >= graph->nodes.items[y].link_count;
        if (x != y)
            absorb(graph, keeps_x ? x : y, keeps_x ? y : x);
    }
}

static uint32_t follow(memory_graph *graph, uint32_t node, uint32_t offset)
{
    uint32_t to = map_get(&graph->by_offset, map_pair(find(graph, node), offset));
    if (!to) {
        to = memory_new(graph);
        graph->nodes.items[to].is_member = offset != TARGET;
        add_link(graph, node, offset, to);
    }
    return to;
}

uint32_t memory_member(memory_graph *graph, uint32_t node, ir_id type, uint32_t member)
{
    generic_state *g = graph->g;
    memory_view(graph, node, type);
    if (ir_op_of(g->m, type) != SpvOpTypeStruct || !generic_holds_pointer(g, type))
        return node;
    if (!size_of_type(&g->sizes, type))
        memory_escape(graph, node);
    uint32_t offset = offset_of_member(&g->sizes, type, member);
    uint32_t child = offset ? follow(graph, node, offset) : node;
    memory_view(graph, child, ir_member_type(g->m, type, member));
    return child;
}

uint32_t memory_target(memory_graph *graph, uint32_t node)
{
    return follow(graph, node, TARGET);
}

void memory_mark_slot(memory_graph *graph, uint32_t node)
{
    node_at(graph, node)->is_slot = true;
}

/* ---- Summaries */

/* What a pointer in an escaped object points to has escaped too. */
static void propagate_escapes(memory_graph *graph)
{
    uint32_t count = graph->nodes.count;
    u32_vec *targets = ARENA_ARRAY(graph->arena, u32_vec, count), escaped = {0};
    VEC_EACH(i, &graph->links)
        if (graph->links.items[i].offset == TARGET)
            VEC_PUSH(graph->arena, &targets[object_of(graph, graph->links.items[i].from)->object],
                     graph->links.items[i].to);
    for (uint32_t i = 1; i < count; i++)
        if (object_of(graph, i)->object == i && object_of(graph, i)->has_escaped)
            VEC_PUSH(graph->arena, &escaped, i);
    while (escaped.count) {
        const u32_vec *next = &targets[VEC_POP(&escaped)];
        VEC_EACH(i, next) {
            memory_node *object = object_of(graph, next->items[i]);
            if (!object->has_escaped)
                VEC_PUSH(graph->arena, &escaped, object->object);
            object->has_escaped = true;
        }
    }
}

/* The nodes that `roots` lead to. `numbers` receives the index + 1 of each. */
static u32_vec reach(memory_graph *graph, const u32_vec *roots, map *numbers)
{
    u32_vec work = {0}, reached = {0};
    u32_vec_append(graph->arena, &work, roots->items, roots->count);
    VEC_EACH(i, &work) {
        uint32_t node = find(graph, work.items[i]);
        if (!node || map_get(numbers, node))
            continue;
        VEC_PUSH(graph->arena, &reached, node);
        map_put(graph->arena, numbers, node, reached.count);
        for (uint32_t j = graph->nodes.items[node].first_link; j; j = graph->links.items[j].next)
            VEC_PUSH(graph->arena, &work, graph->links.items[j].to);
    }
    return reached;
}

static void summarize_node(memory_graph *graph, memory_summary *summary, const map *numbers, uint32_t node)
{
    arena *a = &graph->g->arena;
    memory_node copy = graph->nodes.items[node];
    copy.has_escaped = object_of(graph, node)->has_escaped;
    VEC_PUSH(a, &summary->nodes, copy);
    for (uint32_t i = copy.first_link; i; i = graph->links.items[i].next) {
        const memory_link *link = &graph->links.items[i];
        uint32_t to = map_get(numbers, find(graph, link->to));
        if (to <= MAX_SUMMARY_NODES)
            VEC_PUSH(a, &summary->links, (memory_link){summary->nodes.count, link->offset, to, 0});
    }
}

memory_summary *memory_finish(memory_graph *graph, const u32_vec *roots, u32_vec *slots, bool *shares_pool)
{
    for (uint32_t i = 1; i < graph->nodes.count; i++)
        if (find(graph, i) == i && !stride_fits(graph->g, &graph->nodes.items[i]))
            memory_escape(graph, i);
    map numbers = {0};
    u32_vec reached = reach(graph, roots, &numbers);
    for (uint32_t i = 0; reached.count > MAX_SUMMARY_NODES && i < reached.count; i++)
        memory_escape(graph, reached.items[i]);
    propagate_escapes(graph);

    memory_summary *summary = ARENA_NEW(&graph->g->arena, memory_summary);
    VEC_EACH(i, &reached) {
        uint32_t node = reached.items[i];
        if (i < MAX_SUMMARY_NODES || i < roots->count)
            summarize_node(graph, summary, &numbers, node);
        if (graph->nodes.items[node].is_slot && memory_resolve(graph, node))
            VEC_PUSH(graph->arena, slots, node);
        *shares_pool |= graph->nodes.items[node].is_slot && !memory_resolve(graph, node);
    }
    VEC_EACH(i, roots)
        VEC_PUSH(&graph->g->arena, &summary->roots, map_get(&numbers, find(graph, roots->items[i])));
    return summary;
}

uint32_t memory_resolve(memory_graph *graph, uint32_t node)
{
    return object_of(graph, node)->has_escaped ? 0 : find(graph, node);
}

void memory_import(memory_graph *graph, const memory_summary *summary, const u32_vec *roots, u32_vec *slots)
{
    uint32_t base = graph->nodes.count - 1;
    VEC_EACH(i, &summary->nodes) {
        uint32_t node = memory_new(graph);
        memory_node copy = summary->nodes.items[i];
        copy.same = copy.object = node;
        copy.first_link = copy.link_count = 0;
        graph->nodes.items[node] = copy;
        if (copy.is_slot && !copy.has_escaped)
            VEC_PUSH(graph->arena, slots, node);
    }
    VEC_EACH(i, &summary->links) {
        const memory_link *link = &summary->links.items[i];
        add_link(graph, base + link->from, link->offset, base + link->to);
    }
    VEC_EACH(i, roots)
        if (roots->items[i] && summary->roots.items[i])
            memory_merge(graph, roots->items[i], base + summary->roots.items[i]);
}
