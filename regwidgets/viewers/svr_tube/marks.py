"""The three kinds of point. They differ in shape and colour, and look the same in every panel."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.transforms import Affine2D, ScaledTranslation

from regwidgets.arrays import Array, Indices
from regwidgets.engine import Stage, Theme, glyphs
from regwidgets.engine.theme import DPI
from regwidgets.plotting.palette import color_of
from regwidgets.solvers import SVRFit

KINDS = ("inside", "on_edge", "outside")
_KEY_ROOM, _KEY_Y = 20, 16
_MOST_EXTRA = 200


def color_of_kind(kind: str, theme: Theme) -> str:
    return {"inside": theme.grey, "on_edge": color_of("svr", theme), "outside": theme.orange}[kind]


def _layers(kind: str, theme: Theme, size: float) -> dict[str, dict[str, Any]]:
    """The styles that make up a mark, by gid: hollow inside, ringed on the edge, filled outside."""
    color, pen = color_of_kind(kind, theme), size / 5.5
    plain = {"color": color, "markersize": size, "markeredgewidth": pen}
    if kind == "inside":
        return {kind: plain | {"markerfacecolor": theme.paper, "markersize": 0.85 * size}}
    if kind == "outside":
        return {
            kind: plain | {"markeredgecolor": theme.readable(color), "markeredgewidth": pen / 2}
        }
    size = max(size, 5.5)  # these are few, and must not get lost in a crowd
    ring = {"markerfacecolor": theme.paper, "markeredgecolor": theme.ink, "markersize": 1.5 * size}
    return {
        kind: plain | ring | {"zorder": 4},
        "core": plain | {"markersize": 0.65 * size, "zorder": 4.1},
    }


class Marks:
    """Points in one panel, each drawn as its kind."""

    def __init__(self, stage: Stage, ax: Axes, size: float) -> None:
        self._lines = [
            (kind, stage.moving(stage.dots(ax, gid=gid, **style)))
            for kind in KINDS
            for gid, style in _layers(kind, stage.theme, size).items()
        ]

    def show(self, rows: dict[str, Indices], x: Array, y: Array) -> None:
        for kind, line in self._lines:
            line.set_data(x[rows[kind]], y[rows[kind]])


def rows_to_draw(fit: SVRFit, sample: Indices) -> Indices:
    """A sample of large data would miss most of the few points that hold the tube's edge."""
    if len(sample) == len(fit.residuals):
        return sample
    return np.union1d(sample, np.flatnonzero(fit.on_edge)[:_MOST_EXTRA])


def rows_by_kind(fit: SVRFit, drawn: Indices) -> dict[str, Indices]:
    return {kind: drawn[getattr(fit, kind)[drawn]] for kind in KINDS}


class Key:
    """Each kind's count, mark and name, in a line above a panel."""

    def __init__(self, stage: Stage, ax: Axes, n_rows: int) -> None:
        stage.pad(ax, top=_KEY_ROOM)
        roomy = stage.width > 500
        words = ("inside", "on the edge" if roomy else "edge", "outside")
        size, left, gap = (14, 0.0, 26) if roomy else (12.5, -34.0, 10)
        corner = ScaledTranslation(0, 1, ax.transAxes)  # type: ignore[arg-type]
        from_corner = Affine2D().scale(1 / DPI) + stage.figure.dpi_scale_trans + corner
        digits = glyphs.width("0" * max(2, len(str(n_rows))), size, "bold")
        self._x: list[float] = []
        for kind, word in zip(KINDS, words, strict=True):
            self._x.append(left := left + digits)
            for style in _layers(kind, stage.theme, 8.5).values():
                stage.dots(ax, [left + 12], [_KEY_Y], transform=from_corner, clip_on=False, **style)
            name = stage.text(ax, left + 24, _KEY_Y - 0.36 * size, word, fontsize=size)
            name.set(transform=from_corner, va="baseline", ha="left")
            left += 24 + glyphs.width(word, size) + gap
        self._counts = stage.labels(ax, ha="right", size=size, weight="bold")
        self._counts.set(transform=from_corner, gid="counts")

    def show(self, counts: list[int]) -> None:
        self._counts.set_labels([str(n) for n in counts], self._x, _KEY_Y)
