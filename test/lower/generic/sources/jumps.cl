// Control flow that no shader has: a cycle with two entries, and a helper that leaves nested loops by return.
typedef struct { int a[3]; char tag; } record;

static int find(record r, int wanted)
{
    for (int i = 0; i < 3; i++)
        for (int k = 0; k < 2; k++)
            if (++r.a[i] == wanted)
                return 2 * i + k;
    return r.tag;
}

kernel void run(global int *data, local int *shared)
{
    int id = get_local_id(0), n = data[id + 8], turns = 0, step = 1;
    record r = {{n, 2 * n, 3}, 7};
    if (n & 1)
        goto odd;
even:
    n += step;
    turns += find(r, n);
odd:
    n += 3;
    switch (n % 4) {
    case 0:
        step = 2;
    case 1:
        ((char *)&r)[0] ^= 1;
    }
    if (n < 40)
        goto even;
    data[id] = n + 100 * turns + r.a[0];
}
