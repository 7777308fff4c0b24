"""Hints that only a program, an object or a file can call for. Each says what this run showed."""

import re

from grader.judging.comparing import output_lines, same
from grader.judging.counterexample import Failure
from grader.judging.dialogues import READS_WHEN_STUCK, lines_typed, without_questions
from grader.judging.faults import Fault
from grader.judging.function_run import Subject
from grader.judging.marking import Marks, read_answer
from grader.judging.member_hints import member_hint
from grader.judging.outputs import text_difference
from grader.judging.program import asked_for_input
from grader.judging.script_describing import expected_exchange
from grader.judging.traces import TOO_MUCH_WRITTEN, content_after, read_trace, wrong_file
from grader.judging.verdict import Message
from grader.sandbox.protocol import PROGRAM_FILE, Said
from grader.sandbox.scripts import Script
from grader.sandbox.values import Raised, Yielded, decode
from grader.text import printable

_NO_FILE = re.compile(r"No such file or directory: '(.*)'$")
_EXTENSION = re.compile(r"\.[A-Za-z]\w*$")
_UNCONVERTED = re.compile(r"(?<!int\()(?<!float\()\b(input\(|stdin)")
_TEXT_AS_NUMBER = re.compile(
    r"""'str' and '(int|float)'|'(int|float)' and 'str'|concatenate str \(not "(int|float)"\)"""
    r"|'str' object cannot be interpreted|non-int of type 'str'|real number, not str"
)


def script_hint(subject: Subject, failure: Failure) -> Message | None:
    script = failure.script
    if not script or failure.fault.breaks_a_rule:
        return None
    if failure.stop:
        is_stuck = failure.events.dialogue.count((Said.END, "")) >= READS_WHEN_STUCK
        return Message("keeps_reading") if is_stuck else None
    if hint := _about_input(subject, failure, script) or _about_absent_file(
        subject, failure, script
    ):
        return hint
    if failure.fault is Fault.OUTPUT:
        return _about_output(subject, failure, script)
    if failure.fault is Fault.FILE:
        is_known = failure.seen.written != TOO_MUCH_WRITTEN
        return _about_file(subject, failure, script) if is_known else None
    if failure.fault is Fault.ARGUMENTS:
        return _about_arguments(subject, failure, script)
    if isinstance(failure.expected, Yielded) and isinstance(failure.got, list | tuple):
        return Message("should_yield")
    return None if script.is_program else member_hint(subject, failure, script)


def _about_input(subject: Subject, failure: Failure, script: Script) -> Message | None:
    exchange = failure.events.dialogue
    if not (script.stdin or script.is_program) or len(script.steps) > 1:
        return None
    if asked_for_input(failure.got):
        return _reads_too_much(script)
    wanted = expected_exchange(subject, failure)
    if isinstance(failure.got, Raised):
        is_mixed = failure.got.type == "TypeError" and _TEXT_AS_NUMBER.search(failure.got.message)
        if is_mixed and lines_typed(exchange):
            if not _UNCONVERTED.search(subject.program.source.text):
                return None
            return Message("text_as_number")
        # Reading past the end gives an empty text, which then fails to be a number.
        has_run_dry = exchange[-1:] == [(Said.END, "")] and failure.got.message.endswith(": ''")
        return _reads_too_much(script) if has_run_dry else None
    read, needed = lines_typed(exchange), lines_typed(wanted)
    if not exchange and script.is_program and (main := _uncalled(subject, needed > 0)):
        return main
    if read < needed and (exchange or not failure.seen.printed):
        return Message("reads_too_little", {"read": str(read), "lines": str(needed)})
    return None


def _reads_too_much(script: Script) -> Message:
    if script.argv and not script.stdin:
        return Message("arguments_not_typed")
    lines = {"lines": str(len(script.stdin))}
    has_several = any(len(line.split()) > 1 for line in script.stdin)
    return Message("reads_whole_lines" if has_several else "reads_too_much", lines)


def _uncalled(subject: Subject, should_read: bool) -> Message | None:
    """For a program that neither reads nor prints."""
    program = subject.program
    for name, lines in program.outline.top_level_defs.items():
        if len(re.findall(rf"\b{re.escape(name)}\b", program.source.text)) == 1:
            return Message(
                "never_called", {"name": printable(name, 80)}, program.source.line(lines[-1])
            )
    if should_read and program.outline.top_level_defs:
        return Message("never_started")
    return None


def _about_output(subject: Subject, failure: Failure, script: Script) -> Message | None:
    expected, got, rules = failure.expected_seen.printed, failure.seen.printed, subject.task.rules
    if "checker" in subject.task.suite.hooks and script.is_program:
        return None
    if _lacking_lines(expected, got) & set(output_lines(failure.events.errors)):
        return Message("printed_as_error")
    exchange = failure.events.dialogue
    if rules.prompts == "ignored" and lines_typed(exchange):
        answers = without_questions(exchange)
        if answers.strip() and not text_difference(expected, answers, rules):
            is_ahead = exchange[0][0] is Said.OUTPUT
            return Message("prompt_printed") if is_ahead else None
    return _about_text(expected, got)


def _lacking_lines(expected: str, got: str) -> set[str]:
    return set(output_lines(expected)) - {"", *output_lines(got)}


def _about_text(expected: str, got: str) -> Message | None:
    if not (expected.strip() and got.strip()):
        return None
    if "".join(expected.split()) == "".join(got.split()):
        return _about_spacing(output_lines(expected), output_lines(got))
    if output_lines(expected.lower()) == output_lines(got.lower()):
        return Message("only_capitals")
    wanted, given = output_lines(expected), output_lines(got)
    if [line for line in given if line != "None"] == wanted:
        return Message("prints_none")
    if _without_point_zero(got) == wanted:
        return Message("point_zero")
    return None


def _about_spacing(wanted: list[str], given: list[str]) -> Message:
    """The lines differ in nothing but white space."""
    if [line for line in wanted if line] == [line for line in given if line]:
        return Message("only_empty_lines")
    if ["".join(line.split()) for line in wanted] != ["".join(line.split()) for line in given]:
        return Message("only_line_breaks")
    if [line.lstrip() for line in wanted] == [line.lstrip() for line in given]:
        return Message("only_indentation")
    has_more = sum(line.count(" ") for line in given) > sum(line.count(" ") for line in wanted)
    return Message("only_spaces" if has_more else "only_spacing")


def _without_point_zero(text: str) -> list[str]:
    return output_lines(re.sub(r"(?<=\d)\.0\b", "", text))


def _about_file(subject: Subject, failure: Failure, script: Script) -> Message | None:
    name = wrong_file(script, failure.expected_seen, failure.seen, subject.task.rules) or ""
    expected, got = (content_after(script, s, name) for s in (failure.expected_seen, failure.seen))
    written, wanted = failure.seen.written or {}, failure.expected_seen.written or {}
    others = [each for each in written if each not in wanted and each not in script.files]
    if expected is not None and name not in written and len(others) == 1:
        names = {"found": printable(others[0], 200), "name": printable(name, 200)}
        return Message("other_file_written", names)
    if isinstance(expected, str) and _is_printed_instead(failure, expected, got):
        return Message("printed_not_written")
    if not (isinstance(expected, str) and isinstance(got, str)):
        return None
    before = script.files.get(name)
    if isinstance(before, str) and before and len(script.steps) == 1:
        if expected == before + got:
            return Message("should_append")
        if got == before + expected:
            return Message("should_overwrite")
    return _about_text(expected, got)


def _is_printed_instead(failure: Failure, expected: str, got: str | bytes | None) -> bool:
    lacking = _lacking_lines(expected, got if isinstance(got, str) else "")
    printed = set(output_lines(failure.seen.printed or failure.events.printed))
    return bool(lacking) and lacking <= printed - set(output_lines(failure.expected_seen.printed))


def _about_absent_file(subject: Subject, failure: Failure, script: Script) -> Message | None:
    """Where the file's name is not the mistake."""
    got, step = failure.got, script.steps[failure.step]
    if not (isinstance(got, Raised) and (found := _NO_FILE.search(got.message))):
        return None
    name = found[1]
    if script.argv and name == PROGRAM_FILE:
        return Message("opens_itself")
    earlier = (each for seen in failure.earlier_steps for each in seen.written or {})
    if name in (*script.files, *subject.task.host.data, *earlier):  # so the code has removed it
        return None
    values = {"name": printable(name, 200)}
    if name in (failure.expected_seen.written or {}):
        # In a folder that does not exist, opening for writing fails as well.
        return None if "/" in name else Message("file_not_there_yet", values)
    is_named = name in (*step.arguments, *step.keywords.values(), *script.stdin)
    return Message("file_left_out", values) if is_named and _EXTENSION.search(name) else None


def changes_an_argument(marks: Marks) -> bool:
    """Whether it does so on any case."""
    for number, case in enumerate(marks.batch.cases[: len(marks.run.answers)]):
        if case.is_script:
            steps = Script.from_data(decode(case.arguments)).steps
            for step, seen in zip(
                steps, read_trace(read_answer(marks.answer(number))), strict=False
            ):
                given = (*step.arguments, *step.keywords.values())
                if seen.arguments is not None and not same(given, seen.arguments, 0):
                    return True
    return False


def _about_arguments(subject: Subject, failure: Failure, script: Script) -> Message | None:
    step, after = script.steps[failure.step], failure.seen.arguments
    if not same((*step.arguments, *step.keywords.values()), after, 0):
        return None
    tolerance, wanted = subject.task.rules.tolerance, failure.expected_seen.arguments or ()
    is_returned = failure.got is not None and any(same(w, failure.got, tolerance) for w in wanted)
    return Message("returned_not_changed" if is_returned else "left_unchanged")
