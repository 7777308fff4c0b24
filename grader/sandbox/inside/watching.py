"""Observes running code: which functions it calls, and which loop it is stuck in."""

from collections.abc import Callable
from inspect import CO_GENERATOR, unwrap
from json.encoder import encode_basestring_ascii as quote
from sys import setprofile, settrace
from types import FrameType
from typing import Any

from grader.sandbox.inside.cycles import state_of
from grader.sandbox.inside.reporting import Channel, Journal
from grader.sandbox.protocol import CALLED, LOOP, RECURSES, RECURSION, REPEATS, is_untrusted_file

# Watching slows code down, so it ends long before it could cause a timeout.
_EVENTS_A_CASE = 100_000
_EVENTS_IN_ALL = 1_000_000
_LOOP_EVENTS = 4000
_ROUNDS_COMPARED = 6
_DEEP = 1100


def watch_calls(
    namespace: dict[str, Any], names: tuple[str, ...], journal: Journal
) -> Callable[[], bool]:
    """Report the first call of each named function, under whatever alias, and of `RECURSION`.

    Call the result before each case, for as long as it returns True. One busy case then cannot use
    up all the watching, and hide the calls that the others make.
    """
    waiting: dict[int, list[str]] = {}
    awaits_recursion = RECURSION in names
    for name in set(names) - {RECURSION}:
        function = unwrap(namespace.get(name, len))
        if code := getattr(function, "__code__", None):
            waiting.setdefault(id(code), []).append(name)
        else:  # it cannot be watched, and gets the benefit of the doubt
            journal.event(CALLED + quote(name)[1:-1])
    events, pause_at = _EVENTS_IN_ALL, 0

    def observe(frame: FrameType, event: str, _argument: object) -> None:
        nonlocal events, awaits_recursion
        events -= 1
        if awaits_recursion and event == "call" and _is_recursive(frame):
            awaits_recursion = False
            journal.event(CALLED + RECURSION)
        for name in waiting.pop(id(frame.f_code), ()):
            journal.event(CALLED + quote(name)[1:-1])
        if not (waiting or awaits_recursion) or events <= pause_at:
            setprofile(None)

    def resume() -> bool:
        nonlocal pause_at
        pause_at = max(0, events - _EVENTS_A_CASE)
        goes_on = bool(waiting or awaits_recursion) and events > 0
        setprofile(observe if goes_on else None)
        return goes_on

    return resume


def _is_recursive(frame: FrameType) -> bool:
    """Whether a function of the file has been called while it was still at work."""
    if not is_untrusted_file(frame.f_code.co_filename):
        return False
    caller = frame.f_back
    while caller and caller.f_code is not frame.f_code:
        caller = caller.f_back
    return caller is not None


def is_out_of_memory(error: BaseException) -> bool:
    # Python 3.11 raises SystemError when there is no room for another frame.
    return isinstance(error, MemoryError) or (isinstance(error, SystemError) and is_deep(error))


def is_deep(error: BaseException | None) -> bool:
    """Whether it was raised deeper than Python allows by default.

    Without memory a traceback comes in pieces, each the context of the next.
    """
    depth = 0
    while error and depth <= _DEEP:
        trace = error.__traceback__
        depth += 1
        while trace and depth <= _DEEP:
            trace, depth = trace.tb_next, depth + 1
        error = error.__context__
    return depth > _DEEP


def find_loop(interrupted: FrameType | None, channel: Channel) -> None:
    """Follow the code for a moment, and name the first line of the outermost loop that it is in.

    The line that a signal happens to hit is usually in an innocent helper that the loop calls.
    """
    stack: list[FrameType] = []
    while interrupted and len(stack) <= _DEEP:
        if is_untrusted_file(interrupted.f_code.co_filename):
            stack.append(interrupted)
        interrupted = interrupted.f_back
    if len(stack) > _DEEP:
        channel.send(b"\n%s0 %s" % (LOOP, RECURSES))
        return
    followed = {id(frame): _Followed(frame) for frame in reversed(stack)}
    events = _LOOP_EVENTS

    def trace(frame: FrameType, event: str, _argument: object) -> Any:
        nonlocal events
        events -= 1
        if event == "line" and id(frame) in followed:
            followed[id(frame)].visit()
        elif event == "return" and not frame.f_code.co_flags & CO_GENERATOR:
            followed.pop(id(frame), None)
        if events == 0 or not followed:
            settrace(None)
            loop = next((each for each in followed.values() if each.is_looping), None)
            finding = REPEATS if loop and loop.repeats else b""
            channel.send(b"\n%s%d %s" % (LOOP, min(loop.repeated) if loop else 0, finding))
        return trace

    for frame in stack:
        frame.f_trace = trace
    settrace(trace)


class _Followed:
    """A frame that was running when the signal came."""

    def __init__(self, frame: FrameType) -> None:
        self._frame = frame
        self._interrupted_at = frame.f_lineno or 0
        self._visited: set[int] = set()
        self.repeated: set[int] = set()
        # The earliest instruction seen is the top of the outermost loop that has come round.
        self._top = frame.f_lasti
        self._states: list[bytes | None] = []

    def visit(self) -> None:
        frame, line = self._frame, self._frame.f_lineno or 0
        (self.repeated if line in self._visited else self._visited).add(line)
        if frame.f_lasti < self._top or not self._states:
            self._top, self._states = frame.f_lasti, []
        if frame.f_lasti == self._top and len(self._states) < _ROUNDS_COMPARED:
            self._states.append(state_of(frame))

    @property
    def is_looping(self) -> bool:
        """A loop that only began after the signal is not where the time went."""
        return bool(self.repeated) and min(self.repeated) <= self._interrupted_at

    @property
    def repeats(self) -> bool:
        return None not in self._states and len(set(self._states)) < len(self._states)
