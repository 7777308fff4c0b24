"""However a file sets up its standard streams, what it prints is seen."""

import pytest

from grader.exercises.building import build_suite
from grader.judging.judge import Judge
from tests.support.samples import one_function

ROW = "def row(n):\n    print('é' * n)\n"
EXERCISE = one_function("row", ROW, "range(4)", "printing = 'compared'")


@pytest.fixture(scope="module")
def judge(sandbox):
    with Judge(sandbox, EXERCISE, build_suite(sandbox, EXERCISE), strict=True) as judge:
        yield lambda text: judge.judge(text.encode())


@pytest.mark.parametrize(
    "setting_up",
    [
        "sys.stdout = io.TextIOWrapper(sys.stdout.buffer, 'utf-8')",
        "sys.stdout = io.TextIOWrapper(sys.stdout.detach(), 'utf-8')",
        "sys.stdout = io.StringIO()\nsys.stdout = sys.__stdout__",
        "sys.stderr = io.TextIOWrapper(sys.stderr.buffer, 'utf-8')",
        "sys.stdin.reconfigure(encoding='utf-8')",
        "assert sys.stdin.buffer.read() == b''",
        "breakpoint()",
    ],
)
def test_right_output_is_right(judge, setting_up):
    verdict = judge(f"import io, sys\n{setting_up}\n{ROW}")
    assert (verdict.status, verdict.notes) == ("correct", ())


def test_what_is_printed_while_loading_is_not_held_back_for_a_call(judge):
    wrapping = "import io, sys\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer, 'utf-8')"
    verdict = judge(f"{wrapping}\nprint('Hello')\n{ROW}")
    assert (verdict.status, [note.id for note in verdict.notes]) == (
        "correct",
        ["top_level_printed"],
    )


def test_returning_is_shown_on_a_call_that_prints_more_than_an_empty_line(judge):
    [function] = judge(ROW.replace("print", "return ")).functions
    assert (function.counterexample.call, function.hint.id) == ("row(1)", "returned_not_printed")
