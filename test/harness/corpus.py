"""Real modules that other people wrote. They are read where they lie, and never committed."""

import os
import re
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .config import BUILD, SHARED
from .tools import assemble

ARCHIVE = SHARED / "corpus" / "valid-modules.tar.xz"
LIBCLC = [Path("/usr/lib/clc", name) for name in ("spirv-mesa3d-.spv", "spirv64-mesa3d-.spv")]
"""From Debian's libclc-15."""


def corpus_folder() -> Path | None:
    """The corpus as binaries, each below a folder named for its --target-env. None where it is missing."""
    folder = BUILD / "test" / "corpus"
    if not ARCHIVE.exists():
        return None
    if not folder.exists():
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            _assemble_archive(Path(scratch, "corpus"))
            try:
                Path(scratch, "corpus").rename(folder)
            except OSError:  # Another test got there first.
                assert folder.exists()
    return folder


def _assemble_archive(folder: Path) -> None:
    def write(name: str, text: bytes) -> None:
        path = folder / re.sub(r"\.spvasm$", ".spv", name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(assemble(text, Path(name).parts[0]))

    with tarfile.open(ARCHIVE) as archive, ThreadPoolExecutor(os.cpu_count()) as pool:
        files = ((member.name, archive.extractfile(member)) for member in archive)
        jobs = [
            pool.submit(write, name, file.read()) for name, file in files if file and name.endswith(".spvasm")
        ]
        for job in jobs:
            job.result()
