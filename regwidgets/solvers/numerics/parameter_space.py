"""The vector θ = (b, w) on which descent works, and its translation to the data's own units."""

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import Array, as_floats
from regwidgets.solvers.numerics.scaling import Problem
from regwidgets.solvers.results import LinearFit
from regwidgets.text import count


class ParameterSpace:
    """θ holds b, if there is an intercept, and then the weights, from the index `first_weight`.

    It belongs to the columns that descent sees: the standardised ones, or else the ones given,
    which are not centred. `x_means` has the means of those columns.
    """

    def __init__(self, problem: Problem, standardize: bool) -> None:
        self._problem = problem
        self._origin = problem.scaling.center * standardize  # of the columns, in the data's units
        self.x_means = problem.scaling.center - self._origin
        self.first_weight = int(problem.intercept)
        self.size = self.first_weight + problem.X.shape[1]

    def to_data_units(self, theta: Array) -> Array:
        """One θ, or a row for each iterate, as (b, w) for the columns as given."""
        given = np.array(theta, dtype=float)
        given[..., self.first_weight :] /= self._problem.scaling.scale
        given[..., 0] -= given[..., self.first_weight :] @ self._origin
        return np.asarray(given + 0.0)

    def starting_point(self, start: ArrayLike | None) -> Array:
        """θ for (b, w) in the data's units, or for w alone with the b that suits it best."""
        problem, first = self._problem, self.first_weight
        if start is None:
            return np.zeros(self.size)
        theta = np.array(as_floats(start, "start"), ndmin=1)
        if problem.intercept and theta.shape == (self.size - 1,):
            theta = np.append(problem.y_center - problem.scaling.center @ theta, theta)
        if theta.shape != (self.size,):
            wanted = count(self.size - first, "weight")
            if problem.intercept:
                wanted += ", with or without b first"
            raise ValueError(f"start must hold {wanted}, but its shape is {theta.shape}.")
        theta[0] += theta[first:] @ self._origin
        theta[first:] *= problem.scaling.scale
        return theta

    def best_intercept(self, w: Array) -> Array:
        """ȳ − x̄·w, for one w or for each row."""
        return np.asarray(self._problem.y_center - w @ self.x_means)

    def fit_at(self, theta: Array, lam: float) -> LinearFit:
        """One θ as a fit. Its gap, for the lasso at `lam`, is measured on the data themselves."""
        problem, w = self._problem, theta[self.first_weight :]
        b_error = float(theta[0] - self.best_intercept(w)) if problem.intercept else 0.0
        spread = float(np.sqrt(np.mean(problem.y**2))) or abs(problem.y_center) or 1.0
        return problem.fit(w, max(problem.gap(w, l1=lam), abs(b_error) / spread), b_error)
