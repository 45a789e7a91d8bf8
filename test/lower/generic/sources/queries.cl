// The kernel asks which address space a pointer is in.
#define KEEP __attribute__((noinline))
KEEP static int describe(int *p)
{
    global int *in_global = to_global(p);
    local int *in_local = to_local(p);
    return (in_global ? *in_global : 0) + (in_local ? 100 * *in_local : 0) + 10000 * (to_private(p) != 0);
}
KEEP static int fence(int *p)
{
    return get_fence(p);
}

kernel void run(global int *data, local int *shared)
{
    int id = get_local_id(0), own = 3;
    int *ours = data + 50, *mine = shared + id;
    *mine = 2;
    data[id] = describe(ours) + describe(mine) + describe(&own) + describe(0);
    data[4 + id] = describe(id == 0 ? ours : id == 1 ? mine : &own);
    data[8 + id] = 100 * fence(ours) + 10 * fence(mine) + fence(id & 1 ? ours : mine);
}
