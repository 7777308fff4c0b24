"""The simplest trait, or two, that parts the failing cases from the passing ones."""

from collections.abc import Iterator, Sequence
from itertools import combinations

from grader.judging.diagnosing.traits import Trait
from grader.judging.verdict import When

# These pick out one input or little more, so a single failure is all the support there can be.
_EXTREMES = ("empty", "zero", "equals", "none")
# Nearly every longer sequence is like this, so a failure that needs it may only need the length.
_OF_MOST_LONG_ONES = ("not_palindrome", "not_rising", "not_falling", "not_all_equal")
_LEAST_ON_EACH_SIDE, _LEAST_PASSING = 4, 0.25
_LEAST_FOR_A_PAIR, _LEAST_FOR_EACH_HALF = 8, 3
_LEAST_FOR_ONLY = 16
_MAX_HALVES = 40
# For a trait that failing cases merely need: how likely any trait is to fit them by chance, how
# many cases may have it, and how many of those must fail. Otherwise it is true and of no use.
_CHANCE, _MOST_WITH_IT, _LEAST_FAILING = 1e-4, 0.7, 0.3


def when(traits: Sequence[Trait], failing: int, passing: int) -> When | None:
    """`failing` and `passing` have a bit for each distinct case."""
    # Where few cases pass, they mostly do so by luck, which follows no rule.
    if not failing or passing.bit_count() < _LEAST_PASSING * (failing | passing).bit_count():
        return None
    needed = [trait for trait in traits if trait.cases & failing == failing]
    for trait in (each for each in needed if not each.cases & passing):
        is_supported = min(failing.bit_count(), passing.bit_count()) >= _LEAST_ON_EACH_SIDE
        if is_supported or trait.clause.id.removeprefix("not_") in _EXTREMES:
            return _parting([trait], trait.test)
    if min(failing.bit_count(), passing.bit_count()) >= _LEAST_FOR_A_PAIR:
        enough = [trait for trait in traits if not trait.cases & passing]
        for one, other in _covering(enough, failing, [trait.cases for trait in enough]):
            return _of_two(one, other, "or")
        for one, other in _covering(needed, passing, [~trait.cases for trait in needed]):
            return _of_two(one, other, "and")
    return _only_when(needed, failing, failing | passing, len(traits))


def _covering(traits: list[Trait], wanted: int, parts: list[int]) -> Iterator[tuple[Trait, Trait]]:
    """Pairs whose `parts` together are all that is wanted, each with a real share in that."""
    halves = [(trait, part & wanted) for trait, part in zip(traits, parts, strict=True)]
    halves = [half for half in halves if half[1]][:_MAX_HALVES]
    for (one, first), (other, second) in combinations(halves, 2):
        shares = ((one, first & ~second), (other, second & ~first))
        if first | second == wanted and all(_has_a_share(*each) for each in shares):
            yield one, other


def _has_a_share(trait: Trait, cases: int) -> bool:
    is_extreme = trait.clause.id.removeprefix("not_") in _EXTREMES
    return cases.bit_count() >= (1 if is_extreme else _LEAST_FOR_EACH_HALF)


def _of_two(one: Trait, other: Trait, joined: str) -> When:
    return _parting([one, other], f"({one.test}) {joined} ({other.test})", joined == "or")


def _parting(traits: list[Trait], test: str, either: bool = False) -> When:
    """It is not said that a kind of input fails if no case is of that kind."""
    reaches = [each.reaches_further for each in traits]
    as_seen = any(reaches) if either else all(reaches)
    return When(tuple(each.clause for each in traits), test, not as_seen, either, as_seen)


def _only_when(needed: list[Trait], failing: int, every: int, tried: int) -> When | None:
    if not (needed := [each for each in needed if each.clause.id not in _OF_MOST_LONG_ONES]):
        return None
    best = min(needed, key=lambda trait: (trait.cases & every).bit_count())
    having, failures = (best.cases & every).bit_count(), failing.bit_count()
    share = having / every.bit_count()
    is_telling = share <= _MOST_WITH_IT and failures >= _LEAST_FAILING * having
    if is_telling and failures >= _LEAST_FOR_ONLY and tried * share**failures < _CHANCE:
        return When((best.clause,), best.test, exactly=False)
    return None
