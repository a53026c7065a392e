"""Least squares in two weights under a budget, ‖w‖ₚ ≤ t, and the penalised form that matches it.

The contours of the loss are ellipses round the least-squares weights ŵ. If the ball ‖w‖ₚ ≤ t holds
ŵ, that is the answer. Otherwise the answer is where the growing ellipse first touches the ball.
There the Karush–Kuhn–Tucker (KKT) conditions hold, ∇loss + λ∇penalty = 0, and their Lagrange
multiplier λ is the penalty that gives the same weights.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import Array, check_fraction, check_nonnegative, check_number
from regwidgets.solvers.linear.elastic_net import elastic_net
from regwidgets.solvers.numerics.ball_kkt import kkt_residual, lam_max, lam_residual, matching_lam
from regwidgets.solvers.numerics.ball_search import minimize_on_boundary, search_budgets
from regwidgets.solvers.numerics.norm_balls import SMALLEST_P, Ball, ElasticBall, NormBall
from regwidgets.solvers.numerics.optimality import check_optimality
from regwidgets.solvers.numerics.scaling import Problem, prepare
from regwidgets.solvers.quadratic_loss import QuadraticLoss
from regwidgets.solvers.results import LinearFit
from regwidgets.text import count


def within_budget(loss: QuadraticLoss, ball: Ball, t: float) -> Solution:
    """Minimise loss(w) subject to size(w) ≤ t."""
    if ball.size(loss.optimum) <= t:
        return Solution(ball, loss.optimum, t, lam=0.0)
    if t == 0:
        return Solution(ball, np.zeros(2), t, lam_max(loss, ball))
    w = minimize_on_boundary(loss, ball, np.array([t]))[0]
    return Solution(ball, w, t, matching_lam(loss, ball, w, t))


def with_penalty(loss: QuadraticLoss, ball: Ball, lam: float) -> Solution:
    """Minimise loss(w) + λ·penalty(w). The answer is also the best within its own size."""
    if lam >= lam_max(loss, ball):
        w = np.zeros(2)
    elif lam == 0 or not loss.optimum.any():
        w = loss.optimum
    elif ball.p in (1, 2):  # the lasso, ridge or the elastic net
        l1_ratio = ball.l1_ratio if isinstance(ball, ElasticBall) else 2 - ball.p
        # elastic_net divides ‖c − Aw‖² by the number of rows, so λ is divided too.
        w = elastic_net(loss.A, loss.c, lam / len(loss.c), l1_ratio, intercept=False).coef
    else:
        w = search_budgets(loss, ball, lam)
    return Solution(ball, w, float(ball.size(w)), lam, lam_is_given=True)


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

    This is the lasso for p = 1 and ridge for p = 2, in the form that can be drawn.

    Parameters
    ----------
    X : array-like of shape (N, 2)
        The two features, with one row for each example.
    y : array-like of shape (N,)
        The targets.
    t : float, optional
        The budget, from 0 to `math.inf`. Pass either `t` or `lam`.
    p : float, optional
        The norm, from 0.25 to `math.inf`; 1 by default. Below 1 the ball is not convex, and the
        answer is the global minimum.
    l1_ratio : float, optional
        In place of `p`: the ρ, from 0 to 1, of the elastic net's ρ‖w‖₁ + (1 − ρ)‖w‖² ≤ t.
    lam : float, optional
        In place of `t`: minimise loss + λ‖w‖ₚᵖ. The penalty is λ‖w‖∞ for p = ∞, and
        λ(ρ‖w‖₁ + (1 − ρ)‖w‖²) with `l1_ratio`.
    intercept : bool, default True
        Whether to fit b, which is never constrained. Otherwise b = 0.
    standardize : bool, default False
        Whether the budget applies to the weights of standardised columns.

    Returns
    -------
    ConstrainedFit
        The fit with both `t` and `lam`: the one that was passed, and the other that matches it.
        For p < 1 the fit for a budget is a stationary point of the penalised form, but not always
        its minimum: some budgets have no λ.

    References
    ----------
    Hastie, Tibshirani and Friedman (2009), The Elements of Statistical Learning, section 3.4.3.

    Examples
    --------
    Least squares gives (3, 1). The ellipse meets the L1 ball at a corner, so one weight is 0.

    >>> from regwidgets import solvers
    >>> fit = solvers.constrained([[1, 0], [0, 1]], [3, 1], t=1, p=1, intercept=False)
    >>> fit.coef.round(3).tolist(), round(fit.lam, 3)
    ([1.0, 0.0], 2.0)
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
    loss = QuadraticLoss.of(problem)
    if lam is None:
        solution = within_budget(loss, ball, _check_up_to_infinity(t, "t"))
    else:
        solution = with_penalty(loss, ball, _check_up_to_infinity(lam, "lam"))
    # The check reads the data themselves, so that it does not rest on their factorisation.
    root_n = np.sqrt(len(problem.y))
    unfactored = QuadraticLoss(problem.X / root_n, problem.y / root_n, loss.optimum)
    return solution.checked_fit(problem, unfactored)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class ConstrainedFit(LinearFit):
    """The best `LinearFit` within a budget, with the penalty that matches it.

    Attributes
    ----------
    t : float
        The budget.
    lam : float
        The λ of the penalised form, which is the constraint's Lagrange multiplier.
    w : ndarray of shape (2,)
        The weights that the budget applies to: `coef`, unless the columns were standardised.

    Examples
    --------
    >>> from regwidgets import solvers
    >>> fit = solvers.constrained([[1, 0], [0, 1]], [3, 1], lam=0.5, intercept=False)
    >>> fit.w.round(3).tolist(), round(fit.t, 3)
    ([2.5, 0.5], 3.0)
    """

    t: float
    lam: float
    w: Array

    def _shown(self) -> dict[str, object]:
        return super()._shown() | {"t": self.t, "lam": self.lam}


@dataclass(frozen=True, eq=False)
class Solution:
    """The best weights `w` in a ball, with the budget and the λ that lead to them."""

    ball: Ball
    w: Array
    t: float
    lam: float
    lam_is_given: bool = False

    def checked_fit(self, problem: Problem, loss: QuadraticLoss) -> ConstrainedFit:
        """The fit in the units of the data behind `problem`, if it meets the KKT conditions."""
        remedy = "The two columns nearly repeat each other: drop one, or lower the budget t."
        residual = kkt_residual(loss, self.ball, self.w, self.t)
        if self.lam_is_given:
            residual = max(residual, lam_residual(loss, self.ball, self.w, self.lam))
        fit = problem.fit(
            self.w, check_optimality(residual, problem.rounding_error(self.w), remedy)
        )
        return ConstrainedFit(**vars(fit), t=self.t, lam=self.lam, w=self.w.copy())


def _ball(p: float | None, l1_ratio: float | None) -> Ball:
    if l1_ratio is not None:
        if p is not None:
            raise TypeError("Pass either p or l1_ratio, and not both.")
        return ElasticBall(check_fraction(l1_ratio, "l1_ratio"))
    if p is None:
        return NormBall(1.0)
    if p != math.inf and check_number(p, "p") < SMALLEST_P:
        raise ValueError(f"p must be from {SMALLEST_P} to infinity, not {p}.")
    return NormBall(float(p))


def _check_up_to_infinity(value: object, name: str) -> float:
    if isinstance(value, float) and value == math.inf:
        return math.inf
    return check_nonnegative(value, name)
