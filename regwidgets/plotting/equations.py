"""A fit written as a formula."""

from collections.abc import Iterable

from regwidgets.engine import glyphs
from regwidgets.text import number

_NAME_ROOM = 170  # pixels


def plus(value: float, digits: int = 3) -> str:
    """' + 2.5' or ' − 2.5', to follow another term."""
    return f" {'−' if value < 0 else '+'} {number(abs(value), digits)}"


def variable(name: str) -> str:
    """A feature's name as a factor. One such as "side = west" is bracketed, as indicators are."""
    short = glyphs.shorten(name, _NAME_ROOM)
    return f"[{short}]" if any(sign in name for sign in ("=", "<", ">", " + ", " - ")) else short


def linear_equation(
    intercept: float | None,
    terms: Iterable[tuple[float, str]],
    *,
    most: int = 4,
    has_more: bool = False,
) -> str:
    """'ŷ = −17.58 + 3.93 speed', from (coefficient, name) pairs. None is for no intercept.

    Past `most` terms, those in the middle are left out. `has_more` says that the caller has left
    some out already.
    """
    texts = [f"{plus(coefficient)} {variable(name)}" for coefficient, name in terms]
    if len(texts) > most:
        texts = [*texts[: most - 2], " + …", texts[-1]]
    if has_more:
        texts.append(" + …")
    if intercept is not None:
        return f"ŷ = {number(intercept, 4)}{''.join(texts)}"
    if not texts:
        return "ŷ = 0"
    first = texts[0].removeprefix(" + ").replace(" − ", "−", 1)
    return f"ŷ = {first}{''.join(texts[1:])}"
