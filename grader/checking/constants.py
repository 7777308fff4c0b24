"""Files that do no work, and so must earn nothing."""

from collections import Counter
from collections.abc import Iterator

from grader.exercises.display import imports_for, show
from grader.exercises.rules import Kind
from grader.exercises.suite import Case
from grader.judging.task import Task
from grader.judging.traces import read_trace
from grader.sandbox.scripts import MAIN, Script, Seen, Step
from grader.sandbox.values import Raised, Yielded, decode, encode, is_plain

_TRIED = 3
_IDLE_CLASS = """\
class {name}:
    def __init__(self, *_, **__): pass
    def __getattr__(self, _): return lambda *_, **__: None
"""


def constant_solutions(task: Task) -> Iterator[tuple[str, str]]:
    """What each does, in words, and its source."""
    if task.rules.kind in (Kind.CLASS, Kind.METHOD):
        yield "a class that does nothing", _IDLE_CLASS.format(name=task.manifest.target(task.name))
        return
    if not task.suite.has_cases:
        idle = "" if task.rules.kind is Kind.PROGRAM else f"def {task.name}(*_, **__): pass"
        yield "doing nothing", idle
        return
    cases = (*task.suite.visible.cases, *task.suite.hidden.cases)
    if (
        task.rules.kind is Kind.PROGRAM
        and all(map(_is_given_nothing, cases))
        and not task.host.data
    ):
        return  # a first program, such as "Hello", has only the one answer
    commonest = Counter((encode(seen.outcome), seen.printed) for seen in map(_last_step, cases))
    for (answer, printed), _ in commonest.most_common(_TRIED):
        value, printing = decode(answer), f"print({printed!r}, end='')"
        code = show(value, len(answer) * 10)
        if isinstance(value, Raised):
            ending = f"raise type({value.type!r}, (Exception,), {{}})({value.message!r})"
        elif task.rules.kind is Kind.PROGRAM:
            ending = f"raise SystemExit({code})"
        elif isinstance(value, Yielded):
            ending = f"yield from {show(value.items, len(answer) * 10)}"
        else:
            ending = f"return {code}" if is_plain(answer) else "pass"
        if task.rules.kind is Kind.PROGRAM:
            yield f"always printing {show(printed, 60)}", f"{printing}\n{ending}\n"
        else:
            lines = [
                *imports_for(value),
                f"def {task.name}(*_, **__):",
                f"    {printing}",
                f"    {ending}",
            ]
            yield f"always answering {show(value, 60)}", "\n".join(lines)


def _is_given_nothing(case: Case) -> bool:
    return Script.from_data(decode(case.arguments)) == Script((Step(MAIN),))


def _last_step(case: Case) -> Seen:
    expected = decode(case.expected)
    return read_trace(expected)[-1] if case.is_script else Seen(expected, case.printed)
