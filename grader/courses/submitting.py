"""Takes in a submission. Once that is committed, the file and the duty to judge it are stored."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta

from sqlalchemy import exists, select
from sqlalchemy.orm import Session

from grader import projects
from grader.archives import ARCHIVE_ENDINGS
from grader.courses.assignments import Address, find_assignment
from grader.courses.queueing import Priority, open_jobs
from grader.courses.unchanged import is_same_text, is_starter
from grader.errors import InputError
from grader.exercises.exercise import Exercise
from grader.feedback.catalogue import word
from grader.grades.score_changed import note_score_change
from grader.grades.scoring import Standing
from grader.grades.standings import standing_of
from grader.grades.visibility import has_opened
from grader.judging.source import MAX_FILE_BYTES
from grader.language import Language
from grader.people.enrolments import find_or_enrol
from grader.people.identifiers import LTI
from grader.projects import NamedFile
from grader.store.database import Database, among, insert_if_new, now
from grader.store.locks import held_still, lock_attempts
from grader.store.models import (
    Alias,
    Assignment,
    Enrolment,
    IdempotencyKey,
    JobState,
    OwnDates,
    Role,
    Source,
    Submission,
)
from grader.store.statements import given
from grader.store.versions import exercise_of
from grader.text import one_line

PER_MINUTE = 15
_LATEST = (
    select(Submission)
    .filter_by(assignment_id=given("assignment"), person_id=given("person"))
    .order_by(Submission.received_at.desc(), Submission.id.desc())
    .limit(1)
)


class RefusedError(InputError):
    """`reason` is a [refusal] in the catalogue, and `values` fill its fields."""

    def __init__(self, reason: str, **values: object) -> None:
        self.reason, self._values = reason, values
        super().__init__(self.words(Language.EN))

    def words(self, language: Language) -> str:
        return word(f"refusal.{self.reason}", language, **self._values)


@dataclass(frozen=True)
class Receipt:
    submission_id: int
    job_id: int
    received_at: datetime
    repeated: bool  # it was submitted before, and is no new attempt
    queued: bool  # False if this source has its verdict already


def submit(
    database: Database,
    address: Address,
    student: str,
    filename: str,
    content: bytes,
    priority: Priority = Priority.LIVE,
) -> Receipt:
    """For staff who bring in a student's file. No term holds it back, and it is never late."""
    with database.writing() as session:
        assignment = find_assignment(session, address, lock=True)
        person_id = find_or_enrol(session, assignment.course_id, student).person_id
        return store_for(session, assignment, person_id, filename, content, priority)


def store_for(
    session: Session,
    assignment: Assignment,
    person_id: int,
    filename: str,
    content: bytes,
    priority: Priority = Priority.LIVE,
) -> Receipt:
    """`submit`, for a caller who holds the assignment's lock."""
    exercise = exercise_of(session, assignment.round_id)
    filename, content = _as_one([(filename, content)], assignment, exercise)
    digest = _digest_unless_too_large(content)
    if same := _as_latest(session, assignment, person_id, digest, content):
        return _receipt(session, assignment, same, priority, repeated=True)
    new = Submission(person_id=person_id, received_at=now(session), imported=True)
    _add(session, assignment, new, filename, digest, content)
    return _receipt(session, assignment, new, priority)


def hand_in(
    session: Session,
    assignment: Assignment,
    member: Enrolment,
    filename: str,
    content: bytes,
    moment: datetime,
    key: str | None = None,
    others: Sequence[NamedFile] = (),
) -> Receipt:
    """For someone's own submission, as it happens. Staff may try an assignment at any time.

    Take the `moment` before any lock, so that waiting for one makes nobody late. `others` are
    the rest of a project's files.
    """
    files = [(filename, content), *others]
    if not any(own.strip() for _, own in files):
        raise RefusedError("empty")
    exercise = exercise_of(session, assignment.round_id)
    filename, content = _as_one(files, assignment, exercise)
    digest, assignment = _digest_unless_too_large(content), held_still(session, assignment)
    lock_attempts(session, assignment, member.person_id, key)
    if key and (known := _by_key(session, assignment, key)):
        if known.person_id != member.person_id or not _holds(session, known, digest, content):
            raise RefusedError("key_reused")
        return _receipt(session, assignment, known, Priority.LIVE, repeated=True)
    if same := _as_latest(session, assignment, member.person_id, digest, content):
        receipt = _receipt(session, assignment, same, Priority.LIVE, repeated=True)
    else:
        standing = standing_of(session, assignment, member.person_id)
        if member.role is Role.STUDENT:
            if reason := obstacle(session, assignment, member.person_id, standing, moment):
                raise RefusedError(reason)
            if exercise and is_starter(exercise, content):
                raise RefusedError("starter")
        recent = standing.attempts[-PER_MINUTE:]
        if len(recent) == PER_MINUTE and moment - recent[0].received_at < timedelta(minutes=1):
            raise RefusedError("too_fast")
        new = Submission(person_id=member.person_id, received_at=moment, imported=False)
        _add(session, assignment, new, filename, digest, content)
        waiting = any(attempt.queued for attempt in standing.attempts)
        receipt = _receipt(session, assignment, new, Priority.FURTHER if waiting else Priority.LIVE)
    if key:
        session.add(
            IdempotencyKey(
                assignment_id=assignment.id, key=key, submission_id=receipt.submission_id
            )
        )
    return receipt


def obstacle(
    session: Session, assignment: Assignment, person_id: int, standing: Standing, moment: datetime
) -> str | None:
    """Why a student cannot submit now."""
    if not has_opened(assignment, standing.terms, moment):
        return "not_open"
    if assignment.owner.by_link and _has_yet_to_launch(session, assignment.owner, person_id):
        return "use_link"
    if standing.terms.closed(moment):
        return "closed"
    if standing.terms.minutes and not standing.terms.started_at:
        return "not_started"
    return "no_attempts_left" if standing.attempts_left == 0 else None


def _has_yet_to_launch(session: Session, assignment: Assignment, person_id: int) -> bool:
    """Only a launch shows that the platform lets them in, and brings their dates."""
    account = exists().where(
        Alias.course_id == assignment.course_id, Alias.person_id == person_id, Alias.kind == LTI
    )
    dates = exists().where(OwnDates.assignment_id == assignment.id, OwnDates.person_id == person_id)
    return bool(session.scalar(select(account & ~dates)))


def _as_one(
    files: Sequence[NamedFile], assignment: Assignment, exercise: Exercise | None
) -> NamedFile:
    listed = exercise.manifest.submission if exercise else ()
    if exercise and files[1:] and not listed:
        raise RefusedError("one_file")
    if len(dict(files)) < len(files):
        raise RefusedError("same_name")
    if files[1:] and any(name.lower().endswith(ARCHIVE_ENDINGS) for name, _ in files):
        raise RefusedError("zip_and_files")
    return projects.as_one(files, listed, assignment.slug)


def _digest_unless_too_large(content: bytes) -> str:
    if len(content) > MAX_FILE_BYTES:
        raise RefusedError("too_large")
    return hashlib.sha256(content).hexdigest()


def _by_key(session: Session, assignment: Assignment, key: str) -> Submission | None:
    spent = select(IdempotencyKey.submission_id).filter_by(assignment_id=assignment.id, key=key)
    return session.scalar(select(Submission).where(Submission.id.in_(spent)))


def latest_of(session: Session, assignment: Assignment, person_id: int) -> Submission | None:
    return session.scalar(_LATEST, {"assignment": assignment.id, "person": person_id})


def _as_latest(
    session: Session, assignment: Assignment, person_id: int, digest: str, content: bytes
) -> Submission | None:
    """The student's latest submission, if this is that file once more."""
    latest = latest_of(session, assignment, person_id)
    return latest if latest and _holds(session, latest, digest, content) else None


def _holds(session: Session, submission: Submission, digest: str, content: bytes) -> bool:
    if submission.source_hash == digest:
        return True
    return is_same_text(content_of(session, submission.id), content)


def _add(
    session: Session,
    assignment: Assignment,
    submission: Submission,
    filename: str,
    digest: str,
    content: bytes,
) -> None:
    if not assignment.round_id:
        raise RefusedError("not_built")
    insert_if_new(session, Source, hash=digest, content=content)
    submission.assignment_id, submission.source_hash = assignment.id, digest
    submission.filename = one_line(filename, 255)
    session.add(submission)


def _receipt(
    session: Session,
    assignment: Assignment,
    submission: Submission,
    priority: Priority,
    repeated: bool = False,
) -> Receipt:
    job = open_jobs(session, assignment, submission.source_hash, priority)
    if not (queued := job.state is JobState.OPEN):
        note_score_change(session, submission.person_id, id=assignment.id)
    return Receipt(submission.id, job.id, submission.received_at, repeated, queued)


def content_of(session: Session, submission_id: int) -> bytes:
    return contents_of(session, [submission_id])[submission_id]


def contents_of(session: Session, ids: Iterable[int]) -> dict[int, bytes]:
    query = select(Submission.id, Source.content).join(Source).where(among(Submission.id, ids))
    return dict(session.execute(query).all())


def one_by_one(session: Session, ids: Iterable[int]) -> Iterator[tuple[int, bytes]]:
    """Each submission's id and file, for when there are too many to hold at once."""
    query = select(Submission.id, Source.content).join(Source).where(among(Submission.id, ids))
    yield from session.execute(query.execution_options(yield_per=1))
