"""For a positive definite A, a matrix M with MᵀM = A⁻¹, as two ways to multiply by it."""

import numpy as np
from scipy.linalg import blas

from regwidgets.arrays import Array


class TriangularInverseRoot:
    """For A = LLᵀ, M = L⁻¹."""

    def __init__(self, L: Array) -> None:
        self._L = L

    def times(self, v: Array) -> Array:
        product: Array = blas.dtrsv(self._L, v, lower=1)
        return product

    def transpose_times(self, v: Array) -> Array:
        product: Array = blas.dtrsv(self._L, v, lower=1, trans=1)
        return product

    def columns(self, which: list[int]) -> list[Array]:
        units = _unit_vectors(which, len(self._L))
        if len(which) < 4:
            return [self.times(unit) for unit in units]
        return list(blas.dtrsm(1.0, self._L, np.transpose(units), lower=1).T)  # reads L only once


class ThinInverseRoot:
    """For A = LLᵀ + ridge·I and L = UΣVᵀ, M is (σᵢ² + ridge)^−½ along U, and ridge^−½ elsewhere."""

    def __init__(self, L: Array, ridge: float) -> None:
        self._U, s, _ = np.linalg.svd(L, full_matrices=False)
        self._along, self._elsewhere = (s**2 + ridge) ** -0.5, ridge**-0.5

    def times(self, v: Array) -> Array:
        U = self._U
        inside = v @ U
        outside = self._elsewhere * (v - U @ inside)
        # What rounding left along U must go too, or the large factor would blow it up.
        product: Array = outside + U @ (self._along * inside - outside @ U)
        return product

    transpose_times = times

    def columns(self, which: list[int]) -> list[Array]:
        return [self.times(unit) for unit in _unit_vectors(which, len(self._U))]


InverseRoot = TriangularInverseRoot | ThinInverseRoot


def least_eigenvalue(M: InverseRoot, n: int) -> float:
    """Roughly that of the n×n matrix A, by inverse iteration from a vector without a pattern."""
    v = M.transpose_times(M.times(np.cos(np.arange(n) ** 2)))
    return float(blas.dnrm2(v) / blas.dnrm2(M.times(v))) ** 2


def _unit_vectors(which: list[int], n: int) -> list[Array]:
    units = [np.zeros(n) for _ in which]
    for unit, i in zip(units, which, strict=True):
        unit[i] = 1
    return units
