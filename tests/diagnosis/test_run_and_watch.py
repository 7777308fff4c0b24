"""Running a student's own call, and recording the failing one."""

import re

import pytest

from grader.diagnosis.trying import run_own
from grader.diagnosis.watching import watch
from grader.feedback.help import help_json
from grader.language import Language
from tests.support.faulty import ADDS, EVENS, POSITIONS, STRICT
from tests.support.kinds import STACK_SOURCE
from tests.support.samples import write_exercise


def ran(judge, source, call="", stdin=""):
    return help_json(run_own(judge, source.encode(), call, stdin), Language.EN)["run"]


def watched(judge_of, name, source):
    return help_json(watch(judge_of(name), source.encode(), name), Language.EN)["recording"]


def test_a_call_gives_the_students_own_answer(judge_of):
    assert ran(judge_of("position"), STRICT, "row = [1, 2]\nposition(1, row)\nprint('é')") == {
        "output": "1\né\n",
        "problems": [],
    }


def test_a_program_reads_the_input_given(judge_of):
    assert (
        ran(judge_of("program"), ADDS, stdin="2\n3\n4")["output"] == "How many? 2\n3\n4\nSum: 7\n"
    )
    [problem] = ran(judge_of("program"), ADDS, stdin="2\n3")["problems"]
    assert (problem["id"], problem["line"]) == ("needs_more_input", 4)


@pytest.mark.parametrize(
    ("call", "expected"),
    [("position(1)", "TypeError"), ("position(1", "SyntaxError"), ("while True: pass", "stopped")],
)
def test_a_call_that_goes_wrong_says_how(judge_of, call, expected):
    assert expected in ran(judge_of("position"), STRICT, call)["problems"][0]["text"]


def test_a_recording_has_each_line_with_its_variables(judge_of):
    source = "def evens(items):\n    count = len(items)\n    print(count)\n    return [count]\n"
    recording = watched(judge_of, "evens", source)
    assert recording["call"] == "evens([])"
    seen = [
        (s["line"], s["variables"], s["returned"], s["output_length"]) for s in recording["steps"]
    ]
    both = {"items": "[]", "count": "0"}
    assert seen == [
        (2, {"items": "[]"}, None, 0),
        (3, both, None, 0),
        (4, both, None, 2),
        (4, both, "[0]", 2),
    ]


def test_a_recording_has_the_earlier_call_that_causes_the_failure(judge_of):
    source = (
        "found = []\n" + EVENS.replace("return", "found.extend(") + "    )\n    return found[:]"
    )
    recording = watched(judge_of, "evens", source)
    assert recording["call"].count("evens(") == 2
    got, expected = re.findall("`(.*?)`", recording["ending"]["text"])
    assert got != expected


def test_an_example_can_be_pasted(judge_of):
    assert ran(judge_of("position"), STRICT, ">>> position(5, [1])\n7")["output"] == "1\n"


def test_an_endless_loop_is_recorded_within_bounds(judge_of):
    source = "def leap(year):\n    text = 'x' * 10**6\n    while True:\n        year += 1\n"
    recording = watched(judge_of, "leap", source)
    assert (len(recording["steps"]), recording["ending"]["id"]) == (500, "recording_cut")
    assert len(recording["steps"][-1]["variables"]["text"]) <= 200


def test_programs_and_classes_are_recorded(judge_of):
    program = watched(judge_of, "program", ADDS.replace("total = 0", "total = 1"))
    assert program["steps"][2]["variables"]["total"] == "1" and "Sum:" in program["output"]
    stack = watched(judge_of, "Stack", STACK_SOURCE.replace(">=", ">"))
    assert any("self._items" in step["variables"] for step in stack["steps"])


@pytest.mark.slow
def test_the_terminal_has_all_of_it(grader):
    write_exercise(POSITIONS, grader.folder / "position")
    grader.write("mine.py", STRICT)
    files = "./position", "mine.py"
    assert "Change a comparison." in grader("grade", *files, "--explain", code=1).stdout
    assert "Change a" not in grader("grade", *files, code=1).stdout
    [verdict] = grader.json("grade", *files, "--explain", code=1)
    where = verdict["functions"][0]["diagnosis"]["where"]
    assert where["lines"] == [3] and "x <= item" in where["mended"]
    assert grader("run", *files, "--call", "position(5, [1, 2])").stdout.split()[-1] == "2"
    assert "index = 0" in grader("watch", *files).stdout
    assert "antwoord" in grader("watch", *files, "--lang", "nl").stdout
