"""Principal component regression (PCR): least squares along the directions in which X varies most.

For centred X = UΣVᵀ, the columns vᵢ of V are the principal directions, with variances σᵢ²/N.
Least squares is a sum with a term for each, and PCR keeps the first k:

    w = Σᵢ₌₁ᵏ vᵢ uᵢᵀy / σᵢ.

Ridge keeps the share σᵢ²/(σᵢ² + Nλ) of every term, where PCR keeps all of it or nothing. One SVD
serves every k. `pcr` uses it for one k, and `pcr_path` keeps it for all.

Reference: Hastie, Tibshirani and Friedman (2009), The Elements of Statistical Learning, 3.5.1.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import Array, Indices, check_integer
from regwidgets.solvers.numerics.graded_svd import DesignSVD, design_svd, refine
from regwidgets.solvers.numerics.optimality import (
    LARGEST_ROUNDING_ERROR,
    PrecisionError,
    check_optimality,
)
from regwidgets.solvers.numerics.scaling import Problem, prepare
from regwidgets.solvers.results import Frozen, LinearFit, describe, read_only


def pcr_weights(svd: DesignSVD, k: int) -> Array:
    """Σᵢ₌₁ᵏ vᵢ uᵢᵀy / σᵢ."""
    return svd.Vt[:k].T @ (svd.Uty[:k] / svd.s[:k])


def pcr(
    X: ArrayLike, y: ArrayLike, rank: int, *, intercept: bool = True, standardize: bool = False
) -> LinearFit:
    """Principal component regression: least squares on the first `rank` principal components.

    The components are chosen from X alone, so one that predicts y well may be left out.

    Parameters
    ----------
    X : array_like of shape (N, d)
        The features, with a row for each example. A vector is one feature.
    y : array_like of shape (N,)
        The targets.
    rank : int
        How many components to keep, from 0 to d. At 0 the fit is the mean. From the rank of X up,
        it is least squares, since the further components are zero.
    intercept : bool, default True
        Whether to fit b. False fixes b = 0, and takes the components of X without centring it.
    standardize : bool, default False
        Whether the components are those of the columns divided by their standard deviations. The
        coefficients are in the data's own units either way.

    Returns
    -------
    LinearFit
        With `coef`, `intercept`, `predict` and `mse`. Its `gap` is how far the gradient along the
        kept directions is from 0.

    Raises
    ------
    PrecisionError
        If the last component kept and the first one dropped have the same variance. Nothing but
        rounding would then decide which is which.

    Examples
    --------
    The first column varies more, so one component keeps it alone.

    >>> from regwidgets import solvers
    >>> X, y = [[-2, 0], [2, 0], [0, -1], [0, 1]], [1, 5, 0, 6]
    >>> solvers.pcr(X, y, rank=1).coef.round(3) + 0, solvers.pcr(X, y, rank=2).coef.round(3)
    (array([1., 0.]), array([1., 3.]))
    """
    return pcr_path(X, y, intercept=intercept, standardize=standardize).at(rank)


def pcr_path(
    X: ArrayLike, y: ArrayLike, *, intercept: bool = True, standardize: bool = False
) -> PCRPath:
    """Principal component regression for every number of components, from one SVD.

    Parameters
    ----------
    X : array_like of shape (N, d)
        The features, with a row for each example. A vector is one feature.
    y : array_like of shape (N,)
        The targets.
    intercept : bool, default True
        Whether to fit b. False fixes b = 0, and takes the components of X without centring it.
    standardize : bool, default False
        Whether the components are those of the columns divided by their standard deviations.

    Returns
    -------
    PCRPath
        With `ranks` and `coefs`, and `at(rank)` for one fit.

    Examples
    --------
    >>> from regwidgets import solvers
    >>> path = solvers.pcr_path([-1, 1], [1, 5])
    >>> path.ranks, path.coefs[:, 0].round(3)
    (array([0, 1]), array([0., 2.]))
    """
    problem = prepare(X, y, intercept, standardize)  # X and y centred, which removes b
    return PCRPath(problem=problem, svd=design_svd(problem))  # X = UΣVᵀ


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PCRPath(Frozen):
    """What `pcr_path` returns: the fits from the mean to least squares, a component at a time.

    Attributes
    ----------
    ranks : ndarray of shape (k,)
        From 0 to the rank of X, without those that would part components of equal variance.
    coefs : ndarray of shape (k, d)
        A row of coefficients for each of `ranks`, in the data's own units.
    intercepts : ndarray of shape (k,)
        The intercept for each of `ranks`.
    scale : ndarray of shape (d,)
        What each column was divided by.
    svd : DesignSVD
        Of the centred and scaled X: the singular values `s`, and the directions as rows of `Vt`.

    Examples
    --------
    >>> from regwidgets import datasets, solvers
    >>> data = datasets.diabetes()
    >>> variances = solvers.pcr_path(data.X, data.y, standardize=True).svd.s ** 2 / len(data.y)
    >>> variances[:3].round(2)
    array([4.02, 1.49, 1.21])
    """

    problem: Problem
    svd: DesignSVD

    @cached_property
    def ranks(self) -> Indices:
        """The numbers of components that give a fit of their own, rising."""
        s, problem = self.svd.s, self.problem
        # Rounding of size eᵢ in Xvᵢ turns vᵢ towards vⱼ by up to (σᵢeⱼ + σⱼeᵢ)/(σᵢ² − σⱼ²).
        e = np.linalg.norm(self.svd.Vt * (problem.column_rounding * problem.norms), axis=1)
        ratio = s[1:] / s[:-1]
        tied = (e[1:] + ratio * e[:-1]) / s[:-1] > LARGEST_ROUNDING_ERROR * (1 - ratio**2)
        ranks = np.delete(np.arange(len(s) + 1), 1 + np.flatnonzero(tied))
        ranks.flags.writeable = False
        return ranks

    @cached_property
    def coefs(self) -> Array:
        """A row of coefficients for each of `ranks`, in the data's own units."""
        terms = self.svd.Vt * (self.svd.Uty / self.svd.s)[:, None]
        sums = np.cumsum(np.vstack([np.zeros(len(self.scale)), terms]), axis=0)
        return read_only(sums[self.ranks] / self.scale)

    @property
    def intercepts(self) -> Array:
        """The intercept for each of `ranks`."""
        return self.problem.y_center - self.coefs @ self.problem.scaling.center

    @property
    def scale(self) -> Array:
        """What each column was divided by."""
        return self.problem.scaling.scale

    def at(self, rank: int) -> LinearFit:
        """The fit on the first `rank` components, checked against the optimality conditions.

        Parameters
        ----------
        rank : int
            From 0 to the number of features.

        Returns
        -------
        LinearFit

        Examples
        --------
        >>> from regwidgets import solvers
        >>> solvers.pcr_path([-1, 1], [1, 5]).at(1)
        LinearFit(coef=[2], intercept=3)
        """
        problem, svd, k = self.problem, self.svd, self.components_kept(rank)
        w = pcr_weights(svd, k)
        if k == len(svd.s):  # least squares
            return problem.checked_fit(refine(problem, svd, w))
        # Check that the residuals are orthogonal to each component that is kept.
        slopes = np.abs(svd.Vt[:k] @ problem.negative_gradient(w, 0.0))
        sizes = np.abs(svd.Vt[:k]) @ problem.norms * (np.linalg.norm(problem.y) or 1.0)
        gap = float(np.max(slopes / sizes, initial=0.0))
        return problem.fit(w, check_optimality(gap, problem.rounding_error(w), "Lower the rank."))

    def components_kept(self, rank: int) -> int:
        """How many components a fit of this `rank` has. It raises where `pcr` would.

        Parameters
        ----------
        rank : int
            From 0 to the number of features.

        Returns
        -------
        int
            `rank`, or the rank of X if that is less.

        Examples
        --------
        >>> from regwidgets import solvers
        >>> solvers.pcr_path([[1, 2], [2, 4], [4, 8]], [1, 5, 6]).components_kept(2)
        1
        """
        k = min(check_integer(rank, "rank", 0, len(self.scale)), len(self.svd.s))
        if k not in self.ranks:
            fewer, more = self.ranks[self.ranks < k][-1], self.ranks[self.ranks > k][0]
            raise PrecisionError(
                f"Components {fewer + 1} to {more} have the same variance, so rank={k} does not "
                f"say which of them to keep. Use rank={fewer} or rank={more}."
            )
        return k

    def __repr__(self) -> str:
        return describe(self, features=len(self.scale), ranks=self.ranks)
