"""A matrix with a colour bar. The bar stands still, and its numbers change with the matrix."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap

from regwidgets.arrays import Array
from regwidgets.engine import Heatmap, Stage
from regwidgets.text import number

_SHADES = 128


class ColouredMatrix:
    """The colours start at `low` times the value at which they end."""

    def __init__(
        self, stage: Stage, ax: Axes, shape: tuple[int, int], cmap: Colormap, low: float, gid: str
    ) -> None:
        self._shares = np.linspace(1, low, 3)
        self.bar = Heatmap(ax, shape, cmap, low, 1)
        self.bar.set_values(np.linspace(1, low, _SHADES)[:, None])
        self.bar.set(clip_on=False, gid=f"{gid} bar")
        self.image = stage.moving(Heatmap(ax, shape, cmap, low, 1))
        self.image.set_gid(gid)
        self.numbers = stage.labels(ax, stage.theme.muted, ha="left", offset=(4, 0), size=13)
        self.numbers.set_gid(f"{gid} scale")

    def place(self, extent: tuple[float, float, float, float], bar: tuple[float, float]) -> None:
        """`bar` is the gap before the bar and its width, as shares of the matrix's width."""
        left, right, bottom, top = extent
        start, end = right + (right - left) * np.cumsum(bar)
        self.image.set_extent(extent)
        self.bar.set_extent((start, end, bottom, top))
        self._marks = end, np.linspace(top, bottom, 3)

    def show(self, values: Array, top: float) -> None:
        self.image.set_values(values)
        self.image.set_clim(self._shares[-1] * top, top)
        self.numbers.set_labels([number(share * top) for share in self._shares], *self._marks)
