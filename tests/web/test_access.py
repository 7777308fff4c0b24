"""Every route, tried by everyone who should not get in. A new route is the instructor's alone
until it is listed here, and fails until its guard agrees."""

import re
from datetime import UTC, datetime
from urllib.parse import quote

import pytest

from grader.archives import Room, read_zip
from grader.store.models import (
    AuditEntry,
    JobState,
    Section,
    SimilarityReport,
    SimilarPair,
    Submission,
)
from tests.support.reviewing import add_rubric, submit_all
from tests.support.samples import DOUBLE, ROOT
from tests.support.sections import add_sections, change
from tests.support.site import API, BOOM, COURSE, WORK, WRONG, routes

LADDER = ["nobody", "stranger", "bob", "ann", "confined", "ta", "prof", "admin"]
LAST = {"compare_files": 1, "discard_draft": 1, "sign_out": 2}  # each takes away what others need
OPEN_FROM = {
    "nobody": "sign_in ask_for_link open_link spend_link choose_language alive ready metrics "
    "public_keys login launch registration register go_to_provider back_from_provider",
    "stranger": "home sign_out",
    "bob": "course work hand_in data_files run_code start_exam finish_exam exam_clock save_unsent",
    "ann": "attempt attempt_file ask_for_help help_page ask_for_second_look",
    "confined": "course_csv course_history course_people issue_link issue_links exercise "
    "class_overview student_table review delete_group_comment assignment_csv code_zip "
    "student comment_on_attempt delete_comment override regrades regrade retry gradebook "
    "resend export_scores refresh_roster exam_room submit_unsent marking mark_student "
    "save_marks delete_marking_comment near_miss_groups look_for_near_misses award_group "
    "take_award_back similar_pairs compare_files similar_pair course_questions answer_question",
    "ta": "comment_on_group fill_sheet",
}


def least(path, name):
    listed = [who for who, names in OPEN_FROM.items() if name in names.split()]
    return listed[0] if listed else "admin" if path.startswith("/admin") else "prof"


@pytest.fixture
def fill(lite):
    lite.hand_in("ann", WRONG)
    lite["ann"].form(f"{WORK}/runs", code=WRONG, call="double(1)")
    lite["prof"].form(f"{WORK}/regrades")
    lite["prof"].form(f"{WORK}/draft/begin")
    lite["prof"].form(f"{WORK}/exercise", built_in="hidato")
    lite["prof"].form(f"{COURSE}/people/add", student_id="confined", role="assistant")
    add_sections(lite)
    add_rubric(lite)
    submit_all(lite, twin=WRONG)
    change(lite, "twin", sections=["A"])
    with lite.database.writing() as session:
        session.add(
            report := SimilarityReport(assignment_id=1, state=JobState.DONE, priority=0, tries=1)
        )
        report.due_at = report.created_at = datetime.now(UTC)
        session.flush()
        session.add(
            SimilarPair(
                report_id=report.id, one_id=1, other_id=2, share=1, lines=[[], []], functions=[]
            )
        )
    change(lite, "confined", sections=["A"], confined=True)
    values = {"course": "cs", "assignment": "double", "person": lite.id("ann"), "submission": 1}
    return lambda path, **other: re.sub(
        r"{(\w+)}", lambda m: str((values | other).get(m[1], 1)), path
    )


@pytest.mark.slow
def test_every_page_is_closed_to_all_below_its_role_and_open_to_that(lite, fill):
    pages = [route for route in routes(lite.app) if not route[1].startswith("/api/")]
    assert {name for *_, name in pages} >= set(" ".join(OPEN_FROM.values()).split())
    visitors = {who: lite.visitor() if who == "nobody" else lite[who] for who in LADDER}
    token = lite.program()
    for method, path, name in sorted(pages, key=lambda route: LAST.get(route[2], 0)):
        rung = LADDER.index(least(path, name))

        def attempt(visitor, method=method, path=path):
            data = {"csrf": visitor.csrf} if method == "POST" else None
            return visitor.request(method, fill(path), data=data, follow_redirects=False)

        for who in LADDER[:rung]:
            response = attempt(visitors[who])
            if who == "nobody":
                for each in (response, attempt(token)):
                    assert each.status_code == 401 or each.headers["location"] == "/sign-in", name
            else:
                outside = who == "stranger" and "{course}" in path
                assert response.status_code in ((404,) if outside else (403, 404)), (name, who)
        assert attempt(visitors[LADDER[rung]]).status_code in (200, 303, 400, 409, 410, 422), name


@pytest.mark.slow
def test_no_route_gives_a_confined_assistant_a_student_of_another_section(lite, fill):
    lite["prof"].form(f"{COURSE}/people/add", student_id="bob", name="Bob Zebra")
    lite.hand_in("bob", BOOM)
    lite.hand_in("bob", WRONG + " # zebra")
    lite["prof"].form(f"{lite.page_of('bob')}/override", score="3", reason="Zebra")
    lite["bob"].form(f"{WORK}/attempts/4/second-look", question="Why?")
    change(lite, "confined", may_extend=True)
    lite.set(minutes=60, by_link=True)
    bob, others = lite.id("bob"), max(lite.all(Section.id))

    def names_bob(who):
        found, browser = set(), lite[who]
        fields = {"csrf": browser.csrf, "person": bob, "score": 1, "reason": "r", "attempt": 4}
        for method, path, name in routes(lite.app):
            if name == "retry":  # it would take his grader error off the list
                continue
            if least(path, name) not in ("bob", "ann", "confined", "ta") or "/api/" in path:
                continue
            for query in ({}, {"section": others}):
                url = fill(path, person=bob, submission=4)
                answer = browser.request(method, url, params=query, data=fields)
                text = answer.text
                if answer.content.startswith(b"PK"):
                    text = str(read_zip(answer.content, Room(9, 1)))
                found |= {name} if "zebra" in text.lower() else set()
                if who == "confined" and re.search("{(person|submission)}", path):
                    assert answer.status_code == 404, name
        return found

    trail = lite.all(AuditEntry.person_id).count(bob)
    assert names_bob("confined") == set()
    assert lite.all(AuditEntry.person_id).count(bob) == trail
    assert names_bob("ta") >= {
        *("course_csv", "course_history", "course_people", "issue_link", "issue_links", "code_zip"),
        *("student_table", "review", "assignment_csv", "export_scores", "gradebook", "regrades"),
        *("attempt_file", "exam_room", "marking", "mark_student", "course_questions"),
    }


@pytest.mark.slow
def test_every_api_route_needs_this_courses_token(lite, fill):
    operations = [route for route in routes(lite.app) if route[1].startswith("/api/")]
    assert len(operations) == sum(map(len, lite.app.openapi()["paths"].values()))
    own, foreign = lite.program(), lite.program("other")
    for method, path, name in operations:
        for client, status in ((lite.visitor(), 401), (lite["admin"], 401), (foreign, 404)):
            response = client.request(method, fill(path), json={})
            assert (response.status_code, list(response.json())) == (status, ["error"]), name
        assert own.request(method, fill(path), json={}).status_code not in (401, 403), name


@pytest.mark.slow
def test_another_courses_ids_do_not_exist_in_ones_own(lite, fill):
    stranger, token = lite["stranger"], lite.program("other")
    bodies = {
        "ask_about_submission": {"kind": "where", "function": "double"},
        "add_comment": {"text": "c"},
    }
    for method, path, name in routes(lite.app):
        if re.search(r"{course}.*{(person|submission|regrade|check|request|section|pair)}", path):
            client = token if path.startswith("/api/") else stranger
            fields = {
                "csrf": stranger.csrf,
                "score": 1,
                "reason": "r",
                "comment": "c",
                "attempt": 1,
            }
            response = client.request(
                method,
                fill(path, course="other"),
                data=None if client is token else fields,
                json=bodies.get(name),
            )
            assert response.status_code == 404, name
    stranger.form("/courses/other/people/link", person=lite.id("ann"), status=404)


@pytest.mark.slow
def test_every_form_needs_its_token_and_its_own_site(lite, fill):
    admin = lite["admin"]
    before = lite.all(AuditEntry.id)
    for method, path, name in routes(lite.app):
        if method == "POST" and not path.startswith("/api/") and name not in ("login", "launch"):
            foreign = {"headers": {"Sec-Fetch-Site": "cross-site"}, "data": {"csrf": admin.csrf}}
            assert admin.post(fill(path), **foreign).status_code == 403, name
            if least(path, name) != "nobody":
                assert admin.post(fill(path), data={"csrf": lite["bob"].csrf}).status_code == 403
    assert lite.all(AuditEntry.id) == before


@pytest.mark.slow
@pytest.mark.parametrize("odd", ["\0", "9" * 30, "-1", "nan", "é" * 3000])
def test_no_odd_value_breaks_a_page(site, odd):
    site.hand_in("ann", WRONG)
    admin, sound = site["admin"], {"course": "cs", "assignment": "double", "person": 1}
    sources = "".join(path.read_text() for path in (ROOT / "grader/web/templates").rglob("*.html"))
    names = set(re.findall(r'name="(\w+)"|(?:field|choice)\([^,]*, "(\w+)"', sources))
    names = sorted(a or b for a, b in names)
    handlers = [path.read_text() for path in (ROOT / "grader/web").rglob("*.py")]
    # Percent-encoding a long value for every field takes far longer than answering does.
    as_multipart = {"unused": b""} if len(odd) > 99 else None
    query = dict.fromkeys(["q", "page", "sort", "show", "function", "attempt", "against"], odd[:99])
    for method, path, name in routes(site.app):
        if name != "sign_out" and not path.startswith("/api/"):
            # A form with over 100 fields is refused unread, so its handler's own come first.
            own = "".join(source for source in handlers if f"def {name}(" in source)
            fields = dict.fromkeys(sorted(names, key=lambda n: f'"{n}"' not in own)[:95], odd)
            for parts in (sound, {}):
                url = re.sub(r"{(\w+)}", lambda m, p=parts: quote(str(p.get(m[1], odd[:99]))), path)
                data = dict(list(fields.items()), csrf=admin.csrf) if method == "POST" else None
                files = as_multipart if method == "POST" else None
                answer = admin.request(method, url, params=query, data=data, files=files)
                assert answer.status_code < 500, name


@pytest.mark.slow
def test_students_reach_no_draft_and_no_statement_before_its_time(lite):
    lite.set(opens_at=datetime(2199, 1, 1, tzinfo=UTC))
    assert "not open yet" in (page := lite["ann"].read(WORK)) and "Write these" not in page
    assert lite.program().get(API.rpartition("/")[0]).json()["assignments"][0]["starter"] is None
    lite["ann"].form(WORK, code=DOUBLE, status=409)
    lite.set(opens_at=None, published=False)
    lite["ann"].read(WORK, 404)
    assert "no assignments" in lite["ann"].read(COURSE)
    assert lite.all(Submission.id) == []


def test_the_nonce_for_styles_is_new_each_time(lite):
    one, other = (lite["ann"].get(WORK).headers["content-security-policy"] for _ in range(2))
    assert one != other and "script-src 'self';" in one


def test_every_response_has_the_strict_policy(lite):
    for response in (
        lite["ann"].get(WORK),
        lite.visitor().get("/nowhere"),
        lite.program().get(API),
    ):
        policy = response.headers["content-security-policy"]
        assert policy.startswith("default-src 'none'") and "unsafe" not in policy
        assert response.headers["cache-control"] == "no-store"
