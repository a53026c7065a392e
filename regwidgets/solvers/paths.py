"""Regularisation paths: the fits for every λ of ridge, the lasso and the elastic net."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from regwidgets.arrays import (
    Array,
    Indices,
    as_features,
    as_penalties,
    fraction,
    nonnegative,
    whole,
)
from regwidgets.solvers.closed_form import ridge_by_svd
from regwidgets.solvers.factors import WELL_CONDITIONED, inverse_trace
from regwidgets.solvers.fits import Frozen, LinearFit, describe, read_only
from regwidgets.solvers.homotopy import follow_path
from regwidgets.solvers.proof import TOLERANCE
from regwidgets.solvers.scaling import Problem, prepare
from regwidgets.solvers.sign_search import SignSearch
from regwidgets.solvers.spectrum import Spectrum, ridge_freedom, spectrum


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Path(Frozen, ABC):
    """The minimisers of (1/N)‖r‖² + λ(ρ‖w‖₁ + (1 − ρ)‖w‖²) for all λ, with ρ = `l1_ratio`."""

    problem: Problem
    l1_ratio: float
    _lams: Array | None = None

    @cached_property
    def lams(self) -> Array:
        """The λ that `coefs` is listed for, falling."""
        return read_only(self.grid() if self._lams is None else self._lams)

    @cached_property
    def coefs(self) -> Array:
        """A row of coefficients for each of `lams`, in the data's own units."""
        return read_only(self.coefs_at(self.lams))

    @property
    def intercepts(self) -> Array:
        return self.problem.y_center - self.coefs @ self.problem.scaling.center

    @property
    def scale(self) -> Array:
        """What each column was divided by: the penalty applies to `coefs * scale`."""
        return self.problem.scaling.scale

    @cached_property
    def lam_max(self) -> float:
        """The least λ at which every coefficient is 0. For ridge there is none: ∞."""
        if not self.l1_ratio:
            return np.inf
        X, y = self.problem.X, self.problem.y
        return float(2 * np.abs(y @ X).max() / (len(y) * self.l1_ratio))

    @cached_property
    def spectrum(self) -> Spectrum:
        return spectrum(self.problem, quickly=True)

    def at(self, lam: float) -> LinearFit:
        """The exact fit at any λ."""
        lam = nonnegative(lam, "lam")
        w = self._weights(np.array([lam]))[0]
        return self.problem.certified_fit(w, lam * self.l1_ratio, lam * (1 - self.l1_ratio))

    def coefs_at(self, lams: ArrayLike) -> Array:
        """A row of exact coefficients for each λ, in the data's own units."""
        coefs = self._weights(as_penalties(lams))
        coefs /= self.scale
        return coefs

    def predict(self, X: ArrayLike, lams: ArrayLike | None = None) -> Array:
        """A row for each row of X, and a column for each λ (by default, each of `lams`)."""
        coefs = self.coefs if lams is None else self.coefs_at(lams)
        new = as_features(X, len(self.scale), labels=self.problem.labels)
        return (new - self.problem.scaling.center) @ coefs.T + self.problem.y_center

    def df_at(self, lams: ArrayLike) -> Array:
        """The degrees of freedom at each λ, not counting the intercept."""
        return self._df(as_penalties(lams))

    def grid(self, n: int = 100) -> Array:
        """n falling λ, evenly spaced in log λ, over the range in which the fit changes."""
        return np.geomspace(*self._span(), whole(n, "n", 2))

    @abstractmethod
    def _weights(self, lams: Array) -> Array:
        """A new array, with a row of the centred and scaled problem's coefficients for each λ."""

    @abstractmethod
    def _df(self, lams: Array) -> Array: ...

    @abstractmethod
    def _span(self) -> tuple[float, float]:
        """The largest and the smallest λ of the grid."""

    def __repr__(self) -> str:
        return describe(self, features=len(self.scale), lams=self.lams)


class RidgePath(Path):
    """One SVD gives every λ: direction i shrinks by σᵢ²/(σᵢ² + Nλ)."""

    def at(self, lam: float) -> LinearFit:
        lam = nonnegative(lam, "lam")
        return self.problem.certified_fit(ridge_by_svd(self.problem, self.spectrum, lam), l2=lam)

    def _weights(self, lams: Array) -> Array:
        return self.spectrum.ridge(len(self.problem.y) * lams)

    def _df(self, lams: Array) -> Array:
        return ridge_freedom(self.spectrum.s**2, len(self.problem.y) * lams)

    def _span(self) -> tuple[float, float]:
        halving = self.spectrum.s**2 / len(self.problem.y)
        return (100 * halving.max(), halving.min() / 100) if len(halving) else (1.0, 1e-3)


class Knot(NamedTuple):
    """A bend in the lasso path, and the columns that enter or leave as λ falls past it."""

    lam: float
    entered: tuple[int, ...]
    left: tuple[int, ...]


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LassoPath(Path):
    """Straight between its knots, so by default `lams` lists those, from λ_max down to 0."""

    _knots: Array
    _rows: Array

    @cached_property
    def lam_max(self) -> float:
        return float(self._knots[0])

    @cached_property
    def knots(self) -> tuple[Knot, ...]:
        """From λ_max down to 0."""
        nonzero = self._rows != 0
        below = np.vstack([nonzero[:-1] | nonzero[1:], nonzero[-1]])
        changes = np.diff(below.astype(np.int8), axis=0, prepend=np.int8(0))
        return tuple(
            Knot(lam, *(tuple(np.flatnonzero(change == way).tolist()) for way in (1, -1)))
            for lam, change in zip(self._knots.tolist(), changes, strict=True)
        )

    def _weights(self, lams: Array) -> Array:
        knots, rows = self._knots, self._rows
        lams = np.minimum(lams, knots[0])
        below = np.searchsorted(-knots, -lams)
        above = np.maximum(below - 1, 0)
        share = (lams - knots[below]) / np.where(below, knots[above] - knots[below], 1.0)
        between: Array = rows[below] + share[:, None] * (rows[above] - rows[below])
        return between

    def _df(self, lams: Array) -> Array:
        counts: Array = (self._weights(lams) != 0).sum(axis=1, dtype=np.float64)
        return counts

    def _span(self) -> tuple[float, float]:
        if not self.lam_max:
            return 1.0, 1e-3
        return self.lam_max, min(self.lam_max / 1000, self._knots[-2] / 3)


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
            w[active] += spectrum(prepare(problem.X[:, active], rest, False)).shortest()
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
        return ridge_freedom(eigenvalues[eigenvalues > 0], nu)

    def _span(self) -> tuple[float, float]:
        if not self.lam_max:
            return 1.0, 1e-3
        # Down to where neither penalty moves the least-squares fit by more than a few percent.
        parts, n = self.spectrum, len(self.problem.y)
        weakest = parts.s.min() ** 2 / n
        size = np.abs(parts.shortest()).max()
        lowest = weakest / (1 - self.l1_ratio + self.l1_ratio / (2 * size)) / 30
        return self.lam_max, min(self.lam_max / 1000, lowest)


def _falling(lams: ArrayLike | None) -> Array | None:
    return None if lams is None else np.sort(as_penalties(lams))[::-1]


def ridge_path(
    X: ArrayLike,
    y: ArrayLike,
    lams: ArrayLike | None = None,
    *,
    intercept: bool = True,
    standardize: bool = False,
) -> RidgePath:
    """Minimise (1/N)‖y − Xw − b‖² + λ‖w‖² for every λ."""
    problem = prepare(X, y, intercept, standardize)
    return RidgePath(problem=problem, l1_ratio=0.0, _lams=_falling(lams))


def lasso_path(
    X: ArrayLike,
    y: ArrayLike,
    lams: ArrayLike | None = None,
    *,
    intercept: bool = True,
    standardize: bool = False,
) -> LassoPath:
    """Minimise (1/N)‖y − Xw − b‖² + λ‖w‖₁ for every λ."""
    problem = prepare(X, y, intercept, standardize)
    knots, rows = follow_path(problem)
    listed = knots if lams is None else _falling(lams)
    return LassoPath(problem=problem, l1_ratio=1.0, _lams=listed, _knots=knots, _rows=rows)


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
    l1_ratio = fraction(l1_ratio, "l1_ratio")
    if l1_ratio == 0:
        return ridge_path(X, y, lams, intercept=intercept, standardize=standardize)
    if l1_ratio == 1:
        return lasso_path(X, y, lams, intercept=intercept, standardize=standardize)
    problem = prepare(X, y, intercept, standardize)
    return ElasticNetPath(problem=problem, l1_ratio=l1_ratio, _lams=_falling(lams))
