"""The columns of a whole table that are not features: row labels, free text, mostly empty ones."""

import re
from collections.abc import Callable, Mapping

import numpy as np
from numpy.typing import NDArray

from regwidgets.data.columns import Column
from regwidgets.data.limits import listed
from regwidgets.data.parsing import parse_text
from regwidgets.text import count

MOST_CATEGORIES = 50

# What pandas, Polars and R call the row labels that were saved with a table.
_SAVED_INDEX = re.compile(r"|unnamed: 0(\.\d+)?|row[._ ]?names?|\.\.\.1|__index_level_0__", re.I)
_IDENTIFIER = re.compile(r"(?i:(.*[\W_])?id)|.*[a-z](Id|ID)")
_COUNTER = re.compile(r"index|idx|level_0|row([._ ]?(n[or]|num|number))?|obs|n[or]\.?|#", re.I)


def screen(
    columns: Mapping[int, Column],
    why_not: Callable[[Column], str | None],
    rows: NDArray[np.bool_],
) -> tuple[dict[int, Column], list[str]]:
    """The columns to keep, parsed and under their positions, and notes on the rest.

    `why_not` gives the reason to leave a column out, and `rows` marks the rows worth saving.
    """
    reasons: dict[int, str | None] = {}
    parsed = dict(columns)
    for j, column in columns.items():
        try:
            if not _is_identifier(column.name):  # "007" is a fine label
                parsed[j] = parse_text(column)
        except ValueError:
            continue  # it is raised again below, unless the column goes for being empty
        reasons[j] = why_not(parsed[j])
    gaps = {j: column.missing[rows] for j, column in columns.items() if not reasons.get(j)}
    reasons |= dict.fromkeys(_too_sparse(gaps), "too many missing values")

    left_out: dict[str, list[str]] = {}
    for j, column in columns.items():
        if reason := reasons.get(j):
            if 0.5 < column.missing.mean() < 1:
                reason = "mostly empty"
            left_out.setdefault(reason, []).append(column.name or "the unnamed column")
    kept = {j: parse_text(column) for j, column in parsed.items() if not reasons.get(j)}
    return kept, [f"{listed(names)} left out ({reason})" for reason, names in left_out.items()]


def _too_sparse(gaps: Mapping[int, NDArray[np.bool_]]) -> list[int]:
    """The columns that must go, if at least half of the rows are to be complete.

    Columns are admitted from the fullest on. Rows that even the fullest lacks do not count.
    """
    order = sorted(gaps, key=lambda j: gaps[j].sum())
    if not order:
        return []
    complete = ~gaps[order[0]]
    needed, sparse = complete.sum() / 2, []
    for j in order:
        if (complete & ~gaps[j]).sum() < needed:
            sparse.append(j)
        else:
            complete &= ~gaps[j]
    return sparse


def missing_note(n_rows: int) -> str:
    return f"{count(n_rows, 'row')} with missing values left out" if n_rows else ""


def why_not_a_feature(column: Column) -> str | None:
    """The reason to leave out a column whose text has been parsed, if there is one."""
    values = column.values[~column.missing]
    if not len(values):
        return "empty"
    if column.kind == "other" and not any(isinstance(value, complex) for value in values):
        return "not numbers or text"
    if column.kind == "number" and is_row_counter(column):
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


def _is_identifier(name: str) -> bool:
    return bool(_SAVED_INDEX.fullmatch(name.strip()) or _IDENTIFIER.fullmatch(name.strip()))


def is_row_counter(column: Column) -> bool:
    """Whether a column of numbers only labels the rows, by its name and by its values."""
    name = column.name.strip()
    if not (_is_identifier(name) or _COUNTER.fullmatch(name)):
        return False
    values = np.sort(column.values[~column.missing])
    if not (len(values) and np.isfinite(values).all() and (values == values.round()).all()):
        return False
    steps = np.diff(values)
    if _SAVED_INDEX.fullmatch(name):
        return True
    return bool(
        (steps > 0).all() if _is_identifier(name) else values[0] <= 1 and (steps == 1).all()
    )
