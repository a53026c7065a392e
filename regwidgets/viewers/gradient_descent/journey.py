"""One run of descent, in the coordinates in which its steps were taken."""

from dataclasses import dataclass

import numpy as np

from regwidgets.arrays import Array, Indices
from regwidgets.solvers.linear.descent import DescentProblem

_EVERY_STEP_UP_TO = 200


@dataclass(frozen=True, eq=False)
class Journey:
    """`path` has θ at each step. `goal` is the minimum, and `surplus` the objective above it."""

    path: Array
    losses: Array
    diverged: bool
    goal: Array
    surplus: Array

    @classmethod
    def of(
        cls, problem: DescentProblem, path: Array, diverged: bool, goal: Array, lam: float
    ) -> "Journey":
        excess = problem.excess(path, lam)
        return cls(
            path, problem.loss.minimum + excess, diverged, goal, excess - problem.excess(goal, lam)
        )

    def steps(self, n_steps: int) -> Indices:
        """The steps to draw, up to `n_steps` or the end of the run. Long runs are thinned."""
        last = min(n_steps, len(self.path) - 1)
        if last <= 2 * _EVERY_STEP_UP_TO:
            return np.arange(last + 1)
        later = np.linspace(_EVERY_STEP_UP_TO, last, _EVERY_STEP_UP_TO).astype(np.intp)
        return np.append(np.arange(_EVERY_STEP_UP_TO), later)
