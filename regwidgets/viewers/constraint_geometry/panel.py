"""One ball among the loss's ellipses."""

from functools import cached_property
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.patches import PathPatch
from matplotlib.path import Path

from regwidgets.arrays import Array
from regwidgets.engine import Stage
from regwidgets.plotting.contours import ellipses
from regwidgets.solvers.linear.constrained import Solution
from regwidgets.solvers.numerics.norm_balls import Ball
from regwidgets.solvers.quadratic_loss import QuadraticLoss
from regwidgets.text import subscript
from regwidgets.viewers.constraint_geometry import ranges, words
from regwidgets.viewers.constraint_geometry.captions import Captions
from regwidgets.viewers.constraint_geometry.zero_regions import zero_regions

_RINGS = 0.25 * np.arange(1, 6)  # the faint contours' sizes, as shares of the home's distance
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
        self.captions.set_gid("captions")
        self.callouts = stage.labels(ax, weight="bold", halo=theme.paper)
        self.callouts.set_gid("callouts")
        self._shown: tuple[Any, ...] = (None,) * 4

    def show(self, loss: QuadraticLoss, solution: Solution, trace: Array, shade: bool) -> None:
        """A slider changes only some of these, and the rest is left as it is."""
        ball, (last_loss, last_solution, last_trace, last_shade) = solution.ball, self._shown
        self._shown = (None,) * 4  # in case this fails half way
        if loss is not last_loss:
            self._show_loss(loss)
        if last_solution is None or ball != last_solution.ball:
            self._paint(ball)
        if trace is not last_trace:
            self.trace.set_data(*trace.T)
        if solution is not last_solution or shade != last_shade:
            self._show_solution(loss, solution, shade)
        self._shown = loss, solution, trace, shade

    def _show_loss(self, loss: QuadraticLoss) -> None:
        levels = (_RINGS * self.length * loss.scales.max()) ** 2
        self.rings.set_data(*ellipses(self.ax, loss.optimum, loss.covariance, levels))
        self.optimum.set_data(*loss.optimum[:, None])

    def _paint(self, ball: Ball) -> None:
        color = words.color(ball, self.theme)
        self._ink = self.theme.readable(color)
        self.shade.set_facecolor(to_rgba(color, 0.13))
        self.shade.set_edgecolor(to_rgba(color, 0.3 if ball.sparse else 0.7))
        self.ball.set_facecolor(to_rgba(color, 0.35))
        self.ball.set_edgecolor(color)
        self.trace.set_color(self._ink)
        self.solution.set_markerfacecolor(color)

    def _show_solution(self, loss: QuadraticLoss, solution: Solution, shade: bool) -> None:
        ball, ax = solution.ball, self.ax
        reach = 2 * float(np.abs(self.view).max())
        regions = zero_regions(loss, ball, solution.t, reach) if shade else []
        self.shade.set_path(Path.make_compound_path(*(Path(r, closed=True) for r in regions)))
        boundary = ball.outline(solution.t, 17 if ball.convex else 41)
        self.ball.set_path(Path(boundary, closed=True))
        contour = ellipses(ax, loss.optimum, loss.covariance, loss.excess(solution.w))
        self.contour.set_data(*contour)
        self.solution.set_data(*solution.w[:, None])
        self.title.set_labels([words.constraint(solution, ax.bbox.width < 310)], 0.5, 1, self._ink)
        taken = self._call_out(loss, solution, np.vstack([contour.T, boundary]))
        find = self._spots.in_regions if ball.sparse else self._spots.beside_rays
        places = find(regions, taken, contour.T) if regions else {}
        texts = [f"w{subscript(2 - tip % 2)} = 0" for tip in places]
        x, y = np.reshape([*places.values()], (-1, 2)).T
        self.captions.set_labels(texts, x, y, self._ink)

    @cached_property
    def _spots(self) -> Captions:
        return Captions(self.view, self._pixel)

    @cached_property
    def _pixel(self) -> float:
        return float(self.ax.viewLim.width / self.ax.bbox.width)

    def _call_out(self, loss: QuadraticLoss, solution: Solution, lines: Array) -> Array:
        """Name the optimum and, clear of `lines`, an exact zero, and return where the names are."""
        away = loss.optimum - solution.w
        away = away / np.hypot(*away) if away.any() else np.array((0.7, 0.7))
        texts, places, colors = ["ŵ"], [loss.optimum + 20 * self._pixel * away], [self.theme.ink]
        if np.count_nonzero(solution.w) == 1:
            lines = np.vstack([lines, loss.optimum, places[0]])
            texts.append(f"w{subscript(np.abs(solution.w).argmin().item() + 1)} = 0")
            places.append(self._spots.beside_tip(solution.w, loss.optimum, lines))
            colors.append(self._ink)
        room = self._pixel * np.array([(8, 9), (28, 9)])[: len(places)]
        at = np.clip(places, self.view[0] + room, self.view[1] - room)
        self.callouts.set_labels(texts, at[:, 0], at[:, 1], colors)
        return np.vstack([at, loss.optimum, solution.w])
