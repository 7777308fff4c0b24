import itertools
import os
import random
import subprocess
import sys

from grader.similarity.ranking import MAX_CANDIDATES, ComparedFile, rank
from tests.support.samples import ROOT

OBVIOUS = """\
def search(x, seq):
    for i, item in enumerate(seq):
        if x <= item:
            return i
    return len(seq)
"""
UNUSUAL = """\
def middle(low, high):
    return low + (high - low) // 2

def search(x, seq):
    low, high, steps = 0, len(seq), 0
    while high > low:
        steps += 1
        if seq[middle(low, high)] < x:
            low = middle(low, high) + 1
        else:
            high = middle(low, high)
    assert steps <= len(seq).bit_length(), 'too slow'
    return low
"""
COPY = '''\
def search(value, items):
    """Binary search."""
    a, b, n = 0, len(items), 0
    while (a < b):  # until they meet
        n = n + 1
        print("here")
        if value > items[half(a, b)]: a = half(a, b) + 1
        else: b = half(a, b)
    assert n <= len(items).bit_length(), "too slow"
    return a

def half(p, q):
    return p + (q - p) // 2
'''


def unrelated(count):
    rng = random.Random(1)
    return ["x = " + " + ".join(map(str, rng.sample(range(10**6), 6))) for _ in range(count)]


def ranked(texts, **options):
    return rank([ComparedFile(text) for text in texts], **options)


def pairs(resemblances):
    return [(pair.one, pair.other) for pair in resemblances]


def test_a_copy_is_found_in_a_class_of_three_with_the_lines_that_it_shares():
    first = ranked([UNUSUAL, OBVIOUS, COPY])[0]
    assert (first.one, first.other) == (0, 2)
    assert 0.5 < first.share < 1
    assert first.lines == (
        (1, 2, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13),
        (1, 3, 4, 5, 7, 8, 9, 10, 12, 13),
    )


def test_an_edited_copy_of_a_long_solution_ranks_above_two_equal_obvious_ones():
    assert pairs(ranked([OBVIOUS, OBVIOUS, UNUSUAL, COPY], limit=2)) == [(2, 3), (0, 1)]


def test_a_ring_of_five_is_found_in_a_class_of_any_size():
    for others in (0, 1, 100):
        found = ranked([UNUSUAL] * 5 + unrelated(others))
        assert pairs(found) == list(itertools.combinations(range(5), 2))
        assert found[-1].share > 0.5


def test_everyone_in_a_large_ring_is_paired_but_not_with_everyone():
    found = ranked([OBVIOUS] * 40 + unrelated(120), limit=10_000)
    assert set(itertools.chain(*pairs(found))) == set(range(40))
    assert len(found) <= 40 * MAX_CANDIDATES


def test_what_much_of_the_class_has_makes_no_pair_and_is_not_marked():
    [pair] = ranked([OBVIOUS + UNUSUAL, OBVIOUS + COPY] + [OBVIOUS] * 10)
    assert (pair.one, pair.other) == (0, 1)
    assert min(pair.lines[0]) == min(pair.lines[1]) == 6


def test_starter_code_makes_no_pair_even_if_renamed():
    renamed = UNUSUAL.replace("low", "left").replace("too sleft", "too slow")
    assert ranked([UNUSUAL, UNUSUAL, renamed, renamed], starters=[OBVIOUS, UNUSUAL]) == []


def test_the_lines_of_a_filled_in_starter_are_not_marked():
    starter = "def search(x, seq):\n    ...  # your code\n    return len(seq)\n"
    [pair] = ranked([OBVIOUS, OBVIOUS], starters=[starter])
    assert pair.lines == ((2, 3, 4), (2, 3, 4))


def test_a_rare_wrong_answer_raises_a_share():
    wrong = frozenset({"off by seven"})
    [alone] = ranked([UNUSUAL, COPY])
    [pair] = rank([ComparedFile(UNUSUAL, wrong), ComparedFile(COPY, wrong | {"other"})])
    assert alone.share < pair.share < 1
    assert pair.wrong_answers == ("off by seven",)


def test_a_wrong_answer_alone_makes_a_pair_only_if_it_is_rare():
    keys = [{"common", "rare"}] * 2 + [{"common"}] * 10
    [pair] = rank(list(map(ComparedFile, unrelated(12), map(frozenset, keys))))
    assert (pair.one, pair.other, pair.lines, pair.wrong_answers) == (0, 1, ((), ()), ("rare",))


def test_files_without_code_make_no_pairs():
    for texts in ([], [UNUSUAL], ["", ""], ["# to do", "# to do"], ["(,)", "(,)"]):
        assert ranked(texts) == []


def test_every_process_gives_the_same_ranking():
    script = """
import json
from grader.similarity.ranking import ComparedFile, rank
rows = map(json.loads, open("tests/data/hidato-common.jsonl"))
print(rank([ComparedFile(row["source"], frozenset(row["name"])) for row in rows]))
"""
    outputs = {
        subprocess.check_output(
            [sys.executable, "-c", script], cwd=ROOT, env=os.environ | {"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    }
    assert len(outputs) == 1
    assert b"Resemblance" in outputs.pop()
