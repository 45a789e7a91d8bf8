"""The types of generated programs, and where their parts lie in a buffer."""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Leaf:
    name: str


VOID, BOOL, UINT, FLOAT = map(Leaf, ("void", "bool", "uint", "float"))
HANDLES = IMAGE, TEXTURE, SAMPLER, SAMPLED = tuple(map(Leaf, ("image", "texture", "sampler", "sampled")))


@dataclass(frozen=True)
class Vector:
    element: Leaf
    count: int


@dataclass(frozen=True)
class Matrix:
    element: Vector
    count: int


@dataclass(frozen=True)
class Array:
    element: object
    count: int  # 0: as many as the buffer holds.
    layout: str | None = None


@dataclass(frozen=True)
class Struct:
    members: tuple
    layout: str | None = None  # std430 has column-major matrices, and std140 row-major ones.
    block: str | None = None


@dataclass(frozen=True)
class Pointer:
    """`storage` and the pointee's layout are what the module says, which may be wrong. `traits` are true:

    write: it may be stored through.           shared: it is in a buffer or Workgroup, so atomics work.
    element: it points at an array's element.  whole: it is a variable or a parameter."""

    storage: str | None
    pointee: object
    traits: frozenset = frozenset()


def members(t):
    """The type of each member, or of each element where their number is fixed."""
    if isinstance(t, Struct):
        return t.members
    return (t.element,) * t.count if isinstance(t, (Vector, Matrix, Array)) else ()


def laid_out(t, layout):
    """The same type in another layout, or in none. A block has only its own."""
    if isinstance(t, Array) and not is_resource(t.element):
        return Array(laid_out(t.element, layout), t.count, layout)
    if isinstance(t, Struct) and not t.block:
        return replace(t, members=tuple(laid_out(each, layout) for each in t.members), layout=layout)
    return t


def plain(t):
    return laid_out(t, None)


def is_resource(t):
    return t in HANDLES or isinstance(t, Struct) and bool(t.block)


def holds_pointer(t):
    return t in HANDLES or isinstance(t, Pointer) or any(map(holds_pointer, members(t)))


def routes(t, wanted):
    """Each way into `t` that ends at `wanted` in any layout: a list of (composite, member or None)."""
    if plain(t) == wanted:
        return [[]]
    if isinstance(t, Struct):
        return [[(t, i), *rest] for i, each in enumerate(t.members) for rest in routes(each, wanted)]
    if isinstance(t, (Vector, Matrix, Array)):
        return [[(t, None), *rest] for rest in routes(t.element, wanted)]
    return []


def _round_up(n, unit):
    return n + -n % unit


def alignment(t, layout):
    if isinstance(t, Leaf):
        return 4
    if isinstance(t, Vector):
        return 8 if t.count == 2 else 16
    parts = t.members if isinstance(t, Struct) else [t.element]
    return 16 if layout == "std140" else max(alignment(each, layout) for each in parts)


def stride(element, layout):
    return _round_up(size(element, layout), alignment(Array(element, 1), layout))


def offsets(struct, layout):
    found, end = [], 0
    for each in struct.members:
        found.append(_round_up(end, alignment(each, layout)))
        end = found[-1] + size(each, layout)
    return found


def size(t, layout):
    if isinstance(t, Leaf):
        return 4
    if isinstance(t, Vector):
        return 4 * t.count
    if isinstance(t, Struct):
        return _round_up(offsets(t, layout)[-1] + size(t.members[-1], layout), alignment(t, layout))
    return t.count * stride(t.element, layout)


def scalars(t, value, layout, at=0):
    """The byte offset, type and value of each number in `value`."""
    if isinstance(t, Leaf):
        yield at, t, value
    elif isinstance(t, Struct):
        for each, part, offset in zip(t.members, value, offsets(t, layout)):
            yield from scalars(each, part, layout, at + offset)
    elif isinstance(t, Matrix) and layout == "std140":
        for c, column in enumerate(value):
            yield from ((at + 16 * r + 4 * c, FLOAT, x) for r, x in enumerate(column))
    else:
        step = 4 if isinstance(t, Vector) else stride(t.element, layout)
        for i, part in enumerate(value):
            yield from scalars(t.element, part, layout, at + i * step)
