"""Puts the report on a failed test into the messages of a verdict."""

from dataclasses import replace

from grader.bridge.relay import Side, TestReport
from grader.exercises.display import show
from grader.judging.comparing import same
from grader.judging.describing import status_after, stop_message, trace_of
from grader.judging.differences import Contrast, contrast
from grader.judging.marking import read_answer
from grader.judging.program import StudentFile, without_addresses
from grader.judging.verdict import Counterexample, FunctionStatus, FunctionVerdict, Message
from grader.sandbox.meter import Budget
from grader.sandbox.values import Raised
from grader.text import printable

_SHOWN_CHARS = 400
_SHOWN_STEPS = 20_000


def describe_failure(
    verdict: FunctionVerdict, test: str, report: TestReport, program: StudentFile, budget: Budget
) -> FunctionVerdict:
    name = {"test": printable(test.partition("::")[2].replace("::", "."), 200)}
    example = Counterexample(_clean("\n".join(report.lines), _SHOWN_STEPS), "", "")
    status, problem, notes = FunctionStatus.WRONG, Message("test_failed", name), []
    error = read_answer(report.raised) if report.raised else None
    if report.stop:
        status, line = status_after(report.stop), program.source.line(report.stop.line)
        problem = Message("test_stopped", name, line)
        notes.append(stop_message(report.stop, budget, None))
    elif report.is_endless:
        status, problem = FunctionStatus.TIMEOUT, Message("test_too_long", name)
    elif report.outcome == "broken":
        status, problem = FunctionStatus.ERROR, Message("test_unreadable", name)
    elif report.missing:
        problem = Message("test_needs", name | {"name": printable(report.missing, 200)})
    elif isinstance(error, Raised):
        trace = trace_of(program, error)
        example = replace(example, got=_clean(show(error)), trace=trace)
        values = name | {"type": printable(error.type)}
        status = FunctionStatus.ERROR
        problem = Message("test_raised", values, trace[-1] if trace else None)
    elif report.left_is == "answer" and report.left != report.right:
        expected, got, difference = _contrast(report.right, report.left)
        example = replace(example, expected=expected, got=got, difference=difference)
    elif report.left_is == "output":
        expected, got = (_clean(str(read_answer(s.encoded))) for s in (report.right, report.left))
        example = replace(example, expected_printed=expected, printed=got)
    elif report.sign:
        left, right, _ = _contrast(report.left, report.right)
        claim = f"{left} {printable(report.sign, 10)} {right}"
        notes.append(Message("test_asserts", {"claim": claim}))
    elif report.claim:
        notes.append(Message("test_asserts", {"claim": _clean(report.claim)}))
    if report.typed:
        example = replace(example, stdin=_clean(report.typed))
    if report.words:
        notes.append(Message("test_says", {"words": _clean(" ".join(report.words.split()))}))
    if report.patched:
        notes.append(Message("test_patches", {"names": _clean(", ".join(report.patched))}))
    if report.printed and example.expected_printed is None:
        example = replace(example, printed=_clean(report.printed))
    return replace(
        verdict,
        status=status,
        problem=problem,
        counterexample=example if example.call else None,
        notes=tuple(notes),
    )


def _clean(text: str, limit: int = _SHOWN_CHARS) -> str:
    return printable(without_addresses(text), limit)


def _contrast(first: Side, second: Side) -> Contrast:
    if first.encoded and second.encoded:
        values = read_answer(first.encoded), read_answer(second.encoded)
        if not same(*values, 0):
            return contrast(*values, 0)
    return Contrast(_text(first), _text(second), None)


def _text(side: Side) -> str:
    return show(read_answer(side.encoded), _SHOWN_CHARS) if side.encoded else _clean(side.text)
