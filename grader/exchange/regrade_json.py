"""A regrade's preview as JSON."""

from collections.abc import Iterable

from grader.feedback.as_json import Json, counterexample_json
from grader.feedback.catalogue import points
from grader.grades.changes import Change, FunctionChange
from grader.language import Language
from grader.regrading.preview import Preview


def preview_json(seen: Preview, language: Language) -> Json:
    """As the command line and the API give it. Fields may be added, and never change."""

    def number(score: float | None) -> float | None:
        return None if score is None else points(score)

    def function_json(change: FunctionChange) -> Json:
        before, after = change.before, change.after
        return {
            "name": change.name,
            "before": before and before.status.value,
            "after": after and after.status.value,
            "gain": points(round(change.gain, 6)),
            "max_score_before": before and points(before.max_score),
            "max_score_after": after and points(after.max_score),
            "counterexample": change.case and counterexample_json(change.case, language, False),
        }

    def listed(changes: Iterable[Change]) -> list[Json]:
        return [
            {
                "student": change.member.student,
                "before": number(change.old.score),
                "after": number(change.new.score),
                "direction": change.direction.value,
                "after_never_lower": change.never_lowered and number(change.never_lowered.score),
                "overridden": change.overridden,
                "kept": change.kept,
                "other_attempt": change.other_attempt,
                "functions": [function_json(each) for each in change.functions],
                "remarks": change.remarks,
            }
            for change in changes
        ]

    regrade, statuses = seen.regrade, sorted(seen.statuses.items())
    return {
        "id": regrade.id,
        "state": regrade.state.value,
        "never_lower": regrade.never_lower,
        "refusal": seen.refusal,
        "warning": seen.warning,
        **vars(seen.progress),
        "waiting": seen.waiting,
        "max_score_before": points(seen.max_scores[0]),
        "max_score_after": points(seen.max_scores[1]),
        "up": seen.ups,
        "down": seen.downs,
        "same": seen.same,
        "down_never_lower": seen.downs_never_lower,
        "changes": listed(seen.changes),
        "shielded": listed(seen.shielded),
        "above_full_marks": [member.student for member in seen.above_full_marks],
        "statuses": [{"before": a, "after": b, "students": n} for (a, b), n in statuses],
        "errors": [each.as_json() for each in seen.errors],
    }
