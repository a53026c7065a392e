"""The data of SVR's dual problem, and the bookkeeping of its active-set method.

The problem, its KKT conditions and the method itself are in `solvers/kernel/svr.py`. This file
decides what counts as rounding error, how many points join the working set, and when to stop.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from regwidgets.arrays import EPS, Array, Indices
from regwidgets.solvers.numerics.gram_matrix import Gram, RowCacheGram
from regwidgets.solvers.numerics.optimality import TOLERANCE, check_optimality

_REMEDY = "Rescale x or pass standardize=True, or else lower C (raise lam)."
_MANY_ENTERING = 100  # more join the working set at once only if its factor is very dear
_POLISHING_ITERATIONS = 12  # spent on rounding error, once the answer is within tolerance
_MAX_WORK = 1e9  # the sum over the iterations of (free points)², which bounds the time


class Iterate(NamedTuple):
    """A β that meets the constraints, and how near it is to meeting the KKT conditions."""

    beta: Array
    K_beta: Array
    b_low: Array  # point i meets its condition if b_low[i] ≤ b ≤ b_high[i]
    b_high: Array
    b: float  # the middle of the interval that suits all points, or else the best compromise
    violation: float  # by how much b misses the worst point's interval
    rounding_error: float  # of a residual


@dataclass(frozen=True, eq=False, kw_only=True)
class Dual:
    """Minimise ½βᵀKβ − yᵀβ + ε‖β‖₁ subject to |βᵢ| ≤ boundᵢ and, with an intercept, Σβᵢ = 0.

    A point that stands for several equal rows has the sum of their coefficients, so its bound is
    C times the number of copies. Errors are judged against `spread`, the range of y.
    """

    K: Gram
    y: Array
    epsilon: float
    C: float
    bound: Array
    has_intercept: bool
    spread: float

    def free(self, beta: Array) -> Indices:
        """The points whose coefficient is neither zero nor at its bound."""
        return np.logical_and(beta, abs(beta) < self.bound).nonzero()[0]

    def K_times(self, beta: Array, previous: Iterate | None) -> Array:
        """Kβ. For a large K it is an update of the previous product, if rounding is negligible."""
        is_large = isinstance(self.K, RowCacheGram)
        if is_large and previous and previous.rounding_error <= TOLERANCE / 1000 * self.spread:
            return previous.K_beta + self.K @ (beta - previous.beta)
        return self.K @ beta

    def rounding_error(self, beta: Array) -> float:
        """The rounding error of a residual, from y and from Kβ."""
        size_of_y = self.spread if self.has_intercept else float(abs(self.y).max())
        from_y = EPS * (self.spread + 2 * size_of_y)
        return from_y + self.K.rounding_error(beta, negligible=1e-12 * self.spread)

    def within_tolerance(self, iterate: Iterate) -> bool:
        """Whether it is as accurate as a fit must be, with room to spare."""
        return iterate.violation <= max(TOLERANCE / 10 * self.spread, 8 * iterate.rounding_error)

    def is_well_conditioned(self, iterate: Iterate) -> bool:
        """Whether its rounding error is too small for the start to show in the answer."""
        return 10 * iterate.rounding_error <= TOLERANCE * self.spread

    def edge_tolerance(self, iterate: Iterate) -> float:
        """How near to ±ε a residual must be to count as on the tube's edge."""
        return max(TOLERANCE / 100 * self.spread, 5 * iterate.rounding_error, 2 * iterate.violation)

    def checked_gap(self, iterate: Iterate, b: float) -> float:
        """How far β and b are from the KKT conditions, or a PrecisionError if that is too far."""
        violation = max(iterate.b_low.max() - b, b - iterate.b_high.min(), 0.0)
        violation += self.K.approximation_error(iterate.beta)
        gap = max(violation / self.spread, self.imbalance(iterate.beta))
        return check_optimality(gap, 10 * iterate.rounding_error / self.spread, _REMEDY)

    def imbalance(self, beta: Array) -> float:
        """|Σβᵢ| as a share of Σ|βᵢ|. Without an intercept the sum is free, and this is 0."""
        if not self.has_intercept:
            return 0.0
        return abs(float(beta.sum())) / (float(abs(beta).sum()) or 1.0)

    def with_zero_sum(self, beta: Array) -> Array:
        """A β within its bounds, changed in place as little as it takes to make Σβᵢ = 0."""
        excess = float(beta.sum())
        if not self.has_intercept or abs(excess) <= 2 * EPS * abs(beta).sum():
            return beta
        # The heavier side gives way: its free coefficients first, then as few others as will do.
        heavy = (beta * excess > 0).nonzero()[0]
        sizes = abs(beta[heavy])
        order = np.argsort(np.where(sizes < self.bound[heavy], -sizes, 0), kind="stable")
        heavy, sizes = heavy[order], sizes[order]
        kept = (sizes.cumsum() - abs(excess)).clip(0, sizes)
        beta[heavy] = np.copysign(kept, excess)
        return beta


def working_set(dual: Dual, iterate: Iterate) -> tuple[Indices, float]:
    """The free points and the worst violators of the KKT conditions, and the b to judge them by."""
    free = dual.free(iterate.beta)
    b = 0.0
    if dual.has_intercept:
        if not len(free):  # only a pair can move and keep Σβᵢ = 0
            return np.array([iterate.b_low.argmax(), iterate.b_high.argmin()]), iterate.b
        b = float(iterate.b_low[free].sum()) / len(free)
    violations = np.maximum(iterate.b_low - b, b - iterate.b_high)
    if len(free) and violations[free].max() > iterate.violation / 2:
        return free, b  # until these have settled, the others' violations say little
    violations[free] = 0
    entering = (violations > iterate.rounding_error).nonzero()[0]
    # More than these would mostly return to their bounds at once, and waste the iteration.
    for_the_free = max(min(len(free) // 3, _MANY_ENTERING), len(free) // 6)
    limit = max(4, min(len(entering) // 16, 32), for_the_free)
    if len(entering) > limit:
        entering = entering[violations[entering].argsort()[::-1]]
        if dual.has_intercept:  # rising and falling ones take turns, as Σβᵢ = 0 needs both
            rising = iterate.b_low[entering] > b
            entering = entering[np.where(rising, rising.cumsum(), (~rising).cumsum()).argsort()]
    return np.concatenate([free, entering[:limit]]), b


def count_violators(iterate: Iterate) -> int:
    """How many points break their KKT condition."""
    return int(np.count_nonzero((iterate.b_low > iterate.b) | (iterate.b_high < iterate.b)))


class StoppingRule:
    """Ends the active-set method, and remembers the `best` iterate that it has been shown.

    With `may_give_up`, it also ends a search that smoothing would finish sooner.
    """

    def __init__(self, dual: Dual, first: Iterate, max_iterations: int, may_give_up: bool) -> None:
        self.best = first
        self._dual, self._may_give_up = dual, may_give_up
        self._iterations_left, self._work = max_iterations, 0

    def is_met(self, iterate: Iterate) -> bool:
        """Whether the KKT conditions hold to rounding, or more iterations are not worth it."""
        if iterate.violation <= 2 * iterate.rounding_error:
            self.best = iterate
            return True
        n_free = int(np.count_nonzero(iterate.b_low == iterate.b_high))
        if self._may_give_up and _mostly_reach_bound(iterate, n_free):
            self.best = iterate
            return True
        if iterate.violation < self.best.violation:
            self.best = iterate
        if self._dual.within_tolerance(self.best):
            self._iterations_left = min(self._iterations_left, _POLISHING_ITERATIONS)
        self._iterations_left -= 1
        self._work += n_free**2
        return self._iterations_left < 0 or self._work > _MAX_WORK


def _mostly_reach_bound(iterate: Iterate, n_free: int) -> bool:
    """Whether most coefficients have gone to ±C, which they do one by one, and many more may."""
    n = len(iterate.beta)
    n_at_bound = int(np.count_nonzero(iterate.beta)) - n_free
    return n_at_bound > 2 * n_free + n / 50 and count_violators(iterate) > n / 20
