"""Linear fits under losses that limit an outlier's pull."""

from dataclasses import replace

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import EPS, Array, as_target, check_nonnegative, check_positive
from regwidgets.solvers.absolute_simplex import optimal_vertex, typical_size
from regwidgets.solvers.huber_newton import huber_minimum
from regwidgets.solvers.numerics.graded_svd import design_svd
from regwidgets.solvers.numerics.optimality import LARGEST_ROUNDING_ERROR, check_optimality
from regwidgets.solvers.numerics.scaling import prepare
from regwidgets.solvers.results import LinearFit

_REMEDY = "Remove columns that nearly repeat others."
_SMALL = 20_000  # entries of Q, up to which a head start costs more than it saves
_NEGLIGIBLE = 1e-9  # of y's spread: a smaller delta moves the fit by less than the tolerance


def least_absolute(
    X: ArrayLike, y: ArrayLike, *, intercept: bool = True, standardize: bool = False
) -> LinearFit:
    """Minimise (1/N) Σ |rᵢ|, where r = y − Xw − b.

    The minimum need not be unique. The one returned passes through d + 1 points, or as many as
    there are independent columns.
    """
    return RobustProblem(X, y, intercept, standardize).least_absolute()


def huber(
    X: ArrayLike, y: ArrayLike, delta: float, *, intercept: bool = True, standardize: bool = False
) -> LinearFit:
    """Minimise (1/N) Σ h(rᵢ), where h(r) is r²/2 while |r| ≤ δ and δ(|r| − δ/2) beyond.

    `delta` is in the units of y.
    """
    return RobustProblem(X, y, intercept, standardize).huber(delta)


def epsilon_insensitive(
    X: ArrayLike, y: ArrayLike, epsilon: float, *, intercept: bool = True, standardize: bool = False
) -> LinearFit:
    """Minimise (1/N) Σ max(0, |rᵢ| − ε), with no penalty on w.

    A wide tube holds every point in many positions. If least squares is one, that is returned.
    """
    return RobustProblem(X, y, intercept, standardize).epsilon_insensitive(epsilon)


class RobustProblem:
    """One data set, factored once for any number of fits.

    A loss sees only the predictions, so the search runs over an orthonormal basis Q of all that
    the columns can predict. Units and dependent columns then cannot disturb it, and of the weights
    that give the best predictions the shortest are returned.
    """

    def __init__(
        self, X: ArrayLike, y: ArrayLike, intercept: bool = True, standardize: bool = False
    ) -> None:
        problem = prepare(X, y, intercept, standardize)
        y = as_target(y, len(problem.y))
        parts = design_svd(problem)
        self._to_weights = parts.Vt.T / parts.s
        self._Q = problem.X @ self._to_weights
        if problem.intercept:
            # A wild outlier drags the mean along, and subtracting that would cost every y digits.
            median = float(np.partition(y, len(y) // 2)[len(y) // 2])
            problem = replace(problem, y=y - median, y_center=median)
            self._Q = np.column_stack([self._Q, np.full(len(y), len(y) ** -0.5)])
        self._problem = problem
        # Where long columns cancel, Q holds their rounding, and a short column's pull inherits it.
        inherited = np.abs(parts.Vt) @ problem.norms @ np.abs(parts.Vt)
        self._blur = 10 * EPS * (inherited / np.where(problem.norms, problem.norms, 1.0)).max()

    def least_absolute(self) -> LinearFit:
        return self._absolute(np.zeros((1, 1)))

    def epsilon_insensitive(self, epsilon: float) -> LinearFit:
        epsilon = check_nonnegative(epsilon, "epsilon")
        w, b, r = self._solution(self._problem.y @ self._Q)
        if np.abs(r).max() <= epsilon:
            return self._certified(w, b, gap=0.0)  # its loss is 0, and no loss is lower
        # max(0, |r| − ε) = ½|r − ε| + ½|r + ε| − ε: absolute loss, with each point split in two.
        return self._absolute(np.unique([-epsilon, epsilon])[:, None])

    def huber(self, delta: float) -> LinearFit:
        delta, y = check_positive(delta, "delta"), self._problem.y
        if delta < max(_NEGLIGIBLE * typical_size(y - np.median(y)), EPS * typical_size(y)):
            return self.least_absolute()
        z, pulls = huber_minimum(self._Q, y, delta)
        if delta < 10 * EPS * np.linalg.norm(z):  # lost in the rounding of the predictions
            return self.least_absolute()
        w, b, r = self._solution(z)
        # At the minimum the pulls balance, and each is its row's residual or that capped at ±δ.
        capped = np.sign(pulls) * r >= delta
        miss = np.linalg.norm(np.where(capped & (np.abs(pulls) == delta), 0, r - pulls))
        # Both are judged against sizes that an outlier cannot inflate, unless the fit follows it.
        force = float(np.linalg.norm(np.clip(y, -delta, delta))) or 1.0
        size = force + float(np.linalg.norm(z))
        gap = max(self._imbalance(pulls) / force, float(miss) / size)
        return self._certified(w, b, gap, 10 * EPS * float(self._problem.norms @ np.abs(w)) / size)

    def _absolute(self, shifts: Array) -> LinearFit:
        """The fit of least Σ|r + shift|, summed over the rows and the shifts."""
        y = (self._problem.y + shifts).ravel()
        Q = np.tile(self._Q, (len(shifts), 1))
        near = _head_start(Q, y)
        z, forces = optimal_vertex(Q, y - Q @ near)
        w, b, r = self._solution(near + z)
        r = (r + shifts).ravel()
        # Forces of at most 1 that balance make Σ forceᵢ·rᵢ a lower bound on the loss of every fit.
        forces = np.clip(forces, -1, 1)
        above_bound = np.sum(np.abs(r) - forces * r) / (np.abs(y).sum() or 1.0)
        imbalance = self._imbalance(forces.reshape(len(shifts), -1).sum(axis=0)) / np.sqrt(len(y))
        return self._certified(w, b, gap=max(above_bound, imbalance))

    def _solution(self, z: Array) -> tuple[Array, float, Array]:
        """The w and b that predict Qz, and their residuals."""
        problem = self._problem
        w = self._to_weights @ z[: self._to_weights.shape[1]]
        b = float(z[-1] * self._Q[0, -1]) if problem.intercept else 0.0
        return w, b, problem.y - problem.X @ w - b

    def _imbalance(self, pulls: Array) -> float:
        """The largest net pull along a column of length 1, the intercept's included."""
        problem = self._problem
        net = np.abs(pulls @ problem.X) / np.where(problem.norms > 0, problem.norms, 1.0)
        return float(max(net.max(), problem.intercept * abs(pulls.sum()) / np.sqrt(len(pulls))))

    def _certified(self, w: Array, b: float, gap: float, rounding: float = 0.0) -> LinearFit:
        # Only the floor in units of y's spread is a reason to refuse a fit that has a small gap.
        floor = max(min(max(rounding, self._blur), LARGEST_ROUNDING_ERROR), self._problem.floor(w))
        return self._problem.fit(w, check_optimality(gap, floor, _REMEDY), b)


def _head_start(Q: Array, y: Array) -> Array:
    """A z near the least Σ|y − Qz|: Huber's, as δ narrows to hold little more than a basis."""
    (n, k), z = Q.shape, np.zeros(Q.shape[1])
    if Q.size > _SMALL and y.any():
        narrowest = 1e-6 * typical_size(y)
        for within in (n // 2, n // 4, min(2 * k, n // 4)):
            r = y - Q @ z
            if (delta := np.partition(np.abs(r), within)[within]) > narrowest:
                z += huber_minimum(Q, r, delta)[0]
    return z
