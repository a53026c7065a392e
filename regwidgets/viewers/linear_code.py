"""Our penalised linear fits in scikit-learn's terms."""

from regwidgets.viewers.source_code import call
from regwidgets.viewers.table_code import Estimator


def linear_estimator(lam: float, l1_ratio: float, n_rows: int, intercept: bool) -> Estimator:
    """For the penalty λ(ρ‖w‖₁ + (1 − ρ)‖w‖²), with the conversion of λ left in view."""
    # scikit-learn's own tolerance stops a few digits short of the minimum.
    patient = {"tol": "1e-12", "max_iter": "1_000_000"}
    options: dict[str, str]
    if lam == 0:
        # Its own tolerance would drop a column that is a million times smaller than another.
        name, options = "LinearRegression", {"tol": "1e-13"}
    elif l1_ratio == 0:
        name, options = "Ridge", {"alpha": f"{n_rows} * {lam!r}"}
    elif l1_ratio == 1:
        name, options = "Lasso", {"alpha": f"{lam!r} / 2"} | patient
    else:
        name, rho = "ElasticNet", repr(l1_ratio)
        options = {"alpha": f"{lam!r} * (1 - {rho} / 2)", "l1_ratio": f"{rho} / (2 - {rho})"}
        options |= patient
    if not intercept:
        options["fit_intercept"] = "False"
    return Estimator(call(name, [], options), (f"from sklearn.linear_model import {name}",))
