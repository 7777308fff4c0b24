"""Follows the guides for authors as a reader would."""

import re
import shlex
from collections import Counter

import pytest

from grader import authoring
from grader.exercises.manifest import Limits
from grader.exercises.rules import ClassRules, MethodRules, ProgramRules
from tests.support.samples import ROOT

GUIDES = {
    name: (ROOT / f"docs/{name}.md").read_text()
    for name in ("authors", "kinds", "new-exercise", "own-tests", "projects", "packages", "terms")
}


@pytest.mark.slow
@pytest.mark.parametrize("name", GUIDES)
def test_its_files_and_commands_give_what_it_shows(grader, name):
    guide, ran = GUIDES[name], 0
    grader.write("week.in", "2\n19\n31\n")
    for language, block in re.findall(r"(?ms)^```(\w+)\n(.*?)^```", guide):
        if named := re.match(r"# (\S+\.\w+)\n", block):
            grader.write(named[1], block)
        if language != "console":
            continue
        for command, shown in re.findall(r"\$ grader (.*)\n([^$]*)", block):
            printed = grader(*shlex.split(command), code=int("✗" in shown)).stdout
            assert shown in printed
            assert "\n! exercise.toml" not in printed
            ran += 1
    assert ran == guide.count("$ grader ") > 0


def test_they_name_every_setting_and_decorator():
    tables, text = (ClassRules, MethodRules, ProgramRules, Limits), "".join(GUIDES.values())
    names = [*(name for table in tables for name in table.model_fields), *authoring.__all__]
    assert [name for name in names if not re.search(rf"`@?{name}\b", text)] == []


def test_each_kinds_example_has_under_thirty_lines():
    files = re.findall(r"(?ms)^# (\w+)/(\S+)\n(.*?)^```", GUIDES["kinds"])
    lines = Counter()
    for (folder, _), text in {(folder, name): text for folder, name, text in files}.items():
        lines[folder] += text.count("\n")
    assert len(lines) == 5 and max(lines.values()) < 30, lines
