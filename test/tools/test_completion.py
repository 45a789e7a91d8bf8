"""The bash completion scripts."""

import re

import pytest

from harness import BUILD, ROOT, output_of


@pytest.mark.parametrize(
    "line, expected",
    [
        ("spv-legalize --strip-", ["--strip-debug", "--strip-nonsemantic", "--strip-reflect"]),
        ("spv-legalize --target-env=vulkan1.1", ["vulkan1.1", "vulkan1.1spv1.4"]),
        ("spv-legalize --vector-element=", ["safe", "all"]),
        ("spv-legalize --skip image,ca", ["image,capabilities"]),
        ("spv-legalize --enable inline-", ["inline-all"]),
        ("spv-legalize --report te", []),
        ("spv-coopvec-matrix --r", ["--rows"]),
        ("spv-coopvec-matrix --to tr", ["training-optimal:", "training-optimal-v2:"]),
        ("spv-coopvec-matrix --to training-optimal-v2:e", ["e4m3", "e5m2"]),
        ("spv-coopvec-matrix --from=row-major:e", ["e4m3", "e5m2"]),
    ],
)
def test_completion(line, expected):
    words = re.findall(r"[=:]|[^ =:]+", line)
    script = f"""source "{ROOT}/tools/completion/{words[0]}.bash"
        COMP_LINE='{line}' COMP_POINT={len(line)} COMP_WORDS=({" ".join(words)}) COMP_CWORD={len(words) - 1}
        _{words[0].replace("-", "_")} "{BUILD}/{words[0]}"
        echo "${{COMPREPLY[@]}}" """
    assert output_of("bash", "-c", script).decode().split() == expected
