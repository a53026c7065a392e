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
