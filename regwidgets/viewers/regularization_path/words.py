"""What the viewer says about the fit at the cursor."""

from collections.abc import Sequence

import numpy as np

from regwidgets.data.limits import listed
from regwidgets.engine import Params
from regwidgets.solvers import CrossValidation, Knot
from regwidgets.text import count, number
from regwidgets.viewers.regularization_path.trace import Trace

PENALTIES = {"lasso": "Lasso", "ridge": "Ridge", "elastic_net": "Elastic net"}


def objective(penalty: str, lam: float, l1_ratio: float) -> str:
    mixed = f"({number(l1_ratio)} ‖w‖₁ + {number(1 - l1_ratio)} ‖w‖²)"
    norm = {"lasso": "‖w‖₁", "ridge": "‖w‖²"}.get(penalty, mixed)
    return f"minimises MSE + {number(lam)} {norm}"


def results(trace: Trace, lam: float, cv: CrossValidation | None) -> str:
    weights = trace.weights_of(lam)
    if trace.path.l1_ratio:
        parts = [f"{np.count_nonzero(weights):,} of {count(len(weights), 'feature')} in use"]
    else:
        parts = [f"{number(trace.path.df_at([lam])[0])} degrees of freedom"]
    if cv:
        lams = cv.grid["lam"]
        if lam <= lams[-1] or lams[-1] >= trace.path.lam_max:
            about = "" if lam in lams else "≈ "
            parts.append(f"CV error {about}{number(np.interp(lam, lams, cv.mean), 4)}")
    return "".join(f" · {part}" for part in parts)


def event(knot: Knot, names: Sequence[str]) -> str:
    """'s3 leaves', or 'a, b enter'."""
    return "; ".join(
        f"{listed([names[j] for j in who], 2)} {verb}{'s' * (len(who) == 1)}"
        for who, verb in ((knot.entered, "enter"), (knot.left, "leave"))
        if who
    )


def caption(trace: Trace, p: Params) -> str:
    """What happens at the knot that the cursor is on, if it is on one."""
    if trace.knots and (knot := trace.knots[p.knot]).lam == p.lam:
        return event(knot, p._table.feature_names)
    return ""


def about_feature(trace: Trace, p: Params, feature: int) -> str:
    weight = trace.weights_of(p.lam)[feature]
    text = f" has the coefficient {number(weight)}"
    if p.standardize and weight:
        text += f" per standard deviation, or {number(weight / trace.path.scale[feature])} per unit"
    if not trace.knots:
        return f"{text}."
    entry = next((knot.lam for knot in trace.knots if feature in knot.entered), None)
    return f"{text}. It {f'first enters at λ = {number(entry)}' if entry else 'never enters'}."


def remark(trace: Trace, p: Params, cv: CrossValidation | None) -> str:
    """The one thing most worth saying about this state."""
    path, table = trace.path, p._table
    if not path.problem.y.any():
        return f"{table.target_name} is constant, so every coefficient is 0 at every λ."
    if not trace.weights[0].any():
        return "No feature helps to predict the target, so every coefficient is 0 at every λ."
    if happening := caption(trace, p):
        place = "A knot" if p.knot else "λₘₐₓ, the first knot"
        return f"{place}: as λ falls past here, {happening}."
    if p.lam >= path.lam_max:
        fit = "just the mean" if p.intercept else "0"
        return f"From λₘₐₓ = {number(path.lam_max)} up every coefficient is 0: the fit is {fit}."
    if not p.lam:
        if table.n_columns + p.intercept > table.n_rows:
            return "No penalty, and more unknowns than rows: one of many least-squares fits."
        return "No penalty: this is the least-squares fit."
    if cv and p.lam == cv.best["lam"]:
        return "This λ has the least cross-validation error."
    if cv and p.lam == cv.lam_1se:
        return "This is the largest λ whose error is within one standard error of the least."
    if not p.standardize and (unfair := _unfairness(trace, table.feature_names)):
        return unfair
    if trace.knots:
        knot = trace.knots[p.knot + 1]
        if not knot.lam:
            return "Below this λ no feature enters or leaves."
        change = event(knot, table.feature_names)
        return f"As λ falls, the next change is at {number(knot.lam)}: {change}."
    if path.l1_ratio == 1:
        return "With no L2 part, the elastic net is the lasso."
    if path.l1_ratio:
        return "The L1 part sets coefficients to 0; the L2 part shares weight among like features."
    return "Ridge shrinks the coefficients towards 0, and never quite gets there."


def _unfairness(trace: Trace, names: Sequence[str]) -> str:
    """Why standardising matters for these columns, if it does."""
    norms = trace.path.problem.norms
    wide, narrow = int(norms.argmax()), int(np.where(norms > 0, norms, np.inf).argmin())
    if norms[wide] < 2 * norms[narrow]:
        return ""
    return (
        f"Not standardised: {names[wide]} has {number(norms[wide] / norms[narrow], 2)} times the "
        f"spread of {names[narrow]}, so its units alone let it off most of the penalty."
    )
