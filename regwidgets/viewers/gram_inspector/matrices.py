"""The panels whose rows are the data's rows: K itself, its parts, Φ and the witness."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from regwidgets.arrays import Array
from regwidgets.data.table import default_names
from regwidgets.engine import Labels, Stage, glyphs
from regwidgets.kernels import Sum
from regwidgets.plotting.scales import ceiling
from regwidgets.plotting.shapes import joined, segments
from regwidgets.text import count
from regwidgets.viewers.gram_inspector import style, words
from regwidgets.viewers.gram_inspector.coloured import ColouredMatrix
from regwidgets.viewers.gram_inspector.inspection import Arrangement
from regwidgets.viewers.gram_inspector.plan import Plan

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
        self.ax, self.n = ax, n
        self.matrix = ColouredMatrix(stage, ax, (n, n), plan.colormap(theme), plan.low, "gram")
        self.matrix.place((-0.5, n - 0.5, n - 0.5, -0.5), bar=(0.025, 0.04))
        _bare(ax)
        ax.set_aspect("equal")
        left = glyphs.width(str(n), weight="bold")
        stage.pad(ax, left=left, bottom=14, right=plan.number_room + 12)
        self.row = _outline(stage, ax, style.row_color(theme), "row")
        self.column = _outline(stage, ax, style.column_color(theme), "column")
        self.cell = _outline(stage, ax, theme.ink, "cell", 2.5)
        self.i = stage.labels(ax, style.row_color(theme), ha="right", offset=(-6, 0), weight="bold")
        self.j = stage.labels(ax, style.column_color(theme), offset=(0, -13), weight="bold")
        self.numbers = stage.labels(ax, size=13)
        self.numbers.set_gid("numbers")

    def show(self, shown: Arrangement, cell: Cell) -> None:
        n, top = self.n, shown.found.top
        self.matrix.show(shown.K, top)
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
            light = self.matrix.image.to_rgba(values)[:, :3] @ (0.3, 0.6, 0.1) > 0.5
            inks = np.where(light, "black", "white").tolist()
            fits = max(glyphs.width(text, 13) for text in ("0", *texts)) < pixels - 2
            self.numbers.set_labels(texts, x, y, inks)
            self.numbers.set_visible(fits)


class PartsPanel:
    """The terms of a sum on K's colour scale, or the factors of a product each on its own."""

    def __init__(self, stage: Stage, ax: Axes, n: int, plan: Plan) -> None:
        self.ax, self.n = ax, n
        steps = np.arange(plan.n_parts)
        gap = 0.1 * (plan.n_parts + 0.5)  # for a name above each
        wide = stage.stacked and plan.n_parts < 3  # a narrow page has no height to spare
        self.corners = np.column_stack([1.6 * steps * wide, gap + (1 + gap) * steps * (not wide)])
        self.matrices = [
            ColouredMatrix(stage, ax, (n, n), plan.colormap(stage.theme), plan.low, f"part {k}")
            for k in steps
        ]
        for matrix, (left, top) in zip(self.matrices, self.corners, strict=True):
            matrix.place((left, left + 1, top + 1, top), bar=(0.05, 0.07))
        right, bottom = self.corners.max(axis=0, initial=0) + 1
        _bare(ax)
        ax.set(xlim=(0, right), ylim=(bottom, 0), aspect="equal")
        stage.pad(ax, right=plan.number_room)
        self.cells = _outline(stage, ax, style.row_color(stage.theme), "part cells")
        self.names = stage.labels(ax, offset=(0, 12), size=13)
        self.message = _caption(stage, ax, 0, 13)

    def show(self, shown: Arrangement, cell: Cell) -> None:
        if not self.matrices:
            _say(self.message, self.ax, "This kernel is no", "sum or product.")
            return
        found = shown.found
        is_sum = isinstance(found.kernel, Sum)
        for matrix, (values, own) in zip(self.matrices, shown.parts, strict=True):
            matrix.show(values, max(own, found.top) if is_sum else own)
        sign, room = "+ " if is_sum else "× ", self.ax.bbox.width / self.ax.get_xlim()[1] + 20
        names = [sign * (k > 0) + words.name(part) for k, part in enumerate(found.parts)]
        names = [glyphs.shorten(name, room, 13) for name in names]
        self.names.set_labels(names, *np.add(self.corners, (0.5, 0)).T)
        side = max(1 / self.n, 0.04)
        at = (shown.places[[cell[1], cell[0]]] + 0.5) / self.n - side / 2
        self.cells.set_data(*joined(_box(x, y, side, side) for x, y in self.corners + at))


class FeaturesPanel:
    """Φ, whose two marked rows multiply to the marked cell of K."""

    def __init__(self, stage: Stage, ax: Axes, n: int, plan: Plan) -> None:
        theme, self.ax = stage.theme, ax
        self.matrix = ColouredMatrix(stage, ax, (n, 1), style.colormap(theme, True), -1, "features")
        self.matrix.place((-0.5, 0.5, n - 0.5, -0.5), bar=(0.04, 0.06))
        _bare(ax)
        ax.set_title("feature map Φ")
        stage.moving(self.matrix.bar)  # it goes when Φ is too wide to draw
        stage.pad(ax, bottom=14, right=plan.number_room)
        self.rows = [
            _outline(stage, ax, style.column_color(theme), "features j"),
            _outline(stage, ax, style.row_color(theme), "features i"),
        ]
        self.message = _caption(stage, ax, 0, 13)
        self.message.set_gid("message")
        self.names = _caption(stage, ax, -13, _SMALL)
        self.names.set_gid("feature names")

    def show(self, shown: Arrangement, cell: Cell) -> None:
        found, features = shown.found, shown.features
        matrix = self.matrix
        for artist in (matrix.image, matrix.bar, matrix.numbers, self.names, *self.rows):
            artist.set_visible(features is not None)
        self.message.set_visible(features is None)
        if features is None:
            if found.n_features is None:
                _say(self.message, self.ax, "No finite feature", "map is known.")
            else:
                columns = f"{found.n_features:,}"
                _say(self.message, self.ax, columns, "columns: K never", "needs them.")
            return
        n, width = features.shape
        matrix.show(features, ceiling(features))
        side = max(1, 7 * n / self.ax.bbox.height)
        for outline, place in zip(self.rows, shown.places[[cell[1], cell[0]]], strict=True):
            outline.set_data(*_box(-0.5, place - side / 2, 1, side).T)
        names, room = [count(width, "feature")], self.ax.bbox.width / width - 2
        if width <= 12:
            for inputs in (default_names(found.table.n_columns), found.table.feature_names):
                own = found.kernel.feature_names(inputs)
                # Longest first, since measuring is slow and one misfit decides.
                if all(glyphs.width(name, _SMALL) < room for name in sorted(own, key=len)[::-1]):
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
