"""The read-out's line on new data: both errors, and whether the fit is too stiff or too free."""

import numpy as np

from regwidgets.engine import Params, Slider, Theme, Tint
from regwidgets.text import number
from regwidgets.viewers.fitting.errors import ErrorCurve

CLOSE = 1.05  # held-out errors within this ratio are not told apart
ROUNDING = 1e-20  # errors below this share of y's variance are all as good as 0

Line = list[str | Tint]


def held_out_name(p: Params) -> str:
    return "held-out" if p._test is None else "test"


def errors_line(
    p: Params, training: float | None, held_out: float | None, remark: str, theme: Theme
) -> Line:
    """'training error 227 (R² 0.65) · test error 250 (R² 0.58) · ' and the remark."""
    scored = p._table if p._test is None else p._test
    return [
        Tint("training", theme.grey),
        f" error {score(training, p._table.y)} · ",
        Tint(held_out_name(p), theme.purple),
        f" error {score(held_out, scored.y)}{' · ' * bool(remark)}{remark}",
    ]


def score(error: float | None, y: np.ndarray) -> str:
    if error is None:
        return "…"
    text = "≈ 0" if 0 < error < ROUNDING * y.var() else number(error)
    if not (np.ptp(y) and y.var()) or np.isinf(error):  # R² has no meaning then
        return text
    r2 = 1 - error / float(y.var())
    digits = f"{round(r2, 2) + 0.0:.2f}".replace("-", "−") if r2 > -10 else number(r2, 2)
    return f"{text} (R² {digits})"


def verdict(p: Params, slider: Slider, curve: ErrorCurve, training: float, held_out: float) -> str:
    """Where the fit stands on the curve. A simpler fit is one with more training error."""
    is_better = CLOSE * curve.held_out + ROUNDING * p._table.y.var() < held_out
    if np.isinf(curve.held_out + curve.training).all():
        return ""
    if not is_better.any():
        return f"No {slider.label} predicts much better."
    equals = "" if slider.label == "degree" else "= "
    better = f"{slider.label} {equals}{slider.show(curve.best)} predicts better."
    # Training error can wobble, so a fit's own has to agree with the trend of the whole curve.
    fitted, best = curve.training[np.isfinite(curve.training)], curve.held_out.argmin()
    trend = np.sign(fitted[-1] - fitted[0]) * (curve.values[-1] - curve.values[0])
    is_simpler = trend * (curve.values - getattr(p, slider.name)) > 0
    if is_simpler[best] and curve.training[best] > training:
        return f"Overfitting: {better}"
    # A fit that simpler ones also beat is erratic rather than too stiff.
    if (is_simpler & is_better).any() or curve.training[best] > CLOSE * training:
        return f"Here {better}"
    return f"Underfitting: {better}"
