"""What the panels need to know of a family of fits: the powers of x, or the user's own features."""

from abc import ABC, abstractmethod
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from regwidgets.arrays import Array, Indices
from regwidgets.data import Table
from regwidgets.plotting.lam_axis import LamAxis
from regwidgets.solvers import (
    CurveFit,
    Path,
    PrecisionError,
    cross_validate,
    feature_fit,
    polynomial,
)
from regwidgets.solvers.linear.feature_maps import PATHS, SOLVERS, FeatureMap, expand
from regwidgets.viewers.polynomial_fit.refits import DegreeErrors, Refit

R = TypeVar("R")

_WIDEST_RANGE = 1e12  # of λ on standardised powers; smaller ones change nothing that can be seen


class Errors(NamedTuple):
    """Mean squared errors at `places`, which are degrees or λs; `current` is the fit's index."""

    places: Array
    training: Array
    held_out: Array
    current: int


@dataclass(frozen=True, eq=False)
class Model(ABC, Generic[R]):
    """`R` is what is kept of a refit to resampled rows."""

    table: Table
    penalty: str
    intercept: bool
    standardize: bool
    _refits: list[R] = field(default_factory=list, init=False)

    @abstractmethod
    def fit(self, degree: int, lam: float) -> CurveFit: ...

    @abstractmethod
    def errors(self, degree: int, lam: float, stops: tuple[float, ...]) -> Errors:
        """`stops` are the λ that are likely to be asked for next."""

    @property
    @abstractmethod
    def lam_axis(self) -> LamAxis: ...

    @abstractmethod
    def unpenalised_weights(self) -> list[Array]:
        """The weights that the coefficients' panel must have room for."""

    @abstractmethod
    def _refit(self, rows: Indices) -> R: ...

    @abstractmethod
    def _refit_curve(self, refit: R, x: Array, degree: int, lam: float) -> Array: ...

    def curve(self, fit: CurveFit, x: Array) -> Array:
        return fit.predict(x)

    def resampled(self, x: Array, degree: int, lam: float, count: int) -> list[Array]:
        """Curves fitted to N rows drawn with replacement; the same draws at every degree and λ."""
        n = self.table.n_rows
        for seed in range(len(self._refits), count):
            self._refits.append(self._refit(np.random.default_rng(seed).integers(n, size=n)))
        curves = []
        for refit in self._refits[:count]:
            with suppress(PrecisionError):
                curves.append(self._refit_curve(refit, x, degree, lam))
        return curves

    @property
    def _options(self) -> dict[str, bool]:
        return {"intercept": self.intercept, "standardize": self.standardize}


@dataclass(frozen=True, eq=False)
class Powers(Model[Refit]):
    max_degree: int

    @cached_property
    def _all(self) -> Refit:
        return self._refit(np.arange(self.table.n_rows))

    @cached_property
    def _errors(self) -> DegreeErrors:
        return DegreeErrors(self.table.X[:, 0], self.table.y, self._refit)

    @cached_property
    def safe_degree(self) -> int:
        """The highest degree that can be fitted at every λ of the slider."""
        lam = 1 / _WIDEST_RANGE if self.standardize else 0.0
        degrees = range(self.max_degree, 1, -1)
        return next((k for k in degrees if self._all.bases.is_precise(k, lam)), 1)

    @cached_property
    def lam_axis(self) -> LamAxis:
        axis = LamAxis.of(self._all.path(self.safe_degree))
        top = min(axis.top, 100) if self.penalty == "ridge" else axis.top
        least = top / _WIDEST_RANGE if self.standardize else 0
        return LamAxis(max(axis.bend, least), axis.top)

    def fit(self, degree: int, lam: float) -> CurveFit:
        return polynomial(self.table.X, self.table.y, degree, lam, self.penalty, **self._options)

    def errors(self, degree: int, lam: float, stops: tuple[float, ...]) -> Errors:
        training, held_out = self._errors(lam, stops)
        return Errors(np.arange(self.max_degree + 1.0), training, held_out, degree)

    def unpenalised_weights(self) -> list[Array]:
        top = max(1, min(self.max_degree, self._all.bases.rank))
        return [self.fit(degree, 0).weights for degree in {1, (top + 1) // 2, top}]

    def _refit(self, rows: Indices) -> Refit:
        x, y = self.table.X[rows, 0], self.table.y[rows]
        return Refit(x, y, self.max_degree, self.penalty, **self._options)

    def _refit_curve(self, refit: Refit, x: Array, degree: int, lam: float) -> Array:
        return refit.curve(x, degree, lam)


@dataclass(frozen=True, eq=False)
class OwnFeatures(Model[Path]):
    features: FeatureMap
    _scores: dict[tuple[float, ...], tuple[Array, Array]] = field(default_factory=dict, init=False)

    @cached_property
    def _design(self) -> Array:
        return expand(self.features, self.table.X)[0]

    @cached_property
    def _path(self) -> Path:
        return self._refit(np.arange(self.table.n_rows))

    @cached_property
    def lam_axis(self) -> LamAxis:
        return LamAxis.of(self._path)

    def fit(self, degree: int, lam: float) -> CurveFit:
        table = self.table
        return feature_fit(table.X, table.y, self.features, lam, self.penalty, **self._options)

    def curve(self, fit: CurveFit, x: Array) -> Array:
        return self._on(x) @ fit.coef + fit.intercept

    def errors(self, degree: int, lam: float, stops: tuple[float, ...]) -> Errors:
        if stops not in self._scores:
            self._scores[stops] = self._score(stops)
        places, (training, held_out) = np.array(stops), self._scores[stops]
        current = int(np.searchsorted(places, lam))
        if lam not in stops:
            own = np.vstack([[lam], *self._score((lam,))])
            places, training, held_out = np.insert([places, training, held_out], [current], own, 1)
        return Errors(places, training, held_out, current)

    def unpenalised_weights(self) -> list[Array]:
        return [self._path.coefs_at([0.0])[0] * self._path.scale]

    def _score(self, lams: tuple[float, ...]) -> tuple[Array, Array]:
        design, y = self._design, self.table.y
        training = np.mean((self._path.predict(design, lams).T - y) ** 2, axis=1)
        options: dict[str, Any] = {"lam": lams, **self._options}
        return training, cross_validate(SOLVERS[self.penalty], design, y, **options).mean

    def _on(self, x: Array) -> Array:
        """The features, or NaN where there are none, as for log x to the left of 0."""
        design = expand(self.features, x[:, None], finite=False)[0]
        return np.where(np.isfinite(design), design, np.nan)

    def _refit(self, rows: Indices) -> Path:
        return PATHS[self.penalty](self._design[rows], self.table.y[rows], **self._options)

    def _refit_curve(self, refit: Path, x: Array, degree: int, lam: float) -> Array:
        problem = refit.problem
        centred = self._on(x) - problem.scaling.center
        curve: Array = centred @ refit.coefs_at([lam])[0] + problem.y_center
        return curve
