"""An exercise's draft: begun, saved file by file, checked after each save, and put into use.

No code of the exercise runs here. Each save queues a check that adopts nothing, ahead of uploads'.
"""

import hashlib
import io
import re
from collections.abc import Mapping
from dataclasses import asdict

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from grader.archives import read_zip, write_zip
from grader.courses import asking, proofs, uploads
from grader.courses.assignments import Assigned, adopt, version_in_use
from grader.errors import InputError, NotFoundError
from grader.exercises import manifest
from grader.exercises.exercise import MAX_BYTES, MAX_FILES
from grader.exercises.packing import ROOM, pack, unpack
from grader.grades import audit
from grader.scaffolding.pasted import Pasted
from grader.scaffolding.scaffold import USES_RANDOM, Scaffold
from grader.store.database import now
from grader.store.locks import locked
from grader.store.models import Assignment, Check, ExerciseDraft, HelpRequest, JobState, Round
from grader.store.versions import exercise_of

Files = dict[str, bytes]
_AHEAD = -1  # a priority
_FILE_NAME = re.compile(r"(?:\w[\w-]{0,60}/){0,2}\w[\w .-]{0,80}")


class EditedMeanwhileError(InputError):
    """Someone else has saved the same file."""


def draft_of(session: Session, assignment: Assignment) -> ExerciseDraft | None:
    return session.scalar(select(ExerciseDraft).filter_by(assignment_id=assignment.id))


def _locked_draft(session: Session, assignment: Assignment) -> ExerciseDraft:
    if not (draft := draft_of(session, locked(session, assignment))):
        raise NotFoundError("this assignment has no draft any more")
    return draft


def files_of(draft: ExerciseDraft) -> Files:
    files = read_zip(draft.archive, ROOM) if draft.archive else {}
    return {str(path): content for path, content in files.items()}


def fingerprint(content: bytes | None) -> str:
    return "" if content is None else hashlib.sha256(content).hexdigest()[:16]


def _zipped(files: Mapping[str, bytes]) -> bytes:
    write_zip(files.items(), packed := io.BytesIO())
    return packed.getvalue()


def begin(
    session: Session, assignment: Assignment, pasted: Pasted | None, actor_id: int | None
) -> None:
    """From what was pasted, or else from the exercise in use. A draft with files stays as it is."""
    assignment = locked(session, assignment)
    draft = draft_of(session, assignment) or ExerciseDraft(assignment_id=assignment.id, revision=0)
    if draft.archive:
        return
    if pasted:
        archive = b""
    elif exercise := exercise_of(session, assignment.round_id):
        known = proofs.check_of(session, assignment, exercise.version)
        archive = pack(exercise, unpack(known.archive)[1] if known and known.archive else {})
    elif latest := uploads.latest_check(session, assignment):
        archive = latest.archive
    else:
        raise InputError("this assignment has no exercise to edit")
    draft.pasted, draft.notes = asdict(pasted) if pasted else None, []
    draft.based_on = version_in_use(session, assignment)
    _store(session, assignment, draft, archive, actor_id)


def _store(
    session: Session,
    assignment: Assignment,
    draft: ExerciseDraft,
    archive: bytes,
    actor_id: int | None,
) -> None:
    earlier = draft.check_id
    check = uploads.add_check(session, assignment, archive)
    check.adopts, check.priority = False, _AHEAD
    draft.archive, draft.check_id, draft.actor_id = archive, check.id, actor_id
    draft.revision += 1
    draft.notes = [note for note in draft.notes if not note.startswith("cases.py, line")]
    session.add(draft)
    session.flush()
    session.execute(delete(Check).filter_by(id=earlier, adopts=False))


def failed_paste(
    session: Session, course_id: int, set_name: str, title: str, actor_id: int
) -> Assignment | None:
    """Where this person has pasted a solution under this title, and no exercise came of it."""
    query = (
        select(Assignment)
        .join(ExerciseDraft, ExerciseDraft.assignment_id == Assignment.id)
        .join(Check, Check.id == ExerciseDraft.check_id)
        .where(Assignment.course_id == course_id, Assignment.title == title)
        .where(Assignment.round_id.is_(None), Check.state != JobState.OPEN)
        .where(ExerciseDraft.actor_id == actor_id, ExerciseDraft.archive == b"")
    )
    for found in session.scalars(query).all():
        if set_name in ((found.owner.slug, found.owner.title) if found.parent_id else ("",)):
            return found
    return None


def pasted_for(session: Session, check: Check) -> Pasted | None:
    """What a check without an archive is to make one from."""
    values = session.scalar(select(ExerciseDraft.pasted).filter_by(check_id=check.id))
    return Pasted(**values) if values else None


def take_scaffold(session: Session, check: Check, made: Scaffold) -> bytes:
    """Hold the assignment's lock."""
    check.archive = _zipped({name: text.encode() for name, text in made.files.items()} | made.data)
    for draft in session.scalars(select(ExerciseDraft).filter_by(check_id=check.id)):
        draft.archive, draft.pasted = check.archive, None
        draft.notes = [*made.gaps[1:], *(f"Not graded: {each}" for each in made.left_out)]
        draft.notes += [f"Guessed for {each}" for each in made.guesses if each != USES_RANDOM]
    return check.archive


def save_file(
    session: Session,
    assignment: Assignment,
    name: str,
    content: bytes | None,
    seen: str,
    actor_id: int | None,
) -> None:
    """None deletes it. `seen` is the fingerprint of the file that was edited, or empty if new."""
    files = files_of(draft := _locked_draft(session, assignment))
    if not _FILE_NAME.fullmatch(name) or name.endswith((".", " ")):
        raise InputError("name the file with letters, digits, dots and dashes, as in mistakes.py")
    if files.get(name) == content:
        return
    if seen != fingerprint(files.get(name)):
        raise EditedMeanwhileError(
            f"nothing was saved, because {name} is not what you began from. Its changes stand "
            "below: take them over into your text, and save again"
        )
    if content is None and name in (manifest.FILE, "reference.py"):
        raise InputError(f"every exercise needs its {name}")
    changed = {n: own for n, own in (files | {name: content}).items() if own is not None}
    save_files(session, assignment, changed, draft.revision, actor_id)


def save_files(
    session: Session, assignment: Assignment, files: Files, revision: int, actor_id: int | None
) -> None:
    draft = _as_seen(session, assignment, revision)
    if len(files) > MAX_FILES or sum(map(len, files.values())) > MAX_BYTES:
        raise InputError(f"an exercise holds at most {MAX_FILES} files, {MAX_BYTES >> 20} MiB")
    _store(session, assignment, draft, _zipped(files), actor_id)


def _as_seen(session: Session, assignment: Assignment, revision: int) -> ExerciseDraft:
    if (draft := _locked_draft(session, assignment)).revision != revision:
        raise InputError("the draft has changed since you opened this page: look at it again first")
    return draft


def discard(session: Session, assignment: Assignment) -> None:
    draft = _locked_draft(session, assignment)
    session.delete(draft)
    session.flush()
    session.execute(delete(Check).filter_by(id=draft.check_id, adopts=False))


def check_for(session: Session, draft: ExerciseDraft) -> Check | None:
    return session.get(Check, draft.check_id) if draft.check_id else None


def try_answer(session: Session, assignment: Assignment, code: bytes, actor_id: int) -> HelpRequest:
    """Has it judged by the draft, in a round that is nobody's current one."""
    check = check_for(session, _locked_draft(session, assignment))
    if not check or not check.exercise_hash:
        raise InputError("the draft's cases are not built yet, so nothing can be tried")
    trial = Round(
        assignment_id=assignment.id, exercise_hash=check.exercise_hash, created_at=now(session)
    )
    session.add(trial)
    session.flush()
    return asking.ask_for_trial(session, assignment, actor_id, trial.id, code)


def put_into_use(
    session: Session, assignment: Assignment, revision: int, accept: bool, actor_id: int | None
) -> tuple[Assigned, str]:
    """Also gives its version. Where grades rest on another, that is left for a regrade."""
    draft, assignment = _as_seen(session, assignment, revision), locked(session, assignment)
    check = check_for(session, draft)
    if not check or check.state is JobState.OPEN:
        raise InputError("its check has not finished: publish it in a moment")
    if accept:
        proofs.accept(session, assignment, check, actor_id)
    if (reason := proofs.objection(check)) or not check.exercise_hash:
        raise InputError(reason or "its cases could not be built")
    check.adopts, draft.based_on = True, f"{draft.based_on or ''} {check.exercise_hash}".strip()
    audit.record(session, assignment, actor_id, f"Version {check.exercise_hash[:10]} published")
    return adopt(session, assignment, check.exercise_hash), check.exercise_hash
