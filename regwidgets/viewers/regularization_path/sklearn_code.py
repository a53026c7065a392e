"""Principal component regression in scikit-learn's terms."""

from regwidgets.solvers import PCRPath
from regwidgets.viewers.code.sklearn_linear import exact_least_squares
from regwidgets.viewers.code.sklearn_script import Estimator, scaler

# Ratios of the first kept σ to the last, up to which each step keeps about five digits.
_LINEAR_REGRESSION = 1e5
_PCA = 1e11


def pcr_estimator(path: PCRPath, rank: int) -> Estimator:
    """A pipeline of the projection and least squares, for fewer components than X has."""
    intercept = path.problem.intercept
    if rank == 0:
        dummy = (
            "DummyRegressor()" if intercept else 'DummyRegressor(strategy="constant", constant=0)'
        )
        return Estimator(dummy).remarked("With no component, the fit is a constant.")
    condition = path.svd.s[0] / path.svd.s[rank - 1]
    if condition > _PCA:
        raise ValueError(
            "scikit-learn would lose the last of these components to rounding, because it is so "
            "much smaller than the first. Set standardize=True, or lower the rank."
        )
    projection = f'PCA({rank}, svd_solver="full")'
    if not intercept:
        # PCA always centres. Sampling as many directions as X has makes this one exact.
        everything = min(path.problem.X.shape)
        projection = f"TruncatedSVD({rank}, n_iter=0, n_oversamples={everything}, random_state=0)"
    if condition > _LINEAR_REGRESSION:
        return exact_least_squares(intercept).after(projection, scaler(intercept))
    regression = "LinearRegression()" if intercept else "LinearRegression(fit_intercept=False)"
    return Estimator(regression).after(projection)
