"""Proves an exercise. Each step says what held, or what is wrong and where."""

import contextlib
import fnmatch
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from grader import projects
from grader.checking import samples
from grader.checking.commands import with_command
from grader.checking.constants import constant_solutions
from grader.checking.findings import (
    MUTANTS_NOT_TRIED,
    REFERENCE_PASSES,
    Finding,
    Outcome,
    advice,
    failed,
    passed,
)
from grader.checking.solution import line_of
from grader.checking.statement_images import image_findings
from grader.checking.survivors import mutant_findings
from grader.errors import ExerciseError
from grader.exercises.building import build_suite
from grader.exercises.display import show
from grader.exercises.exercise import Exercise, load_exercise
from grader.exercises.host import Host
from grader.exercises.inside.statements import is_checked_as_statement
from grader.exercises.layouts import homes_of, solution_as_sent
from grader.exercises.manifest import FILE, line_of_key
from grader.exercises.packing import load_samples
from grader.exercises.rules import Kind
from grader.exercises.suite import Case, Suite
from grader.judging.counterexample import failure_at
from grader.judging.hints import always_raises, known_mistake
from grader.judging.judge import Judge
from grader.judging.traces import read_trace
from grader.judging.verdict import Status
from grader.sandbox.launcher import Sandbox
from grader.sandbox.meter import Budget
from grader.sandbox.protocol import Tier
from grader.sandbox.scripts import Seen
from grader.sandbox.values import decode
from grader.text import count, printable

_HEADROOM = 5


def check_exercise(
    folder: Path, tier: Tier, jobs: int, right: Mapping[str, bytes] | None = None
) -> Iterator[Finding]:
    """`right` holds other solutions, by name, which should get full marks."""
    try:
        exercise = load_exercise(folder)
        with Sandbox(tier) as sandbox:
            suite = build_suite(sandbox, exercise)
    except ExerciseError as error:
        yield failed(str(error))
    else:
        for finding in prove(exercise, suite, load_samples(folder), tier, jobs, right=right):
            yield with_command(finding, folder)


def prove(
    exercise: Exercise,
    suite: Suite,
    sample_files: Mapping[str, bytes],
    tier: Tier,
    jobs: int,
    try_mutants: bool = True,
    right: Mapping[str, bytes] | None = None,
) -> Iterator[Finding]:
    if not try_mutants:
        yield MUTANTS_NOT_TRIED
    try:
        # Not the sandbox that built the suite: an answer that hangs on an address in memory, as
        # the order of a set can, is the same in all the children of one template.
        with Sandbox(tier) as sandbox:
            with Judge(sandbox, exercise, suite, strict=True) as judge:
                proof = _Proof(exercise, suite, judge)
                yield from proof.packages()
                yield from proof.tests()
                yield from proof.cases()
                basis = [*proof.repeatable(), *proof.outcomes(), *proof.reference()]
                yield from basis
                if any(finding.outcome is Outcome.FAILED for finding in basis):
                    return  # all that follows would only repeat it
                yield from proof.statements()
                yield from image_findings(exercise)
                yield from proof.constants()
                yield from proof.starter()
                yield from proof.mistakes()
                yield from proof.samples(sample_files)
                yield from proof.other_solutions(right or {})
            if try_mutants:
                yield from mutant_findings(exercise, suite, sandbox, jobs)
    except ExerciseError as error:
        yield failed(str(error))


def _unless(problems: list[Finding], all_well: str) -> list[Finding]:
    return problems or [passed(all_well)]


def _shows_nothing(case: Case) -> bool:
    if not case.is_script:
        return case.expected == "null" and not case.printed
    return read_trace(decode(case.expected)) == [Seen(None)]


class _Proof:
    def __init__(self, exercise: Exercise, suite: Suite, judge: Judge) -> None:
        self._exercise = exercise
        self._files = exercise.files
        self._suite = suite
        self._functions = {name: own for name, own in suite.functions.items() if own.has_cases}
        self._judge = judge

    def _place(self, function: str) -> str:
        home = homes_of(self._exercise).get(self._exercise.manifest.target(function), "")
        file = self._exercise.solution_files.get(home, "reference.py")
        return f"{file}, line {line_of(self._files[file], function)}"

    def packages(self) -> Iterator[Finding]:
        if self._exercise.manifest.packages and (versions := self._suite.built_with):
            listed = ", ".join(f"{name} {version}" for name, version in versions.items())
            yield passed(f"The expected answers come from {listed}")

    def tests(self) -> Iterator[Finding]:
        for name, suite in self._suite.functions.items():
            if suite.tests:
                hidden = sum(test.hidden for test in suite.tests)
                of_which = f", of which {hidden} hidden" if hidden else ""
                yield passed(f"{name} has {count(len(suite.tests), 'test')}{of_which}")
        if skipped := self._suite.skipped_tests:
            names = printable(", ".join(skipped), 1000)
            yield advice(f"These are skipped or expected to fail, and so do not count: {names}")

    def cases(self) -> Iterator[Finding]:
        for name, suite in self._functions.items():
            cases = count(len({*suite.visible.cases, *suite.hidden.cases}), "distinct case")
            families = count(len(suite.families), "family", "families")
            validity = ", all valid" if "valid" in suite.hooks else ""
            yield passed(f"{name} has {cases} in {families}{validity}")
            if suite.skipped:
                skipped = count(suite.skipped, "more case")
                yield advice(f"`skip_crashes` leaves out {skipped} of {name}.")
            if suite.tied:
                yield advice(f"`skip_ties` leaves out {count(suite.tied, 'more case')} of {name}.")
        if plain := [name for name in self._functions if not self._judge.tasks[name].can_shrink]:
            yield advice(
                f"With a @valid test for {', '.join(plain)}, counterexamples would be shrunk. "
                "Without one, students see the smallest case that fails."
            )

    def repeatable(self) -> list[Finding]:
        if not self._functions:
            return []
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
            if all(map(_shows_nothing, cases)):
                yield failed(
                    f"{self._place(name)}: {name} always returns None, so there is nothing to "
                    'grade. Have it return its result, or set printing = "compared" or '
                    'changing_arguments = "compared".'
                )
            rules = self._exercise.manifest.functions[name]
            for kind in rules.raises:
                if rules.kind is not Kind.METHOD and all(
                    f'["x","{kind}"' not in case.expected for case in cases
                ):
                    line = line_of_key([name, "raises"], self._files[FILE])
                    yield advice(
                        f"{FILE}, line {line}: no case makes {name} raise {kind}. Add one, or "
                        "check the spelling."
                    )

    def reference(self) -> Iterator[Finding]:
        verdict = self._judge.judge(solution_as_sent(self._exercise))
        if verdict.status is not Status.CORRECT:
            name = next(f.name for f in verdict.functions if f.status != "correct")
            text = "submitted by itself, as a student's file is, the reference is not correct"
            yield failed(f"{self._place(name)}: {text}", verdict)
            return
        yield REFERENCE_PASSES
        for function in (each for each in verdict.functions if each.name in self._functions):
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
                        f"{place}: {task.name} changes an argument; only its answer is graded. To "
                        'grade that too, set changing_arguments = "compared".'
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
            if family.is_examples
        )
        if examples:  # building the suite has run them
            yield passed(f"The reference agrees with {count(examples, 'example')}")
        for file, text in self._files.items():
            for name in self._suite.functions if is_checked_as_statement(file) else ():
                aliases = self._exercise.manifest.aliases(name)
                if self._judge.tasks[name].rules.kind is Kind.PROGRAM:
                    continue
                if not set(aliases) & set(re.findall(r"\w+", text)):
                    yield failed(f"{file} never mentions {' or '.join(aliases)}, which is graded")

    def constants(self) -> list[Finding]:
        problems = {}
        for name, task in self._judge.tasks.items():
            for what, source in constant_solutions(task):
                if home := homes_of(self._exercise).get(task.manifest.target(name)):
                    source, _ = projects.join({home: source})
                verdict = self._judge.judge(source.encode())
                if score := next(each.score for each in verdict.functions if each.name == name):
                    advise = "Add cases to which that answer is wrong."
                    if task.rules.kind is Kind.METHOD:
                        advise = "List the methods that show its effect under its `needs`."
                    text = f"{what} earns {score:g} for {name}. {advise}"
                    problems[name] = failed(f"{self._place(name)}: {text}")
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
        problems, declared, caught, missed = [], set(), set(), {}
        for task in (self._judge.tasks[name] for name in self._functions):
            for mistake in task.host.describe(task.name).mistakes:
                declared.add(mistake.path)
                visible, about = task.suite.visible, f"{mistake.place}: {mistake.id}"
                marks = task.marker.mark(
                    visible, task.host.call(task.name, visible.packed, mistake=mistake.path)
                )
                hint = known_mistake(task, marks)
                # A mistake in a class need not show in each of its methods.
                if not marks.faults:
                    missed[mistake.path] = (
                        f"{about} passes every visible case. Add one that it fails."
                    )
                    continue
                caught.add(mistake.path)
                if not hint and always_raises(marks) and marks.run.answers:
                    error = show(failure_at(marks, 0).got)
                    problems.append(failed(f"{about} crashes on every case: {error}"))
                elif not hint:
                    problems.append(failed(f"{about} gives no wrong answer by which to know it."))
                elif hint.id != mistake.id:
                    problems.append(
                        failed(
                            f"{about} gets the hint of {hint.id}. Add a case that tells them apart."
                        )
                    )
        problems += [failed(text) for path, text in missed.items() if path not in caught]
        if not (total := len(declared)):
            return []
        return _unless(
            problems, f"Of {count(total, 'known mistake')}, each is caught and gets its own hint"
        )

    def other_solutions(self, files: Mapping[str, bytes]) -> Iterator[Finding]:
        for name, content in files.items():
            verdict = self._judge.judge(content)
            if verdict.status is Status.CORRECT:
                yield passed(f"{name} gets full marks too")
            else:
                text = (
                    f"{name} does not get full marks. If it is right, take what your statement "
                    "does not allow out of the cases, or accept other answers with a @checker"
                )
                yield failed(text, verdict)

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
