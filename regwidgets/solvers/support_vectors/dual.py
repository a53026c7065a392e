"""The dual problem of support vector regression, and the test of whether a β solves it."""

from typing import NamedTuple

import numpy as np
from scipy.linalg import blas

from regwidgets.arrays import EPS, Array, Indices
from regwidgets.solvers.gram_matrix import Gram
from regwidgets.solvers.numerics.optimality import TOLERANCE


class Candidate(NamedTuple):
    """A feasible β, and how near it is to the optimum.

    With r = y − Kβ − b, a point with βᵢ = 0 needs |rᵢ| ≤ ε, a free one needs rᵢ = ε·sign(βᵢ), and
    one at its bound may lie beyond that. So each point accepts the b from `least` to `greatest`,
    and β is optimal if one b suits them all.
    """

    beta: Array
    f: Array  # Kβ
    least: Array
    greatest: Array
    b: float  # the middle of the interval that suits all points, or the best compromise
    violation: float  # by how much b misses the worst point's interval
    noise: float  # the rounding error of a residual
    weakest: float = 0.0  # where known, about the least eigenvalue of K on the free points

    @property
    def exact(self) -> bool:
        return self.violation <= 2 * self.noise


class Dual:
    """Minimise ½βᵀKβ − yᵀβ + ε‖β‖₁ subject to |βᵢ| ≤ boundᵢ and, with an intercept, Σβᵢ = 0.

    A point that stands for several equal rows has the sum of their coefficients, so its bound is
    copies·C. Errors are judged against `spread`, the size of y.
    """

    def __init__(
        self,
        gram: Gram,
        y: Array,
        copies: Array,
        epsilon: float,
        C: float,
        intercept: bool,
        spread: float,
    ) -> None:
        self.gram, self.y, self.copies, self.spread = gram, y, copies, spread
        self.epsilon, self.C, self.intercept = epsilon, C, intercept
        self.bound = C * copies
        self._lower_bound, self._ones = -self.bound, np.ones(len(y))
        self._noise_of_y = EPS * (3 * spread if intercept else spread + 2 * float(abs(y).max()))

    def free(self, beta: Array) -> Indices:
        """The points whose coefficient is neither zero nor at its bound."""
        return np.logical_and(beta, abs(beta) < self.bound).nonzero()[0]

    def free_intercept(self, now: Candidate, free: Indices) -> float:
        """The b that suits the free points on average."""
        return sum(now.least[free].tolist()) / len(free) if self.intercept else 0.0

    def assess(self, beta: Array, f: Array | None = None) -> Candidate:
        """How good a feasible β is."""
        f = self.gram.times(beta) if f is None else f
        rest = self.y - f
        # Both `+ 0.0` and `0.0 −` make a zero coefficient +0, which opens its interval both ways.
        least = rest - np.copysign(self.epsilon, beta + 0.0)
        greatest = rest + np.copysign(self.epsilon, 0.0 - beta)
        np.putmask(least, beta == self.bound, -np.inf)
        np.putmask(greatest, beta == self._lower_bound, np.inf)
        low, high = least.item(least.argmax()), greatest.item(greatest.argmin())
        b = (low + high) / 2 if self.intercept else 0.0
        noise = self.gram.rounding(beta, 1e-12 * self.spread) + self._noise_of_y
        return Candidate(beta, f, least, greatest, b, max(low - b, b - high, 0.0), noise)

    def good_enough(self, candidate: Candidate) -> bool:
        """Whether it is within what a fit promises, with room to spare."""
        return candidate.violation <= max(TOLERANCE / 10 * self.spread, 8 * candidate.noise)

    def edge_width(self, candidate: Candidate) -> float:
        """How near to ±ε a residual must be to count as on the tube's edge."""
        return max(TOLERANCE / 100 * self.spread, 5 * candidate.noise, 2 * candidate.violation)

    def imbalance(self, beta: Array) -> float:
        """|Σβᵢ| as a share of Σ|βᵢ|. Without an intercept the sum is free, and this is 0."""
        return self.intercept * abs(float(beta.dot(self._ones))) / (float(blas.dasum(beta)) or 1.0)

    def balanced(self, beta: Array) -> Array:
        """A β within its bounds, changed in place as little as it takes to make Σβ = 0."""
        if self.imbalance(beta) <= 2 * EPS:
            return beta
        excess = float(beta.sum())
        # The heavier side gives way: its free coefficients first, then as few others as will do.
        heavy = (beta * excess > 0).nonzero()[0]
        sizes = abs(beta[heavy])
        order = np.argsort(np.where(sizes < self.bound[heavy], -sizes, 0), kind="stable")
        heavy, sizes = heavy[order], sizes[order]
        kept = np.minimum(np.maximum(sizes.cumsum() - abs(excess), 0), sizes)
        beta[heavy] = np.copysign(kept, excess)
        return beta
