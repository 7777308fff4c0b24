"""Hints that only a program, an object or a file can call for. Each says what this run showed."""

import re
from difflib import get_close_matches

from grader.judging.comparing import output_lines, same
from grader.judging.counterexample import Failure
from grader.judging.dialogues import lines_typed, without_questions
from grader.judging.faults import Fault
from grader.judging.function_run import Subject
from grader.judging.outputs import text_difference
from grader.judging.program import asked_for_input
from grader.judging.script_describing import expected_exchange
from grader.judging.traces import content_after, wrong_file
from grader.judging.verdict import Message
from grader.sandbox.protocol import Said
from grader.sandbox.scripts import GRADED, OPERATORS, Script
from grader.sandbox.values import Raised, Yielded, encode, is_plain
from grader.text import printable

_MISFIT_CALL = re.compile(r"takes .*arguments?\b|missing \d+ required|unexpected keyword")
_DEFAULT_TEXT = re.compile(r"<[\w.]+ object at 0x")


def script_hint(subject: Subject, failure: Failure) -> Message | None:
    script = failure.script
    if not script or failure.stop or failure.fault.breaks_a_rule:
        return None
    if hint := _about_input(subject, failure, script):
        return hint
    if failure.fault is Fault.OUTPUT:
        return _about_output(subject, failure, script)
    if failure.fault is Fault.FILE:
        return _about_file(subject, failure, script)
    if failure.fault is Fault.ARGUMENTS:
        return _about_arguments(subject, failure, script)
    if isinstance(failure.expected, Yielded) and isinstance(failure.got, list | tuple):
        return Message("should_yield")
    return None if script.is_program else _about_members(subject, failure, script)


def _about_input(subject: Subject, failure: Failure, script: Script) -> Message | None:
    exchange = failure.events.dialogue
    if not (script.stdin or script.is_program) or len(script.steps) > 1:
        return None
    if asked_for_input(failure.got):
        return Message("reads_too_much", {"lines": str(len(script.stdin))})
    wanted = expected_exchange(subject, failure)
    if isinstance(failure.got, Raised):
        # Reading past the end gives an empty text, which then fails to be a number.
        has_run_dry = exchange[-1:] == [(Said.END, "")] and failure.got.message.endswith(": ''")
        return Message("reads_too_much", {"lines": str(len(script.stdin))}) if has_run_dry else None
    read, needed = lines_typed(exchange), lines_typed(wanted)
    if not exchange and script.is_program and (main := _uncalled(subject)):
        return main
    if read < needed and (exchange or not failure.seen.printed):
        return Message("reads_too_little", {"read": str(read), "lines": str(needed)})
    return None


def _uncalled(subject: Subject) -> Message | None:
    """For a program that neither reads nor prints."""
    program = subject.program
    for name, lines in program.outline.top_level_defs.items():
        if len(re.findall(rf"\b{re.escape(name)}\b", program.source.text)) == 1:
            return Message(
                "never_called", {"name": printable(name, 80)}, program.source.line(lines[-1])
            )
    return None


def _about_output(subject: Subject, failure: Failure, script: Script) -> Message | None:
    expected, got, rules = failure.expected_seen.printed, failure.seen.printed, subject.task.rules
    if "checker" in subject.task.suite.hooks and script.is_program:
        return None
    exchange = failure.events.dialogue
    if rules.prompts == "ignored" and lines_typed(exchange):
        answers = without_questions(exchange)
        if answers.strip() and not text_difference(expected, answers, rules):
            is_ahead = exchange[0][0] is Said.OUTPUT
            return Message("prompt_printed") if is_ahead else None
    return _about_text(expected, got)


def _about_text(expected: str, got: str) -> Message | None:
    if not (expected.strip() and got.strip()):
        return None
    if "".join(expected.split()) == "".join(got.split()):
        same_lines = [x.split() for x in output_lines(expected)] == [
            x.split() for x in output_lines(got)
        ]
        is_count_same = len(output_lines(expected)) == len(output_lines(got))
        return Message("only_spaces" if same_lines or is_count_same else "only_line_breaks")
    if output_lines(expected.lower()) == output_lines(got.lower()):
        return Message("only_capitals")
    wanted, given = output_lines(expected), output_lines(got)
    if [line for line in given if line != "None"] == wanted:
        return Message("prints_none")
    if _without_point_zero(got) == wanted:
        return Message("point_zero")
    return None


def _without_point_zero(text: str) -> list[str]:
    return output_lines(re.sub(r"(?<=\d)\.0\b", "", text))


def _about_file(subject: Subject, failure: Failure, script: Script) -> Message | None:
    name = wrong_file(script, failure.expected_seen, failure.seen, subject.task.rules) or ""
    expected, got = (content_after(script, s, name) for s in (failure.expected_seen, failure.seen))
    if not (isinstance(expected, str) and isinstance(got, str)):
        return None
    before = script.files.get(name)
    if isinstance(before, str) and before and len(script.steps) == 1:
        if expected == before + got:
            return Message("should_append")
        if got == before + expected:
            return Message("should_overwrite")
    return _about_text(expected, got)


def _about_arguments(subject: Subject, failure: Failure, script: Script) -> Message | None:
    step, after = script.steps[failure.step], failure.seen.arguments
    if not same((*step.arguments, *step.keywords.values()), after, 0):
        return None
    tolerance, wanted = subject.task.rules.tolerance, failure.expected_seen.arguments or ()
    is_returned = failure.got is not None and any(same(w, failure.got, tolerance) for w in wanted)
    return Message("returned_not_changed" if is_returned else "left_unchanged")


def _about_members(subject: Subject, failure: Failure, script: Script) -> Message | None:
    step, got = script.steps[failure.step], failure.got
    member = printable(step.member, 80)
    if isinstance(got, str) and _DEFAULT_TEXT.match(got) and step.member in OPERATORS:
        return _absent(subject, member)
    if not isinstance(got, Raised) or got.frames:
        return None
    if (
        got.is_a("AttributeError")
        and step.member
        and f"has no attribute '{step.member}'" in got.message
    ):
        return _absent(subject, member)
    if got.type != "TypeError":
        return None
    if step.member in OPERATORS:
        is_absent = step.member not in subject.program.outline.defs
        return _absent(subject, member) if is_absent and "returned" not in got.message else None
    if not _MISFIT_CALL.search(got.message) or (script.is_one_call and not step.keywords):
        return None
    name = "__init__" if step.target == GRADED and step.bind else step.member
    if not name:
        return Message("keyword_not_taken") if "unexpected keyword" in got.message else None
    if not (definition := subject.program.outline.defs.get(name)):
        return _absent(subject, name) if name == "__init__" else None
    return Message(
        "method_parameters", {"name": name}, subject.program.source.line(definition.line)
    )


def _absent(subject: Subject, member: str) -> Message:
    defs = subject.program.outline.defs
    own = [name for name, definition in defs.items() if definition.detail == subject.written]
    if close := get_close_matches(member, [name for name in own if name != member], 1, 0.75):
        line = subject.program.source.line(defs[close[0]].line)
        return Message("misspelt_member", {"found": close[0], "name": member}, line)
    return Message("no_such_member", {"name": member})


def sharing_hint(subject: Subject, failure: Failure) -> Message | None:
    """Seen by running: the last step is right once what other objects did is left out."""
    script = failure.script
    if not script or failure.fault is not Fault.ANSWER or not is_plain(encode(failure.got)):
        return None
    steps = script.steps[: failure.step + 1]
    own = [step for step in steps if steps[-1].owner in (step.owner, step.bind)]
    others = [step for step in steps if step not in own]
    is_apart = all(step.names_needed() <= {steps[-1].owner} for step in own) and not any(
        steps[-1].owner in step.names_needed() for step in others
    )
    if not (steps[-1].owner and others and is_apart):
        return None
    alone = subject.task.answered(
        [encode(Script(tuple(own), script.stdin, script.files).to_data())]
    )
    if not alone or subject.run_alone(alone).faults:
        return None
    # Objects may be meant to share something, such as a counter.
    expected = Failure(
        alone.cases[0], Fault.ANSWER, "null", failure.events, None, step=len(own) - 1
    ).expected
    return Message("shared_between_objects") if same(expected, failure.expected, 0) else None
