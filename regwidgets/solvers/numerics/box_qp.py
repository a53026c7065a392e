"""A quadratic programme in a box: the inner step of SVR's active-set method.

The task is to minimise ½dᵀAd − gᵀd over steps d that keep x + d between two bounds. Take an
inverse root of A, a matrix M with MᵀM = A⁻¹, and put d = Mᵀu. In u the contours are spheres, and
a constraint aᵀd = 0 projects the minimum off the vector Ma. So a coordinate that reaches its bound
can be fixed there without factoring A again. This is known as the range-space method.

References
----------
P. E. Gill, W. Murray and M. H. Wright (1981), Practical Optimization, chapter 5.
"""

import math
from abc import ABC, abstractmethod

import numpy as np
from scipy.linalg import lapack

from regwidgets.arrays import Array


class InverseRoot(ABC):
    """A matrix M with MᵀM = A⁻¹. It multiplies a vector, or the columns of a matrix."""

    @abstractmethod
    def times(self, v: Array) -> Array: ...

    @abstractmethod
    def transpose_times(self, v: Array) -> Array: ...

    def solve(self, v: Array) -> Array:
        """A⁻¹v."""
        return self.transpose_times(self.times(v))


class CholeskyInverseRoot(InverseRoot):
    """M = L⁻¹, for A = LLᵀ with a lower triangular L."""

    def __init__(self, L: Array) -> None:
        self._L = L

    def times(self, v: Array) -> Array:
        return np.asarray(lapack.dtrtrs(self._L, v, lower=True)[0])

    def transpose_times(self, v: Array) -> Array:
        return np.asarray(lapack.dtrtrs(self._L, v, lower=True, trans=1)[0])


class LowRankInverseRoot(InverseRoot):
    """For A = LLᵀ + ridge·I and L = UΣVᵀ, M is (σᵢ² + ridge)^−½ along U, and ridge^−½ elsewhere."""

    def __init__(self, L: Array, ridge: float) -> None:
        self._U, s, _ = np.linalg.svd(L, full_matrices=False)
        self._along, self._elsewhere = (s**2 + ridge) ** -0.5, ridge**-0.5

    def times(self, v: Array) -> Array:
        U = self._U
        inside = v.T @ U
        outside = self._elsewhere * (v.T - inside @ U.T)
        # What rounding left along U must go too, or the large factor would magnify it.
        return np.transpose(outside + (self._along * inside - outside @ U) @ U.T)

    transpose_times = times


def minimize_in_box(
    M: InverseRoot, negative_gradient: Array, x: Array, low: Array, high: Array, keep_sum: bool
) -> Array:
    """Move x towards the minimum, and fix each coordinate that reaches a bound on the way.

    With `keep_sum`, the sum of x does not change. The objective never rises, but the result need
    not be the minimum: a fixed coordinate is not released again.
    """
    n = len(x)
    max_constraints = min(n - 1, max(200, n // 8))  # each one makes the next projection dearer
    normals = np.empty((max_constraints, n))  # an orthonormal row for each constraint so far
    n_constraints = 0
    movable = np.ones(n)
    u = M.times(negative_gradient)
    new_normals = [M.times(movable)] if keep_sum else []
    while n_constraints + len(new_normals) <= max_constraints:
        for normal in new_normals:
            normal = _project_off(normals[:n_constraints], normal)
            normals[n_constraints] = normal / math.sqrt(normal.dot(normal))
            n_constraints += 1
        u = _project_off(normals[:n_constraints], u)
        step = M.transpose_times(u) * movable
        target = x + step
        allowed = target.clip(low, high)
        blocked = (allowed != target).nonzero()[0]
        if not len(blocked):
            return target

        step_lengths = (allowed - x)[blocked] / step[blocked]
        first = step_lengths.argmin()
        if (length := step_lengths[first]) > 0:
            x = (x + length * step).clip(low, high)
            u *= 1 - length
            fixed = [blocked[first]]
        else:  # all those that start on a bound and would leave the box
            fixed = blocked[~(step_lengths > 0)][: max(1, max_constraints - n_constraints)].tolist()
        new_normals = []
        for i in fixed:
            x[i], movable[i] = allowed[i], 0
            unit_vector = np.zeros(n)
            unit_vector[i] = 1
            new_normals.append(M.times(unit_vector))
    return x


def _project_off(directions: Array, v: Array) -> Array:
    """v less its parts along orthonormal rows. The second pass removes the first's rounding."""
    if len(directions):
        for _ in range(2):
            v = v - directions.dot(v).dot(directions)
    return v
