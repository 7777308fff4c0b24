"""What an exercise can ask for, and how an author's errors are told."""

import pytest

from grader.errors import ExerciseError
from grader.exercises.building import build_suite
from grader.exercises.cache import cached_suite
from grader.exercises.exercise import Exercise, load_exercise
from grader.exercises.packing import pack, unpack
from grader.exercises.suite import Suite
from grader.judging.judge import Judge
from tests.support.samples import DOUBLE, doubling, one_function, write_exercise


def test_values_of_every_plain_type_go_in_and_come_out(judge_for):
    values = (
        "[{1, 2}, frozenset('a'), {(1, 2): b'x', None: []}, 10**5000, -0.5, 2j, 'é\\0\\ud800', ()]"
    )
    judge = judge_for(one_function("same", "def same(x): return x", f"[(v,) for v in {values}]"))
    assert judge("import copy\nsame = copy.deepcopy").score == 10
    [function] = judge("def same(x): return x + 1 if type(x) is int else x").functions
    assert function.total - function.passed == 1


@pytest.mark.parametrize(("error", "score"), [(0.004, 10), (0.02, 0)])
def test_floats_have_the_exercises_tolerance(judge_for, error, score):
    exercise = one_function("third", "def third(n): return [n / 3]", "[1, 2]", "tolerance = 0.01")
    assert judge_for(exercise)(f"def third(n): return [n / 3 + {error}]").score == score


@pytest.mark.parametrize(
    ("body", "problem"),
    [
        ("raise ValueError('my own words')", None),
        ("raise type('Negative', (ValueError,), {})", None),
        ("raise TypeError", "raised"),
        ("return None", "should_raise"),
        ("return ValueError()", "should_raise"),
    ],
)
def test_an_exception_can_be_the_right_outcome(judge_for, body, problem):
    reference = "import math\ndef root(n): return math.isqrt(n)"
    judge = judge_for(one_function("root", reference, "[-1, 4, 9]", 'raises = ["ValueError"]'))
    [function] = judge(f"def root(n):\n if n < 0: {body}\n return int(n ** 0.5)").functions
    assert (function.problem and function.problem.id) == problem


@pytest.mark.parametrize(
    ("body", "passes"),
    [
        ("print('*' * n, '')", True),
        ("print('*' * n, end='')", True),
        ("print('#' * n)", False),
        ("pass", False),
    ],
)
def test_printed_output_can_be_compared(judge_for, body, passes):
    exercise = one_function("bar", "def bar(n): print('*' * n)", "[1, 3]", 'printing = "compared"')
    [function] = judge_for(exercise)(f"def bar(n): {body}").functions
    assert bool(function.score) is passes
    assert passes or function.counterexample.expected_printed == "*\n"


@pytest.mark.parametrize(
    ("answer", "score"),
    [("[n - 1, 1]", 10), ("[n, 1]", 0), ("None", 0), ("(x for x in [n, 0])", 0)],
)
def test_a_checker_accepts_other_right_answers(judge_for, answer, score):
    checker = (
        "@checker('split')\ndef adds_up(answer, n): return len(answer) == 2 and sum(answer) == n"
    )
    judge = judge_for(
        one_function("split", "def split(n): return [0, n]", "[1, 5]", checker=checker)
    )
    assert judge(f"def split(n): return {answer}").score == score


HEAD = "from grader.authoring import *\n"
FAMILY = HEAD + "@cases('double')\ndef some(rng):\n    "
TABLE = "title = 'T'\n[functions.double]\n"


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("exercise.toml", TABLE + "point = 1", r"exercise.toml, line 3: .*did you mean `points`"),
        ("exercise.toml", TABLE + "points = 'ten'", r"exercise.toml, line 3: .*number"),
        ("exercise.toml", TABLE + "points = ", r"exercise.toml: .*(line 3|end of document)"),
        ("exercise.toml", TABLE + "uses = ['x']", r"exercise.toml.*double uses x"),
        ("exercise.toml", TABLE + "uses = ['double']", r"exercise.toml.*goes round"),
        ("exercise.toml", TABLE + "forbid = ['sort']", r"exercise.toml.*list\.sort"),
        ("exercise.toml", TABLE + "[equivalent]\nx = ''", r"exercise.toml, line 4: .*reason"),
        ("exercise.toml", "[functions.double]", r"`title` is missing"),
        ("reference.py", "def dubble(n): pass", r"reference.py does not define double"),
        ("reference.py", "\ndef double(n:", r"reference.py, line 2"),
        (
            "reference.py",
            "def double(n):\n return 1 // n",
            r"reference.py, line 2: Zero.*double\(0\)",
        ),
        (
            "reference.py",
            "def double(n):\n while True: pass",
            r"reference.py, line 2: .*out of time",
        ),
        ("reference.py", "def double(n): return range(n)", r"reference.py.*not plain data"),
        (
            "reference.py",
            "import os\nos.mkdir('/x')\n" + DOUBLE,
            r"reference.py, line 2: Permission",
        ),
        ("cases.py", FAMILY + "yield oops", r"cases.py, line 4: NameError"),
        (
            "cases.py",
            FAMILY + "yield 1, 2",
            r"cases.py, line 2: double\(1, 2\) is not a possible call",
        ),
        ("cases.py", FAMILY + "return []", r"cases.py, line 2: some must yield"),
        ("cases.py", FAMILY + "while True: yield 1", r"cases.py, line 2: some must yield"),
        (
            "cases.py",
            FAMILY.replace("double", "triple") + "yield 1",
            r"line 2: .*no function called triple",
        ),
        ("cases.py", "", r"double has no cases"),
        (
            "checker.py",
            HEAD + "@valid('double')\ndef v(n): return n",
            r"cases.py, line 2: double\(0\) fails",
        ),
        ("checker.py", HEAD + "@checker('double')\ndef c(a, n): pass", r"checker rejects"),
        ("statement.md", "Text\n\n>>> double(2)\n5\n", r"statement.md, line 3: .*gives 4"),
    ],
)
def test_an_authors_error_names_its_place(sandbox, file, text, message):
    with pytest.raises(ExerciseError, match=message):
        build_suite(sandbox, Exercise(doubling(limits="call_seconds = 0.1").files | {file: text}))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_an_exercise_is_the_same_however_it_was_saved(tmp_path, encoding):
    exercise = Exercise(doubling().files | {"statement.nl.md": "Eén coördinaat – verdubbeld.\n"})
    for name, text in exercise.files.items():
        (tmp_path / name).write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert load_exercise(tmp_path).version == exercise.version


@pytest.mark.slow
def test_a_suite_survives_storage_and_a_damaged_cache(sandbox, tmp_path, hidato_suite):
    assert Suite.from_json(hidato_suite.to_json()) == hidato_suite
    suite = cached_suite(sandbox, doubling(), tmp_path)
    [path] = tmp_path.iterdir()
    whole = path.read_bytes()
    for content in (whole, b"{", b"", b"N", whole[:-5]):
        path.write_bytes(content)
        again = cached_suite(sandbox, doubling(), tmp_path)
        assert again == suite
        assert again.functions["double"].visible.packed == suite.functions["double"].visible.packed


def test_any_change_to_an_exercise_is_a_new_version(tmp_path):
    before = load_exercise(write_exercise(doubling(), tmp_path)).version
    (tmp_path / "reference.py").write_text(DOUBLE + "# more\n")
    assert load_exercise(tmp_path).version != before


def test_included_files_become_part_of_an_exercise(tmp_path):
    def with_include(*paths):
        files = doubling().files
        files["exercise.toml"] = f"include = {list(paths)}\n{files['exercise.toml']}"
        return load_exercise(write_exercise(Exercise(files), tmp_path / "own"))

    write_exercise(Exercise({"shared.py": "A = 1", "cases.py": "theirs"}), tmp_path / "beside")
    exercise = with_include("beside/shared.py", "beside/cases.py", "hidato/geometry.py")
    assert (
        exercise.files["cases.py"] == doubling().files["cases.py"]
        and "geometry.py" in exercise.files
    )
    assert unpack(pack(exercise, {}))[0] == exercise
    (tmp_path / "beside/shared.py").write_text("A = 2")
    assert load_exercise(tmp_path / "own").version != exercise.version
    for path, cause in (("beside/gone.py", "neither beside it"), ("../a/b.py", "line 1")):
        with pytest.raises(ExerciseError, match=cause):
            with_include(path)


def test_random_answers_are_judged_together_and_alike_each_time(judge_for):
    roll = "import random\ndef roll(n): return random.randint(1, n)"
    checker = "@checker('roll')\ndef ok(rolls, n): return 1 <= min(rolls) < max(rolls) <= n"
    judge = judge_for(one_function("roll", roll, "range(6, 12)", "draws = 12", checker=checker))
    assert judge(roll.replace("randint(1, n)", "randrange(n) + 1")).score == 10
    [constant] = judge("def roll(n): return 4").functions
    assert constant.counterexample.call == "[roll(6) for _ in range(12)]"
    first, second = (judge(roll.replace("(1, n)", "(0, n)")) for _ in range(2))
    assert first == second and first.score == 0 and not first.functions[0].hint
    assert judge("def roll(n): pass").functions[0].hint.id == "no_return"


@pytest.mark.slow
def test_limits_grow_with_the_references_time_and_are_stored_with_the_suite(sandbox):
    busy = """
        from time import process_time
        def f(n):
            end = process_time() + 0.05
            while process_time() < end: pass
            return n
    """
    exercise = one_function(
        "f", busy, "range(3)", limits="call_seconds = 0.5\ntimes_reference = 100"
    )
    suite = Suite.from_json(build_suite(sandbox, exercise).to_json())
    with Judge(sandbox, exercise, suite) as judge:
        budget = judge.tasks["f"].budget
    assert budget.step >= 4 and budget.total >= 16
