// C++ for OpenCL: this, references, iterators and captures are all Generic.
#define KEEP __attribute__((noinline))
template <class T> struct span {
    T *b, *e;
    KEEP span(T *p, int n) : b(p), e(p + n)
    {
    }
    KEEP T *begin()
    {
        return b;
    }
    KEEP T *end()
    {
        return e;
    }
    KEEP T &operator[](int i)
    {
        return b[i];
    }
    KEEP span tail()
    {
        return span(b + 1, e - b - 1);
    }
};
struct acc {
    int n = 0;
    KEEP acc &add(const int &x)
    {
        n += x;
        return *this;
    }
};
struct derived : acc {
    span<int> s;
    KEEP derived(span<int> t) : s(t)
    {
    }
    KEEP int go()
    {
        for (int &x : s)
            add(x);
        return n;
    }
};
template <class F> KEEP int twice(F f)
{
    return f() + f();
}
kernel void run(global int *data, local int *shared)
{
    int id = get_local_id(0);
    int own[3] = {1, 2, id};
    shared[id] = id * 7;
    barrier(CLK_LOCAL_MEM_FENCE);
    span<int> a(data + 40, 5), b(shared, 4), c(own, 3);
    derived x(a.tail()), y(b), z(c);
    data[id] =
        x.go() + 1000 * y.go() + 100000 * z.go() + c[1] + twice([&]() { return a[id] + b[1] + own[0]++; });
}
