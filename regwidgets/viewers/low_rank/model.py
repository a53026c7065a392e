"""A matrix cut to rank k, and what that costs: measured, and as Eckart and Young predict.

A colour picture is three matrices, cut one by one. Its norms are those of the block-diagonal
matrix that they form. Centring and scaling act on each column, before the cut.
"""

from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.linalg import norm

from regwidgets.arrays import Array
from regwidgets.data.matrices import Matrix
from regwidgets.engine import Factors, Params, memo
from regwidgets.engine.images import average_down
from regwidgets.solvers.linear.svd import svd
from regwidgets.solvers.numerics.scaling import scale_columns

_DENSE_UP_TO = 48  # rows or columns; beyond this, Lanczos finds σ₁ sooner than a whole SVD
_CELLS_ON_SCREEN = 300  # along one side of a panel
_LEADING = 32  # layers, which is a tenth of what a photograph would send to the browser
_EVERY_RANK_UP_TO, _LATER_STOPS = 30, 60  # of the slider


class TruncatedSVD:
    """Every truncation Aₖ of `A`, which is m×n or m×n×channels. Errors are indexed by k, from 0.

    `clean` is the matrix before noise was added to it, if any was. If asked to, both are first
    centred and scaled by the columns of `A`. All but `given` and `in_units` is then on that scale.
    """

    def __init__(
        self, A: Array, clean: Array | None = None, center: bool = False, standardize: bool = False
    ) -> None:
        self.given = A
        columns, scaling = scale_columns(A.reshape(len(A), -1), center, standardize)
        self.means, self.scale = (v.reshape(A.shape[1:]) for v in (scaling.center, scaling.scale))
        self._scaling_storage = self.means.size * (center + standardize)
        if center or standardize:
            A = columns.reshape(A.shape)
            clean = None if clean is None else (clean - self.means) / self.scale
        self.A, self.clean, self._planes = A, clean, _planes(A)
        self.channels = tuple(svd(plane) for plane in self._planes)
        self.s = np.array([channel.s for channel in self.channels])
        self.rank = max(channel.rank for channel in self.channels)
        self.full_rank = self.s.shape[1]
        self.frobenius_errors = _tail_norms(self.s)  # √(σₖ₊₁² + σₖ₊₂² + …)
        self.spectral_errors = np.append(self.s.max(axis=0), 0.0)  # σₖ₊₁

    def approx(self, k: int) -> Array:
        return np.dstack([channel.approx(k) for channel in self.channels]).reshape(self.A.shape)

    def in_units(self, k: int) -> Array:
        """Aₖ with the centring and scaling undone."""
        return self.approx(k) * self.scale + self.means

    @cached_property
    def shares(self) -> Array:
        """Each layer's share of the sum of squares, which for centred columns is the variance."""
        squares: Array = np.sum((self.s / (self.s.max() or 1.0)) ** 2, axis=0)
        return squares / float(squares.sum() or 1.0)

    def measured_frobenius_error(self, k: int) -> float:
        return float(norm([norm(rest.ravel(), check_finite=False) for rest in self._remainders(k)]))

    def measured_spectral_error(self, k: int) -> float:
        return max(map(_largest_singular_value, self._remainders(k)))

    def _remainders(self, k: int) -> list[Array]:
        return [A - parts.approx(k) for A, parts in zip(self._planes, self.channels, strict=True)]

    @cached_property
    def clean_errors(self) -> Array:
        """‖clean − Aₖ‖ in the Frobenius norm.

        The layers uᵢvᵢᵀ are orthonormal. With cᵢ = uᵢᵀ·clean·vᵢ, a layer that is kept is off by
        σᵢ − cᵢ and one that is cut by cᵢ; what no layer reaches is an error at every k.
        """
        if self.clean is None:
            return self.frobenius_errors
        c, unreached = np.empty_like(self.s), []
        for i, (plane, parts) in enumerate(zip(_planes(self.clean), self.channels, strict=True)):
            c[i] = np.einsum("ij,ij->i", parts.U.T @ plane, parts.Vt)
            unreached.append(norm((plane - (parts.U * c[i]) @ parts.Vt).ravel()))
        kept = _tail_norms((self.s - c)[:, ::-1])[::-1]
        errors: Array = np.hypot(np.hypot(kept, _tail_norms(c)), norm(unreached))
        return errors

    @property
    def clean_percent(self) -> Array:
        """`clean_errors` as percentages of the clean matrix's norm, or of A's if that is 0."""
        return percent(self.clean_errors, self.clean_errors[0] or self.frobenius_errors[0])

    @property
    def best_rank(self) -> int:
        return self.rank if self.clean is None else int(self.clean_errors.argmin())

    def storage(self, k: int) -> int:
        return sum(channel.storage(k) for channel in self.channels) + self._scaling_storage

    @property
    def break_even(self) -> int:
        """The highest rank that takes fewer numbers than A itself."""
        room = max(self.A.size - 1 - self.storage(0), 0)
        return room // (self.storage(1) - self.storage(0))

    @cached_property
    def rank_stops(self) -> tuple[int, ...]:
        """Every low rank, then steps of a few per cent, and the break-even and best ranks."""
        full, marked = self.full_rank, np.array([self.break_even, self.best_rank])
        if full <= _LATER_STOPS:
            return tuple(range(full + 1))
        later = np.geomspace(_EVERY_RANK_UP_TO, full, _LATER_STOPS).round().astype(int)
        # A marked rank takes the place of its neighbour, or a mouse could not tell the two apart.
        neighbours = later[np.abs(later[:, None] - marked).argmin(axis=0)]
        stops = {*later.tolist()} - {*neighbours.tolist()}
        return tuple(sorted({*range(_EVERY_RANK_UP_TO + 1), *stops, *marked.tolist(), full}))

    @cached_property
    def factors(self) -> Factors:
        """The layers for display. Averaging a layer's vectors averages the layer, exactly."""
        left = np.array([(parts.U * parts.s).T for parts in self.channels])
        right = np.array([parts.Vt for parts in self.channels])
        return Factors(*(average_down(side, 2, _CELLS_ON_SCREEN) for side in (left, right)))

    @cached_property
    def factors_in_units(self) -> Factors:
        """The same in the data's units, after one more layer that holds the columns' means."""
        left = [np.vstack([np.ones(len(c.U)), (c.U * c.s).T]) for c in self.channels]
        means, scale = _planes(self.means[None]), _planes(self.scale[None])
        right = np.concatenate([means, np.array([c.Vt for c in self.channels]) * scale], axis=1)
        return Factors(*(average_down(np.array(f), 2, _CELLS_ON_SCREEN) for f in (left, right)))

    def factors_for(self, rank: int) -> Factors:
        """Layers enough for this rank. A low one need not wait until all have reached the view."""
        return self._leading_factors if rank <= _LEADING < self.full_rank else self.factors

    @cached_property
    def _leading_factors(self) -> Factors:
        return Factors(self.factors.left[:, :_LEADING], self.factors.right[:, :_LEADING])


def decomposition(p: Params) -> TruncatedSVD:
    """That of the matrix on screen, with its noise."""
    return _noisy_decomposition(p) if p.noise else clean_decomposition(p)


@memo(1)
def clean_decomposition(p: Params) -> TruncatedSVD:
    return TruncatedSVD(p._matrix.values, None, p.center, p.standardize)


@memo(1)
def scaled_matrix(p: Params) -> Matrix:
    """The matrix without noise, on the scale on which it is decomposed."""
    matrix: Matrix = p._matrix
    if not (p.center or p.standardize):
        return matrix
    return replace(matrix, values=clean_decomposition(p).A, black_and_white=None)


@memo()
def _noisy_decomposition(p: Params) -> TruncatedSVD:
    clean = p._matrix.values
    # The same draw at every level, so that the slider only turns it up.
    draw = np.random.default_rng(0).standard_normal(clean.shape)
    # Columns in different units each get noise in their own, or the largest would drown the rest.
    by_column = p.standardize and not p._matrix.is_picture
    reach = np.ptp(clean, axis=0) if by_column else value_range(p._matrix)
    return TruncatedSVD(clean + p.noise * reach * draw, clean, p.center, p.standardize)


@memo()
def measured_errors(p: Params) -> tuple[float, float]:
    """The Frobenius and spectral norms of A − Aₖ. The dearer second is NaN unless it is shown."""
    found = decomposition(p)
    spectral = found.measured_spectral_error(p.rank) if "errors" in shown_panels(p) else np.nan
    return found.measured_frobenius_error(p.rank), spectral


def shown_panels(p: Params) -> tuple[str, ...]:
    return tuple(p.panels or ("original", "approximation", p.view))


def value_range(matrix: Matrix) -> float:
    """What `noise` is a share of."""
    low, high = matrix.black_and_white or (matrix.values.min(), matrix.values.max())
    return float(high - low or abs(high) or 1.0)


def percent(part: float | Array, whole: float) -> Array:
    return np.asarray(100 * (part / (whole or 1.0)))


def _planes(A: Array) -> Array:
    return np.ascontiguousarray(np.moveaxis(np.atleast_3d(A), 2, 0))


def _tail_norms(values: Array) -> Array:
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
