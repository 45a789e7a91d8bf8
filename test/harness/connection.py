"""The pipe to the Vulkan runner, whose side of it is described in runner/runner.h."""

import atexit
import contextlib
import enum
import os
import select
import struct
import subprocess
import tempfile
from collections.abc import Iterator

from .config import BUILD, vulkan_environment

TIMEOUT_SECONDS = 300

Command = enum.IntEnum(
    "Command",
    "BUFFER IMAGE SAMPLER WRITE READ DESTROY PIPELINE EXECUTE COMPILE CONVERT_ON_HOST CONVERT_ON_DEVICE",
    start=0,
)


class DeviceError(AssertionError):
    """The driver refused, crashed or hung, or a validation layer complained."""


class Connection:
    def __init__(
        self, environment: dict[str, str] | None = None, timeout: float = TIMEOUT_SECONDS, robust: bool = True
    ) -> None:
        """`robust` enables robustBufferAccess."""
        self._timeout = timeout
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._log_read = 0
        self._process = subprocess.Popen(
            [BUILD / "test" / "vulkan-runner", *([] if robust else ["--no-robust-access"])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=vulkan_environment() | (environment or {}),
        )
        assert self._process.stdin and self._process.stdout
        self._requests, self._replies = self._process.stdin, self._process.stdout.fileno()
        self.alive = True
        self.name = self._blob().decode()
        self.extensions = {self._blob().decode() for _ in range(self._number())}
        atexit.register(self.close)

    def call(self, command: int, *fields: int | bytes, reply: str = "") -> list:
        """Sends one request. `reply` has an n for each number that comes back, and a b for each blob."""
        parts = []
        for field in (command, *fields):
            if isinstance(field, bytes):
                parts += [struct.pack("Q", len(field)), field]
            else:
                parts.append(struct.pack("Q", field))
        try:
            self._requests.write(b"".join(parts))
            self._requests.flush()
        except BrokenPipeError:
            raise self._failure("ended") from None
        values = [self._blob() if kind == "b" else self._number() for kind in reply]
        if self._number() != command:
            raise self._failure("answered out of turn")
        said = self._new_log()
        if "Validation Error" in said:
            raise DeviceError(said)
        return values

    def cpu_seconds(self) -> float:
        """The runner's time on all its threads, which other load on the machine disturbs less."""
        tasks = f"/proc/{self._process.pid}/task"
        total = 0
        for task in os.listdir(tasks):
            with open(f"{tasks}/{task}/schedstat") as stat:
                total += int(stat.read().split()[0])
        return total / 1e9

    def close(self) -> None:
        if self.alive:
            self.alive = False
            self._process.kill()
            self._process.communicate()
            self._log.close()

    def _new_log(self) -> str:
        said = os.pread(self._log.fileno(), 1 << 20, self._log_read)
        self._log_read += len(said)
        return said.decode(errors="replace")

    def _failure(self, how: str) -> DeviceError:
        said = self._new_log()
        self.close()
        return DeviceError(f"the Vulkan runner {how} (status {self._process.returncode}):\n{said}")

    def _read(self, size: int) -> bytes:
        data = bytearray()
        while len(data) < size:
            if not select.select([self._replies], [], [], self._timeout)[0]:
                raise self._failure("hung")
            part = os.read(self._replies, min(size - len(data), 1 << 16))
            if not part:
                raise self._failure("ended")
            data += part
        return bytes(data)

    def _number(self) -> int:
        return struct.unpack("Q", self._read(8))[0]

    def _blob(self) -> bytes:
        return self._read(self._number())


_current: list[Connection] = []


def device() -> Connection:
    """This process's runner, started on first use and again after a crash. Has `name` and `extensions`."""
    if not _current or not _current[0].alive:
        _current[:] = [Connection()]
    return _current[0]


@contextlib.contextmanager
def use_device(connection: Connection) -> Iterator[Connection]:
    """Makes that runner the `device` until the `with` ends."""
    usual = _current[:]
    _current[:] = [connection]
    try:
        yield connection
    finally:
        _current[:] = usual
