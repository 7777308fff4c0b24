"""Deletes what there is much of, in short transactions, ahead of a purge.

In one transaction, deleting a large course would keep every other course's submissions waiting on
SQLite. If this is cut short, the assignments are left hidden, and doing it again finishes it.
"""

from collections.abc import Collection, Sequence
from functools import partial

from sqlalchemy import ColumnElement, delete, exists, select, update
from sqlalchemy.orm import Session

from grader.store.database import Database, among
from grader.store.models import Assignment, AuditEntry, Source, Submission
from grader.store.models.base import Numbered
from grader.store.slices import write_in_slices

_HASHES_AT_ONCE = 500  # both databases limit the number of parameters


def clear_assignments(database: Database, assignment_ids: Collection[int]) -> None:
    """Their submissions go, with the files and verdicts, and so does their audit trail."""
    with database.writing() as session:
        # So that neither a student nor a platform's gradebook gets a score of half of the work.
        hide = update(Assignment).where(among(Assignment.id, assignment_ids))
        session.execute(hide.values(published=False))
    with database.reading() as session:
        theirs = select(Submission.id).where(among(Submission.assignment_id, assignment_ids))
        submission_ids = session.scalars(theirs).all()
    write_in_slices(database, submission_ids, _delete_submissions)
    delete_in_slices(database, AuditEntry, among(AuditEntry.assignment_id, assignment_ids))


def _delete_submissions(session: Session, ids: Sequence[int]) -> None:
    deleting = delete(Submission).where(among(Submission.id, ids))
    hashes = session.connection().scalars(deleting.returning(Submission.source_hash)).all()
    drop_unused_sources(session, hashes)


def drop_unused_sources(session: Session, hashes: Sequence[str]) -> None:
    """Those of these files that no submission has any more. Their jobs and verdicts go too."""
    unused = delete(Source).where(~exists().where(Submission.source_hash == Source.hash))
    for start in range(0, len(hashes), _HASHES_AT_ONCE):
        part = hashes[start : start + _HASHES_AT_ONCE]
        session.connection().execute(unused.where(Source.hash.in_(part)))


def delete_in_slices(database: Database, table: type[Numbered], which: ColumnElement[bool]) -> None:
    """A row goes only if `which` still holds for it when its turn comes."""
    with database.reading() as session:
        ids = session.scalars(select(table.id).where(which)).all()
    write_in_slices(database, ids, partial(_delete_rows, table, which))


def _delete_rows(
    table: type[Numbered], which: ColumnElement[bool], session: Session, ids: Sequence[int]
) -> None:
    session.connection().execute(delete(table).where(among(table.id, ids), which))
