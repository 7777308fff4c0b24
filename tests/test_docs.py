import re

import pytest

from tests.support.samples import ROOT

EXAMPLES = {"grader/web/templates/word_counts.html"}


def test_every_file_that_the_contributors_pages_name_is_there():
    text = "".join((ROOT / f"docs/{name}.md").read_text() for name in ("contributors", "changing"))
    named = set(re.findall(r"`((?:grader|tests|docs|migrations)/[\w./]*)`", text)) - EXAMPLES
    assert len(named) > 30
    assert [path for path in named if not (ROOT / path).exists()] == []


@pytest.mark.slow
def test_the_readme_shows_the_feedback_that_its_command_prints(grader):
    readme = (ROOT / "README.md").read_text()
    [shown] = re.findall(r"(?ms)^```text\n(.*?)^```", readme)
    [(exercise, file)] = re.findall(r"grader grade (\S+) (\S+) --explain", readme)
    assert shown in grader("grade", exercise, str(ROOT / file), "--explain", code=1).stdout
