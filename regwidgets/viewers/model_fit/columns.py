"""A `ColumnTransformer` picks from the user's columns, but the model gets a coded array."""

from typing import Any

import numpy as np

from regwidgets.data import Table
from regwidgets.data.limits import listed
from regwidgets.text import suggestion


def first_column_transformer(model: Any) -> Any:
    """The `ColumnTransformer` that gets the model's input; None if there is none."""
    if model is None or hasattr(model, "transformers"):
        return model
    if hasattr(model, "steps"):
        return first_column_transformer(model.steps[0][1])
    return first_column_transformer(getattr(model, "regressor", getattr(model, "estimator", None)))


def positions(columns: Any, table: Table) -> Any:
    """A transformer's `columns` as places in `table.X`."""
    if isinstance(columns, str):
        return _position(columns, table)
    if np.iterable(columns) and all(isinstance(name, str) for name in columns):
        return [_position(name, table) for name in columns]
    have_moved = not len(table.offered) == len(table.codings) == table.n_columns
    if have_moved and not callable(columns):
        raise ValueError(
            f"The ColumnTransformer picks {columns!r} by position, but the table's columns have "
            f"become {listed(table.feature_names)}. Pick among those by name."
        )
    return columns


def _position(name: str, table: Table) -> int:
    names = table.feature_names
    if name in names:
        return names.index(name)
    for coding in table.codings:
        if coding.key == name and len(coding.names) == 1:
            return names.index(coding.names[0])
        if coding.key == name:
            raise ValueError(
                f"The ColumnTransformer picks {name!r}, which is already coded as "
                f"{listed(coding.names)}. Drop its encoder, and set remainder='passthrough'."
            )
    raise ValueError(
        f"The ColumnTransformer picks {name!r}, which is not a feature.{suggestion(name, names)}"
    )
