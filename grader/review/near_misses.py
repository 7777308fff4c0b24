"""Groups a class by the edit that would mend each function, and awards points to a group.

The edits come from the search behind *Show me where*, so each has been run, and passes every case.
"""

import difflib
import hashlib
import keyword
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.courses import asking
from grader.courses.submitting import one_by_one
from grader.grades.results import Result
from grader.grades.watching import watching
from grader.judging.project_source import source_for
from grader.judging.verdict import FunctionStatus, FunctionVerdict, Where
from grader.review.groups import failures
from grader.store.database import among, now
from grader.store.locks import locked
from grader.store.models import Assignment, Award, HelpKind, HelpRequest, JobState
from grader.text import count, one_line

_TOKEN = re.compile(r"\w+|[<>=!+*/%-]=|//|\*\*|\S")
_MAX_TOKENS, _MAX_LINES = 400, 2000  # comparing takes quadratic time


class NearMiss(NamedTuple):
    result: Result
    submission_id: int
    function: FunctionVerdict
    where: Where
    code: str


@dataclass
class EditGroup:
    key: str
    edits: tuple[str, ...]  # such as "< → <="
    members: list[NearMiss] = field(default_factory=list)

    @property
    def is_plain(self) -> bool:
        """Whether each edit swaps one sign, number or keyword, and so can be read by itself."""
        return bool(self.edits) and all(re.fullmatch(r"[^x ]+ → [^x ]+", e) for e in self.edits)


class Search(NamedTuple):
    groups: list[EditGroup]  # the largest first
    unasked: int
    waiting: int
    without: int  # for whom no small edit was found


def failing(results: Sequence[Result], name: str) -> Iterator[tuple[Result, int, FunctionVerdict]]:
    """With the submission that counts."""
    for result in results:
        for function, _ in failures(result.verdict):
            is_written = function.status is not FunctionStatus.MISSING
            if result.counted and function.name == name and is_written:
                yield result, result.counted.submission_id, function


def _requests(session: Session, assignment: Assignment, name: str) -> dict[int | None, HelpRequest]:
    query = select(HelpRequest).filter_by(round_id=assignment.round_id, kind=HelpKind.WHERE)
    query = query.filter_by(function=name).where(HelpRequest.state != JobState.FAILED)
    return {each.submission_id: each for each in session.scalars(query)}


def look_for(
    session: Session, assignment: Assignment, results: Sequence[Result], name: str, actor_id: int
) -> None:
    assignment = locked(session, assignment)
    known = _requests(session, assignment, name)
    for _, submission_id, _ in failing(results, name):
        if submission_id not in known:
            asking.ask_where_for_staff(session, assignment, actor_id, submission_id, name)


def near_misses(
    session: Session, assignment: Assignment, results: Sequence[Result], name: str
) -> Search:
    requests, found = _requests(session, assignment, name), {}
    unasked = waiting = without = 0
    for result, submission_id, function in failing(results, name):
        if not (request := requests.get(submission_id)):
            unasked += 1
        elif not (answer := asking.result_of(request, with_mended=True)):
            waiting += 1
        elif not answer.where:
            without += 1
        else:
            found[submission_id] = result, function, answer.where
    groups: dict[str, EditGroup] = {}
    for submission_id, content in one_by_one(session, found):
        result, function, where = found[submission_id]
        code = source.text if (source := source_for(content, ())) else ""
        edits = _edits(code, where)
        kinds = sorted(change.id for change in where.changes)
        key = hashlib.sha256(repr((kinds, edits)).encode()).hexdigest()[:16]
        own = NearMiss(result, submission_id, function, where, code)
        groups.setdefault(key, EditGroup(key, edits)).members.append(own)
    for group in groups.values():
        group.members.sort(key=lambda each: (len(each.code), each.submission_id))
    ranked = sorted(groups.values(), key=lambda group: (-len(group.members), group.key))
    return Search(ranked, unasked, waiting, without)


def _edits(code: str, where: Where) -> tuple[str, ...]:
    """With every name as `x`. Where helpers were mended too, the kinds of change must do."""
    old, new = code.splitlines(), where.mended.splitlines()
    if where.helpers or len(old) > _MAX_LINES:
        return ()
    found = []
    for before, after in _differences(old, new):
        tokens = (_TOKEN.findall("\n".join(lines))[:_MAX_TOKENS] for lines in (before, after))
        for gone, come in _differences(*tokens):
            found.append(one_line(f"{_unnamed(gone)} → {_unnamed(come)}".strip(), 80))
    return tuple(sorted(found))


def _differences(old: list[str], new: list[str]) -> Iterator[tuple[list[str], list[str]]]:
    for tag, i, i_end, j, j_end in difflib.SequenceMatcher(None, old, new, False).get_opcodes():
        if tag != "equal":
            yield old[i:i_end], new[j:j_end]


def _unnamed(tokens: list[str]) -> str:
    return " ".join("x" if t.isidentifier() and not keyword.iskeyword(t) else t for t in tokens)


def awards_for(session: Session, assignment: Assignment, name: str) -> Sequence[Award]:
    query = select(Award).filter_by(assignment_id=assignment.id, function=name)
    return session.scalars(query.order_by(Award.id)).all()


def award(
    session: Session,
    assignment: Assignment,
    members: Sequence[NearMiss],
    share: float,
    reason: str,
    actor_id: int | None,
) -> None:
    """It replaces what these attempts were awarded for this function."""
    assignment, name, moment = locked(session, assignment), members[0].function.name, now(session)
    people = {each.submission_id: each.result.member.person_id for each in members}
    what = f"Awarded {share:.0%} of {name} to {count(len(people), 'student')}: {reason}"
    with watching(session, assignment, actor_id, what, movable=list(people.values())):
        earlier = delete(Award).filter_by(function=name).where(among(Award.submission_id, people))
        session.execute(earlier)
        for submission_id, person_id in people.items():
            new = Award(
                assignment_id=assignment.id, submission_id=submission_id, person_id=person_id
            )
            new.function, new.share, new.reason = name, share, reason
            new.actor_id, new.created_at = actor_id, moment
            session.add(new)


def batches(awards: Sequence[Award]) -> dict[str, list[Award]]:
    """Those that were given together, by their moment."""
    found = defaultdict(list)
    for each in awards:
        found[each.created_at.isoformat()].append(each)
    return found


def take_back(
    session: Session, assignment: Assignment, awards: Sequence[Award], actor_id: int | None
) -> None:
    assignment, first = locked(session, assignment), awards[0]
    what = f"Took back {first.share:.0%} of {first.function} from {count(len(awards), 'student')}"
    with watching(session, assignment, actor_id, what, movable=[a.person_id for a in awards]):
        session.execute(delete(Award).where(among(Award.id, (each.id for each in awards))))
