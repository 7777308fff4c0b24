"""Judges many files of one exercise side by side."""

import contextlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from queue import LifoQueue
from typing import Self, TypeVar

from grader.exercises.exercise import Exercise
from grader.exercises.suite import Suite
from grader.judging.judge import Judge
from grader.sandbox.launcher import Sandbox

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")
# Enough that one file which loops does not leave the other judges idle.
_AHEAD = 32


class JudgePool:
    """Judges on threads, each with a sandbox of its own: the work is done in the children."""

    def __init__(self, first: Sandbox, exercise: Exercise, suite: Suite, size: int) -> None:
        """`first` is the caller's, and the others are like it."""
        self._size = size
        self._idle: LifoQueue[Judge] = LifoQueue()
        self._stack = contextlib.ExitStack()
        others = [self._stack.enter_context(Sandbox(first.tier)) for _ in range(size - 1)]
        for sandbox in (*others, first):
            self._idle.put(self._stack.enter_context(Judge(sandbox, exercise, suite)))
        self._threads = ThreadPoolExecutor(size)
        self._stack.callback(self._threads.shutdown, cancel_futures=True)

    def map(
        self, work: Callable[[Judge, _Item], _Result], items: Iterable[_Item]
    ) -> Iterator[_Result]:
        """The results, in the items' order."""

        def lend(item: _Item) -> _Result:
            judge = self._idle.get()
            try:
                return work(judge, item)
            finally:
                self._idle.put(judge)

        pending: deque[Future[_Result]] = deque()
        for item in items:
            pending.append(self._threads.submit(lend, item))
            if len(pending) > _AHEAD * self._size:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()
