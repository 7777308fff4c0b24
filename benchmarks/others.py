"""The same cases under other graders, each as its users run it: a new process, with no sandbox."""

import sys
from pathlib import Path

from rig import command_time

from grader.exercises.suite import Suite
from grader.sandbox.values import decode

_PYTEST = """
import pytest
import submission
from cases import CASES

@pytest.mark.parametrize("name, arguments, expected", CASES)
def test_case(name, arguments, expected):
    assert getattr(submission, name)(*arguments) == expected
"""
_GRADESCOPE = """
import sys
import unittest
from gradescope_utils.autograder_utils.decorators import weight
from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner
import submission
from cases import CASES

class Cases(unittest.TestCase):
    pass

for number, case in enumerate(CASES):
    @weight(1)
    def test(self, case=case):
        self.assertEqual(getattr(submission, case[0])(*case[1]), case[2])
    setattr(Cases, f"test_{number}", test)

result = JSONTestRunner().run(unittest.defaultTestLoader.loadTestsFromTestCase(Cases))
sys.exit(result.testsRun != len(CASES) or not result.wasSuccessful())
"""


class Others:
    """Each method gives the seconds for one correct source."""

    def __init__(self, folder: Path, suite: Suite) -> None:
        cases = [
            (name, tuple(decode(case.arguments)), decode(case.expected))
            for name, own in suite.functions.items()
            for case in own.visible.cases
        ]
        self._folder = folder
        folder.mkdir()
        (folder / "cases.py").write_text(f"CASES = {cases!r}\n", "utf-8")
        (folder / "test_cases.py").write_text(_PYTEST, "utf-8")
        (folder / "run_tests.py").write_text(_GRADESCOPE, "utf-8")

    def _time(self, source: str, *arguments: str | Path) -> float:
        (self._folder / "submission.py").write_text(source, "utf-8")
        return command_time(sys.executable, "-E", *arguments)  # -E, so that it may keep bytecode

    def pytest(self, source: str) -> float:
        """Without the plugins that our own tests need, which would slow it down."""
        return self._time(source, "-m", "pytest", "-q", "--disable-plugin-autoload", self._folder)

    def gradescope_utils(self, source: str) -> float:
        return self._time(source, self._folder / "run_tests.py")
