"""Type inference for columns of text: numbers, dates or categories.

Numbers and dates must never pass for categories, nor two spellings of one category for two.
"""

import datetime as dt
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

import numpy as np

from regwidgets.data.columns import Column, from_dates
from regwidgets.data.limits import listed

_PLAIN_NUMBER = re.compile(r"[+-]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
_DIGITS = r"[.,]?\d[\d.,'’_\s]*([eE][+−-]?\d+)?"
_MONEY = r"([A-Z]{0,2}[$¢£¥\u20a0-\u20bf]|[A-Z]{3}\s)"
# As spreadsheets and people write them: 3,5  1 200  $4.10  (12)  45%  <0.1  ="007"  12-
_FORMATTED_NUMBER = re.compile(
    rf"""[\s(<>≤≥~≈='"+−–-]*{_MONEY}?[\s(+−–-]*{_DIGITS}({_MONEY}|[%‰*)"\s-])*"""
)
_WITH_UNIT = re.compile(rf"[+−-]?{_DIGITS}(?P<unit>[^\d\s.,+-][^\d]{{0,11}}[23]?)")
# Labels that begin with a number: 3.NL  4th  and, if all have one digit and a whole word, 0blanks
_NUMBERED = re.compile(r"\d+(\.[^\W\d].*|st|nd|rd|th)")
_COUNTED = re.compile(r"\d[^\W\d]{5,}")
_ISO_DATE = re.compile(r"\d{4}-\d\d|\d{4}([-/])\d\d\1\d\d([T ]\d\d:\d\d.*)?")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_OTHER_DATE = re.compile(
    r"([a-z]{3,9},? )?("
    r"\d{1,4}([-/.]) ?\d{1,2}\3 ?\d{1,4}|\d{1,2}/\d{4}|\d{4}/\d{1,2}|\d{4}-?\s?Q[1-4]|\d{4}年.+"
    rf"|\d{{1,2}}(st|nd|rd|th|\.)?[-/ ]?{_MONTH}([-/, ]*\d{{2,4}})?"
    rf"|{_MONTH}[-/ ]\d{{1,4}}(st|nd|rd|th)?(,? \d{{2,4}})?"
    rf"|\d{{1,3}}:\d\d(:\d\d)?(\.\d+)?( ?[ap]m)?"
    r")([T, ]+\d{1,2}:\d\d.*)?",
    re.IGNORECASE,
)
NO_VALUE = re.compile(r"\W*|#.*|n[./]?a[.n]?|n\.?d\.?|null|none|missing|unknown", re.IGNORECASE)
# Of those, the ones that are rarely a category's name, as "none" and "unknown" often are.
_PLACEHOLDER = re.compile(r"[-–—−?._*/ ]+|#N/A|#[A-Z/0]+[!?]|<NA>|NA|NaT|(?i:n[./]a\.?|nan|null)")
# Marks that do not tell two names apart. Those in "A+", "A-", "<5" and "1.5" do.
_PUNCTUATION = re.compile(r"""^[.'"]+(?!\d)|[.,;:!?'"]+$|\s|(?<=[^\W\d])[-_.'’]+(?=[^\W\d])""")
_ACCENTS_AND_INVISIBLES = re.compile(r"[\u0300-\u036f\xad\u200b-\u200f\u2060\ufeff]")
_STARTS_AS_NUMBER = re.compile(r"\W*\d")
_SAMPLE = 2_000  # distinct values are plenty to tell a column's kind
_OR_CATEGORIES = "If the values are categories, give the column a categorical type."


def parse_text(column: Column) -> Column:
    """Text that is plainly numbers or dates as those, other text as it is; raise if in doubt."""
    if column.kind != "text":
        return column
    distinct = [word for word in dict.fromkeys(column.values) if word]
    if all(map(_PLAIN_NUMBER.fullmatch, distinct)):
        return column.holding("number", np.array([word or "nan" for word in column.values], float))
    if dates := _iso_dates(distinct):
        return from_dates(column, [dates.get(word) for word in column.values])
    sample = [word for word in distinct[:_SAMPLE] if not NO_VALUE.fullmatch(word)]
    if _mostly(like_dates := [word for word in sample if _is_date(word)], sample):
        odd = next((word for word in distinct if not _iso_dates([word])), like_dates[0])
        raise ValueError(
            f"Column {column.name!r} holds dates or times as text, and {odd!r} cannot be read "
            "safely. Convert the column, as with pandas.to_datetime and a format, or leave it out. "
            + _OR_CATEGORIES
        )
    if _mostly(_like_numbers(sample), sample):
        odd = next(word for word in distinct if not _PLAIN_NUMBER.fullmatch(word))
        raise ValueError(
            f"Column {column.name!r} holds numbers as text, and {odd!r} is not a plain number. "
            "Read the file again with its decimal mark and its word for a missing value, convert "
            f"the column, or leave it out. {_OR_CATEGORIES}"
        )
    return column


def numbers_among_text(column: Column) -> Column | None:
    """A column that is mostly plain numbers, with anything else missing; None for other columns."""
    if column.kind != "text":
        return column if column.kind == "number" else None
    sample = [word for word in column.values[:_SAMPLE] if word]
    if not _mostly(list(filter(_PLAIN_NUMBER.fullmatch, sample)), sample):
        return None
    words = [word if _PLAIN_NUMBER.fullmatch(word) else "nan" for word in column.values]
    return column.holding("number", np.array(words, float))


def is_label(word: str) -> bool:
    """Whether a word can name a row. "1,200", "$4" and "n/a" cannot."""
    return not (NO_VALUE.fullmatch(word) or _STARTS_AS_NUMBER.match(word))


def reads_as(word: str, kind: str) -> bool:
    """Whether a word can stand in a column of text that was parsed as numbers or as dates."""
    return bool(_PLAIN_NUMBER.fullmatch(word) if kind == "number" else _iso_dates([word]))


def check_categories(name: str, levels: Sequence[str]) -> None:
    """Refuse levels that look like one another, or like a mark for a missing value."""
    has_signs = "+" in levels  # then "-" is its opposite
    marks = [word for word in levels if _PLACEHOLDER.fullmatch(word)]
    if marks := [word for word in marks if not (has_signs and word in "-–−")]:
        raise ValueError(
            f"Column {name!r} holds {listed(list(map(repr, marks)))}, which may stand for a "
            "missing value. If so, replace it by None, or read the file again with that word for "
            "a missing value. If it is a category, give the column a categorical type."
        )
    spellings: dict[str, list[str]] = {}
    for word in levels:
        letters = unicodedata.normalize("NFKD", word.casefold())
        bare = _ACCENTS_AND_INVISIBLES.sub("", letters)
        spellings.setdefault(_PUNCTUATION.sub("", bare), []).append(repr(word))
    if alike := [" and ".join(words) for words in spellings.values() if len(words) > 1]:
        raise ValueError(
            f"Column {name!r} holds values that look alike: {listed(alike)}. If they mean the "
            "same, spell them alike. If they differ, give the column a categorical type."
        )


def _mostly(some: Sequence[str], distinct: Sequence[str]) -> bool:
    return bool(some) and 2 * len(some) >= len(distinct)


def _is_date(word: str) -> bool:
    return bool(_OTHER_DATE.fullmatch(word) or _iso_dates([word]))


def _like_numbers(words: Sequence[str]) -> list[str]:
    """A unit counts only if values share it: "12 kg" and "9 kg" do, "1a" and "2b" do not."""
    if all(map(_COUNTED.fullmatch, words)):
        return []
    units = {
        word: found["unit"]
        for word in words
        if (found := _WITH_UNIT.fullmatch(word)) and not _NUMBERED.fullmatch(word)
    }
    shared = {
        unit
        for unit, uses in Counter(units.values()).items()
        if uses > (len(words) / 2 if " " in unit else 1)  # "12 Elm St" is no measurement
    }
    return [w for w in words if _FORMATTED_NUMBER.fullmatch(w) or units.get(w) in shared]


def _iso_dates(words: Sequence[str]) -> dict[str, dt.datetime]:
    """Every word's date if all are written year first, which has only one reading."""
    if not all(map(_ISO_DATE.fullmatch, words)):
        return {}
    try:
        return {
            word: dt.datetime.fromisoformat(word.replace("/", "-") + "-01" * (len(word) == 7))
            for word in words
        }
    except ValueError:
        return {}
