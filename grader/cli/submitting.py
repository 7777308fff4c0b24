"""`grader submit`."""

from collections import defaultdict, deque
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from grader.cli.files import Files
from grader.cli.options import ALL_WELL, COULD_NOT
from grader.cli.output import Printer, out, progress, show_json, tell
from grader.cli.waiting import Waiter
from grader.courses import submitting
from grader.courses.assignments import Address, find_assignment, parse_address
from grader.courses.importing import import_archive
from grader.courses.queueing import Priority
from grader.courses.submitting import Receipt
from grader.dispatch import Dispatcher
from grader.errors import InputError
from grader.exchange.class_archives import read_folder, who_is_who
from grader.exchange.refiling import by_roster
from grader.feedback.as_json import Json
from grader.grades.results import JobOutcome, outcomes
from grader.grades.scoring import QUEUED
from grader.people.enrolments import find_member
from grader.people.identifiers import ExternalIdentity, student_key
from grader.people.matching import MatchedBy
from grader.people.register import Register
from grader.projects import asked_as
from grader.settings import read_settings
from grader.store.database import Database
from grader.store.models import Assignment
from grader.store.versions import exercise_of
from grader.text import count

_LOOK_AHEAD = 50
_SHEETS = (".csv", ".xls", ".xlsx")


class Sent(NamedTuple):
    path: str
    student: str
    receipt: Receipt

    @property
    def fields(self) -> Json:
        return {
            "file": self.path,
            "student": self.student,
            "submission": self.receipt.submission_id,
        }


def submit(
    assignment: str,
    paths: list[str],
    student: str | None,
    wait: bool,
    printer: Printer,
    jobs: int | None,
    no_sandbox: bool,
    zip_encoding: str = "",
) -> int:
    settings, address = read_settings(), parse_address(assignment)
    with Dispatcher(settings.broker_url) as dispatcher, Database(settings.database_url) as database:
        with database.reading() as session:
            found = find_assignment(session, address)
            exercise = exercise_of(session, found.round_id)
        as_archive = None
        if exercise and student is None:
            as_archive = partial(
                read_folder,
                exercise=exercise,
                assignment_id=found.id,
                encoding=zip_encoding,
                refile=by_roster(database, found),
            )
        listed = exercise.manifest.submission if exercise else ()
        files = Files(paths, as_archive, zip_encoding, () if student is None else listed)
        for path in [each for each in files.paths if student is None and asked_as(each, listed)]:
            files.refuse(path, "this is part of a project, and nothing says whose: use --student")
            files.paths.remove(path)
        owners = _owners(files, student)
        if owners and student is None:
            owners = _on_the_roster(database, found, files, owners)
        sent = _store(database, dispatcher, address, files, owners)
        for path in files.archives:
            sent += _import(database, dispatcher, address, files, path, student)
        if not sent:
            return COULD_NOT
        queued = len({each.receipt.job_id for each in sent if each.receipt.queued})
        _confirm(sent, address, aside=wait or printer.as_json)
        if not wait:
            if printer.as_json:
                for each in sent:
                    show_json(each.fields | {"status": QUEUED if each.receipt.queued else "judged"})
            if queued and not settings.broker_url:
                tell("No broker is set, so grading waits for `grader worker`, or for --wait.")
            return COULD_NOT if files.troubled else ALL_WELL
        waiting = deque(sent)

        def left() -> int:
            for each, outcome in _take_ended(database, waiting):
                printer.verdict(each.student, outcome.verdict, each.fields)
                if outcome.error:
                    files.refuse(each.path, f"this is stored, but has no grade: {outcome.error}")
            return len(waiting)

        Waiter(database, settings, jobs, no_sandbox).until_none_left(left, len(sent), queued)
    printer.finish("student")
    return COULD_NOT if files.troubled else ALL_WELL


def _owners(files: Files, student: str | None) -> dict[str, str]:
    """Each file's student. Two files with one stem may be two people's, so neither is taken."""
    for path in [each for each in files.paths if each.lower().endswith(_SHEETS)]:
        files.refuse(
            path, "this is a sheet, and no code: to fill it in, use `grader export --into`"
        )
        files.paths.remove(path)
    if student is not None:
        student_key(student)
        return dict.fromkeys(files.paths, student)
    by_student = defaultdict(list)
    names_of = {path: files.folder_names.get(path) or Path(path).stem for path in files.paths}
    if files.folder_names:
        tell("Each file has a folder to itself, so the folders' names are taken for the students.")
    for path in files.paths:
        try:
            by_student[student_key(names_of[path])].append(path)
        except InputError as error:
            files.refuse(path, f"{error}, and this name is none: use --student")
    for key, paths in by_student.items():
        if len(paths) > 1:
            names = ", ".join(paths[:3]) + (", …" if len(paths) > 3 else "")
            advice = "name each file after its student, or submit it with --student"
            files.refuse(names, f"not stored, since {len(paths)} files would be {key}'s: {advice}")
    return {paths[0]: names_of[paths[0]] for paths in by_student.values() if len(paths) == 1}


def _on_the_roster(
    database: Database, assignment: Assignment, files: Files, owners: dict[str, str]
) -> dict[str, str]:
    """A file may bear its student's name in place of their id, as it may in an archive."""
    with database.reading() as session:
        register = Register(session, assignment.course_id)
        matches = register.match_all(ExternalIdentity(name=name) for name in owners.values())
        ids = {name for name in owners.values() if find_member(session, assignment.course_id, name)}
    students, by_name, newcomers = dict(owners), [], []
    for (path, name), match in zip(owners.items(), matches, strict=True):
        if name in ids:
            continue
        if match.line:
            students[path] = match.line.student
            by_name.append((name, match.line))
        elif match.by is MatchedBy.DOUBT:
            files.refuse(path, f"not stored, since {match.reason}: submit it with --student")
            del students[path]
        elif register.lines:  # without a roster, everyone is new
            newcomers.append(name)
    for line in who_is_who(by_name, newcomers):
        tell(line)
    return students


def _store(
    database: Database,
    dispatcher: Dispatcher,
    address: Address,
    files: Files,
    owners: dict[str, str],
) -> list[Sent]:
    priority = Priority.LIVE if len(owners) == 1 else Priority.BULK
    sent, announced = [], True
    with progress("Storing", len(owners)) as advance:
        for path, student in owners.items():
            advance()
            if (content := files.read(path)) is None:
                continue
            try:
                receipt = submitting.submit(
                    database, address, student, files.name_of(path), content, priority
                )
            except InputError as error:
                files.refuse(path, error)
                continue
            sent.append(Sent(path, student, receipt))
            if receipt.queued:
                announced = dispatcher.announce()
    if not announced:
        tell(f"The broker at {dispatcher.place} does not answer. Grading may start late.")
    return sent


def _import(
    database: Database,
    dispatcher: Dispatcher,
    address: Address,
    files: Files,
    path: str,
    student: str | None,
) -> list[Sent]:
    with database.reading() as session:
        assignment = find_assignment(session, address)
        if not (exercise := exercise_of(session, assignment.round_id)):
            raise submitting.RefusedError("not_built")
    refile = by_roster(database, assignment)
    if not (archive := files.archive(path, exercise, assignment.id, student, refile)):
        return []
    done = import_archive(database, assignment, archive.bundles, None)
    dispatcher.announce()
    for line in archive.report(done):
        tell(line)
    return [Sent(f"{path}/{work.path}", who.student, receipt) for who, work, receipt in done.stored]


def _confirm(sent: list[Sent], address: Address, aside: bool) -> None:
    repeats = sum(each.receipt.repeated for each in sent)
    text = f"Stored {count(len(sent) - repeats, 'submission')} in {address}"
    text += f"; {count(repeats, 'file')} had been submitted already." if repeats else "."
    if aside:
        tell(text)
    else:
        out.print(text)


def _take_ended(database: Database, waiting: deque[Sent]) -> Iterator[tuple[Sent, JobOutcome]]:
    """Takes them from the front of `waiting`, so that they are shown in the order of sending."""
    while waiting:
        first = list(islice(waiting, _LOOK_AHEAD))
        ended = outcomes(database, [each.receipt.job_id for each in first])
        for each in first:
            if each.receipt.job_id not in ended:
                return
            yield waiting.popleft(), ended[each.receipt.job_id]
