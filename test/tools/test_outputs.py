"""No fault leaves a partial output, or harms one that is there."""

import os
import resource
import signal
import stat
import subprocess
import tempfile
import time

import pytest
from modules import LEGAL, ON_WINDOWS, SPARE_CAPABILITY, posix_only, shader

from harness import SPV_LEGALIZE, assemble, execute, spv_legalize


def write(output, module=SPARE_CAPABILITY, **options):
    return spv_legalize("-", "-o", output, input=module, **options)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def small_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (64, 64))
    if ON_WINDOWS:  # Or wine would end, where Windows reports an error.
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)


@pytest.mark.parametrize("before", [{}, {"out.spv": b"old"}])
@pytest.mark.parametrize(
    "fault", [{"module": LEGAL[:-4]}, {"preexec_fn": small_disk}], ids=["bad-input", "no-room"]
)
def test_a_failure_leaves_the_folder_as_it_was(before, fault, tmp_path):
    for name, data in before.items():
        (tmp_path / name).write_bytes(data)
    done = write(tmp_path / "out.spv", **fault)
    assert done.returncode == 1 and ": error: " in done.stderr
    assert contents(tmp_path) == before


def test_what_cannot_be_written(tmp_path):
    for output, reason in [
        (tmp_path / "missing" / "out.spv", "No such file or directory"),
        (tmp_path, "Is a directory"),
    ]:
        done = write(output)
        assert (done.returncode, done.stderr) == (1, f"{output}: error: cannot write it: {reason}\n")
    assert not contents(tmp_path)


def test_a_full_disk():
    with open("/dev/full", "wb") as full:
        for done in write("-", stdout=full), spv_legalize("--help", stdout=full):
            assert done.returncode == 1 and "No space left" in done.stderr


OBEYING_PERMISSIONS = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []


@pytest.mark.parametrize("locked", [".", "out.spv"])
def test_read_only(locked, tmp_path):
    (tmp_path / "out.spv").write_bytes(b"old")
    (tmp_path / locked).chmod(0o555)
    if execute(*OBEYING_PERMISSIONS, "sh", "-c", f"test ! -w {locked}", cwd=tmp_path).returncode != 0:
        pytest.skip("nothing is read-only to this user")
    done = execute(*OBEYING_PERMISSIONS, SPV_LEGALIZE, "-", "-o", tmp_path / "out.spv", input=LEGAL)
    assert done.returncode == 1 and "Permission denied" in done.stderr
    assert contents(tmp_path) == {"out.spv": b"old"}


def test_a_closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    done = write("-", stdout=writer)
    os.close(writer)
    assert done.returncode == 1 and "Broken pipe" in done.stderr


@posix_only
def test_permissions_are_kept_or_follow_the_umask(tmp_path):
    (tmp_path / "old").touch()
    (tmp_path / "old").chmod(0o604)
    for name, mode in ("old", 0o604), ("new", 0o640):
        write(tmp_path / name, umask=0o027)
        assert stat.S_IMODE((tmp_path / name).stat().st_mode) == mode


@posix_only
@pytest.mark.parametrize("exists", [False, True])
def test_links_are_followed(exists, tmp_path):
    (tmp_path / "real").mkdir()
    (tmp_path / "first").symlink_to("real/second")
    (tmp_path / "real" / "second").symlink_to("out.spv")
    if exists:
        (tmp_path / "real" / "out.spv").write_bytes(b"old")
        assert write(tmp_path / "first", preexec_fn=small_disk).returncode == 1
        assert (tmp_path / "first").read_bytes() == b"old"
    assert write(tmp_path / "first").returncode == 0
    assert (tmp_path / "first").is_symlink() and (tmp_path / "real" / "second").is_symlink()
    assert (tmp_path / "real" / "out.spv").read_bytes() == LEGAL


def test_a_loop_of_links(tmp_path):
    (tmp_path / "loop").symlink_to("loop")
    assert write(tmp_path / "loop").returncode == 1 and (tmp_path / "loop").is_symlink()


def test_what_is_no_regular_file_is_written_directly(tmp_path):
    """A pipe of our own stands for /dev/null, which a fault here would replace."""
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "link").symlink_to("pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    for name in "pipe", "link":
        assert write(tmp_path / name).returncode == 0
        assert os.read(reader, 4096) == LEGAL and (tmp_path / "pipe").is_fifo()
    os.close(reader)


@posix_only
def test_open_files_by_their_paths(tmp_path):
    with open(tmp_path / "log", "ab", buffering=0) as log:
        log.write(b"old")
        write("/dev/fd/1", stdout=log)
    assert contents(tmp_path) == {"log": b"old" + LEGAL}
    with tempfile.TemporaryFile(dir=tmp_path) as nameless:
        write(f"/dev/fd/{nameless.fileno()}", pass_fds=[nameless.fileno()])
        assert nameless.read() == LEGAL


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGINT, signal.SIGKILL])
def test_a_kill_in_mid_write(ending, tmp_path):
    """Large modules that are not validated spend much of their time being written."""
    module = assemble(shader(notes=f'OpSourceExtension "{"x" * 200000}"\n' * 10))
    (tmp_path / "module").write_bytes(module)
    inputs, outputs = tmp_path / "in", tmp_path / "out"
    inputs.mkdir()
    outputs.mkdir()
    for number in range(100):
        (inputs / f"{number}.spv").symlink_to("../module")
        (outputs / f"{number}.spv").write_bytes(b"old")
    command = [SPV_LEGALIZE, "--skip-validation", "-j4", "--out-dir", outputs, inputs]
    with subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    ) as process:
        while process.poll() is None and len(os.listdir(outputs)) == 100:
            time.sleep(0.0001)
        process.send_signal(ending)
    assert process.returncode in (0, -ending)
    is_abrupt = ending == signal.SIGKILL or (ON_WINDOWS and ending == signal.SIGTERM)
    for name, data in contents(outputs).items():
        assert data in (b"old", module) if name.endswith(".spv") else is_abrupt
