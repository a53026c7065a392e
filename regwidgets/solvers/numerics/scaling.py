"""From the user's data to a problem with no intercept, and from its weights back to a checked fit.

At the minimum, the intercept is b = ȳ − x̄ᵀw. So a solver can find w from centred X and y, and
leave b until the end. `prepare` does the centring, and `Problem.checked_fit` the way back.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import EPS, LARGEST, Array, Labels, as_data, check_flag, column_labels
from regwidgets.solvers.numerics.factorizations import qr_reduce, solve_cholesky
from regwidgets.solvers.numerics.optimality import (
    LARGEST_ROUNDING_ERROR,
    TOLERANCE,
    check_optimality,
)
from regwidgets.solvers.results import Frozen, LinearFit

REMEDY = "Remove columns that nearly repeat others, lower the degree, or raise the penalty lam."


@dataclass(frozen=True, eq=False, kw_only=True)
class Scaling(Frozen):
    """The map x ↦ (x − center) / scale, column by column."""

    center: Array
    scale: Array

    def __call__(self, X: Array) -> Array:
        return (X - self.center) / self.scale


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Problem(Frozen):
    """The centred and scaled data that a solver works on. Its coefficients are the weights w."""

    X: Array
    y: Array
    scaling: Scaling
    y_center: float
    intercept: bool
    labels: Labels

    @cached_property
    def norms(self) -> Array:
        """The length of each column: 0 for one that the intercept has absorbed."""
        return column_norms(self.X)

    @cached_property
    def column_rounding(self) -> Array:
        """For each column, the share of its length that may be rounding error in the data.

        Files hold 15 digits, and centring does not remove the rounding of a large offset:
        kelvins must still count as a copy of degrees Celsius.
        """
        offsets = np.sqrt(len(self.y)) * np.abs(self.scaling.center) / self.scaling.scale
        shares: Array = 16 * EPS * (1 + offsets / np.where(self.norms, self.norms, np.inf))
        return np.minimum(shares, 1e-6)

    @cached_property
    def reduced(self) -> tuple[Array, Array]:
        """X and y cut down to at most d rows by a QR decomposition, with the same minimisers."""
        return qr_reduce(self.X, self.y)

    @cached_property
    def correlations(self) -> Array:
        """(2/N)Xᵀy, the negative gradient of the loss at w = 0. Mere rounding error is made 0."""
        products = self.y @ self.X
        products[np.abs(products) <= 128 * EPS * self.norms * np.linalg.norm(self.y)] = 0.0
        return 2 * products / len(self.y)

    @cached_property
    def lam_max(self) -> float:
        """The least λ at which the lasso sets every weight to 0: (2/N) maxⱼ |xⱼᵀy|."""
        return float(np.abs(self.correlations).max())

    def fit(self, w: Array, gap: float, b: float = 0.0) -> LinearFit:
        """The function `self.X @ w + b`, in the data's own units."""
        coef = w / self.scaling.scale + 0.0  # adding 0 turns −0 into 0
        center, level = self.scaling.center, float(self.y_center + b)
        intercept = level - float(center @ coef)
        return LinearFit(
            coef=coef,
            intercept=intercept,
            gap=gap,
            x_center=center,
            y_center=level,
            _labels=self.labels,
        )

    def gap(self, w: Array, l1: float = 0.0, l2: float = 0.0) -> float:
        """How far w is from minimising (1/N)‖y − Xw‖² + l1‖w‖₁ + l2‖w‖².

        The optimality (KKT) conditions say that xⱼᵀr − N·l2·wⱼ equals (N·l1/2)·sign(wⱼ), or is at
        most N·l1/2 in size where wⱼ = 0. This is their worst violation, as a share of ‖xⱼ‖‖y‖.
        """
        g, bound = self.negative_gradient(w, l2), len(self.y) * l1 / 2
        violation = np.where(w == 0, np.abs(g) - bound, np.abs(g - np.copysign(bound, w)))
        size = self.norms * np.linalg.norm(self.y)
        return float(np.max(violation / np.where(size > 0, size, 1.0), initial=0.0))

    def negative_gradient(self, w: Array, l2: float) -> Array:
        """Xᵀr − N·l2·w, the negative gradient of ½‖y − Xw‖² + ½N·l2‖w‖²."""
        return self.X.T @ (self.y - self.X @ w) - len(self.y) * (l2 * w)

    def rounding_error(self, w: Array) -> float:
        """The gap that rounding alone can leave, in the data and in the sum Xw."""
        cancellation = self.norms @ np.abs(w) / (np.linalg.norm(self.y) or 1.0)
        return float(10 * EPS * cancellation + 2 * self.column_rounding.max())

    def checked_fit(self, w: Array, l1: float = 0.0, l2: float = 0.0) -> LinearFit:
        """The fit for w with its `gap`, or a PrecisionError if w is not the minimum."""
        rounding = self.rounding_error(w)
        # The gap is itself a sum over N rows, whose rounding grows like √N.
        rounding = max(rounding, min(rounding * len(self.y) ** 0.5 / 10, LARGEST_ROUNDING_ERROR))
        gap = self.gap(w, l1, l2)
        if gap > max(TOLERANCE, rounding):
            w = self._newton_step(w, l1, l2)
            gap = self.gap(w, l1, l2)
        return self.fit(w, check_optimality(gap, rounding, REMEDY))

    def _newton_step(self, w: Array, l1: float, l2: float) -> Array:
        """w after one Newton step that keeps its zeros, to undo the rounding of a long solve."""
        n, active = len(self.y), np.flatnonzero(w)
        stacked = np.vstack([self.X[:, active], np.sqrt(n * l2) * np.eye(len(active))])
        R = qr_reduce(stacked, np.zeros(len(stacked)))[0]
        independent = np.abs(R.diagonal()) > (self.column_rounding * self.norms)[active]
        if not len(active) or not independent.all():
            return w
        violation = self.negative_gradient(w, l2) - np.copysign(n * l1 / 2, w)
        stepped = w.copy()
        stepped[active] += solve_cholesky(R.T, violation[active])
        return stepped


def prepare(
    X: ArrayLike, y: ArrayLike, intercept: bool = True, standardize: bool = False
) -> Problem:
    """Check the data, centre it if there is an intercept, and scale it if asked to."""
    features, target = as_data(X, y)
    intercept = check_flag(intercept, "intercept")
    scaled, scaling = scale_columns(features, intercept, check_flag(standardize, "standardize"))
    centred, y_center = _centre(target[:, None]) if intercept else (target.copy(), np.zeros(1))
    problem = Problem(
        X=scaled,
        y=centred.reshape(-1),
        scaling=scaling,
        y_center=float(y_center[0]),
        intercept=intercept,
        labels=column_labels(X),
    )
    if not intercept:  # centring has made this check already
        _require_size(problem.X, problem.norms, "A column")
        _require_size(target[:, None], column_norms(target[:, None]), "y")
    return problem


def scale_columns(X: Array, center: bool, standardize: bool) -> tuple[Array, Scaling]:
    """A copy of X, less its means and over its standard deviations (divisor N), as asked.

    A constant column keeps the scale 1, and centring makes it exactly 0.
    """
    d = X.shape[1]
    means, scale = np.zeros(d), np.ones(d)
    if not (center or standardize):
        return X.copy(), Scaling(center=means, scale=scale)
    centred, means = _centre(X)
    scaled = centred if center else X.copy()
    if standardize:
        deviations = column_norms(centred) / np.sqrt(len(X))
        scale = np.where(deviations > 0, deviations, 1.0)
        scaled /= scale
    return scaled, Scaling(center=means if center else np.zeros(d), scale=scale)


def column_norms(X: Array) -> Array:
    """The length of each column."""
    norms: Array = np.sqrt(np.einsum("ij,ij->j", X, X))
    return norms


def _require_size(X: Array, norms: Array, what: str) -> None:
    """Refuse a column whose squares underflow, or it would pass for a column of zeros."""
    sizes = np.abs(X[:, norms < 1e-30 / LARGEST]).max(axis=0)
    if sizes.any():
        raise ValueError(f"{what} is at most {sizes.max():.0e}. Express it in smaller units.")


def _centre(X: Array) -> tuple[Array, Array]:
    """X less its column means, and those means."""
    # The first row is subtracted first: that is exact for a large offset, and for a constant.
    centred = X - X[0]
    shift = np.ones(len(X)) @ centred / len(X)
    centred -= shift
    means = X[0] + shift
    # A sample of the rows shows that most columns vary. Only the others need a full look.
    sampled = np.abs(centred[:: 1 + len(X) // 16]).max(axis=0)
    for j in np.flatnonzero(sampled <= 8 * EPS * np.abs(means) + 1 / LARGEST):
        spread = np.ptp(X[:, j])
        if spread <= 8 * EPS * abs(means[j]):  # constant but for rounding, as 0.1 + 0.2 and 0.3
            centred[:, j] = 0.0
        elif spread < 1 / LARGEST:
            raise ValueError(f"A column varies by only {spread:.0e}. Express it in smaller units.")
    return centred, means
