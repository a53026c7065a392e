"""What the kernel solvers return: a sum of bumps, one for each training point."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import Array, Indices, Mask
from regwidgets.kernels import Kernel
from regwidgets.solvers.numerics.training_set import TrainingSet
from regwidgets.solvers.results import Fit, LinearFit

_MAX_KERNEL_VALUES = 1_000_000  # held at once while predicting


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class KernelFit(Fit):
    """A sum of bumps, ŷ(x) = Σᵢ dual_coefᵢ·κ(xᵢ, x) + intercept: what the kernel solvers return.

    If the fit was made with `standardize=True`, the kernel sees standardised rows. The methods
    still take and return values in the data's own units.

    Attributes
    ----------
    kernel : Kernel
        The kernel κ.
    dual_coef : array of shape (N,)
        The height of each training row's bump.
    intercept : float
        The constant b, which is 0 if none was fitted.
    lam : float
        The penalty λ.
    residuals : array of shape (N,)
        y − ŷ on the training rows.
    gap : float
        The largest error in an optimality condition, as a share of the range of y.

    Examples
    --------
    >>> from regwidgets.solvers import kernel_ridge
    >>> fit = kernel_ridge([0, 1, 2], [1, 3, 2], "rbf", lam=0.1)
    >>> fit.fitted.round(2), fit.residuals.round(2)
    (array([1.09, 2.34, 1.84]), array([-0.09,  0.66,  0.16]))
    """

    kernel: Kernel
    dual_coef: Array
    lam: float
    residuals: Array
    _data: TrainingSet
    _b: float  # the intercept that goes with the shifted points and y of `_data`

    @property
    def support(self) -> Indices:
        """The rows whose coefficient is not zero."""
        return self.dual_coef.nonzero()[0]

    @property
    def fitted(self) -> Array:
        """The predictions for the training rows."""
        return self._data.y - self.residuals + self._data.y_offset

    @property
    def weights(self) -> Array:
        """The primal weights w = Φᵀ·dual_coef, for a kernel with a finite feature map."""
        data = self._data
        at_origin = self.kernel.features(data.origin[None])
        if not len(data.y):
            return np.zeros(at_origin.size)
        # Moved features are the true ones less a constant, which coefficients of sum 0 ignore.
        return np.asarray(self.dual_coef @ self.kernel.features(data.points))

    def predict(self, X: ArrayLike) -> Array:
        """The fitted function at new points.

        Parameters
        ----------
        X : array of shape (M, d) or (M,)
            The points. A data frame's columns are matched by label.

        Returns
        -------
        array of shape (M,)
            ŷ(x) for each row.

        Examples
        --------
        >>> from regwidgets.solvers import svr
        >>> svr([0, 1, 2], [0, 1, 2], "linear", epsilon=0.5).predict([4, 5]).round(2)
        array([2.5, 3. ])
        """
        new, support = self._data.transform(X), self.support
        values: Array = np.full(len(new), self._b)
        if len(support):
            points, coef = self._data.points[support], self.dual_coef[support]
            size = max(1, _MAX_KERNEL_VALUES // len(support))
            for start in range(0, len(new), size):
                block = np.s_[start : start + size]
                values[block] += self.kernel(new[block], points) @ coef
        values += self._data.y_offset
        return values

    def bumps(self, X: ArrayLike, rows: Indices | None = None) -> Array:
        """The terms dual_coefᵢ·κ(xᵢ, x) of the fit. With the intercept they add up to ŷ(x).

        Parameters
        ----------
        X : array of shape (M, d) or (M,)
            The points x at which to evaluate them.
        rows : array of int, optional
            The training rows i whose terms are wanted. By default, all.

        Returns
        -------
        array of shape (M, len(rows))
            A column for each bump.

        Examples
        --------
        >>> from regwidgets.solvers import svr
        >>> fit = svr([0, 1, 3], [0, 1, 3], "rbf", epsilon=0.1, C=1)
        >>> fit.bumps([0, 3], rows=[0, 2]).round(2)
        array([[-1.  ,  0.01],
               [-0.01,  1.  ]])
        """
        chosen = np.s_[:] if rows is None else np.asarray(rows, dtype=np.intp)
        new, points = self._data.transform(X), self._data.points[chosen]
        if not (len(new) and len(points)):
            return np.zeros((len(new), len(points)))
        origin = self._data.origin
        return self.kernel(new + origin, points + origin) * self.dual_coef[chosen]

    def _shown(self) -> dict[str, object]:
        return {"kernel": self.kernel, "dual_coef": self.dual_coef, "intercept": self.intercept}


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class KernelRidgeFit(KernelFit):
    """What `kernel_ridge` returns: a `KernelFit` whose `dual_coef` is α.

    Attributes
    ----------
    degrees_of_freedom : float
        The trace of the matrix that takes y to the fitted values. An intercept counts 1.

    Examples
    --------
    >>> from regwidgets.solvers import kernel_ridge
    >>> fit = kernel_ridge([0, 1, 2], [1, 3, 2], "rbf", lam=0.1)
    >>> round(fit.degrees_of_freedom, 2)
    2.02
    """

    degrees_of_freedom: float
    # The same function from the feature map, where the sum of bumps would lose digits.
    _primal: LinearFit | None = None

    @property
    def weights(self) -> Array:
        return super().weights if self._primal is None else self._primal.coef

    def predict(self, X: ArrayLike) -> Array:
        new = self._data.transform(X)
        if self._primal is None or not len(new):
            return super().predict(X)
        return self._primal.predict(self.kernel.features(new)) + self._data.y_offset


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class SVRFit(KernelFit):
    """What `svr` returns: a `KernelFit` whose `dual_coef` is β.

    Attributes
    ----------
    C : float
        The bound on each |βᵢ|.
    epsilon : float
        The tube's half-width ε.

    Examples
    --------
    >>> from regwidgets.solvers import svr
    >>> fit = svr([0, 1, 2], [0, 1, 10], "linear", epsilon=1, C=0.1)
    >>> fit.outside, fit.slack.round(2)
    (array([ True, False,  True]), array([0.4, 0. , 7.2]))
    >>> round(fit.primal_objective, 3), round(fit.dual_objective, 3)
    (0.78, 0.78)
    """

    C: float
    epsilon: float
    _edge_tolerance: float  # a residual this close to ±ε is on the edge
    _refit_support: Callable[[SVRFit], SVRFit]

    @property
    def inside(self) -> Mask:
        """For each row, whether |r| < ε."""
        return np.abs(self.residuals) < self.epsilon - self._edge_tolerance

    @property
    def outside(self) -> Mask:
        """For each row, whether |r| > ε."""
        return np.abs(self.residuals) > self.epsilon + self._edge_tolerance

    @property
    def on_edge(self) -> Mask:
        """For each row, whether |r| = ε to rounding."""
        return ~(self.inside | self.outside)

    @property
    def slack(self) -> Array:
        """max(0, |r| − ε): each row's distance from the tube."""
        return np.where(self.outside, np.abs(self.residuals) - self.epsilon, 0.0)

    @property
    def slack_above(self) -> Array:
        """The slack of each row above the tube, and 0 for the others."""
        return np.where(self.residuals > 0, self.slack, 0.0)

    @property
    def slack_below(self) -> Array:
        """The slack of each row below the tube, and 0 for the others."""
        return np.where(self.residuals < 0, self.slack, 0.0)

    @property
    def primal_objective(self) -> float:
        """½‖w‖² + C·Σ slack."""
        return self._squared_norm / 2 + self.C * float(self.slack.sum())

    @property
    def dual_objective(self) -> float:
        """yᵀβ − ε‖β‖₁ − ½βᵀKβ, the dual as a maximum. At the optimum it equals the primal."""
        beta = self.dual_coef
        return (
            float(self._data.y @ beta - self.epsilon * np.abs(beta).sum()) - self._squared_norm / 2
        )

    @property
    def _squared_norm(self) -> float:
        """‖w‖² = βᵀKβ."""
        return float(self.dual_coef @ (self._data.y - self.residuals - self._b))

    def keep_support(self) -> SVRFit:
        """Fit again, on the rows in `support` alone and at the same C. The function is the same.

        The scaling is kept, and so is b: with fewer points its interval may be wider.

        Returns
        -------
        SVRFit
            A fit with one coefficient for each support vector.

        Examples
        --------
        >>> from regwidgets.solvers import svr
        >>> kept = svr([0, 1, 2], [0, 1, 2], "linear", epsilon=0.5).keep_support()
        >>> kept.dual_coef.round(2), kept.predict([4]).round(2)
        (array([-0.25,  0.25]), array([2.5]))
        """
        return self._refit_support(self)

    def _shown(self) -> dict[str, object]:
        return {
            "kernel": self.kernel,
            "epsilon": self.epsilon,
            "C": self.C,
            "support": self.support,
            "intercept": self.intercept,
        }
