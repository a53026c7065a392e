"""The linear program min Σ|y − Qz|, solved by walking from vertex to vertex.

At a vertex the fit passes through k rows, the basis. Every other row pulls on it with force ±1,
and the basis rows hold it with forces u such that Qᵀu = 0. If no |uᵢ| is above 1, the fit is
optimal. If one is, that row lets go, and the fit moves on until the loss stops falling at another
row (Barrodale and Roberts, 1973). A general solver spends longer on setting the problem up.
"""

import numpy as np

from regwidgets.arrays import Array, Indices

_NUDGE = 1e-11
_TIE_BREAK = 1e-150
_SLACK = 1e-11
_NEAREST = 256


def optimal_vertex(Q: Array, y: Array) -> tuple[Array, Array]:
    """The best z and the forces u that prove it, for independent columns Q."""
    k = Q.shape[1]
    random = np.random.default_rng(0)
    # Counts and categories put thousands of rows on the same vertex, where the walk would stall.
    # So it runs on a y that is nudged apart, and only the rows that it ends on are kept.
    r = y + _NUDGE * typical_size(y) * random.uniform(-1, 1, len(y))
    basis = np.full(k, -1)  # −1: this place still holds a coordinate of z, not a row
    edges = np.eye(k)  # column j moves basis row j by one, and keeps the others where they are
    _break_ties(r, basis, random)
    signs = np.sign(r)
    pull = signs @ Q
    for turn in range(200 * (k + 5)):
        forces = pull @ edges
        j = turn
        if turn >= k:
            excess = np.abs(forces) - 1
            if excess.max(initial=0) <= _SLACK:
                break
            j = int(np.argmax(excess / np.linalg.norm(edges, axis=0)))  # the steepest edge
        rates = Q @ (edges[:, j] if forces[j] >= 0 else -edges[:, j])
        row = _stopping_row(r, rates, abs(forces[j]) - (turn >= k))
        r -= r[row] / rates[row] * rates
        basis[j] = row
        _break_ties(r, basis, random)
        flipped = np.flatnonzero(np.sign(r) != signs)
        pull += (np.sign(r[flipped]) - signs[flipped]) @ Q[flipped]
        signs = np.sign(r)
        shares = Q[row] @ edges
        edge = edges[:, j] / shares[j]
        edges -= np.outer(edge, shares)
        edges[:, j] = edge
    signs[basis] = -np.linalg.solve(Q[basis].T, signs @ Q)
    return np.linalg.solve(Q[basis], y[basis]), signs


def typical_size(values: Array) -> float:
    """The median size of those that are not 0."""
    return float(np.median(np.abs(values[values != 0]))) if values.any() else 0.0


def _break_ties(r: Array, basis: Indices, random: np.random.Generator) -> None:
    """Leave only the basis with residuals of exactly zero: among ties the walk could circle."""
    rows = basis[basis >= 0]
    r[rows] = 1
    if (ties := np.flatnonzero(r == 0)).size:
        r[ties] = _TIE_BREAK * random.standard_normal(ties.size)
    r[rows] = 0


def _stopping_row(r: Array, rates: Array, descent: float) -> int:
    """The row at which Σ|r − t·rates|, whose slope in t starts at −`descent`, turns upwards."""
    speeds = np.abs(rates)
    ahead = np.flatnonzero((r * rates > 0) & (speeds > _SLACK * speeds.max()))
    times = r[ahead] / rates[ahead]
    # It mostly turns among the first rows met, so sorting them all would be wasted.
    for most in (_NEAREST, 32 * _NEAREST, len(ahead)):
        near = np.argpartition(times, most)[:most] if most < len(ahead) else np.arange(len(ahead))
        rows = ahead[near[np.argsort(times[near])]]
        passed = int(np.searchsorted(2 * np.cumsum(speeds[rows]), descent))
        if passed < len(rows):
            return int(rows[passed])
    return int(rows[-1])
