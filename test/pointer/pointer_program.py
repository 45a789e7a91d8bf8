"""A generated program as data, and as SPIR-V assembly."""

from dataclasses import dataclass, field

from pointer_types import (
    BOOL,
    FLOAT,
    IMAGE,
    SAMPLED,
    SAMPLER,
    TEXTURE,
    UINT,
    VOID,
    Array,
    Leaf,
    Matrix,
    Pointer,
    Struct,
    Vector,
    is_resource,
    members,
    offsets,
    stride,
)

NULL = "null"


@dataclass(frozen=True)
class Constant:
    """`value` is a number, a tuple of values, NULL, or None for OpUndef."""

    type: object
    value: object


@dataclass(frozen=True)
class Inst:
    """An operand is an id ("%name"), a Constant, or a literal."""

    op: str
    type: object = None
    id: str | None = None
    operands: tuple = ()

    def ids(self):
        return [each for each in self.operands if isinstance(each, str) and each.startswith("%")]


@dataclass(frozen=True)
class Global:
    id: str
    type: Pointer
    contents: object = None
    binding: int | None = None


@dataclass
class Program:
    version: str
    is_valid: bool
    has_pointer_strides: bool
    has_lines: bool
    globals: list = field(default_factory=list)
    functions: dict = field(default_factory=dict)  # From an id to its instructions, OpFunction first.
    pushes: list = field(default_factory=list)  # The push constants of each dispatch.

    @property
    def entry_points(self):
        """Only %main is run."""
        return [each for each in ("%main", "%other") if each in self.functions]

    @property
    def env(self):
        return {"1.3": "vulkan1.1", "1.5": "vulkan1.2"}[self.version]

    def text(self):
        return _Writer(self).text()


class _Writer:
    """Declares types and constants as they are met, so a shrunk program has only those that it needs."""

    def __init__(self, program):
        self.program = program
        self.names, self.by_text = {}, {}
        self.decorations, self.declarations = [], []

    def declare(self, stem, text, decorations=()):
        key = (text, tuple(decorations))
        if key not in self.by_text:
            name = self.by_text[key] = f"%{stem}{len(self.by_text)}" if stem.endswith("_") else f"%{stem}"
            self.declarations.append(f"{name} = {text}")
            self.decorations += [each.format(name) for each in decorations]
        return self.by_text[key]

    def type(self, t):
        if t not in self.names:
            self.names[t] = self.declare(*self.spell(t))
        return self.names[t]

    def spell(self, t):
        if t in (IMAGE, TEXTURE):
            return (
                t.name,
                f"OpTypeImage {self.type(UINT)} 2D 0 0 0 {'2 R32ui' if t == IMAGE else '1 Unknown'}",
            )
        if t in (SAMPLER, SAMPLED):
            return t.name, "OpTypeSampler" if t == SAMPLER else f"OpTypeSampledImage {self.type(TEXTURE)}"
        if isinstance(t, Leaf):
            texts = {VOID: "OpTypeVoid", BOOL: "OpTypeBool", UINT: "OpTypeInt 32 0", FLOAT: "OpTypeFloat 32"}
            return t.name, texts[t]
        if isinstance(t, Vector):
            return f"v{t.count}{t.element.name}", f"OpTypeVector {self.type(t.element)} {t.count}"
        if isinstance(t, Matrix):
            return "matrix", f"OpTypeMatrix {self.type(t.element)} {t.count}"
        if isinstance(t, Array):
            strides = [f"OpDecorate {{}} ArrayStride {stride(t.element, t.layout)}"] if t.layout else []
            if not t.count:
                return "list_", f"OpTypeRuntimeArray {self.type(t.element)}", strides
            length = self.operand(Constant(UINT, t.count))
            return "array_", f"OpTypeArray {self.type(t.element)} {length}", strides
        if isinstance(t, Struct):
            return "struct_", f"OpTypeStruct {' '.join(map(self.type, t.members))}", self.layout(t)
        is_data = not is_resource(t.pointee) and (not isinstance(t.pointee, Array) or t.pointee.layout)
        has_stride = self.program.has_pointer_strides and t.storage == "StorageBuffer" and is_data
        strides = [f"OpDecorate {{}} ArrayStride {stride(t.pointee, 'std430')}"] if has_stride else []
        return f"ptr_{t.storage}_", f"OpTypePointer {t.storage} {self.type(t.pointee)}", strides

    def layout(self, t):
        found = [f"OpDecorate {{}} {t.block}"] if t.block else []
        for i, offset in enumerate(offsets(t, t.layout) if t.layout else []):
            said, inner = [f"Offset {offset}"], t.members[i]
            while isinstance(inner, Array):
                inner = inner.element
            if isinstance(inner, Matrix):
                said += ["RowMajor" if t.layout == "std140" else "ColMajor"]
                said += [f"MatrixStride {stride(inner.element, t.layout)}"]
            found += [f"OpMemberDecorate {{}} {i} {each}" for each in said]
        return found

    def operand(self, x):
        if not isinstance(x, Constant):
            return str(x)
        t = self.type(x.type)
        if x.value is None:
            return self.declare("undef_", f"OpUndef {t}")
        if x.value == NULL:
            return self.declare("null_", f"OpConstantNull {t}")
        if x.type == BOOL:
            return self.declare(str(x.value).lower(), f"OpConstant{x.value} {t}")
        if isinstance(x.type, Leaf):
            return self.declare(f"{x.type.name}_{x.value}", f"OpConstant {t} {x.value}")
        parts = [self.operand(Constant(*each)) for each in zip(members(x.type), x.value)]
        return self.declare("constant_", f"OpConstantComposite {t} {' '.join(parts)}")

    def line(self, inst):
        words = [inst.id, "="] if inst.id else []
        words += [inst.op, self.type(inst.type)] if inst.type else [inst.op]
        has_line = self.program.has_lines and inst.op in ("OpLoad", "OpStore", "OpPhi", "OpFunctionCall")
        position = f"OpLine %file {len(self.declarations)} 1\n" if has_line else ""
        return position + " ".join([*words, *map(self.operand, inst.operands)])

    def function(self, insts):
        parameters = [each for each in insts if each.op == "OpFunctionParameter"]
        signature = " ".join(self.type(each.type) for each in [insts[0], *parameters])
        function_type = self.declare("function_", f"OpTypeFunction {signature}")
        if self.program.is_valid:
            self.decorations += [
                f"OpDecorate {p.id} Aliased" for p in parameters if isinstance(p.type, Pointer)
            ]
        return ["", f"{self.line(insts[0])} {function_type}", *map(self.line, insts[1:]), "OpFunctionEnd"]

    def variable(self, v):
        has_initializer = v.type.storage == "Private" and v.contents is not None
        initializer = [Constant(v.type.pointee, v.contents)] if has_initializer else []
        self.declarations.append(self.line(Inst("OpVariable", v.type, v.id, (v.type.storage, *initializer))))
        if v.binding is not None:
            self.decorations += [
                f"OpDecorate {v.id} DescriptorSet 0",
                f"OpDecorate {v.id} Binding {v.binding}",
            ]

    def text(self):
        program = self.program
        for each in program.globals:
            self.variable(each)
        code = [line for insts in program.functions.values() for line in self.function(insts)]
        capabilities = ["Shader", "ImageQuery"]
        capabilities += [
            f"{kind}ArrayDynamicIndexing" for kind in ("StorageBuffer", "StorageImage", "SampledImage")
        ]
        capabilities += ["VariablePointers"] if program.is_valid else []
        interface = [each.id for each in program.globals if program.version >= "1.4"]
        head = [
            f"; env: {program.env}",
            "",
            *(f"OpCapability {each}" for each in capabilities),
            "OpMemoryModel Logical GLSL450",
            *(
                " ".join([f'OpEntryPoint GLCompute {each} "{each[1:]}"', *interface])
                for each in program.entry_points
            ),
            *(f"OpExecutionMode {each} LocalSize 1 1 1" for each in program.entry_points),
            '%file = OpString "generated"',
            *(
                f'OpName {name} "{name[1:]}"'
                for name in [*program.functions, *(g.id for g in program.globals)]
            ),
        ]
        return "\n".join([*head, *self.decorations, *self.declarations, *code, ""])
