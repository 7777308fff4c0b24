"""Exports or erases all that is stored on one person, and purges a course."""

import base64
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from sqlalchemy import Select, Table, delete, exists, or_, select, update
from sqlalchemy.orm import Session

from grader.courses.people import EMAIL
from grader.store.database import among
from grader.store.models import (
    Assignment,
    Base,
    Check,
    Comment,
    Course,
    Enrolment,
    ExerciseVersion,
    Floor,
    IdempotencyKey,
    Identity,
    Job,
    Person,
    Round,
    Source,
    StoredVerdict,
    Submission,
)
from grader.text import read_text

_SECRET = {("credentials", "hash"), ("jobs", "lease")}


def export_person(session: Session, person_id: int) -> dict[str, list[dict[str, Any]]]:
    """Rows by table. Every table that refers to people is found here, so none can be forgotten."""
    own = select(Submission.id).filter_by(person_id=person_id)
    files = select(Submission.source_hash).filter_by(person_id=person_id)
    assignments = select(Submission.assignment_id).filter_by(person_id=person_id)
    rounds = select(Round.id).where(Round.assignment_id.in_(assignments))
    courses = select(Enrolment.course_id).filter_by(person_id=person_id)
    wanted: dict[Any, list[Any]] = {
        Person.__table__: [Person.id == person_id],
        Course.__table__: [Course.id.in_(courses)],
        Assignment.__table__: [Assignment.id.in_(assignments)],
        Source.__table__: [Source.hash.in_(files)],
        Floor.__table__: [Floor.submission_id.in_(own)],
        Comment.__table__: [Comment.submission_id.in_(own)],
        IdempotencyKey.__table__: [IdempotencyKey.submission_id.in_(own)],
    }
    for work in (Job, StoredVerdict):
        wanted[work.__table__] = [work.source_hash.in_(files) & work.round_id.in_(rounds)]
    for table in Base.metadata.tables.values():
        for key in table.foreign_keys:
            if key.column.table is Person.__table__:
                wanted.setdefault(table, []).append(key.parent == person_id)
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
    session.execute(delete(Person).filter_by(id=person_id))
    drop_orphans(session)


def purge_course(session: Session, course_id: int) -> None:
    """Those who are in no other course go with it."""
    here = select(Enrolment.person_id).filter_by(course_id=course_id)
    elsewhere: Select[int] = select(Enrolment.person_id).where(Enrolment.course_id != course_id)
    only_here = Person.id.in_(here) & Person.id.not_in(elsewhere) & ~Person.is_admin
    session.execute(delete(Person).where(only_here))
    staying = session.scalars(here).all()
    session.execute(delete(Course).filter_by(id=course_id))
    # They keep only the name and the addresses that another course gave them.
    theirs = select(Enrolment).where(Enrolment.person_id == Person.id)
    name = theirs.with_only_columns(Enrolment.name).order_by(Enrolment.id).limit(1)
    renaming = update(Person).where(among(Person.id, staying), ~Person.is_admin)
    session.execute(renaming.values(name=name.scalar_subquery()))
    session.execute(
        delete(Identity).where(
            among(Identity.person_id, staying),
            Identity.kind == EMAIL,
            ~exists().where(Enrolment.email == Identity.key),
            ~exists().where(Person.admin_email == Identity.key),
        )
    )
    drop_orphans(session)


def drop_orphans(session: Session) -> None:
    session.execute(delete(Source).where(~exists().where(Submission.source_hash == Source.hash)))
    unused = (~exists().where(t.exercise_hash == ExerciseVersion.hash) for t in (Round, Check))
    session.execute(delete(ExerciseVersion).where(*unused))
