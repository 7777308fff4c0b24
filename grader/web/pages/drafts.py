"""Making an exercise in the browser: paste a solution, edit its files, try an answer, publish."""

import contextlib
from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from fastapi import APIRouter, Response
from sqlalchemy.orm import Session

from grader.checking import findings, remedies
from grader.checking.readiness import doubts_about
from grader.courses import asking, deletion, drafts, proofs, uploads
from grader.courses.assignments import Assigned, assignment_in, slug_from, version_in_use
from grader.courses.sets import create_assignment_in
from grader.courses.settings import configure, settings_of
from grader.errors import ExerciseError, InputError
from grader.exercises.manifest import MAX_SOURCE_KIB
from grader.exercises.packing import unpack
from grader.jobs.reusing import moves_no_grade
from grader.judging.source import file_of
from grader.regrading import lifecycle
from grader.scaffolding.pasted import Pasted
from grader.scaffolding.scaffold import parsed
from grader.store.locks import locked
from grader.store.models import ExerciseDraft, HelpKind, HelpRequest
from grader.store.versions import load_version
from grader.text import numbered, read_text
from grader.web import editor, listings
from grader.web.access import Instructor, Visit
from grader.web.case_samples import samples_of
from grader.web.forms import parse_id
from grader.web.pages import ASSIGNMENT, COURSE
from grader.web.pages.assignment_setup import delete_and_leave, exercise, new_assignment
from grader.web.pages.missed_changes import missed_changes
from grader.web.rendering import page, redirect, returning_to
from grader.web.statements import statement_of

router = APIRouter()
_DRAFT = ASSIGNMENT + "/draft"
_FIRST_FILES = ("statement.en.md", "cases.py", "reference.py", "starter.py", "exercise.toml")


def _pasted(visit: Visit, title: str) -> Pasted:
    texts = [
        visit.form.raw(name).replace("\0", "")
        for name in ("solution", "tests", "samples", "statement")
    ]
    if not texts[0].strip():
        raise InputError("paste your solution")
    if max(map(len, texts)) > MAX_SOURCE_KIB << 8:
        raise InputError(f"each box takes at most {MAX_SOURCE_KIB >> 2} KiB")
    pasted = Pasted(title, *texts)
    # Parsing runs nothing, so the commonest failure is told before an assignment is made.
    for name, code in (("your solution", pasted.solution), ("your tests", pasted.tests)):
        parsed(code.encode(errors="replace").decode().rstrip(), name)
    return pasted


@router.post(COURSE + "/paste")
@returning_to(new_assignment)
def paste_solution(visit: Instructor) -> Response:
    title, set_name = visit.form.line("title"), visit.form.line("set", required=False)
    pasted = _pasted(visit, title)
    course = visit.course
    with visit.writing() as session:
        if not (made := drafts.failed_paste(session, course.id, set_name, title, visit.person_id)):
            names = numbered(slug_from(title)[:30].rstrip("-"))
            slug = next(n for n in names if set_name or not assignment_in(session, course.id, n))
            made = create_assignment_in(session, course, set_name, slug, title)
        drafts.begin(session, made, pasted, visit.person_id)
    return redirect(visit, visit.url("edit_draft", assignment=made.slug))


def _texts(files: drafts.Files) -> dict[str, str]:
    """Those that can be edited, the most wanted first."""
    names = sorted(files, key=lambda n: (*_FIRST_FILES, n).index(n))
    texts = ((name, read_text(files[name])) for name in names)
    return {name: text for name, text in texts if text is not None}


def _state(session: Session, visit: Visit, draft: ExerciseDraft) -> dict[str, Any]:
    check, statement, doubts = drafts.check_for(session, draft), None, []
    version = check.exercise_hash if check else None
    with contextlib.suppress(InputError, ExerciseError):  # which its check reports
        drafted = unpack(draft.archive)[0]
        statement, doubts = statement_of(drafted, "en"), list(doubts_about(drafted))
    tried = session.get(HelpRequest, parse_id(visit.query("tried")) or 0)
    if tried and (tried.assignment_id, tried.kind) != (visit.assignment.id, HelpKind.TRIAL):
        tried = None
    in_use = version_in_use(session, visit.assignment)
    found = findings.from_data(check.findings) if check else []
    return {
        "check": check,
        "outcome": proofs.outcome_of(check) if check else None,
        "findings": found,
        "missed": missed_changes(found),
        "statement": statement,
        "doubts": doubts,
        "samples": samples_of(load_version(session, version)[1]) if version else [],
        "tried": tried,
        "trial": tried and asking.result_of(tried),
        "tried_code": read_text(tried.code or b"") if tried else None,
        "is_in_use": bool(version) and version == in_use,
        "is_overtaken": bool(in_use) and in_use not in (draft.based_on or "").split(),
    }


@router.get(_DRAFT)
def edit_draft(visit: Instructor) -> Response:
    with visit.reading() as session:
        if not (draft := drafts.draft_of(session, visit.assignment)):
            return redirect(visit, visit.url("exercise"))
        state = _state(session, visit, draft)
    texts = _texts(files := drafts.files_of(draft))
    name = visit.form.raw("name") or visit.query("file")
    is_refused = bool(visit.error) and "code" in visit.form.fields
    name = name if name in texts or is_refused else next(iter(texts), "")
    seen, saved = drafts.fingerprint(files.get(name)), texts.get(name, "")
    is_overwritten = is_refused and visit.form.raw("seen") != seen
    return page(
        visit,
        "draft",
        draft=draft,
        files=files,
        texts=texts,
        name=name,
        seen=seen,
        text=visit.form.raw("code") if is_refused else saved,
        is_refused=is_refused,
        theirs=listings.compare(visit.form.raw("code"), saved) if is_overwritten else None,
        line=parse_id(visit.query("line")),
        fingerprint=drafts.fingerprint,
        has_editor=editor.is_built(),
        **state,
    )


def _back(visit: Visit, notice: str = "", **query: object) -> Response:
    query = {"file": visit.form.raw("name")[:200]} | query
    return redirect(visit, f"{visit.url('edit_draft')}?{urlencode(query)}", notice)


@returning_to(edit_draft)
def _paste_again(visit: Visit) -> Response:
    pasted = _pasted(visit, visit.assignment.title)
    with visit.writing() as session:
        drafts.begin(session, visit.assignment, pasted, visit.person_id)
    return _back(visit)


@router.post(_DRAFT + "/begin")
@returning_to(exercise)
def begin_draft(visit: Instructor) -> Response:
    """Also takes a solution again, if the first could not be made into an exercise."""
    if "solution" in visit.form.fields:
        return _paste_again(visit)
    with visit.writing() as session:
        drafts.begin(session, visit.assignment, None, visit.person_id)
    return _back(visit)


@router.post(_DRAFT)
@returning_to(edit_draft)
def save_draft(visit: Instructor) -> Response:
    form = visit.form
    content = None if form.flag("delete") else form.raw("code").encode(errors="replace")
    with visit.writing() as session:
        about = form.line("name"), content, form.raw("seen")
        drafts.save_file(session, visit.assignment, *about, visit.person_id)
    return _back(visit, "The file is deleted." if content is None else "Saved.")


@router.post(_DRAFT + "/files")
@returning_to(edit_draft)
def add_draft_file(visit: Instructor) -> Response:
    """An empty one by its name, or an upload, which replaces the file of that name."""
    own_name, content = visit.form.files.get("upload", ("", b""))
    if not (name := visit.form.line("new_name", required=False) or own_name):
        raise InputError("name the new file, or choose one to upload")
    with visit.writing() as session:
        draft = drafts.draft_of(session, locked(session, visit.assignment))
        old = drafts.files_of(draft).get(name) if draft else None
        if old is None or own_name:
            seen = drafts.fingerprint(old)
            drafts.save_file(session, visit.assignment, name, content, seen, visit.person_id)
    return _back(visit, f"The draft has {name}.", file=name)


@router.post(_DRAFT + "/mutant")
@returning_to(edit_draft)
def settle_mutant(visit: Instructor) -> Response:
    """Adds the case that tells it apart, or else accepts it as harmless."""
    form, revision = visit.form, visit.form.id("revision")
    with visit.writing() as session:
        draft = drafts.draft_of(session, locked(session, visit.assignment))
        check = draft and drafts.check_for(session, draft)
        found = [f for f in findings.from_data(check.findings) if f.mutant] if check else []
        if not draft or not (found := [f for f in found if form.raw("mutant") in ("", f.mutant)]):
            raise InputError("that mutant is no longer in the check")
        texts = before = _texts(files := drafts.files_of(draft))
        for finding in found:
            if form.flag("add_case"):
                case = finding.case or finding.doubtful_case
                texts = remedies.with_case_added(texts, case) if case else texts
            elif form.flag("mutant") or finding.seems_harmless:
                reason = "accepted by the instructor"
                texts = remedies.with_mutant_accepted(texts, finding.mutant, reason)
        files |= {name: text.encode() for name, text in texts.items() if text != before.get(name)}
        drafts.save_files(session, visit.assignment, files, revision, visit.person_id)
    return _back(visit)


@router.post(_DRAFT + "/try")
@returning_to(edit_draft)
def try_draft(visit: Instructor) -> Response:
    with visit.writing() as session:
        code = file_of(visit.form.raw("answer"))
        request = drafts.try_answer(session, visit.assignment, code, visit.person_id)
    visit.service.dispatcher.announce_soon()
    return _back(visit, tried=request.id)


@router.post(_DRAFT + "/publish")
@returning_to(edit_draft)
def publish_draft(visit: Instructor) -> Response:
    revision, accept, actor_id = (
        visit.form.id("revision"),
        visit.form.flag("accept"),
        visit.person_id,
    )
    with visit.writing() as session:
        outcome, version = drafts.put_into_use(
            session, visit.assignment, revision, accept, actor_id
        )
        assignment, regrade = locked(session, visit.assignment), None
        if outcome is Assigned.IN_USE:
            regrade = lifecycle.start(session, assignment, version, actor_id, with_jobs=False)
            if is_reworded := moves_no_grade(session, version_in_use(session, assignment), version):
                lifecycle.apply(session, regrade, True, actor_id)
        elif not assignment.parent_id and visit.form.flag("show"):
            configure(
                session, assignment, replace(settings_of(assignment), published=True), actor_id
            )
    visit.service.dispatcher.announce_soon()
    if regrade:
        lifecycle.open_jobs(visit.service.database, regrade)
        notice = "Students have submitted, so the new version counts once you apply this regrade."
        if is_reworded:
            notice = (
                "Only words have changed, so this regrade is applied at once, and moves no grade."
            )
        return redirect(visit, visit.url("regrade", regrade=regrade.id), notice)
    notice = "It is published, and students can submit. Give it a deadline here if you like."
    if not assignment.is_published:
        notice = "The exercise is in place. Students see it once you tick Published."
    return redirect(visit, visit.url("settings", assignment=assignment.owner.slug), notice)


@router.post(_DRAFT + "/discard", response_model=None)
@returning_to(exercise)
def discard_draft(visit: Instructor) -> str | Response:
    """If asked, also its assignment, provided that the draft was all that it had."""
    with visit.writing() as session:
        drafts.discard(session, visit.assignment)
        assignment = locked(session, visit.assignment)
        holds_more = (
            assignment.round_id
            or uploads.latest_check(session, assignment)
            or any(deletion.belongings_of(session, assignment))
        )
    if holds_more or not visit.form.flag("with_assignment"):
        return "The draft is discarded."
    return delete_and_leave(visit)
