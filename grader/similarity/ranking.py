"""The pairs of files that share the most rare material, the most suspect first.

Each fingerprint has a weight: 1 if at most two files have it, less as more do, and nothing once it
is common or is in the starter code. A pair's share is the product of two things:

- how much of the two files' weight they have in common, and
- how much weight that is. Two equal four-line solutions have all in common, but it is little.

Each rare wrong answer that both give then closes a part of the gap to 1.

Weighing every pair would take quadratic time. Instead each file's rarest fingerprints vote for
other files that have them, and it is weighed against the few with most votes. Every step of that
has a fixed limit, so the work for one file does not grow with the class.
"""

import bisect
import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from typing import Generic, TypeVar

from grader.similarity.fingerprints import (
    LONG,
    SHORT,
    Passage,
    covered,
    fingerprints_of,
    read_passages,
    read_starters,
)

# What so few files have is never common, or a ring could hide in a small class.
RING = 5
# Beyond that, the part of the class above which something is common.
COMMON_CODE = 0.25
COMMON_WRONG_ANSWER = 0.05

MAX_VOTERS = 300  # fingerprints of one file
MAX_VOTES = 16  # of one fingerprint or wrong answer
MAX_CANDIDATES = 12  # for one file by its code, and as many by its wrong answers

# A smaller class is weighed as if it had this size: two out of three says nothing about rarity.
_SMALLEST_CLASS = 20
# The shared weight that halves a share. A line of rare code weighs about 15.
_HALVING_WEIGHT = 40
# The part of the gap to 1 that a wrong answer closes, if only two files give it.
_WRONG_ANSWER = 0.2

_Trait = TypeVar("_Trait", int, str)


@dataclass(frozen=True)
class ComparedFile:
    text: str  # Python source, which need not compile
    # One key for each function that fails. Equal keys mean the same wrong answers.
    wrong_answers: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Resemblance:
    one: int  # an index into the files, below `other`
    other: int
    share: float  # from 0 to 1
    # For each of the two, the lines that they share, from 1, without starter code and common code.
    lines: tuple[tuple[int, ...], tuple[int, ...]]
    wrong_answers: tuple[str, ...]  # the rare ones that both give


def rank(
    files: Sequence[ComparedFile], starters: Sequence[str] = (), limit: int = 200
) -> list[Resemblance]:
    """At most `limit` pairs. Files that have nothing rare in common are not a pair."""
    starter = read_starters(starters)
    passages = [read_passages(file.text, starter) for file in files]
    code = _Rarity((fingerprints_of(own) - starter.fingerprints for own in passages), COMMON_CODE)
    answers = _Rarity((file.wrong_answers for file in files), COMMON_WRONG_ANSWER)

    pairs = {*code.candidates(), *answers.candidates()}
    shares = {pair: _share(code, answers, *pair) for pair in pairs}
    ranked = []
    for one, other in heapq.nsmallest(limit, pairs, key=lambda pair: (-shares[pair], pair)):
        shared = code.shared(one, other)
        lines = (
            _shared_lines(passages[one], shared, code.common),
            _shared_lines(passages[other], shared, code.common),
        )
        wrong_answers = tuple(sorted(answers.shared(one, other)))
        ranked.append(Resemblance(one, other, shares[one, other], lines, wrong_answers))
    return ranked


class _Rarity(Generic[_Trait]):
    """Which files have each trait, a fingerprint or a wrong answer, and what it weighs."""

    def __init__(self, files: Iterable[Set[_Trait]], common_part: float) -> None:
        traits = [tuple(own) for own in files]
        counts = Counter(trait for own in traits for trait in own)
        most = max(RING, common_part * len(traits))
        size = max(len(traits), _SMALLEST_CLASS)

        self.common: set[_Trait] = {trait for trait, count in counts.items() if count > most}
        # A trait of one file alone adds to its total, and is not kept.
        self.weights: dict[_Trait, float] = {
            trait: math.log(size / count) / math.log(size / 2)
            for trait, count in counts.items()
            if 1 < count <= most
        }
        self.totals: list[float] = []
        self._rare: list[set[_Trait]] = []
        self._holders: dict[_Trait, list[int]] = defaultdict(list)
        for file, own in enumerate(traits):
            rare = {trait for trait in own if trait in self.weights}
            self.totals.append(self.weight(rare) + sum(counts[trait] == 1 for trait in own))
            self._rare.append(rare)
            for trait in rare:
                self._holders[trait].append(file)

    def weight(self, traits: Iterable[_Trait]) -> float:
        # An exact sum does not depend on the order of a set.
        return math.fsum(map(self.weights.__getitem__, traits))

    def shared(self, one: int, other: int) -> set[_Trait]:
        return self._rare[one] & self._rare[other]

    def candidates(self) -> Iterator[tuple[int, int]]:
        for file, rare in enumerate(self._rare):
            votes: dict[int, float] = defaultdict(float)
            rarest = sorted(rare, key=lambda trait: (-self.weights[trait], trait))
            for trait in rarest[:MAX_VOTERS]:
                weight = self.weights[trait]
                for other in self._holders_near(file, trait):
                    votes[other] += weight
            votes.pop(file, None)
            for other in heapq.nlargest(MAX_CANDIDATES, votes, key=votes.__getitem__):
                yield min(file, other), max(file, other)

    def _holders_near(self, file: int, trait: _Trait) -> list[int]:
        """Neighbours rather than the first few, so that all of a large ring find one another."""
        holders = self._holders[trait]
        centred = bisect.bisect_left(holders, file) - MAX_VOTES // 2
        start = max(0, min(centred, len(holders) - MAX_VOTES))
        return holders[start : start + MAX_VOTES]


def _share(code: _Rarity[int], answers: _Rarity[str], one: int, other: int) -> float:
    share = 0.0
    if weight := code.weight(code.shared(one, other)):
        # The geometric mean is less easily diluted than the sum, by padding one of the files.
        overlap = weight / math.sqrt(code.totals[one] * code.totals[other])
        share = overlap * weight / (weight + _HALVING_WEIGHT)
    for answer in sorted(answers.shared(one, other)):
        share += (1 - share) * _WRONG_ANSWER * answers.weights[answer]
    return share


def _shared_lines(passages: list[Passage], shared: set[int], common: set[int]) -> tuple[int, ...]:
    """Those with most of their tokens in shared stretches, unless the whole line is common code."""
    tokens: Counter[int] = Counter()
    matching: Counter[int] = Counter()
    uncommon: set[int] = set()
    for passage in passages:
        in_shared = covered(passage.short, SHORT, shared) | covered(passage.long, LONG, shared)
        in_common = covered(passage.long, LONG, common)
        tokens.update(passage.lines)
        matching.update(line for place, line in enumerate(passage.lines) if place in in_shared)
        uncommon.update(line for place, line in enumerate(passage.lines) if place not in in_common)
    return tuple(sorted(line for line in uncommon if 2 * matching[line] > tokens[line]))
