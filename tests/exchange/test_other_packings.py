"""RAR, Deflate64, and students' own archives that are no zips. All names are made up."""

import ctypes.util
import random
import sys

import pytest

from grader.archives import Room, read_zip
from grader.errors import InputError
from grader.exchange import unpacking
from grader.exchange.class_archives import read_archive
from grader.exchange.repacking import as_zip, zstd
from tests.support.packers import as_7z, as_deflate64, as_rar, as_rar4, as_tar
from tests.support.samples import DOUBLE, zipped
from tests.support.site import EXERCISE

needs_libarchive = pytest.mark.skipif(
    not ctypes.util.find_library("archive"), reason="the system has no libarchive"
)
RARS = [pytest.param(pack, marks=needs_libarchive) for pack in (as_rar, as_rar4)]
WORK = {name: f"{DOUBLE}# {name}" for name in ("Jo Doe", "Paweł Dąb", "Zoë Poe")}
FILES = {f"{name}/main.py": code for name, code in WORK.items()}


def work_in(found):
    return {each.label: work.content.decode() for each in found.bundles for work in each.attempts}


@pytest.mark.parametrize("pack", [*RARS, as_deflate64])
def test_a_class_is_read_as_its_ordinary_zip_would_be(pack):
    found = read_archive(pack({"Jo Doe/empty.py": ""} | FILES), EXERCISE)
    assert work_in(found) == WORK
    assert found.skipped == [("Jo Doe/empty.py", "it is empty")]


def test_deflate64_is_expanded_whole_over_many_steps():
    text = random.Random(0).randbytes(20_000).hex() * 2 + " " * 200_000
    data = as_deflate64({"a.txt": text})
    assert list(read_zip(data, Room(1, 1)).values()) == [text.encode()]


def test_deflate64_that_outgrows_its_stated_size_or_is_garbled_is_refused():
    whole = as_deflate64({"a": DOUBLE})
    for data in as_deflate64({"a": " " * 2**21}, 5), whole[:31] + b"\xff" * 8 + whole[39:]:
        with pytest.raises(InputError, match="damaged"):
            read_zip(data, Room(1, 1))


@pytest.mark.parametrize("pack", RARS)
def test_a_rar_that_is_cut_or_garbled_loses_no_student_silently(pack):
    whole = pack(FILES)
    for data in [whole.replace(b"# Jo", b"# Mo"), *(whole[:end] for end in range(4, len(whole)))]:
        with pytest.raises(InputError, match="RAR archive is damaged"):
            as_zip(data, Room(9, 1))


@pytest.mark.parametrize("pack", RARS)
def test_a_rar_is_held_to_the_limits(pack):
    with pytest.raises(InputError, match="more than 2 files"):
        as_zip(pack(FILES), Room(2, 1))
    with pytest.raises(InputError, match="more than 1 MiB"):
        as_zip(pack(dict.fromkeys("ab", " " * 600_000)), Room(9, 1))


def test_without_libarchive_a_rar_is_refused_with_what_to_do(tmp_path, monkeypatch):
    monkeypatch.setenv("LIBARCHIVE", str(tmp_path / "absent.so"))
    for name in [name for name in sys.modules if name.partition(".")[0] == "libarchive"]:
        monkeypatch.delitem(sys.modules, name)
    with pytest.raises(InputError, match="without libarchive: unpack it, and zip the folder"):
        as_zip(as_rar(FILES), Room(9, 1))


@pytest.mark.parametrize(
    ("ending", "pack"),
    [
        (".7z", as_7z),
        (".TAR.GZ", as_tar),
        (".zip", as_7z),
    ],
)
@pytest.mark.parametrize(
    "path",
    [
        "{name}",
        "Group {half}/{name}",
        "{name}_7031{n}_assignsubmission_file/lab",
        "student{n}_482{n}_9931{n}_lab",
        "Lab_student{n}_attempt_2026-03-02-14-05-09_lab",
    ],
)
def test_a_students_own_archive_is_read_as_their_zip_would_be(path, ending, pack):
    def read(ending, pack):
        own = {
            path.format(name=name, n=n, half="AAB"[n]) + ending: pack({"main.py": code})
            for n, (name, code) in enumerate(WORK.items())
        }
        return read_archive(zipped(own), EXERCISE)

    found = work_in(read(ending, pack))
    assert found == work_in(read(".zip", zipped))
    assert sorted(found.values()) == list(WORK.values())


@pytest.mark.parametrize("name", ["Al Moe.rar", "Al Moe.zip"])
def test_a_students_own_rar_is_named_and_not_opened(name):
    found = read_archive(zipped(FILES | {name: as_rar({"main.py": DOUBLE})}), EXERCISE)
    assert work_in(found) == WORK and "own RAR is not opened" in str(found.skipped)


def test_a_tar_beside_its_unpacked_folder_counts_once():
    files = {"Jo Doe.tar.gz": as_tar({"main.py": WORK["Jo Doe"]})} | FILES
    found = read_archive(zipped(files), EXERCISE)
    assert [len(bundle.attempts) for bundle in found.bundles] == [1, 1, 1]
    assert work_in(found) == WORK


@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (lambda: as_7z({"a.py": DOUBLE}, "secret"), "password"),
        (lambda: as_7z({"a.py": DOUBLE})[:-30], "damaged"),
        (lambda: as_tar({"../a.py": DOUBLE}), "leaves the zip"),
        (lambda: zipped({"b.zip": zipped({"c.tar": as_tar({})})}), "more than 2 other archives"),
    ],
)
def test_a_students_archive_that_cannot_be_read_does_not_stop_the_class(make, cause):
    found = read_archive(zipped(FILES | {"Kim Roe.7z": make()}), EXERCISE)
    [(_, reason)] = found.skipped
    assert work_in(found) == WORK
    assert cause in reason


@pytest.mark.parametrize("cut", [None, -4])
def test_students_archives_share_one_limit_even_if_they_are_damaged(monkeypatch, cut):
    monkeypatch.setattr(unpacking, "_REPACKED_ROOM", Room(9, 1))
    large = as_tar({"data.bin": " " * 700_000})
    found = read_archive(zipped(FILES | {"a.tgz": large[:cut], "b.tgz": large}), EXERCISE)
    assert work_in(found) == WORK
    assert "may hold 1 MiB and 9 files in all" in dict(found.skipped)["b.tgz"]


def test_a_tar_in_zstandard_is_read_within_the_limits():
    data = zstd.compress(as_tar(FILES, ""))
    assert work_in(read_archive(data, EXERCISE)) == WORK
    with pytest.raises(InputError, match="damaged"):
        as_zip(data[:-9], Room(9, 1))
    with pytest.raises(InputError, match="more than 1 MiB"):
        as_zip(zstd.compress(as_tar({"a": " " * 2**21}, "")), Room(9, 1))
