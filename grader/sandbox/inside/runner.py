"""A confined child's life: take a request, run its steps, say that it is done."""

import builtins
import faulthandler
import mmap
import signal
import sys
from collections.abc import Sequence
from marshal import dumps, loads
from types import ModuleType
from typing import Any, NoReturn

from grader.sandbox.inside import loading, streams, watching
from grader.sandbox.inside.chance import seed
from grader.sandbox.inside.disk import DISK
from grader.sandbox.inside.importing import MemoryFinder, supplied_bodies
from grader.sandbox.inside.playing import Player, drawing
from grader.sandbox.inside.project_stage import ProjectStage
from grader.sandbox.inside.reporting import Channel, Journal, encode_error
from grader.sandbox.inside.scenes import scene_of
from grader.sandbox.inside.stage import Stage, StudentStage
from grader.sandbox.inside.stand_ins import StandIns, Wanted
from grader.sandbox.inside.stepping import record_lines
from grader.sandbox.inside.work import WorkCounter
from grader.sandbox.protocol import CHANGED, DEEP, DONE, READY, STEPPING, WORKED, Layout
from grader.sandbox.scripts import Playing
from grader.sandbox.values import MAX_CHARS, encode, is_too_large

# Our own frames must not count against the student's 1,000.
_RECURSION_LIMIT = 1000 + 20
_RESERVE_BYTES = 4 * 2**20
_PLAIN_RULES = Playing()
_SYS = vars(sys)
_REHEARSALS = 12
_REHEARSAL = """
def f(items):
    for n, item in enumerate(items):
        while not (item > 1 and items[n - 1] is not None):
            item += len([g(x) for x in range(n + 1)])
        if item == 2:
            return n, None
def g(x): return x
"""


def _leave(code: object = None) -> NoReturn:
    raise SystemExit(code)


def prepare() -> None:
    """Make the template look like an ordinary interpreter, once for all its children."""
    # Untrusted code gets a copy, so that rebinding a built-in upsets neither us nor the library.
    sys.modules["builtins"] = theirs = ModuleType("builtins")
    vars(theirs).update(vars(builtins), exit=_leave, quit=_leave)  # `python -S` has neither
    # doctest.testmod() and unittest.main() look here, and find nothing to run.
    sys.modules["__main__"] = ModuleType("__main__")
    sys.argv[:] = [""]
    sys.breakpointhook = lambda *_, **__: None  # nobody is there to tell a debugger to go on
    sys.setrecursionlimit(_RECURSION_LIMIT)


def _rehearse() -> None:
    """Python adapts code and fills its caches on first use. Each child would copy those pages."""
    for _ in range(_REHEARSALS):
        runner = Runner(Channel(-1), Journal(mmap.mmap(-1, mmap.PAGESIZE)))
        runner.load(_REHEARSAL, [], False, [], ())
        runner.call("f", [dumps(([1, 2],), 2)] * 4, 100, ("g",), 1)
    del sys.modules["submission"]


class ChildToBe:
    """All of a child that can be made before the fork. Afterwards it would cost copied pages."""

    def __init__(self) -> None:
        _rehearse()  # last of all, since an import undoes some of it
        seed(0)  # for loading. Calls seed again, if the code can tell.
        self._channel, self._journal = Channel(-1), Journal(mmap.mmap(-1, mmap.PAGESIZE))
        self._runner = Runner(self._channel, self._journal)
        signal.signal(signal.SIGUSR2, lambda _, frame: watching.find_loop(frame, self._channel))

    def serve(self, descriptor: int, memory: mmap.mmap) -> NoReturn:
        channel, journal, runner = self._channel, self._journal, self._runner
        channel.descriptor = descriptor
        journal.use(memory)
        streams.connect(journal)
        faulthandler.register(signal.SIGUSR1, descriptor, all_threads=False)
        channel.send(READY)
        while True:
            request, output_limit, *arguments = channel.receive()
            journal.start(output_limit)
            getattr(runner, request)(*arguments)
            channel.send(DONE)


class Runner:
    """One method for each request. See `Child` for their meaning."""

    def __init__(self, channel: Channel, journal: Journal) -> None:
        self._channel = channel
        self._journal = journal
        self._module = ModuleType("submission")
        self._stage = Stage(self._module)
        self._counter: WorkCounter | None = None
        # Given back to describe a MemoryError.
        self._reserve = mmap.mmap(-1, _RESERVE_BYTES, mmap.MAP_PRIVATE)

    def install(self, modules: list[tuple[str, str]]) -> None:
        for name, source in modules:
            self._module = sys.modules[name] = ModuleType(name)
            exec(compile(source, f"<{name}>", "exec"), vars(self._module))
        self._stage = vars(self._module).get("STAGE") or Stage(self._module)

    def load(
        self,
        source: str,
        skip: list[int],
        only_definitions: bool,
        stand_ins: list[Wanted],
        forbidden: tuple[str, ...],
        cells: Sequence[int] = (),
        jupyter: bool = False,
        data: dict[str, bytes] | None = None,
        only_compile: bool = False,
        layout_fields: tuple[Any, ...] = (),
    ) -> None:
        sys.modules[self._module.__name__] = self._module
        namespace, journal = vars(self._module), self._journal
        namespace["__builtins__"] = vars(sys.modules["builtins"])
        DISK.provide(data)
        if data is not None:
            streams.relay(journal)
        replacements = StandIns(stand_ins, namespace, self._channel)
        layout = Layout(*layout_fields) if layout_fields else None
        if layout and layout.listed:
            self._counter = counter = loading.counter_for(forbidden)
            self._stage = project = ProjectStage(
                source, layout, forbidden, counter, replacements, journal
            )
            if not project.compile():
                return
            if only_compile:
                project.answer_outline({})
            else:
                project.load(set(skip), only_definitions)
            return
        if not (file := loading.compile_program(source, forbidden, journal, cells, jupyter)):
            return
        self._stage = stage = StudentStage(self._module, file, replacements, journal)
        self._counter, stage.uses_chance = file.counter, "random" in source
        if layout:
            stage.own_modules = MemoryFinder(supplied_bodies(layout.supplied)).names
            stage.uses_chance = True
        if only_compile:
            journal.answer(encode(loading.outline(file, {})))
        else:
            stage.load(set(skip), only_definitions)

    def call(
        self,
        path: str,
        cases: list[bytes],
        limit: int,
        watched: tuple[str, ...],
        draws: int,
        playing: tuple[Any, ...] = (),
    ) -> None:
        journal, stage, counter = self._journal, self._stage, self._counter
        rules = Playing(*playing) if playing else _PLAIN_RULES
        function: Any = None
        player: Player | None = None
        if stage.uses_chance:
            seed(0)
        is_stepping = STEPPING in watched
        needs_preparing = rules.renews or counter is not None or is_stepping
        resume, is_watching = (
            watching.watch_calls(stage.names(), () if is_stepping else watched, journal),
            True,
        )
        for case in cases:
            arguments = loads(case)
            if needs_preparing:
                self._prepare(path, rules, is_stepping)
            is_watching = is_watching and resume()
            is_call = type(arguments) is tuple
            try:
                if is_call:
                    if function is None:
                        function = drawing(stage.graded(path), draws)
                    answer = encode(function(*arguments), limit)
                else:
                    player = player or Player(stage, path, rules, limit, journal, len(cases) == 1)
                    answer = player.answer(arguments, draws)
            except BaseException as error:
                if watching.is_out_of_memory(error):
                    self._answer_out_of_memory(error)
                    break
                answer = encode_error(error)
                if len(cases) == 1 and stage.is_students:
                    journal.event(scene_of(error))
            if _SYS.get("stdout") is not journal:
                streams.flush(journal)
            try:
                if is_call and dumps(arguments, 2) != case:
                    journal.event(CHANGED)
            except ValueError:  # they now hold something that is not plain
                journal.event(CHANGED)
            if counter:
                journal.event(f"{WORKED}{counter.steps}")
            journal.answer(answer)
            if answer[-2:] == '"]' and limit < MAX_CHARS and is_too_large(answer):
                break
        sys.setprofile(None)

    def converse(self, module: str, *arguments: Any) -> None:
        """Hands the socket over, to a module with which the template was extended."""
        sys.modules[module].converse(self._channel, self._stage, *arguments)

    def _prepare(self, path: str, rules: Playing, is_stepping: bool) -> None:
        if rules.renews:
            sys.setprofile(None)
            self._stage.renew(path)
        if self._counter:
            self._counter.steps = 0
        if is_stepping:
            record_lines(self._journal)

    def _answer_out_of_memory(self, error: BaseException) -> None:
        self._reserve.close()
        if watching.is_deep(error):
            self._journal.event(DEEP)
        self._journal.answer(encode_error(MemoryError().with_traceback(error.__traceback__)))
