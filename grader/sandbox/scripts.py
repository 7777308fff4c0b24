"""A case that is more than one plain call, and what is seen when it is played. Used on both sides.

A *script* is a few steps, with the input and the files that they get. Its answer is a *trace*, with
one `Seen` for each step. A plain call is stored as a tuple and a script as a dict, which tells them
apart. Objects never leave the child: a step may keep its result under a name, for later steps.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from string import ascii_lowercase
from typing import Any, NamedTuple, Self

from grader.sandbox.values import Ref

MAIN = ""  # the target that runs the whole file as a program
GRADED = "*"  # the function or class that is being graded, under whatever name it has
TYPED = ">>>"  # runs its argument as lines at Python's prompt. No case has this step.

# How Python calls each special method. A step both runs and is shown as this, with `{0}` for the
# object, so that what a student pastes is what was run.
OPERATORS = {
    **{f"__{name}__": f"{name}({{0}})" for name in ("len", "str", "repr", "bool", "abs", "next")},
    **{f"__{name}__": f"{name}({{0}})" for name in ("int", "float", "round")},
    "__iter__": "list({0})",
    "__reversed__": "list(reversed({0}))",
    "__contains__": "{1} in {0}",
    "__hash__": "hash({0}) == hash({1})",
    "__getitem__": "{0}[{1}]",
    "__setitem__": "{0}[{1}] = {2}",
    "__delitem__": "del {0}[{1}]",
    "__neg__": "-{0}",
    "__pos__": "+{0}",
    "__invert__": "~{0}",
    "__format__": "format({0}, {1})",
}
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_ARITHMETIC = {"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%"}
_ARITHMETIC |= {"pow": "**", "matmul": "@", "and": "&", "or": "|", "xor": "^"}
OPERATORS |= {f"__{name}__": f"{{0}} {sign} {{1}}" for name, sign in _COMPARISONS.items()}
OPERATORS |= {f"__{name}__": f"{{0}} {sign} {{1}}" for name, sign in _ARITHMETIC.items()}
OPERATORS |= {f"__r{name}__": f"({{1}}) {sign} {{0}}" for name, sign in _ARITHMETIC.items()}
OPERATORS |= {f"__i{name}__": f"{{0}} {sign}= {{1}}" for name, sign in _ARITHMETIC.items()}


class Step(NamedTuple):
    target: str  # `MAIN`, `GRADED`, a name in the file, or a kept object's member, as in "a.push"
    arguments: tuple[Any, ...] = ()  # for a program, `sys.argv[1:]`
    keywords: Mapping[str, Any] = {}
    bind: str = ""  # keeps the result under this name
    is_attribute: bool = False  # read it or, given one argument, set it

    @property
    def owner(self) -> str:
        return self.target.rpartition(".")[0]

    @property
    def member(self) -> str:
        return self.target.partition(".")[2]

    def names_needed(self) -> set[str]:
        """The kept objects that it works on or is given."""
        return {self.owner, *_names_in([self.arguments, self.keywords])} - {""}


def _names_in(value: Any) -> Iterator[str]:
    if isinstance(value, Ref):
        yield value.name
    elif isinstance(value, list | tuple | set | frozenset | dict):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _names_in(item)


@dataclass(frozen=True)
class Script:
    """No tuple, because a tuple that an author yields is the arguments of a call."""

    steps: tuple[Step, ...]
    stdin: tuple[str, ...] = ()  # lines, without their ends
    files: Mapping[str, str | bytes] = field(default_factory=dict)

    @property
    def text(self) -> str:
        """All of the standard input."""
        return "".join(f"{line}\n" for line in self.stdin)

    @property
    def argv(self) -> list[str]:
        return list(self.steps[0].arguments) if self.is_program else []

    @property
    def is_program(self) -> bool:
        return self.steps[0].target == MAIN

    @property
    def is_one_call(self) -> bool:
        return len(self.steps) == 1 and self.steps[0].target == GRADED and not self.steps[0].bind

    def to_data(self) -> dict[str, Any]:
        parts = {"steps": [tuple(step) for step in self.steps], "stdin": self.text}
        return {name: part for name, part in (parts | {"files": self.files}).items() if part}

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        steps = tuple(Step(*step) for step in data["steps"])
        return cls(steps, lines_of(data.get("stdin", "")), data.get("files", {}))


def object_name(number: int) -> str:
    return ascii_lowercase[number] if number < len(ascii_lowercase) else f"object{number + 1}"


def lines_of(text: str) -> tuple[str, ...]:
    return tuple(text.removesuffix("\n").split("\n")) if text else ()


class Seen(NamedTuple):
    """Only what the exercise compares is filled in."""

    outcome: Any  # a value or a `Raised`; for a program that ends, its exit code
    printed: str = ""
    arguments: tuple[Any, ...] | None = None  # afterwards: those by position, then those by keyword
    written: dict[str, str | bytes | None] | None = None  # None stands for a file that was deleted


class Playing(NamedTuple):
    """How one function's, class's or program's scripts are played, and what is seen of them."""

    sees_printed: bool = False
    sees_prompts: bool = False
    sees_arguments: bool = False
    sees_written: bool = True
    raises: tuple[str, ...] = ()  # any other exception ends the script
    items_taken: int = 100  # of an iterator, which may be endless
    renews: bool = False  # each script starts from the file as it was just after loading


def as_hook_arguments(case: Any) -> tuple[tuple[Any, ...], Mapping[str, Any]]:
    """What an author's hooks get for a stored case: a call's own arguments, or else the script."""
    if isinstance(case, tuple):
        return case, {}
    script = Script.from_data(case)
    if script.is_one_call and not (script.stdin or script.files):
        return script.steps[0].arguments, script.steps[0].keywords
    return (script,), {}


def as_hook_answer(case: Any, answer: Any) -> Any:
    """What an author's hooks get for an answer: a program's output, or what the steps gave."""
    if isinstance(case, tuple) or not isinstance(answer, list):
        return answer
    script, trace = Script.from_data(case), [Seen(*seen) for seen in answer]
    first = trace[0]
    if script.is_program:
        return first.printed if isinstance(first.outcome, int) else first.outcome
    if not script.is_one_call:
        return [seen.outcome for seen in trace]
    return first.outcome if first.arguments is None else (first.outcome, first.arguments)
