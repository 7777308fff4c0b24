"""Exercise versions, with their suites, on their way in and out of the database."""

import zlib
from collections.abc import Iterable

from sqlalchemy import case, select
from sqlalchemy.orm import Session

from grader.exercises.exercise import Exercise
from grader.exercises.suite import Suite
from grader.store.database import among, insert_if_new
from grader.store.models import ExerciseVersion, Round
from grader.store.statements import given
from grader.text import printable

_REMEMBERED = 16
# By round. The hash is compared at each use, since another database has other rounds.
_lately_read: dict[int | None, tuple[str, Exercise]] = {}
_FILES_UNLESS_KNOWN = (
    select(
        ExerciseVersion.hash,
        case((ExerciseVersion.hash != given("known"), ExerciseVersion.files)).label("files"),
    )
    .join_from(Round, ExerciseVersion)
    .where(Round.id == given("round"))
)


def save_version(session: Session, exercise: Exercise, suite: Suite) -> None:
    """A version keeps the suite that it was first stored with."""
    insert_if_new(
        session,
        ExerciseVersion,
        hash=exercise.version,
        title=printable(exercise.title(), 200),
        max_score=exercise.manifest.max_score,
        files=exercise.files,
        suite=zlib.compress(suite.to_json()),
        packages=" ".join(exercise.manifest.packages),
    )


def exercises_of(session: Session, round_ids: Iterable[int | None]) -> dict[int | None, Exercise]:
    """By round."""
    query = select(Round.id, ExerciseVersion.files).join_from(Round, ExerciseVersion)
    rows = session.execute(query.where(among(Round.id, filter(None, round_ids))))
    return {round_id: Exercise(files) for round_id, files in rows}


def exercise_of(session: Session, round_id: int | None) -> Exercise | None:
    """Every submission and most pages need it, so its files are fetched and parsed only once."""
    known_hash, known = _lately_read.get(round_id, ("", None))
    values = {"round": round_id, "known": known_hash}
    if not (row := session.execute(_FILES_UNLESS_KNOWN, values).first()):
        return None
    if row.hash == known_hash:
        return known
    if len(_lately_read) >= _REMEMBERED:
        _lately_read.clear()
    _lately_read[round_id] = row.hash, (exercise := Exercise(row.files))
    return exercise


def listed_files(session: Session, round_id: int | None) -> tuple[str, ...]:
    """Those that the exercise asks for, if it takes a project."""
    exercise = exercise_of(session, round_id)
    return exercise.manifest.submission if exercise else ()


def load_version(session: Session, version: str) -> tuple[Exercise, Suite]:
    query = select(ExerciseVersion.files, ExerciseVersion.suite).filter_by(hash=version)
    files, suite = session.execute(query).one()
    return Exercise(files), Suite.from_json(zlib.decompress(suite))
