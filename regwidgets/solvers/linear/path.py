"""Regularisation paths: the fits for every λ of ridge, the lasso and the elastic net."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import (
    Array,
    as_features,
    as_penalties,
    check_integer,
    check_nonnegative,
)
from regwidgets.solvers.numerics.graded_svd import DesignSVD, design_svd
from regwidgets.solvers.numerics.scaling import Problem
from regwidgets.solvers.results import Frozen, LinearFit, describe, read_only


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
    def spectrum(self) -> DesignSVD:
        return design_svd(self.problem, quickly=True)

    def at(self, lam: float) -> LinearFit:
        """The exact fit at any λ."""
        lam = check_nonnegative(lam, "lam")
        w = self._weights(np.array([lam]))[0]
        return self.problem.checked_fit(w, lam * self.l1_ratio, lam * (1 - self.l1_ratio))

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
        return np.geomspace(*self._span(), check_integer(n, "n", 2))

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


def _falling(lams: ArrayLike | None) -> Array | None:
    return None if lams is None else np.sort(as_penalties(lams))[::-1]
