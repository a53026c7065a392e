"""Penalised fits on the first k columns for every k, at one λ, for far less than k solves.

X is square, upper triangular and of full rank, and the loss is ‖y − Xw‖²/n_rows. Column k of the
result holds the weights of the fit on the first k + 1 columns.
"""

import numpy as np

from regwidgets.arrays import Array
from regwidgets.solvers.homotopy import follow_path
from regwidgets.solvers.scaling import prepare


def nested_ridge(X: Array, y: Array, n_rows: int, lam: float) -> Array:
    """Ridge is least squares with rows √(Nλ)·I added, and a corner of R serves the first k."""
    d = len(y)
    stacked = np.block([[X, y[:, None]], [np.sqrt(n_rows * lam) * np.eye(d, d + 1)]])
    R = np.asarray(np.linalg.qr(stacked, mode="r"))
    return np.cumsum(np.linalg.inv(R[:d, :d]) * R[:d, d], axis=1)


def nested_lasso(X: Array, y: Array, n_rows: int, lam: float) -> Array:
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
