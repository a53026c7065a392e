"""The other way to the same fit: write out the features, and run plain ridge on them."""

from numpy.typing import ArrayLike

from regwidgets.arrays import Array, as_features
from regwidgets.data import Table
from regwidgets.kernels import Kernel
from regwidgets.solvers import CurveFit, ridge_path
from regwidgets.solvers.numerics.scaling import scale_columns

MOST_FEATURES = 300


def has_primal(kernel: Kernel, table: Table) -> bool:
    """Whether the feature map is finite, and short enough to be refitted in a drag."""
    width = kernel.n_features(table.n_columns)
    return width is not None and width <= MOST_FEATURES


class PrimalProblem:
    def __init__(self, table: Table, kernel: Kernel, standardize: bool, intercept: bool) -> None:
        self._kernel, self._columns = kernel, table.n_columns
        self._names = tuple(
            kernel.feature_names(table.feature_names if table.n_columns > 1 else "x")
        )
        self._scaling = scale_columns(table.X, standardize and intercept, standardize)[1]
        self._path = ridge_path(self._features(table.X), table.y, intercept=intercept)

    def _features(self, X: ArrayLike) -> Array:
        return self._kernel.features(self._scaling(as_features(X, self._columns)))

    def fit(self, lam: float) -> CurveFit:
        fit = self._path.at(lam)
        return CurveFit(
            coef=fit.coef,
            weights=fit.coef,
            intercept=fit.intercept,
            gap=fit.gap,
            names=self._names,
            _curve=lambda X: fit.predict(self._features(X)),
        )
