"""The parameters, controls and read-out of `LeastSquares`."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache, partial
from typing import Any

import numpy as np

from regwidgets import datasets
from regwidgets import engine as e
from regwidgets.arrays import Array
from regwidgets.data import Table
from regwidgets.plotting.scales import rounded
from regwidgets.solvers import LinearFit, least_squares
from regwidgets.solvers.linear.robust import RobustProblem
from regwidgets.text import count, number, suggestion
from regwidgets.viewers.code.sklearn_script import Estimator
from regwidgets.viewers.heights import fitting_height
from regwidgets.viewers.least_squares import charts
from regwidgets.viewers.least_squares.flat import LinePicture, PredictionPicture, with_residuals
from regwidgets.viewers.least_squares.methods import LABELS, Loss, Shown, estimator, loss_color
from regwidgets.viewers.least_squares.plane import STEEPEST, PlanePicture
from regwidgets.viewers.least_squares.readout import readout
from regwidgets.viewers.table_fit import TableFit
from regwidgets.viewers.table_viewer import TableViewer

_MENU_LENGTH = 100
_HUBER_DELTA = 1.345  # standard deviations: the usual choice


@dataclass(frozen=True, eq=False)
class Scales:
    """The sizes of things in the data as given, for defaults and sliders."""

    pivot: Array  # the x about which a slope slider turns the line
    weights: Array  # of least squares
    steepest: Array  # the ends of each slope slider
    strongest: int  # the column that predicts best on its own
    alone: float  # its slope then
    spread: float  # of y
    scatter: float  # of the residuals, outliers aside


class LeastSquares(TableViewer):
    """Fit a line by hand, with each squared residual drawn as a square, then reveal the best one.

    X, y, data: arrays, or columns of a data frame. Without them, cars' stopping distances.
        Two columns give a plane that can be turned, and more give y against ŷ.
    loss: "squared", "absolute", "huber" (with `delta`) or "epsilon_insensitive" (with `epsilon`).
    guess: your fit, (b, w₁, …). `slope`, `slope_2` and `height` (at the mean x) move parts of it.
    column: with several columns, the one whose weight is `slope`.
    reveal: show the best fit too.
    compare: show the best fits under all four losses, in place of the guess.
    azimuth, elevation: from where the plane is seen, in degrees.
    intercept: whether there is a b.
    standardize: with no penalty, it only decides how dependent columns share their weight.
    panels: any of "data", "bowl", "loss" and "weights".

    Results: `fit`, `fits`, `guess_loss` and `best_loss`.
    """

    TITLE = "Least squares"
    PANELS = ("data", "bowl", "loss", "weights")
    TIED_TO_DATA = ("guess", "column")
    TRANSIENT = ("slope", "slope_2", "height")  # parts of `guess`, which says it all

    loss = e.Choice("squared", LABELS)
    guess = e.Point(size=None)
    slope = e.Number()
    slope_2 = e.Number()
    height = e.Number()
    column: e.Param[str] = e.Param(check=str)
    reveal = e.Flag(False)
    compare = e.Flag(False)
    delta = e.Number(above=0)
    epsilon = e.Number(low=0)
    azimuth = e.Number(30.0, -180, 180)
    elevation = e.Number(20.0, 0, STEEPEST)

    @property
    def fits(self) -> dict[str, TableFit]:
        """The best fit under each of the four losses."""
        p = self._params
        return {n: TableFit(self._fit(p, n), p._table, p._table.feature_names) for n in LABELS}

    @property
    def guess_loss(self) -> float:
        """The mean loss of the guess."""
        return self._mean_loss(self._params, self._guessed(self._params))

    @property
    def best_loss(self) -> float:
        """The mean loss of the best fit."""
        return self._mean_loss(self._params, self._fit(self._params))

    def _example(self) -> datasets.Dataset:
        return datasets.cars()

    def _fit(self, p: e.Params, loss: str | None = None) -> LinearFit:
        return self._best(p._table, p.intercept, p.standardize, Loss.of(p, loss))

    def _sklearn(self, p: e.Params) -> Estimator:
        return estimator(p, _residuals(p._table, self._fit(p)))

    def _mean_loss(self, p: e.Params, fit: LinearFit) -> float:
        return float(Loss.of(p)(_residuals(p._table, fit)).mean())

    def _guessed(self, p: e.Params) -> LinearFit:
        pivot, b = self._scales(p._given, p.intercept).pivot, p.guess[0] * p.intercept
        w = np.array(p.guess[p.intercept :])
        return LinearFit(coef=w, intercept=b, gap=np.inf, x_center=pivot, y_center=b + pivot @ w)

    def _judged(self, p: e.Params) -> LinearFit:
        return self._fit(p) if p.compare else self._guessed(p)

    @e.memo(8)
    def _best(self, table: Table, intercept: bool, standardize: bool, loss: Loss) -> LinearFit:
        if loss.name == "squared":
            return least_squares(table.X, table.y, intercept=intercept, standardize=standardize)
        problem = self._problem(table, intercept, standardize)
        if loss.name == "huber":
            return problem.huber(loss.width)
        return problem.epsilon_insensitive(loss.width) if loss.width else problem.least_absolute()

    @e.memo(1)
    def _problem(self, table: Table, intercept: bool, standardize: bool) -> RobustProblem:
        return RobustProblem(table.X, table.y, intercept, standardize)

    @e.memo()
    def _scales(self, given: Table, intercept: bool) -> Scales:
        fit = self._best(given, intercept, False, Loss("squared"))
        spread = float(np.sqrt(np.mean((given.y - fit.y_center) ** 2))) or abs(fit.y_center) or 1.0
        widths = np.sqrt(np.mean((given.X - fit.x_center) ** 2, axis=0))
        natural = spread / np.where(widths > 1e-14 * np.abs(fit.x_center), widths, 1.0)
        correlations = (given.y - fit.y_center) @ (given.X - fit.x_center) * natural
        correlations /= given.n_rows * spread**2
        j = int(np.argmax(np.abs(correlations)))
        scatter = 1.4826 * float(np.median(np.abs(_residuals(given, fit))))
        steepest = 1.6 * np.maximum(natural, np.abs(fit.coef))
        scatter = scatter if scatter > 1e-6 * spread else 0.3 * spread
        return Scales(
            fit.x_center, fit.coef, steepest, j, correlations[j] * natural[j], spread, scatter
        )

    def _settle(self, p: e.Params, changed: Collection[str]) -> e.Changes:
        scales, names = self._scales(p._given, p.intercept), p._table.feature_names
        column = names[scales.strongest * (len(names) > 2)] if p.column is None else p.column
        if column not in names:
            raise e.ParameterError(f"column cannot be {column!r}.{suggestion(column, names)}")
        slopes = {"slope": names.index(column)}
        if len(names) == 2:
            slopes["slope_2"] = 1 - slopes["slope"]
        for name, lacking in (("slope_2", "two columns"), ("height", "an intercept")):
            exists = name in slopes or (name == "height" and p.intercept)
            if name in changed and getattr(p, name) is not None and not exists:
                raise e.ParameterError(f"{name} needs {lacking}. Set slope or guess instead.")

        b, w = _parts(p, scales, changed)
        height = b + float(scales.pivot @ w)
        moved = [n for n in (*slopes, "height") if n in changed and getattr(p, n) is not None]
        if moved:
            for name in slopes.keys() & moved:
                w[slopes[name]] = getattr(p, name)
            if "height" in moved or (p.height is not None and "guess" not in changed):
                height = p.height
            b = height - float(scales.pivot @ w)
        elif p.height is not None and {"guess", "intercept"}.isdisjoint(changed):
            height = p.height
        return {
            "guess": (b, *w.tolist())[not p.intercept :],
            "height": height if p.intercept else None,
            "slope_2": None,
            **{name: float(w[j]) for name, j in slopes.items()},
            "column": column,
            "delta": rounded(_HUBER_DELTA * scales.scatter) if p.delta is None else p.delta,
            "epsilon": rounded(0.5 * scales.scatter) if p.epsilon is None else p.epsilon,
        }

    def _slope_stops(self, p: e.Params, column: int) -> tuple[float, ...]:
        steepest = rounded(self._scales(p._given, p.intercept).steepest[column])
        return e.linear_stops(-steepest, steepest)

    def _controls(self, p: e.Params) -> list[e.Control]:
        scales, names = self._scales(p._given, p.intercept), p._table.feature_names
        j, d, middle = names.index(p.column), len(names), float(p._given.y.mean())
        heights = e.linear_stops(middle - 2 * scales.spread, middle + 2 * scales.spread)
        deltas = e.log_stops(rounded(scales.scatter / 30), rounded(10 * scales.scatter))
        columns = {name: name for name in (*names[:_MENU_LENGTH], p.column)}
        label = f"slope of {p.column}" if d == 2 else "slope"
        hand: Any = "more" if p.compare else "main"
        rest: Any = "main" if p.compare else "more"
        controls: list[e.Control] = [e.Slider("slope", label, self._slope_stops(p, j), place=hand)]
        if d == 2:
            stops = self._slope_stops(p, 1 - j)
            controls.append(e.Slider("slope_2", f"slope of {names[1 - j]}", stops, place=hand))
        if d > 2:
            controls.append(e.Menu("column", "of", columns, place=hand))
        if p.intercept:
            show = _height_text(middle, scales.spread)
            controls.append(
                e.Slider("height", "height", heights, show, place=hand if d == 1 else "more")
            )
        tubes = e.linear_stops(0, rounded(3 * scales.scatter))
        drawn = LABELS if p.compare else [p.loss]
        controls += [
            e.Slider("delta", "Huber δ", deltas, place=rest if "huber" in drawn else "off"),
            e.Slider(
                "epsilon", "tube ε", tubes, place=rest if "epsilon_insensitive" in drawn else "off"
            ),
            e.Menu("loss", "loss", {label: name for name, label in LABELS.items()}, place="main"),
            e.Switch("reveal", "show the best", place=hand),
            e.Switch("compare", "compare the losses", place=rest),
            e.Button("snap", "Move my fit to the best", self._snap),
            e.Switch("intercept", "intercept"),
        ]
        if d == 2:
            controls.append(e.Slider("azimuth", "turn", range(-180, 181, 3)))
            controls.append(e.Slider("elevation", "tilt", range(int(STEEPEST) + 1)))
        return controls

    def _note(self, p: e.Params) -> str:
        drawn, rows = len(with_residuals(p._table)), p._table.n_rows
        thinned = f"residuals drawn for {drawn} of {count(rows, 'row')}; the loss counts them all"
        return "; ".join(filter(None, [super()._note(p), thinned * (drawn < rows)]))

    def _snap(self, p: e.Params) -> e.Changes:
        fit = self._fit(p)
        return {"guess": (fit.intercept, *fit.coef)[not p.intercept :], "reveal": True}

    def _draw(self, stage: e.Stage, p: e.Params) -> e.Update:
        given, theme = p._given, stage.theme
        scales, column = self._scales(given, p.intercept), given.feature_names.index(p.column)
        color = loss_color(p.loss, theme) if p.compare else theme.orange
        hidden = ["weights"] if given.n_columns <= 2 else ["bowl" if p.compare else "loss"]
        ax = stage.panels(
            "data",
            ("bowl", "loss", "weights"),
            widths=(9, 5),
            hidden=hidden,
            height=fitting_height(stage, 380, p.panels),
            heights={"weights": 1.2},
        )
        picture: LinePicture | PlanePicture | PredictionPicture
        if given.n_columns == 1:
            picture = LinePicture(stage, ax["data"], p, color, self.LIMITS)
        elif given.n_columns == 2:
            picture = PlanePicture(stage, ax["data"], p, color)
        else:
            picture = PredictionPicture(
                stage, ax["data"], p, color, lambda p: self._judged(p).predict(p._table.X)
            )
        stops, guess_color = self._slope_stops(p, column), None if p.compare else color
        pivot, reach = scales.pivot[column], 3.2 * scales.spread
        updates = {
            "data": picture.show,
            "bowl": charts.bowl_chart(stage, ax["bowl"], p, column, pivot, stops, color),
            "loss": charts.loss_chart(
                stage, ax["loss"], reach, _HUBER_DELTA * scales.scatter, color
            ),
            "weights": charts.weights_chart(
                stage, ax["weights"], given, scales.weights, column, guess_color
            ),
        }
        if not p.compare:
            stage.scrub(ax["bowl"], "slope", stops, "Drag the dot along the mean loss.")

        def update(p: e.Params) -> e.Readout:
            named = list(LABELS) if p.compare else [p.loss] * p.reveal
            judged, best = self._judged(p), {name: self._fit(p, name) for name in named}
            shown = Shown(p._table, Loss.of(p), judged, _residuals(p._table, judged), best)
            for name, show in updates.items():
                if ax[name].get_visible():
                    show(shown, p)
            return readout(shown, p, theme)

        return update


def _parts(p: e.Params, scales: Scales, changed: Collection[str]) -> tuple[float, Array]:
    """The b and w of `guess`. With no guess yet, the flat line at the mean."""
    d = p._table.n_columns
    if p.guess is None:
        # Against ŷ a flat guess is one stack of points, so with many columns it starts from one.
        w = np.zeros(d)
        w[scales.strongest] = scales.alone if d > 2 else 0.0
        return float(p._given.y.mean() - scales.pivot @ w) * p.intercept, w
    if "guess" in changed and len(p.guess) != d + p.intercept:
        raise e.ParameterError(
            f"guess must hold {'b and then ' * p.intercept}{count(d, 'weight')}, "
            f"but it has {count(len(p.guess), 'number')}."
        )
    return (0.0, *p.guess)[-d - 1] * p.intercept, np.array(p.guess[-d:])


def _residuals(table: Table, fit: LinearFit) -> Array:
    return table.y - fit.predict(table.X)


def _height_text(middle: float, spread: float) -> Callable[[float], str]:
    """Enough digits to tell the slider's stops apart, however large y's offset."""
    return _with_digits(3 + int(np.log10(max(1.0, abs(middle) / spread))))


@cache
def _with_digits(digits: int) -> Callable[[float], str]:
    return partial(number, digits=digits)
