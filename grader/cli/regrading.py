"""`grader regrade` and `grader retry`."""

from collections.abc import Callable

from grader.cli.output import out, show_json, show_lines, tell
from grader.cli.proving import prepare_exercise
from grader.cli.regrade_report import report
from grader.cli.waiting import Waiter
from grader.courses import adjusting
from grader.courses.assignments import find_assignment, parse_address
from grader.courses.local_exercises import admit
from grader.courses.queueing import failed_in, open_in
from grader.dispatch import Dispatcher
from grader.errors import InputError
from grader.exchange.regrade_json import preview_json
from grader.language import Language
from grader.regrading import lifecycle
from grader.regrading.lifecycle import MOVING
from grader.regrading.preview import preview
from grader.settings import read_settings
from grader.store.database import Database
from grader.store.models import Assignment
from grader.text import count


class Regrader:
    def __init__(self, as_json: bool, jobs: int | None = None, no_sandbox: bool = False) -> None:
        self._settings = read_settings()
        self._database = Database(self._settings.database_url)
        self._as_json, self._jobs, self._no_sandbox = as_json, jobs, no_sandbox

    def start(
        self, address: str, name: str | None, wait: bool, accept_problems: bool = False
    ) -> None:
        with self._database.reading() as session:
            assignment = find_assignment(session, parse_address(address))
        local = prepare_exercise(name, self._settings, self._no_sandbox) if name else None
        with self._database.writing() as session:
            version = admit(session, assignment, local, accept_problems) if local else None
            started = lifecycle.start(session, assignment, version, None, with_jobs=False)
        lifecycle.open_jobs(self._database, started)
        self._announce(wait)
        self.show(started.id, wait)

    def show(self, id_: int, wait: bool = False) -> None:
        if wait:
            self._wait(lambda: self._left(id_))
        with self._database.reading() as session:
            seen = preview(session, lifecycle.find(session, id_))
        if self._as_json:
            show_json(preview_json(seen, Language.EN))
        else:
            show_lines(report(seen))

    def apply(self, id_: int, never_lower: bool) -> None:
        lifecycle.prepare(self._database, id_)
        with self._database.writing() as session:
            lifecycle.apply(session, lifecycle.find(session, id_), never_lower, None)
        self._await_move(id_, lifecycle.APPLIED)

    def undo(self, id_: int) -> None:
        lifecycle.prepare(self._database, id_)
        with self._database.writing() as session:
            lifecycle.undo(session, lifecycle.find(session, id_), None)
        self._await_move(id_, lifecycle.UNDONE)

    def cancel(self, id_: int) -> None:
        with self._database.writing() as session:
            lifecycle.cancel(session, lifecycle.find(session, id_), None)
        self.show(id_)

    def retry(self, address: str, wait: bool) -> bool:
        """Whether no grader error is left."""
        with self._database.writing() as session:
            assignment = find_assignment(session, parse_address(address))
            number = adjusting.retry(session, assignment, None)
        out.print(
            f"Trying {count(number, 'file')} again." if number else "No grader error to retry."
        )
        if not number:
            return True
        self._announce(wait)

        def left() -> int:
            with self._database.reading() as session:
                return open_in(session, assignment.round_id)

        if wait:
            self._wait(left)
        with self._database.reading() as session:
            still = failed_in(session, assignment, assignment.round_id)
        for each in still:
            tell(
                f"{each.student}'s submission {each.submission} has no grade, because {each.error}"
            )
        return not still

    def _await_move(self, id_: int, wanted: str) -> None:
        def left() -> int:
            lifecycle.advance_all(self._database)
            with self._database.reading() as session:
                moving = lifecycle.find(session, id_).state in MOVING
            return max(1, self._left(id_)) if moving else 0

        self._announce(True)
        self._wait(left)
        with self._database.reading() as session:
            if (regrade := lifecycle.find(session, id_)).state != wanted:
                raise InputError(regrade.refusal or f"regrade {id_} is {regrade.state}")
        self.show(id_)

    def _left(self, id_: int) -> int:
        with self._database.reading() as session:
            regrade = lifecycle.find(session, id_)
            current = session.get_one(Assignment, regrade.assignment_id).round_id
            return open_in(session, current, regrade.round_id, regrade.replaced_round_id)

    def _announce(self, waiting: bool) -> None:
        with Dispatcher(self._settings.broker_url) as dispatcher:
            if not dispatcher.announce():
                tell(f"The broker at {dispatcher.place} does not answer. Work may start late.")
        if not (waiting or self._settings.broker_url):
            tell(
                "No broker is set, so grading waits for `grader worker` or `serve`, or for --wait."
            )

    def _wait(self, left: Callable[[], int]) -> None:
        if remaining := left():
            waiter = Waiter(self._database, self._settings, self._jobs, self._no_sandbox)
            waiter.until_none_left(left, remaining, remaining)
