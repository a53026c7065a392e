"""The equation of the fit, its two errors, and a sentence on how it is doing."""

import math

import numpy as np

from regwidgets.engine import Params, Readout, Theme, Tint
from regwidgets.plotting.equations import linear_equation, plus
from regwidgets.solvers.linear.polynomial import power_names
from regwidgets.text import count, number
from regwidgets.viewers.polynomial_fit import model

_FAR = 10  # standard deviations from x to 0, beyond which the terms in x cancel on the page


def readout(p: Params, errors: model.Errors, current: int, color: str, theme: Theme) -> Readout:
    """`current` is the fit's index in `errors`."""
    rounding = model.ROUNDING * p._table.y.var()
    training, held_out = (
        "≈ 0" if 0 < error < rounding else number(error)
        for error in (errors.training[current], errors.held_out[current])
    )
    return [
        [Tint(p.penalty.capitalize() if p.lam else "Least squares", color), f": {_equation(p)}"],
        [
            Tint("training", theme.grey),
            f" error {training} · ",
            Tint("held-out", theme.purple),
            f" error {held_out} · {_verdict(p, errors, current, rounding)}",
        ],
    ]


def weight_names(p: Params, degree: int) -> list[str]:
    """The powers that the penalty sees: those of z, the standardised x, or of x itself."""
    return [name.replace("x", "z" if p.standardize else "x") for name in power_names(degree)]


def _equation(p: Params) -> str:
    """A penalised fit is written in the bars' variable, so that a bar at 0 is a missing term."""
    fit = model.fit(p)
    intercept, coef, names, where = fit.intercept, fit.coef, list(fit.names), ""
    if p.degree and p.standardize and fit.weights.any():
        in_z, center, scale = model.in_powers_of_z(p)
        if p.lam or (p.degree > 1 and abs(center) > _FAR * scale):
            intercept, coef, names = in_z[0], in_z[1:], weight_names(p, p.degree)
            digits = 3 + math.ceil(math.log10(max(abs(center) / scale, 1)))
            centred = f"(x{plus(-center, digits)})" if center else "x"
            where = f"; z = {centred}/{number(scale)}"
    terms = [(c, name) for c, name in zip(coef, names, strict=True) if c]
    return linear_equation(intercept if p.intercept else None, terms) + where


def _verdict(p: Params, errors: model.Errors, current: int, rounding: float) -> str:
    table, by_degree = p._table, p.features is None
    if not np.ptp(table.y):
        return f"{table.target_name} is constant, so there is nothing to learn."
    if not np.ptp(table.X):
        return f"{table.feature_names[0]} is constant, so no curve beats the mean."
    if by_degree and not p.lam and p.degree > (rank := model.powers(p).bases.rank):
        distinct = count(rank + p.intercept, "distinct x value")
        return f"More unknowns than the {distinct}: one of many fits."

    training, held_out = errors.training[current], errors.held_out[current]
    if by_degree and p.lam:
        # A large λ flattens every degree alike, so the curves at this λ cannot show the harm.
        free = model.errors(p.replace(lam=0.0))
        k = int(free.held_out.argmin())
        beats_all = model.CLOSE * free.held_out[k] + rounding < errors.held_out.min()
        if beats_all and model.CLOSE * free.training[k] < training:
            return "Underfitting: λ is too large."
    is_better = model.CLOSE * errors.held_out + rounding < held_out
    if not is_better.any():
        if p.lam and len(weights := model.fit(p).weights) and not weights.any():
            return "The penalty has set every coefficient to 0."
        return f"No {'degree' if by_degree else 'λ'} predicts much better."
    best = int(errors.held_out.argmin())
    better = f"{'degree' if by_degree else 'λ ='} {number(errors.places[best])} predicts better."
    is_simpler = errors.training > training
    if is_simpler[best]:
        return f"Overfitting: {better}"
    # A fit that simpler ones also beat is erratic rather than too stiff.
    return f"Here {better}" if (is_simpler & is_better).any() else f"Underfitting: {better}"
