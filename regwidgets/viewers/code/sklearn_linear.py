"""Our linear fits in scikit-learn's terms."""

import numpy as np

from regwidgets.arrays import Array, rank_threshold
from regwidgets.solvers.numerics.scaling import scale_columns
from regwidgets.viewers.code.sklearn_script import Estimator
from regwidgets.viewers.code.source import call

_SAFE_CONDITION = 1e5  # LinearRegression may drop what is a million times smaller than the rest


def linear_estimator(
    lam: float, l1_ratio: float, X: Array, intercept: bool, standardize: bool
) -> Estimator:
    """For the penalty λ(ρ‖w‖₁ + (1 − ρ)‖w‖²), with the conversion of λ left in view."""
    if lam == 0:
        return _unpenalised(X, intercept, standardize)
    if l1_ratio == 0:
        return _model("Ridge", intercept, alpha=f"{len(X)} * {lam!r}")
    # scikit-learn's own tolerance stops a few digits short of the minimum.
    patient = {"tol": "1e-12", "max_iter": "1_000_000"}
    if l1_ratio == 1:
        return _model("Lasso", intercept, alpha=f"{lam!r} / 2", **patient)
    rho = repr(l1_ratio)
    converted = {"alpha": f"{lam!r} * (1 - {rho} / 2)", "l1_ratio": f"{rho} / (2 - {rho})"}
    return _model("ElasticNet", intercept, **converted, **patient)


def exact_least_squares(intercept: bool) -> Estimator:
    """For independent columns of one size, however alike they are."""
    return _model("Ridge", intercept, alpha="0", solver='"svd"')


def _unpenalised(X: Array, intercept: bool, standardize: bool) -> Estimator:
    """The plainest estimator that drops none of the directions that we keep."""
    even, seen = (
        np.linalg.svd(scale_columns(X, intercept, scaled)[0], compute_uv=False)
        for scaled in (True, standardize)
    )
    rank = np.count_nonzero(even > rank_threshold(even[0], X.shape))
    if not rank or seen[0] < _SAFE_CONDITION * seen[rank - 1]:
        return _model("LinearRegression", intercept)
    if rank < X.shape[1]:  # scaling would change which of the many best fits is the shortest
        return _model("LinearRegression", intercept, tol="1e-13")
    exact = exact_least_squares(intercept)
    return exact if standardize else exact.after_scaler(intercept)


def _model(name: str, intercept: bool, **options: str) -> Estimator:
    if not intercept:
        options["fit_intercept"] = "False"
    return Estimator(call(name, [], options), (f"from sklearn.linear_model import {name}",))
