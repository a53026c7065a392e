"""One ball among the loss's ellipses."""

from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from numpy.typing import NDArray

from regwidgets.arrays import Array
from regwidgets.engine import Stage
from regwidgets.solvers.balls import Ball
from regwidgets.solvers.bowl import Bowl
from regwidgets.solvers.constraint import Contact
from regwidgets.solvers.zero_regions import zero_regions
from regwidgets.text import subscript
from regwidgets.viewers.constraint_geometry import ranges, words
from regwidgets.viewers.ellipses import ellipses

_RINGS = 0.25 * np.arange(1, 6)  # the faint contours' sizes, as shares of the home's distance
_ALONG_EDGE = np.linspace(0, 1, 25)[:, None]
_CORNERS = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)])
# Where a zero may be called out, in pixels from the tip, best first: for w₁ = 0, and for w₂ = 0.
_BESIDE_TIP = np.array(
    [
        [(40, 12), (44, 0), (56, -6), (34, 24), (66, 4)],
        [(28, 19), (14, 28), (2, 38), (-2, 48), (44, 14)],
    ]
)
_MARGINS = (70, 80)  # about what ticks, labels and the title take, across and down


def height_for(stage: Stage, n_panels: int) -> float:
    """A figure's height that leaves little to spare round panels of equal aspect."""
    across = stage.width / (1 if stage.stacked else n_panels) - _MARGINS[0]
    return min(380, across / ranges.ASPECT + _MARGINS[1])


class BallPanel:
    def __init__(self, stage: Stage, ax: Axes, home: ranges.Home, names: tuple[str, str]) -> None:
        theme = self.theme = stage.theme
        self.ax, self.view, self.length = ax, ranges.view(home), ranges.length(home)
        ax.set(xlim=self.view[:, 0], ylim=self.view[:, 1], aspect="equal")
        ax.set(xlabel=f"w₁  ({names[0]})", ylabel=f"w₂  ({names[1]})")
        stage.pad(ax, top=20)
        (left, bottom), (right, top) = self.view
        cross = [left, right, np.nan, 0, 0], [0, 0, np.nan, bottom, top]
        stage.line(ax, *cross, color=theme.grey, linewidth=1)

        def area(gid: str, **style: float) -> PathPatch:
            patch = PathPatch(Path(np.zeros((1, 2))), gid=gid, joinstyle="round", **style)
            ax.add_artist(patch)
            return stage.moving(patch)

        self.shade = area("zeros", linewidth=1, zorder=1)
        self.rings = stage.moving(stage.line(ax, gid="contours", color=theme.grey, linewidth=1))
        self.rings.set(alpha=0.4, zorder=1.5)
        self.ball = area("ball", linewidth=2.5, zorder=2)
        self.contour = stage.moving(stage.line(ax, gid="touching", linewidth=2))
        self.trace = stage.moving(stage.line(ax, gid="trace", linestyle=(0, (0.1, 2))))
        self.trace.set(dash_capstyle="round", zorder=2.5)
        self.optimum = stage.moving(stage.dots(ax, gid="optimum", color=theme.ink, markersize=13))
        self.optimum.set(markerfacecolor=theme.paper, markeredgewidth=3)
        self.solution = stage.moving(stage.dots(ax, gid="solution", markersize=13))
        self.solution.set(markeredgecolor=theme.paper)
        self.title = stage.labels(ax, offset=(0, 15))
        self.title.set(transform=ax.transAxes, gid="title")
        self.captions = stage.labels(ax, size=13)
        self.callouts = stage.labels(ax, weight="bold", halo=theme.paper)
        self.callouts.set_gid("callouts")
        self._shown: tuple[Any, ...] = (None,) * 4

    def show(self, bowl: Bowl, contact: Contact, trace: Array, shade: bool) -> None:
        """A slider changes only some of these, and the rest is left as it is."""
        ball, (last_bowl, last_contact, last_trace, last_shade) = contact.ball, self._shown
        self._shown = (None,) * 4  # in case this fails half way
        if bowl is not last_bowl:
            self._show_loss(bowl)
        if last_contact is None or ball != last_contact.ball:
            self._paint(ball)
        if trace is not last_trace:
            self.trace.set_data(*trace.T)
        if contact is not last_contact or shade != last_shade:
            self._show_contact(bowl, contact, shade)
        self._shown = bowl, contact, trace, shade

    def _show_loss(self, bowl: Bowl) -> None:
        levels = (_RINGS * self.length * bowl.spreads.max()) ** 2
        self.rings.set_data(*ellipses(self.ax, bowl.optimum, bowl.curvature, levels))
        self.optimum.set_data(*bowl.optimum[:, None])

    def _paint(self, ball: Ball) -> None:
        color = words.color(ball, self.theme)
        self._ink = self.theme.readable(color)
        self.shade.set_facecolor(to_rgba(color, 0.13))
        self.shade.set_edgecolor(to_rgba(color, 0.3 if ball.sparse else 0.7))
        self.ball.set_facecolor(to_rgba(color, 0.35))
        self.ball.set_edgecolor(color)
        self.trace.set_color(self._ink)
        self.solution.set_markerfacecolor(color)

    def _show_contact(self, bowl: Bowl, contact: Contact, shade: bool) -> None:
        ball, ax = contact.ball, self.ax
        reach = 2 * float(np.abs(self.view).max())
        regions = zero_regions(bowl, ball, contact.t, reach) if shade else []
        self.shade.set_path(Path.make_compound_path(*(Path(r, closed=True) for r in regions)))
        rim = ball.outline(contact.t, 17 if ball.convex else 41)
        self.ball.set_path(Path(rim, closed=True))
        contour = ellipses(ax, bowl.optimum, bowl.curvature, bowl.excess(contact.w))
        self.contour.set_data(*contour)
        self.solution.set_data(*contact.w[:, None])
        self.title.set_labels([words.constraint(contact, ax.bbox.width < 310)], 0.5, 1, self._ink)
        taken = self._call_out(bowl, contact, np.vstack([contour.T, rim]))
        if ball.sparse:
            self._caption(regions, taken, contour.T)
        else:
            self.captions.set_labels([], [], [])

    @cached_property
    def _pixel(self) -> float:
        return float(self.ax.viewLim.width / self.ax.bbox.width)

    def _call_out(self, bowl: Bowl, contact: Contact, lines: Array) -> Array:
        """Name the optimum and, clear of `lines`, an exact zero, and return where the names are."""
        away = bowl.optimum - contact.w
        away = away / np.hypot(*away) if away.any() else np.array((0.7, 0.7))
        texts, places, colors = ["ŵ"], [bowl.optimum + 20 * self._pixel * away], [self.theme.ink]
        if np.count_nonzero(contact.w) == 1:
            zero = int(np.abs(contact.w).argmin())
            side = np.sign(contact.w)
            side[zero] = -1 if bowl.optimum[zero] >= 0 else 1  # away from the optimum
            spots = contact.w + self._pixel * side * _BESIDE_TIP[zero]
            lines = np.vstack([lines, bowl.optimum, places[0]])
            texts.append(f"w{subscript(zero + 1)} = 0")
            places.append(spots[_clear_of(spots, lines, self._pixel * np.array((29, 11))).argmax()])
            colors.append(self._ink)
        room = self._pixel * np.array([(8, 9), (28, 9)])[: len(places)]
        at = np.clip(places, self.view[0] + room, self.view[1] - room)
        self.callouts.set_labels(texts, at[:, 0], at[:, 1], colors)
        return np.vstack([at, bowl.optimum, contact.w])

    def _caption(self, regions: list[Array], taken: Array, contour: Array) -> None:
        """Say in each shaded region which weight it zeroes, at a clear spot near the edge."""
        half = self._pixel * np.array((28, 10))
        low, high = self.view + 1.3 * np.outer((1, -1), half)
        edges = np.tile(low + (high - low) * _ALONG_EDGE, (4, 1, 1))  # one for each region
        edges[range(4), :, (0, 1, 0, 1)] = np.append(high, low)[:, None]
        corners = (edges[:, :, None] + 0.8 * half * _CORNERS).reshape(4, -1, 2)
        spots = edges.reshape(-1, 2)
        clear = (np.abs(spots) > half).all(axis=1) & _clear_of(spots, taken, 2.8 * half)
        clear &= _clear_of(spots, contour, 1.1 * half)
        texts, places = [], []
        for tip, (region, free) in enumerate(zip(regions, clear.reshape(4, -1), strict=False)):
            inside = Path(region).contains_points(corners[tip]).reshape(-1, 4).all(axis=1)
            if len(choices := np.flatnonzero(inside & free)):
                middle = np.flatnonzero(inside).mean()
                texts.append(f"w{subscript(2 - tip % 2)} = 0")
                places.append(edges[tip, choices[np.abs(choices - middle).argmin()]])
        self.captions.set_labels(texts, *np.reshape(places, (-1, 2)).T, self._ink)


def _clear_of(spots: Array, others: Array, room: Array) -> NDArray[np.bool_]:
    near = np.abs(spots[:, :1] - others[:, 0]) < room[0]
    return np.asarray(~(near & (np.abs(spots[:, 1:] - others[:, 1]) < room[1])).any(axis=1))
