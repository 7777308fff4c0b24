"""Puts together what is worth saying of one function's failures."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial
from typing import Any

from grader.exercises.rules import Kind
from grader.judging.counterexample import Failure, failure_at
from grader.judging.diagnosing.errors import explain_exception
from grader.judging.diagnosing.how import OutputLines, Wrong, how, is_true_of
from grader.judging.diagnosing.inputs import holds_for, inputs_of
from grader.judging.diagnosing.printed_numbers import (
    PLAIN_NUMBER,
    as_number,
    which_number,
    wrong_number,
)
from grader.judging.diagnosing.when import when
from grader.judging.faults import Fault
from grader.judging.function_run import Subject
from grader.judging.marking import Marks, read_answer
from grader.judging.verdict import Diagnosis, Message, When
from grader.sandbox.values import Opaque, Raised

_CASES_FOR_A_RARITY = 30
_MAX_ANSWER_CHARS = 2**20  # of all wrong answers together


def diagnose(
    subject: Subject, shown: Failure, marks: Marks | None, has_hint: bool
) -> Diagnosis | None:
    """There are no `marks` if a wrong helper has a hand in them. A hint has said *how* already."""
    if not shown.alone or shown.fault.breaks_a_rule:
        return None
    found = Diagnosis()
    if marks and marks.is_complete:
        found = Diagnosis(_when(subject, shown, marks))
    if isinstance(shown.got, Raised) and shown.fault is Fault.ANSWER:
        if not has_hint and not isinstance(shown.expected, Raised):
            meaning, values = explain_exception(
                shown.got, shown.events.scene, subject.program.source
            )
            found = replace(found, how=meaning, values=values)
    elif marks and marks.is_complete and not has_hint:
        rarity = None if found.when else _rarity(subject, marks)
        relation = _how(subject, shown, marks)
        found = replace(found, how=relation or rarity, place=relation and _place(shown))
    return found if found.when or found.how or found.values else None


def _own_names(subject: Subject) -> dict[str, str]:
    """From the reference's names for the parameters to the student's."""
    theirs = subject.program.outline.functions.get(subject.written)
    names = theirs.detail.split(", ") if theirs and subject.task.rules.kind is Kind.FUNCTION else []
    pairs = zip(subject.task.suite.parameters, names, strict=False)
    return {name: own for name, own in pairs if own.isidentifier()}


def _when(subject: Subject, shown: Failure, marks: Marks) -> When | None:
    survey = subject.task.survey
    failing = survey.mask_of(marks.faults)
    if not (found := when(survey.traits, failing, survey.everything & ~failing)):
        return None
    # Shrinking may have found a failure beyond the visible cases, which must not belie this.
    if not holds_for(found.test, shown.case, subject.task.suite.parameters):
        return None
    names = _own_names(subject)

    def renamed(clause: Message) -> Message:
        own = {key: names.get(clause.values[key], "") for key in "ab" if key in clause.values}
        return replace(clause, values=clause.values | {k: name for k, name in own.items() if name})

    return replace(found, clauses=tuple(map(renamed, found.clauses)))


def _how(subject: Subject, shown: Failure, marks: Marks) -> Message | None:
    task = subject.task
    # Where many answers are right, differing from the expected one is not the mistake.
    if "checker" in task.suite.hooks or shown.fault not in (Fault.ANSWER, Fault.OUTPUT):
        return None
    if task.rules.draws > 1 or sum(map(len, marks.run.answers)) > _MAX_ANSWER_CHARS:
        return None
    alike = [
        index
        for index, fault in marks.faults.items()
        if fault is shown.fault and not marks.answer(index).startswith('["x"')
    ]
    found = how(_wrong_answers(subject, marks, alike), task.survey.mask_of(alike).bit_count())
    own = _compared(shown)
    if found and own and not is_true_of(found, Wrong(*own, _arguments_of(subject, shown))):
        return None
    if found and found.id == "same_wrong_answer" and len(alike) == len(marks.batch):
        return replace(found, id="always_same_answer")
    if found and found.values.get("got") == "''" and shown.fault is Fault.OUTPUT:
        return Message("prints_nothing")
    return found


def _place(shown: Failure) -> Message | None:
    if shown.fault is not Fault.OUTPUT:
        return None
    texts = ("\n".join(_lines(each.printed)) for each in (shown.expected_seen, shown.seen))
    wrong = wrong_number(*texts)
    return which_number(wrong) if wrong else None


def _lines(printed: str) -> list[str]:
    return [line.rstrip() for line in printed.rstrip().splitlines()]


def _rarity(subject: Subject, marks: Marks) -> Message | None:
    survey = subject.task.survey
    if survey.mask_of(marks.faults).bit_count() > 1 or len(survey.cases) < _CASES_FOR_A_RARITY:
        return None
    return Message("only_this_case")


def _wrong_answers(subject: Subject, marks: Marks, indices: list[int]) -> Iterator[Wrong]:
    """One for each different pair of answers."""
    survey, names, read = subject.task.survey, _own_names(subject), cache(read_answer)
    columns = [(names[each.label], each.values) for each in survey.inputs if each.label in names]

    def arguments(index: int) -> dict[str, Any]:
        place = survey.place_of(index)
        return {name: values[place] for name, values in columns}

    for index, *others in _by_answers(marks, indices):
        case = marks.batch.cases[index]
        if case.is_script or marks.faults[index] is Fault.OUTPUT:
            pair = _compared(failure_at(marks, index))
        else:  # the usual case, in which making a failure would take most of the time
            pair = _as_answers(survey.expected(case), read(marks.answer(index)))
        if pair:
            yield Wrong(*pair, arguments(index), partial(map, arguments, others))


def _by_answers(marks: Marks, indices: list[int]) -> Iterable[list[int]]:
    groups: dict[tuple[str, ...], list[int]] = {}
    cases, answers = marks.batch.cases, marks.run.answers
    for index in indices:
        case = cases[index]
        key = case.expected, case.printed, answers[index], marks.events(index).printed
        groups.setdefault(key, []).append(index)
    return groups.values()


def _arguments_of(subject: Subject, failure: Failure) -> dict[str, Any]:
    names = _own_names(subject)
    given = inputs_of([failure.case], subject.task.suite.parameters) if names else []
    return {names[each.label]: each.values[0] for each in given if each.label in names}


def _compared(failure: Failure) -> tuple[Any, Any] | None:
    if failure.fault is Fault.OUTPUT:
        return _as_values(failure.expected_seen.printed, failure.seen.printed)
    return _as_answers(failure.expected, failure.got)


def _as_answers(expected: Any, got: Any) -> tuple[Any, Any] | None:
    """An exception is no answer."""
    if isinstance(got, Raised):
        return None
    if isinstance(expected, Raised | Opaque) or isinstance(got, Opaque):
        return object(), object()  # between which there is no relation
    return expected, got


def _as_values(expected: str, got: str) -> tuple[Any, Any]:
    """Two outputs as lines, as numbers or as text, whichever shows best how they differ."""
    wanted, given = _lines(expected), _lines(got)
    texts = "\n".join(wanted), "\n".join(given)
    if lone := wrong_number(*texts):
        return lone.expected, lone.got
    if len(wanted) > 1 or len(given) > 1:
        pairs = [pair for pair in zip(wanted, given, strict=False) if pair[0] != pair[1]]
        if len(wanted) == len(given) and len(pairs) == 1:
            return pairs[0]
        return OutputLines(wanted), OutputLines(given)
    words = [text.split() for text in texts]
    if not all(PLAIN_NUMBER.fullmatch(word) for own in words for word in own):
        return texts
    one, other = ([as_number(word) for word in own] for own in words)
    return texts if one == other else (one, other)  # such as 2.0 for 2
