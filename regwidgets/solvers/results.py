"""The results that solvers return: frozen, and in the data's own units."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import Array, Labels, as_features, as_target, require_same_order


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Frozen:
    """A result whose arrays cannot be written to. Hand it arrays that nobody else holds."""

    def __post_init__(self) -> None:
        for value in vars(self).values():
            if isinstance(value, np.ndarray):
                read_only(value)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Fit(Frozen, ABC):
    """A fitted function. `gap` is its proof: the relative optimality residual, 0 when exact."""

    intercept: float
    gap: float

    @abstractmethod
    def predict(self, X: ArrayLike) -> Array:
        """The fitted value for each row of X. A data frame's columns are matched by label."""

    def mse(self, X: ArrayLike, y: ArrayLike) -> float:
        """The mean squared error on these rows."""
        predicted = self.predict(X)
        residuals = as_target(y, len(predicted)) - predicted
        require_same_order(X, y)
        return float(np.mean(residuals**2))

    def _shown(self) -> dict[str, object]:
        """What the repr lists. It leaves out `gap`, whose digits differ between machines."""
        return {"intercept": self.intercept}

    def __repr__(self) -> str:
        return describe(self, **self._shown())


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LinearFit(Fit):
    """ŷ = X @ coef + intercept."""

    coef: Array
    # One point of the fitted plane, amid the data. Predicting from there rather than from the
    # origin keeps every digit when a column has a large offset.
    x_center: Array
    y_center: float
    _labels: Labels = ()  # of the training columns, if they came in a data frame

    def predict(self, X: ArrayLike) -> Array:
        new = as_features(X, len(self.coef), labels=self._labels)
        return (new - self.x_center) @ self.coef + self.y_center

    def _shown(self) -> dict[str, object]:
        return {"coef": self.coef, "intercept": self.intercept}


def read_only(array: Array) -> Array:
    array.flags.writeable = False
    return array


def describe(result: object, **fields: object) -> str:
    """'Name(field=value, …)' with six digits and long vectors cut short."""
    listed = ", ".join(f"{name}={_brief(value)}" for name, value in fields.items())
    return f"{type(result).__name__}({listed})"


def _brief(value: object) -> str:
    if isinstance(value, float):
        return f"{value + 0.0:.6g}"
    if isinstance(value, np.ndarray):
        if len(value) > 12:
            return f"[{', '.join(map(_brief, value[:4].tolist()))}, … {len(value):,} in all]"
        return f"[{', '.join(map(_brief, value.tolist()))}]"
    return repr(value)
