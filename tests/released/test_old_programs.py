"""A program that was written against a release keeps working."""

import enum
import importlib
import inspect
import sqlite3
import subprocess
import sys
from contextlib import closing
from functools import reduce

import pytest

from grader.old_names import ARGUMENTS
from tests.released.opening import FOLDER
from tests.support.samples import ROOT


def require_callable_as_before(thing, arguments, renamed):
    names = [each.strip("*=") for each in arguments if each != "**"]
    needed = [each.strip("*") for each in arguments if each != "**" and not each.endswith("=")]
    in_order = [each.strip("=") for each in arguments if not each.startswith("*")]
    signature = inspect.signature(thing)
    names, needed, in_order = ([renamed.get(n, n) for n in x] for x in (names, needed, in_order))
    assert list(signature.parameters)[: len(in_order)] == in_order
    assert set(names) <= set(signature.parameters)
    if "**" not in arguments:  # which may have held what is needed today
        for name, parameter in signature.parameters.items():
            is_optional = parameter.default is not parameter.empty or str(parameter)[0] == "*"
            assert is_optional or name in needed


def test_every_released_name_is_there_and_takes_its_arguments():
    lines, broken = (FOLDER / "interface.txt").read_text().splitlines(), []
    for place, *arguments in map(str.split, lines):
        module, name = place.split(":")
        renames = ARGUMENTS.get(module.removeprefix("grader."), [])
        try:
            thing = reduce(getattr, name.split("."), importlib.import_module(module))
            if isinstance(thing, enum.EnumType):  # whose signature differs between Pythons
                assert all(thing(value=member.value) is member for member in thing)
            elif arguments:
                renamed = {old: new for function, old, new in renames if function == name}
                require_callable_as_before(thing, arguments, renamed)
        except (ImportError, AttributeError, AssertionError) as error:
            broken.append(f"{place}: {error}")
    assert len(lines) > 1000
    assert not broken, "\n".join(broken)


def test_an_old_name_is_the_same_thing_as_the_new_one():
    import grader.platforms.lti.arriving
    from grader.courses import people, results, roster
    from grader.lti import launch
    from grader.people import enrolments
    from grader.store.models import Floor, KeptScore

    assert grader.platforms.lti.arriving is launch
    assert (people, Floor) == (enrolments, KeptScore)
    assert roster.Entry("ann").sighting.ids == roster.Entry("ann").identity.ids
    failed = results.Attempt(1, "a.py", None, error="lost")
    assert results.verdict_of(failed, {}, most=7).max_score == 7
    with pytest.raises(ImportError):
        from grader.courses.people import nothing  # noqa: F401


def test_retired_functions_still_answer():
    from grader.judging.source import Source
    from grader.platforms.rosters import sightings
    from grader.platforms.sheets import Sheet

    [seen] = sightings(Sheet([["Name", "Student number"], ["Ann", "r1"], []], ""), 0).values()
    assert (seen.name, list(seen.keys.values())) == ("Ann", ["r1"])
    notebook = Source("# 1\nx y\n# 2\ndef f(): pass\n", (1, 3))
    assert notebook.without_scratch(1).text == "# 1\n\n# 2\ndef f(): pass\n"
    assert notebook.without_scratch(2) is None


@pytest.mark.slow
def test_the_releases_own_demo_script_runs(grader, tmp_path):
    script = grader.write("scripts/demo_course.py", (FOLDER / "demo_course.py.txt").read_text())
    (tmp_path / "tests").symlink_to(ROOT / "tests")
    env = grader.env | {"GRADER_DATABASE_URL": f"sqlite:///{tmp_path}/demo.db"}
    subprocess.run([sys.executable, tmp_path / script], env=env, check=True)
    with closing(sqlite3.connect(tmp_path / "demo.db")) as stored:
        assert stored.execute("SELECT count(DISTINCT person_id) FROM submissions").fetchone() == (
            50,
        )
        assert stored.execute("SELECT slug FROM assignments WHERE held").fetchall() == [("exam",)]
