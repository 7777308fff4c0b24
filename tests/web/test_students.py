"""Handing in, and what a student then sees."""

import re
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from sqlalchemy import event

from grader.courses.submitting import PER_MINUTE
from grader.store.models import Job, Source, Submission
from grader.web import gate
from grader.web.listings import statement_html
from tests.support.samples import DOUBLE
from tests.support.site import API, BOOM, COURSE, WORK, WRONG


def ago(**amount):
    return datetime.now(UTC) - timedelta(**amount)


def test_a_receipt_comes_first_and_then_the_verdict_with_its_line(site):
    ann = site["ann"]
    page = ann.form(WORK, code="def double(n):\r\n    return 2 // 0")
    assert "Receipt 1: received" in page and "being graded" in page
    site.grade()
    assert "raises ZeroDivisionError" in ann.read(WORK)
    assert '<div class="line marked"><span class="number" data-line="2">' in ann.get(WORK).text
    ann.form("/language", language="nl", back=WORK)
    assert "Deze aanroep geeft een ZeroDivisionError" in ann.read(WORK)


def test_a_file_is_kept_as_received_and_sending_it_or_its_text_again_is_no_attempt(site):
    ann, content = site["ann"], WRONG.replace(": ", ":\r\n ").encode("utf-16")
    ann.form(WORK, files={"file": ("mijn é.py", content)}, code="ignored")
    for again in ({"files": {"file": ("b.py", content)}}, {"code": WRONG.replace(": ", ":\r\n ")}):
        assert "same as your latest" in ann.form(WORK, **again)
    assert site.all(Source.content) == [content] == [ann.get(f"{WORK}/attempts/1/file").content]


def test_the_limit_holds_when_many_are_sent_at_once(site):
    site.set(attempt_limit=2)
    ann = site["ann"]

    def send(n):
        return ann.post(WORK, data={"csrf": ann.csrf, "code": f"{WRONG} + {n}"}).status_code

    with ThreadPoolExecutor(5) as threads:
        assert sorted(threads.map(send, range(5))) == [200, 200, 409, 409, 409]
    assert sorted(site.all(Job.priority)) == [0, 1]


@pytest.mark.slow
def test_what_does_not_compile_or_cannot_be_graded_uses_no_attempt(site):
    site.set(attempt_limit=1, policy="LATEST")
    for code in ("def double(", BOOM):
        page = site.hand_in("ann", code)
        assert "This used no attempt" in page and "0 of 1 used" in page and "oops" not in page
    assert "oops" in site["ta"].read(f"{site.page_of('ann')}?attempt=2")
    assert "All attempts have been used" in site.hand_in("ann", DOUBLE)
    site["prof"].form(f"{site.page_of('ann')}/extension", extra_attempts="1")
    assert "2 of 2 used" in site.hand_in("ann", WRONG)
    assert site.scores() == {"ann": 0}


def make_read_only(connection, *_):
    connection.execute("PRAGMA query_only = ON")


@pytest.mark.parametrize("cause", ["closed", "signed out", "stale", "no database"])
def test_a_refusal_gives_the_text_back(lite, cause):
    ann = lite["ann"]
    if cause == "closed":
        lite.set(closes_at=ago(minutes=2))
    elif cause == "signed out":
        ann.cookies.clear()
    elif cause == "stale":
        ann.csrf = "old"
    else:
        event.listen(lite.database.engine, "checkout", make_read_only)
    status = {"closed": 409, "signed out": 401, "stale": 403, "no database": 503}[cause]
    assert "x = '</textarea>'" in ann.form(WORK, code="x = '</textarea>'", status=status)
    assert lite.all(Submission.id) == []


@pytest.mark.slow
def test_late_work_loses_its_percentage_until_an_extension_covers_it(site):
    site.set(due_at=ago(hours=30), late_penalty=12.5)
    assert "2 days late, 25% off" in site.hand_in("ann", DOUBLE)
    assert site.scores() == {"ann": 7.5}
    site["prof"].form(f"{site.page_of('ann')}/extension", extra_days="1", extra_hours="8")
    assert site.scores() == {"ann": 10}
    assert "Extension: 1 day, 8 hours 7.5 → 10" in site["ta"].read(f"{COURSE}/history")


@pytest.mark.slow
def test_an_exam_shows_nothing_that_depends_on_the_answers_until_it_is_released(site):
    site.set(held=True)
    assert "syntax error" in site.hand_in("ann", "def double(")
    site.hand_in("ann", WRONG)
    site["ta"].form(f"{site.page_of('ann')}/comments", attempt=2, comment="Remark")
    site["ta"].form(f"{site.page_of('ann')}/override", score="3,5", reason="Because")
    pages = "".join(site["ann"].get(path).text for path in (COURSE, WORK, f"{WORK}/attempts/2"))
    for secret in ("wrong", "3.5", "Remark", "Because", "double(1)", "is-counted", 'class="score"'):
        assert secret not in pages
    program = site.program()
    for seen in (
        program.get(f"{API}/submissions/2").json(),
        program.get(f"{API}/results").json()["results"][0],
    ):
        assert (seen["status"], seen["score"], seen["functions"]) == ("held", None, [])
    assert program.get(f"{API}/results?include_held=true").json()["results"][0]["score"] == 3.5
    site["prof"].form(f"{WORK}/settings", title="Test", published="on")
    page = site["ann"].read(WORK)
    assert all(shown in page for shown in ("wrong", "3.5", "Remark", "Because", "double(1)"))


@pytest.mark.slow
def test_a_student_who_floods_gets_429_and_another_does_not(lite, monkeypatch):
    monkeypatch.setattr(gate, "BURST", 60)
    monkeypatch.setattr(gate, "PER_SECOND", 0)
    ann = lite["ann"]
    for n in range(PER_MINUTE):
        ann.form(WORK, code=f"# {n}")
    assert "# one more" in ann.form(WORK, code="# one more", status=429)
    assert [ann.get("/healthz").status_code for _ in range(60)][-1] == 429
    lite["bob"].form(WORK, code=DOUBLE)
    assert lite.all(Job.priority).count(0) == 2  # Bob's goes ahead of all but Ann's first


@pytest.mark.slow
def test_markup_stays_text_on_every_page(lite):
    evil = "<img src=x onerror=alert(1)>\"'"
    prof, code = (
        lite["prof"],
        f"def double(n):\n print('''{evil} ''')\n raise Exception('''{evil} ''')",
    )
    prof.form(f"{COURSE}/people/add", student_id=evil, name=evil)
    prof.form(f"{COURSE}/settings", title=evil, time_zone="europe/brussels")
    prof.form(f"{WORK}/settings", title=evil, published="on")
    prof.form(f"{COURSE}/tokens", purpose=evil)
    lite[evil].form(WORK, files={"file": (evil, code)})
    lite.grade()
    own = lite.page_of(evil)
    prof.form(f"{own}/comments", attempt=1, line="2", comment=evil)
    prof.form(f"{own}/override", score="1", reason=evil)
    pages = [lite[evil].get(path) for path in (COURSE, WORK)]
    pages += [prof.get(f"{COURSE}{path}") for path in ("", "/people", "/history", "/settings")]
    tabs = ("overview", "review", "students", "settings", f"students?q={evil}")
    pages += [
        *(prof.get(f"{WORK}/{tab}") for tab in tabs),
        prof.get(own),
        lite["admin"].get("/admin?q=img"),
    ]
    for page in pages:
        assert "&lt;img src=x" in page.text and "<img src=x" not in page.text, page.url


def test_a_statement_holds_no_html_and_no_script_link():
    html = statement_html("# T\n\n<script>1</script> [a](javascript:1)\n\n```python\n<b>\n```")
    assert not re.search("<script|<b>|href", html) and "&lt;script&gt;" in html
