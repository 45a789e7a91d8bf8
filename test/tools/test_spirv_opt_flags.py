"""Every flag of the installed spirv-opt is known, and the manual's table says what each does here."""

import re
import zlib

import numpy as np
import pytest

from harness import ROOT, assemble, compile_glsl, disassemble, legalize, output_of, program, run, spv_legalize

HELP = output_of(program("spirv-opt"), "--help").decode()
FLAGS = re.findall(r"^  (?:-h, )?(--[a-z0-9-]+|-O\w*)", HELP, re.MULTILINE)
VALUES = {
    "--convert-to-sampled-image": "0:9",
    "--loop-fission": "5",
    "--loop-fusion": "5",
    "--loop-peeling-threshold": "5",
    "--loop-unroll-partial": "2",
    "--max-id-bound": "9999",
    "--modify-maximal-reconvergence": "remove",
    "--set-spec-const-default-value": "9:1",
    "--struct-packing": "Data:std430",
    "--switch-descriptorset": "3:4",
    "--target-env": "vulkan1.3",
    "-Oconfig": "/dev/null",
}
SOURCE = """#version 450
#extension GL_EXT_control_flow_attributes : require
layout(binding = 0) buffer Data { uint data[]; };
layout(binding = 1) buffer Unused { uint unused; };
uint kept;
uint pick(uint x) { if (x > 3u) return x; return 1u; }
void main() {
    uint pair[2] = uint[](data[0], 2u);
    [[unroll]] for (uint i = 0u; i < 9u; i++) kept = data[1] += pick(pair[0]) + pick(i);
    if (false) data[0] = kept;
}"""
MODULE = compile_glsl(SOURCE)
MANUAL = (ROOT / "docs" / "migrating.md").read_text()


def rows_of(heading):
    return MANUAL.split(f"### {heading}")[1].split("\n#")[0]


REFUSED = re.findall(r"^\| `(.*?)`", rows_of("Refused"), re.MULTILINE)


def test_the_help_was_read():
    assert len(FLAGS) > 80
    assert len([flag for flag in FLAGS if flag not in REFUSED]) >= 80


@pytest.mark.parametrize("flag", FLAGS)
def test_each_works_or_is_refused_as_the_manual_says(flag):
    assert f"`{flag}`" in MANUAL
    done = spv_legalize(f"{flag}={VALUES[flag]}" if flag in VALUES else flag, "-o", "-", input=MODULE)
    if flag in REFUSED:
        assert done.returncode == 2 and "has no counterpart: " in done.stderr
        return
    assert done.returncode == 0, done.stderr
    if f"`{flag}`" in rows_of("Accepted, with nothing to do"):
        assert done.stdout == legalize(MODULE, env=None)
    elif flag not in ("--help", "--version") and done.stdout != MODULE:
        assert run(done.stdout, {0: np.array([5, 0], np.uint32)})[0].tolist() == [5, 79]


def test_the_manual_names_the_steps_that_each_runs():
    said = dict(re.findall(r"(--[a-z-]+)\S* +as --enable=(\S+),", spv_legalize("--help").stdout.decode()))
    rows = re.findall(r"^\| (`--.*) \| (.*) \|$", rows_of("Optimizations"), re.MULTILINE)
    table = {
        flag: ",".join(re.findall("`(.*?)`", steps))
        for flags, steps in rows
        for flag in re.findall("`(.*?)`", flags)
    }
    assert table == said


@pytest.mark.parametrize(
    "flag, gone, stays",
    [
        ("--loop-unroll", "OpLoopMerge", "Binding 1"),
        ("--merge-return", r"OpReturnValue[\s\S]*OpReturnValue", "OpFunctionCall"),
        ("--ssa-rewrite", "%i = OpVariable", "Binding 1"),
        ("--scalar-replacement=0", "%pair = OpVariable", "OpLoopMerge"),
        ("--private-to-local", "OpVariable .* Private", "Binding 1"),
        ("--eliminate-dead-branches", "OpBranchConditional %false", "Binding 1"),
        ("--eliminate-dead-code-aggressive", "Binding 1", "OpLoopMerge"),
        ("--eliminate-dead-const", "(?!)", "Binding 1"),
    ],
)
def test_a_flag_gives_what_it_asks_for(flag, gone, stays):
    text = disassemble(legalize(MODULE, flag))
    assert not re.search(gone, text)
    assert stays in text


@pytest.mark.parametrize("start, line_end", [("", "\n"), ("\ufeff", "\r\n")])
def test_flags_come_from_a_file(start, line_end, tmp_path):
    lines = ["# Two flags", "--set-spec-const-default-value '1:2 3:4' -O # and more", "--strip-debug"]
    (tmp_path / "flags").write_text(start + line_end.join(lines), newline="")
    assert legalize(MODULE, f"-Oconfig={tmp_path}/flags") == legalize(MODULE, "-O", "--strip-debug")


@pytest.mark.parametrize(
    "text, said",
    [
        (b"in.spv", "only flags"),
        (b"-Oconfig=x", "another file"),
        (b"-o x", "the output"),
        ("-O".encode("utf-16-le"), "UTF-16"),
    ],
)
def test_a_wrong_file_of_flags(text, said, tmp_path):
    (tmp_path / "flags").write_bytes(text)
    done = spv_legalize(f"-Oconfig={tmp_path}/flags", "--check", input=MODULE)
    assert done.returncode == 2 and said in done.stderr


def test_abbreviations_keep_their_meaning():
    short, long = (
        ["--opt", "--vector=all", "--strip-d"],
        ["--optimize", "--vector-element=all", "--strip-debug"],
    )
    assert legalize(MODULE, *short) == legalize(MODULE, *long)
    assert "; After image" in spv_legalize("--print", "image", "--check", input=MODULE).stderr
    assert "--pre is ambiguous" in spv_legalize("--pre", "--check", input=MODULE).stderr


def test_canonical_ids_let_similar_modules_compress_together():
    lines = [f"data[{i}] = data[{i * 7 % 50}] {'+*^'[i % 3]} data[{i * 3 % 50}] + {i}u;" for i in range(50)]
    modules = [
        compile_glsl(SOURCE.replace("if (false)", "".join(lines[i:]) + "if (false)")) for i in range(4)
    ]
    ours, plain = (
        b"".join(legalize(module, flag) for module in modules)
        for flag in ("--canonicalize-ids", "--compact-ids")
    )
    peers = b"".join(
        output_of(program("spirv-opt"), "--canonicalize-ids", "-o", "-", input=module) for module in modules
    )
    assert len(zlib.compress(ours)) <= min(len(zlib.compress(peers)), 0.7 * len(zlib.compress(plain)))


@pytest.mark.parametrize("new", ["OpCapability !99999", "OpCapability Shader !0x1FFF0"])
def test_a_module_that_is_newer_than_the_grammar(new):
    module = assemble(disassemble(MODULE).replace("OpCapability Shader", new))
    assert "--copy-unknown" in spv_legalize("-O", "--check", input=module).stderr
    done = spv_legalize("--copy-unknown", "-O", "--strip-debug", "-o", "-", input=module)
    assert (done.returncode, done.stdout) == (0, module)
    assert "warning: the module is copied unchanged" in done.stderr
    for flags, data in ((["--freeze-spec-const"], module), (["--avoid=Int8"], module), ([], module[:-4])):
        assert spv_legalize("--copy-unknown", *flags, "--check", input=data).returncode == 1


@pytest.mark.parametrize("flag", ["--target-env=webgpu", "--enable=webgpu"])
def test_a_newer_module_is_not_copied_where_a_profile_is_to_change_it(flag):
    module = assemble(disassemble(MODULE).replace("OpCapability Shader", "OpCapability !99999"))
    done = spv_legalize("--copy-unknown", flag, "-o", "-", input=module)
    assert (done.returncode, done.stdout) == (1, b"")
    assert "the options ask for a change" in done.stderr
