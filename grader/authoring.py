"""What an exercise's own code imports. See docs/authors.md for the guide.

Exercise code runs in a sandbox, one for each exercise, so `REGISTRY` only ever holds one.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any, NamedTuple, TypeVar

from grader.sandbox.scripts import Script, Step
from grader.sandbox.values import Raised
from grader.script_writing import assign, call, do, new, read, run, script, use

__all__ = [
    "STOPPED",
    "Grid",
    "Raised",
    "Script",
    "Step",
    "Trial",
    "assign",
    "call",
    "cases",
    "checker",
    "do",
    "mistake",
    "new",
    "picture",
    "read",
    "run",
    "script",
    "shrinker",
    "use",
    "valid",
]

_F = TypeVar("_F", bound=Callable[..., Any])
Cell = tuple[int, int]

# What a call "raised" if it ran out of time or memory.
STOPPED = Raised("Stopped")


class Trial(NamedTuple):
    """One call of a submission. `got` is a value, a `Raised`, or `STOPPED`."""

    arguments: tuple[Any, ...]
    expected: Any
    got: Any
    failed: bool


class Grid(NamedTuple):
    """A picture of a case. Marks that are no cell of the grid are explained in its legend."""

    rows: Sequence[Sequence[object]]
    chain: Sequence[Cell] = ()  # coloured along a rainbow, and joined up
    asked: object = None
    expected: object = None
    got: object = None
    wrong: Sequence[Cell] = ()  # where an answer that is itself a grid goes wrong
    dark: Sequence[Cell] = ()  # obstacles and clues
    shifts: Sequence[int] = ()  # for hexagons: how many half cells each row lies to the right
    block: int = 0  # a thick line after every so many rows and columns


Symptom = Callable[[list[Trial]], bool | Mapping[str, object]]


class Family(NamedTuple):
    functions: tuple[str, ...]
    generate: Callable[[Random], Iterable[Any]]
    hidden: bool
    weight: float


class Mistake(NamedTuple):
    function: str
    version: Callable[..., Any]
    hint: dict[str, str]
    like: Symptom | None


@dataclass
class Registry:
    families: list[Family] = field(default_factory=list)
    mistakes: list[Mistake] = field(default_factory=list)
    hooks: dict[tuple[str, str], Callable[..., Any]] = field(default_factory=dict)


REGISTRY = Registry()


def _names(decorator: str, functions: tuple[object, ...]) -> tuple[str, ...]:
    if not functions or not all(isinstance(name, str) for name in functions):
        raise TypeError(f'@{decorator} needs the name of a function, as in @{decorator}("search")')
    return tuple(map(str, functions))


def cases(*functions: str, hidden: bool = False, weight: float = 1) -> Callable[[_F], _F]:
    """Mark a generator as a family of cases. Its docstring names the family.

    It takes a seeded `random.Random`, and yields a tuple of arguments for each call, the input for
    each run of a program, or a `call`, `script` or `run`. Students see
    only counts of a `hidden` family. `weight` is its share where partial credit is given.
    """
    names = _names("cases", functions)
    if not weight > 0:
        raise ValueError("a family's weight must be above 0")

    def register(generate: _F) -> _F:
        REGISTRY.families.append(Family(names, generate, hidden, float(weight)))
        return generate

    return register


def mistake(function: str, *, like: Symptom | None = None, **hint: str) -> Callable[[_F], _F]:
    """Mark a wrong version of `function`. The hint is its docstring, or `en="…", nl="…"`.

    A submission gets the hint if it answers every case as this version does. Where one mistake
    can behave in several ways, `like` widens that: it takes all of a submission's trials and says
    whether they show the mistake. It may return a dict, whose values fill the hint's {fields}.
    """
    _names("mistake", (function,))

    def register(version: _F) -> _F:
        texts = {"en": version.__doc__, **hint} if version.__doc__ else hint
        if not texts:
            raise ValueError(f"the mistake {version.__name__} needs a hint: give it a docstring")
        tidy = {language: " ".join(text.split()) for language, text in texts.items()}
        REGISTRY.mistakes.append(Mistake(function, version, tidy, like))
        return version

    return register


def _hook(role: str, functions: tuple[str, ...]) -> Callable[[_F], _F]:
    names = _names(role, functions)

    def register(hook: _F) -> _F:
        for name in names:
            if REGISTRY.hooks.setdefault((role, name), hook) is not hook:
                raise ValueError(f"{name} already has a @{role}")
        return hook

    return register


def valid(*functions: str) -> Callable[[_F], _F]:
    """Mark a test that takes a call's arguments and says whether the statement allows them."""
    return _hook("valid", functions)


def shrinker(*functions: str) -> Callable[[_F], _F]:
    """Mark a generator that takes a call's arguments and yields simpler ones."""
    return _hook("shrinker", functions)


def checker(*functions: str) -> Callable[[_F], _F]:
    """Mark a test that takes an answer, then the call's arguments, and says whether it is right."""
    return _hook("checker", functions)


def picture(*functions: str) -> Callable[[_F], _F]:
    """Mark a function that takes a failed `Trial` and returns a `Grid`."""
    return _hook("picture", functions)
