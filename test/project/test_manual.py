"""--help, the man pages and the reference list the same flags, and the manual's links lead somewhere."""

import re

import pytest

from harness import BUILD, ROOT, output_of


def flags(lines):
    found = set(re.findall(r"(?<![\w-])(--[a-z][a-z0-9-]+|-[a-zA-Z]s?)\b", "\n".join(lines)))
    assert "--help" in found
    return found


def in_help(tool):
    return flags(re.findall(r"(?m)^  (-\S+(?: -\S+)*)", output_of(BUILD / tool, "--help").decode()))


@pytest.mark.parametrize("tool", ["spv-legalize", "spv-coopvec-matrix"])
def test_the_man_page_lists_the_flags_of_help(tool):
    page = (ROOT / "docs" / "man" / f"{tool}.1").read_text()
    page = re.sub(r"\\f[BIRP]", "", page).replace("\\-", "-")
    headings = re.findall(r"(?m)^\.T[PQ]\n(.*)", page) + re.findall(r"(?ms)^\.RS\n\.nf\n(.*?)^\.fi", page)
    assert flags(headings) == in_help(tool)


def test_the_reference_lists_the_flags_of_help():
    first_cells = re.findall(r"(?m)^\| (`-.*?) \|", (ROOT / "docs" / "command-line.md").read_text())
    of_spirv_opt = flags(re.findall(r"`(-.*?)`", (ROOT / "docs" / "migrating.md").read_text()))
    assert flags(first_cells) <= in_help("spv-legalize") <= flags(first_cells) | of_spirv_opt


def test_links_lead_to_files():
    pages = [*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md"), *(ROOT / "examples").rglob("*.md")]
    broken = [
        f"{page.relative_to(ROOT)}: {target}"
        for page in pages
        for target in re.findall(
            r"\]\(([^):#]+)[)#]", re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
        )
        if not (page.parent / target).exists()
    ]
    assert broken == []
