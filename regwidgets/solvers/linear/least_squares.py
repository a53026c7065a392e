"""Least squares, by the singular value decomposition (SVD).

The minimum of ‖y − Xw‖² solves the normal equation XᵀXw = Xᵀy. Forming XᵀX squares the condition
number, and fails if the columns are dependent. So we write X = UΣVᵀ, keep the singular values σᵢ
that are not zero, and take the pseudo-inverse's solution

    w = X†y = V diag(1/σ) Uᵀy.

Reference: Golub and Van Loan, Matrix Computations, 4th edition (2013), section 5.5.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from scipy import linalg

from regwidgets.arrays import Array
from regwidgets.solvers.numerics.graded_svd import design_svd, refine
from regwidgets.solvers.numerics.scaling import prepare
from regwidgets.solvers.results import LinearFit, read_only


def least_squares(
    X: ArrayLike, y: ArrayLike, *, intercept: bool = True, standardize: bool = False
) -> LeastSquaresFit:
    """Least squares: minimise (1/N)‖y − Xw − b‖². Of several minimisers, return the shortest w.

    Parameters
    ----------
    X : array_like of shape (N, d)
        The features, with a row for each example. A vector is one feature.
    y : array_like of shape (N,)
        The targets.
    intercept : bool, default True
        Whether to fit b. False fixes b = 0.
    standardize : bool, default False
        Whether "shortest" is measured with each column divided by its standard deviation. This
        matters only if the columns are dependent.

    Returns
    -------
    LeastSquaresFit
        With `coef`, `intercept`, `predict`, `rank` and `null_space`.

    Examples
    --------
    >>> from regwidgets import solvers
    >>> solvers.least_squares([0, 1, 2], [1, 3, 5])
    LeastSquaresFit(coef=[2], intercept=1)
    """
    problem = prepare(X, y, intercept, standardize)  # centring takes b out of the problem
    svd = design_svd(problem)
    w = svd.Vt.T @ (svd.Uty / svd.s)
    fit = problem.checked_fit(refine(problem, svd, w))
    return LeastSquaresFit(
        **vars(fit), rank=len(svd.s), _row_space=svd.Vt, _scale=problem.scaling.scale
    )


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LeastSquaresFit(LinearFit):
    """What `least_squares` returns: a `LinearFit` that also describes all the other minimisers.

    Attributes
    ----------
    rank : int
        The number of independent columns of X, after centring if there is an intercept.
    null_space : ndarray of shape (d, d − rank)
        The directions in which `coef` can move without changing the loss.

    Examples
    --------
    Two copies of a column share its weight, and can trade it freely.

    >>> from regwidgets import solvers
    >>> fit = solvers.least_squares([[0, 0], [1, 1], [2, 2]], [1, 3, 5])
    >>> fit.coef.round(3), fit.rank, fit.null_space.shape
    (array([1., 1.]), 1, (2, 1))
    """

    rank: int
    _row_space: Array
    _scale: Array

    @cached_property
    def null_space(self) -> Array:
        """Orthonormal columns v along which `coef` can move without changing the loss.

        With an intercept, a move by v also moves the intercept by −x_center @ v.
        """
        basis = linalg.qr(self._row_space.T)[0][:, self.rank :]
        if np.any(self._scale != 1):
            basis = np.linalg.qr(basis / self._scale[:, None])[0]
        return read_only(np.array(basis, dtype=np.float64))
