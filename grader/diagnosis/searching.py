"""Searches for the few edits after which one function passes every case.

Each edit is tried on a few *probes*: simple cases, some failing and some passing. One that passes
them all is judged in a fresh child, on all cases and on new ones. A case that it fails there
becomes a probe. Where no single edit is enough, the search goes on from those that mend most. It is
bounded by a count of tries, and not by time, so that it gives the same result again.
"""

import contextlib
import heapq
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count

from grader.diagnosis.inside.text import Edit
from grader.diagnosis.prober import LostError, Outcome, Prober
from grader.exercises.suite import Batch, Case
from grader.judging.function_run import Subject
from grader.judging.program import StudentFile
from grader.judging.source import UnreadableError
from grader.judging.task import Task
from grader.sandbox.journal import Events, Run
from grader.sandbox.meter import Budget

_MAX_EDITS = 3
# A try costs more where there is more code, and where that runs longer, so both count too.
_TRIES, _BYTES_A_TRY, _LINES_A_TRY = 6000, 600, 1000
_TRIES_A_FULL_RUN, _TRIES_A_STOP = 80, 800
_AT_ONCE = 60
_FAILING_PROBES, _PASSING_PROBES, _MAX_PROBES = 6, 4, 24
_KEPT_OF_A_SCAN = 4

Loader = Callable[[str], StudentFile]


@dataclass(frozen=True)
class Draft:
    """The student's file after some edits."""

    source: bytes
    origins: tuple[int, ...]  # for each of its lines, the student's line that it came from
    changes: tuple[tuple[str, int], ...] = ()  # the kind of each edit, and the student's line
    added: frozenset[bytes] = frozenset()  # lines that the student never wrote

    @classmethod
    def of(cls, text: str) -> "Draft":
        return cls(text.encode(errors="replace"), tuple(range(1, text.count("\n") + 2)))

    def after(self, edit: Edit) -> "Draft":
        source = self.source[: edit.start] + edit.new + self.source[edit.end :]
        first = self.source.count(b"\n", 0, edit.start)
        last = first + self.source.count(b"\n", edit.start, edit.end)
        # The child's word on the line counts only within what the edit touches.
        line = self.origins[min(max(edit.line - 1, first), last)]
        old, size = self.origins[first : last + 1], edit.new.count(b"\n") + 1
        new = (
            (old[:1] * size + old)[-size:]
            if edit.kind == "guard"
            else (old + old[-1:] * size)[:size]
        )
        origins = self.origins[:first] + new + self.origins[last + 1 :]
        lines = (
            edit.new.split(b"\n")[:-1] if edit.kind in ("guard", "missing_line", "prepare") else []
        )
        added = self.added | {each.strip() for each in lines}
        if self.source.split(b"\n")[first].strip() not in self.added:
            return Draft(source, origins, (*self.changes, (edit.kind, line)), added)
        # To adjust an added line is part of adding it.
        return Draft(source, origins, (*self.changes, self.changes[-1]), added)


class EditSearch:
    def __init__(self, task: Task, written: str, load: Loader) -> None:
        self._task, self._written, self._load = task, written, load
        self._tries_left = _TRIES
        self._probes: list[Case] = []
        self._failing_probes: list[Case] = []
        self._is_right: dict[tuple[Case, Outcome], bool] = {}

    def mend(self, start: Draft) -> Draft | None:
        """`start` itself if it passes already."""
        try:
            with contextlib.closing(self._load(start.source.decode())) as program:
                if not self._choose_probes(program):
                    return start if self._is_mended(start) else None
                with contextlib.closing(Prober(self._task, program, self._written)) as prober:
                    start, failing = replace(start, changes=()), list(self._failing_probes)
                    if mended := self._search(prober, start):
                        return mended
                    # Two faults may cancel out on a case, which then fails once either is mended.
                    self._probes = failing
                    return self._search(prober, start)
        except (LostError, UnreadableError):
            return None

    def _choose_probes(self, program: StudentFile) -> bool:
        """Failing cases with different answers, as those are likeliest to have other causes."""
        task, visible = self._task, self._task.suite.visible
        marks = Subject(task, program, self._written).run_alone(visible, self._hurried)
        failing = list(marks.faults)
        kinds = {marks.answer(index)[:12]: index for index in reversed(failing)}
        spread = failing[:: max(1, len(failing) // (2 * _FAILING_PROBES))]
        chosen = dict.fromkeys([*failing[:1], *sorted(kinds.values())[:3], *spread, *failing])
        passing = [index for index in range(len(visible)) if index not in marks.faults]
        apart = passing[len(passing) // 8 :: max(1, len(passing) // (2 * _PASSING_PROBES))]
        indices = [*apart[:_PASSING_PROBES], *list(chosen)[:_FAILING_PROBES]]
        self._probes = list(dict.fromkeys(visible.cases[index] for index in sorted(indices)))
        self._failing_probes = [
            visible.cases[n] for n in sorted(list(chosen)[: _FAILING_PROBES + 2])
        ]
        return bool(failing)

    @property
    def _hurried(self) -> Budget:
        return Budget(self._task.budget.step / 10, self._task.budget.total / 2)

    def _search(self, prober: Prober, start: Draft) -> Draft | None:
        order = count()
        waiting = [((0.0, 0), next(order), start)]
        seen = {start.source}
        while waiting and self._tries_left > 0:
            *_, draft = heapq.heappop(waiting)
            better: dict[tuple[Outcome, ...], tuple[float, Draft]] = {}
            for edited, outcomes, gain in self._scan(prober, draft):
                if self._share(outcomes) == 1:
                    probes = len(self._probes)
                    if self._is_mended(edited):
                        return edited
                    outcomes = [*outcomes, (str(probes), "")]
                if gain > 0 and edited.source not in seen:
                    better.setdefault(
                        tuple(outcomes), (self._share(outcomes[: len(self._probes)]), edited)
                    )
            best = sorted(better.values(), key=lambda each: -each[0])[:_KEPT_OF_A_SCAN]
            for share, edited in best if len(draft.changes) + 1 < _MAX_EDITS else ():
                seen.add(edited.source)
                heapq.heappush(waiting, ((-share, len(edited.changes)), next(order), edited))
        return None

    def _scan(self, prober: Prober, draft: Draft) -> Iterator[tuple[Draft, list[Outcome], float]]:
        """Each edit that keeps what passes, with its outcomes and how much better those are."""
        total, position, known = prober.take(draft.source), 0, 0
        cost = 1 + len(draft.source) / _BYTES_A_TRY
        while position < total and self._tries_left > 0:
            if known != len(self._probes):
                known, (passing, before) = len(self._probes), self._sort_probes(prober)
            numbers = range(position, min(total, position + _AT_ONCE))
            position = numbers.stop
            self._tries_left -= round(cost * len(numbers)) + prober.lines_run() // _LINES_A_TRY
            for tried in prober.attempts(numbers, passing):
                if not tried.edit:
                    self._tries_left -= _TRIES_A_STOP
                elif (edited := _applied(draft, tried.edit)) is not None:
                    yield edited, tried.outcomes, self._share(tried.outcomes) - before
                if not tried.edit or known != len(self._probes):
                    position = tried.number + 1
                    break

    def _sort_probes(self, prober: Prober) -> tuple[int, float]:
        """Puts those first that the draft passes. Gives their number, and the draft's share."""
        outcomes = prober.baseline(Batch(tuple(self._probes)))
        passes = {
            case: self._passes(case, own) for case, own in zip(self._probes, outcomes, strict=True)
        }
        share = self._share(outcomes)
        self._probes.sort(key=lambda case: not passes[case])
        prober.baseline(Batch(tuple(self._probes)))
        return sum(passes.values()), share

    def _share(self, outcomes: list[Outcome]) -> float:
        """Of the probes that pass. An answer counts for a little more than an exception."""
        pairs = list(zip(self._probes, outcomes, strict=False))
        scores = (
            1 if self._passes(case, own) else 0 if '["x",' in own[0] or own[0] == "null" else 0.25
            for case, own in pairs
        )
        return sum(scores) / len(pairs)

    def _passes(self, case: Case, outcome: Outcome) -> bool:
        if (key := (case, outcome)) not in self._is_right:
            run = Run([outcome[0]], {0: Events(printed=outcome[1])} if outcome[1] else {})
            self._is_right[key] = not self._task.marker.mark(Batch((case,)), run).faults
        return self._is_right[key]

    def _is_mended(self, draft: Draft) -> bool:
        task = self._task
        self._tries_left -= _TRIES_A_FULL_RUN
        try:
            program = self._load(draft.source.decode())
        except UnreadableError:
            return False
        with contextlib.closing(program):
            child, _ = program.shared(task.forbidden)
            for batch in filter(None, (task.opening, task.suite.visible, task.fresh_cases)):
                marks = task.run(child, self._written, batch, self._hurried)
                if marks.faults:
                    self._tries_left -= _TRIES_A_STOP if marks.run.stop else 0
                    failing = batch.cases[next(iter(marks.faults))]
                    if failing not in self._probes and len(self._probes) < _MAX_PROBES:
                        self._probes.append(failing)
                    return False
            return Subject(task, program, self._written).passes(task.suite.hidden, hidden=True)


def _applied(draft: Draft, edit: Edit) -> Draft | None:
    edited = draft.after(edit)
    try:
        edited.source.decode()
    except UnicodeDecodeError:  # a child may give any offsets
        return None
    return edited
