"""A small matrix's numbers and the labels of its rows and columns."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.transforms import ScaledTranslation
from numpy.typing import NDArray

from regwidgets.engine import Heatmap, Stage, glyphs
from regwidgets.engine.axes import TICK_TEXT
from regwidgets.engine.theme import DPI
from regwidgets.text import number, superscript

# Digits and text size, best first.
_FORMATS = ((3, 14), (3, 13), (2, 14), (2, 13), (2, 12), (2, 11))
_MOST_CELLS = 240
_LONGEST_LABEL = 100  # pixels
_SLANT = math.radians(45)


class Numbers:
    """Each cell's value, if the cells are large enough. Make it once the panels are arranged."""

    def __init__(self, stage: Stage, image: Heatmap, reference: NDArray[np.float64]) -> None:
        """Each column gets as many decimals as suit that column of `reference`."""
        self.image, self.labels, self.unit = image, None, ""
        if reference.ndim > 2 or reference.size > _MOST_CELLS or image.axes is None:
            return
        width, height = np.abs(np.diff(image.axes.transData.transform([(0, 0), (1, 1)]), axis=0))[0]
        largest = np.abs(reference).max(axis=0)
        largest[largest == 0] = largest.max() or 1.0
        powers = np.floor(np.log10(largest)).astype(int)
        self._power = 0 if -2 < powers.max() < 6 else int(powers.max())
        powers -= self._power
        for digits, size in _FORMATS:
            self._decimals = np.clip(digits - 1 - powers, 0, digits + 1).tolist()
            # As a last resort, the rare minus sign in a positive matrix gets no room of its own.
            sign = 1 if size == _FORMATS[-1][1] and image.get_clim()[0] >= 0 else -1
            longest = self._texts(np.array([sign * 8.888 * 10.0**powers]))
            if widest(longest, size) + 3 < width and size + 1 < height:
                self.labels = stage.labels(image.axes, size=size)
                self.labels.set_gid("numbers")
                self.unit = f" (× 10{superscript(self._power)})" if self._power else ""
                return

    def _texts(self, values: NDArray[np.floating[Any]]) -> list[str]:
        return [
            number(round(value, decimals), 7)
            for row in values.tolist()
            for value, decimals in zip(row, self._decimals, strict=True)
        ]

    def refresh(self) -> None:
        if self.labels is None:
            return
        values = self.image.get_values()
        rows, columns = np.indices(values.shape).reshape(2, -1)
        brightness = self.image.to_rgba(values.ravel())[:, :3] ** 2.2 @ (0.2126, 0.7152, 0.0722)
        ink = np.where(brightness[:, None] > 0.18, to_rgba("black"), to_rgba("white"))
        self.labels.set_labels(self._texts(values / 10.0**self._power), columns, rows, ink)


def short(labels: Sequence[str], cell: float) -> list[str]:
    """The labels cut to length, or none if cells of this many pixels cannot hold a line each."""
    if cell < TICK_TEXT + 1:
        return []
    return [glyphs.shorten(" ".join(text.split()), _LONGEST_LABEL, TICK_TEXT) for text in labels]


def widest(labels: Sequence[str], size: float = TICK_TEXT) -> float:
    return max((glyphs.width(label, size) for label in labels), default=0.0)


def slanted_reach(labels: Sequence[str], cell: float) -> tuple[float, float]:
    """How far column labels reach below the matrix, and beyond its left edge."""
    if not labels or widest(labels) + 4 <= cell:
        return (TICK_TEXT + 8) * bool(labels), 0.0
    slanted = [glyphs.width(label, TICK_TEXT) * math.cos(_SLANT) for label in labels]
    beyond = max(reach - cell * (j + 0.5) for j, reach in enumerate(slanted))
    return max(slanted) + TICK_TEXT + 4, max(0.0, beyond + 6)


def label_columns(stage: Stage, ax: Axes, labels: Sequence[str], cell: float, y: float) -> None:
    """Under the matrix, whose lower edge is at `y`; slanted if they do not fit side by side."""
    below = ax.transData + ScaledTranslation(0, -5 / DPI, stage.figure.dpi_scale_trans)
    style = {"ha": "center", "va": "top", "size": TICK_TEXT, "transform": below, "gid": "column"}
    if widest(labels) + 4 > cell:
        style |= {"ha": "right", "rotation": math.degrees(_SLANT), "rotation_mode": "anchor"}
    for j, label in enumerate(labels):
        stage.text(ax, j - 0.2 * ("rotation" in style), y, label, stage.theme.muted, **style)
