"""What the regularisation paths of ridge, the lasso and the elastic net have in common."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import Array, as_features, as_penalties, check_integer, check_nonnegative
from regwidgets.solvers.numerics.graded_svd import DesignSVD, design_svd
from regwidgets.solvers.numerics.scaling import Problem
from regwidgets.solvers.results import Frozen, LinearFit, describe, read_only

FLAT_RANGE = (1.0, 1e-3)  # the grid's ends where λ changes nothing, so that any would do


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Path(Frozen, ABC):
    """A regularisation path: the minimum of (1/N)‖r‖² + λ(ρ‖w‖₁ + (1 − ρ)‖w‖²) for every λ.

    `ridge_path`, `lasso_path` and `elastic_net_path` each return one.

    Attributes
    ----------
    lams : ndarray of shape (k,)
        The λ that are listed, falling. The methods take any others too.
    coefs : ndarray of shape (k, d)
        A row of coefficients for each of `lams`, in the data's own units.
    intercepts : ndarray of shape (k,)
        The intercept for each of `lams`.
    l1_ratio : float
        ρ: 0 for ridge and 1 for the lasso.
    lam_max : float
        The least λ at which every coefficient is 0. For ridge it is infinite.
    scale : ndarray of shape (d,)
        What each column was divided by. The penalty applies to `coefs * scale`.

    Examples
    --------
    >>> from regwidgets import datasets, solvers
    >>> data = datasets.diabetes()
    >>> path = solvers.lasso_path(data.X, data.y, standardize=True)
    >>> path.coefs.shape, round(path.lam_max, 2)
    ((13, 10), 90.32)
    """

    problem: Problem
    l1_ratio: float
    _lams: Array | None = None

    @cached_property
    def lams(self) -> Array:
        """The λ that `coefs` is listed for, falling."""
        return read_only(self.grid() if self._lams is None else self._lams)

    @cached_property
    def coefs(self) -> Array:
        """A row of coefficients for each of `lams`, in the data's own units."""
        return read_only(self.coefs_at(self.lams))

    @property
    def intercepts(self) -> Array:
        """The intercept for each of `lams`."""
        return self.problem.y_center - self.coefs @ self.problem.scaling.center

    @property
    def scale(self) -> Array:
        """What each column was divided by. The penalty applies to `coefs * scale`."""
        return self.problem.scaling.scale

    @property
    def lam_max(self) -> float:
        """The least λ at which every coefficient is 0. For ridge it is infinite."""
        if self.l1_ratio == 0:
            return np.inf
        return self.problem.lam_max / self.l1_ratio

    @cached_property
    def svd(self) -> DesignSVD:
        """The singular value decomposition of the centred and scaled X."""
        return design_svd(self.problem)

    def at(self, lam: float) -> LinearFit:
        """The fit at one λ, checked against the optimality conditions.

        Parameters
        ----------
        lam : float
            Any λ ≥ 0. It need not be one of `lams`.

        Returns
        -------
        LinearFit

        Examples
        --------
        >>> from regwidgets import solvers
        >>> solvers.ridge_path([-1, 1], [1, 5]).at(3)
        LinearFit(coef=[0.5], intercept=3)
        """
        lam = check_nonnegative(lam, "lam")
        w = self._refined(self._weights(np.array([lam]))[0], lam)
        return self.problem.checked_fit(w, l1=lam * self.l1_ratio, l2=lam * (1 - self.l1_ratio))

    def coefs_at(self, lams: ArrayLike) -> Array:
        """The coefficients at many λ, without the check that `at` makes.

        Parameters
        ----------
        lams : array_like of shape (k,)
            Any λ ≥ 0, in any order.

        Returns
        -------
        ndarray of shape (k, d)
            A row for each λ, in the data's own units.

        Examples
        --------
        >>> from regwidgets import solvers
        >>> solvers.lasso_path([-1, 1], [1, 5]).coefs_at([0, 2, 9]).round(3).tolist()
        [[2.0], [1.0], [0.0]]
        """
        return self._weights(as_penalties(lams)) / self.scale

    def predict(self, X: ArrayLike, lams: ArrayLike | None = None) -> Array:
        """The predictions of the fits at many λ.

        Parameters
        ----------
        X : array_like of shape (n, d)
            The rows to predict. A data frame's columns are matched by label.
        lams : array_like of shape (k,), optional
            By default, the path's own `lams`.

        Returns
        -------
        ndarray of shape (n, k)
            A row for each row of X, and a column for each λ.

        Examples
        --------
        >>> from regwidgets import solvers
        >>> solvers.ridge_path([-1, 1], [1, 5]).predict([2], lams=[0, 1]).round(3)
        array([[7., 5.]])
        """
        coefs = self.coefs if lams is None else self.coefs_at(lams)
        rows = as_features(X, len(self.scale), labels=self.problem.labels)
        return (rows - self.problem.scaling.center) @ coefs.T + self.problem.y_center

    def df_at(self, lams: ArrayLike) -> Array:
        """The effective degrees of freedom, not counting the intercept.

        Parameters
        ----------
        lams : array_like of shape (k,)
            Any λ ≥ 0, in any order.

        Returns
        -------
        ndarray of shape (k,)
            For the lasso, the number of coefficients that are not zero.

        Examples
        --------
        >>> from regwidgets import solvers
        >>> solvers.lasso_path([[1, 0], [0, 1]], [3, 1], intercept=False).df_at([4, 2, 0])
        array([0., 1., 2.])
        """
        return self._degrees_of_freedom(as_penalties(lams))

    def grid(self, n: int = 100) -> Array:
        """Values of λ that span the range in which the fit changes.

        Parameters
        ----------
        n : int, default 100
            How many, at least 2.

        Returns
        -------
        ndarray of shape (n,)
            Falling, and evenly spaced in log λ.

        Examples
        --------
        >>> from regwidgets import solvers
        >>> solvers.lasso_path([-1, 1], [1, 5]).grid(4).round(3).tolist()
        [4.0, 0.4, 0.04, 0.004]
        """
        return np.geomspace(*self._lam_range(), check_integer(n, "n", 2))

    @abstractmethod
    def _weights(self, lams: Array) -> Array:
        """A row of the centred and scaled problem's weights for each λ."""

    def _refined(self, w: Array, lam: float) -> Array:
        """The weights at one λ with their last digits improved, where a path has a way to."""
        return w

    @abstractmethod
    def _degrees_of_freedom(self, lams: Array) -> Array:
        """The effective degrees of freedom at each λ."""

    @abstractmethod
    def _lam_range(self) -> tuple[float, float]:
        """The largest and the smallest λ of the grid."""

    def __repr__(self) -> str:
        return describe(self, features=len(self.scale), lams=self.lams)


def in_falling_order(lams: ArrayLike | None) -> Array | None:
    """The user's λ, checked and sorted, if any were given."""
    if lams is None:
        return None
    return np.sort(as_penalties(lams))[::-1]
