"""A posted form's fields as values. What is amiss raises an `InputError` that names the field."""

import contextlib
import math
from collections.abc import Mapping, Sequence
from datetime import datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from grader.courses.settings import moment_in
from grader.errors import InputError
from grader.projects import NamedFile
from grader.text import clean

MAX_ID = 2**31 - 1


@cache
def time_zones() -> list[str]:
    return sorted(
        z for z in available_timezones() if z == "UTC" or (z.count("/") and z[:4] != "Etc/")
    )


def parse_id(text: str) -> int | None:
    fits = text.isascii() and text.isdigit() and len(text) <= 10 and int(text) <= MAX_ID
    return int(text) if fits else None


class Form:
    def __init__(
        self,
        fields: Mapping[str, str],
        files: Mapping[str, NamedFile],
        further_files: Mapping[str, Sequence[NamedFile]] | None = None,
    ) -> None:
        self.fields = fields
        self.files = files  # those that were chosen
        self.further_files = further_files or {}  # where several were chosen in one field

    def raw(self, name: str) -> str:
        return self.fields.get(name, "").replace("\r\n", "\n")

    def flag(self, name: str) -> bool:
        return bool(self.fields.get(name))

    def text(self, name: str, limit: int = 200, required: bool = True) -> str:
        text = clean(self.raw(name)).strip()
        if required and not text:
            raise InputError(f"fill in the {_label(name)}")
        if len(text) > limit:
            raise InputError(f"the {_label(name)} may have at most {limit:,} characters")
        return text

    def line(self, name: str, limit: int = 200, required: bool = True) -> str:
        return " ".join(self.text(name, limit, required).split())

    def number(self, name: str, least: float, most: float) -> float | None:
        if not (text := self.raw(name).strip()):
            return None
        with contextlib.suppress(ValueError):
            value = float(text.removesuffix("%").replace(",", "."))
            if math.isfinite(value) and least <= value <= most:
                return round(value, 4) + 0.0  # which also turns -0 into 0
        raise InputError(f"the {_label(name)} must be a number from {least:.10g} to {most:.10g}")

    def whole(self, name: str, least: int, most: int) -> int | None:
        if (value := self.number(name, least, most)) is not None and value != int(value):
            raise InputError(f"the {_label(name)} must be a whole number")
        return None if value is None else int(value)

    def id(self, name: str) -> int:
        if (value := parse_id(self.raw(name))) is None:
            raise InputError(f"the {_label(name)} is missing: reload the page")
        return value

    def zone(self, name: str) -> ZoneInfo:
        wanted = self.line(name).lower().replace(" ", "_")
        if not (known := [zone for zone in time_zones() if zone.lower() == wanted]):
            raise InputError("choose a time zone from the list, such as Europe/Brussels")
        return ZoneInfo(known[0])

    def moment(self, name: str, zone: ZoneInfo) -> datetime | None:
        if not (text := self.raw(name).strip()):
            return None
        try:
            local = datetime.strptime(text[:16].replace(" ", "T"), "%Y-%m-%dT%H:%M")
        except ValueError:
            raise InputError(f"write the {_label(name)} as in 2030-03-01 23:59") from None
        return moment_in(local, zone, _label(name))

    def file(self, name: str) -> bytes:
        if name not in self.files:
            raise InputError(f"choose the {_label(name)}'s file")
        return self.files[name][1]


def _label(name: str) -> str:
    return name.replace("_", " ")
