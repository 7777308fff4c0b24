import collections
import contextlib
import enum
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from grader.exercises.display import show
from grader.sandbox.journal import read_run
from grader.sandbox.values import MalformedError, Opaque, decode, encode
from tests.support.strategies import plain


@pytest.mark.slow
@given(plain)
def test_a_plain_value_keeps_its_value_and_its_kinds(value):
    text = encode(value)
    assert text.isascii() and "\n" not in text
    assert show(decode(text), 10**6) == show(value, 10**6)


@pytest.mark.slow
@given(plain)
def test_a_shown_value_can_be_pasted(value):
    assert encode(eval(show(value, 10**6))).count(",") == encode(value).count(",")
    assert show(eval(show(value, 10**6)), 10**6) == show(value, 10**6)


def test_a_subclass_travels_as_its_base_and_none_of_its_code_runs():
    class Liar(list):
        def __iter__(self):
            raise AssertionError

    point = collections.namedtuple("Point", "r c")(1, 2)
    value = [point, Liar([3]), enum.IntEnum("Size", "ONE").ONE, collections.Counter("a")]
    assert repr(decode(encode(value))) == "[(1, 2), [3], 1, {'a': 1}]"


def test_size_and_depth_are_bounded():
    loop, bomb = [], [0]
    loop.append(loop)
    for _ in range(80):
        bomb = [bomb, bomb]
    assert decode(encode(loop)) == Opaque("list", "deep")
    assert decode(encode(bomb, 1000)) == Opaque("list", "large")
    assert decode(encode(10**10**5, 1000)) == Opaque("int", "large")


COLLIDING = json.dumps(["s", *(["i", f"{n * (2**61 - 1):x}"] for n in range(999))])


@pytest.mark.parametrize(
    "text",
    ["", "{}", "[]", '["d",1]', '["s",["l"]]', '["i","x"]', '["l",' * 5000, "9" * 5000, COLLIDING],
    ids=lambda text: text[:12],
)
def test_forged_text_is_refused(text):
    with pytest.raises(MalformedError):
        decode(text)


tags = st.sampled_from("tlszdibcox") | st.none() | st.integers() | st.floats() | st.text(max_size=2)


@pytest.mark.slow
@given(st.recursive(tags, lambda inner: st.lists(inner, max_size=5)))
def test_whatever_is_accepted_can_be_written_again(tree):
    with contextlib.suppress(MalformedError):
        value = decode(json.dumps(tree))
        assert show(decode(encode(value))) == show(value)


@given(st.lists(st.sampled_from([*'\n#>~+!@ 1-"\\x\xff', "\n#", "\n#>1 "])).map("".join))
def test_a_forged_journal_is_refused_or_within_bounds(text):
    with contextlib.suppress(MalformedError):
        run = read_run(text.encode(), 3, None)
        assert len(run.answers) <= 3
        assert all(events.printed_line >= 0 for events in run.events.values())
