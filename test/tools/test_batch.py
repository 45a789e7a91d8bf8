"""Many inputs in one run."""

import json

import pytest
from modules import LEGAL, SPARE_CAPABILITY, on_terminal, pass_tests, posix_only

from harness import spv_legalize


def make(folder, *names, data=SPARE_CAPABILITY):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def tree(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def batch(folder, *arguments):
    return spv_legalize("--out-dir", "out", *arguments, cwd=folder)


def test_files_folders_and_lists(tmp_path):
    make(
        tmp_path,
        "in/a.spv",
        "in/deep/er/b.spv",
        "in/deep/f.spv",
        "in/notes.txt",
        "x/c.bin",
        "x/d e.spv",
        "more/g.spv",
    )
    (tmp_path / "list").write_bytes(b"\xef\xbb\xbfx/d e.spv \t\r\n\r\n  \r\nmore/")
    done = spv_legalize("--out-dir", "new/out/", "in", "x/c.bin", "@list", cwd=tmp_path)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", "")
    expected = ["a.spv", "deep/er/b.spv", "deep/f.spv", "c.bin", "d e.spv", "g.spv"]
    assert tree(tmp_path / "new" / "out") == dict.fromkeys(expected, LEGAL)


def test_a_list_of_quoted_paths(tmp_path):
    """As Windows' "Copy as path" gives them."""
    make(tmp_path, "a b.spv", "c.spv")
    (tmp_path / "list").write_bytes(b'"a b.spv"\r\n"c.spv" ')
    assert batch(tmp_path, "@list").returncode == 0
    assert tree(tmp_path / "out") == {"a b.spv": LEGAL, "c.spv": LEGAL}


@posix_only
def test_a_link_to_a_folder_is_not_entered(tmp_path):
    make(tmp_path, "in/a.spv")
    (tmp_path / "in" / "loop").symlink_to(".")
    assert batch(tmp_path, "in").returncode == 0
    assert tree(tmp_path / "out") == {"a.spv": LEGAL}


def test_an_output_folder_that_cannot_be_made(tmp_path):
    make(tmp_path, "a.spv", "file")
    done = spv_legalize("--out-dir", "file/x/y", "a.spv", cwd=tmp_path)
    assert done.returncode == 1 and "a.spv: error: cannot make the folder file/x" in done.stderr


def test_a_bad_input_does_not_stop_the_rest(tmp_path):
    make(tmp_path, "a.spv", "z.spv", "out/bad.spv")
    make(tmp_path, "bad.spv", data=b"DXBC")
    make(tmp_path, "wide", data="a.spv\n".encode("utf-16-le"))
    (tmp_path / "empty").mkdir()
    done = batch(tmp_path, "a.spv", "bad.spv", "gone.spv", "@lost", "@wide", "empty", "z.spv")
    failed = [line.split(":")[0] for line in done.stderr.splitlines() if ": error: " in line]
    assert (done.returncode, failed) == (1, ["bad.spv", "gone.spv", "lost", "wide", "empty"])
    assert tree(tmp_path / "out") == {"a.spv": LEGAL, "z.spv": LEGAL, "bad.spv": SPARE_CAPABILITY}


def test_two_inputs_with_one_output(tmp_path):
    make(tmp_path, "x/a.spv", "y/a.spv", "y/b.spv")
    done = batch(tmp_path, "x/a.spv", "y")
    assert (
        done.returncode == 1
        and "x/a.spv: error: its output out/a.spv is also the output of y/a.spv" in done.stderr
    )
    assert tree(tmp_path / "out") == {"b.spv": LEGAL}


def test_nothing_depends_on_the_number_of_threads(tmp_path):
    for path, _ in pass_tests()[::3]:
        make(tmp_path, f"in/{path.parent.name}/{path.stem}.spv", data=path.read_bytes())
    for size in range(0, len(LEGAL), 16):
        make(tmp_path, f"in/cut/{size}.spv", data=LEGAL[:size])
    runs = []
    for jobs in 1, 2, 7:
        done = spv_legalize(f"-j{jobs}", "-O", "--out-dir", jobs, "in", cwd=tmp_path)
        runs.append((done.returncode, done.stderr, tree(tmp_path / str(jobs))))
    assert runs[0] == runs[1] == runs[2] and runs[0][0] == 1 and runs[0][2]


def test_in_place(tmp_path):
    make(tmp_path, "out/a.spv", "out/x/b.spv")
    assert batch(tmp_path, "out").returncode == 0
    assert tree(tmp_path / "out") == {"a.spv": LEGAL, "x/b.spv": LEGAL}


def test_a_second_run_does_not_take_the_outputs_of_the_first(tmp_path):
    make(tmp_path, "a.spv")
    assert batch(tmp_path, ".").returncode == batch(tmp_path, ".").returncode == 0
    assert tree(tmp_path / "out") == {"a.spv": LEGAL}


def test_dots_do_not_lead_out(tmp_path):
    make(tmp_path, "a.spv", "up/b.spv")
    make(tmp_path, "here/list", data=f"../a.spv\n{tmp_path}/here/../up\n".encode())
    before = tree(tmp_path)
    assert batch(tmp_path / "here", "@list").returncode == 0
    assert tree(tmp_path) == {**before, "here/out/a.spv": LEGAL, "here/out/b.spv": LEGAL}


@posix_only
@pytest.mark.parametrize(
    "link, target", [("x", "../outside"), ("b.spv", "../outside/a.spv"), ("b.spv", "../outside/new")]
)
def test_links_do_not_lead_out(link, target, tmp_path):
    make(tmp_path, "in/x/a.spv", "in/x/y/c.spv", "in/b.spv", "outside/a.spv")
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / link).symlink_to(target)
    done = batch(tmp_path, "in")
    assert done.returncode == 1 and f"through the link out/{link}" in done.stderr
    assert [path.name for path in (tmp_path / "outside").iterdir()] == ["a.spv"]
    assert tree(tmp_path / "outside") == {"a.spv": SPARE_CAPABILITY}


@posix_only
def test_links_that_stay_below_the_folder_are_followed(tmp_path):
    make(tmp_path, "a.spv", "real/x/b.spv")
    (tmp_path / "out").symlink_to("real")
    (tmp_path / "real" / "a.spv").symlink_to("x/b.spv")
    assert batch(tmp_path, "a.spv").returncode == 0
    assert (tmp_path / "real" / "a.spv").is_symlink() and (tmp_path / "real/x/b.spv").read_bytes() == LEGAL


def test_check_and_report(tmp_path):
    make(tmp_path, "in/a.spv")
    make(tmp_path, "in/b.spv", data=LEGAL)
    done = batch(tmp_path, "--check", "--report=json", "in")
    assert (
        done.returncode == 3
        and done.stdout.startswith(b"in/a.spv: would change\n")
        and b"b.spv" not in done.stdout
    )
    reports = [json.loads(line) for line in done.stderr.splitlines()]
    assert [(each["file"], each["changed"]) for each in reports] == [("in/a.spv", True), ("in/b.spv", False)]
    assert not (tmp_path / "out").exists()


@posix_only
def test_a_terminal_gets_progress_and_a_count(tmp_path):
    make(tmp_path, "in/a.spv", "in/b.spv")
    make(tmp_path, "in/c.spv", data=b"")
    status, shown = on_terminal("--out-dir", tmp_path / "out", tmp_path / "in")
    assert status == 1 and b"[1/3]" in shown and shown.endswith(b"2 of 3 files written, 1 failed\r\n")
