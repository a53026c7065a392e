"""Kernel ridge and support vector regression."""

from contextlib import suppress

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import (
    LARGEST,
    Array,
    as_data,
    as_floats,
    check_flag,
    check_nonnegative,
    check_positive,
    column_labels,
)
from regwidgets.kernels.base import Kernel, Scaled, Sum
from regwidgets.kernels.functions import KernelLike, as_kernel
from regwidgets.kernels.standard import Linear, Polynomial, Stationary
from regwidgets.solvers.kernel_fit import KernelRidgeFit, Rows, SVRFit
from regwidgets.solvers.kernel_ridge_problem import KernelRidgeProblem
from regwidgets.solvers.numerics.optimality import PrecisionError
from regwidgets.solvers.numerics.scaling import scale_columns
from regwidgets.solvers.support_vectors.problem import SVRProblem

MAX_ROWS = 10_000


def kernel_ridge(
    X: ArrayLike,
    y: ArrayLike,
    kernel: KernelLike,
    lam: float,
    *,
    intercept: bool = False,
    standardize: bool = False,
) -> KernelRidgeFit:
    """Minimise (1/N)‖y − Φw − b‖² + λ‖w‖², knowing only K = ΦΦᵀ.

    Without an intercept, w = Φᵀα for α = (K + NλI)⁻¹y. At λ = 0 it is the shortest α, K†y.
    """
    return KernelProblem(X, y, kernel, standardize=standardize).ridge(lam, intercept=intercept)


def svr(
    X: ArrayLike,
    y: ArrayLike,
    kernel: KernelLike,
    *,
    epsilon: float = 0.1,
    C: float | None = None,
    lam: float | None = None,
    intercept: bool = True,
    standardize: bool = False,
    start: SVRFit | ArrayLike | None = None,
) -> SVRFit:
    """Minimise ½‖w‖² + C Σᵢ max(0, |yᵢ − w·φ(xᵢ) − b| − ε). Give C (default 1) or λ = 1/(2NC).

    It solves the dual: minimise ½βᵀKβ − yᵀβ + ε‖β‖₁ with |βᵢ| ≤ C and Σβᵢ = 0. Of several
    minimisers it returns the shortest β, and of an interval of intercepts the middle one.
    `start`, an earlier fit or its β, saves time and never changes the answer.
    """
    problem = KernelProblem(X, y, kernel, standardize=standardize)
    return problem.svr(epsilon=epsilon, C=C, lam=lam, intercept=intercept, start=start)


class KernelProblem:
    """One data set and kernel, to be fitted many times, as by a slider.

    It keeps the Gram matrix and its factors, and starts each SVR from its nearest earlier answer.
    """

    def __init__(
        self, X: ArrayLike, y: ArrayLike, kernel: KernelLike, standardize: bool = False
    ) -> None:
        self.kernel = as_kernel(kernel)
        self._X, self._y = (array.copy() for array in as_data(X, y))
        self._labels = column_labels(X)
        self._standardize = check_flag(standardize, "standardize")
        if len(self._y) > MAX_ROWS:
            raise ValueError(
                f"A kernel fit holds an N×N matrix, so it takes at most {MAX_ROWS:,} rows, not "
                f"{len(self._y):,}. Fit a random sample of the rows."
            )
        self._ridges: dict[bool, KernelRidgeProblem] = {}
        self._svrs: dict[bool, SVRProblem] = {}

    def ridge(self, lam: float, intercept: bool = False) -> KernelRidgeFit:
        """The same fit as `kernel_ridge`."""
        lam = _moderate(check_nonnegative(lam, "lam"), "lam")
        return self._ridge_problem(intercept).fit(lam)

    def svr(
        self,
        *,
        epsilon: float = 0.1,
        C: float | None = None,
        lam: float | None = None,
        intercept: bool = True,
        start: SVRFit | ArrayLike | None = None,
    ) -> SVRFit:
        """The same fit as `svr`. A `start` with another number of rows is ignored."""
        epsilon = _moderate(check_nonnegative(epsilon, "epsilon"), "epsilon")
        if lam is None:
            C = 1.0 if C is None else _moderate(check_positive(C, "C"), "C")
        elif C is None:
            C = 1 / (2 * len(self._y) * _moderate(check_positive(lam, "lam"), "lam"))
        else:
            raise ValueError("Give C or lam, not both: they are one setting, C = 1/(2·N·lam).")
        if start is not None and not isinstance(start, SVRFit):
            start = as_floats(getattr(start, "dual_coef", start), "start")
        return self._svr_problem(intercept).fit(epsilon, C, start)

    def largest_C(self, intercept: bool = True) -> float:
        """Where a slider for C should end, to stay well clear of a `PrecisionError`."""
        return self._svr_problem(intercept).largest_C()

    def smallest_lam(self, intercept: bool = False) -> float:
        """Where kernel ridge's λ slider should end, to stay well clear of a `PrecisionError`."""
        return self._ridge_problem(intercept).smallest_lam()

    def _ridge_problem(self, intercept: bool) -> KernelRidgeProblem:
        if check_flag(intercept, "intercept") not in self._ridges:
            rows = self._rows(intercept)
            self._ridges[intercept] = KernelRidgeProblem(rows, self.kernel, bool(intercept))
        return self._ridges[intercept]

    def _svr_problem(self, intercept: bool) -> SVRProblem:
        if check_flag(intercept, "intercept") not in self._svrs:
            self._svrs[intercept] = SVRProblem(self._rows(intercept), self.kernel, bool(intercept))
        return self._svrs[intercept]

    def _rows(self, intercept: bool) -> Rows:
        y = self._y
        points, scaling = scale_columns(self._X, intercept and self._standardize, self._standardize)
        origin = np.zeros(points.shape[1])
        if intercept and not self._standardize and _gains_from_centring(self.kernel):
            points, moved = scale_columns(points, center=True, standardize=False)
            origin = moved.center
        low, high = y.item(y.argmin()), y.item(y.argmax())
        level = low + float((y - low).sum()) / len(y) if intercept else 0.0
        # Without an intercept an offset has to be fitted too, so it is part of the size of y.
        spread = max(high - low, 1e-6 * (high - level), 1e-6 * (level - low)) or 1.0
        return Rows(
            points=points,
            y=y - level,
            center=scaling.center,
            scale=scaling.scale,
            origin=origin,
            level=level,
            spread=spread,
            labels=self._labels,
        )


def _ridge_along(
    X: Array,
    y: Array,
    X_new: Array,
    lams: Array,
    *,
    kernel: KernelLike,
    intercept: bool = False,
    standardize: bool = False,
) -> Array:
    """Predictions with a column for each λ, from one Gram matrix; infinite where refused."""
    problem = KernelProblem(X, y, kernel, standardize)
    predicted = np.full((len(X_new), len(lams)), np.inf)
    for column, lam in enumerate(lams):
        with suppress(PrecisionError):
            predicted[:, column] = problem.ridge(lam, intercept).predict(X_new)
    return predicted


kernel_ridge.path_predictions = _ridge_along  # type: ignore[attr-defined]  # for cross_validate


def _gains_from_centring(kernel: Kernel) -> bool:
    """Whether moving the origin of x shrinks K while it changes nothing but the intercept."""

    def affine(k: Kernel) -> bool:
        return isinstance(k, Linear) or (isinstance(k, Polynomial) and k.degree == 1)

    def movable(k: Kernel) -> bool:
        if isinstance(k, Sum | Scaled):
            return all(map(movable, k.parts if isinstance(k, Sum) else [k.kernel]))
        return affine(k) or all(isinstance(leaf, Stationary) for leaf in k.leaves())

    if isinstance(kernel, Stationary):
        return False
    return movable(kernel) and any(map(affine, kernel.leaves()))


def _moderate(value: float, name: str) -> float:
    if value and not 1 / LARGEST <= value <= LARGEST:
        raise ValueError(f"{name} must lie between 1e-100 and 1e100, not {value}.")
    return value
