"""The panels whose rows are the data's rows: K itself, its parts, Φ and the witness."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import Normalize
from matplotlib.lines import Line2D

from regwidgets.arrays import Array
from regwidgets.data.table import default_names
from regwidgets.engine import Heatmap, Labels, Stage, glyphs
from regwidgets.kernels import Sum
from regwidgets.text import count, number
from regwidgets.viewers.gram_inspector import style, words
from regwidgets.viewers.gram_inspector.inspection import Arrangement, ceiling
from regwidgets.viewers.gram_inspector.plan import Plan
from regwidgets.viewers.strokes import joined, segments

Cell = tuple[int, int]

_SMALL = 12.0
_NUMBER_ROOM = 40  # pixels that a cell needs for its value to be written in it


def _bare(ax: Axes) -> None:
    ax.set(xticks=[], yticks=[])
    ax.spines[:].set_visible(False)


def _box(left: float, top: float, width: float, height: float) -> Array:
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1), (0, 0)])
    return np.asarray(corners * (width, height) + (left, top), float)


def _outline(stage: Stage, ax: Axes, color: str, gid: str, width: float = 2) -> Line2D:
    return stage.moving(stage.line(ax, color=color, gid=gid, linewidth=width, clip_on=False))


def _caption(stage: Stage, ax: Axes, offset: float, size: float = 14) -> Labels:
    """Changing text that is placed in shares of the panel."""
    labels = stage.labels(ax, offset=(0, offset), size=size)
    labels.set_transform(ax.transAxes)
    return labels


def _say(labels: Labels, ax: Axes, *lines: str) -> None:
    """A few lines in the middle of a panel that has nothing to draw."""
    heights = 0.5 + ((len(lines) - 1) / 2 - np.arange(len(lines))) * 18 / ax.bbox.height
    labels.set_labels(lines, 0.5, heights)


class GramPanel:
    def __init__(self, stage: Stage, ax: Axes, n: int, plan: Plan) -> None:
        theme = stage.theme
        self.ax, self.n, self.low = ax, n, plan.low
        cmap = plan.colormap(theme)
        self.image = stage.moving(Heatmap(ax, (n, n), cmap, self.low, 1))
        self.image.set_gid("gram")
        _bare(ax)
        ax.set_aspect("equal")
        # The bar stands still, and its numbers change with the matrix.
        self.marks = np.linspace(self.low, 1, 3)
        bar = stage.colorbar(ax, ScalarMappable(Normalize(self.low, 1), cmap))
        bar.set_ticks(self.marks.tolist(), labels=[""] * 3)
        stage.pad(ax, left=glyphs.width(str(n), weight="bold"), bottom=14, right=plan.number_room)
        self.scale = stage.labels(ax, theme.muted, ha="left", offset=(28, 0), size=13)
        self.scale.set(transform=ax.transAxes, gid="scale")
        self.row = _outline(stage, ax, style.row_color(theme), "row")
        self.column = _outline(stage, ax, style.column_color(theme), "column")
        self.cell = _outline(stage, ax, theme.ink, "cell", 2.5)
        self.i = stage.labels(ax, style.row_color(theme), ha="right", offset=(-6, 0), weight="bold")
        self.j = stage.labels(ax, style.column_color(theme), offset=(0, -13), weight="bold")
        self.numbers = stage.labels(ax, size=13)
        self.numbers.set_gid("numbers")

    def show(self, shown: Arrangement, cell: Cell) -> None:
        n, top = self.n, shown.found.top
        self.image.set_values(shown.K)
        self.image.set_clim(self.low * top, top)
        self.scale.set_labels([number(mark * top) for mark in self.marks], 1, (0, 0.5, 1))
        down, across = shown.places[list(cell)]
        pixels = self.ax.bbox.width / n
        side = max(1, 7 / pixels)  # wide enough to see into, however many rows there are
        self.row.set_data(*_box(-0.5, down - side / 2, n, side).T)
        self.column.set_data(*_box(across - side / 2, -0.5, side, n).T)
        self.cell.set_data(*_box(across - side / 2, down - side / 2, side, side).T)
        self.i.set_labels([str(cell[0])], -0.5, down)
        self.j.set_labels([str(cell[1])], across, n - 0.5)
        if pixels >= _NUMBER_ROOM:
            values, (y, x) = shown.K.ravel(), np.indices((n, n)).reshape(2, -1)
            texts = [words.in_cell(value, top) for value in values]
            light = self.image.to_rgba(values)[:, :3] @ (0.3, 0.6, 0.1) > 0.5
            inks = np.where(light, "black", "white").tolist()
            fits = max(glyphs.width(text, 13) for text in ("0", *texts)) < pixels - 2
            self.numbers.set_labels(texts, x, y, inks)
            self.numbers.set_visible(fits)


class PartsPanel:
    """The terms of a sum on K's colour scale, or the factors of a product each on its own."""

    def __init__(self, stage: Stage, ax: Axes, n: int, plan: Plan) -> None:
        n_parts = plan.n_parts
        self.ax, self.n, self.low = ax, n, plan.low
        cmap = plan.colormap(stage.theme)
        self.images = [stage.moving(Heatmap(ax, (n, n), cmap, 0, 1)) for _ in range(n_parts)]
        gap = 0.1 * (n_parts + 0.5)  # for a name above each
        steps = np.arange(n_parts)
        wide = stage.stacked  # a narrow page has no height to spare
        self.corners = np.column_stack([1.15 * steps * wide, gap + (1 + gap) * steps * (not wide)])
        for k, (image, (left, top)) in enumerate(zip(self.images, self.corners, strict=True)):
            image.set(extent=(left, left + 1, top + 1, top), gid=f"part {k}")
        right, bottom = self.corners.max(axis=0, initial=0) + 1
        _bare(ax)
        ax.set(xlim=(0, right), ylim=(bottom, 0), aspect="equal")
        self.cells = _outline(stage, ax, style.row_color(stage.theme), "part cells")
        self.names = stage.labels(ax, offset=(0, 11), size=13)
        self.message = _caption(stage, ax, 0, 13)

    def show(self, shown: Arrangement, cell: Cell) -> None:
        found, names = shown.found, []
        if not self.images:
            _say(self.message, self.ax, "This kernel is no", "sum or product.")
            return
        is_sum = isinstance(found.kernel, Sum)
        for k, (image, (matrix, own)) in enumerate(zip(self.images, shown.parts, strict=True)):
            top = max(own, found.top) if is_sum else own
            image.set_values(matrix)
            image.set_clim(self.low * top, top)
            sign = ("+ " if is_sum else "× ") * (k > 0)
            scale = f" (to {number(top)})" * (top != found.top)
            names.append(f"{sign}{words.name(found.parts[k])}{scale}")
        room = self.ax.bbox.width / self.ax.get_xlim()[1] + 30
        names = [glyphs.shorten(name, room, 13) for name in names]
        self.names.set_labels(names, *np.add(self.corners, (0.5, 0)).T)
        side = max(1 / self.n, 0.04)
        at = (shown.places[[cell[1], cell[0]]] + 0.5) / self.n - side / 2
        self.cells.set_data(*joined(_box(x, y, side, side) for x, y in self.corners + at))


class FeaturesPanel:
    """Φ, whose two marked rows multiply to the marked cell of K."""

    def __init__(self, stage: Stage, ax: Axes, n: int, plan: Plan) -> None:
        theme, self.ax = stage.theme, ax
        self.image = stage.moving(Heatmap(ax, (n, 1), style.colormap(theme, True), -1, 1))
        self.image.set_gid("features")
        _bare(ax)
        stage.pad(ax, top=18, bottom=14)
        self.rows = [
            _outline(stage, ax, style.column_color(theme), "features j"),
            _outline(stage, ax, style.row_color(theme), "features i"),
        ]
        self.title, self.message = _caption(stage, ax, 14), _caption(stage, ax, 0, 13)
        self.message.set_gid("message")
        self.names = _caption(stage, ax, -13, _SMALL)
        self.names.set_gid("feature names")

    def show(self, shown: Arrangement, cell: Cell) -> None:
        found, features = shown.found, shown.features
        for artist in (self.image, self.names, *self.rows):
            artist.set_visible(features is not None)
        self.message.set_visible(features is None)
        if features is None:
            self.title.set_labels(["Φ"], 0.5, 1)
            if found.n_features is None:
                _say(self.message, self.ax, "No finite feature", "map is known.")
            else:
                _say(
                    self.message,
                    self.ax,
                    f"{found.n_features:,}",
                    "columns: K never",
                    "needs them.",
                )
            return
        n, width = features.shape
        top = ceiling(features)
        self.image.set_values(features)
        self.image.set_clim(-top, top)
        self.title.set_labels([f"Φ (to ±{number(top)})"], 0.5, 1)
        side = max(1, 7 * n / self.ax.bbox.height)
        for outline, place in zip(self.rows, shown.places[[cell[1], cell[0]]], strict=True):
            outline.set_data(*_box(-0.5, place - side / 2, 1, side).T)
        names = [count(width, "feature")]
        if width <= 12:
            for columns in (default_names(found.table.n_columns), found.table.feature_names):
                own = found.kernel.feature_names(columns)
                if max(glyphs.width(name, _SMALL) for name in own) < self.ax.bbox.width / width - 2:
                    names = own
        self.names.set_labels(names, (np.arange(len(names)) + 0.5) / len(names), 0)


class WitnessPanel:
    """A vector v with vᵀKv < 0, an entry beside each row of K."""

    def __init__(self, stage: Stage, ax: Axes, n: int, plan: Plan) -> None:
        self.ax, self.n = ax, n
        _bare(ax)
        ax.set(xlim=(-1.1, 1.1), ylim=(n - 0.5, -0.5), title="witness v")
        stage.pad(ax, bottom=14)
        color = style.negative_color(stage.theme)
        self.zero = stage.moving(stage.line(ax, (0, 0), (-0.5, n - 0.5), linewidth=1))
        self.bars = stage.moving(stage.line(ax, color=color, solid_capstyle="butt", gid="witness"))
        self.message = _caption(stage, ax, 0, 13)

    def show(self, shown: Arrangement, cell: Cell) -> None:
        witness = shown.found.verdict.witness
        self.message.set_visible(witness is None)
        self.zero.set_visible(witness is not None)
        self.bars.set_visible(witness is not None)
        if witness is None:
            _say(self.message, self.ax, "none:", "vᵀKv ≥ 0", "for all v")
            return
        places = np.arange(self.n)
        self.bars.set_data(
            *segments(0, places, witness[shown.rows] / np.abs(witness).max(), places)
        )
        self.bars.set_linewidth(float(np.clip(0.7 * self.ax.bbox.height / self.n, 1, 24)))


Panel = GramPanel | PartsPanel | FeaturesPanel | WitnessPanel
PANELS: dict[str, type[Panel]] = {
    "gram": GramPanel,
    "parts": PartsPanel,
    "features": FeaturesPanel,
    "witness": WitnessPanel,
}


def align(stage: Stage, axes: dict[str, Axes]) -> None:
    """Make Φ and the witness as tall as K, so that a row runs straight across."""
    beside = [axes[name] for name in ("features", "witness") if axes[name].get_visible()]
    if beside and axes["gram"].get_visible() and not stage.stacked:
        stage.arrange()
        for ax in beside:
            ax.set_box_aspect(axes["gram"].bbox.height / ax.bbox.width)
