"""Of all the optimal β, the shortest.

Every optimal β gives the same residuals, so only points on the tube's edge have any choice. They
may trade coefficients in any way that keeps w = Σβᵢφ(xᵢ), and Σβᵢ, as they are.
"""

import numpy as np
from scipy.linalg import lapack

from regwidgets.arrays import Array, Indices
from regwidgets.solvers.gram_matrix import LARGE
from regwidgets.solvers.numerics.factorizations import cholesky, solve_factored
from regwidgets.solvers.numerics.line_search import first_zero
from regwidgets.solvers.support_vectors.dual import Candidate, Dual

_DEPENDENT = 2e-13  # a φ(x) is a mix of others if they explain all but this share of κ(x, x)
_SURE = 1e-6  # β counts as determined if rounding moves it by less than this share


def shortest(dual: Dual, found: Candidate) -> tuple[Candidate, bool]:
    """The shortest optimal β, and whether every start would have led to it."""
    width = dual.edge_width(found)
    residuals = dual.y - found.f - found.b
    distances = abs(abs(residuals) - dual.epsilon)
    edge = (distances <= width).nonzero()[0]
    # If some point only just counts, or only just does not, rounding decides who is on the edge.
    clear = bool(
        np.count_nonzero(distances <= width / 2) == np.count_nonzero(distances <= 3 * width)
    )
    if not len(edge):
        return found, clear
    error, sure = max(found.noise, found.violation), _SURE * float(abs(found.beta).max())
    x, bound = found.beta[edge], dual.bound[edge]
    all_free = np.minimum(abs(x), bound - abs(x)).min() > sure
    if all_free and found.weakest > max(error / sure, 1e3 * _DEPENDENT * dual.gram.longest**2):
        return found, clear  # the usual case: nothing to choose or tidy
    span = _Span(dual, edge)
    # K cannot tell a tie from points 1e-8 apart, which would enlarge the rounding of a start.
    tied = span.rank < len(edge)
    determined = clear and not tied and error / span.weakest <= sure
    if all_free and not tied:
        return found, determined

    either = dual.epsilon <= width  # the two edges are one
    low = -bound * (either | (residuals[edge] < 0))
    high = bound * (either | (residuals[edge] > 0))
    features = span.coordinates()
    if tied:
        root = np.sqrt(dual.copies[edge])  # m copies that share β have the length |β|/√m
        x = root * _nearest_to_zero(root[:, None] * features, x / root, low / root, high / root)
    beta = found.beta.copy()
    beta[edge] = x
    sure = _SURE * float(abs(beta).max())
    # A coefficient a hair from 0 or ±C is most likely there, and counts and b depend on it.
    for hair in (sure / 10, sure * _SURE):
        beta[edge] = _snapped(features, x, found.beta[edge], low, high, hair)
        tidy = dual.assess(beta)
        lopsided = dual.imbalance(beta) > 1e-13
        if dual.good_enough(tidy) and tidy.violation <= 2 * width and not lopsided:
            return tidy, determined
    return found, False


class _Span:
    """The space that some points' φ(x) span, from a pivoted Cholesky factor of their K."""

    def __init__(self, dual: Dual, rows: Indices) -> None:
        A = dual.gram.block(rows)
        if dual.intercept:
            A += A.trace() / len(A) or 1.0  # one more, constant feature stands for Σβ
        self._lengths = np.sqrt(np.where(A.diagonal() > 0, A.diagonal(), 1.0))
        A /= self._lengths
        A /= self._lengths[:, None]
        self._L, order, self.rank, _ = lapack.dpstrf(A.T, tol=_DEPENDENT, lower=1, overwrite_a=1)
        self._order = order - 1
        pivots = (self._L.diagonal() * self._lengths[self._order])[: self.rank]
        self.weakest: float = min(pivots.tolist(), default=np.inf) ** 2  # near the least eigenvalue

    def coordinates(self) -> Array:
        """A row for each point: its φ(x) in an orthonormal basis of the span."""
        rows: Array = np.tril(self._L[:, : self.rank])[self._order.argsort()]
        return rows * self._lengths[:, None]


def _nearest_to_zero(features: Array, z: Array, low: Array, high: Array) -> Array:
    """The shortest vector between `low` and `high` with the same featuresᵀz.

    For an orthonormal basis V of the features it is clip(Vθ) for some θ. Newton's method finds θ.
    """
    V = np.linalg.qr(features)[0]
    goal = z @ V
    unclipped = V @ goal
    for _ in range(100):
        nearest: Array = np.clip(unclipped, low, high)
        miss = goal - nearest @ V
        if miss @ miss <= 1e-26 * (z @ z):
            break
        loose = V[(low <= unclipped) & (unclipped <= high)]
        # The small ridge sends the step along any direction in which nothing is loose yet.
        direction = V @ np.linalg.solve(loose.T @ loose + 1e-12 * np.eye(len(goal)), miss)
        unclipped += _best_length(unclipped, direction, z, low, high) * direction
    return nearest


def _best_length(start: Array, direction: Array, z: Array, low: Array, high: Array) -> float:
    """The first zero of direction·(clip(start + t·direction) − z), which rises with t."""

    def slope(t: float) -> float:
        return float(direction @ (np.clip(start + t * direction, low, high) - z))

    moving = abs(direction) > 1e-13 * abs(direction).max()
    knots = ((np.array([low, high]) - start)[:, moving] / direction[moving]).ravel()
    return first_zero(slope, knots)


def _snapped(features: Array, x: Array, was: Array, low: Array, high: Array, hair: float) -> Array:
    """x with near misses moved to 0 or a bound, and the rest adjusted to give the w of `was`."""
    x = x.copy()
    loose = np.ones(len(x), dtype=bool)
    for wall in (low, high, np.zeros(len(x))):
        near = abs(x - wall) <= np.minimum(hair, (high - low) / 4)
        x[near], loose[near] = wall[near], False
    x[loose] += _least_change(features[loose], (was - x) @ features)
    return np.clip(x, low, high)


def _least_change(features: Array, lost: Array) -> Array:
    """The shortest d with dᵀfeatures = `lost`. What they cannot span is rounding, and stays out."""
    if min(features.shape) >= LARGE:  # the SVD would take seconds
        square = features.T @ features
        if (R := cholesky(square, 1e-13 * square.diagonal().max(), least=0.0)) is not None:
            return features @ solve_factored(R, lost)
    return np.asarray(np.linalg.lstsq(features.T, lost, rcond=1e-8)[0], dtype=float)
