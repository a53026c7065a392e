"""What the kernel solvers return: a sum of bumps, one for each training point."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import Array, Indices, Labels, Mask, as_features
from regwidgets.kernels.base import Kernel
from regwidgets.solvers.results import Fit, Frozen, LinearFit

CLEAR_FLOOR = 1e-6  # a rounding floor well clear of the one at which a fit is refused
_BLOCK = 1_000_000  # kernel values held at once while predicting


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Rows(Frozen):
    """Training data as a solver sees it: points = (X − center)/scale − origin, and y − level.

    Standardising sets `center` and `scale`, and changes the fit. `origin` and `level` only keep
    large offsets from costing digits; the intercept makes up for them.
    """

    points: Array
    y: Array
    center: Array
    scale: Array
    origin: Array
    level: float
    spread: float
    labels: Labels

    def place(self, X: ArrayLike) -> Array:
        """New rows, treated as the training rows were."""
        new = as_features(X, len(self.scale), labels=self.labels)
        return (new - self.center) / self.scale - self.origin

    def take(self, rows: Indices) -> "Rows":
        return replace(self, points=self.points[rows], y=self.y[rows])

    def intercept(self, kernel: Kernel, coef: Array, b: float) -> float:
        """The user's intercept, from the b that goes with these points and this y."""
        if self.origin.any() and len(coef):
            moved = kernel(self.points, -self.origin[None])
            unmoved = kernel(self.points + self.origin, 0 * self.origin[None])
            b += float(coef @ (moved - unmoved)[:, 0])
        return self.level + b


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class KernelFit(Fit):
    """ŷ(x) = Σᵢ dual_coefᵢ·κ(xᵢ, x) + intercept, where κ sees standardised rows if that was asked.

    `residuals` are those of the training rows, and `gap` is a share of the spread of y.
    """

    kernel: Kernel
    dual_coef: Array
    lam: float
    residuals: Array
    _rows: Rows
    _b: float

    @property
    def support(self) -> Indices:
        """The rows whose coefficient is not zero."""
        return self.dual_coef.nonzero()[0]

    @property
    def fitted(self) -> Array:
        """The predictions for the training rows."""
        return self._rows.y - self.residuals + self._rows.level

    @property
    def weights(self) -> Array:
        """The primal weights w = Φᵀ·dual_coef, for a kernel with a finite feature map."""
        rows = self._rows
        at_origin = self.kernel.features(rows.origin[None])
        if not len(rows.y):
            return np.zeros(at_origin.size)
        # Moved features are the true ones less a constant, which coefficients of sum 0 ignore.
        return np.asarray(self.dual_coef @ self.kernel.features(rows.points))

    def predict(self, X: ArrayLike) -> Array:
        new, support = self._rows.place(X), self.support
        values: Array = np.full(len(new), self._b)
        if len(support):
            points, coef = self._rows.points[support], self.dual_coef[support]
            size = max(1, _BLOCK // len(support))
            for start in range(0, len(new), size):
                block = np.s_[start : start + size]
                values[block] += self.kernel(new[block], points) @ coef
        values += self._rows.level
        return values

    def bumps(self, X: ArrayLike, rows: Indices | None = None) -> Array:
        """A column dual_coefᵢ·κ(xᵢ, ·), evaluated on X, for each training row i or those in `rows`.

        All of them and the intercept add up to ŷ.
        """
        chosen = np.s_[:] if rows is None else np.asarray(rows, dtype=np.intp)
        new, points = self._rows.place(X), self._rows.points[chosen]
        if not (len(new) and len(points)):
            return np.zeros((len(new), len(points)))
        origin = self._rows.origin
        return self.kernel(new + origin, points + origin) * self.dual_coef[chosen]

    def _shown(self) -> dict[str, object]:
        return {"kernel": self.kernel, "dual_coef": self.dual_coef, "intercept": self.intercept}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class KernelRidgeFit(KernelFit):
    """A kernel ridge fit. `dual_coef` is α."""

    _freedom: Callable[[], float]
    # The same function from the feature map, where the sum of bumps would lose digits.
    _primal: LinearFit | None = None

    @cached_property
    def degrees_of_freedom(self) -> float:
        """The trace of the matrix that takes y to the fitted values; an intercept counts 1."""
        return self._freedom()

    @property
    def weights(self) -> Array:
        return super().weights if self._primal is None else self._primal.coef

    def predict(self, X: ArrayLike) -> Array:
        new = self._rows.place(X)
        if self._primal is None or not len(new):
            return super().predict(X)
        return self._primal.predict(self.kernel.features(new)) + self._rows.level


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SVRFit(KernelFit):
    """A support vector regression fit. `dual_coef` is β."""

    C: float
    epsilon: float
    _edge_width: float  # a residual this close to ±ε is on the edge
    _refit_support: Callable[["SVRFit"], "SVRFit"]

    @property
    def inside(self) -> Mask:
        """For each row, whether |r| < ε."""
        return np.abs(self.residuals) < self.epsilon - self._edge_width

    @property
    def outside(self) -> Mask:
        """For each row, whether |r| > ε."""
        return np.abs(self.residuals) > self.epsilon + self._edge_width

    @property
    def on_edge(self) -> Mask:
        """For each row, whether |r| = ε to rounding."""
        return ~(self.inside | self.outside)

    @property
    def slack(self) -> Array:
        """max(0, |r| − ε): each row's distance from the tube."""
        return np.where(self.outside, np.abs(self.residuals) - self.epsilon, 0.0)

    @property
    def slack_above(self) -> Array:
        return np.where(self.residuals > 0, self.slack, 0.0)

    @property
    def slack_below(self) -> Array:
        return np.where(self.residuals < 0, self.slack, 0.0)

    @property
    def primal_objective(self) -> float:
        """½‖w‖² + C·Σ slack."""
        return self._squared_norm / 2 + self.C * float(self.slack.sum())

    @property
    def dual_objective(self) -> float:
        """yᵀβ − ε‖β‖₁ − ½βᵀKβ, the dual as a maximum. At the optimum it equals the primal."""
        beta = self.dual_coef
        return (
            float(self._rows.y @ beta - self.epsilon * np.abs(beta).sum()) - self._squared_norm / 2
        )

    @property
    def _squared_norm(self) -> float:
        return float(self.dual_coef @ (self._rows.y - self.residuals - self._b))

    def keep_support(self) -> "SVRFit":
        """Fit again, on the rows in `support` alone and at the same C. The function is the same.

        The scaling is kept, and so is b: with fewer points its interval may be wider.
        """
        return self._refit_support(self)

    def _shown(self) -> dict[str, object]:
        return {
            "kernel": self.kernel,
            "epsilon": self.epsilon,
            "C": self.C,
            "support": self.support,
            "intercept": self.intercept,
        }
