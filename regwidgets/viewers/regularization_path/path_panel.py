"""The coefficients' curves, with their names, the knots and the cursor."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from regwidgets.engine import Pointer, glyphs, spread
from regwidgets.plotting.shapes import joined, segments
from regwidgets.viewers import points
from regwidgets.viewers.points import share_of_width
from regwidgets.viewers.regularization_path.features import COLOURED, Features, Layer
from regwidgets.viewers.regularization_path.trace import FEW_KNOTS, Trace

MOST_CURVES, MOST_MOVING_CURVES = 200, 30
_MOST_NAMES, _NAMES_IN_A_CROWD = 13, 8
_NAME_GAP = 16.0  # pixels from one name to the next
_LEADER = 16.0  # pixels from a curve's end to its name
_REACH = 6.0


class PathPanel:
    """`extents` are the traces that the limits must hold."""

    def __init__(
        self,
        layer: Layer,
        ax: Axes,
        x_axis: str,
        features: Features,
        extents: Sequence[Trace],
        name_room: float,
    ) -> None:
        stage, theme = layer.stage, layer.stage.theme
        self.ax, self._x_axis, self._features = ax, x_axis, features
        self._trace: Trace | None = None
        self._drawn = features.order[: MOST_MOVING_CURVES if layer.moves else MOST_CURVES]
        named = _MOST_NAMES if len(self._drawn) < 2 * _MOST_NAMES else _NAMES_IN_A_CROWD
        self._names = features.short_names(named, name_room)
        low, high = points.span([(t.weights.min(), 0, t.weights.max()) for t in extents], 0.04)
        # Room for λ_max's name under the zero line, and for the caption at the top.
        ax.set_ylim(min(low, -0.16 * high), high + 0.06 * (high - low))
        ax.yaxis.set_major_locator(MaxNLocator(int(ax.bbox.height // 26), steps=[1, 2, 5, 10]))

        # Names stand where the penalty is least, since the curves are furthest apart there.
        self._names_left = x_axis == "lam"
        room = max(map(glyphs.width, self._names)) + _LEADER + 6
        self.pad = {"left" if self._names_left else "right": room}
        stage.pad(ax, **self.pad)
        if self._names_left:
            ax.spines["left"].set_position(("outward", room))

        across = ax.get_yaxis_transform()
        stage.line(ax, [0, 1], [0, 0], color=theme.grey, linewidth=1, transform=across, zorder=2.6)
        upright: dict[str, Any] = {
            "transform": ax.get_xaxis_transform(),
            "linewidth": 1,
            "zorder": 1,
        }
        self._knots = layer(stage.line(ax, color=theme.faint, gid="knots", **upright))
        self._lam_max = layer(
            stage.line(ax, color=theme.grey, linestyle=(0, (3, 3)), gid="lam_max", **upright)
        )
        self._lam_max_name = layer.labels(
            ax, "lam_max_name", on_top=True, halo=theme.paper, size=15
        )
        many = len(self._drawn) > _MOST_NAMES
        quiet: dict[str, Any] = {"linewidth": 1 if many else 1.6, "alpha": 0.45 if many else 0.75}
        grey = features.hue or theme.grey
        self._rest = layer(stage.line(ax, color=grey, gid="other_paths", **quiet))
        self._leading = [
            layer(stage.line(ax, color=features.color(j), gid=f"path_{j}", zorder=2.5))
            for j in self._drawn[:COLOURED]
        ]
        self._leaders = layer(
            stage.line(ax, color=theme.grey, linewidth=0.7, transform=ax.transAxes, clip_on=False)
        )
        side = -1 if self._names_left else 1
        self._labels = layer.labels(
            ax, "names", ha="right" if self._names_left else "left", offset=(side * _LEADER, 0)
        )
        self._add_moving_parts(layer)

    def _add_moving_parts(self, layer: Layer) -> None:
        stage, theme, ax = layer.stage, layer.stage.theme, self.ax
        veil = Rectangle((0, 0), 1, 1, facecolor=theme.paper, alpha=0.65, linewidth=0, zorder=2.7)
        veil.set_transform(ax.transAxes)
        self._veil = stage.moving(ax.add_patch(veil))
        self._lit = stage.moving(stage.line(ax, linewidth=4, zorder=2.8, gid="lit_path"))
        self._cursor = stage.moving(cursor_line(layer, ax))
        dots = ax.scatter([], [], s=64, marker="o", zorder=4, gid="dots", clip_on=False)
        dots.set(edgecolor=theme.paper, linewidth=1.2)
        self._dots = stage.moving(dots)
        self._caption = stage.labels(ax, halo=theme.paper, weight="bold")
        self._caption.set(transform=ax.transAxes, gid="caption")

    def show(self, trace: Trace, lam: float, lit: int | None, caption: str) -> float:
        """Move the cursor to λ, and return its place."""
        if trace is not self._trace:
            self._lay_out(trace)
        features, weights = self._features, trace.weights_of(lam)
        x = float(trace.places(self._x_axis, [lam])[0])
        self._cursor.set_data([x, x], [0, 1])
        dotted = [j for j in self._drawn[: len(self._names)][::-1] if weights[j]]
        colors = [features.color(j) if features.hue is None else features.hue for j in dotted]
        self._veil.set_visible(lit is not None)
        self._lit.set_visible(lit is not None)
        if lit is not None:
            dotted, colors, caption = [lit], [features.lit_color(lit)], features.names[lit]
            self._lit.set(data=(self._x, trace.weights[:, lit]), color=colors[0])
        self._dots.set_offsets(np.column_stack([np.full(len(dotted), x), weights[dotted]]))
        self._dots.set_facecolor(colors or "none")
        self._show_caption(caption, x)
        return x

    def _show_caption(self, caption: str, x: float) -> None:
        """At the top of the cursor, on the side that has more room."""
        width = self.ax.bbox.width
        at = share_of_width(self.ax, [x])[0]
        caption = glyphs.shorten(caption, max(at, 1 - at) * width - 10, weight="bold")
        shift = (glyphs.width(caption, weight="bold") / 2 + 7) / width
        middle = at - shift if at > 0.5 else at + shift
        self._caption.set_labels([caption] if caption else [], middle, 1 - 9 / self.ax.bbox.height)

    def _lay_out(self, trace: Trace) -> None:
        """This waits for the first frame, since only then is the panel's size known."""
        self._x = x = trace.places(self._x_axis, trace.lams)
        curves = []
        for j in self._drawn:
            # Leave out the stretches along 0, where curves would only hide each other.
            used = np.convolve(trace.weights[:, j] != 0, np.ones(3), "same") > 0
            curves.append(np.column_stack([x, np.where(used, trace.weights[:, j], np.nan)]))
        self._curves = np.array(curves)
        for line, curve in zip(self._leading, curves, strict=False):
            line.set_data(*curve.T)
        self._rest.set_data(*joined(curves[COLOURED:]))

        knots = x[np.isin(trace.lams, [knot.lam for knot in trace.knots[1:-1]])]
        self._knots.set_data(*segments(knots, 0, knots, 1 if len(knots) < FEW_KNOTS else 0.025))
        marked = x[(trace.lams == trace.path.lam_max) & (trace.lams > 0)]
        self._lam_max.set_data(*segments(marked, 26 / self.ax.bbox.height, marked, 1))
        edge = 20 / self.ax.bbox.width
        at = np.clip(share_of_width(self.ax, marked), edge, 1 - edge)
        self._lam_max_name.set_labels(["λₘₐₓ"] * len(at), at, 16 / self.ax.bbox.height)
        self._place_names(trace)
        self._trace = trace

    def _place_names(self, trace: Trace) -> None:
        box, features = self.ax.bbox, self._features
        names = self._names[: max(1, int(box.height // _NAME_GAP) - 1)]
        named = self._drawn[: len(names)]
        low, high = self.ax.get_ylim()
        ends = (trace.weights[0, named] - low) / (high - low)
        gap = _NAME_GAP / box.height
        places = spread(ends, gap, gap / 2, 1 - gap / 2)
        edge, side = (0, -1) if self._names_left else (1, 1)
        near, far = (edge + side * pixels / box.width for pixels in (2, _LEADER - 3))
        self._leaders.set_data(*segments(near, ends, far, places))
        theme = features.theme
        colors = [theme.ink if features.hue else theme.readable(features.color(j)) for j in named]
        self._labels.set_labels(names, edge, places, colors)

    def pointed(self, trace: Trace, at: Pointer) -> int | None:
        """The feature whose curve is under the pointer."""
        if trace is not self._trace:
            self._lay_out(trace)
        to_pixels = self.ax.transData.transform
        corners = to_pixels(self._curves.reshape(-1, 2)) - to_pixels((at.x, at.y))
        corners = corners.reshape(self._curves.shape)
        starts, steps = corners[:, :-1], np.diff(corners, axis=1)
        along = -(starts * steps).sum(axis=2) / np.maximum((steps**2).sum(axis=2), 1e-12)
        distances = np.linalg.norm(starts + along.clip(0, 1)[..., None] * steps, axis=2)
        nearest = np.nan_to_num(distances, nan=np.inf).min(axis=1)
        return int(self._drawn[nearest.argmin()]) if nearest.min() <= _REACH else None


def cursor_line(layer: Layer, ax: Axes) -> Line2D:
    style: dict[str, Any] = {
        "linewidth": 1.8,
        "zorder": 3,
        "clip_on": False,
        "solid_capstyle": "butt",
    }
    return layer.stage.line(ax, transform=ax.get_xaxis_transform(), gid="cursor", **style)
