"""Generated classes, met in every order by roster, archive, launch and sheet.

A name can mislead where nothing else is known: of two namesakes, one may be on the roster and the
other in the archive. So that work must be marked as a guess, and end up with its author as soon as
a launch or a sheet has the ids to tell.
"""

import csv
import io
import itertools
from typing import NamedTuple

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from sqlalchemy import select, update

from grader.courses import importing, submitting
from grader.courses.assignments import Address, assign, find_assignment
from grader.errors import InputError
from grader.exchange.class_archives import read_archive
from grader.exchange.filling import fill
from grader.exchange.rosters import read_roster
from grader.lti import members
from grader.people import reconciling, roster
from grader.people.identifiers import CANVAS, LTI, STUDENT_ID, ExternalIdentity
from grader.store.database import Database, now
from grader.store.models import (
    Alias,
    Enrolment,
    ImportedAs,
    Job,
    JobState,
    Platform,
    Role,
    Source,
    StoredVerdict,
    Submission,
)
from tests.support.samples import DOUBLE, zipped
from tests.support.site import EXERCISE

# As the registry writes a name, and as the platform may.
NAMES = {
    "Jo Doe": ["Doe, Jo", "JO DOE"],
    "Zoë Roe": ["Roe, Zoë", "Roe, Zoe"],
    "María José Poe López": ["Poe, María"],
}
PLATFORM = Platform(issuer="https://platform.test", client_id="1")
COURSES = itertools.count()


class Student(NamedTuple):
    score: int  # nobody else's, so it also tells whose a file is
    name: str
    platform_name: str

    number = property(lambda self: f"202600{self.score}")
    canvas = property(lambda self: f"480{self.score}")
    email = property(lambda self: f"student{self.score}@example.org")


@st.composite
def classes(draw):
    names = draw(st.lists(st.sampled_from(list(NAMES)), min_size=2, max_size=5))
    return [
        Student(score, name, draw(st.sampled_from(NAMES[name])))
        for score, name in enumerate(names, 1)
    ]


def as_csv(rows):
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue().encode()


class Term:
    """One course, and the things that happen to it."""

    def __init__(self, database, suite, students, data):
        self.database, self.students, self.draw = database, students, data.draw
        self.address = Address(f"c{next(COURSES)}", "test")
        assign(database, self.address, EXERCISE, suite)
        with database.reading() as session:
            self.assignment = find_assignment(session, self.address)
        self.course, self.in_archive = self.assignment.course, set()

    def some(self):
        return self.draw(st.lists(st.sampled_from(self.students), min_size=1, unique=True))

    def maybe(self, value):
        return value if self.draw(st.booleans()) else ""

    def roster(self):
        rows = [["Student number", "Name", "Email"]]
        for each in self.some():
            number = self.maybe(each.number)
            rows.append([number, each.name, self.maybe(each.email) if number else each.email])
        roster.import_roster(self.database, self.course, read_roster(as_csv(rows)).entries, None)

    def gradebook_as_roster(self):
        sheet = self.gradebook(self.some(), self.maybe)
        roster.import_roster(self.database, self.course, read_roster(sheet).entries, None)

    def archive(self):
        files = {}
        for each in self.some():
            name = "".join(filter(str.isalpha, each.platform_name.lower()))
            files[f"{name}_{each.canvas}_9900{each.score}_a.py"] = f"{DOUBLE}# {each.score}"
            self.in_archive.add(each)
        bundles = read_archive(zipped(files), EXERCISE, self.assignment.id).bundles
        done = importing.import_archive(self.database, self.assignment, bundles, None)
        assert not done.left_out

    def launch(self):
        each = self.draw(st.sampled_from(self.students))
        ids = {LTI: f"sub{each.score}", CANVAS: each.canvas, STUDENT_ID: self.maybe(each.number)}
        seen = ExternalIdentity(ids, each.platform_name, self.maybe(each.email))
        with self.database.writing() as session:
            register = reconciling.register_for_launch(session, self.course, seen)
            line = members.admit(session, register, PLATFORM, self.course, seen, Role.STUDENT)
        assert {author for author, _ in self.work().get(line.person_id, [])} <= {each.score}

    def own_file(self):
        each = self.draw(st.sampled_from(self.students))
        content = f"{DOUBLE}\n# {each.score}".encode()
        submitting.submit(self.database, self.address, each.number, "a.py", content)

    def sheet(self):
        """The whole class, with Canvas's ids, and with some student numbers."""
        for each, cell in self.filled(self.gradebook(self.students, self.maybe)).items():
            assert cell in ("", str(each.score))

    def gradebook(self, students, shown):
        rows = [[x.platform_name, x.canvas, shown(x.number), "A", ""] for x in students]
        return as_csv([["Student", "ID", "SIS User ID", "Section", "Test (501)"], *rows])

    def filled(self, sheet):
        self.score_by_author()
        with self.database.writing() as session:
            try:
                content = fill(session, self.assignment, sheet, None).content
            except InputError as error:
                assert "no row of this sheet" in str(error)
                content = sheet
        _, *rows = csv.reader(io.StringIO(content.decode()))
        return {each: row[-1] for each, row in zip(self.students, rows, strict=True)}

    def score_by_author(self):
        """In place of judging, which would give everyone the same."""
        round_id = self.assignment.round_id
        waiting = (Job.round_id == round_id) & (Job.state == JobState.OPEN)
        with self.database.writing() as session:
            for source in session.scalars(select(Source).join(Job).where(waiting)).all():
                verdict = StoredVerdict(round_id=round_id, source_hash=source.hash, data={})
                verdict.judge_version, verdict.created_at = 1, now(session)
                verdict.status, verdict.score = "wrong", int(source.content[-1:])
                session.add(verdict)
            session.execute(update(Job).where(waiting).values(state=JobState.DONE))

    def work(self):
        """By person: each submission's author, and whether it is theirs by a guess."""
        query = (
            select(Submission.person_id, Source.content, Alias.is_guess)
            .join_from(Submission, Source)
            .outerjoin(ImportedAs)
            .outerjoin(Alias, Alias.id == ImportedAs.alias_id)
            .where(Submission.assignment_id == self.assignment.id)
        )
        found = {}
        with self.database.reading() as session:
            for person_id, content, is_guess in session.execute(query):
                found.setdefault(person_id, []).append((int(content[-1:]), bool(is_guess)))
        return found

    def require_one_student_a_line(self, guesses_too):
        """Every id here ends in its student's score, and so does every address's first part."""
        work = self.work()
        with self.database.reading() as session:
            aliases = session.scalars(select(Alias).filter_by(course_id=self.course.id)).all()
            lines = session.scalars(select(Enrolment).filter_by(course_id=self.course.id)).all()
        for line in lines:
            signs = [(int(x.key[-1]), x.is_guess) for x in aliases if x.person_id == line.person_id]
            signs += work.get(line.person_id, [])
            if line.email:
                signs.append((int(line.email.partition("@")[0][-1]), False))
            assert len({who for who, is_guess in signs if guesses_too or not is_guess}) <= 1


EVENTS = [Term.roster, Term.gradebook_as_roster, Term.archive, Term.launch, Term.own_file]


@pytest.fixture(scope="module")
def shared_database(tmp_path_factory):
    with Database(f"sqlite:///{tmp_path_factory.mktemp('db')}/a.db") as database:
        yield database


@pytest.mark.slow
@settings(max_examples=80, phases=[Phase.generate])  # shrinking would take many minutes
@given(students=classes(), data=st.data())
def test_nobody_gets_anothers_work_or_score(shared_database, doubling_suite, students, data):
    term = Term(shared_database, doubling_suite, students, data)
    for event in data.draw(
        st.lists(st.sampled_from([*EVENTS, Term.sheet]), min_size=3, max_size=7)
    ):
        event(term)
        term.require_one_student_a_line(guesses_too=False)

    filled = term.filled(term.gradebook(students, str))
    authors = {author for own in term.work().values() for author, _ in own}
    assert filled == {x: str(x.score) if x.score in authors else "" for x in students}
    assert all(len({author for author, _ in own}) == 1 for own in term.work().values())
