"""Polynomial regression that keeps its digits at a high degree and far from the origin."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from regwidgets.arrays import (
    EPS,
    LARGEST,
    Array,
    Labels,
    Mask,
    as_data,
    as_features,
    check_flag,
    check_integer,
    check_nonnegative,
    column_labels,
    rank_threshold,
)
from regwidgets.solvers.linear.feature_maps import PATHS, CurveFit, as_penalty
from regwidgets.solvers.linear.path import Path
from regwidgets.solvers.nested import FEW_LAMS, NESTED
from regwidgets.solvers.numerics.optimality import LARGEST_ROUNDING_ERROR, PrecisionError
from regwidgets.solvers.numerics.scaling import Problem, prepare, scale_columns
from regwidgets.solvers.polynomial_basis import Basis, newton_basis
from regwidgets.solvers.results import LinearFit
from regwidgets.text import superscript

MAX_DEGREE = 50
SAFE_LAM = 1e-14  # above this, a penalty on centred, standardised powers outweighs their rounding


def polynomial(
    x: ArrayLike,
    y: ArrayLike,
    degree: int,
    lam: float = 0.0,
    penalty: str = "ridge",
    *,
    intercept: bool = True,
    standardize: bool = True,
) -> CurveFit:
    """Minimise (1/N)‖y − Φw − b‖² + λ‖w‖², or + λ‖w‖₁ with `penalty="lasso"`.

    The columns of Φ are the powers 1 to `degree` of the standardised x, each standardised in turn;
    with `standardize=False`, those of x itself. Either way `coef` is for x, x², … in the data's
    own units. Far from the origin those terms cancel, so evaluate the curve with `predict`.
    """
    return Polynomials(x, y, degree, intercept, standardize).fit(degree, lam, penalty)


def power_names(degree: int) -> tuple[str, ...]:
    return tuple(f"x{superscript(k)}" if k > 1 else "x" for k in range(1, degree + 1))


class Polynomials:
    """The fits of every degree up to `degree`, at any λ, from one pass over the rows.

    Powers are nearly dependent, so a fit with no penalty is made in a Newton basis, which spans
    the same curves. A penalty is defined on the powers, and is what makes them safe to use.
    """

    def __init__(
        self,
        x: ArrayLike,
        y: ArrayLike,
        degree: int,
        intercept: bool = True,
        standardize: bool = True,
    ) -> None:
        X, self._y = as_data(x, y)
        if X.shape[1] != 1:
            raise ValueError(
                f"x must be one column, but its shape is {X.shape}. For several, use "
                "feature_fit, or kernel_ridge with a Polynomial kernel."
            )
        self._labels = column_labels(x)
        self.degree = check_integer(degree, "degree", 0, MAX_DEGREE)
        self._x, self._intercept = X[:, 0], check_flag(intercept, "intercept")
        self._standardize = check_flag(standardize, "standardize")
        self._center, self._scale = 0.0, 1.0
        if self._standardize:
            # Each power is rescaled anyway, so x may be put within ±1, where none overflows.
            centred, scaling = scale_columns(X, self._intercept, False)
            self._center, self._scale = scaling.center[0], np.abs(centred).max() or 1.0
        self._powers = Basis(np.full(self.degree, self._center), np.full(self.degree, self._scale))
        self._newton = newton_basis(self._x, self.degree, self._intercept)
        self._highest = self._highest_power()
        self.rank = len(self._newton)  # beyond this degree, more powers add no new curves

        # In the orthonormal basis Q the problem has `rank` rows: the powers, and z for y.
        newton = self._problem(self._newton, self.rank)
        powers = self._problem(self._powers, self._highest)
        Q, R = np.linalg.qr(newton.X[:, : self.rank])
        self._inverse = np.linalg.inv(R)  # triangular, so its corner serves each lower degree
        self._compressed, self._z = Q.T @ powers.X, newton.y @ Q
        self._newton_scaling, self._power_scaling = newton.scaling, powers.scaling
        self._level = newton.y_center
        offsets = np.sqrt(len(X)) * powers.scaling.center / powers.scaling.scale
        self._power_sizes = np.hypot(powers.norms, offsets)
        self._paths: dict[tuple[int, str], Path] = {}

    def fit(self, degree: int, lam: float = 0.0, penalty: str = "ridge") -> CurveFit:
        degree = check_integer(degree, "degree", 0, self.degree)
        lam, penalty = check_nonnegative(lam, "lam"), as_penalty(penalty)
        if self._is_plain(degree, lam):
            basis, w = self._newton, self._least_squares(degree)
            fit = self._problem(basis, degree).checked_fit(w if degree else np.zeros(1))
        else:
            self._require_precision(degree, lam)
            basis, w = self._powers, self.path(degree, penalty).at(lam).coef
            l1, l2 = (lam, 0.0) if penalty == "lasso" else (0.0, lam)
            fit = self._problem(basis, degree).checked_fit(w, l1, l2)

        coef = fit.coef[:degree]
        raw = basis.powers(coef)
        weights = basis.powers(coef, self._center, self._scale)[1:]
        if self._standardize:
            weights *= self._power_scaling.scale[:degree]
        return CurveFit(
            coef=raw[1:],
            intercept=float(raw[0] + fit.intercept),
            gap=fit.gap,
            weights=weights,
            names=power_names(degree),
            _curve=partial(_curve, basis, degree, fit, self._labels),
        )

    def predict(self, x: Array, degree: int, lams: Array, penalty: str) -> Array:
        """The curves for many λ at once, a column for each."""
        curves: Array = self._columns(x) @ self._weights(degree, lams, penalty)
        return curves + self._level

    def scorer(self, x: Array, y: Array, penalty: str) -> Callable[[Array], Array]:
        """From λs to mean squared errors on these rows, degree × λ; ∞ for a refused fit."""
        both = np.column_stack([self._columns(x), y - self._level])
        rows = np.asarray(np.linalg.qr(both, mode="r"))
        columns, target, n = rows[:, :-1], rows[:, -1:], len(y)

        def errors(lams: Array) -> Array:
            table = np.full((self.degree + 1, len(lams)), np.inf)
            degrees = list(range(self.degree + 1))
            few = len(lams) <= FEW_LAMS[penalty] and lams.all()
            if few and (top := self._nested_top(lams.min())):
                X, z = np.triu(self._compressed[:top, :top]), self._z[:top]
                weights = NESTED[penalty](X, z, len(self._y), lams)
                misses = columns[:, self.rank : self.rank + top] @ weights - target
                table[1 : top + 1] = np.einsum("lij,lij->jl", misses, misses) / n
                del degrees[1 : top + 1]
            for degree in degrees:
                with suppress(PrecisionError):
                    misses = columns @ self._weights(degree, lams, penalty) - target
                    table[degree] = np.einsum("ij,ij->j", misses, misses) / n
            return table

        return errors

    def _nested_top(self, lam: float) -> int:
        """Up to this degree the powers are independent, and can all be fitted at `lam`."""
        degrees = range(1, self.rank + 1)
        return next((k - 1 for k in degrees if not self.is_precise(k, lam)), self.rank)

    def _columns(self, x: Array) -> Array:
        """Both bases side by side, centred and scaled as the training rows were."""
        newton, powers = self._newton(x), self._powers(x, self._highest)
        return np.hstack([self._newton_scaling(newton), self._power_scaling(powers)])

    def _weights(self, degree: int, lams: Array, penalty: str) -> Array:
        """For each λ, a column of weights on `_columns`."""
        start, plain = self.rank, self._is_plain(degree, lams)
        w = np.zeros((start + self._highest, len(lams)))
        if plain.any():
            w[:degree, plain] = self._least_squares(degree)[:, None]
        if not plain.all():
            self._require_precision(degree, lams[~plain].min())
            w[start : start + degree, ~plain] = self.path(degree, penalty).coefs_at(lams[~plain]).T
        return w

    def path(self, degree: int, penalty: str) -> Path:
        """The weights at every λ, found on at most `degree` rows that give the same loss."""
        if (degree, penalty) not in self._paths:
            rows = min(degree, self.rank)
            X, y = self._compressed[:rows, :degree], self._z[:rows]
            if not rows:  # x is constant
                X, y, rows = np.zeros((1, degree)), np.zeros(1), 1
            share = np.sqrt(rows / len(self._y))
            self._paths[degree, penalty] = PATHS[penalty](share * X, share * y, intercept=False)
        return self._paths[degree, penalty]

    def is_precise(self, degree: int, lam: float) -> bool:
        """Whether the penalised problem survives the rounding of the powers to 64 bits."""
        rows = min(degree, self.rank)
        if degree > self._highest:
            return False
        if not rows or (self._standardize and self._intercept and lam > SAFE_LAM):
            return True
        sizes = self._power_sizes[:degree]
        penalty = np.sqrt(len(self._y) * lam) * np.eye(degree)
        s = linalg.svdvals(np.vstack([self._compressed[:, :degree], penalty]) / sizes)
        least = max(10 * EPS / LARGEST_ROUNDING_ERROR, rank_threshold(s[0], (len(self._y), degree)))
        return bool(s[rows - 1] > least)

    def _require_precision(self, degree: int, lam: float) -> None:
        if not self.is_precise(degree, lam):
            remedy = "raise lam" if self._standardize else "pass standardize=True"
            raise PrecisionError(
                f"The powers of x up to {degree} are too large or too alike for 64-bit floats. "
                f"Lower the degree, or {remedy}."
            )

    def _is_plain(self, degree: int, lam: ArrayLike) -> Mask:
        """Where the curve is the same in any basis: nothing is penalised, and there is one best."""
        return (np.equal(lam, 0) & (degree <= self.rank)) | (degree == 0)

    def _least_squares(self, degree: int) -> Array:
        w: Array = self._inverse[:degree, :degree] @ self._z[:degree]
        return w

    def _highest_power(self) -> int:
        """The last power that is neither too large nor too small for a solver."""
        peak = np.abs(self._powers(np.array([self._x.min(), self._x.max()]))).max(axis=0)
        usable = (peak < LARGEST) & ((peak > 1e20 / LARGEST) | (peak[:1] == 0))
        return int(np.count_nonzero(usable))

    def _problem(self, basis: Basis, degree: int) -> Problem:
        columns = basis(self._x, degree) if degree else np.zeros((len(self._x), 1))
        standardize = self._standardize and basis is self._powers
        return prepare(columns, self._y, self._intercept, standardize)


def _curve(basis: Basis, degree: int, fit: LinearFit, labels: Labels, x: ArrayLike) -> Array:
    columns = basis(as_features(x, 1, "x", labels)[:, 0], degree)
    return (columns - fit.x_center) @ fit.coef[:degree] + fit.y_center


def _path_predictions(
    x: Array,
    y: Array,
    new: Array,
    lams: Array,
    degree: int,
    penalty: str = "ridge",
    **options: bool,
) -> Array:
    model = Polynomials(x, y, degree, **options)
    return model.predict(new[:, 0], model.degree, lams, as_penalty(penalty))


# With this, cross_validate gets all of a fold's λ from one path.
polynomial.path_predictions = _path_predictions  # type: ignore[attr-defined]
