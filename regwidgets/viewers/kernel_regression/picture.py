"""KernelRegression's panels: the fit above its bumps, and a coefficient under each point."""

from collections.abc import Callable

import numpy as np

from regwidgets.arrays import Array, Mask
from regwidgets.data import Limits
from regwidgets.engine import Params, Readout, Stage, Update
from regwidgets.plotting.palette import color_of
from regwidgets.solvers import CurveFit, KernelRidgeFit
from regwidgets.viewers import points
from regwidgets.viewers.heights import fitting_height
from regwidgets.viewers.kernel_fits import FitPlot
from regwidgets.viewers.kernel_fits.plots import mark_size
from regwidgets.viewers.kernel_regression.bumps import Bumps, Coefficients
from regwidgets.viewers.kernel_regression.primal import has_primal
from regwidgets.viewers.kernel_regression.words import readout

_FAR = 1.5  # ranges of y: with a baseline further off than this in view, the data would look flat


def draw(
    stage: Stage,
    p: Params,
    fit_of: Callable[[Params], KernelRidgeFit],
    primal_of: Callable[[Params], CurveFit],
    limits: Limits,
) -> Update:
    given = p._given
    has_curve, (low, high) = given.n_columns == 1, points.span(given.y, 0)
    base = float(given.y.mean()) if p.intercept else 0.0
    far = max(low - base, base - high) > _FAR * (high - low)
    # The terms of a finite feature map are not local: they are huge, and nearly cancel.
    alone = has_curve and (far or p._finite)
    panels = stage.panels(
        ("fit", "bumps", "dual"),
        heights={"bumps": 0.4, "dual": 0.6 if alone else 0.45},
        hidden=() if alone else ("bumps",),
        height=fitting_height(stage, 410, p.panels),
    )
    apart = panels["bumps"].get_visible()
    room = 0.25 * max(high - base, base - low)  # for bumps that point away from the data
    seen = [low, high]
    if not (apart or far):
        seen += [base - room, base + room] if has_curve else [base]
    plot = FitPlot(stage, panels["fit"], given, points.span(seen, 0.08))
    plot.add_gestures(fit_of, limits)
    fit_panel, bumps = (
        FitPanel(stage, plot),
        Bumps(stage, panels["bumps" if apart else "fit"], plot),
    )
    coefficients = Coefficients(stage, panels["dual"], plot)
    plot.label_only_lowest(panels.values())

    def update(p: Params) -> Readout:
        fit = fit_of(p)
        primal = primal_of(p) if p.show_primal and has_primal(p.kernel, p._table) else None
        x = plot.places(p._table, fit)
        added = np.ones(len(x), bool)
        if has_curve:
            added[np.argsort(x, kind="stable")[p.n_bumps :]] = False
        fit_panel.show(p, fit, x, added)
        fit_panel.show_primal(p, primal)
        bumps.show(p, fit, added)
        coefficients.show(p, fit, x, added)
        return readout(p, fit, primal, far, stage.theme)

    return update


class FitPanel:
    def __init__(self, stage: Stage, plot: FitPlot) -> None:
        ax, theme, self._plot = plot.ax, stage.theme, plot
        blue, size = color_of("ridge", theme), mark_size(plot.given)
        goal = stage.line(ax, color=blue, linewidth=1.5, linestyle=":", gid="goal")
        curve = stage.line(ax, color=blue, linewidth=4, gid="fit", zorder=plot.level)
        primal = stage.line(ax, color=theme.vermilion, gid="primal", zorder=plot.level + 0.1)
        dots = stage.dots(ax, color=theme.muted, markersize=size, gid="points")
        dots.set(markeredgecolor=theme.paper, markeredgewidth=size / 9)
        if plot.has_curve:
            primal.set(linestyle=(0, (2, 2)), linewidth=4)
        else:
            curve.set(linewidth=2)
            primal.set(linestyle="none", marker="o", markerfacecolor="none", zorder=2)
            primal.set(markersize=1.4 * size, markeredgewidth=size / 8)
        lines = map(stage.moving, (goal, curve, primal, dots))
        self._goal, self._curve, self._primal, self._points = lines

    def show(self, p: Params, fit: KernelRidgeFit, x: Array, added: Mask) -> None:
        plot, drawn = self._plot, points.marks(p._table)
        whole = plot.curve(p._table, fit)
        if added.all():
            self._curve.set_data(*whole)
            self._goal.set_data((), ())
        else:
            so_far = fit.bumps(plot.grid, np.flatnonzero(added)).sum(axis=1)
            self._curve.set_data(plot.grid, fit.intercept + so_far)
            self._goal.set_data(*whole)
        self._points.set_data(x[drawn], p._table.y[drawn])
        plot.light(p, x)

    def show_primal(self, p: Params, primal: CurveFit | None) -> None:
        grid, drawn = self._plot.grid, points.marks(p._table)
        if primal is None:
            self._primal.set_data((), ())
        elif self._plot.has_curve:
            self._primal.set_data(grid, primal.predict(grid))
        else:
            self._primal.set_data(primal.predict(p._table.X[drawn]), p._table.y[drawn])
