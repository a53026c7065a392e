"""The same curve as a scikit-learn pipeline."""

from collections.abc import Mapping

import numpy as np

from regwidgets.arrays import Array
from regwidgets.engine import Params
from regwidgets.solvers.linear.feature_maps import expand
from regwidgets.solvers.numerics.scaling import scale_columns
from regwidgets.viewers.code.sklearn_linear import exact_least_squares, linear_estimator
from regwidgets.viewers.code.sklearn_script import Estimator, scaler
from regwidgets.viewers.code.source import call, literal


def pipeline(p: Params) -> Estimator:
    if p.degree == 0:
        guess = "" if p.intercept else 'strategy="constant", constant=0'
        imports = ["from sklearn.dummy import DummyRegressor"]
        return Estimator(f"DummyRegressor({guess})", imports, scaled=False)
    x, standardize = p._table.X, p.standardize
    if p.features is None and not p.lam and p.degree < len(np.unique(x)):
        # Scaling leaves this curve as it is, and scikit-learn needs it.
        linear, standardize = exact_least_squares(p.intercept), True
    else:
        ratio = float(p.penalty == "lasso")
        linear = linear_estimator(p.lam, ratio, _design(p), p.intercept, standardize)
    imports = [*linear.imports, "from sklearn.pipeline import make_pipeline"]
    scaling = [scaler(p.intercept)] * standardize
    if p.features is None:
        steps = [*scaling, f"PolynomialFeatures({p.degree}, include_bias=False)", *scaling]
    else:
        steps = [f"FunctionTransformer(lambda X: {_as_matrix(p)})", *scaling]
        imports.append("import numpy as np")
    classes = ", ".join(sorted({step.partition("(")[0] for step in steps}))
    imports.append(f"from sklearn.preprocessing import {classes}")
    return Estimator(call("make_pipeline", [*steps, linear.expression], {}), imports, scaled=False)


def _design(p: Params) -> Array:
    """The columns that the pipeline makes, before its last scaler."""
    if p.features is not None:
        return expand(p.features, p._table.X)[0]
    x = scale_columns(p._table.X, p.intercept, True)[0] if p.standardize else p._table.X
    powers: Array = x ** np.arange(1, p.degree + 1)
    return powers


def _as_matrix(p: Params) -> str:
    """Source that turns whatever the user's function returns into a matrix."""
    result, sample = (
        f"{literal(p.features, 'features')}(X[:, 0])",
        p.features(p._table.X[:1, 0].copy()),
    )
    if isinstance(sample, Mapping | list | tuple):
        columns = f"{result}.values()" if isinstance(sample, Mapping) else result
        return f"np.column_stack(np.broadcast_arrays(*{columns}))"
    return f"np.reshape({result}, (len(X), -1))"
