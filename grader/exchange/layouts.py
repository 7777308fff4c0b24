"""How each platform names the entries of its "download all" archive."""

import contextlib
import re
from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from babel.dates import get_month_names

from grader.exchange.columns import PARTICIPANT_WORDS
from grader.people.identifiers import CANVAS, USERNAME, ExternalIdentity, folded, moodle_kind
from grader.text import clean, one_line

MOODLE, ANONYMOUS = "moodle", "canvas anonymous"
DEFAULT_GROUP = "0"
_ACADEMIC_YEAR = r"(?:20)?[2-9]\d-(?:20)?[2-9]\d"
_YEAR_FIRST = r"\d{4}[-._]\d\d?[-._]\d\d?"
GROUP_WORDS = "group team groep gruppe groupe grupo gruppo grupp grupa equipe equipo ryhma группа"
# Older versions write "Team A-Jo Doe", with the number of that member.
_GROUP_NAME = re.compile(rf"^[^-]*\b(?:{GROUP_WORDS.replace(' ', '|')})(?![a-z])(?!.*-\D+ \D+$)")


class Tag(NamedTuple):
    """What a name says of the file, or of all that lies below it."""

    kind: str  # of the key
    key: str
    name: str
    label: str
    filename: str = ""
    attempt: str = ""  # files that share this were sent together
    order: int = 0
    moment: datetime | None = None
    late: bool = False
    username: str = ""  # beside a key of another kind
    email: str = ""
    otherwise: "Tag | None" = None  # if the name can be read in two ways


def identity_of(tag: Tag, assignment_id: int) -> ExternalIdentity:
    kind = moodle_kind(assignment_id) if tag.kind == MOODLE else tag.kind
    ids = {kind: one_line(tag.key)}
    if tag.username:
        ids[USERNAME] = one_line(clean(tag.username), 150)
    return ExternalIdentity(ids, one_line(clean(tag.name), 150), tag.email)


def _canvas(text: str) -> Tag | None:
    anonymous = r"(?i)(late_)?anon_(late_)?([a-z0-9]{5})_(\d{1,18})_(.+)"
    if found := re.fullmatch(anonymous, text):
        late_before, late_after, key, attachment, filename = found.groups()
        exact_key = key.encode().hex()  # these ids differ by case
        tag = Tag(ANONYMOUS, exact_key, "", f"anon_{key}", filename)
        return tag._replace(order=int(attachment), late=bool(late_before or late_after))
    # Canvas writes no capitals in a name, unlike CS_101_2026_lab. A copy may be all in capitals.
    letter = r"\S" if text.rpartition(".")[0].isupper() else r"[^\sA-Z]"
    pattern = rf"({letter}+?)_((?i:late)_)?(\d{{1,18}})_(\d{{1,18}})_(.+)"
    if not (found := re.fullmatch(pattern, text)):
        return None
    name, late, key, attachment, filename = found.groups()
    first = _canvas_tag(name, key, attachment, filename, late)
    # In user_1_4821_99310_main.py the first number is the name's: an attachment's is longer.
    while not late and (more := re.fullmatch(r"((?i:late)_)?(\d{4,18})_(.+)", filename)):
        if more[1] and (rest := re.fullmatch(r"(\d{1,18})_(.+)", more[3])):
            name, late, key = f"{name}_{key}_{attachment}", more[1], more[2]
            attachment, filename = rest.groups()
        elif int(more[2]) > int(attachment) and len(key) < 3:
            name, key, attachment, filename = f"{name}_{key}", attachment, more[2], more[3]
        else:
            break
    tag = _canvas_tag(name, key, attachment, filename, late)
    return tag if tag.late or tag == first else tag._replace(otherwise=first)


def _canvas_tag(name: str, key: str, attachment: str, filename: str, late: str | None) -> Tag:
    return Tag(CANVAS, key, name, f"{name}_{key}", filename, order=int(attachment), late=bool(late))


def _moodle(text: str) -> Tag | None:
    """The number is a participant's or a group's. The default group has none."""
    pattern = r"(?i)(.+?)(?:_(\d{1,18}))?_assignsubmission_[a-z]+_?(.*)"
    if not (found := re.fullmatch(pattern, text)):
        return None
    name, key, filename = found.groups()
    is_anonymous = " " not in name and folded(name).startswith(PARTICIPANT_WORDS)
    if key and is_anonymous:  # everyone is then called so
        return Tag(MOODLE, key, "", f"{name} {key}", filename)
    return Tag(MOODLE, key or DEFAULT_GROUP, name, name, filename)


def is_moodle_group(name: str, key: str) -> bool:
    """An archive does not tell a group from a person, but most groups' names do."""
    return key == DEFAULT_GROUP or bool(_GROUP_NAME.search(folded(name)))


def _blackboard(text: str) -> Tag | None:
    """A title may hold underscores, and so may a username: `receipt` tells where they part."""
    pattern = r"(?i)(.+)_([^_]+)_(?:attempt|poging)_(\d{4}(?:-\d\d){5})(?:_(.+)|\.txt)"
    if found := re.fullmatch(pattern, text):
        _, user, stamp, filename = found.groups()
        with contextlib.suppress(ValueError):
            moment = datetime.strptime(stamp, "%Y-%m-%d-%H-%M-%S")
            return Tag(USERNAME, user, "", user, filename or "", stamp, moment=moment)
    return None


def receipt(text: str) -> tuple[str, str] | None:
    """The name and the username on a receipt of Blackboard's."""
    found = re.match(r"\s*(?:Name|Naam): *(.{0,200}?) *\(([^()\s]{1,200})\) *$", text, re.MULTILINE)
    return (found[1], found[2]) if found else None


def _brightspace(text: str) -> Tag | None:
    day = rf"[^-]{{6,30}}?\d{{4}}|{_YEAR_FIRST}"
    clock = r"(\d{1,2})[:._-]?(\d\d)(?:[:._-]?\d\d)?(?: ?([AaPp])\.?[Mm]\.?)?"
    pattern = rf"(\d{{1,18}})-\d+ - (.+?) ?- ({day}),?[ T]{clock}(?: ?- (.+)| \D*)?"
    if not (found := re.fullmatch(pattern, text)):
        undated = re.match(rf"(?!{_ACADEMIC_YEAR} )(\d{{1,18}})-\d+ - (.+?) - ", text)
        return Tag("brightspace", undated[1], undated[2], undated[2]) if undated else None
    key, name, date, hour, minute, half, filename = found.groups()
    hours = int(hour)
    if half:
        hours = hours % 12 + (12 if half.upper() == "P" else 0)
    moment = _on(date, hours, int(minute))
    attempt = f"{date} {hours}:{minute}"
    return Tag("brightspace", key, name, name, filename or "", attempt, moment=moment)


def _on(date: str, hour: int, minute: int) -> datetime | None:
    """From "Mar 2, 2026", "2 maart 2026" or 2026-03-02. Any other leaves the moment unknown."""
    words, numbers = re.findall(r"[a-z]+", folded(date)), re.findall(r"\d+", date)
    if re.fullmatch(_YEAR_FIRST, date):
        with contextlib.suppress(ValueError):
            return datetime(int(numbers[0]), int(numbers[1]), int(numbers[2]), hour, minute)
    for locale in ("en", "nl"):
        for month, short in get_month_names("abbreviated", locale=locale).items():
            names = (short.lower()[:3], get_month_names(locale=locale)[month].lower()[:3])
            if len(words) == 1 and len(numbers) == 2 and words[0][:3] in names:
                with contextlib.suppress(ValueError):
                    return datetime(int(numbers[1]), month, int(numbers[0]), hour, minute)
    return None


# Canvas comes last, since the others' names may also fit its loose pattern.
LAYOUTS: dict[str, Callable[[str], Tag | None]] = {
    "Moodle": _moodle,
    "Blackboard": _blackboard,
    "Brightspace": _brightspace,
    "Canvas": _canvas,
}
