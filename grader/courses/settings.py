"""An assignment's settings and a course's. Each change goes into the audit trail."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass, fields, replace
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from grader.courses import proofs
from grader.courses.assignments import owners_in
from grader.errors import InputError
from grader.grades import audit
from grader.grades.standings import standings_in
from grader.grades.trials import graded_people
from grader.grades.watching import watching
from grader.store.locks import lock_roster, locked
from grader.store.models import (
    Assignment,
    Course,
    HelpLevel,
    OwnDates,
    Policy,
    SectionDates,
    Submission,
)
from grader.store.sets import OWNER_ID, locked_parts

_DAY = timedelta(days=1)


MAX_MINUTES, MAX_PASSWORD_CHARS = 7 * 24 * 60, 100
MOVE_SCORES = {"due_at", "late_penalty", "policy"}
OF_AN_EXERCISE = {"attempt_limit", "policy", "help_level"}


@dataclass(frozen=True)
class AssignmentSettings:
    title: str
    published: bool = True
    held: bool = False
    opens_at: datetime | None = None
    due_at: datetime | None = None
    closes_at: datetime | None = None
    late_penalty: float = 0
    attempt_limit: int | None = None
    policy: Policy = Policy.BEST
    help_level: HelpLevel = HelpLevel.EVERYTHING
    weight: float | None = None
    minutes: int | None = None
    password: str | None = None
    open_book: bool = False


def settings_of(assignment: Assignment) -> AssignmentSettings:
    names = (field.name for field in fields(AssignmentSettings))
    return AssignmentSettings(**{name: getattr(assignment, name) for name in names})


def moment_in(written: datetime, zone: ZoneInfo, label: str) -> datetime:
    """In UTC. A time that occurs twice, as the clocks go back, means the second."""
    if not 2000 <= written.year < 2200:
        raise InputError(f"check the year of the {label}")
    written = written.replace(second=0, microsecond=0)
    if written.tzinfo:
        return written.astimezone(UTC)
    moment = written.replace(tzinfo=zone, fold=1).astimezone(UTC)
    if moment.astimezone(zone).replace(tzinfo=None) != written:
        raise InputError(f"the clocks in {zone.key} skip {written:%H:%M} on that day")
    return moment


def own_settings(assignment: Assignment) -> list[str]:
    """Their names. A set has no attempts of its own, and a part no dates."""
    names = [field.name for field in fields(AssignmentSettings)]
    if assignment.is_set:
        return [name for name in names if name not in OF_AN_EXERCISE]
    if assignment.parent_id:
        return [name for name in names if name in ("title", *OF_AN_EXERCISE)]
    return names


def _changed(assignment: Assignment, new: AssignmentSettings) -> dict[str, object]:
    names = own_settings(assignment)
    return {n: getattr(new, n) for n in names if getattr(new, n) != getattr(assignment, n)}


def changes_in_words(
    assignment: Assignment, new: AssignmentSettings, only: Collection[str] = ()
) -> str:
    zone = ZoneInfo(assignment.course.time_zone)
    changed = {n: v for n, v in _changed(assignment, new).items() if not only or n in only}
    return "; ".join(
        change_in_words(n, getattr(assignment, n), v, zone) for n, v in changed.items()
    )


def moving_no_score(assignment: Assignment, new: AssignmentSettings) -> AssignmentSettings:
    return replace(new, **{name: getattr(assignment, name) for name in MOVE_SCORES})


def scores_moved_by(session: Session, assignment: Assignment, new: AssignmentSettings) -> int:
    """How many students' scores these settings would move. Hold the assignment's lock."""
    tried = {n: value for n, value in _changed(assignment, new).items() if n in MOVE_SCORES}
    if not tried:
        return 0
    graded = locked_parts(session, assignment) or [assignment]
    people = session.scalars(graded_people(assignment.course_id)).all()

    def scores_with(values: dict[str, object]) -> set[tuple[int, int, float | None]]:
        for name, value in values.items():
            setattr(assignment, name, value)
        found = standings_in(session, graded, people)
        return {(p, id_, each.score) for id_, own in found.items() for p, each in own.items()}

    current = {name: getattr(assignment, name) for name in tried}
    return len({person_id for person_id, *_ in scores_with(tried) - scores_with(current)})


def fingerprint(assignment: Assignment) -> str:
    values = [getattr(assignment, field.name) for field in fields(AssignmentSettings)]
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]


def require_order(
    opens_at: datetime | None, due_at: datetime | None, closes_at: datetime | None
) -> None:
    moments = {"open": opens_at, "be due": due_at, "close": closes_at}
    for (first, a), (then, b) in pairwise((k, v) for k, v in moments.items() if v):
        if b < a:
            raise InputError(f"it cannot {then} before it is to {first}")


def configure(
    session: Session,
    assignment: Assignment,
    new: AssignmentSettings,
    actor_id: int | None,
    seen: str = "",
) -> None:
    """`seen` is the fingerprint of what was edited, so that an old tab cannot release an exam."""
    assignment = locked(session, assignment)
    require_order(new.opens_at, new.due_at, new.closes_at)
    if new.password and not new.minutes:
        raise InputError("a room password needs a time limit")
    if new.late_penalty and not (new.due_at or assignment.by_link):  # a link may bring one
        raise InputError("a late penalty needs a due time")
    changed = _changed(assignment, new)
    if changed.get("published"):
        proofs.require_for_publishing(session, assignment)
    if not changed:
        return
    if seen and seen != fingerprint(assignment):
        raise InputError(
            "nothing was saved, because these settings have changed since you opened this page: "
            "open Settings again"
        )
    what = changes_in_words(assignment, new)
    what = what[0].upper() + what[1:]
    movable = None if changed.keys() & MOVE_SCORES else ()
    with watching(session, assignment, actor_id, what, movable=movable):
        for name, value in changed.items():
            setattr(assignment, name, value)


def change_in_words(name: str, old: object, new: object, zone: ZoneInfo) -> str:
    def shown(value: object) -> str:
        if isinstance(value, datetime):
            return f"{value.astimezone(zone):%Y-%m-%d %H:%M}"
        if name == "weight" and value is not None:
            return f"{value:g}"
        if name == "minutes" and value is not None:
            return f"{value} minutes"
        if name == "late_penalty":
            return f"{value:g}% a day"
        return "none" if value is None else str(value)

    if name == "published":
        return "published" if new else "hidden from students"
    if name == "held":
        return audit.HELD_BACK if new else audit.RELEASED
    if name == "password":
        return "a new room password" if new else "no room password"
    if name == "open_book":
        return "open book" if new else "closed book"
    labels = {"policy": "attempt that counts", "minutes": "time limit"}
    label = labels.get(name, name.removesuffix("_at").replace("_", " "))
    return f"{label}: {shown(old)} → {shown(new)}"


def configure_course(
    session: Session, course: Course, title: str, zone: ZoneInfo, actor_id: int | None
) -> None:
    """Deadlines keep their moments. Where a day ends may move, and a grade with it."""
    lock_roster(session, course.id)
    course = session.get_one(Course, course.id)
    if title != course.title:
        audit.record(session, course, actor_id, f"Title: {course.title} → {title}")
    course.title, old = title, course.time_zone
    if zone.key == old:
        return
    what = f"Time zone: {old} → {zone.key}"
    for assignment in owners_in(session, course.id):
        assignment, course.time_zone = locked(session, assignment), old
        movable = _late_across_a_clock_change(session, assignment, ZoneInfo(old), zone)
        with watching(session, assignment, actor_id, what, movable=movable):
            course.time_zone = zone.key
    course.time_zone = zone.key


def _late_across_a_clock_change(
    session: Session, assignment: Assignment, old: ZoneInfo, new: ZoneInfo
) -> set[int]:
    """The only students whose penalty another time zone can change.

    Days late are as long in both zones, until one of them sets its clocks.
    """
    own = select(Assignment.id).where(OWNER_ID == assignment.id)  # noqa: SIM300
    sent = select(Submission.person_id).where(Submission.assignment_id.in_(own))
    last = session.scalar(sent.with_only_columns(func.max(Submission.received_at)))
    earliest = (
        session.scalar(select(func.min(table.due_at)).filter_by(assignment_id=assignment.id))
        for table in (OwnDates, SectionDates)
    )
    due_times = list(filter(None, [assignment.due_at, *earliest]))
    if not (assignment.late_penalty and due_times and last):
        return set()

    def offsets(moment: datetime) -> list[timedelta | None]:
        return [moment.astimezone(zone).utcoffset() for zone in (old, new)]

    day = min(due_times) - _DAY
    while day <= last + _DAY:
        if offsets(day) != offsets(day + _DAY):
            return set(session.scalars(sent.where(Submission.received_at >= day - _DAY)))
        day += _DAY
    return set()
