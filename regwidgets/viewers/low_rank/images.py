"""The four panels that show a matrix: the original, rank k, the remainder and one layer."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.patches import Rectangle

from regwidgets.engine import FactorImage, Heatmap, Stage
from regwidgets.engine.images import Floats
from regwidgets.plotting.scales import ceiling
from regwidgets.text import number, subscript
from regwidgets.viewers.low_rank.cells import Numbers
from regwidgets.viewers.low_rank.curves import channel_colors
from regwidgets.viewers.low_rank.study import Study
from regwidgets.viewers.titles import moving_title

SIGNED = "RdBu_r"
VECTOR_ROOM = 0.24  # beside a layer, as a share of its size
Scale = tuple[str, float, float]  # a colour map, and the values at its ends


def scale_of(clean: Study, panel: str) -> Scale:
    """Colours hold still, and zero is on every scale, since rank 0 is all zeros."""
    values, ends = clean.matrix.values, clean.matrix.black_and_white
    largest = ceiling(values)
    if panel == "layer":
        return SIGNED, -1.0, 1.0
    if panel == "remainder":
        rest = np.diff(ends) / 4 if ends else values - clean.approx(1)
        reach = ceiling(rest) if np.abs(rest).max() > 1e-3 * largest else largest
        return SIGNED, -reach, reach
    if ends:
        return "gray", *ends
    if values.min() < 0:
        return SIGNED, -largest, largest
    # A large matrix may well be a photograph, which only grey shows as one.
    return "gray" if min(values.shape) > 32 else "Blues", 0.0, largest


def bar_ticks(scale: Scale, panel: str) -> dict[float, str]:
    _, low, high = scale
    if panel == "layer":
        return {low: "−", 0: "0", high: "+"}
    return {at: number(at) for at in (low, 0.0, high)}


class MatrixPanel:
    """`show_study` may change the backdrop; `show_rank` changes only what moves."""

    def __init__(self, stage: Stage, ax: Axes, clean: Study, bar: bool) -> None:
        self.ax, self.stage, self.clean = ax, stage, clean
        name, (rows, columns) = str(ax.get_label()), clean.matrix.shape
        scale = scale_of(clean, name)
        self.image = self._image((rows, columns), scale)
        self.image.set_gid(name)
        edge = Rectangle((-0.5, -0.5), columns, rows, fill=False, linewidth=1, linestyle="-")
        edge.set(edgecolor=stage.theme.grey, clip_on=False)
        stage.moving(ax.add_artist(edge))
        ax.set(xticks=[], yticks=[], frame_on=False)
        ax.tick_params(length=0)
        self.title = moving_title(stage, ax)
        if bar:
            ticks = bar_ticks(scale, name)
            colors = ScalarMappable(Normalize(*scale[1:]), scale[0])
            stage.colorbar(ax, colors).set_ticks(list(ticks), labels=list(ticks.values()))

    def _image(self, shape: tuple[int, int], scale: Scale) -> Heatmap:
        self.terms = self.stage.moving(FactorImage(self.ax, shape, *scale))
        self.terms.slider = "rank"
        return self.terms

    def add_numbers(self) -> None:
        self.numbers = Numbers(self.stage, self.image, self.clean.matrix.values)

    def show_study(self, study: Study) -> None:
        pass

    def show_rank(self, study: Study, rank: int) -> None:
        title = self._show(study, rank) + self.numbers.unit
        self.title.set_labels([title], 0.5, 1)
        self.numbers.refresh()

    def _show(self, study: Study, rank: int) -> str:
        """Set the image, and return the title."""
        raise NotImplementedError


class Original(MatrixPanel):
    def _image(self, shape: tuple[int, int], scale: Scale) -> Heatmap:
        return Heatmap(self.ax, shape, *scale)

    def show_study(self, study: Study) -> None:
        self.image.set_values(study.A)

    def _show(self, study: Study, rank: int) -> str:
        return "with noise" if study.noise else "original"


class Approximation(MatrixPanel):
    def _show(self, study: Study, rank: int) -> str:
        self.terms.set_terms(study.factors_for(rank), 0, rank)
        return f"rank {rank}"


class Remainder(MatrixPanel):
    def _show(self, study: Study, rank: int) -> str:
        self.terms.set_terms(study.factors, rank, study.s.shape[1])
        return "remainder" if len(study.s) == 1 else "remainder, 0 as grey"


class Layer(MatrixPanel):
    """σₖuₖvₖᵀ on its own scale, with uₖ down its left side and vₖ along its top."""

    def __init__(self, stage: Stage, ax: Axes, clean: Study, bar: bool) -> None:
        super().__init__(stage, ax, clean, bar)
        rows, columns = clean.matrix.shape
        self.room_x, self.room_y = VECTOR_ROOM * columns, VECTOR_ROOM * rows
        ax.set(xlim=(-0.5 - self.room_x, columns - 0.5), ylim=(rows - 0.5, -0.5 - self.room_y))
        self.zero_x, self.zero_y = -0.5 - 0.55 * self.room_x, -0.5 - 0.55 * self.room_y
        x = [self.zero_x, self.zero_x, np.nan, -0.5, columns - 0.5]
        y = [-0.5, rows - 0.5, np.nan, self.zero_y, self.zero_y]
        stage.line(ax, x, y, color=stage.theme.grey, linewidth=1)
        self.vectors = [
            [
                stage.moving(stage.line(ax, color=color, gid=gid, linewidth=1.5, markersize=5))
                for color in channel_colors(stage.theme, len(clean.s))
            ]
            for gid in ("u", "v")
        ]
        for lines, length in zip(self.vectors, (rows, columns), strict=True):
            for line in lines:
                line.set(marker="o" if length <= 20 else "none", clip_on=False)
        self.names = stage.labels(ax, size=13)

    def _show(self, study: Study, rank: int) -> str:
        first, k = max(rank - 1, 0), subscript(rank)
        left, right = study.factors.left[:, first], study.factors.right[:, first]
        peak = np.abs(left).max() * np.abs(right).max()
        typical = peak * np.sqrt(np.mean(_unit(left) ** 2) * np.mean(_unit(right) ** 2))
        there = 0 < rank <= study.rank
        # A few peaks must not fade the rest, and a layer of rounding error is shown as zero.
        reach = float(min(peak, 3 * typical)) if there else 1.0
        self.terms.set_terms(study.factors_for(rank), first if there else rank, rank)
        self.terms.set_clim(-reach, reach)
        rows, columns = self.clean.matrix.shape
        for line, u in zip(self.vectors[0], _unit(left) * there, strict=True):
            line.set_data(self.zero_x + 0.4 * self.room_x * u, _centres(len(u), rows))
        for line, v in zip(self.vectors[1], _unit(right) * there, strict=True):
            line.set_data(_centres(len(v), columns), self.zero_y - 0.4 * self.room_y * v)
        x = [self.zero_x, -0.5 - 0.4 * self.room_x]
        y = [-0.5 - 0.2 * self.room_y, self.zero_y - 0.1 * self.room_y]
        self.names.set_labels(["u", "v"] * there, x[: 2 * there], y[: 2 * there])
        if not rank:
            return "no layer yet"
        return f"σ{k} u{k} v{k}ᵀ" if there else f"layer {rank} is zero"


def _unit(vectors: Floats) -> Floats:
    return vectors / (np.abs(vectors).max() or 1.0)


def _centres(count: int, cells: int) -> Floats:
    """Where `count` values lie along a side of `cells`; fewer, if they were averaged."""
    return (np.arange(count) + 0.5) * cells / count - 0.5


KINDS = {
    "original": Original,
    "approximation": Approximation,
    "remainder": Remainder,
    "layer": Layer,
}
