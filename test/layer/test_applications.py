"""Programs that use VK_NV_cooperative_vector, and know nothing of the layer."""

import os
import re
import sys

import pytest

from harness import BUILD, ROOT, compile_glsl, disassemble, execute, output_of, validate
from harness.config import SETTINGS, vulkan_environment
from harness.layer import VALIDATION, layer_environment

SOURCE = """#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_NV_cooperative_vector : require
#pragma use_vulkan_memory_model
layout(constant_id = 0) const float value = 1;
layout(constant_id = 1) const int length = 3;
layout(buffer_reference) buffer Data { float data[]; };
layout(push_constant) uniform Push { Data p; };
void main() {
    coopvecNV<float, length> v = coopvecNV<float, length>(value);
    coopVecStoreNV(v + v, p.data, 0);
    %s
}"""
TRANSPOSED_ROWS = "coopVecMatMulNV(v, v, 1, p.data, 0, 1, length, length, 0, true, 16);"
VERTEX = (
    SOURCE[: SOURCE.index("layout")]
    + "void main() { coopvecNV<float, 5> v = coopvecNV<float, 5>(gl_VertexIndex); gl_Position = vec4((v * v)[4]); }"
)
THREADS = 3


def environment(*below, **settings):
    return vulkan_environment() | layer_environment(*below, **settings)


@pytest.fixture
def client(tmp_path):
    for name, statement in (("good.spv", ""), ("bad.spv", TRANSPOSED_ROWS)):
        (tmp_path / name).write_bytes(compile_glsl(SOURCE % statement))
    (tmp_path / "vertex.spv").write_bytes(compile_glsl(VERTEX, "vert"))
    return BUILD / "test" / "layer-client", *(tmp_path / f"{name}.spv" for name in ("good", "bad", "vertex"))


def test_pipelines_of_every_form_on_several_instances(client, tmp_path):
    dumps = tmp_path / "dumps"
    dumps.mkdir()
    done = execute(*client, env=environment(VALIDATION, log=tmp_path / "log", dump_folder=dumps))
    assert done.returncode == 0, done.stderr
    assert "Validation Error" not in done.stdout.decode() + done.stderr
    assert done.stderr.count("error: Transpose is not allowed") == THREADS
    log = (tmp_path / "log").read_text()
    counts = {"sums are in f16": 1, "matrix format 2": 1, "is lowered": 3, "lowered before": 2}
    assert {each: log.count(each) / THREADS for each in counts} == counts
    lowered = [path.read_bytes() for path in dumps.glob("*.out.spv")]
    assert len(lowered) == 3
    for module in lowered:
        validate(module)
        assert "OpSpecConstant" not in disassemble(module)


@pytest.mark.skipif("address" not in SETTINGS["sanitize"], reason="it needs LeakSanitizer")
def test_the_layer_leaks_nothing(client):
    """The driver does, so only what our own code allocated counts."""
    variables = {
        "ASAN_OPTIONS": "detect_leaks=1",
        "LSAN_OPTIONS": "exitcode=0",
        "VK_LOADER_DISABLE_DYNAMIC_LIBRARY_UNLOADING": "1",
    }
    done = execute(*client, env=environment() | variables)
    assert done.returncode == 0, done.stderr
    assert not re.findall(rf"#1 .*{re.escape(str(ROOT))}/(?:layer|src)/.*", done.stderr)


def test_a_create_info_with_the_wrong_structure_type(client):
    output_of(*client, "break-rules", env=environment())


def test_identifiers_keys_and_rare_pipelines_on_a_mock_driver(client):
    (library,) = (BUILD / "layer").glob("*.so")
    output_of(BUILD / "test" / "layer-mock-client", library, client[1])


@pytest.mark.parametrize(("name", "value"), [("sums", "double"), ("matrix_format", "3")])
def test_a_wrong_setting_is_named(client, name, value):
    done = execute(*client, env=environment(**{name: value}))
    assert done.returncode != 0
    assert f"the setting '{name}' is '{value}'" in done.stderr


def test_the_value_tests_pass_unlowered():
    """With the layer forced to provide replicated composites too, and Vulkan's validation below it."""
    command = sys.executable, "-m", "pytest", "--through-layer", "-k", "not extreme and not conversions_round"
    output_of(*command, ROOT / "test" / "lower" / "coopvec", cwd=ROOT)


def test_the_training_example_as_a_client_of_the_extension(tmp_path):
    script = ROOT / "examples" / "train" / "train.py"
    variables = environment(VALIDATION) | {"PYTHONPATH": str(ROOT / "test")}
    output_of(sys.executable, script, "--extension", "--steps=50", "--out-dir", tmp_path, env=variables)
    assert float((tmp_path / "psnr.txt").read_text().split()[0]) > 20  # The mean colour gives 14.7 dB.


@pytest.mark.skipif(
    bool(SETTINGS["sanitize"]), reason="slangpy's C++ exceptions need the sanitizer at its own link"
)
def test_slangpy():
    variables = environment(log="stderr") | {"LD_LIBRARY_PATH": os.path.dirname(SETTINGS["vulkan-loader"])}
    done = execute(sys.executable, ROOT / "test" / "layer" / "slangpy_network.py", env=variables)
    assert b"values are right" in done.stdout, done.stderr
    assert "is lowered" in done.stderr


@pytest.mark.skipif(bool(SETTINGS["sanitize"]), reason="the sanitizers are libraries too")
def test_the_layer_needs_only_libc_and_exports_only_its_entry_point():
    (library,) = (BUILD / "layer").glob("*.so")
    assert set(re.findall(r"NEEDED +(\w+)", output_of("objdump", "-p", library).decode())) <= {
        "libc",
        "libm",
        "ld",
    }
    exported = output_of("nm", "-D", "--defined-only", "--format=just-symbols", library).split()
    assert exported == [b"vkNegotiateLoaderLayerInterfaceVersion"]
