"""Kernel ridge by its primal problem: plain ridge regression on a short feature map Φ.

The fit is the same as the dual's. But the condition number of K = ΦΦᵀ is the square of Φ's, so a
polynomial kernel on unscaled x can lose every digit in K and keep most of them in Φ.
"""

from collections.abc import Callable
from functools import cached_property

import numpy as np
from scipy import linalg

from regwidgets.arrays import LARGEST, Array
from regwidgets.solvers.kernel.fits import KernelRidgeFit
from regwidgets.solvers.linear.ridge import degrees_of_freedom, ridge_weights
from regwidgets.solvers.numerics.graded_svd import DesignSVD, design_svd
from regwidgets.solvers.numerics.kernel_ridge_system import REMEDY
from regwidgets.solvers.numerics.optimality import PrecisionError, check_optimality
from regwidgets.solvers.numerics.scaling import Problem, prepare, scale_columns
from regwidgets.solvers.numerics.training_set import TrainingSet

_FEW_FEATURES = 100  # up to here Φ is also the quicker way
_MAX_FEATURES = 2000  # past this its SVD takes seconds


class PrimalSolver:
    """Keeps the SVD of Φ. `smallest_lam` gives the λ down to which K is accurate enough."""

    def __init__(self, data: TrainingSet, smallest_lam: Callable[[], float]) -> None:
        self._data, self._smallest_lam = data, smallest_lam

    def fit(self, lam: float) -> KernelRidgeFit | None:
        """The fit by way of Φ, or None where K is the better way."""
        n, d = self._data.points.shape
        width = self._data.kernel.n_features(d)
        if width is None or width > _MAX_FEATURES:
            return None
        if width > min(_FEW_FEATURES, n) and lam > 1e3 * self._smallest_lam():
            return None
        try:
            return self._fit(lam)
        except PrecisionError:
            if lam <= self._smallest_lam() / 100:
                raise
            return None  # at this λ, the features that rounding has lost do not matter

    def _fit(self, lam: float) -> KernelRidgeFit:
        data = self._data
        problem, svd, U = self._decomposition
        N = len(data.y)
        w = ridge_weights(svd, N, lam)
        gap = check_optimality(problem.gap(w, l2=lam), problem.rounding_error(w), REMEDY)
        fit = problem.fit(w, gap)
        residuals = problem.y - problem.X @ w

        # α is residuals/(Nλ), but this form holds at λ = 0 too.
        alpha = U @ ((problem.y @ U) / (svd.s**2 + N * lam))
        if lam > 0 and len(svd.s) < N - data.has_intercept:
            rest = residuals - U @ (residuals @ U)  # the part of y in K's null space
            if data.has_intercept:
                rest -= rest.mean()
            alpha += rest / (N * lam)
        moved, unmoved = data.kernel.features(np.array([-data.origin, 0 * data.origin]))
        df = float(degrees_of_freedom(svd.s**2, N, np.array([lam]))[0])
        return KernelRidgeFit(
            kernel=data.kernel,
            dual_coef=alpha,
            intercept=data.y_offset + fit.intercept + float((moved - unmoved) @ w),
            gap=gap,
            lam=lam,
            residuals=residuals,
            degrees_of_freedom=df + data.has_intercept,
            _data=data,
            _b=fit.intercept,
            _primal=fit,
        )

    @cached_property
    def _decomposition(self) -> tuple[Problem, DesignSVD, Array]:
        """The regression on Φ, the SVD of Φ, and its left singular vectors."""
        data = self._data
        Phi = data.kernel.features(data.points)
        if abs(Phi).max() <= LARGEST:
            problem = prepare(Phi, data.y, data.has_intercept)
            svd = design_svd(problem)
            if len(svd.s) == min(Phi.shape) or len(svd.s) >= self._rank_near_origin():
                return problem, svd, np.linalg.qr(problem.X @ svd.Vt.T)[0]
        raise PrecisionError(
            f"x is so large that rounding wipes out some features of {data.kernel!r}. "
            "Subtract a typical value from x, or pass intercept=True and standardize=True."
        )

    def _rank_near_origin(self) -> int:
        """The rank that Φ clearly has once the points are moved near 0, where powers differ."""
        data = self._data
        centred, scaling = scale_columns(data.points, center=True, standardize=False)
        widths = np.ptp(centred, axis=0)
        distance = np.max(abs(scaling.center[widths > 0]) / widths[widths > 0], initial=1.0)
        Phi = data.kernel.features(centred + scaling.center / distance)
        near = prepare(Phi, data.y, data.has_intercept)
        s = linalg.svdvals(near.X / np.where(near.norms > 0, near.norms, 1))
        return int(np.count_nonzero(s > 1e-5)) if distance > 1 else 0
