"""What the tests of the build for Windows share."""

from pathlib import Path

from harness import output_of


def drive_path(path):
    """Wine shows the root folder as Z:."""
    return "Z:" + str(path).replace("/", "\\")


def compile_program(name, folder, *flags):
    """Makes a Windows program of a source in this folder."""
    program = folder / Path(name).with_suffix(".exe")
    output_of("x86_64-w64-mingw32-gcc-win32", Path(__file__).parent / name, "-o", program, *flags)
    return program


def headers_of(path):
    return output_of("x86_64-w64-mingw32-objdump", "-p", path).decode()
