"""Polynomials of every degree, refitted to folds and to resamples quickly enough for a slider.

The curves are those of `solvers.polynomial`, and the held-out errors those of `cross_validate`.
Calling these would take 176 separate fits for one frame of the usual error panel.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property

import numpy as np

from regwidgets.arrays import Array, Indices
from regwidgets.solvers import Path, PrecisionError, lasso, split_rows
from regwidgets.solvers.linear.feature_maps import PATHS
from regwidgets.solvers.numerics.polynomial_basis import PolynomialBases
from regwidgets.solvers.numerics.scaling import scale_columns


class DegreeErrors:
    """The training and held-out mean squared errors of every degree from 0."""

    def __init__(self, x: Array, y: Array, refit: Callable[[Indices], "Refit"]) -> None:
        rows = np.arange(len(y))
        splits = [(rows, rows), *((np.delete(rows, fold), fold) for fold in split_rows(len(y)))]
        self._splits = [(refit(train), x[test], y[test, None]) for train, test in splits]
        self._known: dict[float, tuple[Array, Array]] = {}

    def __call__(self, lam: float, stops: tuple[float, ...] = ()) -> tuple[Array, Array]:
        """Both errors at λ: ∞ where a fit is refused. `stops` are the λ likely to come next."""
        if lam in self._known:
            return self._known[lam]
        training, *folds = (
            np.mean((refit.curves(x, lam, stops) - y) ** 2, axis=0) for refit, x, y in self._splits
        )
        errors = np.array([training, np.mean(folds, axis=0)])
        training, held_out = np.where(np.isnan(errors), np.inf, errors)
        if lam == 0 or lam in stops:
            self._known[lam] = training, held_out
        return training, held_out


class Refit:
    """The fits of every degree to one set of rows, at any λ, from one QR decomposition.

    With QR the Newton basis on these rows, the first k columns of Q span the polynomials of degree
    k. So the loss of that degree is, but for a constant, the loss on the first k rows of QᵀΦ and
    z = Qᵀy, and nothing after that depends on the number of rows.
    """

    def __init__(
        self, x: Array, y: Array, max_degree: int, penalty: str, intercept: bool, standardize: bool
    ) -> None:
        self.bases = PolynomialBases(x, max_degree, intercept, standardize)
        self._penalty, self._n_rows = penalty, len(y)
        newton, self._newton_scaling = scale_columns(self.bases.newton(x), intercept, False)
        centred, y_scaling = scale_columns(y[:, None], intercept, False)
        self._Q, self._R = np.linalg.qr(newton)
        self._z, self._y_center = centred[:, 0] @ self._Q, y_scaling.center[0]
        self._paths: dict[int, Path] = {}
        self._on_stops: dict[int, dict[float, Array]] = {}

    def curve(self, x: Array, degree: int, lam: float) -> Array:
        """One fit's values at x, or a PrecisionError."""
        if degree == 0 or (lam == 0 and degree <= self.bases.rank):
            return self._least_squares_curves(x)[:, degree]
        if not self.bases.is_precise(degree, lam):
            raise PrecisionError(f"The powers of x up to {degree} are too alike.")
        w = self._path_weights(degree, lam)
        curve: Array = self._powers_at(x)[:, :degree] @ w + self._y_center
        return curve

    def curves(self, x: Array, lam: float, stops: tuple[float, ...] = ()) -> Array:
        """The values at x, with a column for each degree from 0; NaN where a fit is refused."""
        bases = self.bases
        curves = np.full((len(x), bases.degree + 1), np.nan)
        if lam == 0:
            curves[:, : bases.rank + 1] = self._least_squares_curves(x)
        else:
            # Up to the rank, a degree that can be fitted precisely vouches for all below it.
            top = next(k for k in range(bases.rank, -1, -1) if bases.is_precise(k, lam))
            if self._penalty == "ridge":
                weights = self._ridge_weights(top, lam)
            else:
                weights = self._lasso_weights(top, lam, stops)
            curves[:, : top + 1] = self._powers_at(x)[:, :top] @ weights + self._y_center
        for degree in range(bases.rank + 1, bases.degree + 1):
            with suppress(PrecisionError):
                curves[:, degree] = self.curve(x, degree, lam)
        return curves

    def path(self, degree: int) -> Path:
        """The regularisation path of this degree's weights."""
        if degree not in self._paths:
            self._paths[degree] = PATHS[self._penalty](*self._reduced(degree), intercept=False)
        return self._paths[degree]

    def _least_squares_curves(self, x: Array) -> Array:
        newton = self._newton_scaling(self.bases.newton(x))
        curves: Array = newton @ _solve_every_degree(self._R, self._z) + self._y_center
        return curves

    def _ridge_weights(self, top: int, lam: float) -> Array:
        """A column for each degree up to `top`. Ridge is least squares with rows √(Nλ)·I added."""
        data = np.column_stack([self._reduced_powers[:top, :top], self._z[:top]])
        penalty = np.sqrt(self._n_rows * lam) * np.eye(top, top + 1)
        R = np.asarray(np.linalg.qr(np.vstack([data, penalty]), mode="r"))
        return _solve_every_degree(R[:top, :top], R[:top, top])

    def _lasso_weights(self, top: int, lam: float, stops: tuple[float, ...]) -> Array:
        """A column for each degree up to `top`. Whole paths pay only if more λ are to come."""
        weights, degree = np.zeros((top, top + 1)), top
        while degree:
            try:
                if lam in stops:
                    w = self._path_weights(degree, lam, stops)
                else:
                    w = lasso(*self._reduced(degree), lam, intercept=False).coef
            except PrecisionError:
                w = np.full(degree, np.nan)
            # Dropping the highest powers changes nothing while their weights are 0.
            lowest = int(np.flatnonzero(w).max(initial=0)) + 1
            weights[:degree, lowest : degree + 1] = w[:, None]
            degree = lowest - 1
        return weights

    def _path_weights(self, degree: int, lam: float, stops: tuple[float, ...] = ()) -> Array:
        """The weights at λ. Reading a path at all the `stops` costs little more than at one."""
        if lam not in self._on_stops.get(degree, ()):
            lams = (lam, *stops)
            self._on_stops[degree] = dict(zip(lams, self.path(degree).coefs_at(lams), strict=True))
        return self._on_stops[degree][lam]

    def _reduced(self, degree: int) -> tuple[Array, Array]:
        """At most `degree` rows of X and y, scaled to give the mean squared error of all N."""
        rows = min(degree, self.bases.rank)
        if not rows:  # x is constant
            return np.zeros((1, degree)), np.zeros(1)
        share = np.sqrt(rows / self._n_rows)
        return share * self._reduced_powers[:rows, :degree], share * self._z[:rows]

    @cached_property
    def _reduced_powers(self) -> Array:
        """QᵀΦ, which is upper triangular but for rounding."""
        reduced: Array = np.triu(self._Q.T @ self.bases.scaled_powers[0])
        return reduced

    def _powers_at(self, x: Array) -> Array:
        """The powers of new x, centred and scaled as those of the fitted rows were."""
        return self.bases.scaled_powers[1](self.bases.powers(x))


def _solve_every_degree(R: Array, z: Array) -> Array:
    """Column k, from 0, solves the first k rows and columns of the triangular system Rw = z."""
    weights = np.zeros((len(z), len(z) + 1))
    weights[:, 1:] = np.cumsum(np.linalg.inv(R) * z, axis=1)
    return weights
