"""The results that solvers return: frozen, and in the data's own units."""

from __future__ import annotations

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
    """A fitted function. Every solver's fit is one.

    Attributes
    ----------
    intercept : float
        The constant term b.
    gap : float
        By how much the fit violates the optimality conditions, relative to the size of the data.
        It is 0 at the exact minimum.

    Examples
    --------
    >>> from regwidgets import solvers
    >>> fit = solvers.ridge([0, 1, 2], [1, 3, 4], lam=0.1)
    >>> isinstance(fit, solvers.Fit), fit.gap < 1e-12
    (True, True)
    """

    intercept: float
    gap: float

    @abstractmethod
    def predict(self, X: ArrayLike) -> Array:
        """The fitted value for each row of X.

        Parameters
        ----------
        X : array_like of shape (n, d)
            The rows to predict. A data frame's columns are matched by label. A vector is a list
            of values if the fit has one feature, and otherwise one row.

        Returns
        -------
        ndarray of shape (n,)

        Examples
        --------
        >>> from regwidgets import solvers
        >>> solvers.least_squares([0, 1, 2], [1, 3, 5]).predict([3, 10]).round(3)
        array([ 7., 21.])
        """

    def mse(self, X: ArrayLike, y: ArrayLike) -> float:
        """The mean squared error on these rows.

        Parameters
        ----------
        X : array_like of shape (n, d)
            The rows to predict.
        y : array_like of shape (n,)
            Their true targets.

        Returns
        -------
        float

        Examples
        --------
        >>> from regwidgets import solvers
        >>> round(solvers.least_squares([0, 1, 2], [1, 3, 5]).mse([0, 1], [2, 6]), 3)
        5.0
        """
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
    """A fitted line or plane, ŷ = X @ coef + intercept.

    Attributes
    ----------
    coef : ndarray of shape (d,)
        The weights w, in the data's own units.
    intercept : float
        The constant term b.
    gap : float
        The relative violation of the optimality conditions: 0 at the exact minimum.
    x_center : ndarray of shape (d,)
        The columns' means, or zeros if there is no intercept.
    y_center : float
        The fitted value at `x_center`. Predicting from there, and not from the origin, keeps every
        digit when a column has a large offset.

    Examples
    --------
    >>> from regwidgets import solvers
    >>> fit = solvers.ridge([-1, 1], [1, 5], lam=1)
    >>> fit.coef.round(3), round(fit.intercept, 3)
    (array([1.]), 3.0)
    """

    coef: Array
    x_center: Array
    y_center: float
    _labels: Labels = ()  # of the training columns, if they came in a data frame

    def predict(self, X: ArrayLike) -> Array:
        new = as_features(X, len(self.coef), labels=self._labels)
        return (new - self.x_center) @ self.coef + self.y_center

    def _shown(self) -> dict[str, object]:
        return {"coef": self.coef, "intercept": self.intercept}


def read_only(array: Array) -> Array:
    """The same array, locked against writing."""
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
