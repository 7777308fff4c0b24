"""Loads what the score that counts is worked out from, in a fixed number of queries.

No score is kept anywhere else, so none can fall out of date. A class in one assignment and one
student in many take the same way: their attempts are read, and `_stand_all` does the rest.
"""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache

from sqlalchemy import Text, and_, cast, select
from sqlalchemy.orm import Session

from grader.grades.attempts import ByPerson, attempts_by_round, recall_attempts
from grader.grades.by_hand import ByHand, credited, given_by_hand
from grader.grades.own_terms import Adjustments, adjustments
from grader.grades.scoring import Attempt, Marking, Standing, stand, with_kept_scores
from grader.grades.terms import Terms
from grader.judging.verdict import Verdict
from grader.store.database import Database, among
from grader.store.models import (
    Assignment,
    ExerciseVersion,
    KeptScore,
    Override,
    Round,
    StoredVerdict,
    Submission,
)
from grader.store.statements import ByIds, given_few

# Staff look at the same class again and again, and parsing its verdicts is a third of a page.
# An overview reads two for each student, and a cache that is too small for it never hits.
_parsed = lru_cache(maxsize=8192)(Verdict.from_json)
_NO_ROUND = 0  # of an assignment whose exercise has yet to be built
_UNADJUSTED = Adjustments()
_KEPT_SCORES = ByIds(
    select(KeptScore.submission_id, KeptScore.score)
    .join(Submission)
    .where(KeptScore.round_id.in_(given_few("rounds"))),
    Submission.person_id,
)
_MAX_SCORES = ByIds(
    select(Round.id, ExerciseVersion.max_score).join_from(Round, ExerciseVersion), Round.id
)
_VERDICTS = ByIds(select(StoredVerdict.id, cast(StoredVerdict.data, Text)), StoredVerdict.id)


class Standings(dict[int, Standing]):
    """By person. It lists those with an attempt, an override or own terms, and knows all."""

    def __init__(self, terms: Terms, marking: Marking | None = None) -> None:
        self._blank = stand((), terms, marking=marking)

    def __missing__(self, _: int) -> Standing:
        return self._blank


def standings(
    session: Session,
    assignment: Assignment,
    people: Collection[int] | None = None,
    round_id: int | None = None,
    last_submission: int | None = None,
) -> Standings:
    """As the current round has them, or as another would; of all attempts, or up to an id."""
    round_id = round_id or assignment.round_id or _NO_ROUND
    wanted = Submission.assignment_id == assignment.id
    if people is not None:
        wanted = and_(wanted, among(Submission.person_id, people))
    if last_submission is not None:
        wanted = and_(wanted, Submission.id <= last_submission)
    attempts = {round_id: recall_attempts(session, round_id, wanted)}
    return _stand_all(session, [(assignment, round_id)], people, attempts)[assignment.id]


def standings_of(
    session: Session, assignments: Sequence[Assignment], person_id: int
) -> dict[int, Standing]:
    """One person's, by assignment."""
    found = standings_in(session, assignments, [person_id])
    return {assignment_id: each[person_id] for assignment_id, each in found.items()}


def standings_in(
    session: Session, assignments: Sequence[Assignment], people: Collection[int] | None
) -> dict[int, Standings]:
    """By assignment."""
    rounds = [(each, each.round_id or _NO_ROUND) for each in assignments]
    round_ids = [round_id for _, round_id in rounds]
    attempts = attempts_by_round(session, round_ids, people)
    return _stand_all(session, rounds, people, attempts)


def standing_of(session: Session, assignment: Assignment, person_id: int) -> Standing:
    return standings_of(session, [assignment], person_id)[assignment.id]


def read_ahead(database: Database, assignment: Assignment, *other_rounds: int | None) -> None:
    """Reads the class's attempts before a change takes the assignment's lock.

    Under the lock only what has come since is then read, so that submissions wait less for it.
    """
    with database.reading() as session:
        for round_id in (assignment.round_id, *other_rounds):
            recall_attempts(session, round_id, Submission.assignment_id == assignment.id)


def _stand_all(
    session: Session,
    rounds: Sequence[tuple[Assignment, int]],
    people: Collection[int] | None,
    attempts: Mapping[int, ByPerson],
) -> dict[int, Standings]:
    """By assignment. Each comes with the round to take it in, and `attempts` is by round."""
    kept_scores = _kept_scores(session, [id_ for id_, found in attempts.items() if found], people)
    adjusted = adjustments(session, [each.id for each, _ in rounds], people, list(attempts))
    by_hand, judged = ByHand({}, {}), {}
    if any(attempts.values()):
        by_hand = given_by_hand(session, [each for each, _ in rounds], people)
    if by_hand.awards:
        every = (each for own in attempts.values() for made in own.values() for each in made)
        judged = verdicts(session, (each for each in every if each.submission_id in by_hand.awards))

    def adjusted_attempts(made: Sequence[Attempt]) -> Sequence[Attempt]:
        made = with_kept_scores(made, kept_scores) if kept_scores else made
        if not judged:
            return made
        awards = by_hand.awards
        return [
            credited(a, awards[a.submission_id], judged.get(a.verdict_id))
            if a.submission_id in awards
            else a
            for a in made
        ]

    found = {}
    for assignment, round_id in rounds:
        terms = Terms.of(assignment)
        found[assignment.id] = everyone = Standings(terms, by_hand.marking_of(assignment, None))
        for person_id in {*attempts[round_id], *adjusted[assignment.id]}:
            made = attempts[round_id].get(person_id, [])
            own = adjusted[assignment.id].get(person_id, _UNADJUSTED)
            everyone[person_id] = stand(
                adjusted_attempts(made),
                own.applied_to(terms),
                own.override,
                _override_scale(
                    own.override, round_id, (own.full_marks or 0) + assignment.rubric_points
                ),
                by_hand.marking_of(assignment, person_id),
            )
    return found


def _kept_scores(
    session: Session, round_ids: Sequence[int], people: Collection[int] | None
) -> dict[int, float]:
    """By submission."""
    if not round_ids:
        return {}
    return dict(_KEPT_SCORES.rows(session, people, rounds=round_ids).all())


def _override_scale(override: Override | None, round_id: int, full_marks: float) -> float:
    """An override is a share of full marks. In its own round it is exactly the score given."""
    if not override or not override.out_of or override.round_id == round_id:
        return 1
    return full_marks / override.out_of


def max_scores(session: Session, round_ids: Iterable[int | None]) -> dict[int | None, float]:
    """The most that a verdict gives, by round."""
    return dict(_MAX_SCORES.rows(session, list(filter(None, round_ids))).all())


def max_score(session: Session, round_id: int | None) -> float:
    return max_scores(session, [round_id]).get(round_id, 0)


def full_marks_in(session: Session, assignments: Sequence[Assignment]) -> dict[int, float]:
    """The exercise's points and the rubric's, by assignment."""
    found = max_scores(session, (each.round_id for each in assignments))
    return {a.id: round(found.get(a.round_id, 0) + a.rubric_points, 6) for a in assignments}


def full_marks_of(session: Session, assignment: Assignment) -> float:
    return full_marks_in(session, [assignment])[assignment.id]


def verdicts(session: Session, attempts: Iterable[Attempt | None]) -> dict[int | None, Verdict]:
    """By their ids."""
    ids = {attempt.verdict_id for attempt in attempts if attempt and attempt.verdict_id}
    return {id_: _parsed(text) for id_, text in _VERDICTS.rows(session, ids)}
