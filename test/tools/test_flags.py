"""Flags, exit statuses, and what is printed."""

import json
import re

import pytest
from modules import LEGAL, SPARE_CAPABILITY, shader

from harness import ROOT, assemble, disassemble, legalize, refusal, spv_legalize

PASSES = [
    "repairs",
    "address-space",
    "lifetime",
    "image",
    "vector-element",
    "coopvec",
    "long-vectors",
    "capabilities",
]
IN_ORDER = [
    "repairs",
    "lifetime",
    "address-space",
    "image",
    "coopvec",
    "long-vectors",
    "vector-element",
    "capabilities",
]


def on_stdin(module, *flags):
    return spv_legalize(*flags, "-", "-o", "-", input=module)


@pytest.mark.parametrize(
    "arguments, said",
    [
        ("", "no input"),
        ("a.spv", "no output"),
        ("a.spv b.spv -o c.spv", "use --out-dir"),
        ("a.spv -o b.spv --out-dir c", "only one"),
        ("a.spv -o b.spv -o c.spv", "twice"),
        ("- --out-dir c", "standard input"),
        ("a.spv -o", "-o needs a value"),
        ("--frobnicate", "no option --frobnicate"),
        ("-x", "no option -x"),
        ("-O3", "no option -O3"),
        ("--check=1", "--check takes no value"),
        ("-j0", "positive"),
        ("-j two", "'two'"),
        ("--report=xml", "'xml'"),
        ("--target-env=vulkan1.23", "'vulkan1.23'"),
        ("--target-env=metal", "vulkan1.0 to"),
        ("--passes=image,magic", "'magic'"),
        ("--skip=", "--list-passes"),
        ("--print-after=none", "'none'"),
        ("--lifetime=sometimes", "auto, keep"),
        ("--vector-element=some", "safe or all"),
        ("--spec-const 3", "3=64"),
        ("--spec-const x=1", "3=64"),
        ("--coopvec-align=12", "power of two"),
        ("--coopvec-matrix-format=3", "1 or 2"),
        ("--avoid=variablepointers", "'variablepointers'"),
        ("--allow=Int8 --avoid=Int8", "both name Int8"),
        ("--max-clones=-1", "'-1'"),
        ("--max-id-bound=4294967296", "'4294967296'"),
    ],
)
def test_wrong_usage(arguments, said, tmp_path):
    done = spv_legalize(*arguments.split(), cwd=tmp_path)
    assert (done.returncode, done.stdout) == (2, b"")
    assert done.stderr.startswith("spv-legalize: error: ") and said in done.stderr
    assert not list(tmp_path.iterdir())


def test_information_goes_to_standard_output():
    assert set(PASSES) <= {
        line.split()[0] for line in spv_legalize("--list-passes").stdout.decode().splitlines()
    }
    assert re.match(rb"spv-legalize \d+\.\d+\.\d+\n", spv_legalize("--version").stdout)
    done = spv_legalize("-h")
    assert (done.returncode, done.stderr) == (0, "") and done.stdout.startswith(b"Usage: ")


def test_success_prints_nothing(tmp_path):
    done = spv_legalize("-", "-o", tmp_path / "out.spv", input=SPARE_CAPABILITY)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", "")
    assert (tmp_path / "out.spv").read_bytes() == LEGAL


def test_a_build_rule_for_spirv_opt_works_as_it_is():
    flags = "--legalize-hlsl --before-hlsl-legalization --fix-storage-class --trim-capabilities --target-env vulkan1.1"
    assert on_stdin(SPARE_CAPABILITY, *flags.split()).stdout == LEGAL
    assert on_stdin(LEGAL, "-Os").stdout == on_stdin(LEGAL, "-O").stdout != LEGAL


@pytest.mark.parametrize(
    "flags, ran",
    [
        ([], IN_ORDER),
        (["--passes=none"], []),
        (["--passes=capabilities,image"], ["image", "capabilities"]),
        (["--passes=image", "--passes=coopvec", "--skip=image"], ["coopvec"]),
        (["--skip=capabilities"], IN_ORDER[:-1]),
    ],
)
def test_passes_are_chosen(flags, ran):
    done = on_stdin(SPARE_CAPABILITY, "--report=json", *flags)
    names = [each["name"] for each in json.loads(done.stderr)["passes"]]
    assert names == ran
    assert done.stdout == (LEGAL if "capabilities" in ran else SPARE_CAPABILITY)


def test_reports():
    report = json.loads(on_stdin(SPARE_CAPABILITY, "--report=json").stderr)
    assert (report["file"], report["changed"], report["bytes"]) == ("<stdin>", True, len(LEGAL))
    assert (report["capabilities_dropped"], report["capabilities_added"]) == (["Int64"], [])
    assert [each["name"] for each in report["passes"] if each["changed"]] == ["capabilities"]
    text = on_stdin(SPARE_CAPABILITY, "--report").stderr
    assert re.search(r"capabilities +1 rewrite +[\d.]+ ms\n  dropped capability Int64\n", text)


def test_check_writes_nothing(tmp_path):
    done = spv_legalize("--check", "-", "-o", tmp_path / "out.spv", input=SPARE_CAPABILITY)
    assert done.returncode == 3 and b"capabilities: 1 rewrite\n  drops capability Int64" in done.stdout
    assert not list(tmp_path.iterdir())
    done = spv_legalize("--check", "-", input=LEGAL)
    assert (done.returncode, done.stdout, done.stderr) == (0, b"", "")
    assert spv_legalize("--check", "-", input=LEGAL[:-4]).returncode == 1


def test_assembly_output_is_that_of_spirv_dis():
    assert on_stdin(SPARE_CAPABILITY, "-S").stdout.decode() == disassemble(LEGAL)


def test_print_after():
    said = on_stdin(SPARE_CAPABILITY, "--print-after=image,capabilities").stderr
    assert said == f"; After image\n{disassemble(SPARE_CAPABILITY)}; After capabilities\n{disassemble(LEGAL)}"
    assert on_stdin(LEGAL, "--print-after=all").stderr.count("; After ") == len(PASSES)


def test_validating_after_each_pass_lets_an_illegal_input_through():
    module = (ROOT / "examples" / "choose-buffer.spvasm").read_text()
    assert legalize(module, "--validate-after-all", "-O", env=None) == legalize(module, "-O", env=None)


def test_validating_after_each_pass_waits_until_a_repair_is_finished():
    module = (ROOT / "test" / "spv" / "repair" / "slang-ray-query-returned-by-value.spvasm").read_text()
    assert legalize(module, "--validate-after-all") == legalize(module)


def test_avoid_holds_without_the_capabilities_pass():
    assert legalize(SPARE_CAPABILITY, "--avoid=Int64") == LEGAL
    assert "capability Int64, which --avoid names" in refusal(
        SPARE_CAPABILITY, "--avoid=Int64", "--skip=capabilities"
    )


def test_decoration_groups_stay_in_a_module_that_nothing_changes():
    notes = "OpDecorate %group RelaxedPrecision\n%group = OpDecorationGroup\nOpGroupDecorate %group %sum"
    module = assemble(shader(body="%sum = OpIAdd %uint %one %one", notes=notes))
    assert legalize(module) == module


SCALAR_LAYOUT = shader(
    """%vec = OpTypeVector %float 4
    %block = OpTypeStruct %float %vec
    %pointer = OpTypePointer StorageBuffer %block
    %buffer = OpVariable %pointer StorageBuffer""",
    notes="""OpDecorate %block Block
    OpMemberDecorate %block 0 Offset 0
    OpMemberDecorate %block 1 Offset 4
    OpDecorate %buffer DescriptorSet 0
    OpDecorate %buffer Binding 0""",
)


def test_validation_follows_its_flags():
    assert "pass --scalar-block-layout" in refusal(SCALAR_LAYOUT)
    for flag in "--scalar-block-layout", "--skip-block-layout", "--skip-validation":
        assert legalize(SCALAR_LAYOUT, flag) == assemble(SCALAR_LAYOUT)
    assert legalize(SCALAR_LAYOUT, env=None)


def test_a_module_too_new_for_the_target():
    assert "a later --target-env" in refusal(assemble(shader(), "spv1.6"), env="vulkan1.1")


BAD_BARRIER = "OpLine %file 12 3\nOpMemoryBarrier %hundred %zero"
SOURCE = '%file = OpString "blur.comp"\nOpName %main "main"'


def test_a_fault_that_no_pass_claims_is_the_inputs():
    said = refusal(shader("%hundred = OpConstant %uint 100", BAD_BARRIER, notes=SOURCE)).splitlines()
    assert said[0].startswith("<stdin>: error: the output is not valid for vulkan1.3: Invalid scope")
    assert said[1].startswith("    OpMemoryBarrier %")
    assert said[2] == "    in function %main, at blur.comp:12"
    assert said[3].startswith("  note: the input has the same fault") and said[4].startswith("  hint: ")


def test_the_inputs_fault_is_found_behind_one_that_we_mend():
    declarations = "%hundred = OpConstant %uint 100\n%pointer = OpTypePointer Function %uint"
    body = f"%local = OpVariable %pointer Function\nOpLifetimeStart %local 0\n{BAD_BARRIER}"
    said = refusal(shader(declarations, body, notes=SOURCE))
    assert "most likely the input's" in said and "report" not in said


def test_a_frozen_value_may_be_at_fault():
    declarations = "%length = OpSpecConstant %uint 2\n%array = OpTypeArray %uint %length"
    said = refusal(shader(declarations, notes="OpDecorate %length SpecId 0"), "--spec-const=0=0")
    assert "--spec-const" in said and "the input is valid" not in said


def test_a_frozen_default_may_be_at_fault():
    declarations = "%length = OpSpecConstant %uint 0\n%array = OpTypeArray %uint %length"
    said = refusal(shader(declarations, notes="OpDecorate %length SpecId 0"), "--freeze-spec-const")
    assert "less than 1" in said and "report" not in said


def test_a_frozen_workgroup_size_may_be_at_fault():
    declarations = """%x = OpSpecConstant %uint 0
        %triple = OpTypeVector %uint 3
        %size = OpSpecConstantComposite %triple %x %one %one"""
    said = refusal(
        shader(declarations, notes="OpDecorate %size BuiltIn WorkgroupSize"), "--freeze-spec-const"
    )
    assert "check the values that --freeze-spec-const sets" in said


def test_a_version_that_is_too_new_for_the_target_is_no_bug():
    said = refusal(LEGAL, "--spirv-version=1.6", env="vulkan1.1")
    assert "pass an older --spirv-version" in said and "report" not in said


def test_the_default_target_is_the_version_that_is_written():
    output = legalize(assemble(shader(), "spv1.0"), "--spirv-version=1.6", env=None)
    assert "; Version: 1.6" in disassemble(output)
