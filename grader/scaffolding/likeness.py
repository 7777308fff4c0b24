"""Writes expressions that draw numbers and texts like some samples."""

import ast
import re
import string
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from grader.scaffolding.parts import quoted
from grader.scaffolding.solution import constants_in, names_in

SMALL = 9
_NAMES = ("Ada", "Bob", "Eve")
_MOST_CHOICES = 14
_ENOUGH_SAMPLES = 5  # this many different ones show their own range
# A solution that calls one of these expects such characters, even if no sample has them.
_CHARACTER_CLUES = {
    "AB": {"lower", "upper", "casefold", "isupper", "islower", "swapcase"},
    "19": {"isdigit", "isalnum", "isnumeric", "isdecimal", "digits"},
    "!": {"isalpha", "isalnum", "punctuation"},
}


class Draw(NamedTuple):
    code: str
    pattern: str  # a regular expression for all that it draws, and for the samples
    words: str


@dataclass(frozen=True)
class Clues:
    """What a piece of the solution says about the values that it is meant for."""

    nodes: list[ast.AST]
    end: str | None = None  # the line that ends the input, and so is no value to draw

    @cached_property
    def constants(self) -> list[object]:
        return [each for each in constants_in(self.nodes) if str(each) != self.end]

    @property
    def divides(self) -> bool:
        return any(isinstance(node, ast.Mod | ast.FloorDiv) for node in self.nodes)

    def least(self, name: str = "") -> int:
        """Below 1 only where the solution asks whether this variable, or any, is that low.

        A solution often answers fib(-1) or roman(0) by accident, and that is no rule.
        """
        loops = {n for w in self.nodes if isinstance(w, ast.While) for n in ast.walk(w.test)}
        found = [1]
        for node in self.nodes:
            match node:
                case ast.Name("abs") if not name:
                    found.append(-SMALL)
                case ast.Call(ast.Name("abs"), [inner]) if name in names_in(ast.walk(inner)):
                    found.append(-SMALL)
                case ast.Compare(left, signs, rights) if node not in loops:
                    for a, sign, b in zip([left, *rights], signs, rights, strict=False):
                        found += (*_lowest(a, sign, b, name), *_lowest(b, sign, a, name))
        return min(found)

    def options(self, name: str) -> list[str]:
        """The texts that the variable is compared with, or looked up among."""
        found: list[object] = []
        for node in self.nodes:
            match node:
                case ast.Compare(left, [ast.Eq() | ast.NotEq()], [ast.Constant(text)]):
                    found += [text] if _stands_for(left, name) else []
                case (
                    ast.Compare(key, [ast.In() | ast.NotIn()], [table])
                    | ast.Subscript(table, key)
                    | ast.Call(ast.Attribute(table, "get" | "index"), [key, *_])
                ) if _stands_for(key, name):
                    found += self._keys(table)
                case ast.Match(subject, branches) if _stands_for(subject, name):
                    found += constants_in([n for b in branches for n in ast.walk(b.pattern)])
        texts = (each for each in dict.fromkeys(found) if isinstance(each, str))
        return [each for each in texts if each and each != self.end]

    def _keys(self, table: ast.expr) -> list[object]:
        match table:
            case ast.Dict(keys) | ast.List(keys) | ast.Tuple(keys) | ast.Set(keys):
                return [key.value for key in keys if isinstance(key, ast.Constant)]
            case ast.Name(name):
                for node in self.nodes:
                    match node:
                        case ast.Assign([ast.Name(n)], value) | ast.AnnAssign(
                            ast.Name(n), value=ast.expr() as value
                        ) if n == name and not isinstance(value, ast.Name):
                            return self._keys(value)
        return []


def _stands_for(node: ast.expr, name: str) -> bool:
    match node:
        case ast.Call(ast.Attribute(inner, "lower" | "upper" | "strip" | "casefold")):
            return _stands_for(inner, name)
    return isinstance(node, ast.Name) and node.id == name


def _lowest(variable: ast.expr, sign: ast.cmpop, limit: ast.expr, name: str) -> list[int]:
    is_meant = (
        _stands_for(variable, name) if name else isinstance(variable, ast.Name | ast.Subscript)
    )
    if not is_meant:
        return []
    if ast.unparse(limit) == "0":
        return [0 if isinstance(sign, ast.Eq | ast.NotEq) else -SMALL]
    is_base_case = isinstance(sign, ast.Lt | ast.LtE) and ast.unparse(limit) in ("1", "2")
    return [0] if is_base_case else []


def one_of(options: Iterable[str]) -> str:
    distinct = list(dict.fromkeys(options))
    return distinct[0] if len(distinct) == 1 else f"rng.choice([{', '.join(distinct)}])"


def thresholds(constants: Iterable[object], least: int, above: int = SMALL) -> list[int]:
    """The solution's own numbers, near which its behaviour may change."""
    numbers = {int(c) for c in constants if isinstance(c, int | float) and abs(c) < 10**9}
    return sorted(n for n in numbers if abs(n) >= above and (n > least or least < 0))


def whole_numbers(low: int, high: int, near: Sequence[int], usual: int = 20) -> list[str]:
    """Expressions for small ones, for any up to `high`, and for those next to `near`."""
    small = usual + (low if low > 1 else 0)
    options = [f"rng.randint({low}, {small})"] if high > small + usual else []
    options.append(f"rng.randint({low}, {high})")
    if near:
        options.append(f"{one_of(map(str, near))} + rng.randint(-1, 1)")
    return options


def number_pattern(low: int) -> str:
    if low < 0:
        return r"-?\d+"
    return r"[1-9]\d*" if low else r"\d+"


def number_like(
    samples: Sequence[float], clues: Clues, floor: int, name: str, has_fraction: bool
) -> Draw:
    """As it is typed."""
    low = max(floor, clues.least(name))
    if samples and min(samples) < 1:
        low = min(low, int(min(samples)) - 1 if min(samples) < 0 else 0)
    near = thresholds(clues.constants, low)
    high = max([int(each) for each in samples] + [n + n // 10 + 1 for n in near], default=20)
    if len(set(samples)) < _ENOUGH_SAMPLES:
        high = max(high, 12)
    options = whole_numbers(low, high, near)
    if clues.divides and near and len(set(samples)) < _ENOUGH_SAMPLES:
        options.append(f"{one_of(map(str, near))} * rng.randint(1, 5)")
    words = f"from {low}" if low >= 0 else "of either sign"
    if has_fraction:
        pattern = number_pattern(low) + r"(\.\d+)?"
        return Draw(
            f"{one_of(options)} + rng.choice([0, 0, 0.25, 0.5])", pattern, f"a number {words}"
        )
    return Draw(one_of(options), number_pattern(low), f"a whole number {words}")


def text_like(samples: Sequence[str], clues: Clues, name: str = "", shortest: int = 1) -> Draw:
    samples = list(dict.fromkeys(samples))
    if options := clues.options(name):
        return _among_options(options, samples, clues, name)
    if samples and (numbered := _numbered(samples, clues)):
        return numbered
    called = names_in(clues.nodes)
    are_names = all(each.isalpha() and each.istitle() and each[1:] for each in samples)
    is_examined = _splits(clues, name) or any(
        methods & called for methods in _CHARACTER_CLUES.values()
    )
    if are_names and not is_examined and ("name" in name or (samples and not name)):
        names = quoted(list(dict.fromkeys([*samples[:_MOST_CHOICES], *_NAMES])))
        return Draw(f"rng.choice({names})", r"[^\W\d_]+", "a name")
    known = [c for c in clues.constants if isinstance(c, str) and 0 < len(c) <= 30]
    letters = "".join(samples)
    letters += "abc" if len(set(letters)) < 2 and not letters.strip(string.ascii_lowercase) else ""
    letters += "".join(extra for extra, methods in _CHARACTER_CLUES.items() if methods & called)
    letters += "".join(c for c in known if not samples or c.isalnum() or not c.strip(letters))
    if "ord" in called and letters.lower() != letters.upper():
        letters += "az" if letters.islower() else "azAZ"
    has_words = " " in letters or " " in known or _splits(clues, name)
    alphabet = "".join(sorted(set(letters) - set(string.whitespace))) or "abc"
    lengths = {len(each) for each in samples}
    shortest = min([shortest, *lengths])
    is_fixed = len(lengths) == 1 and (len(samples) > 2 or lengths == {1})
    length = (
        str(max(lengths)) if is_fixed else f"rng.randint({shortest}, {_longest(samples, clues)})"
    )
    # From few letters at a time, so that repeats, palindromes and anagrams come up.
    pool = quoted(alphabet)
    if len(alphabet) > 4 and lengths != {1}:
        pool = f"rng.sample({pool}, rng.choice([2, {len(alphabet)}]))"
    characters = f"[{re.escape(''.join(sorted(set(alphabet + ''.join(samples)))))}]"
    pattern = characters + (f"{{{length}}}" if is_fixed else "+" if shortest else "*")
    if has_words:
        word = f'"".join(rng.choices({quoted(alphabet)}, k=rng.randint(1, 4)))'
        shown = [w for text in [*samples, *known] for w in text.split() if not w.strip(alphabet)]
        if shown:
            word = one_of([word, one_of(map(quoted, shown[:_MOST_CHOICES]))])
        code = f'" ".join({word} for _ in range(rng.randint({shortest}, 5)))'
        is_tidy = all(each == " ".join(each.split()) for each in samples)
        spaced = r"\S+( \S+)*" if shortest else r"(\S+( \S+)*)?"
        return Draw(code, spaced if is_tidy else r"[\s\S]*", "words with single spaces between")
    code = f'"".join(rng.choices({pool}, k={length}))'
    if whole := [c for c in known if len(c) > 1 and re.fullmatch(pattern, c)]:
        code = one_of([code, one_of(map(quoted, whole[:8]))])
    words = f"a text of {f'{length} of ' if is_fixed else ''}the characters {quoted(alphabet)}"
    return Draw(code, pattern, words if shortest else f"{words}, or empty")


def _among_options(options: list[str], samples: list[str], clues: Clues, name: str) -> Draw:
    """Another text is only drawn where the solution clearly expects one."""
    expects_others = len(options) == 1 or any(isinstance(n, ast.Raise) for n in clues.nodes)
    others = ["other"] if expects_others and set(samples) <= set(options) else []
    methods = {
        node.attr
        for node in clues.nodes
        if isinstance(node, ast.Attribute) and _stands_for(node.value, name)
    }
    if methods & {"lower", "upper", "casefold"}:
        others.append(options[0].swapcase())
    return among([*options, *samples, *others])


def among(options: Iterable[str]) -> Draw:
    texts = list(dict.fromkeys(options))
    pattern = f"({'|'.join(map(re.escape, texts))})"
    words = f"one of {quoted(texts)[1:-1]}" if texts[1:] else quoted(texts[0])
    return Draw(one_of(map(quoted, texts)), pattern, words)


def _splits(clues: Clues, name: str) -> bool:
    """Whether the variable is cut into words."""
    return any(
        isinstance(node, ast.Call)
        and isinstance(node.func, ast.Attribute)
        and node.func.attr == "split"
        and not node.args
        and _stands_for(node.func.value, name)
        for node in clues.nodes
    )


def _longest(samples: Sequence[str], clues: Clues) -> int:
    constants = clues.constants if "len" in names_in(clues.nodes) else []
    limits = [c + 2 for c in constants if isinstance(c, int) and 4 < c <= 20]
    return max([6, *(min(len(each), 12) for each in samples), *limits])


def _numbered(samples: Sequence[str], clues: Clues) -> Draw | None:
    """For samples that differ only in their numbers, such as "12:30" and "08:05"."""
    pieces = [re.split(r"(\d{1,9})", each, flags=re.ASCII) for each in samples]
    frame = pieces[0][::2]
    if len(frame) == 1 or not any(frame) or any(each[::2] != frame for each in pieces):
        return None
    if len(samples) == 1 and len(frame) == 2 and "".join(frame).isalpha():
        return None  # a word that happens to hold a digit
    fields = []
    for column in zip(*(each[1::2] for each in pieces), strict=True):
        numbers = [int(each) for each in column]
        low, high = min(1, *numbers), max(numbers)
        if len(column[0]) > 3 or low == high:
            low, high = min(numbers), high + 1
        near = [n for n in thresholds(clues.constants, low) if low < n < high]
        code = one_of(whole_numbers(low, high, near, usual=high))
        is_padded = len(set(map(len, column))) == 1 and len(column[0]) > 1
        fields.append(f"{{{code}:0{len(column[0])}}}" if is_padded else f"{{{code}}}")
    texts = [each.replace("{", "{{").replace("}", "}}") for each in frame]
    template = "".join(a + b for a, b in zip(texts, [*fields, ""], strict=True))
    widths = [
        rf"\d{{{len(column[0])}}}" if ":0" in field else r"\d+"
        for column, field in zip(zip(*(p[1::2] for p in pieces), strict=True), fields, strict=True)
    ]
    pattern = "".join(re.escape(a) + b for a, b in zip(frame, [*widths, ""], strict=True))
    return Draw(f"f{quoted(template)}", pattern, f"like {quoted(samples[0])}, with other numbers")


def raw(pattern: str) -> str:
    """A regular expression as Python code."""
    is_plain = '"' not in pattern and pattern.isprintable()
    return f'r"{pattern}"' if is_plain else quoted(pattern)
