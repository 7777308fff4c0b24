import random

import pytest

from grader.similarity.fingerprints import StarterCode, fingerprints_of, read_passages
from grader.similarity.statements import MAX_TOKENS, read_statements


def fingerprints(text):
    return fingerprints_of(read_passages(text, StarterCode()))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("total = total + item", "größe = größe + x"),
        ("max = a[0] + b", "best = a[0] + b"),
        ("def sum(a):\n return sum(a[1:])", "def add(a):\n return add(a[1:])"),
        ("self.size = 0\nf(self.size)", "self.n = 0\nf(self.n)"),
        ("def f():\n  '''It's\n  mine'''\n  return 1  # one", "def f():\n\treturn 1"),
        ("if a: b = 1; c = 2", "if (a):\r\n\r\n    b = \\\r\n  1\r\n    c=2\r\n"),
        ("x = [1, 2]", "x = [\n    1,\n    2,\n]"),
        ("x = 'it\\'s # it'", 'x = """it\'s # it"""'),
        ("x = f'{a} left'", 'x = f"{b} left"'),
        ("a[i] += 1", "a[i] = a[i] + 1"),
        ("if a[i] > f(b) and c: d", "if f(b) < a[i] and c: d"),
        ("x = 0 <= i < len(a)", "x = len(a) > i >= 0"),
        ("x = len(a) == 0", "x = 0 == len(a)"),
        (
            "def f(): return 1\nasync def g(): a()\nb = 2",
            "async def g(): a()\ndef f(): return 1\nb = 2",
        ),
    ],
)
def test_a_disguise_changes_no_fingerprint(one, other):
    assert fingerprints(one) == fingerprints(other) != set()


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("a = a + b", "a = b + b"),
        ("x = min(a)", "x = max(a)"),
        ("a.append(b)", "a.remove(b)"),
        ("x = a < 1", "x = a > 1"),
        ("x = 'yes'", "x = 'no'"),
    ],
)
def test_other_code_has_other_fingerprints(one, other):
    assert fingerprints(one) != fingerprints(other)


@pytest.mark.parametrize("mistake", ["x = f(1", "x = 'open", "x = 1)]", "\0 $ \ud800"])
def test_a_syntax_error_does_not_spoil_the_next_function(mistake):
    function = "def f(a):\n    b = a + 1\n    return b * b\n"
    assert fingerprints(function) <= fingerprints(f"{mistake}\n{function}")


def test_only_line_feeds_count_as_lines():
    text = "a = '''\n\n'''\r\n\x0cb = 1 # \u2028\nc = \\\n 2\rd = 3"
    assert [statement.tokens[0].line for statement in read_statements(text)] == [1, 4, 5, 6]


@pytest.mark.parametrize("piece", ["(", "f(a>", "'", "a+="])
def test_a_huge_or_deeply_nested_file_is_read_up_to_a_limit(piece):
    passages = read_passages("x = " + piece * (2**20 // len(piece)), StarterCode())
    assert 0 < sum(len(passage.lines) for passage in passages) < 2 * MAX_TOKENS


def test_any_text_can_be_read():
    rng = random.Random(1)
    pieces = [*"()[]{}'\"\\\n\r\t #:;,.<>=a1\0", "def ", "if ", "+=", "==", "'''", "f'"]
    for _ in range(1000):
        text = "".join(rng.choices(pieces, k=rng.randrange(30)))
        for passage in read_passages(text, StarterCode()):
            assert all(1 <= line <= text.count("\n") + 1 for line in passage.lines)
