"""Support vector regression, by an active-set method on its dual.

The fit is ŷ(x) = Σᵢ βᵢκ(xᵢ, x) + b, where β solves the dual problem

    minimise ½βᵀKβ − yᵀβ + ε‖β‖₁   subject to   |βᵢ| ≤ C and, with an intercept, Σβᵢ = 0.

A feasible β is optimal exactly when it meets the Karush–Kuhn–Tucker (KKT) conditions. They tie
each coefficient to its point's residual rᵢ = yᵢ − (Kβ)ᵢ − b:

    βᵢ = 0          |rᵢ| ≤ ε            inside the tube, or on its edge
    0 < |βᵢ| < C    rᵢ = ε·sign(βᵢ)     on the edge; such a point is called free
    βᵢ = ±C         ±rᵢ ≥ ε             outside the tube, or on its edge

If we knew which points are free, the middle line would be a linear system for their βᵢ. The
active-set method guesses, solves that system, and corrects the guess until all three lines hold.
Read `svr`, then `solve_dual`, `active_set` and `check_kkt`.

References
----------
A. J. Smola and B. Schölkopf (2004), "A tutorial on support vector regression", Statistics and
Computing 14, 199–222.
J. Nocedal and S. J. Wright (2006), Numerical Optimization, 2nd edition, section 16.5.
"""

from __future__ import annotations

import math
from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import Array, as_floats, check_nonnegative, check_positive
from regwidgets.kernels.functions import KernelLike
from regwidgets.solvers.kernel.fits import SVRFit
from regwidgets.solvers.numerics.blas_threads import one_blas_thread
from regwidgets.solvers.numerics.box_qp import minimize_in_box
from regwidgets.solvers.numerics.gram_matrix import FullGram
from regwidgets.solvers.numerics.svr_dual import Dual, Iterate, StoppingRule, working_set
from regwidgets.solvers.numerics.svr_minimum_norm import minimum_norm_solution
from regwidgets.solvers.numerics.svr_smoothing import (
    needs_smoothing,
    smoothed_from,
    smoothed_solution,
)
from regwidgets.solvers.numerics.svr_warm_starts import WarmStarts
from regwidgets.solvers.numerics.training_set import (
    SAFE_ROUNDING_ERROR,
    TrainingSet,
    check_magnitude,
    distinct_rows,
    training_set,
)

_WARM_ITERATIONS = 40  # a start that needs more is slower than none
_COLD_ITERATIONS = 10_000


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
    """Support vector regression: minimise ½‖w‖² + C Σᵢ max(0, |yᵢ − w·φ(xᵢ) − b| − ε).

    Parameters
    ----------
    X : array of shape (N, d) or (N,)
        The inputs, with a row for each point.
    y : array of shape (N,)
        The targets.
    kernel : Kernel, str or function
        A kernel such as `RBF(2.0)`, a name such as "rbf", or a function of two points.
    epsilon : float, default 0.1
        The tube's half-width ε ≥ 0, in the units of y. A point inside the tube costs nothing.
    C : float, default 1
        The cost of each unit by which a point lies outside the tube.
    lam : float, optional
        The penalty λ = 1/(2NC), to be given in place of C.
    intercept : bool, default True
        Whether to fit an unpenalised b.
    standardize : bool, default False
        Whether the kernel sees each column in units of its standard deviation.
    start : SVRFit or array of shape (N,), optional
        A fit to similar data, or its β. It saves time and does not change the answer. A start
        with another number of rows is ignored.

    Returns
    -------
    SVRFit
        Its `dual_coef` is β. Of several optimal β it has the one of least norm, and of an interval
        of optimal intercepts the middle.

    Raises
    ------
    PrecisionError
        If C or x is so large that 64-bit floats cannot hold the answer.

    Examples
    --------
    The flattest line within 0.5 of three points is x/2 + 1/2. It rests on the outer two.

    >>> from regwidgets.solvers import svr
    >>> fit = svr([0, 1, 2], [0, 1, 2], "linear", epsilon=0.5, C=10)
    >>> fit.dual_coef.round(3), round(fit.intercept, 3)
    (array([-0.25,  0.  ,  0.25]), 0.5)
    """
    data = training_set(X, y, kernel, intercept, standardize)
    epsilon, C = check_parameters(epsilon, C, lam, len(data.y))
    return SVRSolver(data).fit(epsilon, C, start)  # sets up the dual, and calls solve_dual


def solve_dual(dual: Dual, start: Array | None) -> tuple[Iterate, bool]:
    """The optimum, and whether it is the only one.

    The active-set method is exact, but moves few points at a time. So it needs a good first guess:
    a `start` from a similar problem, or else the answer for a loss with its corners smoothed.
    """
    check = partial(check_kkt, dual)  # `dual` holds K, y, epsilon and each point's bound, C
    if start is not None:
        guess = check(start)
        if needs_smoothing(dual, guess):
            guess = check(smoothed_from(dual, guess))
        optimum = active_set(dual, guess, _WARM_ITERATIONS)
        optimum, is_unique = minimum_norm_solution(dual, optimum, check)
        if is_unique:
            return optimum, True
        # The start was too far off, or has left its mark on β. Begin again without it.
    guess = check(smoothed_solution(dual))
    optimum = active_set(dual, guess, _COLD_ITERATIONS)
    return minimum_norm_solution(dual, optimum, check)


def active_set(dual: Dual, current: Iterate, max_iterations: int) -> Iterate:
    """Improve a feasible β until it meets the KKT conditions."""
    stopping_rule = StoppingRule(dual, current, max_iterations)
    while not stopping_rule.is_met(current):
        # 1. Let the free points move, and some that break their condition. Hold the others still.
        rows, b = working_set(dual, current)
        beta = current.beta.copy()
        residuals = dual.y[rows] - current.f[rows] - b

        # 2. Keep each of these βᵢ on one side of 0. One that is at 0 takes its residual's side.
        #    Then |βᵢ| is signᵢ·βᵢ, and the dual is a quadratic in a box: [0, C] or [−C, 0].
        sign = np.sign(np.where(beta[rows] != 0, beta[rows], residuals))
        low = np.minimum(sign * dual.bound[rows], 0)
        high = np.maximum(sign * dual.bound[rows], 0)

        # 3. Go towards its minimum, where rᵢ = ε·signᵢ. That is the step d which solves
        #    K[rows, rows]·d = r − ε·sign. A βᵢ that reaches 0 or ±C on the way stays there.
        negative_gradient = residuals - dual.epsilon * sign
        factor = dual.K.inverse_root(rows)  # K[rows, rows], factored
        beta[rows] = minimize_in_box(
            factor, negative_gradient, beta[rows], low, high, keep_sum=dual.has_intercept
        )

        # 4. The fit has moved, so look at every point again.
        current = check_kkt(dual, dual.with_zero_sum(beta))
    return stopping_rule.best


def check_kkt(dual: Dual, beta: Array) -> Iterate:
    """Find the best intercept for a feasible β, and by how much they break the KKT conditions."""
    # The table at the top of this file, as limits on each residual: r_min ≤ r ≤ r_max.
    r_min = np.where(beta > 0, dual.epsilon, -dual.epsilon)
    r_max = np.where(beta < 0, -dual.epsilon, dual.epsilon)
    r_min[beta == -dual.bound] = -np.inf
    r_max[beta == dual.bound] = np.inf

    # As r = y − Kβ − b, each point allows an interval of b. At the optimum they all overlap.
    f = dual.K @ beta
    b_low, b_high = dual.y - f - r_max, dual.y - f - r_min
    low, high = float(b_low.max()), float(b_high.min())
    b = (low + high) / 2 if dual.has_intercept else 0.0
    violation = max(low - b, b - high, 0.0)
    return Iterate(beta, f, b_low, b_high, b, violation, dual.rounding_error(beta))


class SVRSolver:
    """SVR on one training set. It keeps K and recent answers, to serve many values of ε and C.

    Equal rows are merged into one point, whose coefficient they then share equally.
    """

    def __init__(self, data: TrainingSet) -> None:
        self.data = data
        distinct, self.point_of_row = distinct_rows(np.column_stack([data.points, data.y]))
        self.copies = np.bincount(self.point_of_row).astype(float)
        self.y = data.y[distinct]
        self.K = FullGram(data.kernel, data.points[distinct])
        self.warm_starts = WarmStarts(self.point_of_row)

    @one_blas_thread()
    def fit(
        self,
        epsilon: float,
        C: float,
        start: SVRFit | ArrayLike | None = None,
        b: float | None = None,
    ) -> SVRFit:
        """The fit at this ε and C. If an optimal `b` is given, it replaces the middle one."""
        data, bound = self.data, C * self.copies
        dual = Dual(
            K=self.K.quickest_for(bound, data.spread),
            y=self.y,
            epsilon=epsilon,
            C=C,
            bound=bound,
            has_intercept=data.has_intercept,
            spread=data.spread,
        )
        if isinstance(start, SVRFit):
            self.warm_starts.suggest(dual, start.dual_coef, start.C)
        elif start is not None:
            coefficients = as_floats(getattr(start, "dual_coef", start), "start")
            self.warm_starts.suggest(dual, coefficients, C)

        optimum, is_unique = solve_dual(dual, self.warm_starts.nearest(dual))
        if b is None:
            b = optimum.b
        gap = dual.checked_gap(optimum, b)
        self.warm_starts.remember(dual, optimum.beta, is_unique)

        beta = C * (optimum.beta / bound)[self.point_of_row] + 0.0  # adding 0 turns −0 into 0
        return SVRFit(
            kernel=data.kernel,
            dual_coef=beta,
            intercept=data.original_intercept(beta, b),
            gap=gap,
            lam=1 / (2 * len(beta) * C),
            C=C,
            epsilon=epsilon,
            residuals=data.y - optimum.f[self.point_of_row] - b,
            _data=data,
            _b=b,
            _edge_tolerance=dual.edge_tolerance(optimum),
            _refit_support=_refit_support,
        )

    def largest_C(self) -> float:
        """The C up to which rounding is harmless, even if every |βᵢ| is C."""
        error = 10 * self.K.rounding_error(self.copies) / self.data.spread
        return SAFE_ROUNDING_ERROR / error if error else math.inf


def check_parameters(
    epsilon: float, C: float | None, lam: float | None, n_rows: int
) -> tuple[float, float]:
    """Check ε, and C or λ. Return ε and C."""
    epsilon = check_magnitude(check_nonnegative(epsilon, "epsilon"), "epsilon")
    if C is not None and lam is not None:
        raise ValueError("Give C or lam, not both: they are one setting, C = 1/(2·N·lam).")
    if lam is not None:
        return epsilon, 1 / (2 * n_rows * check_magnitude(check_positive(lam, "lam"), "lam"))
    if C is not None:
        return epsilon, check_magnitude(check_positive(C, "C"), "C")
    return epsilon, 1.0


def _refit_support(fit: SVRFit) -> SVRFit:
    data = fit._data.take(fit.support)
    if not len(data.y):
        return replace(fit, dual_coef=np.zeros(0), residuals=np.zeros(0), lam=math.inf, _data=data)
    return SVRSolver(data).fit(fit.epsilon, fit.C, b=fit._b)
