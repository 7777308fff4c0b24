"""The catalogue has words for all that the judge says, and for all that a release has stored."""

import re
import tomllib
from pathlib import Path

from grader.diagnosis.inside.edits import KINDS
from grader.feedback.catalogue import entries, sentence
from grader.judging import hints
from grader.judging.verdict import FunctionStatus, Message, Status
from grader.language import Language
from grader.sandbox.journal import Cause
from tests.support.samples import ROOT

RELEASED = tomllib.loads(Path(__file__).with_name("released_messages.toml").read_text())
TABLES = ("label", "status", "picture", "refusal", "page", "problem", "mail", "trait", "input")
MESSAGES = {id_: entry for id_, entry in entries().items() if id_ not in TABLES}
_SPEAKERS = (
    "judging/**/*.py",
    "diagnosis/**/*.py",
    "feedback/diagnosis.py",
    "courses/asking.py",
    "grades/visibility.py",
)
JUDGE_CODE = "".join(path.read_text() for own in _SPEAKERS for path in ROOT.glob(f"grader/{own}"))
COMPUTED = {
    *(f"stopped_{cause}" for cause in Cause),
    *hints._BY_CAUSE.values(),
    *hints._FOR_A_PROGRAM.values(),
    *hints._BY_EXCEPTION.values(),
    *(f"change_{kind}" for kind in KINDS),
    "answer_too_large",
    "answer_too_deep",
}


def test_every_entry_has_both_languages_with_the_same_fields():
    words = {f"{table}.{key}": entry for table in TABLES for key, entry in entries()[table].items()}
    for id_, entry in (MESSAGES | words).items():
        assert set(entry) == set(Language), id_
        assert len({frozenset(re.findall(r"\{.*?\}", text)) for text in entry.values()}) == 1, id_
        assert all(text.count("`") % 2 == 0 for text in entry.values()), id_


def test_released_messages_keep_their_ids_and_fields():
    """A field that was added would stay unfilled in a stored verdict, so that needs a new id."""
    assert RELEASED.keys() <= MESSAGES.keys()
    for id_, fields in RELEASED.items():
        for language in Language:
            assert set(re.findall(r"\{(\w+)", MESSAGES[id_][language])) == set(fields), id_
            assert "{" not in sentence(Message(id_, dict.fromkeys(fields, "1")), language), id_


def test_all_that_the_judge_says_has_words():
    said = {*re.findall(r'(?:Message|Relation)\(\s*"(\w+)"', JUDGE_CODE), *COMPUTED}
    assert said - {"when"} <= MESSAGES.keys()  # which is put together from [trait]
    assert {*Status, *FunctionStatus} <= entries()["status"].keys()


def test_a_message_that_was_never_released_is_in_use():
    assert MESSAGES.keys() - RELEASED.keys() <= {*re.findall(r'"(\w+)"', JUDGE_CODE), *COMPUTED}


def test_no_id_stands_in_two_files():
    files = (ROOT / "grader/feedback").glob("*.toml")
    assert sum(len(tomllib.loads(path.read_text())) for path in files) == len(entries())
