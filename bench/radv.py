"""RADV, Mesa's driver for AMD's GPUs, as a compiler. Told which GPU to assume, it needs none, and runs nothing."""

import fcntl
import shutil
import tempfile
from dataclasses import dataclass
from pathlib import Path

from measuring import Unavailable

from harness import ROOT, output_of
from harness.connection import Command, Connection
from harness.reflection import Interface, interface_of

FOLDER = ROOT / ".deps" / "radv"
SUITE = "bookworm-backports"
PACKAGES = ("mesa-vulkan-drivers", "libdrm2", "libdrm-amdgpu1")


def install() -> None:
    """Unpacks Debian's packages into .deps/, from the mirror that apt already uses."""
    if not shutil.which("apt-get"):
        raise Unavailable("RADV comes from Debian 12's backports, and apt-get is not here.")
    mirrors = output_of("apt-get", "indextargets", "--format", "$(REPO_URI)", "Release: bookworm").split()
    if not mirrors:
        raise Unavailable("RADV comes from Debian 12's backports. On Debian 12, run apt-get update first.")
    with tempfile.TemporaryDirectory(dir=FOLDER.parent) as name:
        work = Path(name)
        (work / "lists" / "partial").mkdir(parents=True)
        keys = "[signed-by=/usr/share/keyrings/debian-archive-keyring.gpg]"
        (work / "sources.list").write_text(f"deb {keys} {mirrors[0].decode()} {SUITE} main\n")
        apt = ["apt-get", f"-oDir::Etc::SourceList={work}/sources.list", "-oDir::Etc::SourceParts=/dev/null"]
        apt += [f"-oDir::State::Lists={work}/lists", f"-oDir::Cache={work}"]
        output_of(*apt, "update")
        output_of(*apt, "download", *(f"{package}/{SUITE}" for package in PACKAGES), cwd=work)
        for package in work.glob("*.deb"):
            output_of("dpkg", "--extract", package, work / "root")
        (work / "root").rename(FOLDER)


def install_once() -> None:
    """Of benchmarks that start together, one installs and the others wait."""
    FOLDER.parent.mkdir(exist_ok=True)
    with FOLDER.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not FOLDER.exists():
            install()


@dataclass(frozen=True)
class Compiled:
    seconds: float
    statistics: dict[str, int]
    """By RADV's names: Instructions, VGPRs, Spilled VGPRs, Scratch size..."""
    listing: str


class Compiler:
    def __init__(self, family: str, timeout: float = 60, environment: dict[str, str] | None = None) -> None:
        install_once()
        library = next(FOLDER.glob("usr/lib/*/libvulkan_radeon.so"))
        self._environment = {
            "VK_DRIVER_FILES": str(next(FOLDER.glob("usr/share/vulkan/icd.d/radeon_icd*.json"))),
            "LD_LIBRARY_PATH": str(library.parent),
            "RADV_FORCE_FAMILY": family,
            "RADV_DEBUG": "nocache",
            **(environment or {}),
        }
        self._timeout = timeout
        self._connection = Connection(self._environment, timeout)

    def compile(
        self, module: bytes, *, interface: Interface | None = None, with_listing: bool = False
    ) -> Compiled:
        """Of the module's first entry point, a compute shader. Raises DeviceError past the time limit."""
        if not self._connection.alive:
            self._connection = Connection(self._environment, self._timeout)
        interface = interface or interface_of(module)
        layout = [word for place, kind in interface.descriptors.items() for word in (*place, *kind)]
        stage = module, interface.entry_points[0][1].encode()
        pipeline, nanoseconds, statistics, listing = self._connection.call(
            Command.COMPILE, len(interface.descriptors), *layout, 0, b"", *stage, with_listing, reply="nnbb"
        )
        self._connection.call(Command.DESTROY, pipeline)
        pairs = (line.split("=") for line in statistics.decode().splitlines())
        return Compiled(nanoseconds / 1e9, {name: int(value) for name, value in pairs}, listing.decode())

    def close(self) -> None:
        self._connection.close()
