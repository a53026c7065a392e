"""min Σ huber(y − Qz) by Newton's method with exact line searches.

The loss is quadratic while no residual crosses ±δ. So once the right rows are within δ, one Newton
step lands on the optimum (Madsen and Nielsen, 1990).
"""

import numpy as np

from regwidgets.arrays import Array
from regwidgets.solvers.numerics.line_search import first_zero

# With too few rows within δ the loss is flat in some direction. This much curvature sends the step
# that way, and the line search then finds its length.
_FLAT = 1e-13


def huber_minimum(Q: Array, y: Array, delta: float) -> tuple[Array, Array]:
    """The best z for orthonormal columns Q, and each row's pull there: its residual, capped at ±δ.

    The residuals are carried along, since y − Qz would lose a small δ beside large predictions.
    """
    k = Q.shape[1]
    z, r, moved = np.zeros(k), y, np.zeros(len(y))
    for _ in range(100 * (k + 5)):
        pulls = np.clip(r, -delta, delta)
        downhill = pulls @ Q
        if downhill @ downhill <= 1e-28 * (pulls @ pulls):
            break
        # A search can end just on ±δ. Unless that row counts, the next sends it back, for ever.
        inner = Q[np.abs(r) <= delta + 1e-12 * np.abs(moved)]
        direction = np.linalg.solve(inner.T @ inner + _FLAT * np.eye(k), downhill)
        rates = Q @ direction
        t = _best_length(r, rates, delta)
        if t == 0:
            break
        moved = t * rates
        z, r = z + t * direction, r - moved
    return z, np.clip(r, -delta, delta)


def _best_length(r: Array, rates: Array, delta: float) -> float:
    """The t ≥ 0 of least Σ huber(r − t·rates). Its slope rises with t, in straight pieces."""

    def slope(t: float) -> float:
        return float(-rates @ np.minimum(np.maximum(r - t * rates, -delta), delta))

    moving = np.abs(rates) > 1e-100 * np.abs(rates).max()
    return first_zero(slope, ((r[moving] + [[-delta], [delta]]) / rates[moving]).ravel())
