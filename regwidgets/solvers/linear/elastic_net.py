"""Elastic net."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from regwidgets.arrays import (
    Array,
    Indices,
    check_fraction,
)
from regwidgets.solvers.linear.lasso import lasso, lasso_path
from regwidgets.solvers.linear.least_squares import ridge_by_svd
from regwidgets.solvers.linear.path import Path, _falling
from regwidgets.solvers.linear.ridge import ridge, ridge_path
from regwidgets.solvers.numerics.factorizations import WELL_CONDITIONED, inverse_trace
from regwidgets.solvers.numerics.feature_sign_search import SignSearch
from regwidgets.solvers.numerics.graded_svd import design_svd, ridge_degrees_of_freedom
from regwidgets.solvers.numerics.optimality import TOLERANCE
from regwidgets.solvers.numerics.scaling import prepare
from regwidgets.solvers.results import LinearFit


def elastic_net(
    X: ArrayLike,
    y: ArrayLike,
    lam: float,
    l1_ratio: float,
    *,
    intercept: bool = True,
    standardize: bool = False,
) -> LinearFit:
    """Minimise (1/N)‖y − Xw − b‖² + λ(ρ‖w‖₁ + (1 − ρ)‖w‖²), with ρ = `l1_ratio`."""
    options = {"intercept": intercept, "standardize": standardize}
    if check_fraction(l1_ratio, "l1_ratio") in (0, 1):
        return (lasso if l1_ratio else ridge)(X, y, lam, **options)
    return elastic_net_path(X, y, l1_ratio, None, **options).at(lam)


class ElasticNetPath(Path):
    """Curved, so each λ is solved for, starting from the nearest that has been listed."""

    @cached_property
    def _search(self) -> SignSearch:
        return SignSearch(self.problem, self.l1_ratio)

    def _weights(self, lams: Array) -> Array:
        rising, order = np.unique(lams, return_inverse=True)
        rows = np.zeros((len(rising), len(self.scale)))
        if (positive := rising > 0).any():
            falling = rising[positive][::-1]
            rows[positive] = self._search.solve(falling, self._start(falling[0]))[::-1]
        if not positive.all():
            rows[0] = self._limit
        return rows[order]

    def _start(self, lam: float) -> tuple[float, Array] | None:
        if "coefs" not in vars(self) or not (above := np.count_nonzero(self.lams >= lam)):
            return None
        return self.lams[above - 1], self.coefs[above - 1] * self.scale

    @cached_property
    def _limit(self) -> Array:
        """At λ = 0: the least-squares fit, and of several the one that the path leads to."""
        problem = self.problem
        if len(self.spectrum.s) < np.count_nonzero(problem.norms) and self.lam_max:
            w: Array = self._search.solve(np.array([1e-7 * self._span()[1]]))[0]
            active, rest = w != 0, problem.y - problem.X @ w
            w[active] += design_svd(prepare(problem.X[:, active], rest, False)).shortest()
            if problem.gap(w) <= TOLERANCE:
                return w
        return ridge_by_svd(problem, self.spectrum, 0.0)

    def _df(self, lams: Array) -> Array:
        """The trace of the ridge hat matrix on the active columns (Zou and Hastie, 2005)."""
        listed = "coefs" in vars(self) and np.array_equal(lams, self.lams)
        sharing: dict[bytes, list[int]] = {}
        for i, active in enumerate((self.coefs if listed else self._weights(lams)) != 0):
            sharing.setdefault(active.tobytes(), []).append(i)
        df = np.zeros(len(lams))
        for pattern, rows in sharing.items():
            columns = np.frombuffer(pattern, dtype=bool).nonzero()[0]
            df[rows] = self._ridge_df(columns, self._search.nu * lams[rows])
        return df

    def _ridge_df(self, active: Indices, nu: Array) -> Array:
        """Σ μ/(μ + ν) over the eigenvalues μ of X_AᵀX_A, for each ν."""
        square = self._search.smaller_square(active)
        if nu.min() <= WELL_CONDITIONED * square.trace():
            s = np.linalg.svd(self._search.columns[active], compute_uv=False)
            eigenvalues = s[: len(self.spectrum.s)] ** 2
        elif len(nu) == 1 and len(square) > 100:
            R = linalg.cholesky(square + nu * np.eye(len(square)), check_finite=False)
            return len(R) - nu * inverse_trace(R)  # the same sum, from a factor that costs far less
        else:
            eigenvalues = np.linalg.eigvalsh(square)
        return ridge_degrees_of_freedom(eigenvalues[eigenvalues > 0], nu)

    def _span(self) -> tuple[float, float]:
        if not self.lam_max:
            return 1.0, 1e-3
        # Down to where neither penalty moves the least-squares fit by more than a few percent.
        parts, n = self.spectrum, len(self.problem.y)
        weakest = parts.s.min() ** 2 / n
        size = np.abs(parts.shortest()).max()
        lowest = weakest / (1 - self.l1_ratio + self.l1_ratio / (2 * size)) / 30
        return self.lam_max, min(self.lam_max / 1000, lowest)


def elastic_net_path(
    X: ArrayLike,
    y: ArrayLike,
    l1_ratio: float,
    lams: ArrayLike | None = None,
    *,
    intercept: bool = True,
    standardize: bool = False,
) -> Path:
    """Minimise (1/N)‖y − Xw − b‖² + λ(ρ‖w‖₁ + (1 − ρ)‖w‖²) for every λ, with ρ = `l1_ratio`.

    For ρ = 0 this is `ridge_path`, and for ρ = 1 `lasso_path`.
    """
    l1_ratio = check_fraction(l1_ratio, "l1_ratio")
    if l1_ratio == 0:
        return ridge_path(X, y, lams, intercept=intercept, standardize=standardize)
    if l1_ratio == 1:
        return lasso_path(X, y, lams, intercept=intercept, standardize=standardize)
    problem = prepare(X, y, intercept, standardize)
    return ElasticNetPath(problem=problem, l1_ratio=l1_ratio, _lams=_falling(lams))
