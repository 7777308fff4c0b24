"""Writes expressions that draw texts like some samples."""

import ast
import re
import string
from collections.abc import Iterable, Sequence

from grader.exercises.literals import quoted
from grader.scaffolding.likeness import Clues, Draw, one_of, stands_for
from grader.scaffolding.solution import names_in
from grader.scaffolding.stated_characters import stated_characters
from grader.scaffolding.text_formats import dates_like, numbered_like, times_like

_NAMES = ("Ada", "Bob", "Eve")
_MOST_CHOICES, _MOST_WORDS = 14, 5
# A solution that calls one of these expects such characters, even if no sample has them.
_CHARACTER_CLUES = {
    "AB": {"lower", "upper", "casefold", "isupper", "islower", "swapcase"},
    "19": {"isdigit", "isalnum", "isnumeric", "isdecimal", "digits"},
    "!": {"isalpha", "isalnum", "punctuation"},
}


def text_like(samples: Sequence[str], clues: Clues, name: str = "", shortest: int = 1) -> Draw:
    samples = list(dict.fromkeys(samples))
    if options := clues.options(name):
        return _among_options(options, samples, clues, name)
    stated = stated_characters(clues.prose)
    if not stated and (formatted := _format_like(samples, clues)):
        return formatted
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
    if {"lower", "upper"} & called and not samples:  # which must then hold for each letter
        letters += letters.swapcase()
    if "ord" in called and letters.lower() != letters.upper():
        letters += "az" if letters.islower() else "azAZ"
    letters = (letters or "abc") + stated if stated else letters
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
        draw = _sentence(word, samples, clues, shortest)
        also = f", also with the characters {quoted(stated)} (as stated)" if stated else ""
        return draw._replace(words=draw.words + also)
    code = f'"".join(rng.choices({pool}, k={length}))'
    if whole := [c for c in known if len(c) > 1 and re.fullmatch(pattern, c)]:
        code = one_of([code, one_of(map(quoted, whole[:8]))])
    words = f"a text of {f'{length} of ' if is_fixed else ''}the characters {quoted(alphabet)}"
    return Draw(code, pattern, words if shortest else f"{words}, or empty")


def _sentence(word: str, samples: Sequence[str], clues: Clues, shortest: int) -> Draw:
    """`word` draws one. A right answer may rely on a second word, if every sample has one."""
    counts = {len(each.split()) for each in samples}
    fewest = 2 if shortest and min(counts, default=0) > 1 else shortest
    times, many = f"rng.randint({fewest}, {_MOST_WORDS})", "at least two " if fewest > 1 else ""
    repeats = "+" if fewest > 1 else "*"
    if fewest > 1 and len(counts) == 1 and _is_meant(count := min(counts), samples, clues):
        times, many, repeats = str(count), f"{count} ", f"{{{count - 1}}}"
    if all(each == " ".join(each.split()) for each in samples):
        pattern = rf"\S+( \S+){repeats}" if shortest else r"(\S+( \S+)*)?"
    else:
        pattern = rf"\s*\S+(\s+\S+){repeats}\s*" if fewest > 1 else r"[\s\S]*"
    code = f'" ".join({word} for _ in range({times}))'
    return Draw(code, pattern, f"{many}words with single spaces between")


def _is_meant(count: int, samples: Sequence[str], clues: Clues) -> bool:
    """One sample has its number of words by chance, and a solution that counts expects others."""
    for node in clues.nodes:
        match node:
            case ast.Assign([ast.Tuple(names)], ast.Call(ast.Attribute(attr="split"), [])):
                if [type(each) for each in names] == [ast.Name] * count:
                    return True
    return len(samples) > 1 and "len" not in names_in(clues.nodes)


def few_texts(seen: list[str], clues: Clues, is_narrow: bool) -> Draw:
    """For keys and items, which should often be the same. `is_narrow`: nothing but those few."""
    if not is_narrow and not seen:
        return text_like([], clues)
    if formatted := _format_like(seen, clues):
        return formatted
    words = list(dict.fromkeys(seen))[:4]
    fillers = list(_NAMES) if words and words[0].istitle() else ["ant", "bee", "camel"]
    if words and all(len(word) == 1 for word in words):
        fillers = [each[0] for each in fillers]
    if all(word.isalpha() for word in words):
        words = list(dict.fromkeys([*words, *fillers]))[: max(3, len(words))]
    known, loose = among(words), text_like(seen, clues)
    if is_narrow and words[1:]:
        return known
    return Draw(
        one_of([known.code, loose.code]),
        f"({known.pattern}|{loose.pattern})",
        f"such as {quoted(words)[1:-1]}",
    )


def _among_options(options: list[str], samples: list[str], clues: Clues, name: str) -> Draw:
    """Another text is only drawn where the solution clearly expects one."""
    expects_others = len(options) == 1 or any(isinstance(n, ast.Raise) for n in clues.nodes)
    others = ["other"] if expects_others and set(samples) <= set(options) else []
    methods = {
        node.attr
        for node in clues.nodes
        if isinstance(node, ast.Attribute) and stands_for(node.value, name)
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
        and stands_for(node.func.value, name)
        for node in clues.nodes
    )


def _longest(samples: Sequence[str], clues: Clues) -> int:
    constants = clues.constants if "len" in names_in(clues.nodes) else []
    limits = [c + 2 for c in constants if isinstance(c, int) and 4 < c <= 20]
    return max([6, *(min(len(each), 12) for each in samples), *limits])


def _format_like(samples: Sequence[str], clues: Clues) -> Draw | None:
    """For samples with a fixed build, which loose characters would hardly ever have."""
    if not samples:
        return None
    moments = dates_like(samples) or times_like(samples, clues)
    return moments or numbered_like(samples, clues) or _fields_like(samples, clues)


def _fields_like(samples: Sequence[str], clues: Clues) -> Draw | None:
    """For a text that is taken apart as in `user, host = address.split("@")`."""
    for node in clues.nodes:
        match node:
            case ast.Assign([ast.Tuple()], cut) | ast.Subscript(
                cut, ast.Constant() | ast.UnaryOp()
            ):
                separator = _separator(cut)
            case _:
                continue
        rows = [each.split(separator) for each in samples] if separator.strip() else []
        if len(set(map(len, rows))) == 1 and rows[0][1:] and all(map(all, rows)):
            fields = [text_like(column, clues) for column in zip(*rows, strict=True)]
            return Draw(
                f"{quoted(separator)}.join([{', '.join(each.code for each in fields)}])",
                re.escape(separator).join(each.pattern for each in fields),
                f"like {quoted(samples[0])}, with other text around {quoted(separator)}",
            )
    return None


def _separator(cut: ast.expr) -> str:
    match cut:
        case ast.Call(
            ast.Attribute(attr="split" | "rsplit" | "partition" | "rpartition"),
            [ast.Constant(str(separator)), *_],
        ):
            return separator
    return ""
