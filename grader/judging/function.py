"""Judges one function of a submission on its cases. A class, a method or a program goes alike."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from grader.errors import ExerciseError
from grader.exercises.rules import Kind
from grader.judging import counterexample, describing, hints
from grader.judging.counterexample import Failure
from grader.judging.diagnosing.diagnose import diagnose
from grader.judging.diagnosing.teaching import more_telling, near_case
from grader.judging.draws import wrong_draw
from grader.judging.faults import Fault
from grader.judging.function_run import FunctionRun, Subject
from grader.judging.marking import Marks
from grader.judging.member_hints import WRONG_KIND_RETURNED
from grader.judging.methods import method_notes
from grader.judging.partial_credit import partial_score, share_of, with_remaining_families
from grader.judging.program import StudentFile
from grader.judging.script_describing import file_notes
from grader.judging.task import Task
from grader.judging.verdict import FunctionStatus, FunctionVerdict, Message
from grader.sandbox.protocol import RECURSION
from grader.sandbox.values import Raised, encode

_T = TypeVar("_T")
# Beside these, a note that printing or changing an argument costs no marks would mislead.
_HINTS_ON_CONDUCT = (
    "printed_not_returned",
    "printed_not_written",
    "not_raised",
    "changed_argument",
)


class FunctionJudge:
    """`earlier` holds the verdicts of this function's helpers.

    Shrinking, hints and pictures run the author's code on a student's answers. If that fails, the
    student still gets their verdict, only a plainer one; `strict` raises, for the author's sake.
    """

    def __init__(
        self, task: Task, program: StudentFile, earlier: dict[str, FunctionVerdict], strict: bool
    ) -> None:
        self._task = task
        self._program = program
        self._earlier = earlier
        self._strict = strict
        self.shown: dict[str, Failure] = {}  # by the name under which it was written
        self._broken = tuple(h for h in task.helpers if not earlier[h].status.earns_points)

    def judge(self, among: Sequence[str] = ()) -> FunctionVerdict:
        """`among` are the only names to try, if it is given."""
        verdicts = []
        for alias in defined_names(self._task, self._program):
            if among and alias not in among:
                continue
            verdicts.append(self._judge(alias))
            if verdicts[-1].status is FunctionStatus.CORRECT:
                return verdicts[-1]
        return best_of(verdicts) if verdicts else missing(self._task, self._program)

    def _judge(self, written: str) -> FunctionVerdict:
        task = self._task
        watched = tuple(
            alias
            for helper in task.rules.uses
            for alias in task.manifest.aliases(helper)
            if alias == self._earlier[helper].written and alias in self._program.outline.functions
        )
        if task.rules.require_recursion:
            watched += (RECURSION,)
        subject = Subject(task, self._program, written, watched=watched)
        assistant = replace(subject, replaced=self._broken) if self._broken else None
        assisted = assistant.attempt() if assistant else None
        child, used = self._program.shared(task.forbidden)
        # For follow-through, one failure as written is all that needs to be known.
        if assisted and assisted.passes and (opening := subject.opening_in(child)).visible.faults:
            return self._passed(subject, opening, assisted)

        attempt = subject.attempt_in(child)
        if attempt.passes and used and not attempt.visible.run.called >= set(watched):
            attempt = subject.attempt()  # a cache filled by earlier functions can hide calls
        if attempt.passes:
            return self._passed(subject, attempt, attempt)
        if assisted and assisted.passes:
            return self._passed(subject, attempt, assisted)

        failure = self._confirmed(subject, attempt, assisted)
        if used and attempt.visible.faults and not failure:
            # Each function stands alone: what other functions left behind is not its fault.
            attempt = subject.attempt()
            if attempt.passes:
                verdict = self._passed(subject, attempt, attempt)
                return replace(verdict, notes=(*verdict.notes, Message("state_shared")))
            failure = self._confirmed(subject, attempt, assisted)
        return self._failed(subject, attempt, assistant, assisted, failure)

    def _confirmed(
        self, subject: Subject, attempt: FunctionRun, assisted: FunctionRun | None
    ) -> Failure | None:
        if not attempt.visible.faults:
            return None
        index = counterexample.choose(attempt.visible, assisted.visible if assisted else None)
        return counterexample.confirm(subject, attempt.visible, index)

    def _verdict(
        self, subject: Subject, attempt: FunctionRun, status: FunctionStatus, score: float
    ) -> FunctionVerdict:
        task, hidden = self._task, len(self._task.suite.hidden)
        return FunctionVerdict(
            task.name,
            subject.shown_name,
            status,
            score,
            max_score=task.rules.points,
            passed=attempt.passed,
            total=len(task.suite.visible) + hidden,
            hidden_passed=attempt.hidden.passed,
            hidden_total=hidden,
            kind=task.rules.kind,
        )

    def _passed(
        self, subject: Subject, attempt: FunctionRun, passing: FunctionRun
    ) -> FunctionVerdict:
        """`passing` is `attempt` itself, or the attempt with stand-ins."""
        rules = self._task.rules
        verdict = self._verdict(subject, passing, FunctionStatus.CORRECT, rules.points)
        notes = self._conduct_notes(subject, attempt, passing)
        if passing is not attempt:
            problem = Message("follow_through", {"helpers": self._names(self._broken)})
            verdict = replace(verdict, status=FunctionStatus.FOLLOW_THROUGH, problem=problem)
        called = attempt.visible.run.called | passing.visible.run.called | passing.hidden.run.called
        unused = [
            helper
            for helper in rules.uses
            if self._earlier[helper].written not in called
            and (passing is attempt or helper not in self._broken)
        ]
        if rules.require_recursion and RECURSION not in called:
            problem = Message("must_recurse")
            verdict = replace(verdict, status=FunctionStatus.WRONG, score=0, problem=problem)
        elif unused and rules.require_uses:
            problem = Message("must_use", {"helpers": self._names(unused)})
            verdict = replace(verdict, status=FunctionStatus.WRONG, score=0, problem=problem)
        elif unused:
            notes += (Message("should_use", {"helpers": self._names(unused)}),)
        return replace(verdict, notes=notes) if notes else verdict

    def _failed(
        self,
        subject: Subject,
        attempt: FunctionRun,
        assistant: Subject | None,
        assisted: FunctionRun | None,
        failure: Failure | None,
    ) -> FunctionVerdict:
        task, marks = self._task, attempt.visible
        attempt = with_remaining_families(subject, attempt)
        verdict = self._verdict(subject, attempt, FunctionStatus.WRONG, score=0)
        lacks_recursion = task.rules.require_recursion and RECURSION not in marks.run.called
        if task.rules.partial_credit and not lacks_recursion:
            runs = [attempt]
            if assistant and assisted:
                runs.append(with_remaining_families(assistant, assisted))
            best = max(runs, key=lambda run: share_of(task, run).earned)
            score, share = partial_score(task, best), share_of(task, best)
            verdict = replace(verdict, score=score, shares=(share,))
        if task.examples:
            verdict = replace(
                verdict, examples=(sum(map(marks.passes, task.examples)), len(task.examples))
            )
        notes = self._conduct_notes(subject, attempt, assisted)
        if not marks.faults:
            return replace(verdict, problem=Message("hidden_failed"), notes=notes)

        index = counterexample.choose(marks, assisted.visible if assisted else None)
        own = assisted.visible if assisted else marks
        if found := failure:
            shown = (
                self._optional(lambda: counterexample.shortest(subject, assistant, found, marks))
                or found
            )
        else:
            shown = counterexample.with_earlier_call(subject, marks, index)
        if not assisted:
            shown = more_telling(subject, shown, marks)
        self.shown[subject.shown_name] = shown
        hint = diagnosis = None
        # Otherwise a wrong helper has a hand in this answer, and a hint could blame the wrong code.
        if own.answer(index) == marks.answer(index):
            hint = self._optional(lambda: hints.choose_hint(subject, shown, marks, own))
            is_own = own is marks or own.run.answers == marks.run.answers
            diagnosis = diagnose(subject, shown, marks if is_own else None, has_hint=bool(hint))
        draw = picture = None
        if task.rules.draws > 1 and shown.fault is Fault.ANSWER:
            draw = self._optional(lambda: wrong_draw(task, shown))
        if "picture" in task.suite.hooks:
            # Whichever of the draws the author's code picks, it is the one that is shown.
            got = encode([draw.answer] * task.rules.draws if draw else shown.got)
            picture = self._optional(lambda: task.host.draw(task.name, shown.case, got))

        lacks_a_return = isinstance(shown.got, Raised) and WRONG_KIND_RETURNED.search(
            shown.got.message
        )
        if lacks_a_return or (hint and hint.id in _HINTS_ON_CONDUCT):
            notes = tuple(note for note in notes if note.id not in ("printed", "changed"))
        example = describing.counterexample_of(subject, shown, picture, draw)
        return replace(
            verdict,
            status=describing.status_of(shown),
            problem=describing.problem_of(subject, shown, draw),
            counterexample=replace(example, near=near_case(subject, shown, marks)),
            diagnosis=diagnosis,
            hint=hint,
            notes=(*notes, *self._further_notes(subject, marks, assisted, shown)),
            not_run=attempt.visible.not_run + attempt.hidden.not_run,
        )

    def _further_notes(
        self, subject: Subject, marks: Marks, assisted: FunctionRun | None, shown: Failure
    ) -> Iterator[Message]:
        """What the failure that is shown leaves unsaid."""
        yield from describing.output_notes(shown)
        yield from file_notes(shown)
        yield from describing.definition_notes(subject)
        yield from method_notes(self._task, shown)
        if marks.run.stop and not shown.stop:
            yield Message("also_stopped", line=self._program.source.line(marks.run.stop.line))
        offence = next((events for events in marks.run.events.values() if events.forbidden), None)
        if offence and shown.fault is not Fault.FORBIDDEN:
            rule_broken = replace(shown, fault=Fault.FORBIDDEN, events=offence, stop=None)
            yield describing.problem_of(subject, rule_broken)
        if assisted:
            helpers = {"helpers": self._names(self._broken)}
            # Stand-ins are slower than helpers, so being too slow with them proves nothing.
            if assisted.visible.is_surely_wrong or assisted.hidden.is_surely_wrong:
                yield Message("helpers_first", helpers)
            else:
                yield Message("helpers_too", helpers)

    def _optional(self, extra: Callable[[], _T]) -> _T | None:
        try:
            return extra()
        except ExerciseError:
            if self._strict:
                raise
            return None

    def _conduct_notes(
        self, subject: Subject, attempt: FunctionRun, assisted: FunctionRun | None
    ) -> tuple[Message, ...]:
        """Less what a helper has been told already."""
        told = [note for helper in self._task.helpers for note in self._earlier[helper].notes]
        told += [
            replace(hint, id="printed") if hint.line else Message("changed")
            for helper in self._task.helpers
            if (hint := self._earlier[helper].hint)
            and hint.id in ("printed_not_returned", "changed_argument")
        ]
        notes = describing.conduct_notes(
            subject, attempt.visible, attempt.was_stopped, assisted.visible if assisted else None
        )
        return tuple(note for note in notes if note not in told)

    def _names(self, helpers: Sequence[str]) -> str:
        return ", ".join(self._earlier[helper].written for helper in helpers)


def unjudged(task: Task) -> FunctionVerdict:
    """The verdict of a function that was not there to run."""
    tests = task.suite.tests
    hidden = len(task.suite.hidden) + sum(test.hidden for test in tests)
    total = len(task.suite.visible) + len(task.suite.hidden) + len(tests)
    return FunctionVerdict(
        task.name,
        task.name,
        FunctionStatus.MISSING,
        0,
        task.rules.points,
        0,
        total,
        0,
        hidden,
        kind=task.rules.kind,
    )


def missing(task: Task, program: StudentFile) -> FunctionVerdict:
    names = {"names": ", ".join(task.manifest.aliases(task.name))}
    problem = Message("missing" if task.rules.kind is Kind.FUNCTION else "missing_class", names)
    return replace(unjudged(task), problem=problem, hint=hints.missing_hint(task, program))


def defined_names(task: Task, program: StudentFile) -> list[str]:
    return [alias for alias in task.manifest.aliases(task.name) if is_defined(task, program, alias)]


def best_of(verdicts: Sequence[FunctionVerdict]) -> FunctionVerdict:
    """A file may define a function under several of its names, and then the best one counts."""
    return max(verdicts, key=_merit)


def equally_best(verdicts: Sequence[FunctionVerdict]) -> list[FunctionVerdict]:
    best = _merit(best_of(verdicts))
    return [verdict for verdict in verdicts if _merit(verdict) == best]


def _merit(verdict: FunctionVerdict) -> tuple[float, int]:
    """Its own points are no measure: they may be 0, and may change without a new run."""
    return verdict.score_out_of(100), verdict.passed


def is_defined(task: Task, program: StudentFile, alias: str) -> bool:
    return task.rules.kind is Kind.PROGRAM or alias in program.outline.functions
