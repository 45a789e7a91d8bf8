"""The table of passes: selecting, ordering and reporting them."""

import json
import re

import pytest

from harness import ROOT, assemble, disassemble, legalize, spv_legalize
from harness.case import Case

ROWS = [line.split(None, 2) for line in spv_legalize("--list-passes").stdout.decode().splitlines()]
NAMES = [name for name, _, _ in ROWS]
STEPS = [name for name, group, _ in ROWS if group == "optimize"]


def case(name):
    return Case(ROOT / "test" / "spv" / f"{name}.spvasm")


def report(module, *flags):
    """Whether each pass changed the module, those in groups too."""
    done = spv_legalize("--report=json", *flags, "-", "-o", "-", input=module)
    assert done.returncode == 0, done.stderr
    rows = json.loads(done.stderr)["passes"]
    return {each["name"]: each["changed"] for row in rows for each in [row, *row.get("members", [])]}


@pytest.mark.parametrize("name", NAMES)
def test_each_runs_alone(name):
    module = case("opt/inline-keeps-a-shared-function").module()
    members = {member for member, group, _ in ROWS if group == name}
    if name == "spirv-version":
        members.add("lower-version")  # It is listed under the webgpu profile, which has it too.
    assert set(report(module, f"--passes={name}")) <= {name, "optimize", *STEPS, *members}


@pytest.mark.parametrize(
    "name, path",
    [
        ("logical-pointers", "pointer/dxc-buffer-parameter"),
        ("generic-pointers", "lower/generic-pointers/callers-share-clones"),
        ("dxc-buffer-types", "repair/array-of-counters-as-one"),
        ("llvm-spirv-order", "repair/phi-lists-a-switch-twice"),
        ("llvm-spirv-operands", "repair/vectors-selected-by-a-scalar"),
        ("debug-order", "repair/debug-method-cycle"),
        ("interlock", "repair/interlock-around-each-access"),
        ("composite-members", "repair/array-of-the-other-signedness"),
        ("descriptor-shapes", "repair/descriptor-array-of-arrays"),
        ("constant-operands", "repair/scope-through-variable-and-parameter"),
    ],
)
def test_a_member_of_address_space_does_its_job_alone(name, path):
    assert report(case(path).module(), "--skip-validation", f"--passes={name}")[name]


@pytest.mark.parametrize("step", STEPS)
def test_each_step_has_cases_of_what_it_does_and_leaves(step):
    cases = [Case(path) for path in (ROOT / "test" / "spv" / "opt").glob("*.spvasm")]
    own = [each for each in cases if f"--passes={step}" in each.variants[0].flags]
    assert {"unchanged" in each.said["expect"] for each in own} == {True, False}


def test_the_manual_names_every_pass():
    """One that has a flag of the same name may be described under that."""
    manual = "".join(page.read_text() for page in (ROOT / "docs").rglob("*.md"))
    assert [name for name in NAMES if f"`{name}`" not in manual and f"`--{name}`" not in manual] == []


def test_a_step_can_be_skipped_or_enabled():
    module = case("opt/inline-keeps-a-shared-function").module()
    assert "OpFunctionCall" not in disassemble(legalize(module, "-O", "--enable=inline-all"))
    module = case("opt/mem2reg-makes-a-phi").module()
    assert "Function %uint" in disassemble(legalize(module, "-O", "--skip=mem2reg"))
    assert "Function %uint" not in disassemble(legalize(module, "-O", "--passes=image"))


def test_print_after_takes_a_step():
    module = case("opt/mem2reg-makes-a-phi").module()
    said = spv_legalize("-O", "--print-after=mem2reg", "-", "-o", "-", input=module).stderr
    assert said.startswith("; After mem2reg\n") and "OpPhi" in said


@pytest.mark.parametrize("moves, last", [(["0:1", "1:2"], 2), (["1:2", "0:1"], 1), (["0:1", "1:0"], 0)])
def test_flags_run_in_the_order_given(moves, last):
    module = case("opt/dce-keeps-an-atomic").module()
    output = legalize(module, *(f"--switch-descriptorset={move}" for move in moves))
    assert re.findall(r"DescriptorSet (\d)", disassemble(output)) == [str(last)]


def test_the_retry_is_reported_and_drops_only_what_it_must():
    text = case("repair/dead-read-of-illegal-buffer").text.replace(
        "%void = ", "OpDecorate %spare DescriptorSet 0\nOpDecorate %spare Binding 2\n%void = "
    )
    module = assemble(text.replace("%Inner = ", "%spare = OpVariable %ptr_Buffer StorageBuffer\n%Inner = "))
    assert report(module, "--target-env=vulkan1.3")["retry-without-dead-code"]
    assert re.findall(r"Binding (\d)", disassemble(legalize(module))) == ["0", "2"]
    done = spv_legalize(
        "--target-env=vulkan1.3", "--skip=retry-without-dead-code", "--check", "-", input=module
    )
    assert done.returncode == 1


def test_legalize_hlsl_stands_for_the_source_line():
    text = case("repair/interlock-around-each-access").text
    module = assemble(re.sub(r"OpSource HLSL.*", "", text))
    assert disassemble(legalize(module)).count("OpBeginInvocationInterlockEXT") > 1
    assert disassemble(legalize(module, "--legalize-hlsl")).count("OpBeginInvocationInterlockEXT") == 1
