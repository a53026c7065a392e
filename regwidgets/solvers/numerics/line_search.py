"""Where a slope turns from negative to positive."""

from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from regwidgets.arrays import Array


def first_zero(slope: Callable[[float], float], knots: Array) -> float:
    """The least t ≥ 0 at which a slope that rises, and is straight between `knots`, reaches 0."""
    # Aim just below 0, or rounding could carry the search far along a stretch where the slope is 0.
    level = 1e-9 * slope(0)
    knots = np.append(0, np.sort(knots[knots > 0]))
    after = min(bisect_left(knots, level, key=slope), len(knots) - 1)
    near, far = knots[max(after - 1, 0)], knots[after]
    falling, rising = slope(near), max(slope(far), 0)
    return float(near + (far - near) * falling / (falling - rising) if falling < 0 else near)


def zero_between(slope: Callable[[float], float], low: float, high: float) -> float:
    """Where a slope of size about 1, with slope(low) < 0 ≤ slope(high), changes sign.

    It takes secant steps while they halve the slope, and otherwise halves the interval. SciPy's
    root finders would hold up a slider while they were imported.
    """
    before, t, was, now = low, high, slope(low), slope(high)
    gaining = True
    while abs(now) > 1e-13 and high - low > 1e-14 * max(1, abs(low)):
        guess = t - now * (t - before) / (now - was) if gaining and now != was else high
        before, was = t, now
        t = guess if low < guess < high else (low + high) / 2
        now = slope(t)
        gaining = abs(now) < abs(was) / 2 or t != guess
        low, high = (t, high) if now < 0 else (low, t)
    return t
