"""From what an author yields to a case as it is stored, or to the reason why it cannot be one."""

import posixpath
import sys
from dataclasses import replace
from inspect import isgeneratorfunction, signature
from typing import Any

from grader.exercises.inside.script_shrinking import without_orphans
from grader.exercises.inside.units import AuthorError, Unit, place_of
from grader.sandbox.scripts import GRADED, MAIN, Script, Step, as_hook_arguments
from grader.sandbox.values import Opaque, decode, encode, is_plain
from grader.script_writing import Action, run, script

Yield = tuple[bool, str]  # whether it is a script, and its text
StoredCase = tuple[Any, ...] | dict[str, Any]
_MAX_STEPS = 1000


def copied(yielded: Any) -> Yield:
    if isinstance(yielded, Action):
        yielded = script(yielded)
    return (
        (True, encode(yielded.to_data()))
        if isinstance(yielded, Script)
        else (False, encode(yielded))
    )


def as_case(unit: Unit, yielded: Yield) -> StoredCase:
    """Raises `TypeError` for something of the wrong kind."""
    is_script, value = yielded[0], decode(yielded[1])
    if isinstance(value, Opaque) and value.why == "large":
        raise TypeError("a case is too large")
    if unit.kind == "program":
        if isinstance(value, str):
            return (run(value) if value else run()).to_data()
        if not (is_script and Script.from_data(value).is_program):
            raise TypeError('a program takes its input as text, as in `yield "3 4"`, or a run(…)')
    elif unit.is_of_class:
        if not is_script or not any(step[0] == GRADED for step in value["steps"]):
            raise TypeError("a class takes steps, as in `yield script(new(), do('pop'))`")
    elif not is_script:
        value = value if isinstance(value, tuple) else (value,)
        if unit.needs_scripts or isgeneratorfunction(_graded(unit)):
            return Script((Step(GRADED, value),)).to_data()
    elif unit.draws > 1 or any(step[0] == MAIN for step in value["steps"]):
        raise TypeError(f"{unit.name} takes a tuple of arguments")
    case: StoredCase = value
    return case


def _graded(unit: Unit) -> Any:
    return getattr(sys.modules["reference"], unit.target)


def is_valid(unit: Unit, case: StoredCase) -> bool:
    if not (test := unit.hook("valid")):
        return True
    arguments, keywords = as_hook_arguments(decode(encode(case)))
    return bool(test(*arguments, **keywords))


def shown(unit: Unit, case: StoredCase) -> str:
    if isinstance(case, tuple):
        return f"{unit.name}({repr(case)[1:-1].rstrip(',')[:200]})"
    own = Script.from_data(case)
    if own.is_program:
        return f"the input {own.text[:200]!r}" if own.stdin else f"the run with {own.argv}"[:200]
    calls = (f"{s.target.replace(GRADED, unit.target)}{s.arguments!r}" for s in own.steps)
    return "; ".join(calls).replace(",)", ")")[:200]


def admit(unit: Unit, yielded: Yield, place: str) -> str:
    try:
        case = as_case(unit, yielded)
    except TypeError as error:
        raise AuthorError(f"{place}: {error}") from None
    text = encode(case)
    if encode(...) in text:
        raise AuthorError(f"{place}: replace each `...` in this family with a value")
    if not is_plain(text):
        raise AuthorError(f"{place}: {shown(unit, case)} holds a value that is not plain data")
    steps = (Step(GRADED, case),) if isinstance(case, tuple) else _checked_steps(case, place)
    for step in (step for step in steps if step.target == GRADED):
        try:
            signature(_graded(unit)).bind(*step.arguments, **step.keywords)
        except ValueError:  # a class that has only a built-in's constructor
            continue
        except TypeError as error:
            raise AuthorError(
                f"{place}: {shown(unit, case)} is not a possible call ({error}). Yield a tuple "
                "with one item for each parameter; write a single argument as `yield (value,)`"
            ) from None
    if not is_valid(unit, case):
        test = place_of(unit.hook("valid"))
        raise AuthorError(f"{place}: {shown(unit, case)} fails the validity test at {test}")
    return text


def _checked_steps(case: dict[str, Any], place: str) -> tuple[Step, ...]:
    own = Script.from_data(case)
    if len(own.steps) > _MAX_STEPS:
        raise AuthorError(f"{place}: a script has at most {_MAX_STEPS} steps")
    for name, content in own.files.items():
        is_inside = isinstance(name, str) and not name.startswith(("/", "..")) and name != "."
        if not is_inside or posixpath.normpath(name) != name:
            raise AuthorError(f'{place}: name a file as in "a.txt" or "in/a.txt", not {name!r}')
        if not isinstance(content, str | bytes):
            raise AuthorError(f"{place}: give the content of {name} as text or bytes")
    return own.steps


def for_method(unit: Unit, text: str) -> str | None:
    """A script for the whole class, with only this method and those that it needs."""
    whole, allowed = Script.from_data(decode(text)), {"", unit.method, *unit.needs}
    others = {step.bind for step in whole.steps if step.bind and step.target != GRADED}
    others -= {step.bind for step in whole.steps if step.owner}
    steps = without_orphans(s for s in whole.steps if s.member in allowed or s.owner in others)
    if unit.method != "__init__" and all(step.member != unit.method for step in steps):
        return None
    case = replace(whole, steps=steps).to_data()
    return encode(case) if is_valid(unit, case) else None
