"""Puts the failure of a script into a verdict's problem and counterexample."""

import keyword
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from grader.exercises.display import MAX_CALL_CHARS, show
from grader.exercises.script_display import Listing, command_of, show_case
from grader.judging.comparing import same
from grader.judging.counterexample import Failure
from grader.judging.dialogues import READS_WHEN_STUCK, Exchange, dialogue_of
from grader.judging.differences import Contrast, contrast
from grader.judging.faults import Fault
from grader.judging.function_run import Subject
from grader.judging.outputs import text_difference
from grader.judging.program import without_addresses
from grader.judging.traces import TOO_MUCH_WRITTEN, content_after, wrong_file
from grader.judging.verdict import Counterexample, Message
from grader.sandbox.protocol import Said
from grader.sandbox.scripts import GRADED, Script, Seen
from grader.sandbox.values import Opaque, Raised, Ref, decode
from grader.text import printable

_SHOWN_TEXT = 2000
_SHOWN_VALUE = 1000
_QUOTED_FILE = 200
# White space that ends a line, an empty first or last line, or a last line without its end.
_INVISIBLE = re.compile(r"[^\S\n]\n|\A\n|\n\n\Z|[^\n]\Z")
_READS_SHOWN_PAST_THE_END = 3
# What is said of a call, and what says the same of a program or of several lines.
_FOR_A_PROGRAM = {
    "raised": "program_raised",
    "should_raise": "program_should_raise",
    "wrong_output": "program_output",
    "wrong_answer": "program_output",
    "stopped_cpu": "program_stopped_cpu",
    "stopped_total": "program_stopped_total",
    "stopped_memory": "program_stopped_memory",
}
_FOR_STEPS = {
    "raised": "step_raised",
    "should_raise": "step_should_raise",
    "wrong_output": "step_output",
    "wrong_answer": "step_answer",
}


def script_problem(subject: Subject, failure: Failure) -> Message | None:
    """For the faults that only a script can have."""
    assert failure.script
    if failure.fault is Fault.EXIT:
        codes = {"expected": show(failure.expected), "got": show(failure.got, 40)}
        return Message("wrong_exit_code", codes)
    if failure.fault is Fault.ARGUMENTS:
        return Message("wrong_arguments", {"name": _changed_argument(subject, failure)[1]})
    if failure.fault is Fault.FILE:
        if failure.seen.written == TOO_MUCH_WRITTEN:
            return Message("wrote_too_much")
        name, expected, got = _file(subject, failure)
        values = {"name": printable(name, 200)}
        if name not in (failure.expected_seen.written or {}):
            return Message("file_not_wanted", values)
        if name not in (failure.seen.written or {}):
            return Message("file_not_deleted" if expected is None else "file_not_written", values)
        return Message("file_deleted" if got is None else "wrong_file", values)
    if failure.fault is Fault.OUTPUT and failure.script.is_program:
        has_choice = "checker" in subject.task.suite.hooks
        return Message("program_output_rejected") if has_choice else None
    return None


def reworded(problem: Message, script: Script, step: int) -> Message:
    if script.is_program:
        return replace(problem, id=_FOR_A_PROGRAM.get(problem.id, problem.id))
    return replace(problem, id=_FOR_STEPS.get(problem.id, problem.id)) if step else problem


def script_counterexample(subject: Subject, failure: Failure) -> Counterexample:
    script, rules = failure.script, subject.task.rules
    assert script
    expected, got = failure.expected_seen, failure.seen
    call, values = _call_and_values(subject, failure, script)
    example = Counterexample(
        call=call,
        expected=values.expected,
        got=values.got,
        difference=values.difference,
        after=show_case(subject.written, decode(failure.after.arguments)) if failure.after else "",
        stdin=_text(script.text, MAX_CALL_CHARS) if script.stdin or script.is_program else None,
        files={printable(name, 200): _text(each) for name, each in script.files.items()},
        written_file=printable(_file(subject, failure)[0], 200)
        if failure.fault is Fault.FILE
        else "",
        step=0 if len(script.steps) == 1 else failure.step + 1,
    )
    is_about_output = failure.fault is Fault.OUTPUT
    if example.written_file:  # what it printed was right, and would only distract
        return example
    if script.is_program or (
        script.stdin and len(script.steps) == 1 and rules.printing == "compared"
    ):
        has_choice = script.is_program and "checker" in subject.task.suite.hooks
        offsets = None
        if is_about_output and not has_choice:
            offsets = text_difference(expected.printed, got.printed, rules)
        wanted, given = offsets or (None, None)
        own = failure.events.dialogue or _without_input(got)
        own = _until_stuck(own) if failure.stop else own
        return replace(
            example,
            printed=_text(got.printed) if isinstance(got.outcome, Raised) else "",
            dialogue=dialogue_of(own, given),
            expected_dialogue=dialogue_of(expected_exchange(subject, failure), wanted),
        )
    if is_about_output:
        return replace(
            example, printed=_text(got.printed), expected_printed=_text(expected.printed)
        )
    return example if failure.step else replace(example, printed=_text(failure.events.printed))


def file_notes(failure: Failure) -> Iterator[Message]:
    """A given file that cannot be copied from how it looks is quoted as well."""
    for name, content in failure.script.files.items() if failure.script else ():
        is_short = len(content) <= _QUOTED_FILE and not name.endswith(".json")
        if isinstance(content, str) and is_short and _INVISIBLE.search(content):
            yield Message("exact_file", {"name": printable(name, 200), "content": _shown(content)})


def _until_stuck(exchange: Exchange) -> Exchange:
    """What goes on asking after the end of its input only repeats itself."""
    ends = [index for index, (kind, _) in enumerate(exchange) if kind is Said.END]
    if len(ends) < READS_WHEN_STUCK:
        return exchange
    return [*exchange[: ends[_READS_SHOWN_PAST_THE_END]], (Said.PROMPT, "…")]


def expected_exchange(subject: Subject, failure: Failure) -> Exchange:
    return subject.task.dialogue(failure.case) or _without_input(failure.expected_seen)


def _without_input(seen: Seen) -> Exchange:
    return [(Said.OUTPUT, seen.printed)]


def _call_and_values(subject: Subject, failure: Failure, script: Script) -> tuple[str, Contrast]:
    steps = script.steps[: failure.step + 1]
    listing = Listing(subject.written, steps)
    lines = [command_of(script)] if script.is_program else listing.lines(failure.earlier_steps)
    expected, got = failure.expected, failure.got
    if failure.fault is Fault.FILE:
        _, expected, got = _file(subject, failure)
        values = _file_values(subject, expected, got)
    elif failure.fault is Fault.ARGUMENTS:
        index, name = _changed_argument(subject, failure)
        lines = _with_variable(listing, script, failure, index, name)
        after = (failure.expected_seen.arguments or (), failure.seen.arguments or ())
        expected, got = (each[index] if each[index:] else Opaque("object") for each in after)
        values = _values(subject, listing.renamed(expected), listing.renamed(got))
    elif script.is_program:
        values = Contrast(_ending(failure.expected_seen), _ending(failure.seen), None)
    else:
        values = _values(subject, listing.renamed(expected), listing.renamed(got))
    if failure.stop:
        values = Contrast(values.expected, "", None)
    return "\n".join(lines), values


def _ending(seen: Seen) -> str:
    return _shown(seen.outcome) if isinstance(seen.outcome, Raised) else _text(seen.printed)


def _values(subject: Subject, expected: Any, got: Any) -> Contrast:
    expected, got = (Opaque(subject.written) if v == Opaque(GRADED) else v for v in (expected, got))
    got = None if got == Opaque("NoneType") else got
    tolerance = subject.task.rules.tolerance
    if isinstance(got, str):
        got = without_addresses(got)
    is_raised = isinstance(expected, Raised) or isinstance(got, Raised)
    if is_raised or same(expected, got, tolerance) or "checker" in subject.task.suite.hooks:
        return Contrast(_shown(expected), _shown(got), None)
    return contrast(expected, got, tolerance)


def _shown(value: Any) -> str:
    return without_addresses(show(value, _SHOWN_VALUE, as_code=False))


def _text(content: str | bytes, limit: int = _SHOWN_TEXT) -> str:
    if isinstance(content, bytes):
        return show(content, limit)
    # A tab is part of the input, which a student must be able to copy.
    return "\t".join(printable(part, limit) for part in _cut(content, limit).split("\t"))


def _cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[:limit] + "…"


def _file(subject: Subject, failure: Failure) -> tuple[str, str | bytes | None, str | bytes | None]:
    script, expected, got = failure.script, failure.expected_seen, failure.seen
    assert script
    name = wrong_file(script, expected, got, subject.task.rules) or ""
    return name, content_after(script, expected, name), content_after(script, got, name)


def _file_values(subject: Subject, expected: Any, got: Any) -> Contrast:
    if expected is None or got is None or expected == got:
        wanted, given = ("" if each is None else _shown(each) for each in (expected, got))
        return Contrast(wanted, given, None)
    return contrast(expected, got, subject.task.rules.tolerance)


def _changed_argument(subject: Subject, failure: Failure) -> tuple[int, str]:
    """Its place among all arguments, and a variable's name for it."""
    assert failure.script
    step, tolerance = failure.script.steps[failure.step], subject.task.rules.tolerance
    pairs = zip(failure.expected_seen.arguments or (), failure.seen.arguments or (), strict=False)
    index = next((n for n, (a, b) in enumerate(pairs) if not same(a, b, tolerance)), 0)
    by_position = subject.task.suite.parameters if step.target == GRADED else ()
    names = dict(enumerate(by_position[: len(step.arguments)]))
    names |= dict(enumerate(step.keywords, len(step.arguments)))
    name = names.get(index, "given")
    is_taken = (
        name == subject.written or keyword.iskeyword(name) or (len(name) == 1 and failure.step)
    )
    return index, "given" if is_taken else printable(name, 80)


def _with_variable(
    listing: Listing, script: Script, failure: Failure, index: int, name: str
) -> list[str]:
    """The last step gets that argument as a variable, which is then looked at."""
    step = script.steps[failure.step]
    values = [*step.arguments, *step.keywords.values()]
    lines = listing.lines(failure.earlier_steps)
    if not values:
        return lines
    given, values[index] = values[index], Ref(name)
    count = len(step.arguments)
    keywords = dict(zip(step.keywords, values[count:], strict=True))
    call = listing.line(step._replace(arguments=tuple(values[:count]), keywords=keywords))
    made = f"{name} = {show(listing.renamed(given), MAX_CALL_CHARS)}"
    return [*lines[:-1], made, call, name]
