"""Failures that are explained to a person in one sentence, without a traceback."""


class InputError(Exception):
    """What was asked cannot be done as asked: no such file, exercise or assignment."""


class NotFoundError(InputError):
    """What was named does not exist, or not for whoever asks."""


class ExerciseError(Exception):
    """The exercise's author made a mistake. The message names their file, and line if known."""


class ServiceError(Exception):
    """The database or the broker cannot be used. The message holds no password."""


class BusyError(ServiceError):
    """Others kept the database occupied. Nothing was written, and trying again may succeed."""


class OutOfTurnError(InputError):
    """The regrade's state does not allow this."""
