"""`grader regrade` and `grader retry`."""

import contextlib
import time
from collections.abc import Callable, Iterator

from rich.text import Text

from grader.cli import machine
from grader.cli.output import out, progress, show_json, show_lines, tell
from grader.courses import adjusting, regrading
from grader.courses.assignments import find_assignment, parse_address
from grader.courses.preview import Change, Preview, preview, preview_json
from grader.courses.queueing import failed_in, open_in
from grader.courses.regrading import MOVING, PREVIEW
from grader.dispatch import Dispatcher
from grader.errors import InputError, ServiceError
from grader.exercises.exercise import load_exercise, locate
from grader.feedback.catalogue import points
from grader.feedback.summary import aligned
from grader.jobs.pool import LocalPool
from grader.language import Language
from grader.settings import read_settings
from grader.store.database import Database
from grader.store.models import Assignment
from grader.store.versions import save_version
from grader.text import count, one_line

_POLL_SECONDS = 0.2
_PATIENCE_SECONDS = 15


class Regrader:
    def __init__(self, as_json: bool, jobs: int | None = None, no_sandbox: bool = False) -> None:
        self._settings = read_settings()
        self._database = Database(self._settings.database_url)
        self._as_json, self._jobs, self._no_sandbox = as_json, jobs, no_sandbox

    def start(self, address: str, name: str | None, wait: bool) -> None:
        with self._database.reading() as session:
            assignment = find_assignment(session, parse_address(address))
        exercise = load_exercise(locate(name)) if name else None
        suite = exercise and machine.suite_of(exercise, self._settings, self._no_sandbox)
        with self._database.writing() as session:
            if exercise and suite:
                save_version(session, exercise, suite)
            id_ = regrading.start(
                session, assignment, exercise.version if exercise else None, None
            ).id
        self._announce(wait)
        self.show(id_, wait)

    def show(self, id_: int, wait: bool = False) -> None:
        if wait:
            self._wait(lambda: self._left(id_))
        with self._database.reading() as session:
            seen = preview(session, regrading.find(session, id_))
        if self._as_json:
            show_json(preview_json(seen, Language.EN))
        else:
            show_lines(_lines(seen))

    def apply(self, id_: int, never_lower: bool) -> None:
        with self._database.writing() as session:
            regrading.apply(session, regrading.find(session, id_), never_lower, None)
        self._await_move(id_, regrading.APPLIED)

    def undo(self, id_: int) -> None:
        with self._database.writing() as session:
            regrading.undo(session, regrading.find(session, id_), None)
        self._await_move(id_, regrading.UNDONE)

    def cancel(self, id_: int) -> None:
        with self._database.writing() as session:
            regrading.cancel(session, regrading.find(session, id_), None)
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
            regrading.advance_all(self._database)
            with self._database.reading() as session:
                moving = regrading.find(session, id_).state in MOVING
            return max(1, self._left(id_)) if moving else 0

        self._announce(True)
        self._wait(left)
        with self._database.reading() as session:
            if (regrade := regrading.find(session, id_)).state != wanted:
                raise InputError(regrade.refusal or f"regrade {id_} is {regrade.state}")
        self.show(id_)

    def _left(self, id_: int) -> int:
        with self._database.reading() as session:
            regrade = regrading.find(session, id_)
            current = session.get_one(Assignment, regrade.assignment_id).round_id
            return open_in(session, current, regrade.round_id, regrade.replaced_round_id)

    def _announce(self, waiting: bool) -> None:
        with Dispatcher(self._settings.broker_url) as dispatcher:
            if not dispatcher.announce():
                tell(f"The broker at {dispatcher.place} does not answer. Work waits for it.")
        if not (waiting or self._settings.broker_url):
            tell(
                "No broker is set, so grading waits for `grader worker` or `serve`, or for --wait."
            )

    def _wait(self, left: Callable[[], int]) -> None:
        if not (remaining := left()):
            return
        with contextlib.ExitStack() as stack:
            if not self._settings.broker_url:
                tier = machine.sound_tier(self._settings, self._no_sandbox)
                size = min(self._jobs or machine.cores(), remaining)
                stack.enter_context(
                    LocalPool(self._database, tier, size, self._settings.lease_seconds)
                )
            advance = stack.enter_context(progress("Grading", remaining))
            worry_at = time.monotonic() + _PATIENCE_SECONDS
            while remaining:
                time.sleep(_POLL_SECONDS if remaining < 100 else 5 * _POLL_SECONDS)
                before = remaining
                with contextlib.suppress(ServiceError):  # workers outlast a restart, and so do we
                    remaining = left()
                for _ in range(before - remaining):
                    advance()
                    worry_at = time.monotonic() + _PATIENCE_SECONDS
                if time.monotonic() > worry_at:
                    tell(
                        "Still waiting: are the workers and the broker up? It goes on if you stop."
                    )
                    worry_at = float("inf")


def _lines(seen: Preview) -> Iterator[Text]:
    regrade, so_far = seen.regrade, seen.progress
    yield Text(f"Regrade {regrade.id}: {regrade.state}", "bold")
    if regrade.state is regrading.CANCELLED:
        return
    left = f", about {so_far.seconds_left:,} s left" if so_far.seconds_left else ""
    yield Text(f"{so_far.done:,} of {count(so_far.total, 'distinct file')} judged{left}.")
    if len(set(seen.max_scores)) > 1:
        yield Text("Full marks go from {:g} to {:g}.".format(*seen.max_scores), "yellow")
    if above := [one_line(member.student) for member in seen.above_full_marks]:
        yield Text(f"Overridden with more than full marks: {', '.join(above)}.", "yellow")
    if seen.warning:
        yield Text(seen.warning, "yellow")
    same = seen.statuses.total() - len(seen.changes)
    waiting = f", {seen.waiting:,} not compared yet" * bool(seen.waiting)
    yield Text(f"{seen.ups:,} up, {seen.downs:,} down, {same:,} unchanged{waiting}.")
    if regrade.state is regrading.UNDONE:
        yield Text("That is what it did, and has been taken back.")
    if seen.changes or seen.shielded:
        yield Text()
        heading = [(word, "bold") for word in ("student", "before", "after", "why")]
        yield from aligned(
            [heading, *(row for c in seen.changes + seen.shielded for row in _rows(c))]
        )
    if seen.statuses:
        yield Text()
        heading = [(word, "bold") for word in ("status before", "after", "students")]
        rows = ([(a, ""), (b, ""), (f"{n:,}", "")] for (a, b), n in sorted(seen.statuses.items()))
        yield from aligned([heading, *rows])
    for each in seen.errors:
        yield Text(one_line(f"{each.student}'s submission {each.submission}: {each.error}"), "red")
    if regrade.state is PREVIEW:
        yield Text(f"\nNo grade has changed. To change them: grader regrade apply {regrade.id}")
    elif regrade.state is regrading.APPLIED:
        yield Text(f"\nTo take this back: grader regrade undo {regrade.id}")


def _rows(change: Change) -> Iterator[list[tuple[str, str]]]:
    reasons = []
    if change.before.score == change.after.score:
        reasons.append("overridden, so it stays" if change.after.override else "not lowered")
    for each in change.functions:
        statuses = (
            verdict.status if verdict else "absent" for verdict in (each.before, each.after)
        )
        reason = f"{each.name}: {' → '.join(statuses)} ({each.gain:+g})"
        reason += f"; {each.worth}" * bool(each.worth)
        if case := each.case:
            outcome = f"gives {case.got or 'no answer'}, not {case.expected}"
            reason += f"; {case.call} " + ("failed" if each.gain > 0 else outcome)
        reasons.append(one_line(reason, 300))
    reasons += ["another attempt now counts"] * change.other_attempt
    scores = (
        "–" if s.score is None else str(points(s.score)) for s in (change.before, change.after)
    )
    style = "green" if change.gain > 0 else "red" if change.gain else ""
    first = [(change.member.student, ""), (next(scores), ""), (next(scores), style)]
    for index, reason in enumerate(reasons or [""]):
        yield [*([("", "")] * 3 if index else first), (reason, "")]
