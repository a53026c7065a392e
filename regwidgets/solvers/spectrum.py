"""The SVD of a regression problem, made so that no column is lost for its units."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from regwidgets.solvers.checks import Array
from regwidgets.solvers.decomposition import rank_threshold
from regwidgets.solvers.fits import Frozen
from regwidgets.solvers.scaling import Problem, column_norms


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Spectrum(Frozen):
    """X = U diag(s) Vt without its zero singular values, and z = Uᵀy in place of U."""

    s: Array
    Vt: Array
    z: Array

    def ridge(self, penalties: Array) -> Array:
        """A row (XᵀX + νI)⁻¹Xᵀy for each ν in `penalties`. For ν = 0 that is X†y."""
        return (self.s / (self.s**2 + penalties[:, None]) * self.z) @ self.Vt


def compress(X: Array, y: Array) -> tuple[Array, Array]:
    """At most d rows with the same loss, but for a constant: R and Qᵀy from X = QR."""
    n, d = X.shape
    if n <= d:
        return X, y
    both = np.empty((n, d + 1), order="F")
    both[:, :d], both[:, d] = X, y
    factored = lapack.dgeqrt(min(32, d + 1), both, overwrite_a=True)[0]
    return np.triu(factored[:d, :d]), factored[:d, d].copy()


def spectrum(problem: Problem) -> Spectrum:
    """Decide the rank on columns of length 1, then decompose X in its own units."""
    live = problem.norms > 0
    if not live.any():
        return Spectrum(s=np.zeros(0), Vt=np.zeros((0, len(live))), z=np.zeros(0))
    X, y = compress(problem.X if live.all() else problem.X[:, live], problem.y)
    norms, noise = problem.norms[live], problem.noise[live]

    U, s, Vt = _svd(X / norms)
    threshold = rank_threshold(s[0], problem.X.shape)
    real = s > np.maximum(threshold, np.sqrt(Vt**2 @ noise**2))
    s, Vt, z = s[real], Vt[real], (y @ U)[real]

    if np.ptp(norms) <= threshold * norms[0]:
        s = s * norms[0]
    elif len(s):
        U, s, Vt = _graded_svd(U[:, real].T @ X, np.maximum(threshold, noise) * norms)
        z = z @ U
    padded = np.zeros((len(s), len(live)))
    padded[:, live] = Vt
    return Spectrum(s=s, Vt=padded, z=z)


def _svd(A: Array) -> tuple[Array, Array, Array]:
    """LAPACK is much faster on the tall one of A and Aᵀ."""
    if A.shape[0] >= A.shape[1]:
        return np.linalg.svd(A, full_matrices=False)
    V, s, Ut = np.linalg.svd(A.T, full_matrices=False)
    return Ut.T, s, V.T


def _graded_svd(A: Array, noise: Array) -> tuple[Array, Array, Array]:
    """The SVD of independent rows, accurate even where the columns' lengths differ by 1e12."""
    norms = column_norms(A)
    if norms.max() <= 100 * norms.min():
        return _svd(A)
    Q, R, order = linalg.qr(A, mode="economic", pivoting=True)
    if len(A) < A.shape[1]:
        # What rounding leaves of a long, dependent column could outweigh a whole short one.
        remainders = np.sqrt(np.cumsum(R[::-1] ** 2, axis=0))[::-1]
        R[remainders <= noise[order]] = 0.0
    # Jacobi's method finds each singular value to its own precision, not that of the largest.
    s, V, U, work, _, _ = lapack.dgejsv(R.T, joba=2, jobr=0, jobp=0)
    real = s > 0
    return Q @ U[:, real], s[real] * (work[0] / work[1]), V[np.argsort(order)].T[real]
