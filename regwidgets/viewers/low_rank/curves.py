"""The two panels that have the rank along the bottom: the spectrum, and the errors."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray

from regwidgets.engine import Stage, Theme, glyphs
from regwidgets.viewers.low_rank import ranks
from regwidgets.viewers.low_rank.study import Study, percent, value_range

Measure = Callable[[Study, int], tuple[float, float]]
_FLAG_TEXT = 13


def channel_colors(theme: Theme, channels: int) -> tuple[str, ...]:
    return (theme.blue,) if channels == 1 else (theme.vermilion, theme.green, theme.blue)


class _RankPanel:
    """`show_study` may change the backdrop; `show_rank` changes only what moves."""

    CUT_AFTER = 0.0  # how far beyond rank k its cursor stands

    def __init__(self, stage: Stage, ax: Axes, clean: Study, xlabel: str) -> None:
        self.ax, self.theme, self.full = ax, stage.theme, clean.s.shape[1]
        ranks.set_axis(ax, self.full, xlabel)
        stops = ranks.stops(self.full)
        places = self.place(np.add(stops, self.CUT_AFTER))
        stage.scrub(ax, "rank", stops, "Drag the cut.", at=lambda p: places)

        upright = ax.get_xaxis_transform()
        dotted: dict[str, Any] = {"linestyle": ":", "linewidth": 1.5, "transform": upright}
        self.even = stage.line(ax, color=self.theme.grey, gid="break-even", **dotted)
        self.best = stage.line(ax, color=self.theme.purple, gid="best", **dotted)
        self.flags = stage.labels(ax, size=_FLAG_TEXT, halo=self.theme.paper)
        self.flags.set(transform=ax.transAxes, gid="flags")
        self.cut = stage.moving(stage.line(ax, linewidth=2, transform=upright, gid="cut"))
        self.cut.set(marker="^", markersize=11, markevery=[0], clip_on=False)

    def place(self, rank: ArrayLike) -> NDArray[np.float64]:
        return ranks.place(rank, self.full)

    def _down(self, pixels: float) -> float:
        """So far below the top, as a share of the panel's height."""
        return float(1 - pixels / self.ax.bbox.height)

    def show_study(self, study: Study) -> None:
        flags = [(self.even, f"break-even {study.break_even}", study.break_even, self._down(6))]
        if study.noise:
            flags.append((self.best, f"best {study.best_rank}", study.best_rank, self._down(22)))
        self.best.set_visible(bool(study.noise))
        centres, (left, right) = [], self.ax.get_xlim()
        for line, text, rank, height in flags:
            x = float(self.place(rank + self.CUT_AFTER))
            line.set_data([x, x], [0, height - 9 / self.ax.bbox.height])
            half = glyphs.width(text, _FLAG_TEXT) / 2 / self.ax.bbox.width
            centres.append(np.clip((x - left) / (right - left), half + 0.02, 1.02 - half))
        colors = [self.theme.muted, self.theme.readable(self.theme.purple)][: len(flags)]
        self.flags.set_labels([f[1] for f in flags], centres, [f[3] for f in flags], colors)

    def show_rank(self, study: Study, rank: int) -> None:
        self.cut.set_data(self.place([rank + self.CUT_AFTER] * 2), [0, self._down(34)])


class Spectrum(_RankPanel):
    """The singular values: in colour up to the cut, and grey beyond it."""

    CUT_AFTER = 0.5

    def __init__(self, stage: Stage, ax: Axes, clean: Study, loudest: float) -> None:
        super().__init__(stage, ax, clean, "index i")
        ax.set_title("singular values σᵢ")
        few = self.full <= ranks.FEW
        # Noise of deviation 1 has a largest singular value near √m + √n.
        per_noise = value_range(clean.matrix) * np.sqrt(clean.matrix.shape).sum()
        top = float(np.hypot(clean.s.max(), loudest * per_noise))
        if few:
            ax.set_ylim(-0.04 * top, 1.25 * top)
        else:
            # The last few often plunge, which would flatten all the others.
            smallest = clean.s[:, : max(1, min(clean.rank, round(0.95 * self.full)))].max(0)[-1]
            bottom = min(smallest or top, 0.002 * per_noise) / 2
            ax.set(yscale="log", ylim=(bottom, top * (top / bottom) ** 0.17))
        style: dict[str, Any] = {"marker": "o", "markersize": 8, "linewidth": 1.5} if few else {}
        colors = channel_colors(self.theme, len(clean.s))
        self.whole = [
            stage.line(ax, color=self.theme.grey, gid="spectrum", **style) for _ in colors
        ]
        self.kept = [stage.moving(stage.line(ax, color=c, gid="kept", **style)) for c in colors]
        for line in self.kept if not few else ():
            line.set(linewidth=3.5, marker="o", markersize=6, markevery=[-1])
        self.x = self.place(np.arange(1, self.full + 1))

    def _heights(self, study: Study) -> NDArray[np.float64]:
        return study.s.clip(self.ax.get_ylim()[0])  # a zero lies on a log axis's floor

    def show_study(self, study: Study) -> None:
        super().show_study(study)
        for line, heights in zip(self.whole, self._heights(study), strict=True):
            line.set_data(self.x, heights)

    def show_rank(self, study: Study, rank: int) -> None:
        super().show_rank(study, rank)
        for line, heights in zip(self.kept, self._heights(study), strict=True):
            line.set_data(self.x[:rank], heights[:rank])
            line.set_visible(rank > 0)


class Errors(_RankPanel):
    """Eckart and Young's errors as curves, with the measured ones as rings that ride on them."""

    def __init__(self, stage: Stage, ax: Axes, clean: Study, measure: Measure) -> None:
        super().__init__(stage, ax, clean, "rank k")
        theme, self.measure = self.theme, measure
        ax.set(title="error in % of ‖A‖", ylim=(-4, 125), yticks=[0, 25, 50, 75, 100])
        self.x = self.place(np.arange(self.full + 1))
        self.frobenius = stage.line(ax, color=theme.blue, gid="frobenius")
        self.spectral = stage.line(ax, color=theme.orange, gid="spectral", linestyle="--")
        self.against_clean = stage.line(ax, color=theme.purple, gid="clean")
        rings = stage.dots(ax, color=theme.ink, markerfacecolor="none", markersize=11)
        self.rings = stage.moving(rings)
        rings.set(gid="measured", markeredgewidth=2, clip_on=False)

    def show_study(self, study: Study) -> None:
        super().show_study(study)
        self.frobenius.set_data(self.x, study.share(study.frobenius_errors))
        self.spectral.set_data(self.x, percent(study.spectral_errors, study.s.max()))
        shares = study.clean_shares
        self.against_clean.set_data(self.x, np.where(shares < 125, shares, np.nan))
        self.against_clean.set_visible(bool(study.noise))

    def show_rank(self, study: Study, rank: int) -> None:
        super().show_rank(study, rank)
        frobenius, spectral = self.measure(study, rank)
        heights = [study.share(frobenius), percent(spectral, study.s.max())]
        self.rings.set_data(self.place([rank] * 2), heights)
