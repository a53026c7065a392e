"""New rows to predict, read in the way that a table's own rows were."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regwidgets.data.codings import Coding, Indicators
from regwidgets.data.columns import Column, level_name
from regwidgets.data.frames import RawTable, read_frame
from regwidgets.data.intake import non_data_rows, parse_target, renamed, target_frame
from regwidgets.data.limits import listed
from regwidgets.data.table import Table
from regwidgets.datasets import Dataset
from regwidgets.text import count


def read_like(table: Table, X: Any) -> NDArray[np.float64]:
    """`X` coded as `table.X` was, with NaN where a value is missing.

    A category that stood only in rows that the fit left out counts as missing.
    """
    frame = _frame(table, X)
    columns, codings = _matched(table, frame)
    return np.hstack([_coded(*pair) for pair in zip(columns, codings, strict=True)])


def read_targets_like(table: Table, X: Any, y: Any) -> NDArray[np.float64]:
    """The targets of the rows of `X`, in their order, coded as `table.y` was.

    A row of totals gets NaN, so that it counts no more in an error than it did in the fit.
    """
    frame = _frame(table, X)
    coding = table.target_coding or Coding("y", table.target_name)
    column = target_frame(y, frame).column(0)
    targets = _coded(parse_target(column.without(coding.unfitted)), coding)[:, 0]
    if frame.is_plain or isinstance(X, Dataset) or not frame.n_rows:
        return targets
    return np.where(non_data_rows(frame, [column], strict=False).summaries, np.nan, targets)


def _frame(table: Table, X: Any) -> RawTable:
    if isinstance(X, Dataset):
        return renamed(read_frame(X.X, "X"), X.feature_names)
    frame = read_frame(X, "X")
    if not frame.flat:
        return frame
    if frame.index is not None and any(
        isinstance(c.key, str) and c.key in frame.index for c in table.codings
    ):
        return read_frame([dict(X)], "X")  # a row such as df.iloc[0]
    is_one_row = len(table.codings) > 1 and frame.n_rows > 1
    return read_frame([list(X)], "X") if is_one_row else frame


def _coded(column: Column, coding: Coding) -> NDArray[np.float64]:
    column = column.without(coding.unfitted)
    if column.missing.all():  # it then has no kind to check
        return np.full((len(column.values), len(coding.names)), np.nan)
    return coding.apply(column)


def _matched(table: Table, frame: RawTable) -> tuple[list[Column], Sequence[Coding]]:
    """The columns of `frame` that `table` was made from, each with its coding."""
    keys, width = [coding.key for coding in table.codings], len(frame.keys)
    by_name = table.named and frame.named and not (frame.flat and len(keys) == 1)
    if by_name and tuple(frame.keys) != table.offered:
        frame = frame.with_index_as_columns()
        return [frame.column(j) for j in frame.find(keys)], table.codings
    columns = frame.columns()
    if width == table.n_columns and not frame.named and _already_coded(table, columns):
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
