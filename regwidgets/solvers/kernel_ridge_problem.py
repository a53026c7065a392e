"""Kernel ridge on one data set and kernel, for any λ.

With an intercept, (K + NλI)α + b = y and Σα = 0. That is the plain equation again for the Gram
matrix of the centred features, so both cases are solved alike.
"""

from functools import cached_property, partial

import numpy as np
from scipy import linalg

from regwidgets.arrays import EPS, LARGEST, Array, Mask, rank_threshold
from regwidgets.kernels.base import Kernel
from regwidgets.kernels.standard import RBF, Laplacian
from regwidgets.solvers.gram_matrix import Gram, equal_rows
from regwidgets.solvers.kernel_fit import CLEAR_FLOOR, KernelRidgeFit, Rows
from regwidgets.solvers.nearby_ridges import NearbyRidges
from regwidgets.solvers.numerics.factorizations import cholesky_in_place, inverse_trace
from regwidgets.solvers.numerics.graded_svd import DesignSVD, design_svd, ridge_degrees_of_freedom
from regwidgets.solvers.numerics.optimality import TOLERANCE, PrecisionError, check_optimality
from regwidgets.solvers.numerics.scaling import Problem, prepare, scale_columns

REMEDY = "Raise lam, or rescale x or pass standardize=True."
# The eigenvectors serve every λ but cost about this many Cholesky factors, which serve one each.
_FACTORS_FIRST = 8
_HUGE = 2000  # rows, past which the eigenvectors take seconds and a factor serves nearby λ instead
_FEW_FEATURES, _MOST_FEATURES = 100, 2000


class KernelRidgeProblem:
    """Holds the Gram matrix and its factors."""

    def __init__(self, rows: Rows, kernel: Kernel, intercept: bool) -> None:
        self._rows, self._kernel, self._intercept = rows, kernel, intercept
        self._n = len(rows.y)
        self._factors_made = 0
        self._last_factor: NearbyRidges | None = None

    def smallest_lam(self) -> float:
        """The λ down to which the floor is clear, even if the fit leaves all of y in Nλα."""
        return 10 * self._gram.rounding(self._rows.y) / self._n / self._rows.spread / CLEAR_FLOOR

    def fit(self, lam: float) -> KernelRidgeFit:
        """The certified fit."""
        width = self._kernel.n_features(self._rows.points.shape[1]) or np.inf
        if width <= min(_FEW_FEATURES, self._n) or (
            width <= _MOST_FEATURES and lam <= 1e3 * self.smallest_lam()
        ):
            try:
                return self._from_features(lam)
            except PrecisionError:
                # A large enough λ drowns the features that rounding has lost.
                if lam <= self.smallest_lam() / 100:
                    raise
        return self._from_gram(lam)

    def _from_gram(self, lam: float) -> KernelRidgeFit:
        y, spread = self._rows.y, self._rows.spread
        alpha, miss = np.zeros(self._n), y
        for _ in range(4):  # solve, then solve again for what rounding has left
            alpha = alpha + self._solve(miss, lam)
            gram = self._gram.or_thin(alpha, spread)
            rest = y - gram.times(alpha)
            b = float(rest.mean()) if self._intercept else 0.0
            miss = rest - b - self._n * lam * alpha if lam > 0 else self._explainable(rest - b)
            worst = float(abs(miss).max())
            noise = gram.rounding(alpha, 1e-12 * spread) + EPS * float(abs(y).max())
            if worst <= max(noise, TOLERANCE / 1e4 * spread):
                break
        return KernelRidgeFit(
            kernel=self._kernel,
            dual_coef=alpha,
            intercept=self._rows.intercept(self._kernel, alpha, b),
            gap=check_optimality(
                (worst + gram.shortcut_error(alpha)) / spread, 10 * noise / spread, REMEDY
            ),
            lam=lam,
            residuals=rest - b,
            _rows=self._rows,
            _b=b,
            _freedom=partial(self._degrees_of_freedom, lam),
        )

    @cached_property
    def _gram(self) -> Gram:
        return Gram(self._kernel, self._rows.points)

    def _explainable(self, residuals: Array) -> Array:
        """The part of the residuals that the kernel could still fit. At λ = 0 there is none."""
        if any(isinstance(leaf, RBF | Laplacian) for leaf in self._kernel.leaves()):
            # These can fit any values at distinct points, however small K's eigenvalues are.
            group = equal_rows(self._rows.points)[1]
            means = (np.bincount(group, residuals) / np.bincount(group))[group]
            return np.where(self._gram.diagonal > 0, means, 0.0)
        U, _, real = self._eigen
        return U @ (real * (residuals @ U))

    def _solve(self, v: Array, lam: float) -> Array:
        """(K + NλI)⁻¹v, or K†v at λ = 0."""
        ridge = self._n * lam
        if (factor := self._factor(ridge, or_nearby=self._n > _HUGE)) is not None:
            return self._centred(factor.solve(v, ridge, TOLERANCE / 1e5 * self._rows.spread))
        U, values, real = self._eigen
        inside = v @ U
        if lam == 0:
            return self._centred(U[:, real] @ (inside[real] / values[real]))
        solution = U @ (inside / (values + ridge))
        if len(values) < self._n:
            outside = v - U @ inside
            solution += (outside - U @ (outside @ U)) / ridge
        return self._centred(solution)

    def _degrees_of_freedom(self, lam: float) -> float:
        """Σ μ/(μ + Nλ) over K's eigenvalues μ, which is N − Nλ·trace((K + NλI)⁻¹)."""
        ridge = self._n * lam
        if (factor := self._factor(ridge)) is None:
            _, values, real = self._eigen
            return (
                float(ridge_degrees_of_freedom(values[real], np.array([ridge]))[0])
                + self._intercept
            )
        return max(self._n - ridge * inverse_trace(factor.R), 0.0) + self._intercept

    def _factor(self, ridge: float, or_nearby: bool = False) -> NearbyRidges | None:
        """The Cholesky factor of K + ridge·I, unless the eigenvectors are the better way."""
        last = self._last_factor
        if last is not None and (last.ridge == ridge or (or_nearby and last.reaches(ridge))):
            return last
        near_singular = ridge <= 1e6 * EPS * self._gram.longest**2
        spent = self._factors_made >= _FACTORS_FIRST and (not or_nearby or "_eigen" in vars(self))
        if near_singular or spent or self._gram.thin is not None:
            return None
        self._last_factor = last = None  # frees its N×N numbers before the next are made
        if (R := cholesky_in_place(self._centred_gram(), ridge)) is None:
            return None  # a user's kernel may be a little short of semidefinite
        self._factors_made += 1
        self._last_factor = NearbyRidges(R, ridge)
        return self._last_factor

    @cached_property
    def _eigen(self) -> tuple[Array, Array, Mask]:
        """Eigenvectors, their eigenvalues, and which of those are more than rounding error."""
        if (L := self._gram.thin) is not None:
            U, s, _ = np.linalg.svd(self._centred(L), full_matrices=False)
            values = s**2
        else:
            values, U = linalg.eigh(self._centred_gram().T, driver="evd", overwrite_a=True)
        largest = max(values.max(initial=0.0), self._gram.longest**2)
        return U, np.maximum(values, 0), values > rank_threshold(largest, (self._n, self._n))

    def _centred(self, A: Array) -> Array:
        return A - A.mean(axis=0) if self._intercept else A

    def _centred_gram(self) -> Array:
        if not self._intercept:
            return self._gram.K.copy()
        A = self._centred(self._gram.K)
        A -= A.mean(axis=1, keepdims=True)
        return A

    @cached_property
    def _features(self) -> tuple[Problem, DesignSVD, Array]:
        """Ridge regression on Φ, the SVD of Φ, and its left singular vectors."""
        Phi = self._kernel.features(self._rows.points)
        if abs(Phi).max() <= LARGEST:
            problem = prepare(Phi, self._rows.y, self._intercept)
            parts = design_svd(problem)
            if len(parts.s) == min(Phi.shape) or len(parts.s) >= self._rank_near_origin():
                return problem, parts, np.linalg.qr(problem.X @ parts.Vt.T)[0]
        raise PrecisionError(
            f"x is so large that rounding wipes out some features of {self._kernel!r}. "
            "Subtract a typical value from x, or pass intercept=True and standardize=True."
        )

    def _rank_near_origin(self) -> int:
        """The rank that Φ clearly has once the points slide towards 0, where powers differ."""
        points = self._rows.points
        centred, scaling = scale_columns(points, center=True, standardize=False)
        widths = np.ptp(centred, axis=0)
        distance = np.max(abs(scaling.center[widths > 0]) / widths[widths > 0], initial=1.0)
        Phi = self._kernel.features(centred + scaling.center / distance)
        near = prepare(Phi, self._rows.y, self._intercept)
        s = linalg.svdvals(near.X / np.where(near.norms > 0, near.norms, 1))
        return int(np.count_nonzero(s > 1e-5)) if distance > 1 else 0

    def _from_features(self, lam: float) -> KernelRidgeFit:
        """The same fit by the push-through identity. Φ has the square root of K's condition."""
        problem, parts, U = self._features
        ridge = self._n * lam
        w = parts.ridge(np.array([ridge]))[0]
        primal = problem.fit(w, check_optimality(problem.gap(w, l2=lam), problem.floor(w), REMEDY))
        residuals = problem.y - problem.X @ w
        alpha = U @ ((problem.y @ U) / (parts.s**2 + ridge))
        if lam > 0 and len(parts.s) < self._n - self._intercept:
            alpha += self._centred(residuals - U @ (residuals @ U)) / ridge
        origin = self._rows.origin
        moved, unmoved = self._kernel.features(np.array([-origin, 0 * origin]))
        freedom = ridge_degrees_of_freedom(parts.s**2, np.array([ridge]))[0] + self._intercept
        return KernelRidgeFit(
            kernel=self._kernel,
            dual_coef=alpha,
            intercept=self._rows.level + primal.intercept + float((moved - unmoved) @ w),
            gap=primal.gap,
            lam=lam,
            residuals=residuals,
            _rows=self._rows,
            _b=primal.intercept,
            _freedom=partial(float, freedom),
            _primal=primal,
        )
