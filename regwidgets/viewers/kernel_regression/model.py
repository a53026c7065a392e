"""KernelRegression's fit, and the other way to it: plain ridge on the kernel's features."""

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import Array, Mask, as_features
from regwidgets.engine import Params, memo
from regwidgets.solvers import CurveFit, KernelRidgeFit, ridge_path
from regwidgets.solvers.numerics.scaling import scale_columns
from regwidgets.viewers.kernel_fits.model import ridge_fit

_MOST_FEATURES = 300  # more could not be refitted in a drag


def fit(p: Params) -> KernelRidgeFit:
    return ridge_fit(p, p.lam)


def added_rows(p: Params) -> Mask:
    """The rows whose bumps are in the sum so far: the first `n_bumps` from the left."""
    added = np.ones(p._table.n_rows, bool)
    if p._table.n_columns == 1:
        added[np.argsort(p._table.X[:, 0], kind="stable")[p.n_bumps :]] = False
    return added


def has_primal(p: Params) -> bool:
    """Whether the feature map is finite, and short enough to be drawn."""
    width = p.kernel.n_features(p._table.n_columns)
    return width is not None and width <= _MOST_FEATURES


def primal_fit(p: Params) -> CurveFit:
    return _primal_problem(p).fit(p.lam)


class PrimalProblem:
    """Ridge on the feature map, factored once for every λ."""

    def __init__(self, p: Params) -> None:
        table = p._table
        self._kernel, self._columns = p.kernel, table.n_columns
        self._names = p.kernel.feature_names(table.feature_names if table.n_columns > 1 else "x")
        self._scaling = scale_columns(table.X, p.standardize and p.intercept, p.standardize)[1]
        self._path = ridge_path(self._features(table.X), table.y, intercept=p.intercept)

    def _features(self, X: ArrayLike) -> Array:
        features: Array = self._kernel.features(self._scaling(as_features(X, self._columns)))
        return features

    def fit(self, lam: float) -> CurveFit:
        linear = self._path.at(lam)
        return CurveFit(
            coef=linear.coef,
            weights=linear.coef,
            intercept=linear.intercept,
            gap=linear.gap,
            names=tuple(self._names),
            _curve=lambda X: linear.predict(self._features(X)),
        )


@memo(1)
def _primal_problem(p: Params) -> PrimalProblem:
    return PrimalProblem(p)
