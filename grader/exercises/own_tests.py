"""Runs the instructor's own tests on the reference, and shares them out among what is graded."""

import re
from dataclasses import dataclass, field, replace

from grader.bridge.relay import Allowance, Plan, TestReport, run_tests, student_sandbox
from grader.errors import ExerciseError
from grader.exercises.display import show
from grader.exercises.exercise import Exercise
from grader.exercises.host import STOP_WORDS
from grader.exercises.layouts import load_solution
from grader.exercises.manifest import FILE, Manifest
from grader.exercises.rules import Kind
from grader.exercises.suite import Batch, BuiltTest, FunctionSuite, Suite
from grader.sandbox.launcher import Sandbox
from grader.sandbox.meter import Budget
from grader.sandbox.values import Raised, decode
from grader.text import count, printable

MAX_TESTS = 5000
_MAX_STEPS = 200_000
_NAMED = 3
_ONLY_FOR_CASES = ("uses", "forbid", "require_recursion", "work")
_NO_CASES = FunctionSuite((), Batch(), Batch(), (), (), ())


@dataclass
class ReferenceRun:
    budget: Budget
    reports: dict[str, TestReport] = field(default_factory=dict)  # by a file's name or a test's id
    tests: list[str] = field(default_factory=list)

    def allowance(self, name: str) -> Allowance:
        return Allowance(self.budget, _MAX_STEPS)

    def record(self, name: str, report: TestReport) -> None:
        self.reports[name] = report

    @property
    def passed(self) -> dict[str, TestReport]:
        reports = ((name, self.reports[name]) for name in self.tests)
        return {name: report for name, report in reports if report.outcome == "passed"}


def plan_of(exercise: Exercise, names: tuple[str, ...] | None = None) -> Plan:
    manifest = exercise.manifest
    assert manifest.tests
    # The reference stays out, so that no test compares a student's file with it unawares.
    others = (*manifest.submission[1:], *manifest.modules)
    files = {
        name: text
        for name, text in exercise.texts.items()
        if re.fullmatch(r"(?!reference\.).*\.py", name) and name not in others
    }
    if missing := [name for name in manifest.tests.files if name not in files]:
        raise ExerciseError(f"{FILE}: `tests` names {missing[0]}, which is not in the folder")
    return Plan(
        manifest.tests.module,
        list(manifest.tests.files),
        files,
        exercise.data,
        exercise.private_data,
        None if names is None else list(names),
        manifest.program is not None,
        {manifest.target(name): manifest.aliases(name) for name in manifest.functions},
        manifest.limits.memory_mib << 20,
        [name.removesuffix(".py") for name in others],
    )


def run_on_reference(sandbox: Sandbox, exercise: Exercise) -> ReferenceRun:
    manifest, plan = exercise.manifest, plan_of(exercise)
    sandbox = sandbox.with_packages(manifest.packages)
    budget = Budget(manifest.limits.call_seconds, manifest.limits.function_seconds)
    with student_sandbox(sandbox).spawn(plan.memory) as child:
        if load_solution(child, exercise, budget).stop:
            raise ExerciseError("reference.py cannot be loaded within the [limits]")
        run = ReferenceRun(budget)
        run.tests = run_tests(sandbox, child, plan, None, run)
    return run


def on_reference(sandbox: Sandbox, exercise: Exercise) -> ReferenceRun:
    """Raises unless each test passes or is skipped."""
    run, plan = run_on_reference(sandbox, exercise), plan_of(exercise)
    failures = [
        f"{name or 'pytest'}: {_reason(report)}"
        for name, report in run.reports.items()
        if report.outcome not in ("passed", "skipped")
    ]
    if failures:
        more = [f"and {len(failures) - _NAMED} more"] if failures[_NAMED:] else []
        raise ExerciseError(
            f"the reference fails {count(len(failures), 'test')}. If it passes under plain pytest, "
            "the test does something that cannot reach a student's code in its own sandbox. "
            + "; ".join(printable(each, 400) for each in [*failures[:_NAMED], *more])
        )
    if not 0 < len(run.tests) <= MAX_TESTS:
        raise ExerciseError(f"{', '.join(plan.tests)} must hold from 1 to {MAX_TESTS:,} tests")
    return run


def _reason(report: TestReport) -> str:
    if report.stop:
        return f"it {STOP_WORDS[report.stop.cause]}; see the [limits] in {FILE}"
    if report.is_endless:
        return f"it takes too long, or uses the solution more than {_MAX_STEPS:,} times"
    if report.outcome == "broken":
        return "pytest ended, a weight is no number, or a value is too deep to be passed on"
    if report.raised and isinstance(error := decode(report.raised), Raised):
        return f"the reference raises {show(error)} ({report.place})"
    sides = (side.text or show(decode(side.encoded), 100) for side in (report.left, report.right))
    words = f"not {f' {report.sign} '.join(sides)}" if report.sign else report.words
    words = words or "an assertion fails"
    return " ".join(words.split()) + (f" ({report.place})" if report.place else "")


def concerned(manifest: Manifest, test: str, report: TestReport) -> str:
    """What a test is about: what it uses and is named after, or else what it uses last."""
    graded = [name for name, rules in manifest.functions.items() if rules.kind is not Kind.METHOD]
    if not graded:
        raise ExerciseError(f"{FILE}: tests grade a class as a whole, so give it `points`")
    used = [name for name in report.used if name in graded]
    letters = _letters(test.partition("::")[2].partition("[")[0])
    named = sorted((name for name in used if _letters(name) in letters), key=len)
    return (named or used or graded[:1])[-1]


def _letters(name: str) -> str:
    return name.replace("_", "").lower()


def with_tests(sandbox: Sandbox, exercise: Exercise, with_cases: dict[str, FunctionSuite]) -> Suite:
    manifest, run = exercise.manifest, on_reference(sandbox, exercise)
    passed = run.passed
    # As on Gradescope, a test without a weight has none if others do.
    usual_weight = 0 if any(report.weight is not None for report in passed.values()) else 1
    tests: dict[str, list[BuiltTest]] = {name: [] for name in manifest.functions}
    for name, report in passed.items():
        weight = usual_weight if report.weight is None else max(0, report.weight)
        built = BuiltTest(name, weight, report.is_hidden, report.asked, report.steps)
        tests[concerned(manifest, name, report)].append(built)
    functions = {}
    for name, own in tests.items():
        if name not in with_cases:
            _require_gradable(manifest, name, own)
        functions[name] = replace(with_cases.get(name, _NO_CASES), tests=tuple(own))
    names = {name for report in run.reports.values() for name in report.names}
    skipped = (name for name, report in run.reports.items() if report.outcome == "skipped")
    return Suite(functions, tuple(sorted(names)), tuple(skipped))


def _require_gradable(manifest: Manifest, name: str, tests: list[BuiltTest]) -> None:
    if not tests:
        raise ExerciseError(f"{name} has no tests and no cases: add some, or take it out of {FILE}")
    rules = manifest.functions[name]
    for setting in _ONLY_FOR_CASES:
        if getattr(rules, setting) or (setting == "forbid" and manifest.forbid):
            raise ExerciseError(
                f"{FILE}: `{setting}` is checked on generated cases, and {name} has only tests. "
                "Add some cases in cases.py"
            )
