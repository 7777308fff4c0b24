"""The class at a glance."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean, median

from grader.grades.results import Result
from grader.grades.scoring import Standing
from grader.review.groups import Group, groups

_BARS = 10
STUCK_AFTER = 4


@dataclass(frozen=True)
class Overview:
    size: int
    judged: int  # students whose counted attempt has a verdict
    mean: float | None
    median: float | None
    full_marks: int
    bars: list[
        tuple[float, int]
    ]  # the lowest score of each, and its students; the last is full marks
    passing: dict[str, int]  # by function
    mistakes: list[Group]
    absent: list[Result]
    stuck: list[Result]
    queued: int
    grader_errors: int


def is_stuck(standing: Standing, full_marks: float) -> bool:
    """Short of full marks, and out of attempts or no better for the latest few."""
    scores = [attempt.score for attempt in standing.attempts if attempt.score is not None]
    if not scores or max(scores) >= full_marks or standing.override:
        return False
    since_best = len(scores) - 1 - scores.index(max(scores))
    return since_best >= STUCK_AFTER or standing.attempts_left == 0


def overview(results: Sequence[Result], functions: Sequence[str], full_marks: float) -> Overview:
    scores = [score for result in results if (score := result.standing.score) is not None]
    verdicts = [r.verdict for r in results if r.verdict and r.verdict.score is not None]
    passing = Counter(f.name for each in verdicts for f in each.functions if f.status.earns_points)
    statuses = Counter(a.status for result in results for a in result.attempts if not a.verdict_id)
    steps = int(full_marks) if full_marks in range(1, _BARS) else _BARS
    heights = Counter(
        min(steps, int(score / full_marks * steps + 1e-9)) for score in scores if full_marks
    )
    return Overview(
        size=len(results),
        judged=len(verdicts),
        mean=fmean(scores) if scores else None,
        median=median(scores) if scores else None,
        full_marks=sum(score >= full_marks for score in scores),
        bars=[(full_marks * step / steps, heights[step]) for step in range(steps + 1)],
        passing={name: passing[name] for name in functions},
        mistakes=groups(results),
        absent=[result for result in results if not result.attempts],
        stuck=[result for result in results if is_stuck(result.standing, result.max_automatic)],
        queued=statuses["queued"],
        grader_errors=statuses["grader_error"],
    )
