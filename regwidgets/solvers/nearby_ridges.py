"""One Cholesky factor, of A = K + ν₀I, for the ridges ν near ν₀ too.

Put α = A⁻¹u, and (K + νI)α = v becomes u + (ν − ν₀)A⁻¹u = v. While ν is within ten times ν₀, that
system's condition number is at most 10, so a few dozen directions hold u. They are the same for
every ν (Lanczos's method), and each costs N² operations where a new factor costs N³/3.
"""

import numpy as np

from regwidgets.arrays import EPS, Array
from regwidgets.solvers.inverse_roots import TriangularInverseRoot

_REACH = 10
_MOST_DIRECTIONS = 200


class NearbyRidges:
    """Holds the factor R, with RᵀR = K + ridge·I, and the directions found so far."""

    def __init__(self, R: Array, ridge: float) -> None:
        self.R, self.ridge = R, ridge
        self._root = TriangularInverseRoot(R.T)
        # Orthonormal rows, and A⁻¹ times each. Replaced together, so an interrupt does no harm.
        self._found = np.zeros((0, len(R))), np.zeros((0, len(R)))

    def reaches(self, ridge: float) -> bool:
        near = self.ridge / _REACH <= ridge <= self.ridge * _REACH
        return near and len(self._found[0]) < _MOST_DIRECTIONS / 2

    def solve(self, v: Array, ridge: float, tolerance: float) -> Array:
        """An α for which no entry of (K + ridge·I)α − v is larger than `tolerance`, or rounding."""
        if not (shift := ridge - self.ridge):
            return self._inverse_times(v)
        tolerance = max(tolerance, 200 * EPS * float(abs(v).max()))
        while True:
            V, W = self._found
            images = V + shift * W
            z = np.linalg.solve(V @ images.T, V @ v)
            miss = v - z @ images
            if abs(miss).max() <= tolerance or len(V) == _MOST_DIRECTIONS:
                return np.asarray(z @ W)
            miss -= (V @ miss) @ V
            miss /= np.linalg.norm(miss)
            self._found = np.vstack([V, miss]), np.vstack([W, self._inverse_times(miss)])

    def _inverse_times(self, v: Array) -> Array:
        return self._root.transpose_times(self._root.times(v))
