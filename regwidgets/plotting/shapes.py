"""Many separate strokes as one line with breaks, which is far quicker to draw than many lines."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike, NDArray

_ANGLES = np.linspace(0, 2 * np.pi, 97)
CIRCLE = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])


def segments(x0: ArrayLike, y0: ArrayLike, x1: ArrayLike, y1: ArrayLike) -> NDArray[np.float64]:
    """x and y of a stroke from each (x0, y0) to its (x1, y1), for `line.set_data(*...)`."""
    xy = np.full((2, np.broadcast(x0, y0, x1, y1).size, 3), np.nan)
    xy[0, :, 0], xy[1, :, 0], xy[0, :, 1], xy[1, :, 1] = x0, y0, x1, y1
    return xy.reshape(2, -1)


def joined(curves: Iterable[ArrayLike]) -> NDArray[np.float64]:
    """x and y of curves that are each n×2, for `line.set_data(*...)`."""
    gap = np.full((1, 2), np.nan)
    return np.vstack([gap, *(part for curve in curves for part in (curve, gap))]).T
