"""The parameters, controls and results of `RegularizationPath`."""

from collections.abc import Callable, Collection
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from regwidgets import datasets
from regwidgets.arrays import LARGEST, Array, Indices
from regwidgets.data import Table
from regwidgets.engine import (
    Button,
    Changes,
    Choice,
    Control,
    Flag,
    Integer,
    Menu,
    Number,
    Param,
    ParameterError,
    Params,
    Slider,
    Stage,
    Switch,
    Update,
    linear_stops,
    memo,
)
from regwidgets.engine.controls import Place
from regwidgets.plotting.lam_axis import LamAxis
from regwidgets.plotting.scales import rounded
from regwidgets.solvers import (
    CrossValidation,
    LinearFit,
    Path,
    cross_validate,
    elastic_net,
    elastic_net_path,
)
from regwidgets.text import suggestion
from regwidgets.viewers.code.sklearn_linear import linear_estimator
from regwidgets.viewers.code.sklearn_script import Estimator
from regwidgets.viewers.regularization_path import picture
from regwidgets.viewers.regularization_path.equal_error import lams_of_equal_error
from regwidgets.viewers.regularization_path.path_panel import MOST_CURVES, MOST_MOVING_CURVES
from regwidgets.viewers.regularization_path.trace import X_AXES, Trace
from regwidgets.viewers.regularization_path.words import PENALTIES
from regwidgets.viewers.table_viewer import TableViewer

_RATIOS = linear_stops(0, 1, 21)
_RESCALES_LAM = {"penalty", "standardize", "intercept", "_table"}
_FEW_FEATURES = 30


class RegularizationPath(TableViewer):
    """Every coefficient of the lasso, ridge or the elastic net, for every λ.

    Takes arrays (`X`, `y`) or a data frame (`data=df, y="name"`); with neither, the diabetes data.

    lam          the weight of the penalty in MSE + λ·penalty; 0 is least squares
    penalty      "lasso", "ridge" or "elastic_net"
    l1_ratio     the elastic net's share of L1, from 0 (ridge) to 1 (lasso)
    knot         the last knot of the lasso at or above `lam`, from 0 at λ_max; set it to go there
    x_axis       "lam", "l1_fraction" or "df"
    compare      show ridge beside this penalty (the lasso, beside ridge) at equal training error
    highlight    the name of a feature to light up
    standardize  scale the columns before the penalty; by default, if there are several
    intercept, controls, panels, projector

    Results are `fit`, `path` and `cv`.
    """

    TITLE = "Regularisation path"
    PANELS = ("path", "cv", "coefficients", *picture.COMPARED.values())
    PAIRS = (("lam", "knot"),)
    TIED_TO_DATA = ("knot", "highlight")

    lam = Number(None, 0, LARGEST)
    penalty = Choice("lasso", PENALTIES)
    l1_ratio = Number(0.5, 0, 1)
    knot = Integer(None, 0)
    x_axis = Choice("lam", X_AXES)
    compare = Flag(False)
    highlight: Param[str | None] = Param(None, str)
    _pointed: Param[int | None] = Param()

    @property
    def path(self) -> Path:
        """The whole path: `lams`, `coefs`, `at(lam)` and, for the lasso, `knots`."""
        return self._trace(self._params).path

    @property
    def cv(self) -> CrossValidation:
        """10-fold cross-validation at the slider's stops: `mean`, `se`, `best` and `lam_1se`."""
        return self._cv(self._params)

    def _example(self) -> datasets.Dataset:
        return datasets.diabetes()

    def _fit(self, p: Params) -> LinearFit:
        return self._trace(p).path.at(p.lam)

    def _sklearn(self, p: Params) -> Estimator:
        ratio = _ratio(p, p.penalty)
        return linear_estimator(p.lam, ratio, p._table.X, p.intercept, p.standardize)

    def _draw(self, stage: Stage, p: Params) -> Update:
        return picture.draw(self, stage, p)

    def _note(self, p: Params) -> str:
        most = MOST_MOVING_CURVES if p.penalty == "elastic_net" else MOST_CURVES
        d = p._table.n_columns
        thinned = f"the {most} leading paths of {d:,} are drawn" if d > most else ""
        return "; ".join(filter(None, [super()._note(p), thinned]))

    def _settle(self, p: Params, changed: Collection[str]) -> Changes:
        names = p._table.feature_names
        if p.highlight is not None and p.highlight not in names:
            raise ParameterError(
                f"There is no feature {p.highlight!r} to highlight.{suggestion(p.highlight, names)}"
            )
        follows: dict[str, Any] = {}
        if "l1_ratio" in changed and "penalty" not in p._chosen:
            follows["penalty"] = "elastic_net"
        if p.panels and "compare" in changed and "panels" in p._chosen:
            follows["panels"] = _with_compared(p.panels, p.compare)
        rescaled = follows.get("penalty", p.penalty) != p.penalty or _RESCALES_LAM & set(changed)
        return {**follows, **self._settle_lam(p.replace(**follows), changed, bool(rescaled))}

    def _settle_lam(self, p: Params, changed: Collection[str], rescaled: bool) -> Changes:
        knots = self._trace(p).path.lams if p.penalty == "lasso" else np.zeros(0)
        lam = p.lam
        if "knot" in changed and p.knot is not None:
            if "lam" in changed and lam is not None:
                raise ParameterError("Set lam or knot, not both: each fixes the other.")
            if not len(knots):
                raise ParameterError('Only the lasso has knots. Set penalty="lasso" first.')
            if p.knot >= len(knots):
                raise ParameterError(f"knot must be from 0 to {len(knots) - 1}, not {p.knot}.")
        if "knot" in p._chosen and p.knot is not None and len(knots):
            lam = float(knots[min(p.knot, len(knots) - 1)])
        elif lam is None or (rescaled and "lam" not in p._chosen):
            lam = self._first_lam(p)
        passed = max(int(np.count_nonzero(knots >= lam)) - 1, 0)
        return {"lam": lam, "knot": passed if len(knots) else None}

    def _first_lam(self, p: Params) -> float:
        lams = [self._trace(p, end).telling_lam for end in picture.ends_of(p.penalty)]
        between = min(np.sqrt(lams[0]) * np.sqrt(lams[-1]), 5 * min(lams))
        return min(self._lam_axis(p, p.penalty).stops, key=lambda stop: abs(stop - between))

    def _controls(self, p: Params) -> list[Control]:
        def main_for(penalty: str, otherwise: Place) -> Place:
            return "main" if p.penalty == penalty else otherwise

        def best(p: Params) -> Changes:
            return self._cv(p).best

        def within_one_se(p: Params) -> Changes:
            return {"lam": self._cv(p).lam_1se}

        penalties = {label.lower(): name for name, label in PENALTIES.items()}
        beside = "beside the lasso" if p.penalty == "ridge" else "beside ridge"
        return [
            Slider("lam", "λ", self._stops(p), place="main"),
            Slider("l1_ratio", "L1 share", _RATIOS, place=main_for("elastic_net", "off")),
            Menu("penalty", "penalty", penalties, place="main"),
            *(self._knot_controls(p) if p.penalty == "lasso" else ()),
            Button("best", "Best λ", best, place=main_for("ridge", "more")),
            Button("one_se", "1-SE λ", within_one_se, place=main_for("ridge", "more")),
            Menu("x_axis", "x axis", {label: name for name, label in X_AXES.items()}),
            Switch("compare", beside),
            Switch("standardize", "standardise"),
            Switch("intercept", "intercept"),
        ]

    def _knot_controls(self, p: Params) -> list[Control]:
        knots = self._trace(p).path.lams

        def below(p: Params) -> Changes:
            return {"knot": min(int(np.count_nonzero(knots >= p.lam)), len(knots) - 1)}

        def above(p: Params) -> Changes:
            return {"knot": max(int(np.count_nonzero(knots > p.lam)) - 1, 0)}

        return [
            Button("knot_below", "◂ Knot", below, place="main"),
            Button("knot_above", "Knot ▸", above, place="main"),
            Slider("knot", "knot", range(len(knots)), place="off"),
        ]

    def _stops(self, p: Params) -> tuple[float, ...]:
        return self._trace(p).stops if p.penalty == "lasso" else self._lam_axis(p, p.penalty).stops

    def _lam_axis(self, p: Params, penalty: str) -> LamAxis:
        if penalty != "elastic_net":
            return self._trace(p, penalty).lam_axis
        # One range for every l1_ratio. λ_max is the lasso's divided by it.
        lasso, ridge = (self._trace(p, end).lam_axis for end in ("lasso", "ridge"))
        return LamAxis(min(lasso.bend, ridge.bend), rounded(max(7 * lasso.top, ridge.top)))

    def _trace(self, p: Params, penalty: str | None = None) -> Trace:
        penalty = penalty or p.penalty
        data = p._table, p.intercept, p.standardize
        if penalty == "elastic_net":
            return self._mixed_trace(*data, p.l1_ratio, self._lam_axis(p, penalty))
        return self._pure_trace(*data, _ratio(p, penalty))

    @memo(4)
    def _pure_trace(self, table: Table, intercept: bool, standardize: bool, ratio: float) -> Trace:
        path = elastic_net_path(
            table.X, table.y, ratio, intercept=intercept, standardize=standardize
        )
        return Trace(path, LamAxis.of(path), has_knots=ratio == 1)

    @memo(2)
    def _mixed_trace(
        self, table: Table, intercept: bool, standardize: bool, ratio: float, axis: LamAxis
    ) -> Trace:
        options = {"intercept": intercept, "standardize": standardize}
        path = elastic_net_path(table.X, table.y, ratio, axis.stops, **options)
        return Trace(path, axis, has_knots=False)

    def _cv(self, p: Params, penalty: str | None = None) -> CrossValidation:
        penalty = penalty or p.penalty
        data = p._table, p.intercept, p.standardize
        return self._scores(*data, _ratio(p, penalty), self._trace(p, penalty).stops)

    @memo(6)
    def _scores(
        self,
        table: Table,
        intercept: bool,
        standardize: bool,
        ratio: float,
        lams: tuple[float, ...],
    ) -> CrossValidation:
        options: Changes = {"intercept": intercept, "standardize": standardize, "l1_ratio": ratio}
        return cross_validate(elastic_net, table.X, table.y, lam=lams, **options)

    def _order(self, p: Params) -> Indices:
        """With few features, one order and one set of colours serves every option."""
        if p._table.n_columns <= _FEW_FEATURES:
            return self._pure_trace(p._table, p.intercept, True, 1.0).ranking
        return self._trace(p, picture.ends_of(p.penalty)[0]).ranking

    @memo(2)
    def _matcher(self, other: Trace) -> Callable[[Path, ArrayLike], Array]:
        return lams_of_equal_error(other.path)

    @memo(4)
    def _stop_places(self, own: Trace, shown: Trace, x_axis: str) -> Array:
        """Where the slider's stops lie in a panel that shows its own trace, or another."""
        lams = own.stops if shown is own else self._matcher(shown)(own.path, own.stops)
        return shown.places(x_axis, lams)


def _ratio(p: Params, penalty: str) -> float:
    """Only the elastic net reads `l1_ratio`, so the others' backdrops do not depend on it."""
    return float(p.l1_ratio if penalty == "elastic_net" else penalty == "lasso")


def _with_compared(panels: tuple[str, ...], compare: bool) -> tuple[str, ...]:
    """The chosen panels, with their twins for the second penalty added or taken away."""
    own = tuple(name for name in panels if name not in picture.COMPARED.values())
    twins = tuple(picture.COMPARED[name] for name in own if name in picture.COMPARED)
    return (own + twins if compare else own) or panels
