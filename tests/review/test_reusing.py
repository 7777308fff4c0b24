"""A regrade that changes only points or wording runs no code, and gives what a run would."""

import re
from textwrap import dedent

import pytest
from sqlalchemy import select, update

from grader.exercises.building import build_suite
from grader.exercises.cache import cached_suite
from grader.exercises.exercise import Exercise, load_exercise, locate
from grader.judging.judge import Judge
from grader.judging.rescoring import rescored, what_judges
from grader.judging.verdict import Verdict
from grader.store.models import Source, StoredVerdict
from tests.support.regrades import Regrade, worth
from tests.support.reviewing import submit_all
from tests.support.samples import DOUBLE, doubling, exercise_of
from tests.support.site import EXERCISE, WRONG

pytestmark = pytest.mark.slow


def with_file(exercise, name, text):
    return Exercise(exercise.files | {name: text})


@pytest.mark.parametrize(
    ("exercise", "upgraded", "runs"),
    [
        (worth(7.5, EXERCISE), False, 0),
        (with_file(EXERCISE, "statement.en.md", "Other words."), False, 0),
        (with_file(EXERCISE, "statement.en.md", ">>> double(77)\n154\n"), False, 3),
        (with_file(EXERCISE, "reference.py", "def double(n): return n + n"), False, 3),
        (worth(7.5, EXERCISE), True, 3),
        (None, False, 3),
    ],
    ids=["points", "wording", "an example", "the reference", "an upgrade", "the same version"],
)
def test_code_is_run_only_if_its_verdict_could_differ(
    lite, sandbox, monkeypatch, exercise, upgraded, runs
):
    submit_all(lite, ann=DOUBLE + "\n", bob=WRONG, cy="def double(:")
    if upgraded:
        with lite.database.writing() as session:
            session.execute(update(StoredVerdict).values(judge_build="older"))
    Regrade(lite, exercise)
    ran, judge = [], Judge.judge
    monkeypatch.setattr(Judge, "judge", lambda *given: ran.append(1) or judge(*given))
    lite.grade_submissions()
    assert len(ran) == runs
    with lite.database.reading() as session:
        query = select(Source.content, StoredVerdict.data).join_from(StoredVerdict, Source)
        stored = session.execute(query.order_by(StoredVerdict.id)).all()[3:]
    exercise = exercise or EXERCISE
    with Judge(sandbox, exercise, build_suite(sandbox, exercise)) as fresh:
        assert [Verdict.from_data(data) for _, data in stored] == [
            fresh.judge(c) for c, _ in stored
        ]
    assert len(stored) == 3


@pytest.mark.parametrize("name", ["hidato", "cloakroom", "tool-library"])
def test_a_rescored_verdict_equals_a_fresh_one(sandbox, suite_cache, name):
    old = load_exercise(locate(name))
    manifest = re.sub(
        r"(?m)^(points|hang|fetch|free) = (\d+)$", r"\1 = \2.3", old.files["exercise.toml"]
    )
    new, suite = with_file(old, "exercise.toml", manifest), cached_suite(sandbox, old, suite_cache)
    assert what_judges(old, suite) == what_judges(new, suite)
    assert new.manifest.max_score > old.manifest.max_score
    with Judge(sandbox, old, suite) as before, Judge(sandbox, new, suite) as after:
        for path in [
            locate(name) / "reference.py",
            *sorted(locate(name).glob("samples/[f-z]*.py"))[:4],
        ]:
            code = path.read_bytes()
            assert rescored(before.judge(code), new.manifest, suite) == after.judge(code), path


def assert_rescored_as_fresh(sandbox, old, new, sources):
    """Gives the new verdicts."""
    old_suite, suite = build_suite(sandbox, old), build_suite(sandbox, new)
    assert what_judges(old, old_suite) == what_judges(new, suite)
    with Judge(sandbox, old, old_suite) as before, Judge(sandbox, new, suite) as after:
        stored = [Verdict.from_data(before.judge(code.encode()).to_data()) for code in sources]
        fresh = [after.judge(code.encode()) for code in sources]
    assert [rescored(verdict, new.manifest, suite) for verdict in stored] == fresh
    return fresh


SIGNS = """
    @cases("size")
    def positive(rng): return range(1, 9)
    @cases("size", weight=2, hidden=True)
    def negative(rng): return range(-9, -1)
"""
SIZE_TESTS = """
    from work import size
    def test_positive(): assert size(2) == 2
    def test_large(): assert size(200) == 200
    def test_negative(): assert size(-2) == 2
"""
SIZES = [
    "def size(n): return abs(n)",
    "def size(n): return n",
    "def size(n): return -n",
    "def size(n): return abs(n) % 100",
    "def size(n): return None",
    "def other(n): return n",
    "def size(:",
]


@pytest.mark.parametrize(("before", "after"), [(10, 7), (0, 7), (7, 0)])
def test_partial_credit_is_worked_out_again_for_other_points(sandbox, before, after):
    manifest = "[functions.size]\npoints = 10\npartial_credit = true"
    exercise = exercise_of(manifest, SIZES[0], SIGNS)
    old, new = worth(before, exercise), worth(after, exercise)
    scores = [verdict.score for verdict in assert_rescored_as_fresh(sandbox, old, new, SIZES)]
    assert scores == ([7, 2.3333, 4.6667, 7, 0, 0, 0] if after else [0] * 7)


def test_the_lower_of_two_shares_counts_for_other_points_too(sandbox):
    manifest = """
        [functions.size]
        points = 10
        partial_credit = true
        [tests]
        module = "work"
        files = ["test_work.py"]
    """
    old = with_file(exercise_of(manifest, SIZES[0], SIGNS), "test_work.py", dedent(SIZE_TESTS))
    fresh = assert_rescored_as_fresh(sandbox, old, worth(7, old), SIZES)
    assert [verdict.score for verdict in fresh] == [7, 2.3333, 2.333333, 4.666667, 0, 0, 0]


def with_hints(docstring, keywords, answer="n"):
    mistakes = f"""
        @mistake("double")
        def unchanged(n):
            {docstring!r}
            return {answer}

        @mistake("double", like=lambda trials: {{"got": trials[0].got}}, {keywords})
        def tripled(n):
            return 3 * n
    """
    return doubling(mistakes=mistakes)


def test_a_reworded_hint_reaches_the_verdicts_that_have_it(sandbox):
    old = with_hints("Same.", "en='You gave {got}.'")
    new = with_hints("It is not doubled.", "en='It gave {got}.', nl='Het gaf {got}.'")
    fresh = assert_rescored_as_fresh(sandbox, old, new, [WRONG, "def double(n): return 5 * n + 1"])
    assert [verdict.functions[0].hint.authored for verdict in fresh] == [
        {"en": "It is not doubled."},
        {"en": "It gave {got}.", "nl": "Het gaf {got}."},
    ]


@pytest.mark.parametrize(
    "new",
    [with_hints("Same.", "en='No field.'"), with_hints("Same.", "en='{got}'", answer="n + 0")],
    ids=["a field goes", "its code changes"],
)
def test_a_mistake_that_changes_in_more_than_words_needs_a_run(sandbox, new):
    old = with_hints("Same.", "en='{got}'")
    before, after = (what_judges(each, build_suite(sandbox, each)) for each in (old, new))
    assert before != after


def test_starter_code_that_the_exercise_imports_is_more_than_wording(sandbox):
    def judged_by(checker):
        both = [with_file(doubling(checker=checker), "starter.py", f"SLACK = {n}") for n in (0, 9)]
        return [what_judges(each, build_suite(sandbox, both[0])) for each in both]

    checker = (
        "SLACK = 0\n@checker('double')\ndef near(answer, n): return abs(answer - 2 * n) <= SLACK"
    )
    before, after = judged_by(checker)
    assert before == after
    before, after = judged_by(checker.replace("SLACK = 0", "from starter import SLACK"))
    assert before != after


def test_a_methods_points_and_the_hint_of_a_wrong_class_need_no_run(sandbox):
    box = "class Box:\n    def __init__(self, n): self.n = n\n    def size(self): return self.n\n"

    negated = box.replace("return self.n", "return -self.n")

    def version(points, hint):
        manifest = f"[classes.Box]\npoints = 1\nmethods = {{ size = {points} }}"
        statement = "".join(f">>> Box({n}).size()\n{n}\n" for n in range(4))
        wrong = f"@mistake('Box.size', en={hint!r})\n{negated}"
        exercise = exercise_of(manifest, box, "", mistakes=wrong)
        return with_file(exercise, "statement.en.md", statement)

    sources = [box, negated]
    right, wrong = assert_rescored_as_fresh(
        sandbox, version(4, "Old."), version(2, "New."), sources
    )
    assert right.score == 3 and {"en": "New."} in [
        f.hint.authored for f in wrong.functions if f.hint
    ]
