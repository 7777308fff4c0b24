"""`grader run` and `grader watch`."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from rich.text import Text

from grader.cli import machine
from grader.cli.files import Files
from grader.cli.output import out, show_json, show_lines
from grader.diagnosis.results import Help
from grader.diagnosis.trying import run_examples, run_own
from grader.diagnosis.watching import can_be_watched, watch
from grader.errors import InputError
from grader.exercises.cache import cached_suite
from grader.exercises.exercise import load_exercise, locate
from grader.feedback.help import help_json, help_lines
from grader.feedback.terminal import Report
from grader.judging.judge import Judge
from grader.judging.verdict import Message
from grader.language import Language
from grader.sandbox.launcher import Sandbox
from grader.settings import read_settings
from grader.text import read_text


@contextlib.contextmanager
def _judging(name: str, path: str, no_sandbox: bool) -> Iterator[tuple[Judge, bytes]]:
    exercise, settings = load_exercise(locate(name)), read_settings()
    files = Files([path], listed=exercise.manifest.submission)
    if len(files.paths) != 1 or (data := files.read(files.paths[0])) is None:
        raise InputError("name one student's file or project")
    with Sandbox(machine.tier(settings, no_sandbox)) as sandbox:
        suite = cached_suite(sandbox, exercise, settings.cache_dir)
        with Judge(sandbox, exercise, suite) as judge:
            yield judge, data


def run(name: str, path: str, call: str, stdin: Path | None, no_sandbox: bool) -> Help:
    if (typed := read_text(stdin.read_bytes()) if stdin else "") is None:
        raise InputError(f"{stdin} is not text")
    with _judging(name, path, no_sandbox) as (judge, data):
        return run_own(judge, data, call, typed) if call or stdin else run_examples(judge, data)


def watch_failure(name: str, path: str, function: str, no_sandbox: bool) -> Help:
    with _judging(name, path, no_sandbox) as (judge, data):
        functions = judge.judge(data).functions
        named = [each for each in functions if function in ("", each.name, each.written)]
        if functions and not named:
            raise InputError(f"the exercise has no {function}: it grades {', '.join(judge.tasks)}")
        if not (wanted := list(filter(can_be_watched, named))):
            return Help(notes=(Message("nothing_to_watch"),))
        return watch(judge, data, wanted[0].name)


def show(found: Help, as_json: bool, language: Language) -> None:
    if as_json:
        show_json(help_json(found, language))
    else:
        show_lines(list(help_lines(found, Report(out, language), language)) or [Text()])
