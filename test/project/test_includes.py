"""Includes point one way, and no pass includes another."""

import re
from pathlib import PurePath

import pytest

from harness import ROOT

LAYERS = [
    ["include"],
    ["platform"],
    ["support"],
    ["ir"],
    ["target"],
    ["analysis"],
    ["transform"],
    ["pointer", "matrix", "long_vector"],
    ["reader", "writer", "repair", "lower", "opt", "specialize"],
    ["driver"],
]
RANK = {name: rank for rank, names in enumerate(LAYERS) for name in names}


def layer(path):
    return path.parts[1] if path.parts[0] == "src" else path.parts[0]


def pass_of(path):
    """A pass is a folder of src/lower/ or src/repair/, or a source file there."""
    return PurePath(path.parts[2]).stem


def allowed(source, header):
    ours, theirs = layer(source), layer(header)
    if "tools" in (ours, theirs):
        return ours == "tools" and theirs in ("tools", "platform", "include")
    if ours == theirs and ours in ("lower", "repair"):
        return pass_of(source) == pass_of(header)
    return ours == theirs or RANK[theirs] < RANK[ours]


def includes():
    for top in ("include", "src", "tools"):
        for source in sorted((ROOT / top).rglob("*.[ch]")):
            for name in re.findall(r'(?m)^\s*#\s*include\s*["<](.*?)[">]', source.read_text()):
                places = (
                    folder / name for folder in (source.parent, ROOT / top, ROOT / "src", ROOT / "include")
                )
                if header := next((place for place in places if place.exists()), None):
                    yield source.relative_to(ROOT), header.resolve().relative_to(ROOT)


def test_everything_in_src_is_in_a_layer():
    assert {entry.name for entry in (ROOT / "src").iterdir()} == set(RANK) - {"include"}


def test_includes_point_one_way():
    found = list(includes())
    assert found
    assert [f"{source} includes {header}" for source, header in found if not allowed(source, header)] == []


@pytest.mark.parametrize(
    ("source", "header"),
    [
        ("src/ir/edit.c", "src/analysis/cfg.h"),
        ("src/opt/fold.c", "src/lower/image/image.h"),
        ("src/lower/image/image.c", "src/lower/coopvec/coopvec.h"),
        ("src/lower/image/image.c", "src/driver/pipeline.h"),
        ("src/repair/interlock.c", "src/repair/image_offsets.h"),
        ("src/transform/prune.c", "src/opt/context.h"),
        ("src/pointer/flow.c", "src/lower/image/steps.h"),
        ("tools/spv-legalize.c", "src/support/vec.h"),
        ("include/spv-legalize.h", "src/support/vec.h"),
    ],
)
def test_wrong_includes_are_noticed(source, header):
    assert not allowed(PurePath(source), PurePath(header))
