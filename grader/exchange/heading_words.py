"""What a heading such as "Legal First Name(s)" stands for, by its words.

Every word must be known. That keeps out "Parent email" and "Advisor name", and whoever else a
registrar lists beside the student.
"""

import re
from typing import NamedTuple

from grader.people.identifiers import folded


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_FIRST = _set(
    "first given christian firstname givenname forename fname voornaam voornamen vorname vornamen "
    "prenom"
)
_LAST = _set("last family lastname familyname surname lname achternaam nachname apellido")
_NAME = _set("name fullname naam nom nombre")
_IN_NAMES = _FIRST | _LAST | _NAME | _set("full middle and or of display sortable")
_MAIL = _set("mail email emailaddress mailadres emailadres courriel")
_IN_ADDRESSES = _MAIL | _set(
    "e address addr adres adresse id of university uni school college campus institutional"
)
_NUMBER = _set("id number no nr num nbr")
_ISSUER = _set("student learner university matriculation matric")
_IN_IDS = _NUMBER | _ISSUER | _set("identification registration sis")
_OF_THE_STUDENT = _set("student learner your the legal official primary required optional")
_SECOND_BEST = _set("preferred pref chosen lived")
_LIKE_A_NAME = re.compile(r"(?<!user)(?<!user )name|naam|namen|\b(?:nom|nombre|initial|known)\b")


class HeadingMeaning(NamedTuple):
    field: str  # one of `FIELDS`, or empty
    is_second_best: bool = False  # a preferred name is often left empty


def _words(heading: str) -> list[str]:
    """In the singular, from "firstName", "FIRST_NAMES" and "Student's first name(s)" alike."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", heading[:200])
    words = re.findall(r"[^\W_]+", folded(re.sub(r"(?i)\((?:s|n|en)\)|['’]s\b", "", spaced)))
    return [re.sub(r"(?<=name)s$|(?<=prenom)s$|(?<=apellido)s$", "", word) for word in words]


def meaning_of(heading: str) -> HeadingMeaning:
    words = set(_words(heading))
    rest = words - _OF_THE_STUDENT - _SECOND_BEST
    field = ""
    if rest <= _IN_NAMES:
        field = _part_of_name(rest)
    elif rest <= _IN_ADDRESSES and rest & _MAIL:
        field = "email"
    elif rest <= _IN_IDS and rest & _NUMBER and words & _ISSUER:
        field = "student id"
    return HeadingMeaning(field, bool(words & _SECOND_BEST))


def _part_of_name(words: set[str]) -> str:
    if words & _FIRST:
        return "name" if words & _LAST else "first name"
    if words & _LAST:
        return "last name"
    return "name" if words & _NAME and "middle" not in words else ""


def is_like_a_name(heading: str) -> bool:
    """Whether it may hold a part of someone's name, whoever's that is."""
    return bool(_LIKE_A_NAME.search(" ".join(_words(heading))))
