"""The Karush–Kuhn–Tucker (KKT) conditions of least squares in a ball: ∇loss + ν∇size = 0.

The Lagrange multiplier ν ≥ 0 is how fast the loss falls as the budget t grows.
"""

import numpy as np

from regwidgets.arrays import Array
from regwidgets.solvers.numerics.norm_balls import SMALLEST_RATIO, Ball
from regwidgets.solvers.quadratic_loss import QuadraticLoss

_WEIGHT_ROUNDING = 1e-12  # the relative change of a weight that is put down to rounding
_NEARLY_SQUARE = 1e3  # a p past which the ball's gradient near a corner has lost digits


def matching_lam(loss: QuadraticLoss, ball: Ball, w: Array, t: float) -> float:
    """The λ at which the solution w for a budget t > 0 is stationary for loss + λ·penalty."""
    if t >= ball.size(loss.optimum):
        return 0.0
    multiplier = _multiplier(loss, ball, w, t)
    if multiplier == 0:
        return 0.0
    with np.errstate(over="ignore"):  # λ is out of range where p is in the hundreds
        return float(multiplier / ball.power * np.float64(t) ** (1 - ball.power))


def lam_max(loss: QuadraticLoss, ball: Ball) -> float:
    """The λ from which w = 0 is the minimum, for a convex ball with corners; otherwise infinity."""
    decline = _decline(loss, np.zeros(2))
    if ball.p == np.inf:
        return float(decline.sum())
    slope = ball.gradient(np.zeros(2), 1.0)[0]
    if 0 < slope < np.inf:
        return float(decline.max() / slope)
    return np.inf


def kkt_residual(loss: QuadraticLoss, ball: Ball, w: Array, t: float) -> float:
    """By how much w fails the KKT conditions, as a share of the largest gradient possible at 0."""
    size = float(ball.size(w))
    if t == 0:
        return float(size > 0)
    scales = np.where(loss.scales > 0, loss.scales, 1.0)
    y_size = 2 * float(np.linalg.norm(loss.c))
    residual = _decline(loss, w)
    on_boundary = size > t * (1 - 4 * _WEIGHT_ROUNDING)
    if on_boundary and (multiplier := _multiplier(loss, ball, w, t)):
        # The ball's gradient can change abruptly, so any value within rounding of w is allowed.
        rounding = _WEIGHT_ROUNDING * (np.abs(w) + _WEIGHT_ROUNDING * y_size / scales)
        nearby = np.maximum(np.abs(w) + np.outer((-1, 1), rounding), 0)
        allowed = multiplier * ball.gradient(nearby, t)
        lowest = np.where(w == 0, 0, allowed.min(axis=0))
        residual = residual - np.clip(residual, lowest, allowed.max(axis=0))
    return max(float(np.abs(residual / scales).max()) / (y_size or 1.0), size / t - 1)


def lam_residual(loss: QuadraticLoss, ball: Ball, w: Array, lam: float) -> float:
    """By how much the size of w fails to match λ, in the units of `kkt_residual`.

    As the minimum is scaled up, the loss falls just as fast as λ·penalty rises. From w = 0 it
    must fall no faster, along either axis or the diagonal.
    """
    y_size = 2 * float(np.linalg.norm(loss.c))
    if lam == np.inf or not y_size or not loss.scales.any():
        return 0.0
    sides = np.abs(w)[None]
    if not w.any():
        sides = (
            _WEIGHT_ROUNDING**2 * y_size / loss.scales.max() * np.array([(1, 0), (0, 1), (1, 1)])
        )
    falls, least, most = sides @ _decline(loss, w), np.zeros(1), np.zeros(1)
    if lam > 0:
        with np.errstate(over="ignore"):  # for a large p, even rounding in w moves the slope far
            least = lam * ball.outward_slope(np.abs(w)[None] * (1 - _WEIGHT_ROUNDING))
            most = lam * ball.outward_slope(sides * (1 + _WEIGHT_ROUNDING))
    lengths = sides @ np.where(loss.scales > 0, loss.scales, 1.0)
    return float(np.max(np.abs(falls - np.clip(falls, least, most)) / lengths)) / y_size


def _decline(loss: QuadraticLoss, w: Array) -> Array:
    """How fast the loss falls as each weight moves away from zero."""
    gradient = loss.gradient(w)
    return np.asarray(np.where(w == 0, np.abs(gradient), -np.sign(w) * gradient))


def _multiplier(loss: QuadraticLoss, ball: Ball, w: Array, t: float) -> float:
    decline, slopes = _decline(loss, w), ball.gradient(np.abs(w), t)
    active = (np.abs(w) > SMALLEST_RATIO * np.abs(w).max()) & (loss.scales > 0) & (slopes > 0)
    if ball.p > _NEARLY_SQUARE:  # a norm has w·∇size = t, which needs no slopes
        return max(float(decline[active] @ np.abs(w[active]) / t), 0.0)
    # Each active weight gives ν = decline / slope. Take the one that rounding touches least.
    j = np.divide(slopes, loss.scales, out=np.zeros(2), where=active).argmax()
    return max(float(decline[j] / slopes[j]), 0.0)
