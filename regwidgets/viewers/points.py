"""A table's rows as points on a plot: limits, date ticks, thinning, and editing by hand."""

from functools import lru_cache

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from numpy.typing import ArrayLike, NDArray

from regwidgets.arrays import Array, Indices
from regwidgets.data import Limits, Table
from regwidgets.engine import Changes, Params, Pointer, Stage
from regwidgets.plotting.scales import DateFormatter, DateLocator, shares
from regwidgets.text import count

MOST_MARKS = 1500
_CROWD = 200
_SPOT = 1.5  # pixels, which is half of the smallest mark


def span(values: ArrayLike, margin: float = 0.08) -> tuple[float, float]:
    """Limits around `values`, with a share `margin` of their range to spare on each side."""
    low, high = float(np.min(values)), float(np.max(values))
    size = max(abs(low), abs(high))
    if high - low <= 1e-14 * size:  # constant, or too nearly so to draw
        return low - (0.5 * size or 1.0), high + (0.5 * size or 1.0)
    room = max(margin * (high - low), 1e-13 * size)
    return low - room, high + room


def x_axis(axis: Axis, table: Table, column: int = 0, margin: float = 0.08) -> None:
    """Give either axis of a panel the limits, label and ticks of one feature."""
    letter = axis.axis_name  # type: ignore[attr-defined]
    limits = span(table.X[:, column], margin)
    axis.axes.set(**{f"{letter}lim": limits, f"{letter}label": table.label(column)})
    if (start := table.start_date(column)) is not None:
        axis.set_major_locator(DateLocator(start))
        axis.set_major_formatter(DateFormatter(start))


def frame(ax: Axes, table: Table, column: int = 0, margin: float = 0.08) -> None:
    """Set up `ax` for one feature against the target."""
    x_axis(ax.xaxis, table, column, margin)
    ax.set(ylim=span(table.y, margin), ylabel=table.target_name)


def marks(table: Table, most: int = MOST_MARKS) -> NDArray[np.intp]:
    """The rows to draw: all of them, or about `most` at random. Fits still use every row.

    The choice depends only on the number of rows, so it holds still while a point is dragged.
    """
    return _sample(table.n_rows, most)


@lru_cache(maxsize=8)
def _sample(n_rows: int, most: int) -> NDArray[np.intp]:
    rows = np.arange(n_rows)
    if n_rows > most:
        # Each row keeps its ticket when another is added, and the newest row is always drawn.
        tickets = np.random.default_rng(0).random(n_rows)
        tickets[-1] = 0
        rows = np.sort(np.argpartition(tickets, most)[:most])
    rows.flags.writeable = False
    return rows


def unhidden(ax: Axes, x: Array, y: Array, rows: Indices) -> Indices:
    """Of a crowd of `rows`, one for each spot of the panel. The rest would lie under those."""
    if len(rows) <= _CROWD:
        return rows
    spots = np.floor(ax.transData.transform(np.column_stack([x[rows], y[rows]])) / _SPOT)
    return rows[np.sort(np.unique(spots @ (1, 1j), return_index=True)[1])]


def xy(table: Table) -> NDArray[np.float64]:
    """The first feature and the target of the rows that are drawn, n×2."""
    rows = marks(table)
    return np.column_stack([table.X[rows, 0], table.y[rows]])


def editable(stage: Stage, ax: Axes, limits: Limits) -> None:
    """Let the points of one feature against the target be dragged, added and removed."""

    def move(p: Params, at: Pointer) -> Changes:
        return {"_table": p._table.moved(marks(p._table)[at.index], at.x, at.y)}

    def add_or_remove(p: Params, at: Pointer) -> Changes:
        table = p._table
        if (found := at.nearest(xy(table))) is None:
            if table.n_rows >= limits.max_rows:
                raise ValueError(f"This viewer holds at most {count(limits.max_rows, 'point')}.")
            return {"_table": table.added(at.x, at.y)}
        if table.n_rows <= limits.min_rows:
            raise ValueError(f"This viewer needs at least {count(limits.min_rows, 'point')}.")
        return {"_table": table.removed(marks(table)[found])}

    stage.drag(ax, "point", move, lambda p: xy(p._table), "Drag a point.")
    stage.double_click(ax, "add_or_remove", add_or_remove, "Double-click to add or remove one.")


def share_of_width(ax: Axes, x: ArrayLike) -> Array:
    return shares(ax.xaxis, x)
