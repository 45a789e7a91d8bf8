"""The sources compile with SPIRV-Headers 1.4.309, which no package that the tests install is as old as."""

import re

from harness import ROOT

VENDOR_NAME = r"\bSpv\w+(?:KHR|EXT|NV|AMDX?|INTEL|GOOGLE|ARM|QCOM|ALTERA)(?:Mask)*\b"


def test_every_extension_name_is_in_the_oldest_headers():
    """A name that they lack belongs in src/ir/spirv.h. Add one that they have to the list."""
    known = set((ROOT / "test/project/oldest_header_names.txt").read_text().split())
    sources = (ROOT / "src").rglob("*.[ch]")
    used = {name for source in sources for name in re.findall(VENDOR_NAME, source.read_text())}
    assert used
    assert used - known == set()
