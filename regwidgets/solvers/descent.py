"""Gradient descent and coordinate descent, with every iterate kept."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.solvers.checks import (
    TOLERANCE,
    Array,
    Indices,
    PrecisionError,
    as_floats,
    nonnegative,
    positive,
    whole,
)
from regwidgets.solvers.decomposition import svd
from regwidgets.solvers.fits import LinearFit
from regwidgets.solvers.scaling import column_norms, prepare
from regwidgets.solvers.spectrum import spectrum
from regwidgets.text import count, number

MOST_STEPS = 100_000
_MOST_NUMBERS = 20_000_000  # in all the iterates of one run
_MOST_UPDATES = 2_000_000  # of single weights, before coordinate descent gives up
_RUNAWAY = 1e30  # times the first loss: a run ends here, long before floats do


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Descent(LinearFit):
    """The last iterate as a fit, and the way there. `gap` says how far from optimal it still is.

    `iterates` has a row (b, w₁, …) for the start and for each step, in the data's own units and
    without b if there is no intercept. `losses` has the objective at each. A run that has
    `diverged` ends early if its loss passes 1e30 times the first.
    """

    iterates: Array
    losses: Array
    diverged: bool

    @property
    def converged(self) -> bool:
        return self.gap <= TOLERANCE

    @property
    def coefs(self) -> Array:
        """The iterates without b."""
        return self.iterates[:, -len(self.coef) :]

    def _shown(self) -> dict[str, object]:
        return super()._shown() | {"steps": len(self.losses) - 1, "diverged": self.diverged}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class GradientRun(Descent):
    """`L` and `mu` are the largest and smallest curvature: steps below 2/L converge."""

    L: float
    mu: float


def gradient_descent(
    X: ArrayLike,
    y: ArrayLike,
    step: float,
    n_steps: int,
    *,
    start: ArrayLike | None = None,
    intercept: bool = True,
    standardize: bool = False,
) -> GradientRun:
    """Descend (1/N)‖y − Xw − b‖² by `n_steps` of (b, w) ← (b, w) − step·∇.

    `start` is (b, w₁, …) in the data's own units, and zero by default; given w alone, b starts at
    its best for that w. With `standardize` the steps are taken on the standardised columns.
    """
    return Landscape(X, y, intercept, standardize).gradient_descent(step, n_steps, start)


def coordinate_descent(
    X: ArrayLike,
    y: ArrayLike,
    lam: float,
    n_steps: int | None = None,
    *,
    start: ArrayLike | None = None,
    intercept: bool = True,
    standardize: bool = False,
) -> Descent:
    """Descend (1/N)‖y − Xw − b‖² + λ‖w‖₁ by moving one weight at a time to its best value.

    A step is one sweep over the weights, with b at its best throughout. Without `n_steps` the
    sweeps go on until they reach the lasso's solution.
    """
    return Landscape(X, y, intercept, standardize).coordinate_descent(lam, n_steps, start)


class Landscape:
    """The squared loss over θ = (b, w), as `least + ‖c − Mθ‖²`. M has at most d + 1 rows, so a step
    costs the same however many rows the data has.

    θ belongs to the columns that descent works on, standardised or not.
    """

    def __init__(
        self, X: ArrayLike, y: ArrayLike, intercept: bool = True, standardize: bool = False
    ) -> None:
        self._problem = problem = prepare(X, y, intercept, standardize)
        parts, root_n = spectrum(problem), np.sqrt(len(problem.y))
        w = (parts.z / parts.s) @ parts.Vt
        self.least = float(np.mean((problem.y - problem.X @ w) ** 2))
        self.M, self.c = parts.s[:, None] * parts.Vt / root_n, parts.z / root_n
        self.optimum = w
        self._first = int(problem.intercept)  # where w begins in θ
        self._origin = problem.scaling.center * standardize  # of the columns, in the data's units
        if problem.intercept:
            means = problem.scaling.center - self._origin
            self.M = np.block([[1.0, means], [np.zeros((len(self.M), 1)), self.M]])
            self.c = np.append(problem.y_center, self.c)
            self.optimum = np.append(problem.y_center - means @ w, w)

    @cached_property
    def curvatures(self) -> Array:
        """The eigenvalues of (2/N)XᵀX that are not zero, falling. X includes b's column of ones."""
        return 2 * np.linalg.svd(self.M.T, compute_uv=False).astype(float) ** 2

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
        first = self._first
        return float(2 * np.abs(self.c[first:] @ self.M[first:, first:]).max())

    @cached_property
    def weightiest(self) -> Indices:
        """The places of the weights in θ, from the largest effect at the optimum to the least."""
        effects = np.abs(self.optimum[self._first :]) * self._problem.norms
        return self._first + np.argsort(-effects, kind="stable")

    def to_data_units(self, theta: Array) -> Array:
        """One θ, or a row of them for each iterate, as (b, w) for the columns as given."""
        own = np.array(theta, dtype=float)
        own[..., self._first :] /= self._problem.scaling.scale
        own[..., 0] -= own[..., self._first :] @ self._origin
        return own + 0.0

    def from_data_units(self, own: ArrayLike) -> Array:
        theta = np.array(own, dtype=float)
        theta[..., 0] += theta[..., self._first :] @ self._origin
        theta[..., self._first :] *= self._problem.scaling.scale
        return theta

    def starting_point(self, start: ArrayLike | None) -> Array:
        """θ for (b, w) in the data's units, or for w alone with the b that suits it best."""
        problem, size = self._problem, len(self.optimum)
        own = np.zeros(size) if start is None else np.atleast_1d(as_floats(start, "start"))
        if self._first and own.shape == (size - 1,):
            own = np.append(problem.y_center - problem.scaling.center @ own, own)
        if own.shape != (size,):
            raise ValueError(
                f"start must hold {count(size - self._first, 'weight')}"
                f"{', with or without b before them' * self._first}, but its shape is {own.shape}."
            )
        return self.from_data_units(own)

    def nearest_minimum(self, theta: Array) -> Array:
        """Where gradient descent from θ ends: it never moves along a direction that is flat."""
        if len(self.M) == len(self.optimum):
            return self.optimum
        return np.asarray(theta + self._sloping @ (self._sloping.T @ (self.optimum - theta)))

    @cached_property
    def _sloping(self) -> Array:
        return np.linalg.qr(self.M.T).Q.astype(float)

    def shadow(self, axes: list[int]) -> Array:
        """The matrix of the loss as a quadratic in θ[axes], when the rest of θ is at its best."""
        shown, rest = self.M[:, axes], np.delete(self.M, axes, axis=1)
        if rest.any():
            lengths = column_norms(rest)
            parts = svd(rest[:, lengths > 0] / lengths[lengths > 0])
            absorbed = parts.U[:, : parts.rank]
            shown = shown - absorbed @ (absorbed.T @ shown)
        return shown.T @ shown

    def excess(self, theta: Array, lam: float = 0.0) -> Array:
        """The objective at each θ, less the least squared loss."""
        misses = self.c - theta @ self.M.T
        penalty = lam * np.abs(theta[..., self._first :]).sum(axis=-1)
        return np.asarray((misses**2).sum(axis=-1) + penalty)

    def gradient_descent(
        self, step: float, n_steps: int, start: ArrayLike | None = None
    ) -> GradientRun:
        step, M, c = positive(step, "step"), self.M, self.c
        path = np.empty((self.check_steps(n_steps) + 1, len(self.optimum)))
        path[0] = theta = self.starting_point(start)
        with np.errstate(over="ignore", invalid="ignore"):
            stride = 2 * step * M
            for k in range(1, len(path)):
                path[k] = theta = theta + (c - M @ theta) @ stride  # ∇ = −2Mᵀ(c − Mθ)
            excess = self.excess(path)
            bounded = np.logical_and.accumulate(excess <= _RUNAWAY * max(excess[0], c @ c))
        # The loss is convex in the number of steps: once it has risen, it rises for ever.
        risen = not excess[-1] <= excess[bounded].min() * (1 + TOLERANCE)
        run = self._run(path[bounded], 0.0, diverged=risen and step * self.L > 2)
        return GradientRun(**vars(run), L=self.L, mu=self.mu)

    def coordinate_descent(
        self, lam: float, n_steps: int | None = None, start: ArrayLike | None = None
    ) -> Descent:
        lam, first, theta = nonnegative(lam, "lam"), self._first, self.starting_point(start)
        columns, target = list(self.M[first:, first:].T.copy()), self.c[first:]
        squares = [float(x @ x) for x in columns]
        sweeps = (
            _MOST_UPDATES // (len(columns) + 2) if n_steps is None else self.check_steps(n_steps)
        )
        path, w = [theta[first:]], theta[first:].tolist()
        still = 1e-27 * (target @ target) if n_steps is None else 0.0
        while len(path) <= sweeps:
            r, moved = target - self.M[first:, first:] @ w, 0.0
            for j, (x, square) in enumerate(zip(columns, squares, strict=True)):
                pull = float(x.dot(r)) + square * w[j]
                best = _soft(pull, lam / 2) / square if square else 0.0
                if change := best - w[j]:
                    r -= change * x
                    w[j], moved = best, max(moved, square * change * change)
            path.append(np.array(w))
            if moved <= still:
                break
        weights = np.array(path + path[-1:] * (0 if n_steps is None else sweeps + 1 - len(path)))
        if first:
            weights = np.column_stack([self.c[0] - weights @ self.M[0, 1:], weights])
            weights[0] = theta
        run = self._run(weights, lam, diverged=False)
        if n_steps is None and not run.converged:
            raise PrecisionError(
                f"The columns are so alike that {count(sweeps, 'sweep')} leave a gap of "
                f"{number(run.gap, 2)}. Pass n_steps to see the first sweeps, or call lasso."
            )
        return run

    def fit_at(self, theta: Array, lam: float = 0.0) -> LinearFit:
        """One θ as a fit, whose gap is measured on the data themselves."""
        problem, w = self._problem, theta[self._first :]
        b = float(self.M[0] @ theta - self.c[0]) if self._first else 0.0
        spread = float(np.sqrt(np.mean(problem.y**2))) or abs(problem.y_center) or 1.0
        return problem.fit(w, max(problem.gap(w, l1=lam), abs(b) / spread), b)

    def _run(self, path: Array, lam: float, diverged: bool) -> Descent:
        return Descent(
            **vars(self.fit_at(path[-1], lam)),
            iterates=self.to_data_units(path),
            losses=self.least + self.excess(path, lam),
            diverged=diverged,
        )

    def check_steps(self, n_steps: int) -> int:
        return whole(n_steps, "n_steps", 0, min(MOST_STEPS, _MOST_NUMBERS // len(self.optimum)))


def _soft(value: float, threshold: float) -> float:
    """`value` moved towards zero by `threshold`, and stopped there."""
    return value - min(max(value, -threshold), threshold)
