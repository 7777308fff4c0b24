"""*Where*: the lines of a student's own code, and the kinds of change, that would mend it."""

from dataclasses import replace

from grader.diagnosis.results import Help
from grader.diagnosis.searching import Draft, EditSearch
from grader.judging.judge import Judge
from grader.judging.program import StudentFile
from grader.judging.source import SourceCode
from grader.judging.verdict import (
    Diagnosis,
    FunctionStatus,
    FunctionVerdict,
    Message,
    Verdict,
    Where,
)

_NOTHING_TO_MEND = (FunctionStatus.CORRECT, FunctionStatus.FOLLOW_THROUGH, FunctionStatus.MISSING)


def can_be_sought(judge: Judge, function: FunctionVerdict) -> bool:
    """It takes cases that can be run one by one, in a single file."""
    task = judge.tasks[function.name]
    has_cases = bool(task.suite.visible) and not task.suite.tests
    return has_cases and function.status not in _NOTHING_TO_MEND and not task.manifest.submission


def with_where(judge: Judge, data: bytes, verdict: Verdict) -> Verdict:
    """For each function that fails."""
    finder = WhereFinder(judge, data, verdict)
    functions = []
    for function in verdict.functions:
        if where := finder.find(function.name):
            diagnosis = replace(function.diagnosis or Diagnosis(), where=where)
            function = replace(function, diagnosis=diagnosis)
        elif can_be_sought(judge, function):
            function = replace(function, notes=(*function.notes, Message("no_small_change")))
        functions.append(function)
    return replace(verdict, functions=tuple(functions))


def where_in(judge: Judge, data: bytes, name: str) -> Help:
    where = WhereFinder(judge, data, judge.judge(data, urgent=False)).find(name)
    return Help(where=where) if where else Help(notes=(Message("no_small_change"),))


class WhereFinder:
    """A function's wrong helpers are mended first, so that its own lines are what is told."""

    def __init__(self, judge: Judge, data: bytes, verdict: Verdict) -> None:
        self._judge, self._data = judge, data
        self._functions = {function.name: function for function in verdict.functions}
        self._skipped = [n.line.cell for n in verdict.notes if n.id == "cell_skipped" and n.line]
        self._mended: dict[tuple[str, bytes], Draft | None] = {}

    def find(self, name: str) -> Where | None:
        function = self._functions[name]
        if not can_be_sought(self._judge, function) or not function.counterexample:
            return None
        source = self._judge.read(self._data).without_cells(self._skipped)
        draft, helpers = Draft.of(source.text), []
        needed = self._judge.tasks[name].helpers
        for helper in (each for each in self._judge.tasks if each in needed):
            own = self._functions[helper]
            if can_be_sought(self._judge, own) and (mended := self._mend(own, source, draft)):
                draft = replace(mended, changes=(), added=frozenset())
                helpers.append(own.written)
        if not (mended := self._mend(function, source, draft)) or not mended.changes:
            return None
        changes = sorted(set(mended.changes), key=lambda change: (change[1], change[0]))
        said = tuple(Message(f"change_{kind}", line=source.line(line)) for kind, line in changes)
        return Where(said, mended.source.decode(), tuple(helpers))

    def _mend(self, function: FunctionVerdict, source: SourceCode, draft: Draft) -> Draft | None:
        def load(text: str) -> StudentFile:
            return self._judge.load(SourceCode(text, jupyter=source.jupyter), urgent=False)

        if (key := (function.name, draft.source)) not in self._mended:
            task, written = self._judge.tasks[function.name], function.written.partition(".")[0]
            self._mended[key] = EditSearch(task, written, load).mend(draft)
        return self._mended[key]
