"""Archives that an instructor has put together, or packed again. All names are made up."""

import io
import struct
import zipfile
import zlib

import pytest

from grader.archives import Room
from grader.errors import InputError
from grader.exchange.class_archives import read_archive
from grader.exchange.repacking import as_zip
from grader.exchange.rosters import read_roster
from tests.support.packers import as_7z, as_tar
from tests.support.samples import DOUBLE, zipped, zipped_by_windows
from tests.support.site import EXERCISE

CLASS = ["Jo Doe", "Kim Roe", "Zoë Poe"]


def read(names):
    return read_archive(zipped({name: f"{DOUBLE}# {name}" for name in names}), EXERCISE)


def labels(archive):
    return [bundle.label for bundle in archive.bundles]


@pytest.mark.parametrize(
    "stems",
    [
        ["ann_2026_1_lab", "bob_2026_1_lab"],
        ["ann_1001_2026_lab", "bob_1002_2026_lab"],
        ["hw_3_2026001_ann", "hw_3_2026002_bob"],
    ],
)
def test_numbers_in_plain_names_are_no_canvas_ids(stems):
    found = read(f"{stem}.py" for stem in stems)
    assert (found.layout, labels(found)) == ("plain", stems)


@pytest.mark.parametrize(
    ("names", "ids"),
    [
        (["doejo_12_345_2026001_lab.py", "roekim_13_346_lab.py"], ["12", "13"]),
        (["user_1_4821_99310_lab.py", "roekim_4822_99311_lab.py"], ["4821", "4822"]),
    ],
)
def test_the_other_attachments_tell_which_number_is_the_canvas_id(names, ids):
    assert [bundle.owner.keys["canvas"] for bundle in read(names).bundles] == ids


@pytest.mark.parametrize(
    ("names", "students"),
    [
        (["Group A/1001.py", "Group A/1002.py", "Group B/1003.py"], ["1001", "1002", "1003"]),
        (["Monday/ann/main.py", "Monday/bob/main.py", "Friday/cy/main.py"], ["ann", "bob", "cy"]),
        ([*(f"all/double/{name}.py" for name in CLASS), "solution.py"], CLASS),
        (["Group 1/first.py", "Group 1/final.py", "Group 2/main.py"], ["Group 1", "Group 2"]),
        (["Group 1/v1.py", "Group 1/v2.py", "Group 2/v1.py"], ["Group 1", "Group 2"]),
        (["Group 1/sums.py", "Group 2/ours.py"], ["Group 1", "Group 2"]),
        (["ann/First Try.py", "ann/Last Try.py", "bob/main.py"], ["ann", "bob"]),
        (["Week 3/Week 3/1001.py", "Week 3/Week 3/1002.py"], ["1001", "1002"]),
        (["Downloads/New Folder/1001.py", "Downloads/New Folder/1002.py"], ["1001", "1002"]),
        ([f"2025-26 - Python - Lab/{name}.py" for name in CLASS], CLASS),
    ],
)
def test_a_folder_of_students_is_no_student(names, students):
    assert labels(read(names)) == students


def test_a_zip_beside_its_unpacked_folder_counts_once():
    files = {"ann.py": DOUBLE, "bob.py": f"{DOUBLE}# bob"}
    both = {f"all/{name}": code for name, code in files.items()} | {"all.zip": zipped(files)}
    found = read_archive(zipped(both), EXERCISE)
    assert [(each.label, len(each.attempts)) for each in found.bundles] == [("ann", 1), ("bob", 1)]


@pytest.mark.parametrize("place", ["all.zip", "all/all.zip"])
def test_so_does_one_in_that_folder_and_one_that_holds_a_students_zip(place):
    files = {"ann.py": DOUBLE, "bob.zip": zipped({"main.py": f"{DOUBLE}# bob"})}
    both = {f"all/{name}": code for name, code in files.items()} | {place: zipped(files)}
    found = read_archive(zipped(both), EXERCISE)
    assert [(each.label, len(each.attempts)) for each in found.bundles] == [("ann", 1), ("bob", 1)]


def test_a_student_who_zipped_anothers_very_file_still_has_it():
    files = {"ann.py": DOUBLE, "bob.zip": zipped({"ann.py": DOUBLE})}
    assert labels(read_archive(zipped(files), EXERCISE)) == ["ann", "bob"]


def test_a_zip_around_the_class_zip_hides_no_encoding():
    data = zipped({"all.zip": zipped_by_windows({"Paweł.py": DOUBLE, "Jo.py": DOUBLE}, "cp852")})
    assert read_archive(data, EXERCISE).encoding == "cp850"
    assert set(labels(read_archive(data, EXERCISE, encoding="cp852"))) == {"Paweł", "Jo"}


def test_an_index_that_cannot_be_read_is_named():
    found = read_archive(zipped({"Jo Doe/a.py": DOUBLE, "info.csv": b"\x8f"}), EXERCISE)
    assert "is Dodona's, it could not be used" in found.remarks[0]


@pytest.mark.parametrize("has_unicode_too", [True, False])
def test_a_name_in_another_code_page_is_read_if_the_zip_spells_it_out(has_unicode_too):
    name, entry = "Paweł Dąb.py", zipfile.ZipInfo("PaweX DXb.py")
    if has_unicode_too:
        field = struct.pack("<BI", 1, zlib.crc32(name.encode("cp852"))) + name.encode()
        entry.extra = struct.pack("<HH", 0x7075, len(field)) + field
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        archive.writestr(entry, DOUBLE)
    found = read_archive(packed.getvalue().replace(b"PaweX DXb.py", name.encode("cp852")), EXERCISE)
    assert (labels(found) == ["Paweł Dąb"]) is has_unicode_too
    assert ("how its names are encoded" in "".join(found.remarks)) is not has_unicode_too


@pytest.mark.parametrize(
    ("name", "code_page"),
    [
        ("Paweł Dąb", "cp852"),
        ("Иван Петров", "cp866"),
        ("Işıl Çağ", "cp857"),
        ("能登 表", "cp932"),  # two of these end in the byte of a backslash
        ("钱洪", "gb18030"),
    ],
)
def test_names_are_read_in_the_encoding_that_is_chosen(name, code_page):
    data = zipped_by_windows({f"{name}/a.py": DOUBLE, "Jo Doe/a.py": DOUBLE}, code_page)
    assert read_archive(data, EXERCISE).encoding == "cp850"
    chosen = read_archive(data, EXERCISE, encoding=code_page)
    assert (set(labels(chosen)), chosen.encoding) == ({"Jo Doe", name}, code_page)


def test_a_chosen_encoding_leaves_declared_names_alone():
    found = read_archive(zipped({"Zoë Poe.py": DOUBLE}), EXERCISE, encoding="cp866")
    assert (labels(found), found.encoding, found.remarks) == (["Zoë Poe"], "", [])


@pytest.mark.parametrize(("encoding", "cause"), [("utf_8", "not in UTF-8"), ("x", "is one of")])
def test_an_encoding_that_cannot_be_right_is_refused(encoding, cause):
    with pytest.raises(InputError, match=cause):
        read_archive(zipped_by_windows({"Paweł.py": DOUBLE}, "cp852"), EXERCISE, encoding=encoding)


def test_blackboards_preview_user_is_skipped_and_named():
    found = read(f"Lab_{who}_attempt_2026-03-02-14-05-09_a.py" for who in ("jo", "p_previewuser"))
    assert labels(found) == ["jo"]
    assert [reason for _, reason in found.skipped] == ["it is of Blackboard's preview user"]


def test_gradescopes_export_is_named_as_the_cause_of_its_nameless_folders():
    found = read(["x/submission_1/a.py", "x/submission_2/a.py", "x/submission_metadata.yml"])
    assert "Gradescope's export" in found.remarks[0]


def test_a_roster_has_gradescopes_roles_and_no_ids_that_are_none():
    sheet = "SID,Email,Role\n#N/A,a@example.org,Reader\n-,b@example.org,TA\n１００１,,Student"
    read_as = [(entry.student, entry.role) for entry in read_roster(sheet.encode()).entries]
    assert read_as == [("", "assistant"), ("", "assistant"), ("1001", "student")]


@pytest.mark.parametrize("packing", ["", "gz", "bz2", "xz", "7z"])
def test_a_tar_or_7z_is_read_as_its_zip_would_be(packing):
    files = {f"{name}/main.py": f"{DOUBLE}# {name}" for name in CLASS}
    files |= {"Jo Doe/empty.py": "", "Kim Roe/old.tar.gz": "x"}
    found = read_archive(as_7z(files) if packing == "7z" else as_tar(files, packing), EXERCISE)
    expected = read_archive(zipped(files), EXERCISE)
    assert labels(found) == CLASS
    assert list(found.report()) == list(expected.report())
    assert "not a .tar.gz file" in dict(found.skipped)["Kim Roe/old.tar.gz"]
    assert found.bundles[2].attempts[0].content.endswith("# Zoë Poe".encode())


@pytest.mark.parametrize(
    ("pack", "cause"),
    [
        (lambda: as_tar({"a.py": " " * 2**21}), "expands to more than 1 MiB"),
        (lambda: as_7z({"a.py": " " * 2**21}), "expands to more than 1 MiB"),
        (lambda: as_tar(dict.fromkeys("abc", "")), "more than 2 files"),
        (lambda: as_tar({"a.py": DOUBLE})[:-30], "damaged"),
        (lambda: as_7z({"a.py": DOUBLE})[:-30], "damaged"),
        (lambda: as_7z({"a.py": DOUBLE}, "secret"), "password"),
        (lambda: b"Rar!\x1a\x07", "RAR"),
    ],
)
def test_a_tar_or_7z_that_cannot_be_read_is_refused_with_the_cause(pack, cause):
    with pytest.raises(InputError, match=cause):
        as_zip(pack(), Room(files=2, mib=1))
