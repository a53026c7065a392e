"""The contours of a quadratic loss in two weights, as one broken line, and the weights' axes."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray

from regwidgets.engine import Stage
from regwidgets.plotting.shapes import CIRCLE, segments

_COS, _SIN = np.vstack([CIRCLE, (np.nan, np.nan)]).T


def ellipses(
    ax: Axes, centre: ArrayLike, curvature: ArrayLike, levels: ArrayLike
) -> NDArray[np.float64]:
    """x and y of (w − centre)ᵀ·curvature·(w − centre) = level, for `line.set_data(*...)`.

    The limits of `ax` must be set. Long ellipses are cut off outside them, so a singular
    `curvature` gives pairs of parallel lines.
    """
    # In units of the panel, so that the weights' own units cannot make an ellipse too thin.
    size = np.abs(ax.viewLim.size)
    reach = 1.1 * np.hypot(*(np.abs(ax.viewLim.get_points() - centre).max(axis=0) / size))
    (flat, steep), directions = np.linalg.eigh(np.multiply(curvature, np.outer(size, size)))
    heights = np.reshape(levels, (-1, 1)).astype(float)
    heights = heights[(heights[:, 0] > 0) & (steep > 0)]
    flat = max(flat, 0.0)
    along = _COS / np.sqrt(np.maximum(flat / heights, reach**-2))
    across = np.copysign(np.sqrt(np.maximum(heights - flat * along**2, 0) / steep), _SIN)
    points = np.stack([along.ravel(), across.ravel()], axis=1) @ directions.T * size + centre
    return np.asarray(points.T)


def zero_lines(stage: Stage, ax: Axes, **style: Any) -> None:
    """The two lines on which a weight is zero. The limits of `ax` must be set."""
    left, bottom, right, top = ax.viewLim.extents
    cross = segments([0, left], [bottom, 0], [0, right], [top, 0])
    stage.line(ax, *cross, color=stage.theme.grey, linewidth=1, **style)
