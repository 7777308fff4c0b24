"""The ways in which one case can fail."""

from enum import Enum, auto


class Fault(Enum):
    ANSWER = auto()  # a wrong value, or an exception
    STOPPED = auto()
    OUTPUT = auto()  # not what should have been printed
    PRINTED = auto()  # these three only where the exercise forbids them
    CHANGED = auto()
    FORBIDDEN = auto()
    ARGUMENTS = auto()  # not changed as they should have been
    FILE = auto()
    EXIT = auto()
    WORK = auto()  # more steps than the exercise allows

    @property
    def breaks_a_rule(self) -> bool:
        """The result is right, and only the way to it is not."""
        return self in (Fault.PRINTED, Fault.CHANGED, Fault.FORBIDDEN, Fault.WORK)
