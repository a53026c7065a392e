"""Cholesky and QR factors, with the checks that make them safe to use."""

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from regwidgets.arrays import Array

WELL_CONDITIONED = 1e-6  # a least eigenvalue, at unit diagonal, that still leaves ten digits


def cholesky(gram: Array, nu: float = 0.0, least: float = WELL_CONDITIONED) -> Array | None:
    """The upper triangle R with RᵀR = gram + νI, or None where using it would lose too many digits.

    That is where the least eigenvalue, with the diagonal scaled to 1, is below `least`. The
    diagonal of `gram` is overwritten.
    """
    diagonal = gram.diagonal() + nu
    np.fill_diagonal(gram, diagonal)
    try:
        R = np.asarray(linalg.cholesky(gram, check_finite=False), dtype=np.float64)
    except linalg.LinAlgError:
        return None
    if nu >= least * diagonal.max():  # ν alone keeps the least eigenvalue up
        return R
    least_eigenvalue = lapack.dpocon(R / np.sqrt(diagonal), 1.0)[0]  # LAPACK's estimate
    return R if least_eigenvalue >= least else None


def solve_factored(R: Array, right: Array) -> Array:
    """(RᵀR)⁻¹·right."""
    solution: Array = linalg.cho_solve((R, False), right, check_finite=False)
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
