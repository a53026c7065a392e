"""Cholesky and QR factors, and solving with them.

Most of these call LAPACK directly. The solvers' loops work on many small matrices, and for those
the argument checks of `scipy.linalg` take ten times as long as the arithmetic.
"""

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from regwidgets.arrays import Array

WELL_CONDITIONED = 1e-6  # a least eigenvalue, at unit diagonal, that still leaves ten digits


def cholesky(A: Array, shift: float | Array) -> Array | None:
    """The lower triangle L with LLᵀ = A + diag(shift), or None if there is none.

    A must be symmetric, and is overwritten.
    """
    A.flat[:: len(A) + 1] += shift
    L, failed = lapack.dpotrf(A.T, lower=True, overwrite_a=True)  # A.T has LAPACK's memory order
    return None if failed else np.asarray(L)


def is_well_conditioned(L: Array, shift: float) -> bool:
    """Whether a solve with this result of `cholesky` keeps about ten digits."""
    diagonal = np.einsum("ij,ij->i", L, L)
    if shift >= WELL_CONDITIONED * diagonal.max():  # the shift alone keeps the eigenvalues up
        return True
    least_eigenvalue = lapack.dpocon(L.T / np.sqrt(diagonal), 1.0)[0]  # LAPACK's estimate
    return bool(least_eigenvalue >= WELL_CONDITIONED)


def solve_cholesky(L: Array, right: Array) -> Array:
    """(LLᵀ)⁻¹·right."""
    solution: Array = lapack.dpotrs(L, right, lower=True)[0]
    return solution


def qr_reduce(X: Array, y: Array) -> tuple[Array, Array]:
    """R and Qᵀy from X = QR: at most d rows whose ‖y − Xw‖² is the same but for a constant."""
    n, d = X.shape
    if n <= d:
        return X, y
    both = np.empty((n, d + 1), order="F")  # LAPACK's order, so that it needs no second copy
    both[:, :d], both[:, d] = X, y
    _, R = linalg.qr(both, mode="raw", overwrite_a=True, check_finite=False)
    return np.array(R[:d, :d], dtype=np.float64), np.array(R[:d, d], dtype=np.float64)
