"""exercise.toml."""

import graphlib
import re
import tomllib
from difflib import get_close_matches
from functools import lru_cache
from typing import Annotated, Self

from pydantic import AfterValidator, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from grader.errors import ExerciseError
from grader.exercises.rules import (
    PROGRAM,
    ClassRules,
    DottedName,
    FunctionRules,
    Kind,
    MethodRules,
    Name,
    ProgramRules,
    Table,
)
from grader.sandbox.packages import PACKAGES
from grader.sandbox.scripts import Playing

FILE = "exercise.toml"
MAX_SOURCE_KIB = 1024
OWN_FILES = r"(reference|starter|cases|mistakes|checker|picture)(_.*)?\.py"


def _shared_file(path: str) -> str:
    if not re.fullmatch(r"\w[\w-]*/\w[\w.-]*\.(py|md)", path):
        raise ValueError('name another exercise and one of its files, as in "hidato/grids.py"')
    return path


def _data_file(path: str) -> str:
    if not re.fullmatch(r"\w[\w .-]*(/\w[\w .-]*)*", path):
        raise ValueError('name a file in the exercise\'s folder, as in "words.txt" or "in/a.csv"')
    return path


def _packages(names: tuple[str, ...]) -> tuple[str, ...]:
    """In one form for each set, with those that they bring."""
    if unknown := [name for name in names if name not in PACKAGES]:
        advice = "plots need none" if unknown[0] in ("matplotlib", "seaborn") else "no others"
        raise ValueError(f"{' and '.join(PACKAGES)} can be asked for, and {advice}")
    return tuple(each for each in PACKAGES if any(each in PACKAGES[name] for name in names))


def _module_file(path: str) -> str:
    if not re.fullmatch(r"[^\W\d]\w*\.py", path):
        raise ValueError('name a file that Python can import, as in "board.py", with no folder')
    if re.fullmatch(OWN_FILES, path):
        raise ValueError(f"{path} is the name of another part of an exercise: choose another")
    return path


ModuleFile = Annotated[str, AfterValidator(_module_file)]
DataFile = Annotated[str, AfterValidator(_data_file)]


class Limits(Table):
    call_seconds: float = Field(1, gt=0, le=60)
    function_seconds: float = Field(10, gt=0, le=600)
    times_reference: float = Field(0, ge=0, le=1000)
    memory_mib: int = Field(256, ge=16, le=4096)
    output_chars: int = Field(10_000, ge=100, le=1_000_000)
    source_kib: int = Field(256, ge=1, le=MAX_SOURCE_KIB)


TestFile = Annotated[str, Field(pattern=r"^[A-Za-z_][\w-]*\.py$")]


class OwnTests(Table):
    module: Name  # by which they import the student's file
    files: tuple[TestFile, ...] = Field(min_length=1, max_length=100)
    data: tuple[DataFile, ...] = ()  # which students' code cannot open


class Manifest(Table):
    title: str | Annotated[dict[str, str], Field(min_length=1)]
    # Once it is read, this holds all that is graded: classes, methods and the program too.
    functions: dict[Name, FunctionRules] = Field({}, max_length=100)
    classes: dict[Name, ClassRules] = Field({}, max_length=100)
    program: ProgramRules | None = None
    tests: OwnTests | None = None
    data: tuple[DataFile, ...] = ()
    include: tuple[Annotated[str, AfterValidator(_shared_file)], ...] = ()
    limits: Limits = Limits()
    forbid: tuple[DottedName, ...] = ()
    equivalent: dict[str, Annotated[str, Field(min_length=1)]] = Field(
        {}
    )  # mutant: why it is harmless
    packages: Annotated[tuple[str, ...], AfterValidator(_packages)] = ()
    submission: tuple[ModuleFile, ...] = Field((), max_length=20)  # reference.py is the first
    modules: tuple[ModuleFile, ...] = Field((), max_length=100)  # for students to import

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        files = [name.lower() for name in (*self.submission, *self.modules)]
        if twice := {name for name in files if files.count(name) > 1}:
            raise ValueError(f"`submission` and `modules` name {min(twice)} twice")
        if self.tests and self.submission and f"{self.tests.module}.py" != self.submission[0]:
            raise ValueError(f"the `module` of [tests] must be that of {self.submission[0]}")
        functions = set(self.functions)
        self._gather()
        for name, rules in self.functions.items():
            if rules.draws > 1 and (rules.kind is not Kind.FUNCTION or self.needs_scripts(name)):
                raise ValueError(f"{name} has `draws`, which is only for what a function returns")
            if unknown := set(rules.uses) - functions:
                raise ValueError(f"{name} uses {min(unknown)}, which is not under [functions]")
            if drawn := [helper for helper in rules.uses if self.functions[helper].draws > 1]:
                raise ValueError(f"{name} uses {drawn[0]}, whose random answers cannot be stood in")
        try:
            self.helpers_first()
        except graphlib.CycleError as error:
            raise ValueError(f"`uses` goes round: {' uses '.join(error.args[1][::-1])}") from None
        owners = [name for name, rules in self.functions.items() if rules.kind is not Kind.METHOD]
        aliases = [alias for name in owners for alias in self.aliases(name)]
        if twice := {alias for alias in aliases if aliases.count(alias) > 1}:
            raise ValueError(f"two functions are both called {min(twice)}")
        return self

    def _gather(self) -> None:
        others = [each for name, own in self.classes.items() for each in own.graded(name).items()]
        if self.program:
            others.append((PROGRAM, self.program))
        for name, rules in others:
            if self.functions.setdefault(name, rules) is not rules:
                raise ValueError(f"two things that are graded are both called {name}")
        if not self.functions:
            raise ValueError("nothing is graded: add [functions.NAME], [classes.NAME] or [program]")

    @property
    def is_only_program(self) -> bool:
        return self.program is not None and len(self.functions) == 1

    def target(self, function: str) -> str:
        """The top-level name in a file: a method's is its class."""
        return function.partition(".")[0]

    def needs_scripts(self, function: str) -> bool:
        """Whether even a plain call is played as a script, to see more than its answer."""
        rules = self.functions[function]
        return rules.changing_arguments == "compared" or bool(rules.yields)

    def playing(self, function: str) -> Playing:
        rules = self.functions[function]
        return Playing(
            sees_printed=rules.printing == "compared",
            sees_prompts=rules.printing == "compared" and rules.prompts == "compared",
            sees_arguments=rules.changing_arguments == "compared",
            sees_written=rules.writing == "compared",
            raises=rules.raises,
            items_taken=rules.yields or Playing().items_taken,
            renews=bool(self.classes) and rules.kind is not Kind.PROGRAM,
        )

    @property
    def max_score(self) -> float:
        return round(sum(rules.points for rules in self.functions.values()), 6)

    def helpers_first(self) -> list[str]:
        graph = {name: rules.uses for name, rules in self.functions.items()}
        return list(graphlib.TopologicalSorter(graph).static_order())

    def helpers(self, function: str) -> list[str]:
        """The functions that `function` uses, directly or not."""
        needed = set(self.functions[function].uses)
        for name in reversed(self.helpers_first()):
            if name in needed:
                needed.update(self.functions[name].uses)
        return [name for name in self.functions if name in needed]

    def aliases(self, function: str) -> tuple[str, ...]:
        names = [self.target(function), *self.functions[function].names.values()]
        return tuple(dict.fromkeys(names))

    def name_in(self, language: str, function: str) -> str:
        """As a statement in that language calls it. A method has the `names` of its class."""
        target, dot, method = function.partition(".")
        return self.functions[function].names.get(language, target) + dot + method

    def forbidden(self, function: str) -> tuple[str, ...]:
        return self.forbid + self.functions[function].forbid


@lru_cache(maxsize=256)  # each page of an assignment reads its manifest
def parse_manifest(text: str) -> Manifest:
    try:
        return Manifest.model_validate(tomllib.loads(text))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise ExerciseError(f"{FILE}: {error}") from None
    except ValidationError as error:
        raise ExerciseError(_explain(error.errors()[0], text)) from None


def _explain(error: ErrorDetails, text: str) -> str:
    keys = [str(key) for key in error["loc"]]
    problem = error["msg"].removeprefix("Value error, ")
    if error["type"] == "missing":
        return f"{FILE}: `{'.'.join(keys)}` is missing"
    if keys[:1] == ["equivalent"] and error["type"] == "string_too_short":
        problem = "give the reason why no valid input tells this mutant from the reference"
    if error["type"] == "string_pattern_mismatch" and keys[:2] == ["tests", "files"]:
        keys, problem = keys[:-1], 'name a file in the exercise\'s folder, as in "test_stack.py"'
    elif error["type"] == "string_pattern_mismatch":
        keys, problem = keys[:-1], 'write a bare name, such as "sorted" or "list.sort"'
    if error["type"] == "tuple_type":
        problem = 'it should be a list, such as ["a", "b"]'
    if error["type"] == "extra_forbidden":
        table = _table_at(keys[:-1])
        close = get_close_matches(keys[-1], table.model_fields, 1)
        known = f"did you mean `{close[0]}`?" if close else f"try {', '.join(table.model_fields)}"
        problem = f"there is no such setting here; {known}"
    if not keys and " uses " in problem:
        keys = ["functions", re.findall(r"(\w+) uses", problem)[0], "uses"]
    if not keys:
        return f"{FILE}: {problem}"
    return f"{FILE}, line {line_of_key(keys, text)}: `{'.'.join(keys)}`: {problem}"


def _table_at(keys: list[str]) -> type[Table]:
    tables: dict[str, type[Table]] = {
        "limits": Limits,
        "tests": OwnTests,
        "classes": ClassRules,
        PROGRAM: ProgramRules,
    }
    if not keys:
        return Manifest
    return MethodRules if keys[2:3] == ["methods"] else tables.get(keys[0], FunctionRules)


def line_of_key(keys: list[str], text: str) -> int:
    """tomllib keeps no positions, so follow the keys through the text."""
    text = re.sub(r"#.*", "", text)
    position = 0
    for key in keys:
        if found := re.compile(rf"\b{re.escape(key)}\b[\"']?\s*[=.\]]").search(text, position):
            position = found.start()
    return text.count("\n", 0, position) + 1
