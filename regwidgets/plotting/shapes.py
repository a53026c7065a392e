"""Many strokes or polygons as one artist, which is far quicker to draw than many artists."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.transforms import Bbox
from numpy.typing import ArrayLike, NDArray

from regwidgets.engine import Stage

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


def area(stage: Stage, ax: Axes, **style: Any) -> PathPatch:
    """A moving patch that starts empty. Give it `polygons` with `set_path`."""
    patch = PathPatch(polygons([]), joinstyle="round", **style)
    ax.add_artist(patch)
    return stage.moving(patch)


def polygons(outlines: Iterable[ArrayLike], within: ArrayLike | None = None) -> Path:
    """One path from outlines that are each n×2 and end where they began.

    `within` is the lower left and upper right corner of a box, outside which they are cut off.
    """
    paths = [Path(outline, closed=True) for outline in outlines]
    if within is not None:
        paths = [path.clip_to_bbox(Bbox(within)) for path in paths]
    return Path.make_compound_path(*paths)
