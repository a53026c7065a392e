"""The panels put together, with their gestures and the read-out."""

from typing import TYPE_CHECKING

import numpy as np

from regwidgets.engine import Params, Readout, Stage, Tint, Update
from regwidgets.plotting.palette import color_of
from regwidgets.solvers.linear.polynomial import power_names
from regwidgets.viewers import points
from regwidgets.viewers.heights import fitting_height
from regwidgets.viewers.polynomial_fit import panels, words

if TYPE_CHECKING:
    from regwidgets.viewers.polynomial_fit.viewer import PolynomialFit


def draw(viewer: "PolynomialFit", stage: Stage, p: Params) -> Update:
    axes = stage.panels(
        ("fit", "residuals"),
        ("error", "coefficients"),
        widths=(4, 3),
        heights={"residuals": 0.45, "coefficients": 0.75},
        hidden=() if p.show_residuals else ("residuals",),
        height=fitting_height(stage, 400, p.panels),
    )
    given, by_degree = p._given, p.features is None
    # Axes by degree are made for the fits at λ = 0, so they serve either penalty.
    model = viewer._model(p, given, "ridge" if by_degree else p.penalty)
    stops = () if by_degree else model.lam_axis.stops

    curve = panels.CurvePanel(stage, axes["fit"], given)
    points.editable(stage, axes["fit"], viewer.LIMITS)
    misses = given.y - given.y.mean() * p.intercept  # of the fit with no features
    of_mean, least = float(np.mean(misses**2)), model.errors(0, 0.0, stops).training.min()
    sizes = np.sqrt(least), np.abs(misses).max()
    show_residuals = panels.residual_panel(stage, axes["residuals"], given, *sizes)
    if axes["residuals"].get_visible() and not stage.stacked:
        axes["fit"].set_xlabel("")

    ax = axes["error"]
    if by_degree:
        panels.degree_axis(ax, p.max_degree)
        stage.scrub(ax, "degree", range(p.max_degree + 1), "Drag the cursor.")
    else:
        model.lam_axis.apply(ax, ax.bbox.width)
        ax.set_xlabel("λ (log scale)")
        stage.scrub(ax, "lam", stops, "Drag the cursor.")
    error = panels.ErrorPanel(stage, ax, least, of_mean, dotted=by_degree)

    names = power_names(p.max_degree) if by_degree else model.fit(0, 0.0).names
    usual = np.sqrt(of_mean) * p.standardize
    extents = model.unpenalised_weights()
    weights = panels.WeightsPanel(stage, axes["coefficients"], names, extents, usual)
    distinct_given = len(np.unique(given.X))

    def update(p: Params) -> Readout:
        model, edited = viewer._model(p), p._table is not given
        fit = model.fit(p.degree, p.lam)
        # While a point is dragged each frame has new data, so no other λ is worth preparing.
        ahead = stops or (viewer._stops(p) if p.lam and not edited else ())
        errors = model.errors(p.degree, p.lam, ahead)
        color = color_of(p.penalty if p.lam else "least_squares", stage.theme)

        xy = points.xy(p._table)
        fitted = fit.predict(xy[:, 0]) if axes["residuals"].get_visible() else None
        curve.show(xy, model.curve(fit, curve.x), color, fitted)
        if fitted is not None:
            show_residuals(xy[:, 0], xy[:, 1] - fitted)
        x = curve.coarse_x(p.n_resamples)
        refits = model.resampled(x, p.degree, p.lam, p.n_resamples * p.show_resamples)
        curve.show_resamples(x, refits, color)
        error.show(errors)
        weights.show(fit.weights, color)

        distinct = len(np.unique(p._table.X)) if edited else distinct_given
        training, held_out = (
            words.error(e[errors.current], of_mean) for e in (errors.training, errors.held_out)
        )
        return [
            [
                Tint(p.penalty.capitalize() if p.lam else "Least squares", color),
                f": {words.equation(fit, p.intercept)}",
            ],
            [
                Tint("training", error.colors[0]),
                f" error {training} · ",
                Tint("held-out", error.colors[1]),
                f" error {held_out} · {words.verdict(p, fit, errors, distinct)}",
            ],
        ]

    return update
