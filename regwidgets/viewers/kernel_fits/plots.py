"""The two panels that every kernel fit has: the data with the fit, and a stem for each point."""

from collections.abc import Callable, Iterable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from regwidgets.arrays import Array
from regwidgets.data import Limits, Table
from regwidgets.engine import Changes, Params, Pointer, Stage
from regwidgets.solvers import KernelFit
from regwidgets.viewers import points

_GRID = 241


def mark_size(table: Table) -> float:
    """Marks shrink as they crowd."""
    return float(np.interp(np.log(table.n_rows), np.log([60, 300, 1500]), [8.5, 6, 3.5]))


def halo(stage: Stage, ax: Axes, size: float = 19) -> Line2D:
    """The ring around the point that is lit."""
    ring = stage.dots(ax, color=stage.theme.ink, markerfacecolor="none", gid="lit", zorder=6)
    ring.set(markersize=size, markeredgewidth=2)
    return stage.moving(ring)


class FitPlot:
    """y against one feature or, with several, against the prediction: the fit is a diagonal."""

    def __init__(self, stage: Stage, ax: Axes, given: Table, y_limits: tuple[float, float]) -> None:
        self.stage, self.ax, self.given = stage, ax, given
        self.has_curve = given.n_columns == 1
        name = given.target_name
        ax.set(ylim=y_limits, ylabel=name if self.has_curve else f"observed {name}")
        self.frame_x(ax)
        self.grid = np.linspace(*ax.get_xlim(), _GRID if self.has_curve else 2)
        self.level = 2.5 if given.n_rows < 200 else 3.5  # in a crowd, the fit goes on top
        self._halo = halo(stage, ax)

    def frame_x(self, ax: Axes) -> None:
        if self.has_curve:
            points.x_axis(ax.xaxis, self.given, margin=0.05)
        else:
            ax.set(xlim=self.ax.get_ylim(), xlabel=f"predicted {self.given.target_name}")

    def label_only_lowest(self, column: Iterable[Axes]) -> None:
        """Panels above one another share the numbers and the name of their x axis."""
        shown = [ax for ax in column if ax.get_visible()]
        for ax in shown[:-1] if not self.stage.stacked else ():
            ax.set_xlabel("")
            ax.xaxis.set_major_formatter("")

    def places(self, table: Table, fit: KernelFit) -> Array:
        """Where each row stands along the x axis."""
        return table.X[:, 0] if self.has_curve else fit.fitted

    def curve(self, table: Table, fit: KernelFit) -> tuple[Array, Array]:
        if not self.has_curve:
            return self.grid, self.grid
        # It also passes through every mark's x, so that no narrow bump falls between grid points.
        rows = points.marks(table)
        x = np.concatenate([self.grid, table.X[rows, 0]])
        order = np.argsort(x, kind="stable")
        return x[order], np.concatenate([fit.predict(self.grid), fit.fitted[rows]])[order]

    def light(self, p: Params, x: Array) -> None:
        lit = [] if p.lit is None else [p.lit]
        self._halo.set_data(x[lit], p._table.y[lit])

    def add_gestures(self, fit_of: Callable[[Params], KernelFit], limits: Limits) -> None:
        def handles(p: Params) -> Array:
            rows = points.marks(p._table)
            x = p._table.X[:, 0] if self.has_curve else fit_of(p).fitted
            return np.column_stack([x[rows], p._table.y[rows]])

        def row_under(p: Params, at: Pointer) -> int | None:
            found = at.nearest(handles(p))
            return None if found is None else int(points.marks(p._table)[found])

        def move(p: Params, at: Pointer) -> Changes:
            return {"_table": p._table.moved(points.marks(p._table)[at.index], y=at.y)}

        def remove(p: Params, at: Pointer) -> Changes:
            row = row_under(p, at)
            if row is None or p._table.n_rows <= limits.min_rows:
                return {}
            return {"_table": p._table.removed(row)}

        stage, ax = self.stage, self.ax
        if self.has_curve:
            points.editable(stage, ax, limits)
        else:
            stage.drag(ax, "point", move, handles, "Drag a point up or down.")
            stage.double_click(ax, "remove", remove, "Double-click to remove it.")
        stage.hover(ax, "lit", lambda p, at: {"lit": row_under(p, at)}, leave={"lit": None})


class DualPlot:
    """Coefficients as shares of a bound, each under its point in the fit's panel."""

    def __init__(self, stage: Stage, ax: Axes, above: FitPlot, label: str) -> None:
        above.frame_x(ax)
        ax.set(ylim=(-1.25, 1.25), ylabel=label)
        stage.line(ax, ax.get_xlim(), (0, 0), color=stage.theme.faint, linewidth=1)
        self._halo = halo(stage, ax, 13)

    def light(self, p: Params, x: Array, heights: Array) -> None:
        lit = [] if p.lit is None else [p.lit]
        self._halo.set_data(x[lit], heights[lit])
