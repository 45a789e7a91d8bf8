"""A pointer that reaches a member by way of another type is not overlooked."""

import pytest
from kernel_tools import compile_kernel, needs_compiler

from harness import disassemble, legalize, refusal

pytestmark = needs_compiler

# Each sets s->y to from->y.
STORES = {
    "bytes": "for (int i = 0; i < n; i++) ((char *)s)[i] = ((char *)from)[i];",
    "past the name": "__builtin_memcpy(s->name, from->name, n);",
    "byte offset": "*(int **)((char *)s + 16) = from->y;",
    "from a member": "(&s->x)[n / 24] = from->y;",
    "as an array": "((int **)s)[2] = from->y;",
    "as an integer": "*(ulong *)&s->y = (ulong)from->y;",
    "copied as an integer": "*(ulong *)&s->y = *(ulong *)&from->y;",
    "part of a copy": "__builtin_memcpy(&s->x, &from->x, 16);",
    "another struct": "((struct { int *a[2]; int *b; } *)s)->a[n / 12] = from->y;",
    "union": "union { record r; int *all[3]; } u = {*s}; u.all[2] = from->y; *s = u.r;",
    "container": "((record *)((char *)&s->x - 8))->y = from->y;",
}
KERNEL = """
typedef struct {{ char name[8]; int *x; int *y; }} record;
__attribute__((noinline)) static void hide(record *s, record *from, int n) {{ {store} }}
kernel void run(global int *data, local int *shared)
{{
    record s = {{{{0}}, data, data}}, from = {{{{0}}, {other}, {other}}};
    hide(&s, &from, data[24]);
    *s.y = 1;
}}
"""


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize("way", STORES)
def test_a_second_class_is_noticed(way, level):
    module = compile_kernel(KERNEL.format(store=STORES[way], other="shared"), level, "-fno-strict-aliasing")
    assert "several classes" in refusal(module, "--avoid=GenericPointer", env="opencl2.2")


@pytest.mark.parametrize("way", STORES)
def test_one_class_is_still_inferred(way):
    module = compile_kernel(KERNEL.format(store=STORES[way], other="data + 1"), "-O0")
    assert "Generic" not in disassemble(legalize(module, env="opencl2.2"))
