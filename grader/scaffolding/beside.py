"""The files that a solution has beside its first: more for students to write, or to import."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Beside:
    first: str = ""  # what students must call the first, if there are others
    others: Mapping[str, str] = field(default_factory=dict)
    supplied: Mapping[str, str] = field(default_factory=dict)

    @property
    def files(self) -> dict[str, str]:
        return {**self.others, **self.supplied}

    @property
    def settings(self) -> dict[str, list[str]]:
        listed = [self.first, *self.others] if self.others else []
        return {k: v for k, v in {"submission": listed, "modules": [*self.supplied]}.items() if v}

    @property
    def guesses(self) -> list[str]:
        return [
            f"{name}: your solution imports it, so students get it. If they should write it, "
            "name it with another --from"
            for name in self.supplied
        ]

    def whole(self, source: str) -> str:
        """All that students write, to be read as if it were one file."""
        return "\n".join([source, *self.others.values()])


ALONE = Beside()


def imported_by(sources: Mapping[str, str], read: Callable[[str], str | None]) -> dict[str, str]:
    """What `read` finds of the files that these import, directly or not."""
    found, pending = dict(sources), list(sources.values())
    while pending:
        lines = re.findall(r"(?m)^[ \t]*(?:from +(\w+) +import\b|import +(.+))", pending.pop())
        names = (each.split()[:1] for line in lines for each in "".join(line).split(","))
        for name in (f"{word}.py" for words in names for word in words if word.isidentifier()):
            if name not in found and (text := read(name)) is not None:
                found[name] = text
                pending.append(text)
    return {name: text for name, text in found.items() if name not in sources}
