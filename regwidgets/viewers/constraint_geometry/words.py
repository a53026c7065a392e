"""What ConstraintGeometry calls things, and its read-out."""

import math

import numpy as np

from regwidgets.engine import Theme, Tint
from regwidgets.plotting.palette import color_of
from regwidgets.solvers.linear.constrained import Solution
from regwidgets.solvers.numerics.norm_balls import Ball, ElasticBall
from regwidgets.solvers.quadratic_loss import QuadraticLoss
from regwidgets.text import number, subscript


def color(ball: Ball, theme: Theme) -> str:
    if isinstance(ball, ElasticBall):
        return color_of("elastic_net", theme)
    return color_of("ridge" if ball.p == 2 else "lasso", theme)


def name(ball: Ball) -> str:
    if isinstance(ball, ElasticBall):
        return "elastic net"
    return {1.0: "lasso", 2.0: "ridge"}.get(ball.p, f"p = {number(ball.p)}")


def constraint(solution: Solution, brief: bool) -> str:
    ball = solution.ball
    if isinstance(ball, ElasticBall):
        rho = ball.l1_ratio
        size = "penalty" if brief else f"{number(rho)}‖w‖₁ + {number(1 - rho)}‖w‖²"
    else:
        size = "‖w‖" + {1.0: "₁", 2.0: "₂", math.inf: "∞"}.get(ball.p, "ₚ")
    return f"{name(ball)}:  {size} ≤ {number(solution.t)}"


def result(solution: Solution, matched: bool, theme: Theme) -> list[str | Tint]:
    """One panel's answer, after a separator."""
    first, second = map(number, solution.w)
    lam = f"at λ = {number(solution.lam)}" if matched else "which no λ gives"
    label = Tint(name(solution.ball), color(solution.ball, theme))
    return ["  ·  ", label, f": w = ({first}, {second}), {lam}"]


def explanation(loss: QuadraticLoss, solution: Solution, names: tuple[str, str]) -> str:
    """Why the answer in the first panel is as it is."""
    ball, w = solution.ball, solution.w
    if not loss.scales.all():
        return f"{names[loss.scales.argmin()]} is constant, so its weight cannot change the loss."
    if not loss.optimum.any():
        return "The least-squares weights are already zero, so there is nothing to shrink."
    if loss.singular:
        return "The features are perfectly correlated: the ellipses have stretched into lines."
    if np.array_equal(w, loss.optimum):
        return "The ball holds ŵ, so the constraint does nothing: this is least squares."
    if not w.any():
        return "The ball has shrunk to a point: both weights are zero."
    if w.all():
        if ball.sparse:
            return "No zero: the ellipse meets the ball between its corners."
        return "No zero: without corners on the axes, only an optimum on the thin lines gives one."
    zero = int(np.abs(w).argmin())
    called = f"w{subscript(zero + 1)} ({names[zero]}) is exactly 0"
    if ball.sparse:
        return f"{called}: the ellipse meets a corner first, as it does for any ŵ in the shade."
    return f"{called}, by chance: the least move of ŵ off the thin line ends it."
