// Atomics, vector loads and stores and math functions take Generic pointers, and addresses are aligned by
// hand.
#define KEEP __attribute__((noinline))
KEEP static int2 pair(const int *p)
{
    return vload2(0, p);
}
KEEP static void put(int2 v, int *p)
{
    vstore2(v, 0, p);
}
KEEP static float split(float x, float *whole)
{
    return fract(x, whole);
}
KEEP static void count(atomic_int *p, int by)
{
    atomic_fetch_add_explicit(p, by, memory_order_relaxed, memory_scope_work_group);
}
KEEP static int *aligned(int *p)
{
    uintptr_t address = (uintptr_t)p;
    address = (address + 15) & ~(uintptr_t)15;
    return (int *)address;
}

kernel void run(global int *data, local int *shared)
{
    int id = get_local_id(0), own[2];
    float whole;
    if (id == 0)
        shared[16] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    put(pair(data + 32 + id), shared + 2 * id);
    put(pair(shared + 2 * id) * 2, own);
    count((atomic_int *)(shared + 16), own[1]);
    count((atomic_int *)(data + 20), id);
    barrier(CLK_LOCAL_MEM_FENCE);
    data[id] = shared[16] + (int)(4 * split(id + 0.25f, &whole)) + 1000 * (int)whole;
    data[4 + id] = *aligned(data + 43 + id);
}
