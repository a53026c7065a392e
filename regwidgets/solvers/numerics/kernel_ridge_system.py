"""K and the allowances for rounding in kernel ridge's (K + ridge·I)α = y, where ridge = Nλ.

A Cholesky factor is the quickest way for one ridge. The eigenvectors of K cost about ten times as
much, but serve every ridge, and also a singular K. So the first ridge gets a Cholesky factor and
later ones the eigenvectors, which are cheap from the start if K has a low-rank factor.

With an intercept, K stands for the Gram matrix of the centred features, and α sums to 0.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy import linalg

from regwidgets.arrays import EPS, Array, Mask, rank_threshold
from regwidgets.kernels import RBF, Laplacian
from regwidgets.solvers.numerics.gram_matrix import FullGram
from regwidgets.solvers.numerics.optimality import TOLERANCE, check_optimality
from regwidgets.solvers.numerics.training_set import (
    SAFE_ROUNDING_ERROR,
    TrainingSet,
    distinct_rows,
)

REMEDY = "Raise lam, or rescale x or pass standardize=True."
_MAX_REFINEMENTS = 3
_MIN_CHOLESKY_RIDGE = 1e6 * EPS  # as a share of K's largest entry; it leaves six digits


class KernelRidgeSystem:
    """The equation for one training set. It keeps K and its eigenvectors between solves."""

    def __init__(self, data: TrainingSet) -> None:
        self._data = data
        self._first_ridge: float | None = None

    def suits_cholesky(self, ridge: float) -> bool:
        """Whether a Cholesky factor is the better way to solve at this ridge."""
        if self._first_ridge is None:
            self._first_ridge = ridge
        nearly_singular = ridge <= _MIN_CHOLESKY_RIDGE * self._K.largest
        return ridge == self._first_ridge and not nearly_singular and not self._K.low_rank

    def copy_of_K(self) -> Array:
        """K, with its rows and columns centred if there is an intercept."""
        if not self._data.has_intercept:
            return self._K.matrix.copy()
        A = self._centred(self._K.matrix)
        A -= A.mean(axis=1, keepdims=True)
        return A

    def eigenvectors_and_values(self, ridge: float) -> tuple[Array, Array]:
        """Those of K. At ridge = 0 the zero eigenvalues are left out, which gives K†y."""
        U, eigenvalues, nonzero = self._eigendecomposition
        if ridge == 0:
            return U[:, nonzero], eigenvalues[nonzero]
        return U, eigenvalues

    def null_space_part(self, v: Array, ridge: float) -> Array:
        """(K + ridge·I)⁻¹v in K's null space, whose eigenvectors a low-rank factor leaves out."""
        U = self._eigendecomposition[0]
        if ridge == 0 or U.shape[1] == len(v):
            return np.zeros(len(v))
        rest = v - U @ (v @ U)
        return (rest - U @ (rest @ U)) / ridge

    def refine(self, alpha: Array, solve: Callable[[Array], Array], ridge: float) -> Array:
        """Iterative refinement: solve again for the error that rounding has left in α."""
        data, alpha = self._data, self._centred(alpha)
        for _ in range(_MAX_REFINEMENTS):
            residuals = self._centred(data.y - self.K_times(alpha))
            error = self._error(alpha, residuals, ridge)
            if abs(error).max() <= max(self._rounding_error(alpha), TOLERANCE / 1e4 * data.spread):
                break
            alpha = alpha + self._centred(solve(error))
        return alpha

    def degrees_of_freedom(self, ridge: float, L: Array | None) -> float:
        """Σ μ/(μ + ridge) over K's eigenvalues μ, and 1 for an intercept.

        Given the Cholesky factor L, which is overwritten, that sum is N − ridge·‖L⁻¹‖².
        """
        if L is None:
            _, eigenvalues, nonzero = self._eigendecomposition
            total = float(np.sum(eigenvalues[nonzero] / (eigenvalues[nonzero] + ridge)))
        else:
            # solve_triangular(L, I) would take three times as long, and another N×N matrix.
            inverse = linalg.lapack.dtrtri(L, lower=True, overwrite_c=True)[0].ravel("K")
            total = max(len(L) - ridge * float(inverse @ inverse), 0.0)
        return total + self._data.has_intercept

    def K_times(self, alpha: Array) -> Array:
        """Kα, with K not centred."""
        return self._K.quickest_for(alpha, self._data.spread) @ alpha

    def checked_gap(self, alpha: Array, residuals: Array, ridge: float) -> float:
        """How far the residuals are from ridge·α, or a PrecisionError if that is too far."""
        spread = self._data.spread
        worst = float(abs(self._error(alpha, residuals, ridge)).max())
        worst += self._K.quickest_for(alpha, spread).approximation_error(alpha)
        return check_optimality(worst / spread, 10 * self._rounding_error(alpha) / spread, REMEDY)

    def smallest_lam(self) -> float:
        """The λ down to which rounding is harmless, even if the residuals are all of y."""
        y, spread = self._data.y, self._data.spread
        return 10 * self._K.rounding_error(y) / len(y) / spread / SAFE_ROUNDING_ERROR

    @cached_property
    def _K(self) -> FullGram:
        return FullGram(self._data.kernel, self._data.points)

    @cached_property
    def _eigendecomposition(self) -> tuple[Array, Array, Mask]:
        """Eigenvectors, their eigenvalues, and which of those are more than rounding error."""
        if self._K.low_rank:
            U, s, _ = np.linalg.svd(self._centred(self._K.low_rank.L), full_matrices=False)
            eigenvalues = s**2
        else:
            eigenvalues, U = linalg.eigh(self.copy_of_K().T, driver="evd", overwrite_a=True)
        threshold = rank_threshold(eigenvalues.max(initial=self._K.largest), (len(U), len(U)))
        return U, np.maximum(eigenvalues, 0), eigenvalues > threshold

    def _error(self, alpha: Array, residuals: Array, ridge: float) -> Array:
        """What is left of the equation. At ridge = 0, that is what K could still fit."""
        if ridge > 0:
            return residuals - ridge * alpha
        if any(isinstance(leaf, RBF | Laplacian) for leaf in self._data.kernel.leaves()):
            # These can fit any values at distinct points, however small K's eigenvalues are.
            kind = distinct_rows(self._data.points)[1]
            means = (np.bincount(kind, residuals) / np.bincount(kind))[kind]
            return np.where(self._K.diagonal > 0, means, 0.0)
        U, _, nonzero = self._eigendecomposition
        return U @ (nonzero * (residuals @ U))

    def _rounding_error(self, alpha: Array) -> float:
        """The rounding error of a residual."""
        y, spread = self._data.y, self._data.spread
        K = self._K.quickest_for(alpha, spread)
        return K.rounding_error(alpha, negligible=1e-12 * spread) + EPS * float(abs(y).max())

    def _centred(self, A: Array) -> Array:
        return A - A.mean(axis=0) if self._data.has_intercept else A
