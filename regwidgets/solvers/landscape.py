"""The squared loss as a surface to descend: its slopes, its curvatures and its lowest point."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import Array, Indices, as_floats
from regwidgets.solvers.linear.svd import svd
from regwidgets.solvers.numerics.graded_svd import design_svd
from regwidgets.solvers.numerics.scaling import column_norms, prepare
from regwidgets.solvers.results import LinearFit
from regwidgets.text import count


class Landscape:
    """The squared loss over θ = (b, w), as `least + ‖c − Mθ‖²`. M has at most d + 1 rows, so a step
    costs the same however many rows the data has.

    θ belongs to the columns that descent works on, standardised or not.
    """

    def __init__(
        self, X: ArrayLike, y: ArrayLike, intercept: bool = True, standardize: bool = False
    ) -> None:
        self._problem = problem = prepare(X, y, intercept, standardize)
        parts, root_n = design_svd(problem), np.sqrt(len(problem.y))
        w = parts.shortest()
        self.least = float(np.mean((problem.y - problem.X @ w) ** 2))
        self.M, self.c = parts.s[:, None] * parts.Vt / root_n, parts.z / root_n
        self.optimum = w
        self.first_weight = int(problem.intercept)  # the place of w₁ in θ
        self._origin = problem.scaling.center * standardize  # of the columns, in the data's units
        if problem.intercept:
            means = problem.scaling.center - self._origin
            self.M = np.block([[1.0, means], [np.zeros((len(self.M), 1)), self.M]])
            self.c = np.append(problem.y_center, self.c)
            self.optimum = np.append(problem.y_center - means @ w, w)

    @cached_property
    def curvatures(self) -> Array:
        """The eigenvalues of (2/N)XᵀX that are not zero, falling. X includes b's column of ones."""
        return np.asarray(2 * np.linalg.svd(self.M.T, compute_uv=False) ** 2)

    @property
    def L(self) -> float:
        return float(self.curvatures.max(initial=0.0))

    @property
    def mu(self) -> float:
        return float(self.curvatures[-1]) if len(self.M) == len(self.optimum) else 0.0

    @property
    def step_limit(self) -> float:
        """2/L. A loss that is flat everywhere has no limit, and gets 1 to stand for it."""
        return 2 / self.L if self.L else 1.0

    @property
    def best_step(self) -> float:
        """2/(L + μ), where μ leaves out the directions in which the loss is flat."""
        return float(2 / (self.L + self.curvatures[-1])) if self.L else 0.5

    def rates(self, steps: ArrayLike) -> Array:
        """For each step size, the most of the distance to the optimum that one step can leave."""
        ends = self.curvatures[[0, -1]] if self.L else np.zeros(1)
        return np.asarray(np.abs(1 - np.multiply.outer(steps, ends)).max(axis=-1))

    @property
    def lam_max(self) -> float:
        """The least λ at which the lasso sets every weight to zero."""
        first = self.first_weight
        return float(2 * np.abs(self.c[first:] @ self.M[first:, first:]).max())

    @cached_property
    def weightiest(self) -> Indices:
        """The places of the weights in θ, from the largest effect at the optimum to the least."""
        effects = np.abs(self.optimum[self.first_weight :]) * self._problem.norms
        return self.first_weight + np.argsort(-effects, kind="stable")

    def to_data_units(self, theta: Array) -> Array:
        """One θ, or a row of them for each iterate, as (b, w) for the columns as given."""
        own = np.array(theta, dtype=float)
        own[..., self.first_weight :] /= self._problem.scaling.scale
        own[..., 0] -= own[..., self.first_weight :] @ self._origin
        return np.asarray(own + 0.0)

    def from_data_units(self, own: ArrayLike) -> Array:
        theta = np.array(own, dtype=float)
        theta[..., 0] += theta[..., self.first_weight :] @ self._origin
        theta[..., self.first_weight :] *= self._problem.scaling.scale
        return theta

    def starting_point(self, start: ArrayLike | None) -> Array:
        """θ for (b, w) in the data's units, or for w alone with the b that suits it best."""
        problem, size = self._problem, len(self.optimum)
        own = np.zeros(size) if start is None else np.atleast_1d(as_floats(start, "start"))
        if self.first_weight and own.shape == (size - 1,):
            own = np.append(problem.y_center - problem.scaling.center @ own, own)
        if own.shape != (size,):
            weights = count(size - self.first_weight, "weight")
            b = ", with or without b first" * self.first_weight
            raise ValueError(f"start must hold {weights}{b}, but its shape is {own.shape}.")
        return self.from_data_units(own)

    def nearest_minimum(self, theta: Array) -> Array:
        """Where gradient descent from θ ends: it never moves along a direction that is flat."""
        if len(self.M) == len(self.optimum):
            return np.asarray(self.optimum)
        return np.asarray(theta + self._sloping @ (self._sloping.T @ (self.optimum - theta)))

    @cached_property
    def _sloping(self) -> Array:
        return np.asarray(np.linalg.qr(self.M.T).Q)

    def shadow(self, axes: list[int]) -> Array:
        """The matrix of the loss as a quadratic in θ[axes], when the rest of θ is at its best."""
        shown, rest = self.M[:, axes], np.delete(self.M, axes, axis=1)
        if rest.any():
            lengths = column_norms(rest)
            parts = svd(rest[:, lengths > 0] / lengths[lengths > 0])
            absorbed = parts.U[:, : parts.rank]
            shown = shown - absorbed @ (absorbed.T @ shown)
        return np.asarray(shown.T @ shown)

    def excess(self, theta: Array, lam: float = 0.0) -> Array:
        """The objective at each θ, less the least squared loss."""
        misses = self.c - theta @ self.M.T
        penalty = lam * np.abs(theta[..., self.first_weight :]).sum(axis=-1)
        return np.asarray((misses**2).sum(axis=-1) + penalty)

    def fit_at(self, theta: Array, lam: float = 0.0) -> LinearFit:
        """One θ as a fit, whose gap is measured on the data themselves."""
        problem, w = self._problem, theta[self.first_weight :]
        b = float(self.M[0] @ theta - self.c[0]) if self.first_weight else 0.0
        spread = float(np.sqrt(np.mean(problem.y**2))) or abs(problem.y_center) or 1.0
        return problem.fit(w, max(problem.gap(w, l1=lam), abs(b) / spread), b)
