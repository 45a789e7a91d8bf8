"""A message that asks for a bug report says what to include."""

import re

from harness import ROOT, compile_glsl, refusal, spv_legalize

OVERLAPS_WHEN_SPECIALIZED = """#version 450
layout(constant_id = 0) const int length = 2;
layout(binding = 0) buffer Data { uint first[length]; uint second; };
void main() { second = first[0]; }"""


def test_the_message_lists_what_to_include():
    said = refusal(compile_glsl(OVERLAPS_WHEN_SPECIALIZED), "--spec-const=0=100")
    version = spv_legalize("--version").stdout.decode().splitlines()[0]
    assert (
        f"a bug in {version}: please report it, with the input module, the options and this message" in said
    )


def test_every_request_is_that_message():
    sources = [path for top in ("src", "tools", "layer") for path in (ROOT / top).rglob("*.[ch]")]
    asking = [
        path.relative_to(ROOT).as_posix()
        for path in sources
        if re.search(r'"[^"\n]*(\bbug\b|please report|report (it|this))[^"\n]*"', path.read_text())
    ]
    assert asking == ["src/support/diag.h"]


def test_every_internal_error_makes_the_request():
    sites = [
        (path.name, after)
        for path in (ROOT / "src").rglob("*.c")
        for after in re.findall(r"(?s)(?:, |kind = )DIAG_INTERNAL[,;](.*?)\n\}", path.read_text())
    ]
    assert sites
    assert [name for name, after in sites if "PLEASE_REPORT" not in after] == []
