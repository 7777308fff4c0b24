"""A student's result as JSON."""

from collections.abc import Mapping, Sequence

from grader.feedback.as_json import Json, verdict_json
from grader.feedback.catalogue import points
from grader.grades.results import Result
from grader.grades.totals import Grades
from grader.language import Language
from grader.store.models import Assignment, Enrolment


def result_json(result: Result, language: Language) -> Json:
    """As `results --json` and the API give it. Fields may be added, and never change."""
    standing, counted = result.standing, result.counted
    marked = standing.marking.points if standing.marking else None
    unjudged: Json = {"notes": [], "functions": []}
    return {
        "student": result.student,
        "name": result.member.name,
        **(verdict_json(result.verdict, language) if result.verdict else unjudged),
        "status": result.status,
        "score": None if standing.score is None else points(standing.score),
        "max_score": points(result.max_score),
        "marks": marked if marked is None else points(marked),
        "awarded": points(counted.awarded) if counted else 0,
        "submission": counted and counted.submission_id,
        "file": counted and counted.filename,
        "received_at": counted and counted.received_at.isoformat(),
        "days_late": standing.days_late,
        "overridden": bool(standing.override),
        "kept": bool(counted and counted.kept and not standing.override),
        "attempts": len(result.attempts),
        "errors": [attempt.error for attempt in result.attempts if attempt.error is not None],
    }


def total_json(
    member: Enrolment,
    whole: Assignment,
    parts: Sequence[Assignment],
    graded: Mapping[int, Grades],
    for_staff: bool = True,
) -> Json:
    """The same, for a set."""

    def score_in(assignment: Assignment) -> float | None:
        standing = graded[assignment.id].of[member.person_id]
        score = (standing if for_staff else standing.as_released()).score
        return None if score is None else points(score)

    return {
        "student": member.student,
        "name": member.name,
        "status": graded[whole.id].of[member.person_id].status,
        "score": score_in(whole),
        "max_score": points(graded[whole.id].full_marks),
        "parts": {part.slug: score_in(part) for part in parts},
    }
