"""Seeded kernels that move Generic pointers through calls, structs, arrays, unions and byte copies.

PoCL keeps every address space in one memory, so a pointer with the wrong class still reads the right value.
These kernels therefore check themselves: each int holds the number of its own address space, which CHECK
compares with what to_global and to_local say of the pointer. data[0] counts the disagreements, and data[1]
hashes the values that were read.

Run this file with FIRST and COUNT to try more seeds than the tests do.
"""

import random
import sys

from kernel_tools import Device, compile_kernel

from harness import legalize, spv_legalize

PRELUDE = """
#define KEEP __attribute__((noinline)) static
#define CHECK(p) (data[0] += (to_global(p) ? 1 : to_local(p) ? 2 : 3) != (*(p) & 3), data[1] = data[1] * 3 + *(p))
typedef struct { int *x; int *y; } pair;
typedef struct box { int *p; short tag; int *q[2]; pair inner; pair *link; } box;
typedef union { pair two; int *list[2]; } either;
KEEP void copy_bytes(void *to, const void *from, int n) { while (n--) ((char *)to)[n] = ((const char *)from)[n]; }
KEEP int **second(pair *p) { return &p->y; }
KEEP pair swapped(pair p) { return (pair){p.y, p.x}; }
"""
BOXES = ("(*s)", "(*t)", "own")
FIELDS = (".p", ".q[0]", ".q[c & 1]", ".inner.x", ".inner.y", ".link->x", ".link->y")


class Generator:
    """Each place has a colour, which callers turn into a class. Most assignments stay within one colour."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.stray = self.random.choice([0, 0.03, 0.15])
        self.tricks = self.random.choice([0, 0, 0.15])
        self.colours = {field: self.random.randrange(2) for field in FIELDS}
        self.colours[".q[c & 1]"] = self.colours[".q[0]"]
        self.colours[".link->x"], self.colours[".link->y"] = (
            self.colours[".inner.x"],
            self.colours[".inner.y"],
        )

    def place(self, colour):
        if self.random.random() < self.stray:
            colour = 1 - colour
        fields = [box + field for box in BOXES for field in FIELDS if self.colours[field] == colour]
        plain = [["a", "u", "*out"], ["b", "v"]][colour]
        return self.random.choice(fields if fields and self.random.random() < 0.5 else plain)

    def trick(self):
        one, other = self.random.sample(BOXES, 2)
        x, y = self.colours[".inner.x"], self.colours[".inner.y"] ^ self.random.randrange(2)
        return self.random.choice(
            [
                f"copy_bytes(&{one}.inner, &{other}.inner, sizeof(pair));",
                f"{{ either e; e.two = {one}.inner; {self.place(y)} = e.list[1]; }}",
                f"*(int **)((char *)&{one}.inner + 8) = {self.place(y)};",
                f"((int **)&{one}.inner)[1] = {self.place(y)};",
                f"*(ulong *)&{one}.inner.x = *(ulong *)&{other}.inner.x;",
                f"{self.place(x)} = (int *)((ulong){self.place(x)} & ~3ul);",
                f"{one}.inner = swapped({other}.inner);",
            ]
        )

    def statement(self, callees):
        pick, colour = self.random.choice, self.random.randrange(2)
        one, other = self.random.sample(BOXES, 2)
        if self.random.random() < self.tricks:
            return self.trick()
        choices = [
            f"{self.place(colour)} = {self.place(colour)};",
            f"{self.place(colour)} = c & {pick([1, 2, 4])} ? {self.place(colour)} : {self.place(colour)};",
            f"if (c & {pick([1, 2, 4])}) {self.place(colour)} = {self.place(colour)};",
            f"{one}.inner = {other}.inner;",
            f"{one}.q[1] = {other}.q[0];",
            f"*second(&{one}.inner) = {self.place(self.colours['.inner.y'])};",
            f"CHECK({self.place(colour)});",
            f"CHECK({self.place(colour)});",
        ]
        if callees:
            arguments = f"{self.place(0)}, {self.place(1)}, &{one}, &{pick(BOXES)}, &({self.place(0)})"
            choices += 2 * [f"{self.place(1)} = f{pick(callees)}(data, {arguments}, c + {pick([0, 1, 3])});"]
        return pick(choices)

    def function(self, number):
        body = "\n    ".join(self.statement(range(number)) for _ in range(self.random.randrange(3, 8)))
        return f"""
KEEP int *f{number}(global uint *data, int *a, int *b, box *s, box *t, int **out, int c)
{{
    int *u = a, *v = b;
    box own = *{self.random.choice("st")};
    {body}
    return {self.place(1)};
}}"""

    def call(self, count):
        sources = [self.random.choice(["in_global", "in_local", "in_private"]) for _ in range(2)]

        def source(field):
            return f"{sources[self.colours[field]]} + {self.random.randrange(4)}"

        def box(link):
            inner = f"{{{source('.inner.x')}, {source('.inner.y')}}}"
            return f"{{{source('.p')}, 0, {{{source('.q[0]')}, {source('.q[0]')}}}, {inner}, &{link}}}"

        checks = " ".join(f"CHECK({name}{self.random.choice(FIELDS)});" for name in "sstt")
        return f"""
    {{
        int c = data[{self.random.randrange(8, 16)}], *out = {sources[0]};
        pair shared_pair = {{{source(".inner.x")}, {source(".inner.y")}}};
        box s = {box("shared_pair")}, t = {box("shared_pair")};
        int *result = f{count - 1}(data, {sources[0]} + 1, {sources[1]} + 2, &s, &t, &out, c);
        CHECK(result); CHECK(out); {checks}
    }}"""

    def kernel(self):
        count = self.random.randrange(1, 5)
        functions = "".join(self.function(number) for number in range(count))
        calls = "".join(self.call(count) for _ in range(self.random.randrange(1, 4)))
        return f"""{PRELUDE}{functions}
kernel void run(global uint *data, local int *in_local)
{{
    global int *in_global = (global int *)data + 32;
    int in_private[4];
    if (get_local_id(0))
        return;
    for (int i = 0; i < 4; i++)
        in_global[i] = 4 * i + 1, in_local[i] = 4 * i + 2, in_private[i] = 4 * i + 3;
    {calls}
}}
"""


def check_seed(device, seed):
    """Returns whether every Generic pointer could be removed."""
    module = compile_kernel(Generator(seed).kernel(), "-O2" if seed % 2 else "-O0", "-fno-strict-aliasing")
    expected = device.run(module)[1:]
    kept = legalize(module, env="opencl2.2")
    assert legalize(kept, env="opencl2.2") == kept
    assert device.run(kept)[1:] == expected
    done = spv_legalize("--avoid=GenericPointer", "-", "-o", "-", input=module)
    if done.returncode != 0:
        assert "cannot be inferred" in done.stderr, done.stderr
        return False
    assert device.run(done.stdout) == [0, *expected]
    return True


if __name__ == "__main__":
    first, count = map(int, sys.argv[1:])
    with Device() as opened:
        for number in range(first, first + count):
            try:
                print(number, "concrete" if check_seed(opened, number) else "refused", flush=True)
            except AssertionError as error:
                print(number, "FAILED", str(error)[:600], flush=True)
