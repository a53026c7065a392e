"""The dual problem of support vector regression, and the test of whether a β solves it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regwidgets.solvers.checks import EPS, Array, Indices
from regwidgets.solvers.gram_matrix import Gram


@dataclass(frozen=True, eq=False)
class Dual:
    """Minimise ½βᵀKβ − yᵀβ + ε‖β‖₁ subject to |βᵢ| ≤ boundᵢ and, with an intercept, Σβᵢ = 0.

    A point that stands for several equal rows has their coefficients' sum, so its bound is
    copies·C. `spread` is the size of y, against which errors are judged.
    """

    gram: Gram
    y: Array
    copies: Array
    epsilon: float
    C: float
    intercept: bool
    spread: float

    @cached_property
    def bound(self) -> Array:
        return self.C * self.copies

    @cached_property
    def _own_rounding(self) -> float:
        return 2 * EPS * float(np.abs(self.y).max()) + EPS * self.spread

    def noise(self, beta: Array) -> float:
        """The rounding error of a residual."""
        return self.gram.rounding(beta, 1e-12 * self.spread) + self._own_rounding

    def free(self, beta: Array) -> Indices:
        """The points whose coefficient is neither zero nor at its bound."""
        return ((beta != 0) & (np.abs(beta) < self.bound)).nonzero()[0]

    def limits(self, beta: Array, f: Array) -> tuple[Array, Array]:
        """For f = Kβ, the least and the greatest intercept b that each point would accept.

        A point with β = 0 accepts |r| ≤ ε, a free one r = ε·sign(β), and one at its bound any r
        beyond that, where r = y − f − b. β is optimal if some b suits them all.
        """
        rest = self.y - f
        least = rest - np.copysign(self.epsilon, beta + 0.0)
        greatest = rest + np.copysign(self.epsilon, 0.0 - beta)
        least[beta >= self.bound] = -np.inf
        greatest[beta <= -self.bound] = np.inf
        return least, greatest

    def best_intercept(self, least: Array, greatest: Array) -> tuple[float, float]:
        """The middle of the interval for b, and by how much the worst point objects to it."""
        low, high = float(least[least.argmax()]), float(greatest[greatest.argmin()])
        b = (low + high) / 2 if self.intercept else 0.0
        return b, max(low - b, b - high, 0.0)

    def assess(self, beta: Array) -> "Solution":
        """How good this β is, from a fresh product Kβ."""
        f = self.gram.times(beta)
        return Solution(beta, f, *self.best_intercept(*self.limits(beta, f)), self.noise(beta))

    def excess(self, beta: Array) -> float:
        """Σβ, if it ought to be 0 and is more than rounding."""
        total = float(beta.sum()) if self.intercept else 0.0
        return total if abs(total) > 2 * EPS * np.abs(beta).sum() else 0.0

    def feasible(self, beta: Array) -> Array:
        """A β near the given one that keeps the constraints."""
        beta = np.minimum(np.maximum(beta, -self.bound), self.bound)
        if not (excess := self.excess(beta)):
            return beta
        # The heavier side gives way: its free coefficients first, then as few others as will do.
        heavy = (beta * excess > 0).nonzero()[0]
        heavy = heavy[np.argsort(np.abs(beta[heavy]) == self.bound[heavy], kind="stable")]
        sizes = np.abs(beta[heavy])
        beta[heavy] = np.copysign(np.clip(sizes.cumsum() - abs(excess), 0, sizes), excess)
        return beta


@dataclass(frozen=True, eq=False)
class Solution:
    """β with f = Kβ, its best b, its worst `violation` in the units of y, and rounding's share."""

    beta: Array
    f: Array
    b: float
    violation: float
    noise: float

    @property
    def exact(self) -> bool:
        return self.violation <= 2 * self.noise
