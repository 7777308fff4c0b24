"""How a page names an instructor's test."""

import pytest

from grader.feedback.as_json import message_json
from grader.feedback.pytest_ids import in_words
from grader.judging.verdict import Message
from grader.language import Language
from grader.web.rendering import _said


@pytest.mark.parametrize(
    ("pytest_id", "words"),
    [
        ("test_fewest_coins[4-coins1]", "fewest coins"),
        ("test_examples[examples0]", "examples"),
        ("TestLeapYears.test_needs_400[1900-False]", "leap years: needs 400"),
        ("Coins.testTooFew[no coins]", "coins: too few (no coins)"),
        ("test_mean[1.5]", "mean"),
        ("testimony", "testimony"),
        ("test_", "test_"),
    ],
)
def test_an_id_is_put_into_words(pytest_id, words):
    assert in_words(pytest_id) == words


def test_a_page_has_the_words_and_json_has_the_id():
    message = Message("test_needs", {"test": 'test_one_tag["><b>]', "name": "tags"})
    assert _said({"language": Language.EN}, message) == (
        'The test <q title="test_one_tag[&#34;&gt;&lt;b&gt;]">one tag</q> needs <code>tags</code>, '
        "which your file does not define."
    )
    assert '`test_one_tag["><b>]`' in message_json(message, Language.EN)["text"]
