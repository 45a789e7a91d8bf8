"""The library that is built without SPIRV-Tools, as the layer has it."""

import pytest

from harness import BUILD, compile_glsl, execute, legalize

SOURCE = "#version 450\nlayout(binding = 0) buffer D { vec4 v; };\nvoid main() { vec4 w = v; w[int(v.x)] = 1; v = w; }"


def bare_tool(*flags, module):
    return execute(
        BUILD / "test" / "spv-legalize-without-validator-tool", *flags, "-", "-o", "-", input=module
    )


def test_it_gives_the_same_bytes():
    module = compile_glsl(SOURCE)
    assert bare_tool("--skip-validation", "--target-env=vulkan1.3", "-O", module=module).stdout == legalize(
        module, "-O"
    )


@pytest.mark.parametrize(
    ("flags", "work"), [([], "validate"), (["--skip-validation", "-S"], "write assembly")]
)
def test_it_refuses_what_needs_spirv_tools(flags, work):
    done = bare_tool(*flags, module=compile_glsl(SOURCE))
    assert done.returncode != 0
    assert f"has no SPIRV-Tools, and so cannot {work}" in done.stderr
