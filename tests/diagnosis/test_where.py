"""The search for the lines to change."""

import pytest

from grader.diagnosis.inside.edits import all_edits
from grader.diagnosis.inside.text import FileText
from grader.diagnosis.where import where_in
from grader.exercises.cache import cached_suite
from grader.exercises.exercise import load_exercise, locate
from grader.judging.judge import Judge
from tests.support.faulty import ADDS, EVENS, LEAP, POSITION, STRICT
from tests.support.kinds import STACK_SOURCE

pytestmark = pytest.mark.slow

PRINTS = EVENS.replace("return [", "print([").replace("0]", "0])")
TWO_FAULTS = STRICT.replace("return len(seq)", "return len(seq) - 1")
IFS = """\
if total > 99:
    print("Sum:", total)
if total > 9:
    print("Sum:", total)
if total > 0:
    print("Sum:", total)
else:
    print("Sum:", total)"""


@pytest.mark.parametrize(
    ("name", "source", "changes"),
    [
        ("position", STRICT, [("comparison", 3)]),
        ("position", TWO_FAULTS, [("comparison", 3), ("one_off", 5)]),
        ("position", POSITION.replace("    return len(seq)\n", ""), [("ending", 4)]),
        (
            "position",
            "# é\r\n" + STRICT.replace("\n", "\r\n").replace("    ", "\t"),
            [("comparison", 4)],
        ),
        (
            "leap",
            LEAP.replace("4 == 0", "4 == 1").replace("400 == 0", "400 == 1"),
            [("comparison", 2)],
        ),
        ("evens", PRINTS, [("print", 2)]),
        ("leap", LEAP.replace("!=", "=="), [("comparison", 2)]),
        ("program", ADDS.replace("total = 0", "total = 1"), [("number", 2)]),
        ("program", ADDS.replace('"Sum:", total', 'f"Sum: {count}"'), [("name", 5)]),
        ("program", ADDS.replace('"Sum:", total', '"Sum: {total}"'), [("f_string", 5)]),
        ("program", ADDS.replace("range(count)", "range(1, count)"), [("number", 3)]),
        ("program", ADDS.replace('print("Sum:", total)', IFS), [("keyword", 7)]),
        ("Stack", STACK_SOURCE.replace(">=", ">"), [("comparison", 7)]),
        (
            "Stack",
            STACK_SOURCE.replace("len(self._items) >=", "len(_items) >="),
            [("attribute", 7)],
        ),
    ],
)
def test_the_lines_are_named_and_the_mended_file_is_right(judge_of, name, source, changes):
    judge = judge_of(name)
    where = where_in(judge, source.encode(), name).where
    assert [
        (each.id.removeprefix("change_"), each.line.number) for each in where.changes
    ] == changes
    assert judge.judge(where.mended.encode()).status == "correct"
    assert where_in(judge, source.encode(), name).where == where


@pytest.mark.parametrize("body", ["return 7", "while True: pass", "import os; os._exit(0)"])
def test_where_no_small_change_helps_it_says_so(judge_of, body):
    found = where_in(judge_of("leap"), f"def leap(year):\n    {body}\n".encode(), "leap")
    assert (found.where, [note.id for note in found.notes]) == (None, ["no_small_change"])


@pytest.mark.parametrize(
    ("source", "kind", "new"),
    [
        ("def f(xs):\n    top = 0\n    for x in xs: top = max(top, x)", "start", "xs[0]"),
        ("def f(d):\n    for key, value in d: pass", "loop", "d.items()"),
        ("def f(name):\n    return open('name')", "quotes", "name"),
        ("def f(xs):\n    return IndexError", "raise", "raise IndexError"),
        ("def f(xs):\n    return xs.pop()", "call", "xs.pop(0)"),
        ("def f(xs, ys):\n    ys.append(xs)", "copy", "xs.copy()"),
        ("def f(n):\n    if n > 9: pass", "extra_condition", "n < 1 or n > 9"),
        ("def f(d):\n    return d['a']", "first_time", "d.get('a', 0)"),
        ("def f(name):\n    open(name, 'a')", "call", "'w'"),
        ("def f(s):\n    if s[0]: pass", "bounds", "not s or s[0]"),
        ("def f(x):\n    return round(x)", "call", "round(x, 1)"),
        ("def f(xs):\n    return xs[1] < 3", "conversion", "int(xs[1])"),
    ],
)
def test_an_edit_is_tried(source, kind, new):
    edits = all_edits(FileText(source.encode()), "f", [])
    assert (kind, 2, new.encode()) in [(each.kind, each.line, each.new) for each in edits]


@pytest.mark.parametrize(
    ("name", "sample", "change"),
    [
        ("moving-boxes", "gives_up_after_one_box", ("change_indentation", 7)),
        ("word-weld", "shortest_overlap", ("change_loop", 4)),
        ("bookshelves", "loses_the_last_shelf", ("change_once_more", 6)),
    ],
)
def test_an_edit_that_works_by_accident_is_not_told(sandbox, suite_cache, name, sample, change):
    exercise, source = load_exercise(locate(name)), locate(name) / f"samples/{sample}.py"
    with Judge(sandbox, exercise, cached_suite(sandbox, exercise, suite_cache)) as judge:
        where = where_in(judge, source.read_bytes(), *judge.tasks).where
    assert [(each.id, each.line.number) for each in where.changes] == [change]
