"""Lets lit run a case inside its worker, so that one Vulkan runner serves many."""

from pathlib import Path

import lit.formats
import lit.Test

from .case import Case


class CaseFormat(lit.formats.FileBasedTest):
    def execute(self, test, lit_config):
        try:
            Case(Path(test.getSourcePath())).check()
        except (AssertionError, ValueError) as error:
            return lit.Test.Result(lit.Test.FAIL, str(error))
        return lit.Test.Result(lit.Test.PASS)
