"""The panels. Limits come from the data as first given, so they hold still while it is edited."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D
from matplotlib.ticker import FixedLocator, FuncFormatter, MaxNLocator

from regwidgets.arrays import Array
from regwidgets.data import Table
from regwidgets.engine import Stage, glyphs
from regwidgets.engine.axes import TICK_TEXT
from regwidgets.plotting.scales import power_of_ten
from regwidgets.plotting.shapes import joined, segments
from regwidgets.text import number
from regwidgets.viewers import points
from regwidgets.viewers.bars import boxes
from regwidgets.viewers.points import share_of_width
from regwidgets.viewers.polynomial_fit.models import Errors

_CURVE_POINTS = 401
_REFIT_POINTS = 4000  # shared between all the resampled curves
_WILDEST = 1e6  # weights further than this from the usual size run off their panel


class CurvePanel:
    """The points, the fitted curve, and the curves of resampled data."""

    def __init__(self, stage: Stage, ax: Axes, given: Table) -> None:
        points.frame(ax, given, margin=0.05)
        ax.set_ylim(points.span(given.y, 0.2))
        self._ax, theme = ax, stage.theme
        # A wild polynomial is tame only at the data, so the curve must not step over a point.
        xs = np.unique(given.X)
        at_data = xs if len(xs) <= _CURVE_POINTS else xs[[0, -1]]
        self.x = np.union1d(np.linspace(*ax.get_xlim(), _CURVE_POINTS), at_data)
        self._refits = stage.moving(stage.line(ax, linewidth=1, alpha=0.4, gid="resamples"))
        self._sticks = stage.moving(stage.line(ax, color=theme.grey, linewidth=1, gid="sticks"))
        self._dots = stage.moving(marks(stage, ax, given, "points"))
        self._curve = stage.moving(stage.line(ax, linewidth=3, zorder=4, gid="curve"))

    def coarse_x(self, n_curves: int) -> Array:
        return np.linspace(*self._ax.get_xlim(), min(200, _REFIT_POINTS // n_curves))

    def show(self, xy: Array, curve: Array, color: str, fitted: Array | None) -> None:
        self._dots.set_data(*xy.T)
        self._curve.set(data=(self.x, curve), color=color)
        self._sticks.set_visible(fitted is not None)
        if fitted is not None:
            self._sticks.set_data(*segments(xy[:, 0], xy[:, 1], xy[:, 0], fitted))

    def show_resamples(self, x: Array, curves: Sequence[Array], color: str) -> None:
        self._refits.set(data=joined(np.column_stack([x, y]) for y in curves), color=color)


def marks(stage: Stage, ax: Axes, given: Table, gid: str) -> Line2D:
    crowded = given.n_rows > 300
    style: dict[str, Any] = {"markersize": 4 if crowded else 7, "alpha": 0.5 if crowded else 0.85}
    style["zorder"] = 3 if crowded else 5  # over the curve, unless they would bury it
    return stage.dots(ax, markeredgewidth=0, gid=gid, **style)


def residual_panel(
    stage: Stage, ax: Axes, given: Table, usual: float, reach: float
) -> Callable[[Array, Array], None]:
    """`usual` is the size of a good fit's residuals, and `reach` that of the worst."""
    points.x_axis(ax.xaxis, given, margin=0.05)
    ax.set(ylim=points.span([-reach, reach], 0.1), ylabel="residual")
    if reach > 12 * usual:
        signed_log_axis(ax, max(usual, 1e-3 * reach), 1.5 * reach)
    stage.line(ax, [0, 1], [0, 0], transform=ax.get_yaxis_transform(), linewidth=1)
    dots = stage.moving(marks(stage, ax, given, "residuals"))
    return dots.set_data


class ErrorPanel:
    """Training and held-out error, against the degree or λ. Set the x axis first."""

    def __init__(self, stage: Stage, ax: Axes, least: float, of_mean: float, dotted: bool) -> None:
        self._ax, theme = ax, stage.theme
        of_mean = of_mean or 1.0
        self._low, self._high = np.clip(least, 1e-5 * of_mean, of_mean) / 2, 4 * of_mean
        self._low *= (self._low / self._high) ** 0.06  # room for a name under the lowest curve
        label = "mean squared error" if ax.bbox.height > 130 else "MSE"
        ax.set(yscale="log", ylim=(self._low, self._high), ylabel=label)
        if self._high < 300 * self._low:
            decades = 10.0 ** np.arange(math.floor(math.log10(self._low)), math.log10(self._high))
            ax.yaxis.set_major_locator(FixedLocator(np.outer(decades, (1, 3)).ravel().tolist()))
            ax.yaxis.set_major_formatter(FuncFormatter(lambda value, _: number(value)))
        self.colors = theme.grey, theme.purple
        self._cursor = stage.moving(stage.line(ax, linewidth=1.5, gid="cursor", clip_on=False))
        self._cursor.set_transform(ax.get_xaxis_transform())
        marker = {"marker": "o" if dotted else "none", "markersize": 4}
        self._lines = [
            stage.moving(stage.line(ax, color=color, gid=gid, **marker))
            for color, gid in zip(self.colors, ("training", "held_out"), strict=True)
        ]
        tint: dict[str, Any] = {"color": self.colors[1], "clip_on": False}
        self._beyond = stage.moving(stage.dots(ax, marker="^", markersize=6, gid="beyond", **tint))
        self._best = stage.moving(
            stage.dots(ax, markersize=12, markerfacecolor="none", gid="best", **tint)
        )
        self._names = stage.labels(ax, halo=theme.paper)
        self._names.set_transform(ax.transAxes)
        self._inks = [theme.readable(color) for color in self.colors]
        self._dotted = dotted

    def show(self, errors: Errors) -> None:
        ax, x = self._ax, np.minimum(errors.places, self._ax.get_xlim()[1])
        curves = np.clip([errors.training, errors.held_out], self._low, 1e6 * self._high)
        for drawn, curve in zip(self._lines, curves, strict=True):
            drawn.set_data(x, curve)
        self._cursor.set_data([x[errors.current]] * 2, [0, 1])
        beyond = x[(curves[1] > self._high) & self._dotted]
        self._beyond.set_data(beyond, np.full(len(beyond), self._high))
        best = curves[1].argmin()
        self._best.set_data([x[best]], [min(curves[1, best], self._high)])

        # Each name lies clear of all of its curve that it spans: below one, and above the other.
        across = share_of_width(ax, x)
        heights = np.log(curves / self._low) / np.log(self._high / self._low)
        half, line = 34 / ax.bbox.width, 13 / ax.bbox.height
        at = np.clip(
            [0.8 if self._dotted else 0.2, across[best] + half * self._dotted], half, 1 - half
        )
        spans = [
            np.interp(np.linspace(c - half, c + half, 9), across, h)
            for c, h in zip(at, heights, strict=True)
        ]
        below, above = spans[0].min() - line, spans[1].max() + 1.2 * line
        below = np.clip(below, 0.7 * line, 1 - 2.2 * line)
        above = np.clip(above, below + 1.4 * line, 1 - 0.7 * line)
        self._names.set_labels(["training", "held out"], at, [below, above], self._inks)


def degree_axis(ax: Axes, max_degree: int) -> None:
    ax.set(xlim=(-0.4, max_degree + 0.4), xlabel="degree")
    ax.xaxis.set_major_locator(MaxNLocator(8, integer=True, steps=[1, 2, 5, 10]))


def signed_log_axis(ax: Axes, unit: float, reach: float) -> None:
    """A y axis to ±`reach` that is linear within ±`unit` and logarithmic beyond."""
    ax.set_yscale("asinh", linear_width=unit)
    ax.set_ylim(-reach, reach)
    ticks = [10.0 ** math.floor(math.log10(reach))]
    if ticks[0] > 3000 * unit:
        ticks.append(10.0 ** round(math.log10(ticks[0] * unit / 2) / 2))
    ax.yaxis.set_major_locator(FixedLocator([0, *ticks, *(-tick for tick in ticks)]))
    ax.yaxis.set_major_formatter(FuncFormatter(power_of_ten))


class WeightsPanel:
    """A bar for each feature, on a scale that is logarithmic in both directions.

    `usual` is the size of a sensible weight, where the features are standardised, and else 0.
    """

    def __init__(
        self, stage: Stage, ax: Axes, names: Sequence[str], extents: Sequence[Array], usual: float
    ) -> None:
        sizes = np.abs(np.concatenate(extents))
        sizes = sizes[(sizes > 1e-60) & (sizes < 1e60)]
        self._reach = 3 * sizes.max() if len(sizes) else 1.0
        if usual:
            self._reach = np.clip(self._reach, usual, _WILDEST * usual)
        unit = usual / 30 or max(sizes.min(initial=self._reach) / 12, 1e-20 * self._reach)
        signed_log_axis(ax, unit, self._reach)
        title = "Standardised weights" if usual and ax.bbox.width > 240 else "Weights"
        ax.set(xlim=(0.4, len(names) + 0.6), title=f"{title}, log scale")

        pitch = (ax.bbox.width - 10) / len(names)
        short = [glyphs.shorten(name, max(pitch - 6, 60), TICK_TEXT) for name in names]
        stride = math.ceil((max(glyphs.width(n, TICK_TEXT) for n in short[-30:]) + 8) / pitch)
        ax.set_xticks(range(1, len(names) + 1, stride), short[::stride])
        across = {"transform": ax.get_yaxis_transform(), "color": stage.theme.grey, "linewidth": 1}
        stage.line(ax, [0, 1], [0, 0], **across)
        self._bars = stage.moving(PolyCollection([], linewidths=0, gid="bars"))
        ax.add_collection(self._bars, autolim=False)
        hollow: dict[str, Any] = {
            "markerfacecolor": stage.theme.paper,
            "markersize": min(6, pitch),
            "markeredgewidth": 1.2,
        }
        self._zeros = stage.moving(stage.dots(ax, gid="zeros", **hollow))

    def show(self, weights: Array, color: str) -> None:
        x = np.arange(1.0, len(weights) + 1)
        self._bars.set_verts(boxes(x, weights.clip(-self._reach, self._reach), 0.36))
        self._bars.set_facecolor(color)
        self._zeros.set(data=(x[weights == 0], weights[weights == 0]), markeredgecolor=color)
