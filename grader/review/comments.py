"""Staff's comments: on a submission or one of its lines, or on a way of failing.

A comment on a way of failing is matched when it is read, so it follows regrades and their undoing.
It is shown on an attempt that fails that way, if that attempt counts, counted when the comment was
written, or came later. So it reaches the group that its author saw and whoever joins it, and
nobody who had mended the mistake already.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from sqlalchemy import ColumnElement, and_, exists, func, or_, select
from sqlalchemy.orm import Session

from grader.errors import InputError
from grader.grades.scoring import Attempt, Standing, stand
from grader.grades.standings import standings, verdicts
from grader.judging.verdict import Verdict
from grader.review.groups import failures
from grader.store.database import among, now
from grader.store.models import (
    Assignment,
    Comment,
    Enrolment,
    Person,
    Regrade,
    RegradeState,
    Role,
    Round,
    StoredVerdict,
    Submission,
)

MAX_CHARS = 10_000


class OnAttempt(NamedTuple):
    submission_id: int
    line: int | None = None
    file: str | None = None


class OnGroup(NamedTuple):
    round_id: int  # in which its author saw the group
    function: str
    behaviour: str


class Signed(NamedTuple):
    comment: Comment
    author: str | None

    def may_be_deleted_by(self, person_id: int, role: Role) -> bool:
        return role is Role.INSTRUCTOR or self.comment.author_id == person_id


def write_comment(
    session: Session,
    assignment: Assignment,
    author_id: int | None,
    text: str,
    target: OnAttempt | OnGroup,
    with_marks: bool = False,
) -> Comment:
    """A button pressed twice makes one comment."""
    comment = Comment(assignment_id=assignment.id, author_id=author_id, text=text)
    comment.with_marks = with_marks
    if isinstance(target, OnAttempt):
        comment.submission_id, comment.line, comment.file = target
    else:
        comment.round_id, comment.function = target.round_id, target.function
        comment.behaviour = target.behaviour
    same = select(Comment).where(
        Comment.assignment_id == assignment.id,
        Comment.author_id == author_id,
        Comment.text == text,
        Comment.with_marks == with_marks,
        Comment.submission_id == comment.submission_id,
        Comment.line == comment.line,
        Comment.file == comment.file,
        Comment.round_id == comment.round_id,
        Comment.function == comment.function,
        Comment.behaviour == comment.behaviour,
    )
    if earlier := session.scalar(same):
        return earlier
    comment.created_at = now(session)
    session.add(comment)
    return comment


def add_comment(
    session: Session,
    assignment: Assignment,
    author_id: int | None,
    text: str,
    *,
    submission_id: int = 0,
    line: int | None = None,
    round_id: int = 0,
    function: str = "",
    behaviour: str = "",
) -> None:
    """`write_comment`, for programs that name the target's fields."""
    on_group = OnGroup(round_id, function, behaviour)
    target = OnAttempt(submission_id, line) if submission_id else on_group
    write_comment(session, assignment, author_id, text, target)


def delete_comment(
    session: Session,
    assignment: Assignment,
    comment_id: int,
    actor_id: int = 0,
    role: Role = Role.INSTRUCTOR,
    written_at: str = "",
) -> None:
    """SQLite gives a deleted comment's id to the next, so a form also names its time, in ISO."""
    for each in _signed(session, [assignment.id], Comment.id == comment_id):
        if written_at not in ("", each.comment.created_at.isoformat()):
            raise InputError("this comment has been deleted already")
        if not each.may_be_deleted_by(actor_id, role):
            raise InputError("only its author or an instructor can delete this comment")
        session.delete(each.comment)


def _signed(
    session: Session, assignment_ids: Iterable[int], wanted: ColumnElement[bool]
) -> list[Signed]:
    as_member = and_(
        Enrolment.person_id == Comment.author_id, Enrolment.course_id == Assignment.course_id
    )
    query = (
        select(Comment, func.coalesce(Enrolment.name, Person.name))
        .join(Assignment, Assignment.id == Comment.assignment_id)
        .outerjoin(Person, Person.id == Comment.author_id)
        .outerjoin(Enrolment, as_member)
        .where(among(Comment.assignment_id, assignment_ids), wanted)
    )
    return [Signed(*row) for row in session.execute(query.order_by(Comment.id))]


def group_comments(
    session: Session, assignment: Assignment
) -> dict[tuple[str | None, str | None], list[Signed]]:
    """By function and behaviour."""
    found = defaultdict(list)
    for each in _signed(session, [assignment.id], Comment.behaviour.is_not(None)):
        found[each.comment.function, each.comment.behaviour].append(each)
    return found


def comments_on(
    session: Session, assignment: Assignment, submission_ids: Sequence[int], for_staff: bool = False
) -> dict[int, list[Signed]]:
    """By submission. Who has the standings at hand is quicker with `comments_in`."""
    owners = select(Submission.person_id).where(among(Submission.id, submission_ids))
    theirs = standings(session, assignment, set(session.scalars(owners)))
    found = comments_in(
        session, [(assignment, standing) for standing in theirs.values()], for_staff
    )
    return {id_: found[id_] for id_ in submission_ids if id_ in found}


def comments_in(
    session: Session, work: Sequence[tuple[Assignment, Standing]], for_staff: bool = False
) -> dict[int, list[Signed]]:
    """The comments on all attempts of these standings, by submission and the oldest first.

    Those that wait for their marks' release are only `for_staff`.
    """
    ids = [attempt.submission_id for _, standing in work for attempt in standing.attempts]
    wanted = or_(among(Comment.submission_id, ids), Comment.behaviour.is_not(None))
    if not for_staff:
        wanted &= ~Comment.with_marks | Assignment.marks_released
    found, on_groups = defaultdict(list), defaultdict(list)
    for each in _signed(session, {assignment.id for assignment, _ in work}, wanted):
        if each.comment.submission_id:
            found[each.comment.submission_id].append(each)
        else:
            on_groups[each.comment.assignment_id].append(each)
    for submission_id, each in _group_matches(session, work, on_groups):
        found[submission_id].append(each)
    return {id_: sorted(own, key=lambda each: each.comment.id) for id_, own in found.items()}


def readers(
    session: Session,
    assignment: Assignment,
    class_standings: Sequence[Standing],
    on_groups: list[Signed],
) -> Counter[int]:
    """How many of these students each of these comments reaches, by the comment's id."""
    work = [(assignment, standing) for standing in class_standings]
    student_of = {
        attempt.submission_id: number
        for number, standing in enumerate(class_standings)
        for attempt in standing.attempts
    }
    matches = _group_matches(session, work, {assignment.id: on_groups})
    reached = {(each.comment.id, student_of[submission_id]) for submission_id, each in matches}
    return Counter(comment_id for comment_id, _ in reached)


def _group_matches(
    session: Session,
    work: Sequence[tuple[Assignment, Standing]],
    on_groups: dict[int, list[Signed]],
) -> list[tuple[int, Signed]]:
    """Pairs of a submission and a comment that it gets. `on_groups` is by assignment."""
    candidates = [
        (attempt, each)
        for assignment, standing in work
        for each in on_groups.get(assignment.id, [])
        for attempt in _addressed(standing, each.comment)
    ]
    if not candidates:
        return []
    current = verdicts(session, (attempt for attempt, _ in candidates))
    failing = {verdict_id: _ways_of_failing(verdict) for verdict_id, verdict in current.items()}
    matches, otherwise = [], []
    for attempt, each in candidates:
        way = failing.get(attempt.verdict_id, {}).get(each.comment.function)
        if way == each.comment.behaviour:
            matches.append((attempt.submission_id, each))
        elif way:
            otherwise.append((attempt.submission_id, each))
    current_rounds = {assignment.round_id for assignment, _ in work}
    regraded = [pair for pair in otherwise if pair[1].comment.round_id not in current_rounds]
    return matches + _matched_before(session, regraded)


def _addressed(standing: Standing, comment: Comment) -> list[Attempt]:
    earlier = [each for each in standing.attempts if each.received_at <= comment.created_at]
    counted_then = standing.counted
    if len(earlier) < len(standing.attempts):
        counted_then = stand(earlier, standing.terms).counted
    return [
        attempt
        for attempt in standing.attempts
        if attempt.received_at > comment.created_at or attempt in (standing.counted, counted_then)
    ]


def _matched_before(
    session: Session, candidates: list[tuple[int, Signed]]
) -> list[tuple[int, Signed]]:
    """New cases can give an old mistake another smallest failing call, and the comment still holds.

    So an attempt keeps a comment that it had in any round since the comment was written. What an
    undone regrade found is taken back, and what a preview found was never shown.
    """
    if not candidates:
        return []
    not_in_force = exists().where(
        Regrade.round_id == Round.id,
        Regrade.state.not_in([RegradeState.APPLIED, RegradeState.UNDOING]),
    )
    query = (
        select(Submission.id, Round.id, StoredVerdict.data)
        .join(Round, Round.assignment_id == Submission.assignment_id)
        .join(StoredVerdict, StoredVerdict.round_id == Round.id)
        .where(StoredVerdict.source_hash == Submission.source_hash, ~not_in_force)
        .where(among(Submission.id, {submission_id for submission_id, _ in candidates}))
    )
    last_round: dict[tuple[int, str | None, str | None], int] = {}
    for submission_id, round_id, data in session.execute(query.order_by(Round.id)):
        for function, way in _ways_of_failing(Verdict.from_data(data)).items():
            last_round[submission_id, function, way] = round_id
    matches = []
    for submission_id, each in candidates:
        failed_in = last_round.get((submission_id, each.comment.function, each.comment.behaviour))
        if failed_in and failed_in >= (each.comment.round_id or 0):
            matches.append((submission_id, each))
    return matches


def _ways_of_failing(verdict: Verdict) -> dict[str | None, str]:
    return {function.name: key for function, key in failures(verdict)}
