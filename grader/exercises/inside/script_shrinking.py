"""What "simpler" means for a script, and the ways to make one simpler."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import combinations
from typing import Any

from grader.exercises.inside.shrinking import by_turns, complexity, shorter, simpler_arguments
from grader.sandbox.scripts import Script, Step, lines_of

_STEP_WEIGHT = 1000  # a line less to read is worth more than any smaller value
_NUMBER = re.compile(r"(?<![\w.-])(0|-?[1-9]\d{0,17})(?![\w.])")
_FIELD = re.compile(r"[^ ,;\t]+[ ,;\t]?")
Lines = tuple[str, ...]


def case_complexity(case: Any) -> tuple[int, int, int]:
    """Of a call's arguments or a script's data. A number in a line counts as a number."""
    if isinstance(case, tuple):
        return complexity(case)
    script = Script.from_data(case)
    texts = [script.text, *script.argv, *script.files.values()]
    steps = [] if script.is_program else [(s.arguments, s.keywords) for s in script.steps]
    items, containers, magnitude = complexity((steps, [_parts(text) for text in texts]))
    return items + _STEP_WEIGHT * (len(script.steps) - 1), containers, magnitude


def _parts(text: str | bytes) -> Any:
    if isinstance(text, bytes):
        return text
    return [int(part) if index % 2 else part for index, part in enumerate(_NUMBER.split(text))]


def without_orphans(steps: Iterable[Step]) -> tuple[Step, ...]:
    """Less the steps that need an object which no earlier one makes."""
    kept, names = [], set[str]()
    for step in steps:
        if step.names_needed() <= names:
            kept.append(step)
            names.add(step.bind)
    return tuple(kept)


def with_fewer_steps(script: Script) -> Iterator[Script]:
    starts = (script.steps[:end] for end in range(1, len(script.steps)))
    for steps in by_turns([starts, shorter(script.steps)]):
        if kept := without_orphans(steps):
            yield replace(script, steps=kept)


def with_fewer_objects(script: Script) -> Iterator[Script]:
    """One object takes over what was done to a later one."""
    for kept, gone in combinations([step.bind for step in script.steps if step.bind], 2):
        # `a.transfer(a)` would ask something that the author's cases never did.
        if any({kept, gone} <= step.names_needed() for step in script.steps):
            continue
        steps = [
            step._replace(target=f"{kept}.{step.member}") if step.owner == gone else step
            for step in script.steps
            if step.bind != gone
        ]
        yield replace(script, steps=without_orphans(steps))


def with_known_arguments(script: Script, known: Mapping[str, list[Any]]) -> Iterator[Script]:
    """`known` holds arguments that the author's own cases give, by method or target."""
    for index, step in enumerate(script.steps):
        for arguments in known.get(step.member or step.target, ()):
            if len(arguments) == len(step.arguments):
                yield _with_step(script, index, step._replace(arguments=arguments))


def with_simpler_values(script: Script) -> Iterator[Script]:
    """Only a validity test can tell which of these the statement allows."""
    sources = [_with_simpler_file(script, name) for name in script.files]
    sources.append(replace(script, stdin=lines) for lines in _simpler_lines(script.stdin))
    if script.is_program:
        shrunk = _simpler_lines(tuple(script.argv))
        sources.append(_with_step(script, 0, script.steps[0]._replace(arguments=a)) for a in shrunk)
    else:
        sources += [_with_simpler_step(script, index) for index in range(len(script.steps))]
    return by_turns(sources)


def _with_step(script: Script, index: int, step: Step) -> Script:
    return replace(script, steps=(*script.steps[:index], step, *script.steps[index + 1 :]))


def _with_simpler_step(script: Script, index: int) -> Iterator[Script]:
    step = script.steps[index]
    count = len(step.arguments)
    for name in step.keywords:
        others = {key: value for key, value in step.keywords.items() if key != name}
        yield _with_step(script, index, step._replace(keywords=others))
    for values in simpler_arguments((*step.arguments, *step.keywords.values())):
        # The name of a file is no value to shrink.
        if all(name in values for name in script.files if name in step.arguments):
            keywords = dict(zip(step.keywords, values[count:], strict=True))
            yield _with_step(
                script, index, step._replace(arguments=values[:count], keywords=keywords)
            )


def _with_simpler_file(script: Script, name: str) -> Iterator[Script]:
    content = script.files[name]
    variants: Iterable[str | bytes]
    if isinstance(content, bytes):
        variants = shorter(content)
    else:
        end = "\n" if content.endswith("\n") else ""
        variants = (
            "\n".join(lines) + end if lines else "" for lines in _simpler_lines(lines_of(content))
        )
    for variant in variants:
        yield replace(script, files={**script.files, name: variant})


def _simpler_lines(lines: Lines) -> Iterator[Lines]:
    within = [_with_simpler_line(lines, index) for index in range(len(lines))]
    return by_turns([_with_fewer_lines(lines), _with_smaller_numbers(lines), by_turns(within)])


def _with_fewer_lines(lines: Lines) -> Iterator[Lines]:
    yield from shorter(lines)
    # Input often starts with the number of lines that follow.
    for start in (1, 2):
        for rest in shorter(lines[start:]):
            yield from _recounted((*lines[:start], *rest), start, len(lines) - start, len(rest))


def _with_simpler_line(lines: Lines, index: int) -> Iterator[Lines]:
    def having(line: str) -> Lines:
        return (*lines[:index], line, *lines[index + 1 :])

    line = lines[index]
    fields = _FIELD.findall(line)
    for fewer in shorter(fields) if len(fields) > 1 else ():
        yield (changed := having("".join(fewer).rstrip(" ,;\t")))
        yield from _recounted(changed, index, len(fields), len(fewer))
    if not all(_NUMBER.fullmatch(field.rstrip(" ,;\t")) for field in fields):
        for (text,) in simpler_arguments((line,)):
            yield having(text)
            yield from _recounted(having(text), index, len(line), len(text))


def _recounted(lines: Lines, before: int, old: int, new: int) -> Iterator[Lines]:
    """With one number in the first lines, which may be a count, changed from `old` to `new`."""
    for index, line in enumerate(lines[: min(before, 3)] if old != new else ()):
        for found in _NUMBER.finditer(line):
            if int(found[0]) == old:
                changed = f"{line[: found.start()]}{new}{line[found.end() :]}"
                yield (*lines[:index], changed, *lines[index + 1 :])


def _with_smaller_numbers(lines: Lines) -> Iterator[Lines]:
    parts = _NUMBER.split("\n".join(lines))
    for numbers in simpler_arguments(tuple(map(int, parts[1::2]))) if parts[1:] else ():
        parts[1::2] = map(str, numbers)
        yield tuple("".join(parts).split("\n"))
