"""What a Gram matrix tells: its eigenvalues, and whether it is positive semidefinite."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from regwidgets.arrays import EPS, Array, as_matrix, rank_threshold
from regwidgets.kernels.low_rank import checked_low_rank_factor


@dataclass(frozen=True, eq=False)
class Spectrum:
    """The eigenvalues of a Gram matrix, as `spectrum` returns them.

    Attributes
    ----------
    eigenvalues : array of shape (N,)
        All of them, from the largest down.
    tolerance : float
        An eigenvalue this close to 0 is rounding error, and counts as 0.

    Examples
    --------
    >>> from regwidgets.kernels import Polynomial, spectrum
    >>> spectrum(Polynomial(2)(range(10))).rank
    3
    """

    eigenvalues: Array
    tolerance: float

    @property
    def rank(self) -> int:
        """The number of eigenvalues that are not 0."""
        return int(np.count_nonzero(self._without_rounding()))

    def condition(self, lam: float = 0.0) -> float:
        """The condition number of K + NλI, the matrix that kernel ridge inverts.

        Parameters
        ----------
        lam : float, default 0
            The penalty λ.

        Returns
        -------
        float
            The largest eigenvalue over the smallest, in size. It is infinite if that is 0.

        Examples
        --------
        >>> from regwidgets.kernels import spectrum
        >>> found = spectrum([[1, 1], [1, 1]])
        >>> found.condition(), round(found.condition(lam=0.5), 3)
        (inf, 3.0)
        """
        sizes = np.abs(self._without_rounding() + len(self.eigenvalues) * lam)
        return float(sizes.max()) / float(sizes.min()) if sizes.min() > 0 else np.inf

    def degrees_of_freedom(self, lam: float) -> float:
        """The effective degrees of freedom of kernel ridge without an intercept.

        Parameters
        ----------
        lam : float
            The penalty λ.

        Returns
        -------
        float
            Σ μᵢ/(μᵢ + Nλ) over the positive eigenvalues μᵢ.

        Examples
        --------
        >>> from regwidgets.kernels import spectrum
        >>> round(spectrum([[1, 1], [1, 1]]).degrees_of_freedom(lam=1), 3)
        0.5
        """
        positive = self.eigenvalues[self.eigenvalues > self.tolerance]
        return float(np.sum(positive / (positive + len(self.eigenvalues) * lam)))

    def _without_rounding(self) -> Array:
        return np.where(np.abs(self.eigenvalues) > self.tolerance, self.eigenvalues, 0.0)


@dataclass(frozen=True, eq=False)
class Verdict:
    """What `check_semidefinite` returns. In an `if`, it is true when `semidefinite` is.

    Attributes
    ----------
    semidefinite : bool
        Whether K is symmetric and positive semidefinite.
    symmetric : bool
        Whether K is symmetric.
    witness : array of shape (N,) or None
        A unit vector v with vᵀKv < 0, if there is one.
    value : float or None
        That vᵀKv, which is K's smallest eigenvalue.

    Examples
    --------
    >>> from regwidgets.kernels import check_semidefinite
    >>> verdict = check_semidefinite([[2, 1], [0, 2]])
    >>> bool(verdict), verdict.symmetric
    (False, False)
    """

    semidefinite: bool
    symmetric: bool
    witness: Array | None = None
    value: float | None = None

    def __bool__(self) -> bool:
        return self.semidefinite


def spectrum(K: ArrayLike) -> Spectrum:
    """The eigenvalues of a Gram matrix.

    If K is large and equals LLᵀ for an L with few columns, they come from the small matrix LᵀL.

    Parameters
    ----------
    K : array of shape (N, N)
        The matrix. If it is not symmetric, (K + Kᵀ)/2 is used.

    Returns
    -------
    Spectrum
        The eigenvalues, with the rank and condition number that follow from them.

    Examples
    --------
    >>> from regwidgets.kernels import spectrum
    >>> spectrum([[2, 1], [1, 2]]).eigenvalues.round(3)
    array([3., 1.])
    """
    matrix = _as_square(K)
    matrix = matrix if linalg.issymmetric(matrix) else (matrix + matrix.T) / 2
    factor = checked_low_rank_factor(matrix)
    if factor is None:
        values = np.linalg.eigvalsh(matrix)[::-1].astype(float)
    else:
        values = np.zeros(len(matrix))
        values[: factor.shape[1]] = linalg.svdvals(factor.T @ factor, check_finite=False)
    return Spectrum(values, rank_threshold(np.abs(values).max(), matrix.shape))


def check_semidefinite(K: ArrayLike, *, rtol: float | None = None) -> Verdict:
    """Check Mercer's condition on one Gram matrix: K is symmetric, and vᵀKv ≥ 0 for every v.

    Parameters
    ----------
    K : array of shape (N, N)
        The matrix.
    rtol : float, optional
        Errors up to this share of K's norm are ignored. By default it is the rounding error of
        K's number type.

    Returns
    -------
    Verdict
        True or false, with a v for which vᵀKv < 0 if there is one.

    Examples
    --------
    >>> from regwidgets.kernels import check_semidefinite
    >>> verdict = check_semidefinite([[1, 2], [2, 1]])
    >>> bool(verdict), round(verdict.value, 3)
    (False, -1.0)
    """
    matrix = _as_square(K)
    n = len(matrix)
    if rtol is None:
        single = getattr(K, "dtype", None) == np.float32
        rtol = float(np.finfo(np.float32).eps) * 4 if single else EPS * max(n, 100)
    tolerance = rtol * float(linalg.norm(matrix.ravel(), check_finite=False))
    symmetric = bool(linalg.issymmetric(matrix))
    if not symmetric:
        symmetric = bool(np.abs(matrix - matrix.T).max() <= tolerance)
        matrix = (matrix + matrix.T) / 2
    # Only a semidefinite matrix has a Cholesky factor, which costs far less than the eigenvalues.
    has_factor = checked_low_rank_factor(matrix) is not None
    if not has_factor:
        _, failed = linalg.lapack.dpotrf(matrix + tolerance * np.eye(n))
        has_factor = not failed
    if not has_factor:
        values, vectors = linalg.eigh(matrix, subset_by_index=(0, 0), check_finite=False)
        if values[0] < -tolerance:
            witness = vectors[:, 0] * np.sign(vectors[np.abs(vectors).argmax(), 0])
            return Verdict(False, symmetric, witness, float(witness @ matrix @ witness))
    return Verdict(symmetric, symmetric)


def _as_square(K: ArrayLike) -> Array:
    matrix = as_matrix(K, "K")
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(
            f"K is {matrix.shape[0]}×{matrix.shape[1]}, but a Gram matrix is square. "
            "Make one from points with kernel(X)."
        )
    return matrix
