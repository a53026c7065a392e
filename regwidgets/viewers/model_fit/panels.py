"""ModelFit's picture and read-out: the points, and the model's curve through them."""

from typing import Any

import numpy as np

from regwidgets.arrays import Array
from regwidgets.data import Limits
from regwidgets.engine import Params, Readout, Stage, Tint, Update, when_ready
from regwidgets.plotting.scales import span
from regwidgets.plotting.scatter import FitPlot, data_dots, drawn_rows
from regwidgets.text import count
from regwidgets.viewers.fitting import errors
from regwidgets.viewers.fitting.evaluation import Evaluation
from regwidgets.viewers.fitting.panels import PANELS, NewData, heights_in_view, hidden_panels
from regwidgets.viewers.fitting.readout import Line, score
from regwidgets.viewers.model_fit import model

_FADED = 0.3  # the opacity of the last fit, which stays in view until the next is ready


def draw(stage: Stage, p: Params, limits: Limits, evaluation: Evaluation) -> Update:
    panels = stage.panels("fit", PANELS, widths=(3, 2), hidden=hidden_panels(p))
    plot = FitPlot(stage, panels["fit"], p._given, span(heights_in_view(p), 0.1), test=p._test)
    color = stage.theme.blue
    curve = stage.moving(stage.line(plot.ax, color=color, gid="fit", zorder=plot.curve_zorder))
    points = data_dots(stage, plot.ax, p._given.n_rows)
    new_data = NewData(stage, p, evaluation, panels, plot)
    fitted, moving = np.empty(0), curve if plot.has_curve else points
    opacity = moving.get_alpha()
    if not plot.has_curve:
        curve.set_data(plot.grid, plot.grid)

    def places(p: Params) -> Array:
        """The prediction for each row or, until there is one, where the row last stood."""
        nonlocal fitted
        if fit := when_ready(model.drawn_fit, p):
            fitted = fit.predict(p._table.X)
        elif len(fitted) != p._table.n_rows:
            fitted = np.full(p._table.n_rows, p._table.y.mean())
        return fitted

    plot.let_points_be_edited(limits, places)

    def update(p: Params) -> Readout:
        fit, table, rows = when_ready(model.drawn_fit, p), p._table, drawn_rows(p._table)
        points.set_data(plot.places(table, places(p))[rows], table.y[rows])
        moving.set_alpha(opacity if fit else _FADED)
        if fit and fit.grid is not None:
            y = fit.predict(fit.grid)
            curve.set(data=(fit.grid[:, 0], y), drawstyle="steps-mid" if _has_steps(y) else None)
        return [_summary(p, fit, color), new_data.show(p, color) or _training_error(p, fit)]

    return update


def _has_steps(y: Array) -> bool:
    """Whether a curve is mostly level, as a tree's is. Its jumps are then drawn upright."""
    is_level = np.abs(np.diff(y)) <= 1e-12 * np.abs(y[1:])
    return bool(is_level.mean() > 0.5)


def _name(estimator: Any) -> str:
    """'SVR', or 'StandardScaler → SVR' for a pipeline."""
    if not hasattr(estimator, "steps"):
        return type(estimator).__name__
    return " → ".join(_name(step) for _, step in estimator.steps if hasattr(step, "fit"))


def _summary(p: Params, fit: model.Fit | None, color: str) -> Line:
    name = Tint(_name(fit.model if fit else model.configured(p)), color)
    rows = count(p._table.n_rows, "row")
    if fit is None:
        return [name, f" is being fitted to {rows}…"]
    warned = f" It gave a {' and a '.join(fit.warnings)}." if fit.warnings else ""
    return [name, f" fitted to {rows}.{warned}"]


def _training_error(p: Params, fit: model.Fit | None) -> str:
    error = float(errors.mse(fit.predict(p._table.X), p._table.y)) if fit else None
    return f"training error {score(error, p._table.y)}"
