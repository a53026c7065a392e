"""The coefficients at the cursor, a bar for each."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Rectangle

from regwidgets.arrays import Array
from regwidgets.engine import Pointer, Stage, glyphs
from regwidgets.engine.axes import TICK_TEXT
from regwidgets.text import number
from regwidgets.viewers import points
from regwidgets.viewers.bars import boxes
from regwidgets.viewers.regularization_path.features import Features, Layer
from regwidgets.viewers.regularization_path.trace import Trace

_ROW = 19.0  # the least pixels for a row
_FEWEST_ROWS = 6  # so that one or two bars are not slabs
_ZEROS = str.maketrans("123456789", "0" * 9)


class BarsPanel:
    """Rows hold still. With more features than rows, the last is lent to any that is lit.

    With two `hues` each row holds a pair of bars, and else one bar in its feature's colour.
    """

    def __init__(
        self,
        stage: Stage,
        ax: Axes,
        features: Features,
        extents: Sequence[Trace],
        name_room: float,
        hues: Sequence[str] = (),
    ) -> None:
        theme, d = stage.theme, len(features.names)
        self.ax, self._features, self._hues = ax, features, hues
        self._rows = rows = features.order[: max(3, int((ax.bbox.height + 20) // _ROW))]
        self._lends = len(rows) < d
        self._names = names = features.short_names(len(rows), name_room)
        self._name_width = max(*map(glyphs.width, names), 50 * self._lends)
        width = ax.bbox.width + 40 - self._name_width
        self._set_limits(extents, width)
        middle, half = (len(rows) - 1) / 2, max(len(rows), _FEWEST_ROWS) / 2
        ax.set(ylim=(middle + half, middle - half), yticks=[], title="At this λ")
        if self._lends:
            ax.set_title(f"{'The leading ' * int(width > 170)}{len(rows)} of {d:,}")
        if width < 170:  # no room for more; the path beside it gives the scale
            ax.set_xticks([0])
        ax.spines["left"].set_visible(False)
        stage.pad(ax, left=self._name_width + 6)

        beside: dict[str, Any] = {"ha": "right", "offset": (-6, 0)}
        inks = [theme.ink if hues else theme.readable(features.color(j)) for j in rows]
        kept = len(rows) - self._lends
        fixed = Layer(stage, moves=False).labels(ax, "row_names", **beside)
        fixed.set_labels(names[:kept], 0, np.arange(kept), inks[:kept])
        self._lent_name = stage.labels(ax, inks[-1], **beside)
        for labels in (fixed, self._lent_name):
            labels.set_transform(ax.get_yaxis_transform())

        glow = Rectangle((0, 0), 1, 1, facecolor=theme.faint, alpha=0.6, linewidth=0, zorder=1)
        glow.set(transform=ax.get_yaxis_transform(), gid="lit_row")
        ax.add_patch(glow)
        self._glow = stage.moving(glow)
        self._unpenalised, self._bars = (
            stage.moving(PolyCollection([], linewidths=0, gid=gid, alpha=alpha, zorder=2))
            for gid, alpha in (("unpenalised_bars", 0.4), ("bars", 1))
        )
        ax.add_collection(self._unpenalised, autolim=False)
        ax.add_collection(self._bars, autolim=False)
        upright = {"transform": ax.get_xaxis_transform(), "color": theme.grey, "linewidth": 1}
        stage.line(ax, [0, 0], [0, 1], **upright)
        self._values = [
            stage.labels(ax, ha=ha, offset=(5 * sign, 0), size=TICK_TEXT)
            for sign, ha in ((1, "left"), (-1, "right"))
        ]

    def _set_limits(self, extents: Sequence[Trace], width: float) -> None:
        """Leave room for a number on either side of 0."""
        low, high = points.span([(t.weights.min(), 0, t.weights.max()) for t in extents], 0.02)
        typical = (-1.11 * (high - low) / smaller for smaller in (1, 300))
        longest = max(glyphs.width(number(value), TICK_TEXT) for value in typical)
        share = 0 if self._hues else min((longest + 6) / max(width, 1), 0.5)
        least = share / (1 - share)
        self.ax.set_xlim(min(low, -least * high), max(high, -least * low))

    def _rows_for(self, lit: int | None) -> list[int]:
        rows: list[int] = self._rows.tolist()
        return rows if lit is None or lit in rows else [*rows[:-1], lit]

    def show(self, weights: Sequence[Array], unpenalised: Array, lit: int | None) -> None:
        features, rows = self._features, self._rows_for(lit)
        y = np.arange(len(rows), dtype=float)
        colors = [features.color(j) for j in rows]
        if self._hues:
            own, other = (w[rows] for w in weights)
            self._bars.set_verts(
                boxes(np.r_[y - 0.19, y + 0.19], np.r_[own, other], 0.18, flat=True)
            )
            self._bars.set_facecolor([hue for hue in self._hues for _ in rows])
        else:
            values = weights[0][rows]
            self._bars.set_verts(boxes(y - 0.04, values, 0.28, flat=True))
            self._unpenalised.set_verts(boxes(y + 0.33, unpenalised[rows], 0.045, flat=True))
            for bars in (self._bars, self._unpenalised):
                bars.set_facecolor(colors)
            self._show_values(values)
        if self._lends:
            lent = glyphs.shorten(features.names[rows[-1]], self._name_width)
            own = rows[-1] == self._rows[-1]
            self._lent_name.set_labels([self._names[-1] if own else lent], 0, y[-1])
        self._glow.set_visible(lit is not None)
        if lit is not None:
            self._glow.set_y(rows.index(lit) - 0.5)

    def _show_values(self, values: Array) -> None:
        """Each number stands at its bar's tip or, with no room there, across the zero line."""
        theme, (low, high) = self._features.theme, self.ax.get_xlim()
        texts = np.array([number(value) for value in values])
        # Digits are all one width, which spares measuring each new number.
        pixels = [glyphs.width(text.translate(_ZEROS), TICK_TEXT) for text in texts]
        needed = np.add(pixels, 4) * (high - low) / self.ax.bbox.width
        fits = np.where(values < 0, values - low, high - values) >= needed
        rightwards = (values >= 0) == fits
        inks = np.where(values == 0, theme.muted, theme.ink)
        for labels, own in zip(self._values, (rightwards, ~rightwards), strict=True):
            x, y = (values * fits)[own], np.flatnonzero(own) - 0.04
            labels.set_labels(texts[own].tolist(), x, y, inks[own].tolist())

    def pointed(self, at: Pointer) -> int | None:
        row = round(at.y)
        return int(self._rows[row]) if 0 <= row < len(self._rows) else None
