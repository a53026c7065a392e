"""What in a whole table is not data: row labels, empty columns, a row of totals."""

import re
from collections.abc import Callable, Iterable

import numpy as np

from regwidgets.data.columns import Column
from regwidgets.data.limits import listed
from regwidgets.data.sheets import Sheet
from regwidgets.data.words import interpret
from regwidgets.text import count

MOST_CATEGORIES = 50

# What pandas, Polars and R call the row labels that were saved with a table.
_SAVED_INDEX = re.compile(r"|unnamed: 0(\.\d+)?|row[._ ]?names?|\.\.\.1|__index_level_0__", re.I)
_IDENTIFIER = re.compile(r"(?i:(.*[\W_])?id)|.*[a-z](Id|ID)")
_COUNTER = re.compile(r"index|idx|level_0|row([._ ]?(n[or]|num|number))?|obs|n[or]\.?|#", re.I)
_SUMMARY = re.compile(r"(grand |sub)?totals?|sum|all|overall|mean|average", re.I)


def screened(
    columns: Iterable[Column], why_not: Callable[[Column], str | None]
) -> tuple[dict[int, Column], list[str]]:
    """The columns that give no reason to leave them out, by position, and notes on the rest."""
    kept: dict[int, Column] = {}
    left_out: dict[str, list[str]] = {}
    for position, column in enumerate(columns):
        read = column if _is_identifier(column.name) else interpret(column)  # "007" is a fine label
        if reason := why_not(read):
            left_out.setdefault(reason, []).append(column.name or "the unnamed column")
        else:
            kept[position] = interpret(read)
    return kept, [f"{listed(names)} left out ({reason})" for reason, names in left_out.items()]


def missing_note(n_rows: int) -> str:
    return f"{count(n_rows, 'row')} with missing values left out" if n_rows else ""


def why_not_a_feature(column: Column) -> str | None:
    """The reason to leave out a column whose text has been interpreted, if there is one."""
    values = column.values[~column.missing]
    if not len(values):
        return "empty"
    if column.kind == "other" and not any(isinstance(value, complex) for value in values):
        return "not numbers or text"
    if column.kind == "number" and _counts_rows(column):
        return "row labels"
    if column.kind not in ("text", "category"):
        return None
    levels = len(set(values))
    if levels == 1:
        return "one category"
    if levels == len(values):
        return "row labels"
    if column.kind == "text" and levels > min(MOST_CATEGORIES, max(10, len(values) / 2)):
        return "too many categories"
    return None


def ends_in_summary(whole: Sheet, target: Column) -> bool:
    """Whether the last row is a spreadsheet's total or mean, by its label and by its target."""
    above = target.values[:-1][~target.missing[:-1]]
    if target.kind != "number" or len(above) < 2 or not np.isfinite(above).all():
        return False
    if not np.isclose([above.sum(), above.mean()], target.values[-1], rtol=0.01, atol=0).any():
        return False
    return any(isinstance(x, str) and _SUMMARY.fullmatch(x.strip(" :")) for x in whole.last_row())


def _is_identifier(name: str) -> bool:
    return bool(_SAVED_INDEX.fullmatch(name.strip()) or _IDENTIFIER.fullmatch(name.strip()))


def _counts_rows(column: Column) -> bool:
    name = column.name.strip()
    if not (_is_identifier(name) or _COUNTER.fullmatch(name)):
        return False
    values = np.sort(column.values[~column.missing])
    if not (np.isfinite(values).all() and (values == values.round()).all()):
        return False
    steps = np.diff(values)
    if _SAVED_INDEX.fullmatch(name):
        return True
    return bool(
        (steps > 0).all() if _is_identifier(name) else values[0] <= 1 and (steps == 1).all()
    )
