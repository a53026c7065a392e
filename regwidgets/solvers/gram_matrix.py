"""A training set's Gram matrix, with the few operations that the kernel solvers ask of it."""

import math
from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy.linalg import blas

from regwidgets.arrays import EPS, Array, Indices
from regwidgets.kernels.base import Kernel
from regwidgets.kernels.gram import check_semidefinite, pivoted_cholesky
from regwidgets.solvers.inverse_roots import InverseRoot, ThinInverseRoot, TriangularInverseRoot
from regwidgets.solvers.numerics.factorizations import cholesky, cholesky_in_place, solve_factored
from regwidgets.solvers.numerics.optimality import TOLERANCE, PrecisionError
from regwidgets.text import number

LARGE = 300  # rows; with fewer, any shortcut around the whole matrix costs more than it saves
# Users' functions round more than ours, as when they expand ‖x − z‖² into three terms.
_FORGIVEN = 1e-11
_STRIP = 64  # rows


class Gram:
    """The positive semidefinite matrix K = kernel(points). A large one is made only if needed."""

    def __init__(self, kernel: Kernel, points: Array) -> None:
        self._kernel, self._points = kernel, points
        if not kernel.always_semidefinite:
            _require_semidefinite(kernel, self.K)
        self._eager = len(points) < LARGE or not kernel.always_semidefinite
        self.diagonal = np.maximum(self.K.diagonal() if self._eager else kernel.diagonal(points), 0)
        self.lengths = np.sqrt(self.diagonal)  # ‖φ(xᵢ)‖
        self.longest = float(self.lengths.max())
        if not 1e-75 < (self.longest or 1) < 1e75:
            raise PrecisionError(
                f"{kernel!r} has values near {number(self.longest**2, 1)} on these points, too far "
                "from 1 to compute with. Rescale x, or pass standardize=True."
            )
        self._trace = 16 * EPS * np.maximum(self.diagonal, EPS * self.longest**2 or 1.0)

    @cached_property
    def K(self) -> Array:
        return self._kernel(self._points)

    @cached_property
    def thin(self) -> Array | None:
        """L with few columns and LLᵀ = K to rounding. Smooth kernels on few features have one."""
        points, n = self._points, len(self._points)
        if n < LARGE:
            return None

        def row(i: int) -> Array:
            # Unchecked, since the diagonal is finite and bounds the rest.
            one = self.K[i] if self._eager else self._kernel._matrix(points[i : i + 1], points)
            return np.ravel(one)

        distinct = equal_rows(points)[0]  # the rank is at most their number
        few = len(distinct) <= min(n // 3, 1000)
        most = len(distinct) if few else max(n // 10, 50)
        if not few and self._is_independent(distinct[:: len(distinct) // (most + 1)][: most + 1]):
            return None
        with np.errstate(all="ignore"):
            return pivoted_cholesky(row, self.diagonal, most, patient=few)

    def _is_independent(self, rows: Indices) -> bool:
        """Whether these points' φ(x) clearly are, which shows that K has at least that rank."""
        A = self.block(rows) if self._eager else self._kernel(self._points[rows])
        return cholesky_in_place(A, -1e-12 * A.diagonal()) is not None

    def or_thin(self, sizes: Array, spread: float) -> "Gram":
        """LLᵀ in place of K, if for coefficients up to these sizes no fit could tell them apart."""
        thin = ThinGram(self, self.thin) if self.thin is not None else self
        return thin if thin.shortcut_error(sizes) <= TOLERANCE / 2 * spread else self

    def shortcut_error(self, v: Array) -> float:
        """The most by which `times(v)` differs from Kv for any reason but its own rounding."""
        return 0.0

    def times(self, v: Array) -> Array:
        """Kv, reading only the rows that a sparse v needs."""
        # SciPy's BLAS, as for the factors: NumPy's has its own threads, and they would fight.
        n, K = len(v), self.K
        product: Array
        # Adding one row costs about as much as 5·(n + 2000) cells of the whole product.
        if n >= LARGE and 5 * (n + 2000) * len(rows := v.nonzero()[0]) < n * n:
            product = np.zeros(n)
            for i in rows.tolist():
                product = blas.daxpy(K[i], product, n, v.item(i))
        else:
            product = blas.dsymv(1.0, K.T, v)
        return product

    def nearly_times(self, v: Array) -> Array:
        """Kv through the thin factor if there is one: quicker, but with more rounding."""
        return self.times(v) if self.thin is None else self.thin @ (v @ self.thin)

    def rounding(self, v: Array, negligible: float = 0.0) -> float:
        """eps·max(|K||v|), the rounding error of Kv, or a quick bound if that is `negligible`."""
        sizes = abs(v)
        bound = EPS * self.longest * float(self.lengths.dot(sizes))
        if bound <= negligible:
            return bound
        return EPS * float(blas.dsymv(1.0, self._absolute.T, sizes).max())

    def block(self, rows: Indices) -> Array:
        """A copy of K on these rows and columns."""
        if len(self.K) < LARGE:
            return self.K.take(rows, 0).take(rows, 1)
        block = np.empty((len(rows), len(rows)))
        for start in range(0, len(rows), _STRIP):  # strips, so that the indices stay in the cache
            strip = np.s_[start : start + _STRIP]
            self.K.take(rows[strip, None] * len(self.K) + rows, out=block[strip], mode="clip")
        return block

    def is_thin_on(self, rows: Indices) -> bool:
        """Whether these are many more rows than K has rank."""
        return len(rows) > 100 and self.thin is not None and len(rows) > 2 * self.thin.shape[1] > 0

    def solver(self, rows: Indices, ridge: float) -> Callable[[Array], Array]:
        """v ↦ (K[rows, rows] + ridge·I)⁻¹v."""
        if self.is_thin_on(rows) and self.thin is not None and ridge > 1e-6 * self.longest**2:
            L = self.thin[rows]  # by the push-through identity, only LᵀL needs factoring
            if (R := cholesky(L.T @ L, ridge, least=0.0)) is not None:
                return lambda v: (v - L @ solve_factored(R, v @ L)) / ridge
        M = self.inverse_root(rows, ridge)
        return lambda v: M.transpose_times(M.times(v))

    def inverse_root(self, rows: Indices, ridge: float = 0.0) -> InverseRoot:
        """For A = K[rows, rows] + ridge·I, with a trace more ridge so that A is never singular."""
        trace = self._trace[rows]
        if self.is_thin_on(rows) and self.thin is not None:
            return ThinInverseRoot(self.thin[rows], max(ridge, trace.max()))
        while (R := cholesky_in_place(self.block(rows), ridge + trace)) is None:
            trace *= 16  # ends at the latest when the diagonal dominates
        return TriangularInverseRoot(R.T)

    @cached_property
    def _absolute(self) -> Array:
        return self.K if self.K.min() >= 0 else abs(self.K)


class ThinGram(Gram):
    """The same matrix as LLᵀ. It takes N·rank numbers and operations in place of N²."""

    def __init__(self, whole: Gram, L: Array) -> None:
        vars(self).update(vars(whole))
        self._L = L

    def shortcut_error(self, v: Array) -> float:
        return (8 + math.sqrt(self._L.shape[1])) * self.rounding(v)

    def times(self, v: Array) -> Array:
        return self.nearly_times(v)

    def rounding(self, v: Array, negligible: float = 0.0) -> float:
        return super().rounding(v, np.inf)

    def block(self, rows: Indices) -> Array:
        L = self._L[rows]
        return L @ L.T


def equal_rows(table: Array) -> tuple[Indices, Indices]:
    """One row of each kind, in an order that only their values decide, and each row's kind."""
    # Rows sort much faster as strings of bytes. Adding 0 turns −0 into 0.
    keys = np.add(table, 0.0, order="C").view(f"S{8 * table.shape[1]}").ravel()
    order = keys.argsort()
    ranked = keys[order]
    new = np.concatenate([[True], ranked[1:] != ranked[:-1]])
    group = np.empty_like(order)
    group[order] = new.cumsum() - 1
    return order[new], group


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
