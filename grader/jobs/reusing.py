"""Spares a regrade the running of code whose verdict cannot have changed."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.exercises.builds import build_of
from grader.exercises.exercise import Exercise
from grader.exercises.manifest import Manifest
from grader.jobs.leases import Claim
from grader.judging.rescoring import judges_alike, rescored
from grader.judging.verdict import Verdict
from grader.store.models import ExerciseVersion, Round, StoredVerdict

_REMEMBERED = 32


def judge_build(manifest: Manifest) -> str:
    return build_of(manifest.packages, "judging")


class EarlierVerdicts:
    """For one thread."""

    def __init__(self) -> None:
        self._alike: dict[tuple[str, str], bool] = {}

    def find(self, session: Session, held: Claim, manifest: Manifest) -> Verdict | None:
        """The verdict in use, as a fresh one would be.

        Whoever regrades with the version in use wants it run again.
        """
        query = select(Round.exercise_hash, StoredVerdict.data).join_from(StoredVerdict, Round)
        query = query.where(
            Round.id == held.round_in_use,
            Round.exercise_hash != held.exercise_hash,
            StoredVerdict.source_hash == held.source_hash,
            StoredVerdict.judge_build == judge_build(manifest),
        )
        if not (row := session.execute(query).first()):
            return None
        if (versions := (row.exercise_hash, held.exercise_hash)) not in self._alike:
            if len(self._alike) >= _REMEMBERED:
                self._alike.clear()
            self._alike[versions] = _if_alike(session, *versions) is not None
        return rescored(Verdict.from_data(row.data), manifest) if self._alike[versions] else None


def _if_alike(session: Session, *versions: str) -> tuple[Exercise, Exercise] | None:
    """These two, in either order, if they judge alike."""
    query = select(ExerciseVersion.files, ExerciseVersion.suite)
    one, other = session.execute(query.where(ExerciseVersion.hash.in_(versions)))
    both = Exercise(one.files), Exercise(other.files)
    return both if one.suite == other.suite and judges_alike(*both) else None


def moves_no_grade(session: Session, old: str | None, new: str) -> bool:
    """Whether these two versions differ only in wording."""
    if not old or not (both := _if_alike(session, old, new)):
        return False
    one, other = (each.manifest.functions for each in both)
    return all(one[name].points == other[name].points for name in one)
