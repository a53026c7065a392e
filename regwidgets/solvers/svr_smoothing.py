"""A first β for SVR from far away, by Newton's method on a loss with rounded corners.

Adding (δ/2)‖β − anchor‖² to the dual replaces each corner of the ε-insensitive loss by a parabola
δC wide. Newton's method can then carry hundreds of points across the tube's edge in one step.
Each stage anchors at the last answer and sharpens the corners: the proximal point method.
"""

from collections.abc import Callable

import numpy as np

from regwidgets.solvers.checks import EPS, Array, Indices
from regwidgets.solvers.svr_active_set import STATS
from regwidgets.solvers.svr_dual import Dual

P = dict(shrink=3, steps=40, few=10, stages=60, viol=1e-3)


def approach(dual: Dual) -> Array:
    """A feasible β close to the optimum."""
    beta = np.zeros(len(dual.y))
    b = float(np.median(dual.y)) if dual.intercept else 0.0
    delta = max(dual.spread / 50 / dual.C, float(dual.gram.diagonal.mean()) / 10)
    least_delta = 1e3 * EPS * dual.gram.longest**2
    for _ in range(P["stages"]):
        anchor, delta = beta, max(delta, least_delta)
        if (answer := _stage(dual, anchor, b, delta)) is None:
            STATS["fail"] += 1
            break
        beta, b = answer
        crossed = np.count_nonzero(_places(dual, beta) != _places(dual, anchor))
        error = delta * abs(beta - anchor).max()  # what the anchor still adds to a residual
        if delta == least_delta or (crossed <= P["few"] and error < P["viol"] * dual.spread):
            break
        delta /= P["shrink"]
    return dual.balanced(beta)


def _stage(dual: Dual, anchor: Array, b: float, delta: float) -> tuple[Array, float] | None:
    """Roughly minimise ½αᵀKα + Σ rounded loss(y + δ·anchor − Kα − b) over α and b."""
    times = dual.gram.nearly_times

    def pull(r: Array) -> Array:
        """The slope of the rounded loss. At the minimum, α equals it."""
        beyond = np.maximum(abs(r) - dual.epsilon, 0)
        return np.copysign(np.minimum(beyond / delta, dual.bound), r)

    # The first step supposes that the anchor's free points stay free.
    alpha, f, rows = anchor.copy(), times(anchor), dual.free(anchor)
    if len(rows):
        misses = dual.y - f - b - dual.epsilon * np.sign(anchor)
        step, db = _newton(dual, rows, delta, misses[rows], float(anchor.sum()))
        alpha, f, b = alpha + step, f + times(step), b + db

    r = dual.y + delta * anchor - f - b
    for _ in range(P["steps"]):
        wanted = pull(r)
        rows = dual.free(wanted)
        if not len(rows):  # no curvature anywhere: borrow that of the nearest corner
            rows = abs(abs(r) - dual.epsilon).argmin(keepdims=True)
        df = times(wanted - alpha)
        correction, db = _newton(dual, rows, delta, -df[rows], float(wanted.sum()))
        step = wanted - alpha + correction
        df += times(correction)
        t = _step_length(pull, r, df + db, float(alpha @ df), float(step @ df))
        alpha, r, b = alpha + t * step, r - t * (df + db), b + t * db
        if t == 1:
            return pull(r), b
    return None


def _newton(
    dual: Dual, rows: Indices, delta: float, misses: Array, excess: float
) -> tuple[Array, float]:
    """The e on these rows, and the db, with (K + δI)e + db = misses and Σe = −excess."""
    STATS["newton"] += 1
    solve = dual.gram.solver(rows, delta)
    step, db = np.zeros(len(dual.y)), 0.0
    step[rows] = solve(misses)
    if dual.intercept:
        level = solve(np.ones(len(rows)))
        db = float((step.sum() + excess) / level.sum())
        step[rows] -= db * level
    return step, db


def _step_length(
    pull: Callable[[Array], Array], r: Array, rates: Array, start: float, curvature: float
) -> float:
    """A t up to 1 where the objective has nearly stopped falling along the step."""

    def slope(t: float) -> float:
        return start + t * curvature - float(pull(r - t * rates) @ rates)

    low, high, falling, rising = 0.0, 1.0, slope(0), slope(1)
    enough = -falling / 10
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
    places: Array = np.sign(beta) + np.trunc(beta / dual.bound)
    return places
