"""A first β for SVR from nothing, by Newton's method on a loss with rounded corners.

Adding (δ/2)‖β − anchor‖² to the dual replaces each corner of the ε-insensitive loss by a parabola
δC wide. Newton's method can then carry hundreds of points across the tube's edge in one step.
Each stage anchors at the last answer and sharpens the corners: the proximal point method.
"""

import numpy as np

from regwidgets.arrays import EPS, Array
from regwidgets.solvers.gram_matrix import LARGE
from regwidgets.solvers.support_vectors.dual import Dual

_MOST_STAGES = 60
_MOST_STEPS = 60  # in one stage


def approach_from_zero(dual: Dual, crowd: float = np.inf) -> Array:
    """A feasible β close to the optimum, or 0 if a step would free more points than `crowd`."""
    b = float(np.median(dual.y)) if dual.intercept else 0.0
    # Few points should start on a corner, since each step factors their part of K.
    slack = np.sort(abs(dual.y - b) - dual.epsilon)
    slack = slack[slack > 0]
    width = min(dual.spread / 50, slack[len(slack) // 5] if len(slack) else np.inf)
    delta = max(width / dual.C, float(np.median(dual.gram.diagonal)) / 50)
    if len(dual.y) >= LARGE and dual.gram.thin is None:
        delta /= 4  # more steps, but each factors fewer points
    return approach(dual, np.zeros(len(dual.y)), b, delta, crowd)


def approach(dual: Dual, beta: Array, b: float, delta: float, crowd: float = np.inf) -> Array:
    """The same, from a guess at β and b and with the first stage's δ."""
    alpha = beta
    least_delta = 1e3 * EPS * dual.gram.longest**2
    for _ in range(_MOST_STAGES):
        anchor, delta = beta, max(delta, least_delta)
        if (answer := _Stage(dual, anchor, delta).minimise(alpha, b, crowd)) is None:
            break
        (beta, alpha, b), crowd = answer, np.inf
        crossed = np.count_nonzero(_places(dual, beta) != _places(dual, anchor))
        moved = abs(beta - anchor)
        free = dual.free(beta)
        if dual.gram.is_thin_on(free):  # the active-set method would pin so many ties one by one
            settled = delta * moved.max() <= 1e-13 * dual.spread
        else:
            settled = crossed <= 10 and moved.sum() <= 0.03 * abs(beta).sum()
        if settled or delta == least_delta:
            break
        delta /= 3 if 100 * crossed > len(free) else 8
    return dual.balanced(beta)


def _places(dual: Dual, beta: Array) -> Array:
    """0 for a zero coefficient, ±1 for a free one and ±2 for one at its bound."""
    places: Array = np.sign(beta) + np.trunc(beta / dual.bound)
    return places


class _Stage:
    """The primal ½αᵀKα + Σᵢ rounded loss(rᵢ), where r = y + δ·anchor − Kα − b."""

    def __init__(self, dual: Dual, anchor: Array, delta: float) -> None:
        self.dual, self.anchor, self.delta = dual, anchor, delta

    def pull(self, r: Array) -> Array:
        """The slope of the rounded loss. At the minimum it is α, and the dual's β."""
        beyond = np.maximum(abs(r) - self.dual.epsilon, 0)
        return np.copysign(np.minimum(beyond / self.delta, self.dual.bound), r)

    def minimise(self, alpha: Array, b: float, crowd: float) -> tuple[Array, Array, float] | None:
        """β, α and b after the first whole Newton step, or None if there never is one."""
        dual = self.dual
        r = dual.y + self.delta * self.anchor - dual.gram.nearly_times(alpha) - b
        # At first, suppose that every point keeps the place that it had.
        guess = self.anchor if self.anchor.any() else self.pull(r)
        for _ in range(_MOST_STEPS):
            if crowd < len(r) and len(dual.free(guess)) > crowd:
                break
            step, df, db = self._newton(alpha, r, guess)
            t = self._length(r, df + db, float(alpha @ df), float(step @ df))
            if t == 0 and guess is not self.anchor:
                t = 1.0  # Kα is already right, but α may still be off in K's null space
            alpha, r, b = alpha + t * step, r - t * (df + db), b + t * db
            before, guess = guess, self.pull(r)
            if t == 1:
                # Where the two agree but for rounding, α has less of it: pull divides by δ.
                places = _places(dual, guess)
                agree = (abs(places) == 1) & (_places(dual, alpha) == places)
                agree &= _places(dual, before) == places
                return np.where(agree, alpha, guess), alpha, b
        return None

    def _newton(self, alpha: Array, r: Array, guess: Array) -> tuple[Array, Array, float]:
        """The changes in α, Kα and b that reach the minimum if each point's place is as guessed."""
        dual, times = self.dual, self.dual.gram.nearly_times
        rows = dual.free(guess)
        if len(rows):
            wanted = r[rows] - dual.epsilon * np.sign(guess[rows])
        else:  # no curvature anywhere: borrow that of the nearest corner
            rows = abs(abs(r) - dual.epsilon).argmin(0, keepdims=True)
            wanted = self.delta * guess[rows]
        # The others go straight to 0 or ±C. On the free rows δα must equal what is left of r.
        step = guess - alpha
        step[rows] = 0
        df = times(step)
        solve = dual.gram.solver(rows, self.delta)
        free_step, db = np.zeros(len(r)), 0.0
        free_step[rows] = solve(wanted - self.delta * alpha[rows] - df[rows])
        if dual.intercept:
            level = solve(np.ones(len(rows)))
            db = float((alpha + step + free_step).sum() / level.sum())
            free_step[rows] -= db * level
        return step + free_step, df + times(free_step), db

    def _length(self, r: Array, rates: Array, start: float, curvature: float) -> float:
        """A t from 0 to 1 at which the objective has nearly stopped falling along the step."""

        def slope(t: float) -> float:
            return start + t * curvature - float(self.pull(r - t * rates) @ rates)

        low, high, falling, rising = 0.0, 1.0, slope(0), slope(1)
        enough = -falling / 10
        if falling >= 0 or rising <= enough:
            return float(falling < 0)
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
