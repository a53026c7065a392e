"""Axis limits and slider stops. All follow `home`, the optimum before any dragging."""

import math
from functools import lru_cache

import numpy as np

from regwidgets.arrays import Array
from regwidgets.engine import linear_stops, log_stops
from regwidgets.plotting.scales import rounded
from regwidgets.solvers.numerics.norm_balls import SMALLEST_P, Ball, NormBall

Home = tuple[float, ...]

POWERS = (
    *linear_stops(SMALLEST_P, 2, 71),
    *linear_stops(2.1, 4, 20),
    *(4.5, 5, 6, 7, 8, 10, 12, 16, 20, 30, 50),
    math.inf,
)
RATIOS = linear_stops(0, 1, 101)
CORRELATIONS = linear_stops(-0.98, 0.98, 99)
ASPECT = 1.25


def length(home: Home) -> float:
    return math.hypot(*home) or 1.0


def view(home: Home) -> Array:
    """The lower left and upper right corners: room for the ball, and for ellipses round `home`."""
    return np.multiply(home, 0.3) + np.outer((-1, 1), (ASPECT, 1)) * 1.05 * length(home)


def suits(home: Home, optimum: Home) -> bool:
    """Whether `optimum` can be seen well in the view made for `home`."""
    low, high = view(home)
    inside = ((low <= optimum) & (optimum <= high)).all()
    return home == optimum or bool(inside and math.hypot(*optimum) > length(home) / 3)


def first_budget(ball: Ball, home: Home) -> float:
    return rounded(float(ball.size((rounded(0.4 * length(home)), 0))), 4)


@lru_cache(maxsize=16)
def budgets(ball: Ball, home: Home) -> tuple[float, ...]:
    """Even steps of reach, until the ball holds `home`. Not from 0, where λ may be infinite."""
    radii = linear_stops(0, rounded(1.5 * length(home)))[1:]
    if (needed := 1.05 * ball.radius(float(ball.size(home)))) > radii[-1]:
        radii += log_stops(radii[-1], needed, 30)[1:]
    return tuple(rounded(t, 4) for t in ball.size(np.outer(radii, (1, 0))).tolist())


@lru_cache(maxsize=16)
def lams(ball: Ball, home: Home, spread: float) -> tuple[float, ...]:
    """Zero, and then round the λ at which the penalty at `home` equals the loss saved there."""
    reach = length(home)
    loss = 2 * math.log10(reach * (spread or 1))
    middle = loss - ball.power * math.log10(ball.size((reach, 0)))
    # Corners bring the fit to zero at a finite λ; a round ball needs far more to come close.
    above = 0.7 if isinstance(ball, NormBall) and ball.sparse else 1 + ball.power
    low, high = np.clip((middle - 3, middle + above), (-300, -299), (299, 300))
    return (0.0, *log_stops(rounded(10**low, 1), rounded(10**high, 1), 120))
