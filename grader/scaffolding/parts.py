"""What is written for one graded function, class or program, and how that is tried out."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from grader.errors import ExerciseError
from grader.exercises.building import build_suite
from grader.exercises.exercise import exercise_from
from grader.exercises.literals import quoted, toml_key
from grader.sandbox.launcher import Sandbox
from grader.sandbox.packages import PACKAGES
from grader.scaffolding.beside import ALONE, Beside
from grader.scaffolding.wrapping import WIDTH, wrapped

GAP = "..."
_IMPORTS = {
    "datetime": ("date", "datetime", "time", "timedelta"),
    "decimal": ("Decimal",),
    "fractions": ("Fraction",),
    "grader.authoring": ("call", "cases", "new", "run", "script", "use", "valid"),
}
# A generator needs these for itself, so no parameter's value may take their place.
RESERVED = {"rng", "range", "list", "tuple", "set", "len", "sorted", "spread", "re", "all", "max"}
RESERVED |= {name for names in _IMPORTS.values() for name in names}
# What `cases.py` defines for itself, if it calls them.
_HELPERS = {
    "joined": """
def joined(*values, between=" "):
    return between.join(map(str, values))
""",
    "inside": """
def inside(value, *kinds):
    if isinstance(value, list | tuple | set | frozenset | dict):
        items = value.items() if isinstance(value, dict) else value
        return [found for item in items for found in inside(item, *kinds)]
    return [value] if type(value) in kinds else []
""",
    "is_rising": """
def is_rising(*texts):
    numbers = [[float(each) for each in re.findall("[0-9.]+", str(text))] for text in texts]
    return all(a < b for a, b in zip(numbers, numbers[1:]))
""",
    "is_defined": """
def is_defined(answer):
    return not re.search(r"\\b(nan|inf)\\b", str(answer))
""",
    "days_in": """
def days_in(year, month):
    is_leap = year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
    return [31, 28 + is_leap, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31][month - 1]
""",
    "has_repeats": """
def has_repeats(items):
    items = list(items)
    return len(set(items)) < len(items)
""",
}
RESERVED |= {"lines", "np", "result", *_HELPERS}
# What `check` asks of a reference: a fifth of the usual limits.
_TRIAL_LIMITS = "\n[limits]\ncall_seconds = 0.2\nfunction_seconds = 2\n"


@dataclass(frozen=True)
class Part:
    name: str
    table: str  # its heading in exercise.toml
    settings: dict[str, object]
    cases: str
    valid: str = ""
    guesses: list[str] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    gaps: dict[str, str] = field(default_factory=dict)  # what to say of each `variable = ...`
    data: dict[str, bytes] = field(default_factory=dict)
    members: list[str] = field(default_factory=list)  # of a class: those that are graded
    can_be_stood_in: bool = False  # a function that gets and gives only plain data
    ties: list[int] = field(default_factory=list)  # the lines on which items may tie
    example: str = ""  # of a program: a sample that is a whole case, with no arguments or files


class NotGradedError(Exception):
    """Its message is the reason."""


def heading(group: str, name: str) -> str:
    return f"{group}.{toml_key(name)}"


def indented(lines: Iterable[str], depth: int = 1) -> list[str]:
    return ["    " * depth + line for line in lines]


def family(name: str, function: str, title: str, body: Iterable[str]) -> str:
    head = [f"@cases({quoted(name)})", f"def {function}(rng):", f'    """{title}"""']
    return (
        "\n\n"
        + "\n".join([*head, *(each for line in indented(body) for each in wrapped(line))])
        + "\n"
    )


def validity(name: str, signature: str, conditions: list[str], setup: Iterable[str] = ()) -> str:
    if not conditions:
        return ""
    body = [f"return {' and '.join(conditions)}"]
    if len(body[0]) > WIDTH - 4:
        rest = (f"and {each}" for each in conditions[1:])
        body = ["return (", *indented([conditions[0], *rest]), ")"]
    head = [f"@valid({quoted(name)})", f"def suits_{name}({signature}):"]
    return "\n\n" + "\n".join([*head, *indented([*setup, *body])]) + "\n"


def cases_file(parts: Iterable[Part]) -> str:
    body = "".join(part.cases + part.valid for part in parts)
    called = set(re.findall(r"(?<![\w.])(\w+)\(", body))
    lines = ["import re"] if "re.fullmatch(" in body or called & {"is_rising", "is_defined"} else []
    lines += ["import numpy as np"] if "np.array(" in body else []
    lines += ["import reference"] if "is_defined" in called else []
    for module, names in _IMPORTS.items():
        if needed := [name for name in names if name in called]:
            lines += [""] if lines and module.startswith("grader") else []
            lines.append(f"from {module} import {', '.join(needed)}")
    helpers = "".join(f"\n{code}" for name, code in _HELPERS.items() if name in called)
    return "\n".join(lines) + "\n" + helpers + body


def opening_lines(title: str, *sources: str, beside: Beside = ALONE) -> list[str]:
    """Of exercise.toml. It asks for the packages that these sources import."""
    imported = (rf"(?m)^\s*(from {name}\b|import .*\b{name}\b)" for name in PACKAGES)
    code = "\n".join([*sources, *beside.files.values()])
    packages = [
        name for name, line in zip(PACKAGES, imported, strict=True) if re.search(line, code)
    ]
    settings = {"title": title, **({"packages": packages} if packages else {}), **beside.settings}
    return [f"{key} = {quoted(value)}" for key, value in settings.items()]


def manifest_file(title: str, parts: list[Part], source: str = "", beside: Beside = ALONE) -> str:
    lines = opening_lines(title, source, beside=beside)
    if data := sorted({name for part in parts for name in part.data}):
        lines.append(f"data = {quoted(data)}")
    for part in parts:
        lines += ["", f"[{part.table}]", f"points = {10 if len(parts) == 1 else 2}"]
        lines += [f"{key} = {quoted(value)}" for key, value in part.settings.items() if value]
    return "\n".join(lines) + "\n"


@dataclass(frozen=True)
class Trials:
    """Runs the solution on a part's cases."""

    sandbox: Sandbox
    source: str
    beside: Beside = ALONE

    def error(self, part: Part, with_examples: bool = False) -> str:
        """Empty if the solution answers every case."""
        alone = replace(part, settings=part.settings | {"uses": []})
        files = {"reference.py": self.source, **self.beside.files}
        if not with_examples:
            # Examples may need the other parts, and a wrong one says nothing about the cases.
            files = {name: text.replace(">>> ", "::: ") for name, text in files.items()}
        manifest = manifest_file("", [alone], self.source, self.beside) + _TRIAL_LIMITS
        files |= {"exercise.toml": manifest, "cases.py": cases_file([part])}
        try:
            contents = {name: text.encode() for name, text in files.items()}
            build_suite(self.sandbox, exercise_from(contents, None, part.data.get))
        except ExerciseError as error:
            return str(error)
        return ""

    def first_sound(self, options: Iterable[Part]) -> Part | None:
        """The first that the solution answers in full, or else the first without its crashes."""
        failed: dict[str, tuple[Part, str]] = {}
        for part in options:
            if part.gaps:
                return part
            if part.cases not in failed:
                if not (error := self.error(part)):
                    return part
                failed[part.cases] = part, error
        for part, error in failed.values():
            if crash := re.match(
                r"(?:(?!cases)\w+\.py, (line \d+): )?(\w+Error|StopIteration)", error
            ):
                where = ", ".join(filter(None, [crash[2], crash[1]]))
                guess = (
                    f"what makes your solution crash ({where}) is not allowed, "
                    "and is skipped. If that is the right outcome, list it under `raises`"
                )
                if not crash[1] and "'NoneType' object" in error:
                    guess = "steps that look into a result of None are skipped, as is any crash"
                settings = part.settings | {"skip_crashes": True}
                part = replace(part, settings=settings, guesses=[*part.guesses, guess])
                if not self.error(part):
                    return part
        return None
