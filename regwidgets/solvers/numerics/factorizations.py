"""Triangular factors, which make a tall problem square and a penalised one quick."""

import numpy as np
from scipy.linalg import lapack

from regwidgets.arrays import Array

WELL_CONDITIONED = 1e-6  # a least eigenvalue, at unit diagonal, that still leaves ten digits


def cholesky(gram: Array, nu: float = 0.0, least: float = WELL_CONDITIONED) -> Array | None:
    """R with RᵀR = gram + νI, or None where using it would lose too many digits.

    It overwrites the diagonal of `gram`.
    """
    np.fill_diagonal(gram, gram.diagonal() + nu)
    diagonal = gram.diagonal().copy()
    safe = nu >= least * diagonal.max()  # ν alone keeps the least eigenvalue up
    try:
        # NumPy made `gram`, and its threads are still spinning: SciPy's would fight them for cores.
        R = np.asarray(np.linalg.cholesky(gram, upper=True), float)
    except np.linalg.LinAlgError:
        return None
    if not safe and lapack.dpocon(R.T / diagonal[:, None] ** 0.5, 1.0, "L")[0] < least:
        return None
    return R


def cholesky_in_place(gram: Array, nu: float | Array) -> Array | None:
    """The same R in the memory of `gram`, for a kernel's large matrices. None if there is no R."""
    gram.flat[:: len(gram) + 1] += nu
    lower, failed = lapack.dpotrf(gram.T, 1, 1, 1)  # lower, with zeros above, overwriting
    return None if failed else lower.T


def solve_factored(R: Array, right: Array) -> Array:
    """(RᵀR)⁻¹·right."""
    solution: Array = lapack.dpotrs(R.T, right, lower=True)[0]
    return solution


def inverse_trace(R: Array) -> float:
    """The trace of (RᵀR)⁻¹."""
    inverse = lapack.dtrtri(R.T, lower=True)[0].ravel("K")
    return float(inverse @ inverse)


def qr_reduce(X: Array, y: Array) -> tuple[Array, Array]:
    """At most d rows with the same loss, but for a constant: R and Qᵀy from X = QR."""
    n, d = X.shape
    if n <= d:
        return X, y
    both = np.empty((n, d + 1), order="F")
    both[:, :d], both[:, d] = X, y
    R = np.asarray(np.linalg.qr(both, mode="r"), float)  # NumPy's, for its threads' sake as above
    return R[:d, :d].copy(), R[:d, d].copy()


def qr_reduce_by_cholesky(X: Array, y: Array) -> tuple[Array, Array]:
    """`compress` by way of XᵀX, in a third of the time, where that is accurate."""
    if len(X) > X.shape[1] and (R := cholesky(X.T @ X)) is not None:
        return R, lapack.dtrtrs(R.T, y @ X, lower=True)[0]
    return qr_reduce(X, y)
