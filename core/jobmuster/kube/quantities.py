"""Resource quantities such as `500m` and `1.5Gi`, as exact numbers."""

import math
import re
from fractions import Fraction

_DECIMAL = {
    suffix: Fraction(1000) ** power
    for power, suffix in enumerate(("n", "u", "m", "", "k", "M", "G", "T", "P", "E"), start=-3)
}
_BINARY = {f"{letter}i": Fraction(1024) ** power for power, letter in enumerate("KMGTPE", start=1)}
_UNITS = _DECIMAL | _BINARY
_QUANTITY = re.compile(
    r"([+-]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+))(?:[eE]([+-]?[0-9]+)|([KMGTPE]i|[numkMGTPE]|))"
)
# Without these, `1e999999999` would take minutes and gigabytes to represent.
_MAX_LENGTH = _MAX_EXPONENT = 100


def parse_quantity(quantity: str | int | float) -> Fraction:
    """The value, rounded away from zero to a billionth as the API server rounds it."""
    text = str(quantity).strip()
    match = _QUANTITY.fullmatch(text) if len(text) <= _MAX_LENGTH else None
    if match is None:
        raise ValueError(f"{text[:_MAX_LENGTH]!r} is not a quantity such as 2, 500m or 1.5Gi")
    number, exponent, suffix = match.groups()
    if exponent is None:
        return _round(Fraction(number) * _UNITS[suffix])
    if abs(int(exponent)) > _MAX_EXPONENT:
        raise ValueError(f"the exponent of quantity {text!r} is beyond {_MAX_EXPONENT}")
    return _round(Fraction(number) * Fraction(10) ** int(exponent))


def format_quantity(value: Fraction, *, binary: bool | None = None) -> str:
    """A whole number with the largest suffix that allows one, which the server stores unchanged.

    Suffixes are powers of 1024 if `binary`, of 1000 if not, and by default whichever is shorter.
    """
    value = _round(value)
    if value == 0:
        return "0"
    in_decimal, in_binary = _spell(value, _DECIMAL), _spell(value, _BINARY)
    if binary is None:
        binary = len(in_binary) < len(in_decimal)
    return in_binary if binary and in_binary else in_decimal


def _spell(value: Fraction, units: dict[str, Fraction]) -> str:
    whole = (f"{value / u}{suffix}" for suffix, u in reversed(units.items()) if value % u == 0)
    return next(whole, "")


def _round(value: Fraction) -> Fraction:
    if 10**9 % value.denominator == 0:
        return value
    billionths = math.ceil(abs(value) * 10**9)
    return Fraction(billionths if value > 0 else -billionths, 10**9)
