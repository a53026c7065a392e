"""SVRTube's three panels: the tube, the coefficients in their box, and the loss."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Polygon

from regwidgets.arrays import Array, Indices
from regwidgets.data import Limits, Table
from regwidgets.engine import Changes, Params, Pointer, Readout, Stage, Update, glyphs
from regwidgets.losses import epsilon_insensitive
from regwidgets.plotting.palette import color_of
from regwidgets.plotting.scales import rounded
from regwidgets.plotting.shapes import segments
from regwidgets.solvers import KernelRidgeFit, SVRFit
from regwidgets.viewers import points
from regwidgets.viewers.heights import fitting_height
from regwidgets.viewers.kernel_fits import DualPlot, FitPlot
from regwidgets.viewers.kernel_fits.plots import halo, mark_size
from regwidgets.viewers.kernel_fits.ranges import deviation
from regwidgets.viewers.svr_tube.marks import (
    KINDS,
    Key,
    Marks,
    color_of_kind,
    rows_by_kind,
    rows_to_draw,
)
from regwidgets.viewers.svr_tube.words import readout

Rows = dict[str, Indices]
_GRIPS = 60  # along each edge of the tube


@dataclass(frozen=True)
class Fits:
    """The fit to every row and, if asked for, that to the support vectors and kernel ridge's."""

    full: SVRFit
    kept: SVRFit | None
    ridge: KernelRidgeFit | None


def draw(
    stage: Stage,
    p: Params,
    fits_of: Callable[[Params], Fits],
    epsilons: Sequence[float],
    limits: Limits,
) -> Update:
    given = p._given
    panels = stage.panels(
        ("fit", "dual"),
        "loss",
        widths=(7, 3),
        heights={"dual": 0.5, "loss": 0.7},
        height=fitting_height(stage, 400, p.panels),
    )
    plot = FitPlot(stage, panels["fit"], given, points.span(given.y, 0.1))
    plot.add_gestures(lambda p: fits_of(p).full, limits)
    tube = TubePanel(stage, plot)
    tube.let_edges_be_dragged(stage, lambda p: fits_of(p).full)
    dual = DualPanel(stage, panels["dual"], plot)
    loss = LossPanel(stage, panels["loss"], given, epsilons)
    plot.label_only_lowest([panels["fit"], panels["dual"]])
    key = Key(stage, next(ax for ax in panels.values() if ax.get_visible()), given.n_rows)

    def update(p: Params) -> Readout:
        fits = fits_of(p)
        fit, drawn = fits.full, rows_to_draw(fits.full, points.marks(p._table))
        present = fit.dual_coef != 0 if fits.kept else np.ones(p._table.n_rows, bool)
        rows, x = rows_by_kind(fit, drawn[present[drawn]]), plot.places(p._table, fit)
        tube.show(p, fits, rows, x, removed=drawn[~present[drawn]])
        dual.show(p, fit, rows, x)
        loss.show(p, fit, rows)
        key.show([int((getattr(fit, kind) & present).sum()) for kind in KINDS])
        return readout(p, fit, fits.kept, fits.ridge, stage.theme)

    return update


def _band(stage: Stage, ax: Axes) -> Polygon:
    green = color_of("svr", stage.theme)
    band = Polygon([(0, 0)], facecolor=green, alpha=0.14, linewidth=0, gid="tube", zorder=1)
    ax.add_artist(band)
    return stage.moving(band)


def _unhidden(ax: Axes, x: Array, y: Array, rows: Rows) -> Rows:
    """For the panels where the marks lie along lines, and so mostly on top of one another."""
    return {kind: points.unhidden(ax, x, y, of_kind) for kind, of_kind in rows.items()}


class TubePanel:
    def __init__(self, stage: Stage, plot: FitPlot) -> None:
        ax, theme, size = plot.ax, stage.theme, mark_size(plot.given)
        green, blue = color_of("svr", theme), color_of("ridge", theme)
        orange = color_of_kind("outside", theme)
        self._plot = plot
        self._band = _band(stage, ax)
        self._edges = stage.moving(stage.line(ax, color=green, linewidth=1.2, gid="edges"))
        self._slacks = stage.moving(stage.line(ax, color=orange, gid="slacks"))
        self._slacks.set(linewidth=size**2 / 34, solid_capstyle="butt")
        self._curve = stage.moving(stage.line(ax, color=green, linewidth=3, gid="fit"))
        self._curve.set(zorder=plot.level)
        dashed: dict[str, Any] = {"linestyle": "--", "zorder": plot.level + 0.1}
        self._before = stage.moving(stage.line(ax, linewidth=1.3, gid="before", **dashed))
        self._ridge = stage.moving(stage.line(ax, color=blue, gid="ridge", **dashed))
        if not plot.has_curve:
            self._ridge.set(linestyle="none", marker="+", markersize=size, zorder=2)
        self._removed = stage.moving(stage.dots(ax, marker="x", gid="removed"))
        self._removed.set(markersize=0.6 * size, markeredgewidth=1, alpha=0.7)
        self._marks = Marks(stage, ax, size)
        self._grips = np.linspace(*ax.get_xlim(), _GRIPS)

    def show(self, p: Params, fits: Fits, rows: Rows, x: Array, removed: Indices) -> None:
        plot, table, fit = self._plot, p._table, fits.full
        grid, before = plot.curve(table, fit)
        middle = fits.kept.predict(grid) if fits.kept and plot.has_curve else before
        self._curve.set_data(grid, middle)
        self._before.set_data(*((grid, before) if fits.kept else ((), ())))
        around = np.concatenate([grid, grid[::-1]])
        edges = np.concatenate([middle + p.epsilon, middle[::-1] - p.epsilon])
        self._band.set_xy(np.column_stack([around, edges]))
        self._edges.set_data(
            np.insert(around, len(grid), np.nan), np.insert(edges, len(grid), np.nan)
        )

        out = rows["outside"]
        y = table.y[out]
        edge = y - np.copysign(fit.slack, fit.residuals)[out]
        self._slacks.set_data(*segments(x[out], edge, x[out], y))
        self._marks.show(rows, x, table.y)
        self._removed.set_data(x[removed], table.y[removed])
        plot.light(p, x)
        if fits.ridge is None:
            self._ridge.set_data((), ())
        elif plot.has_curve:
            self._ridge.set_data(*plot.curve(table, fits.ridge))
        else:
            drawn = points.marks(table)
            self._ridge.set_data(fits.ridge.fitted[drawn], table.y[drawn])

    def let_edges_be_dragged(self, stage: Stage, fit_of: Callable[[Params], SVRFit]) -> None:
        def middle(p: Params) -> Array:
            return fit_of(p).predict(self._grips) if self._plot.has_curve else self._grips

        def grips(p: Params) -> Array:
            y = middle(p)
            return np.column_stack(
                [np.tile(self._grips, 2), np.append(y + p.epsilon, y - p.epsilon)]
            )

        def widen(p: Params, at: Pointer) -> Changes:
            low, high = at.ax.get_ylim()
            rise = at.dy * (high - low) / at.ax.bbox.height
            # A tube that is thinner than a finger opens whichever way it is pulled.
            return {"epsilon": rounded(abs(p.epsilon + (rise if at.index < _GRIPS else -rise)), 3)}

        stage.drag(self._plot.ax, "edge", widen, grips, "Drag the tube's edge.")


class DualPanel:
    def __init__(self, stage: Stage, ax: Axes, above: FitPlot) -> None:
        theme, size = stage.theme, 0.75 * mark_size(above.given)
        self._ax, self._plot = ax, DualPlot(stage, ax, above, "β")
        ax.set_yticks((-1, 0, 1), ("−C", "0", "C"))
        x = np.array([*ax.get_xlim(), np.nan] * 2)
        box = {"color": theme.grey, "linewidth": 1, "linestyle": ":"}
        stage.line(ax, x, np.repeat((-1, 1), 3), gid="box", **box)
        self._stems = {
            kind: stage.moving(
                stage.line(
                    ax, color=color_of_kind(kind, theme), linewidth=size**2 / 26, gid="stems"
                )
            )
            for kind in ("outside", "on_edge")
        }
        self._marks = Marks(stage, ax, size)

    def show(self, p: Params, fit: SVRFit, rows: Rows, x: Array) -> None:
        shares = fit.dual_coef / fit.C
        rows = _unhidden(self._ax, x, shares, rows)
        for kind, line in self._stems.items():
            at = rows[kind]
            line.set_data(*segments(x[at], 0, x[at], shares[at]))
        self._marks.show(rows, x, shares)
        self._plot.light(p, x, shares)


class LossPanel:
    def __init__(self, stage: Stage, ax: Axes, given: Table, epsilons: Sequence[float]) -> None:
        # Most residuals are far smaller than those of a flat fit, but an outlier's is not.
        spread, farthest = deviation(given.y), float(np.abs(given.y - np.median(given.y)).max())
        self._reach = reach = 1.05 * farthest if farthest > 4 * spread else 2.2 * spread
        ax.set(xlim=(-reach, reach), ylim=(-0.05 * reach, reach))
        ax.set(xlabel="residual r", ylabel="loss: max(0, |r| − ε)")
        self._band = _band(stage, ax)
        self._loss = stage.moving(stage.line(ax, color=color_of("svr", stage.theme), gid="loss"))
        self._marks = Marks(stage, ax, 0.85 * mark_size(given))
        self._halo = halo(stage, ax)
        self._labels = stage.labels(ax, color_of("svr", stage.theme))
        self._beyond = stage.labels(ax, color_of_kind("outside", stage.theme), size=13)
        self._beyond.set(transform=ax.transAxes, gid="beyond")
        self._ax = ax
        both_sides = np.concatenate([np.negative(epsilons[::-1]), epsilons])
        stage.scrub(ax, "epsilon", np.abs(both_sides).tolist(), at=lambda p: both_sides)

    def show(self, p: Params, fit: SVRFit, rows: Rows) -> None:
        reach, half = self._reach, min(p.epsilon, self._reach)
        corners = np.array([-reach, -half, half, reach])
        self._loss.set_data(corners, epsilon_insensitive(corners, p.epsilon))
        self._band.set_xy([(-half, -reach), (half, -reach), (half, reach), (-half, reach)])
        r, slack = fit.residuals, fit.slack
        self._marks.show(_unhidden(self._ax, r, slack, rows), r, slack)
        lit = [] if p.lit is None else [p.lit]
        self._halo.set_data(r[lit], slack[lit])
        self._count_beyond(r)
        pixel = 2 * reach / self._ax.bbox.width
        if p.epsilon + 24 * pixel < reach:
            beside = (-p.epsilon - 13 * pixel, p.epsilon + 8 * pixel)
            self._labels.set_labels(["−ε", "ε"], beside, 0.95 * reach)
        else:
            self._labels.set_labels(["|r| ≤ ε"], 0, 0.95 * reach)

    def _count_beyond(self, residuals: Array) -> None:
        """The limits hold still, so say how many residuals lie past each end."""
        counts = np.array([(residuals < -self._reach).sum(), (residuals > self._reach).sum()])
        texts = np.array([f"◂ {counts[0]:,}", f"{counts[1]:,} ▸"])[counts > 0].tolist()
        inset = np.array([glyphs.width(text, 13) / 2 + 3 for text in texts]) / self._ax.bbox.width
        self._beyond.set_labels(texts, np.abs(np.flatnonzero(counts) - inset), 0.12)
