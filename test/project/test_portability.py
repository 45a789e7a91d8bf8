"""What differs between systems and compilers stays in src/platform/. clang-cl would let these forms pass."""

import re

import pytest

from harness import ROOT

ISO_HEADERS = (
    "assert ctype errno fenv float inttypes limits math setjmp stdalign stdarg stdbool stddef stdint"
)
ISO_HEADERS += " stdio stdlib string time"
OTHER_HEADERS = "spirv/.* spirv-tools/.* vulkan/.* spv-legalize.*"

FORMS = {
    "a conditional": r"^\s*#\s*if",
    "a system's header": rf"#\s*include\s*<(?!({'|'.join(f'{ISO_HEADERS} {OTHER_HEADERS}'.split())})\.h>)",
    "a compiler's own name": r"\b__(?!VA_ARGS__|FILE__|LINE__|func__)\w+",
    "a part of C11 that MSVC lacks": r"\b(_Atomic|_Complex|max_align_t|aligned_alloc)\b|\[static ",
    "a name that is a macro in Microsoft's stdlib.h": r"\b(min|max)\(",
}


def sources():
    found = [path for top in ("src", "tools", "layer") for path in (ROOT / top).rglob("*.[ch]")]
    return sorted(path for path in found if not path.is_relative_to(ROOT / "src" / "platform"))


def code_of(path):
    """Without strings and comments."""
    return re.sub(r"""(?s)/\*.*?\*/|"(\\.|[^"\\])*"|'(\\.|[^'\\])*'""", " ", path.read_text())


@pytest.mark.parametrize("form", FORMS)
def test_only_the_platform_layer_has(form):
    assert sources()
    assert [path for path in sources() if re.search(FORMS[form], code_of(path), re.MULTILINE)] == []


@pytest.mark.parametrize(
    "line",
    [
        "#ifdef _WIN32",
        "#include <unistd.h>",
        "x = __builtin_clz(y);",
        "max_align_t a;",
        "int max(int a, int b);",
    ],
)
def test_such_forms_are_noticed(line):
    assert any(re.search(pattern, line) for pattern in FORMS.values())
