"""Puts a Dodona exercise's solution, tests and descriptions together."""

import json
import re
from collections.abc import Mapping
from pathlib import PurePosixPath

from grader.errors import ExerciseError, InputError
from grader.exercises.building import build_suite
from grader.exercises.exercise import Exercise, exercise_from
from grader.exercises.literals import quoted
from grader.exercises.manifest import FILE
from grader.exercises.rules import PROGRAM
from grader.judging.judge import Judge
from grader.judging.source import text_of_file
from grader.language import Language
from grader.sandbox.launcher import Sandbox
from grader.scaffolding.dodona.descriptions import as_statement
from grader.scaffolding.dodona.evaluation import MODULE, Evaluation, ProgramRun, tests_file
from grader.scaffolding.dodona.python_judge import read_pair
from grader.scaffolding.dodona.tested import read_suite
from grader.scaffolding.from_pairs import agrees, printed_by
from grader.scaffolding.from_tests import failing_tests, from_tests
from grader.scaffolding.parts import Part, cases_file, family, heading, manifest_file
from grader.scaffolding.scaffold import Scaffold, parsed
from grader.text import count, numbered

_TESTS = "test_evaluation.py"
_NAMED = 3


def from_dodona(sandbox: Sandbox, title: str, files: Mapping[str, bytes]) -> Scaffold:
    """`files` are all that the folder holds, by path."""
    folder = _DodonaFolder(files)
    titles = folder.titles() or {"en": title}
    solutions, evaluation = folder.solutions(), folder.evaluation()
    data = folder.take("workdir/.*")
    data = {name.removeprefix("workdir/"): content for name, content in data.items()}
    failures = []
    # The tests are in one language, and only the solution in that language passes them.
    for language, source in solutions.items():
        parsed(source, "its solution")
        try:
            made = _graded(sandbox, source, evaluation, data)
        except (ExerciseError, InputError) as error:
            failures.append(error)
            continue
        others = {other: text for other, text in solutions.items() if other != language}
        _add_names(made, evaluation)
        _add_languages(sandbox, made, folder, titles, others, evaluation.translated)
        made.gaps += dict.fromkeys(evaluation.gaps)
        made.left_out += [*dict.fromkeys(evaluation.left_out), *folder.unused()]
        return made
    raise failures[0]


class _DodonaFolder:
    """Keeps track of what has been used, so that the rest can be named."""

    def __init__(self, files: Mapping[str, bytes]) -> None:
        self._left = dict(sorted(files.items()))
        try:
            self._config = json.loads(self.texts(r"config\.json")["config.json"])
            self._is_reading = self._config.get("type") == "content"
        except (KeyError, ValueError, AttributeError, RecursionError):
            raise InputError("a Dodona exercise's folder has a config.json, in JSON") from None

    def take(self, pattern: str) -> dict[str, bytes]:
        names = [name for name in self._left if re.fullmatch(pattern, name)]
        return {name: self._left.pop(name) for name in names}

    def texts(self, pattern: str) -> dict[str, str]:
        return {name: text_of_file(each) or "" for name, each in self.take(pattern).items()}

    def _setting(self, table: str, key: str) -> object:
        own = self._config.get(table)
        return own.get(key) if isinstance(own, dict) else None

    def titles(self) -> dict[str, str]:
        names = self._setting("description", "names")
        items = names.items() if isinstance(names, dict) else ()
        return {key: str(name) for key, name in items if name and key in list(Language)}

    def solutions(self) -> dict[str, str]:
        """By language, which is empty where the name does not tell."""
        found = self.texts(r"solution/solution(\.\w\w)?\.py") or self.texts(r"solution/[^/]*\.py")
        if not found:
            reason = "is a page to read" if self._is_reading else "has no .py file in solution/"
            raise InputError(f"this Dodona folder {reason}, and an exercise needs a solution")
        return {_language_of(name): text for name, text in found.items()}

    def evaluation(self) -> Evaluation:
        found = Evaluation()
        named = self._setting("evaluation", "test_suite") or self._setting(
            "evaluation", "plan_name"
        )
        suites = rf"evaluation/{re.escape(str(named))}" if named else r"evaluation/[^/]*\.ya?ml"
        for name, text in self.texts(suites).items():
            read_suite(PurePosixPath(name).name, text, found)
        pairs = self.texts(r"evaluation/[^/]*\.(in|out)")
        for stem in dict.fromkeys(name.rpartition(".")[0] for name in pairs):
            given, expected = (pairs.get(f"{stem}.{ending}", "") for ending in ("in", "out"))
            read_pair(stem.removeprefix("evaluation/"), given, expected, found)
        if not found.tabs and not found.sessions:
            raise InputError("evaluation/ holds neither files such as 0.in nor a suite in YAML")
        return found

    def unused(self) -> list[str]:
        tops = dict.fromkeys(name.partition("/")[0] for name in self._left)
        groups = ([name for name in self._left if name.partition("/")[0] == top] for top in tops)
        return [f"{_some(names)}: not used" for names in groups]


def _language_of(name: str) -> str:
    return next((each for each in name.split(".")[1:] if each in list(Language)), "")


def _some(names: list[str]) -> str:
    more = f" and {len(names) - _NAMED} more" if names[_NAMED:] else ""
    return "; ".join(names[:_NAMED]) + more


def _graded(sandbox: Sandbox, source: str, found: Evaluation, data: dict[str, bytes]) -> Scaffold:
    runs = sum(len(tab.runs) for tab in found.tabs)
    if runs > len(found.sessions):
        made = _as_program(sandbox, source, found, data)
        others = count(len(found.sessions), "test of calls", "tests of calls")
    else:
        made = _with_tests(sandbox, source, found, data)
        others = count(runs, "run of the whole program", "runs of the whole program")
    if runs and found.sessions:
        made.left_out.append(f"{others}: only one kind of test is carried over")
    return made


def _as_program(
    sandbox: Sandbox, source: str, found: Evaluation, data: dict[str, bytes]
) -> Scaffold:
    runs = dict.fromkeys(run for tab in found.tabs for run in tab.runs)
    cases = family(PROGRAM, "given", "The given inputs.", map(_yielding, runs))
    part = Part(PROGRAM, PROGRAM, dict(found.settings), cases, data=data)
    files = {
        FILE: manifest_file("", [part], source),
        "reference.py": source,
        "cases.py": cases_file([part]),
    }
    made = Scaffold(files, [PROGRAM], data=data)
    exercise = _exercise(made)
    printed = printed_by(sandbox, exercise)
    differing = [
        tab.name
        for tab in found.tabs
        if tab.output is not None
        and not agrees(exercise, tab.output, [printed(*run) for run in tab.runs], by_words=True)
    ]
    if differing and not found.gaps:
        raise InputError(f"the solution does not print the output in evaluation/{_some(differing)}")
    if "tolerance" in found.settings:
        made.guesses.append("the `tolerance`. For numbers above 1 it is relative here")
    return made


def _yielding(run: ProgramRun) -> str:
    if not run.argv:
        return f"yield {run.stdin!r}"
    typed = f"{run.stdin!r}, " if run.stdin else ""
    return f"yield run({typed}argv={list(run.argv)!r})"


def _with_tests(
    sandbox: Sandbox, source: str, found: Evaluation, data: dict[str, bytes]
) -> Scaffold:
    tests, obstacles = {}, dict[str, list[str]]()
    for session in found.sessions:
        if session.obstacle:
            obstacles.setdefault(session.obstacle, []).append(session.place)
        else:
            words = re.findall(r"[A-Za-z0-9]+", re.sub(r"\.in,|.*\.ya?ml,", "", session.place))
            names = numbered("_".join(["test", *words]), "{}_{}")
            tests[next(name for name in names if name not in tests)] = session
    if not tests:
        raise InputError(f"no test in evaluation/ can be carried over: {_some(list(obstacles))}")
    filename = f"{MODULE}.py"
    failing = failing_tests(sandbox, filename, source, {_TESTS: tests_file(tests)}, data)
    if 2 * len(failing) <= len(tests):  # otherwise the tests are not for this solution
        for name in filter(tests.__contains__, failing):
            obstacles.setdefault("the solution does not pass it here", []).append(
                tests.pop(name).place
            )
    given = {_TESTS: tests_file(tests)}
    made = from_tests(sandbox, "", filename, source, given, data, shares_data=True)
    made.left_out += [f"{_some(places)}: {reason}" for reason, places in obstacles.items()]
    return made


def _exercise(made: Scaffold) -> Exercise:
    contents = {name: text.encode() for name, text in made.files.items()}
    return exercise_from(contents, None, made.data.get)


def _add_names(made: Scaffold, found: Evaluation) -> None:
    for name, by_language in found.names.items():
        own = {key: each for key, each in by_language.items() if each.isidentifier()}
        for table in (f"[{heading(group, name)}]\n" for group in ("functions", "classes")):
            setting = f"names = {_inline_table(own)}\n" if own else ""
            made.files[FILE] = made.files[FILE].replace(table, table + setting)


def _inline_table(values: Mapping[str, str]) -> str:
    return f"{{ {', '.join(f'{key} = {quoted(value)}' for key, value in values.items())} }}"


def _add_languages(
    sandbox: Sandbox,
    made: Scaffold,
    folder: _DodonaFolder,
    titles: dict[str, str],
    other_solutions: Mapping[str, str],
    translated: set[str],
) -> None:
    """A statement is carried over only if following it earns full marks."""
    exercise = _exercise(made)
    with Judge(sandbox, exercise, build_suite(sandbox, exercise)) as judge:
        failing = {key for key, text in other_solutions.items() if not judge.passes(text.encode())}
    failing |= translated - other_solutions.keys()
    descriptions = folder.texts(r"description/description\.(en|nl)\.(md|html)")
    if any(_language_of(name) not in failing for name in descriptions):
        made.files.pop("statement.en.md", None)  # which was made from docstrings
    for name, text in descriptions.items():  # Markdown comes last, and so counts
        if (language := _language_of(name)) in failing:
            made.left_out.append(f"{name}: in that language the output or the names are different")
            continue
        title = titles.get(language) or next(iter(titles.values()))
        statement, lost = as_statement(title, text, name.endswith(".html"))
        made.files[f"statement.{language}.md"] = statement
        made.left_out += [f"{name}: {each}" for each in lost]
    for name, text in folder.texts(r"description/boilerplate/boilerplate(\.en|\.nl)?").items():
        if (language := _language_of(name)) not in failing and text.strip():
            made.files[f"starter.{language}.py" if language else "starter.py"] = text
    _, _, rest = made.files[FILE].partition("\n")
    made.files[FILE] = f"title = {_inline_table(titles)}\n{rest}"
