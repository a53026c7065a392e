"""Numbers and names as people read them, for every layer's messages and labels."""

import math
from collections.abc import Iterable
from difflib import get_close_matches

_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SUPERSCRIPTS = str.maketrans("0123456789-", "⁰¹²³⁴⁵⁶⁷⁸⁹⁻")


def number(value: float, digits: int = 3) -> str:
    """`value` to `digits` significant digits, or to the unit below a million: 0.0123, 4512, 2e9."""
    if math.isinf(value):
        return "∞" if value > 0 else "−∞"
    text = f"{value + 0.0:.{digits}g}"
    if "e" in text:
        mantissa, exponent = text.split("e")
        text = f"{value:.0f}" if 0 <= int(exponent) < 6 else f"{mantissa}e{int(exponent)}"
    return text.replace("-", "−")


def count(n: int, noun: str) -> str:
    """'1 row' or '2,000 rows'."""
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def subscript(n: int) -> str:
    return str(n).translate(_SUBSCRIPTS)


def superscript(n: int) -> str:
    return str(n).translate(_SUPERSCRIPTS)


def suggestion(wrong: object, names: Iterable[object]) -> str:
    """The sentence that ends an error about a name: the nearest name, or else the choices."""
    known = list(names)
    by_spelling = {str(name).casefold(): name for name in known}
    if nearest := get_close_matches(str(wrong).casefold(), by_spelling, n=1):
        return f" Did you mean {by_spelling[nearest[0]]!r}?"
    if not known:
        return ""
    listed = ", ".join(map(repr, known[:20]))
    return f" Choose from {listed}{', …' if len(known) > 20 else '.'}"
