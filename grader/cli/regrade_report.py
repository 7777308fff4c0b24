"""A regrade's preview, or what it did, for a terminal."""

from collections.abc import Iterator

from rich.text import Text

from grader.feedback.brief import case_in_brief, outcome_in_brief
from grader.feedback.catalogue import points
from grader.feedback.summary import aligned
from grader.grades.changes import Change, Direction, FunctionChange, Grade
from grader.regrading.lifecycle import APPLIED, CANCELLED, PREVIEW, UNDONE
from grader.regrading.preview import Preview
from grader.text import count, one_line

_STYLES = {Direction.UP: "green", Direction.DOWN: "red", Direction.SAME: ""}


def report(seen: Preview) -> Iterator[Text]:
    regrade = seen.regrade
    yield Text(f"Regrade {regrade.id}: {regrade.state}", "bold")
    if regrade.state is CANCELLED:
        return
    yield from _summary(seen)
    if seen.changes or seen.shielded:
        yield Text()
        heading = [(word, "bold") for word in ("student", "before", "after", "why")]
        rows = [row for change in seen.changes + seen.shielded for row in _rows(change)]
        yield from aligned([heading, *rows])
    if seen.statuses:
        yield Text()
        heading = [(word, "bold") for word in ("status before", "after", "students")]
        rows = [[(a, ""), (b, ""), (f"{n:,}", "")] for (a, b), n in sorted(seen.statuses.items())]
        yield from aligned([heading, *rows])
    for each in seen.errors:
        yield Text(one_line(f"{each.student}'s submission {each.submission}: {each.error}"), "red")
    if regrade.state is PREVIEW:
        yield Text(f"\nNo grade has changed. To change them: grader regrade apply {regrade.id}")
    elif regrade.state is APPLIED:
        yield Text(f"\nTo take this back: grader regrade undo {regrade.id}")


def _summary(seen: Preview) -> Iterator[Text]:
    so_far, (old_max, new_max) = seen.progress, seen.max_scores
    left = f", about {so_far.seconds_left:,} s left" if so_far.seconds_left else ""
    yield Text(f"{so_far.done:,} of {count(so_far.total, 'distinct file')} judged{left}.")
    if old_max != new_max:
        yield Text(f"Full marks go from {old_max:g} to {new_max:g}.", "yellow")
        yield Text("Up and down compare shares of full marks. An override keeps its share.")
    yield from (Text(each, "yellow") for each in (seen.warning, seen.drops) if each)
    if seen.refusal:
        yield Text(f"{seen.refusal[0].upper()}{seen.refusal[1:]}.", "red")
    waiting = f", {seen.waiting:,} not compared yet" if seen.waiting else ""
    yield Text(f"{seen.ups:,} up, {seen.downs:,} down, {seen.same:,} unchanged{waiting}.")
    if seen.downs and seen.downs_never_lower is not None:
        same = seen.same + seen.downs - seen.downs_never_lower
        yield Text(
            f"With --never-lower: {seen.ups:,} up, {seen.downs_never_lower:,} down, "
            f"{same:,} unchanged."
        )
    if seen.regrade.state is UNDONE:
        yield Text("That is what it did, and has been taken back.")


def _rows(change: Change) -> Iterator[list[tuple[str, str]]]:
    def shown(grade: Grade) -> str:
        if grade.score is None:
            return "–"
        out_of = f"/{grade.out_of:g}" if change.old.out_of != change.new.out_of else ""
        return f"{points(round(grade.score, 4))}{out_of}"

    reasons = [_function(each) for each in change.functions] + change.remarks
    if change.never_lowered and change.never_lowered != change.new:
        reasons.append(f"With --never-lower: {shown(change.never_lowered)}")
    cells = [
        (change.member.student, ""),
        (shown(change.old), ""),
        (shown(change.new), _STYLES[change.direction]),
    ]
    for reason in reasons or [""]:
        yield [*cells, (reason, "")]
        cells = [("", "")] * len(cells)


def _function(change: FunctionChange) -> str:
    before, after = (each.status if each else "absent" for each in (change.before, change.after))
    parts = [f"{change.name}: {before} → {after} ({change.gain:+g})"]
    if change.worth:
        parts.append(change.worth)
    if case := change.case:
        if change.direction is Direction.UP:
            parts.append(f"{case_in_brief(case)} failed")
        elif outcome := outcome_in_brief(case):
            verb, got, expected = outcome
            parts.append(f"{case_in_brief(case)} {verb} {got}, not {expected}")
        else:
            parts.append(f"{case_in_brief(case)} fails")
    return one_line("; ".join(parts), 300)
