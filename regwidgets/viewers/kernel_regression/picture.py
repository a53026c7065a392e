"""KernelRegression's panels: the fit above its bumps, and a coefficient under each point."""

from collections.abc import Callable

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon

from regwidgets.data import Limits
from regwidgets.engine import Params, Readout, Stage, Update, glyphs
from regwidgets.solvers.checks import Array
from regwidgets.solvers.feature_maps import CurveFit
from regwidgets.solvers.kernel_fit import KernelRidgeFit
from regwidgets.text import number
from regwidgets.viewers import points
from regwidgets.viewers.kernel_fits import DualPlot, FitPlot
from regwidgets.viewers.kernel_fits.plots import mark_size
from regwidgets.viewers.kernel_regression.primal import has_primal
from regwidgets.viewers.kernel_regression.words import readout
from regwidgets.viewers.palette import color_of
from regwidgets.viewers.strokes import segments

MOST_BUMPS = 50
_FAR = 3  # ranges of y: a baseline further from the data than this would flatten them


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
    hidden = () if far and has_curve else ("bumps",)
    heights = {"dual": 0.45, "bumps": 0.6}
    panels = stage.panels(("fit", "bumps", "dual"), heights=heights, hidden=hidden, height=410)
    apart = panels["bumps"].get_visible()
    room = 0.25 * max(high - base, base - low)  # for bumps that point away from the data
    seen = [low, high] if apart or not has_curve else [low, high, base - room, base + room]
    plot = FitPlot(stage, panels["fit"], given, points.span(seen, 0.08))
    plot.add_gestures(fit_of, limits)
    if apart:
        plot.frame_x(panels["bumps"])
        height = 1.15 * max(high - base, base - low)
        panels["bumps"].set(ylim=(base - height, base + height), ylabel="bumps")
    bumps = Bumps(stage, panels["bumps" if apart else "fit"], plot)
    fit_panel, dual = FitPanel(stage, plot), DualPanel(stage, panels["dual"], plot)
    plot.label_only_lowest(panels.values())

    def update(p: Params) -> Readout:
        fit = fit_of(p)
        primal = primal_of(p) if p.show_primal and has_primal(p.kernel, p._table) else None
        x = plot.places(p._table, fit)
        added = np.ones(len(x), bool)
        if has_curve:
            added[np.argsort(x, kind="stable")[p.n_bumps :]] = False
        fit_panel.show(p, fit, primal, x, bumps.show(p, fit, added))
        dual.show(p, fit, x, added)
        return readout(p, fit, primal, far, stage.theme)

    return update


class Bumps:
    """Each αᵢκ(xᵢ, ·), standing on the intercept: those that add in one colour, the rest in another."""

    def __init__(self, stage: Stage, ax: Axes, plot: FitPlot) -> None:
        theme, self._plot = stage.theme, plot
        thin = {"linewidth": 1.4 if plot.given.n_rows < 30 else 1, "zorder": 1.5}
        self._base = stage.moving(stage.line(ax, color=theme.grey, linewidth=1, gid="base"))
        self._up = stage.moving(stage.line(ax, color=theme.sky, gid="bumps_up", **thin))
        self._down = stage.moving(stage.line(ax, color=theme.orange, gid="bumps_down", **thin))
        self._lit = Polygon([(0, 0)], linewidth=0, alpha=0.4, gid="lit_bump", zorder=1)
        ax.add_artist(stage.moving(self._lit))
        self._colors = theme.orange, theme.sky

    def show(self, p: Params, fit: KernelRidgeFit, added: Array) -> Array | None:
        """Returns the sum of the bumps that have been added, unless that is all of them."""
        grid, shown = self._plot.grid, self._plot.has_curve and p.show_bumps
        rows = points.marks(p._table, MOST_BUMPS)
        rows = rows[added[rows]] if shown else rows[:0]
        heights = fit.intercept + fit.bumps(grid)[:, rows] if shown else np.empty((len(grid), 0))
        rising = fit.dual_coef[rows] >= 0
        for line, kept in ((self._up, rising), (self._down, ~rising)):
            line.set_data(*_curves(grid, heights[:, kept], fit.intercept, line))
        self._base.set_data(*((grid[[0, -1]], [fit.intercept] * 2) if shown else ((), ())))
        self._lit.set_visible(self._plot.has_curve and p.lit is not None)
        if self._lit.get_visible():
            top = np.column_stack([grid, fit.intercept + fit.bumps(grid)[:, p.lit]])
            self._lit.set_xy([(grid[0], fit.intercept), *top, (grid[-1], fit.intercept)])
            self._lit.set_facecolor(self._colors[int(fit.dual_coef[p.lit] >= 0)])
        if added.all():
            return None
        return fit.intercept + fit.bumps(grid)[:, added].sum(axis=1)


def _curves(grid: Array, heights: Array, base: float, line: Line2D) -> tuple[Array, Array]:
    """The columns of `heights` as one line, without the tails that lie on the baseline."""
    low, high = line.axes.get_ylim()
    raised = np.abs(heights - base) > (high - low) / 1000
    x = np.broadcast_to(np.append(grid, np.nan), (heights.shape[1], len(grid) + 1))
    y = np.full(x.shape, np.nan)
    kept = raised.copy()
    kept[1:] |= raised[:-1]
    kept[:-1] |= raised[1:]
    y[:, :-1] = np.where(kept, heights, np.nan).T
    gaps = np.isnan(y.ravel())
    needed = ~(gaps & np.roll(gaps, 1))
    return x.ravel()[needed], y.ravel()[needed]


class FitPanel:
    def __init__(self, stage: Stage, plot: FitPlot) -> None:
        ax, theme, self._plot = plot.ax, stage.theme, plot
        blue, size = color_of("ridge", theme), mark_size(plot.given)
        self._goal = stage.moving(
            stage.line(ax, color=blue, linewidth=1, linestyle=":", gid="goal")
        )
        level = 2.5 if plot.given.n_rows < 200 else 3.5  # in a crowd, on top of the points
        width = 4 if plot.has_curve else 2
        self._curve = stage.moving(
            stage.line(ax, color=blue, linewidth=width, gid="fit", zorder=level)
        )
        self._primal = stage.moving(stage.line(ax, gid="primal", zorder=level + 0.1))
        if plot.has_curve:
            self._primal.set(color=theme.vermilion, linestyle=(0, (2, 2.5)), linewidth=4)
        else:
            self._primal.set(color=theme.vermilion, linestyle="none", marker="+", zorder=3.2)
            self._primal.set(markersize=size, markeredgewidth=1)
        dots = {"color": theme.muted, "markersize": size, "markeredgecolor": theme.paper}
        self._points = stage.moving(stage.dots(ax, gid="points", markeredgewidth=size / 9, **dots))

    def show(
        self,
        p: Params,
        fit: KernelRidgeFit,
        primal: CurveFit | None,
        x: Array,
        so_far: Array | None,
    ) -> None:
        plot, table, drawn = self._plot, p._table, points.marks(p._table)
        grid, curve = plot.curve(table, fit)
        self._curve.set_data(*((grid, curve) if so_far is None else (plot.grid, so_far)))
        self._goal.set_data(*(((), ()) if so_far is None else (grid, curve)))
        self._points.set_data(x[drawn], table.y[drawn])
        plot.light(p, x)
        if primal is None:
            self._primal.set_data((), ())
        elif plot.has_curve:
            self._primal.set_data(plot.grid, primal.predict(plot.grid))
        else:
            self._primal.set_data(primal.predict(table.X[drawn]), table.y[drawn])


class DualPanel:
    """α spans many powers of ten along the λ slider, so the largest sets the scale, and is named."""

    def __init__(self, stage: Stage, ax: Axes, above: FitPlot) -> None:
        theme, size = stage.theme, 0.75 * mark_size(above.given)
        self._plot = DualPlot(stage, ax, above, "")
        ax.set_yticks((-1, 0, 1), ("", "α = 0", ""))
        stage.pad(ax, left=glyphs.width("−8.8e−88", 13) - glyphs.width("α = 0", 13))
        self._ticks = stage.labels(ax, theme.muted, ha="right", offset=(-8, 0), size=13)
        self._ticks.set(transform=ax.get_yaxis_transform(), gid="scale")
        self._lines = [
            (
                stage.moving(stage.line(ax, color=color, linewidth=size / 3.5, gid=f"stems_{way}")),
                stage.moving(
                    stage.dots(
                        ax, color=color, markersize=size, markeredgewidth=0, gid=f"alpha_{way}"
                    )
                ),
            )
            for way, color in (("up", theme.sky), ("down", theme.orange))
        ]

    def show(self, p: Params, fit: KernelRidgeFit, x: Array, added: Array) -> None:
        largest = float(np.abs(fit.dual_coef).max())
        shares, drawn = fit.dual_coef / (largest or 1), points.marks(p._table)
        drawn = drawn[added[drawn]]
        rising = shares[drawn] >= 0
        for (stems, heads), rows in zip(self._lines, (drawn[rising], drawn[~rising]), strict=True):
            stems.set_data(*segments(x[rows], 0, x[rows], shares[rows]))
            heads.set_data(x[rows], shares[rows])
        self._ticks.set_labels([number(-largest or -1, 2), number(largest or 1, 2)], 0, (-1, 1))
        self._plot.light(p, x, shares)
