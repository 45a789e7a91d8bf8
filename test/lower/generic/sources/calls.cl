// One function serves every address space, directly and through others, and one returns its argument.
#define KEEP __attribute__((noinline))
KEEP void add(int *to, const int *from)
{
    *to += *from;
}
KEEP static int *offset(int *p, int n)
{
    return p + n;
}
KEEP static int sum(const int *p, const int *end)
{
    int total = 0;
    while (p != end)
        total += *p++;
    return total + (int)(end - p);
}
KEEP static void add_twice(int *to, int *from)
{
    add(to, from);
    add(offset(to, 0), from);
}
KEEP static int or_else(const int *p, int fallback)
{
    return p ? *p : fallback;
}

kernel void run(global int *data, local int *shared)
{
    int id = get_local_id(0);
    local int tile[4];
    int own[4] = {1, 2, 3, id};
    tile[id] = 100 * id;
    shared[id] = 7;
    add(&shared[id], &data[id]);
    add_twice(&tile[id], offset(own, id));
    barrier(CLK_LOCAL_MEM_FENCE);
    add(own, offset(tile, 3 - id));
    data[8 + id] = sum(own, own + 4) + sum(shared, shared + 4) + sum(data + 60, data + 64);
    data[12 + id] = or_else(0, 5) + or_else(own, 0) + or_else(id & 1 ? tile + 1 : 0, 1000);
}
