"""Colours and sizes. Figures are drawn at 72 dpi, so a point is one pixel of the page."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache, lru_cache

import numpy as np
from matplotlib import font_manager
from matplotlib.colors import to_hex, to_rgb

DPI = 72
TEXT = 14.0
LINE = 2.5
WIDTH = 900
PROJECTOR_ZOOM = 1.5

_WIDE_SCRIPT_FONTS = ("Noto Sans CJK JP", "PingFang SC", "Microsoft YaHei", "Arial Unicode MS")


@dataclass(frozen=True)
class Theme:
    """A picture's colours: Okabe–Ito hues, lightened where the paper is dark, and five neutrals.

    A viewer finds its theme at `stage.theme`.

    Attributes
    ----------
    dark : bool
        Whether the paper is dark.
    paper, ink, muted, grey, faint : str
        For the background, text, lesser text, data, and guide lines.
    blue, vermilion, green, orange, purple, sky : str
        The hues.

    Examples
    --------
    >>> from regwidgets.engine.theme import LIGHT, contrast
    >>> LIGHT.blue
    '#0072B2'
    >>> contrast(LIGHT.readable(LIGHT.orange), LIGHT.paper) >= 4.5
    True
    """

    dark: bool
    paper: str
    ink: str
    muted: str
    grey: str
    faint: str
    blue: str
    vermilion: str
    green: str
    orange: str = "#E69F00"
    purple: str = "#CC79A7"
    sky: str = "#56B4E9"

    @property
    def series(self) -> tuple[str, ...]:
        """The hues, in the order in which to give them to several lines."""
        return self.blue, self.vermilion, self.green, self.purple, self.orange, self.sky

    def readable(self, color: str) -> str:
        """Move a colour towards the ink until text in it has a contrast of 4.5.

        Parameters
        ----------
        color : str
            Any colour that matplotlib knows.

        Returns
        -------
        str
            The colour for text, as `#rrggbb`.
        """
        return _readable(color, self.ink, self.paper)


LIGHT = Theme(
    False, "#FFFFFF", "#1A1A1A", "#595959", "#808080", "#D9D9D9", "#0072B2", "#D55E00", "#009E73"
)
DARK = Theme(
    True, "#111111", "#F0F0F0", "#B8B8B8", "#969696", "#3D3D3D", "#3A9FE0", "#F07A28", "#1FBF92"
)


@dataclass(frozen=True)
class Look:
    """What the page asks of a picture.

    `ratio` is screen pixels to a pixel of the figure. `height` is the most that fits on the screen
    with the controls and the read-out, or None if there is plenty of room.
    """

    width: int = WIDTH
    stacked: bool = False
    dark: bool = False
    ratio: int = 1
    height: int | None = None


def contrast(a: str, b: str) -> float:
    """The WCAG contrast ratio of two colours."""
    rgb = np.array([to_rgb(a), to_rgb(b)])
    linear = np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4)
    darker, lighter = np.sort(linear @ (0.2126, 0.7152, 0.0722) + 0.05)
    return float(lighter / darker)


@lru_cache(maxsize=256)
def _readable(color: str, ink: str, paper: str) -> str:
    blends = (to_hex(tuple(rgb)) for rgb in np.linspace(to_rgb(color), to_rgb(ink), 21))
    return next(blend for blend in blends if contrast(blend, paper) >= 4.5)


@cache
def font_families() -> list[str]:
    """matplotlib's own font, backed by any installed one that has Chinese and Japanese."""
    installed = {font.name for font in font_manager.fontManager.ttflist}
    return ["DejaVu Sans", *(name for name in _WIDE_SCRIPT_FONTS if name in installed)]


def font(size: float = TEXT, weight: str = "normal") -> font_manager.FontProperties:
    return font_manager.FontProperties(
        family=font_families(),
        style="normal",
        variant="normal",
        weight=weight,
        stretch="normal",
        size=size,
    )
