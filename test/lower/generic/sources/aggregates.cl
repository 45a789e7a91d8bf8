// Structs, arrays and out-parameters hold pointers, with other classes for other callers.
#define KEEP __attribute__((noinline))
typedef struct {
    int *from;
    float weights[2];
    int *to;
} move;
typedef struct node {
    int value;
    struct node *next;
    int *extra;
} node;

KEEP static void set(move *m, int *from, int *to)
{
    m->from = from;
    m->to = to;
}
KEEP static void apply(const move *m, int i)
{
    *m->to = *m->from * (int)m->weights[i & 1];
}
KEEP static void apply_copy(move m)
{
    apply(&m, 0);
}
KEEP static move reversed(const move *m)
{
    return (move){m->to, {5, 5}, m->from};
}
KEEP static void next(int **cursor)
{
    ++*cursor;
}
KEEP static int total(const node *n)
{
    int sum = 0;
    for (; n; n = n->next)
        sum += n->value + (n->extra ? *n->extra : 0);
    return sum;
}
KEEP static int through_void(void *context)
{
    return *((move *)context)->from;
}

kernel void run(global int *data, local int *shared)
{
    int id = get_local_id(0), own = 0;
    move in = {0, {2, 3}, 0}, out = {0};
    set(&in, data + id + 1, shared + id);
    set(&out, shared + id, &own);
    out.weights[0] = 7;
    apply(&in, id);
    move copy = out;
    apply_copy(copy);
    move back = reversed(&out);
    apply(&back, 1);
    data[8 + id] = shared[id] + through_void(&in);

    int *rows[3] = {data + 32, data + 40, data + 48}, *cursor = shared + id - 1;
    next(&rows[id % 3]);
    next(&cursor);
    data[12 + id] = *rows[0] + *rows[1] + *rows[id / 2] + *cursor;

    node last = {1, 0, data + 60}, middle = {id, &last, 0}, first = {own, &middle, data + 61};
    data[16 + id] = total(&first);
}
