"""Proves an exercise. Each step says what held, or what is wrong and where."""

import contextlib
import fnmatch
import json
import re
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path

from grader.checking import samples
from grader.checking.findings import (
    MUTANTS_NOT_TRIED,
    REFERENCE_PASSES,
    Finding,
    Outcome,
    advice,
    failed,
    passed,
)
from grader.checking.mutants import mutants
from grader.checking.solution import line_of
from grader.errors import ExerciseError
from grader.exercises.building import build_suite
from grader.exercises.display import show
from grader.exercises.exercise import Exercise, load_exercise
from grader.exercises.host import Host
from grader.exercises.manifest import FILE, line_of_key
from grader.exercises.packing import load_samples
from grader.exercises.suite import Suite
from grader.judging.hints import always_raises, known_mistake
from grader.judging.judge import Judge
from grader.judging.judge_pool import JudgePool
from grader.judging.verdict import Status
from grader.sandbox.launcher import Sandbox
from grader.sandbox.meter import Budget
from grader.sandbox.protocol import Tier
from grader.sandbox.values import Raised, decode, encode
from grader.text import count

_CONSTANTS = 3
_MAX_MUTANTS = 1000
_HEADROOM = 5


def check_exercise(folder: Path, tier: Tier, jobs: int) -> Iterator[Finding]:
    try:
        exercise = load_exercise(folder)
        with Sandbox(tier) as sandbox:
            suite = build_suite(sandbox, exercise)
    except ExerciseError as error:
        yield failed(str(error))
    else:
        yield from prove(exercise, suite, load_samples(folder), tier, jobs)


def prove(
    exercise: Exercise,
    suite: Suite,
    sample_files: Mapping[str, bytes],
    tier: Tier,
    jobs: int,
    try_mutants: bool = True,
) -> Iterator[Finding]:
    if not try_mutants:
        yield MUTANTS_NOT_TRIED
    try:
        with Sandbox(tier) as sandbox, Judge(sandbox, exercise, suite, strict=True) as judge:
            proof = _Proof(exercise, suite, judge)
            yield from proof.cases()
            basis = [*proof.repeatable(), *proof.outcomes(), *proof.reference()]
            yield from basis
            if any(finding.outcome is Outcome.FAILED for finding in basis):
                return  # all that follows would only repeat it
            yield from proof.statements()
            yield from proof.constants()
            yield from proof.starter()
            yield from proof.mistakes()
            yield from proof.samples(sample_files)
        if try_mutants:
            yield from _mutants(exercise, suite, tier, jobs)
    except ExerciseError as error:
        yield failed(str(error))


def _unless(problems: list[Finding], all_well: str) -> list[Finding]:
    return problems or [passed(all_well)]


class _Proof:
    def __init__(self, exercise: Exercise, suite: Suite, judge: Judge) -> None:
        self._exercise = exercise
        self._files = exercise.files
        self._functions = suite.functions
        self._judge = judge

    def _place(self, function: str) -> str:
        return f"reference.py, line {line_of(self._files['reference.py'], function)}"

    def cases(self) -> Iterator[Finding]:
        for name, suite in self._functions.items():
            cases = count(len({*suite.visible.cases, *suite.hidden.cases}), "distinct case")
            families = count(len(suite.families), "family", "families")
            validity = ", all valid" if "valid" in suite.hooks else ""
            yield passed(f"{name} has {cases} in {families}{validity}")
        if plain := [
            n for n, s in self._functions.items() if not {"valid", "shrinker"} & {*s.hooks}
        ]:
            yield advice(
                f"With a @valid test for {', '.join(plain)}, counterexamples would be shrunk. "
                "Without one, students see the smallest case that fails."
            )

    def repeatable(self) -> list[Finding]:
        runs = []
        for _ in range(2):
            with contextlib.closing(Host(self._judge.sandbox, self._exercise)) as host:
                runs.append(host.generate())
        places = dict.fromkeys(a.place for a, b in zip(*runs, strict=False) if a != b)
        advise = "these cases differ from one run to the next. Take all chance from `rng`."
        return _unless(
            [failed(f"{p}: {advise}") for p in places], "The cases are the same each time"
        )

    def outcomes(self) -> Iterator[Finding]:
        for name, suite in self._functions.items():
            cases = (*suite.visible.cases, *suite.hidden.cases)
            if all(case.expected == "null" and not case.printed for case in cases):
                yield failed(
                    f"{self._place(name)}: {name} always returns None, so there is nothing to "
                    'grade. Have it return its result, or set printing = "compared". A change to '
                    "an argument cannot be graded."
                )
            for kind in self._exercise.manifest.functions[name].raises:
                if all(case.expected != encode(Raised(kind)) for case in cases):
                    line = line_of_key(["functions", name, "raises"], self._files[FILE])
                    yield advice(
                        f"{FILE}, line {line}: no case makes {name} raise {kind}. Add one, or "
                        "check the spelling."
                    )

    def reference(self) -> Iterator[Finding]:
        verdict = self._judge.judge(self._files["reference.py"].encode())
        if verdict.status is not Status.CORRECT:
            name = next(f.name for f in verdict.functions if f.status != "correct")
            text = "submitted by itself, as a student's file is, the reference is not correct"
            yield failed(f"{self._place(name)}: {text}", verdict)
            return
        yield REFERENCE_PASSES
        for function in verdict.functions:
            task, place = self._judge.tasks[function.name], self._place(function.name)
            for note in function.notes:
                if note.id == "should_use":
                    helpers = note.values["helpers"]
                    yield failed(f"{place}: {task.name} never calls {helpers}, which it `uses`")
                elif note.id == "printed":
                    yield advice(
                        f'{place}: {task.name} prints. To grade that, set printing = "compared".'
                    )
                elif note.id == "changed":
                    yield advice(
                        f"{place}: {task.name} changes an argument; only its answer is graded."
                    )
            tight = Budget(task.budget.step / _HEADROOM, task.budget.total / _HEADROOM)
            batches = (task.suite.visible.packed, task.suite.hidden.packed)
            if any(task.host.call(task.name, b, tight).stop for b in batches if b):
                yield advice(
                    f"{place}: {task.name} takes over a fifth of its time limit, so a slower "
                    "solution or machine could fail. Raise the [limits], or use smaller cases."
                )

    def statements(self) -> Iterator[Finding]:
        examples = sum(
            len({suite.visible.cases[index] for index in family.members})
            for suite in self._functions.values()
            for family in suite.families
            if family.name == "Examples" and not family.hidden
        )
        if examples:  # building the suite has run them
            yield passed(f"The reference agrees with {count(examples, 'example')}")
        for file, text in self._files.items():
            for name in self._functions if re.fullmatch(r"statement.*\.md", file) else ():
                aliases = self._exercise.manifest.aliases(name)
                if not set(aliases) & set(re.findall(r"\w+", text)):
                    yield failed(f"{file} never mentions {' or '.join(aliases)}, which is graded")

    def constants(self) -> list[Finding]:
        problems = {}
        for name, suite in self._functions.items():
            cases = (*suite.visible.cases, *suite.hidden.cases)
            commonest = Counter((case.expected, case.printed) for case in cases)
            for (answer, printed), _ in commonest.most_common(_CONSTANTS):
                value = decode(answer)
                body = f"return {show(value, len(answer) * 10)}"
                if isinstance(value, Raised):
                    body = f"raise type({value.type!r}, (Exception,), {{}})"
                source = f"def {name}(*_):\n    print({printed!r}, end='')\n    {body}\n"
                if score := self._judge.judge(source.encode()).score:
                    problems[name] = failed(
                        f"{self._place(name)}: always answering {show(value, 60)} earns {score:g} "
                        f"for {name}. Add cases to which that answer is wrong."
                    )
        return _unless(list(problems.values()), "Constant answers score 0")

    def starter(self) -> Iterator[Finding]:
        for file in fnmatch.filter(self._files, "starter*.py"):
            verdict = self._judge.judge(self._files[file].encode())
            if verdict.status in (Status.SYNTAX_ERROR, Status.CORRECT):
                yield failed(f"{file} should compile, and leave something to do", verdict)
            elif amiss := [
                f.name
                for f in verdict.functions
                if f.status == "missing" or (f.hint and f.hint.id == "wrong_parameters")
            ]:
                yield advice(f"{file} does not define {', '.join(amiss)} as the reference does.")
            elif verdict.score:
                yield advice(f"{file} earns {verdict.score:g} as it is.")
            else:
                yield passed(f"{file} compiles, and scores 0")

    def mistakes(self) -> list[Finding]:
        problems, total = [], 0
        for task in self._judge.tasks.values():
            for mistake in task.host.describe(task.name).mistakes:
                total += 1
                visible, about = task.suite.visible, f"{mistake.place}: {mistake.id}"
                marks = task.marker.mark(
                    visible, task.host.call(task.name, visible.packed, mistake=mistake.path)
                )
                hint = known_mistake(task, marks)
                if not marks.faults:
                    problems.append(
                        failed(f"{about} passes every visible case. Add one that it fails.")
                    )
                elif not hint and always_raises(marks) and marks.run.answers:
                    error = show(decode(marks.answer(0)))
                    problems.append(failed(f"{about} crashes on every case: {error}"))
                elif not hint:
                    problems.append(failed(f"{about} gives no wrong answer by which to know it."))
                elif hint.id != mistake.id:
                    problems.append(
                        failed(
                            f"{about} gets the hint of {hint.id}. Add a case that tells them apart."
                        )
                    )
        if not total:
            return []
        return _unless(
            problems, f"Of {count(total, 'known mistake')}, each is caught and gets its own hint"
        )

    def samples(self, files: Mapping[str, bytes]) -> list[Finding]:
        if not (expectations := samples.read_samples(files)):
            return []
        problems = []
        for name, expected in expectations.items():
            verdict = self._judge.judge(files[name])
            if wrong := "; ".join(samples.disagreements(expected, verdict)):
                problems.append(failed(f"samples/{name}: {wrong}", verdict))
        return _unless(
            problems, f"Of {count(len(expectations), 'sample')}, each gets its expected verdict"
        )


def _mutants(exercise: Exercise, suite: Suite, tier: Tier, jobs: int) -> Iterator[Finding]:
    listed = exercise.manifest.equivalent
    every = mutants(exercise.files["reference.py"], suite.functions)
    tried = every[:: len(every) // (_MAX_MUTANTS + 1) + 1]
    with Sandbox(tier) as sandbox, JudgePool(sandbox, exercise, suite, jobs) as judges:
        passing = judges.map(Judge.passes, (mutant.source.encode() for mutant in tried))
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
        text = f"reference.py, line {mutant.line}: this mutant passes every case"
        yield Finding(Outcome.FAILED, text, diff)
    entries = (f'{json.dumps(mutant.name, ensure_ascii=False)} = ""' for mutant in unexplained)
    heading = [] if listed else ["[equivalent]"]
    yield Finding(
        Outcome.ADVICE,
        "For each such mutant, add a case that it fails. If no valid input can tell it from the "
        "reference, list it at the end of exercise.toml, with the reason between the quotes:",
        paste=(*heading, *entries),
    )
