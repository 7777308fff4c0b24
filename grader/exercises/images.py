"""The images that statements refer to."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple
from urllib.parse import unquote

from grader.exercises.inside.statements import is_statement

MAX_IMAGE_BYTES = 2 * 2**20  # each is sent again with every page that shows it
MEDIA_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".svg": "image/svg+xml",
    ".webp": "image/webp",
}


class ImageAddress(NamedTuple):
    url: str

    @property
    def is_embedded(self) -> bool:
        return self.url.lower().startswith("data:")

    @property
    def is_elsewhere(self) -> bool:
        return bool(re.match(r"(?i)(https?:|ftp:)?//", self.url))

    @property
    def path(self) -> str:
        return posixpath.normpath(unquote(re.split("[?#]", self.url)[0]))

    @property
    def is_in_folder(self) -> bool:
        """By its form. Hidden files are no part of an exercise, and a zip's reader drops them."""
        parts = self.path.split("/")
        is_plain = self.path.isprintable() and not re.search(r"[:\\]", self.path)
        return is_plain and all(part and not part.startswith(".") for part in parts)

    @property
    def media_type(self) -> str | None:
        return MEDIA_TYPES.get(posixpath.splitext(self.path)[1].lower())


class ImageUse(NamedTuple):
    file: str
    line: int
    address: ImageAddress
    alt: str


def image_uses(files: Mapping[str, str]) -> Iterator[ImageUse]:
    for file, text in files.items():
        if is_statement(file) and "![" in text:
            yield from _uses_in(file, text)


def _uses_in(file: str, text: str) -> Iterator[ImageUse]:
    # Every command loads an exercise, and most need not wait for a Markdown parser.
    from grader.exercises.markdown import statement_parser

    for block in statement_parser().parse(text):
        position = 0
        for image in (each for each in block.children or () if each.type == "image"):
            position = max(position, block.content.find(f"![{image.content}]", position) + 1)
            line = (block.map or [0])[0] + block.content.count("\n", 0, position) + 1
            yield ImageUse(file, line, ImageAddress(str(image.attrs["src"])), image.content.strip())
