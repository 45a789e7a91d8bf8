"""Matrix multiplies against numpy. Every sum is exact in f32, so results must match bit for bit."""

import itertools
import re
from dataclasses import dataclass

import numpy as np
import pytest
from matrices import CODES, COLUMN, DTYPES, INFERENCING, ROW, TRAINING, as_bytes, lay_out, round_up
from shaders import GLSL, HEADER, SEEDS, Shader, lower, pick, random_memory

from harness import assemble, compile_glsl, disassemble, run

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

INVOCATIONS = 3
GUARD = 0xFF  # NaN in every float format, so padding that reaches a sum shows.

# The input's type, its interpretation, the matrix, the bias and the result.
COMBINATIONS = [
    ("f16", "f16", "f16", "f16", "f16"),
    ("f16", "e4m3", "e4m3", "f16", "f16"),
    ("f16", "e5m2", "e5m2", "f16", "f16"),
    ("f32", "f32", "f32", "f32", "f32"),
    ("s8", "s8", "s8", "s32", "s32"),
    ("u32", "s8p", "s8", "s32", "s32"),
    ("f32", "s8", "s8", "s32", "s32"),
    ("u32", "u8p", "u8", "u32", "u32"),
    ("s32", "s8", "u8", "s8", "s32"),
    ("u8", "u8", "s8", "u16", "s32"),
    ("f32", "f16", "f16", "f32", "f32"),
    ("s16", "f16", "e5m2", "e4m3", "f32"),
    ("f16", "s8", "s8", "f16", "f32"),
    ("u32", "s16", "s32", "s16", "s32"),
]
ORIENTATIONS = [(ROW, False), (COLUMN, False), *itertools.product((INFERENCING, TRAINING), (False, True))]


def interpret(values, name):
    """The input conversion, in float64."""
    values = values.astype(np.float64)
    if name[0] in "su":
        limits = np.iinfo(DTYPES[name])
        return np.clip(np.rint(values), limits.min, limits.max)
    largest = {"e4m3": 448, "e5m2": 57344}.get(name, np.inf)
    return np.clip(values, -largest, largest).astype(np.float32).astype(DTYPES[name]).astype(np.float64)


def random_numbers(rng, name, shape, small):
    if name[0] in "fe":
        return (rng.integers(-16, 17, shape) / 8 if small else rng.integers(-1200, 1200, shape) / 4).astype(
            DTYPES[name]
        )
    limits = np.iinfo(DTYPES[name])
    return rng.integers(max(limits.min, -300), min(limits.max, 300) + 1, shape).astype(DTYPES[name])


@dataclass
class Layer:
    types: tuple
    rows: int
    columns: int
    layout: int = ROW
    transpose: bool = False
    has_bias: bool = True
    specialized: str = ""  # Any of M, K, L(ayout), T(ranspose), I(nput), W(eights), B(ias), O(ffsets).
    alignment: int = 16
    inputs: np.ndarray | None = None
    weights: np.ndarray | None = None
    sums_in_f16: bool = False  # Then the result need only be within the bound that the manual states.
    may_fuse_store: bool = True
    floor: int | None = None  # The input first goes through max(x, floor). F in `specialized` is for this.

    def floored(self, inputs):
        return inputs if self.floor is None else np.maximum(inputs, inputs.dtype.type(self.floor))

    def add_to(self, shader, rng, any_memory=False):
        """Returns a function that checks the results of a run."""
        input_type, seen_as, weight_type, bias_type, result_type = self.types
        count = shader.invocations * shader.groups
        packed = seen_as.endswith("p")
        length = -(-self.columns // 4) if packed else self.columns
        if packed:
            inputs = rng.integers(0, 2**32, (count, length), np.uint32).view(DTYPES[input_type])
            x = self.floored(inputs).view(DTYPES[seen_as[:-1]])[:, : self.columns].astype(np.float64)
        else:
            inputs = random_numbers(rng, input_type, (count, length), seen_as[0] in "fe")
            inputs = inputs if self.inputs is None else self.inputs
            x = interpret(self.floored(inputs), seen_as)
        weights = random_numbers(rng, weight_type, (self.rows, self.columns), True)
        weights = weights if self.weights is None else self.weights
        bias = random_numbers(rng, bias_type, self.rows, True)
        expected = x @ weights.astype(np.float64).T + self.has_bias * bias.astype(np.float64)
        magnitude = abs(x) @ abs(weights.astype(np.float64)).T + abs(bias.astype(np.float64))
        expected = (expected if result_type[0] == "f" else expected.astype(np.int64)).astype(
            DTYPES[result_type]
        )

        element = pick(rng, "uint8_t", "float16_t", "uint", "float")

        def memory(data, qualifier):
            return (
                random_memory(rng, shader, data, qualifier, [element]) if any_memory else shader.memory(data)
            )

        def value(letter, number, default=1):
            return shader.constant(number, letter in self.specialized, default)

        def offset(number):
            return shader.at_run_time(number) if rng.integers(2) else value("O", number, 0)

        line_bytes = weights.itemsize * (self.rows if self.layout == COLUMN else self.columns)
        stride = round_up(line_bytes, self.alignment) + pick(rng, 0, self.alignment)
        stored = lay_out(
            weights.T if self.transpose else weights, self.layout, stride, GUARD, shader.matrix_format
        )
        input_stride = round_up(inputs[0].nbytes, 16)
        result_stride = round_up(expected[0].nbytes + 1, 16)
        matrix_at, bias_at = 64 + self.alignment % 16, 32 + self.alignment % 16
        source, _ = shader.memory(lay_out(inputs, ROW, input_stride, GUARD))
        matrix, _ = memory(np.r_[np.full(matrix_at, GUARD, np.uint8), stored], "readonly")
        biases, _ = memory(np.r_[np.full(bias_at, GUARD, np.uint8), as_bytes(bias)], "")
        target, read = shader.memory(np.full(count * result_stride, GUARD, np.uint8))

        rows, columns = value("M", self.rows), value("K", self.columns)
        arguments = [
            "y",
            "x",
            value("I", CODES[seen_as]),
            matrix,
            offset(matrix_at),
            value("W", CODES[weight_type]),
        ]
        if self.has_bias:
            arguments += [biases, offset(bias_at), value("B", CODES[bias_type])]
        arguments += [rows, columns, value("L", self.layout, 0), value("T", self.transpose), offset(stride)]
        activation = ""
        if self.floor is not None:
            floor = f"coopvecNV<{GLSL[input_type]}, length>({value('F', self.floor, 0)})"
            activation = pick(rng, f"x = max(x, {floor});", f"x = max({floor}, x);")
        shader.statements += [
            f"{{ const int length = {f'({columns} + 3) / 4' if packed else columns};",
            f"coopvecNV<{GLSL[input_type]}, length> x;",
            f"coopvecNV<{GLSL[result_type]}, {rows}> y;",
            f"coopVecLoadNV(x, {source}, id * {input_stride});",
            activation,
            f"coopVecMatMul{'Add' * self.has_bias}NV({', '.join(arguments)});",
            pick(rng, *[""] * self.may_fuse_store, "y = min(y, y);"),  # Or else the multiply does the store.
            f"coopVecStoreNV(y, {target}, id * {result_stride}); }}",
        ]

        def check(results):
            got = read(results).reshape(count, result_stride)
            assert (got[:, expected[0].nbytes :] == GUARD).all(), self
            got = got[:, : expected[0].nbytes].copy().view(expected.dtype)
            if self.sums_in_f16:
                error = abs(got.astype(np.float64) - expected)
                assert (error <= (self.columns + 3) * 2.0**-11 * magnitude).all(), self
            else:
                np.testing.assert_array_equal(got, expected, str(self))

        return check


def check_layers(
    layers, *flags, seed=0, any_memory=False, invocations=INVOCATIONS, groups=1, matrix_format=1, **options
):
    rng = np.random.default_rng(seed)
    shader = Shader(invocations, groups, matrix_format)
    checks = [layer.add_to(shader, rng, any_memory) for layer in layers]
    results = shader.run(*flags, **options)
    for check in checks:
        check(results)
    return shader.lowered


def orientations_for(types):
    return ORIENTATIONS[2:] if types[2][0] == "e" else ORIENTATIONS


@pytest.mark.parametrize("number", range(len(COMBINATIONS)), ids=["-".join(types) for types in COMBINATIONS])
def test_each_type_combination(number):
    """By rows and by columns, with a loop and a short last block. The layouts take turns."""
    types = COMBINATIONS[number]
    orientations = orientations_for(types)
    layout = 2 * (number % (len(orientations) // 2))
    layers = [
        Layer(types, 9, 19, *orientations[layout]),
        Layer(types, 35, 3, *orientations[layout + 1], False),
    ]
    check_layers(layers)


@pytest.mark.parametrize(
    ("number", "rows", "columns", "layout", "specialized", "turn_loads"),
    [
        (0, 71, 27, COLUMN, "", 16),
        (0, 32, 300, COLUMN, "", 32),
        (1, 71, 27, TRAINING, "", 16),
        (2, 32, 16, INFERENCING, "", 16),
        (3, 35, 17, COLUMN, "O", 16),
        (4, 135, 53, COLUMN, "", 32),
        (5, 37, 50, INFERENCING, "", 16),
        (4, 29, 25, COLUMN, "", 16),
        (4, 32, 25, COLUMN, "", 16),
        (5, 93, 24, INFERENCING, "", 8),
        (10, 32, 19, COLUMN, "", 16),
    ],
)
def test_wide_blocks_by_columns(number, rows, columns, layout, specialized, turn_loads):
    """A turn reads 4 or 8 columns, 64 bytes of each or two tiles, with no branch between the loads."""
    layer = Layer(COMBINATIONS[number], rows, columns, layout, layout != COLUMN, specialized=specialized)
    blocks = disassemble(check_layers([layer], "--allow=DotProduct")).split("OpLabel")
    assert turn_loads in [block.count("OpLoad %v4uint") for block in blocks]


@pytest.mark.parametrize("layout", [COLUMN, TRAINING])
def test_bytes_by_columns_are_transposed_in_64_bits(layout):
    """The last four rows or fewer are transposed alone. Every number of inputs is left over from a turn."""
    shapes = [(25 + 2 * i, 16 + i) for i in range(8)] + [(32, 7), (75, 61)]
    layers = [
        Layer(COMBINATIONS[5 + i % 5], *each, layout, layout != COLUMN) for i, each in enumerate(shapes)
    ]
    assert "OpBitwiseXor %ulong" in disassemble(check_layers(layers, "--allow=DotProduct,Int64"))


@pytest.mark.parametrize(("columns", "numbers_by_or"), [(72, 3), (64, 0)])
def test_rows_that_end_inside_a_load_are_numbered_by_or(columns, numbers_by_or):
    """AMD's compiler then keeps their loads apart, and spills nothing."""
    lowered = check_layers([Layer(COMBINATIONS[3], 11, columns)], seed=1)  # It gives a constant stride.
    assert disassemble(lowered).count("OpBitwiseOr") == numbers_by_or


def test_a_wide_block_with_a_specialized_input_interpretation():
    types = ("f16", "f32", "f16", "f16", "f16"), ("f16", "s8", "f16", "f16", "f16")
    check_layers([Layer(each, 33, 21, COLUMN, specialized="I") for each in types])


@pytest.mark.parametrize(
    ("rows", "columns", "layout"), [(1024, 1024, ROW), (1023, 1021, COLUMN), (1, 1, TRAINING)]
)
def test_extreme_sizes_stay_small(rows, columns, layout):
    assert len(check_layers([Layer(COMBINATIONS[0], rows, columns, layout)])) < 60_000


@pytest.mark.parametrize(
    ("number", "orientation", "specialized"),
    [(0, 0, "MKLO"), (0, 1, "MKLO"), (1, 3, "MKLTIWB"), (5, 2, "MKLTIWB"), (4, 1, "LW"), (10, 5, "TI")],
)
def test_specialized_operands(number, orientation, specialized):
    check_layers([Layer(COMBINATIONS[number], 21, 19, *ORIENTATIONS[orientation], specialized=specialized)])


def test_frozen_operands_give_fixed_code():
    lowered = check_layers(
        [Layer(COMBINATIONS[5], 9, 7, TRAINING, True, specialized="MKLTIWBO")], frozen=True
    )
    assert "OpSwitch" not in disassemble(lowered)


def test_the_last_bytes_of_an_input_of_specialized_length():
    """Each is shifted out of its word. NVIDIA's driver misreads one if the word is then cast to a vector."""
    layer = Layer(("s8", "f16", "f16", "f32", "f32"), 4, 28, specialized="K")
    text = disassemble(check_layers([layer]))
    assert not re.search(r"(%\w+) = OpShiftRightLogical .*\n.* OpBitcast %v4char \1\n", text)


@pytest.mark.parametrize(("numbers", "expected"), [((5, 6), "OpSDot"), ((7,), "OpUDot"), ((8, 9), "OpSUDot")])
def test_integer_dot_products(numbers, expected):
    layers = [
        Layer(COMBINATIONS[number], 19, 23 + 280 * (number % 2), *orientation)
        for number in numbers
        for orientation in (ORIENTATIONS[0], ORIENTATIONS[1 + 2 * (number % 3)])
    ]
    text = disassemble(check_layers(layers, "--allow=DotProduct"))
    assert expected in text
    assert "OpIMul %v4uint" not in text


@pytest.mark.parametrize("input_type", ["s32", "s16", "f32", "f16"])
def test_bytes_after_a_relu_are_not_masked(input_type):
    layers = [Layer((input_type, name, name, "s32", "s32"), 3, 23, floor=0) for name in ("s8", "u8")]
    text = disassemble(check_layers(layers, "--allow=DotProduct"))
    assert not re.search(r"OpBitwiseAnd .* %uint_255$|SClamp", text, re.MULTILINE)


@pytest.mark.parametrize(
    ("input_type", "seen_as", "floor", "specialized"),
    [
        ("s32", "s8", -9, ""),
        ("f32", "s8", -9, ""),
        ("s32", "s8", -9, "F"),
        ("s32", "s8p", 0, ""),
        ("u32", "s8", 0, ""),
        ("s8", "u8", 0, ""),
    ],
)
def test_bytes_after_another_maximum(input_type, seen_as, floor, specialized):
    """The specialized floor is zero by default."""
    types = (input_type, seen_as, "s8", "s32", "s32")
    check_layers([Layer(types, 3, 23, floor=floor, specialized=specialized)], "--allow=DotProduct")


@pytest.mark.parametrize("number", [4, 7, 8])
def test_a_sum_ends_in_the_branch_that_keeps_it(number):
    """A GPU's last dot product then writes the result's register, with no move."""
    layer = Layer(COMBINATIONS[number], 14, 23, may_fuse_store=False)
    blocks = disassemble(check_layers([layer], "--allow=DotProduct")).split("OpLabel")
    assert sum(block.count("Dot %uint") == block.count("OpStore") == 4 for block in blocks) == 3


@pytest.mark.parametrize(("number", "alignment"), [(0, 2), (4, 1), (3, 4)])
def test_less_alignment_than_vulkan_demands(number, alignment):
    layers = [Layer(COMBINATIONS[number], 5, 7, layout, alignment=alignment) for layout in (ROW, COLUMN)]
    check_layers(layers, f"--coopvec-align={alignment}")


def conversion_inputs(input_type):
    """Every finite f16; or ties between f16 values, between integers, and what lies beside each."""
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    halves = halves[np.isfinite(halves)]
    if input_type == "f16":
        return halves
    if input_type == "f32":
        ties = halves[::5].astype(np.float32).view(np.uint32) + 0x1000
        large = np.float32([2**31, 2**31 - 128, -(2**31), 2**32, 2**32 - 256, 1e30, -1e30])
        return np.r_[np.r_[ties - 1, ties, ties + 1].view(np.float32), halves[::3], large].astype(np.float32)
    limits = np.iinfo(DTYPES[input_type])
    return np.r_[np.arange(max(limits.min, -5000), min(limits.max, 5000)), limits.min, limits.max].astype(
        limits.dtype
    )


@pytest.mark.parametrize(
    ("input_type", "formats"),
    [
        ("f16", "e4m3 e5m2 s8 u8"),
        ("f32", "f16 e4m3 s8 s32 u32"),
        ("s32", "s8 u8 u32 f16"),
        ("u32", "s8 s32 e5m2"),
    ],
)
def test_input_conversions_round_and_saturate(input_type, formats):
    inputs = np.resize(conversion_inputs(input_type), (2**16, 1))
    layers = []
    for name in formats.split():
        wide = "f32" if name[0] in "fe" else name[0] + "32"
        types = (input_type, name, wide, wide, wide)
        layers.append(
            Layer(types, 1, 1, has_bias=False, inputs=inputs, weights=np.ones((1, 1), DTYPES[wide]))
        )
    check_layers(layers, invocations=64, groups=1024)


@pytest.mark.parametrize("flag", ["--coopvec-sums=f16", "--allow=RoundingModeRTE,DenormPreserve"])
def test_pairs_of_f16_round_to_e4m3(flag):
    """Every f16, NaN and infinity too, in each half of a pair, beside another at random."""
    halves = np.arange(2**16, dtype=np.uint16).view(np.float16)
    inputs = np.stack([halves, np.random.default_rng(0).permutation(halves)], 1)
    types = COMBINATIONS[1]
    layer = Layer(
        types, 2, 2, INFERENCING, has_bias=False, inputs=inputs, weights=np.eye(2, dtype=DTYPES["e4m3"])
    )
    lowered = check_layers([layer], flag, invocations=64, groups=1024)
    assert re.search(r"OpExtInst %v2half %\w+ RoundEven", disassemble(lowered))


@pytest.mark.parametrize("flag", ["--coopvec-sums=f16", "--allow=RoundingModeRTE,DenormPreserve"])
def test_a_nan_in_any_e4m3_input_reaches_every_sum(flag):
    """The last invocation has none."""
    layers = []
    for columns, transpose in (1, False), (7, False), (19, True):
        inputs = np.ones((20, columns), np.float16)
        inputs[np.arange(19), np.arange(19) % columns] = np.nan
        weights = np.eye(10, columns, dtype=DTYPES["e4m3"])
        layers.append(
            Layer(COMBINATIONS[1], 10, columns, INFERENCING, transpose, inputs=inputs, weights=weights)
        )
    check_layers(layers, flag, invocations=20)


@pytest.mark.parametrize("name", ["f16", "e4m3", "e5m2", "s8"])
def test_nan_is_found_by_its_bits(name):
    """A device without float controls may fold OpIsNan away."""
    wide = "s32" if name == "s8" else "f32"
    assert "OpIsNan" not in disassemble(check_layers([Layer(("f32", name, wide, wide, wide), 2, 2)]))


def test_f16_rounds_to_nearest_where_sums_truncate():
    """lavapipe cannot truncate, so this runs the code for such a module with the mode taken out again."""
    source = (
        HEADER
        + """layout(local_size_x = 64) in;
    layout(binding = 0) buffer A { float from[]; };
    layout(binding = 1) buffer B { uint to[]; };
    layout(binding = 2) buffer C { float one[]; };
    void main() {
        coopvecNV<float, 1> x = coopvecNV<float, 1>(from[gl_GlobalInvocationID.x]);
        coopvecNV<float16_t, 1> y;
        coopVecMatMulNV(y, x, gl_ComponentTypeFloat32NV, one, 0, gl_ComponentTypeFloat32NV, 1, 1, 0, false, 16);
        coopVecStoreNV(y, to, 16 * gl_GlobalInvocationID.x);
    }"""
    )
    plain = compile_glsl(source)
    capability, mode = "OpCapability RoundingModeRTZ\n", "OpExecutionMode %main RoundingModeRTZ 32\n"
    text = disassemble(plain).replace("OpExecutionMode", mode + "OpExecutionMode", 1)
    lowered = disassemble(lower(assemble(capability + text)))
    assert lowered.count(" = Op") > disassemble(lower(plain)).count(" = Op")
    inputs = np.resize(conversion_inputs("f32"), 2**16)
    bindings = {0: inputs, 1: np.zeros((2**16, 8), np.float16), 2: np.ones(4, np.float32)}
    results = run(assemble(lowered.replace(capability, "").replace(mode, "")), bindings, 1024)
    np.testing.assert_array_equal(results[1][:, 0], inputs.astype(np.float16))


@pytest.mark.parametrize("matrix_format", [1, 2])
@pytest.mark.parametrize(("result", "flags"), [("f32", []), ("f16", ["--coopvec-sums=f16"])])
def test_every_fp8_weight(result, flags, matrix_format):
    layers = []
    for name, transpose in itertools.product(("e4m3", "e5m2"), (False, True)):
        weights = np.arange(256, dtype=np.uint8).view(DTYPES[name]).reshape(256, 1)
        types = ("f16", name, name, result, result)
        layers.append(
            Layer(types, 256, 1, INFERENCING, transpose, False, inputs=np.float16([[1]]), weights=weights)
        )
    check_layers(layers, *flags, invocations=1, matrix_format=matrix_format)


@pytest.mark.parametrize(("result", "flags"), [("f32", []), ("f16", ["--coopvec-sums=f16"])])
def test_fp8_weights_widened_in_64_bits(result, flags):
    """Every weight, and a NaN in each place. Rows and columns end in a word that is widened alone."""
    layers = []
    for name, transpose in itertools.product(("e4m3", "e5m2"), (False, True)):
        codes = np.zeros((256, 12), np.uint8)
        codes[np.arange(256), np.arange(256) % 11] = np.arange(256)
        codes = np.r_[codes, 0xFF * np.eye(12, dtype=np.uint8)]
        inputs = np.float16([[1, -1, 0.5] * 4])
        types = ("f16", name, name, result, result)
        layers.append(
            Layer(
                types, 268, 12, INFERENCING, transpose, False, inputs=inputs, weights=codes.view(DTYPES[name])
            )
        )
    assert "OpBitwiseAnd %ulong" in disassemble(check_layers(layers, "--allow=Int64", *flags, invocations=1))


@pytest.mark.parametrize("flags", [[], ["--coopvec-sums=f16"]])
def test_a_nan_weight_spoils_only_its_own_sum(flags):
    """A carry out of 0xFF would turn its neighbour, 448, into a NaN."""
    codes = np.full((18, 16), 0x7E, np.uint8)
    codes[np.arange(0, 18, 3), [0, 3, 6, 7, 9, 15]] = 0xFF
    inputs, weights = np.full((1, 16), 1 / 64, np.float16), codes.view(DTYPES["e4m3"])
    layers = [
        Layer(COMBINATIONS[1], 18, 16, INFERENCING, transpose, inputs=inputs, weights=weights)
        for transpose in (False, True)
    ]
    check_layers(layers, "--allow=Int64", *flags, invocations=1)


def test_a_specialized_row_ends_with_loads_of_single_weights():
    """A whole chunk from such a weight on could pass the end of the matrix, which no value would show."""

    def count_loads(layout):
        layer = Layer(COMBINATIONS[0], 4, 7, layout, specialized="K")
        return disassemble(check_layers([layer])).count("OpLoad")

    assert count_loads(INFERENCING) <= count_loads(ROW)


@pytest.mark.parametrize(
    ("rows", "columns", "layout", "stride", "whole", "parts"),
    [
        (4, 5, ROW, "16", 3, 1),
        (4, 5, ROW, "stride", 0, 4),
        (4, 5, ROW, "0", 0, 4),
        (13, 16, COLUMN, "32", 7, 1),
        (13, 16, COLUMN, "stride", 4, 4),
        (13, 4, TRAINING, "0", 8, 0),
    ],
)
def test_a_line_is_read_in_whole_chunks_where_the_matrix_goes_on(rows, columns, layout, stride, whole, parts):
    """Four lines each end in 10 bytes. The buffer may end with the last, or with any if the stride may be zero."""
    source = f"""{HEADER}
    layout(binding = 0) buffer Data {{ uint stride; float16_t value; }};
    layout(binding = 1) buffer Weights {{ uint w[]; }};
    void main() {{
        coopvecNV<float16_t, {rows}> y;
        coopVecMatMulNV(y, coopvecNV<float16_t, {columns}>(value), 0, w, 0, 0, {rows}, {columns}, {layout},
                        {str(layout == TRAINING).lower()}, {stride});
        value = y[stride];
    }}"""
    text = disassemble(lower(compile_glsl(source)))
    assert (text.count("OpLoad %v4uint"), text.count("OpLoad %v2uint")) == (whole, parts)


@pytest.mark.parametrize("seed", range(SEEDS or 3))
def test_random_layers(seed):
    rng = np.random.default_rng(seed)
    types = pick(rng, *COMBINATIONS)
    rows, columns = (int(rng.integers(1, pick(rng, 6, 20, 40, 600 if SEEDS else 3))) for _ in range(2))
    specialized = "".join(letter for letter in "MKLTIWBO" if rng.random() < 0.3 * (seed % 2))
    layer = Layer(
        types, rows, columns, *pick(rng, *orientations_for(types)), bool(rng.integers(2)), specialized
    )
    flags = pick(rng, [], ["-O"], ["--allow=DotProduct,Int64"], ["--coopvec-align=4"])
    layer.floor = pick(rng, None, None, 0, 1)
    check_layers(
        [layer], *flags, seed=seed, any_memory=True, env=pick(rng, "vulkan1.1", "vulkan1.2", "vulkan1.3")
    )


@pytest.mark.parametrize(
    ("declaration", "weights"),
    [
        ("layout(binding = 1) buffer W { uint data[]; } w;", "w.data"),
        (
            "layout(buffer_reference) buffer W { uint data[]; }; layout(push_constant) uniform P { W w; };",
            "w.data",
        ),
    ],
    ids=["buffer", "pointer"],
)
def test_weights_are_read_as_non_writable(declaration, weights):
    """Only then does a GPU's compiler read them once for all lanes."""
    source = f"""{HEADER} {declaration}
    layout(binding = 0) buffer Out {{ float result; }};
    void main() {{
        coopvecNV<float, 4> y;
        coopVecMatMulNV(y, coopvecNV<float, 4>(1), 1, {weights}, 0, 1, 4, 4, 0, false, 16);
        result = y[0];
    }}"""
    module = compile_glsl(source)
    assert "NonWritable" not in disassemble(module)
    assert disassemble(lower(module)).count("NonWritable") == 1
