"""What is particular to the tools on Windows. test/cross/run also runs most of test/tools under wine."""

import os
import subprocess
from pathlib import Path

import pytest
from modules import LEGAL, SPARE_CAPABILITY, on_terminal, shader
from test_batch import batch, make, tree
from windows import compile_program, drive_path

from harness import assemble, legalize, spv_coopvec_matrix, spv_legalize

FOREIGN = "\u7740\u8272 \u00e9\u0416\U0001f600"


def test_pipes_and_files_are_binary(tmp_path):
    module = assemble(shader("%codes = OpConstant %uint 0x0a1a0a0d"))
    assert b"\r\n\x1a\n" in module and legalize(module) == module
    make(tmp_path, "a.spv", data=module)
    assert spv_legalize("a.spv", "-o", "b.spv", cwd=tmp_path).returncode == 0
    assert (tmp_path / "b.spv").read_bytes() == module


def test_backslashes_and_drive_letters(tmp_path):
    make(tmp_path, "in/x/a.spv", "b.spv", "y/c.spv", "y/d.spv")
    inputs = [
        drive_path(tmp_path / "in") + "\\",
        "Z:b.spv",
        ".\\y\\c.spv",
        "\\\\?\\" + drive_path(tmp_path / "y/d.spv"),
    ]
    done = spv_legalize("--out-dir", drive_path(tmp_path / "new/er") + "\\", *inputs, cwd=tmp_path)
    assert (done.returncode, done.stderr) == (0, "")
    assert tree(tmp_path / "new/er") == dict.fromkeys(["x/a.spv", "b.spv", "c.spv", "d.spv"], LEGAL)


def test_an_output_on_another_drive(tmp_path):
    make(tmp_path, "a.spv")
    output = Path(os.environ["WINEPREFIX"], "drive_c", "a.spv")
    for flags in ["-o", "C:\\a.spv"], ["--out-dir", "C:\\"]:
        output.write_bytes(b"old")
        assert spv_legalize("a.spv", *flags, cwd=tmp_path).returncode == 0
        assert output.read_bytes() == LEGAL


def test_names_that_no_code_page_holds(tmp_path):
    make(tmp_path, f"{FOREIGN}/{FOREIGN}/{FOREIGN}.spv")
    make(tmp_path, f"{FOREIGN}/bad {FOREIGN}.spv", data=b"")
    done = spv_legalize("--out-dir", f"out {FOREIGN}", FOREIGN, cwd=tmp_path)
    assert done.stderr == f"{FOREIGN}/bad {FOREIGN}.spv: error: the input is empty\n"
    assert tree(tmp_path / f"out {FOREIGN}") == {f"{FOREIGN}/{FOREIGN}.spv": LEGAL}

    make(tmp_path, f"{FOREIGN}.bin", data=b"\x1a\n")
    flags = ["--rows=1", "--columns=2", "--from=row-major:u8", "--to=row-major:u8"]
    assert spv_coopvec_matrix(*flags, f"{FOREIGN}.bin", "-o", f"{FOREIGN}.out", cwd=tmp_path).returncode == 0
    assert (tmp_path / f"{FOREIGN}.out").read_bytes() == b"\x1a\n"


def test_a_path_longer_than_max_path(tmp_path):
    name = "/".join(["a folder with a long name"] * 20) + "/a.spv"
    make(tmp_path, f"in/{name}")
    assert batch(tmp_path, "in").returncode == 0
    assert tree(tmp_path / "out") == {name: LEGAL}


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [("", "utf-8"), ("\ufeff", "utf-8"), ("\ufeff", "utf-16-le"), ("\ufeff", "utf-16-be")],
)
def test_lists_and_flags_as_notepad_saves_them(mark, encoding, tmp_path):
    make(tmp_path, f"in/{FOREIGN}.spv", "b.spv")
    make(tmp_path, "list.txt", data=f"{mark}in\\{FOREIGN}.spv\r\n\r\nb.spv \r\n".encode(encoding))
    make(tmp_path, "flags.txt", data=f"{mark}--skip=capabilities\r\n".encode(encoding))
    done = batch(tmp_path, "-Oconfig=flags.txt", "@list.txt")
    assert (done.returncode, done.stderr) == (0, "")
    assert tree(tmp_path / "out") == dict.fromkeys([f"{FOREIGN}.spv", "b.spv"], SPARE_CAPABILITY)


def test_a_list_in_the_ansi_code_page_or_cut_off(tmp_path):
    make(tmp_path, "caf\u00e9.spv", "b.spv")
    make(tmp_path, "ansi", data="caf\u00e9.spv\r\nb.spv".encode("cp1252"))
    make(tmp_path, "cut", data="b.spv".encode("utf-16")[:-1])
    done = batch(tmp_path, "@ansi", "@cut")
    assert done.returncode == 1 and "caf\\xe9.spv: error: " in done.stderr
    assert "save the file as UTF-8" in done.stderr and "cut: error: this list is not" in done.stderr
    assert tree(tmp_path / "out") == {"b.spv": LEGAL}


def test_names_that_differ_only_in_case_are_one(tmp_path):
    make(tmp_path, "x/\u00c9a.spv", "y/\u00e9A.SPV", "y/b.spv")
    done = batch(tmp_path, "x", "y")
    assert done.returncode == 1 and done.stderr.count("is also the output of") == 2
    assert tree(tmp_path / "out") == {"b.spv": LEGAL}


def test_an_output_is_replaced_and_never_written_in_place(tmp_path):
    make(tmp_path, "out.spv", data=b"old")
    os.link(tmp_path / "out.spv", tmp_path / "same file")
    assert spv_legalize("-", "-o", "out.spv", input=LEGAL, cwd=tmp_path).returncode == 0
    assert tree(tmp_path) == {"out.spv": LEGAL, "same file": b"old"}


def test_nul_is_a_device_but_no_terminal(tmp_path):
    assert spv_legalize("-", "-o", "NUL", input=LEGAL, cwd=tmp_path).returncode == 0
    assert spv_legalize("-", "-o", "-", input=LEGAL, stdout=subprocess.DEVNULL).returncode == 0
    assert not tree(tmp_path)


@pytest.fixture(scope="module")
def holder(tmp_path_factory):
    return compile_program("windows_holder.c", tmp_path_factory.mktemp("holder"))


@pytest.mark.parametrize(
    ("milliseconds", "status", "left"), [(200, 0, LEGAL), (60_000, 1, b"old")], ids=["briefly", "for-good"]
)
def test_an_output_that_another_program_has_open(holder, milliseconds, status, left, tmp_path):
    make(tmp_path, "out.spv", data=b"old")
    with subprocess.Popen(
        ["wine", holder, "out.spv", str(milliseconds)], cwd=tmp_path, stdout=subprocess.PIPE
    ) as other:
        assert other.stdout.readline().strip() == b"open"
        done = spv_legalize("-", "-o", "out.spv", input=LEGAL, cwd=tmp_path)
        other.kill()
    assert done.returncode == status and ("cannot write it: Sharing violation" in done.stderr) == bool(status)
    assert tree(tmp_path) == {"out.spv": left}


def test_a_console_gets_text_in_any_script_but_no_binary(tmp_path):
    make(tmp_path, "in/a.spv")
    make(tmp_path, "in/\u00e9\u0416.spv", data=b"")
    status, shown = on_terminal("--check", tmp_path / "in")
    assert status == 1 and "\u00e9\u0416.spv".encode() in shown and b"[2/2]" in shown
    status, shown = on_terminal(tmp_path / "in/a.spv", "-o", "-")
    assert status == 1 and b"binary" in shown
