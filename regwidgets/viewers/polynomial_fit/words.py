"""The equation of the fit, and a sentence on how it is doing."""

import numpy as np

from regwidgets.engine import Params
from regwidgets.solvers import CurveFit
from regwidgets.text import count, number
from regwidgets.viewers.polynomial_fit.models import Errors

_MOST_TERMS = 5
_CLOSE = 1.05  # held-out errors within this ratio are not told apart
_ROUNDING = 1e-20  # as a share of the error of the mean


def equation(fit: CurveFit, intercept: bool) -> str:
    """'ŷ = 2.47 + 0.913 x + 0.1 x²', with the middle of a long one left out."""
    terms = [(fit.intercept, "")] * intercept
    terms += [(c, f" {name}") for c, name in zip(fit.coef, fit.names, strict=True) if c]
    texts = [f"{'−' if c < 0 else '+'} {number(abs(c))}{name}" for c, name in terms] or ["0"]
    if len(texts) > _MOST_TERMS:
        texts = [*texts[:3], "+ …", texts[-1]]
    return f"ŷ = {texts[0].removeprefix('+ ').replace('− ', '−')} {' '.join(texts[1:])}".rstrip()


def error(value: float, of_mean: float) -> str:
    return "≈ 0" if 0 < value < _ROUNDING * of_mean else number(value)


def verdict(p: Params, fit: CurveFit, errors: Errors, distinct_x: int) -> str:
    table = p._table
    if not np.ptp(table.y):
        return f"{table.target_name} is constant, so there is nothing to learn."
    if distinct_x == 1:
        return f"{table.feature_names[0]} is constant, so no curve beats the mean."
    if p.lam and len(fit.coef) and not fit.coef.any():
        return "The penalty has set every coefficient to 0."
    if p.features is None and not p.lam and p.degree + p.intercept > distinct_x:
        return f"More unknowns than the {count(distinct_x, 'distinct x value')}: one of many fits."
    best = int(errors.held_out.argmin())
    rounding = _ROUNDING * np.var(table.y)
    is_better = _CLOSE * errors.held_out + rounding < errors.held_out[errors.current]
    if not is_better.any():
        return f"No {'degree' if p.features is None else 'λ'} does much better on held-out rows."
    place = number(errors.places[best])
    better = f"degree {place}" if p.features is None else f"λ = {place}"
    simpler = errors.training > errors.training[errors.current]
    if simpler[best]:
        return f"Overfitting: {better} predicts better."
    # A fit that simpler ones also beat is erratic rather than too stiff.
    return f"{'Here' if (simpler & is_better).any() else 'Underfitting:'} {better} predicts better."
