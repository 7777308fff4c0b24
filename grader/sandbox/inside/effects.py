"""What a call does besides answering: it prints, and it changes its arguments.

`observe` writes that down where the reference runs, and `replay` does it again in a stand-in.
Both number the lists, dicts and sets in the arguments alike. A value that is one of those is
written as its number, so a row that was moved or returned is still the caller's own row.
"""

import contextlib
import io
import sys
from collections.abc import Callable, Iterator
from typing import Any

from grader.sandbox import arrays
from grader.sandbox.protocol import EFFECTS
from grader.sandbox.values import Raised, decode, encode


def observe(
    function: Callable[..., Any], arguments: tuple[Any, ...], keywords: dict[str, Any]
) -> str:
    """Calls `function`. Gives its answer, its output and its changes, as one text."""
    containers = list(_containers((*arguments, *keywords.values())))
    numbers = {id(container): number for number, container in enumerate(containers)}
    before = [encode(_content(container, numbers)) for container in containers]
    with contextlib.redirect_stdout(io.StringIO()) as output:
        try:
            answer = function(*arguments, **keywords)
        except Exception as error:
            kind, *bases = (base.__name__ for base in type(error).__mro__[:-1])
            answer = Raised(kind, bases=tuple(bases))
    after = [_content(container, numbers) for container in containers]
    changes = {n: content for n, content in enumerate(after) if encode(content) != before[n]}
    return EFFECTS + encode((_write(answer, numbers), output.getvalue(), changes))


def replay(observed: str, arguments: tuple[Any, ...]) -> Any:
    """Prints and changes `arguments` as the observed call did, and gives its answer."""
    answer, printed, changes = decode(observed.removeprefix(EFFECTS))
    containers = list(_containers(arguments))
    for number, content in changes.items():
        container, items = containers[number], [_read(item, containers) for item in content]
        if arrays.CONVERTER and arrays.is_real(container):
            arrays.CONVERTER.overwrite(container, decode(items[0]))
            continue
        container.clear()
        if isinstance(container, dict):
            for key, value in items:  # a Counter's `update` would count the pairs
                container[key] = value
        elif isinstance(container, set):
            container.update(items)
        else:
            container.extend(items)
    sys.stdout.write(printed)
    return _read(answer, containers)


def _containers(value: Any) -> Iterator[Any]:
    if isinstance(value, list | dict | set) or arrays.is_real(value):
        yield value
    if isinstance(value, list | tuple | dict):
        for item in dict.values(value) if isinstance(value, dict) else value:
            yield from _containers(item)


def _content(container: Any, numbers: dict[int, int]) -> list[Any]:
    if arrays.is_real(container):
        return [encode(container)]
    items = container.items() if isinstance(container, dict) else container
    return [_write(item, numbers) for item in items]


def _write(value: Any, numbers: dict[int, int]) -> Any:
    """Every tuple in the result is a tag with its content."""
    if id(value) in numbers:
        return "argument", numbers[id(value)]
    for kind in (list, tuple, dict):
        if isinstance(value, kind):
            return kind.__name__, _content(value, numbers)
    return value


def _read(written: Any, containers: list[Any]) -> Any:
    if not isinstance(written, tuple):
        return written
    tag, content = written
    if tag == "argument":
        return containers[content]
    kind = {"list": list, "tuple": tuple, "dict": dict}[tag]
    return kind(_read(item, containers) for item in content)
