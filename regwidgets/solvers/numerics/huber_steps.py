"""The parts of Newton's method for Huber's loss that have to allow for rounding."""

import numpy as np
from numpy.typing import NDArray

from regwidgets.arrays import EPS, Array
from regwidgets.solvers.numerics.line_search import first_zero

# The relative error that a sum of many terms picks up. A gradient this small is zero, a residual
# this near to ±δ is on it, and a curvature this small cannot disturb a Newton step.
_ROUNDING = 1e-13
# A δ below this share of y's spread moves the fit by less than the tolerance of the final check.
_NEGLIGIBLE_DELTA = 1e-9


def most_steps(n_columns: int) -> int:
    """A guard against an endless search. A tiny δ needs a few steps for each column."""
    return 100 * (n_columns + 5)


def is_stationary(gradient: Array, psi: Array) -> bool:
    """Whether the gradient −Qᵀψ is zero but for rounding."""
    return bool(np.linalg.norm(gradient) <= _ROUNDING * np.linalg.norm(psi))


def within_delta(r: Array, delta: float, last_change: Array) -> NDArray[np.bool_]:
    """Which rows have |r| ≤ δ, among them those that the last step left just on ±δ.

    Unless such a row counts, the next step sends it back, and the search zigzags for ever.
    """
    return np.asarray(np.abs(r) <= delta + _ROUNDING * np.abs(last_change))


def newton_direction(hessian: Array, gradient: Array) -> Array:
    """−hessian⁻¹·gradient, also for a singular Hessian.

    With too few rows within δ the loss is linear in some direction. A trace of curvature sends
    the step that way, and the line search then finds its length.
    """
    return np.asarray(np.linalg.solve(hessian + _ROUNDING * np.eye(len(hessian)), -gradient))


def exact_line_search(r: Array, rates: Array, delta: float) -> float:
    """The t ≥ 0 that minimises Σ h(r − t·rates), whose slope is piecewise linear in t."""

    def slope(t: float) -> float:
        return float(-rates @ np.clip(r - t * rates, -delta, delta))

    moving = np.abs(rates) > EPS**2 * np.abs(rates).max()  # the other rows' knots could overflow
    knots = (r[moving] + [[-delta], [delta]]) / rates[moving]
    return first_zero(slope, knots.ravel())


def smallest_delta(y: Array) -> float:
    """The δ below which Huber's fit cannot be told from least absolute deviations."""
    return max(_NEGLIGIBLE_DELTA * typical_size(y - np.median(y)), EPS * typical_size(y))


def rounding_of_predictions(z: Array) -> float:
    """The error of Qz. It is large when the fit follows an outlier, and can then swamp δ."""
    return float(10 * EPS * np.linalg.norm(z))


def typical_size(values: Array) -> float:
    """The median size of the values that are not 0, which no outlier can inflate."""
    if not values.any():
        return 0.0
    return float(np.median(np.abs(values[values != 0])))
