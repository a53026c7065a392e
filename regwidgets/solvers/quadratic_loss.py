"""The mean squared error as a quadratic function of the weights.

With the SVD X = UΣVᵀ, put A = ΣVᵀ/√N and c = Uᵀy/√N. Then

    (1/N)‖y − Xw‖² = ‖c − Aw‖² + the least-squares error.

A has at most d rows, so the loss and its gradient cost the same however many rows the data has.
Its contours are ellipses round the least-squares weights.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import Array
from regwidgets.solvers.numerics.graded_svd import design_svd
from regwidgets.solvers.numerics.scaling import Problem, column_norms


@dataclass(frozen=True, eq=False)
class QuadraticLoss:
    """loss(w) = ‖c − Aw‖² + `minimum`, which is least at w = `optimum`."""

    A: Array
    c: Array
    optimum: Array
    minimum: float = 0.0

    @classmethod
    def of(cls, problem: Problem) -> QuadraticLoss:
        """The mean squared error on the centred and scaled data of `problem`."""
        svd, root_n = design_svd(problem), np.sqrt(len(problem.y))
        w = svd.least_squares() + 0.0  # adding 0 turns −0 into 0
        minimum = float(np.mean((problem.y - problem.X @ w) ** 2))
        return cls(svd.s[:, None] * svd.Vt / root_n, svd.Uty / root_n, w, minimum)

    @classmethod
    def around(
        cls, optimum: ArrayLike, correlation: float, scales: ArrayLike = (1, 1)
    ) -> QuadraticLoss:
        """The loss for two features with this correlation and these root-mean-square sizes."""
        A = np.array([(1, correlation), (0, np.sqrt(1 - correlation**2))]) * scales
        A, w = A[A.any(axis=1)], np.asarray(optimum, float)
        return cls(A, A @ w, w)

    def with_intercept(self, x_means: Array, y_mean: float) -> QuadraticLoss:
        """The loss over (b, w), on data with these means. It adds the term (ȳ − b − x̄·w)²."""
        A = np.block([[1.0, x_means], [np.zeros((len(self.A), 1)), self.A]])
        optimum = np.append(y_mean - x_means @ self.optimum, self.optimum)
        return QuadraticLoss(A, np.append(y_mean, self.c), optimum, self.minimum)

    def excess(self, w: ArrayLike) -> Array:
        """The loss above its minimum, at one point or at each row."""
        return np.asarray(((self.c - np.asarray(w) @ self.A.T) ** 2).sum(axis=-1))

    def decrease(self, w: Array) -> Array:
        """loss(0) − loss(w), at one point or at each row. It keeps its digits for a tiny w."""
        fitted = w @ self.A.T
        return np.asarray((fitted * (2 * self.c - fitted)).sum(axis=-1))

    def gradient(self, w: Array) -> Array:
        """−2Aᵀ(c − Aw), which equals −(2/N)Xᵀ(y − Xw)."""
        return -2 * ((self.c - self.A @ w) @ self.A)

    @cached_property
    def covariance(self) -> Array:
        """XᵀX/N, which is half the Hessian."""
        return self.A.T @ self.A

    @cached_property
    def scales(self) -> Array:
        """The root-mean-square size of each column of X."""
        return column_norms(self.A)

    @property
    def correlation(self) -> float:
        """The cosine between the first two columns, or 0 if either is zero."""
        both = self.scales[0] * self.scales[1]
        if both == 0:
            return 0.0
        return float(np.clip(self.covariance[0, 1] / both, -1, 1))

    @property
    def singular(self) -> bool:
        """Whether the columns are dependent, so that many weights share the minimum."""
        return len(self.A) < len(self.optimum)

    @cached_property
    def curvatures(self) -> Array:
        """The eigenvalues of the Hessian (2/N)XᵀX that are not zero, largest first."""
        return np.asarray(2 * np.linalg.svd(self.A.T, compute_uv=False) ** 2)

    @property
    def L(self) -> float:
        """The largest eigenvalue of the Hessian."""
        return float(self.curvatures.max(initial=0.0))

    @property
    def mu(self) -> float:
        """The smallest eigenvalue of the Hessian."""
        return 0.0 if self.singular else float(self.curvatures[-1])
