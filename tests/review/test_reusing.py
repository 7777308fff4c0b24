"""A regrade that changes only points or wording runs no code, and gives what a run would."""

import re

import pytest
from sqlalchemy import select, update

from grader.exercises.building import build_suite
from grader.exercises.cache import cached_suite
from grader.exercises.exercise import Exercise, load_exercise, locate
from grader.judging.judge import Judge
from grader.judging.rescoring import judges_alike, rescored
from grader.judging.verdict import Verdict
from grader.store.models import Source, StoredVerdict
from tests.support.regrades import Regrade, worth
from tests.support.reviewing import submit_all
from tests.support.samples import DOUBLE, doubling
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
    assert judges_alike(old, new) and new.manifest.max_score > old.manifest.max_score
    with Judge(sandbox, old, suite) as before, Judge(sandbox, new, suite) as after:
        for path in [
            locate(name) / "reference.py",
            *sorted(locate(name).glob("samples/[f-z]*.py"))[:4],
        ]:
            code = path.read_bytes()
            assert rescored(before.judge(code), new.manifest) == after.judge(code), path


def test_a_share_of_other_points_is_not_guessed(sandbox):
    old = doubling(rules="partial_credit = true")
    with Judge(sandbox, old, build_suite(sandbox, old)) as judge:
        verdict = judge.judge(WRONG.encode())
    assert rescored(verdict, old.manifest) == verdict
    assert rescored(verdict, worth(7, old).manifest) is None
