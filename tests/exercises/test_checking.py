"""`grader check` and `grader new`."""

import ast
import re

import pytest

from grader.checking.check import check_exercise
from grader.checking.findings import Outcome
from grader.checking.mutants import mutants
from grader.exercises.exercise import Exercise
from grader.sandbox.protocol import Tier
from grader.scaffolding.scaffold import scaffold
from tests.support.samples import DOUBLE, RIGHT, ROOT, doubling, one_function, write_exercise

pytestmark = pytest.mark.slow

HEAD = "from grader.authoring import *\n"


@pytest.fixture
def check(tmp_path):
    return lambda exercise: list(
        check_exercise(write_exercise(exercise, tmp_path), Tier.LANDLOCK, 1)
    )


def problems(findings):
    return [finding for finding in findings if finding.outcome is Outcome.FAILED]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (
            {
                "cases.py": HEAD
                + "import os\n@cases('double')\ndef a(rng): yield from os.urandom(9)"
            },
            r"cases.py, line 3: these cases differ",
        ),
        (
            {
                "exercise.toml": "title = 'T'\nforbid = ['sum']\n[functions.double]",
                "reference.py": "def double(n): return sum([n, n])",
            },
            r"reference.py, line 1: .*not correct",
        ),
        ({"reference.py": "def double(n): return 7"}, r"line 1: always answering 7 earns 10"),
        ({"reference.py": "def double(n): pass"}, r"line 1: double always returns None"),
        ({"mistake.py": HEAD + "@mistake('double')\ndef a(n): pass"}, r"mistake.py is never read"),
        (
            {"mistakes.py": HEAD + "@mistake('double', en='A')\ndef typo(n): return n.twice()"},
            r"line 2: typo crashes on every case: AttributeError",
        ),
        (
            {"checker.py": HEAD + "@checker('double')\ndef ok(answer): return True"},
            r"checker.py, line 2: this @checker must take \(answer, n\)",
        ),
        (
            {"checker.py": HEAD + "@checker('double')\ndef ok(answer, n): return n"},
            r"checker.py, line 2: the checker rejects the reference's answer to double\(0\)",
        ),
        (
            {"exercise.toml": "title = 'T'\nforbid = ['sortd']\n[functions.double]"},
            r"exercise.toml, line 2: `forbid` names sortd",
        ),
        (
            {"exercise.toml": "title = 'T'\nforbid = ['sum()']\n[functions.double]"},
            r"exercise.toml, line 2: `forbid`: write a bare name",
        ),
        (
            {"exercise.toml": "title = 'T'\n[functions.double]\nuses = ['half']"},
            r"exercise.toml, line 3: .*double uses half",
        ),
        ({"statement.md": "Write `twice`."}, r"statement.md never mentions double"),
        ({"starter.py": DOUBLE}, r"starter.py should compile, and leave something to do"),
        (
            {
                "mistakes.py": HEAD
                + "@mistake('double', en='Sign.')\ndef unsigned(n): return 2 * abs(n)"
            },
            r"mistakes.py, line 2: unsigned passes every visible case",
        ),
        (
            {
                "mistakes.py": HEAD
                + "@mistake('double', en='A')\ndef a(n): return n\n"
                + "@mistake('double', en='B')\ndef b(n): return abs(n)"
            },
            r"mistakes.py, line 4: b gets the hint of a",
        ),
    ],
)
def test_a_weak_exercise_fails_with_its_place(check, files, message):
    assert re.search(message, problems(check(Exercise(doubling().files | files)))[0].text)


def test_an_answer_that_hangs_on_an_address_in_memory_fails(grader):
    """By the real command: only a sandbox other than the one that built the suite can tell."""
    exercise = one_function("double", "import os\ndef double(n): return id(os) + n", "range(10)")
    folder = write_exercise(exercise, grader.folder / "double")
    assert "the reference is not correct" in grader("check", folder, code=1).stdout


def test_slips_that_harm_no_grade_are_advice(check):
    files = doubling(rules="raises = ['ValueErorr']").files | {"starter.py": "def dubble(n): pass"}
    advice = " ".join(f.text for f in check(Exercise(files)) if f.outcome is Outcome.ADVICE)
    assert "line 4: no case makes double raise ValueErorr" in advice
    assert "starter.py does not define double" in advice


def test_a_sample_with_another_verdict_fails(check, tmp_path):
    (tmp_path / "samples").mkdir()
    (tmp_path / "samples/a.py").write_text(DOUBLE)
    (tmp_path / "samples/expected.toml").write_text('["a.py"]\nscore = 0')
    assert [f.text for f in problems(check(doubling()))] == ["samples/a.py: it scores 10, not 0"]


def test_a_survivor_is_a_diff_and_fails_until_it_is_caught_or_explained(check):
    def adult(inputs):
        return one_function("adult", "def adult(age):\n    return age > 17\n", inputs)

    findings = check(adult("[17, 30]"))
    [survivor] = problems(findings)
    assert survivor.text.startswith("reference.py, line 2")
    assert survivor.diff == ("-     return age > 17", "+     return age > 18")
    assert not problems(check(adult("[17, 18]")))

    files = adult("[17, 30]").files
    listing = "\n" + "\n".join(findings[-1].paste)
    unexplained = Exercise(files | {"exercise.toml": files["exercise.toml"] + listing})
    assert "give the reason" in problems(check(unexplained))[0].text
    explained = files["exercise.toml"] + listing.replace('""', '"nobody is 18"')
    assert not problems(check(Exercise(files | {"exercise.toml": explained})))


@pytest.mark.parametrize(
    "file", ["judge_tests/hidato/samples/dutch.py", "grader/judging/comparing.py"]
)
def test_each_mutant_compiles_differs_and_has_its_own_name(file):
    source = (ROOT / file).read_text()
    found = mutants(source, re.findall(r"(?m)^def (\w+)", source))
    trees = {ast.dump(ast.parse(text)) for text in [source, *(mutant.source for mutant in found)]}
    assert len(trees) - 1 == len({mutant.name for mutant in found}) == len(found) > 30


def test_mutants_keep_their_names_when_lines_move_and_spare_unused_code():
    moved = "# A title\n\n" + DOUBLE + "def main():\n    print(1 + 1)\n"
    assert [m.name for m in mutants(moved, ["double"])] == [
        m.name for m in mutants(DOUBLE, ["double"])
    ]


SOLUTIONS = {
    "a precondition": "def fact(n: int) -> int:\n    return 1 if n == 0 else n * fact(n - 1)\n",
    "thresholds": "def leap(y: int):\n    return y % 4 == 0 and (y % 100 != 0 or y % 400 == 0)\n",
    "text": "def vowels(text: str):\n    return {v: text.lower().count(v) for v in 'aeiou'}\n",
    "an exception": (
        "def mean(xs: list[float]):\n    if not xs: raise ValueError('no')\n"
        "    return sum(xs) / len(xs)\n"
    ),
    "printing": "def table(n: int) -> None:\n    for i in range(n): print(i, i * i)\n",
    "doctests only": (
        'def flip(d):\n    """\n    >>> flip({"a": 1})\n    {1: "a"}\n    """\n'
        "    return {v: k for k, v in d.items()}\n"
    ),
    "nested types": (
        "from typing import *\nPoint = Tuple[int, int]\n"
        "def sums(points: Sequence[Point], extra: Optional[set[bytes]] = None):\n"
        "    return [x + y for x, y in points], extra\n"
    ),
}


@pytest.mark.parametrize("name", SOLUTIONS)
def test_a_new_exercise_passes_the_check_as_made(sandbox, check, name):
    made = scaffold(sandbox, "Title", "solution.py", SOLUTIONS[name])
    assert (made.gaps, problems(check(Exercise(made.files)))) == ([], [])


def test_generated_lists_have_runs_of_equal_items(sandbox, judge_for):
    made = scaffold(sandbox, "T", "s.py", "def unique(a: list[int]): return list(dict.fromkeys(a))")
    source = "def unique(a):\n    if len(a) > 4 and a[1] == a[2] == a[3]: return a\n"
    source += "    return [*{x: 0 for x in a}]"
    assert judge_for(Exercise(made.files))(source).score == 0


@pytest.mark.parametrize(
    ("solution", "attempt", "score"),
    [
        (
            "def f(n: int): return n > 1 and all(n % d for d in range(2, n))",
            "def f(n): return n in (2, 3) or (n > 1 and n % 2 != 0 and n % 3 != 0)",
            0,
        ),
        (
            "def f(n: int): return n if n < 2 else f(n - 1) + f(n - 2)",
            "def f(n):\n a, b = 0, 1\n for _ in range(n): a, b = b, a + b\n return a",
            10,
        ),
        ("def f(n: int): return -n if n < 0 else n", "def f(n): return n", 0),
    ],
)
def test_generated_integers_suit_the_solution(sandbox, judge_for, solution, attempt, score):
    made = scaffold(sandbox, "T", "s.py", solution)
    assert judge_for(Exercise(made.files))(attempt).score == score


def test_new_finds_who_uses_whom_and_says_what_it_could_not_make_up(sandbox):
    made = scaffold(sandbox, "T", "s.py", RIGHT + "def main(): print(hidato([[1]]))\n")
    functions = Exercise(made.files).manifest.functions
    uses = {name: rules.uses for name, rules in functions.items()}
    assert uses == {
        "first": (),
        "successor": (),
        "last": ("first", "successor"),
        "hidato": ("last",),
    }
    assert len(made.gaps) == 6
    for gap in made.gaps:
        line, parameter = re.search(r"line (\d+): .* for `(\w+)`", gap).groups()
        assert made.files["cases.py"].split("\n")[int(line) - 1].strip() == f"{parameter} = ..."


def test_a_decimal_is_mutated_by_its_value():
    found = mutants('def cap(): return Decimal("10.00")', ["cap"])
    assert re.findall(r"[\d.]+\d", " ".join(m.after for m in found)) == ["11.00", "9.00"]
