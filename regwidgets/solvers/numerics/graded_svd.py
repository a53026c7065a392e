"""The SVD of a regression problem, made so that no column is lost for its units."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg
from scipy.linalg import lapack

from regwidgets.arrays import Array, rank_threshold
from regwidgets.solvers.numerics.factorizations import qr_reduce, qr_reduce_by_cholesky
from regwidgets.solvers.numerics.scaling import Problem, column_norms
from regwidgets.solvers.results import Frozen


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class DesignSVD(Frozen):
    """X = U diag(s) Vt without its zero singular values, and z = Uᵀy in place of U."""

    s: Array
    Vt: Array
    z: Array

    def shortest(self) -> Array:
        """X†y."""
        return (self.z / self.s) @ self.Vt

    def ridge(self, penalties: Array) -> Array:
        """A row (XᵀX + νI)⁻¹Xᵀy for each ν in `penalties`."""
        return (self.s / (self.s**2 + penalties[:, None]) * self.z) @ self.Vt


def ridge_degrees_of_freedom(eigenvalues: Array, penalties: Array) -> Array:
    """Ridge's degrees of freedom Σ μ/(μ + ν), over the eigenvalues μ > 0 of XᵀX, for each ν."""
    total: Array = (eigenvalues / (eigenvalues + penalties[:, None])).sum(axis=1)
    return total


def design_svd(problem: Problem, quickly: bool = False) -> DesignSVD:
    """Decide the rank on columns of length 1, then decompose X in its own units.

    `quickly` goes by way of XᵀX or XXᵀ where that leaves at least ten digits.
    """
    if quickly and (found := _from_row_products(problem)) is not None:
        return found
    live = problem.norms > 0
    if not live.any():
        return DesignSVD(s=np.zeros(0), Vt=np.zeros((0, len(live))), z=np.zeros(0))
    X = problem.X if live.all() else problem.X[:, live]
    X, y = (qr_reduce_by_cholesky if quickly else qr_reduce)(X, problem.y)
    norms, noise = problem.norms[live], problem.noise[live]

    # Columns of much the same length need no equilibrating, and then one SVD does both jobs.
    alike = norms.max() <= 4 * norms.min()
    units = norms.max() if alike else norms
    U, s, Vt = _svd(X / units)
    threshold = rank_threshold(s[0], problem.X.shape)
    real = s > threshold
    for i in np.flatnonzero(real & (s < 2 * noise.max())):
        real[i] = s[i] > np.linalg.norm(Vt[i] * noise * norms / units)
    s, Vt, z = s[real], Vt[real], (y @ U)[real]

    if alike:
        s = s * units
    else:
        U, s, Vt = _graded_svd(U[:, real].T @ X, np.maximum(threshold, noise) * norms)
        z = z @ U
    if not live.all():
        Vt, narrow = np.zeros((len(s), len(live))), Vt
        Vt[:, live] = narrow
    return DesignSVD(s=s, Vt=Vt, z=z)


def _from_row_products(problem: Problem) -> DesignSVD | None:
    """The same from XXᵀ, if that is the smaller square and well conditioned."""
    X = problem.X
    if not 1 < len(X) < X.shape[1]:
        return None
    rank = len(X) - problem.intercept  # centred rows sum to 0
    squares, U = np.linalg.eigh(X @ X.T)
    squares, U = squares[::-1][:rank], U[:, ::-1][:, :rank]
    if squares[-1] <= 1e-5 * squares[0]:
        return None
    s = np.sqrt(squares)
    return DesignSVD(s=s, Vt=(U / s).T @ X, z=problem.y @ U)


def _svd(A: Array) -> tuple[Array, Array, Array]:
    """The thin SVD. For a wide matrix, factoring Aᵀ = QR first is several times faster."""
    m, d = A.shape
    if d < 2 * m:
        return np.linalg.svd(A, full_matrices=False)
    reflectors, blocks, _ = lapack.dgeqrt(min(16, m), A.T)
    V = np.zeros((d, m), order="F")
    V[:m], s, Ut = np.linalg.svd(np.triu(reflectors[:m]))
    return Ut.T, s, lapack.dgemqrt(reflectors, blocks, V, overwrite_c=True)[0].T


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
