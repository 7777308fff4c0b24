"""Makes a course agree with its folder. This deletes nothing, and moves no score."""

import contextlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Annotated, Self
from zoneinfo import ZoneInfo

from pydantic import Field
from sqlalchemy import select
from sqlalchemy.orm import Session

from grader.courses import section_dates, settings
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
    would_adopt,
)
from grader.courses.local_exercises import LocalExercise, admit
from grader.courses.section_dates import Dates
from grader.courses.sets import add_part, find_or_create_set, name_in_set
from grader.courses.settings import AssignmentSettings
from grader.courses.staging import staged
from grader.errors import ExerciseError, InputError
from grader.exchange.course_file import COURSE_FILE, CoursePlan, PlannedAssignment
from grader.exercises.exercise import Exercise
from grader.feedback.catalogue import points as points_of
from grader.people.sections import find_or_add, section_key, sections_of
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


@dataclass(frozen=True)
class ExerciseOutline:
    """As much of an exercise as a dry run needs."""

    version: Annotated[str, Field(pattern="^[0-9a-f]{1,64}$")]
    title: str
    max_score: Annotated[float, Field(ge=0, le=1e9)]

    @classmethod
    def of(cls, exercise: Exercise) -> Self:
        return cls(exercise.version, exercise.title(), exercise.manifest.max_score)


Offered = LocalExercise | ExerciseOutline
Exercises = Mapping[str, Mapping[str, Offered]]  # as `Folders` are


class _DryRunError(Exception):
    """Takes the transaction back."""


def push(
    database: Database,
    plan: CoursePlan,
    exercises: Exercises,
    accept_problems: bool,
    dry_run: bool,
    actor_id: int | None = None,
) -> PushReport:
    """All or nothing. Only a dry run takes outlines."""
    with contextlib.suppress(_DryRunError), database.writing() as session:
        report = _Pusher(session, accept_problems, actor_id).run(plan, exercises)
        if dry_run:
            raise _DryRunError
    for regrade in () if dry_run else report.regrades:
        lifecycle.open_jobs(database, regrade)
    return report


def push_staged(
    database: Database,
    plan: CoursePlan,
    outlines: Mapping[str, Mapping[str, ExerciseOutline]],
    accept_problems: bool,
    dry_run: bool,
    actor_id: int | None,
) -> PushReport:
    """With the exercises that workers have built for it."""
    exercises: dict[str, dict[str, Offered]] = {s: dict(outlines[s]) for s in plan.assignments}
    with database.reading() as session:
        course = session.scalars(select(Course).filter_by(slug=plan.course)).one()
        for slug, planned in () if dry_run else plan.assignments.items():
            for name, outline in outlines[slug].items():
                place = f"{slug}.{name}" if planned.exercises else slug
                exercises[slug][name] = staged(session, course, place, outline.version)
    return push(database, plan, exercises, accept_problems, dry_run, actor_id)


class _Pusher:
    def __init__(self, session: Session, accept_problems: bool, actor_id: int | None) -> None:
        self._session, self._accept_problems, self._actor_id = session, accept_problems, actor_id
        self._report, self._listed = PushReport(), set[int]()

    def run(self, plan: CoursePlan, exercises: Exercises) -> PushReport:
        course = self._course(plan)
        for slug, planned in plan.assignments.items():
            with about(slug):
                self._assignment(course, slug, planned, exercises[slug])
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
        settings.configure_course(session, course, title, ZoneInfo(zone), self._actor_id)
        return course

    def _assignment(
        self, course: Course, slug: str, planned: PlannedAssignment, offered: Mapping[str, Offered]
    ) -> None:
        session, first = self._session, next(iter(offered.values()))
        found = assignment_in(session, course.id, slug)
        # One that a push has made for its checks has never had an exercise.
        is_new = not found or not any(each.round_id for each in (found, *parts_of(session, found)))
        title_if_new = slug if planned.exercises else _title_of(first)
        title = planned.title or (found.title if found else title_if_new)
        if planned.exercises:
            owner = find_or_create_set(session, course, slug, title)
            self._parts(owner, planned, offered, is_new)
        elif found and (found.is_set or found.parent_id):
            raise InputError("it is a set or a part of one, so list the set's `exercises`")
        else:
            owner = locked(session, found or create_draft(session, course, slug, title))
            self._exercise(owner, first)
        wanted = _settings_for(owner, planned, title, is_new)
        self._configure(owner, wanted, is_new, is_built=isinstance(first, LocalExercise))
        self._sections(owner, planned, is_new)
        if is_new:
            self._report.changes.append(f"{slug}: new, with {', '.join(offered)}")

    def _sections(self, owner: Assignment, planned: PlannedAssignment, is_new: bool) -> None:
        """A section that the file does not name keeps its times."""
        session, zone = self._session, ZoneInfo(owner.course.time_zone)
        earlier = sections_of(session, owner.course_id) if planned.sections else []
        known = find_or_add(session, owner.course_id, planned.sections) if planned.sections else {}
        new = (section for section in known.values() if section not in earlier)
        self._report.changes += [f"{each.name}: a new section, with nobody in it" for each in new]
        for name, times in planned.sections.items():
            change = owner, known[section_key(name)], Dates(*times.moments(zone))
            if not (words := section_dates.dates_in_words(session, *change)):
                continue
            if moved := section_dates.scores_moved_by_dates(session, *change):
                self._leave(owner, moved, words)
                continue
            section_dates.set_dates(session, *change, self._actor_id)
            self._report.changes += [] if is_new else [f"{owner.slug}: {words}"]

    def _leave(self, assignment: Assignment, moved: int, words: str) -> None:
        self._report.left.append(
            f"{assignment.slug}: this would move {count(moved, 'score')}, so make the change "
            f"on its Settings page: {words}"
        )

    def _parts(
        self,
        whole: Assignment,
        planned: PlannedAssignment,
        offered: Mapping[str, Offered],
        is_new: bool,
    ) -> None:
        session, listed = self._session, []
        earlier = {name_in_set(part): part for part in parts_of(session, whole)}
        dropped = [
            n for n, part in earlier.items() if n not in offered and has_grades(session, part)
        ]
        for (name, exercise), own in zip(offered.items(), planned.exercises, strict=True):
            found = earlier.get(name)
            is_new_part = not (found and found.round_id)
            if is_new_part and dropped:
                self._report.left.append(
                    f"{whole.slug}.{name}: not added, as it may be {dropped[0]} renamed, which has "
                    f'grades. If so, write {{ folder = "{own.folder}", name = "{dropped[0]}" }}. '
                    f"If not, keep {dropped[0]} in the file, or delete it on its Settings page"
                )
                continue
            if is_new_part and not is_new:
                self._tell_of_new_part(whole, name, exercise)
            part = found or add_part(session, whole, name, _title_of(exercise))
            with about(part.slug):
                self._exercise(locked(session, part), exercise)
            wanted = AssignmentSettings(
                own.title or _title_of(exercise),
                attempt_limit=own.attempt_limit or planned.attempt_limit,
                policy=own.policy or planned.policy,
                help_level=own.help or planned.help,
            )
            self._configure(part, wanted, is_new_part)
            listed.append(part)
        self._order(whole, listed)

    def _tell_of_new_part(self, whole: Assignment, name: str, exercise: Offered) -> None:
        points = count(points_of(_outline(exercise).max_score), "point")
        words = f"{whole.slug}.{name}: new, and adds {points} to full marks"
        if scored := submitters(self._session, whole.course_id).get(whole.id):
            words += f", so the percentage falls for {count(scored, 'student')} for now"
        self._report.changes.append(words)

    def _order(self, whole: Assignment, listed: list[Assignment]) -> None:
        """The listed take each other's places, and the rest keep theirs."""
        places = sorted(part.position for part in listed)
        if places != [part.position for part in listed]:
            self._report.changes.append(f"{whole.slug}: its exercises are in another order")
        for part, position in zip(listed, places, strict=True):
            part.position = position

    def _exercise(self, assignment: Assignment, exercise: Offered) -> None:
        session, next_step = self._session, ""
        if isinstance(exercise, ExerciseOutline):
            outcome = would_adopt(session, assignment, exercise.version)
        else:
            version = admit(session, assignment, exercise, self._accept_problems)
            if (outcome := adopt(session, assignment, version)) is Assigned.IN_USE:
                begun = lifecycle.start(
                    session, assignment, version, self._actor_id, with_jobs=False
                )
                self._report.regrades.append(begun)
                next_step = f": grader regrade show {begun.id} --wait"
                if self._actor_id:  # it came by token, from someone who may have no shell here
                    next_step = ", on its Regrade tab"
        if outcome is Assigned.REPLACED:
            self._report.changes.append(f"{assignment.slug}: a new version of its exercise")
        elif outcome is Assigned.IN_USE:
            self._report.left.append(
                f"{assignment.slug}: it has submissions, so its new version is a regrade to "
                f"preview and apply{next_step}"
            )

    def _configure(
        self,
        assignment: Assignment,
        wanted: AssignmentSettings,
        is_new: bool,
        is_built: bool = True,
    ) -> None:
        self._listed.add(assignment.id)
        if not is_new and (moved := settings.scores_moved_by(self._session, assignment, wanted)):
            rest = settings.changes_in_words(assignment, wanted, only=settings.MOVE_SCORES)
            self._leave(assignment, moved, rest)
            wanted = settings.moving_no_score(assignment, wanted)
        if not is_new and (words := settings.changes_in_words(assignment, wanted)):
            self._report.changes.append(f"{assignment.slug}: {words}")
        if not is_built:  # a dry run, whose exercises cannot be published yet
            wanted = replace(wanted, published=assignment.published)
        settings.configure(self._session, assignment, wanted, self._actor_id)


def _settings_for(
    owner: Assignment, planned: PlannedAssignment, title: str, is_new: bool
) -> AssignmentSettings:
    opens_at, due_at, closes_at = planned.moments(ZoneInfo(owner.course.time_zone))
    return AssignmentSettings(
        title,
        attempt_limit=planned.attempt_limit,
        policy=planned.policy,
        help_level=planned.help,
        published=(is_new or owner.published) if planned.published is None else planned.published,
        held=owner.held if planned.held is None else planned.held,
        opens_at=opens_at,
        due_at=due_at,
        closes_at=closes_at,
        late_penalty=planned.late_penalty,
        weight=owner.weight if planned.weight is None else planned.weight,
        minutes=owner.minutes if planned.minutes is None else planned.minutes or None,
        # Invigilators change it during the exam, so the file's is only the first.
        password=None if planned.password == "" else owner.password or planned.password,
        open_book=owner.open_book if planned.open_book is None else planned.open_book,
    )


def _outline(exercise: Offered) -> ExerciseOutline:
    return (
        exercise if isinstance(exercise, ExerciseOutline) else ExerciseOutline.of(exercise.exercise)
    )


def _title_of(exercise: Offered) -> str:
    return one_line(_outline(exercise).title, 200)
