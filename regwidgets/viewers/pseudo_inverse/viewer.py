"""The parameters, controls and read-out of `PseudoInverse`."""

from collections.abc import Collection
from typing import Any

import numpy as np

from regwidgets import datasets
from regwidgets import engine as e
from regwidgets.arrays import Array, as_floats
from regwidgets.data import Limits, Table
from regwidgets.plotting.palette import color_of
from regwidgets.plotting.scales import rounded
from regwidgets.solvers import LinearFit, ridge_path, svd
from regwidgets.text import count, number
from regwidgets.viewers.code.sklearn_linear import linear_estimator
from regwidgets.viewers.code.sklearn_script import Estimator
from regwidgets.viewers.heights import fitting_height
from regwidgets.viewers.pseudo_inverse import circle
from regwidgets.viewers.pseudo_inverse import solutions as charts
from regwidgets.viewers.pseudo_inverse.solution_set import SolutionSet
from regwidgets.viewers.table_viewer import TableViewer

_KM_IN_A_MILE = 1.609344
_VIEWS = {"solutions": ("solutions", "weights", "predictions"), "matrix": ("circle", "steps")}
_VIEW_MENU = {"the solutions": "solutions", "a matrix's SVD": "matrix"}
_PROGRESS = e.linear_stops(0, 3)


def _two_by_two(value: Any) -> circle.Matrix:
    matrix = as_floats(value, "matrix")
    if matrix.shape != (2, 2):
        raise e.ParameterError(f"matrix must be 2×2, but its shape is {matrix.shape}.")
    return tuple(map(tuple, (matrix + 0.0).tolist()))


class PseudoInverse(TableViewer):
    """The line of equally good solutions with the shortest on it, and the SVD that finds it.

    X, y, data: arrays, or columns of a data frame; one row is enough. Without them, cars' stopping
        distances against their speed in both mph and km/h.
    offset: how far the weights are moved along the null space.
    lam: ridge's λ. As it falls to 0, ridge arrives at the shortest solution.
    view: "solutions", or "matrix" for a 2×2 `matrix` that takes the unit circle to an ellipse.
    progress: how far that has got: 1 after Vᵀ, 2 after Σ and 3 after U.
    standardize, intercept: whether the columns are scaled, and whether there is a b.
    panels: any of "solutions", "weights", "predictions", "circle" and "steps".

    Results: `fit`, `shortest`, `null_direction` and `rank`.
    """

    TITLE = "The pseudo-inverse"
    PANELS = (*_VIEWS["solutions"], *_VIEWS["matrix"])
    LIMITS = Limits(min_rows=1)
    TIED_TO_DATA = ("offset",)

    offset = e.Number(0.0)
    lam = e.Number(0.0, 0)
    view = e.Choice(None, _VIEWS)
    matrix: e.Param[circle.Matrix] = e.Param(check=_two_by_two)
    progress = e.Number(3.0, 0, 3)
    standardize = e.Flag(auto=lambda p: p._given.n_columns > 1 and not p._is_example)
    intercept = e.Flag()
    _reach: e.Param[float] = e.Param(0.0)  # of the circle's panel

    @property
    def shortest(self) -> Array:
        """X†y, in the data's own units."""
        return self._solutions(self._params).fit(0, 0).coef

    @property
    def null_direction(self) -> Array:
        """What one unit of `offset` adds to `fit.coef`: zeros if there is no null space."""
        solutions = self._solutions(self._params)
        return solutions.null_direction / solutions.path.scale

    @property
    def rank(self) -> int:
        """The number of independent columns, after centring if there is an intercept."""
        return int(self._solutions(self._params).rank)

    def _example(self) -> Table:
        cars = datasets.cars()
        speeds = cars.X * (1, _KM_IN_A_MILE)
        return Table(speeds, cars.y, ("mph", "km/h"), cars.target_name)

    def _fit(self, p: e.Params) -> LinearFit:
        return self._solutions(p).fit(p.lam, p.offset)

    def _sklearn(self, p: e.Params) -> Estimator:
        estimator = linear_estimator(p.lam, 0.0, p._table.X, p.intercept, p.standardize)
        remark = "Without the offset: other weights, but the same predictions on these rows."
        return estimator.remarked(remark) if p.offset else estimator

    def _solutions(self, p: e.Params) -> SolutionSet:
        return self._solve(p._table, p.intercept, p.standardize)

    @e.memo()
    def _solve(self, table: Table, intercept: bool, standardize: bool) -> SolutionSet:
        path = ridge_path(table.X, table.y, intercept=intercept, standardize=standardize)
        return SolutionSet(path)

    def _settle(self, p: e.Params, changed: Collection[str]) -> e.Changes:
        new: dict[str, Any] = {}
        if p.intercept is None:
            new["intercept"] = p._table.n_rows > 1  # b alone would fit a single row
        matrix = new["matrix"] = p.matrix or ((1.6, 1.0), (-0.2, 1.2))
        if p.view is None:
            new["view"] = "matrix" if {"matrix", "progress"} & set(p._chosen) else "solutions"
        if "panels" in changed and p.panels and "view" not in changed:
            new["view"] = "matrix" if p.panels[0] in _VIEWS["matrix"] else "solutions"
        # A drag ends inside the panel, so it never moves the limits.
        largest = max(np.abs(np.array(matrix) / [[1.15], [1]]).max(), 1.0)
        if not p._reach / 20 < largest <= p._reach * 1.05:
            new["_reach"] = 1.3 * max(float(np.linalg.norm(matrix, 2)), 1.0)
        return new

    def _stops(self, p: e.Params) -> tuple[tuple[float, ...], tuple[float, ...]]:
        """Those of `offset` and of `lam`."""
        solutions = self._solutions(p)
        furthest = rounded(1.2 * charts.reach(solutions))
        high, low = (rounded(lam, 1) for lam in solutions.path.grid(2))
        return e.linear_stops(-furthest, furthest), (0.0, *e.log_stops(low, high, 120))

    def _controls(self, p: e.Params) -> list[e.Control]:
        (offsets, lams), shown = self._stops(p), _shown(p)
        data: Any = "off" if shown.isdisjoint(_VIEWS["solutions"]) else "main"
        matrix: Any = "off" if shown.isdisjoint(_VIEWS["matrix"]) else "main"
        null: Any = data if self._solutions(p).nullity else "off"
        folded: Any = "off" if data == "off" else "more"
        return [
            e.Slider("offset", "along the null space", offsets, place=null),
            e.Slider("lam", "ridge λ", lams, place=data),
            e.Slider("progress", "Vᵀ, Σ, U", _PROGRESS, place=matrix),
            e.Button("flatten", "Set σ₂ to 0", _flatten, place=matrix),
            e.Menu("view", "show", _VIEW_MENU, place="off" if p.panels else "main"),
            e.Switch("standardize", "standardise", place=folded),
            e.Switch("intercept", "intercept", place=folded),
        ]

    def _note(self, p: e.Params) -> str:
        return "" if _shown(p).isdisjoint(_VIEWS["solutions"]) else super()._note(p)

    def _draw(self, stage: e.Stage, p: e.Params) -> e.Update:
        shown, table, solutions = _shown(p), p._table, self._solutions(p)
        ax = stage.panels(
            "solutions",
            ("weights", "predictions"),
            "circle",
            "steps",
            widths=(8, 5, 7, 7),
            hidden=set(self.PANELS) - shown,
            heights={"predictions": 1.25},
            height=fitting_height(stage, 380, p.panels),
        )
        of_weights, of_matrix = [], []
        (offsets, lams), names = self._stops(p), table.feature_names
        if "solutions" in shown:
            scaled = [f"{'scaled ' * p.standardize}{name}" for name in names]
            chart = charts.plane_chart(stage, ax["solutions"], solutions, scaled, offsets, lams)
            of_weights.append(chart)
        if "weights" in shown:
            of_weights.append(
                charts.weights_chart(stage, ax["weights"], solutions, names, offsets[-1])
            )
        if "predictions" in shown:
            of_weights.append(charts.predictions_chart(stage, ax["predictions"], solutions, table))
        if "circle" in shown:
            of_matrix.append(circle.circle_chart(stage, ax["circle"], p._reach))
        if "steps" in shown:
            of_matrix.append(circle.steps_chart(stage, ax["steps"]))

        def update(p: e.Params) -> e.Readout:
            lines: list[Any] = []
            if of_weights:
                w = solutions.weights(p.lam, p.offset)
                for show in of_weights:
                    show(w, p)
                lines += _readout(solutions, w, p, stage.theme)
            if of_matrix:
                steps = circle.Steps.of(p.matrix)
                for move in of_matrix:
                    move(steps, p)
                lines += circle.matrix_readout(steps, p, stage.theme)
            return lines

        return update


def _shown(p: e.Params) -> set[str]:
    return set(p.panels or _VIEWS[p.view])


def _flatten(p: e.Params) -> e.Changes:
    return {"matrix": svd(p.matrix).approx(1)}


def _readout(solutions: SolutionSet, w: Array, p: e.Params, theme: e.Theme) -> e.Readout:
    offset = p.offset * bool(solutions.nullity)
    base = e.Tint(f"ridge(λ = {number(p.lam)})", color_of("ridge", theme)) if p.lam else "X†y"
    move = f" {'−' if offset < 0 else '+'} {number(abs(offset))} v" if offset else ""
    values = f" = ({', '.join(map(number, w))})" if len(w) <= 3 else ""
    sizes = f"   ‖w‖ = {number(float(np.linalg.norm(w)))}   MSE {number(solutions.mse(w), 4)}"
    return [[e.Tint("w", theme.orange), " = ", base, move + values + sizes], _remark(solutions, p)]


def _remark(solutions: SolutionSet, p: e.Params) -> str:
    if not solutions.rank:
        return "No column varies, so all weights predict the same, and the shortest are 0."
    if not solutions.nullity:
        return "The columns are independent: there is no null space, and X†y is the one solution."
    if p.lam:
        return "Ridge has no part in the null space, so as λ falls to 0 it arrives at X†y."
    rank = f"{count(solutions.n_weights, 'weight')} but rank {solutions.rank:,}"
    several = f"one of {solutions.nullity:,} null directions"
    which = f"v, {'the null direction' if solutions.nullity == 1 else several},"
    return f"{rank}: a move along {which} changes no prediction, and lengthens w."
