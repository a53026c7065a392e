"""A training set's Gram matrix, with the few operations that the kernel solvers ask of it."""

from collections.abc import Callable
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import blas, lapack

from regwidgets.kernels.base import Kernel
from regwidgets.kernels.gram import check_semidefinite, pivoted_cholesky
from regwidgets.solvers.checks import EPS, Array, Indices
from regwidgets.text import number

# Users' functions round more than ours, as when they expand ‖x − z‖² into three terms.
_FORGIVEN = 1e-11
_THIN_FROM = 300  # rows; with fewer, a thin factor saves less than it costs


class InverseRoot(NamedTuple):
    """Multiplication by a matrix M, and by Mᵀ, such that MᵀM is the inverse of some A."""

    times: Callable[[Array], Array]
    transpose_times: Callable[[Array], Array]


class Gram:
    """The positive semidefinite matrix K = kernel(points)."""

    def __init__(self, kernel: Kernel, points: Array) -> None:
        self.K = kernel(points)
        if not kernel.always_semidefinite:
            _require_semidefinite(kernel, self.K)
        self.diagonal = np.maximum(self.K.diagonal(), 0)
        self.lengths = np.sqrt(self.diagonal)  # ‖φ(xᵢ)‖
        self.longest = float(self.lengths.max())
        self._trace = 16 * EPS * np.maximum(self.diagonal, EPS * self.longest**2 or 1.0)

    @cached_property
    def thin(self) -> Array | None:
        """L with few columns and LLᵀ = K to rounding. Smooth kernels on few features have one."""
        n = len(self.K)
        if n < _THIN_FROM:
            return None
        return pivoted_cholesky(self.K.__getitem__, self.diagonal, min(n // 6, 300))

    def times(self, v: Array) -> Array:
        """Kv, reading only the rows that a sparse v needs."""
        if len(v) >= _THIN_FROM and 6 * len(rows := v.nonzero()[0]) < len(v):
            return v[rows] @ self.K[rows]
        product: Array = blas.dsymv(1.0, self.K.T, v)
        return product

    def nearly_times(self, v: Array) -> Array:
        """Kv through the thin factor if there is one: quicker, but with more rounding."""
        return self.times(v) if self.thin is None else self.thin @ (v @ self.thin)

    def rounding(self, v: Array, negligible: float = 0.0) -> float:
        """eps·max(|K||v|), the rounding error of Kv, or a quick bound if that is `negligible`."""
        sizes = np.abs(v)
        bound = EPS * self.longest * float(self.lengths @ sizes)
        if bound <= negligible:
            return bound
        return EPS * float(blas.dsymv(1.0, self._absolute.T, sizes).max())

    def block(self, rows: Indices) -> Array:
        """A copy of K on these rows and columns."""
        if len(self.K) < 2 * len(rows) + 300:
            return self.K.take(rows, 0).take(rows, 1)
        return self.K.take(rows[:, None] * len(self.K) + rows)

    def is_thin_on(self, rows: Indices) -> bool:
        return len(rows) > 100 and self.thin is not None and len(rows) > 2 * self.thin.shape[1] > 0

    def solver(self, rows: Indices, ridge: float) -> Callable[[Array], Array]:
        """v ↦ (K[rows, rows] + ridge·I)⁻¹v."""
        if self.is_thin_on(rows) and ridge > 1e-3 * self.longest**2:
            assert self.thin is not None
            L = self.thin[rows]  # by the push-through identity, only LᵀL needs factoring
            small = lapack.dpotrf(L.T @ L + ridge * np.eye(L.shape[1]))[0]
            return lambda v: (v - L @ lapack.dpotrs(small, v @ L)[0]) / ridge
        M = self.inverse_root(rows, ridge)
        return lambda v: M.transpose_times(M.times(v))

    def inverse_root(self, rows: Indices, ridge: float = 0.0) -> InverseRoot:
        """For A = K[rows, rows] + ridge·I, with a trace more ridge where rounding calls for it."""
        if self.is_thin_on(rows):
            assert self.thin is not None
            return _thin_inverse_root(self.thin[rows], max(ridge, self._trace[rows].max()))
        trace = self._trace[rows]
        while True:  # ends at the latest when the diagonal dominates
            A = self.block(rows)
            A.ravel()[:: len(rows) + 1] += ridge + trace
            L, failed = lapack.dpotrf(A.T, lower=1, overwrite_a=1, clean=0)
            if not failed:
                return _triangular_inverse_root(L)
            trace *= 16

    @cached_property
    def _absolute(self) -> Array:
        return self.K if self.K.min() >= 0 else np.abs(self.K)


def _triangular_inverse_root(L: Array) -> InverseRoot:
    """For A = LLᵀ, M = L⁻¹."""
    return InverseRoot(
        lambda v: blas.dtrsv(L, v, lower=1), lambda v: blas.dtrsv(L, v, lower=1, trans=1)
    )


def _thin_inverse_root(L: Array, ridge: float) -> InverseRoot:
    """For A = LLᵀ + ridge·I and L = UΣVᵀ, M is (σᵢ² + ridge)^−½ along U, and ridge^−½ elsewhere."""
    U, s, _ = np.linalg.svd(L, full_matrices=False)
    along = (s**2 + ridge) ** -0.5

    def times(v: Array) -> Array:
        inside = v @ U
        outside = v - U @ inside
        # What rounding left along U must go too, or the large factor would blow it up.
        product: Array = outside / ridge**0.5 + U @ (along * inside - outside @ U / ridge**0.5)
        return product

    return InverseRoot(times, times)


def _require_semidefinite(kernel: Kernel, K: Array) -> None:
    verdict = check_semidefinite(K, rtol=_FORGIVEN)
    if verdict:
        return
    fault = "is not symmetric"
    if verdict.symmetric and verdict.value is not None:
        fault = f"has the eigenvalue {number(verdict.value)}"
    raise ValueError(
        f"{kernel!r} is not positive semidefinite on these points: its Gram matrix {fault}, "
        "so no feature map gives it. Use a kernel such as RBF or Polynomial."
    )
