// The class is chosen at run time: by selects, loops, variables, arrays, arguments and results.
#define KEEP __attribute__((noinline))
KEEP static int *pick(int which, int *a, int *b, int *c)
{
    return which == 0 ? a : which == 1 ? b : c;
}
KEEP static void scale(int *p, int by)
{
    p[0] *= by;
}
KEEP static int is_same(int *a, int *b)
{
    return a == b;
}
typedef struct {
    int a[5];
} block;

kernel void run(global int *data, local int *shared)
{
    int id = get_local_id(0);
    int own[5] = {id + 1, 2, 3, 4, 5};
    int *mine = shared + 5 * id, *ours = data + 40 + 5 * id;
    for (int i = 0; i < 5; i++)
        mine[i] = 10 * id + i + 1;

    int *p = pick(id, ours, mine, own);
    scale(p + 1, 3);
    data[id] = 10000 * ours[1] + 100 * mine[1] + own[1];
    data[4 + id] = is_same(p, ours) + 2 * is_same(p, mine) + 4 * (p != own) + 8 * (p != 0);

    int *from = ours, *to = mine;
    for (int i = 0; i < data[39] - 36 + id; i++) {
        to[2] = from[2] + i;
        int *swap = from;
        from = to;
        to = swap;
    }
    data[8 + id] = *(from + 2) * 1000 + to[2];

    int *all[3] = {ours, mine, own};
    data[12 + id] = all[id % 3][3] + 100 * all[data[38] % 3][4];
    *(block *)all[(id + 1) % 3] = *(block *)p;
    data[16 + id] = 10000 * ours[0] + 100 * mine[0] + own[0];
}
