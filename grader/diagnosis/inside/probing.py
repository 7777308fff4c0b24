"""Tries edits of a student's file on a few cases. Each public function is a request from `where`.

The child has no expected answers. It is told which cases the file passes as it stands, and drops an
edit that changes one of those answers, or none of the others. The parent judges what is left.
Endless loops are cut off by a count of lines, so that a search goes the same way on any machine.
"""

import ast
import contextlib
import io
import sys
import warnings
from marshal import loads
from types import CodeType, FrameType, ModuleType
from typing import Any, NamedTuple

from grader.diagnosis.inside.edits import all_edits
from grader.diagnosis.inside.text import Edit, FileText
from grader.sandbox.inside import streams
from grader.sandbox.inside.chance import seed
from grader.sandbox.inside.disk import DISK
from grader.sandbox.inside.importing import MemoryFinder, forget, supplied_bodies
from grader.sandbox.inside.playing import Player, drawing
from grader.sandbox.inside.stage import Stage
from grader.sandbox.protocol import SUBMISSION_FILE
from grader.sandbox.scripts import Playing
from grader.sandbox.values import Raised, decode, encode

_MOST_LINES, _SPARE_LINES, _TIMES_AS_MANY = 30_000, 300, 5
_ANSWER_CHARS = 20_000
_JOURNAL: Any = sys.stdout
Outcome = tuple[str, str]  # the encoded answer, and what a plain call printed


class _TooLong(BaseException):
    pass


class _Piece(NamedTuple):
    """Whole lines of the file, with a top-level statement."""

    start: int
    end: int
    code: CodeType | None  # None for one that is not run


class _EditedStage(Stage):
    def __init__(self) -> None:
        super().__init__(ModuleType("submission"))
        self.codes: list[CodeType] = []

    def renew(self, path: str) -> None:
        forget(self.own_modules)
        names = self.names()
        names.clear()
        names.update(__name__="submission", __builtins__=vars(sys.modules["builtins"]))
        self.run_main(path, names)

    def run_main(self, path: str, namespace: dict[str, Any]) -> None:
        for code in self.codes:
            exec(code, namespace)


class _Search:
    def __init__(self, target: str, rules: Playing, draws: int, texts: list[str]) -> None:
        self._target, self._rules, self._draws, self._texts = target, rules, draws, texts
        self.stage = _EditedStage()
        self._player = Player(self.stage, target, rules, _ANSWER_CHARS, _JOURNAL, False)
        self._lines_left = self._limit = self.lines_run = 0
        self.edits: list[Edit] = []

    def take(self, source: bytes) -> None:
        self._file = FileText(source)
        self.stage.uses_chance = b"random" in source
        self._pieces = list(map(self._piece, self._spans()))
        self.edits = all_edits(self._file, self._target, self._texts)

    def _spans(self) -> list[tuple[int, int, ast.stmt]]:
        starts, spans = self._file.line_starts, list[tuple[int, int, ast.stmt]]()
        for each in self._file.tree.body:
            first = min(node.lineno for node in (each, *getattr(each, "decorator_list", ())))
            start, end = starts[first - 1], starts[each.end_lineno or first] - 1
            if spans and start < spans[-1][1]:  # as in `a = 1; b = 2`
                start = spans.pop()[0]
            spans.append((start, end, each))
        return spans

    def _piece(self, span: tuple[int, int, ast.stmt]) -> _Piece:
        """Where functions are graded, what fails or only tries them out is left out."""
        start, end, statement = span
        code = self._compiled(start, self._file.source[start:end])
        if not self._target:
            return _Piece(start, end, code)
        if isinstance(statement, ast.Expr | ast.If):
            return _Piece(start, end, None)
        self.stage.codes.append(code)
        self._lines_left = _MOST_LINES
        try:
            with self._counting(), contextlib.redirect_stdout(io.StringIO()):
                self.stage.renew(self._target)
        except (Exception, SystemExit, _TooLong):
            self.stage.codes.pop()
            return _Piece(start, end, None)
        return _Piece(start, end, code)

    def _compiled(self, start: int, text: bytes) -> CodeType:
        above = "\n" * self._file.source.count(b"\n", 0, start)
        return compile(above + text.decode(), SUBMISSION_FILE, "exec", dont_inherit=True)

    def baseline(self, cases: list[bytes]) -> list[Outcome]:
        self._cases, self._limit, self._before = cases, _MOST_LINES, []
        self.stage.codes = [piece.code for piece in self._pieces if piece.code]
        most = 0
        for index in range(len(cases)):
            self._before.append(self._outcome(index, is_first=not index))
            most = max(most, self._limit - self._lines_left) if self._lines_left > 0 else most
        self._limit = min(_MOST_LINES, _TIMES_AS_MANY * most + _SPARE_LINES)
        return self._before

    def attempt(self, edit: Edit, passing: int) -> list[Outcome] | None:
        """The first `passing` cases are those that the file passes."""
        touched = [p for p in self._pieces if p.start < edit.end and edit.start < p.end]
        if not self._target and edit.kind in ("keyword", "indentation"):
            touched = self._pieces  # it may join a statement to the one above
        start = min([edit.start, *(piece.start for piece in touched)])
        end = max([edit.end, *(piece.end for piece in touched)])
        source = self._file.source
        try:
            code = self._compiled(
                start, source[start : edit.start] + edit.new + source[edit.end : end]
            )
        except (SyntaxError, ValueError):
            return None
        self.stage.codes = [
            *(piece.code for piece in self._pieces if piece.code and piece.end <= start),
            code,
            *(piece.code for piece in self._pieces if piece.code and piece.start >= end),
        ]
        outcomes: list[Outcome] = []
        for index, before in enumerate(self._before):
            outcomes.append(outcome := self._outcome(index, is_first=not index))
            is_worse = _is_error(outcome) and not _is_error(before) and not self._rules.raises
            if self._lines_left <= 0 and "_TooLong" not in before[0]:
                return None
            if (index < passing and outcome != before) or (is_worse and index <= passing):
                return None
        return None if outcomes == self._before else outcomes

    def _outcome(self, index: int, is_first: bool) -> Outcome:
        case, stage, output = loads(self._cases[index]), self.stage, io.StringIO()
        self._lines_left, earlier, sys.stdout = self._limit, sys.stdout, output
        sys.settrace(self._enter)
        try:
            if self._target and (is_first or self._rules.renews):
                stage.renew(self._target)
                output.truncate(output.seek(0))
                if stage.uses_chance:
                    seed(0)
            if type(case) is tuple:
                answer = encode(
                    drawing(stage.graded(self._target), self._draws)(*case), _ANSWER_CHARS
                )
            else:
                answer = self._player.answer(
                    decode(case) if type(case) is str else case, self._draws
                )
        except BaseException as error:
            kind, *bases = (base.__name__ for base in type(error).__mro__[:-1])
            answer = encode(Raised(kind, str(error)[:200], tuple(bases)))
        finally:
            sys.settrace(None)
            sys.stdout = earlier
        self.lines_run += self._limit - self._lines_left
        return answer, output.getvalue()[:_ANSWER_CHARS] if self._rules.sees_printed else ""

    @contextlib.contextmanager
    def _counting(self) -> Any:
        sys.settrace(self._enter)
        try:
            yield
        finally:
            sys.settrace(None)

    def _enter(self, frame: FrameType, _event: str, _argument: object) -> Any:
        return self._count if frame.f_code.co_filename == SUBMISSION_FILE else None

    def _count(self, _frame: FrameType, _event: str, _argument: object) -> Any:
        self._lines_left -= 1
        if self._lines_left <= 0:
            raise _TooLong
        return self._count


def _is_error(outcome: Outcome) -> bool:
    return '["x",' in outcome[0]


_search: _Search


def start(
    target: str,
    playing: tuple[Any, ...],
    draws: int,
    texts: list[str],
    data: dict[str, bytes] | None,
    supplied: dict[str, str],
) -> None:
    global _search
    warnings.simplefilter("ignore")  # an odd edit would have Python spend its time on warnings
    DISK.provide(data)
    if data is not None:
        streams.relay(_JOURNAL)
    _search = _Search(target, Playing(*playing), draws, texts)
    _search.stage.own_modules = MemoryFinder(supplied_bodies(supplied)).names


def take(source: bytes) -> int:
    """Gives the number of edits that there are to try on it."""
    _search.stage.codes = []
    _search.take(source)
    return len(_search.edits)


def baseline(cases: list[bytes]) -> list[Outcome]:
    return _search.baseline(cases)


def lines_run() -> int:
    """Since this was last asked."""
    count, _search.lines_run = _search.lines_run, 0
    return count


def attempt(number: int, passing: int) -> tuple[tuple[Any, ...], list[Outcome]] | None:
    edit = _search.edits[number]
    outcomes = _search.attempt(edit, passing)
    return None if outcomes is None else (tuple(edit), outcomes)
