"""The parameters of ConstraintGeometry, and how they follow from each other."""

from collections.abc import Collection
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from regwidgets import datasets
from regwidgets.arrays import LARGEST, Array
from regwidgets.data import Limits, Table
from regwidgets.engine import (
    Changes,
    Choice,
    Control,
    Flag,
    Menu,
    Number,
    Param,
    ParameterError,
    Params,
    Point,
    Pointer,
    Readout,
    Slider,
    Stage,
    Switch,
    Update,
    memo,
)
from regwidgets.solvers import ConstrainedFit
from regwidgets.solvers.linear.constrained import (
    Solution,
    with_penalty,
    within_budget,
)
from regwidgets.solvers.numerics.norm_balls import SMALLEST_P, Ball, ElasticBall, NormBall
from regwidgets.solvers.numerics.scaling import Problem, prepare
from regwidgets.solvers.quadratic_loss import QuadraticLoss
from regwidgets.text import count, suggestion
from regwidgets.viewers.code.sklearn_linear import linear_estimator
from regwidgets.viewers.code.sklearn_script import Estimator
from regwidgets.viewers.code.source import call
from regwidgets.viewers.constraint_geometry import ranges, words
from regwidgets.viewers.constraint_geometry.panel import BallPanel, height_for
from regwidgets.viewers.constraint_geometry.solution_path import lam_matches, solution_path
from regwidgets.viewers.heights import fitting_height
from regwidgets.viewers.table_viewer import TableViewer

DISC = NormBall(2.0)
Source = tuple[Table, str, str, bool, bool]  # the data, two of its columns, intercept, standardize


class ConstraintGeometry(TableViewer):
    """Least squares in two weights, held inside an L1 ball and inside an L2 ball.

    Parameters
    ----------
    X, y, data : the table, with two or more features. By default, the diabetes data.
    first, second : the two features, by name or position.
    t, lam : the budget, or the penalty that matches it. The one set last holds in both panels.
    p : the first ball is ‖w‖ₚ ≤ t, for p from 0.25 to `math.inf`.
    l1_ratio : setting this ρ makes it the elastic net's ρ‖w‖₁ + (1 − ρ)‖w‖² ≤ t.
    ball : "norm" or "elastic_net": which of `p` and `l1_ratio` is in use.
    optimum, correlation : the least-squares weights and the features' correlation. They start
        as the data's; change them to ask "what if".
    zeros, trace : whether to shade the optima that give a zero, and to draw the solution for all t.
    intercept, standardize, controls, panels ("ball", "ridge"), projector : as in every viewer.

    `solutions` holds each panel's fit, and `fit` is the first panel's.
    """

    TITLE = "Loss ellipses meeting a constraint"
    PANELS = ("ball", "ridge")
    LIMITS = Limits(min_columns=2)
    PAIRS = (("t", "lam"),)
    TIED_TO_DATA = ("first", "second", "optimum", "correlation")
    EXAMPLE_OPTIONS = {"first": "bmi", "second": "s6"}  # noqa: RUF012

    first: Param[Any] = Param()
    second: Param[Any] = Param()
    ball = Choice("norm", ("norm", "elastic_net"))
    p = Number(1.0, SMALLEST_P, infinite=True)
    l1_ratio = Number(0.5, 0, 1)
    optimum = Point()
    correlation = Number(None, -1, 1)
    t = Number(None, 0)
    lam = Number(None, 0, infinite=True)
    zeros = Flag(True)
    trace = Flag(True)

    _source: Param[Source] = Param()
    _home: Param[tuple[float, ...]] = Param()  # the optimum that the axes and sliders were made for

    @property
    def solutions(self) -> dict[str, ConstrainedFit]:
        """The fit in each panel, "ball" and "ridge", on the two chosen features."""
        return self._solutions(self._params)

    def _example(self) -> Table:
        # Weights near 1, where the elastic net's two terms are of a size and its ball has a shape.
        data = datasets.diabetes()
        return Table(data.X, data.y / 20, tuple(data.feature_names), f"{data.target_name} ÷ 20")

    def _settle(self, p: Params, changed: Collection[str]) -> Changes:
        first, second = _two_columns(p, changed)
        source = (p._table, first, second, p.intercept, p.standardize)
        settled: dict[str, Any] = {"first": first, "second": second, "_source": source}
        fresh = source != p._source
        for name, value in self._from_data(source).items():
            if getattr(p, name) is None or (fresh and name not in changed):
                settled[name] = value
        optimum = settled.get("optimum", p.optimum)
        if max(map(abs, optimum)) > LARGEST:
            raise ParameterError(f"optimum must lie within ±{LARGEST:g}, not at {optimum}.")
        if fresh or ("_home" not in changed and not ranges.suits(p._home, optimum)):
            settled["_home"] = optimum
        shapes = [name for name in changed if name in ("p", "l1_ratio")]
        if shapes and "ball" not in changed:
            settled["ball"] = "norm" if shapes[-1] == "p" else "elastic_net"

        p = p.replace(**settled)
        if not {"t", "lam"} & set(p._chosen):
            p = p.replace(t=ranges.first_budget(_ball(p), p._home))
        solution = self._solution(p, "ball")
        return settled | {"t": solution.t, "lam": solution.lam}

    def _controls(self, p: Params) -> list[Control]:
        ball, elastic = _ball(p), p.ball == "elastic_net"
        names = {name: name for name in p._table.feature_names}
        spread = float(self._data_loss(p._source).scales.max())
        return [
            Slider("t", "budget t", ranges.budgets(ball, p._home), place="main"),
            Slider("lam", "penalty λ", ranges.lams(ball, p._home, spread), place="main"),
            Slider("p", "norm p", ranges.POWERS, place="off" if elastic else "main"),
            Slider("l1_ratio", "L1 ratio ρ", ranges.RATIOS, place="main" if elastic else "off"),
            Slider("correlation", "correlation", ranges.CORRELATIONS, place="main"),
            Menu("ball", "ball", {"p-norm": "norm", "elastic net": "elastic_net"}),
            Menu("first", "w₁ is for", names),
            Menu("second", "w₂ is for", names),
            Switch("zeros", "shade where a zero comes"),
            Switch("trace", "trace as t grows"),
            Switch("standardize", "standardise"),
            Switch("intercept", "intercept"),
        ]

    def _needed_options(self, p: Params) -> dict[str, Any]:
        # t and lam give the same first panel, but the one that holds also sets the second.
        if "lam" in p._chosen:
            return super()._needed_options(p) | {"lam": p.lam}
        return super()._needed_options(p.replace(_chosen=(*p._chosen, "t")))

    def _note(self, p: Params) -> str:
        moved = "optimum or correlation set by hand, not from the data" * self._is_moved(p)
        return "; ".join(filter(None, [super()._note(p), moved]))

    def _draw(self, stage: Stage, p: Params) -> Update:
        def move(p: Params, at: Pointer) -> Changes:
            return {"optimum": (at.x, at.y), "_home": p._home}

        height = height_for(stage, len(p.panels or self.PANELS))
        axes = stage.panels(*self.PANELS, height=fitting_height(stage, height, p.panels))
        panels = {}
        for name, ax in axes.items():
            if ax.get_visible():
                panels[name] = BallPanel(stage, ax, p._home, (p.first, p.second))
                stage.drag(
                    ax, f"optimum_{name}", move, lambda p: [p.optimum], "Drag the optimum ŵ."
                )

        def update(p: Params) -> Readout:
            loss, results = self._loss(p), []
            solutions = [self._solution(p, name) for name in panels]
            for panel, solution in zip(panels.values(), solutions, strict=True):
                path = self._trace(loss, solution.ball)
                panel.show(loss, solution, path if p.trace else path[:0], shade=p.zeros)
                matched = "lam" in p._chosen or lam_matches(loss, solution, path)
                results += words.result(solution, matched, stage.theme)
            return [results[1:], words.explanation(loss, solutions[0], (p.first, p.second))]

        return update

    @memo()
    def _problem(self, source: Source) -> Problem:
        table, _, _, intercept, standardize = source
        return prepare(table.X[:, _positions(source)], table.y, intercept, standardize)

    @memo()
    def _data_loss(self, source: Source) -> QuadraticLoss:
        return QuadraticLoss.of(self._problem(source))

    @memo()
    def _from_data(self, source: Source) -> Changes:
        own = self._data_loss(source)
        return {"optimum": tuple(own.optimum.tolist()), "correlation": own.correlation}

    def _is_moved(self, p: Params) -> bool:
        return any(getattr(p, name) != own for name, own in self._from_data(p._source).items())

    def _loss(self, p: Params) -> QuadraticLoss:
        own = self._data_loss(p._source)
        return self._moved_loss(own, p.optimum, p.correlation) if self._is_moved(p) else own

    @memo()
    def _moved_loss(
        self, own: QuadraticLoss, optimum: tuple[float, ...], correlation: float
    ) -> QuadraticLoss:
        return QuadraticLoss.around(optimum, correlation, np.where(own.scales > 0, own.scales, 1))

    def _solution(self, p: Params, panel: str) -> Solution:
        ball = _ball(p) if panel == "ball" else DISC
        if "lam" in p._chosen:
            return self._solved(self._loss(p), ball, lam=p.lam)
        # The elastic net's budget is not a length, so the disc takes that ball's reach.
        return self._solved(self._loss(p), ball, t=p.t if panel == "ball" else _ball(p).radius(p.t))

    @memo(4)
    def _solved(
        self, loss: QuadraticLoss, ball: Ball, t: float = 0, lam: float | None = None
    ) -> Solution:
        return within_budget(loss, ball, t) if lam is None else with_penalty(loss, ball, lam)

    @memo(4)
    def _trace(self, loss: QuadraticLoss, ball: Ball) -> Array:
        return solution_path(loss, ball)

    def _solutions(self, p: Params) -> dict[str, ConstrainedFit]:
        problem, loss = self._problem(p._source), self._loss(p)
        return {name: self._solution(p, name).checked_fit(problem, loss) for name in self.PANELS}

    def _fit(self, p: Params) -> ConstrainedFit:
        """With a zero for each other feature, so that it predicts from the whole table."""
        fit = self._solutions(p)["ball"]
        coef, center = np.zeros((2, p._table.n_columns))
        coef[_positions(p._source)], center[_positions(p._source)] = fit.coef, fit.x_center
        return replace(fit, coef=coef, x_center=center)

    def _sklearn(self, p: Params) -> Estimator:
        if self._is_moved(p):
            raise ValueError(
                "The optimum or the correlation was set by hand, so no fit to the data matches "
                "the picture. Set both to None first."
            )
        if p.ball == "norm" and p.p not in (1, 2):
            raise ValueError("scikit-learn has no such penalty. Set p to 1 or 2, or set l1_ratio.")
        rho = p.l1_ratio if p.ball == "elastic_net" else 2 - p.p
        return _on_columns(
            linear_estimator(p.lam, rho, p._table.X, p.intercept, p.standardize), p._source
        )


def _on_columns(estimator: Estimator, source: Source) -> Estimator:
    if source[0].n_columns == 2:
        return estimator
    choose = f'make_column_transformer(("passthrough", {_positions(source)}))'
    imports = (
        "from sklearn.compose import make_column_transformer",
        "from sklearn.pipeline import make_pipeline",
    )
    steps = call("make_pipeline", [choose, estimator.expression], {})
    return Estimator(steps, (*imports, *estimator.imports))


def _ball(p: Params) -> Ball:
    return NormBall(p.p) if p.ball == "norm" else ElasticBall(p.l1_ratio)


def _positions(source: Source) -> list[int]:
    return [source[0].feature_names.index(name) for name in source[1:3]]


def _two_columns(p: Params, changed: Collection[str]) -> tuple[str, str]:
    """The names of `first` and `second`. Choosing the other axis's feature swaps the two."""
    names = p._table.feature_names
    first, second = _column(p.first, names), _column(p.second, names)
    before = p._source[1:3] if p._source else ()
    if first is not None and first == second:
        asked = {"first", "second"} & set(changed) & set(p._chosen)
        if len(asked) == 2:
            raise ParameterError(f"first and second are both {first!r}. Choose two features.")
        first, second = (None, second) if "second" in asked else (first, None)
    spare = (name for name in (*before, *names) if name not in (first, second))
    first = next(spare) if first is None else first
    return first, next(spare) if second is None else second


def _column(choice: object, names: tuple[str, ...]) -> str | None:
    if choice is None or (isinstance(choice, str) and choice in names):
        return choice
    if isinstance(choice, Integral) and not isinstance(choice, bool):
        if not 0 <= int(choice) < len(names):
            raise ParameterError(
                f"There is no feature {choice}: X has {count(len(names), 'column')}."
            )
        return names[int(choice)]
    raise ParameterError(f"There is no feature {choice!r}.{suggestion(choice, names)}")
