"""The messages between the tests' child and the student's."""

import pytest

from tests.bridge.reading import PLAIN, ends, read_as_the_tests_do


@pytest.mark.parametrize("value", PLAIN, ids=repr)
def test_a_plain_value_arrives_as_it_was(value):
    writer, reader = ends()
    assert repr(reader.read(writer.write(value))) == repr(value)


def test_a_list_may_be_deep_or_hold_itself():
    writer, reader = ends()
    outer = inner = []
    for _ in range(5000):
        inner.append(inner := [])
    inner.append(outer)
    copy = found = reader.read(writer.write(outer))
    for _ in range(5001):
        [found] = found
    assert found is copy


def test_a_list_is_shared_until_one_side_lets_go_of_it():
    ours, theirs = ends()
    kept = [1]
    twin = theirs.read(ours.write((kept, [[2]])))[0]
    twin.append(True)
    ours.read(theirs.write(None))
    assert kept == [1, True] and len(ours._shared.by_key) == 1


@pytest.mark.parametrize(
    "line",
    [
        b"",
        b"[1,[],[]]",
        b'[["known","builtins","eval"],[],[],[]]',
        b'[["known","unittest.case","SkipTest"],[],[],[]]',
        b'[["yours",99],[],[],[]]',
        b'[["shared",101],[],[[101,"list",[]]],[]]',
        b"[" * 5000,
    ],
    ids=range(7),
)
def test_a_line_that_no_side_writes_is_refused(line):
    assert read_as_the_tests_do(line) is None
