"""Many bars as one collection."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def boxes(x: Array, heights: Array, half_width: float, flat: bool = False) -> list[Array]:
    """The corners of each bar, for `set_verts`. `flat` bars run across, and `x` is their row."""
    corners = np.zeros((len(x), 4, 2))
    corners[:, :, 0] = x[:, None] + (-half_width, -half_width, half_width, half_width)
    corners[:, 1:3, 1] = heights[:, None]
    return list(corners[..., ::-1] if flat else corners)
