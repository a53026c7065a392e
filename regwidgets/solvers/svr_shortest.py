"""Of all the optimal β, the shortest.

Every optimal β gives the same residuals, so only points on the tube's edge have any choice. They
may trade coefficients in any way that keeps w = Σβᵢφ(xᵢ), and Σβᵢ, as they are.
"""

from bisect import bisect_left

import numpy as np
from scipy.linalg import lapack

from regwidgets.solvers.checks import Array, Indices
from regwidgets.solvers.svr_active_set import STATS
from regwidgets.solvers.svr_dual import Candidate, Dual

_DEPENDENT = 2e-13  # a φ(x) is a mix of others if they explain all but this share of κ(x, x)
_SURE = 1e-6  # β counts as determined if rounding moves it by less than this share


def shortest(dual: Dual, found: Candidate) -> tuple[Candidate, bool]:
    """The shortest optimal β, and whether every start would have led to it."""
    width = dual.edge_width(found)
    residuals = dual.y - found.f - found.b
    edge = (abs(abs(residuals) - dual.epsilon) <= width).nonzero()[0]
    if not len(edge):
        return found, True
    features, weakest = _coordinates(dual, edge)
    largest = float(abs(found.beta).max())
    determined = max(found.noise, found.violation) / weakest <= _SURE * largest

    x, bound = found.beta[edge], dual.bound[edge]
    sizes = abs(x)
    if features.shape[1] == len(edge) and np.minimum(sizes, bound - sizes).min() > _SURE * largest:
        return found, determined  # the usual case: no choice, and no coefficient in doubt

    STATS["short"] += 1
    either = dual.epsilon <= width  # the two edges are one
    low = -bound * (either | (residuals[edge] < 0))
    high = bound * (either | (residuals[edge] > 0))
    if features.shape[1] < len(edge):
        root = np.sqrt(dual.copies[edge])  # m copies that share β have the length |β|/√m
        x = root * _nearest_to_zero(root[:, None] * features, x / root, low / root, high / root)
    # A coefficient a hair from 0 or ±C is most likely there, and counts and b depend on it.
    for hair in (_SURE / 10, _SURE**2):
        beta = found.beta.copy()
        beta[edge] = _snapped(features, x, found.beta[edge], low, high, hair * largest)
        tidy = dual.assess(beta)
        lopsided = dual.intercept and abs(beta.sum()) > 1e-13 * abs(beta).sum()
        if dual.good_enough(tidy) and tidy.violation <= 2 * width and not lopsided:
            return tidy, determined
    return found, False


def _coordinates(dual: Dual, rows: Indices) -> tuple[Array, float]:
    """These points' φ(x) in a basis of their span, and the least squared length along one axis."""
    A = dual.gram.block(rows)
    if dual.intercept:
        A += A.trace() / len(A) or 1.0  # one more, constant feature stands for Σβ
    lengths = np.sqrt(abs(A.diagonal()))
    lengths[lengths == 0] = 1
    A /= lengths
    A /= lengths[:, None]
    L, order, rank, _ = lapack.dpstrf(A.T, tol=_DEPENDENT, lower=1, overwrite_a=1)
    order -= 1
    weakest = (L.diagonal() * lengths[order])[:rank].min(initial=np.inf) ** 2
    return np.tril(L[:, :rank])[order.argsort()] * lengths[:, None], float(weakest)


def _nearest_to_zero(features: Array, z: Array, low: Array, high: Array) -> Array:
    """The shortest vector between `low` and `high` with the same featuresᵀz.

    For an orthonormal basis V of the features it is clip(Vθ) for some θ. Newton's method finds θ.
    """
    V = np.linalg.qr(features)[0]
    goal = z @ V
    unclipped = V @ goal
    for _ in range(100):
        nearest = np.clip(unclipped, low, high)
        miss = goal - nearest @ V
        if miss @ miss <= 1e-26 * (z @ z):
            return nearest
        loose = V[(low <= unclipped) & (unclipped <= high)]
        # The small ridge sends the step along any direction in which nothing is loose yet.
        direction = V @ np.linalg.solve(loose.T @ loose + 1e-12 * np.eye(len(goal)), miss)
        unclipped += _best_length(unclipped, direction, z, low, high) * direction
    return np.clip(unclipped, low, high)


def _best_length(start: Array, direction: Array, z: Array, low: Array, high: Array) -> float:
    """The first t with direction·(clip(start + t·direction) − z) = 0. It rises in straight pieces."""

    def slope(t: float) -> float:
        return float(direction @ (np.clip(start + t * direction, low, high) - z))

    moving = abs(direction) > 1e-13 * abs(direction).max()
    knots = ((np.array([low, high]) - start)[:, moving] / direction[moving]).ravel()
    knots = np.append(0, np.sort(knots[knots > 0]))
    level = 1e-9 * slope(0)  # the slope may end at 0 exactly, which rounding would miss
    after = min(bisect_left(knots, level, key=slope), len(knots) - 1)
    near, far = knots[max(after - 1, 0)], knots[after]
    falling, rising = slope(near), max(slope(far), 0)
    return float(near + (far - near) * falling / (falling - rising)) if falling < 0 else near


def _snapped(features: Array, x: Array, was: Array, low: Array, high: Array, hair: float) -> Array:
    """x with near misses moved to 0 or a bound, and the rest adjusted to give the w of `was`."""
    x = x.copy()
    loose = np.ones(len(x), dtype=bool)
    for wall in (low, high, np.zeros(len(x))):
        near = abs(x - wall) <= np.minimum(hair, (high - low) / 4)
        x[near], loose[near] = wall[near], False
    x[loose] += np.linalg.lstsq(features[loose].T, (was - x) @ features)[0]
    return np.clip(x, low, high)
