"""A student's result as JSON."""

from grader.feedback.as_json import Json, verdict_json
from grader.feedback.catalogue import points
from grader.grades.results import Result
from grader.language import Language


def result_json(result: Result, language: Language) -> Json:
    """As `results --json` and the API give it. Fields may be added, and never change."""
    standing, counted = result.standing, result.counted
    unjudged: Json = {"max_score": points(result.max_score), "notes": [], "functions": []}
    return {
        "student": result.student,
        "name": result.member.name,
        **(verdict_json(result.verdict, language) if result.verdict else unjudged),
        "status": result.status,
        "score": None if standing.score is None else points(standing.score),
        "submission": counted and counted.submission_id,
        "file": counted and counted.filename,
        "received_at": counted and counted.received_at.isoformat(),
        "days_late": standing.days_late,
        "overridden": bool(standing.override),
        "kept": bool(counted and counted.kept and not standing.override),
        "attempts": len(result.attempts),
        "errors": [attempt.error for attempt in result.attempts if attempt.error is not None],
    }
