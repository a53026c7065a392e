"""A solver's fit that also understands the user's tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regwidgets.data import Table, read_like, read_targets_like
from regwidgets.text import count, number

_MOST_LISTED = 30


class TableFit:
    """Has every attribute of `solver_fit`, predicts from tables, and prints named coefficients."""

    def __init__(self, solver_fit: Any, table: Table, coef_names: Sequence[str]) -> None:
        self.solver_fit, self._table, self._coef_names = solver_fit, table, tuple(coef_names)

    def predict(self, X: Any) -> NDArray[np.float64]:
        """The fitted value for each row, or NaN for a row with a missing value.

        Named columns are matched by name. Plain numbers must be laid out like the viewer's `X`.
        """
        features = read_like(self._table, X)
        complete = ~np.isnan(features).any(axis=1)
        predicted = np.full(len(features), np.nan)
        if complete.any():
            predicted[complete] = self.solver_fit.predict(features[complete])
        return predicted

    def mse(self, X: Any, y: Any) -> float:
        """The mean squared error on those of these rows that have no missing value."""
        squares = np.square(read_targets_like(self._table, X, y) - self.predict(X))
        if np.isnan(squares).all():
            raise ValueError("No row is without a missing value, so there is no error to average.")
        return float(np.nanmean(squares))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "solver_fit":  # copy and pickle ask an empty object
            raise AttributeError(name)
        return getattr(self.solver_fit, name)

    def __dir__(self) -> list[str]:
        return sorted({*super().__dir__(), *dir(self.solver_fit)})

    def __repr__(self) -> str:
        coef = getattr(self.solver_fit, "coef", None)
        if coef is None or len(coef) != len(self._coef_names):
            return repr(self.solver_fit)
        largest = np.sort(np.argsort(-np.abs(coef), kind="stable")[:_MOST_LISTED])
        names = ["intercept", *(_bracketed(self._coef_names[j]) for j in largest)]
        values = [number(value, 6) for value in (self.intercept, *coef[largest])]
        left, right = max(map(len, names)), max(map(len, values))
        lines = [f"{name:<{left}}  {v:>{right}}" for name, v in zip(names, values, strict=True)]
        if rest := len(coef) - len(largest):
            lines.append(f"and {count(rest, 'coefficient')} no larger than these")
        return "\n".join([f"Fit of {self._table.target_name}, per unit of each feature", *lines])


def _bracketed(name: str) -> str:
    """An indicator's name as equations write it, so that its line does not read as one."""
    return f"[{name}]" if " = " in name else name
