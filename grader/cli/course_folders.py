"""`grader push`, `grader pull` and `grader copy`."""

import re
from pathlib import Path

from sqlalchemy.orm import Session

from grader.cli.options import ALL_WELL, NOT_ALL
from grader.cli.output import out, progress, tell
from grader.cli.proving import prepare_exercise
from grader.cli.remote_course import RemoteCourse
from grader.courses.assignments import find_course, parse_slug
from grader.courses.copying import copy_course
from grader.courses.local_exercises import LocalExercise
from grader.dispatch import Dispatcher
from grader.errors import InputError, NotFoundError
from grader.exchange import first_course, pulling, pushing
from grader.exchange.course_file import (
    COURSE_FILE,
    CoursePlan,
    folders_of,
    parse_plan,
    read_course_file,
)
from grader.settings import read_settings
from grader.store.database import Database
from grader.store.models import Course
from grader.text import count, one_line


def push(
    folder: Path, dry_run: bool, accept_problems: bool, no_sandbox: bool, server: str, course: str
) -> int:
    if str(folder) == first_course.NAME and not folder.exists():
        folder = first_course.first_course_folder()
    folder = folder.parent if folder.name == COURSE_FILE else folder
    text = read_course_file(folder)
    if course:
        text = re.sub(r"(?m)^ *course *=.*", f'course = "{parse_slug(course)}"', text, count=1)
    plan, folders = parse_plan(text), {}
    for slug, planned in plan.assignments.items():
        with pushing.about(slug):
            folders[slug] = folders_of(planned, folder)
    if server:
        remote = RemoteCourse(server, plan.course)
        # First dry, so that a folder which would be refused leaves no drafts behind.
        report = remote.push(text, folders, True, accept_problems)
        if not dry_run:
            remote.have_checked(_by_place(plan, folders))
            report = remote.push(text, folders, False, accept_problems)
    else:
        report = _push_here(plan, folders, dry_run, accept_problems, no_sandbox)
    _show(report, plan.course, dry_run)
    return NOT_ALL if report.left else ALL_WELL


def _by_place(plan: CoursePlan, folders: pushing.Folders) -> dict[tuple[str, str], Path]:
    return {
        (slug, name if plan.assignments[slug].exercises else ""): path
        for slug, own in folders.items()
        for name, path in own.items()
    }


def _push_here(
    plan: CoursePlan,
    folders: pushing.Folders,
    dry_run: bool,
    accept_problems: bool,
    no_sandbox: bool,
) -> pushing.PushReport:
    settings, prepared = read_settings(), dict[Path, LocalExercise]()
    with Database(settings.database_url) as database:
        in_use = pushing.in_use(database, plan, folders)
        with progress("Checking exercises", len(in_use)) as advance:
            for path, versions in in_use.items():
                with pushing.about(str(path)):
                    prepared[path] = prepare_exercise(str(path), settings, no_sandbox, versions)
                advance()
        exercises = {
            s: {name: prepared[path] for name, path in own.items()} for s, own in folders.items()
        }
        report = pushing.push(database, plan, exercises, accept_problems, dry_run)
    if report.regrades and not dry_run:
        with Dispatcher(settings.broker_url) as dispatcher:
            dispatcher.announce()
    return report


def _show(report: pushing.PushReport, course: str, dry_run: bool) -> None:
    for mark, lines in (("+", report.changes), ("!", report.left)):
        for line in lines:
            out.print(f"{mark} {one_line(line, 2000)}", soft_wrap=True)
    if report.unlisted:
        out.print(f"Not in {COURSE_FILE}, and left as they are: {', '.join(report.unlisted)}")
    if dry_run:
        out.print("This was a dry run, so nothing has changed.")
    elif report.left:
        out.print(f"{count(len(report.left), 'change')}, marked with !, left for you to decide.")
    else:
        out.print(f"{course} agrees with its folder{'' if report.changes else ' already'}.")


def _course(session: Session, slug: str) -> Course:
    if not (course := find_course(session, slug)):
        raise NotFoundError(f"there is no course {slug}")
    return course


def pull(slug: str, folder: Path, server: str) -> None:
    if folder.exists() and any(not each.name.startswith(".") for each in folder.iterdir()):
        raise InputError(
            f"{folder} is not empty: name a new folder, so that nothing is overwritten"
        )
    if server:
        files, remarks = RemoteCourse(server, slug).pull()
    else:
        with Database(read_settings().database_url) as database, database.reading() as session:
            files, remarks = pulling.pull(session, _course(session, slug))
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    for remark in remarks:
        tell(remark)
    out.print(f"Wrote {count(len(files), 'file')} to {folder}.")


def copy(slug: str, new_slug: str, weeks: int, title: str) -> None:
    with Database(read_settings().database_url) as database, database.writing() as session:
        original = _course(session, slug)
        title = one_line(title, 200) or original.title
        course = copy_course(session, original, parse_slug(new_slug), title, weeks, None)
    out.print(f"Created {course.slug}, with its dates {count(weeks, 'week')} later and no people.")
