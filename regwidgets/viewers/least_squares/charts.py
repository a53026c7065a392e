"""The small panels beside the data. Each function draws one, and returns its update."""

from collections.abc import Callable, Sequence

import numpy as np
from matplotlib.axes import Axes

from regwidgets.arrays import Array
from regwidgets.data import Table
from regwidgets.engine import Params, Stage
from regwidgets.engine.axes import TICK_TEXT
from regwidgets.engine.glyphs import shorten, width
from regwidgets.plotting.scales import ceiling
from regwidgets.text import number
from regwidgets.viewers import points
from regwidgets.viewers.least_squares.flat import with_residuals
from regwidgets.viewers.least_squares.methods import FORMULAS, LABELS, Loss, Shown, loss_color
from regwidgets.viewers.titles import moving_title

Chart = Callable[[Shown, Params], None]

_MOST_WEIGHTS = 6
_MARKERS = {"squared": "D", "absolute": "s", "huber": "^", "epsilon_insensitive": "v"}


def loss_chart(stage: Stage, ax: Axes, reach: float, delta: float, color: str) -> Chart:
    """What one residual costs, out to ±`reach`, with every point's residual on the curve.

    Heights are shares of a round cost that suits the loss; for Huber's, at this usual `delta`.
    """
    ends = np.array([reach])
    tops = {name: ceiling(Loss(name, delta * (name == "huber"))(ends)) for name in LABELS}
    ax.set(xlim=(-reach, reach), ylim=(-0.06, 1.06), xlabel="residual r")
    ax.set_yticks([0, 1], ["", ""])
    stage.pad(ax, left=8 + max(width(number(top), TICK_TEXT) for top in tops.values()))
    scale = stage.labels(ax, stage.theme.muted, ha="right", offset=(-8, 0), size=TICK_TEXT)
    scale.set_gid("loss_scale")
    title = moving_title(stage, ax)
    curve = stage.moving(stage.line(ax, color=color, gid="loss_curve"))
    dots = stage.dots(ax, color=stage.theme.muted, markersize=6, markeredgewidth=0, alpha=0.7)
    stage.moving(dots).set_gid("losses")
    grid = np.linspace(-reach, reach, 61)

    def update(shown: Shown, p: Params) -> None:
        loss, top = shown.loss, tops[shown.loss.name]
        title.set_labels([shorten(f"loss: {FORMULAS[loss.name]}", ax.bbox.width + 20)], 0.5, 1)
        scale.set_labels(["0", number(top)], -reach, (0, 1))
        r = np.sort(np.append(grid, [-loss.width, loss.width]))
        curve.set_data(r, loss(r) / top)
        r = shown.residuals[with_residuals(shown.table)]
        dots.set_data(r, loss(r) / top)

    return update


def bowl_chart(
    stage: Stage, ax: Axes, p: Params, column: int, pivot: float, stops: Sequence[float], color: str
) -> Chart:
    """The mean loss as one weight turns the line about x = `pivot`, all else staying as it is."""
    given, theme = p._given, stage.theme
    label = "slope" if given.n_columns == 1 else f"slope of {given.label(column)}"
    ax.set(xlim=points.span(stops, 0.02), ylim=(0, 1), yticks=[], xlabel=label, title="mean loss")
    slopes = np.linspace(stops[0], stops[-1], 61 if given.n_rows <= 5000 else 21)
    # The scale is that of the flat line's worst residuals, and holds while the line is moved.
    rows = points.marks(given)
    flat, lever = given.y[rows] - given.y.mean() * p.intercept, given.X[rows, column] - pivot
    worst = flat - np.outer(slopes[[0, -1]], lever)
    curve = stage.moving(stage.line(ax, color=color, gid="bowl_curve"))
    now = stage.moving(stage.dots(ax, color=color, markersize=11, gid="bowl_cursor"))
    labels = stage.labels(ax, color, offset=(0, 17), halo=theme.paper)
    least = stage.moving(stage.line(ax, linewidth=1.2, linestyle="--", gid="least"))

    def update(shown: Shown, p: Params) -> None:
        loss, table, slope = shown.loss, shown.table, shown.judged.coef[column]
        top = 0.8 * Loss(loss.name, loss.width - loss.free)(worst).mean(axis=1).max() or 1.0
        tried = np.sort(np.append(slopes, slope))
        means = _mean_losses(loss, shown.residuals, table.X[:, column] - pivot, tried - slope)
        curve.set_data(tried, means / top)
        mean = means[np.searchsorted(tried, slope)]
        x, y = np.clip(slope, stops[0], stops[-1]), min(mean / top, 0.95)
        now.set_data([slope], [mean / top])
        text, pixel = number(mean, 4), np.divide(ax.viewLim.size, ax.bbox.size)
        room = pixel[0] * (width(text) / 2 + 4)
        x = np.clip(x, stops[0] + room, stops[-1] - room)
        labels.set_labels([text], x, y if y < 1 - 26 * pixel[1] else y - 34 * pixel[1])
        least.set(visible=loss.name in shown.best, color=loss_color(loss.name, theme))
        if best := shown.best.get(loss.name):
            least.set_data(ax.get_xlim(), [loss(table.y - best.predict(table.X)).mean() / top] * 2)

    return update


def _mean_losses(loss: Loss, residuals: Array, lever: Array, turns: Array) -> Array:
    batches = np.array_split(turns, min(len(turns), 1 + len(turns) * len(lever) // 50_000))
    return np.concatenate([loss(residuals - np.outer(t, lever)).mean(axis=1) for t in batches])


def weights_chart(
    stage: Stage,
    ax: Axes,
    given: Table,
    usual: Array,
    column: int,
    color: str | None,
) -> Chart:
    """The weights of `column` and of the `usual` largest, times their standard deviations.

    The guess is drawn in `color`, if there is one, and the revealed fits in their own.
    """
    theme, scale = stage.theme, given.X.std(axis=0)
    sizes = np.abs(usual * scale)
    sizes[column] = np.inf
    columns = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_WEIGHTS])
    lean = (given.y - given.y.mean()) @ given.X[:, column]  # the way that its slope will be tried
    places, scale = np.arange(len(columns)), scale[columns]
    limits = points.span([*usual[columns] * scale, 0, np.copysign(given.y.std(), lean)], 0.15)
    some = f"{len(columns)} " * (len(columns) < given.n_columns)
    ax.set(xlim=limits, ylim=(len(columns) - 0.4, -0.6), title=f"{some}scaled weights")
    ax.set_yticks(places, [shorten(given.label(j), 80) for j in columns])
    stage.line(ax, [0, 0], ax.get_ylim(), color=theme.grey, linewidth=1)
    best = {
        name: stage.moving(stage.dots(ax, color=loss_color(name, theme), marker=marker))
        for name, marker in _MARKERS.items()
    }
    for name, mark in best.items():
        mark.set(markersize=6, gid=f"{name}_weights")
    guess = stage.dots(ax, color=color or theme.ink, markersize=11, markerfacecolor="none")
    stage.moving(guess).set(markeredgewidth=2.5, gid="guess_weights", visible=color is not None)
    shifts = np.linspace(-0.25, 0.25, len(best)) * (color is None)

    def update(shown: Shown, p: Params) -> None:
        guess.set_data(shown.judged.coef[columns] * scale, places)
        for (name, mark), shift in zip(best.items(), shifts, strict=True):
            mark.set_visible(name in shown.best)
            if fit := shown.best.get(name):
                mark.set_data(fit.coef[columns] * scale, places + shift)

    return update
