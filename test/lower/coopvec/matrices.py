"""Number formats and matrix layouts in numpy, written from docs/matrix-layouts.md."""

import ml_dtypes
import numpy as np

ROW, COLUMN, INFERENCING, TRAINING = range(4)
LAYOUTS = ["row-major", "column-major", "inferencing-optimal", "training-optimal"]

DTYPES = {f"f{bits}": np.dtype(f"f{bits // 8}") for bits in (16, 32, 64)}
DTYPES |= {f"s{bits}": np.dtype(f"i{bits // 8}") for bits in (8, 16, 32, 64)}
DTYPES |= {f"u{bits}": np.dtype(f"u{bits // 8}") for bits in (8, 16, 32, 64)}
CODES = {name: code for code, name in enumerate(DTYPES)}
CODES |= {"s8p": 1000491000, "u8p": 1000491001, "e4m3": 1000491002, "e5m2": 1000491003}
DTYPES |= {"e4m3": np.dtype(ml_dtypes.float8_e4m3fn), "e5m2": np.dtype(ml_dtypes.float8_e5m2)}


def round_up(value, multiple):
    return -(-value // multiple) * multiple


def as_bytes(array):
    return np.ascontiguousarray(array).reshape(-1).view(np.uint8)


def widened(matrix):
    """FP8 as format version 2 stores it."""
    if matrix.dtype == DTYPES["e5m2"]:
        return matrix.view(np.uint8).astype(np.uint16) << 8
    return matrix.astype(np.float16) if matrix.dtype == DTYPES["e4m3"] else matrix


def lay_out(matrix, layout, stride=0, padding=0, version=1):
    """The bytes of a matrix, with `padding` in every byte that belongs to no element."""
    if version == 2 and layout >= INFERENCING:
        matrix = widened(matrix)
    lines = np.ascontiguousarray(matrix.T if layout == COLUMN else matrix).view(np.uint8)
    count, length = lines.shape
    optimal = layout >= INFERENCING
    shape = (round_up(count, 4), round_up(length, 16)) if optimal else (count, stride or length)
    padded = np.full(shape, padding, np.uint8)
    padded[:count, :length] = lines
    return as_bytes(padded.reshape(shape[0] // 4, 4, -1, 16).swapaxes(1, 2) if optimal else padded)
