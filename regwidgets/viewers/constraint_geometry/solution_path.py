"""The constrained solution as the budget grows."""

import math

import numpy as np

from regwidgets.arrays import Array
from regwidgets.solvers.linear.constrained import Solution
from regwidgets.solvers.numerics.ball_search import minimize_in_ball, penalized
from regwidgets.solvers.numerics.norm_balls import Ball
from regwidgets.solvers.quadratic_loss import QuadraticLoss

_POINTS = 81
_JUMP = 3  # a step this many times as long as both its neighbours is a jump


def solution_path(loss: QuadraticLoss, ball: Ball) -> Array:
    """The solution for each budget, finely enough to draw. A row of NaN marks a jump."""
    if ball.p == 2 and not loss.singular:
        return _ridge_path(loss)
    budgets = ball.size(np.linspace(0, 1, _POINTS)[:, None] * loss.optimum)
    points = minimize_in_ball(loss, ball, budgets, rough=True)
    if ball.convex:
        return points
    steps = np.pad(np.hypot(*np.diff(points, axis=0).T), 1, mode="edge")
    jumps = np.flatnonzero(steps[1:-1] > _JUMP * np.maximum(steps[:-2], steps[2:]))
    return np.insert(points, jumps + 1, np.nan, axis=0)


def lam_matches(loss: QuadraticLoss, solution: Solution, path: Array) -> bool:
    """Whether no point of `path` beats the solution at its own λ. For p < 1 that may fail."""
    if solution.ball.convex or solution.lam in (0, math.inf):
        return True
    values = penalized(loss, solution.ball, solution.lam, np.vstack([solution.w, path]))
    return bool(values[0] <= np.nanmin(values) + 1e-12 * (loss.c @ loss.c))


def _ridge_path(loss: QuadraticLoss) -> Array:
    """Along each axis of the ellipses, ridge keeps a share σ²/(σ² + λ) of the optimum."""
    _, s, Vt = np.linalg.svd(loss.A)
    squares = np.maximum(s / s[0], 1e-100) ** 2
    lams = np.geomspace(100, squares[1] / 100, _POINTS - 2)[:, None]
    points = (squares / (squares + lams) * (Vt @ loss.optimum)) @ Vt
    return np.vstack([(0, 0), points, loss.optimum])
