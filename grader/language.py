"""The languages that students are spoken to in. Apart, since options need it before all else."""

from enum import StrEnum


class Language(StrEnum):
    EN = "en"
    NL = "nl"
