"""Least squares in two features under a budget, and the penalised problem that matches it."""

import math
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import Array, check_fraction, check_nonnegative, check_number
from regwidgets.solvers.balls import SMALLEST_P, Ball, ElasticBall, NormBall
from regwidgets.solvers.bowl import Bowl
from regwidgets.solvers.linear.elastic_net import elastic_net
from regwidgets.solvers.numerics.line_search import zero_between
from regwidgets.solvers.numerics.optimality import check_optimality
from regwidgets.solvers.numerics.scaling import Problem, prepare
from regwidgets.solvers.results import LinearFit
from regwidgets.text import count

_REMEDY = "The two columns nearly repeat each other: drop one, or lower the budget t."
_SHARES = np.concatenate([[1e-100], np.geomspace(1e-18, 0.01, 40), np.linspace(0.02, 1, 50)])


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ConstrainedFit(LinearFit):
    """The best fit within the budget `t`. `lam` is the λ of the penalised form that matches it.

    `w` holds the weights that the budget applies to: `coef`, unless the columns were standardised.
    """

    t: float
    lam: float
    w: Array

    def _shown(self) -> dict[str, object]:
        return super()._shown() | {"t": self.t, "lam": self.lam}


def constrained(
    X: ArrayLike,
    y: ArrayLike,
    t: float | None = None,
    p: float | None = None,
    *,
    l1_ratio: float | None = None,
    lam: float | None = None,
    intercept: bool = True,
    standardize: bool = False,
) -> ConstrainedFit:
    """Minimise (1/N)‖y − Xw − b‖² subject to ‖w‖ₚ ≤ t, for two features.

    `p` runs from 0.25 to `math.inf`, and is 1 by default. Below 1 the ball is not convex, and the
    answer is the global minimum. With `l1_ratio` = ρ in its place, the constraint is
    ρ‖w‖₁ + (1 − ρ)‖w‖² ≤ t.

    With `lam` in place of `t`, minimise loss + λ‖w‖ₚᵖ (λ‖w‖∞ for p = ∞, or λ times the elastic
    net's penalty); the fit's `t` is then the budget that gives the same answer. The other way, the
    fit's `lam` is the constraint's Lagrange multiplier. For p < 1 that makes the fit a stationary
    point of the penalised form, but not always its minimum: some budgets have no λ.
    """
    ball = _ball(p, l1_ratio)
    if (t is None) == (lam is None):
        raise TypeError("Pass either the budget t or the penalty lam, and not both.")
    problem = prepare(X, y, intercept, standardize)
    if (d := problem.X.shape[1]) != 2:
        raise ValueError(
            f"X has {count(d, 'column')}, but constrained takes exactly 2. "
            "Choose two, or use lasso, ridge or elastic_net, which take any number."
        )
    bowl = Bowl.of(problem)
    if lam is None:
        found = within_budget(bowl, ball, _up_to_infinity(t, "t"))
    else:
        found = with_penalty(bowl, ball, _up_to_infinity(lam, "lam"))
    root_n = np.sqrt(len(problem.y))
    return found.as_fit(problem, Bowl(problem.X / root_n, problem.y / root_n, bowl.optimum))


@dataclass(frozen=True, eq=False)
class Contact:
    """The point `w` where the loss meets a ball, with the budget and the λ that lead there."""

    ball: Ball
    w: Array
    t: float
    lam: float

    def as_fit(self, problem: Problem, bowl: Bowl) -> ConstrainedFit:
        """In the units of the data behind `problem`, proved against the loss `bowl`."""
        gap = check_optimality(bowl.gap(self.ball, self.w, self.t), problem.floor(self.w), _REMEDY)
        fit = problem.fit(self.w, gap)
        return ConstrainedFit(**vars(fit), t=self.t, lam=self.lam, w=self.w.copy())


def within_budget(bowl: Bowl, ball: Ball, t: float) -> Contact:
    """The least loss with a size of at most `t`."""
    w = bowl.touch(ball, [t])[0]
    return Contact(ball, w, t, bowl.matching_lam(ball, w, t))


def with_penalty(bowl: Bowl, ball: Ball, lam: float) -> Contact:
    """The least loss + λ·penalty."""
    if lam >= bowl.lam_max(ball):
        w = np.zeros(2)
    elif lam == 0 or not bowl.optimum.any():
        w = bowl.optimum
    elif ball.p in (1, 2):
        rho = ball.l1_ratio if isinstance(ball, ElasticBall) else 2 - ball.p
        # These two rows have a mean squared error of half the loss.
        w = elastic_net(bowl.factor, bowl.target, lam / 2, rho, intercept=False).coef
    else:
        w = _best_budget(bowl, ball, lam)
    return Contact(ball, w, float(ball.size(w)), lam)


def trace(bowl: Bowl, ball: Ball) -> Array:
    """The solution as t grows, finely enough to draw. A row of NaN marks a jump."""
    if ball.p == 2 and not bowl.singular:
        return _ridge_trace(bowl)
    points = bowl.touch(ball, ball.size(np.linspace(0, 1, 81)[:, None] * bowl.optimum), rough=True)
    if ball.convex:
        return points
    steps = np.pad(np.hypot(*np.diff(points, axis=0).T), 1, mode="edge")
    jumps = np.flatnonzero(steps[1:-1] > 3 * np.maximum(steps[:-2], steps[2:]))
    return np.insert(points, jumps + 1, np.nan, axis=0)


def _ridge_trace(bowl: Bowl) -> Array:
    """Along each axis of the ellipses, ridge keeps a share σ²/(σ² + λ) of the optimum."""
    _, s, Vt = np.linalg.svd(bowl.factor)
    squares = np.maximum(s / s[0], 1e-100) ** 2
    lams = np.geomspace(100, squares[1] / 100, 79)[:, None]
    points = (squares / (squares + lams) * (Vt @ bowl.optimum)) @ Vt
    return np.vstack([(0, 0), points, bowl.optimum])


def lam_matches(bowl: Bowl, contact: Contact, rivals: Array) -> bool:
    """Whether none of `rivals` beats the contact at its own λ. For p < 1 that may fail."""
    if contact.ball.convex or contact.lam in (0, math.inf):
        return True
    costs = _cost(bowl, contact.ball, contact.lam, np.vstack([contact.w, rivals]))
    return bool(costs[0] <= np.nanmin(costs) + 1e-12 * (bowl.target @ bowl.target))


def _cost(bowl: Bowl, ball: Ball, lam: float, w: Array) -> Array:
    """loss + λ·penalty, less its value at zero."""
    with np.errstate(over="ignore"):
        return np.asarray(lam * ball.size(w) ** ball.power - bowl.gain(w))


def _best_budget(bowl: Bowl, ball: Ball, lam: float) -> Array:
    """The penalised answer is the constrained one for some t: scan t, then polish each dip."""

    @cache
    def best(log_t: float) -> Array:
        return np.asarray(bowl.touch(ball, [math.exp(log_t)])[0])

    def rise(log_t: float, tip: Array | None = None) -> float:
        """From −1 to 1, with the sign of the cost's slope; `tip` holds the point on that axis."""
        t = math.exp(log_t)
        matching = bowl.matching_lam(ball, best(log_t) if tip is None else t * tip, t)
        return 2 / (1 + matching / lam) - 1

    def bottom(low: float, high: float) -> Array:
        # A dip often stays on one axis, and following that needs no walk round the rim.
        tip = np.sign(best(low))
        if not tip.all() and rise(low, tip) < 0 <= rise(high, tip):
            w = best(zero_between(partial(rise, tip=tip), low, high))
            if (np.sign(w) == tip).all():
                return w
        return best(zero_between(rise, low, high))

    budgets = ball.size(bowl.optimum) * _SHARES
    alike = bowl.spreads.max() < 100 * bowl.spreads.min()
    costs = _cost(bowl, ball, lam, bowl.touch(ball, budgets, rough=alike))
    around = np.concatenate([[0], costs, [np.inf]])
    dips = np.flatnonzero((costs < around[:-2]) & (costs <= around[2:]))
    logs = np.log(np.append(budgets, 2 * budgets[-1]))
    found = [np.zeros(2)]
    for dip in [costs.argmin()] if ball.convex else dips:
        low = next((logs[k] for k in range(dip, -1, -1) if rise(logs[k]) < 0), None)
        high = next(logs[k] for k in range(dip, len(logs)) if rise(logs[k]) >= 0)
        if low is not None:
            found.append(bottom(low, high))
    points = np.array(found)
    return np.asarray(points[-1 if ball.convex else _cost(bowl, ball, lam, points).argmin()])


def _ball(p: float | None, l1_ratio: float | None) -> Ball:
    if l1_ratio is not None:
        if p is not None:
            raise TypeError("Pass either p or l1_ratio, and not both.")
        return ElasticBall(check_fraction(l1_ratio, "l1_ratio"))
    if p is not None and p != math.inf and check_number(p, "p") < SMALLEST_P:
        raise ValueError(f"p must be from {SMALLEST_P} to infinity, not {p}.")
    return NormBall(1.0 if p is None else float(p))


def _up_to_infinity(value: object, name: str) -> float:
    return (
        math.inf
        if isinstance(value, float) and value == math.inf
        else check_nonnegative(value, name)
    )
