"""A low-rank factor of a Gram matrix: an N×r matrix L with LLᵀ = K to rounding, and r ≪ N.

A smooth kernel on one or two features usually has one, because its eigenvalues fall below rounding
error after a few dozen. Work on L takes Nr² operations where work on K takes N³.

References
----------
S. Fine and K. Scheinberg (2001), "Efficient SVM training using low-rank kernel representations",
Journal of Machine Learning Research 2, 243–264.
"""

from collections.abc import Callable

import numpy as np
from scipy.linalg import lapack

from regwidgets.arrays import EPS, Array, Indices

_MIN_ROWS = 300  # with fewer, the search for a factor takes longer than work on K itself
_BLOCK_ROWS = 128  # compared at once, so that no second N×N matrix is made


def low_rank_factor(
    diagonal: Array, row: Callable[[int], Array], submatrix: Callable[[Indices], Array]
) -> Array | None:
    """L for a positive semidefinite K, or None if K is small or its rank is not low.

    K is given by its diagonal and by functions that compute parts of it, so it need not be formed.
    """
    n = len(diagonal)
    if n < _MIN_ROWS:
        return None
    max_rank = min(n // 5, 100 + n // 10)  # a wider factor costs about as much as it saves
    # K's rank is at least that of a sample of its points, which is much quicker to find.
    # Where the sample's comes near the limit, the other points nearly always take it past.
    sample = np.linspace(0, n - 1, max_rank).astype(np.intp)
    if lapack.dpstrf(submatrix(sample))[2] > 0.8 * max_rank:
        return None
    with np.errstate(all="ignore"):
        return _pivoted_cholesky(diagonal, row, max_rank)


def checked_low_rank_factor(K: Array) -> Array | None:
    """L for a symmetric K that need not be semidefinite. LLᵀ is compared with all of K."""
    L = low_rank_factor(K.diagonal(), K.__getitem__, lambda rows: K[np.ix_(rows, rows)])
    if L is None:
        return None
    with np.errstate(all="ignore"):  # an indefinite K may overflow, and then fails the comparison
        errors = []
        for start in range(0, len(K), _BLOCK_ROWS):
            end = start + _BLOCK_ROWS
            errors.append(np.linalg.norm(K[start:end, :end] - L[start:end] @ L[:end].T))
        allowed = len(K) * EPS * np.linalg.norm(L.T @ L) / 4
        return L if np.linalg.norm(errors) <= allowed < np.inf else None


def _pivoted_cholesky(diagonal: Array, row: Callable[[int], Array], max_rank: int) -> Array | None:
    """Add a column to L for the point that the earlier ones explain worst, until none is left."""
    unexplained = diagonal.copy()  # the diagonal of K − LLᵀ
    columns = np.empty((max_rank, len(diagonal)))
    for rank in range(max_rank):
        pivot = int(unexplained.argmax())
        if unexplained[pivot] <= 0:
            return columns[:rank].T.copy()
        column = row(pivot) - columns[:rank, pivot] @ columns[:rank]
        columns[rank] = column / np.sqrt(unexplained[pivot])
        unexplained -= columns[rank] ** 2
        # Each point is held to its own rounding, so a huge κ(x, x) hides no other point.
        unexplained[unexplained <= (8 + rank**0.5) * EPS * diagonal] = 0
    return None
