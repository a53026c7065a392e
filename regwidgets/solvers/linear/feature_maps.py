"""A linear fit on features φ(x) is a curve in x."""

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
_EXAMPLE = "as in lambda x: [np.sin(x), np.cos(x)]"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class CurveFit(Fit):
    """ŷ = φ(x) @ coef + intercept, with `names` for the features.

    `weights` are the coefficients as the penalty sees them: `coef` itself unless standardised.
    """

    coef: Array
    weights: Array
    names: tuple[str, ...]
    _curve: Callable[[ArrayLike], Array]

    def predict(self, X: ArrayLike) -> Array:
        return self._curve(X)

    def _shown(self) -> dict[str, object]:
        return {"coef": self.coef, "intercept": self.intercept}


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
    """Minimise (1/N)‖y − φ(x)w − b‖² + λ‖w‖², or + λ‖w‖₁ with `penalty="lasso"`.

    φ is `features`. It gets all rows at once (a vector, if x has one column) and returns a matrix
    with a column for each feature, a list of columns, or a dict of named columns.
    """
    solver, lam = SOLVERS[as_penalty(penalty)], check_nonnegative(lam, "lam")
    X, y = as_data(x, y)
    design, names = expand(features, X)
    _require_row_by_row(features, X, design)
    fit: LinearFit = solver(design, y, lam, intercept=intercept, standardize=standardize)
    return CurveFit(
        coef=fit.coef,
        intercept=fit.intercept,
        gap=fit.gap,
        weights=fit.coef * scale_columns(design, False, standardize)[1].scale,
        names=names,
        _curve=partial(_on_features, fit, features, X.shape[1], column_labels(x)),
    )


def _on_features(
    fit: LinearFit, features: FeatureMap, d: int, labels: Labels, x: ArrayLike
) -> Array:
    return fit.predict(expand(features, as_features(x, d, "x", labels))[0])


def as_penalty(penalty: object) -> str:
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
    """A map such as x − x.mean() would quietly be another map when it came to predict."""
    probes = X[:, 0].argmin(), X[:, 0].argmax()
    for i in probes:
        alone = expand(features, X[[i]], finite=False)[0]
        slack = 1e-6 * np.abs(design).max(axis=0)
        if alone.shape[1] != design.shape[1] or not np.all(np.abs(alone - design[i]) <= slack):
            raise ValueError(
                "The features of a row change with the other rows, so they could not be used to "
                "predict. Compute things like x.mean() once, outside the function."
            )
