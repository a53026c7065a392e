"""The parameters, controls and results of `RegularizationPath`."""

from __future__ import annotations

from collections.abc import Collection

from regwidgets import datasets
from regwidgets import engine as e
from regwidgets.arrays import LARGEST
from regwidgets.engine.controls import Place
from regwidgets.solvers import CrossValidation, LinearFit, Path
from regwidgets.text import suggestion
from regwidgets.viewers.code.sklearn_linear import linear_estimator
from regwidgets.viewers.code.sklearn_script import Estimator
from regwidgets.viewers.regularization_path import model, panels, path_panel
from regwidgets.viewers.table_viewer import TableViewer


class RegularizationPath(TableViewer):
    """Every coefficient of the lasso, ridge or the elastic net, for every λ.

    It minimises (1/N)‖y − Xw − b‖² + λ(ρ‖w‖₁ + (1 − ρ)‖w‖²), with ρ = 1 for the lasso and 0 for
    ridge. With no data it shows the diabetes data.

    Attributes
    ----------
    fit : TableFit
        The fit at `lam`, in the data's own units.
    path : Path
        The fits at every λ.
    cv : CrossValidation
        The 10-fold error at each stop of the λ slider.

    Examples
    --------
    >>> import regwidgets as rw
    >>> w = rw.RegularizationPath(lam=30)
    >>> [name for name, coef in zip(w.feature_names, w.fit.coef) if coef]
    ['bmi', 'bp', 's3', 's5']
    """

    TITLE = "Regularisation path"
    PANELS = ("path", "cv", "coefficients", *panels.COMPARED.values())

    lam = e.Number(
        low=0,
        high=LARGEST,
        help="The weight λ of the penalty; 0 is least squares. By default, from cross-validation.",
        auto=model.default_lam,
        label="λ",
        stops=model.lam_stops,
        place="main",
    )
    l1_ratio = e.Number(
        0.5,
        low=0,
        high=1,
        help="The elastic net's share ρ of L1, from 0 (ridge) to 1 (the lasso).",
        label="L1 share",
        stops=e.linear_stops(0, 1, 21),
        place=lambda p: "main" if p.penalty == "elastic_net" else "off",
    )
    penalty = e.Choice(
        None,
        model.PENALTIES,
        help="By default the lasso or, once `l1_ratio` is set, the elastic net.",
        auto=lambda p: "elastic_net" if "l1_ratio" in p._chosen else "lasso",
        label="penalty",
        place="main",
    )
    knot = e.Integer(
        low=0,
        help="The lasso's last knot at or above `lam`, from 0 at λ_max. Set it to go there.",
        instead_of="lam",
        tied_to_data=True,
        label="knot",
        stops=lambda p: range(len(model.sampled_path(p).knots)),
        place="off",
    )
    x_axis = e.Choice("lam", model.X_AXES, help="What the paths are drawn against.", label="x axis")
    compare = e.Flag(
        False,
        help="Whether to draw ridge (or, for ridge, the lasso) alongside, at equal training error.",
        label=lambda p: "beside the lasso" if p.penalty == "ridge" else "beside ridge",
    )
    highlight: e.Param[str | None] = e.Param(
        None, str, help="The name of a feature to light up.", tied_to_data=True
    )
    _pointed: e.Param[int | None] = e.Param(transient=True)

    @property
    def path(self) -> Path:
        """The whole path: `lams`, `coefs`, `at(lam)` and, for the lasso, `knots`."""
        return model.sampled_path(self._params).path

    @property
    def cv(self) -> CrossValidation:
        """10-fold cross-validation at the slider's stops: `mean`, `se`, `best` and `lam_1se`."""
        return model.cross_validation(self._params)

    def _example(self) -> datasets.Dataset:
        return datasets.diabetes()

    def _fit(self, p: e.Params) -> LinearFit:
        return model.sampled_path(p).path.at(p.lam)

    def _sklearn(self, p: e.Params) -> Estimator:
        X, y = p._table.X, p._table.y
        return linear_estimator(p.lam, model.l1_ratio(p), X, p.intercept, p.standardize, y)

    def _draw(self, stage: e.Stage, p: e.Params) -> e.Update:
        return panels.draw(stage, p)

    def _note(self, p: e.Params) -> str:
        most, d = path_panel.most_curves(p), p._table.n_columns
        thinned = f"the {most} leading paths of {d:,} are drawn" if d > most else ""
        return "; ".join(filter(None, [super()._note(p), thinned]))

    def _settle(self, p: e.Params, changed: Collection[str]) -> e.Changes:
        names = p._table.feature_names
        if p.highlight is not None and p.highlight not in names:
            raise e.ParameterError(
                f"There is no feature {p.highlight!r} to highlight.{suggestion(p.highlight, names)}"
            )
        follows = _lam_and_knot(p, changed)
        if p.panels and "compare" in changed:
            return {**follows, "panels": panels.with_compared(p.panels, p.compare)}
        return follows

    def _controls(self, p: e.Params) -> list[e.Control]:
        place: Place = "main" if p.penalty == "ridge" else "more"
        cv = model.cross_validation
        buttons = [
            e.Button("best", "Best λ", lambda p: cv(p).best, place=place),
            e.Button("one_se", "1-SE λ", lambda p: {"lam": cv(p).lam_1se}, place=place),
        ]
        if p.penalty == "lasso":
            buttons.append(e.Button("knot_below", "◂ Knot", _knot_below, place="main"))
            buttons.append(e.Button("knot_above", "Knot ▸", _knot_above, place="main"))
        return [*super()._controls(p), *buttons]


def _lam_and_knot(p: e.Params, changed: Collection[str]) -> e.Changes:
    """The two kept in step. Whichever was set last holds."""
    lams = [knot.lam for knot in model.sampled_path(p).knots] if p.penalty == "lasso" else []
    if "knot" in changed and p.knot is not None:
        if "lam" in changed and p.lam is not None:
            raise e.ParameterError("Set lam or knot, not both: each fixes the other.")
        if not lams:
            raise e.ParameterError('Only the lasso has knots. Set penalty="lasso" first.')
        if p.knot >= len(lams):
            raise e.ParameterError(f"knot must be from 0 to {len(lams) - 1}, not {p.knot}.")
    if not lams:
        return {"knot": None}
    lam = p.lam
    if "knot" in p._chosen and p.knot is not None:
        lam = float(lams[min(p.knot, len(lams) - 1)])
    return {"lam": lam, "knot": max(sum(knot >= lam for knot in lams) - 1, 0)}


def _knot_below(p: e.Params) -> e.Changes:
    lams = model.sampled_path(p).path.lams
    return {"knot": min(int((lams >= p.lam).sum()), len(lams) - 1)}


def _knot_above(p: e.Params) -> e.Changes:
    return {"knot": max(int((model.sampled_path(p).path.lams > p.lam).sum()) - 1, 0)}
