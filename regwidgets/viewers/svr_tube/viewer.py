"""SVRTube's parameters, controls and results."""

from collections.abc import Collection, Sequence
from typing import ClassVar

import numpy as np

from regwidgets import datasets
from regwidgets.data import Table
from regwidgets.engine import (
    Changes,
    Choice,
    Control,
    Flag,
    Menu,
    Number,
    ParameterError,
    Params,
    Slider,
    Stage,
    Switch,
    Update,
    linear_stops,
    log_stops,
    memo,
)
from regwidgets.plotting.scales import rounded
from regwidgets.solvers import KernelProblem, KernelRidgeFit, SVRFit, kernel_ridge
from regwidgets.viewers import points
from regwidgets.viewers.code.sklearn_kernels import sklearn_kernel
from regwidgets.viewers.code.sklearn_script import Estimator
from regwidgets.viewers.kernel_fits import KernelFitViewer
from regwidgets.viewers.kernel_fits.ranges import Range, deviation
from regwidgets.viewers.kernel_scales import Extent
from regwidgets.viewers.svr_tube.picture import Fits, draw
from regwidgets.viewers.table_fit import TableFit

_PILOT_ROWS = 200


class SVRTube(KernelFitViewer):
    """Support vector regression: only the points on and outside the tube shape the fit.

    `SVRTube(X, y)` or `SVRTube("speed", "dist", data=df)`; with no data, cars' stopping distances.

    epsilon: the tube's half-width, in the units of y.
    C, lam: the price of slack, or the penalty λ = 1/(2NC). Set either; the other follows.
    kernel: a kernel, its name or a function. Its numbers, such as `length_scale`, are options too.
    support_only: refit on the support vectors alone.
    show_ridge, ridge_lam: overlay kernel ridge, at its own λ.
    slider: "C" or "lam", whichever is to have a slider.
    intercept, standardize: fit b; scale the features (by default if there are several).
    panels: some of "fit", "dual" and "loss". Also `controls` and `projector`.

    `fit` is the fit on screen, and `X` and `y` are the data with your edits.
    """

    TITLE = "Support vector regression"
    PANELS = ("fit", "dual", "loss")
    PAIRS: ClassVar[tuple[tuple[str, ...], ...]] = (("C", "lam"),)

    epsilon = Number(low=0)
    C = Number(above=0)
    lam = Number(low=0)
    slider = Choice(None, ("C", "lam"))
    support_only = Flag(False)
    show_ridge = Flag(False)
    ridge_lam = Number(low=0)

    _last_fit: SVRFit | None = None  # saves the solver time, and never changes its answer

    @property
    def ridge_fit(self) -> TableFit:
        """The kernel ridge fit that `show_ridge` overlays."""
        p = self._params
        return TableFit(self._ridge(p, p.ridge_lam), p._table, ())

    def _example(self) -> datasets.Dataset:
        return datasets.cars()

    def _settle(self, p: Params, changed: Collection[str]) -> Changes:
        twice_n, by_lam = 2 * p._table.n_rows, "lam" in p._chosen
        if p.lam == 0:
            raise ParameterError(
                "lam must be above 0 for SVR: 0 means C = ∞, and then no single fit is best. "
                "Choose a small lam or a large C."
            )
        both = "C" in changed and "lam" in changed and p.C and p.lam
        if both and abs(twice_n * p.C * p.lam - 1) > 1e-9:
            raise ParameterError("Give C or lam, not both: they are one setting, C = 1/(2Nλ).")
        changes = dict(super()._settle(p, changed))
        p = p.replace(**changes)
        if by_lam:
            changes["C"] = 1 / (twice_n * p.lam)
        else:
            changes["C"] = p.C if "C" in p._chosen else self._box_range(p).start
            changes["lam"] = 1 / (twice_n * changes["C"])
        if p.epsilon is None:
            changes["epsilon"] = self._first_epsilon(p._given)
        if p.slider is None:
            changes["slider"] = "lam" if by_lam else "C"
        if "ridge_lam" not in p._chosen:
            changes["ridge_lam"] = self._ridge_range(p).start
        return changes

    def _box_range(self, p: Params) -> Range:
        return self._gauge(p).box_range(p._given.y, p.intercept)

    def _ranges(self, p: Params) -> dict[str, Range]:
        box, twice_n = self._box_range(p), 2 * p._given.n_rows
        lam = Range.of(*(1 / (twice_n * C) for C in (box.high, box.start, box.low)))
        return {"C": box, "lam": lam, "ridge_lam": self._ridge_range(p)}

    def _controls(self, p: Params) -> list[Control]:
        stops = {name: log_stops(r.low, r.high) for name, r in self._ranges(p).items()}
        return [
            Slider("epsilon", "ε", self._epsilons(p._given, p.intercept), place="main"),
            Slider("C", "C", stops["C"], place="main" if p.slider == "C" else "off"),
            Slider("lam", "λ", stops["lam"], place="main" if p.slider == "lam" else "off"),
            *self._kernel_controls(p),
            Switch("support_only", "keep only the support vectors"),
            Switch("show_ridge", "kernel ridge"),
            Slider(
                "ridge_lam", "its λ", stops["ridge_lam"], place="more" if p.show_ridge else "off"
            ),
            *self._data_controls(),
            Menu("slider", "slider", {"C": "C", "λ": "lam"}),
        ]

    @memo()
    def _first_epsilon(self, given: Table) -> float:
        """A tube that holds about half of the points, going by a quick fit to some of them."""
        rows = points.marks(given, _PILOT_ROWS)
        X, y = self._scaled(given, True, True)[rows], given.y[rows]
        kernel = Extent.of(X).kernels()["RBF"]
        pilot = kernel_ridge(X, y, kernel, 0.3 / len(y), intercept=True)
        return rounded(max(1.2 * float(np.median(np.abs(pilot.residuals))), deviation(y) / 20), 1)

    @memo()
    def _epsilons(self, given: Table, intercept: bool) -> Sequence[float]:
        """From 0 to a tube that holds every point, and finest where it holds only some."""
        y = given.y
        widest = rounded(1.1 * max(np.ptp(y) / 2 if intercept else np.abs(y).max(), deviation(y)))
        middle = min(max(4 * self._first_epsilon(given), widest / 5), widest)
        return sorted({*linear_stops(0, middle, 81), *linear_stops(middle, widest, 41)})

    def _full_fit(self, p: Params) -> SVRFit:
        problem = self._problem(p._table, p.kernel, p.standardize)
        return self._solved(problem, p.epsilon, p.C, p.intercept)

    @memo(1)
    def _solved(self, problem: KernelProblem, epsilon: float, C: float, intercept: bool) -> SVRFit:
        fit = problem.svr(epsilon=epsilon, C=C, intercept=intercept, start=self._last_fit)
        self._last_fit = fit
        return fit

    @memo(1)
    def _kept(self, fit: SVRFit) -> SVRFit:
        return fit.keep_support()

    def _fit(self, p: Params) -> SVRFit:
        fit = self._full_fit(p)
        return self._kept(fit) if p.support_only else fit

    def _fits(self, p: Params) -> Fits:
        ridge: KernelRidgeFit | None = self._ridge(p, p.ridge_lam) if p.show_ridge else None
        return Fits(self._full_fit(p), self._fit(p) if p.support_only else None, ridge)

    def _draw(self, stage: Stage, p: Params) -> Update:
        return draw(stage, p, self._fits, self._epsilons(p._given, p.intercept), self.LIMITS)

    def _sklearn(self, p: Params) -> Estimator:
        if not p.intercept:
            raise ValueError("scikit-learn's SVR always has an intercept. Set intercept=True.")
        kernel, imports = sklearn_kernel(p.kernel, p._table.n_columns)
        C = f"1 / (2 * len(y) * {p.lam!r})" if "lam" in p._chosen else repr(p.C)
        tolerance = rounded(1e-6 * deviation(p._table.y), 1)  # its default ignores the scale of y
        model = f"SVR({kernel}, C={C}, epsilon={p.epsilon!r}, tol={tolerance!r})"
        return Estimator(model, ("from sklearn.svm import SVR", *imports))
