"""Projects by page, API, archive and command."""

import base64
import io
import re
import zipfile

import pytest

from grader import projects
from grader.exchange.class_archives import read_archive
from grader.exercises.exercise import Exercise
from grader.store.models import Comment, Submission
from tests.support.browser import audit, listening, sign_in_as
from tests.support.projects import BASKET, FILES, MAIN, PRICES, SHOP, shop
from tests.support.samples import write_exercise, zipped
from tests.support.served_kinds import PAGE, put_in_place, set_terms
from tests.support.site import WORK

API = f"/api/v1{PAGE}"
CRASHING = BASKET.replace("return net(self._cents)", "return net(self.cents)")


@pytest.fixture
def served(lite, sandbox):
    put_in_place(lite, sandbox, SHOP)
    return lite


def chosen(files):
    return [("file", (name, text)) for name, text in files.items()]


@pytest.mark.slow
def test_files_a_zip_and_typed_text_by_the_page(served):
    ann = served["ann"]
    assert "# --- file: main.py --- # --- file: basket.py ---" in ann.read(PAGE)
    assert ann.get(f"{PAGE}/data?file=prices.py").text == PRICES
    assert ann.get(f"{PAGE}/data?file=basket.py").status_code == 404

    ann.form(PAGE, chosen({"basket.py": BASKET}))
    served.grade()
    assert "main.py is missing" in ann.read(PAGE)
    ann.form(PAGE, chosen(FILES))
    ann.form(PAGE, chosen(dict(reversed(FILES.items()))))
    ann.form(PAGE, chosen({"mine.zip": shop()}))
    ann.form(PAGE, code=projects.join(FILES)[0])
    assert served.all(Submission.filename) == ["kind.zip", "kind.zip"]
    served.grade()
    assert "4 / 4" in ann.read(PAGE)

    assert "not both" in ann.form(PAGE, chosen({"a.zip": shop(), "main.py": MAIN}), status=422)
    assert "takes one file" in ann.form(WORK, chosen(FILES), status=422)


@pytest.mark.slow
def test_comments_and_changes_name_the_file(served):
    ann, prof, page = served["ann"], served["prof"], f"{PAGE}/students/{served.id('ann')}"
    ann.form(PAGE, chosen(FILES))
    ann.form(PAGE, chosen(FILES | {"basket.py": CRASHING}))
    served.grade()
    attempt = served.all(Submission.id)[-1]
    comment = {"attempt": attempt, "comment": "Mind the underscore."}
    prof.form(f"{page}/comments", file="basket.py", line="16", **comment)
    prof.form(f"{page}/comments", file="main.py", line="16", status=422, **comment)
    prof.form(f"{page}/comments", file="other.py", line="1", status=422, **comment)
    assert (served.all(Comment.file), served.all(Comment.line)) == (["basket.py"], [16])
    shown = ann.read(PAGE)
    assert re.search(r"return net\(self.cents\) ?◀ Prof on basket.py, line 16 .* Mind the", shown)
    changes = prof.read(f"{page}?attempt={attempt}").partition("Compare")[2]
    assert "basket.py" in changes and "main.py" not in changes

    set_terms(served, held=True)
    assert not re.search("Mind the|◀|line 16", ann.read(PAGE))
    set_terms(served, held=False, policy="latest")
    assert "basket.py class Basket:" in prof.read(f"{PAGE}/review?function=Basket")
    code = zipfile.ZipFile(io.BytesIO(prof.get(f"{PAGE}/code.zip").content))
    assert CRASHING in code.read("ann.py").decode()


@pytest.mark.slow
def test_by_the_api(served):
    api = served.program()
    [listed] = [a for a in api.get(API.rpartition("/")[0]).json()["assignments"] if a["modules"]]
    assert (listed["submission"], listed["modules"]) == (list(FILES), ["prices.py"])
    files = [{"name": name, "source": text} for name, text in FILES.items()]

    def send(student, **content):
        return api.post(f"{API}/submissions", json={"student": student, **content})

    assert send("ann", files=files).status_code == 201
    assert send("ann", files=files[::-1]).status_code == 200
    assert send("ann", files=files * 2).json()["error"]["code"] == "same_name"
    assert send("ann", files=[{"name": "../main.py", "source": MAIN}]).status_code == 422
    assert send("bob", content_base64=base64.b64encode(shop()).decode()).status_code == 201
    served.grade()
    assert [each["score"] for each in api.get(f"{API}/results").json()["results"]] == [4, 4]


def test_the_starter_is_no_attempt_in_any_form(lite, sandbox):
    stubs = {"main.py": "def gross(cents):\n    pass\n", "basket.py": "class Basket:\n    pass\n"}
    put_in_place(lite, sandbox, Exercise(SHOP.files | {"starter.py": projects.join(stubs)[0]}))
    assert "starter code, unchanged" in lite["ann"].form(PAGE, chosen(stubs), status=422)


def under(pattern, files=FILES):
    return {pattern.format(name): text for name, text in files.items()}


ARCHIVES = {
    "folders": under("ann/{}") | under("bob/shop/{}"),
    "zips": {"hw/ann.zip": shop(), "hw/bob.zip": zipped(under("shop/{}"))},
    "sections": under("Group A/ann/{}") | under("Group A/bob/{}"),
    "named files": under("ann_{}") | {"main_bob.py": MAIN, "basket_bob.py": BASKET},
    "Canvas": {
        "ann_11_501_main-1.py": MAIN,
        "ann_11_502_basket-1.py": BASKET,
        "bob_LATE_12_503_shop.zip": zipped(under("shop/{}")),
    },
    "Moodle": under("Ann Lee_7_assignsubmission_file_/{}")
    | {"Bob Ray_8_assignsubmission_file_/shop.zip": shop()},
    "Blackboard": under("Shop_ann_attempt_2027-03-01-10-00-00_{}")
    | under("Shop_bob_attempt_2027-03-01-11-00-00_{}"),
}


@pytest.mark.parametrize("layout", ARCHIVES)
def test_each_students_files_in_an_archive_are_one_attempt(layout):
    found = read_archive(zipped(ARCHIVES[layout]), SHOP, 1)
    assert [bundle.label[:3].lower() for bundle in found.bundles] == ["ann", "bob"]
    for bundle in found.bundles:
        [work] = bundle.attempts
        assert sorted(projects.code_in(work.content).values()) == sorted(
            text.encode() for text in FILES.values()
        )
        assert work.filename.endswith(".zip")
        assert work.late == (layout == "Canvas" and bundle is found.bundles[1])
    assert not found.skipped


def test_files_of_different_attempts_are_never_mixed():
    files = under("Shop_ann_attempt_2027-03-01-10-00-00_{}")
    files["Shop_ann_attempt_2027-03-02-10-00-00_basket.py"] = CRASHING
    [bundle] = read_archive(zipped(files), SHOP, 1).bundles
    assert [sorted(projects.code_in(work.content)) for work in bundle.attempts] == [
        ["basket.py", "main.py"],
        ["basket.py"],
    ]


@pytest.mark.slow
def test_by_command(grader):
    write_exercise(SHOP, grader.folder / "shop")
    for name, text in (under("class/ann/{}") | under("class/bob/{}")).items():
        grader.write(name, text)
    grader.write("one.zip", shop())
    loose = [f"class/ann/{name}" for name in FILES]
    for paths, count in ((loose, 1), (["class/ann"], 1), (["one.zip"], 1), (["class"], 2)):
        assert [row["score"] for row in grader.json("grade", "shop", *paths)] == [4] * count

    grader("assign", "cs/shop", "shop")
    assert "use --student" in grader("submit", "cs/shop", *loose, code=2).stderr
    assert "use --student" in grader("submit", "cs/shop", "one.zip", code=2).stderr
    grader("submit", "cs/shop", *loose, "--student", "cy")
    grader("submit", "cs/shop", "class", "--wait")
    grader("submit", "cs/shop", "one.zip", "--student", "di", "--wait")
    rows = grader.json("results", "cs/shop")
    assert sorted(row["student"] for row in rows) == ["ann", "bob", "cy", "di"]
    assert {row["score"] for row in rows if row["student"] != "cy"} == {4}


@pytest.mark.slow
def test_in_a_browser(served, open_browser):
    files = [
        {"name": name, "mimeType": "text/x-python", "buffer": text.encode()}
        for name, text in (FILES | {"basket.py": CRASHING}).items()
    ]
    with listening(served) as url:
        page = open_browser("about:blank")
        sign_in_as(page, served, url, "ann")
        page.goto(url + PAGE)
        page.locator("[name=file]").set_input_files(files)
        page.get_by_role("button", name="Submit").click()
        page.get_by_role("heading", name="Attempt 1").wait_for()
        assert "net(self.cents)" in page.locator("[name=code]").input_value()
        served.grade()
        page.reload()
        assert page.locator(".file-name").all_inner_texts() == list(FILES)
        audit(page)

        sign_in_as(page, served, url, "prof")
        page.goto(f"{url}{PAGE}/students/{served.id('ann')}")
        page.locator('.number[data-file="basket.py"][data-line="4"]').click()
        page.keyboard.type("Good name.")
        page.get_by_role("button", name="Add comment").click()
        assert "basket.py, line 4" in page.locator(".code .comment").inner_text()
        audit(page)
