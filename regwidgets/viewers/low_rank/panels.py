"""LowRank's picture: up to four matrices at one size, and two plots against the rank."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from regwidgets.data.matrices import Matrix
from regwidgets.engine import FactorImage, Heatmap, Params, Readout, Stage, Theme, Update, glyphs
from regwidgets.engine.axes import TICK_TEXT
from regwidgets.engine.images import Floats
from regwidgets.plotting import matrices
from regwidgets.plotting.error_curves import FLAG_HEIGHT, Cursor, Curve, ErrorCurves, Flags
from regwidgets.plotting.labels import MovingTitle
from regwidgets.plotting.scales import ceiling, shares
from regwidgets.text import number, subscript
from regwidgets.viewers.low_rank import model
from regwidgets.viewers.low_rank.loadings_panel import LoadingsPanel
from regwidgets.viewers.low_rank.readout import readout, scaling_name

MATRICES = ("original", "approximation", "remainder", "layer")
PLOTS = ("spectrum", "errors", "loadings")

_FEW = 16  # up to this many singular values are spaced evenly, and each gets a dot
_VECTOR_ROOM = 0.24  # beside a layer, as a share of its size
# In pixels: what the stage keeps around a panel, and the limits of the figure and of its parts.
_EDGES, _TITLE, _PLOT_AXIS, _BAR = 20, 40, 38, 18
_TALLEST, _NARROW_FIGURE, _NARROWEST_PLOT, _LONGEST_NAME = 390, 700, 205, 100


def draw(stage: Stage, p: Params) -> Update:
    shown = model.shown_panels(p)
    axes, barred = _lay_out(stage, p)
    images = [MatrixPanel(stage, axes[n], p, n in barred) for n in MATRICES if n in shown]
    kinds = {"spectrum": SpectrumPanel, "errors": ErrorPanel}
    plots = [kinds[name](stage, axes[name], p) for name in kinds if name in shown]
    moving: list[MatrixPanel | RankPanel | LoadingsPanel] = [*images, *plots]
    if "loadings" in shown:
        colors = _channel_colors(stage.theme, np.atleast_3d(p._matrix.values).shape[2])
        moving.append(LoadingsPanel(stage, axes["loadings"], p, colors))
    stage.arrange()
    row_names, column_names = _names(stage, p._matrix)
    for panel in images:
        matrices.name_columns(stage, panel.ax, column_names)
        if stage.stacked or panel is images[0]:
            matrices.name_rows(stage, panel.ax, row_names)
    drawn_for = None

    def update(p: Params) -> Readout:
        nonlocal drawn_for
        # The original and the curves are backdrop, so that a step in rank need not send them.
        if drawn_for != (settings := (p.noise, p.center, p.standardize)):
            drawn_for, stage.backdrop_changed = None, True
            for plot in plots:
                plot.show_curves(model.decomposition(p))
            drawn_for = settings
        for part in moving:
            part.show(p)
        return readout(p, stage.theme)

    return update


def _lay_out(stage: Stage, p: Params) -> tuple[dict[str, Axes], list[str]]:
    """The axes, and which have a colour bar. The plots get the width that the matrices leave."""
    shown, columns, aspect = model.shown_panels(p), p._matrix.shape[1], _aspect(p._matrix)
    names, n_plots = [n for n in MATRICES if n in shown], sum(n in shown for n in PLOTS)
    row_names, column_names = _names(stage, p._matrix)
    barred, grow = _barred(stage, p), {n: 1 + _VECTOR_ROOM * (n == "layer") for n in names}
    left = dict.fromkeys(names if stage.stacked else names[:1], matrices.widest(row_names))
    if column_names:  # the first may slant out beyond the matrix's left edge
        beyond = matrices.SLANT * glyphs.width(column_names[0], TICK_TEXT) - _EDGES
        left = {n: max(room, beyond) for n, room in left.items()}
    right = {n: _bar_room(p, n) for n in barred}
    margins = {n: _EDGES + left.get(n, 0) + right.get(n, 0) for n in names}

    plot_width = max(0.3 * stage.width, _NARROWEST_PLOT) if n_plots else 0
    size = (stage.width - plot_width - sum(margins.values())) / (sum(grow.values()) or 1)
    if stage.stacked:
        size = stage.width - max(margins.values(), default=0)
    below = TICK_TEXT + 8 if column_names else 0
    if matrices.widest(column_names) + 4 > size / columns > TICK_TEXT:
        below += matrices.SLANT * matrices.widest(column_names)
    around = _TITLE + max(below, _PLOT_AXIS if n_plots else 0)
    tallest = aspect * max(grow.values(), default=1)
    size = max(20, min(size, (min(_TALLEST, stage.max_height) - around) / tallest))

    widths = {n: margins[n] + size * grow[n] for n in names}
    spare = max(stage.width - sum(widths.values()), 1)
    height = max(size * tallest + around, (110, 250, 380, 380)[n_plots], 0 if names else 290)
    axes = stage.panels(
        *MATRICES,
        PLOTS,
        widths=[*(widths.get(name, 1) for name in MATRICES), spare],
        hidden=[name for name in (*MATRICES, *PLOTS) if name not in shown],
        height=height,
    )
    for n in names:
        axes[n].set(
            box_aspect=aspect, anchor="S" if "layer" in names and not stage.stacked else "N"
        )
        stage.pad(axes[n], left=left.get(n, 0), right=right.get(n, 0), bottom=below)
    return axes, barred


def _aspect(matrix: Matrix) -> float:
    """Height over width. Pixels are square; cells are stretched to use the room."""
    rows, columns = matrix.shape
    if matrix.is_picture:
        return float(np.clip(rows / columns, 0.02, 50))
    if rows <= 20:
        return float(np.clip(0.8 * rows / columns, 0.25, 1.4))
    return float(np.clip(rows / columns, 0.5, 1.2))


def _names(stage: Stage, matrix: Matrix) -> list[list[str]]:
    """The rows' and the columns' names cut to length, unless they are too many for any panel."""
    room = _LONGEST_NAME if stage.width > _NARROW_FIGURE else 0.8 * _LONGEST_NAME
    sides = (matrix.row_labels, _TALLEST - _TITLE), (matrix.column_labels, stage.width)
    return [
        glyphs.shorten_all((" ".join(name.split()) for name in names), room, TICK_TEXT)
        if len(names) * (TICK_TEXT + 1) <= length
        else []
        for names, length in sides
    ]


def _barred(stage: Stage, p: Params) -> list[str]:
    """The panels that get a colour bar. A picture needs none, and two on one scale share one."""
    shown, (rows, columns) = model.shown_panels(p), p._matrix.shape
    if p._matrix.values.ndim == 3:
        return []
    signed = [name for name in MATRICES[2:] if name in shown]
    # A small matrix that is short of room keeps its numbers, which say more than a colour bar.
    crowded = rows <= 8 and columns <= 5 and not stage.stacked and stage.width < 240 * len(shown)
    if p._matrix.is_picture or crowded:
        return signed
    return [name for name in MATRICES[:2] if name in shown][-1:] + signed


def _bar_room(p: Params, panel: str) -> float:
    """Pixels for a colour bar and its numbers. Those of a layer shrink as the rank grows."""
    _, low, high = _colors(p, panel)
    ticks = [low, (low + high) / 2, high, low / 1000 if panel == "layer" else 0]
    return _BAR + matrices.widest([number(tick) for tick in ticks])


def _in_units(p: Params, panel: str) -> bool:
    """Whether a panel undoes the centring and scaling: a picture must stay a picture."""
    return bool(p._matrix.is_picture and panel in MATRICES[:2] and (p.center or p.standardize))


def _colors(p: Params, panel: str) -> tuple[str, float, float]:
    """A colour map and the values at its ends. Zero is on every scale, as rank 0 is all zeros."""
    matrix = p._matrix if _in_units(p, panel) else model.scaled_matrix(p)
    values, black_and_white = matrix.values, matrix.black_and_white
    largest = ceiling(values)
    if panel == "remainder":
        if black_and_white:
            rest = np.diff(black_and_white) / 4
        else:
            rest = values - model.clean_decomposition(p).approx(1)
        reach = ceiling(rest) if np.abs(rest).max() > 1e-3 * largest else largest
        return "RdBu_r", -reach, reach
    if black_and_white and panel != "layer":
        return "gray", black_and_white[0], black_and_white[1]
    if panel == "layer" or values.min() < 0:
        return "RdBu_r", -largest, largest
    # A large matrix may well be a photograph, which only grey shows as one.
    return "gray" if min(values.shape) > 32 else "Blues", 0.0, largest


def _channel_colors(theme: Theme, channels: int) -> tuple[str, ...]:
    return (theme.blue,) if channels == 1 else (theme.vermilion, theme.green, theme.blue)


class MatrixPanel:
    """The original, or a sum of layers: the first k, the rest, or the k-th alone."""

    def __init__(self, stage: Stage, ax: Axes, p: Params, bar: bool) -> None:
        self.ax, self.name, (rows, columns) = ax, str(ax.get_label()), p._matrix.shape
        cmap, low, high = _colors(p, self.name)
        if self.name == "original":
            image = Heatmap(ax, (rows, columns), cmap, low, high)
        else:
            image = self.layers = stage.moving(FactorImage(ax, (rows, columns), cmap, low, high))
            if not _in_units(p, self.name):  # there, the means are one layer more than the rank
                self.layers.slider = "rank"
        self.plot = matrices.MatrixPlot(stage, ax, image, self.name, bar)
        self.plot.set_limits(low, high)
        edge = matrices.rectangle(-0.5, -0.5, columns, rows).T
        stage.moving(stage.line(ax, *edge, color=stage.theme.grey, linewidth=1, clip_on=False))
        self.title = MovingTitle(stage, ax)
        matrix = p._matrix if _in_units(p, self.name) else model.scaled_matrix(p)
        self.largest = np.abs(matrix.values).max(axis=0)  # in each column
        self.largest[self.largest < 1e-290] = ceiling(self.largest)
        if self.name == "layer":
            self.vectors = SingularVectors(stage, ax, p._matrix)

    def show(self, p: Params) -> None:
        found, rank = model.decomposition(p), p.rank
        if self.name == "original":
            self.plot.image.set_values(found.given if _in_units(p, self.name) else found.A)
            scaled = "" if p._matrix.is_picture else scaling_name(p)
            title = "with noise" if p.noise else scaled or "original"
        elif _in_units(p, self.name):
            self.layers.set_terms(found.factors_in_units, 0, rank + 1)
            title = f"means + rank {rank}" if p.center else f"rank {rank}"
        elif self.name == "approximation":
            self.layers.set_terms(found.factors_for(rank), 0, rank)
            title = f"rank {rank}"
        elif self.name == "remainder":
            self.layers.set_terms(found.factors, rank, found.full_rank)
            title = "remainder" if found.A.ndim == 2 else "remainder, 0 as grey"
        else:
            title = self._show_layer(found, rank)
        self.title.show(title + self.plot.write_numbers(self.largest))

    def _show_layer(self, found: model.TruncatedSVD, rank: int) -> str:
        """Show σₖuₖvₖᵀ on its own scale, and return the title."""
        if not 0 < rank <= found.rank:  # a layer of rounding error is shown as zero
            self.layers.set_terms(found.factors_for(rank), rank, rank)
            self.plot.set_limits(-1, 1)
            self.vectors.show(0 * found.factors.left[:, 0], 0 * found.factors.right[:, 0])
            return f"layer {rank} is zero" if rank else "no layer yet"
        left, right = found.factors.left[:, rank - 1], found.factors.right[:, rank - 1]
        peaks = np.abs(left).max(), np.abs(right).max()
        u, v = left / (peaks[0] or 1), right / (peaks[1] or 1)
        # A few peaks must not fade the rest, so the colours end at thrice the root mean square.
        reach = ceiling(np.prod(peaks) * np.minimum(1, 3 * np.sqrt(np.mean(u**2) * np.mean(v**2))))
        self.layers.set_terms(found.factors_for(rank), rank - 1, rank)
        self.plot.set_limits(-reach, reach)
        self.vectors.show(u, v)
        return "σ{0} u{0} v{0}ᵀ".format(subscript(rank))


class SingularVectors:
    """u down the left side of a layer, and v along its top."""

    def __init__(self, stage: Stage, ax: Axes, matrix: Matrix) -> None:
        rows, columns = self.shape = matrix.shape
        room_x, room_y = _VECTOR_ROOM * columns, _VECTOR_ROOM * rows
        ax.set(xlim=(-0.5 - room_x, columns - 0.5), ylim=(rows - 0.5, -0.5 - room_y))
        x, y = self.zero = -0.5 - 0.55 * room_x, -0.5 - 0.55 * room_y
        self.reach = 0.4 * room_x, 0.4 * room_y
        stage.line(ax, [x, x], [-0.5, rows - 0.5], color=stage.theme.grey, linewidth=1)
        stage.line(ax, [-0.5, columns - 0.5], [y, y], color=stage.theme.grey, linewidth=1)
        stage.labels(ax, offset=(0, 8), size=TICK_TEXT).set_labels(["u"], x, -0.5)
        stage.labels(ax, offset=(6, 2), size=TICK_TEXT).set_labels(["v"], columns - 0.5, y)
        colors = _channel_colors(stage.theme, np.atleast_3d(matrix.values).shape[2])
        self.lines = {}
        for gid, length in (("u", rows), ("v", columns)):
            style = {"marker": "o" if length <= 20 else "none", "markersize": 5, "linewidth": 1.5}
            lines = (stage.line(ax, color=c, gid=gid, clip_on=False, **style) for c in colors)
            self.lines[gid] = [stage.moving(line) for line in lines]

    def show(self, u: Floats, v: Floats) -> None:
        """Each has a row for each channel, within ±1. A long one has been averaged to fewer."""
        down = (np.arange(u.shape[1]) + 0.5) * self.shape[0] / u.shape[1] - 0.5
        across = (np.arange(v.shape[1]) + 0.5) * self.shape[1] / v.shape[1] - 0.5
        for line, entries in zip(self.lines["u"], u, strict=True):
            line.set_data(self.zero[0] + self.reach[0] * entries, down)
        for line, entries in zip(self.lines["v"], v, strict=True):
            line.set_data(across, self.zero[1] - self.reach[1] * entries)


class RankPanel:
    """A plot against the rank, with a cut that can be dragged and flags at notable ranks."""

    CUT_AFTER = 0.0  # how far beyond rank k its cut and flags stand

    def __init__(self, stage: Stage, ax: Axes, p: Params) -> None:
        self.ax, full = ax, min(p._matrix.shape)
        matrices.spectrum_axis(ax, 0, full, evenly=full <= _FEW)
        self.ranks = np.arange(full + 1.0)
        self.stops: list[int] = []  # the gesture shares this list, which follows the noise
        stage.scrub(
            ax, "rank", self.stops, "Drag the cut.", lambda _: np.add(self.stops, self.CUT_AFTER)
        )
        self.flags = Flags(stage, ax, moves=False)
        self.best = stage.line(ax, color=stage.theme.purple, linestyle=":", linewidth=1.5)
        self.best.set(transform=ax.get_xaxis_transform(), gid="best")
        self.best_name = stage.labels(ax, stage.theme.purple, halo=stage.theme.paper)
        self.best_name.set_transform(ax.transAxes)
        handle: dict[str, Any] = {"marker": "^", "markersize": 11, "markevery": [0]}
        self.cut = Cursor(stage, ax, 2 * FLAG_HEIGHT, gid="cut", **handle)

    def show_curves(self, found: model.TruncatedSVD) -> None:
        """Set all that changes with the noise but not with the rank."""
        self.stops[:] = found.rank_stops
        self.flags.show([found.break_even + self.CUT_AFTER], [f"break-even {found.break_even}"])
        # A line lower, since side by side the two names would be pushed off their ranks.
        self.best.set_data([found.best_rank + self.CUT_AFTER] * 2, [0, self._down(2 * FLAG_HEIGHT)])
        across = min(shares(self.ax.xaxis, found.best_rank + self.CUT_AFTER)[0], 0.85)
        self.best_name.set_labels(
            [f"best {found.best_rank}"], across, self._down(1.5 * FLAG_HEIGHT)
        )
        for artist in (self.best, self.best_name):
            artist.set_visible(found.clean is not None)

    def _down(self, pixels: float) -> float:
        """So far below the top, as a share of the panel's height."""
        return float(1 - pixels / self.ax.bbox.height)

    def show(self, p: Params) -> None:
        self.cut.show(p.rank + self.CUT_AFTER)


class SpectrumPanel(RankPanel):
    """The singular values: in colour up to the cut, and grey beyond it."""

    CUT_AFTER = 0.5

    def __init__(self, stage: Stage, ax: Axes, p: Params) -> None:
        super().__init__(stage, ax, p)
        ax.set(title="singular values σᵢ", xlabel="index i")
        clean = model.clean_decomposition(p)
        # Noise of deviation 1 has a largest singular value near √m + √n.
        per_noise = model.value_range(model.scaled_matrix(p)) * np.sqrt(p._matrix.shape).sum()
        top = float(np.hypot(clean.s.max(), p._most_noise * per_noise))
        dots: dict[str, Any] = {"marker": "o", "markersize": 8, "linewidth": 1.5}
        plain, bold = dots, dots
        if clean.full_rank <= _FEW:
            ax.set_ylim(-0.04 * top, 1.25 * top)
        else:
            # The last few often plunge, which would flatten all the others.
            last = max(1, min(clean.rank, round(0.95 * clean.full_rank)))
            bottom = min(clean.s[:, last - 1].max() or top, 0.002 * per_noise) / 2
            ax.set(yscale="log", ylim=(bottom, top * (top / bottom) ** 0.17))
            plain, bold = {}, dots | {"markersize": 6, "linewidth": 3.5, "markevery": [-1]}
        colors, grey = _channel_colors(stage.theme, len(clean.s)), stage.theme.grey
        self.whole = [stage.line(ax, color=grey, gid="spectrum", **plain) for _ in colors]
        self.kept = [stage.moving(stage.line(ax, color=c, gid="kept", **bold)) for c in colors]

    def show_curves(self, found: model.TruncatedSVD) -> None:
        super().show_curves(found)
        self.heights = found.s.clip(self.ax.get_ylim()[0])  # a zero lies on a log axis's floor
        for line, heights in zip(self.whole, self.heights, strict=True):
            line.set_data(self.ranks[1:], heights)

    def show(self, p: Params) -> None:
        super().show(p)
        for line, heights in zip(self.kept, self.heights, strict=True):
            line.set_data(self.ranks[1 : p.rank + 1], heights[: p.rank])
            line.set_visible(p.rank > 0)


class ErrorPanel(RankPanel):
    """Eckart and Young's errors as curves, with the measured ones as rings that ride on them."""

    def __init__(self, stage: Stage, ax: Axes, p: Params) -> None:
        super().__init__(stage, ax, p)
        theme = stage.theme
        ax.set(title="error in % of ‖A‖", xlabel="rank k", ylim=(-4, 120), yticks=range(0, 101, 25))
        curves = [
            Curve("frobenius", theme.blue),
            Curve("spectral", theme.orange, linestyle="--"),
            Curve("clean", theme.purple),
        ]
        self.curves = ErrorCurves(stage, ax, curves, moves=False)
        rings = stage.dots(ax, color=theme.ink, markerfacecolor="none", gid="measured")
        rings.set(markersize=11, markeredgewidth=2, clip_on=False)
        self.rings = stage.moving(rings)

    def show_curves(self, found: model.TruncatedSVD) -> None:
        super().show_curves(found)
        errors = [model.percent(e, e[0]) for e in (found.frobenius_errors, found.spectral_errors)]
        clean = np.full(len(self.ranks), np.nan) if found.clean is None else found.clean_percent
        self.curves.show(self.ranks, [*errors, clean])

    def show(self, p: Params) -> None:
        super().show(p)
        found, (frobenius, spectral) = model.decomposition(p), model.measured_errors(p)
        heights = [
            model.percent(frobenius, found.frobenius_errors[0]),
            model.percent(spectral, found.spectral_errors[0]),
        ]
        self.rings.set_data([p.rank] * 2, heights)
