"""The ids, addresses and names that people go by, and when two of them are the same."""

import re
import unicodedata
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property

from grader.errors import InputError
from grader.text import one_line, ungarbled

# The kinds of id. Only a student number and an address hold beyond one course.
STUDENT_ID, EMAIL = "student_id", "email"
ROSTER_ID = "roster id"  # from a column that does not say who issued it, such as a bare "ID"
LTI, CANVAS, USERNAME = "lti", "canvas", "username"
# What work is filed under if it came with a name alone. So that too can be taken back.
FILE_NAME = "file name"

_MAX_CHARS = 200
_NAME_WORDS = 8
# Unicode does not take these apart into a letter and an accent.
_PLAIN_LETTERS = str.maketrans({"ł": "l", "ø": "o", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_SIGN = re.compile(r"[^\w ]|_")
_BETWEEN_WORDS = re.compile(r"(?<!\d) | (?!\d)")
_NUMBERED_NAMESAKE = re.compile(r"(\D+ \D+)-\d\d?")
_ADDRESS = re.compile(r"[\w!#$%&'*+/=?^`{|}~.-]{1,64}@[\w-]{1,63}(\.[\w-]{1,63}){0,8}")


def moodle_kind(assignment_id: int) -> str:
    """Moodle numbers its participants anew for each assignment."""
    return f"moodle {assignment_id}"


def tidy(text: str) -> str:
    """A Mac, for one, stores é in a file's name as e and ´."""
    text = " ".join(text.split())
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def student_key(student: str) -> str:
    """What two spellings of one id share."""
    key = tidy(student).lower()
    if not (0 < len(key) <= _MAX_CHARS and key.isprintable()):
        raise InputError(f"a student id has from 1 to {_MAX_CHARS} printable characters")
    return key


def email_key(text: str) -> str:
    address = tidy(text).lower().removeprefix("mailto:")
    if len(address) > _MAX_CHARS or not _ADDRESS.fullmatch(address):
        raise InputError(f"“{one_line(text, 80)}” is not an email address")
    return address


def without_zeros(key: str) -> str:
    """Spreadsheets turn the id 0042 into the number 42."""
    return key.lstrip("0") if key.isdigit() else key


def could_be_row_number(key: str) -> bool:
    """Any list may have given this id, to anybody."""
    return bool(re.fullmatch(r"0|[1-9]\d{0,2}", key))


def could_be_year(key: str) -> bool:
    return bool(re.fullmatch(r"20\d\d", key))


def looks_like_student_number(key: str) -> bool:
    """Such as 2026010 or r0123456, and unlike `jan`, `12` or `student3`."""
    return bool(re.search(r"\d{4}", key))


def folded(text: str) -> str:
    """For searching and sorting, without case or accents."""
    if text.isascii():
        return text.lower()
    parts = unicodedata.normalize("NFKD", ungarbled(text).casefold()).translate(_PLAIN_LETTERS)
    return "".join(part for part in parts if not unicodedata.combining(part))


def _kept_or_space(sign: re.Match[str]) -> str:
    """Marks are the vowels of many scripts, and symbols tell Team C++ from Team C#."""
    is_kept = sign[0] == "#" or unicodedata.category(sign[0]) in ("Mn", "Mc", "Sm", "So")
    return sign[0] if is_kept else " "


def _words(name: str) -> list[str]:
    """Numbers in a row are one word, so that Group 1-12 is not Group 11-2."""
    spaced = " ".join(_SIGN.sub(_kept_or_space, folded(name)).split())
    return _BETWEEN_WORDS.split(spaced)[:_NAME_WORDS] if spaced else []


def without_namesake_number(name: str) -> str:
    """Dodona calls the second Kim Roe "Kim Roe-1"."""
    found = _NUMBERED_NAMESAKE.fullmatch(name)
    return found[1] if found else name


def spellings(name: str) -> set[str]:
    """Without accents, case or spaces, from each word on: "Doe, Jo" is also "jodoe"."""
    words = _words(without_namesake_number(name))
    return {"".join(words[n:] + words[:n]) for n in range(len(words))}


def names_agree(one: str, other: str) -> bool:
    """One may leave out a middle name or a second surname. That is too little to match on."""
    shorter, longer = sorted((set(_words(one)), set(_words(other))), key=len)
    return shorter <= longer or bool(spellings(one) & spellings(other))


def names_are_unlike(one: str, other: str) -> bool:
    """Whether they share no word, even roughly. Names in two scripts cannot be compared."""
    words, others = _words(one), _words(other)
    joined, other_joined = "".join(words), "".join(others)
    if not (words and others) or joined.isascii() != other_joined.isascii():
        return False
    # Canvas writes Jo Doe as doejo.
    if any(word in other_joined for word in words if len(word) > 2):
        return False
    if any(word in joined for word in others if len(word) > 2):
        return False
    is_respelt = any(get_close_matches(word, others, cutoff=0.75) for word in words)
    return not (is_respelt or spellings(one) & spellings(other))


def could_be_one(name: str, email: str | None, other_name: str, other_email: str | None) -> bool:
    """Whether two who have the same id may be one person. Give "" for a name that is not known."""
    if email and email == other_email:
        return True
    if name and other_name:
        return names_agree(name, other_name)
    return not (email and other_email)


@dataclass(frozen=True)
class ExternalIdentity:
    """What one source says of someone: a row of a sheet, a file's name, or a launch."""

    ids: dict[str, str] = field(default_factory=dict)  # by kind, the surest first
    name: str = ""
    email: str = ""
    has_namesake: bool = False  # in the same source, even if nothing else of them is read

    @cached_property
    def keys(self) -> dict[str, str]:
        """The ids as they are matched."""
        keys = {
            kind: value if kind == LTI else tidy(value).lower()
            for kind, value in self.ids.items()
            if value
        }
        # For want of a student number, a roster has a platform's id in its place.
        for kind in (STUDENT_ID, ROSTER_ID):
            if kind in keys and keys[kind] in (keys.get(CANVAS), keys.get(USERNAME)):
                del keys[kind]
        return keys
