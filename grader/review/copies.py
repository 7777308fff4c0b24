"""Which students' files are alike. It is a lead for staff, and changes no grade."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from sqlalchemy import delete, select
from sqlalchemy.orm import Session, aliased

from grader.courses.submitting import one_by_one
from grader.grades.results import Result, results_of
from grader.judging.project_source import source_for
from grader.people.enrolments import students
from grader.review.groups import failures, wrong_answers
from grader.similarity.ranking import ComparedFile, rank
from grader.store.database import Database, now
from grader.store.locks import locked
from grader.store.models import (
    Assignment,
    Enrolment,
    JobState,
    SimilarityReport,
    SimilarPair,
    Submission,
)
from grader.store.versions import exercise_of

NO_PROOF = (
    "This is a lead, and no proof. Students who learn from one book, or solve a short exercise, "
    "write alike. Read both files and talk to both students. Nothing here changes a grade."
)


class Likeness(NamedTuple):
    """`pair` is in no report yet."""

    pair: SimilarPair
    one: Enrolment
    other: Enrolment


def compare_class(database: Database, assignment: Assignment) -> tuple[list[Likeness], int]:
    """Of the attempts that count, the most suspect first. Also gives the number of files."""
    owners: list[tuple[int, Enrolment]] = []
    files, names = [], dict[str | None, str]()
    with database.reading() as session:
        if not (exercise := exercise_of(session, assignment.round_id)):
            return [], 0
        results = results_of(session, assignment, students(session, assignment.course_id))
        counted: dict[int, Result] = {r.counted.submission_id: r for r in results if r.counted}
        texts = {
            id_: source.text
            for id_, content in one_by_one(session, counted)
            if (source := source_for(content, exercise.manifest.submission))
        }
    for id_ in sorted(texts):
        keys = {wrong_answers(each): each.name for each, _ in failures(counted[id_].verdict)}
        names |= keys
        owners.append((id_, counted[id_].member))
        files.append(ComparedFile(texts[id_], frozenset(filter(None, keys))))
    starters = [text for name, text in exercise.texts.items() if name.startswith("starter")]
    found = []
    for each in rank(files, [*starters, *exercise.supplied.values()]):
        (one_id, one), (other_id, other) = owners[each.one], owners[each.other]
        pair = SimilarPair(one_id=one_id, other_id=other_id, share=each.share)
        pair.lines, pair.functions = list(each.lines), [names[key] for key in each.wrong_answers]
        found.append(Likeness(pair, one, other))
    return found, len(files)


def report_of(session: Session, assignment: Assignment) -> SimilarityReport | None:
    return session.scalar(select(SimilarityReport).filter_by(assignment_id=assignment.id))


def ask_for_report(session: Session, assignment: Assignment) -> None:
    """It takes the place of the earlier one, unless that is still being made."""
    earlier = report_of(session, locked(session, assignment))
    if earlier and earlier.state is JobState.OPEN:
        return
    session.execute(delete(SimilarityReport).filter_by(assignment_id=assignment.id))
    new = SimilarityReport(assignment_id=assignment.id, state=JobState.OPEN, priority=0, tries=0)
    new.due_at = new.created_at = now(session)
    session.add(new)


def pairs_in(
    session: Session, assignment: Assignment, only: Collection[int] | None
) -> Sequence[Likeness]:
    """The most suspect first. Two who have since been merged are no pair."""
    one, other = aliased(Submission), aliased(Submission)
    query = select(SimilarPair, one.person_id, other.person_id).select_from(SimilarPair)
    query = query.join(one, one.id == SimilarPair.one_id).join(
        other, other.id == SimilarPair.other_id
    )
    rows = session.execute(query.where(one.assignment_id == assignment.id).order_by(SimilarPair.id))
    members = {each.person_id: each for each in students(session, assignment.course_id, only)}
    return [
        Likeness(pair, members[a], members[b])
        for pair, a, b in rows.all()
        if a != b and a in members and b in members
    ]
