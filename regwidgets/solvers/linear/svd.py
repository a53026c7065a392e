"""The singular value decomposition and the pseudo-inverse."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import Array, as_matrix, check_integer, rank_threshold
from regwidgets.solvers.results import Frozen, describe


def numerical_rank(s: Array, shape: tuple[int, ...]) -> int:
    """How many singular values (or eigenvalues) of a matrix of this shape are not rounding."""
    sizes = np.abs(s)
    return int(np.count_nonzero(sizes > rank_threshold(sizes.max(initial=0.0), shape)))


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SVD(Frozen):
    """A = U @ diag(s) @ Vt, with min(m, n) singular values in falling order."""

    U: Array
    s: Array
    Vt: Array
    rank: int

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.U), self.Vt.shape[1]

    def approx(self, k: int) -> Array:
        """The best approximation of rank at most k: the sum of the first k layers σᵢuᵢvᵢᵀ."""
        k = check_integer(k, "k")
        return (self.U[:, :k] * self.s[:k]) @ self.Vt[:k]

    def frobenius_error(self, k: int) -> float:
        """‖A − approx(k)‖ in the Frobenius norm, by Eckart–Young: √(σₖ₊₁² + σₖ₊₂² + …)."""
        return float(np.hypot.reduce(self.s[check_integer(k, "k") :], initial=0.0))

    def spectral_error(self, k: int) -> float:
        """‖A − approx(k)‖ in the spectral norm, by Eckart–Young: σₖ₊₁."""
        return float(self.s[check_integer(k, "k") :].max(initial=0.0))

    def storage(self, k: int) -> int:
        """How many numbers the first k layers take: k(m + n + 1)."""
        return min(check_integer(k, "k"), len(self.s)) * (sum(self.shape) + 1)

    def __repr__(self) -> str:
        return describe(self, shape=self.shape, rank=self.rank, s=self.s[: self.rank])


def svd(A: ArrayLike) -> SVD:
    """The thin singular value decomposition A = UΣVᵀ.

    A pair of singular vectors can change sign together. The largest entry of each row of Vt is
    made positive, so that every machine draws the same picture.
    """
    matrix = as_matrix(A)
    U, s, Vt = np.linalg.svd(matrix, full_matrices=False)
    sizes = np.abs(Vt)
    leading = np.argmax(sizes >= (1 - 1e-9) * sizes.max(axis=1, keepdims=True), axis=1)
    signs = np.sign(Vt[np.arange(len(s)), leading])
    U *= signs
    Vt *= signs[:, None]
    return SVD(U=U, s=s, Vt=Vt, rank=numerical_rank(s, matrix.shape))


def pinv(A: ArrayLike) -> Array:
    """The pseudo-inverse A† = VΣ†Uᵀ, where Σ† inverts the singular values that are not zero."""
    parts = svd(A)
    r = parts.rank
    return (parts.Vt[:r].T / parts.s[:r]) @ parts.U[:, :r].T
