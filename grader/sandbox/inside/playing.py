"""Plays a script, and writes down its trace. The reference and a submission both come here."""

import ast
import builtins
import decimal
import sys
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from json.encoder import encode_basestring_ascii as quote
from marshal import dumps, loads
from typing import Any

from grader.sandbox.inside import streams, watching
from grader.sandbox.inside.chance import seed
from grader.sandbox.inside.console import Console, Screen
from grader.sandbox.inside.disk import DISK
from grader.sandbox.inside.reporting import Journal, encode_error
from grader.sandbox.inside.scenes import scene_of
from grader.sandbox.inside.stage import Stage, run_as_program
from grader.sandbox.protocol import CHANGED, STATEMENT
from grader.sandbox.scripts import GRADED, MAIN, OPERATORS, TYPED, Playing, Step
from grader.sandbox.values import Opaque, Ref, Yielded, decode, encode

_CONTAINERS = (list, tuple, set, frozenset, dict)


def drawing(function: Any, draws: int, write: Any = None, read: Any = loads) -> Any:
    """Its answer is the list of several calls' answers, each on arguments of its own."""
    if draws == 1:
        return function

    def call(*arguments: Any) -> list[Any] | None:
        case = write(arguments) if write else dumps(arguments, 2)
        seed(case)  # so that a case fails alone as it does among the others
        answers = [function(*(read(case) if n else arguments)) for n in range(draws)]
        return None if all(answer is None for answer in answers) else answers

    return call


class Player:
    """For one batch. A batch of one case is `detailed`: its steps and dialogue are reported too."""

    def __init__(
        self, stage: Stage, path: str, rules: Playing, limit: int, journal: Journal, detailed: bool
    ) -> None:
        self._stage, self._path, self._rules = stage, path, rules
        self._limit, self._journal, self._detailed = limit, journal, detailed
        self._kept: dict[str, Any] = {}
        self._console: Console | None = None

    def answer(self, case: Any, draws: int = 1) -> str:
        """`case` is a script's data, or any case's text if `marshal` could not carry it."""
        if type(case) is str:
            case = decode(case)
        if type(case) is dict:
            return self._play(case)
        before = encode(case)
        try:
            function = drawing(self._stage.graded(self._path), draws, encode, decode)
            return encode(function(*case), self._limit)
        finally:
            if encode(case) != before:
                self._journal.event(CHANGED)

    def _play(self, script: dict[str, Any]) -> str:
        rules, journal, theirs = self._rules, self._journal, vars(sys.modules["builtins"])
        room = min(journal.output_limit, self._limit)
        screen = Screen(room, rules.sees_prompts, journal if self._detailed else None)
        DISK.start(script.get("files", {}))
        console = Console(script.get("stdin", ""), screen, earlier=self._console)
        DISK.console = self._console = console
        output = screen if rules.sees_printed else journal
        earlier_input, theirs["input"] = theirs.get("input", builtins.input), console.input
        if self._stage.uses_chance:
            seed(0)
        earlier_streams = streams.redirect(console.stdin, output, screen.report_error)
        try:
            return f'["l",{",".join(self._trace(script["steps"], screen))}]'
        finally:
            streams.restore(earlier_streams)
            theirs["input"] = earlier_input
            DISK.stop()
            self._kept.clear()

    def _trace(self, steps: list[Any], screen: Screen) -> Iterator[str]:
        rules, room = self._rules, self._limit
        for number, fields in enumerate(steps, 1):
            if self._detailed:
                self._journal.event(f"{STATEMENT}{number}")
            arguments, goes_on = "null", True
            try:
                if fields[0] == MAIN:
                    outcome = self._run_program(fields[1])
                else:
                    outcome, arguments = self._take(Step(*fields), room)
            except BaseException as error:
                if watching.is_out_of_memory(error):
                    raise
                outcome = encode_error(error)
                if fields[0] != MAIN:
                    self._note_scene(error)
                is_declared = any(kind.__name__ in rules.raises for kind in type(error).__mro__)
                goes_on = is_declared and not Step(*fields).bind
            streams.flush(screen)
            changes = DISK.changes() if rules.sees_written else None
            written = encode(changes, room) if changes else "null"
            seen = f'["t",{outcome},{quote(screen.take())},{arguments},{written}]'
            yield seen
            room -= len(seen)
            if not goes_on or room < 0:
                return

    def _note_scene(self, error: BaseException) -> None:
        if self._detailed and self._stage.is_students:
            self._journal.event(scene_of(error))

    def _run_program(self, argv: tuple[str, ...]) -> str:
        try:
            return str(run_as_program(self._stage, self._path, argv, self._note_scene))
        finally:
            decimal.setcontext(decimal.Context())

    def _take(self, step: Step, room: int) -> tuple[str, str]:
        """Its outcome, and its arguments afterwards if those are compared."""
        arguments, keywords = self._given(step.arguments), self._given(step.keywords)
        everything = (*arguments, *keywords.values())
        before = encode(self._seen(everything))
        result = self._do(step, arguments, keywords)
        if step.bind:
            self._kept[step.bind] = result
            # What an object holds is its own business, even if its class extends `list`.
            graded = self._stage.graded(self._path)
            is_graded = isinstance(graded, type) and isinstance(result, graded)
            seen: Any = Opaque(GRADED if is_graded else type(result).__name__)
        elif isinstance(result, Iterator) and not self._name_of(result):
            items = [self._seen(item) for item in islice(result, self._rules.items_taken + 1)]
            seen = Yielded(
                tuple(items[: self._rules.items_taken]), len(items) > self._rules.items_taken
            )
        else:
            seen = self._seen(result)
        after = encode(self._seen(everything))
        if self._rules.sees_arguments:
            return encode(seen, room), encode(self._seen(everything), room)
        if after != before:
            self._journal.event(CHANGED)
        return encode(seen, room), "null"

    def _do(self, step: Step, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
        if step.target == GRADED:
            return self._stage.graded(self._path)(*arguments, **keywords)
        if step.target == TYPED:
            return self._as_at_a_prompt(*arguments)
        if not step.owner:
            if step.target not in self._stage.names():
                raise NameError(f"name {step.target!r} is not defined")
            return self._stage.names()[step.target](*arguments, **keywords)
        owner = self._kept[step.owner]
        if step.is_attribute and arguments:
            return setattr(owner, step.member, *arguments)
        if step.is_attribute:
            return getattr(owner, step.member)
        if step.member in OPERATORS:
            self._kept[step.owner], result = _operator(step.member)(owner, *arguments)
            return result
        return getattr(owner, step.member)(*arguments, **keywords)

    def _as_at_a_prompt(self, code: str) -> None:
        names = {"__builtins__": vars(sys.modules["builtins"])} | self._stage.names()
        for statement in ast.parse(code.strip(), "<call>").body:
            exec(compile(ast.Interactive([statement]), "<call>", "single"), names)

    def _given(self, value: Any) -> Any:
        """With each `Ref` replaced by its object."""
        if type(value) is Ref:
            return self._kept[value.name]
        if type(value) is dict:
            return dict(self._given(pair) for pair in value.items())
        return type(value)(map(self._given, value)) if type(value) in _CONTAINERS else value

    def _seen(self, value: Any, depth: int = 3) -> Any:
        """With each kept object replaced by its `Ref`, so that it shows which one was returned."""
        if not self._kept:
            return value
        if name := self._name_of(value):
            return Ref(name)
        if not depth or type(value) not in _CONTAINERS:
            return value
        if type(value) is dict:
            return {self._seen(k, 0): self._seen(v, depth - 1) for k, v in value.items()}
        return type(value)(self._seen(item, depth - 1) for item in value)

    def _name_of(self, value: Any) -> str:
        if type(value).__module__ == "builtins":
            return ""
        return next((name for name, kept in self._kept.items() if kept is value), "")


@cache
def _operator(member: str) -> Callable[..., tuple[Any, Any]]:
    """It gives the object afterwards, which `+=` may have replaced, and the result."""
    code = OPERATORS[member].format("a", "b", "c")
    try:
        compile(code, "<operator>", "eval")
    except SyntaxError:
        body = f"{code}; return a, None"
    else:
        body = f"return a, ({code})"
    namespace: dict[str, Any] = {}
    exec(compile(f"def operate(a, b=None, c=None): {body}", "<operator>", "exec"), namespace)
    operate: Callable[..., tuple[Any, Any]] = namespace["operate"]
    return operate
