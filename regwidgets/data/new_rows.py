"""New rows to predict, read in the way that a table's own rows were."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regwidgets.data.arguments import target_sheet
from regwidgets.data.codings import Coding, Indicators
from regwidgets.data.columns import Column, level_name
from regwidgets.data.intake import read_target, renamed
from regwidgets.data.limits import listed
from regwidgets.data.sheets import Sheet, read_sheet
from regwidgets.data.table import Table
from regwidgets.datasets import Dataset
from regwidgets.text import count


def read_like(table: Table, X: Any) -> NDArray[np.float64]:
    """`X` coded as `table.X` was, with NaN where a value is missing."""
    sheet = _sheet(table, X)
    columns, codings = _matched(table, sheet)
    return np.hstack([_coded(*pair) for pair in zip(columns, codings, strict=True)])


def read_targets_like(table: Table, X: Any, y: Any) -> NDArray[np.float64]:
    """The targets of the rows of `X`, in their order, coded as `table.y` was."""
    column = read_target(target_sheet(y, _sheet(table, X)), None)
    return _coded(column, table.target_coding or Coding("y", table.target_name))[:, 0]


def _sheet(table: Table, X: Any) -> Sheet:
    if isinstance(X, Dataset):
        return renamed(read_sheet(X.X, "X"), X.feature_names)
    sheet = read_sheet(X, "X")
    if not sheet.flat:
        return sheet
    if sheet.index is not None and any(
        isinstance(c.key, str) and c.key in sheet.index for c in table.codings
    ):
        return read_sheet([dict(X)], "X")  # a row such as df.iloc[0]
    is_one_row = len(table.codings) > 1 and sheet.n_rows > 1
    return read_sheet([list(X)], "X") if is_one_row else sheet


def _coded(column: Column, coding: Coding) -> NDArray[np.float64]:
    if column.missing.all():  # it then has no kind to check
        return np.full((len(column.values), len(coding.names)), np.nan)
    return coding.apply(column)


def _matched(table: Table, sheet: Sheet) -> tuple[list[Column], Sequence[Coding]]:
    """The columns of `sheet` that `table` was made from, each with its coding."""
    keys, width = [coding.key for coding in table.codings], len(sheet.keys)
    by_name = table.named and sheet.named and not (sheet.flat and len(keys) == 1)
    if by_name and tuple(sheet.keys) != table.offered:
        sheet = sheet.with_index_as_columns()
        return [sheet.column(j) for j in sheet.find(keys)], table.codings
    columns = [sheet.column(j) for j in range(width)]
    if width == table.n_columns and not sheet.named and _already_coded(table, columns):
        return columns, [Coding(name, name) for name in table.feature_names]
    if width == len(keys):
        return columns, table.codings
    if width == len(table.offered):
        return [columns[j] for j in table.positions], table.codings
    raise ValueError(
        f"X has {count(width, 'column')} but the fit has {table.n_columns}: "
        f"{listed(table.feature_names)}. Pass a row for each example, with those columns."
    )


def _already_coded(table: Table, columns: list[Column]) -> bool:
    """Plain numbers are laid out like `table.X`, unless they can only be a category's levels."""
    if any(column.kind != "number" for column in columns):
        return False
    if len(table.codings) != len(columns):
        return True
    return not any(
        isinstance(coding, Indicators)
        and {level_name(value) for value in column.values} <= set(coding.levels)
        and not set(column.values) <= {0, 1}
        for coding, column in zip(table.codings, columns, strict=True)
    )
