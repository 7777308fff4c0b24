"""Deadlines, and the score that counts."""

from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.grades.scoring import ROUNDING, Attempt, never_lowered, stand
from grader.grades.terms import Terms
from grader.store.models import Extension, Override, Policy

BRUSSELS = ZoneInfo("Europe/Brussels")


def at(text):
    return datetime.fromisoformat(text).replace(tzinfo=BRUSSELS).astimezone(UTC)


DUE = at("2026-10-24 20:00")


def attempts(*outcomes):
    """Each is a score, or a status; or either, with the hours by which it was late."""
    made = []
    for number, outcome in enumerate(outcomes, 1):
        result, hours = outcome if isinstance(outcome, tuple) else (outcome, -1)
        status = result if isinstance(result, str) else "wrong"
        score = {"syntax_error": 0, "queued": None, "grader_error": None}.get(result, result)
        made.append(
            Attempt(
                number,
                "a.py",
                DUE + timedelta(hours=hours, microseconds=number),
                status=status,
                score=score,
            )
        )
    return made


@pytest.mark.parametrize(
    ("sent", "days"),
    [
        ("2026-10-24 20:00:59", 0),
        ("2026-10-24 20:01:00", 1),
        ("2026-10-25 20:00:30", 1),  # 25 hours later, since the clocks went back
        ("2026-10-25 20:01:00", 2),
        ("2027-10-24 19:00:00", 365),
    ],
)
def test_days_late_are_days_of_the_calendar(sent, days):
    assert Terms(BRUSSELS, due_at=DUE).days_late(at(sent)) == days


def test_a_day_of_grace_lasts_across_a_clock_change():
    terms = Terms(BRUSSELS, due_at=DUE, closes_at=DUE, attempt_limit=2)
    extended = terms.extended(Extension(days=1, minutes=0, attempts=1))
    sent = at("2026-10-25 19:30")
    assert (extended.days_late(sent), extended.closed(sent), extended.attempt_limit) == (
        0,
        False,
        3,
    )
    assert terms.closed(sent)


@pytest.mark.parametrize(
    ("policy", "outcomes", "counted", "score", "used"),
    [
        ("best", [6, 8, 4], 2, 8, 3),
        ("best", [8, (10, 1)], 1, 8, 2),  # 10 less a quarter is 7.5
        ("best", [6, (10, 1)], 2, 7.5, 2),
        ("best", [(10, 200)], 1, 0, 1),
        ("latest", [8, 4], 2, 4, 2),
        ("latest", [8, "syntax_error", "grader_error"], 1, 8, 1),
        ("latest", [8, "queued"], 1, 8, 2),
        ("best", ["syntax_error"], 1, 0, 0),
        ("best", ["grader_error"], 1, None, 0),
    ],
)
def test_which_attempt_counts(policy, outcomes, counted, score, used):
    terms = Terms(BRUSSELS, due_at=DUE, late_penalty=25, policy=Policy(policy))
    standing = stand(attempts(*outcomes), terms)
    assert (standing.counted.submission_id, standing.score, standing.used) == (counted, score, used)


def test_an_override_stays_and_is_flagged_when_the_automatic_score_moves():
    override, terms = Override(score=7, automatic=6), Terms(BRUSSELS)
    before, after = (stand(attempts(*scores), terms, override) for scores in ([6], [6, 10]))
    assert (before.score, before.override_outdated) == (7, False)
    assert (after.score, after.override_outdated) == (7, True)


@given(
    st.lists(st.tuples(st.integers(0, 10), st.integers(-50, 200)), min_size=1, max_size=6),
    st.integers(0, 100),
    st.integers(0, 5),
)
def test_neither_another_attempt_nor_more_time_lowers_a_best_score(outcomes, penalty, days):
    terms, made = Terms(BRUSSELS, due_at=DUE, late_penalty=penalty), attempts(*outcomes)
    longer = terms.extended(Extension(days=days, minutes=0, attempts=0))
    scores = [
        stand(made[:-1], terms).score or 0,
        stand(made, terms).score,
        stand(made, longer).score,
    ]
    assert scores == sorted(scores) and scores[-1] <= max(score for score, _ in outcomes)


_OUTCOME = st.one_of(st.integers(0, 10), st.sampled_from(["syntax_error", "grader_error"]))


@given(
    st.lists(st.tuples(_OUTCOME, _OUTCOME), min_size=1, max_size=5),
    st.sampled_from(Policy),
    st.sampled_from([0.5, 1, 1.4, 7 / 3]),
)
def test_never_lowering_keeps_the_share_whatever_a_regrade_finds(outcomes, policy, scale):
    # No regrade is applied that would leave a graded file with a grader error.
    outcomes = [(old, old if new == "grader_error" else new) for old, new in outcomes]
    old, new = (attempts(*each) for each in zip(*outcomes, strict=True))
    new = [each._replace(score=each.score and each.score * scale) for each in new]
    terms = Terms(BRUSSELS, policy=policy)
    before, after = stand(old, terms), stand(new, terms)
    kept = never_lowered(before, after, scale).score or 0
    assert (before.score or 0) * scale - ROUNDING <= kept <= 10 * scale + ROUNDING
