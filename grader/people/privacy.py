"""Exports or erases all that is stored on one person, and purges a course."""

import base64
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime
from functools import partial
from typing import Any

from sqlalchemy import Table, delete, exists, or_, select
from sqlalchemy.orm import Session

from grader.people import identities, pending_imports
from grader.store import clearing
from grader.store.database import Database, among
from grader.store.models import (
    Alias,
    Assignment,
    AuditEntry,
    Base,
    Check,
    Comment,
    Course,
    Criterion,
    Enrolment,
    ExerciseVersion,
    IdempotencyKey,
    ImportedAs,
    Job,
    KeptScore,
    Person,
    Round,
    Section,
    SectionMember,
    Source,
    StoredVerdict,
    Submission,
)
from grader.store.models.reading import ReadComment
from grader.store.slices import write_in_slices
from grader.text import read_text

_SECRET = {
    ("credentials", "hash"),
    ("assignments", "password"),
    ("sittings", "browser"),
    ("amendments", "lease"),
    ("jobs", "lease"),
    ("help_requests", "lease"),
    ("help_requests", "mended"),
}


def export_person(session: Session, person_id: int) -> dict[str, list[dict[str, Any]]]:
    return export_people(session, [person_id])


def export_people(session: Session, ids: Collection[int]) -> dict[str, list[dict[str, Any]]]:
    """Rows by table. Every table that refers to people is found here, so none can be forgotten."""
    submitted = among(Submission.person_id, ids)
    own = select(Submission.id).where(submitted)
    files = select(Submission.source_hash).where(submitted)
    assignments = select(Submission.assignment_id).where(submitted)
    rounds = select(Round.id).where(Round.assignment_id.in_(assignments))
    courses = select(Enrolment.course_id).where(among(Enrolment.person_id, ids))
    sections = select(SectionMember.section_id).where(among(SectionMember.person_id, ids))
    read = select(ReadComment.comment_id).where(among(ReadComment.person_id, ids))
    wanted: dict[Any, list[Any]] = {
        Person.__table__: [among(Person.id, ids)],
        Course.__table__: [Course.id.in_(courses)],
        Assignment.__table__: [Assignment.id.in_(assignments)],
        Section.__table__: [Section.id.in_(sections)],
        Criterion.__table__: [Criterion.assignment_id.in_(assignments)],
        Source.__table__: [Source.hash.in_(files)],
        KeptScore.__table__: [KeptScore.submission_id.in_(own)],
        ImportedAs.__table__: [ImportedAs.submission_id.in_(own)],
        Comment.__table__: [Comment.submission_id.in_(own), Comment.id.in_(read)],
        IdempotencyKey.__table__: [IdempotencyKey.submission_id.in_(own)],
    }
    for work in (Job, StoredVerdict):
        wanted[work.__table__] = [work.source_hash.in_(files) & work.round_id.in_(rounds)]
    for table in Base.metadata.tables.values():
        for key in table.foreign_keys:
            if key.column.table is Person.__table__:
                wanted.setdefault(table, []).append(key.parent.in_(ids))
    return {
        table.name: [
            _plain(table, row)
            for row in session.execute(select(table).where(or_(*tests))).mappings()
        ]
        for table, tests in wanted.items()
    }


def _plain(table: Table, row: Mapping[Any, Any]) -> dict[str, Any]:
    plain: dict[str, Any] = {}
    for name, value in row.items():
        if isinstance(value, bytes):
            plain |= {"text": read_text(value), "base64": base64.b64encode(value).decode()}
        elif (table.name, name) not in _SECRET:
            plain[name] = value.isoformat() if isinstance(value, datetime) else value
    return plain


def erase_person(session: Session, person_id: int) -> None:
    """A file that someone else submitted too is also theirs, and stays."""
    pending_imports.discard_in_courses_of(session, person_id)
    files = session.scalars(select(Submission.source_hash).filter_by(person_id=person_id)).all()
    session.execute(delete(Person).filter_by(id=person_id))
    drop_orphans(session, files)


def purge_in_slices(database: Database, course_id: int) -> None:
    """`purge_course`, while the other courses go on. If it is cut short, do it again."""
    with database.reading() as session:
        assignment_ids = session.scalars(select(Assignment.id).filter_by(course_id=course_id)).all()
        member_ids = _member_ids(session, course_id)
    clearing.clear_assignments(database, assignment_ids)
    clearing.delete_in_slices(database, AuditEntry, AuditEntry.course_id == course_id)
    write_in_slices(database, member_ids, partial(_take_out_of, course_id))
    with database.writing_slice() as session:
        purge_course(session, course_id)


def purge_course(session: Session, course_id: int) -> None:
    """Those who are in no other course go with it."""
    theirs = select(Submission.source_hash).join(Assignment).filter_by(course_id=course_id)
    files = session.scalars(theirs).all()
    _take_out_of(course_id, session, _member_ids(session, course_id))
    session.execute(delete(Course).filter_by(id=course_id))
    drop_orphans(session, files)


def _member_ids(session: Session, course_id: int) -> Sequence[int]:
    return session.scalars(select(Enrolment.person_id).filter_by(course_id=course_id)).all()


def _take_out_of(course_id: int, session: Session, people: Sequence[int]) -> None:
    # Work that came in since the assignments were cleared would otherwise leave its file behind.
    here = select(Submission.source_hash).join(Assignment).filter_by(course_id=course_id)
    files = session.scalars(here.where(among(Submission.person_id, people))).all()
    for table in (Enrolment, Alias):
        theirs = delete(table).where(table.course_id == course_id, among(table.person_id, people))
        session.execute(theirs)
    elsewhere = exists().where(Enrolment.person_id == Person.id)
    session.execute(delete(Person).where(among(Person.id, people), ~elsewhere, ~Person.is_admin))
    identities.keep_only_what_is_given(session, people)
    clearing.drop_unused_sources(session, files)


def drop_orphans(session: Session, files: Sequence[str] | None = None) -> None:
    """Files and exercises that nothing uses. Naming the `files` spares looking at all others."""
    if files is None:
        used = exists().where(Submission.source_hash == Source.hash)
        session.execute(delete(Source).where(~used))
    else:
        clearing.drop_unused_sources(session, files)
    unused = (~exists().where(t.exercise_hash == ExerciseVersion.hash) for t in (Round, Check))
    session.execute(delete(ExerciseVersion).where(*unused))
