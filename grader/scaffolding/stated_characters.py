"""The characters that a docstring provides for, though no example need have them."""

import re

from grader.scaffolding.stated_bounds import without_examples

_CAPITALS = "AZ"
_KINDS = {_CAPITALS: r"capitals?|upper.?case", "19": r"digits", "!.": r"punctuation"}
_OTHERS = r"\b(other (characters?|symbols?|signs?)|non-?letters|(any|every)thing else)\b"
_PROVIDED_FOR = r"\b(keep|leav|ignor|skip|remov|drop|may (contain|have|hold))"
_LEFT_ALONE = r"\b(kept|left|ignored|skipped|removed|dropped|stays?|unchanged)\b"
_SMALL_LETTERS = r"\b(lower.?case|small letters?|a-z)\b"
_ONLY_SMALL = rf"\b(only|is|are|consists of) (in |all )?{_SMALL_LETTERS}|{_SMALL_LETTERS}[^.]* only"


def stated_characters(docstring: str) -> str:
    """Some of each kind, as for "Keep other characters" or "Punctuation is ignored"."""
    prose = without_examples(docstring).lower()
    sentences = re.split(r"[.;] ", prose)
    handled = [each for each in sentences if re.search(f"{_PROVIDED_FOR}|{_LEFT_ALONE}", each)]
    has_others = any(re.search(_OTHERS, each) for each in handled) and not _denies(prose, "other")
    # "Shift the letters, and keep the rest" leaves open which of the two a capital is.
    capital_is_other = re.search(_SMALL_LETTERS, prose) and not re.search(_ONLY_SMALL, prose)
    found = ""
    for characters, kind in _KINDS.items():
        is_other = has_others and (characters != _CAPITALS or capital_is_other)
        is_named = any(re.search(rf"\b({kind})\b", each) for each in handled)
        if (is_other or is_named) and not _denies(prose, kind):
            found += characters
    return found


def _denies(prose: str, kind: str) -> bool:
    return bool(re.search(rf"\b(no|not|never|without|only)\b[^.;]*\b({kind})\b", prose))
