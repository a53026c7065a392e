"""The data on flat axes: y against one column, or against the prediction from many."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_rgba
from matplotlib.lines import Line2D

from regwidgets.arrays import Array, Indices
from regwidgets.data import Limits, Table
from regwidgets.engine import Changes, Params, Pointer, Stage, spread
from regwidgets.engine.glyphs import width
from regwidgets.plotting.shapes import segments
from regwidgets.viewers import points
from regwidgets.viewers.least_squares.methods import LABELS, Shown, loss_color

_MARGIN = 0.12
_GRIPS = np.array([0.12, 0.88])  # where the handles are, across the panel
_UNIT_SQUARE = np.array([[0, 0], [0, 1], [1, 1], [1, 0]])


class Misses:
    """The points, and how far each is from a straight line: as a square, or as a stick."""

    def __init__(self, stage: Stage, ax: Axes, given: Table, color: str) -> None:
        self._ax, few = ax, given.n_rows <= 100
        self._squares = PolyCollection([], closed=True, gid="squares")
        fill, edge = (0.1, 0.55) if few else (0.06, 0.45)
        self._squares.set(facecolor=to_rgba(color, fill), edgecolor=to_rgba(color, edge))
        self._squares.set(linewidth=1, linestyle="-")
        ax.add_collection(stage.moving(self._squares), autolim=False)
        thin = {"color": color, "linewidth": 1.5 if few else 1}
        self._sticks = stage.moving(stage.line(ax, gid="residuals", **thin))
        self._band = stage.line(ax, color=color, linewidth=1.2, linestyle="--", gid="band")
        stage.moving(self._band)
        self.points = stage.moving(data_dots(stage, ax, given, gid="points"))

    def show(self, shown: Shown, p: Params, x: Array, ends: Array) -> None:
        """`x` places every row, and the line has the heights `ends` at the panel's sides."""
        table, ax, loss = shown.table, self._ax, shown.loss
        rows = points.marks(table)
        self.points.set_data(x[rows], table.y[rows])
        rows = with_residuals(table)
        x, y, r = x[rows], table.y[rows], shown.residuals[rows]
        left, right = ax.get_xlim()
        squares = loss.name == "squared" and not p.compare
        self._squares.set_visible(squares)
        self._sticks.set_visible(not squares)
        if squares:
            pixels = np.divide(ax.bbox.size, ax.viewLim.size)
            # On the side away from the line, so that the line touches each square at a corner.
            sides = -r * pixels[1] / pixels[0] * (1 if ends[1] >= ends[0] else -1)
            spans = np.column_stack([sides, r])[:, None] * _UNIT_SQUARE
            self._squares.set_verts(np.column_stack([x, y - r])[:, None] + spans)
        else:
            self._sticks.set_data(*segments(x, y, x, y - r + np.clip(r, -loss.free, loss.free)))
        offsets = np.array([-loss.width, loss.width] if loss.width else [])
        self._band.set_data(*segments(left, ends[0] + offsets, right, ends[1] + offsets))


class LinePicture:
    """One column: the guess is a line with two handles."""

    def __init__(self, stage: Stage, ax: Axes, p: Params, color: str, limits: Limits) -> None:
        theme = self._theme = stage.theme
        self._ax = ax
        points.frame(ax, p._given, margin=_MARGIN)
        ax.set_ylim(points.span(heights(p), _MARGIN))
        self._sides = np.array(ax.get_xlim())
        self._misses = Misses(stage, ax, p._given, color)
        self._best = {
            name: stage.moving(stage.line(ax, color=loss_color(name, theme), gid=name, zorder=4))
            for name in LABELS
        }
        self._labels = stage.labels(ax, ha="left", offset=(8, 0), halo=theme.paper)
        self._texts = list(LABELS.values()) if p.compare else ["best"]
        stage.pad(ax, right=max(map(width, self._texts)))
        self._guess = stage.line(ax, color=color, linewidth=3, gid="guess", zorder=4)
        ring: dict[str, Any] = {
            "markersize": 14,
            "markerfacecolor": theme.paper,
            "markeredgewidth": 3,
            "zorder": 5,
        }
        self._handles = stage.dots(ax, color=color, gid="handles", **ring)
        self._by_hand, self._intercept = not p.compare, p.intercept
        if self._by_hand:
            stage.moving(self._guess)
            stage.moving(self._handles)
            hint = "Drag a ring to move your line."
            stage.drag(ax, "guess", self._move, lambda p: self._grips(p.guess), hint)
        points.editable(stage, ax, limits)

    def _grips(self, guess: tuple[float, ...]) -> Array:
        """Points on the guess, kept on the part of it that is in view."""
        b, w = (0.0, *guess)[-2:]
        left, right = self._sides
        if w:
            low, high = np.sort((np.array(self._ax.get_ylim()) - b) / w)
            left, right = np.clip([low, high], left, right)
        x = left + (right - left) * _GRIPS
        x = x if self._intercept else x[[np.argmax(np.abs(x))]]
        return np.column_stack([x, np.clip(b + w * x, *self._ax.get_ylim())])

    def _move(self, p: Params, at: Pointer) -> Changes:
        """Raise or lower one handle, turning the line about the other, or about the origin."""
        grips = self._grips(p.guess)
        x0, y0 = grips[1 - at.index] if self._intercept else (0.0, 0.0)
        run = grips[at.index, 0] - x0
        w = (at.y - y0) / run if run else 0.0
        return {"guess": (y0 - w * x0 if run else at.y, w)[not self._intercept :]}

    def show(self, shown: Shown, p: Params) -> None:
        ends = shown.judged.predict(self._sides)
        self._misses.show(shown, p, shown.table.X[:, 0], ends)
        if self._by_hand:
            self._guess.set_data(self._sides, ends)
            self._handles.set_data(*self._grips(p.guess).T)
        best_ends = {name: fit.predict(self._sides) for name, fit in shown.best.items()}
        for name, line in self._best.items():
            line.set_visible(name in best_ends)
            if name in best_ends:
                line.set_data(self._sides, best_ends[name])
        self._labels.set_visible(bool(best_ends))
        if best_ends:
            self._name_lines(best_ends)

    def _name_lines(self, best_ends: dict[str, Array]) -> None:
        """Label the best lines where the last of them leaves the panel."""
        theme, ends = self._theme, np.array(list(best_ends.values()))
        (low, high), rises = self._ax.get_ylim(), ends[:, 1] - ends[:, 0]
        beyond = ends[:, 1] - np.clip(ends[:, 1], low, high)
        back = np.clip(np.divide(beyond, rises, np.zeros(len(ends)), where=rises != 0).min(), 0, 1)
        gap = 17 * (high - low) / self._ax.bbox.height
        places = spread(ends[:, 1] - back * rises, gap, low + gap / 2, high - gap / 2)
        x = self._sides[1] - back * np.ptp(self._sides)
        colors = [theme.readable(loss_color(name, theme)) for name in best_ends]
        self._labels.set_labels(self._texts, x, places, colors)


class PredictionPicture:
    """Many columns: y against ŷ, where a perfect fit would put every point on the diagonal."""

    def __init__(
        self, stage: Stage, ax: Axes, p: Params, color: str, predict: Callable[[Params], Array]
    ) -> None:
        name = p._given.target_name
        self._sides = np.array(points.span(heights(p), _MARGIN))
        whose = f"the {LABELS[p.loss]} fit" if p.compare else "your guess"
        ax.set(xlim=self._sides, ylim=self._sides, xlabel=f"ŷ of {whose}", ylabel=name)
        stage.line(ax, self._sides, self._sides, color=color, gid="diagonal")
        self._best = data_dots(stage, ax, p._given, gid="best_points", markerfacecolor="none")
        self._misses = Misses(stage, ax, p._given, color)
        self._revealed = p.reveal and not p.compare
        if self._revealed:
            self._best.set(color=loss_color(p.loss, stage.theme), markeredgewidth=0.8, zorder=2.5)
            stage.moving(self._best)
            self._misses.points.set_color(color)
            ax.set_xlabel("ŷ")
            keys = [("● your guess", color), ("○ best fit", loss_color(p.loss, stage.theme))]
            for height, (text, ink) in zip((0.11, 0.04), keys, strict=True):
                stage.text(ax, 0.98, height, text, ink, ha="right", transform=ax.transAxes)

        def handles(p: Params) -> Array:
            return np.column_stack([predict(p), p._table.y])[points.marks(p._table)]

        def move(p: Params, at: Pointer) -> Changes:
            return {"_table": p._table.moved(points.marks(p._table)[at.index], y=at.y)}

        stage.drag(ax, "point", move, handles, "Drag a point up or down.")

    def show(self, shown: Shown, p: Params) -> None:
        self._misses.show(shown, p, shown.table.y - shown.residuals, self._sides)
        if self._revealed:
            table = shown.table.rows(points.marks(shown.table))
            self._best.set_data(shown.best[shown.loss.name].predict(table.X), table.y)


def heights(p: Params) -> Array:
    """What a picture needs room for: the targets, and the first guess, 0, if there is no b."""
    return np.append(p._given.y, [] if p.intercept else 0)


def with_residuals(table: Table) -> Indices:
    """The rows whose residuals are drawn. Hundreds of squares would be one blot."""
    return points.marks(table, 150 if table.n_rows <= 150 else 60)


def data_dots(stage: Stage, ax: Axes, given: Table, **style: Any) -> Line2D:
    """Marks for the rows: smaller and paler as they get more."""
    size, alpha = (
        (7, 1.0) if given.n_rows <= 100 else (4.5, 0.75) if given.n_rows <= 600 else (3, 0.6)
    )
    plain = {"color": stage.theme.muted, "markersize": size, "markeredgewidth": 0, "alpha": alpha}
    return stage.dots(ax, **(plain | style))
