"""Ridge regression, by the singular value decomposition (SVD).

Setting the gradient of (1/N)‖y − Xw‖² + λ‖w‖² to zero gives w = (XᵀX + NλI)⁻¹Xᵀy. With X = UΣVᵀ,
whose singular values are σ, that is

    w = V diag(σ / (σ² + Nλ)) Uᵀy.

So one SVD serves every λ. `ridge` uses it for one λ, and `ridge_path` keeps it for all.

References: Hoerl and Kennard (1970), Ridge regression: biased estimation for nonorthogonal
problems. Hastie, Tibshirani and Friedman (2009), The Elements of Statistical Learning, 3.4.1.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import Array, check_nonnegative
from regwidgets.solvers.linear.path import FLAT_RANGE, Path, in_falling_order
from regwidgets.solvers.numerics.graded_svd import DesignSVD, design_svd, refine
from regwidgets.solvers.numerics.scaling import prepare
from regwidgets.solvers.results import LinearFit


def ridge_weights(svd: DesignSVD, N: int, lam: float | Array) -> Array:
    """V diag(σ / (σ² + Nλ)) Uᵀy. If `lam` is a column of several λ, a row for each."""
    sigma = svd.s
    coordinates = sigma / (sigma**2 + N * lam) * svd.Uty
    return coordinates @ svd.Vt  # the same as V @ coordinates


def ridge(
    X: ArrayLike, y: ArrayLike, lam: float, *, intercept: bool = True, standardize: bool = False
) -> LinearFit:
    """Ridge regression: minimise (1/N)‖y − Xw − b‖² + λ‖w‖².

    The penalty shrinks the weights towards zero, but does not make them zero.

    Parameters
    ----------
    X : array_like of shape (N, d)
        The features, with a row for each example. A vector is one feature.
    y : array_like of shape (N,)
        The targets.
    lam : float
        The weight λ ≥ 0 of the penalty. At 0 the fit is least squares. scikit-learn's `alpha`
        is Nλ.
    intercept : bool, default True
        Whether to fit b, which is never penalised. False fixes b = 0.
    standardize : bool, default False
        Whether the penalty sees each column divided by its standard deviation. The coefficients
        are in the data's own units either way.

    Returns
    -------
    LinearFit
        With `coef`, `intercept`, `predict` and `mse`. Its `gap` is how far the gradient is from 0.

    Examples
    --------
    Least squares would give the slope 2.

    >>> from regwidgets import solvers
    >>> solvers.ridge([-1, 1], [1, 5], lam=1)
    LinearFit(coef=[1], intercept=3)
    """
    lam = check_nonnegative(lam, "lam")
    problem = prepare(X, y, intercept, standardize)  # X and y centred, which removes b
    svd = design_svd(problem)  # X = UΣVᵀ
    w = ridge_weights(svd, N=len(problem.y), lam=lam)
    w = refine(problem, svd, w, lam)  # corrects rounding in the last few digits
    # Check that the gradient is zero, with λ as the weight of the L2 penalty, and add b = ȳ − x̄ᵀw.
    return problem.checked_fit(w, l2=lam)


def ridge_path(
    X: ArrayLike,
    y: ArrayLike,
    lams: ArrayLike | None = None,
    *,
    intercept: bool = True,
    standardize: bool = False,
) -> RidgePath:
    """Ridge regression for every λ, from one SVD.

    Parameters
    ----------
    X : array_like of shape (N, d)
        The features, with a row for each example. A vector is one feature.
    y : array_like of shape (N,)
        The targets.
    lams : array_like, optional
        The λ to list in `coefs`. By default, 100 that span the range in which the fit changes.
    intercept : bool, default True
        Whether to fit b, which is never penalised. False fixes b = 0.
    standardize : bool, default False
        Whether the penalty sees each column divided by its standard deviation. The coefficients
        are in the data's own units either way.

    Returns
    -------
    RidgePath
        With `lams` and `coefs`, and `at(lam)` for the fit at any λ.

    Examples
    --------
    >>> from regwidgets import solvers
    >>> path = solvers.ridge_path([-1, 1], [1, 5], lams=[0, 1, 3])
    >>> path.lams, path.coefs[:, 0].round(3)
    (array([3., 1., 0.]), array([0.5, 1. , 2. ]))
    """
    problem = prepare(X, y, intercept, standardize)
    return RidgePath(problem=problem, l1_ratio=0.0, _lams=in_falling_order(lams))


class RidgePath(Path):
    """What `ridge_path` returns. Its members are those of every `Path`.

    Along the i-th singular direction, ridge keeps the share σᵢ²/(σᵢ² + Nλ) of the least-squares
    fit. The sum of these shares is the effective degrees of freedom, `df_at`.

    Examples
    --------
    >>> from regwidgets import solvers
    >>> solvers.ridge_path([-1, 1], [1, 5]).df_at([0, 1, 3]).round(3)
    array([1.  , 0.5 , 0.25])
    """

    def _weights(self, lams: Array) -> Array:
        return ridge_weights(self.svd, len(self.problem.y), lams[:, None])

    def _refined(self, w: Array, lam: float) -> Array:
        return refine(self.problem, self.svd, w, lam)

    def _degrees_of_freedom(self, lams: Array) -> Array:
        return degrees_of_freedom(self.svd.s**2, len(self.problem.y), lams)

    def _lam_range(self) -> tuple[float, float]:
        if not len(self.svd.s):  # every column is constant
            return FLAT_RANGE
        # Direction i is halved at λ = σᵢ²/N. A hundredfold away, it is within 1% of its limit.
        halved_at = self.svd.s**2 / len(self.problem.y)
        return 100 * halved_at.max(), halved_at.min() / 100


def degrees_of_freedom(eigenvalues: Array, N: int, lams: Array) -> Array:
    """Σᵢ σᵢ²/(σᵢ² + Nλ) for each λ, given the positive eigenvalues σᵢ² of XᵀX."""
    total: Array = np.sum(eigenvalues / (eigenvalues + N * lams[:, None]), axis=1)
    return total
