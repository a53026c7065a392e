"""The coefficients at the cursor, a bar for each."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.patches import Rectangle

from regwidgets.engine import Pointer, Stage, glyphs
from regwidgets.engine.axes import TICK_TEXT
from regwidgets.solvers.checks import Array
from regwidgets.text import number
from regwidgets.viewers import points
from regwidgets.viewers.bars import boxes
from regwidgets.viewers.regularization_path.features import Features
from regwidgets.viewers.regularization_path.trace import Trace

_ROW = 19.0  # the least pixels for a row
_FEWEST_ROWS = 6  # so that one or two bars are not slabs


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
        self.ax, self._features, self._hues, self._name_room = ax, features, hues, name_room
        self._rows = rows = features.order[: max(3, int((ax.bbox.height + 20) // _ROW))]
        self._lends = len(rows) < d
        self._limits = np.array([(t.weights.min(), 0, t.weights.max()) for t in extents])
        names = [self._name(j) for j in rows]
        name_width = name_room if self._lends else max(glyphs.width(n) for n in names)
        self._set_limits(ax.bbox.width + 50 - name_width)
        middle, half = (len(rows) - 1) / 2, max(len(rows), _FEWEST_ROWS) / 2
        ax.set(ylim=(middle + half, middle - half), yticks=[])
        ax.set_title(f"Leading {len(rows)} of {d:,}" if self._lends else "At this λ")
        ax.spines["left"].set_visible(False)
        stage.pad(ax, left=name_width + 4)

        self._name_place = {"transform": ax.get_yaxis_transform(), "ha": "right", "va": "center"}
        for row, j in enumerate(rows[: len(rows) - self._lends]):
            color = theme.ink if hues else features.color(j)
            stage.text(ax, -0.02, row, names[row], color, gid="row_name", **self._name_place)
        self._lent_name = stage.labels(ax, theme.grey, ha="right")
        self._lent_name.set(transform=ax.get_yaxis_transform(), gid="last_row_name")

        glow = Rectangle((0, 0), 1, 1, facecolor=theme.faint, alpha=0.6, linewidth=0, zorder=1)
        glow.set(transform=ax.get_yaxis_transform(), gid="lit_row")
        self._glow = stage.moving(ax.add_patch(glow))
        self._ghosts, self._bars = (
            stage.moving(PolyCollection([], linewidths=0, gid=gid, alpha=alpha, zorder=2))
            for gid, alpha in (("unpenalised_bars", 0.16), ("bars", 1))
        )
        ax.add_collection(self._ghosts, autolim=False)
        ax.add_collection(self._bars, autolim=False)
        upright = {"transform": ax.get_xaxis_transform(), "color": theme.grey, "linewidth": 1}
        stage.line(ax, [0, 0], [0, 1], **upright)
        self._values = {
            sign: stage.labels(ax, ha=ha, offset=(5 * sign, 0), size=TICK_TEXT)
            for sign, ha in ((1, "left"), (-1, "right"))
        }

    def _name(self, feature: int) -> str:
        return glyphs.shorten(self._features.names[feature], self._name_room)

    def _set_limits(self, width: float) -> None:
        """Leave room for a number at either end of the longest bars."""
        low, high = points.span(self._limits, 0.02)
        longest = max(glyphs.width(number(-1.11 * v), TICK_TEXT) for v in (high, high / 100, low))
        share = 0 if self._hues else min((longest + 6) / max(width, 1), 0.34)
        room = (high - low) * share / (1 - share * (1 + (self._limits.min() < 0)))
        self.ax.set_xlim(low - room * (self._limits.min() < 0), high + room)

    def _rows_for(self, lit: int | None) -> list[int]:
        rows: list[int] = self._rows.tolist()
        return rows if lit is None or lit in rows else [*rows[:-1], lit]

    def show(self, weights: Sequence[Array], unpenalised: Array, lit: int | None) -> None:
        features, rows = self._features, self._rows_for(lit)
        y = np.arange(len(rows), dtype=float)
        colors = [features.color(j) for j in rows]
        if self._hues:
            pairs = [
                boxes(y + at, w[rows], 0.18) for w, at in zip(weights, (-0.19, 0.19), strict=True)
            ]
            self._bars.set_verts(np.concatenate(pairs)[..., ::-1])
            self._bars.set_facecolor([hue for hue in self._hues for _ in rows])
        else:
            values = weights[0][rows]
            for bars, lengths in ((self._bars, values), (self._ghosts, unpenalised[rows])):
                bars.set_verts(boxes(y, lengths, 0.34)[..., ::-1])
                bars.set_facecolor(colors)
            for sign, labels in self._values.items():
                own = (values < 0) == (sign < 0)
                inks = [features.theme.ink if v else features.theme.muted for v in values[own]]
                labels.set_labels([number(v) for v in values[own]], values[own], y[own], inks)
        if self._lends:
            self._lent_name.set_labels([self._name(rows[-1])], -0.02, y[-1])
        self._glow.set_visible(lit is not None)
        if lit is not None:
            self._glow.set_y(rows.index(lit) - 0.5)

    def pointed(self, at: Pointer) -> int | None:
        row = round(at.y)
        return int(self._rows[row]) if 0 <= row < len(self._rows) else None
