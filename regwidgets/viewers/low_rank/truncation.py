"""A matrix cut to rank k, and what that costs: measured, and as Eckart and Young predict.

A colour picture is three matrices, cut one by one. Its norms are those of the block-diagonal
matrix that they form.
"""

from functools import cached_property

import numpy as np
from scipy.linalg import norm

from regwidgets.arrays import Array
from regwidgets.solvers.linear.svd import svd

_DENSE_UP_TO = 48  # rows or columns; beyond this, Lanczos finds σ₁ sooner than a whole SVD


class Truncations:
    """Every truncated SVD of `A`, which is m×n or m×n×channels. Curves are indexed by k, from 0."""

    def __init__(self, A: Array) -> None:
        self.A = A
        self._planes = _planes(A)
        self.channels = tuple(svd(plane) for plane in self._planes)
        self.s = np.array([channel.s for channel in self.channels])
        self.rank = max(channel.rank for channel in self.channels)

    def approx(self, k: int) -> Array:
        return np.dstack([channel.approx(k) for channel in self.channels]).reshape(self.A.shape)

    @cached_property
    def frobenius_errors(self) -> Array:
        """√(σₖ₊₁² + σₖ₊₂² + …)."""
        return _tails(self.s)

    @cached_property
    def spectral_errors(self) -> Array:
        """σₖ₊₁."""
        return np.append(self.s.max(axis=0), 0.0)

    def measured_frobenius_error(self, k: int) -> float:
        return float(norm([norm(rest.ravel(), check_finite=False) for rest in self._remainders(k)]))

    def measured_spectral_error(self, k: int) -> float:
        return max(map(_largest_singular_value, self._remainders(k)))

    def errors_against(self, clean: Array) -> Array:
        """‖clean − approx(k)‖ in the Frobenius norm.

        The layers uᵢvᵢᵀ are orthonormal. With cᵢ = uᵢᵀ·clean·vᵢ, a layer that is kept is off by
        σᵢ − cᵢ and one that is cut by cᵢ; what no layer reaches is missed at every k.
        """
        shares, unreached = [], []
        for plane, parts in zip(_planes(clean), self.channels, strict=True):
            c = np.einsum("ij,ij->i", parts.U.T @ plane, parts.Vt)
            shares.append(c)
            unreached.append(norm((plane - (parts.U * c) @ parts.Vt).ravel()))
        kept = _tails((self.s - shares)[:, ::-1])[::-1]
        errors: Array = np.hypot(np.hypot(kept, _tails(np.array(shares))), norm(unreached))
        return errors

    def storage(self, k: int) -> int:
        return sum(channel.storage(k) for channel in self.channels)

    @property
    def break_even(self) -> int:
        """The highest rank that takes fewer numbers than A itself."""
        return (self.A.size - 1) // self.storage(1)

    def _remainders(self, k: int) -> list[Array]:
        return [A - parts.approx(k) for A, parts in zip(self._planes, self.channels, strict=True)]


def _planes(A: Array) -> Array:
    return np.ascontiguousarray(np.moveaxis(np.atleast_3d(A), 2, 0))


def _tails(values: Array) -> Array:
    """For each k, the length of the columns from k on, without squares that could overflow."""
    sizes = np.append(np.hypot.reduce(np.abs(values), axis=0), 0.0)
    return np.hypot.accumulate(sizes[::-1])[::-1]


def _largest_singular_value(A: Array) -> float:
    scale = float(np.abs(A).max())
    if not scale or min(A.shape) <= _DENSE_UP_TO:
        return float(np.linalg.norm(A, 2))
    from scipy.sparse.linalg import svds

    start = np.random.default_rng(0).standard_normal(min(A.shape))
    return scale * float(svds(A / scale, 1, tol=1e-5, v0=start, return_singular_vectors=False)[0])
