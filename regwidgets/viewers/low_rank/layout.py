"""Where the panels go. Every matrix is drawn at one size, whatever stands beside it."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from regwidgets.data.matrices import Matrix
from regwidgets.engine import Stage
from regwidgets.viewers.heights import fitting_height
from regwidgets.viewers.low_rank import cells, images
from regwidgets.viewers.low_rank.images import KINDS, VECTOR_ROOM, MatrixPanel
from regwidgets.viewers.low_rank.study import Study

PLOTS = ("spectrum", "errors")
PANELS = (*KINDS, *PLOTS)

# In pixels, what the stage keeps around a panel.
_EDGES, _TITLE, _PLOT_AXIS, _BAR = 20, 40, 38, 28
_TALLEST = 390


def arrange(
    stage: Stage, clean: Study, shown: Sequence[str]
) -> tuple[list[MatrixPanel], dict[str, Axes]]:
    """The panels of the matrices that are shown, and the axes of all by name."""
    matrix, names = clean.matrix, [name for name in KINDS if name in shown]
    n_plots = sum(name in shown for name in PLOTS)
    beside_plot = n_plots > 0 and not stage.stacked
    (rows, columns), aspect = matrix.shape, _aspect(matrix)
    grow = {name: 1 + VECTOR_ROOM * (name == "layer") for name in names}
    tallest = aspect * max(grow.values(), default=1)  # for a matrix of width 1
    # A small matrix that is short of room keeps its numbers, which say more than a colour bar.
    crowded = rows <= 10 and columns <= 8 and not stage.stacked and stage.width < 240 * len(shown)
    bars = {name: _bar_room(clean, name) for name in _barred(clean, names) if not crowded}
    labelled = names if stage.stacked else names[:1]

    def widths_at(size: float, left: dict[str, float]) -> dict[str, float]:
        return {n: _EDGES + bars.get(n, 0) + left.get(n, 0) + size * grow[n] for n in names}

    def size_with(left: dict[str, float], below: float) -> float:
        """The width of one matrix."""
        margins, height = widths_at(0, left), fitting_height(stage, _TALLEST, shown)
        if stage.stacked:
            across = min(((stage.width - margins[n]) / grow[n] for n in names), default=1)
            height = min(height, stage.width // 2 + 110)
        else:
            plot = max(0.3 * stage.width, 190 if crowded else 215) * beside_plot
            across = (stage.width - sum(margins.values()) - plot) / (sum(grow.values()) or 1)
        return max(
            20, min(across, (height - _TITLE - max(below, _PLOT_AXIS * beside_plot)) / tallest)
        )

    # Labels take room, so whether they fit is judged on the size that they would leave.
    longest = cells.widest(cells.short(matrix.row_labels, np.inf))
    cell = size_with(dict.fromkeys(labelled, longest), 60 * bool(matrix.column_labels)) / columns
    row_labels = cells.short(matrix.row_labels, cell * columns * aspect / rows)
    column_labels = cells.short(matrix.column_labels, cell / 1.2)
    below, beyond = cells.slanted_reach(column_labels, cell)
    ticks = {name: longest + 2 if row_labels and name in labelled else 0 for name in names}
    left = {name: max(ticks[name], beyond) for name in names}
    size = size_with(left, below)

    widths = widths_at(size, left)
    spare = max(stage.width - sum(widths.values()), 1)
    height = size * tallest + _TITLE + max(below, _PLOT_AXIS * beside_plot)
    if n_plots:
        height = max(height, 250, 290 * (not names), 380 * (n_plots == 2 and beside_plot))
    axes = stage.panels(
        *KINDS,
        PLOTS,
        widths=[*(widths.get(n, 1) + (0 if n_plots else spare / len(names)) for n in KINDS), spare],
        hidden=[name for name in PANELS if name not in shown],
        height=max(height, 110),
    )
    panels = [KINDS[name](stage, axes[name], clean, name in bars) for name in names]
    for name in names:
        ax = axes[name]
        ax.set(box_aspect=aspect, anchor="S" if "layer" in names and not stage.stacked else "N")
        if ticks[name]:
            ax.set_yticks(range(rows), row_labels)
        cells.label_columns(stage, ax, column_labels, cell, rows - 0.5)
        stage.pad(ax, left=left[name] - ticks[name], bottom=below)
    return panels, axes


def _aspect(matrix: Matrix) -> float:
    """Height over width. Pixels are square; cells are stretched to use the room."""
    rows, columns = matrix.shape
    if matrix.is_picture:
        return float(np.clip(rows / columns, 0.02, 50))
    if rows <= 20:
        return float(np.clip(0.8 * rows / columns, 0.25, 1.4))
    return float(np.clip(rows / columns, 0.5, 1.2))


def _barred(clean: Study, names: Sequence[str]) -> list[str]:
    """The panels that get a colour bar. A picture needs none, and two on one scale share one."""
    if len(clean.s) > 1:
        return []
    on_one_scale = [name for name in names if name in ("original", "approximation")]
    signed = [name for name in names if name not in on_one_scale]
    return signed if clean.matrix.is_picture else on_one_scale[-1:] + signed


def _bar_room(clean: Study, name: str) -> float:
    return _BAR + cells.widest(list(images.bar_ticks(images.scale_of(clean, name), name).values()))
