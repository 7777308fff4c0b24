"""A submission of several files gets the verdict that Python's own imports would give it."""

import json

import pytest

from grader import projects
from grader.checking.check import prove
from grader.checking.findings import Outcome
from grader.errors import ExerciseError
from grader.exercises.building import build_suite
from grader.exercises.exercise import Exercise, exercise_from
from grader.feedback.as_json import verdict_json
from grader.judging.judge import Judge
from grader.language import Language
from grader.sandbox.protocol import Tier
from grader.scaffolding.beside import Beside
from grader.scaffolding.from_tests import from_tests
from tests.support import suites
from tests.support.kinds import judging, program, terminal
from tests.support.projects import BASKET, FILES, MAIN, PRICES, SHOP, shop
from tests.support.samples import zipped


@pytest.fixture(scope="module")
def judge(sandbox):
    with Judge(sandbox, SHOP, build_suite(sandbox, SHOP), strict=True) as own:
        yield own.judge


def by_name(verdict):
    return {each.name: each for each in verdict.functions}


def statuses(verdict):
    return {f.name: str(f.status) for f in verdict.functions if f.status != "correct"}


def notebook(code):
    return json.dumps({"cells": [{"cell_type": "code", "source": code}]})


SENT = {
    "flat": shop(),
    "in folders": zipped({f"ann/shop/{name}": text for name, text in FILES.items()}),
    "by Finder": zipped({**FILES, "__MACOSX/._main.py": b"\0\5", ".venv/a/main.py": "("}),
    "with a backup": zipped({**FILES, "old/main.py": "(", "old/basket.py": ""}),
    "with broken scratch": zipped({**FILES, "try.py": "def (", "notes.txt": "hi", "a.py": b"\0\1"}),
    "as copies": zipped({"main (1).py": MAIN, "basket-2.py": BASKET}),
    "beside a copy": zipped({**FILES, "main (1).py": "("}),
    "in capitals": zipped({"Main.py": MAIN.replace("from b", "from B"), "Basket.py": BASKET}),
    "in other encodings": zipped(
        {
            "main.py": MAIN.replace("\n", "\r\n").encode("utf-16"),
            "basket.py": f"# coding: latin-1\n{BASKET}# é".encode("latin-1"),
        }
    ),
    "with a notebook": zipped({"main.ipynb": notebook(MAIN), "basket.py": BASKET}),
    "with a changed copy of the supplied": shop(prices="def price_of(name): return 0"),
    "with a package": zipped(
        {
            "main.py": MAIN,
            "basket.py": "from parts.inner import Basket, net",
            "parts/inner.py": BASKET.replace("from prices", "from .more"),
            "parts/more.py": "from prices import price_of",
        }
    ),
    "with a name of Python's": shop(basket="from queue import *", queue=BASKET),
    "importing each other": shop(basket=f"{BASKET}\ndef unused():\n    import main"),
    "with __future__ in each": zipped(
        {name: f"from __future__ import annotations\n{text}" for name, text in FILES.items()}
    ),
    "with state in a module": shop(
        basket=BASKET.replace("self._cents = 0", "pass").replace("self._cents", "SUM[0]")
        + "SUM = [0]"
    ),
    "named after the student": zipped({"ann_main.py": MAIN, "basket-ann.py": BASKET}),
    "typed": projects.join(FILES)[0].encode(),
    "typed below the first": f"{MAIN}\n#--- File: basket.py\n{BASKET}".encode(),
}


@pytest.mark.parametrize("how", SENT)
def test_right_files_get_full_marks_however_they_are_sent(judge, how):
    verdict = judge(SENT[how])
    assert (verdict.score, verdict.notes) == (4, ()), terminal(verdict)


def test_an_error_names_each_file_and_its_own_line(judge):
    verdict = judge(shop(basket=("price_of(name)\n", "price_of(name.title())\n")))
    assert statuses(verdict) == {"Basket": "error", "program": "error"}
    assert "basket.py, line 13 │" in terminal(verdict)
    [*_, entry] = verdict_json(verdict, Language.EN)["functions"]
    trace = [(each["file"], each["line"]) for each in entry["counterexample"]["trace"]]
    assert trace == [("main.py", 11), ("basket.py", 13)]


def test_a_syntax_error_stays_in_its_file(judge):
    for files in (shop(main=f"{MAIN}x = ("), shop(main=f"import own\n{MAIN}", own="\n\nif x:")):
        verdict = judge(files)
        [note] = verdict.notes
        assert verdict.status == "syntax_error"
        assert (note.line.file, note.line.file_line) in {("main.py", 13), ("own.py", 3)}
        assert "line" not in note.values["error"]


def test_follow_through_reaches_a_helper_in_another_file(judge):
    verdict = judge(shop(basket=("cents // 10", "cents // 11")))
    assert statuses(verdict)["gross"] == "follow_through"


@pytest.mark.parametrize(
    "stray", ["input()", "1 / 0", pytest.param("while True: pass", marks=pytest.mark.slow)]
)
def test_a_stray_statement_in_a_module_costs_only_the_program(judge, stray):
    verdict = judge(shop(basket=f"{stray}\n{BASKET}"))
    assert set(statuses(verdict)) == {"program"}


def test_what_is_missing_or_misplaced_is_named(judge):
    alone = judge(MAIN.encode())
    assert alone.notes[0].values == {"file": "basket.py"}
    assert by_name(alone)["net"].hint.id == "belongs_in_missing_file"
    assert by_name(alone)["program"].hint.id == "missing_file"

    in_one = judge(shop(main=("from basket import Basket, net", BASKET), basket="pass"))
    assert statuses(in_one) == {"net": "missing", "Basket": "missing"}
    assert "`Basket` is defined here, but it belongs in `basket.py`" in terminal(in_one)

    forgotten = by_name(judge(shop(main=("Basket, net", "Basket"))))["gross"]
    assert (forgotten.hint.id, forgotten.hint.values["module"]) == ("not_imported", "basket")
    assert judge(shop(main=None)).score == 2


@pytest.mark.parametrize(
    ("change", "hint"),
    [
        ({"main": ("from basket", "from basket.py")}, "import_with_ending"),
        ({"main": ("from basket", "from baskets")}, "module_not_sent"),
        (
            {"main": f"import random\nrandom.seed(1)\n{MAIN}", "random": "pass"},
            "hides_standard_module",
        ),
    ],
)
def test_an_import_that_goes_wrong_is_explained(judge, change, hint):
    assert by_name(judge(shop(**change)))["program"].hint.id == hint


@pytest.mark.parametrize(
    ("sent", "message"),
    [
        (zipped({f"{v}/{n}": t for v in ("v1", "v2") for n, t in FILES.items()}), "two_candidates"),
        (zipped({"main (1).py": MAIN, "main (2).py": MAIN}), "two_candidates"),
        (zipped({"a.py": MAIN, "b.py": BASKET}), "no_listed_file"),
        (zipped({"report.pdf": "%PDF"}), "no_listed_file"),
        (shop()[:-30], "broken_zip"),
        (zipped({"main.py": MAIN, "basket.py": b"%PDF"}), "unreadable_file"),
        (zipped({**FILES, **{f"m{n}.py": "" for n in range(100)}}), "project_too_large"),
        (zipped(dict.fromkeys(FILES, "#" * 200_000)), "too_large"),
        (2 * projects.join(FILES)[0].encode(), "file_twice"),
        (zipped({"word/document.xml": ""}), "document"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(judge, sent, message):
    verdict = judge(sent)
    assert (verdict.status, verdict.notes[0].id) == ("syntax_error", message)


def test_a_supplied_module_starts_afresh_at_each_run_of_a_single_file(sandbox):
    source = "import tickets\nprint(input(), tickets.take())"
    own = program(source, "'abc'")
    tickets = "import itertools\ntake = itertools.count(1).__next__"
    manifest = 'modules = ["tickets.py"]\n' + own.files["exercise.toml"]
    exercise = Exercise(own.files | {"exercise.toml": manifest, "tickets.py": tickets})
    with judging(sandbox, exercise) as judge:
        assert judge(source).score == judge("print(input(), 1)").score == 10
        assert judge(source.replace("print", "tickets.take(); print")).score == 0


TESTS = """
import basket
import prices
from basket import Basket
from main import gross

def test_gross():
    assert gross(100) == 110

def test_basket_asks_for_the_price(monkeypatch):
    monkeypatch.setattr(basket, "price_of", lambda name: 10 * prices.price_of(name))
    own = Basket()
    own.add("tea")
    assert own.total() == 1080
"""


def test_own_tests_import_each_file(sandbox):
    beside = Beside("main.py", {"basket.py": BASKET}, {"prices.py": PRICES})
    made = from_tests(sandbox, "T", "main.py", MAIN, {"test_shop.py": TESTS}, {}, beside)
    assert made.functions == ["gross", "Basket"]
    exercise = suites.exercise_of(made)
    with Judge(sandbox, exercise, build_suite(sandbox, exercise)) as own:
        assert own.judge(shop()).status == "correct"
        wrong = by_name(own.judge(shop(basket=("return net(self._cents)", "return self._cents"))))
        assert own.judge(made.files["starter.py"].encode()).status == "wrong"
    example = wrong["Basket"].counterexample
    assert wrong["gross"].status == "correct"
    assert example.call.endswith("a = Basket()\na.add('tea')\na.total()")
    assert (example.expected, example.got) == ("1080", "1200")


@pytest.mark.slow
def test_check_tries_mutants_of_every_file(sandbox):
    capped = BASKET.replace("cents // 10", "min(cents // 10, 5000)")
    exercise = Exercise(SHOP.files | {"basket.py": capped})
    findings = prove(exercise, build_suite(sandbox, exercise), {}, Tier.LANDLOCK, 2)
    failed = {each.text for each in findings if each.outcome is Outcome.FAILED}
    assert any(
        each.startswith("basket.py, line 5: this mutant passes every case") for each in failed
    )
    assert all("mutant" in text for text in failed), failed


@pytest.mark.parametrize(
    ("change", "words"),
    [
        (("basket.py", "board.py"), "it names board.py, which is not in the folder"),
        (("basket.py", "cases.py"), "another part of an exercise"),
        (("basket.py", "src/basket.py"), "with no folder"),
        (("prices.py", "Basket.py"), "twice"),
        (('"main.py", "basket.py"', '"basket.py"'), "the solution for this file is reference.py"),
    ],
)
def test_an_authors_slip_is_explained(change, words):
    files = SHOP.files | {"exercise.toml": SHOP.files["exercise.toml"].replace(*change)}
    with pytest.raises(ExerciseError, match=words):
        exercise_from({name: text.encode() for name, text in files.items()})
