"""Outlines and sizes of text, remembered: laying out a string costs more than drawing a curve."""

from functools import lru_cache

import numpy as np
from matplotlib.font_manager import FontProperties, findfont, get_font
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D

from regwidgets.engine import theme


@lru_cache(maxsize=2048)
def outline(text: str, font: FontProperties, ismath: bool | str = False, angle: float = 0) -> Path:
    """`text` in pixels, starting at the origin on its baseline."""
    vertices, codes = text_to_path.get_text_path(font, text, ismath)  # type: ignore[arg-type]
    to_pixels = Affine2D().scale(font.get_size_in_points() / text_to_path.FONT_SCALE)
    points = np.reshape(vertices, (-1, 2))
    return Path(to_pixels.rotate_deg(angle).transform(points), codes if len(codes) else None)


@lru_cache(maxsize=4096)
def extent(text: str, font: FontProperties, ismath: bool | str = False) -> tuple[float, ...]:
    """Width, height and descent in pixels."""
    size = font.get_size_in_points()
    if not ismath and not has_glyphs(text):
        return sum(0.6 * size if has_glyphs(c) else size for c in text), size, 0.2 * size
    return tuple(text_to_path.get_text_width_height_descent(text, font, ismath))  # type: ignore[arg-type]


@lru_cache(maxsize=4096)
def width(text: str, size: float = theme.TEXT, weight: str = "normal") -> float:
    """The width in pixels of `text` in the viewers' font."""
    return max(extent(line, theme.font(size, weight))[0] for line in text.split("\n"))


def shorten(text: str, room: float, size: float = theme.TEXT, weight: str = "normal") -> str:
    """`text`, cut in the middle if it is wider than `room`: names often differ only at the end."""
    keep, short = len(text), text
    while keep > 2 and (needed := width(short, size, weight)) > room:
        keep = max(2, min(keep - 1, int(keep * room / needed)))
        short = f"{text[: keep - keep // 3]}…{text[len(text) - keep // 3 :]}"
    return short


def has_glyphs(text: str) -> bool:
    return text.isascii() or all(map(_has_glyph, text))


@lru_cache(maxsize=4096)
def _has_glyph(character: str) -> bool:
    fonts = (get_font(findfont(FontProperties(family=[name]))) for name in theme.font_families())
    return any(font.get_char_index(ord(character)) for font in fonts)
