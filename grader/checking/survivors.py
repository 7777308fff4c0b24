"""Judges the mutants of a reference, and reports those that the cases miss."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from grader.checking.case_writing import family_for
from grader.checking.findings import (
    Finding,
    Outcome,
    advice,
    passed,
)
from grader.checking.mutants import Mutant, mutants
from grader.checking.solution import definitions
from grader.checking.telling_apart import MutantSearch, TellingInput, Warrant
from grader.exercises.exercise import Exercise
from grader.exercises.layouts import solution_as_sent
from grader.exercises.literals import quoted
from grader.exercises.manifest import FILE, line_of_key
from grader.exercises.script_display import show_case
from grader.exercises.suite import Suite
from grader.exercises.ties import differ_only_in_ties
from grader.judging.judge import Judge
from grader.judging.judge_pool import JudgePool
from grader.sandbox.launcher import Sandbox
from grader.sandbox.values import decode
from grader.text import count, one_line

_MAX_MUTANTS = 1000
_MAX_SEARCHES = 40
_WARRANTS = {
    Warrant.DRAWN: "a new draw of your generators",
    Warrant.DRAWN_HIDDEN: "a new draw of a hidden family",
    Warrant.VALID: "which your @valid allows",
}


def _of_file(exercise: Exercise, file: str) -> list[Mutant]:
    manifest, source = exercise.manifest, exercise.files[file]
    is_first = file == "reference.py"
    others = (exercise.files[each] for each in exercise.solution_files.values() if each != file)
    mentioned = set(re.findall(r"\w+", "\n".join(others))) & definitions(ast.parse(source)).keys()
    roots = [*map(manifest.target, manifest.functions), *mentioned]
    found = mutants(source, roots, is_first and manifest.program is not None)
    if any(rules.skip_ties for rules in manifest.functions.values()):
        found = [each for each in found if not differ_only_in_ties(source, each.source)]
    if is_first:
        return found
    return [replace(each, file=file, name=f"{file}, {each.name}") for each in found]


def every_mutant(exercise: Exercise) -> list[Mutant]:
    return [each for file in exercise.solution_files.values() for each in _of_file(exercise, file)]


def mutant_findings(
    exercise: Exercise, suite: Suite, sandbox: Sandbox, jobs: int, only: str = ""
) -> Iterator[Finding]:
    """`only` names the one mutant to try."""
    listed, every = exercise.manifest.equivalent, every_mutant(exercise)
    tried = every[:: len(every) // (_MAX_MUTANTS + 1) + 1]
    if only:
        tried = [mutant for mutant in every if mutant.name == only]
    with JudgePool(sandbox, exercise, suite, jobs) as judges:
        passing = judges.map(
            Judge.passes, (solution_as_sent(exercise, {m.file: m.source}) for m in tried)
        )
        survivors = [mutant for mutant, passes in zip(tried, passing, strict=True) if passes]
    caught = {mutant.name for mutant in tried} - {mutant.name for mutant in survivors}
    for name in listed:
        if name in caught or name not in {mutant.name for mutant in every}:
            why = "a case catches it" if name in caught else "the reference has no such mutant"
            stale = advice(f'exercise.toml lists "{name}" as equivalent, but {why}.')
            yield replace(stale, line=_line_of_entry(name, exercise.files[FILE]))
    if not (unexplained := [mutant for mutant in survivors if mutant.name not in listed]):
        text = f"The cases catch {len(caught)} of {count(len(tried), 'mutant')} of the reference"
        if len(tried) < len(every):
            text += f" (a sample of {len(every)})"
        if survivors:
            text += "; the rest are listed as equivalent"
        yield passed(text)
        return
    with Judge(sandbox, exercise, suite) as judge, MutantSearch(exercise, judge) as search:
        found = [_searched(m, search.find(m), suite) for m in unexplained[:_MAX_SEARCHES]]
    unsought = f". Inputs are sought only for the first {_MAX_SEARCHES}."
    found += [_survivor(mutant, unsought) for mutant in unexplained[_MAX_SEARCHES:]]
    yield from found
    if not (in_doubt := [each.mutant for each in found if not each.case]):
        return
    entries = (f'{quoted(name)} = ""' for name in in_doubt)
    heading = [] if listed else ["[equivalent]"]
    yield Finding(
        Outcome.ADVICE,
        "Where no case is offered, add one that the mutant fails. If no valid input can tell it "
        "from the reference, list it at the end of exercise.toml, with the reason between the "
        "quotes:",
        paste=(*heading, *entries),
    )


def _line_of_entry(name: str, manifest: str) -> int:
    spellings = (quoted(name), f"'{name}'")
    lines = enumerate(manifest.split("\n"), 1)
    own = (number for number, line in lines if line.lstrip().startswith(spellings))
    return next(own, line_of_key(["equivalent"], manifest))


def _survivor(mutant: Mutant, remark: str) -> Finding:
    sides = (("-", mutant.before), ("+", mutant.after))
    return Finding(
        Outcome.FAILED,
        f"{mutant.file}, line {mutant.line}: this mutant passes every case{remark}",
        tuple(f"{sign} {line}" for sign, text in sides for line in text.split("\n")),
        file=mutant.file,
        line=mutant.line,
        mutant=mutant.name,
    )


def _searched(mutant: Mutant, found: TellingInput | None, suite: Suite) -> Finding:
    if not found:
        had_cases = any(each.has_cases for each in suite.functions.values())
        remark = ", and no other input was found on which it fails" if had_cases else ""
        return replace(_survivor(mutant, remark), seems_harmless=had_cases)
    task, arguments, warrant = found
    shown = one_line(show_case(task.manifest.target(task.name), decode(arguments)), 300)
    case = family_for(task.name, task.rules.kind, arguments, warrant is Warrant.DRAWN_HIDDEN)
    if warrant is Warrant.NONE:
        doubt = "That may be outside your statement: a @valid test would tell."
        survivor = _survivor(mutant, f", but fails on {shown}. {doubt}")
        return replace(survivor, doubtful_case=case, failing_input=shown)
    survivor = _survivor(mutant, f", but fails on {shown}, {_WARRANTS[warrant]}")
    return replace(survivor, case=case, failing_input=shown)
