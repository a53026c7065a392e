"""The ways to pass data to a viewer: arrays, a frame and names, or a bundled data set."""

from collections.abc import Hashable, KeysView
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from regwidgets.data.limits import Limits
from regwidgets.data.sheets import Sheet, read_sheet
from regwidgets.datasets import Dataset
from regwidgets.text import count


class Arguments(NamedTuple):
    features: Sheet
    target: Sheet | None  # in the same order of rows
    whole: Sheet  # the table that they were taken from
    by_name: bool = False  # whether the features were asked for one by one


def read_arguments(X: Any, y: Any, data: Any, limits: Limits) -> Arguments:
    if data is None and (isinstance(X, Dataset) or (_is_name(y) and not _is_name(X))):
        X, data = None, X
    if X is None and data is None:
        raise ValueError("X is missing. Pass the features first, or a table as data=df.")
    if isinstance(data, Dataset):
        if not data.feature_names:
            raise ValueError(f"{data.call} is a picture, not a table. Pass it to LowRank.")
        y = data.target_name if y is None else y
        data = dict(zip(data.feature_names, data.X.T, strict=True)) | {data.target_name: data.y}
    if y is None and limits.target:
        raise ValueError(
            "y is missing. Pass the targets after X, or name their column, as in data=df, y='cost'."
        )
    if data is None:
        # Even naming the columns of a very wide array takes seconds, so go by its shape.
        is_array = isinstance(X, np.ndarray) or hasattr(X, "tocsc")
        if is_array and X.ndim == 2 and X.shape[1] > limits.max_columns:
            limits.check_columns(X.shape[1])
        features = read_sheet(X, "X", limits.max_rows)
        limits.check_size(features.n_rows)
        return Arguments(features, None if y is None else target_sheet(y, features), features)

    whole = read_sheet(data, "data", limits.max_rows)
    limits.check_size(whole.n_rows)
    searchable = whole.with_index_as_columns()
    if names := _names(y, searchable):
        taken = searchable.find(names)
        target: Sheet | None = _one_column(searchable.only(taken))
    else:
        taken, target = [], None if y is None else target_sheet(y, whole)
    if X is None:
        others = [j for j in range(len(whole.keys)) if j not in taken]
        return Arguments(whole.only(others), target, whole)
    if names := _names(X, searchable):
        return Arguments(searchable.only(searchable.find(names)), target, whole, by_name=True)
    features = read_sheet(X, "X", limits.max_rows).in_order_of(whole, "X", "data")
    return Arguments(features, target, whole)


def target_sheet(y: Any, features: Sheet) -> Sheet:
    if _is_name(y):
        return features.only(features.find([y]))
    sheet = read_sheet(y, "y")
    if sheet.n_rows == 1 < features.n_rows == len(sheet.keys) and not sheet.named:
        sheet = replace(read_sheet(np.ma.ravel(y), "y"), flat=False)  # written as a row
    return _one_column(sheet).in_order_of(features, "y", "X")


def _one_column(sheet: Sheet) -> Sheet:
    if len(sheet.keys) != 1:
        raise ValueError(f"y has {count(len(sheet.keys), 'column')}. Pass one target at a time.")
    return sheet


def _is_name(value: Any) -> bool:
    return isinstance(value, str | int | np.integer)


def _names(value: Any, sheet: Sheet) -> list[Hashable]:
    """The column labels that `value` lists; none if it holds data instead."""
    if _is_name(value) or (isinstance(value, float | tuple) and value in sheet.keys):
        return [value]
    is_vector = isinstance(value, range | KeysView) or len(getattr(value, "shape", ())) == 1
    if not (is_vector or isinstance(value, list | tuple)):
        return []
    items = value.tolist() if hasattr(value, "tolist") else list(value)
    if not all(isinstance(item, Hashable) for item in items):
        return []
    known = set(sheet.keys) & set(items)
    if len(items) != sheet.n_rows:
        is_text = all(isinstance(item, str) for item in items)
        return items if is_text or len(known) == len(items) else []
    # As many as there are rows: they are data, unless they are distinct and some are names.
    are_names = any(isinstance(item, str) for item in known) or len(known) == len(items)
    return items if are_names and len(set(items)) == len(items) else []
