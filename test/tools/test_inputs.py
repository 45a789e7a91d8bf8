"""Files as users have them give the same module as a clean one, or a message that names the cause."""

import json
import os
import struct
import threading

import numpy as np
import pytest
from modules import LEGAL, SPARE_CAPABILITY, on_terminal, posix_only, shader

from harness import assemble, disassemble, legalize, refusal, spv_legalize

TEXT = disassemble(SPARE_CAPABILITY, "--raw-id")
NAMED = assemble(shader(notes='OpName %main "a name of several words"'))


@pytest.mark.parametrize(
    "data",
    [
        TEXT,
        TEXT.replace("\n", "\r\n"),
        "\ufeff" + TEXT,
        "\ufeff\r\n\t; caf\u00e9\r\n" + TEXT.replace("\n", "\r\n").rstrip(),
        np.frombuffer(SPARE_CAPABILITY, np.uint32).byteswap().tobytes(),
    ],
    ids=["text", "crlf", "bom", "all-of-them", "big-endian"],
)
def test_same_module(data):
    assert legalize(data, env=None) == LEGAL


def test_strings_survive_the_other_byte_order():
    assert legalize(np.frombuffer(NAMED, np.uint32).byteswap().tobytes()) == NAMED


def test_the_version_of_text():
    def minor(text, env):
        return legalize(text, env=env)[5]

    assert (minor(TEXT, None), minor(TEXT, "vulkan1.2"), minor(shader(), None)) == (3, 5, 6)


@pytest.mark.parametrize(
    "data, said",
    [
        (b"", "is empty"),
        (b"\n; nothing\n", "is empty"),
        (LEGAL[:2], "cut off"),
        (LEGAL[:12], "cut off"),
        (LEGAL[:20], "cut off"),
        (LEGAL[:-4], "cut off"),
        (LEGAL[:-1], "cut off"),
        (LEGAL[:4] + struct.pack("<I", 0x10700) + LEGAL[8:], "version 1.7"),
        (TEXT.replace("Version: 1.3", "Version: 1.9"), "version 1.9"),
        (TEXT.replace("Version: 1.3", "Version: 1.10"), "version 1.10"),
        (TEXT.replace("Version: 1.3", "Version: 2.0"), "version 2.0"),
        (TEXT.replace("OpReturn", "OpRetrun"), "at line 21, column 16"),
        (TEXT.replace("\n", "\r"), "carriage return"),
        (TEXT.encode("utf-16"), "UTF-16"),
        ("#version 450\nvoid main() {}\n", "shader source"),
        ("// Blur\n[numthreads(1, 1, 1)] void main() {}\n", "shader source"),
        ("OpaqueData data;\nvoid main() {}\n", "shader source"),
        ("\x1b[1;30m" + TEXT, "--no-color"),
        (b"DXBC" + bytes(60), "DXIL"),
        (b"BC\xc0\xde" + bytes(60), "LLVM bitcode"),
        ("version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"\x89PNG\r\n\x1a\n" + bytes(60), "not SPIR-V"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 24 else "",
)
def test_the_cause_is_named(data, said):
    assert said in refusal(data, env=None)


def test_no_prefix_of_a_module_is_taken_for_one(tmp_path):
    for size in range(len(LEGAL)):
        (tmp_path / f"{size}.spv").write_bytes(LEGAL[:size])
    done = spv_legalize("--check", tmp_path)
    assert done.returncode == 1 and done.stderr.count(": error: ") == len(LEGAL)


@pytest.mark.parametrize(
    "name",
    [
        "a b.spv",
        "-dash",
        "@at",
        "\u7740\u8272.glsl",
        "n" * 255,
        pytest.param("\udcff\n.spv", marks=posix_only),
    ],
)
def test_any_name_and_the_same_one_for_the_output(name, tmp_path):
    (tmp_path / name).write_bytes(SPARE_CAPABILITY)
    assert spv_legalize("-o", name, "--", name, cwd=tmp_path).returncode == 0
    assert [(path.name, path.read_bytes()) for path in tmp_path.iterdir()] == [(name, LEGAL)]


def test_a_named_pipe_with_more_than_one_buffer(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    writer = threading.Thread(
        target=(tmp_path / "pipe").write_text, args=[TEXT + "; padding\n" * 30000], daemon=True
    )
    writer.start()
    assert spv_legalize(tmp_path / "pipe", "-o", "-").stdout == LEGAL


def test_what_cannot_be_read(tmp_path):
    assert (
        "gone.spv: error: cannot read it: No such file"
        in spv_legalize("gone.spv", "-o", "-", cwd=tmp_path).stderr
    )
    assert "is a folder" in spv_legalize(tmp_path, "-o", "-").stderr


HOSTILE = "\x1b]0;x\x07\r\u009b\u202e"
ESCAPED = r"\x1b]0;x\x07\x0d\xc2\x9b\xe2\x80\xae"


@posix_only
def test_names_cannot_send_control_codes(tmp_path):
    notes = f'%file = OpString "{HOSTILE}\u00e9"\nOpName %main "{HOSTILE}"'
    (tmp_path / HOSTILE).write_bytes(shader(body="OpLine %file 1 1\nOpStore %one %one", notes=notes).encode())
    said = spv_legalize(HOSTILE, "-o", "-", cwd=tmp_path).stderr
    assert said.startswith(f"{ESCAPED}: error: ") and f"at {ESCAPED}\u00e9:1" in said
    assert said.replace("\n", "").isprintable()
    assert ESCAPED in spv_legalize(f"--lifetime={HOSTILE}").stderr


@posix_only
def test_a_terminal_gets_neither_binary_nor_control_codes(tmp_path):
    (tmp_path / "a.spv").write_bytes(assemble(shader(notes=f'OpName %main "{HOSTILE}"')))
    status, shown = on_terminal(tmp_path / "a.spv", "-o", "-")
    assert status == 1 and b"use -S" in shown
    for flags in ["-S", "-o", "-"], ["--check", "--print-after=image"]:
        status, shown = on_terminal(tmp_path / "a.spv", *flags)
        assert status == 0 and ESCAPED.encode() in shown and b"\x1b" not in shown
    assert HOSTILE.encode() in spv_legalize(tmp_path / "a.spv", "-S", "-o", "-").stdout


@posix_only
def test_json_holds_any_file_name(tmp_path):
    name = f'"\\\n{HOSTILE}\U0001f600'
    (tmp_path / f"{name}\udcff").write_bytes(LEGAL)
    said = spv_legalize(f"{name}\udcff", "--check", "--report=json", cwd=tmp_path).stderr
    assert json.loads(said)["file"] == f"{name}\ufffd" and said.rstrip().isprintable()
