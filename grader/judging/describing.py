"""Puts a failure, and what else a run showed, into the messages of a verdict."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from grader.exercises.display import show, show_call
from grader.exercises.picture import Picture
from grader.exercises.script_display import show_case
from grader.judging.comparing import output_lines, same_output
from grader.judging.counterexample import Failure
from grader.judging.differences import Contrast, contrast, shared_length
from grader.judging.draws import WrongDraw
from grader.judging.faults import Fault
from grader.judging.function_run import Subject
from grader.judging.marking import Marks, read_answer
from grader.judging.program import StudentFile, asked_for_input, without_addresses
from grader.judging.script_describing import reworded, script_counterexample, script_problem
from grader.judging.verdict import Counterexample, FunctionStatus, Line, Message
from grader.sandbox.journal import Activity, Cause, Stop
from grader.sandbox.meter import Budget
from grader.sandbox.values import Raised, decode, encode
from grader.text import printable

_STATUS_BY_CAUSE = {Cause.MEMORY: FunctionStatus.MEMORY, Cause.CRASH: FunctionStatus.ERROR}
_SHOWN_OUTPUT = 400
_SHOWN_LINES = 8
_LINES_AT_A_GLANCE = 3
_LINES_SHOWN_WHOLE = 30
_SHOWN_VALUE = 1000


def status_after(stop: Stop) -> FunctionStatus:
    return _STATUS_BY_CAUSE.get(stop.cause, FunctionStatus.TIMEOUT)


def status_of(failure: Failure) -> FunctionStatus:
    if failure.stop:
        return status_after(failure.stop)
    raised = failure.fault is Fault.ANSWER and isinstance(failure.got, Raised)
    return FunctionStatus.ERROR if raised else FunctionStatus.WRONG


def problem_of(subject: Subject, failure: Failure, draw: WrongDraw | None = None) -> Message:
    if not failure.script:
        return _problem(subject, failure, draw)
    problem = script_problem(subject, failure) or _problem(subject, failure, draw)
    return reworded(problem, failure.script, failure.step)


def _problem(subject: Subject, failure: Failure, draw: WrongDraw | None) -> Message:
    source, events = subject.program.source, failure.events
    if failure.stop:
        return stopped(subject, failure.stop)
    if failure.fault is Fault.FORBIDDEN:
        values = {"name": printable(events.forbidden)}
        return Message("uses_forbidden", values, source.line(events.forbidden_line))
    if failure.fault is Fault.PRINTED:
        return Message("must_not_print", line=source.line(events.printed_line))
    if failure.fault is Fault.CHANGED:
        return Message("must_not_change")
    if failure.fault is Fault.WORK:
        return Message(
            "too_much_work", {"steps": str(events.work), "limit": str(failure.case.work)}
        )
    if failure.fault is Fault.OUTPUT:
        return Message("wrong_output")
    if isinstance(failure.got, Raised):
        trace = trace_of(subject.program, failure.got)
        if isinstance(failure.expected, Raised) and failure.got.is_a(failure.expected.type):
            values = {"type": printable(failure.expected.type)}
            return Message("wrong_message", values, trace[-1] if trace else None)
        id_ = "exited" if failure.got.is_a("SystemExit") else "raised"
        return Message(id_, {"type": printable(failure.got.type)}, trace[-1] if trace else None)
    if isinstance(failure.expected, Raised):
        return Message("should_raise", {"type": failure.expected.type})
    draws = subject.task.rules.draws
    if draw:
        return Message("wrong_draw", {"draws": str(draws), "number": str(draw.number)})
    if draws > 1 and isinstance(failure.got, list):
        id_ = "same_draws" if _all_alike(failure.got) else "rejected_draws"
        return Message(id_, {"draws": str(draws)})
    has_choice = draws == 1 and "checker" in subject.task.suite.hooks
    return Message("rejected_answer" if has_choice else "wrong_answer")


def _all_alike(answers: list[Any]) -> bool:
    return len(set(map(encode, answers))) == 1


def stopped(subject: Subject, stop: Stop) -> Message:
    return stop_message(stop, subject.task.budget, subject.program.source.line(stop.line))


def stop_message(stop: Stop, budget: Budget, line: Line | None) -> Message:
    if stop.cause is Cause.TOTAL and stop.activity is Activity.WAITING:
        return Message("stopped_total_idle", {"seconds": f"{budget.total_idle:g}"}, line)
    limits = {Cause.CPU: budget.step, Cause.TOTAL: budget.total, Cause.IDLE: budget.step_idle}
    limit = limits.get(stop.cause)
    values = {"seconds": f"{limit:g}"} if limit else {}
    return Message(f"stopped_{stop.cause}", values, line)


def trace_of(program: StudentFile, error: Raised) -> tuple[Line, ...]:
    lines = (program.source.line(frame.line, frame.function) for frame in error.frames)
    # A comprehension is a frame of its own, mostly on the line of the one around it.
    return tuple({line.number: line for line in lines if line}.values())


def counterexample_of(
    subject: Subject, failure: Failure, picture: Picture | None, draw: WrongDraw | None = None
) -> Counterexample:
    rules = subject.task.rules
    raised = isinstance(failure.got, Raised) and not failure.stop
    if failure.script:
        trace = (
            trace_of(subject.program, failure.got)
            if raised and failure.fault is Fault.ANSWER
            else ()
        )
        return replace(script_counterexample(subject, failure), trace=trace, picture=picture)
    call = show_call(subject.written, decode(failure.case.arguments))
    if rules.draws == 1:
        values = _values(subject, failure)
    else:
        # Of random answers, the reference's say no more than the statement does.
        call, got = _drawn(call, failure, draw)
        values = Contrast("", got, None)
    expected_printed, printed = _outputs(failure)
    return Counterexample(
        call=call,
        expected=values.expected,
        got=values.got,
        printed=printed,
        expected_printed=expected_printed if rules.printing == "compared" else None,
        after=show_case(subject.written, decode(failure.after.arguments)) if failure.after else "",
        trace=trace_of(subject.program, failure.got) if raised else (),
        picture=picture,
        difference=values.difference,
    )


def _values(subject: Subject, failure: Failure) -> Contrast:
    task, expected, got = subject.task, failure.expected, failure.got
    are_values = not isinstance(expected, Raised) and not isinstance(got, Raised)
    # Where many answers are right, differing from the expected one is not the mistake.
    if failure.fault is Fault.ANSWER and are_values and "checker" not in task.suite.hooks:
        return contrast(expected, got, task.rules.tolerance)
    return Contrast(_shown(expected), "" if failure.stop else _shown(got), None)


def _drawn(call: str, failure: Failure, draw: WrongDraw | None) -> tuple[str, str]:
    """The call and the answer to show for a function that is called several times for a case."""
    got = failure.got
    if failure.fault is not Fault.ANSWER:
        return call, ""
    if draw:
        return call, _shown(draw.answer)
    if not isinstance(got, list):
        return call, _shown(got)
    return f"[{call} for _ in range({len(got)})]", show(got, as_code=False)


def _shown(value: Any) -> str:
    if isinstance(value, Raised):
        return without_addresses(show(value))
    return show(value, _SHOWN_VALUE, as_code=False)


def _outputs(failure: Failure) -> tuple[str, str]:
    """What should be printed and what was. Long output is cut around its first wrong line."""
    expected = failure.case.printed
    if expected.count("\n") <= _LINES_SHOWN_WHOLE:
        return expected, _shown_output(failure)
    printed = _printed(failure)
    differs = not same_output(expected, printed)
    index = shared_length(output_lines(expected), output_lines(printed)) if differs else 0
    return _lines_around(expected, index), _lines_around(printed, index)


def _lines_around(text: str, index: int) -> str:
    lines = text.removesuffix("\n").split("\n")
    start, end = max(0, index - _LINES_AT_A_GLANCE), index + _SHOWN_LINES
    before, after = ["…"] if start else [], ["…"] if lines[end:] else []
    return "\n".join([*before, *lines[start:end], *after])


def _printed(failure: Failure) -> str:
    return printable(failure.events.printed, len(failure.events.printed))


def _shown_output(failure: Failure) -> str:
    lines = failure.events.printed.split("\n")
    most = failure.case.printed.count("\n") + _SHOWN_LINES
    kept = [*lines[:most], "…"] if any(lines[most:]) else lines[:most]
    return printable("\n".join(kept), len(failure.case.printed) + _SHOWN_OUTPUT)


def conduct_notes(
    subject: Subject, marks: Marks, was_stopped: bool = False, assisted: Marks | None = None
) -> Iterator[Message]:
    """Remarks on what costs no marks, where the function does it itself and not a wrong helper."""
    rules = subject.task.rules
    if not marks.run.events:
        return
    # Where a call was stopped, printing may be just what cost the marks.
    if rules.printing == "note" and not was_stopped:
        line = _own_printing_line(subject, marks)
        if line is not None:
            yield Message("printed", line=subject.program.source.line(line))
    if rules.changing_arguments == "note":
        runs = [each.run for each in (marks, assisted) if each]
        if all(any(events.changed for events in run.events.values()) for run in runs):
            yield Message("changed")


def _own_printing_line(subject: Subject, marks: Marks) -> int | None:
    """The prompt of an `input()` that failed is not counted as printing."""
    printing = {n: events.printed_line for n, events in marks.run.events.items() if events.printed}
    own = {line for line in set(printing.values()) if not _is_in_other_function(subject, line)}
    for index, line in printing.items():
        if line in own and not asked_for_input(read_answer(marks.answer(index))):
            return line
    return None


def output_notes(failure: Failure) -> Iterator[Message]:
    """Where long output first goes wrong. A dialogue points that out itself."""
    if failure.script and (failure.script.is_program or failure.script.stdin):
        return
    printed = printable(failure.seen.printed, len(failure.seen.printed))
    expected, got = output_lines(failure.expected_seen.printed), output_lines(printed)
    if failure.fault is Fault.OUTPUT and min(len(expected), len(got)) > _LINES_AT_A_GLANCE:
        yield Message("output_differs", {"number": str(shared_length(expected, got) + 1)})


def definition_notes(subject: Subject) -> Iterator[Message]:
    """In a notebook, the cell that the student ran last need not be the lowest."""
    program, name = subject.program, subject.written
    lines = program.outline.top_level_defs.get(name, [])
    definition = program.outline.functions.get(name)
    if len(lines) > 1 and definition and lines[-1] == definition.line:
        yield Message("defined_again", {"name": name}, program.source.line(lines[-1]))


def _is_in_other_function(subject: Subject, line: int) -> bool:
    """Whether the line is in another graded function, which has feedback of its own."""
    manifest, functions = subject.task.manifest, subject.program.outline.functions
    start = max((each.line for each in functions.values() if each.line <= line), default=0)
    names = {name for name, each in functions.items() if start and each.line == start}
    graded = {alias for name in manifest.functions for alias in manifest.aliases(name)}
    return subject.written not in names and bool(names & graded)
