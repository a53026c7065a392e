"""What a column of text really holds. Numbers and dates must never pass for categories."""

import datetime as dt
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from regwidgets.data.columns import Column, from_dates

_PLAIN_NUMBER = re.compile(r"[+-]?((0|[1-9][0-9]*)(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]+)?")
_DIGITS = r"[.,]?\d[\d.,'’_\s]*([eE][+−-]?\d+)?"
_MONEY = r"([A-Z]{0,2}[$¢£¥\u20a0-\u20bf]|[A-Z]{3}\s)"
# As spreadsheets and people write them: 3,5  1 200  $4.10  (12)  45%  <0.1  ="007"  12-
_DRESSED_NUMBER = re.compile(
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
_NO_VALUE = re.compile(r"\W*|#.*|n[./]?a[.n]?|n\.?d\.?|null|none|missing|unknown", re.IGNORECASE)
_SAMPLE = 2_000  # distinct values are plenty to tell a column's kind
_OR_CATEGORIES = "If the values are categories, give the column a categorical type."


def interpret(column: Column) -> Column:
    """Text that is plainly numbers or dates as those, other text as it is; raise if in doubt."""
    if column.kind != "text":
        return column
    distinct = [word for word in dict.fromkeys(column.values) if word]
    if all(map(_PLAIN_NUMBER.fullmatch, distinct)):
        return column.holding("number", np.array([word or "nan" for word in column.values], float))
    if dates := _iso_dates(distinct):
        return from_dates(column, [dates.get(word) for word in column.values])
    sample = [word for word in distinct[:_SAMPLE] if not _NO_VALUE.fullmatch(word)]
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
    return [w for w in words if _DRESSED_NUMBER.fullmatch(w) or units.get(w) in shared]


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
