"""Many bars as one collection."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def boxes(x: Array, heights: Array, half_width: float) -> Array:
    """The corners of upright bars, for `set_verts`. Reverse the last axis to lay them flat."""
    corners = np.zeros((len(x), 4, 2))
    corners[:, :, 0] = x[:, None] + (-half_width, -half_width, half_width, half_width)
    corners[:, 1:3, 1] = heights[:, None]
    return corners
