"""Reading each platform's "download all" archive. All names are made up."""

import io
import unicodedata
import zipfile

import pytest

from grader.errors import InputError
from grader.exchange.class_archives import read_archive, read_folder
from tests.support.samples import DOUBLE, zipped
from tests.support.site import EXERCISE, WRONG

LAB, D2L = "Lab_1_jdoe_attempt_2026-03-0", "15271-35176 - Zoë Doe-Roe - "
INFO = "filename,full_name,id,created_at\ndouble/a.py,Jo Doe,7,2026-03-02 14:05:09 +0100\n"


def read(files):
    found = read_archive(zipped(files), EXERCISE)
    return found.layout, [
        (bundle.label, work.filename, work.late or (work.moment and f"{work.moment:%d %H:%M}"))
        for bundle in found.bundles
        for work in bundle.attempts
    ]


@pytest.mark.parametrize("wrapper", ["", "submissions/", "cs_2026_1_lab/all/"])
@pytest.mark.parametrize(
    ("names", "layout", "attempts"),
    [
        (
            ["doejo_LATE_4821_99377_main-1.py", "doejo_4821_99310_main.py"],
            "Canvas",
            [("doejo_4821", "main.py", None), ("doejo_4821", "main-1.py", True)],
        ),
        (["anon_x7Kp2_99310_main.py"], "Canvas", [("anon_x7Kp2", "main.py", None)]),
        (["LATE_anon_x7Kp2_99310_main.py"], "Canvas", [("anon_x7Kp2", "main.py", True)]),
        (
            ["de_roe2zoë_late_12_99310_lab_1_2.py"],
            "Canvas",
            [("de_roe2zoë_12", "lab_1_2.py", True)],
        ),
        (["user_1_4821_99310_main.py"], "Canvas", [("user_1_4821", "main.py", None)]),
        (["user_1_LATE_4821_99310_a.py"], "Canvas", [("user_1_4821", "a.py", True)]),
        (["doejo_48_99310_2026_a.py"], "Canvas", [("doejo_48", "2026_a.py", None)]),
        *(
            (
                [f"Zoë Doe_70312_assignsubmission_file{end}main.py"],
                "Moodle",
                [("Zoë Doe", "main.py", None)],
            )
            for end in ("/", "_/", "_")
        ),
        (
            [f"{LAB}3-09-00-00_b.py", f"{LAB}2-14-05-09_main.py"],
            "Blackboard",
            [("jdoe", "main.py", "02 14:05"), ("jdoe", "b.py", "03 09:00")],
        ),
        (
            [
                f"{D2L}Mar 2, 2026 205 PM/main.py",
                f"{D2L}Mar 2, 2026 1205 AM - old.py",
                "index.html",
            ],
            "Brightspace",
            [("Zoë Doe-Roe", "old.py", "02 00:05"), ("Zoë Doe-Roe", "main.py", "02 14:05")],
        ),
        ([f"{D2L}2 maart 2026 1405/a.py"], "Brightspace", [("Zoë Doe-Roe", "a.py", "02 14:05")]),
        (
            ["double/Jo Doe.py", "double/Jo Doe-1.py"],
            "plain",
            [("Jo Doe", "Jo Doe.py", None), ("Jo Doe-1", "Jo Doe-1.py", None)],
        ),
        (
            ["double/Jo Doe/15550123.py", "double/Jo Doe/5550123.py"],
            "plain",
            [("Jo Doe", "5550123.py", None), ("Jo Doe", "15550123.py", None)],
        ),
        (["Jo Doe/double.py"], "plain", [("Jo Doe", "double.py", None)]),
        (["ann/main.py"], "plain", [("ann", "main.py", None)]),
        (["double/a.py", "info.csv"], "Dodona", [("Jo Doe", "a.py", "02 14:05")]),
        (
            ["jdoe.py", "kim/x/any.py"],
            "plain",
            [("jdoe", "jdoe.py", None), ("kim", "any.py", None)],
        ),
    ],
)
def test_each_layout_is_recognised(names, layout, attempts, wrapper):
    files = {wrapper + name: INFO if name == "info.csv" else f"{DOUBLE}# {name}" for name in names}
    clutter = {f"__MACOSX/._{names[0]}": "x", f"{wrapper}.DS_Store": "x", "Thumbs.db": "x"}
    assert read(files | clutter) == (layout, attempts)
    assert read_archive(zipped(files | clutter), EXERCISE).skipped == []


def test_accents_survive_however_the_zip_spells_them():
    undeclared = zipped({"ZoXX Doe.py": DOUBLE}).replace(b"XX", "ë".encode())
    legacy = zipped({"ZoX Doe.py": DOUBLE}).replace(b"ZoX", "Zoë".encode("cp437"))
    for data in (undeclared, legacy, zipped({unicodedata.normalize("NFD", "Zoë Doe.py"): DOUBLE})):
        assert read_archive(data, EXERCISE).bundles[0].label == "Zoë Doe"


@pytest.mark.parametrize("names", [("ann.py", "bob.py"), ("ann_41_901_a.py", "bob_42_902_a.py")])
def test_a_name_around_the_whole_class_is_no_students(names):
    files = dict.fromkeys(names, DOUBLE)
    in_folder = {f"cs_2026_1_lab/{name}": DOUBLE for name in names}
    assert read({"cs_101_2026_lab.zip": zipped(files)}) == read(files)
    assert read(in_folder | {"notes.txt": "x"}) == read(files)


def test_letters_that_only_western_windows_has_survive():
    data = zipped({"SXren.py": DOUBLE}).replace(b"SXren", "Søren".encode("cp850"))
    assert read_archive(data, EXERCISE).bundles[0].label == "Søren"


def test_canvass_test_student_is_skipped_and_named():
    files = {"studenttest_49_902_a.py": DOUBLE, "doejo_41_901_a.py": DOUBLE}
    found = read_archive(zipped(files), EXERCISE)
    assert [bundle.label for bundle in found.bundles] == ["doejo_41"]
    assert found.skipped == [("studenttest_49_902_a.py", "it is of Canvas's Test Student")]


@pytest.mark.parametrize("separator", ",;")
def test_dodonas_index_gives_every_id(separator):
    index = "filename,id,username,full_name,email\nd/a.py,7,jdoe,Jo Doe,Jo@example.org"
    files = {"info.csv": index.replace(",", separator), "d/a.py": DOUBLE}
    [bundle] = read_archive(zipped(files), EXERCISE).bundles
    assert bundle.owner.keys == {"dodona": "7", "username": "jdoe"}
    assert bundle.owner.email == "jo@example.org"


@pytest.mark.parametrize(
    ("files", "students"),
    [
        ({"ann/main.py": DOUBLE, "ann/util.py": "x = 1"}, ["ann"]),
        ({"ann/double.py": DOUBLE, "ann/tests/test_double.py": "x = 1"}, ["ann"]),
        ({"ann/mine.py": f"import sums\n{DOUBLE}", "ann/sums.py": "x = 1"}, ["ann"]),
        ({"lab/ann.py": DOUBLE, "lab/bob.py": "x = 1"}, ["ann", "bob"]),
        ({"lab/lab1_ann.py": DOUBLE, "lab/lab1_bob.py": WRONG}, ["lab1_ann", "lab1_bob"]),
        ({"lab/s1.py": DOUBLE, "lab/s2.py": WRONG}, ["s1", "s2"]),
    ],
)
def test_a_lone_folder_is_a_students_if_its_files_are_one_program(files, students):
    assert [label for label, *_ in read(files)[1]] == students


def test_one_program_without_a_name_makes_no_students():
    data = zipped({"main.py": DOUBLE, "util.py": "x = 1"})
    with pytest.raises(InputError, match="one student's files"):
        read_archive(data, EXERCISE, assignment_id=1)


def unpacked(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_folder(folder, [folder / name for name in files], EXERCISE)


@pytest.mark.parametrize(
    "files",
    [
        {"doejo_LATE_41_901_main.py": DOUBLE, "roekim_42_902_a.zip": zipped({"a.py": WRONG})},
        {unicodedata.normalize("NFD", "Zoë Doe_7_assignsubmission_file/a.py"): DOUBLE},
        {f"{LAB}2-14-05-09_a.py": DOUBLE, f"{LAB}2-14-05-09.txt": "Name: Jo Doe (jdoe)"},
        {f"{D2L}Mar 2, 2026 205 PM/main.py": DOUBLE, "index.html": "x"},
        {"double/a.py": DOUBLE, "info.csv": INFO},
        {"ann/main.py": DOUBLE, "ann/util.py": "x = 1", "bob/main.py": WRONG},
        {"lab/ann/main.py": DOUBLE, "lab/bob/main.py": WRONG},
        {"ann.zip": zipped({"main.py": DOUBLE}), "bob.py": WRONG},
        {"ann/lab/main.py": DOUBLE, "ann/lab/util.py": "x = 1", "bob.py": WRONG},
    ],
    ids=range(9),
)
def test_an_unpacked_folder_is_read_as_its_zip(tmp_path, files):
    def seen(found):
        works = [(each.owner, work) for each in found.bundles for work in each.attempts]
        return [*found.report()], [(who, w.path, w.content, w.moment, w.late) for who, w in works]

    assert seen(unpacked(tmp_path, files)) == seen(read_archive(zipped(files), EXERCISE))


def test_files_named_after_students_are_not_given_to_their_folders(tmp_path):
    files = {"monday/ann.py": DOUBLE, "monday/bob.py": WRONG, "tuesday/cy.py": DOUBLE}
    assert unpacked(tmp_path, files) is None


def test_a_receipt_tells_a_username_with_an_underscore():
    stem = "Lab_1_j_doe_attempt_2026-03-02-14-05-09"
    files = {f"{stem}_a.py": DOUBLE, f"{stem}.txt": "Name: Zoë Doe (j_doe)\r\nAssignment: Lab_1"}
    [bundle] = read_archive(zipped(files), EXERCISE).bundles
    assert (bundle.label, bundle.owner.name) == ("j_doe", "Zoë Doe")


def test_of_several_exercises_ours_is_taken():
    other = {"sum/Jo Doe.py": "def total(): pass", "sum/Kim Roe.py": "x = 1"}
    files = {"double/Jo Doe.py": DOUBLE, "double/Kim Roe.py": WRONG}
    assert [label for label, *_ in read(files | other)[1]] == ["Jo Doe", "Kim Roe"]


def test_all_that_is_skipped_is_listed_with_its_reason():
    own = zipped({"work/main.py": DOUBLE, "work/test.py": "assert double(1)"})
    files = {
        "a_11_901_work.zip": own,
        "b_12_902_a.pdf": "%PDF",
        "c_13_903_a.py": " ",
        "stray.py": DOUBLE,
    }
    found = read_archive(zipped(files | {"d_14_904_a.zip": own[:-9]}), EXERCISE)
    assert [work.filename for bundle in found.bundles for work in bundle.attempts] == ["main.py"]
    assert sorted(found.report())[1:] == [
        "Skipped a_11_901_work.zip/work/test.py: a_11_901_work.zip/work/main.py defines more of "
        "what the exercise asks for.",
        "Skipped b_12_902_a.pdf: it is neither .py nor .ipynb.",
        "Skipped c_13_903_a.py: it is empty.",
        "Skipped d_14_904_a.zip: this zip is damaged or cut short: make it again.",
        "Skipped stray.py: Canvas would not name a student's file so.",
    ]


def declaring(size, number):
    """A zip whose entries only claim this size, which is all that a refusal may look at."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for n in range(number):
            archive.writestr(f"{n}.py", "1")
            archive.filelist[-1].file_size = size
    return packed.getvalue()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (
            lambda: zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped({})})})}),
            "lies in more than 2",
        ),
        (lambda: declaring(2**23, 65), "more than 512 MiB"),
        (lambda: zipped({"ok.py": DOUBLE, "a.zip": declaring(2**30, 3)}), "more than 2048 MiB"),
        (lambda: declaring(1, 50_001), "more than 50,000 files"),
        (lambda: zipped({"../a.py": DOUBLE}), "leaves the zip"),
        (lambda: zipped({"a.pdf": "x"}), "holds no .py"),
        (
            lambda: zipped(
                {f"{D2L}2 mars 2026 1405/a.py": DOUBLE, f"{D2L}2 févr. 2026 1405/a.py": "1"}
            ),
            "dates cannot",
        ),
    ],
)
def test_an_archive_past_a_limit_is_refused(make, cause):
    with pytest.raises(InputError, match=cause):
        read_archive(make(), EXERCISE)


def test_another_exercises_file_earns_nobody_a_zero():
    index = "filename,full_name,id,exercise_id\nd/a.py,Jo Doe,7,1\ns/b.py,Kim Roe,8,2"
    listed = {"info.csv": index, "d/a.py": DOUBLE, "s/b.py": "x = 1"}
    emptied = {"Jo Doe/d.py": DOUBLE, "Kim Roe/d.py": "", "Kim Roe/s.py": "x = 1"}
    for files in (listed, emptied):
        assert [label for label, *_ in read(files)[1]] == ["Jo Doe"]


@pytest.mark.parametrize(
    ("name", "layout", "attempt"),
    [
        ("DOEZOË_LATE_4821_99310_A.PY", "Canvas", ("DOEZOË_4821", "A.PY", True)),
        ("CS_101_99310_LAB/ann.py", "plain", ("CS_101_99310_LAB", "ann.py", None)),
        ("JO DOE_70312_ASSIGNSUBMISSION_FILE/A.PY", "Moodle", ("JO DOE", "A.PY", None)),
        ("LAB_JDOE_ATTEMPT_2026-03-02-14-05-09_A.PY", "Blackboard", ("JDOE", "A.PY", "02 14:05")),
        (f"{D2L}2026-03-02 1405/a.py", "Brightspace", ("Zoë Doe-Roe", "a.py", "02 14:05")),
        (f"{D2L}2026-03-02 205 PM - a.py", "Brightspace", ("Zoë Doe-Roe", "a.py", "02 14:05")),
        (f"{D2L}2026.03.02 14_05_09/a.py", "Brightspace", ("Zoë Doe-Roe", "a.py", "02 14:05")),
    ],
)
def test_names_in_capitals_and_dates_with_the_year_first(name, layout, attempt):
    assert read({name: DOUBLE}) == (layout, [attempt])
