"""Dates, times, `Decimal` and `Fraction`, as the tagged lists that `values` writes them as.

Only these very types count. A subclass, or a time zone that is no fixed offset, may hold code.
"""

from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from fractions import Fraction
from typing import Any

TYPES = (date, datetime, time, timedelta, Decimal, Fraction)
# Reducing a fraction takes quadratic time, and so may comparing a decimal.
_MAX_DIGITS = 10_000


def write(value: Any) -> list[Any] | None:
    """None for a value of another type, and for one that `read` would refuse."""
    kind = type(value)
    if kind is timedelta:
        return ["timedelta", value.days, value.seconds, value.microseconds]
    if kind is date or (kind in (datetime, time) and type(value.tzinfo) in (type(None), timezone)):
        return [kind.__name__, value.isoformat()]
    if kind is Decimal and _is_moderate(value):
        return ["Decimal", str(value)]
    if (
        kind is Fraction
        and len(text := "{:x}/{:x}".format(*value.as_integer_ratio())) < _MAX_DIGITS
    ):
        return ["Fraction", text]
    return None


def read(node: list[Any]) -> Any:
    """Raises `ValueError` or `ArithmeticError` for what `write` cannot have written."""
    match node:
        case ["timedelta", int(days), int(seconds), int(microseconds)]:
            return timedelta(days, seconds, microseconds)
        case ["date", str(text)]:
            return date.fromisoformat(text)
        case ["datetime", str(text)]:
            return datetime.fromisoformat(text)
        case ["time", str(text)]:
            return time.fromisoformat(text)
        case ["Decimal", str(text)] if _is_moderate(number := Decimal(text)):
            return number
        case ["Fraction", str(text)] if len(text) < _MAX_DIGITS:
            numerator, denominator = text.split("/")
            return Fraction(int(numerator, 16), int(denominator, 16))
    raise ValueError("an unknown tag")


def _is_moderate(number: Decimal) -> bool:
    """A signalling NaN raises an error when it is compared."""
    is_short = len(str(number)) < _MAX_DIGITS and abs(number.adjusted()) < _MAX_DIGITS
    return is_short and not number.is_snan()
