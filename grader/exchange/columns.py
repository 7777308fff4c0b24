"""Which columns of a sheet say whom each row is about, by their headings."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from grader.exchange.heading_words import HeadingMeaning, meaning_of
from grader.people.identifiers import CANVAS, STUDENT_ID, USERNAME, tidy
from grader.text import clean, one_line

Rows = Sequence[Sequence[str]]

# What a column can hold, and what an instructor is shown for that.
FIELDS = {
    "student id": "Student id",
    "username": "Username",
    "email": "Email",
    "name": "Full name",
    "first name": "First name",
    "infix": "Infix (van, de)",
    "last name": "Last name",
    "role": "Role",
    "section": "Section",
}
_BARE_IDS = "id userid"
_USERNAMES = (
    "username gebruikersnaam login loginid sisloginid netid anmeldename benutzername "
    "nomdutilisateur nombredeusuario"
)
# For each field, its headings as `letters` spells them. A line wins over the lines below it.
_HEADINGS = {
    "student id": (
        "studentid studentnumber studentno studentnr studentnummer studentennummer stamnummer "
        "matriculationnumber studentcode studentidnumber matrikelnummer matrikelnr numeroetudiant "
        "numerodetudiant",
        "sisuserid orgdefinedid idnumber idnummer sid numerodidentification numerodeid",
        _BARE_IDS,
        _USERNAMES,
    ),
    "username": (_USERNAMES,),
    "email": (
        "email emailaddress emailadres mail mailadres studentemail emailadresse courriel "
        "adressedecourriel adresseemail correoelectronico direcciondecorreo",
        "universityemail schoolemail campusemail institutionalemail primaryemail",
    ),
    "name": (
        "fullname studentname volledigenaam vollstandigername nomcomplet nombrecompleto",
        "name naam nom",
        "student",
    ),
    "first name": ("firstname givenname forename voornaam vorname prenom", "roepnaam first nombre"),
    "infix": ("tussenvoegsel tussenvoegsels voorvoegsel voorvoegsels",),
    "last name": (
        "lastname surname familyname achternaam familienaam nachname nomdefamille apellidos",
        "last",
    ),
    "role": ("role roles rol rolle",),
    "section": (
        "section sections sectionname sectie seccion",
        "labgroup tutorialgroup labsection werkgroep",
        "group groups groep groepen gruppe gruppen groupe groupes grupo grupos",
    ),
}
_ID_FIELDS = ("student id", "username")
_FORM_HEADINGS = {"starttime", "completiontime", "begintijd", "tijdvanvoltooien"}
CANVAS_ASSIGNMENT = re.compile(r"(?P<title>.+) \(\d+\)")
# 1001.0, 1,001 and 2.026.001. With one point, as in 1.001, it may be an id of two parts.
_DRESSED_NUMBER = re.compile(
    r"(?P<whole>\d+|[1-9]\d{0,2}(?:(?:[,'’ ]\d{3})+|(?:\.\d{3}){2,}))(?:[.,]00?)?"
)
# What people and spreadsheets write where they have no id.
_NO_VALUE = re.compile(r"(?i)-|#?n/a|#[a-z/0]{3,8}!|#name\?")
ROUNDED_ID = re.compile(r"\d([.,]\d+)?[eE]\+\d+")
PARTICIPANT_WORDS = ("particip", "partecip", "deelnemer", "teilnehmer")
# Rows of Canvas's gradebook that are nobody.
_NOBODY = ("pointspossible", "studenttest", "teststudent")


def letters(text: str) -> str:
    """What the spellings of one heading share: "Student #" and "student_number" give the same."""
    plain = unicodedata.normalize("NFKD", text[:200]).lower()
    return re.sub(r"[^a-z0-9]", "", re.sub(r"(?<=student) ?#", "number", plain))


def cell_at(row: Sequence[str], place: int) -> str:
    return tidy(clean(row[place])) if place < len(row) else ""


def plain_id(text: str) -> str:
    """Without what programs put around an id, and without the dress of a number: 1001.0 is 1001."""
    if _NO_VALUE.fullmatch(text):
        return ""
    if text.isdecimal():
        text = unicodedata.normalize("NFKC", text)  # full-width digits
    # Brightspace writes #0042, and others '0042 or ="0042", so that spreadsheets keep the zeros.
    if guarded := re.fullmatch(r"""[#'](.*)|="(.*)\"""", text):
        text = guarded[1] or guarded[2] or ""
    if number := _DRESSED_NUMBER.fullmatch(text):
        return re.sub(r"\D", "", number["whole"])
    return text


def plain_address(text: str) -> str:
    """As a mail program copies it: "Jo Doe <jo@example.org>;". Two addresses stay as they are."""
    pieces = (piece.strip(" ;,.'\"") for piece in re.split(r"[<>()\[\]]", text))
    addresses = {piece.lower().removeprefix("mailto:") for piece in pieces if "@" in piece}
    return addresses.pop() if len(addresses) == 1 and _is_set_apart(text) else text


def _is_set_apart(text: str) -> bool:
    """In jo(at)doe@example.org, what follows the bracket is not the whole address."""
    return not re.search(r"[>)\]][^\s<(\[]*@", text)


def whole_name(cells: Mapping[str, str]) -> str:
    first, last = cells.get("first name", ""), cells.get("last name") or cells.get("name", "")
    # Beside "Surname", "Name" is the first name, unless it holds the last name too.
    if "first name" not in cells and cells.get("last name") and (name := cells.get("name", "")):
        if f" {last} ".lower() in f" {name.replace(',', ' ')} ".lower():
            return name
        first = "" if any(map(str.isdigit, name)) else name
    # Beside "Voornaam", "Naam" is the last name, unless it holds the first name too.
    if first and not cells.get("last name") and f" {first} " in f" {last.replace(',', ' ')} ":
        return last
    return tidy(f"{first} {cells.get('infix', '')} {last}")


def is_nobody(cells: Mapping[str, str]) -> bool:
    return letters(whole_name(cells)) in _NOBODY


def candidates(headings: Sequence[str]) -> dict[str, list[int]]:
    """For each field, the columns whose headings fit it best."""
    spelt, meanings = list(map(letters, headings)), list(map(meaning_of, headings))
    found = {
        field: places
        for field in _HEADINGS
        if (places := next(filter(None, _fitting(field, spelt, meanings)), None))
    }
    has_both_parts = "first name" in found and "last name" in found
    if has_both_parts and "name" in found and not _is_listed("name", spelt[found["name"][0]]):
        del found["name"]  # such as "Display name"
    # Beside "Name" alone, a preferred first name would be put in front of the whole name.
    is_added = "first name" in found and meanings[found["first name"][0]].is_second_best
    if is_added and "name" in found and "last name" not in found:
        del found["first name"]
    # As in this service's own downloads, "student" beside a name is the id.
    if "student id" not in found and "student" in spelt:
        place = spelt.index("student")
        if found["name"] != [place]:
            found["student id"] = [place]
    return found


def _is_listed(field: str, spelling: str) -> bool:
    return any(spelling in line.split() for line in _HEADINGS[field])


def _fitting(
    field: str, spelt: Sequence[str], meanings: Sequence[HeadingMeaning]
) -> Iterator[list[int]]:
    """The columns that may hold this field, in groups, the likeliest first."""
    lines = (line.split() for line in _HEADINGS[field])
    listed = [[n for n, heading in enumerate(spelt) if heading in line] for line in lines]
    # A student number in any wording is surer than a bare "ID" or a username.
    sure = listed[:-2] if field == "student id" else listed
    yield from sure
    yield [n for n, meaning in enumerate(meanings) if meaning == (field, False)]
    yield from listed[len(sure) :]
    yield [n for n, meaning in enumerate(meanings) if meaning == (field, True)]


@dataclass(frozen=True)
class PeopleColumns:
    places: Mapping[str, int]  # by field
    canvas_id: int | None = None
    has_student_numbers: bool = True  # False for ids that hold in this file or platform alone
    section: int | None = None  # not among `places`, since it does not say who someone is

    def cells(self, row: Sequence[str]) -> dict[str, str]:
        cells = {field: cell_at(row, n) for field, n in self.places.items()}
        if "email" in cells:
            cells["email"] = plain_address(cells["email"])
        return cells | {field: plain_id(cells[field]) for field in _ID_FIELDS if field in cells}

    def sections(self, row: Sequence[str]) -> tuple[str, ...]:
        cell = "" if self.section is None else cell_at(row, self.section)
        names = map(str.strip, re.split("[;|]", cell))
        return tuple(name for name in names if name and not _NO_VALUE.fullmatch(name))

    def aliases(self, row: Sequence[str]) -> dict[str, str]:
        """The platform's own ids, by kind."""
        places = {CANVAS: self.canvas_id, USERNAME: self.places.get("username")}
        ids = {kind: plain_id(cell_at(row, n)) for kind, n in places.items() if n is not None}
        return {kind: one_line(key, 200) for kind, key in ids.items() if key}

    def ids(self, row: Sequence[str]) -> dict[str, str]:
        """All its ids, by kind. One that a spreadsheet has rounded says nothing any more."""
        ids = {STUDENT_ID: self.cells(row).get("student id", "")} | self.aliases(row)
        return {kind: key for kind, key in ids.items() if not ROUNDED_ID.fullmatch(key)}


def people_columns(
    headings: Sequence[str], rows: Rows, chosen: Mapping[str, int] | None = None
) -> PeopleColumns:
    """As the headings suggest, or as the instructor has `chosen`."""
    spelt, canvas_id = list(map(letters, headings)), canvas_id_place(headings)
    if chosen is None:
        places = {field: found[0] for field, found in candidates(headings).items()}
        if canvas_id is None and _id_only_numbers_rows(spelt, rows, places):
            del places["student id"]
            if "username" in places:
                places["student id"] = places["username"]
    else:
        places = dict(chosen)
    section = places.pop("section", None)
    if (id_place := places.get("student id")) is None:
        return PeopleColumns(places, canvas_id, False, section)
    is_local = cell_at(spelt, id_place) in f"{_BARE_IDS} {_USERNAMES}".split()
    if not _is_listed("student id", cell_at(spelt, id_place)):
        is_local = _counts_rows([cell_at(row, id_place) for row in rows])
    return PeopleColumns(places, canvas_id, not is_local, section)


def canvas_id_place(headings: Sequence[str]) -> int | None:
    """`ID` is Canvas's own id only among other headings of Canvas's gradebook."""
    spelt = list(map(letters, headings))
    if "id" not in spelt:
        return None
    has_grades = any(CANVAS_ASSIGNMENT.fullmatch(heading.strip()) for heading in headings)
    place = spelt.index("id")
    follows_name = place == 1 or spelt[:3] == ["lastname", "firstname", "id"]
    if follows_name and has_grades:
        return place
    if {"sisuserid", "sisloginid"} & set(spelt) or {"student", "section"} <= set(spelt):
        return place
    return place if place == 1 and "section" in spelt else None


def _id_only_numbers_rows(spelt: Sequence[str], rows: Rows, places: Mapping[str, int]) -> bool:
    """As in a form's export or Moodle's worksheet. Addresses must tell its people apart."""
    if "student id" not in places or "email" not in places:
        return False
    if spelt[places["student id"]] not in _BARE_IDS.split():
        return False
    pairs = [(cell_at(row, places["student id"]), cell_at(row, places["email"])) for row in rows]
    if any(id_.isdecimal() and not email for id_, email in pairs):
        return False
    ids = [id_ for id_, email in pairs if "@" in email]
    is_worksheet = bool(ids) and all(letters(id_).startswith(PARTICIPANT_WORDS) for id_ in ids)
    return is_worksheet or bool(_FORM_HEADINGS & set(spelt)) or _counts_rows(ids)


def _counts_rows(cells: Sequence[str]) -> bool:
    """Deleted rows leave gaps and sorting mixes the rest, so only the numbers' size tells."""
    ids = [plain_id(cell) for cell in cells if cell]
    if not ids or not all(re.fullmatch(r"0|[1-9][0-9]{0,5}", id_) for id_ in ids):
        return False
    return max(map(int, ids)) < 2 * len(ids) + 50
