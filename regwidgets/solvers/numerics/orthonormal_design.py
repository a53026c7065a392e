"""The basis in which robust fits are found, and the optimality checks that they must pass."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import EPS, Array, as_target
from regwidgets.solvers.numerics.graded_svd import design_svd
from regwidgets.solvers.numerics.optimality import LARGEST_ROUNDING_ERROR, check_optimality
from regwidgets.solvers.numerics.scaling import prepare
from regwidgets.solvers.results import LinearFit

_REMEDY = "Remove columns that nearly repeat others."


class OrthonormalDesign:
    """The targets `y`, and an orthonormal basis `Q` of all that the columns and b can predict.

    A loss sees only the predictions Qz, so units and dependent columns cannot disturb a search
    over z. Of the weights that give the best predictions, the shortest are returned.
    """

    def __init__(self, X: ArrayLike, y: ArrayLike, intercept: bool, standardize: bool) -> None:
        problem = prepare(X, y, intercept, standardize)
        y = as_target(y, len(problem.y))
        svd = design_svd(problem)
        self._to_weights = svd.Vt.T / svd.s
        self.Q = problem.X @ self._to_weights
        if problem.intercept:
            # A wild outlier drags the mean along, and subtracting that would cost every y digits.
            median = float(np.partition(y, len(y) // 2)[len(y) // 2])
            problem = replace(problem, y=y - median, y_center=median)
            self.Q = np.column_stack([self.Q, np.full(len(y), len(y) ** -0.5)])
        self.y, self._problem = problem.y, problem
        self._norms = np.where(problem.norms > 0, problem.norms, 1.0)
        # Where long columns cancel, Q holds their rounding, and a short column inherits it.
        inherited = np.abs(svd.Vt) @ problem.norms @ np.abs(svd.Vt)
        self._basis_rounding = 10 * EPS * (inherited / self._norms).max()

    def residuals(self, z: Array) -> Array:
        """y − Qz, computed from the data themselves."""
        w, b = self._weights(z)
        return self.y - self._problem.X @ w - b

    def checked_absolute_fit(self, z: Array, u: Array, epsilon: float) -> LinearFit:
        """The fit for z, if the dual solution u proves that it minimises Σ max(0, |r| − ε).

        Any u with |u| ≤ 1 and Xᵀu = 0 makes Σ (u·r − ε|u|) a lower bound on the loss of every fit.
        """
        r, u = self.residuals(z), np.clip(u, -1, 1)
        above_bound = np.maximum(np.abs(r) - epsilon, 0) - (u * r - epsilon * np.abs(u))
        duality_gap = above_bound.sum() / (np.maximum(np.abs(self.y), epsilon).sum() or 1.0)
        return self.checked_fit(z, max(duality_gap, self._largest_gradient(u) / np.sqrt(len(u))))

    def checked_huber_fit(self, z: Array, psi: Array, delta: float) -> LinearFit:
        """The fit for z, if Xᵀψ = 0 and ψ is indeed its residuals clipped to ±δ."""
        r = self.residuals(z)
        clipped = (np.abs(psi) == delta) & (np.sign(psi) * r >= delta)
        mismatch = float(np.linalg.norm(np.where(clipped, 0, r - psi)))
        # Both are judged against sizes that an outlier cannot inflate, unless the fit follows it.
        psi_size = float(np.linalg.norm(np.clip(self.y, -delta, delta))) or 1.0
        fit_size = psi_size + float(np.linalg.norm(z))
        gap = max(self._largest_gradient(psi) / psi_size, mismatch / fit_size)
        terms = float(self._problem.norms @ np.abs(self._weights(z)[0]))
        return self.checked_fit(z, gap, rounding=10 * EPS * terms / fit_size)

    def checked_fit(self, z: Array, gap: float, rounding: float = 0.0) -> LinearFit:
        """The fit for z in the data's own units, or a PrecisionError if `gap` is too large."""
        w, b = self._weights(z)
        # Only the rounding in units of y's spread is a reason to refuse a fit with a small gap.
        allowed = min(max(rounding, self._basis_rounding), LARGEST_ROUNDING_ERROR)
        gap = check_optimality(gap, max(allowed, self._problem.rounding_error(w)), _REMEDY)
        return self._problem.fit(w, gap, b)

    def _weights(self, z: Array) -> tuple[Array, float]:
        """The w and b that predict Qz."""
        w = self._to_weights @ z[: self._to_weights.shape[1]]
        if self._problem.intercept:
            return w, float(z[-1] * self.Q[0, -1])
        return w, 0.0

    def _largest_gradient(self, derivatives: Array) -> float:
        """The steepest slope of Σ loss(r) along a column of length 1, given each loss′(rᵢ)."""
        largest = (np.abs(derivatives @ self._problem.X) / self._norms).max()
        if self._problem.intercept:
            largest = max(largest, abs(derivatives.sum()) / np.sqrt(len(derivatives)))
        return float(largest)
