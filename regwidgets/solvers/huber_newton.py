"""min Σ huber(y − Qz) by Newton's method with exact line searches.

The loss is quadratic while no residual crosses ±δ. So once the right rows are within δ, one Newton
step lands on the optimum (Madsen and Nielsen, 1990).
"""

import numpy as np

from regwidgets.arrays import Array
from regwidgets.solvers.line_search import first_zero

# With too few rows within δ the loss is flat in some direction. This much curvature sends the step
# that way, and the line search then finds its length.
_FLAT = 1e-13


def huber_minimum(Q: Array, y: Array, delta: float) -> Array:
    """The best z, for orthonormal columns Q."""
    k = Q.shape[1]
    z, r = np.zeros(k), y
    for _ in range(100 * (k + 5)):
        pulls = np.clip(r, -delta, delta)
        downhill = pulls @ Q
        if downhill @ downhill <= 1e-28 * (pulls @ pulls):
            break
        inner = Q[np.abs(r) <= delta]
        direction = np.linalg.solve(inner.T @ inner + _FLAT * np.eye(k), downhill)
        rates = Q @ direction
        t = _best_length(r, rates, delta)
        if t == 0:
            break
        z, r = z + t * direction, r - t * rates
    return z


def _best_length(r: Array, rates: Array, delta: float) -> float:
    """The t ≥ 0 of least Σ huber(r − t·rates). Its slope rises with t, in straight pieces."""

    def slope(t: float) -> float:
        return float(-rates @ np.minimum(np.maximum(r - t * rates, -delta), delta))

    moving = np.abs(rates) > 1e-100 * np.abs(rates).max()
    return first_zero(slope, ((r[moving] + [[-delta], [delta]]) / rates[moving]).ravel())
