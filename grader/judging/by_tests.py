"""Judges a submission by the instructor's own tests."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import chain

from grader.bridge.relay import Allowance, Plan, TestReport, run_tests
from grader.exercises.exercise import Exercise
from grader.exercises.manifest import Manifest
from grader.exercises.own_tests import plan_of
from grader.exercises.suite import BuiltTest, Suite
from grader.judging.function import defined_names, equally_best, missing, unjudged
from grader.judging.program import StudentFile
from grader.judging.reports import describe_failure
from grader.judging.task import Task
from grader.judging.verdict import FunctionStatus, FunctionVerdict, Message, Share
from grader.sandbox.child import Child
from grader.sandbox.journal import Cause, Stop
from grader.sandbox.launcher import Sandbox
from grader.sandbox.meter import Budget

# A student's answer may be a generator where the reference's is a list, and each item is a step.
_LEAST_STEPS, _TIMES_THE_REFERENCE = 20_000, 20
_NEVER_LOADED = TestReport("broken", stop=Stop(Cause.CRASH))
_NOT_FOUND = TestReport("failed")


class TestsJudge:
    def __init__(self, sandbox: Sandbox, exercise: Exercise, suite: Suite) -> None:
        self._sandbox, self._manifest = sandbox, exercise.manifest
        self._plan = plan_of(exercise, suite.names)
        self._tests = {test.id: test for own in suite.functions.values() for test in own.tests}
        self._owners = {t.id: name for name, own in suite.functions.items() for t in own.tests}
        self._has_cases = any(own.has_cases for own in suite.functions.values())

    def passes(self, program: StudentFile) -> bool:
        everything = set(self._tests)
        account = self._run(program, self._plan, everything, urgent=True, ends_at_a_failure=True)
        return all(map(account.has_passed, self._tests))

    def judge(
        self, program: StudentFile, tasks: Mapping[str, Task], urgent: bool
    ) -> dict[str, list[FunctionVerdict]]:
        """For each function, class or program that has tests: under each name that does best.

        Where a file has several names, the tests run with all its first ones, and then with its
        second ones. One test may call several functions, so that is repeated beside what passed.
        """
        defined = {name: own for name in tasks if (own := defined_names(tasks[name], program))}
        tried: list[dict[str, str]] = []
        runs: list[dict[str, FunctionVerdict]] = []
        settled: dict[str, str] = {}
        while True:
            for turn in range(max(map(len, defined.values()), default=0)):
                written = {name: own[min(turn, len(own) - 1)] for name, own in defined.items()}
                if (written := written | settled) not in tried:
                    tried.append(written)
                    runs.append(self._under(written, program, tasks, urgent))
            passing = _passing_names(runs)
            if passing.keys() in (settled.keys(), defined.keys()):
                break
            settled = passing
        return {
            name: equally_best([run[name] for run in runs])
            if name in defined
            else [missing(task, program)]
            for name, task in tasks.items()
            if task.suite.tests
        }

    def _under(
        self, written: dict[str, str], program: StudentFile, tasks: Mapping[str, Task], urgent: bool
    ) -> dict[str, FunctionVerdict]:
        aliases = {self._manifest.target(name): (alias,) for name, alias in written.items()}
        plan = self._plan._replace(aliases={**self._plan.aliases, **aliases})
        wanted = {test for test, owner in self._owners.items() if owner in written}
        account = self._run(program, plan, wanted, urgent)
        return {
            name: _verdict(tasks[name], program, alias, account)
            for name, alias in written.items()
            if tasks[name].suite.tests
        }

    def _run(
        self,
        program: StudentFile,
        plan: Plan,
        wanted: set[str],
        urgent: bool,
        ends_at_a_failure: bool = False,
    ) -> "_Account":
        """A child can read all that it is given, so the hidden tests have children of their own."""
        account = _Account(self._manifest, self._tests, self._owners, ends_at_a_failure)
        for hidden in (False, True):
            left = {name for name in wanted if self._tests[name].hidden == hidden}
            while left := {n for n in left - account.reports.keys() if account.allowance(n)}:
                self._session(program, plan, left, account, urgent)
        return account

    def _session(
        self, program: StudentFile, plan: Plan, wanted: set[str], account: "_Account", urgent: bool
    ) -> None:
        """Reports on at least one test, so that starting again comes to an end."""
        account.of_files.clear()
        found, otherwise = [], _NEVER_LOADED
        if child := self._untouched_child(program):
            found = run_tests(self._sandbox, child, plan, wanted, account, urgent)
            broken = (each for each in account.of_files.values() if each.outcome == "broken")
            otherwise = next(broken, _NOT_FOUND)
        has_progressed = bool(wanted & account.reports.keys())
        for name in sorted(wanted - set(found) if has_progressed else wanted):
            of_file = account.of_files.get(name.partition("::")[0], otherwise)
            account.record(name, of_file if of_file.outcome == "failed" else otherwise)

    def _untouched_child(self, program: StudentFile) -> Child | None:
        """The child that first loaded the file is kept for the cases, if there are any.

        A session closes its child, so the next one gets a new child either way.
        """
        return program.fresh(()) if self._has_cases else program.shared(())[0]


@dataclass
class _Account:
    """Of one submission: the reports so far, and the time that each function has used."""

    manifest: Manifest
    tests: Mapping[str, BuiltTest]
    owners: Mapping[str, str]
    ends_at_a_failure: bool
    reports: dict[str, TestReport] = field(default_factory=dict)
    of_files: dict[str, TestReport] = field(default_factory=dict)  # on importing them
    _spent: defaultdict[str, float] = field(default_factory=lambda: defaultdict(float))
    _stopped: set[str] = field(default_factory=set)
    _has_failure: bool = False

    def budget(self, spent: float = 0) -> Budget:
        limits = self.manifest.limits
        return Budget(limits.call_seconds, limits.function_seconds - spent)

    def allowance(self, name: str) -> Allowance | None:
        """None once it cannot change the score, or stopped tests took its function's time."""
        if name not in self.tests:
            return Allowance(self.budget(), _LEAST_STEPS)
        test, owner = self.tests[name], self.owners[name]
        budget = self.budget(self._spent[owner])
        may_go_on = self.manifest.functions[owner].partial_credit and budget.total > 0
        if (owner in self._stopped and not may_go_on) or (
            self._has_failure and self.ends_at_a_failure
        ):
            return None
        return Allowance(
            budget, max(_LEAST_STEPS, _TIMES_THE_REFERENCE * test.steps), [*test.asked]
        )

    def record(self, name: str, report: TestReport) -> None:
        if name not in self.tests:
            self.of_files[name] = report
            return
        self.reports[name], owner = report, self.owners[name]
        self._has_failure |= report.outcome != "passed"
        self._spent[owner] += report.cpu
        if report.outcome == "broken":
            self._stopped.add(owner)
            is_total = report.stop and report.stop.cause is Cause.TOTAL
            self._spent[owner] += self.budget().total if is_total else self.budget().step

    def has_passed(self, name: str) -> bool:
        return name in self.reports and self.reports[name].outcome == "passed"


def _passing_names(runs: list[dict[str, FunctionVerdict]]) -> dict[str, str]:
    """For each function, the first name under which it passed."""
    verdicts = (verdict for run in reversed(runs) for verdict in run.values())
    return {each.name: each.written for each in verdicts if each.status is FunctionStatus.CORRECT}


def _verdict(task: Task, program: StudentFile, written: str, account: _Account) -> FunctionVerdict:
    tests, reports = task.suite.tests, account.reports
    passing = [test for test in tests if account.has_passed(test.id)]
    verdict = replace(
        unjudged(task),
        written=written,
        status=FunctionStatus.CORRECT,
        score=task.rules.points,
        passed=len(passing),
        total=len(tests),
        hidden_passed=sum(test.hidden for test in passing),
        hidden_total=sum(test.hidden for test in tests),
        not_run=sum(test.id not in reports for test in tests),
    )
    if len(passing) == len(tests):
        return verdict
    verdict = replace(verdict, status=FunctionStatus.WRONG, shares=_shares(task, passing))
    verdict = replace(verdict, score=verdict.score_out_of(task.rules.points))
    failing = (test for test in tests if test.id in reports and not account.has_passed(test.id))
    if not (shown := next((test for test in failing if not test.hidden), None)):
        return replace(verdict, problem=Message("hidden_failed"))
    return describe_failure(verdict, shown.id, reports[shown.id], program, account.budget())


def _shares(task: Task, passing: list[BuiltTest]) -> tuple[Share, ...]:
    whole = sum(test.weight for test in task.suite.tests)
    if not task.rules.partial_credit or not whole:
        return ()
    # Where the tests' weights are the points, six decimals give each weight back as it was written.
    return (Share(sum(test.weight for test in passing), whole, decimals=6),)


def together(by_cases: FunctionVerdict, by_tests: FunctionVerdict) -> FunctionVerdict:
    """The lower score counts. A case's counterexample is shown first, as it has been shrunk."""
    if by_cases.status is FunctionStatus.MISSING:
        return by_cases
    is_shown = by_cases.counterexample or by_tests.status is FunctionStatus.CORRECT
    shares = [each.shares for each in (by_cases, by_tests) if not each.status.earns_points]
    return replace(
        by_cases if is_shown else by_tests,
        score=min(by_cases.score, by_tests.score),
        shares=tuple(chain(*shares)) if all(shares) else (),
        passed=by_cases.passed + by_tests.passed,
        total=by_cases.total + by_tests.total,
        hidden_passed=by_cases.hidden_passed + by_tests.hidden_passed,
        hidden_total=by_cases.hidden_total + by_tests.hidden_total,
        not_run=by_cases.not_run + by_tests.not_run,
    )
