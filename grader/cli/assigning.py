"""`grader assign`."""

from grader.cli.output import out
from grader.cli.proving import prepare_exercise
from grader.courses.assignments import Assigned, parse_address
from grader.courses.local_exercises import assign_local
from grader.feedback.catalogue import points
from grader.settings import read_settings
from grader.store.database import Database
from grader.text import count, one_line

_WORDS = {
    Assigned.CREATED: "Created {}",
    Assigned.UNCHANGED: "{} exists already, with this exercise",
    Assigned.REPLACED: "{} had no submissions, and has a new exercise",
}


def assign(assignment: str, name: str, no_sandbox: bool, accept_problems: bool = False) -> None:
    settings, address = read_settings(), parse_address(assignment)
    local = prepare_exercise(name, settings, no_sandbox)
    with Database(settings.database_url) as database:
        done = assign_local(database, address, local, accept_problems)
    exercise, suite = local.exercise, local.suite
    cases = sum(len(each.visible) + len(each.hidden) for each in suite.functions.values())
    facts = f"{count(points(exercise.manifest.max_score), 'point')}, {count(cases, 'case')}"
    if tests := sum(len(each.tests) for each in suite.functions.values()):
        facts += f", {count(tests, 'test')}"
    out.print(f"{_WORDS[done].format(address)}: {one_line(exercise.title())} ({facts}).")
    out.print(one_line(f"It is stored in {database.place}"), style="dim")
    if local.found is not None:
        out.print("It was checked without mutants: `grader check` tries those too.", style="dim")
