"""Leave-one-out cross-validation of ridge, from a single fit."""

from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import Array, as_data
from regwidgets.solvers.cross_validation import (
    CrossValidation,
    choices,
    kept,
    require_two_rows,
    summarise,
)
from regwidgets.solvers.linear.ridge import ridge, ridge_path


def ridge_leave_one_out(
    X: ArrayLike,
    y: ArrayLike,
    lam: ArrayLike | None = None,
    *,
    intercept: bool = True,
    standardize: bool = False,
) -> CrossValidation:
    """Score ridge with one fold for each row. `lam` defaults to the ridge path's grid.

    A fit without row i misses it by rᵢ/(1 − Hᵢᵢ), where r and the hat matrix H belong to the fit
    to all rows with the penalty (N − 1)λ‖w‖². The formula cannot relearn the columns' scales, so
    `standardize` takes those from all rows; the intercept is relearnt exactly.
    """
    features, target = as_data(X, y)
    n = len(target)
    require_two_rows(n)
    path = ridge_path(features, target, intercept=intercept, standardize=standardize)
    lams = choices("lam", path.lams if lam is None else lam)
    problem, parts = path.problem, path.spectrum

    spanned = problem.X @ parts.Vt.T
    Q = np.linalg.qr(np.column_stack([np.ones(n), spanned]) if intercept else spanned)[0]
    U = Q[:, 1:] if intercept else Q
    residual, room = _unpenalised(Q, problem.y)
    # Ridge gives back the share ν/(σ² + ν) of each direction, to r and to 1 − H alike. Where least
    # squares must fit a row exactly, ν cancels, which leaves a formula that holds at λ = 0 too.
    errors, pulls, squares = np.empty((len(lams), n)), U * (problem.y @ U), U**2
    for row, nu in zip(errors, (n - 1) * lams, strict=True):
        inverse, factor = 1 / (parts.s**2 + nu), np.where(room > 0, nu, 1.0)
        row[:] = (residual + factor * (pulls @ inverse)) / (room + factor * (squares @ inverse))
    errors **= 2

    options = {"intercept": intercept, "standardize": standardize}
    refit = partial(ridge, kept(X), target.copy(), **options)
    return summarise(errors.T, {"lam": lams}, refit)


def _unpenalised(Q: Array, y: Array) -> tuple[Array, Array]:
    """r and 1 − Hᵢᵢ for least squares on the orthonormal columns Q."""
    residual = y - Q @ (y @ Q)
    room = 1 - np.sum(Q**2, axis=1)
    # For a row of high leverage both are small differences of large numbers. Measure instead the
    # part of its unit vector that Q does not span.
    high = np.flatnonzero(room < 1e-3)
    outside = -Q[high] @ Q.T
    outside[np.arange(len(high)), high] += 1
    outside -= (outside @ Q) @ Q.T
    outside[np.linalg.norm(outside, axis=1) < 1e-11] = 0.0
    room[high], residual[high] = np.sum(outside**2, axis=1), outside @ residual
    return residual, room
