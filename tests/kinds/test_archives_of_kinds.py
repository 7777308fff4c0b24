"""Which of an archive's files are graded, for a class and for a program."""

import pytest

from grader.errors import InputError
from grader.exchange.class_archives import read_archive
from grader.exercises.exercise import Exercise
from tests.support.kinds import STACK_SOURCE, SUM, stack
from tests.support.samples import exercise_of, write_exercise, zipped

CODE = "print(input())"
ADDING_UP = Exercise(
    SUM.files | {"exercise.toml": 'title = { en = "Adding up", nl = "Optellen" }\n[program]'}
)


def taken(files, exercise):
    if isinstance(files, str):
        files = dict.fromkeys(files.split(", "), CODE)
    found = read_archive(zipped(files), exercise, assignment_id=1)
    return {bundle.label: [work.path for work in bundle.attempts] for bundle in found.bundles}


@pytest.mark.parametrize("rules", ["points = 10", "[classes.Stack.methods]\npush = 1\npop = 1"])
def test_the_file_that_defines_the_class_is_graded(rules):
    files = {"ann/a.py": "def Stack(): pass", "ann/b.py": STACK_SOURCE, "bob/c.py": CODE}
    assert taken(files, stack(rules)) == {"ann": ["ann/b.py"], "bob": ["bob/c.py"]}


def test_a_file_that_is_named_after_the_class_is_no_student():
    exercise = exercise_of("[classes.BankAccount]", "", "")
    with pytest.raises(InputError, match="look like one student's files"):
        taken("bank_account.py, test_bank_account.py", exercise)


def test_every_file_may_be_the_program():
    files = {"ann/a.py": "def program(): pass", "ann/b.py": CODE, "ann/__init__.py": ""}
    assert taken(files | {"bob/c.py": CODE}, SUM)["ann"] == ["ann/a.py", "ann/b.py"]
    with_function = exercise_of("[program]\n[functions.program_part]", "", "")
    files |= {"ann/a.py": "def program_part(): pass", "bob/c.py": CODE}
    assert taken(files, with_function)["ann"] == ["ann/a.py", "ann/b.py"]


def test_sections_hold_students():
    files = "Group A/ann.py, Group A/bob.py, Group B/cy.py, Group B/di.py"
    assert list(taken(files, SUM)) == ["ann", "bob", "cy", "di"]


def test_a_programs_folder_is_found_by_its_title():
    files = "optellen/ann.py, optellen/bob.py, Greeting/ann.py, Greeting/bob.py"
    assert taken(files, ADDING_UP) == {"ann": ["optellen/ann.py"], "bob": ["optellen/bob.py"]}
    with pytest.raises(InputError, match="several exercises"):
        taken("lab1/ann.py, lab1/bob.py, lab2/ann.py, lab2/bob.py", ADDING_UP)


def test_an_exercise_that_was_left_empty_is_not_replaced_by_another():
    files = {"ann/adding_up.py": "", "ann/greeting.py": CODE, "bob/adding_up.py": CODE}
    assert taken(files, ADDING_UP) == {"bob": ["bob/adding_up.py"]}


def test_dodonas_index_names_the_program_or_nothing_is_taken():
    index = "filename,full_name,id,exercise_id,name_nl\n"
    index += "a.py,Jo Doe,7,1,Groet\nb.py,Jo Doe,7,2,Optellen"
    files = {"info.csv": index, "a.py": CODE, "b.py": CODE}
    assert taken(files, ADDING_UP) == {"Jo Doe": ["b.py"]}
    with pytest.raises(InputError, match="several exercises"):
        taken(files, SUM)


@pytest.mark.slow
def test_grade_takes_a_zip_of_programs_and_the_better_file_counts(grader):
    write_exercise(SUM, grader.folder / "sum")
    right = SUM.files["reference.py"]
    files = {"ann/main.py": right, "ann/util.py": CODE, "bob/main.py": CODE}
    done = grader("grade", "sum", grader.write("class.zip", zipped(files)), "--quiet", code=1)
    assert "came together: the better counts" in done.stderr
    assert [line.split()[1] for line in done.stdout.splitlines()[1:4]] == ["10/10", "0/10", "0/10"]
