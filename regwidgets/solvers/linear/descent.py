"""Gradient descent and coordinate descent, with every iterate kept."""

from dataclasses import dataclass
from math import copysign

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import Array, check_integer, check_nonnegative, check_positive
from regwidgets.solvers.landscape import Landscape
from regwidgets.solvers.numerics.optimality import TOLERANCE, PrecisionError
from regwidgets.solvers.results import LinearFit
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
    return follow_gradient(Landscape(X, y, intercept, standardize), step, n_steps, start)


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
    return sweep_coordinates(Landscape(X, y, intercept, standardize), lam, n_steps, start)


def follow_gradient(
    land: Landscape, step: float, n_steps: int, start: ArrayLike | None = None
) -> GradientRun:
    """`gradient_descent` on data that are already factored."""
    path, diverged = gradient_path(land, step, n_steps, start)
    return GradientRun(**vars(_result(land, path, 0.0, diverged)), L=land.L, mu=land.mu)


def gradient_path(
    land: Landscape, step: float, n_steps: int, start: ArrayLike | None = None
) -> tuple[Array, bool]:
    """θ at each step, and whether it diverged. Unlike a fit's gap, this reads none of the rows."""
    step, M, c = check_positive(step, "step"), land.M, land.c
    path = np.empty((check_steps(land, n_steps) + 1, len(land.optimum)))
    path[0] = theta = land.starting_point(start)
    with np.errstate(over="ignore", invalid="ignore"):
        stride = 2 * step * M
        for k in range(1, len(path)):
            path[k] = theta = theta + (c - M @ theta) @ stride  # ∇ = −2Mᵀ(c − Mθ)
        excess = land.excess(path)
        bounded = np.logical_and.accumulate(excess <= _RUNAWAY * max(excess[0], c @ c))
    # The loss is convex in the number of steps: once it has risen, it rises for ever.
    risen = not excess[-1] <= excess[bounded].min() * (1 + TOLERANCE)
    return path[bounded], risen and step * land.L > 2


def sweep_coordinates(
    land: Landscape, lam: float, n_steps: int | None = None, start: ArrayLike | None = None
) -> Descent:
    """`coordinate_descent` on data that are already factored."""
    lam = check_nonnegative(lam, "lam")
    path = coordinate_path(land, lam, n_steps, start)
    run = _result(land, path, lam, diverged=False)
    if n_steps is None and not run.converged:
        raise PrecisionError(
            f"The columns are so alike that {count(len(path) - 1, 'sweep')} leave a gap of "
            f"{number(run.gap, 2)}. Pass n_steps to see the first sweeps, or call lasso."
        )
    return run


def coordinate_path(
    land: Landscape, lam: float, n_steps: int | None, start: ArrayLike | None = None
) -> Array:
    """θ at the start and after each sweep."""
    first, theta = land.first_weight, land.starting_point(start)
    M, c = land.M[first:, first:], land.c[first:]  # without b's row, the columns are centred
    if n_steps is None:
        most = _MOST_UPDATES // (M.shape[1] + 2)
        path = _sweeps(M, c, lam, theta[first:], most, settled=1e-27 * float(c @ c))
    else:
        most = check_steps(land, n_steps)
        path = _sweeps(M, c, lam, theta[first:], most, settled=0.0)
        path = path[np.minimum(np.arange(most + 1), len(path) - 1)]
    if first:
        path = np.column_stack([land.c[0] - path @ land.M[0, 1:], path])
        path[0] = theta
    return path


def check_steps(land: Landscape, n_steps: int) -> int:
    """Refuse a run whose iterates would not fit in memory."""
    return check_integer(n_steps, "n_steps", 0, min(MOST_STEPS, _MOST_NUMBERS // len(land.optimum)))


def _sweeps(M: Array, c: Array, lam: float, start: Array, most: int, settled: float) -> Array:
    """w after each sweep over ‖c − Mw‖² + λ‖w‖₁, until none moves Mw by more than √`settled`."""
    columns = [(x, float(x @ x)) for x in M.T.copy()]
    path, w, threshold = [start], start.tolist(), lam / 2
    for _ in range(most):
        r, moved = c - M @ path[-1], 0.0
        for j, (x, square) in enumerate(columns):
            pull = float(x.dot(r)) + square * w[j]
            # Soft thresholding: the penalty takes λ/2 off the pull, or cancels it.
            best = (pull - copysign(threshold, pull)) / square if abs(pull) > threshold else 0.0
            if change := best - w[j]:
                r -= change * x
                w[j], moved = best, max(moved, square * change * change)
        path.append(np.array(w))
        if moved <= settled:
            break
    return np.array(path)


def _result(land: Landscape, path: Array, lam: float, diverged: bool) -> Descent:
    return Descent(
        **vars(land.fit_at(path[-1], lam)),
        iterates=land.to_data_units(path),
        losses=land.least + land.excess(path, lam),
        diverged=diverged,
    )
