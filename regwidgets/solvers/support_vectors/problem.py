"""SVR on one data set and kernel, for any ε and C."""

import math
from collections import deque
from dataclasses import replace
from functools import partial

import numpy as np

from regwidgets.arrays import Array
from regwidgets.kernels.base import Kernel
from regwidgets.solvers.gram_matrix import Gram, equal_rows
from regwidgets.solvers.kernel_fit import CLEAR_FLOOR, Rows, SVRFit
from regwidgets.solvers.numerics.optimality import check_optimality
from regwidgets.solvers.support_vectors.dual import Dual
from regwidgets.solvers.support_vectors.solver import solve

REMEDY = "Rescale x or pass standardize=True, or else lower C (raise lam)."
_REMEMBERED = 64


class SVRProblem:
    """Holds the Gram matrix, and recent answers to start from. Equal rows are solved as one."""

    def __init__(self, rows: Rows, kernel: Kernel, intercept: bool) -> None:
        self._rows, self._kernel, self._intercept = rows, kernel, intercept
        distinct, self._group = equal_rows(np.column_stack([rows.points, rows.y]))
        self._copies = np.bincount(self._group).astype(float)
        self._y = rows.y[distinct]
        self._gram = Gram(kernel, rows.points[distinct])
        self._answers: deque[tuple[complex, float, Array | None]] = deque(maxlen=_REMEMBERED)

    def largest_C(self) -> float:
        """The C up to which the rounding floor is clear, even if every |βᵢ| is C."""
        floor = 10 * self._gram.rounding(self._copies) / self._rows.spread
        return CLEAR_FLOOR / floor if floor else math.inf

    def fit(
        self, epsilon: float, C: float, start: SVRFit | Array | None = None, b: float | None = None
    ) -> SVRFit:
        """The certified fit. With `b`, that optimal intercept replaces the middle one."""
        rows = self._rows
        gram = self._gram.or_thin(C * self._copies, rows.spread)
        dual = Dual(gram, self._y, self._copies, epsilon, C, self._intercept, rows.spread)
        found, determined = solve(dual, self._start(dual, start))
        violation = found.violation
        if b is None:
            b = found.b
        else:
            violation = max(found.least.max() - b, b - found.greatest.min(), 0.0)
        violation += gram.shortcut_error(found.beta)
        imbalance = dual.imbalance(found.beta)
        gap = check_optimality(
            max(violation / rows.spread, imbalance), 10 * found.noise / rows.spread, REMEDY
        )
        shares = found.beta / dual.bound
        self._answers.append((self._place(dual), C, shares if determined else None))
        beta = C * shares[self._group] + 0.0
        return SVRFit(
            kernel=self._kernel,
            dual_coef=beta,
            intercept=rows.intercept(self._kernel, beta, b),
            gap=gap,
            lam=1 / (2 * len(beta) * C),
            C=C,
            epsilon=epsilon,
            residuals=rows.y - found.f[self._group] - b,
            _rows=rows,
            _b=b,
            _edge_width=dual.edge_width(found),
            _refit_support=partial(_refit_support, self._intercept),
        )

    def _place(self, dual: Dual) -> complex:
        """(ε, C) as a point of a plane in which distance says how much the answer differs."""
        return complex(20 * dual.epsilon / dual.spread, math.log(dual.C))

    def _start(self, dual: Dual, given: SVRFit | Array | None) -> Array | None:
        """The nearest earlier answer, or else the given one, with its bounded points kept at ±C."""
        if answers := tuple(self._answers):
            here = self._place(dual)
            distances = [abs(place - here) for place, _, _ in answers]
            _, C, shares = answers[distances.index(min(distances))]
            if shares is None:
                return None
        else:
            if given is None:
                return None
            C = given.C if isinstance(given, SVRFit) else dual.C
            beta = given.dual_coef if isinstance(given, SVRFit) else np.clip(given, -C, C)
            if beta.shape != self._group.shape:
                return None
            shares = np.bincount(self._group, beta / C) / self._copies
        return shares * (dual.bound if dual.C < C or abs(shares).max() == 1 else C * self._copies)


def _refit_support(intercept: bool, fit: SVRFit) -> SVRFit:
    rows = fit._rows.take(fit.support)
    if not len(rows.y):
        return replace(fit, dual_coef=np.zeros(0), residuals=np.zeros(0), lam=math.inf, _rows=rows)
    return SVRProblem(rows, fit.kernel, intercept).fit(fit.epsilon, fit.C, b=fit._b)
