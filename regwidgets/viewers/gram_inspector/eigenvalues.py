"""The spectrum of K, and of K + NλI."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator

from regwidgets.arrays import Array
from regwidgets.engine import Stage, glyphs
from regwidgets.kernels import Spectrum
from regwidgets.plotting.palette import color_of
from regwidgets.viewers.gram_inspector import style

_BOTTOM, _ZERO, _TOP = 1e-19, 1e-18, 1e3  # eigenvalues that are only rounding are drawn at _ZERO
_MOST_DOTS = 100


def heights(values: Array, spectrum: Spectrum) -> Array:
    """As shares of the largest eigenvalue, so that the axis holds still as the kernel changes."""
    largest = np.abs(spectrum.eigenvalues).max() or 1.0
    return np.asarray(np.clip(np.abs(values) / largest, _ZERO, _TOP))


class EigenvaluePanel:
    def __init__(self, stage: Stage, ax: Axes, n: int) -> None:
        theme, self.ax, self.n = stage.theme, ax, n
        ax.set(yscale="log", ylim=(_BOTTOM, _TOP), yticks=(1e-16, 1e-8, 1))
        ax.set_ylabel("μ ÷ largest")
        stage.pad(ax, top=22)
        self.title = stage.labels(ax, offset=(0, 13))
        self.title.set(transform=ax.transAxes, gid="rank")
        self.ranks = np.arange(1, n + 1)
        if n > _MOST_DOTS:
            ax.set(xscale="log", xlim=(0.85, 1.15 * n))
            self.ranks = np.unique(np.geomspace(1, n, _MOST_DOTS).round().astype(int))
        else:
            ax.set_xlim(0.5 - 0.01 * n, 0.5 + 1.01 * n)
            ax.xaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10], integer=True))
        self.floor = Rectangle((0, _BOTTOM), 1, 0, transform=ax.get_yaxis_transform())
        self.floor.set(facecolor=theme.faint, alpha=0.6, linewidth=0, gid="rounding")
        ax.add_artist(stage.moving(self.floor))
        ridge, size = color_of("ridge", theme), 5 if n <= 40 else 3
        self.level = stage.moving(stage.line(ax, color=ridge, linewidth=1, linestyle=(0, (4, 3))))
        self.lifted = stage.moving(stage.line(ax, color=ridge, gid="lifted"))
        self.kinds = [
            stage.moving(stage.dots(ax, markersize=size, **looks))
            for looks in (
                {"gid": "positive", "color": theme.ink},
                {"gid": "zero", "markerfacecolor": "none", "markeredgewidth": 1},
                {"gid": "negative", "color": style.negative_color(theme), "marker": "v"},
            )
        ]
        self.kinds[2].set_markersize(size + 2)
        self.left = stage.labels(ax, theme.muted, ha="left", offset=(6, 0), size=13)
        self.right = stage.labels(ax, ridge, ha="right", offset=(-4, 0), size=13, halo=theme.paper)
        for labels in (self.left, self.right):
            labels.set_transform(ax.get_yaxis_transform())

    def show(self, spectrum: Spectrum, lam: float) -> None:
        rank = f"rank {spectrum.rank:,} of {self.n:,}"
        title = f"eigenvalues μ: {rank}"
        fits = glyphs.width(title) < self.ax.bbox.width + 16
        self.title.set_labels([title if fits else f"μ: {rank}"], 0.5, 1)
        # By size, so that the negative ones stand among the rest.
        ordered = spectrum.eigenvalues[np.argsort(-np.abs(spectrum.eigenvalues), kind="stable")]
        values = ordered[self.ranks - 1]
        values = np.where(np.abs(values) > spectrum.tolerance, values, 0)
        for dots, chosen in zip(self.kinds, (values > 0, values == 0, values < 0), strict=True):
            dots.set_data(self.ranks[chosen], heights(values[chosen], spectrum))
        shift = self.n * lam
        rounding, level = heights(np.array((spectrum.tolerance, shift)), spectrum)
        self.floor.set_height(rounding)
        lifted = heights(values + shift, spectrum)
        self.lifted.set_data(self.ranks, lifted)
        self.level.set_data(self.ax.get_xlim(), (level, level))
        self.lifted.set_visible(lam > 0)
        self.level.set_visible(lam > 0)

        line = (_TOP / _BOTTOM) ** (14 / self.ax.bbox.height)  # a line of text, as a factor
        self.left.set_labels(["rounding"], 0, rounding * line**0.6)
        across = self.ax.transData.transform(np.column_stack([self.ranks, lifted]))[:, 0]
        under_name = lifted[across > self.ax.bbox.x1 - 62]
        place = min(under_name.max(initial=level) * line**0.8, _TOP)
        self.right.set_labels(["μ + Nλ"] * (lam > 0), 1, place)
