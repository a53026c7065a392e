"""All the minimisers of the squared loss, and ridge's way to the shortest of them."""

from functools import cached_property

import numpy as np

from regwidgets.arrays import Array
from regwidgets.solvers.linear.path import Path
from regwidgets.solvers.results import LinearFit


class SolutionSet:
    """The minimisers X†y + (I − X†X)w₀, for the centred and scaled X of a ridge path."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.rank, self.n_weights = path.svd.Vt.shape
        self.shortest = self.ridge(np.zeros(1))[0]

    @property
    def nullity(self) -> int:
        return int(self.n_weights - self.rank)

    @cached_property
    def null_direction(self) -> Array:
        """A unit vector v with Xv = 0, or zeros if there is none.

        Where there are many, it is the one that is nearest to some axis.
        """
        if not self.nullity:
            return np.zeros(self.n_weights)
        Vt = self.path.svd.Vt
        v = np.zeros(self.n_weights)
        v[np.argmin((Vt**2).sum(axis=0).round(9))] = 1
        for _ in range(2):  # the second pass removes what rounding left of the first
            v -= (Vt @ v) @ Vt
        return v / float(np.linalg.norm(v))

    def ridge(self, lams: Array) -> Array:
        """A row of weights for each λ. None has any part in the null space."""
        return self.path.coefs_at(lams) * self.path.scale

    def weights(self, lam: float, offset: float) -> Array:
        """Ridge's solution, moved by `offset` along the null direction."""
        return np.asarray(self.ridge(np.array([lam]))[0] + offset * self.null_direction)

    def fit(self, lam: float, offset: float) -> LinearFit:
        """Those weights as a fit. At λ = 0 its gap is 0 for any offset; ridge allows no offset."""
        if not (offset and self.nullity):
            return self.path.at(lam)
        w = self.weights(lam, offset)
        return self.path.problem.fit(w, self.path.problem.gap(w, l2=lam))

    def mse(self, w: Array) -> float:
        """The mean squared error of these weights: 0 where it is nothing but rounding."""
        problem = self.path.problem
        residual_norm = np.linalg.norm(problem.y - problem.X @ w)
        exact = residual_norm <= 10 * problem.rounding_error(w) * np.linalg.norm(problem.y)
        return 0.0 if exact else float(residual_norm**2 / len(problem.y))
