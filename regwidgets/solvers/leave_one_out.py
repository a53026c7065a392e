"""Leave-one-out cross-validation of ridge, from a single fit.

Ridge's fitted values are ŷ = Hy, where H is the hat matrix. The fit without row i has the residual

    rᵢ / (1 − Hᵢᵢ)

on that row. Here r and H belong to the fit to all rows with the penalty (N − 1)λ‖w‖² on the sum of
squares, since each of the smaller fits averages over N − 1 rows.

Reference: Golub, Heath and Wahba (1979), Generalized cross-validation as a method for choosing a
good ridge parameter.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import Array, as_data
from regwidgets.solvers.cross_validation import (
    CrossValidation,
    refitter,
    summarise,
    values_to_try,
)
from regwidgets.solvers.folds import require_two_rows
from regwidgets.solvers.linear.ridge import RidgePath, ridge, ridge_path

HIGH_LEVERAGE = 1 - 1e-3  # above this Hᵢᵢ, the difference 1 − Hᵢᵢ loses three digits or more
IN_THE_SPAN = 1e-11  # a unit vector this close to the columns' span is in it, but for rounding


def ridge_leave_one_out(
    X: ArrayLike,
    y: ArrayLike,
    lam: ArrayLike | None = None,
    *,
    intercept: bool = True,
    standardize: bool = False,
) -> CrossValidation:
    """Cross-validate ridge with one fold for each row, at the cost of one fit.

    Parameters
    ----------
    X : array_like of shape (N, d)
        The features, with a row for each example. A vector is one feature.
    y : array_like of shape (N,)
        The targets.
    lam : array_like, optional
        The λ to try. By default, the grid of `ridge_path`.
    intercept : bool, default True
        Whether to fit b. It is learnt afresh without each row.
    standardize : bool, default False
        Whether the penalty sees each column divided by its standard deviation. The formula cannot
        learn those afresh, so they come from all rows.

    Returns
    -------
    CrossValidation
        With the errors `mean` and `se`, the `best` λ and the `best_fit`.

    Examples
    --------
    >>> from regwidgets import solvers
    >>> cv = solvers.ridge_leave_one_out([0, 1, 2], [0, 2, 1], lam=[0, 100])
    >>> cv.mean.round(1), cv.best
    (array([6.8, 1.5]), {'lam': 100.0})
    """
    features, target = as_data(X, y)
    require_two_rows(len(target))
    options = {"intercept": intercept, "standardize": standardize}
    path = ridge_path(features, target, None, **options)
    lams = values_to_try("lam", path.lams if lam is None else lam)
    errors = _left_out_residuals(path, lams) ** 2
    return summarise(errors.T, {"lam": lams}, refitter(ridge, X, target, options))


def _left_out_residuals(path: RidgePath, lams: Array) -> Array:
    """rᵢ/(1 − Hᵢᵢ), with a row for each λ."""
    X, y, s = path.problem.X, path.problem.y, path.svd.s
    N = len(y)
    # U is XV with columns of length 1. The intercept adds a constant column that is never shrunk.
    constant = np.ones((N, int(path.problem.intercept)))
    Q = np.linalg.qr(np.hstack([constant, X @ path.svd.Vt.T]))[0]
    U = Q[:, constant.shape[1] :]
    r_ls, one_minus_h_ls = _least_squares_parts(Q, y)

    # Along each column of U, ridge gives up the share ν/(σ² + ν) of the least-squares fit, and
    # that adds to r and to 1 − Hᵢᵢ alike. Where least squares must fit a row exactly, both consist
    # of that part alone. We then cancel ν, which leaves a formula that holds at λ = 0 too.
    nu = (N - 1) * lams[:, None]
    inverse, factor = 1 / (s**2 + nu), np.where(one_minus_h_ls > 0, nu, 1.0)
    r = r_ls + factor * ((inverse * (y @ U)) @ U.T)
    r /= one_minus_h_ls + factor * (inverse @ (U**2).T)
    return np.asarray(r, dtype=np.float64)


def _least_squares_parts(Q: Array, y: Array) -> tuple[Array, Array]:
    """r and 1 − Hᵢᵢ for least squares on the orthonormal columns Q, whose H is QQᵀ."""
    r = y - Q @ (y @ Q)
    leverage = np.sum(Q**2, axis=1)
    one_minus_h = 1 - leverage
    # For a row of high leverage both are small differences of large numbers. Measure instead the
    # part of its unit vector that Q does not span.
    high = np.flatnonzero(leverage > HIGH_LEVERAGE)
    outside = -Q[high] @ Q.T
    outside[np.arange(len(high)), high] += 1
    outside -= (outside @ Q) @ Q.T
    outside[np.linalg.norm(outside, axis=1) < IN_THE_SPAN] = 0.0
    one_minus_h[high], r[high] = np.sum(outside**2, axis=1), outside @ r
    return r, one_minus_h
