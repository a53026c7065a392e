"""The terms of the sum: each point's bump αᵢκ(xᵢ, ·), and its coefficient αᵢ."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Polygon

from regwidgets.arrays import Array, Mask
from regwidgets.engine import Params, Stage, Theme, glyphs
from regwidgets.engine.axes import TICK_TEXT
from regwidgets.plotting.shapes import segments
from regwidgets.solvers import KernelRidgeFit
from regwidgets.text import number
from regwidgets.viewers import points
from regwidgets.viewers.kernel_fits import DualPlot, FitPlot
from regwidgets.viewers.kernel_fits.plots import mark_size

MOST_BUMPS = 50


def sign_colors(theme: Theme) -> dict[str, str]:
    return {"up": theme.sky, "down": theme.orange}


class Scale:
    """A y axis from −1 to 1 that names what 1 stands for.

    Along the λ slider α spans many powers of ten, which no fixed limits could show.
    """

    def __init__(self, stage: Stage, ax: Axes, zero: str) -> None:
        ax.set_ylim(-1.25, 1.25)
        ax.set_yticks((-1, 0, 1), ("", zero, ""))
        widths = [glyphs.width(text, TICK_TEXT) for text in ("−8.8e−88", zero)]
        stage.pad(ax, left=max(0, widths[0] - widths[1]))
        self._ends = stage.labels(ax, stage.theme.muted, ha="right", offset=(-8, 0), size=TICK_TEXT)
        self._ends.set(transform=ax.get_yaxis_transform(), gid="scale")

    def fit(self, values: Array) -> float:
        """Name the largest of `values` on the axis, and return it."""
        largest = float(np.abs(values).max(initial=0)) or 1.0
        self._ends.set_labels([number(-largest, 2), number(largest, 2)], 0, (-1, 1))
        return largest


class Bumps:
    """Under the fit they stand on its intercept. In a panel of their own they fill it."""

    def __init__(self, stage: Stage, ax: Axes, plot: FitPlot) -> None:
        self._ax, self._plot, self._colors = ax, plot, sign_colors(stage.theme)
        self._scale = None
        if ax is not plot.ax:
            plot.frame_x(ax)
            self._scale = Scale(stage, ax, "bumps")
            if not plot.has_curve:
                words = stage.text(ax, 0.5, 0.5, "Bumps are drawn for one feature only.")
                words.set(transform=ax.transAxes, ha="center", va="center")
        thin = {"linewidth": 1.5 if plot.given.n_rows < 30 else 1, "zorder": 1.5}
        self._lines = [
            stage.moving(stage.line(ax, color=color, gid=f"bumps_{way}", **thin))
            for way, color in self._colors.items()
        ]
        self._base = stage.moving(stage.line(ax, color=stage.theme.grey, linewidth=1, gid="base"))
        self._lit = stage.moving(Polygon([(0, 0)], linewidth=0, alpha=0.3, gid="lit_bump"))
        ax.add_artist(self._lit)

    def show(self, p: Params, fit: KernelRidgeFit, added: Mask) -> None:
        grid, shown = self._plot.grid, self._plot.has_curve and p.show_bumps
        rows = points.marks(p._table, MOST_BUMPS)
        lit = [p.lit] if self._plot.has_curve and p.lit is not None else []
        rows = np.array([*(rows[added[rows]] if shown else ()), *lit], int)
        heights = fit.bumps(grid, rows) if len(rows) else np.empty((len(grid), 0))
        base = 0.0 if self._scale else fit.intercept
        if self._scale:
            heights = heights / self._scale.fit(heights)
        # Tails that lie on the baseline would only make the frame heavier.
        least = float(np.ptp(self._ax.get_ylim())) / 1000
        rising = fit.dual_coef[rows] >= 0
        for line, kept in zip(self._lines, (rising, ~rising), strict=True):
            x, y = _without_tails(grid, heights[:, kept], least)
            line.set_data(x, base + y)
        self._base.set_data(*((grid[[0, -1]], (base, base)) if shown else ((), ())))
        self._lit.set_visible(bool(lit))
        if lit:
            outline = np.pad(grid, 1, "edge"), base + np.pad(heights[:, -1], 1)
            self._lit.set_xy(np.column_stack(outline))
            self._lit.set_facecolor(self._colors["up" if rising[-1] else "down"])


def _without_tails(grid: Array, heights: Array, least: float) -> tuple[Array, Array]:
    """The columns of `heights` as one line, which breaks wherever they stay under `least`."""
    raised = np.pad(np.abs(heights.T) > least, ((0, 0), (1, 1)))
    kept = raised[:, :-2] | raised[:, 1:-1] | raised[:, 2:]
    y = np.full((len(kept), len(grid) + 1), np.nan)
    y[:, :-1][kept] = heights.T[kept]
    gaps = np.isnan(y.ravel())
    needed = ~(gaps & np.roll(gaps, 1))
    return np.tile(np.append(grid, np.nan), len(y))[needed], y.ravel()[needed]


class Coefficients:
    def __init__(self, stage: Stage, ax: Axes, above: FitPlot) -> None:
        size = 0.75 * mark_size(above.given)
        self._plot, self._scale = DualPlot(stage, ax, above, ""), Scale(stage, ax, "α = 0")
        self._lines = []
        for way, color in sign_colors(stage.theme).items():
            stems = stage.line(ax, color=color, linewidth=size / 3.5, gid=f"stems_{way}")
            heads = stage.dots(ax, color=color, markersize=size, markeredgewidth=0, gid=way)
            self._lines.append((stage.moving(stems), stage.moving(heads)))

    def show(self, p: Params, fit: KernelRidgeFit, x: Array, added: Mask) -> None:
        shares, drawn = fit.dual_coef / self._scale.fit(fit.dual_coef), points.marks(p._table)
        drawn = drawn[added[drawn]]
        rising = shares[drawn] >= 0
        for (stems, heads), rows in zip(self._lines, (drawn[rising], drawn[~rising]), strict=True):
            stems.set_data(*segments(x[rows], 0, x[rows], shares[rows]))
            heads.set_data(x[rows], shares[rows])
        self._plot.light(p, x, shares)
