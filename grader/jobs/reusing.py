"""Spares a regrade the running of code whose verdict cannot have changed."""

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.exercises.builds import build_of
from grader.exercises.manifest import Manifest
from grader.jobs.leases import Claim
from grader.judging.judge import Judge
from grader.judging.rescoring import rescored, what_judges
from grader.judging.verdict import Verdict
from grader.store.models import Round, StoredVerdict
from grader.store.versions import load_version

_REMEMBERED = 32


def judge_build(manifest: Manifest) -> str:
    return build_of(manifest.packages, "judging")


class EarlierVerdicts:
    """For one thread."""

    def __init__(self) -> None:
        self._alike: dict[tuple[str, str], bool] = {}

    def find(self, session: Session, held: Claim, judge: Judge) -> Verdict | None:
        """The verdict in use, as a fresh one would be.

        Whoever regrades with the version in use wants it run again.
        """
        query = select(Round.exercise_hash, StoredVerdict.data).join_from(StoredVerdict, Round)
        query = query.where(
            Round.id == held.round_in_use,
            Round.exercise_hash != held.exercise_hash,
            StoredVerdict.source_hash == held.source_hash,
            StoredVerdict.judge_build == judge_build(judge.manifest),
        )
        if not (row := session.execute(query).first()):
            return None
        if (versions := (row.exercise_hash, held.exercise_hash)) not in self._alike:
            if len(self._alike) >= _REMEMBERED:
                self._alike.clear()
            old, new = (what_judges(*load_version(session, version)) for version in versions)
            self._alike[versions] = old == new
        if not self._alike[versions]:
            return None
        return rescored(Verdict.from_data(row.data), judge.manifest, judge.suite)


def moves_no_grade(session: Session, old: str | None, new: str) -> bool:
    """Whether these two versions differ only in wording."""
    if not old:
        return False
    before, after = load_version(session, old), load_version(session, new)
    if what_judges(*before) != what_judges(*after):
        return False
    one, other = (exercise.manifest.functions for exercise, _ in (before, after))
    return all(one[name].points == other[name].points for name in one)
