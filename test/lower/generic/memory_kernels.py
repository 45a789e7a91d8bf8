"""Seeded kernels that use memory as C lets them: arrays and vectors seen as flat, packed structs, pointers that
may be null in each address space, and shifts that only a guard keeps defined.

data[i] starts as i, and is how a kernel gets numbers that no compiler knows. data[0] hashes what was read."""

import random

PRELUDE = """
#define KEEP __attribute__((noinline))
#define SEE(x) (data[0] = data[0] * 31 + (uint)(x))
typedef struct { uint row[3]; uint tail; uint more[2]; } record;
typedef struct __attribute__((packed)) { uchar tag; uint words[2]; } packet;
typedef struct { uchar tag; packet inner; uint last; } parcel;
typedef struct { uint4 v; uint w; } figure;
static figure grown(figure f, uint by) { f.v.xy = f.v.zw + by; return f; }
typedef struct { uint *list[2]; uint *extra; } links;
static KEEP void put(uint *p, uint v) { if (p) *p = v; }
static uint get(const uint *p) { return p ? *p : 77; }
static KEEP uint *either(uint *a, uint *b, uint c) { return c & 1 ? a : b; }
"""
# Of each object: its declaration, and its words as C names them.
OBJECTS = {
    "grid": ("uint grid[2][4]", [f"grid[{i}][{j}]" for i in range(2) for j in range(4)]),
    "quads": ("uint4 quads[2]", [f"quads[{i}].{j}" for i in range(2) for j in "xyzw"]),
    "rec": ("record rec", [*(f"rec.row[{i}]" for i in range(3)), "rec.tail", "rec.more[0]", "rec.more[1]"]),
}
SPACES = ("in_global", "in_local", "in_private")


class Generator:
    def __init__(self, seed):
        self.random = random.Random(seed)
        self.spaces = self.random.sample(SPACES, self.pick(1, 2, 3))

    def pick(self, *choices):
        return self.random.choice(choices)

    def number(self, below):
        number = self.random.randrange(below)
        return self.pick(f"{number}", f"(data[{number + 8}] - 8)", f"(data[{number + 8}] - 8)")

    def word(self):
        name = self.pick(*OBJECTS)
        words = OBJECTS[name][1]
        return self.pick(
            self.pick(*words),
            self.pick(*words),
            f"((uint *)&{name})[{self.number(len(words))}]",
            f"((private uint *)&{name})[{self.number(len(words))}]",
            f"box.inner.words[{self.number(2)}]",
            "box.last",
            f"shape.{self.pick('v.x', 'v.z', 'w')}",
        )

    def value(self):
        shift = self.number(48)
        return self.pick(
            f"data[{self.random.randrange(8, 56)}]",
            self.word(),
            f"{self.word()} + {self.random.randrange(99)}",
            f"({shift} < 32 && ({self.word()} << {shift}) > 9)",
            f"({shift} >= 32 || ({self.word()} >> {shift}) < 9)",
        )

    def pointer(self):
        place = f"{self.pick(*self.spaces)} + {self.number(4)}"
        return self.pick(place, place, "0", "p", "q", "held.extra", f"({self.number(2)} ? {place} : 0)")

    def statement(self, depth):
        a, b = (f"(uint *)({self.pointer()})" for _ in range(2))
        target = self.pick("p", "q", "held.extra", f"held.list[{self.number(2)}]")
        choices = [
            *[f"{self.word()} = {self.value()};" for _ in range(3)],
            *[f"SEE({self.value()});" for _ in range(3)],
            f"{target} = {self.pick(a, f'either({a}, {b}, {self.number(2)})')};",
            f"put({a}, {self.value()});",
            f"shape = grown(shape, {self.value()});",
            f"shape.v = {self.number(2)} ? (uint4)({self.value()}) : (uint4)(quads[1].wx, shape.v.yy);",
            f"SEE(get({self.pick(a, target)}));",
            f"SEE({a} {self.pick('==', '!=')} {b});",
            f"if ({target}) SEE({target}[{self.number(2)}]);",
        ]
        if depth:
            first, second = self.block(depth - 1), self.block(depth - 1)
            choices += [
                f"if ({self.number(2)}) {first} else {second}",
                f"for (uint i = 0; i < {self.number(3)}; i++) {first}",
                f"switch ({self.number(4)}) {{ case 0: case 2: {self.pick(first, '')} break; case 1: {second} default: SEE(1); }}",
                f"{{ uint t[2]; if ({self.number(2)}) t[0] = t[1] = 5; else t[0] = t[1] = {self.value()};"
                f" SEE(t[{self.number(2)}]); }}",
            ]
        return self.pick(*choices)

    def block(self, depth):
        return "{ " + " ".join(self.statement(depth) for _ in range(self.random.randint(1, 3))) + " }"

    def kernel(self):
        words = [word for _, names in OBJECTS.values() for word in names]
        words += ["box.inner.words[0]", "box.inner.words[1]", "box.last", "shape.w"]
        lines = [f"{declaration};" for declaration, _ in OBJECTS.values()]
        lines += [f"{word} = {100 + i};" for i, word in enumerate(words)]
        lines += [self.statement(2) for _ in range(self.random.randint(6, 12))]
        lines += [f"SEE({word});" for word in words]
        lines += [f"SEE({space}[{i}]);" for space in SPACES for i in range(4)]
        body = "\n    ".join(lines)
        return f"""{PRELUDE}
kernel void run(global uint *data, local uint *in_local)
{{
    global uint *in_global = data + 58;
    uint in_private[5], *p = 0, *q = 0;
    parcel box;
    figure shape = {{{{1, 2, 3, 4}}, 5}};
    links held = {{0}};
    for (uint i = 0; i < 5; i++)
        in_local[i] = 200 + i, in_private[i] = 300 + i;
    {body}
}}
"""
