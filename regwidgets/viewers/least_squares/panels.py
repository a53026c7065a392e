"""The layout of `LeastSquares`, and the small panels beside the data."""

import numpy as np
from matplotlib.axes import Axes

from regwidgets.arrays import Array
from regwidgets.engine import Params, Readout, Stage, Update, glyphs
from regwidgets.plotting.coefficients import ROW_HEIGHT, CoefficientChart
from regwidgets.plotting.labels import MovingTitle, panel_labels
from regwidgets.plotting.loss_curve import LossCurve
from regwidgets.plotting.scales import RescalingAxis, ceiling, shares, span
from regwidgets.plotting.scatter import drawn_rows
from regwidgets.text import number
from regwidgets.viewers.least_squares import model
from regwidgets.viewers.least_squares.model import Loss
from regwidgets.viewers.least_squares.plane import PlanePanel
from regwidgets.viewers.least_squares.readout import readout
from regwidgets.viewers.least_squares.residuals import (
    Show,
    line_panel,
    loss_color,
    prediction_panel,
    residual_rows,
    shown_color,
)

_FORMULAS = {
    "squared": "r²",
    "absolute": "|r|",
    "huber": "Huber",
    "epsilon_insensitive": "max(0, |r| − ε)",
}
_MARKERS = {"squared": "D", "absolute": "s", "huber": "^", "epsilon_insensitive": "v"}
_MOST_WEIGHTS = 6
_HIGHEST_DOT = 0.9  # of the bowl's height


def draw(stage: Stage, p: Params) -> Update:
    spare = "bowl" if p.compare else "loss"  # it makes way for the weights
    axes = stage.panels(
        "data",
        ("bowl", "loss", "weights"),
        widths=(9, 5),
        hidden=["weights" if p._given.n_columns <= 2 else spare],
        height=380,
        heights={"weights": 1.2},
    )
    panels = {"data": data_panel, "bowl": bowl_panel, "loss": loss_panel, "weights": weights_panel}
    shows = [panels[name](stage, ax, p) for name, ax in axes.items() if ax.get_visible()]

    def update(p: Params) -> Readout:
        for show in shows:
            show(p)
        return readout(p, stage.theme)

    return update


def data_panel(stage: Stage, ax: Axes, p: Params) -> Show:
    if p._given.n_columns == 1:
        return line_panel(stage, ax, p)
    if p._given.n_columns == 2:
        return PlanePanel(stage, ax, p).show
    return prediction_panel(stage, ax, p)


def bowl_panel(stage: Stage, ax: Axes, p: Params) -> Show:
    """The mean loss as `slope` turns the fit, all else staying as it is."""
    given, theme, color = p._given, stage.theme, shown_color(p, stage.theme)
    column = model.column_index(p)
    stops, center = model.slope_stops(p, column), model.scales(p).center[column]
    label = "slope" if given.n_columns == 1 else f"slope of {given.label(column)}"
    ax.set(xlim=span(stops, 0.04), ylim=(0, 1), yticks=[], xlabel=label, title="mean loss")
    slopes = np.linspace(*ax.get_xlim(), 61 if given.n_rows <= 5000 else 21)
    # The residuals of a flat line that is turned to each end of the slider set the usual scale.
    rows = drawn_rows(given)
    flat = given.y[rows] - given.y.mean() * p.intercept
    at_ends = flat - np.outer([stops[0], stops[-1]], given.X[rows, column] - center)
    curve = stage.moving(stage.line(ax, color=color, gid="bowl_curve"))
    dot = stage.moving(stage.dots(ax, color=color, markersize=11, gid="bowl_cursor", clip_on=False))
    value = panel_labels(stage, ax, "mean_loss", halo=theme.paper)
    least = stage.moving(stage.line(ax, linewidth=1.2, linestyle="--", gid="least"))
    if not p.compare:
        stage.scrub(ax, "slope", stops, "Drag the dot along the mean loss.")

    def show(p: Params) -> None:
        loss, slope, r = Loss.of(p), model.shown_fit(p).coef[column], model.shown_residuals(p)
        mean = float(loss(r).mean())
        # The scale holds still until the dot nears the top.
        usual = _without_tube(loss)(at_ends).mean(axis=1).max()
        top = max(usual, mean / _HIGHEST_DOT) or 1.0
        x = np.clip(slope, slopes[0], slopes[-1])
        tried = np.union1d(slopes, x)
        means = _mean_losses(loss, r, p._table.X[:, column] - center, tried - slope)
        curve.set_data(tried, means / top)
        dot.set_data([x], [mean / top])
        dot.set_marker("o" if x == slope else "<" if slope < x else ">")

        text, (width, height) = number(mean, 4), ax.bbox.size
        room = glyphs.width("0" * len(text)) / 2 / width  # measuring each new number is slow
        lift = 17 if (1 - mean / top) * height > 26 else -17  # above the dot if there is room
        across = np.clip(shares(ax.xaxis, x), room, 1 - room)
        value.set_labels([text], across, mean / top + lift / height, theme.readable(color))
        best = model.revealed_fits(p).get(loss.name)
        least.set(visible=best is not None, color=loss_color(loss.name, theme))
        if best is not None:
            least.set_data(ax.get_xlim(), [model.mean_loss(p, best) / top] * 2)

    return show


def _without_tube(loss: Loss) -> Loss:
    """The loss that sets a panel's scale, which should not follow ε."""
    return Loss("absolute") if loss.epsilon else loss


def _mean_losses(loss: Loss, r: Array, x: Array, turns: Array) -> Array:
    """The mean loss after each change of slope, in batches that stay in the processor's cache."""
    batches = np.array_split(turns, min(len(turns), 1 + len(turns) * len(x) // 50_000))
    return np.concatenate([loss(r - np.outer(batch, x)).mean(axis=1) for batch in batches])


def loss_panel(stage: Stage, ax: Axes, p: Params) -> Show:
    """What one residual costs, with the points on the curve."""
    reach = 3.2 * model.scales(p).y_spread  # holds nearly every residual of a flat line
    ax.set_ylim(-0.06, 1.06)
    curve = LossCurve(stage, ax, reach, shown_color(p, stage.theme))
    scale, title = RescalingAxis(stage, ax, [0, 1], "loss_scale"), MovingTitle(stage, ax)
    dots = stage.dots(ax, color=stage.theme.muted, markersize=6, markeredgewidth=0, alpha=0.7)
    stage.moving(dots).set_gid("losses")

    def show(p: Params) -> None:
        loss, r = Loss.of(p), model.shown_residuals(p)
        top = ceiling(_without_tube(loss)(np.array([reach])))
        title.show(f"loss: {_FORMULAS[loss.name]}")
        scale.show(top)
        curve.show(lambda r: loss(r) / top, loss.width, r)
        drawn = r[residual_rows(p._table)]
        dots.set_data(drawn, loss(drawn) / top)

    return show


def weights_panel(stage: Stage, ax: Axes, p: Params) -> Show:
    """The weight of `column` and the largest others, each times its column's standard deviation."""
    given, theme, column = p._given, stage.theme, model.column_index(p)
    deviations = given.X.std(axis=0)
    usual = model.scales(p).weights * deviations
    sizes = np.abs(usual)
    sizes[column] = np.inf
    most = int(np.clip(1 + ax.bbox.height // ROW_HEIGHT, 2, _MOST_WEIGHTS))
    columns = np.sort(np.argsort(-sizes, kind="stable")[:most])
    stops = np.multiply([] if p.compare else model.slope_stops(p, column), deviations[column])
    some = f"{len(columns)} " if len(columns) < given.n_columns else ""
    ax.set(xlim=span([*usual[columns], *stops, 0], 0.12), title=f"{some}scaled weights")
    chart = CoefficientChart(stage, ax, [given.label(j) for j in columns], name_room=135)
    best = {
        name: stage.moving(stage.dots(ax, color=loss_color(name, theme), marker=marker))
        for name, marker in _MARKERS.items()
    }
    for name, mark in best.items():
        mark.set(markersize=6, gid=f"{name}_weights")
    guess = stage.dots(ax, color=theme.orange, markersize=11, markerfacecolor="none")
    stage.moving(guess).set(markeredgewidth=2.5, gid="guess_weights", visible=not p.compare)
    shifts = np.linspace(-0.25, 0.25, len(best)) * p.compare

    def show(p: Params) -> None:
        guess.set_data(*chart.xy((model.shown_fit(p).coef * deviations)[columns]))
        revealed = model.revealed_fits(p)
        for (name, mark), shift in zip(best.items(), shifts, strict=True):
            weights = (revealed[name].coef * deviations)[columns] if name in revealed else []
            mark.set_data(*chart.xy(weights, shift))

    return show
