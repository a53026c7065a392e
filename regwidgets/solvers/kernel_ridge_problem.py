"""Kernel ridge on one data set and kernel, for any λ.

With an intercept, (K + NλI)α + b = y and Σα = 0. That is the plain equation again for the Gram
matrix of the centred features, so both cases are solved alike.
"""

from functools import cached_property, partial

import numpy as np
from scipy import linalg

from regwidgets.kernels.base import Kernel
from regwidgets.kernels.standard import RBF, Laplacian
from regwidgets.solvers.checks import EPS, TOLERANCE, Array, PrecisionError, certify
from regwidgets.solvers.decomposition import rank_threshold
from regwidgets.solvers.fits import LinearFit
from regwidgets.solvers.gram_matrix import Gram
from regwidgets.solvers.kernel_fit import KernelRidgeFit, Rows
from regwidgets.solvers.scaling import Problem, prepare
from regwidgets.solvers.spectrum import Spectrum, spectrum
from regwidgets.solvers.svr_problem import equal_rows

REMEDY = "Raise lam, or rescale x or pass standardize=True."
# The eigenvectors serve every λ but cost about this many Cholesky factors, which serve one each.
_FACTORS_FIRST = 8
_MOST_FEATURES = 2000


class KernelRidgeProblem:
    """Holds the Gram matrix and its factors."""

    def __init__(self, rows: Rows, kernel: Kernel, intercept: bool) -> None:
        self._rows, self._kernel, self._intercept = rows, kernel, intercept
        self._gram = Gram(kernel, rows.points)
        self._n = len(rows.y)
        self._factors_made = 0
        self._last_factor: tuple[float, Array] | None = None

    def smallest_lam(self) -> float:
        """The λ down to which the rounding floor stays under 1e-6, even if the fit explains nothing."""
        floor = 10 * self._gram.rounding(self._rows.y) / self._n / self._rows.spread
        return 1e6 * floor

    def fit(self, lam: float) -> KernelRidgeFit:
        """The certified fit."""
        width = self._kernel.n_features(self._rows.points.shape[1])
        has_features = width is not None and width <= _MOST_FEATURES
        if has_features and self._n * lam < 1e3 * self._n * self.smallest_lam() + 1e-300:
            return self._from_features(lam)
        y, spread = self._rows.y, self._rows.spread
        alpha = np.zeros(self._n)
        b, residuals, miss = self._errors(alpha, lam)
        for _ in range(4):  # solve, then solve again for what rounding has left
            alpha = alpha + self._solve(miss, lam)
            b, residuals, miss = self._errors(alpha, lam)
            worst = float(np.abs(miss).max())
            noise = self._gram.rounding(alpha, 1e-12 * spread) + EPS * float(np.abs(y).max())
            if worst <= max(noise, TOLERANCE / 1e4 * spread):
                break
        return KernelRidgeFit(
            kernel=self._kernel,
            dual_coef=alpha,
            intercept=self._rows.intercept(self._kernel, alpha, b),
            gap=certify(worst / spread, 10 * noise / spread, REMEDY),
            lam=lam,
            residuals=residuals,
            _rows=self._rows,
            _b=b,
            _freedom=partial(self._degrees_of_freedom, lam),
        )

    def _errors(self, alpha: Array, lam: float) -> tuple[float, Array, Array]:
        """The best b, the residuals, and by how much each row misses its optimality condition."""
        rest = self._rows.y - self._gram.times(alpha)
        b = float(rest.mean()) if self._intercept else 0.0
        residuals = rest - b
        if lam > 0:
            return b, residuals, residuals - self._n * lam * alpha
        # Without a penalty the fit must leave nothing that the kernel could still explain.
        if any(isinstance(leaf, RBF | Laplacian) for leaf in self._kernel.leaves()):
            # These can fit any values at distinct points, however small K's eigenvalues are.
            group = equal_rows(self._rows.points)[1]
            means = (np.bincount(group, residuals) / np.bincount(group))[group]
            return b, residuals, np.where(self._gram.diagonal > 0, means, 0.0)
        U = self._eigen[0]
        return b, residuals, U @ (residuals @ U)

    def _solve(self, v: Array, lam: float) -> Array:
        """(K + NλI)⁻¹v, or K†v at λ = 0."""
        ridge = self._n * lam
        if (factor := self._factor(lam)) is not None:
            return self._centred(linalg.cho_solve((factor, True), v, check_finite=False))
        U, values = self._eigen
        inside = v @ U
        solution = U @ (inside / (values + ridge))
        if lam > 0 and len(values) < self._n - self._intercept:
            outside = v - U @ inside
            solution += (outside - U @ (outside @ U)) / ridge
        return self._centred(solution)

    def _degrees_of_freedom(self, lam: float) -> float:
        ridge = self._n * lam
        if (factor := self._factor(lam)) is None:
            values = self._eigen[1]
            return float(np.sum(values / (values + ridge))) + self._intercept
        inverse = linalg.lapack.dtrtri(factor, lower=1)[0]
        return self._n - ridge * float(linalg.norm(inverse.ravel("K"))) ** 2 + self._intercept

    def _factor(self, lam: float) -> Array | None:
        """The Cholesky factor of K + NλI, unless the eigenvectors are the better way."""
        last = self._last_factor
        if last is not None and last[0] == lam:
            return last[1]
        safe = lam > 100 * EPS * self._gram.longest**2
        if not safe or self._factors_made >= _FACTORS_FIRST or self._gram.thin is not None:
            return None
        A = self._centred_gram()
        A.flat[:: self._n + 1] += self._n * lam
        factor, failed = linalg.lapack.dpotrf(A.T, lower=1, overwrite_a=1)
        if failed:
            return None
        self._factors_made += 1
        self._last_factor = lam, factor
        return np.asarray(factor)

    @cached_property
    def _eigen(self) -> tuple[Array, Array]:
        """The eigenvectors whose eigenvalues are not rounding error, and those eigenvalues."""
        if (L := self._gram.thin) is not None:
            U, s, _ = np.linalg.svd(self._centred(L), full_matrices=False)
            values = s**2
        else:
            values, U = linalg.eigh(self._centred_gram().T, driver="evd", overwrite_a=True)
        largest = max(values.max(initial=0.0), self._gram.longest**2)
        real = values > rank_threshold(largest, (self._n, self._n))
        return U[:, real], values[real]

    def _centred(self, A: Array) -> Array:
        return A - A.mean(axis=0) if self._intercept else A

    def _centred_gram(self) -> Array:
        if not self._intercept:
            return self._gram.K.copy()
        A = self._centred(self._gram.K)
        A -= A.mean(axis=1, keepdims=True)
        return A

    @cached_property
    def _features(self) -> tuple[Problem, Spectrum]:
        problem = prepare(self._kernel.features(self._rows.points), self._rows.y, self._intercept)
        return problem, spectrum(problem)

    def _from_features(self, lam: float) -> KernelRidgeFit:
        """Plain ridge on Φ. It is the same fit, without squaring the condition number."""
        problem, parts = self._features
        shrunk = parts.s**2 + self._n * lam
        primal: LinearFit = problem.certified_fit((parts.s / shrunk * parts.z) @ parts.Vt, l2=lam)
        residuals = problem.y - problem.X @ primal.coef
        U = np.linalg.qr(problem.X @ parts.Vt.T)[0]
        alpha = U @ ((problem.y @ U) / shrunk)
        if lam > 0 and len(shrunk) < self._n - self._intercept:
            alpha += (residuals - U @ (residuals @ U)) / (self._n * lam)
        freedom = float(np.sum(parts.s**2 / shrunk)) + self._intercept
        at_zero = self._kernel.features(np.vstack([-self._rows.origin, 0 * self._rows.origin]))
        b = float(primal.predict(at_zero[:1])[0] - at_zero[1] @ primal.coef)
        return KernelRidgeFit(
            kernel=self._kernel,
            dual_coef=alpha,
            intercept=self._rows.level + b,
            gap=primal.gap,
            lam=lam,
            residuals=residuals,
            _rows=self._rows,
            _b=primal.intercept,
            _freedom=partial(float, freedom),
            _primal=primal,
        )
