"""Polynomial regression that keeps its digits at a high degree and far from the origin."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from regwidgets.solvers.checks import (
    EPS,
    LARGEST,
    WORST_FLOOR,
    Array,
    PrecisionError,
    as_data,
    as_features,
    nonnegative,
    switch,
    whole,
)
from regwidgets.solvers.decomposition import rank_threshold
from regwidgets.solvers.feature_maps import PATHS, CurveFit, as_penalty
from regwidgets.solvers.paths import Path
from regwidgets.solvers.polynomial_basis import Basis, newton_basis
from regwidgets.solvers.scaling import Problem, Scaling, prepare, scale_columns
from regwidgets.solvers.validation import split_rows
from regwidgets.text import superscript

MAX_DEGREE = 50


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
        self.degree = whole(degree, "degree", 0, MAX_DEGREE)
        self._x, self._intercept = X[:, 0], switch(intercept, "intercept")
        self._standardize = switch(standardize, "standardize")
        self._center, self._scale = 0.0, 1.0
        if self._standardize:
            # Each power is rescaled anyway, so x may be put within ±1, where none overflows.
            centred, scaling = scale_columns(X, self._intercept, False)
            self._center, self._scale = scaling.center[0], np.abs(centred).max() or 1.0
        self._powers = Basis(np.full(self.degree, self._center), np.full(self.degree, self._scale))
        self._newton = newton_basis(self._x, self.degree, self._intercept)
        self._in_newton = self._prepare(self._newton(self._x), standardize=False)
        self._Q, self._R = linalg.qr(self._in_newton.X[:, : len(self._newton)], mode="economic")
        self._z = self._in_newton.y @ self._Q
        self._paths: dict[tuple[int, str], Path] = {}

    def fit(self, degree: int, lam: float = 0.0, penalty: str = "ridge") -> CurveFit:
        degree = whole(degree, "degree", 0, self.degree)
        lam, penalty = nonnegative(lam, "lam"), as_penalty(penalty)
        if self._is_plain(degree, lam):
            basis, w = self._newton, self._least_squares(degree)
            problem = _first_columns(self._in_newton, degree)
            fit = problem.certified_fit(w) if degree else problem.fit(w, gap=0.0)
        else:
            self.require_precision(degree, lam)
            basis, w = self._powers, self.path(degree, penalty).at(lam).coef
            l1, l2 = (lam, 0.0) if penalty == "lasso" else (0.0, lam)
            fit = _first_columns(self._in_powers, degree).certified_fit(w, l1, l2)

        def curve(x: ArrayLike) -> Array:
            columns = basis(as_features(x, 1, "x")[:, 0], degree)
            return (columns - fit.x_center) @ fit.coef + fit.y_center

        raw = basis.powers(fit.coef)
        weights = basis.powers(fit.coef, self._center, self._scale)[1:]
        if self._standardize:
            weights *= self._in_powers.scaling.scale[:degree]
        return CurveFit(
            coef=raw[1:],
            intercept=float(raw[0] + fit.intercept),
            gap=fit.gap,
            weights=weights,
            names=tuple(f"x{superscript(k)}" if k > 1 else "x" for k in range(1, degree + 1)),
            _curve=curve,
        )

    def predict(self, x: Array, degree: int, lams: Array, penalty: str) -> Array:
        """The curves for many λ at once, a column for each."""
        curves: Array = self._columns(x) @ self._weights(degree, lams, penalty)
        return curves + self._in_newton.y_center

    def errors(self, x: Array, y: Array, lams: Array, penalty: str) -> Array:
        """Mean squared errors on these rows, degree × λ; NaN for a fit that would be refused."""
        columns, rest = self._columns(x), y - self._in_newton.y_center
        errors = np.full((self.degree + 1, len(lams)), np.nan)
        for degree in range(self.degree + 1):
            with suppress(PrecisionError), np.errstate(over="ignore", invalid="ignore"):
                w = self._weights(degree, lams, penalty)
                errors[degree] = np.mean((columns @ w - rest[:, None]) ** 2, axis=0)
        return errors

    def _columns(self, x: Array) -> Array:
        """Both bases side by side, centred and scaled as the training rows were."""
        newton = self._in_newton.scaling(self._newton(x))
        return np.hstack([newton, self._in_powers.scaling(self._powers(x, self._highest_power))])

    def _weights(self, degree: int, lams: Array, penalty: str) -> Array:
        """For each λ, a column of weights on `_columns`."""
        start, plain = len(self._newton), self._is_plain(degree, lams)
        w = np.zeros((start + self._highest_power, len(lams)))
        if plain.any():
            w[:degree, plain] = self._least_squares(degree)[:, None]
        if not plain.all():
            self.require_precision(degree, lams[~plain].min())
            w[start : start + degree, ~plain] = self.path(degree, penalty).coefs_at(lams[~plain]).T
        return w

    def path(self, degree: int, penalty: str) -> Path:
        """The weights at every λ, found on at most `degree` rows that give the same loss."""
        if (degree, penalty) not in self._paths:
            rows = min(degree, len(self._newton))
            X, y = self._compressed[:rows, :degree], self._z[:rows]
            if not rows:  # x is constant
                X, y, rows = np.zeros((1, degree)), np.zeros(1), 1
            share = np.sqrt(rows / len(self._y))
            self._paths[degree, penalty] = PATHS[penalty](share * X, share * y, intercept=False)
        return self._paths[degree, penalty]

    def is_precise(self, degree: int, lam: float) -> bool:
        """Whether the penalised problem survives the rounding of the powers to 64 bits."""
        rows = min(degree, len(self._newton))
        if degree > self._highest_power:
            return False
        if not rows or (self._standardize and self._intercept and lam > 1e-14):
            return True
        problem, root_n = _first_columns(self._in_powers, degree), np.sqrt(len(self._y))
        sizes = np.hypot(problem.norms, root_n * problem.scaling.center / problem.scaling.scale)
        penalty = root_n * np.sqrt(lam) * np.eye(degree)
        s = linalg.svdvals(np.vstack([self._compressed[:, :degree], penalty]) / sizes)
        least = max(10 * EPS / WORST_FLOOR, rank_threshold(s[0], (len(self._y), degree)))
        return bool(s[rows - 1] > least)

    def require_precision(self, degree: int, lam: float) -> None:
        if not self.is_precise(degree, lam):
            remedy = "raise lam" if self._standardize else "pass standardize=True"
            raise PrecisionError(
                f"The powers of x up to {degree} are too large or too alike for 64-bit floats. "
                f"Lower the degree, or {remedy}."
            )

    def _is_plain(self, degree: int, lam: ArrayLike) -> Array:
        """Where the curve is the same in any basis: nothing is penalised, and there is one best."""
        return (np.equal(lam, 0) & (degree <= len(self._newton))) | (degree == 0)

    def _least_squares(self, degree: int) -> Array:
        w: Array = self._inverse[:degree, :degree] @ self._z[:degree]
        return w

    @cached_property
    def _inverse(self) -> Array:
        """R is triangular, so the corner of its inverse serves each lower degree."""
        return np.linalg.inv(self._R)

    @cached_property
    def _highest_power(self) -> int:
        """The last power that a solver can take."""
        peak = np.abs(self._powers(self._x[[self._x.argmin(), self._x.argmax()]])).max(axis=0)
        return int(np.count_nonzero((peak < LARGEST) & ((peak > 1e20 / LARGEST) | (peak[:1] == 0))))

    @cached_property
    def _in_powers(self) -> Problem:
        return self._prepare(self._powers(self._x, self._highest_power), self._standardize)

    @cached_property
    def _compressed(self) -> Array:
        """The powers in the orthonormal basis Q, where y is z."""
        compressed: Array = self._Q.T @ self._in_powers.X
        return compressed

    def _prepare(self, columns: Array, standardize: bool) -> Problem:
        columns = columns if columns.size else np.zeros((len(self._x), 1))
        return prepare(columns, self._y, self._intercept, standardize)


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


def degree_errors(
    x: ArrayLike, y: ArrayLike, degree: int, penalty: str = "ridge", **options: bool
) -> Callable[[Array], tuple[Array, Array]]:
    """A function from λs to training and 10-fold held-out errors, a row for each degree from 0.

    The held-out errors are those of `cross_validate`, but each fold's rows are read only once.
    """
    X, target = as_data(x, y)
    x, everything = X[:, 0], np.arange(len(X))
    splits = [(everything, everything)]
    splits += [(np.delete(everything, test), test) for test in split_rows(len(X))]
    models = [Polynomials(x[train], target[train], degree, **options) for train, _ in splits]

    def errors(lams: Array) -> tuple[Array, Array]:
        training, *folds = (
            model.errors(x[test], target[test], lams, penalty)
            for model, (_, test) in zip(models, splits, strict=True)
        )
        return training, np.mean(folds, axis=0)

    return errors


def _first_columns(problem: Problem, count: int) -> Problem:
    scaling = Scaling(center=problem.scaling.center[:count], scale=problem.scaling.scale[:count])
    return replace(problem, X=problem.X[:, :count], scaling=scaling)
