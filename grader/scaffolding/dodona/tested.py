"""Reads a test suite in YAML, as Dodona's TESTed judge takes it."""

import ast
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import yaml

from grader.errors import InputError
from grader.scaffolding.dodona.evaluation import (
    Evaluation,
    ProgramRun,
    Session,
    Tab,
    prints,
    raises,
    returns,
)

_TOLERANCE = 1e-9
_READ = {"expression", "statement", "return", "stdout", "exception", "stdin", "arguments"}
_OF_NO_CONSEQUENCE = {"description", "files", "config", "exit_code"}


class _Tagged(NamedTuple):
    tag: str
    value: Any


class _SuiteLoader(yaml.SafeLoader):
    """TESTed marks an expression, an oracle and a value's type with tags of its own."""


def _tagged(loader: yaml.SafeLoader, tag: str, node: yaml.Node) -> _Tagged:
    if isinstance(node, yaml.MappingNode):
        return _Tagged(tag, loader.construct_mapping(node, deep=True))
    if isinstance(node, yaml.SequenceNode):
        return _Tagged(tag, loader.construct_sequence(node, deep=True))
    return _Tagged(tag, node.value if tag in ("expression", "text") else yaml.safe_load(node.value))


_SuiteLoader.add_multi_constructor("!", _tagged)


class _NotCarriedError(Exception):
    """Its message is the reason."""


def read_suite(name: str, text: str, found: Evaluation) -> None:
    try:
        root = yaml.load(text, _SuiteLoader)
        root = root if isinstance(root, dict) else {"tabs": root}
        for tab in root.get("tabs") or root["units"]:
            title = f"{name}, {tab.get('tab') or tab.get('unit')}"
            for number, (cases, options) in enumerate(_contexts(root, tab), 1):
                _read_context(f"{title} {number}", cases, options, found)
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"evaluation/{name} is not YAML: {' '.join(str(error).split())}") from None
    except (AttributeError, KeyError, TypeError, IndexError):
        raise InputError(f"evaluation/{name} is not a suite of tabs with test cases") from None


def _contexts(root: Any, tab: Any) -> Iterator[tuple[list[Any], dict[str, Any]]]:
    """The test cases of each, and its options by channel."""
    alone = ({"testcases": [case]} for case in tab.get("testcases") or tab.get("scripts") or ())
    for context in (*(tab.get("contexts") or tab.get("cases") or ()), *alone):
        options: dict[str, Any] = {}
        for level in (root, tab, context):
            options |= level.get("config") or {}
        yield context.get("testcases") or context["script"], options


def _read_context(place: str, cases: list[Any], options: dict[str, Any], found: Evaluation) -> None:
    unread = {key for case in cases for key in case} - _READ - _OF_NO_CONSEQUENCE
    found.left_out += [f"{place.partition(',')[0]}: what it says under `{key}`" for key in unread]
    if not {"expression", "statement"} & cases[0].keys():
        _read_run(place, cases[0], options, found)
        found.left_out += [f"{place}: the calls after its run"] if cases[1:] else []
        return
    session = Session(place)
    try:
        session.lines = [line for case in cases for line in _lines(case, options)]
    except _NotCarriedError as reason:
        session.obstacle = str(reason)
    except (SyntaxError, ValueError):
        session.obstacle = "it is not Python"
    found.sessions.append(session)


def _read_run(place: str, case: Any, options: dict[str, Any], found: Evaluation) -> None:
    try:
        output, own = _text(case.get("stdout"), options.get("stdout"))
    except _NotCarriedError as reason:
        found.gaps.append(f"{place.partition(',')[0]}: {reason}, so write a @checker")
        output, own = None, {}
    if own.get("caseInsensitive"):
        found.settings["ignore_case"] = True
    if own.get("tryFloatingPoint"):
        found.settings |= {"compare": "numbers", "tolerance": _tolerance(own)}
    typed = str(case.get("stdin", ""))
    argv = tuple(map(str, case.get("arguments") or ()))
    run = ProgramRun(typed and typed.removesuffix("\n") + "\n", argv)
    found.tabs.append(Tab(place, [run], output))


def _text(given: Any, options: Any) -> tuple[str | None, dict[str, Any]]:
    given = given.value if isinstance(given, _Tagged) else given
    if not isinstance(given, dict):
        return None if given is None else str(given), options or {}
    if given.get("oracle") == "custom_check":
        raise _NotCarriedError("it is judged by a check function")
    return str(given["data"]), (options or {}) | given.get("config", {})


def _tolerance(options: dict[str, Any]) -> float:
    decimals = options.get("roundTo", 3) if options.get("applyRounding") else None
    return _TOLERANCE if decimals is None else min(0.1, 10.0 ** -int(decimals))


def _lines(case: Any, options: dict[str, Any]) -> list[str]:
    code = case.get("expression") or case["statement"]
    code = code["python"] if isinstance(code, dict) else str(code)
    code = ast.unparse(ast.parse(re.sub(r"\bsubmission\.", "", code.strip())))
    if error := case.get("exception"):
        if not isinstance(error, dict):
            return raises(code, "", str(error))
        return raises(code, error.get("types", {}).get("python", ""), str(error["message"]))
    lines = [code]
    if "return" in case:
        lines = returns(code, _value(case["return"]), _tolerance(options.get("return") or {}))
    printed, own = _text(case.get("stdout"), options.get("stdout"))
    if own.get("caseInsensitive") or own.get("tryFloatingPoint"):
        raise _NotCarriedError("what it prints is compared loosely")
    return lines if printed is None else prints(lines, printed)


def _value(given: Any) -> Any:
    match given:
        case _Tagged("expression", text):
            try:
                return ast.literal_eval(text.strip())
            except (ValueError, SyntaxError):
                raise _NotCarriedError("what it returns is no plain value") from None
        case _Tagged("oracle", _):
            raise _NotCarriedError("it is judged by a check function")
        case _Tagged("tuple" | "set" as kind, list(items)):
            return tuple(map(_value, items)) if kind == "tuple" else set(map(_value, items))
        case _Tagged(_, value):
            return _value(value)
        case list():
            return list(map(_value, given))
        case dict():
            return {key: _value(item) for key, item in given.items()}
    return given
