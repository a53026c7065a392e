"""What a Gram matrix tells: its eigenvalues, and whether it is positive semidefinite."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from regwidgets.arrays import EPS, Array, as_matrix, rank_threshold


@dataclass(frozen=True, eq=False)
class Spectrum:
    """All N `eigenvalues`, falling. Those within `tolerance` of zero are rounding error."""

    eigenvalues: Array
    tolerance: float

    @property
    def rank(self) -> int:
        return int(np.count_nonzero(self._cleaned()))

    def condition(self, lam: float = 0.0) -> float:
        """The condition number of K + NλI; infinite if that matrix is singular."""
        sizes = np.abs(self._cleaned() + len(self.eigenvalues) * lam)
        return float(sizes.max()) / float(sizes.min()) if sizes.min() > 0 else np.inf

    def degrees_of_freedom(self, lam: float) -> float:
        """Σ μᵢ/(μᵢ + Nλ) over the positive eigenvalues μᵢ: the trace of kernel ridge's smoother."""
        positive = self.eigenvalues[self.eigenvalues > self.tolerance]
        return float(np.sum(positive / (positive + len(self.eigenvalues) * lam)))

    def _cleaned(self) -> Array:
        return np.where(np.abs(self.eigenvalues) > self.tolerance, self.eigenvalues, 0.0)


@dataclass(frozen=True, eq=False)
class Verdict:
    """True for a symmetric positive semidefinite K.

    Where vᵀKv < 0 for some v, `witness` is such a unit vector and `value` is its vᵀKv.
    """

    semidefinite: bool
    symmetric: bool
    witness: Array | None = None
    value: float | None = None

    def __bool__(self) -> bool:
        return self.semidefinite


def spectrum(K: ArrayLike) -> Spectrum:
    """The eigenvalues of a Gram matrix (of (K + Kᵀ)/2, should K not be symmetric)."""
    matrix = _as_square(K)
    matrix = matrix if linalg.issymmetric(matrix) else (matrix + matrix.T) / 2
    factor = thin_factor(matrix)
    if factor is None:
        values = np.linalg.eigvalsh(matrix)[::-1].astype(float)
    else:
        values = np.zeros(len(matrix))
        values[: factor.shape[1]] = linalg.svdvals(factor.T @ factor, check_finite=False)
    return Spectrum(values, rank_threshold(np.abs(values).max(), matrix.shape))


def check_semidefinite(K: ArrayLike, *, rtol: float | None = None) -> Verdict:
    """Whether K is symmetric and vᵀKv ≥ 0 for every v, with a witness v if it is not.

    Errors up to `rtol` times K's norm are forgiven: by default, the rounding in K's number type.
    """
    matrix = _as_square(K)
    n = len(matrix)
    if rtol is None:
        single = getattr(K, "dtype", None) == np.float32
        rtol = float(np.finfo(np.float32).eps) * 4 if single else EPS * max(n, 100)
    slack = rtol * float(linalg.norm(matrix.ravel(), check_finite=False))
    symmetric = bool(linalg.issymmetric(matrix))
    if not symmetric:
        symmetric = bool(np.abs(matrix - matrix.T).max() <= slack)
        matrix = (matrix + matrix.T) / 2
    # A Cholesky factor, thin or full, is a proof that costs far less than the eigenvalues.
    if thin_factor(matrix) is None and linalg.lapack.dpotrf(matrix + slack * np.eye(n))[1]:
        values, vectors = linalg.eigh(matrix, subset_by_index=(0, 0), check_finite=False)
        if values[0] < -slack:
            witness = vectors[:, 0] * np.sign(vectors[np.abs(vectors).argmax(), 0])
            return Verdict(False, symmetric, witness, float(witness @ matrix @ witness))
    return Verdict(symmetric, symmetric)


def pivoted_cholesky(
    row: Callable[[int], Array], diagonal: Array, max_rank: int, patient: bool = False
) -> Array | None:
    """L with LLᵀ = K to rounding, for a semidefinite K; None if L needs over `max_rank` columns.

    Each step takes the point that the earlier ones explain worst, and reads only that `row` of K.
    Unless `patient`, it gives up early when the first columns explain too little.
    """
    unexplained = diagonal.copy()
    factor = np.empty((max_rank, len(diagonal)))
    for rank in range(max_rank + 1):
        pivot = int(unexplained.argmax())
        if unexplained[pivot] <= 0:
            return factor[:rank].T.copy()
        if not patient and rank == max_rank // 3 and unexplained.sum() > 0.05 * diagonal.sum():
            break
        if rank < max_rank:
            column = row(pivot) - factor[:rank, pivot] @ factor[:rank]
            factor[rank] = column / np.sqrt(unexplained[pivot])
            unexplained -= factor[rank] ** 2
            # Each point is held to its own rounding, so a huge κ(x, x) hides no other point.
            unexplained[unexplained <= (8 + rank**0.5) * EPS * diagonal] = 0
    return None


def thin_factor(K: Array) -> Array | None:
    """L with few columns and LLᵀ = K to rounding, if the symmetric K is large and has one."""
    n = len(K)
    if n < 100:
        return None
    with np.errstate(all="ignore"):  # an indefinite K may overflow; it fails the test below
        factor = pivoted_cholesky(K.__getitem__, K.diagonal(), n // 5)
        if factor is None:
            return None
        blocks = (np.s_[start : start + 128] for start in range(0, n, 128))
        error = [np.linalg.norm(K[b, : b.stop] - factor[b] @ factor[: b.stop].T) for b in blocks]
        allowed = n * EPS * np.linalg.norm(factor.T @ factor) / 4
        return factor if np.linalg.norm(error) <= allowed < np.inf else None


def _as_square(K: ArrayLike) -> Array:
    matrix = as_matrix(K, "K")
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(
            f"K is {matrix.shape[0]}×{matrix.shape[1]}, but a Gram matrix is square. "
            "Make one from points with kernel(X)."
        )
    return matrix
