"""spv-coopvec-matrix: layouts, conversions and refusals."""

import itertools

import numpy as np
import pytest
from matrices import COLUMN, DTYPES, INFERENCING, LAYOUTS, ROW, TRAINING, as_bytes, lay_out

from harness import SPV_COOPVEC_MATRIX, output_of, spv_coopvec_matrix


def flags(rows, columns, source, target):
    return ["--rows", str(rows), "--columns", str(columns), "--from", source, "--to", target]


def layout_name(layout, version):
    return LAYOUTS[layout] + "-v2" * (version == 2)


def convert(data, *description):
    return output_of(SPV_COOPVEC_MATRIX, *flags(*description), "-", "-o", "-", input=data.tobytes())


@pytest.mark.parametrize("layout", [INFERENCING, TRAINING])
def test_format_version_1(layout):
    """Users keep weights in these layouts, so the expected values here must never change."""
    matrix = (10 * np.arange(1, 6)[:, None] + np.arange(5)).astype(np.uint32)
    expected = [
        *(10, 11, 12, 13, 20, 21, 22, 23, 30, 31, 32, 33, 40, 41, 42, 43),
        *(14, 0, 0, 0, 24, 0, 0, 0, 34, 0, 0, 0, 44, 0, 0, 0),
        *(50, 51, 52, 53, *[0] * 12),
        *(54, *[0] * 15),
    ]
    got = convert(matrix, 5, 5, "row-major:u32", f"{LAYOUTS[layout]}:u32")
    assert np.frombuffer(got, "<u4").tolist() == expected
    assert b"matrix format 1" in output_of(SPV_COOPVEC_MATRIX, "--version")


@pytest.mark.parametrize("layout", ["inferencing-optimal-v2", "training-optimal-v2"])
@pytest.mark.parametrize(
    ("name", "codes", "halves"),
    [
        ("e4m3", [0x38, 0x01, 0xFE, 0x80, 0xFF], [0x3C00, 0x1800, 0xDF00, 0x8000, 0xFE00]),
        ("e5m2", [0x3C, 0x01, 0xFC, 0x80, 0x7D], [0x3C00, 0x0100, 0xFC00, 0x8000, 0x7D00]),
    ],
)
def test_format_version_2(layout, name, codes, halves):
    """These expected values must never change either. The matrix takes two tiles across and two down."""
    matrix = np.zeros((5, 9), np.uint8)
    places = {(0, 0): 0, (1, 7): 15, (3, 8): 56, (4, 2): 66, (4, 8): 96}
    matrix[tuple(zip(*places))] = codes
    expected = np.zeros(128, "<u2")
    expected[list(places.values())] = halves
    assert convert(matrix, 5, 9, f"row-major:{name}", f"{layout}:{name}") == expected.tobytes()


@pytest.mark.parametrize("name", ["e4m3", "e5m2"])
def test_every_fp8_code_survives_a_change_of_version(name):
    first, second = f"inferencing-optimal:{name}", f"inferencing-optimal-v2:{name}"
    stored = np.arange(256, dtype=np.uint8)
    migrated = np.frombuffer(convert(stored, 8, 32, first, second), np.uint8)
    assert len(migrated) == 512
    assert convert(migrated, 8, 32, second, first) == stored.tobytes()


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("name", DTYPES)
def test_every_pair_of_layouts(name):
    rng = np.random.default_rng(1)
    size = DTYPES[name].itemsize
    layouts = [(layout, 1) for layout in range(4)] + [(INFERENCING, 2), (TRAINING, 2)]
    for (source, old), (target, new) in itertools.product(layouts, repeat=2):
        if name.startswith("e") and target <= COLUMN:
            continue
        rows, columns = rng.integers(1, 40, 2)
        matrix = rng.integers(0, 256, (rows, columns * size), np.uint8).view(DTYPES[name])
        strides = rng.choice([0, 41 * size, 64 * size], 2)
        formats = [
            f"{layout_name(source, old)}:{name}:{strides[0]}",
            f"{layout_name(target, new)}:{name}:{strides[1]}",
        ]
        expected = lay_out(matrix, target, strides[1], 0, new).tobytes()
        assert convert(lay_out(matrix, source, strides[0], 0xA5, old), rows, columns, *formats) == expected
        assert int(output_of(SPV_COOPVEC_MATRIX, *flags(rows, columns, *formats), "--size")) == len(expected)


def interesting_values(name):
    """Every value of a narrow type; for f32, every f16 value, every tie between two, and their neighbours."""
    if name != "f32":
        size = DTYPES[name].itemsize
        return np.arange(256**size, dtype=f"u{size}").view(DTYPES[name])
    upper = np.arange(2**20, dtype=np.uint32) << 12
    return np.concatenate([upper, upper[::3] + 1, upper[1::3] - 1, upper[:1]]).view(np.float32)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("source", "target"),
    [
        pair
        for pair in itertools.permutations(["f32", "f16", "e4m3", "e5m2"], 2)
        if set(pair) != {"e4m3", "e5m2"}
    ],
)
def test_every_value_rounds_as_numpy_does(source, target):
    values = np.resize(interesting_values(source), (4, -(-len(interesting_values(source)) // 64) * 16))
    got = convert(values, *values.shape, f"row-major:{source}", f"training-optimal:{target}")
    got = np.frombuffer(got, DTYPES[target])
    expected = lay_out(values.astype(np.float32).astype(DTYPES[target]), TRAINING).view(DTYPES[target])
    is_nan = np.isnan(expected.astype(np.float32))
    assert (np.isnan(got.astype(np.float32)) == is_nan).all()
    assert (as_bytes(got[~is_nan]) == as_bytes(expected[~is_nan])).all()


@pytest.mark.parametrize("wide", ["f32", "f16"])
@pytest.mark.parametrize("narrow", ["e4m3", "e5m2"])
def test_version_2_rounds_as_version_1_does(wide, narrow):
    values = np.resize(interesting_values(wide), (256, 8192 if wide == "f32" else 256))

    def there_and_back(layout):
        formats = f"row-major:{wide}", f"{layout}:{narrow}"
        stored = np.frombuffer(convert(values, *values.shape, *formats), np.uint8)
        return convert(stored, *values.shape, *reversed(formats))

    assert there_and_back("training-optimal-v2") == there_and_back("training-optimal")


def test_the_last_row_needs_no_padding():
    matrix = np.arange(6, dtype=np.float16).reshape(2, 3)
    assert (
        convert(lay_out(matrix, ROW, 16)[:22], 2, 3, "row-major:f16:16", "row-major:f16") == matrix.tobytes()
    )


@pytest.mark.parametrize(
    ("size", "description", "status", "message"),
    [
        (23, (3, 4, "row-major:f16", "row-major:f32"), 1, "has 23 bytes, but this matrix takes 24"),
        (48, (3, 4, "row-major:f16", "row-major:f32"), 1, "too long: this matrix takes 24 bytes"),
        (0, (3, 4, "training-optimal:f16", "row-major:f32"), 1, "has 0 bytes, but this matrix takes 64"),
        (
            64,
            (4, 16, "training-optimal-v2:e4m3", "row-major:f32"),
            1,
            "has 64 bytes, but this matrix takes 128",
        ),
        (24, (3, 4, "row-major:f16:6", "row-major:f32"), 1, "a row needs at least 8"),
        (24, (3, 4, "row-major:f16", "column-major:f32:8"), 1, "a column needs at least 12"),
        (24, (3, 4, "row-major:f16", "row-major:f32:18"), 1, "f32 needs a multiple of 4"),
        (24, (3, 4, "row-major:f16", "row-major:s8"), 1, "f16 cannot be converted to s8"),
        (96, (3, 4, "row-major:f64", "row-major:f32"), 1, "f64 cannot be converted to f32"),
        (12, (3, 4, "row-major:e4m3", "training-optimal:e5m2"), 1, "e4m3 cannot be converted to e5m2"),
        (24, (3, 4, "row-major:f16", "row-major:e4m3"), 1, "only as inferencing-optimal or training-optimal"),
        (24, (2**32 - 1, 2**32 - 1, "row-major:f64", "row-major:f64"), 1, "limit of 2147483648 bytes"),
        (24, (0, 4, "row-major:f16", "row-major:f16"), 2, "--rows is '0'"),
        (24, (3, "-4", "row-major:f16", "row-major:f16"), 2, "--columns is '-4'"),
        (24, (3, 4, "rows:f16", "row-major:f16"), 2, "must start with row-major"),
        (24, (3, 4, "row-major", "row-major:f16"), 2, "needs a type"),
        (24, (3, 4, "row-major:f16:8x", "row-major:f16"), 2, "the stride is '8x'"),
    ],
)
def test_a_refusal_says_what_was_expected_and_writes_nothing(tmp_path, size, description, status, message):
    (tmp_path / "in.bin").write_bytes(bytes(size))
    done = spv_coopvec_matrix(*flags(*description), "in.bin", "-o", "out.bin", cwd=tmp_path)
    assert done.returncode == status
    assert message in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in.bin"]


@pytest.mark.parametrize(
    ("shape", "dtype", "description"),
    [
        ((3, 4), np.float16, (3, 4, "row-major:f16", "row-major:f32")),
        ((300, 400), np.float64, (300, 400, "row-major:f16", "row-major:f32")),
        ((1, 1), np.uint8, (1, 1, "row-major:u8", "row-major:u8")),
        ((8, 8), np.float16, (8, 8, "row-major:f32", "row-major:f16")),
    ],
    ids=["as-described", "far-too-long", "shorter-than-the-magic", "the-right-size-by-chance"],
)
def test_a_numpy_file_is_named(tmp_path, shape, dtype, description):
    np.save(tmp_path / "in.npy", np.ones(shape, dtype))
    done = spv_coopvec_matrix(*flags(*description), "in.npy", "-o", "out.bin", cwd=tmp_path)
    assert done.returncode == 1 and "NumPy .npy file" in done.stderr and "tofile" in done.stderr
    assert not (tmp_path / "out.bin").exists()


@pytest.mark.parametrize(
    "arguments",
    [
        "in --rows=1 --columns=2 --from=row-major:u8 --to=row-major:u8 --output=-",
        "--r 1 --col=2 --f row-major:u8 --t row-major:u8 -o- -- in",
    ],
)
def test_flags_are_written_as_for_getopt_long(tmp_path, arguments):
    (tmp_path / "in").write_bytes(b"\r\n")
    assert output_of(SPV_COOPVEC_MATRIX, *arguments.split(), cwd=tmp_path) == b"\r\n"


@pytest.mark.parametrize(
    ("word", "said"),
    [("--rows", "needs a value"), ("-o", "needs a value")]
    + [(word, "unknown option") for word in ("--size=1", "--rowse", "--=1", "-r")],
)
def test_a_wrong_flag(word, said):
    done = spv_coopvec_matrix(word)
    assert done.returncode == 2 and said in done.stderr and word in done.stderr
