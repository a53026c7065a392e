"""The Gram matrix K as the kernel solvers use it: `K @ v`, submatrices and their inverses.

`FullGram` computes with all N×N numbers. `LowRankGram` does the same with a low-rank factor L,
where K = LLᵀ to rounding, so that a fit to thousands of rows need not form K.
"""

import math
from abc import ABC, abstractmethod
from contextlib import suppress
from functools import cached_property

import numpy as np
from scipy import linalg

from regwidgets.arrays import EPS, Array, Indices
from regwidgets.kernels import Kernel, check_semidefinite
from regwidgets.kernels.low_rank import checked_low_rank_factor, low_rank_factor
from regwidgets.solvers.numerics.box_qp import CholeskyInverseRoot, InverseRoot, LowRankInverseRoot
from regwidgets.solvers.numerics.optimality import TOLERANCE, PrecisionError
from regwidgets.text import number

# Users' functions round more than ours, as when they expand ‖x − z‖² into three terms.
_SEMIDEFINITE_RTOL = 1e-11


class Gram(ABC):
    """A positive semidefinite matrix with Kᵢⱼ = φ(xᵢ)·φ(xⱼ)."""

    def __init__(self, diagonal: Array) -> None:
        self.diagonal = diagonal
        self.largest = float(diagonal.max())  # no entry of K is larger
        self._norms = np.sqrt(diagonal)  # ‖φ(xᵢ)‖

    @abstractmethod
    def __matmul__(self, v: Array) -> Array: ...

    @abstractmethod
    def submatrix(self, rows: Indices) -> Array:
        """A copy of K on these rows and columns."""

    @property
    @abstractmethod
    def low_rank(self) -> "LowRankGram | None":
        """K as LLᵀ, if it has a low-rank factor."""

    def rounding_error(self, v: Array, negligible: float = 0.0) -> float:
        """A bound on the rounding error of `K @ v`. It may be loose if it is below `negligible`."""
        return EPS * math.sqrt(self.largest) * float(self._norms @ abs(v))

    def approximation_error(self, v: Array) -> float:
        """A bound on the error of `K @ v` that comes from using LLᵀ for K."""
        return 0.0

    def quickest_for(self, sizes: Array, spread: float) -> "Gram":
        """LLᵀ if no fit with coefficients up to these sizes could tell it from K, and else K."""
        if self.low_rank and self.low_rank.approximation_error(sizes) <= TOLERANCE / 2 * spread:
            return self.low_rank
        return self

    def tall_factor(self, rows: Indices) -> Array | None:
        """These rows of L, if they are so many that it beats a Cholesky factor of the submatrix."""
        if len(rows) > 100 and self.low_rank and len(rows) > 2 * self.low_rank.L.shape[1] > 0:
            return self.low_rank.L[rows]
        return None

    def inverse_root(self, rows: Indices, ridge: float = 0.0) -> InverseRoot:
        """M with MᵀM = (K[rows, rows] + ridge·I)⁻¹. A jitter on the diagonal makes it exist."""
        jitter = 16 * EPS * np.maximum(self.diagonal[rows], EPS * self.largest or 1.0)
        if (L := self.tall_factor(rows)) is not None:
            return LowRankInverseRoot(L, max(ridge, jitter.max()))
        while (factor := shifted_cholesky(self.submatrix(rows), ridge + jitter)) is None:
            jitter *= 16  # this ends at the latest when the diagonal dominates
        return CholeskyInverseRoot(factor)

    def solve(self, rows: Indices, ridge: float, B: Array) -> Array:
        """(K[rows, rows] + ridge·I)⁻¹B."""
        # By the Woodbury identity only LᵀL needs factoring, but a tiny ridge would cost it digits.
        if ridge > 1e-6 * self.largest and (L := self.tall_factor(rows)) is not None:
            small = linalg.cho_factor(L.T @ L + ridge * np.eye(L.shape[1]))
            return np.asarray(B - L @ linalg.cho_solve(small, L.T @ B)) / ridge
        return self.inverse_root(rows, ridge).solve(B)


class FullGram(Gram):
    """K = kernel(points), which is formed when it is first needed."""

    def __init__(self, kernel: Kernel, points: Array) -> None:
        self._kernel, self._points = kernel, points
        if kernel.always_semidefinite:
            diagonal = kernel.diagonal(points)
        else:
            _require_semidefinite(kernel, self.matrix)
            diagonal = self.matrix.diagonal()
        super().__init__(np.maximum(diagonal, 0))
        if self.largest and not 1e-150 < self.largest < 1e150:
            raise PrecisionError(
                f"{kernel!r} has values near {number(self.largest, 1)} on these points, too far "
                "from 1 to compute with. Rescale x, or pass standardize=True."
            )

    @cached_property
    def matrix(self) -> Array:
        return self._kernel(self._points)

    @cached_property
    def low_rank(self) -> "LowRankGram | None":
        kernel, points = self._kernel, self._points
        if kernel.always_semidefinite:
            # The rows need no check for overflow, since the diagonal is finite and bounds them.
            L = low_rank_factor(
                self.diagonal,
                row=lambda i: kernel._matrix(points[i : i + 1], points)[0],
                submatrix=lambda rows: kernel(points[rows]),
            )
        else:
            L = checked_low_rank_factor(self.matrix)
        return None if L is None else LowRankGram(L, self.diagonal)

    def __matmul__(self, v: Array) -> Array:
        return self.matrix @ v

    def submatrix(self, rows: Indices) -> Array:
        return self.matrix.take(rows[:, None] * len(self.matrix) + rows)  # quicker than np.ix_

    def rounding_error(self, v: Array, negligible: float = 0.0) -> float:
        if (bound := super().rounding_error(v)) <= negligible:
            return bound
        return EPS * float((self._absolute @ abs(v)).max())

    @cached_property
    def _absolute(self) -> Array:
        return self.matrix if self.matrix.min() >= 0 else abs(self.matrix)


class LowRankGram(Gram):
    """K = LLᵀ, for an L with few columns."""

    def __init__(self, L: Array, diagonal: Array) -> None:
        super().__init__(diagonal)
        self.L = L

    @property
    def low_rank(self) -> "LowRankGram":
        return self

    def __matmul__(self, v: Array) -> Array:
        return self.L @ (v @ self.L)

    def submatrix(self, rows: Indices) -> Array:
        L = self.L[rows]
        return L @ L.T

    def approximation_error(self, v: Array) -> float:
        return (8 + math.sqrt(self.L.shape[1])) * self.rounding_error(v)


def shifted_cholesky(A: Array, shift: float | Array) -> Array | None:
    """The lower Cholesky factor of A + diag(shift), or None if there is none. A is overwritten."""
    A.flat[:: len(A) + 1] += shift
    with suppress(linalg.LinAlgError):
        # A is symmetric, and its transpose has the memory order that needs no copy.
        return np.asarray(linalg.cholesky(A.T, lower=True, overwrite_a=True, check_finite=False))
    return None


def _require_semidefinite(kernel: Kernel, K: Array) -> None:
    verdict = check_semidefinite(K, rtol=_SEMIDEFINITE_RTOL)
    if verdict:
        return
    fault = "is not symmetric"
    if verdict.symmetric and verdict.value is not None:
        fault = f"has the eigenvalue {number(verdict.value)}"
    raise ValueError(
        f"{kernel!r} is not positive semidefinite on these points: its Gram matrix {fault}, "
        "so no feature map gives it. Use a kernel such as RBF or Polynomial."
    )
