"""Makes a course agree with its folder. This deletes nothing, and moves no score."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from zoneinfo import ZoneInfo

from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.courses import settings
from grader.courses.assignments import (
    Assigned,
    adopt,
    assignment_in,
    assignments_of,
    create_course,
    create_draft,
    find_course,
    has_grades,
    submitters,
)
from grader.courses.local_exercises import LocalExercise, admit
from grader.courses.sets import add_part, find_or_create_set, name_in_set
from grader.courses.settings import AssignmentSettings
from grader.errors import ExerciseError, InputError
from grader.exchange.course_file import COURSE_FILE, CoursePlan, PlannedAssignment
from grader.feedback.catalogue import points as points_of
from grader.regrading import lifecycle
from grader.store.database import Database
from grader.store.locks import lock_roster, locked
from grader.store.models import Assignment, Course, Regrade, Round
from grader.store.sets import parts_of
from grader.text import count, one_line

Folders = Mapping[str, Mapping[str, Path]]  # by assignment, and then by the name in its set


@dataclass
class PushReport:
    changes: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)  # what still differs, and is for a person to do
    unlisted: list[str] = field(default_factory=list)
    regrades: list[Regrade] = field(default_factory=list)


@contextlib.contextmanager
def about(place: str) -> Iterator[None]:
    """With 80 exercises, a refusal must say which it is about."""
    try:
        yield
    except (InputError, ExerciseError) as error:
        raise InputError(f"nothing was changed, because of {place}: {error}") from None


def in_use(database: Database, plan: CoursePlan, folders: Folders) -> dict[Path, set[str | None]]:
    """For each folder, the versions that its assignments have now. Those need no new proof."""
    query = select(Assignment.slug, Round.exercise_hash).join(
        Round, Round.id == Assignment.round_id
    )
    query = query.join(Course, Course.id == Assignment.course_id).where(Course.slug == plan.course)
    with database.reading() as session:
        versions = dict(session.execute(query).all())
    found: dict[Path, set[str | None]] = {}
    for slug, own in folders.items():
        for name, path in own.items():
            place = f"{slug}.{name}" if plan.assignments[slug].exercises else slug
            found.setdefault(path, set()).add(versions.get(place))
    return found


class _DryRunError(Exception):
    """Takes the transaction back."""


def push(
    database: Database,
    plan: CoursePlan,
    folders: Folders,
    prepared: Mapping[Path, LocalExercise],
    accept_problems: bool,
    dry_run: bool,
) -> PushReport:
    """All or nothing."""
    with contextlib.suppress(_DryRunError), database.writing() as session:
        pusher = _Pusher(session, prepared, accept_problems)
        report = pusher.run(plan, folders)
        if dry_run:
            raise _DryRunError
    for regrade in () if dry_run else report.regrades:
        lifecycle.open_jobs(database, regrade)
    return report


class _Pusher:
    def __init__(
        self, session: Session, prepared: Mapping[Path, LocalExercise], accept_problems: bool
    ) -> None:
        self._session, self._prepared, self._accept_problems = session, prepared, accept_problems
        self._report, self._listed = PushReport(), set[int]()

    def run(self, plan: CoursePlan, folders: Folders) -> PushReport:
        course = self._course(plan)
        for slug, planned in plan.assignments.items():
            with about(slug):
                self._assignment(course, slug, planned, folders[slug])
        for each in assignments_of(self._session, course.id):
            if each.id not in self._listed and (each.parent_id or 0) in (0, *self._listed):
                self._report.unlisted.append(each.slug)
        return self._report

    def _course(self, plan: CoursePlan) -> Course:
        session = self._session
        if not (course := find_course(session, plan.course)):
            self._report.changes.append(f"{plan.course}: new course")
            return create_course(
                session, plan.course, plan.title or plan.course, plan.time_zone or "UTC"
            )
        lock_roster(session, course.id)
        title, zone = plan.title or course.title, plan.time_zone or course.time_zone
        everything = assignments_of(session, course.id)
        if zone != course.time_zone and any(has_grades(session, each) for each in everything):
            raise InputError(
                f"nothing was changed: the course has grades and is in {course.time_zone}, so "
                f"change that in its Settings first, or else in {COURSE_FILE}"
            )
        for old, new in ((course.title, title), (course.time_zone, zone)):
            self._report.changes += [f"{course.slug}: {old} → {new}"] if old != new else []
        settings.configure_course(session, course, title, ZoneInfo(zone), None)
        return course

    def _assignment(
        self, course: Course, slug: str, planned: PlannedAssignment, folders: Mapping[str, Path]
    ) -> None:
        session, first = self._session, self._prepared[next(iter(folders.values()))]
        found = assignment_in(session, course.id, slug)
        title_if_new = slug if planned.exercises else _title_of(first)
        title = planned.title or (found.title if found else title_if_new)
        if planned.exercises:
            owner = find_or_create_set(session, course, slug, title)
            self._parts(owner, planned, folders, is_new=not found)
        elif found and (found.is_set or found.parent_id):
            raise InputError("it is a set or a part of one, so list the set's `exercises`")
        else:
            owner = locked(session, found or create_draft(session, course, slug, title))
            self._exercise(owner, first)
        opens_at, due_at, closes_at = planned.moments(ZoneInfo(course.time_zone))
        is_published = owner.published if found else True
        wanted = AssignmentSettings(
            title,
            attempt_limit=planned.attempt_limit,
            policy=planned.policy,
            help_level=planned.help,
            published=is_published if planned.published is None else planned.published,
            held=owner.held if planned.held is None else planned.held,
            opens_at=opens_at,
            due_at=due_at,
            closes_at=closes_at,
            late_penalty=planned.late_penalty,
            weight=owner.weight if planned.weight is None else planned.weight,
        )
        self._configure(owner, wanted, is_new=not found)
        if not found:
            self._report.changes.append(f"{slug}: new, with {', '.join(folders)}")

    def _parts(
        self,
        whole: Assignment,
        planned: PlannedAssignment,
        folders: Mapping[str, Path],
        is_new: bool,
    ) -> None:
        session, listed = self._session, []
        earlier = {name_in_set(part): part for part in parts_of(session, whole)}
        dropped = [
            n for n, part in earlier.items() if n not in folders and has_grades(session, part)
        ]
        for (name, folder), own in zip(folders.items(), planned.exercises, strict=True):
            local, found = self._prepared[folder], earlier.get(name)
            if not found and dropped:
                self._report.left.append(
                    f"{whole.slug}.{name}: not added, as it may be {dropped[0]} renamed, which has "
                    f'grades. If so, write {{ folder = "{own.folder}", name = "{dropped[0]}" }}. '
                    f"If not, keep {dropped[0]} in the file, or delete it on its Settings page"
                )
                continue
            part = found or self._new_part(whole, name, local, is_new)
            with about(part.slug):
                self._exercise(locked(session, part), local)
            wanted = AssignmentSettings(
                own.title or _title_of(local),
                attempt_limit=own.attempt_limit or planned.attempt_limit,
                policy=own.policy or planned.policy,
                help_level=own.help or planned.help,
            )
            self._configure(part, wanted, is_new=not found)
            listed.append(part)
        self._order(whole, listed)

    def _new_part(
        self, whole: Assignment, name: str, local: LocalExercise, in_new_set: bool
    ) -> Assignment:
        if not in_new_set:
            points = count(points_of(local.exercise.manifest.max_score), "point")
            words = f"{whole.slug}.{name}: new, and adds {points} to full marks"
            if scored := submitters(self._session, whole.course_id).get(whole.id):
                words += f", so the percentage falls for {count(scored, 'student')} for now"
            self._report.changes.append(words)
        return add_part(self._session, whole, name, _title_of(local))

    def _order(self, whole: Assignment, listed: list[Assignment]) -> None:
        """The listed take each other's places, and the rest keep theirs."""
        places = sorted(part.position for part in listed)
        if places != [part.position for part in listed]:
            self._report.changes.append(f"{whole.slug}: its exercises are in another order")
        for part, position in zip(listed, places, strict=True):
            part.position = position

    def _exercise(self, assignment: Assignment, local: LocalExercise) -> None:
        version = admit(self._session, assignment, local, self._accept_problems)
        match adopt(self._session, assignment, version):
            case Assigned.REPLACED:
                self._report.changes.append(f"{assignment.slug}: a new version of its exercise")
            case Assigned.IN_USE:
                regrade = lifecycle.start(self._session, assignment, version, None, with_jobs=False)
                self._report.regrades.append(regrade)
                self._report.left.append(
                    f"{assignment.slug}: it has submissions, so its new version is a regrade to "
                    f"preview and apply: grader regrade show {regrade.id} --wait"
                )

    def _configure(self, assignment: Assignment, wanted: AssignmentSettings, is_new: bool) -> None:
        self._listed.add(assignment.id)
        if not is_new and (moved := settings.scores_moved_by(self._session, assignment, wanted)):
            rest = settings.changes_in_words(assignment, wanted, only=settings.MOVE_SCORES)
            self._report.left.append(
                f"{assignment.slug}: this would move {count(moved, 'score')}, so make the change "
                f"on its Settings page: {rest}"
            )
            wanted = settings.moving_no_score(assignment, wanted)
        if not is_new and (words := settings.changes_in_words(assignment, wanted)):
            self._report.changes.append(f"{assignment.slug}: {words}")
        settings.configure(self._session, assignment, wanted, None)


def _title_of(local: LocalExercise) -> str:
    return one_line(local.exercise.title(), 200)
