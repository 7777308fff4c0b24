"""A cached suite that is damaged is built anew."""

import pytest

from grader.exercises.cache import cached_suite
from tests.support.samples import doubling


@pytest.mark.slow
def test_a_flipped_bit_anywhere_gives_the_same_suite(sandbox, tmp_path):
    def contents():
        suite = cached_suite(sandbox, doubling(), tmp_path)
        return suite.to_json(), suite.functions["double"].visible.packed

    sound = contents()
    [path] = tmp_path.iterdir()
    data = path.read_bytes()
    for position in range(0, len(data), len(data) // 25):
        damaged = bytearray(data)
        damaged[position] ^= 1
        path.write_bytes(damaged)
        assert contents() == sound, position
        assert path.read_bytes() != damaged
