"""Which of a whole table's columns are not features. Columns asked for by name skip this."""

import re

import numpy as np

from regwidgets.data.columns import Column

MOST_CATEGORIES = 50

# What pandas, Polars and R call the row labels that were saved with a table.
_SAVED_INDEX = re.compile(r"|unnamed: 0(\.\d+)?|row[._ ]?names?|\.\.\.1|__index_level_0__", re.I)
_IDENTIFIER = re.compile(r"(?i:(.*[\W_])?id)|.*[a-z](Id|ID)")
_COUNTER = re.compile(r"index|idx|level_0|row([._ ]?(n[or]|num|number))?|obs|n[or]\.?|#", re.I)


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


def is_identifier(name: str) -> bool:
    return bool(_SAVED_INDEX.fullmatch(name.strip()) or _IDENTIFIER.fullmatch(name.strip()))


def _counts_rows(column: Column) -> bool:
    name = column.name.strip()
    if not (is_identifier(name) or _COUNTER.fullmatch(name)):
        return False
    values = np.sort(column.values[~column.missing])
    if not (np.isfinite(values).all() and (values == values.round()).all()):
        return False
    steps = np.diff(values)
    if _SAVED_INDEX.fullmatch(name):
        return True
    return bool((steps > 0).all() if is_identifier(name) else (steps == 1).all())
