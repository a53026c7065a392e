"""The parameters, controls and results of `PolynomialFit`."""

from collections.abc import Collection, Hashable, Sequence
from typing import Any, ClassVar

import numpy as np

from regwidgets import datasets
from regwidgets.arrays import LARGEST
from regwidgets.data import Limits, Table
from regwidgets.engine import (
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
    memo,
)
from regwidgets.solvers import CurveFit
from regwidgets.solvers.linear.feature_maps import SOLVERS, FeatureMap
from regwidgets.viewers.code.sklearn_script import Estimator
from regwidgets.viewers.polynomial_fit import picture, sklearn_code
from regwidgets.viewers.polynomial_fit.models import Model, OwnFeatures, Powers
from regwidgets.viewers.table_viewer import TableViewer

_USUAL_DEGREE, _USUAL_TOP, _HIGHEST = 3, 15, 30
_MOST_RESAMPLES = 40


def _function(features: Any) -> Any:
    if not (callable(features) and isinstance(features, Hashable)):
        raise ParameterError(
            "features must be one function of x, as in lambda x: [np.sin(x), np.cos(x)], "
            f"not {features!r:.60}."
        )
    return features


class PolynomialFit(TableViewer):
    """A polynomial, or a fit on your own features, with its training and held-out error.

    Takes one column `X` and `y`, or their names and `data=df`; with neither, the cars data.

    degree          from 0 to 30
    features        in place of `degree`, a function of x: lambda x: [np.sin(x), np.cos(x)]
    lam             the weight of the penalty in MSE + λ·penalty; 0 is least squares
    penalty         "ridge" or "lasso"
    max_degree      where the slider and the error curves end
    show_resamples  draw `n_resamples` refits to rows drawn with replacement
    show_residuals  draw the residuals, and a panel of them
    standardize     penalise standardised features (the default) or raw ones
    intercept, controls, panels, projector

    The result is `fit`.
    """

    TITLE = "Polynomial fit"
    PANELS = ("fit", "error", "coefficients", "residuals")
    LIMITS = Limits(max_columns=1)
    PAIRS = (("degree", "features"),)
    EXAMPLE_OPTIONS: ClassVar[Changes] = {"degree": 8}

    degree = Integer(None, 0, _HIGHEST)
    features: Param[FeatureMap | None] = Param(None, _function)
    lam = Number(0.0, 0, LARGEST)
    penalty = Choice("ridge", SOLVERS)
    max_degree = Integer(None, 1, _HIGHEST)
    show_resamples = Flag(False)
    n_resamples = Integer(20, 1, _MOST_RESAMPLES)
    show_residuals = Flag(False)
    standardize = Flag(True)

    def _example(self) -> datasets.Dataset:
        return datasets.cars()

    def _fit(self, p: Params) -> CurveFit:
        return self._model(p).fit(p.degree, p.lam)

    def _coef_names(self, p: Params) -> Sequence[str]:
        return self._fit(p).names

    def _sklearn(self, p: Params) -> Estimator:
        return sklearn_code.pipeline(p)

    def _draw(self, stage: Stage, p: Params) -> Update:
        return picture.draw(self, stage, p)

    def _note(self, p: Params) -> str:
        return "; ".join(filter(None, [super()._note(p), "held-out error by cross-validation"]))

    def _settle(self, p: Params, changed: Collection[str]) -> Changes:
        if p.features is not None and p.degree is not None and {"degree", "features"} <= {*changed}:
            raise ParameterError("Set degree or features, not both: features replace the powers.")
        if "features" in p._chosen:
            if {"features", "_table"} & {*changed}:
                self._fit(p)  # refuses a function that does not suit the data
            return {"degree": None}
        rescaled = {"standardize", "intercept"} & {*changed} and "max_degree" not in p._chosen
        top = self._usual_top(p) if p.max_degree is None or rescaled else p.max_degree
        degree = min(_USUAL_DEGREE, top) if p.degree is None else p.degree
        if "degree" not in changed:  # of a degree and a lower end to its slider, the newer holds
            degree = min(degree, top)
        return {"features": None, "degree": degree, "max_degree": max(top, degree)}

    def _usual_top(self, p: Params) -> int:
        """Just past the degree that passes through every point, and clear of any refusal."""
        top = min(_USUAL_TOP, max(_USUAL_DEGREE, len(np.unique(p._given.X))))
        return self._powers(p._given, p.penalty, p.intercept, p.standardize, top).safe_degree

    def _controls(self, p: Params) -> list[Control]:
        controls: list[Control] = []
        if p.features is None:
            controls.append(Slider("degree", "degree", range(p.max_degree + 1), place="main"))
        return [
            *controls,
            Slider("lam", "λ", self._stops(p), place="main"),
            Menu("penalty", "penalty", {name: name for name in SOLVERS}, place="main"),
            Switch("show_resamples", "resample", place="main"),
            Slider(
                "n_resamples",
                "resamples",
                range(1, _MOST_RESAMPLES + 1),
                place="more" if p.show_resamples else "off",
            ),
            Switch("show_residuals", "residuals"),
            Switch("standardize", "standardise"),
            Switch("intercept", "intercept"),
        ]

    def _stops(self, p: Params) -> tuple[float, ...]:
        return self._model(p, p._given).lam_axis.stops

    def _model(self, p: Params, table: Table | None = None, penalty: str = "") -> Model[Any]:
        options = table or p._table, penalty or p.penalty, p.intercept, p.standardize
        if p.features is None:
            return self._powers(*options, p.max_degree)
        return self._own_features(*options, p.features)

    @memo(4)
    def _powers(
        self, table: Table, penalty: str, intercept: bool, standardize: bool, max_degree: int
    ) -> Powers:
        return Powers(table, penalty, intercept, standardize, max_degree)

    @memo(4)
    def _own_features(
        self, table: Table, penalty: str, intercept: bool, standardize: bool, features: FeatureMap
    ) -> OwnFeatures:
        return OwnFeatures(table, penalty, intercept, standardize, features)
