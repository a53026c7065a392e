"""The linear algebra of the loop in `linear/elastic_net.py`, and its allowances for rounding.

With l1 = Nλρ/2 and l2 = Nλ(1 − ρ), the weights of the active columns X_A, whose signs are s, solve

    (X_AᵀX_A + l2·I) w = X_Aᵀy − l1·s.
"""

from collections import Counter
from functools import cached_property

import numpy as np
from scipy import linalg

from regwidgets.arrays import EPS, Array, Indices
from regwidgets.solvers.numerics.factorizations import (
    WELL_CONDITIONED,
    cholesky,
    is_well_conditioned,
    solve_cholesky,
)
from regwidgets.solvers.numerics.graded_svd import design_svd
from regwidgets.solvers.numerics.scaling import Problem

FEW_COLUMNS = 32  # up to here, a solve costs less than the Python around it
ROUNDS_TOGETHER = 12  # by then nearly every λ has settled, and the rest may be cycling


class SignedSystem:
    """The system above for one problem and one 0 < ρ < 1, at any signs and any λ > 0."""

    def __init__(self, problem: Problem, l1_ratio: float) -> None:
        self._problem, self._n = problem, len(problem.y)
        X, self._y = problem.reduced
        self._columns = np.ascontiguousarray(X.T)
        self._Xty = self._columns @ self._y
        self._norms = np.where(problem.norms > 0, problem.norms, 1.0)
        self._rounding = 16 * EPS * self._norms * np.linalg.norm(problem.y)  # of each xⱼᵀr
        self._l1_per_lam, self._l2_per_lam = self._n * l1_ratio / 2, self._n * (1 - l1_ratio)

    def solve(self, signs: Array, lam: float) -> tuple[Array, Array]:
        """The weights for these signs, and every column's correlation with their residual."""
        active = np.flatnonzero(signs)
        w, residual = np.zeros(len(signs)), self._y
        if len(active):
            system = active, signs[active], self._l1_per_lam * lam, self._l2_per_lam * lam
            w[active], residual = self._by_cholesky(*system) or self._by_qr(*system)
        return w, 2 / self._n * (self._columns @ residual)

    def worst_violators(self, signs: Array, c: Array, lam: float, tried: Counter[bytes]) -> Indices:
        """A few of the inactive columns whose |cⱼ| exceeds λρ by more than rounding, worst first.

        `tried` counts the signs that the search has settled on. Only rounding can bring the same
        signs back. The worst column then gets one try alone, and after that the search ends.
        """
        excess = (self._n / 2 * np.abs(c) - self._l1_per_lam * lam - self._rounding) / self._norms
        violators = np.flatnonzero((excess > 0) & (signs == 0))
        key = signs.astype(np.int8).tobytes()
        tried[key] += 1
        if tried[key] == 1:
            most = 4 + int(np.count_nonzero(signs)) // 4  # a large active set grows in few rounds
        elif tried[key] == 2:
            most = 1
        else:
            most = 0
        return violators[np.argsort(-excess[violators])[:most]]

    def solve_together(self, lams: Array) -> dict[float, Array]:
        """The minima of those λ that yield to guessing and correcting all their signs at once.

        With few columns, one stacked solve serves a whole path, which keeps a slider for ρ smooth.
        The λ that are ill-conditioned or do not settle are left out, for the search to solve.
        """
        d, norms = len(self._columns), self._norms
        if d > FEW_COLUMNS or not len(lams):
            return {}
        # In units where the columns have length 1, so that their scales cost no accuracy.
        gram = self._gram / norms / norms[:, None]
        Xty, rounding = self._Xty / norms, self._rounding / norms
        least_eigenvalue = np.linalg.eigvalsh(gram)[0] + self._l2_per_lam * lams / norms.max() ** 2
        lams = lams[(lams > 0) & (least_eigenvalue > WELL_CONDITIONED)]
        l1, l2 = self._l1_per_lam * lams[:, None] / norms, self._l2_per_lam * lams[:, None]
        identity = np.eye(d)
        systems = gram + identity * (l2 / norms**2)[:, None]

        solved: dict[float, Array] = {}
        signs = np.sign(Xty) * (np.abs(Xty) > l1 + rounding)
        for _ in range(ROUNDS_TOGETHER):
            if not len(lams):
                break
            active = signs != 0
            masked = np.where(active[:, None] & active[:, :, None], systems, identity)
            w = np.linalg.solve(masked, ((Xty - l1 * signs) * active)[..., None])[..., 0]
            Xtr = Xty - w @ gram
            entering = np.sign(Xtr) * (np.abs(Xtr) > l1 + rounding)
            corrected = np.where(active, signs * (signs * w > 0), entering)
            done = (corrected == signs).all(axis=1)
            solved.update(zip(lams[done].tolist(), w[done] / norms, strict=True))
            lams, l1, systems, signs = lams[~done], l1[~done], systems[~done], corrected[~done]
        return solved

    def eigenvalues(self, active: Indices, lam: float) -> Array:
        """The positive eigenvalues of X_AᵀX_A, accurate beside the ridge penalty from λ up."""
        gram = self._smaller_gram(active)
        if self._l2_per_lam * lam > WELL_CONDITIONED * gram.trace():
            values = np.linalg.eigvalsh(gram)
        else:
            values = np.linalg.svd(self._columns[active], compute_uv=False)[: self._rank] ** 2
        return np.asarray(values[values > 0], dtype=np.float64)

    @cached_property
    def _rank(self) -> int:
        return len(design_svd(self._problem).s)

    @cached_property
    def _gram(self) -> Array:
        return self._columns @ self._columns.T

    def _smaller_gram(self, active: Indices) -> Array:
        """X_AᵀX_A, or X_A·X_Aᵀ if that is smaller. Both have the same non-zero eigenvalues."""
        d, m = self._columns.shape
        if d <= m:
            return self._gram[active][:, active]
        A = self._columns[active]
        return A @ A.T if len(active) <= m else A.T @ A

    def _by_cholesky(
        self, active: Indices, s: Array, l1: float, l2: float
    ) -> tuple[Array, Array] | None:
        """The weights and their residual, or None if this way would lose too many digits."""
        A, L = self._columns[active], cholesky(self._smaller_gram(active), l2)
        if L is None:
            return None
        if len(active) <= len(self._y):
            if not is_well_conditioned(L, l2):
                return None
            w = solve_cholesky(L, self._Xty[active] - l1 * s)
            return w, self._y - w @ A
        # With more active columns than rows, the push-through identity gives a smaller system.
        w = A @ solve_cholesky(L, self._y + l1 / l2 * s @ A) - l1 / l2 * s
        residual = self._y - w @ A
        if (np.abs(A @ residual - l2 * w - l1 * s) <= 100 * self._rounding[active]).all():
            return w, residual
        return None

    def _by_qr(self, active: Indices, s: Array, l1: float, l2: float) -> tuple[Array, Array]:
        """The same from the QR factors of X_A over √l2·I, which is slower but squares nothing."""
        stacked = np.vstack([self._columns[active].T, np.sqrt(l2) * np.eye(len(active))])
        Q, R = linalg.qr(stacked, mode="economic", check_finite=False)
        Q = Q[: len(self._y)]
        Rw = self._y @ Q - linalg.solve_triangular(R, l1 * s, trans="T", check_finite=False)
        # Here w may be huge, and y − Xw would be too noisy to tell which column should enter.
        return linalg.solve_triangular(R, Rw, check_finite=False), self._y - Q @ Rw
