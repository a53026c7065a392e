"""A first guess at SVR's β, by Newton's method on a loss with rounded corners.

Adding (δ/2)‖β − centre‖² to the dual replaces each corner of the ε-insensitive loss by a parabola
δC wide. Newton's method can then carry hundreds of points across the tube's edge in one step.
Each stage is centred on the last one's answer and has a smaller δ: the proximal point method.

References
----------
O. Chapelle (2007), "Training a support vector machine in the primal", Neural Computation 19,
1155–1178.
R. T. Rockafellar (1976), "Monotone operators and the proximal point algorithm", SIAM Journal on
Control and Optimization 14, 877–898.
"""

import numpy as np

from regwidgets.arrays import EPS, Array
from regwidgets.solvers.numerics.svr_dual import Dual, Iterate, count_violators

_MAX_STAGES = 60
_MAX_NEWTON_STEPS = 60  # in one stage
_MANY_POINTS = 300  # from here on, products with K and factoring are most of a Newton step's time


def smoothing_is_cheap(dual: Dual) -> bool:
    """Whether K is small or has a low-rank factor.

    Otherwise smoothing costs many products with all of K, and factors every point that comes near
    the tube's edge. The active-set method touches little more than the support vectors.
    """
    return len(dual.y) < _MANY_POINTS or dual.K.low_rank is not None


def smoothed_solution(dual: Dual, iterate: Iterate) -> Array:
    """A β close to the optimum, from one that may be far off."""
    middle = float(np.median(dual.y)) if dual.has_intercept else 0.0
    b = iterate.b if iterate.beta.any() else middle
    return _proximal_point(dual, iterate.beta, b, _first_delta(dual, middle))


def needs_smoothing(dual: Dual, iterate: Iterate) -> bool:
    """Whether so many points must cross the tube's edge that Newton's method gets there sooner.

    That takes a low-rank factor, without which its steps cost more than active-set iterations.
    """
    if not dual.K.low_rank:
        return False
    return count_violators(iterate) > 8 + 1.5 * len(dual.free(iterate.beta))


def smoothed_from(dual: Dual, iterate: Iterate) -> Array:
    """A β close to the optimum, from one that is not far off."""
    return _proximal_point(dual, iterate.beta, iterate.b, iterate.violation / dual.C)


def _proximal_point(dual: Dual, beta: Array, b: float, delta: float) -> Array:
    alpha, min_delta = beta, 1e3 * EPS * dual.K.largest
    for _ in range(_MAX_STAGES):
        centre, delta = beta, max(delta, min_delta)
        if (answer := _SmoothedPrimal(dual, centre, delta).minimize(alpha, b)) is None:
            break
        beta, alpha, b = answer
        n_changed = np.count_nonzero(_status(dual, beta) != _status(dual, centre))
        change, free = abs(beta - centre), dual.free(beta)
        if dual.K.tall_factor(free) is not None:
            # Far more points are free than K has rank, and the active-set method would be slow.
            settled = delta * change.max() <= 1e-13 * dual.spread
        else:
            settled = n_changed <= 10 and change.sum() <= 0.03 * abs(beta).sum()
        if settled or delta == min_delta:
            break
        delta /= 3 if n_changed > len(free) / 100 else 8
    return dual.with_zero_sum(beta)


def _first_delta(dual: Dual, b: float) -> float:
    """A δ at which few points start on a corner, since each step factors their part of K."""
    slack = np.sort(abs(dual.y - b) - dual.epsilon)
    slack = slack[slack > 0]
    width = dual.spread / 50
    if len(slack):
        width = min(width, slack[len(slack) // 5])
    return max(width / dual.C, float(np.median(dual.K.diagonal)) / 50)


def _status(dual: Dual, beta: Array) -> Array:
    """0 for a zero coefficient, ±1 for a free one and ±2 for one at its bound."""
    status: Array = np.sign(beta) + np.trunc(beta / dual.bound)
    return status


class _SmoothedPrimal:
    """One stage: minimise ½αᵀKα + Σᵢ rounded loss(rᵢ), where r = y + δ·centre − Kα − b."""

    def __init__(self, dual: Dual, centre: Array, delta: float) -> None:
        self.dual, self.centre, self.delta = dual, centre, delta
        self.K = dual.K.low_rank or dual.K  # a first guess can bear the factor's rounding

    def loss_derivative(self, r: Array) -> Array:
        """The slope of the rounded loss. At the minimum it equals α, and is the dual's β."""
        slack = np.maximum(abs(r) - self.dual.epsilon, 0)
        return np.copysign(np.minimum(slack / self.delta, self.dual.bound), r)

    def minimize(self, alpha: Array, b: float) -> tuple[Array, Array, float] | None:
        """β, α and b after the first full Newton step, or None if there never is one."""
        dual = self.dual
        r = dual.y + self.delta * self.centre - self.K @ alpha - b
        # At first, suppose that every point keeps the status that it had.
        guess = self.centre if self.centre.any() else self.loss_derivative(r)
        for _ in range(_MAX_NEWTON_STEPS):
            step, df, db = self._newton_step(alpha, r, guess)
            t = self._line_search(r, df + db, float(alpha @ df), float(step @ df))
            if t == 0 and guess is not self.centre:
                t = 1.0  # Kα is already right, but α may still be off in K's null space
            alpha, r, b = alpha + t * step, r - t * (df + db), b + t * db
            previous, guess = guess, self.loss_derivative(r)
            if t == 1:
                # Where the two agree but for rounding, α has less of it: the other divides by δ.
                status = _status(dual, guess)
                agree = (abs(status) == 1) & (_status(dual, alpha) == status)
                agree &= _status(dual, previous) == status
                return np.where(agree, alpha, guess), alpha, b
        return None

    def _newton_step(self, alpha: Array, r: Array, guess: Array) -> tuple[Array, Array, float]:
        """The changes in α, Kα and b that reach the minimum if each status is as guessed."""
        dual = self.dual
        rows = dual.free(guess)
        if len(rows):
            target = r[rows] - dual.epsilon * np.sign(guess[rows])
        else:  # there is no curvature anywhere, so borrow that of the nearest corner
            rows = abs(abs(r) - dual.epsilon).argmin(0, keepdims=True)
            target = self.delta * guess[rows]
        # The others go straight to 0 or ±C. On the free rows δα must equal what is left of r.
        step = guess - alpha
        step[rows] = 0
        df = self.K @ step
        right_sides = np.array([target - self.delta * alpha[rows] - df[rows], np.ones(len(rows))])
        free_step, db = np.zeros(len(r)), 0.0
        free_step[rows], response = dual.K.solve(rows, self.delta, right_sides.T).T
        if dual.has_intercept:  # b changes by as much as makes Σαᵢ = 0
            db = float((alpha + step + free_step).sum() / response.sum())
            free_step[rows] -= db * response
        return step + free_step, df + self.K @ free_step, db

    def _line_search(self, r: Array, rates: Array, penalty_slope: float, curvature: float) -> float:
        """A t from 0 to 1 at which the objective has nearly stopped falling along the step."""

        def slope(t: float) -> float:
            loss_slope = -float(self.loss_derivative(r - t * rates) @ rates)
            return penalty_slope + t * curvature + loss_slope

        low, high, falling, rising = 0.0, 1.0, slope(0), slope(1)
        if falling >= 0:
            return 0.0
        flat_enough = -falling / 10
        if rising <= flat_enough:
            return 1.0
        for _ in range(30):  # false position, kept away from the ends of the interval
            t = low + (high - low) * min(max(falling / (falling - rising), 0.1), 0.9)
            here = slope(t)
            if abs(here) <= flat_enough:
                break
            if here < 0:
                low, falling = t, here
            else:
                high, rising = t, here
        return t
