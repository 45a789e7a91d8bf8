"""Another system's tools give the bytes and the messages that ours give."""

import shutil
from collections import defaultdict

import numpy as np
import pytest

from harness import BUILD, ROOT, SPV_COOPVEC_MATRIX, SPV_LEGALIZE, assemble, compile_glsl, execute, output_of
from harness.case import Case
from harness.corpus import corpus_folder

CASE_FOLDER = ROOT / "test" / "spv"


def run_batch(tool, folder, flags):
    """The exit status, the messages and the outputs for the modules in `folder`/in."""
    shutil.rmtree(folder / "out", ignore_errors=True)
    done = execute(tool, *flags, "--out-dir", "out", "in", cwd=folder)
    assert done.returncode in (0, 1), done.stderr
    return done.returncode, done.stderr, {path.name: path.read_bytes() for path in folder.glob("out/*")}


def run_both(folder, modules, *flags):
    (folder / "in").mkdir(exist_ok=True)
    for name, module in modules.items():
        (folder / "in" / f"{name}.spv").write_bytes(module)
    return run_batch(BUILD / "spv-legalize", folder, flags), run_batch(SPV_LEGALIZE, folder, flags)


def assert_same(folder, modules, *flags):
    """Returns the outputs. The two builds have different releases of the validator, so it stays out of this."""
    (status, said, ours), (their_status, they_said, theirs) = run_both(
        folder, modules, "--skip-validation", *flags
    )
    assert [name for name in ours.keys() | theirs.keys() if ours.get(name) != theirs.get(name)] == []
    assert (their_status, they_said) == (status, said)
    return ours


def cases_by_flags():
    groups = defaultdict(list)
    for path in sorted(CASE_FOLDER.rglob("*.spvasm")):
        case = Case(path)
        for variant in case.variants:
            groups[(f"--target-env={case.env}", *variant.flags)].append(case)
    return groups


CASES = cases_by_flags()


def modules_of(cases):
    return {"-".join(case.path.relative_to(CASE_FOLDER).parts): case.module() for case in cases}


@pytest.mark.parametrize("flags", CASES, ids=" ".join)
def test_cases(flags, tmp_path):
    modules = modules_of(CASES[flags])
    assert_same(tmp_path, modules, *flags)
    if "-O" not in flags:
        assert_same(tmp_path, modules, *flags, "-O")


def test_cases_with_validation(tmp_path):
    """An older validator refuses the newest extensions. All else is the same."""
    flags = max(CASES, key=lambda flags: len(CASES[flags]))
    (_, _, ours), (_, _, theirs) = run_both(tmp_path, modules_of(CASES[flags]), *flags)
    both = ours.keys() & theirs.keys()
    assert [name for name in both if ours[name] != theirs[name]] == []
    assert len(both) > 0.8 * max(len(ours), len(theirs)) > 0


@pytest.mark.parametrize("flags", [[], ["-O"], ["--target-env=webgpu", "-O"]], ids=" ".join)
def test_corpus(flags, tmp_path):
    if not (corpus := corpus_folder()):
        pytest.skip("the corpus is missing")
    modules = {"-".join(path.relative_to(corpus).parts): path.read_bytes() for path in corpus.rglob("*.spv")}
    assert len(assert_same(tmp_path, modules, *flags)) > len(modules) / 2


@pytest.mark.parametrize("flags", [[], ["-O"], ["-O", "--coopvec-sums=f16"]], ids=" ".join)
def test_large_shaders(flags, tmp_path):
    inputs = ROOT / "bench" / "inputs"
    modules = {"material-graph": (inputs / "material-graph.spv").read_bytes()}
    for source in [*inputs.glob("mlp/*.coopvec.comp"), *inputs.glob("graphics/*.frag")]:
        modules[source.name] = compile_glsl(source.read_text(), source.suffix[1:])
    assert len(assert_same(tmp_path, modules, *flags)) == len(modules)


def module_that_stores(declarations, body, values, notes=""):
    stores = "\n".join(f"OpAtomicStore %out %workgroup %relaxed {value}" for value in values)
    return assemble(f"""OpCapability Shader
        %glsl = OpExtInstImport "GLSL.std.450"
        OpMemoryModel Logical GLSL450
        OpEntryPoint GLCompute %main "main" %out
        OpExecutionMode %main LocalSize 1 1 1
        {notes}
        %void = OpTypeVoid
        %fn = OpTypeFunction %void
        %float = OpTypeFloat 32
        %uint = OpTypeInt 32 0
        %workgroup = OpConstant %uint 2
        %relaxed = OpConstant %uint 0
        %shared = OpTypePointer Workgroup %float
        %out = OpVariable %shared Workgroup
        {declarations}
        %main = OpFunction %void None %fn
        %entry = OpLabel
        {body}
        {stores}
        OpReturn
        OpFunctionEnd""")


@pytest.mark.parametrize(
    "function", ["Sin", "Cos", "Tan", "Exp", "Exp2", "Log", "Log2", "Pow", "InverseSqrt"]
)
def test_folding_does_not_depend_on_the_math_library(function, tmp_path):
    random = np.random.default_rng(1)
    of_any_size = random.integers(0x00800000, 0x7F800000, 1000, np.uint32).view(np.float32)
    values = np.concatenate([of_any_size, random.uniform(-8, 8, 1000), np.arange(1, 1001) * np.pi / 2])
    constants = [
        f"%c{i} = OpConstant %float {float(x).hex()}" for i, x in enumerate(values.astype(np.float32))
    ]
    exponents = [f"%c{1000 + i % 1000}" if function == "Pow" else "" for i in range(len(values))]
    calls = [f"%r{i} = OpExtInst %float %glsl {function} %c{i} {y}" for i, y in enumerate(exponents)]
    module = module_that_stores(
        "\n".join(constants), "\n".join(calls), [f"%r{i}" for i in range(len(values))]
    )
    (output,) = assert_same(tmp_path, {"folds": module}, "-O").values()
    assert len(output) < 0.9 * len(module)


def test_numbers_in_flags(tmp_path):
    texts = ["0.1", "1e-45", "16777217.000000001", "0x1.8p3", "-0", "3.4028235e38", "inf", "nan", ".5"]
    constants = "\n".join(f"%s{i} = OpSpecConstant %float 1" for i in range(len(texts)))
    notes = "\n".join(f"OpDecorate %s{i} SpecId {i}" for i in range(len(texts)))
    module = module_that_stores(constants, "", [f"%s{i}" for i in range(len(texts))], notes)
    assert assert_same(tmp_path, {"spec": module}, *(f"--spec-const={i}={x}" for i, x in enumerate(texts)))


@pytest.mark.parametrize("to", ["training-optimal:f16", "inferencing-optimal:e4m3", "column-major:f32:512"])
def test_matrices(to):
    data = np.random.default_rng(1).bytes(37 * 53 * 4)
    arguments = ["--rows=37", "--columns=53", "--from=row-major:f32", f"--to={to}", "-", "-o", "-"]
    ours = output_of(BUILD / "spv-coopvec-matrix", *arguments, input=data)
    assert output_of(SPV_COOPVEC_MATRIX, *arguments, input=data) == ours
