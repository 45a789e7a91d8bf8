"""The layer's two converter commands."""

import itertools

import numpy as np
import pytest
from converter_words import converter_words

from harness import ROOT, Session, compile_glsl
from harness.layer import VALIDATION, Matrix, conversion, convert_on_device, convert_on_host, under_layer
from lower.coopvec.matrices import CODES, COLUMN, DTYPES, INFERENCING, ROW, TRAINING, as_bytes, lay_out

pytestmark = pytest.mark.filterwarnings("ignore::RuntimeWarning")

SUCCESS, INCOMPLETE = 0, 5
GUARD = 0xA5


@pytest.fixture(scope="module", autouse=True)
def layer():
    with under_layer(VALIDATION):
        yield


def convert_both_ways(shape, data, source, target, size):
    """`source` and `target` are a Matrix's type, layout and stride."""
    outputs = [np.full(size + 9, GUARD, np.uint8) for _ in range(2)]
    with Session() as session:
        assert convert_on_host(session, shape, Matrix(data, *source), Matrix(outputs[0], *target)) == (
            SUCCESS,
            size,
        )
        convert_on_device(session, shape, Matrix(data, *source), Matrix(outputs[1], *target))
        host, device = map(session.read, outputs)
    np.testing.assert_array_equal(device, host)
    assert (host[size:] == GUARD).all()
    return host[:size]


@pytest.mark.parametrize("name", ["s8", "f16", "f32"])
def test_every_change_of_layout_leaves_the_bytes_between_rows(name):
    values = np.random.default_rng(0).integers(-99, 99, (7, 21)).astype(DTYPES[name])
    strides = {ROW: 22 * values.itemsize, COLUMN: 9 * values.itemsize, INFERENCING: 0, TRAINING: 5}
    after_last = {ROW: values.itemsize, COLUMN: 2 * values.itemsize}
    for before, after in itertools.product(strides, strides):
        expected = lay_out(values, after, strides[after], GUARD if after in after_last else 0)
        size = len(expected) - after_last.get(after, 0)
        formats = [(CODES[name], layout, strides[layout]) for layout in (before, after)]
        converted = convert_both_ways(
            values.shape, lay_out(values, before, strides[before], 0xFF), *formats, size
        )
        np.testing.assert_array_equal(converted, expected[:size])


@pytest.mark.parametrize(
    "names", [*itertools.permutations(["f32", "f16", "e4m3"], 2), ("f16", "e5m2"), ("e5m2", "f32")]
)
def test_the_device_rounds_as_the_host_does(names):
    halves = np.arange(2**16, dtype=np.uint32)
    bits = {
        "f16": halves.astype(np.uint16),
        "f32": halves << 16 | np.uint32([0, 0x1000, 0x1001, 0xFFF] * 2**14),
    }
    data = as_bytes(bits.get(names[0], halves.astype(np.uint8)))
    source = CODES[names[0]], ROW, len(data) // 256
    size = 2**16 * DTYPES[names[1]].itemsize
    converted = convert_both_ways((256, 256), data, source, (CODES[names[1]], INFERENCING), size)
    expected = lay_out(data.view(DTYPES[names[0]]).astype(DTYPES[names[1]]).reshape(256, 256), INFERENCING)
    np.testing.assert_array_equal(
        *(each.view(DTYPES[names[1]]).astype(np.float32) for each in (converted, expected))
    )


@pytest.mark.parametrize("name", ["e4m3", "e5m2"])
def test_format_version_2_stores_fp8_as_f16(name):
    codes = np.resize(np.arange(256, dtype=np.uint8), (13, 21)).view(DTYPES[name])
    floats = np.random.default_rng(0).standard_normal(codes.shape, np.float32)
    rounded = floats.astype(DTYPES[name])
    rows, first, second = (CODES[name], ROW, 21), (CODES[name], INFERENCING), (CODES[name], TRAINING)
    wide = CODES["f32"], ROW, 84

    def tiles(values):
        return lay_out(values, TRAINING, version=2)

    with under_layer(VALIDATION, matrix_format=2):
        for data, source, target, expected in (
            (as_bytes(codes), rows, first, tiles(codes)),
            (tiles(codes), first, second, tiles(codes)),
            (as_bytes(floats), wide, second, tiles(rounded)),
            (tiles(rounded), first, wide, as_bytes(rounded.astype(np.float32))),
            (as_bytes(floats), wide, (CODES["f16"], TRAINING), tiles(floats.astype(np.float16))),
        ):
            converted = convert_both_ways(codes.shape, data, source, target, len(expected))
            np.testing.assert_array_equal(converted, expected)


def test_a_size_query_looks_only_at_the_destination():
    nonsense = Matrix(None, 77, 9, 1)
    with Session() as session:
        assert convert_on_host(session, (3, 5), nonsense, Matrix(None, CODES["f16"], ROW, 32)) == (
            SUCCESS,
            74,
        )
        assert convert_on_host(session, (3, 5), nonsense, Matrix(None, CODES["e4m3"], TRAINING)) == (
            SUCCESS,
            64,
        )


def test_too_little_room_writes_nothing():
    source, target = np.ones((3, 5), np.float32), np.zeros(16, np.float32)
    with Session() as session:
        result, _ = convert_on_host(
            session, (3, 5), Matrix(source, 1, ROW, 20), Matrix(target, 1, ROW, 20, size=59)
        )
        assert result == INCOMPLETE
        assert not session.read(target).any()


def test_a_conversion_restores_the_pipeline_and_the_push_constants():
    source = """#version 450
    layout(binding = 0) buffer Data { float data[]; };
    layout(push_constant) uniform Push { float factor, unused[20], addend; };
    void main() { data[0] = data[1] * factor + addend; }"""
    rows, columns, again = np.float32([[1, 2], [3, 4]]), np.zeros(4, np.float32), np.zeros(4, np.float16)
    with Session() as session:
        conversions = [
            conversion(session, (2, 2), Matrix(rows, 1, ROW, 8), Matrix(columns, 1, COLUMN, 8)),
            conversion(session, (2, 2), Matrix(columns, 1, ROW, 8), Matrix(again, 0, ROW, 4)),
        ]
        push = np.float32([10, *[0] * 20, 0.5])
        session.pipeline(compile_glsl(source), {0: columns}).execute(1, push, conversions)
        assert session.read(columns).tolist() == [30.5, 3, 2, 4]
        assert session.read(again)[1:].tolist() == [3, 2, 4]


def test_the_converter_is_compiled_from_its_source():
    assert (ROOT / "layer" / "convert.inc").read_text() == converter_words()
