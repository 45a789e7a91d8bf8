"""SPIRV-Cross as a judge: what it makes of a module must compute the same, since Metal and OpenGL run that."""

import os
import shutil
from collections.abc import Callable

from .tools import ToolError, compile_glsl, output_of

SPIRV_CROSS = os.environ.get("SPIRV_CROSS") or shutil.which("spirv-cross")


def translated(module: bytes, env: str, entry: str = "main") -> bytes:
    """A compute shader after `spirv-cross -V` and glslang. Its entry point is then `main`."""
    source = output_of(SPIRV_CROSS, "-V", "--version", "460", "--entry", entry, "-", input=module).decode()
    return compile_glsl(source, "comp", env if env.startswith("vulkan") else "vulkan1.3")


def translation_fault(
    module: bytes, env: str, check: Callable[[bytes], None], entry: str = "main"
) -> str | None:
    """Why the module cannot be translated, or why `check` refuses the translation. None if all is well."""
    try:
        check(translated(module, env, entry))
    except AssertionError as error:
        return f"{'refused' if isinstance(error, ToolError) else 'wrong'} through SPIRV-Cross: {error}"
    return None


def check_translation(
    reference: bytes, output: bytes, env: str, check: Callable[[bytes], None], entry: str = "main"
) -> None:
    """The output must survive translation wherever the reference does."""
    if SPIRV_CROSS and (fault := translation_fault(output, env, check, entry)):
        assert translation_fault(reference, env, check, entry), fault
