"""Text that moves or changes from frame to frame, at a small part of the cost of `Text`."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from matplotlib.artist import Artist
from matplotlib.colors import to_rgba_array
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, IdentityTransform
from numpy.typing import ArrayLike, NDArray

from regwidgets.engine import glyphs, theme
from regwidgets.engine.recorder import Recorder, colors, floats, shapes

_DIGIT_OR_WORDS = re.compile(r"[0-9]|[^0-9]+")
_HALO = 4.0
_ALIGN = {"left": 0.0, "center": 0.5, "right": 1.0}


class Labels(Artist):
    """Any number of one-line strings, each centred vertically on its point plus `offset` pixels.

    `halo` is a colour to outline them in, so that they can be read across lines.
    """

    zorder = 5

    def __init__(
        self,
        color: str,
        ha: Literal["left", "center", "right"] = "center",
        offset: tuple[float, float] = (0, 0),
        size: float = theme.TEXT,
        weight: str = "normal",
        halo: str | None = None,
    ) -> None:
        super().__init__()
        self._color, self._align, self._offset = color, _ALIGN[ha], offset
        self._font, self._halo = (size, weight), halo
        self.set_labels([], [], [])

    def set_labels(
        self, texts: Sequence[str], x: ArrayLike, y: ArrayLike, color: Any = None
    ) -> None:
        """`color` is one colour, or one for each text."""
        self.texts = [" ".join(text.splitlines()) for text in texts]
        self.xy = np.empty((len(texts), 2))
        self.xy[:, 0], self.xy[:, 1] = x, y
        rgba = to_rgba_array(self._color if color is None or not len(texts) else color)
        self._colors = np.broadcast_to(rgba, (len(texts), 4))

    def _origins(self) -> NDArray[np.float64]:
        shifts = np.tile(
            (self._offset[0], self._offset[1] - 0.36 * self._font[0]), (len(self.xy), 1)
        )
        shifts[:, 0] -= self._align * np.array([_pieces(t, *self._font)[1] for t in self.texts])
        zoom = self.figure.dpi / theme.DPI  # not 1 while a file is being saved
        origins: NDArray[np.float64] = self.get_transform().transform(self.xy) + zoom * shifts
        return origins

    def get_children(self) -> list[Artist]:
        """The labels as ordinary `Text`, which is how they are exported."""
        children: list[Artist] = []
        for text, (x, y), color in zip(self.texts, self._origins(), self._colors, strict=True):
            child = Text(x, y, text, color=tuple(color), fontproperties=theme.font(*self._font))
            child.set(usetex=False, parse_math=False, transform=IdentityTransform())
            child.set(figure=self.get_figure(), visible=self.get_visible(), sketch_params=None)
            halo = [withStroke(linewidth=_HALO, foreground=self._halo)] if self._halo else []
            child.set_path_effects(list(halo))
            children.append(child)
        return children

    def draw(self, renderer: Any) -> None:
        if not (self.get_visible() and self.texts):
            return
        has_outlines = all(map(glyphs.has_glyphs, self.texts))
        if has_outlines and isinstance(renderer, Recorder):
            self._record(renderer)
        elif has_outlines and getattr(renderer, "prefers_outlines", False):
            self._fill(renderer)
        else:
            for child in self.get_children():
                child.draw(renderer)

    def _fill(self, renderer: Any) -> None:
        """The outlines that a page would paint, on a renderer of pixels."""
        zoom = self.figure.dpi / theme.DPI
        marks = [
            (
                _outline(piece, *self._font),
                Affine2D.from_values(zoom, 0, 0, zoom, x + zoom * dx, y),
                c,
            )
            for text, (x, y), c in zip(self.texts, self._origins(), self._colors, strict=True)
            for piece, dx in _pieces(text, *self._font)[0]
        ]
        gc = renderer.new_gc()
        gc.set_snap(False)
        if self._halo:
            gc.set_foreground(self._halo)
            gc.set_linewidth(_HALO)
            for outline, place, _ in marks:
                renderer.draw_path(gc, outline, place)
        gc.set_linewidth(0)
        for outline, place, color in marks:
            renderer.draw_path(gc, outline, place, tuple(color))

    def _record(self, recorder: Recorder) -> None:
        table: dict[str, int] = {}
        rows = [
            (label, table.setdefault(piece, len(table)), shift)
            for label, text in enumerate(self.texts)
            for piece, shift in _pieces(text, *self._font)[0]
        ]
        labels, picks, shifts = map(np.array, zip(*rows, strict=True))
        at = self._origins()[labels]
        at[:, 0] += shifts
        op = shapes([_outline(piece, *self._font) for piece in table])
        op |= {"picks": picks.astype("<u4").tobytes(), "at": floats(at)}
        gc = recorder.new_gc()
        if self._halo:
            pen = {"stroke": colors(to_rgba_array(self._halo)), "widths": [_HALO], "join": "round"}
            recorder.add(gc, op | pen)
        recorder.add(gc, op | {"fill": colors(self._colors[labels])})


@lru_cache(maxsize=4096)
def _pieces(text: str, size: float, weight: str) -> tuple[list[tuple[str, float]], float]:
    """The outlines that make up `text`, each with its shift, and the whole width.

    Numbers are put together from their digits, since they are new in every frame.
    """
    if not glyphs.has_glyphs(text):
        return [(text, 0.0)], glyphs.width(text, size, weight)
    zeros = glyphs.width("00", size, weight)
    pieces, shift = [], 0.0
    for piece in _DIGIT_OR_WORDS.findall(text) or [""]:
        pieces.append((piece, shift))
        shift += glyphs.width(f"0{piece}0", size, weight) - zeros
    return pieces, shift


@lru_cache(maxsize=2048)
def _outline(text: str, size: float, weight: str) -> Path:
    return glyphs.outline(text, theme.font(size, weight))


def spread(positions: ArrayLike, gap: float, low: float, high: float) -> NDArray[np.float64]:
    """The places nearest to `positions` that are `gap` apart, inside `low` to `high`."""
    wanted = np.asarray(positions, float)
    order = np.argsort(wanted, kind="stable")
    steps = gap * np.arange(len(wanted))
    # With the gaps taken out, the places only have to rise: pool neighbours that do not.
    pools: list[list[float]] = []
    for value in wanted[order] - steps:
        pools.append([value])
        while len(pools) > 1 and sum(pools[-2]) / len(pools[-2]) > sum(pools[-1]) / len(pools[-1]):
            last = pools.pop()
            pools[-1] += last
    rising = [sum(pool) / len(pool) for pool in pools for _ in pool]
    places = np.empty_like(wanted)
    places[order] = np.clip(rising, low, high - gap * (len(wanted) - 1)) + steps
    return places
