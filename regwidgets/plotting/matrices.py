"""A matrix as a picture, with a colour bar, numbers and names; and the axis of its spectrum."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import Colormap, LinearSegmentedColormap, to_rgba
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import ScaledTranslation
from numpy.typing import ArrayLike

from regwidgets.arrays import Array
from regwidgets.engine import Heatmap, Stage, Theme, glyphs
from regwidgets.engine.axes import TICK_TEXT
from regwidgets.engine.theme import DPI
from regwidgets.plotting.labels import panel_labels
from regwidgets.plotting.scales import shares
from regwidgets.text import number, superscript

SLANT = math.sqrt(0.5)  # the share of its length that a name at 45° takes, across and down
_BAR_EDGES = np.array([0.03, 0.08])  # beyond the matrix, in shares of its width
_SHADES = 128
_MOST_NUMBERS = 240
_FORMATS = ((3, 14), (3, 12), (2, 14), (2, 12), (2, 11))  # digits and text size, best first
_LUMINANCE = (0.2126, 0.7152, 0.0722)  # of red, green and blue
_MID_GREY = 0.18  # the luminance on which black and white text are equally clear


@cache
def colormap(theme: Theme, signed: bool, steep: bool = False) -> Colormap:
    """Zero fades into the paper. Positive values are blue, and negative ones purple.

    A `steep` map colours small values too, for matrices in which a few huge ones set the scale.
    """
    if theme.dark:
        zero, up, down = "#1C1C1C", ["#15496B", theme.blue, "#C5E6FA"], ["#63344F", "#F5D3E6"]
    else:
        zero, up, down = "#F7F7F7", ["#A5D3F0", "#3690C9", "#08426B"], ["#EBBFD7", "#6E2450"]
    below = [down[1], theme.purple, down[0]] if signed else []
    colors = [*below, zero, *up]
    at = np.linspace(-1 if signed else 0, 1, len(colors)) ** (3 if steep else 1)
    stops = list(zip((at - at[0]) / (1 - at[0]), colors, strict=True))
    return LinearSegmentedColormap.from_list("matrix", stops, 255)


def rectangle(left: float, top: float, width: float, height: float) -> Array:
    """The corners of a closed outline, 5×2, as round a row or a cell."""
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
    return np.asarray(corners * (width, height) + (left, top), float)


def widest(texts: Sequence[str], size: float = TICK_TEXT) -> float:
    return max((glyphs.width(text, size) for text in texts), default=0.0)


class MatrixPlot:
    """An `image` that has its extent, with a colour bar on its right unless `bar` is False.

    The bar stands still, and its numbers follow the image's limits. The caller leaves room for it.
    """

    def __init__(self, stage: Stage, ax: Axes, image: Heatmap, gid: str, bar: bool = True) -> None:
        self.ax, self.image, self._has_bar = ax, image, bar
        image.set_gid(gid)
        left, right, bottom, top = image.get_extent()
        start, end = right + (right - left) * _BAR_EDGES
        xlim, ylim = ax.get_xlim(), ax.get_ylim()
        self.bar = Heatmap(ax, (1, 1), image.get_cmap(), 0, 1)
        self.bar.set_values(np.linspace(1, 0, _SHADES)[:, None])
        self.bar.set(extent=(start, end, bottom, top), clip_on=False, visible=bar, gid=f"{gid} bar")
        ax.set(xlim=xlim, ylim=ylim, xticks=[], yticks=[], frame_on=False)
        self.scale = stage.labels(ax, stage.theme.muted, ha="left", offset=(4, 0), size=TICK_TEXT)
        self.scale.set_gid(f"{gid} scale")
        self._ticks = end, np.linspace(top, bottom, 3)
        self._numbers = {size: stage.labels(ax, size=size) for _, size in _FORMATS}

    def set_limits(self, low: float, high: float) -> None:
        """Set the values at the two ends of the colours."""
        self.image.set_clim(low, high)
        if self._has_bar:
            texts = [number(value) for value in (high, (low + high) / 2, low)]
            self.scale.set_labels(texts, *self._ticks)

    def write_numbers(self, largest: ArrayLike, tiny: str = "0") -> str:
        """Write each cell's value in it, if there is room. Returns their unit, for the title.

        The image must have the extent that `Heatmap` gives it. Each column is rounded to suit its
        entry of `largest`. What rounds to 0 reads `tiny`.
        """
        _, right, bottom, _ = self.image.get_extent()
        shape = round(bottom + 0.5), round(right + 0.5)
        if math.prod(shape) > _MOST_NUMBERS or (values := self.image.get_values()).ndim > 2:
            return ""
        for labels in self._numbers.values():
            labels.set_labels([], [], [])
            labels.set_gid("")
        powers = np.floor(np.log10(np.broadcast_to(largest, shape[1]))).astype(int)
        unit = 0 if -2 < powers.max() < 6 else int(powers.max())
        if (found := self._format(powers - unit)) is None:
            return ""
        decimals, size = found
        texts = [
            tiny if value and not round(value, places) else number(round(value, places), 7)
            for row in (values / 10.0**unit).tolist()
            for value, places in zip(row, decimals, strict=True)
        ]
        luminance = self.image.to_rgba(values.ravel())[:, :3] ** 2.2 @ _LUMINANCE
        ink = np.where(luminance[:, None] > _MID_GREY, to_rgba("black"), to_rgba("white"))
        rows, columns = np.indices(shape).reshape(2, -1)
        self._numbers[size].set_labels(texts, columns, rows, ink)
        self._numbers[size].set_gid("numbers")
        return f" (unit 10{superscript(unit)})" if unit else ""

    def _format(self, powers: Any) -> tuple[list[int], int] | None:
        """Each column's decimals and the text size, if any numbers of these sizes would fit."""
        width, height = cell_size(self.ax)
        for digits, size in _FORMATS:
            decimals = np.clip(digits - 1 - powers, 0, digits + 1).tolist()
            # As a last resort, the rare minus sign in a positive matrix gets no room of its own.
            sign = 1 if size == _FORMATS[-1][1] and self.image.get_clim()[0] >= 0 else -1
            longest = [
                number(round(sign * 8.888 * 10.0**power, places), 7)
                for power, places in zip(powers.tolist(), decimals, strict=True)
            ]
            if widest(longest, size) + 3 < width and size + 1 < height:
                return decimals, size
        return None


def cell_size(ax: Axes) -> tuple[float, float]:
    """The width and height of a cell in pixels, once the panels are arranged."""
    width, height = np.abs(np.divide(ax.bbox.size, ax.viewLim.size))
    return float(width), float(height)


def name_rows(stage: Stage, ax: Axes, names: Sequence[str]) -> None:
    """Write `names` to the left of an arranged panel, if each row can hold a line."""
    if cell_size(ax)[1] >= TICK_TEXT:
        labels = panel_labels(stage, ax, "rows", False, ha="right", offset=(-5, 0), size=TICK_TEXT)
        labels.set_transform(ax.get_yaxis_transform())
        labels.set_labels(names, 0, range(len(names)))


def name_columns(stage: Stage, ax: Axes, names: Sequence[str]) -> None:
    """Write `names` under an arranged panel: side by side, or else slanted, if that fits."""
    width = cell_size(ax)[0]
    if width < TICK_TEXT + 2:
        return
    below = ax.get_xaxis_transform() + ScaledTranslation(0, -5 / DPI, stage.figure.dpi_scale_trans)
    style = {"ha": "center", "va": "top", "size": TICK_TEXT, "transform": below, "gid": "column"}
    shift = 0.0
    if widest(names) + 4 > width:
        style |= {"ha": "right", "rotation": 45, "rotation_mode": "anchor"}
        shift = -4 / width
    for j, name in enumerate(names):
        stage.text(ax, j + shift, 0, name, stage.theme.muted, **style)


def spectrum_axis(ax: Axes, first: int, last: int, evenly: bool) -> None:
    """An x axis that counts singular values or eigenvalues.

    Unless they are spaced `evenly`, the leading ones get most room, since most changes there.
    """
    if evenly:
        ax.set_xlim(first - 0.3 - 0.02 * last, last + 0.6 + 0.02 * last)
        ax.xaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10], integer=True))
        return
    ax.set_xscale("asinh", linear_width=3)
    ax.set_xlim(first - 0.5, 1.17 * last)
    ticks = [last]
    for tick in (500, 100, 30, 10, 3, first):
        gap = np.diff(shares(ax.xaxis, [tick, ticks[0]]))[0] * ax.bbox.width
        if gap >= glyphs.width(f"{tick}{ticks[0]}", TICK_TEXT) / 2 + 6:
            ticks.insert(0, tick)
    ax.set_xticks(ticks, [str(tick) for tick in ticks])
