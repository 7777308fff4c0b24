"""Judges the mutants of a reference, and reports those that the cases miss."""

import ast
import json
import re
from collections.abc import Iterator
from dataclasses import replace

from grader.checking.findings import (
    Finding,
    Outcome,
    advice,
    passed,
)
from grader.checking.mutants import Mutant, mutants
from grader.checking.solution import definitions
from grader.exercises.exercise import Exercise
from grader.exercises.layouts import solution_as_sent
from grader.exercises.suite import Suite
from grader.exercises.ties import differ_only_in_ties
from grader.judging.judge import Judge
from grader.judging.judge_pool import JudgePool
from grader.sandbox.launcher import Sandbox
from grader.sandbox.protocol import Tier
from grader.text import count

_MAX_MUTANTS = 1000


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


def mutant_findings(exercise: Exercise, suite: Suite, tier: Tier, jobs: int) -> Iterator[Finding]:
    listed = exercise.manifest.equivalent
    every = [each for file in exercise.solution_files.values() for each in _of_file(exercise, file)]
    tried = every[:: len(every) // (_MAX_MUTANTS + 1) + 1]
    with Sandbox(tier) as sandbox, JudgePool(sandbox, exercise, suite, jobs) as judges:
        passing = judges.map(
            Judge.passes, (solution_as_sent(exercise, {m.file: m.source}) for m in tried)
        )
        survivors = [mutant for mutant, passes in zip(tried, passing, strict=True) if passes]
    caught = {mutant.name for mutant in tried} - {mutant.name for mutant in survivors}
    for name in listed:
        if name in caught or name not in {mutant.name for mutant in every}:
            why = "a case catches it" if name in caught else "the reference has no such mutant"
            yield advice(f'exercise.toml lists "{name}" as equivalent, but {why}.')
    if not (unexplained := [mutant for mutant in survivors if mutant.name not in listed]):
        text = f"The cases catch {len(caught)} of {count(len(tried), 'mutant')} of the reference"
        if len(tried) < len(every):
            text += f" (a sample of {len(every)})"
        if survivors:
            text += "; the rest are listed as equivalent"
        yield passed(text)
        return
    for mutant in unexplained:
        sides = (("-", mutant.before), ("+", mutant.after))
        diff = tuple(f"{sign} {line}" for sign, text in sides for line in text.split("\n"))
        text = f"{mutant.file}, line {mutant.line}: this mutant passes every case"
        yield Finding(Outcome.FAILED, text, diff)
    entries = (f'{json.dumps(mutant.name, ensure_ascii=False)} = ""' for mutant in unexplained)
    heading = [] if listed else ["[equivalent]"]
    yield Finding(
        Outcome.ADVICE,
        "For each such mutant, add a case that it fails. If no valid input can tell it from the "
        "reference, list it at the end of exercise.toml, with the reason between the quotes:",
        paste=(*heading, *entries),
    )
