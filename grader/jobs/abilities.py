"""Which work a worker can do. What needs a package that it lacks is left to one that has it."""

from collections.abc import Collection

from sqlalchemy import ColumnElement, exists, or_, select, true
from sqlalchemy.orm import Session

from grader.sandbox.inside.confinement import landlock_version
from grader.sandbox.packages import PACKAGES, installed
from grader.sandbox.protocol import Tier
from grader.store.models import Check, ExerciseVersion, Job, JobState, Leased, Round


def lacking(tier: Tier) -> list[str]:
    """Without Landlock, a confined child could not read a package's files."""
    can_read = tier is Tier.NONE or (tier is Tier.LANDLOCK and landlock_version() > 0)
    return [package for package in PACKAGES if not can_read or package not in installed()]


def can_do(table: type[Leased], without: Collection[str]) -> ColumnElement[bool]:
    if not without:
        return true()
    if table is Check:
        return ~or_(*map(Check.packages.contains, without))
    needs_one = or_(*map(ExerciseVersion.packages.contains, without))
    round_id = table.__table__.c.round_id
    return ~exists().where(
        Round.id == round_id, ExerciseVersion.hash == Round.exercise_hash, needs_one
    )


def awaited_packages(session: Session, assignment_id: int | None = None) -> list[str]:
    """Those that are needed by submissions which no worker has taken."""
    waits = exists().where(Job.round_id == Round.id, Job.state == JobState.OPEN, Job.tries == 0)
    query = select(ExerciseVersion.packages).join_from(Round, ExerciseVersion)
    query = query.where(ExerciseVersion.packages != "", waits).distinct()
    if assignment_id:
        query = query.where(Round.assignment_id == assignment_id)
    return sorted({package for packages in session.scalars(query) for package in packages.split()})
