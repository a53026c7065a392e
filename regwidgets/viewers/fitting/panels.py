"""New data in a picture: test points, the truth and its refits, and two panels of errors."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from regwidgets.arrays import Array
from regwidgets.engine import Params, Slider, Stage
from regwidgets.plotting.error_curves import (
    Cursor,
    Curve,
    ErrorCurves,
    linear_error_axis,
    log_error_axis,
    slider_axis,
)
from regwidgets.plotting.labels import LINE_HEIGHT, first_that_fits, panel_labels
from regwidgets.plotting.scales import label_only_lowest
from regwidgets.plotting.scatter import FitPlot, drawn_rows, mark_size
from regwidgets.plotting.shapes import joined
from regwidgets.viewers.fitting import errors, readout
from regwidgets.viewers.fitting.evaluation import Evaluation, is_evaluated

PANELS = ("error", "bias_variance")
_REFIT_POINTS = 150
_DEPTH = 30  # the error axis ends this many times below the least held-out error
_NOISE_REACH = 2.5  # standard deviations round the truth in which nearly all new points fall
_WAITING = "working it out…"


def hidden_panels(p: Params) -> list[str]:
    """Those of `PANELS` that stay out of the picture unless they are asked for."""
    if not p.show_error:
        return list(PANELS)
    return ["bias_variance"] if p._simulation is None else []


def heights_in_view(p: Params) -> Array:
    """The values of y that the fit's panel has to hold: training, test and simulated."""
    heights = [p._given.y] if p._test is None else [p._given.y, p._test.y]
    if p._simulation is not None:
        truth, reach = p._simulation.true_values(p._given.X), _NOISE_REACH * p._simulation.noise
        heights += [truth - reach, truth + reach]
    everything: Array = np.concatenate(heights)
    return everything[np.isfinite(everything)]


class NewData:
    """All that a viewer shows of new data. `show` returns the read-out's line, which may be empty.

    `axes` has the `PANELS`. `plot` is the panel of the fit, if there is one.
    """

    def __init__(
        self,
        stage: Stage,
        p: Params,
        evaluation: Evaluation,
        axes: Mapping[str, Axes],
        plot: FitPlot | None = None,
    ) -> None:
        self._theme, self._evaluation = stage.theme, evaluation
        self._marks = Marks(stage, p, evaluation, plot) if plot and plot.ax.get_visible() else None
        top, bottom = (axes[name] for name in PANELS)
        self._errors = ErrorPanel(stage, top, p, evaluation) if top.get_visible() else None
        self._parts = PartsPanel(stage, bottom, p, evaluation) if bottom.get_visible() else None
        if top.bbox.y0 > bottom.bbox.y1:
            label_only_lowest(stage, [top, bottom])

    def show(
        self, p: Params, color: str, remark: Callable[[str], str] = lambda verdict: verdict
    ) -> readout.Line:
        """The refits take the fit's `color`. `remark` may put other words for the verdict."""
        evaluation, curve = self._evaluation, None
        if not is_evaluated(p):
            return []
        if self._errors or p._test is None:
            found = evaluation.finest(errors.error_curve, p)
            curve = found[1] if found else None
        training, held_out = evaluation.errors_here(p, curve)
        if self._marks:
            self._marks.show(p, color)
        if self._errors:
            self._errors.show(p, curve, training, held_out)
        if self._parts:
            self._parts.show(p)
        verdict = ""
        if evaluation.slider and curve and training is not None and held_out is not None:
            verdict = readout.verdict(p, evaluation.slider, curve, training, held_out)
        return readout.errors_line(p, training, held_out, remark(verdict), self._theme)


class Marks:
    """In the panel of the fit: hollow test points, the true function, and faint refits."""

    def __init__(self, stage: Stage, p: Params, evaluation: Evaluation, plot: FitPlot) -> None:
        ax, theme, self._plot, self._evaluation = plot.ax, stage.theme, plot, evaluation
        self._test = self._refits = None
        named: dict[str, Line2D] = {}
        if p._test is not None:
            size = 0.85 * mark_size(p._given.n_rows + p._test.n_rows)
            # Squares, since SVR has hollow circles and diamonds of its own.
            dots = stage.dots(ax, color=theme.purple, marker="s", gid="test", zorder=2.4)
            dots.set(markerfacecolor="none", markersize=size, markeredgewidth=size / 4.5)
            self._test = stage.moving(dots)
            named["test"] = dots
        if p._simulation is not None and plot.has_curve:
            truth = p._simulation.true_values(plot.grid[:, None])
            line = stage.line(ax, plot.grid, truth, linewidth=2, linestyle=(0, (4, 2)), gid="truth")
            stage.moving(line).set_zorder(plot.curve_zorder + 0.2)
            named["truth"] = line
            faint = stage.line(ax, linewidth=1, alpha=0.25, gid="refits", zorder=1.2)
            self._refits = stage.moving(faint)
            self._x = tuple(np.linspace(*ax.get_xlim(), _REFIT_POINTS).tolist())
        if named:
            _key(stage, plot, named)

    def show(self, p: Params, color: str) -> None:
        if self._test:
            test, rows = p._test, drawn_rows(p._test)
            fitter = self._evaluation.fitter
            x = test.X[:, 0] if self._plot.has_curve else fitter.on_screen(p, test.X)
            self._test.set_data(*(((), ()) if x is None else (x[rows], test.y[rows])))
        if self._refits:
            curves = self._evaluation.refits(p, self._x) if p.show_refits else ()
            self._refits.set(
                data=joined(np.column_stack([self._x, y]) for y in curves), color=color
            )


def _key(stage: Stage, plot: FitPlot, named: Mapping[str, Line2D]) -> None:
    """A sample of each mark with its name, in the top corner that the data stays further from."""
    ax, x, y = plot.ax, plot.given.X[:, 0], plot.given.y
    near = np.ptp(x) / 4
    on_left = not plot.has_curve or y[x <= x.min() + near].max() <= y[x >= x.max() - near].max()
    start = 8 if on_left else ax.bbox.width - 90
    across = (start + np.array([0, 12, 24, 30])) / ax.bbox.width
    levels = 1 - (10 + LINE_HEIGHT * np.arange(len(named))) / ax.bbox.height
    for mark, level in zip(named.values(), levels, strict=True):
        sample = stage.line(ax, across[:3], [level] * 3)
        sample.update_from(mark)
        sample.set(transform=ax.transAxes, markersize=7, markeredgewidth=1.5)
        if mark.get_linestyle() == "None":
            sample.set_data([across[1]], [level])
    inks = [stage.theme.readable(str(mark.get_color())) for mark in named.values()]
    names = panel_labels(stage, ax, "new_data_key", ha="left", halo=stage.theme.paper)
    names.set_labels(list(named), across[3], levels, inks)


class _SliderPanel:
    """Curves against the slider, under a cursor that can be dragged.

    The y axis suits the data as first given, so it holds still while a point is dragged.
    """

    def __init__(
        self, stage: Stage, ax: Axes, slider: Slider | None, curves: Sequence[Curve], label: str
    ) -> None:
        self._stage, self._ax, self._curves = stage, ax, curves
        is_dotted = False
        if slider:
            is_dotted = slider_axis(ax, slider.stops, slider.label)
            stage.scrub(ax, slider.name, slider.stops, "Drag the cursor.")
        else:
            ax.set_xticks([])
        ax.set(ylim=(1, 10), ylabel=first_that_fits([label, "MSE"], ax.bbox.height, cut=False))
        ax.set_yticks([3], ["88888"])  # keeps the room for numbers that are not known yet
        self._cursor = Cursor(stage, ax, linewidth=1.5, zorder=1.5)
        self._lines = ErrorCurves(stage, ax, curves, dotted=is_dotted)
        self._words = panel_labels(stage, ax, "message", halo=stage.theme.paper)
        self._limits: tuple[float, float] | None = (1, 10)

    def _set_limits(
        self, set_axis: Callable[[Axes, float, float], None], limits: tuple[float, float] | None
    ) -> None:
        if limits != self._limits:
            self._limits, self._stage.backdrop_changed = limits, True
            if limits:
                set_axis(self._ax, *limits)
            else:
                self._ax.set_yticks([])

    def _show_cursor(self, value: float, heights: Sequence[float] = ()) -> None:
        x = float(np.clip(value, *self._ax.get_xlim()))
        self._cursor.show(x, heights, [curve.color for curve in self._curves])

    def _say(self, message: str) -> None:
        self._words.set_labels([message] if message else [], 0.5, 0.5)
        if message:
            self._lines.hide()


class ErrorPanel(_SliderPanel):
    """Training and held-out error, with a ring round the least held-out error."""

    def __init__(self, stage: Stage, ax: Axes, p: Params, evaluation: Evaluation) -> None:
        theme, name = stage.theme, readout.held_out_name(p).replace("-", " ")
        both = [Curve("training", theme.grey, "training"), Curve("held_out", theme.purple, name)]
        super().__init__(stage, ax, evaluation.slider, both, "mean squared error")
        self._evaluation = evaluation
        hollow: dict[str, Any] = {"markerfacecolor": "none", "markersize": 12, "clip_on": False}
        self._ring = stage.moving(stage.dots(ax, color=theme.purple, gid="best", **hollow))

    def show(
        self,
        p: Params,
        curve: errors.ErrorCurve | None,
        training: float | None,
        held_out: float | None,
    ) -> None:
        evaluation = self._evaluation
        given = evaluation.rough(errors.error_curve, p.replace(_table=p._given))
        self._set_limits(log_error_axis, _error_limits(p, given[1]) if given else None)
        if not (evaluation.slider and curve and self._limits):
            self._say(_WAITING if evaluation.slider else "No slider shapes this fit.")
            self._ring.set_data((), ())
            self._show_cursor(evaluation.value(p))
            return
        self._say("")
        self._lines.show(curve.values, [curve.training, curve.held_out])
        self._ring.set_data([curve.best], [np.clip(curve.held_out.min(), *self._limits)])
        self._show_cursor(evaluation.value(p), [training or math.nan, held_out or math.nan])


def _error_limits(p: Params, curve: errors.ErrorCurve) -> tuple[float, float]:
    """A wild fit runs off the top, and one that interpolates lies along the bottom."""
    y = p._given.y
    flat = float(np.mean((y - y.mean() * p.intercept) ** 2)) or 1.0  # the error with no features
    least = float(np.clip(curve.held_out.min(), 1e-5 * flat, 1e6 * flat))
    high = 1.4 * max(min(max(curve.held_out.max(), flat), 3 * max(flat, least)), least)
    low = min(max(curve.training.min(), min(least, flat) / _DEPTH), least) / 1.2
    return low * (low / high) ** 0.12, high  # with room for a name under the lowest curve


class PartsPanel(_SliderPanel):
    """Bias², variance and noise, and their sum: the expected error on a new row."""

    def __init__(self, stage: Stage, ax: Axes, p: Params, evaluation: Evaluation) -> None:
        theme = stage.theme
        parts = [
            Curve("bias2", theme.orange, "bias²"),
            Curve("variance", theme.sky, "variance"),
            Curve("noise", theme.grey, "noise", ":"),
            Curve("expected", theme.ink, "sum"),
        ]
        super().__init__(stage, ax, evaluation.slider, parts, "expected error")
        self._evaluation = evaluation

    def show(self, p: Params) -> None:
        evaluation = self._evaluation
        self._show_cursor(evaluation.value(p))
        if p._simulation is None or not evaluation.slider:
            self._set_limits(linear_error_axis, None)
            self._say("Only for simulated data." if evaluation.slider else "No slider.")
            return
        given = evaluation.rough(errors.decomposition, p.replace(_table=p._given))
        self._set_limits(linear_error_axis, _parts_limits(given[1]) if given else None)
        found = given and evaluation.finest(errors.decomposition, p)
        self._say("" if found else _WAITING)
        if found:
            values, parts = found
            self._lines.show(values, [*parts, np.sum(parts, axis=0)])


def _parts_limits(parts: errors.Decomposition) -> tuple[float, float]:
    """The valley of the sum is what matters, so its far slopes may run off the top."""
    total = np.sum(parts, axis=0)
    total = total[np.isfinite(total)]
    if not total.any():
        return 0.0, 1.0
    high = 1.15 * float(max(min(total.max(), 3 * total.min()), total.max() * (not parts.noise[0])))
    return -0.16 * high, high  # with room for a name under the lowest curve
