"""What a platform is told of one student: the score out of full marks, and when the work came.

Canvas takes every message for a new attempt unless it says otherwise. That uses one of the attempts
that Canvas allows, and wipes a late status that a teacher set by hand. But Canvas also reads the
time of submission only from a new attempt. So a stored message is of one of three kinds:

- `new_submission` is true: the student made an attempt that the platform has yet to hear of.
- It is left out: no attempt was made, but the time must be corrected, as after an extension.
- It is false: only the score has changed, or the platform has the time already.
"""

from datetime import datetime
from typing import Any

from grader.grades.scoring import Attempt, Standing, days_late, earned
from grader.store.models import Delivery, JobState, Policy

ScoreMessage = dict[str, Any]

_CANVAS = "https://canvas.instructure.com/lti/submission"


def compose(
    account: str,
    standing: Standing,
    full_marks: float,
    their_due: datetime | None,
    earlier: Delivery | None,
    moment: datetime,
) -> ScoreMessage | None:
    """None if there is nothing new to tell. `their_due` is the due time on the platform."""
    message: ScoreMessage = {"userId": account}
    if standing.score is None:
        if not earlier:
            return None
        # As when an override is lifted: this clears the cell.
        message |= {"activityProgress": "Initialized", "gradingProgress": "Pending"}
    else:
        progress = "PendingManual" if standing.awaits_marks else "FullyGraded"
        message |= {"activityProgress": "Completed", "gradingProgress": progress}
        message |= {"scoreGiven": standing.score, "scoreMaximum": full_marks}
        if attempt := _first_to_earn_it(standing):
            message |= _time_of_attempt(attempt, standing, their_due)
        elif earlier and holds(earlier.score, standing.score, full_marks):
            # The due time's passing is no reason to send a score again.
            message |= _time_without_attempt(their_due or standing.terms.due_at, earlier.created_at)
        else:
            message |= _time_without_attempt(their_due or standing.terms.due_at, moment)
    if earlier and _unmarked(earlier.score) == message:
        return None
    return _marked(message, standing, their_due, earlier)


def holds(message: ScoreMessage, score: float | None, full_marks: float) -> bool:
    """A grade is a share of full marks: 10 of 14 is not the 10 of 10 that was sent."""
    if score is None:
        return "scoreGiven" not in message
    return (message.get("scoreGiven"), message.get("scoreMaximum")) == (score, full_marks)


def submitted_at(message: ScoreMessage) -> str | None:
    written: str | None = message.get("submission", {}).get("submittedAt")
    return written


def is_new_attempt(message: ScoreMessage) -> bool:
    return message.get(_CANVAS) == {"new_submission": True}


def as_correction(message: ScoreMessage) -> ScoreMessage:
    return _unmarked(message)


def as_score_only(message: ScoreMessage) -> ScoreMessage:
    return message | {_CANVAS: {"new_submission": False}}


def _as_new_attempt(message: ScoreMessage) -> ScoreMessage:
    return message | {_CANVAS: {"new_submission": True}}


def _unmarked(message: ScoreMessage) -> ScoreMessage:
    return {name: value for name, value in message.items() if name != _CANVAS}


def _written(moment: datetime) -> str:
    return moment.isoformat(timespec="milliseconds")


def _first_to_earn_it(standing: Standing) -> Attempt | None:
    """Sending the same score again, late, must not make it late."""
    if not (counted := standing.counted) or standing.terms.policy is Policy.LATEST:
        return counted
    equal = (a for a in standing.attempts if earned(a, standing.terms) == standing.automatic)
    return next(equal, counted)


def _time_of_attempt(
    attempt: Attempt, standing: Standing, their_due: datetime | None
) -> ScoreMessage:
    if attempt.imported and not their_due:  # we know only when staff brought it in
        return {}
    terms, received = standing.terms, attempt.received_at
    if not (their_due and terms.due_at and received > their_due):
        return {"submission": {"submittedAt": _written(received)}}
    late = days_late(attempt, terms)
    # Where lateness is settled here, a platform that took it for late would deduct again.
    is_settled = terms.late_penalty or standing.override or not late
    told = their_due if is_settled else received - (terms.due_at - their_due)
    part: ScoreMessage = {"submission": {"submittedAt": _written(told)}}
    if late and told != received:
        part["comment"] = f"Received {received.astimezone(terms.zone):%Y-%m-%d %H:%M %Z}."
    return part


def _time_without_attempt(due: datetime | None, given_at: datetime) -> ScoreMessage:
    """An override is never late. One given before the due time needs no time to say so."""
    if due and due <= given_at:  # Canvas refuses a time that has yet to come
        return {"submission": {"submittedAt": _written(due)}}
    return {}


def _marked(
    message: ScoreMessage, standing: Standing, their_due: datetime | None, earlier: Delivery | None
) -> ScoreMessage:
    """With its kind, as the module's opening has them."""
    if not (time := submitted_at(message)):
        return as_score_only(message)
    attempt = _first_to_earn_it(standing)
    if not earlier:
        return _as_new_attempt(message) if attempt else message
    earlier_time = submitted_at(earlier.score)
    if time != earlier_time:
        if attempt and attempt.received_at > earlier.created_at:
            return _as_new_attempt(message)
        # A regrade can make another attempt count. If neither was late, either time will do.
        due = their_due or standing.terms.due_at
        received = (each.received_at for each in standing.attempts)
        in_time = {_written(each) for each in received if not due or each <= due}
        if time not in in_time or earlier_time not in in_time:
            return message
    if earlier.state is JobState.DONE:
        return as_score_only(message)
    if _CANVAS in earlier.score:  # it takes the place of one that has not arrived
        return message | {_CANVAS: earlier.score[_CANVAS]}
    return message
