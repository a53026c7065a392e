"""Solving kernel ridge's equation (K + ridge·I)α = y, where ridge = Nλ.

A Cholesky factor is the quickest way for one ridge. The eigenvectors of K cost about ten times as
much, but serve every ridge, and also a singular K. So the first ridge gets a Cholesky factor and
later ones the eigenvectors, which are cheap from the start if K has a low-rank factor.

With an intercept, K stands for the Gram matrix of the centred features, and α sums to 0.
"""

from functools import cached_property, partial

import numpy as np
from scipy import linalg

from regwidgets.arrays import EPS, Array, Mask, rank_threshold
from regwidgets.kernels import RBF, Laplacian
from regwidgets.solvers.numerics.gram_matrix import FullGram, shifted_cholesky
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

    def solve(self, ridge: float) -> tuple[Array, float]:
        """α = (K + ridge·I)⁻¹y, or K†y if ridge is 0, and the fit's degrees of freedom."""
        data = self._data
        if (L := self._cholesky(ridge)) is not None:
            solve = partial(self._solve_by_cholesky, L)
        else:
            solve = partial(self._solve_by_eigenvectors, ridge)
        alpha = solve(data.y)
        # Iterative refinement: solve again for the error that rounding has left.
        for _ in range(_MAX_REFINEMENTS):
            residuals = self._centred(data.y - self.gram_times(alpha))
            error = self._error(alpha, residuals, ridge)
            if abs(error).max() <= max(self._rounding_error(alpha), TOLERANCE / 1e4 * data.spread):
                break
            alpha = alpha + solve(error)
        return alpha, self._degrees_of_freedom(ridge, L) + data.has_intercept

    def gram_times(self, alpha: Array) -> Array:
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

    def _cholesky(self, ridge: float) -> Array | None:
        """The Cholesky factor of K + ridge·I, or None if the eigenvectors are the better way."""
        if self._first_ridge is None:
            self._first_ridge = ridge
        nearly_singular = ridge <= _MIN_CHOLESKY_RIDGE * self._K.largest
        if ridge != self._first_ridge or nearly_singular or self._K.low_rank:
            return None
        # This is None too if a user's kernel falls a little short of semidefinite.
        return shifted_cholesky(self._centred_matrix(), ridge)

    def _solve_by_cholesky(self, L: Array, v: Array) -> Array:
        return self._centred(np.asarray(linalg.cho_solve((L, True), v, check_finite=False)))

    def _solve_by_eigenvectors(self, ridge: float, v: Array) -> Array:
        U, eigenvalues, nonzero = self._eigendecomposition
        coordinates = v @ U
        if ridge == 0:
            return self._centred(U[:, nonzero] @ (coordinates[nonzero] / eigenvalues[nonzero]))
        solution = U @ (coordinates / (eigenvalues + ridge))
        if len(eigenvalues) < len(v):  # a low-rank factor leaves out K's null space
            rest = v - U @ coordinates
            solution += (rest - U @ (rest @ U)) / ridge
        return self._centred(solution)

    def _degrees_of_freedom(self, ridge: float, L: Array | None) -> float:
        """Σ μ/(μ + ridge) over K's eigenvalues μ, which is N − ridge·‖L⁻¹‖². L is overwritten."""
        if L is None:
            _, eigenvalues, nonzero = self._eigendecomposition
            return float(np.sum(eigenvalues[nonzero] / (eigenvalues[nonzero] + ridge)))
        # solve_triangular(L, I) would take three times as long, and another N×N matrix.
        inverse = linalg.lapack.dtrtri(L, lower=True, overwrite_c=True)[0].ravel("K")
        return max(len(L) - ridge * float(inverse @ inverse), 0.0)

    @cached_property
    def _eigendecomposition(self) -> tuple[Array, Array, Mask]:
        """Eigenvectors, their eigenvalues, and which of those are more than rounding error."""
        if self._K.low_rank:
            U, s, _ = np.linalg.svd(self._centred(self._K.low_rank.L), full_matrices=False)
            eigenvalues = s**2
        else:
            eigenvalues, U = linalg.eigh(self._centred_matrix().T, driver="evd", overwrite_a=True)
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

    def _centred_matrix(self) -> Array:
        """A copy of K, with its rows and columns centred if there is an intercept."""
        if not self._data.has_intercept:
            return self._K.matrix.copy()
        A = self._centred(self._K.matrix)
        A -= A.mean(axis=1, keepdims=True)
        return A
