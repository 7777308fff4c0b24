"""Stores a class's work from an archive. Importing it again adds only what is missing."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.courses import queueing
from grader.courses.submitting import Receipt, RefusedError
from grader.grades import audit
from grader.grades.score_changed import note_score_change
from grader.people import enrolments, reconciling
from grader.people.identifiers import FILE_NAME, ExternalIdentity
from grader.people.matching import Decision, Match, MatchedBy, Matcher
from grader.people.newcomers import Newcomer, add_newcomers
from grader.people.register import Register
from grader.people.roster_index import Id
from grader.store.database import Database, among, insert_into, now
from grader.store.locks import lock_roster, locked
from grader.store.models import (
    Alias,
    Assignment,
    Base,
    Enrolment,
    IdempotencyKey,
    ImportedAs,
    Job,
    JobState,
    Source,
    Submission,
)
from grader.text import count, one_line

Decisions = Mapping[int, Decision]  # by the bundle's index
# What one transaction stores at most, since it holds the lock that submitting needs.
_SLICE_FILES, _SLICE_BYTES = 150, 8 * 2**20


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

    owner: ExternalIdentity
    label: str
    attempts: Sequence[Work]


@dataclass
class Imported:
    stored: list[tuple[Enrolment, Work, Receipt]] = field(default_factory=list)
    newcomers: list[tuple[Enrolment, ExternalIdentity]] = field(default_factory=list)
    by_name: list[tuple[str, Enrolment]] = field(default_factory=list)
    left_out: list[tuple[str, str]] = field(default_factory=list)  # label and reason
    remarks: list[str] = field(default_factory=list)  # on lines that were merged or parted

    @property
    def new(self) -> int:
        return sum(not receipt.repeated for *_, receipt in self.stored)


def preview(
    session: Session,
    assignment: Assignment,
    bundles: Sequence[Bundle],
    decisions: Decisions | None = None,
) -> list[Match]:
    """Whose each bundle is. One that is in doubt would be left out."""
    return _match(session, assignment, bundles, decisions)[0]


def import_archive(
    database: Database,
    assignment: Assignment,
    bundles: Sequence[Bundle],
    actor_id: int | None,
    decisions: Decisions | None = None,
) -> Imported:
    """In short transactions, so that nobody waits to submit."""
    course, done = assignment.course, Imported()
    with database.reading() as session:
        matches, wrong = _match(session, assignment, bundles, decisions)
    if wrong:
        done.remarks += reconciling.take_back_in_slices(database, course, wrong, actor_id)
        with database.reading() as session:
            matches, _ = _match(session, assignment, bundles, decisions)
    joins = reconciling.to_join(matches)
    done.remarks += reconciling.join_in_slices(database, course, joins, actor_id)
    for part in _slices(bundles, matches, done):
        with database.writing_slice() as session:
            _store(session, assignment, part, done)
    done.remarks += reconciling.heed_namesakes_in_slices(database, course, actor_id)
    with database.writing() as session:
        _record(session, assignment, actor_id, done)
    return done


def import_bundles(
    session: Session, assignment: Assignment, bundles: Sequence[Bundle], actor_id: int | None
) -> Imported:
    """The same in the caller's transaction, which holds the assignment's lock throughout."""
    lock_roster(session, assignment.course_id)
    done = Imported()
    owners = [bundle.owner for bundle in bundles]
    done.remarks += reconciling.reconcile(session, assignment.course, owners, actor_id)
    for part in _slices(bundles, preview(session, assignment, bundles), done):
        _store(session, assignment, part, done)
    done.remarks += reconciling.heed_namesakes(session, assignment.course, actor_id)
    _record(session, assignment, actor_id, done)
    return done


def _match(
    session: Session, assignment: Assignment, bundles: Sequence[Bundle], decisions: Decisions | None
) -> tuple[list[Match], list[Id]]:
    """Also gives the guesses that this archive shows to be wrong."""
    if not assignment.round_id:
        raise RefusedError("not_built")
    register = Register(session, assignment.course_id)
    matcher = Matcher(register, (bundle.owner for bundle in bundles))
    return list(map(_if_in_class, matcher.match_all(decisions))), matcher.wrong_guesses


def _if_in_class(match: Match) -> Match:
    """An archive puts nobody back on the roster, unless the instructor chooses them."""
    if match.by is MatchedBy.CHOICE:
        return match
    if not all(line.active for line in match.lines):
        return Match(MatchedBy.DOUBT, (), "they were taken off the roster", match.lines)
    if any(line.is_test_user for line in match.lines):
        return Match(MatchedBy.DOUBT, (), "that is the platform's test student")
    return match


class _Placed(NamedTuple):
    bundle: Bundle
    person_id: int | None  # None for someone new
    by: MatchedBy
    digests: list[str]  # of its attempts

    @property
    def filed_as(self) -> ExternalIdentity:
        """With the bare name as an id, where that alone says whose it is."""
        owner = self.bundle.owner
        is_new = self.by is MatchedBy.NOBODY and not _is_named_by_id(self.bundle)
        if owner.keys or not (is_new or self.by is MatchedBy.NAME):
            return owner
        return replace(owner, ids={FILE_NAME: self.bundle.label})


def _slices(
    bundles: Sequence[Bundle], matches: Sequence[Match], done: Imported
) -> Iterator[list[_Placed]]:
    """The files are hashed here, between two transactions."""
    part: list[_Placed] = []
    files = size = 0
    owners = [(match.line.person_id if match.line else None, match) for match in matches]
    for bundle, (person_id, match) in zip(bundles, owners, strict=True):
        if match.by is MatchedBy.DOUBT:
            done.left_out.append((bundle.label, match.reason))
            continue
        part.append(_Placed(bundle, person_id, match.by, []))
        for work in bundle.attempts:
            content = work.content
            part[-1].digests.append(hashlib.sha256(content).hexdigest())
            files, size = files + 1, size + len(content)
        if files >= _SLICE_FILES or size >= _SLICE_BYTES:
            yield part
            part, files, size = [], 0, 0
    if part:
        yield part


def _store(session: Session, assignment: Assignment, part: list[_Placed], done: Imported) -> None:
    lock_roster(session, assignment.course_id)
    owners = _owners(session, assignment.course_id, part, done)
    assignment = locked(session, assignment)
    shelf = _Shelf(session, assignment, owners)
    placed = [
        (owner, work, *shelf.place(owner, each.filed_as, work, digest))
        for owner, each in zip(owners, part, strict=True)
        for work, digest in zip(each.bundle.attempts, each.digests, strict=True)
    ]
    shelf.store()
    queueing.open_all_missing(session, assignment)
    jobs = select(Job.source_hash, Job.id, Job.state).filter_by(round_id=assignment.round_id)
    jobs = jobs.where(Job.source_hash.in_([digest for each in part for digest in each.digests]))
    job_of = {hash_: (id_, state is JobState.OPEN) for hash_, id_, state in session.execute(jobs)}
    for owner, work, submission, repeated in placed:
        job_id, queued = job_of[submission.source_hash]
        receipt = Receipt(submission.id, job_id, submission.received_at, repeated, queued)
        done.stored.append((owner, work, receipt))
    if not all(repeated for *_, repeated in placed):
        note_score_change(session, None, id=assignment.id)


def _record(session: Session, assignment: Assignment, actor_id: int | None, done: Imported) -> None:
    if done.new:
        audit.record(session, assignment, actor_id, f"Imported {count(done.new, 'file')}")


def _owners(
    session: Session, course_id: int, part: list[_Placed], done: Imported
) -> list[Enrolment]:
    identities = [each.filed_as for each in part]
    known = [each.person_id for each in part if each.person_id]
    register = Register.around_all(session, course_id, identities, people=known)
    lines = {}
    for place, (bundle, person_id, by, _) in enumerate(part):
        # Someone new may have come since, as by a second click on the same button.
        if line := register.lines.get(person_id or 0) or _added_since(register, bundle):
            register.learn(line, identities[place], is_guess=by is MatchedBy.NAME)
            lines[place] = enrolments.reinstate(line) if by is MatchedBy.CHOICE else line
            if by is MatchedBy.NAME and line.student != bundle.label:
                done.by_name.append((bundle.label, line))
    new = [place for place in range(len(part)) if place not in lines]
    added = add_newcomers(register, [_newcomer(register, part[place]) for place in new])
    register.load(among(Enrolment.person_id, added))
    for place, person_id in zip(new, added, strict=True):
        lines[place] = register.lines[person_id]
        done.newcomers.append((lines[place], identities[place]))
    return [lines[place] for place in range(len(part))]


def _is_named_by_id(bundle: Bundle) -> bool:
    """A bare word, as in jdoe.py, is their id. A name with a space in it is nobody's."""
    return not bundle.owner.keys and " " not in bundle.label


def _added_since(register: Register, bundle: Bundle) -> Enrolment | None:
    if _is_named_by_id(bundle):
        return Matcher(register).by_text(bundle.label)
    return next(filter(None, (register.holder(*id_) for id_ in _surest(bundle.owner))), None)


def _surest(seen: ExternalIdentity) -> list[Id]:
    return list(seen.keys.items())[:1]


def _newcomer(register: Register, placed: _Placed) -> Newcomer:
    bundle = placed.bundle
    if _is_named_by_id(bundle):
        return enrolments.known_only_as(bundle.label)
    return Newcomer(placed.filed_as, register.reserve_label(bundle.label))


class _Shelf:
    """Gathers the rows, so that the assignment's lock is held for a few statements only."""

    def __init__(
        self, session: Session, assignment: Assignment, owners: Sequence[Enrolment]
    ) -> None:
        self._session, self._assignment, self._now = session, assignment, now(session)
        self._people = [owner.person_id for owner in owners]
        own = select(Submission).filter_by(assignment_id=assignment.id)
        own = own.where(among(Submission.person_id, self._people))
        oldest_first = own.order_by(Submission.received_at, Submission.id)
        stored = {each.id: each for each in session.scalars(oldest_first)}
        self._latest = {each.person_id: each for each in stored.values()}
        keys = select(IdempotencyKey.key, IdempotencyKey.submission_id)
        rows = session.execute(keys.where(among(IdempotencyKey.submission_id, stored)))
        # A key starts with its owner, who may have been merged since. The submission knows better.
        self._known = {
            (stored[id_].person_id, key.partition(" ")[2]): stored[id_] for key, id_ in rows
        }
        self._sources: dict[str, Work] = {}
        self._new: list[tuple[Submission, ExternalIdentity]] = []
        self._keys: dict[str, Submission] = {}

    def place(
        self, owner: Enrolment, seen: ExternalIdentity, work: Work, digest: str
    ) -> tuple[Submission, bool]:
        """Its submission, and whether that was there before."""
        person_id = owner.person_id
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
            self._sources[digest] = work
            self._new.append((found, seen))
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
        sources = [
            {"hash": digest, "content": self._sources[digest].content}
            for digest in sorted(self._sources)
        ]
        self._insert(Source, sources)
        session.add_all(submission for submission, _ in self._new)
        session.flush()
        keys = [
            {"assignment_id": self._assignment.id, "key": key, "submission_id": submission.id}
            for key, submission in self._keys.items()
        ]
        self._insert(IdempotencyKey, keys)
        theirs = select(Alias).where(among(Alias.person_id, self._people))
        aliases = {
            (alias.person_id, alias.kind, alias.key): alias.id
            for alias in session.scalars(theirs)
            if alias.course_id == self._assignment.course_id
        }
        origins = [
            {"submission_id": submission.id, "alias_id": aliases[submission.person_id, *id_]}
            for submission, seen in self._new
            for id_ in _surest(seen)
            if (submission.person_id, *id_) in aliases
        ]
        self._insert(ImportedAs, origins)

    def _insert(self, table: type[Base], rows: Sequence[Mapping[str, object]]) -> None:
        if rows:
            adding = insert_into(self._session, table).on_conflict_do_nothing()
            self._session.connection().execute(adding, rows)
