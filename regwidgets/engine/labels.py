"""Text that moves or changes from frame to frame, at a small part of the cost of `Text`."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.colors import to_rgba_array
from matplotlib.path import Path
from matplotlib.patheffects import withStroke
from matplotlib.text import Text
from matplotlib.transforms import Affine2D, IdentityTransform
from numpy.typing import ArrayLike, NDArray

from regwidgets.engine import glyphs, theme
from regwidgets.engine.recorder import Recorder, colors, floats, shapes

_DIGIT_OR_WORDS = re.compile(r"[0-9]|[^0-9]+")
_HALO = 4.0  # pixels across the outline
_MIDDLE = 0.36  # half the height of a digit, as a share of the font's size
_ALIGN = {"left": 0.0, "center": 0.5, "right": 1.0}


class Labels(Artist):
    """Any number of one-line strings as one artist, each centred vertically on its point.

    `Stage.labels` makes one and adds it to a panel.

    Parameters
    ----------
    color : str
        The colour of texts that are given none of their own.
    ha : {"left", "center", "right"}
        The part of a text that is at its point.
    offset : (float, float)
        Pixels to the right of the point, and above it.
    size : float
        The font's size in pixels.
    weight : str
        The font's weight, such as "bold".
    halo : str, optional
        A colour to outline the texts in, so that they can be read across lines.

    Examples
    --------
    >>> from matplotlib.figure import Figure
    >>> from regwidgets.engine import Labels
    >>> labels = Figure().subplots().add_artist(Labels("black", ha="left", offset=(6, 0)))
    >>> labels.set_labels(["ridge", "lasso"], x=1, y=[0.2, 0.7])
    >>> labels.xy.tolist()
    [[1.0, 0.2], [1.0, 0.7]]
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
        """Replace all the texts.

        Parameters
        ----------
        texts : sequence of str
        x, y : float or array
            Their points, in the artist's transform. One number serves all the texts.
        color : colour or sequence of colours, optional
            One for all, or one for each text.
        """
        self.texts = [" ".join(text.splitlines()) for text in texts]
        self.xy = np.empty((len(texts), 2))
        self.xy[:, 0], self.xy[:, 1] = x, y
        rgba = to_rgba_array(self._color if color is None or not len(texts) else color)
        self._colors = np.broadcast_to(rgba, (len(texts), 4))

    def _zoom(self) -> float:
        """1, except while a file is being saved at another resolution."""
        return float(self.figure.dpi / theme.DPI)

    def _origins(self) -> NDArray[np.float64]:
        """The pixel at which each text starts, on its baseline."""
        right, up = self._offset
        shifts = np.tile((right, up - _MIDDLE * self._font[0]), (len(self.xy), 1))
        shifts[:, 0] -= self._align * np.array([_pieces(t, *self._font)[1] for t in self.texts])
        points = self.get_transform().transform(self.xy)
        return np.asarray(points + self._zoom() * shifts)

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

    def _placed(self) -> tuple[list[str], NDArray[np.float64], NDArray[np.float64]]:
        """The pieces of all the texts, the pixel at which each starts, and its colour."""
        rows = [
            (label, piece, shift)
            for label, text in enumerate(self.texts)
            for piece, shift in _pieces(text, *self._font)[0]
        ]
        labels, pieces, shifts = map(list, zip(*rows, strict=True))
        at = self._origins()[labels]
        at[:, 0] += self._zoom() * np.array(shifts)
        return pieces, at, self._colors[labels]

    def _fill(self, backend: RendererBase) -> None:
        """Paint the outlines as a page would."""
        zoom = self._zoom()
        marks = [
            (_outline(piece, *self._font), Affine2D.from_values(zoom, 0, 0, zoom, x, y), color)
            for piece, (x, y), color in zip(*self._placed(), strict=True)
        ]
        gc = backend.new_gc()
        gc.set_snap(False)
        if self._halo:
            gc.set_foreground(self._halo)
            gc.set_linewidth(_HALO)
            for outline, place, _ in marks:
                backend.draw_path(gc, outline, place)
        gc.set_linewidth(0)
        for outline, place, color in marks:
            backend.draw_path(gc, outline, place, tuple(color))

    def _record(self, recorder: Recorder) -> None:
        """Record each distinct outline once, with the places where it is used."""
        pieces, at, rgba = self._placed()
        distinct: dict[str, int] = {}
        picks = np.array([distinct.setdefault(piece, len(distinct)) for piece in pieces], "<u4")
        op = shapes([_outline(piece, *self._font) for piece in distinct])
        op |= {"picks": picks.tobytes(), "at": floats(at)}
        gc = recorder.new_gc()
        if self._halo:
            pen = {"stroke": colors(to_rgba_array(self._halo)), "widths": [_HALO], "join": "round"}
            recorder.add(gc, op | pen)
        recorder.add(gc, op | {"fill": colors(rgba)})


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
