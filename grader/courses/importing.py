"""Stores a class's work from an archive: all of it, or nothing."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.courses import audit, people, queueing
from grader.courses.assignments import locked
from grader.courses.people import STUDENT_ID
from grader.courses.recognising import Register, Sighting, lock_roster
from grader.courses.stirring import stir
from grader.courses.submitting import Receipt, RefusedError
from grader.store.database import insert_into, now
from grader.store.models import (
    Assignment,
    Enrolment,
    IdempotencyKey,
    Job,
    JobState,
    Source,
    Submission,
)
from grader.text import count, one_line


@dataclass(frozen=True)
class Work:
    path: str
    filename: str
    content: bytes
    attempt: str = ""  # what tells it from the same student's other attempts
    moment: datetime | None = None  # without a zone, it is on the course's clocks
    late: bool = False
    turn: int = 0  # without a moment, those that were sent together share this


@dataclass(frozen=True)
class Bundle:
    """One student's attempts, the oldest first."""

    owner: Sighting
    label: str
    attempts: Sequence[Work]


@dataclass
class Imported:
    stored: list[tuple[Enrolment, Work, Receipt]] = field(default_factory=list)
    newcomers: list[tuple[Enrolment, Sighting]] = field(default_factory=list)
    by_name: list[tuple[str, Enrolment]] = field(default_factory=list)
    left_out: list[tuple[str, str]] = field(default_factory=list)  # label and reason

    @property
    def new(self) -> int:
        return sum(not receipt.repeated for *_, receipt in self.stored)


def import_bundles(
    session: Session, assignment: Assignment, bundles: Sequence[Bundle], actor_id: int | None
) -> Imported:
    lock_roster(session, assignment.course_id)
    if not (assignment := locked(session, assignment)).round_id:
        raise RefusedError("not_built")
    done, shelf = Imported(), _Shelf(session, assignment)
    register = Register(session, assignment.course_id, (bundle.owner for bundle in bundles))
    owners = [_owner(session, register, bundle, done) for bundle in bundles]
    placed = [
        (owner, work, *shelf.place(owner, work))
        for owner, bundle in zip(owners, bundles, strict=True)
        for work in bundle.attempts
    ]
    shelf.store()
    queueing.open_all_missing(session, assignment)
    jobs = select(Job.source_hash, Job.id, Job.state).filter_by(round_id=assignment.round_id)
    job_of = {hash_: (id_, state is JobState.OPEN) for hash_, id_, state in session.execute(jobs)}
    for owner, work, submission, repeated in placed:
        job_id, queued = job_of[submission.source_hash]
        receipt = Receipt(submission.id, job_id, submission.received_at, repeated, queued)
        done.stored.append((owner, work, receipt))
    if done.new:
        audit.record(session, assignment, actor_id, f"Imported {count(done.new, 'file')}")
        stir(session, None, id=assignment.id)
    return done


def _owner(session: Session, register: Register, bundle: Bundle, done: Imported) -> Enrolment:
    seen = bundle.owner
    if line := register.in_file(seen):
        if not register.by_id(seen) and (
            " " in bundle.label or line.student.lower() != bundle.label.lower()
        ):
            done.by_name.append((bundle.label, line))
        register.learn(line, seen)
        return people.reinstate(line)
    # A bare word, as in jdoe.py, is their id. A name with a space in it is nobody's.
    number = bundle.label if not seen.keys and " " not in bundle.label else ""
    person_id = people.find_or_add_person(session, STUDENT_ID, number) if number else None
    line = register.add(seen, bundle.label, person_id)
    done.newcomers.append((line, seen))
    return line


class _Shelf:
    """Gathers the rows, so that the assignment's lock is held for a few statements only."""

    def __init__(self, session: Session, assignment: Assignment) -> None:
        self._session, self._assignment, self._now = session, assignment, now(session)
        own = select(Submission).filter_by(assignment_id=assignment.id)
        oldest_first = own.order_by(Submission.received_at, Submission.id)
        stored = {each.id: each for each in session.scalars(oldest_first)}
        self._latest = {each.person_id: each for each in stored.values()}
        keys = select(IdempotencyKey.key, IdempotencyKey.submission_id)
        rows = session.execute(keys.filter_by(assignment_id=assignment.id))
        # A key starts with its owner, who may have been merged since. The submission knows better.
        self._known = {
            (stored[id_].person_id, key.partition(" ")[2]): stored[id_] for key, id_ in rows
        }
        self._sources: dict[str, bytes] = {}
        self._new: list[Submission] = []
        self._keys: dict[str, Submission] = {}

    def place(self, owner: Enrolment, work: Work) -> tuple[Submission, bool]:
        """Its submission, and whether that was there before."""
        digest, person_id = hashlib.sha256(work.content).hexdigest(), owner.person_id
        mark = f"imported {digest} {work.attempt} {work.late}"
        if known := self._known.get((person_id, mark)):
            return known, True
        found = latest = self._latest.get(person_id)
        repeated = bool(
            found
            and found.source_hash == digest
            and not work.moment
            and found.marked_late == work.late
        )
        if not (found and repeated):
            found = Submission(assignment_id=self._assignment.id, person_id=person_id)
            found.source_hash, found.filename = digest, one_line(work.filename, 255)
            found.imported, found.marked_late = not work.moment, work.late
            found.received_at = self._moment(work)
            self._sources[digest] = work.content
            self._new.append(found)
        self._known[person_id, mark] = self._keys[f"{person_id} {mark}"] = found
        if not latest or found.received_at >= latest.received_at:  # an archive may be older
            self._latest[person_id] = found
        return found, repeated

    def _moment(self, work: Work) -> datetime:
        if (given := work.moment) and not given.tzinfo:
            given = given.replace(tzinfo=ZoneInfo(self._assignment.course.time_zone))
        return given.astimezone(UTC) if given else self._now + timedelta(microseconds=work.turn)

    def store(self) -> None:
        session = self._session
        if self._sources:
            rows = [{"hash": h, "content": content} for h, content in sorted(self._sources.items())]
            session.execute(insert_into(session, Source).on_conflict_do_nothing(), rows)
        session.add_all(self._new)
        session.flush()
        session.add_all(
            IdempotencyKey(assignment_id=self._assignment.id, key=key, submission_id=each.id)
            for key, each in self._keys.items()
        )
