"""A first β for SVR from far away, by Newton's method on a loss with rounded corners.

Adding (δ/2)‖β − anchor‖² to the dual replaces the corners of the ε-insensitive loss by short
parabolas. Newton's method can then move hundreds of points across the tube's edge in a step.
Each stage anchors at the last answer and sharpens the corners (the proximal point method).
"""

from collections.abc import Callable

import numpy as np

from regwidgets.solvers.checks import EPS, Array
from regwidgets.solvers.svr_active_set import STATS
from regwidgets.solvers.svr_dual import Dual

P = dict(width=0.1, shrink=10, steps=40, few=10, stages=12, settle=0.02)


def approach(dual: Dual, beta: Array, width: float) -> Array:
    """A feasible β close to the optimum. The corners start `width` wide, in the units of y."""
    least_delta = 1e3 * EPS * dual.gram.longest**2
    delta = max(width / dual.C, least_delta)
    f = _times(dual, beta)
    b = float(np.median(dual.y - f)) if dual.intercept else 0.0
    for _ in range(P["stages"]):
        anchor = beta
        beta, f, b = _stage(dual, anchor, f, b, delta)
        changed = np.count_nonzero(_places(dual, beta) != _places(dual, anchor))
        if changed <= P["few"] or delta == least_delta:
            break
        delta = max(delta / P["shrink"], least_delta)
    return dual.feasible(beta)


def _stage(dual: Dual, anchor: Array, f: Array, b: float, delta: float) -> tuple[Array, Array, float]:
    """Minimise ½αᵀKα + Σ rounded loss(y − Kα − b) over α and b, starting from f = K·anchor."""
    alpha = anchor
    shifted = dual.y + delta * anchor

    def pull(r: Array) -> Array:
        """The slope of the rounded loss. At the minimum, α equals it."""
        return np.copysign(np.minimum(np.maximum(np.abs(r) - dual.epsilon, 0) / delta, dual.bound), r)

    r = shifted - f - b
    wanted = pull(r)
    for _ in range(P["steps"]):
        STATS["newton"] += 1
        step, db = _newton_step(dual, alpha, wanted, r, delta)
        df = _times(dual, step)
        t = _step_length(pull, r, df + db, float(alpha @ df), float(step @ df))
        alpha, f, b = alpha + t * step, f + t * df, b + t * db
        r = shifted - f - b
        before, wanted = wanted, pull(r)
        moved = np.count_nonzero(_places(dual, wanted) != _places(dual, before))
        if t == 1 and moved <= P["settle"] * len(dual.free(wanted)):
            break
    return wanted, _times(dual, wanted), b


def _newton_step(dual: Dual, alpha: Array, wanted: Array, r: Array, delta: float) -> tuple[Array, float]:
    rows = dual.free(wanted)
    if not len(rows):
        rows = np.abs(np.abs(r) - dual.epsilon).argmin(keepdims=True)
    step = wanted - alpha
    M = dual.gram.inverse_root(rows, delta)
    u = M.times(-_times(dual, step)[rows])
    db = 0.0
    if dual.intercept:
        ones = M.times(np.ones(len(rows)))
        db = float((ones @ u + wanted.sum()) / (ones @ ones))
        u -= db * ones
    step[rows] += M.transpose_times(u)
    return step, db


def _step_length(pull: Callable[[Array], Array], r: Array, rates: Array, start: float, curvature: float) -> float:
    def slope(t: float) -> float:
        return start + t * curvature - float(pull(r - t * rates) @ rates)

    low, high, falling, rising = 0.0, 1.0, slope(0), slope(1)
    enough = -0.1 * falling
    if falling >= 0 or rising <= enough:
        return 1.0
    for _ in range(30):
        t = low + (high - low) * min(max(falling / (falling - rising), 0.1), 0.9)
        here = slope(t)
        if abs(here) <= enough:
            break
        if here < 0:
            low, falling = t, here
        else:
            high, rising = t, here
    return t


def _places(dual: Dual, beta: Array) -> Array:
    """0 for a zero coefficient, ±1 for a free one and ±2 for one at its bound."""
    return np.sign(beta) + np.trunc(beta / dual.bound)


def _times(dual: Dual, v: Array) -> Array:
    L = dual.gram.thin
    return dual.gram.times(v) if L is None else L @ (v @ L)
