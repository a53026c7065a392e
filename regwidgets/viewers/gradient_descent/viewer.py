"""The parameters, controls and read-out of `GradientDescent`."""

from collections.abc import Collection
from typing import Any, ClassVar

import numpy as np

from regwidgets import datasets
from regwidgets import engine as e
from regwidgets.arrays import Array
from regwidgets.data import Table
from regwidgets.plotting.palette import color_of
from regwidgets.solvers import LassoPath, lasso_path
from regwidgets.solvers.linear.descent import (
    MOST_STEPS,
    Descent,
    DescentProblem,
)
from regwidgets.text import count, number, suggestion
from regwidgets.viewers.code.sklearn_linear import linear_estimator
from regwidgets.viewers.code.sklearn_script import Estimator
from regwidgets.viewers.gradient_descent import charts
from regwidgets.viewers.gradient_descent.contours import Contours, Window
from regwidgets.viewers.gradient_descent.convergence import (
    best_step,
    lam_max,
    nearest_minimum,
    step_limit,
    weights_by_effect,
)
from regwidgets.viewers.gradient_descent.journey import Journey
from regwidgets.viewers.heights import fitting_height
from regwidgets.viewers.table_viewer import TableViewer

INTERCEPT = "(intercept)"
_METHODS = {"gradient descent": "gradient", "coordinate descent (lasso)": "coordinate"}
_SHARES = np.arange(1, 121) / 100  # of 2/L
_MENU_LENGTH = 100
_NEW_COORDINATES = {"_table", "intercept", "standardize"}


class GradientDescent(TableViewer):
    """Iterates walking down the contours of the loss, beside the loss curve.

    X, y, data: arrays, or columns of a data frame. Without them, two columns of the diabetes data.
    method: "gradient" on the squared loss, or "coordinate" descent on the lasso.
    step: gradient descent's step size η. It diverges above 2/L.
    n_steps: how many steps, or sweeps over the weights, have been taken.
    start: the first weights, or (b, w₁, …), in the data's own units.
    lam: the lasso's λ.
    standardize, intercept: whether the columns are scaled, and whether b descends too.
    horizontal, vertical: the columns whose weights are on the axes, or "(intercept)".
    panels: any of "contours", "loss", "step" and "weights".

    Results: `iterates`, `run`, `fit`, `L` and `mu`.
    """

    TITLE = "Gradient descent"
    PANELS = ("contours", "loss", "step", "weights")
    EXAMPLE_OPTIONS: ClassVar[e.Changes] = {"start": (-0.9, 0.6)}
    TIED_TO_DATA = ("start", "horizontal", "vertical")

    method = e.Choice("gradient", _METHODS.values())
    step = e.Number(above=0)
    n_steps = e.Integer(15, 0, MOST_STEPS)
    start = e.Point(size=None)
    lam = e.Number(low=0)
    horizontal: e.Param[str] = e.Param(check=str)
    vertical: e.Param[str] = e.Param(check=str)
    # The step as a share of 2/L, and λ as a share of λ_max: these hold when the scaling changes.
    _step_share: e.Param[float] = e.Param(0.9)
    _lam_share: e.Param[float] = e.Param(0.1)
    _horizon: e.Param[int] = e.Param(60)
    _window: e.Param[Window] = e.Param()

    @property
    def run(self) -> Descent:
        """The solver's result for the steps on screen, with their `losses`."""
        return self._fit(self._params)

    @property
    def iterates(self) -> Array:
        """A row (b, w₁, …) for the start and for each step, in the data's own units."""
        return self.run.iterates

    @property
    def L(self) -> float:
        """The largest curvature of the loss. Steps below 2/L converge."""
        return self._problem(self._params).loss.L

    @property
    def mu(self) -> float:
        """The smallest curvature of the loss."""
        return self._problem(self._params).loss.mu

    def _example(self) -> datasets.Dataset:
        return datasets.diabetes().select("s1", "s2")

    def _fit(self, p: e.Params) -> Descent:
        if p.method == "gradient":
            return self._problem(p).gradient_descent(p.step, p.n_steps, p.start)
        return self._problem(p).coordinate_descent(p.lam, p.n_steps, p.start)

    def _sklearn(self, p: e.Params) -> Estimator:
        lam = p.lam if p.method == "coordinate" else 0.0
        estimator = linear_estimator(lam, 1.0, p._table.X, p.intercept, p.standardize)
        return estimator.remarked(
            "This is the minimum that the steps head for, not the last iterate."
        )

    def _problem(self, p: e.Params) -> DescentProblem:
        return self._factored(p._table, p.intercept, p.standardize)

    @e.memo()
    def _factored(self, table: Table, intercept: bool, standardize: bool) -> DescentProblem:
        return DescentProblem(table.X, table.y, intercept, standardize)

    @e.memo()
    def _lassos(self, table: Table, intercept: bool, standardize: bool) -> LassoPath:
        return lasso_path(table.X, table.y, intercept=intercept, standardize=standardize)

    @e.memo()
    def _nearest_minimum(self, problem: DescentProblem, start: tuple[float, ...]) -> Array:
        return nearest_minimum(problem.loss, problem.space.starting_point(start))

    @e.memo()
    def _journey(
        self,
        data: tuple[Table, bool, bool],
        method: str,
        setting: float,
        horizon: int,
        start: tuple[float, ...],
    ) -> Journey:
        problem = self._factored(*data)
        if method == "gradient":
            # Along a flat direction nothing moves, so the start decides which minimum is reached.
            goal = self._nearest_minimum(problem, start)
            return Journey.of(problem, *problem.gradient_path(setting, horizon, start), goal, 0.0)
        goal = problem.space.starting_point(self._lassos(*data).coefs_at([setting])[0])
        return Journey.of(
            problem, problem.coordinate_path(setting, horizon, start), False, goal, setting
        )

    def _settle(self, p: e.Params, changed: Collection[str]) -> e.Changes:
        problem, rescaled = self._problem(p), not _NEW_COORDINATES.isdisjoint(changed)
        new: dict[str, Any] = {"_horizon": max(p._horizon, p.n_steps)}
        for name, unit in (("step", step_limit(problem.loss)), ("lam", lam_max(problem) or 1.0)):
            value, share = getattr(p, name), f"_{name}_share"
            if value is None or (rescaled and name not in changed):
                new[name] = getattr(p, share) * unit
            elif name in changed:
                new[share] = value / unit
        new |= _axes(p, problem, changed)
        start = p.start
        if start is None:
            start = (0.0,) * (p._table.n_columns + (new["horizontal"] == INTERCEPT))
        elif "intercept" in changed and "start" not in changed:
            start = start[-p._table.n_columns :]
        theta, names = problem.space.starting_point(start), _names(p)
        axes = list(dict.fromkeys(names.index(new[side]) for side in ("horizontal", "vertical")))
        window = p._window
        if not window or rescaled or list(window.axes) != axes or not window.holds(theta):
            window = Window.around(problem, axes, theta)
        if new["_horizon"] != p._horizon:
            problem.check_steps(p.n_steps)
        return new | {"start": start, "_window": window}

    def _controls(self, p: e.Params) -> list[e.Control]:
        problem, lasso = self._problem(p), p.method == "coordinate"
        lams = e.linear_stops(0, 1.05 * (lam_max(problem) or 1.0))
        choices = dict.fromkeys([*_names(p)[:_MENU_LENGTH], p.horizontal, p.vertical])
        menu = {name: name for name in choices}
        picks: Any = "more" if len(menu) > 2 else "off"
        return [
            e.Slider("step", "step η", _step_stops(problem), place="off" if lasso else "main"),
            e.Slider("lam", "λ", lams, place="main" if lasso else "off"),
            e.Slider("n_steps", "sweeps" if lasso else "steps", _counts(p._horizon), place="main"),
            e.Switch("standardize", "scale the columns", place="main"),
            e.Menu("method", "method", _METHODS, place="main"),
            e.Button(
                "best_step",
                "Best step, 2/(L + μ)",
                lambda p: {"step": best_step(self._problem(p).loss)},
                place="off" if lasso else "more",
            ),
            e.Switch("intercept", "intercept"),
            e.Menu("horizontal", "across", menu, place=picks),
            e.Menu("vertical", "up", menu, place=picks),
        ]

    def _draw(self, stage: e.Stage, p: e.Params) -> e.Update:
        problem, window, horizon, names = self._problem(p), p._window, p._horizon, _names(p)
        lasso, first = p.method == "coordinate", int(p.intercept)
        color = color_of("lasso", stage.theme) if lasso else stage.theme.blue
        unit, what = ("sweep", "objective") if lasso else ("step", "loss")
        ax = stage.panels(
            "contours",
            ("loss", "step", "weights"),
            widths=(5, 4),
            hidden=["step" if lasso else "weights"],
            height=fitting_height(stage, 380, p.panels),
            heights={"loss": 1.15},
        )
        scaled = "scaled " * p.standardize
        labels = [f"weight of {scaled}{names[j]}" if j >= first else "b" for j in window.axes]
        ax["contours"].set(xlabel=labels[0], ylabel=[*labels, what][1], title=_title(p, what))
        ax["loss"].set(xlabel=f"{unit}s", title=f"{what} − minimum")
        ax["step"].set(xlabel="step η", title="error factor per step")
        ax["weights"].set(xlabel=f"{unit}s", title="weights")
        contours = Contours(stage, ax["contours"], problem, window, color, lasso)
        show_loss = charts.loss_chart(stage, ax["loss"], window, horizon, color)
        show_step = charts.step_chart(stage, ax["step"], problem, _step_stops(problem)[-1], color)
        show_weights = charts.weights_chart(
            stage, ax["weights"], problem, window, names, horizon, color
        )

        def handle(p: e.Params) -> Array:
            return contours.place(problem.space.starting_point(p.start)[None], p.lam * lasso)

        def move_start(p: e.Params, at: e.Pointer) -> e.Changes:
            theta = problem.space.starting_point(p.start)
            theta[list(window.axes)] = (at.x, at.y)[: len(window.axes)]
            start = problem.space.to_data_units(theta)
            return {"start": start if min(window.axes) < first else start[first:]}

        stage.drag(ax["contours"], "start", move_start, handle, "Drag the start.")
        for name in ("loss", "weights"):
            stage.scrub(ax[name], "n_steps", _counts(horizon), "Drag a chart's dot.")
        if not lasso:
            stage.scrub(ax["step"], "step", _step_stops(problem))

        def update(p: e.Params) -> e.Readout:
            data = (p._table, p.intercept, p.standardize)
            journey = self._journey(data, p.method, _setting(p), horizon, p.start)
            contours.show(journey, p.n_steps, p.lam * lasso)
            show_loss(journey, p.n_steps)
            show_step(p.step)
            if ax["weights"].get_visible():
                show_weights(journey, p.n_steps)
            return _readout(p, problem, journey, color)

        return update


def _setting(p: e.Params) -> float:
    return float(p.step if p.method == "gradient" else p.lam)


def _names(p: e.Params) -> list[str]:
    """A name for each entry of θ."""
    return [INTERCEPT] * p.intercept + list(p._table.feature_names)


def _axes(p: e.Params, problem: DescentProblem, changed: Collection[str]) -> dict[str, str]:
    """Two different names where there are two: the one chosen last has its way."""
    names, sides = _names(p), ["horizontal", "vertical"]
    for side in sides:
        if side in changed and (name := getattr(p, side)) not in (None, *names):
            raise e.ParameterError(f"{side} cannot be {name!r}.{suggestion(name, names)}")
    defaults = (
        [names[j] for j in sorted(weights_by_effect(problem)[:2])]
        if p._table.n_columns > 1
        else names
    )
    kept: dict[str, str] = {}
    for side in sorted(sides, key=lambda side: side not in changed):
        if getattr(p, side) in names and getattr(p, side) not in kept.values():
            kept[side] = getattr(p, side)
    for side in sides:
        kept.setdefault(side, next((n for n in defaults if n not in kept.values()), names[0]))
    return kept


def _step_stops(problem: DescentProblem) -> list[float]:
    return [float(share) * step_limit(problem.loss) for share in _SHARES]


def _counts(horizon: int) -> list[int]:
    return sorted({round(k * horizon / 120) for k in range(121)})


def _title(p: e.Params, what: str) -> str:
    if len(p._window.axes) == 1:
        return f"the {what}"
    if p._table.n_columns > 2:
        return f"contours, other weights {'at their best' if what == 'loss' else 'at the minimum'}"
    hides_b = p.intercept and not p.standardize and 0 not in p._window.axes
    return f"contours of the {what}{', with b at its best' * hides_b}"


def _readout(p: e.Params, problem: DescentProblem, journey: Journey, color: str) -> e.Readout:
    k = min(p.n_steps, len(journey.path) - 1)
    loss = number(journey.losses[k], 5)
    if p.method == "coordinate":
        weights = journey.path[k, problem.space.first_weight :]
        zeros = (
            f"{np.count_nonzero(weights == 0):,} of {count(len(weights), 'weight')} at exactly 0"
        )
        rule = e.Tint("wⱼ ← soft(xⱼᵀ(r + xⱼwⱼ), Nλ/2) / ‖xⱼ‖²", color)
        return [
            [rule, f"   after {count(k, 'sweep')}: objective {loss}, {zeros}"],
            "λ is past λ_max: the minimum has every weight at 0."
            if p.lam >= lam_max(problem)
            else "Each move takes one weight to its best value, which may be exactly 0.",
        ]
    ratio = number(problem.loss.L / problem.loss.mu) if problem.loss.mu else "∞"
    rule = e.Tint(f"w ← w − {number(p.step)} ∇", color)
    return [
        [rule, f"   after {count(k, 'step')}: loss {loss}   L/μ = {ratio}"],
        _verdict(problem, p.step, p.standardize),
    ]


def _verdict(problem: DescentProblem, step: float, scaled: bool) -> str:
    share, limit = step / step_limit(problem.loss), f"2/L = {number(step_limit(problem.loss))}"
    if not problem.loss.L:
        return "Every column is zero, so the loss is flat and nothing moves."
    if abs(share - 1) < 1e-9:
        return f"At {limit} exactly, the iterates bounce across the valley for ever."
    if share > 1:
        return f"Above {limit}, each step overshoots by more than the last: it diverges."
    if 1000 * problem.loss.curvatures[-1] < problem.loss.L:
        advice = "" if scaled else " Try scaling the columns."
        return f"Below {limit} it converges, but with L/μ so large it crawls.{advice}"
    manner = "overshooting at each step" if share > 0.5 + 1e-9 else "without overshooting"
    flat = "" if problem.loss.mu else " Many points share the minimum; it ends at the nearest."
    return f"Below {limit} it converges, {manner}.{flat}"
