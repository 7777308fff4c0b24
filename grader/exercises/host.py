"""The parent's handle on an exercise's own sandbox, where its reference and generators run.

An instructor's code is trusted to define the exercise, and no further: what comes back from it is
checked like anything else that leaves a sandbox.
"""

from collections.abc import Callable, Sequence
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple, TypeVar, cast

from pydantic import TypeAdapter, ValidationError

from grader.errors import ExerciseError
from grader.exercises import ties
from grader.exercises.exercise import Exercise
from grader.exercises.layouts import homes_of
from grader.exercises.picture import Picture
from grader.exercises.rules import Kind, MethodRules
from grader.exercises.suite import Batch, Case
from grader.sandbox.child import Child, pack, pack_table
from grader.sandbox.journal import Cause, Run
from grader.sandbox.launcher import Sandbox
from grader.sandbox.meter import Budget
from grader.sandbox.values import MalformedError, Opaque, Raised, decode
from grader.text import printable

_T = TypeVar("_T")
_MODULES = (
    "grader.script_writing",
    "grader.authoring",
    "grader.exercises.inside.units",
    "grader.exercises.inside.modules",
    "grader.exercises.inside.array_shrinking",
    "grader.exercises.inside.shrinking",
    "grader.exercises.inside.script_shrinking",
    "grader.exercises.inside.admitting",
    "grader.exercises.inside.script_examples",
    "grader.exercises.inside.statements",
    "grader.exercises.inside.examples",
    "grader.exercises.inside.input_examples",
    "grader.exercises.inside.driver",
)
_BUILDING = Budget(60, 60)
_SERVING = Budget(10, 10)
_SPARE_MEMORY = 512 * 2**20
STOP_WORDS = {
    Cause.CPU: "ran out of time",
    Cause.TOTAL: "ran out of time",
    Cause.IDLE: "waited too long",
    Cause.MEMORY: "ran out of memory",
    Cause.CRASH: "crashed",
}


class Generated(NamedTuple):
    """One family's cases for one function."""

    function: str
    name: str
    hidden: bool
    weight: float
    place: str
    arguments: list[str]


class DeclaredMistake(NamedTuple):
    path: str  # for `Host.call`
    id: str
    place: str
    hint: dict[str, str]
    has_symptom: bool


class Description(NamedTuple):
    parameters: list[str]
    hooks: list[str]
    mistakes: list[DeclaredMistake]
    keywords: tuple[str, ...] = ()


class ExerciseStoppedError(ExerciseError):
    """The exercise's code reached a limit."""


@cache
def _driver() -> list[tuple[str, str]]:
    package = files("grader")
    paths = (name.removeprefix("grader.").replace(".", "/") + ".py" for name in _MODULES)
    return [(n, (package / p).read_text("utf-8")) for n, p in zip(_MODULES, paths, strict=True)]


_adapter: Callable[[Any], TypeAdapter[Any]] = cache(TypeAdapter)


def explain(error: Raised) -> str:
    """An exception from exercise code, with the place in the author's file."""
    if error.type == "AuthorError":
        return printable(error.message)
    place = "{0.file}, line {0.line}: ".format(error.frames[-1]) if error.frames else ""
    return printable(f"{place}{error.type}: {error.message}".removesuffix(": "))


class Host:
    """Starts its child when first needed: judging a correct submission rarely needs one."""

    def __init__(self, sandbox: Sandbox, exercise: Exercise) -> None:
        self._sandbox = sandbox.with_packages(exercise.manifest.packages)
        self._exercise = exercise
        self.data, self.solution = exercise.data, "\n".join(exercise.solution.values())
        self.from_review = exercise.from_review
        self._limits = exercise.manifest.limits
        self._child: Child | None = None
        self._remembered: set[str] = set()
        self._other: Host | None = None

    def _running(self) -> Child:
        if self._child and not self._child.closed:
            return self._child
        manifest = self._exercise.manifest
        self._remembered.clear()
        self._child = self._sandbox.spawn((self._limits.memory_mib << 20) + _SPARE_MEMORY)
        self._child.install(_driver(), _BUILDING)
        units = [self._unit(name) for name in manifest.functions]
        forbidden = [word for name in manifest.functions for word in manifest.forbidden(name)]
        exercise = self._exercise
        try:
            fields = (exercise.texts, units, forbidden, exercise.data, *self._modules())
            self._ask(type(None), "start", *fields)
        except ExerciseError:
            self.close()
            raise
        return self._child

    def _modules(self) -> tuple[list[str], list[str], dict[str, str]]:
        """Those that are listed, those that are supplied, and the graded names of other files."""
        manifest = self._exercise.manifest
        targets = set(map(manifest.target, manifest.functions))
        homes = {
            name: path.removesuffix(".py")
            for name, path in homes_of(self._exercise).items()
            if name in targets and path != manifest.submission[0]
        }
        listed = [path.removesuffix(".py") for path in manifest.submission]
        return listed, [path.removesuffix(".py") for path in manifest.modules], homes

    def _unit(self, name: str) -> tuple[object, ...]:
        """The fields of a `Unit`."""
        manifest = self._exercise.manifest
        rules = manifest.functions[name]
        needs = rules.needs if isinstance(rules, MethodRules) else ()
        return name, rules.kind.value, needs, manifest.needs_scripts(name), rules.draws

    def with_other_choices(self) -> "Host":
        """The same exercise, with a reference that breaks its ties the other way."""
        if not self._other:
            files = dict(self._exercise.files)
            for name in self._exercise.solution_files.values():
                files[name] = ties.with_other_choices(files[name])
            self._other = Host(self._sandbox, Exercise(files))
        return self._other

    def close(self) -> None:
        if self._other:
            self._other.close()
        if self._child:
            self._child.close()

    def _ask(self, shape: type[_T], request: str, *arguments: Any) -> _T:
        budget = _BUILDING if request in ("start", "generate", "helper_calls") else _SERVING
        if request == "check":
            budget = Budget(*[max(_SERVING.total, self._limits.function_seconds)] * 2)
        run = self._running().call(request, [pack(arguments)], budget)
        if run.stop:
            where = f" at line {run.stop.line}" if run.stop.line else ""
            raise ExerciseStoppedError(f"the exercise's code {STOP_WORDS[run.stop.cause]}{where}")
        try:
            answer = decode(run.answers[0])
            if isinstance(answer, Raised):
                raise ExerciseError(explain(answer))
            if isinstance(answer, Opaque):
                raise ExerciseError("the exercise's cases are too large: 16 MiB is the limit")
            checked: _T = _adapter(shape).validate_python(answer)
        except (MalformedError, ValidationError) as error:
            detail = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
            raise ExerciseError(f"the exercise's code gave an unusable result: {detail}") from None
        return checked

    def call(
        self,
        function: str,
        packed: Sequence[bytes],
        budget: Budget | None = None,
        mistake: str = "",
    ) -> Run:
        """Run the reference's function, or a mistake in it, within the limits in exercise.toml."""
        budget = budget or Budget(self._limits.call_seconds, self._limits.function_seconds)
        manifest = self._exercise.manifest
        return self._running().call(
            mistake or f"reference.{manifest.target(function)}",
            packed,
            budget,
            output_limit=self._limits.output_chars,
            draws=manifest.functions[function].draws,
            playing=manifest.playing(function),
        )

    def slowest(self, function: str, batch: Batch) -> float:
        """The CPU seconds of the reference's slowest call."""
        return max((self.call(function, [case]).cpu for case in set(batch.packed)), default=0)

    def describe(self, function: str) -> Description:
        return self._ask(Description, "describe", function)

    def generate(self, salt: str = "") -> list[Generated]:
        """With a `salt`, the families draw other cases than the suite's."""
        manifest = self._exercise.manifest
        aliases = {
            alias: manifest.target(name)
            for name, rules in manifest.functions.items()
            for alias in manifest.aliases(name)
            if rules.kind is not Kind.PROGRAM
        }
        return self._ask(list[Generated], "generate", aliases, salt)

    def admitted(self, function: str, cases: list[str]) -> list[str]:
        """Those that pass the validity test, if there is one."""
        return self._ask(list[str], "admitted", function, cases)

    def check(self, function: str, answers: list[tuple[str, str]], strict: bool) -> list[bool]:
        return self._ask(list[bool], "check", function, answers, strict)

    def helper_calls(self, function: str, batch: Batch, helpers: list[str]) -> dict[str, bytes]:
        """For each helper, a stand-in's table of what it answers during `batch`."""
        cases = [case.arguments for case in batch.cases if not case.is_script]
        try:
            tables = self._ask(dict[str, dict[int, str]], "helper_calls", function, cases, helpers)
        except ExerciseError:  # too many to record; a stand-in then asks for each
            tables = {}
        return {helper: pack_table(tables.get(helper, {})) for helper in helpers}

    def observe_helper(self, helper: str, packed: bytes) -> str:
        """A stand-in's answer to one call that prints, or changes its arguments."""
        return self._ask(str, "observe_helper", helper, packed)

    def simpler(
        self, function: str, case: Case, most: int, known: dict[str, list[Any]] | None = None
    ) -> list[str]:
        """`known` are simple arguments that the suite itself gives, by method."""
        return self._ask(list[str], "simpler", function, case.arguments, most, known or {})

    def recognise(
        self,
        function: str,
        visible: Batch,
        ran: int,
        failures: dict[int, str],
        ruled_out: Sequence[str] = (),
    ) -> tuple[str, dict[str, str]] | None:
        self._running()
        if function not in self._remembered:
            cases = [(case.arguments, case.expected) for case in visible.cases]
            self._ask(type(None), "remember", function, cases)
            self._remembered.add(function)
        shape = cast(type[tuple[str, dict[str, str]] | None], tuple[str, dict[str, str]] | None)
        return self._ask(shape, "recognise", function, ran, failures, list(ruled_out))

    def draw(self, function: str, case: Case, got: str) -> Picture | None:
        shape = cast(type[Picture | None], Picture | None)
        return self._ask(shape, "draw", function, case.arguments, case.expected, got)
