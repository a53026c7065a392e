"""Of all the β that solve SVR's dual, the one of least norm.

Every optimal β gives the same residuals, so only points on the tube's edge have any choice. If
their φ(x) are linearly dependent, they may trade coefficients in any way that keeps w = Σβᵢφ(xᵢ),
and Σβᵢ, as they are. Taking the least norm makes the answer independent of the solver's start.
"""

from collections.abc import Callable

import numpy as np
from scipy import linalg

from regwidgets.arrays import Array, Indices
from regwidgets.solvers.numerics.line_search import first_zero
from regwidgets.solvers.numerics.svr_dual import Dual, Iterate

_DEPENDENT = 2e-13  # a φ(x) is a mix of others if they explain all but this share of κ(x, x)
_BETA_RTOL = 1e-6  # β counts as unique if rounding moves it by less than this share
_MAX_NEWTON_STEPS = 100


def minimum_norm_solution(
    dual: Dual, optimum: Iterate, check_kkt: Callable[[Array], Iterate]
) -> tuple[Iterate, bool]:
    """The optimal β of least norm, and whether every start would have led to it.

    An iterate that is not optimal is returned as it is.
    """
    if not dual.within_tolerance(optimum):
        return optimum, False
    tolerance = dual.edge_tolerance(optimum)
    residuals = dual.y - optimum.K_beta - optimum.b
    distances = abs(abs(residuals) - dual.epsilon)
    edge = (distances <= tolerance).nonzero()[0]
    # If some point only just counts, or only just does not, rounding decides who is on the edge.
    borderline = ((tolerance / 2 < distances) & (distances <= 3 * tolerance)).any()
    is_unique = not borderline and dual.is_well_conditioned(optimum)
    if not len(edge) or not optimum.beta.any():  # no β is shorter than 0
        return optimum, is_unique

    x, bound = optimum.beta[edge], dual.bound[edge]
    span = _Span(dual, edge)
    # K cannot tell a tie from points 1e-8 apart, which would enlarge the rounding of a start.
    tied = span.rank < len(edge)
    error = max(optimum.rounding_error, optimum.violation) / span.smallest_pivot
    allowed_error = _BETA_RTOL * float(abs(optimum.beta).max())
    is_unique = is_unique and not tied and error <= allowed_error
    if not tied and np.minimum(abs(x), bound - abs(x)).min() > allowed_error:
        return optimum, is_unique  # the usual case: nothing to choose, and nothing near a bound

    edges_coincide = dual.epsilon <= tolerance
    low = -bound * (edges_coincide | (residuals[edge] < 0))
    high = bound * (edges_coincide | (residuals[edge] > 0))
    features = span.coordinates()
    if tied:
        root = np.sqrt(bound / dual.C)  # m copies that share β have the norm |β|/√m
        x = root * _least_norm_in_box(root[:, None] * features, x / root, low / root, high / root)
    beta = optimum.beta.copy()
    beta[edge] = x
    allowed_error = _BETA_RTOL * float(abs(beta).max())
    # A coefficient very near 0 or ±C most likely belongs there, and counts and b depend on it.
    for radius in (allowed_error / 10, allowed_error * _BETA_RTOL):
        beta[edge] = _snap_to_bounds(features, x, optimum.beta[edge], low, high, radius)
        snapped = check_kkt(beta)
        still_optimal = dual.within_tolerance(snapped) and snapped.violation <= 2 * tolerance
        if still_optimal and dual.imbalance(beta) <= 1e-13:
            return snapped, is_unique
    return optimum, False


class _Span:
    """The space that some points' φ(x) span, from a pivoted Cholesky factor of their K."""

    def __init__(self, dual: Dual, rows: Indices) -> None:
        A = dual.K.submatrix(rows)
        if dual.has_intercept:
            A += A.trace() / len(A) or 1.0  # one more, constant feature stands for Σβᵢ
        self._norms = np.sqrt(np.where(A.diagonal() > 0, A.diagonal(), 1.0))
        A /= self._norms
        A /= self._norms[:, None]
        self._L, order, self.rank, _ = linalg.lapack.dpstrf(
            A.T, tol=_DEPENDENT, lower=True, overwrite_a=True
        )
        self._order = order - 1
        pivots = (self._L.diagonal() * self._norms[self._order])[: self.rank] ** 2
        self.smallest_pivot = float(pivots.min(initial=np.inf))  # near the least eigenvalue

    def coordinates(self) -> Array:
        """A row for each point: its φ(x) in an orthonormal basis of the span."""
        rows: Array = np.tril(self._L[:, : self.rank])[self._order.argsort()]
        return rows * self._norms[:, None]


def _least_norm_in_box(features: Array, z: Array, low: Array, high: Array) -> Array:
    """The vector of least norm between `low` and `high` that has the same featuresᵀz.

    For an orthonormal basis V of the features it is clip(Vθ) for some θ. Newton's method finds θ.
    """
    V = np.linalg.qr(features)[0]
    target = z @ V
    unclipped = V @ target
    for _ in range(_MAX_NEWTON_STEPS):
        clipped: Array = np.clip(unclipped, low, high)
        error = target - clipped @ V
        if error @ error <= 1e-26 * (z @ z):
            break
        inside = V[(low <= unclipped) & (unclipped <= high)]
        # The small ridge sends the step along any direction in which everything is clipped.
        hessian = inside.T @ inside + 1e-12 * np.eye(len(target))
        direction = V @ np.linalg.solve(hessian, error)
        unclipped += _line_search(unclipped, direction, z, low, high) * direction
    return clipped


def _line_search(start: Array, direction: Array, z: Array, low: Array, high: Array) -> float:
    """The first zero of direction·(clip(start + t·direction) − z), which rises with t."""

    def slope(t: float) -> float:
        return float(direction @ (np.clip(start + t * direction, low, high) - z))

    moving = abs(direction) > 1e-13 * abs(direction).max()
    knots = ((np.array([low, high]) - start)[:, moving] / direction[moving]).ravel()
    return first_zero(slope, knots)


def _snap_to_bounds(
    features: Array, x: Array, original: Array, low: Array, high: Array, radius: float
) -> Array:
    """x with values near 0 or a bound put there, and the rest adjusted to give the original w."""
    x = x.copy()
    free = np.ones(len(x), dtype=bool)
    for limit in (low, high, np.zeros(len(x))):
        near = abs(x - limit) <= np.minimum(radius, (high - low) / 4)
        x[near], free[near] = limit[near], False
    if features[free].size and (x != original).any():
        # What the free points cannot span is rounding error, and `cond` leaves it out.
        lost = (original - x) @ features
        x[free] += linalg.lstsq(features[free].T, lost, cond=1e-8, lapack_driver="gelsy")[0]
    return np.clip(x, low, high)
