"""The same curve as a scikit-learn pipeline."""

from collections.abc import Mapping

import numpy as np

from regwidgets.engine import Params
from regwidgets.viewers.linear_code import linear_estimator
from regwidgets.viewers.source_code import call, literal
from regwidgets.viewers.table_code import Estimator


def pipeline(p: Params) -> Estimator:
    if p.degree == 0:
        guess = "" if p.intercept else 'strategy="constant", constant=0'
        imports = ["from sklearn.dummy import DummyRegressor"]
        return Estimator(f"DummyRegressor({guess})", imports, scaled=False)
    linear = linear_estimator(p.lam, float(p.penalty == "lasso"), p._table.n_rows, p.intercept)
    standardize = p.standardize
    if p.features is None and not p.lam and p.degree < len(np.unique(p._table.X)):
        # Scaling leaves this curve as it is, and scikit-learn needs it. LinearRegression would
        # still drop directions of the powers that matter.
        standardize, rest = True, "" if p.intercept else ", fit_intercept=False"
        source = f'Ridge(alpha=0, solver="svd"{rest})'
        linear = Estimator(source, ["from sklearn.linear_model import Ridge"])
    imports = [*linear.imports, "from sklearn.pipeline import make_pipeline"]
    scaler = [f"StandardScaler({'' if p.intercept else 'with_mean=False'})"] * standardize
    if p.features is None:
        steps = [*scaler, f"PolynomialFeatures({p.degree}, include_bias=False)", *scaler]
    else:
        steps = [f"FunctionTransformer(lambda X: {_as_matrix(p)})", *scaler]
        imports.append("import numpy as np")
    classes = ", ".join(sorted({step.partition("(")[0] for step in steps}))
    imports.append(f"from sklearn.preprocessing import {classes}")
    return Estimator(call("make_pipeline", [*steps, linear.expression], {}), imports, scaled=False)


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
