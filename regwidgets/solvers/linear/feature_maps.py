"""Regression on a feature map: a linear fit on the features φ(x) is a curve in x."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import Array, Labels, as_data, as_features, check_nonnegative, column_labels
from regwidgets.solvers.linear.lasso import lasso, lasso_path
from regwidgets.solvers.linear.path import Path
from regwidgets.solvers.linear.ridge import ridge, ridge_path
from regwidgets.solvers.numerics.scaling import scale_columns
from regwidgets.solvers.results import Fit, LinearFit
from regwidgets.text import count, number, subscript, suggestion

FeatureMap: TypeAlias = Callable[[Array], Any]

SOLVERS = {"ridge": ridge, "lasso": lasso}
PATHS: dict[str, Callable[..., Path]] = {"ridge": ridge_path, "lasso": lasso_path}
_ROW_TOLERANCE = 1e-6  # of a feature's size: room for a map that works in 32-bit floats
_EXAMPLE = "as in lambda x: [np.sin(x), np.cos(x)]"


def feature_fit(
    x: ArrayLike,
    y: ArrayLike,
    features: FeatureMap,
    lam: float = 0.0,
    penalty: str = "ridge",
    *,
    intercept: bool = True,
    standardize: bool = False,
) -> CurveFit:
    """Regression on a feature map φ: minimise (1/N)‖y − Φw − b‖² + λ‖w‖², or + λ‖w‖₁.

    Row i of the design matrix Φ is φ(xᵢ). The curve φ(x)ᵀw + b can have any shape in x, but it is
    linear in w, so this is ridge regression or the lasso on Φ.

    Parameters
    ----------
    x : array_like of shape (N,) or (N, d)
        The inputs.
    y : array_like of shape (N,)
        The target.
    features : callable
        The feature map φ. It gets all the rows at once (a vector, if x has one column), and returns
        a matrix with a column for each feature, a list of columns, or a dict of named columns.
        A row's features must not depend on the other rows.
    lam : float, default 0
        The weight λ of the penalty. At 0 the fit is least squares.
    penalty : {"ridge", "lasso"}, default "ridge"
        Whether the penalty is ‖w‖² or ‖w‖₁.
    intercept : bool, default True
        Whether to fit b, which is not penalised.
    standardize : bool, default False
        Whether the penalty sees each feature divided by its standard deviation.

    Returns
    -------
    CurveFit
        Its `coef` has an entry for each feature, and its `predict` takes x, not φ(x).

    Examples
    --------
    >>> import numpy as np
    >>> from regwidgets import solvers
    >>> x = np.linspace(0, 6, 20)
    >>> y = 1 + 2 * np.sin(x) - 3 * np.cos(x)
    >>> fit = solvers.feature_fit(x, y, lambda x: [np.sin(x), np.cos(x)])
    >>> round(fit.intercept, 6), fit.coef.round(6)
    (1.0, array([ 2., -3.]))

    References
    ----------
    Bishop (2006), Pattern Recognition and Machine Learning, section 3.1.
    """
    solver, lam = SOLVERS[as_penalty(penalty)], check_nonnegative(lam, "lam")
    X, y = as_data(x, y)

    Phi, names = expand(features, X)
    _require_row_by_row(features, X, Phi)
    fit = solver(Phi, y, lam, intercept=intercept, standardize=standardize)

    _, scaling = scale_columns(Phi, False, standardize)
    return CurveFit(
        coef=fit.coef,
        intercept=fit.intercept,
        gap=fit.gap,
        weights=fit.coef * scaling.scale,
        names=names,
        _curve=partial(_predict, fit, features, X.shape[1], column_labels(x)),
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CurveFit(Fit):
    """The curve ŷ = φ(x) @ coef + intercept, as `polynomial` and `feature_fit` return it.

    Attributes
    ----------
    coef : ndarray
        The coefficient of each feature, in the data's own units.
    intercept : float
        The constant term.
    weights : ndarray
        The coefficients as the penalty sees them: `coef` itself unless standardised.
    names : tuple of str
        The name of each feature.
    gap : float
        The relative residual of the optimality conditions, which is 0 for an exact fit.

    Examples
    --------
    >>> from regwidgets import solvers
    >>> fit = solvers.feature_fit([1, 4, 9], [3, 5, 7], lambda x: {"√x": x**0.5})
    >>> fit.names, fit.coef.round(6)
    (('√x',), array([2.]))
    """

    coef: Array
    weights: Array
    names: tuple[str, ...]
    _curve: Callable[[ArrayLike], Array]

    def predict(self, X: ArrayLike) -> Array:
        """The height of the curve at each row of X.

        Parameters
        ----------
        X : array_like of shape (M,) or (M, d)
            New inputs x, not their features. A data frame's columns are matched by label.

        Returns
        -------
        ndarray of shape (M,)
            The fitted values.

        Examples
        --------
        >>> from regwidgets import solvers
        >>> solvers.polynomial([0, 1, 2], [0, 1, 4], degree=2).predict([3, 4]).round(6)
        array([ 9., 16.])
        """
        return self._curve(X)

    def _shown(self) -> dict[str, object]:
        return {"coef": self.coef, "intercept": self.intercept}


def _predict(fit: LinearFit, features: FeatureMap, d: int, labels: Labels, x: ArrayLike) -> Array:
    return fit.predict(expand(features, as_features(x, d, "x", labels))[0])


def as_penalty(penalty: object) -> str:
    """Check that `penalty` is "ridge" or "lasso"."""
    if not (isinstance(penalty, str) and penalty in SOLVERS):
        raise ValueError(f"penalty cannot be {penalty!r}.{suggestion(penalty, SOLVERS)}")
    return penalty


def expand(features: FeatureMap, X: Array, *, finite: bool = True) -> tuple[Array, tuple[str, ...]]:
    """The matrix φ(X) and its columns' names. With `finite=False`, it may hold NaN and ∞."""
    if not callable(features):
        raise TypeError(f"features must be one function of x, {_EXAMPLE}, not {features!r:.60}.")
    with np.errstate(all="ignore"):
        result = features(X[:, 0].copy() if X.shape[1] == 1 else X.copy())
    design = _as_columns(result, len(X))
    names = [f"φ{subscript(j + 1)}" for j in range(design.shape[1])]
    if isinstance(result, Mapping):
        names = [str(name) for name in result]
    if finite and not np.isfinite(design).all():
        i, j = np.argwhere(~np.isfinite(design))[0]
        raise ValueError(
            f"The feature {names[j]} is {design[i, j]} at x = {', '.join(map(number, X[i]))}. "
            "Use features that are finite for every row."
        )
    return design, tuple(names)


def _as_columns(result: Any, n_rows: int) -> Array:
    """What a feature map returned, as a matrix with a column for each feature."""
    if isinstance(result, Mapping):
        result = list(result.values())
    if isinstance(result, list | tuple):
        # Nested lists could be rows or columns, so only arrays and constants count as columns.
        columns = [np.full(n_rows, part) if np.isscalar(part) else part for part in result]
        if not (
            all(getattr(column, "shape", None) == (n_rows,) for column in columns)
            and not all(map(np.isscalar, result))
        ):
            raise ValueError(
                f"features returned a list, so each entry must be an array with one value for "
                f"each row, {_EXAMPLE}."
            )
        result = np.column_stack(columns)
    design = np.asarray(result)
    if design.dtype.kind not in "biuf":
        raise TypeError(f"features must return real numbers, {_EXAMPLE}, not {result!r:.60}.")
    if design.ndim not in (1, 2) or len(design) != n_rows or design.shape[1:] == (0,):
        raise ValueError(
            f"features got {count(n_rows, 'row')} and returned the shape {design.shape}. "
            f"Return one row for each, or a list of columns, {_EXAMPLE}."
        )
    return np.array(design[:, None] if design.ndim == 1 else design, dtype=np.float64)


def _require_row_by_row(features: FeatureMap, X: Array, design: Array) -> None:
    """Refuse a map such as x − x.mean(), which would be a different map on new rows."""
    probes = X[:, 0].argmin(), X[:, 0].argmax()
    slack = _ROW_TOLERANCE * np.abs(design).max(axis=0)
    for i in probes:
        alone = expand(features, X[[i]], finite=False)[0]
        if alone.shape[1] != design.shape[1] or not np.all(np.abs(alone - design[i]) <= slack):
            raise ValueError(
                "The features of a row change with the other rows, so they could not be used to "
                "predict. Compute things like x.mean() once, outside the function."
            )
