"""What a student may see of their own results. Every page and API route for students asks here.

While an assignment's results are held, nothing shows that depends on the answers: no score, no
feedback, no comment, no regrade, and not which attempt counts. A student does hear of an attempt
that was not used, such as a file that Python cannot read, and of a notebook's cell that was
skipped, so that they can send it again.
"""

from dataclasses import dataclass, replace
from datetime import datetime

from grader.grades.scoring import NOT_SUBMITTED, Attempt, Standing
from grader.grades.terms import Terms
from grader.judging.verdict import FunctionStatus, FunctionVerdict, Message, Verdict
from grader.store.models import Assignment, HelpLevel

HELD = "held"


@dataclass(frozen=True)
class VisibleStanding:
    standing: Standing  # without what is held back, so that no caller can show that by mistake
    status: str
    held: bool


def is_held(assignment: Assignment, for_staff: bool = False) -> bool:
    """Whether scores, feedback, comments and regrades are kept from this reader."""
    return assignment.owner.held and not for_staff


def visible_standing(
    assignment: Assignment, standing: Standing, for_staff: bool = False
) -> VisibleStanding:
    if not is_held(assignment, for_staff):
        shown = standing if for_staff else standing.as_released()
        return VisibleStanding(shown, standing.status, held=False)
    attempts = [_held_back(attempt) for attempt in standing.attempts]
    bare = replace(
        standing, attempts=attempts, override=None, counted=None, automatic=None, marking=None
    )
    return VisibleStanding(bare, _status_while_held(bare), held=True)


def _status_while_held(standing: Standing) -> str:
    if standing.used:
        return HELD
    return standing.attempts[-1].status if standing.attempts else NOT_SUBMITTED


def is_withheld(assignment: Assignment, attempt: Attempt) -> bool:
    """Whether this attempt's verdict is kept from the student."""
    return is_held(assignment) and _held_back(attempt).status == HELD


def _held_back(attempt: Attempt) -> Attempt:
    unscored = attempt._replace(score=None, kept=False, credits=())
    if attempt.queued or not attempt.is_used:
        return unscored
    return unscored._replace(status=HELD, verdict_id=None)


def gives_everything(assignment: Assignment, for_staff: bool = False) -> bool:
    """Whether this reader may watch a failing case run, and ask where the fault is."""
    return for_staff or (
        assignment.help_level is HelpLevel.EVERYTHING and not assignment.owner.held
    )


def visible_verdict(assignment: Assignment, verdict: Verdict, for_staff: bool = False) -> Verdict:
    """With no more help than the assignment gives."""
    if for_staff or assignment.help_level is HelpLevel.EVERYTHING:
        return verdict
    functions = (_with_less_help(each, assignment.help_level) for each in verdict.functions)
    return replace(verdict, functions=tuple(functions))


def _with_less_help(function: FunctionVerdict, level: HelpLevel) -> FunctionVerdict:
    """That a function is missing, and why, tells nothing of the answers."""
    if function.status.earns_points or function.status is FunctionStatus.MISSING:
        return function
    bare = replace(function, hint=None, diagnosis=None)
    if level is HelpLevel.CALL:
        example = function.counterexample and replace(function.counterexample, near=None)
        return replace(bare, counterexample=example)
    problem = Message("not_shown")
    if function.examples:
        counts = dict(zip(("passed", "total"), map(str, function.examples), strict=True))
        problem = Message("examples_result", counts)
    return replace(bare, problem=problem, counterexample=None, notes=())


def skipped_cell_notes(verdict: Verdict | None) -> list[Message]:
    """They tell only what Python can read, which a student may know even of held results."""
    return [note for note in verdict.notes if note.id == "cell_skipped"] if verdict else []


def has_opened(assignment: Assignment, terms: Terms, moment: datetime) -> bool:
    return assignment.is_published and not terms.not_yet_open(moment)


def shows_statement(assignment: Assignment, terms: Terms, moment: datetime) -> bool:
    """Whether the statement, its examples, the starter code and the data are no secret.

    An exam's are secret again after the sitting, while it is held: others may have yet to sit it.
    """
    if not has_opened(assignment, terms, moment):
        return False
    if not terms.minutes or terms.is_being_sat(moment):
        return True
    return terms.closed(moment) and not is_held(assignment)
