"""The data, under one row of the Gram matrix."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PathCollection
from matplotlib.markers import MarkerStyle
from matplotlib.transforms import Affine2D

from regwidgets.arrays import Array, Indices
from regwidgets.data import Table
from regwidgets.engine import Heatmap, Stage, glyphs
from regwidgets.plotting.scales import ceiling
from regwidgets.plotting.shapes import segments
from regwidgets.solvers import svd
from regwidgets.solvers.numerics.scaling import scale_columns
from regwidgets.text import number, subscript
from regwidgets.viewers import points
from regwidgets.viewers.gram_inspector import style
from regwidgets.viewers.gram_inspector.inspection import Inspection
from regwidgets.viewers.gram_inspector.plan import Plan

_MOST_MARKS = 500
_MOST_STEMS = 80
_CURVE, _GRID = 300, 56


@dataclass(frozen=True, eq=False)
class Plane:
    """Where rows are drawn: at their own one or two features, or on two principal components."""

    center: Array
    to_plane: Array  # d×2
    from_plane: Array  # 2×d

    @classmethod
    def of(cls, table: Table, standardize: bool) -> Self:
        d = table.n_columns
        if d <= 2:
            return cls(np.zeros(d), np.eye(d, 2), np.eye(2, d))
        centred, scaling = scale_columns(table.X, True, standardize)
        directions = svd(centred).Vt[:2]
        return cls(scaling.center, (directions / scaling.scale).T, directions * scaling.scale)

    def place(self, X: Array) -> Array:
        return (X - self.center) @ self.to_plane

    def moved(self, x: Array, to: tuple[float, float]) -> Array:
        """`x`, slid along the plane until it is drawn at `to`."""
        return x + (to - self.place(x)) @ self.from_plane


def marks(table: Table) -> Indices:
    return points.marks(table, _MOST_MARKS)


def _title(has_bump: bool) -> str:
    return "row i: the bump κ(xᵢ, ·)" if has_bump else "row i of K"


class Cloud:
    """What the panels for one feature and for several share: the two points of the marked cell."""

    def __init__(self, stage: Stage, ax: Axes, plane: Plane) -> None:
        theme, self.ax, self.plane = stage.theme, ax, plane
        colors = self.colors = style.row_color(theme), style.column_color(theme)
        ring: dict[str, Any] = {
            "markerfacecolor": "none",
            "markeredgewidth": 3,
            "zorder": 4,
            "clip_on": False,
        }
        self.pair = [
            stage.moving(stage.dots(ax, color=colors[0], markersize=15, gid="point i", **ring)),
            stage.moving(stage.dots(ax, color=colors[1], markersize=13, gid="point j", **ring)),
        ]
        self.pair[1].set_marker("s")
        self.inks = [theme.readable(color) for color in colors]
        self.names = stage.labels(ax, weight="bold", halo=theme.paper)

    def show(self, found: Inspection, cell: tuple[int, int]) -> None:
        at = self.plane.place(found.table.X[list(cell)])
        for ring, point in zip(self.pair, at, strict=True):
            ring.set_data(*point[:, None])
        self.pair[1].set_visible(cell[0] != cell[1])
        names = [f"x{subscript(row)}" for row in dict.fromkeys(cell)]
        # Each name goes on the side away from the other point, unless that is off the panel.
        pixel = np.divide(self.ax.viewLim.size, self.ax.bbox.size)
        room = glyphs.width(names[0], weight="bold") / 2 + 4
        side = np.array([[1], [-1]]) * (1 if at[0, 0] >= at[1, 0] else -1)
        places = at + pixel * np.hstack([side * (room + 2), [[-17], [-17]]])
        edge = pixel * (room, 8)
        places = np.clip(places, self.ax.viewLim.min + edge, self.ax.viewLim.max - edge)
        x, y = places[: len(names)].T
        self.names.set_labels(names, x, y, self.inks[: len(names)])


class LineCloud(Cloud):
    """One feature. Row i of K is the bump's height over each point; heights are shares of `top`."""

    def __init__(self, stage: Stage, ax: Axes, plane: Plane, given: Table, plan: Plan) -> None:
        super().__init__(stage, ax, plane)
        theme = stage.theme
        points.x_axis(ax.xaxis, given)
        self.ticks = np.linspace(plan.low, 1, 3)
        ax.set(ylim=(-1.15 if plan.signed else -0.38, 1.12), title=_title(not plan.precomputed))
        self.steep = plan.steep
        ax.set_yticks(self.ticks, [""] * 3)
        stage.pad(ax, left=plan.number_room)
        self.scale = stage.labels(ax, theme.muted, ha="right", offset=(-8, 0), size=13)
        stage.line(ax, ax.get_xlim(), (0, 0), color=theme.faint, linewidth=1)
        self.grid = np.linspace(*ax.get_xlim(), _CURVE)
        self.stems = stage.moving(stage.line(ax, color=theme.grey, linewidth=1, gid="stems"))
        self.curve = stage.moving(stage.line(ax, color=self.colors[0], gid="bump"))
        self.value = stage.moving(stage.line(ax, color=self.colors[1], linewidth=3.5, gid="value"))
        few = given.n_rows <= _MOST_STEMS
        self.dots = stage.moving(stage.dots(ax, gid="points", markersize=6 if few else 2))

    def show(self, found: Inspection, cell: tuple[int, int]) -> None:
        super().show(found, cell)
        (i, j), x, rows = cell, found.table.X[:, 0], marks(found.table)
        top = ceiling(found.K[i]) if self.steep else found.top
        heights = found.K[i] / top
        self.dots.set_data(x[rows], np.zeros(len(rows)))
        if found.is_precomputed or len(rows) <= _MOST_STEMS:
            self.stems.set_data(*segments(x[rows], 0, x[rows], heights[rows]))
        self.value.set_data((x[j], x[j]), (0, heights[j]))
        # Through the points too, so that even a very narrow bump reaches its peak.
        grid = np.union1d(self.grid, x[[i, j]])
        self.curve.set_visible(not found.is_precomputed)
        if not found.is_precomputed:
            self.curve.set_data(grid, found.bump(i, grid[:, None]) / top)
        texts = [number(tick * top) for tick in self.ticks]
        self.scale.set_labels(texts, self.grid[0], self.ticks)


class PlaneCloud(Cloud):
    """Points coloured by row i of K. With exactly two features, the bump lies behind them."""

    def __init__(self, stage: Stage, ax: Axes, plane: Plane, given: Table, plan: Plan) -> None:
        super().__init__(stage, ax, plane)
        self.cmap, self.low = plan.colormap(stage.theme), plan.low
        self.image = stage.moving(Heatmap(ax, (1, 1), self.cmap, self.low, 1))
        self.has_bump = given.n_columns == 2 and not plan.precomputed
        if given.n_columns == 2:
            points.x_axis(ax.xaxis, given, 0)
            points.x_axis(ax.yaxis, given, 1)
        else:
            across, up = map(points.span, plane.place(given.X).T)
            ax.set(xlim=across, ylim=up, xlabel="principal component 1", ylabel="component 2")
            ax.set(xticks=[], yticks=[])
        ax.set_title(_title(self.has_bump))
        (left, bottom), (right, top) = ax.viewLim.get_points()
        self.image.set(extent=(left, right, bottom, top), gid="bump", visible=self.has_bump)
        middles = (np.arange(_GRID) + 0.5) / _GRID
        grid = np.meshgrid(left + (right - left) * middles, top + (bottom - top) * middles)
        self.grid = np.stack(grid, axis=-1).reshape(-1, 2)
        disc = MarkerStyle("o")
        self.dots = PathCollection(
            [disc.get_path().transformed(disc.get_transform())],
            sizes=[64 if given.n_rows <= _MOST_STEMS else 9 if self.has_bump else 25],
            offset_transform=ax.transData,
            transform=Affine2D(),
        )
        self.dots.set(edgecolor=stage.theme.grey, linewidth=0.8, zorder=3, gid="points")
        ax.add_collection(stage.moving(self.dots), autolim=False)

    def show(self, found: Inspection, cell: tuple[int, int]) -> None:
        super().show(found, cell)
        rows = marks(found.table)
        shares = (found.K[cell[0], rows] / found.top - self.low) / (1 - self.low)
        self.dots.set_offsets(self.plane.place(found.table.X[rows]))
        self.dots.set_facecolor(self.cmap(shares))
        if self.has_bump:
            self.image.set_values(found.bump(cell[0], self.grid).reshape(_GRID, _GRID))
            self.image.set_clim(self.low * found.top, found.top)
