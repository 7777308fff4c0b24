"""A roster or an archive is shown, and can be corrected, before anything of it is written."""

import html
import re
from datetime import UTC, datetime

import pytest
from sqlalchemy import update

from grader.people import pending_imports
from grader.store.models import (
    Credential,
    Enrolment,
    Identity,
    PendingImport,
    PendingImportPart,
    Submission,
)
from tests.support.samples import DOUBLE, zipped, zipped_by_windows
from tests.support.site import COURSE, WORK, WRONG, text_of

PEOPLE = f"{COURSE}/people"
NAMESAKES = "student id,name\ns1,Jo Doe\ns2,Kim Roe\ns3,Kim Roe"


class Preview:
    """The page, used as a browser would."""

    def __init__(self, browser, route, field, content):
        self.browser = browser
        files = {field: ("class.file", content)}
        shown = browser.post(f"{route}/preview", data={"csrf": browser.csrf}, files=files)
        assert shown.status_code == 200, text_of(shown)
        self.path = shown.url.path

    def read(self):
        return self.browser.read(self.path)

    def decide(self, row, status=200, **fields):
        return self.browser.form(f"{self.path}/row", status=status, row=row, **fields)

    def confirm(self, status=200, **changes):
        menus = re.findall(
            r'(?s)<select name="(\w+)">(.*?)</select>', self.browser.get(self.path).text
        )
        selected = {name: re.search(r'value="([^"]*)" selected', menu) for name, menu in menus}
        fields = {name: html.unescape(found[1]) for name, found in selected.items() if found}
        return self.browser.form(f"{self.path}/confirm", status=status, **fields | changes)


def roster_preview(site, content):
    return Preview(site["prof"], f"{PEOPLE}/roster", "roster", content)


def archive_preview(site, files):
    return Preview(site["prof"], f"{WORK}/gradebook/archive", "archive", zipped(files))


@pytest.mark.slow
def test_a_roster_is_written_only_as_it_was_shown(site):
    before = site.all(Enrolment.name)
    preview = roster_preview(site, "Student ID;Name\n1001;Paweł Dąb\nann;Ann".encode("cp1250"))
    shown = preview.read()
    assert "Pawe³ D¹b" in shown and "1 new" in shown and "1 matched by id" in shown
    assert "Paweł Dąb" in preview.confirm(encoding="cp1250")
    assert site.all(Enrolment.name) == before
    assert "1 person added" in preview.confirm()
    assert "Paweł Dąb" in site.all(Enrolment.name) and site.all(PendingImportPart.id) == []
    assert "not waiting any more" in preview.confirm(422)


def test_a_file_that_no_usual_encoding_reads_can_be_given_one(lite):
    preview = roster_preview(lite, "Student ID;Name\r1001;Eve Lefèvre".encode("mac_roman"))
    assert "cannot be imported" in preview.read()
    assert "Eve Lefèvre" in preview.confirm(encoding="mac_roman", read_again="yes")


@pytest.mark.slow
def test_columns_are_chosen_where_no_heading_is_known(lite):
    preview = roster_preview(lite, "jdoe;Jo Doe\nkroe;Kim Roe")
    assert "no row of headings" in preview.read()
    assert "Import 1 person" in preview.confirm(student_id=0, name=1, read_again="yes")
    assert "Import 2 people" in preview.confirm(first_row="person")
    assert "2 people added" in preview.confirm()


def test_of_two_rival_columns_the_one_shown_can_be_kept(lite):
    preview = roster_preview(lite, "student id,student number\n1001,2002")
    assert "could both be" in preview.read()
    assert "Import 1 person" in preview.confirm(read_again="yes")


@pytest.mark.slow
def test_a_row_of_a_roster_can_be_left_out(lite):
    preview = roster_preview(lite, NAMESAKES)
    assert "Import 2 people" in preview.decide(1, leave_out="yes")
    assert "Import 3 people" in preview.decide(1, undo="yes")
    preview.decide(2, leave_out="yes")
    preview.confirm()
    assert {"s1", "s2", "s3"} & set(lite.all(Enrolment.student)) == {"s1", "s2"}


def test_a_row_that_stops_the_import_can_be_left_out(lite):
    lite["prof"].form(f"{PEOPLE}/add", student_id="0042")
    preview = roster_preview(lite, "student id,name\n42,Jo Doe\n1001,Kim Roe")
    assert "leading zeros" in preview.read()
    assert "Import 1 person" in preview.decide(0, leave_out="yes")


@pytest.mark.slow
def test_whose_a_file_is_can_be_corrected_before_it_is_stored(site):
    site["prof"].form(f"{PEOPLE}/roster", {"roster": ("r.csv", NAMESAKES)})
    files = {"Jo Doe_1": DOUBLE, "Kim Roe_2": WRONG, "Robert Poe_3": DOUBLE, "Max Noe_4": DOUBLE}
    preview = archive_preview(
        site, {f"{who}_assignsubmission_file/a.py": code for who, code in files.items()}
    )
    shown = preview.read()
    assert "matched by name Jo Doe (s1)" in shown and "This is Kim Roe (s3)" in shown
    assert site.all(Submission.id) == []
    preview.decide(1, person=site.id("s3"))
    assert "chosen by you Bob" in preview.decide(2, id_or_address="bob@example.org")
    assert "Nobody on this roster" in preview.decide(3, 422, id_or_address="stranger")
    preview.decide(3, leave_out="yes")
    assert "Left out Max Noe" in preview.confirm()
    site.grade()
    assert site.scores() == {"s1": 10, "s3": 0, "bob": 10}


@pytest.mark.slow
def test_an_archives_names_can_be_read_in_another_encoding(lite):
    lite["prof"].form(f"{PEOPLE}/add", student_id="s1", name="Paweł Dąb")
    data = zipped_by_windows({"Paweł Dąb_7_assignsubmission_file/a.py": DOUBLE}, "cp852")
    preview = Preview(lite["prof"], f"{WORK}/gradebook/archive", "archive", data)
    assert "Paweê" in preview.decide(0, leave_out="yes")
    assert "not in UTF-8" in preview.confirm(422, encoding="utf_8")
    assert "matched by name Paweł Dąb (s1)" in preview.confirm(encoding="cp852")
    assert "as they were" in preview.confirm(read_again="yes")
    assert lite.all(Submission.id) == []
    assert "Stored 1 submission" in preview.confirm()
    assert lite.all(Submission.person_id) == [lite.id("s1")]


def test_a_roster_that_changes_meanwhile_does_not_sort_the_files_anew(lite):
    preview = archive_preview(lite, {"done/ann.py": DOUBLE, "for Tom/eve.py": WRONG, "x.py": WRONG})
    preview.decide(1, leave_out="yes")
    lite["prof"].form(f"{PEOPLE}/add", student_id="eve")
    assert "Left out for Tom" in preview.confirm()
    assert set(lite.all(Submission.person_id)) == {lite.id("ann"), lite.id("x")}


def test_an_archive_that_cannot_be_read_is_not_kept(lite):
    files = {"archive": ("a.zip", zipped({"a.pdf": "x"}))}
    assert "no .py" in lite["prof"].form(f"{WORK}/gradebook/archive/preview", files, 422)
    assert lite.all(PendingImport.id) == []


def test_a_file_of_several_parts_comes_back_whole(site):
    content = bytes(range(256)) * 40_000
    import_id = pending_imports.keep(site.database, 1, None, "a", content)
    with site.database.reading() as session:
        pending = pending_imports.find(session, 1, None, import_id)
        assert pending_imports.content_of(session, pending) == content


def test_a_waiting_file_is_its_own_courses_and_goes_when_cancelled_or_old(lite):
    preview = roster_preview(lite, NAMESAKES)
    assert "Jo Doe" not in lite["stranger"].read(preview.path.replace("/cs/", "/other/"), 422)
    assert "Nothing was imported" in lite["prof"].form(f"{preview.path}/cancel")
    assert lite.all(PendingImport.id) == []
    later = roster_preview(lite, NAMESAKES)
    assert later.path != preview.path
    with lite.database.writing() as session:
        session.execute(update(PendingImport).values(expires_at=datetime(2020, 1, 1, tzinfo=UTC)))
    assert "an hour has passed" in later.confirm(422)
    pending_imports.discard_expired(lite.database)
    assert lite.all(PendingImportPart.id) == []


def test_the_address_of_someone_without_an_id_can_be_corrected(lite):
    lite["prof"].form(f"{PEOPLE}/add", email="jo@exmaple.org", name="Jo Doe")
    [path] = re.findall(
        r'href="([^"]*)">Edit<span class="unseen"> Jo', lite["prof"].get(PEOPLE).text
    )
    assert "not an email address" in lite["prof"].form(path, status=422, email="jo", name="Jo Doe")
    page = lite["prof"].form(path, email="jo@example.org", name="Jo Doe")
    assert "jo@example.org" in page and "exmaple" not in page


def test_editing_a_name_does_not_make_a_rosters_own_id_a_student_number(lite):
    lite["prof"].form(f"{PEOPLE}/roster", {"roster": ("r.csv", "ID,Name\n7001,Jo Deo")})
    path = f"{PEOPLE}/{max(lite.all(Enrolment.person_id))}/edit"
    assert "Jo Doe is saved" in lite["prof"].form(path, student_id="7001", name="Jo Doe")
    assert "7001" in lite.all(Enrolment.student) and "7001" not in lite.all(Identity.key)


def test_a_reload_makes_no_second_sign_in_link(lite):
    prof = lite["prof"]
    shown = prof.post(f"{PEOPLE}/link", data={"csrf": prof.csrf, "person": lite.id("ann")})
    made = lite.all(Credential.id)
    assert shown.request.method == "GET" and "Sign-in link for Ann" in shown.text
    assert "/sign-in/" not in prof.get(shown.url).text and lite.all(Credential.id) == made
