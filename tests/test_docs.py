import re

from tests.support.samples import ROOT

EXAMPLES = {"grader/web/templates/word_counts.html"}


def test_every_file_that_the_contributors_pages_name_is_there():
    text = "".join((ROOT / f"docs/{name}.md").read_text() for name in ("contributors", "changing"))
    named = set(re.findall(r"`((?:grader|tests|docs|migrations)/[\w./]*)`", text)) - EXAMPLES
    assert len(named) > 30
    assert [path for path in named if not (ROOT / path).exists()] == []
