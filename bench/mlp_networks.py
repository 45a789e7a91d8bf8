"""The networks that mlp.py and mlp_gpu.py measure: their shaders and their data.

Each has two spellings. One uses cooperative vectors. The other is the fastest plain GLSL known for lavapipe:
16-byte loads, inputs in registers, f32 or integer sums, and a rolled loop that makes four rows a turn.
Four pairs are files in inputs/mlp, and the rest are generated in the same style."""

import itertools
from dataclasses import dataclass

import ml_dtypes
import numpy as np

from harness import ROOT, SPV_COOPVEC_MATRIX, compile_glsl, legalize, output_of

LAYOUTS = ["row-major", "column-major", "inferencing-optimal", "training-optimal"]

ROW, COLUMN, INFERENCING, TRAINING = range(4)

HEADER = """#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
#extension GL_EXT_control_flow_attributes : require
#extension GL_KHR_memory_scope_semantics : require
"""

BUFFERS = """layout(local_size_x = 64) in;
layout(binding = 0) restrict readonly buffer Block0 {{ {0} X[]; }};
layout(binding = 1) restrict readonly buffer Block1 {{ {0} W[]; }};
layout(binding = 2) restrict readonly buffer Block2 {{ {1} B[]; }};
layout(binding = 3) restrict writeonly buffer Block3 {{ {2} Y[]; }};
"""

POINTERS = """#extension GL_EXT_buffer_reference : require
layout(local_size_x = 64) in;
layout(buffer_reference) readonly buffer Words { uint data[]; };
layout(push_constant) uniform Push { Words weights, biases; };
layout(binding = 0) restrict readonly buffer Block0 { uint X[]; };
layout(binding = 3) restrict writeonly buffer Block3 { uint Y[]; };
#define W weights.data
#define B biases.data
"""

TUNED_FUNCTIONS = """ivec4 s8x4(uint w) { return ivec4(w) << ivec4(24, 16, 8, 0) >> 24; }
int dot(ivec4 a, ivec4 b) { a *= b; return a.x + a.y + a.z + a.w; }
vec4 f16x4(uvec2 w) { return vec4(unpackHalf2x16(w.x), unpackHalf2x16(w.y)); }
"""


@dataclass(frozen=True)
class Kind:
    weight: type
    input: type
    result: type
    code: int  # Of the matrix's interpretation.
    bias_code: int
    groups: tuple[str, ...] = ()  # GLSL for each four numbers in the uvec4 `q`.


KINDS = {
    "f16": Kind(np.float16, np.float16, np.float16, 0, 0, ("f16x4(q.xy)", "f16x4(q.zw)")),
    "f32": Kind(np.float32, np.float32, np.float32, 1, 1, ("uintBitsToFloat(q)",)),
    "s8": Kind(np.int8, np.int8, np.int32, 3, 5, tuple(f"s8x4(q.{each})" for each in "xyzw")),
    "e4m3": Kind(ml_dtypes.float8_e4m3fn, np.float16, np.float16, 1000491002, 0),
}


def round_up(value: int, multiple: int) -> int:
    return -(-value // multiple) * multiple


def padded(array: np.ndarray, rows: int = 1) -> np.ndarray:
    """Zeros to a multiple of `rows` rows and of 16 bytes a row."""
    return np.pad(array, ((0, -len(array) % rows), (0, -array.shape[1] % (16 // array.itemsize))))


def joined(parts: list[bytes], alignment: int) -> tuple[np.ndarray, list[int]]:
    """One buffer, and where each part starts in it."""
    parts = [part.ljust(round_up(len(part), alignment), b"\0") for part in parts]
    return np.frombuffer(b"".join(parts), np.uint8), [0, *itertools.accumulate(map(len, parts))]


class Network:
    """`name` is the weights' type and the layers' widths. Hidden layers end in a ReLU."""

    def __init__(
        self,
        name: str,
        layout: int = ROW,
        specialized: bool = False,
        transposed: bool = False,
        physical: bool = False,
        matrix_format: int = 1,
    ) -> None:
        self.name, self.layout, self.specialized = name, layout, specialized
        self.transposed, self.physical, self.matrix_format = transposed, physical, matrix_format
        self.type, *widths = name.split("-")
        self.kind = KINDS[self.type]
        self.widths = [int(width) for width in widths]
        self.rng = np.random.default_rng(0)
        shapes = [(rows, columns) for columns, rows in itertools.pairwise(self.widths)]
        self.weights = [self.random(self.kind.weight, shape, shape[1] ** -0.5) for shape in shapes]
        biases = [self.random(self.kind.result, (rows,), 0.1).tobytes() for rows, _ in shapes]
        self.biases, self.bias_offsets = joined(biases, 16)
        self.tuned_weights, self.tuned_offsets = joined(
            [padded(each, 4).tobytes() for each in self.weights], 64
        )
        self.laid_out, self.offsets = joined([self.lay_out(each) for each in self.weights], 64)
        self.input_stride = round_up(self.widths[0] * np.dtype(self.kind.input).itemsize, 16)
        self.result_stride = round_up(self.widths[-1] * np.dtype(self.kind.result).itemsize, 16)

    def title(self) -> str:
        notes = {
            LAYOUTS[self.layout]: self.layout,
            "specialized": self.specialized,
            "transposed": self.transposed,
            "by pointer": self.physical,
            "format 2": self.matrix_format == 2,
        }
        return ", ".join([self.name, *(note for note, applies in notes.items() if applies)])

    def lowered(self, *flags: str) -> bytes:
        module = compile_glsl(self.source("coopvec"))
        return legalize(module, f"--coopvec-matrix-format={self.matrix_format}", *flags)

    def random(self, dtype: type, shape: tuple[int, ...], scale: float) -> np.ndarray:
        return (self.rng.standard_normal(shape) * (30 if self.type == "s8" else scale)).astype(dtype)

    def stride(self, weights: np.ndarray) -> int:
        return round_up(weights.shape[self.layout != 1] * weights.itemsize, 16)

    def stored_size(self) -> int:
        """Of one weight, in bytes."""
        is_widened = self.type == "e4m3" and self.matrix_format == 2
        return 2 if is_widened else np.dtype(self.kind.weight).itemsize

    def lay_out(self, weights: np.ndarray) -> bytes:
        weights = weights.T if self.transposed else weights
        shape = ("--rows", weights.shape[0], "--columns", weights.shape[1])
        layout = LAYOUTS[self.layout] + "-v2" * (self.matrix_format == 2)
        target = f"{layout}:{self.type}:{self.stride(weights)}"
        formats = ("--from", f"row-major:{self.type}", "--to", target)
        return output_of(SPV_COOPVEC_MATRIX, *shape, *formats, "-", "-o", "-", input=weights.tobytes())

    def source(self, spelling: str) -> str:
        file = ROOT / "bench" / "inputs" / "mlp" / f"{self.name}.{spelling}.comp"
        is_plain = not (self.specialized or self.transposed or self.physical)
        is_as_in_file = is_plain and self.layout == (INFERENCING if self.type == "e4m3" else ROW)
        if file.exists() and (spelling == "tuned" or is_as_in_file):
            return file.read_text()
        return self.tuned() if spelling == "tuned" else self.cooperative()

    def cooperative(self) -> str:
        memory = POINTERS if self.physical else BUFFERS.format(*["uint"] * 3)
        lines = [HEADER, "#extension GL_NV_cooperative_vector : require", memory]
        for number, value in enumerate([*self.widths, self.layout]):
            lines.append(
                f"layout(constant_id = {number}) " * self.specialized + f"const int c{number} = {value};"
            )
        first, rest = {"f32": ("float",) * 2, "s8": ("int8_t", "int")}.get(self.type, ("float16_t",) * 2)
        code = self.kind.code
        lines.append("void main() { uint g = gl_GlobalInvocationID.x;")
        lines.append(f"coopvecNV<{first}, c0> v0; coopVecLoadNV(v0, X, g * {self.input_stride});")
        for i, weights in enumerate(self.weights, 1):
            matrix = f"W, {self.offsets[i - 1]}, {code}"
            bias = f"B, {self.bias_offsets[i - 1]}, {self.kind.bias_code}"
            shape = (
                f"c{i}, c{i - 1}, c{len(self.widths)}, {str(self.transposed).lower()}, {self.stride(weights)}"
            )
            lines.append(f"coopvecNV<{rest}, c{i}> v{i};")
            lines.append(f"coopVecMatMulAddNV(v{i}, v{i - 1}, {code}, {matrix}, {bias}, {shape});")
            if i < len(self.weights):
                lines.append(f"v{i} = max(v{i}, coopvecNV<{rest}, c{i}>(0));")
        return "\n".join([*lines, f"coopVecStoreNV(v{len(self.weights)}, Y, g * {self.result_stride}); }}"])

    def tuned(self) -> str:
        is_half = self.type == "f16"
        vector = "ivec4" if self.type == "s8" else "vec4"
        stored = "f16vec4" if is_half else vector
        groups = self.kind.groups
        lines = [HEADER, TUNED_FUNCTIONS, BUFFERS.format("uvec4", stored, stored)]
        lines.append("void main() { uint g = gl_GlobalInvocationID.x; uvec4 q;")
        for k in range(self.input_stride // 16 * len(groups)):
            lines.append(
                f"q = X[g * {self.input_stride // 16} + {k // len(groups)}];" * (k % len(groups) == 0)
            )
            lines.append(f"{vector} x0_{k} = {groups[k % len(groups)]};")
        for i, weights in enumerate(self.weights):
            turns, inputs = (-(-extent // 4) for extent in weights.shape)
            pitch = -(-inputs // len(groups))
            lines.append(f"{vector} y{i}[{turns}]; [[dont_unroll]] for (int m = 0; m < {turns}; m++) {{")
            lines.append(f"{vector} s = {vector}(B[{self.bias_offsets[i] // (8 if is_half else 16)} + m]);")
            for chunk, row in itertools.product(range(pitch), range(4)):
                lines.append(f"q = W[{self.tuned_offsets[i] // 16 + row * pitch + chunk} + m * {4 * pitch}];")
                used = zip(groups, range(chunk * len(groups), inputs))
                lines += [f"s[{row}] += dot({group}, x{i}_{k});" for group, k in used]
            if i + 1 == len(self.weights):
                lines.append(f"Y[g * {self.result_stride // (8 if is_half else 16)} + m] = {stored}(s); }}")
            else:
                lines.append(f"y{i}[m] = max({vector}({stored}(s)), 0); }}")
                lines += [f"{vector} x{i + 1}_{k} = y{i}[{k}];" for k in range(turns)]
        return "\n".join([*lines, "}"])
