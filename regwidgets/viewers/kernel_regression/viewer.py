"""KernelRegression's parameters, controls and results."""

from collections.abc import Collection
from typing import ClassVar

import numpy as np

from regwidgets import datasets
from regwidgets.data import Table
from regwidgets.engine import (
    Changes,
    Control,
    Flag,
    Integer,
    Number,
    Param,
    Params,
    Slider,
    Stage,
    Switch,
    Update,
    log_stops,
    memo,
)
from regwidgets.kernels import Kernel
from regwidgets.solvers import CurveFit, KernelRidgeFit
from regwidgets.viewers.code.sklearn_kernels import sklearn_kernel
from regwidgets.viewers.code.sklearn_script import Estimator
from regwidgets.viewers.kernel_fits import KernelFitViewer
from regwidgets.viewers.kernel_fits.ranges import Range
from regwidgets.viewers.kernel_regression.picture import draw
from regwidgets.viewers.kernel_regression.primal import PrimalProblem, has_primal
from regwidgets.viewers.table_fit import TableFit


class KernelRegression(KernelFitViewer):
    """Kernel ridge regression: the fit is a sum of bumps, one for each point.

    `KernelRegression(X, y)` or `KernelRegression("x", "y", data=df)`; with no data, unemployment.

    lam: the penalty λ in α = (K + NλI)⁻¹y.
    kernel: a kernel, its name or a function. Its numbers, such as `length_scale`, are options too.
    show_bumps: draw each point's bump αᵢκ(xᵢ, ·).
    n_bumps: add up only this many of them, from the left.
    show_primal: where the feature map is finite, overlay plain ridge on its features.
    intercept, standardize: fit b (off by default); scale the features (if there are several).
    panels: some of "fit", "dual" and "bumps". Also `controls` and `projector`.

    `fit` is the fit on screen, `primal_fit` the same function as weights on features, and `X` and
    `y` are the data with your edits.
    """

    TITLE = "Kernel ridge regression"
    PANELS = ("fit", "bumps", "dual")
    TIED_TO_DATA: ClassVar[tuple[str, ...]] = ("n_bumps",)
    REACH = 0.25  # narrow bumps can be told apart

    lam = Number(low=0)
    intercept = Flag(False)
    show_bumps = Flag(True)
    n_bumps = Integer(low=0)
    show_primal = Flag(True)
    _finite: Param[bool] = Param(False)  # the feature map; `_draw` may read it, unlike `kernel`

    @property
    def primal_fit(self) -> TableFit:
        """Plain ridge on the kernel's feature map, solved without the Gram matrix."""
        p = self._params
        fit = self._primal(p)
        return TableFit(fit, p._table, fit.names)

    def _example(self) -> Table:
        longley = datasets.longley()
        year, unemployed = (longley.select(name).X for name in ("year", "unemployed"))
        return Table(
            year - 1947,
            unemployed.ravel() / 1000,
            ("years since 1947",),
            "US unemployed (millions)",
        )

    def _settle(self, p: Params, changed: Collection[str]) -> Changes:
        changes = dict(super()._settle(p, changed))
        p, n = p.replace(**changes), p._table.n_rows
        changes["_finite"] = p.kernel.n_features(1) is not None
        if "lam" not in p._chosen:
            changes["lam"] = self._ridge_range(p).start
        if "n_bumps" in changed and (p.n_bumps or 0) > n:
            raise type(self).n_bumps.refuse(p.n_bumps, f"at most the number of points, {n:,}")
        if "n_bumps" not in p._chosen or p.n_bumps >= n:
            # All of them stays all of them when a point is added.
            changes |= {"n_bumps": n, "_chosen": tuple(c for c in p._chosen if c != "n_bumps")}
        return changes

    def _ranges(self, p: Params) -> dict[str, Range]:
        return {"lam": self._ridge_range(p)}

    def _controls(self, p: Params) -> list[Control]:
        lams = self._ridge_range(p)
        counts = np.unique(np.linspace(0, p._table.n_rows, 121).round().astype(int)).tolist()
        has_curve = p._table.n_columns == 1
        finite = has_primal(p.kernel, p._table)
        return [
            Slider("lam", "λ", log_stops(lams.low, lams.high), place="main"),
            *self._kernel_controls(p),
            Slider("n_bumps", "bumps added", counts, place="more" if has_curve else "off"),
            Switch("show_bumps", "bumps", place="more" if has_curve else "off"),
            Switch("show_primal", "primal fit", place="more" if finite else "off"),
            *self._data_controls(),
        ]

    def _fit(self, p: Params) -> KernelRidgeFit:
        return self._ridge(p, p.lam)

    def _primal(self, p: Params) -> CurveFit:
        return self._primal_problem(p._table, p.kernel, p.standardize, p.intercept).fit(p.lam)

    @memo(1)
    def _primal_problem(
        self, table: Table, kernel: Kernel, standardize: bool, intercept: bool
    ) -> PrimalProblem:
        return PrimalProblem(table, kernel, standardize, intercept)

    def _draw(self, stage: Stage, p: Params) -> Update:
        return draw(stage, p, self._fit, self._primal, self.LIMITS)

    def _sklearn(self, p: Params) -> Estimator:
        kernel, imports = sklearn_kernel(p.kernel, p._table.n_columns)
        alpha = f"alpha=len(y) * {p.lam!r}"
        if not p.intercept:
            imports += ("from sklearn.kernel_ridge import KernelRidge",)
            return Estimator(f"KernelRidge({kernel}, {alpha})", imports)
        # KernelRidge has no intercept. KernelPCA writes out the centred features, for plain ridge.
        imports += (
            "from sklearn.decomposition import KernelPCA",
            "from sklearn.linear_model import Ridge",
            "from sklearn.pipeline import make_pipeline",
        )
        return Estimator(f"make_pipeline(KernelPCA({kernel}), Ridge({alpha}))", imports)
