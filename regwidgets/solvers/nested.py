"""Fits on the first k columns for every k, for far less than k solves.

X is square, upper triangular and of full rank, and the loss is ‖y − Xw‖²/n_rows. The result has a
matrix for each λ, whose column k holds the weights of the fit on the first k + 1 columns.
"""

import numpy as np

from regwidgets.arrays import Array
from regwidgets.solvers.numerics.lars import follow_path
from regwidgets.solvers.numerics.scaling import prepare


def nested_least_squares(R: Array) -> Array:
    """For the triangle R of a QR decomposition of [X y], or for a stack of such triangles.

    A corner of R serves the first k columns.
    """
    return np.cumsum(np.linalg.inv(R[..., :-1, :-1]) * R[..., None, :-1, -1], axis=-1)


def nested_ridge(X: Array, y: Array, n_rows: int, lams: Array) -> Array:
    """Ridge is least squares with rows √(Nλ)·I added."""
    d = len(y)
    stacked = np.empty((len(lams), 2 * d, d + 1))
    stacked[:, :d] = np.column_stack([X, y])
    stacked[:, d:] = np.sqrt(n_rows * lams)[:, None, None] * np.eye(d, d + 1)
    return nested_least_squares(np.asarray(np.linalg.qr(stacked, mode="r")))


def nested_lasso(X: Array, y: Array, n_rows: int, lams: Array) -> Array:
    return np.array([_nested_lasso(X, y, n_rows, lam) for lam in lams])


def _nested_lasso(X: Array, y: Array, n_rows: int, lam: float) -> Array:
    """Dropping columns whose weights are 0 leaves a lasso's solution as it is."""
    k = len(y)
    weights = np.zeros((k, k))
    while k:
        share = np.sqrt(k / n_rows)
        w = follow_path(prepare(share * X[:k, :k], share * y[:k], False, False), lam)[1][-1]
        last = int(np.flatnonzero(w).max(initial=0))
        weights[:k, last:k], k = w[:, None], last
    return weights


NESTED = {"ridge": nested_ridge, "lasso": nested_lasso}
FEW_LAMS = {"ridge": 8, "lasso": 1}  # for more at once, a whole path for each k is quicker
