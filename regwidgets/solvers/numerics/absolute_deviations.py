"""The linear program of least absolute deviations, on many rows and to full precision.

Most rows lie well away from the fit, so their subgradient u = sign(r) is known from a nearby fit,
such as Huber's with a small δ. Only the rows close to it, the working set, go to the linear
program (compare Portnoy and Koenker, 1997, "The Gaussian hare and the Laplacian tortoise"). Rows
whose u proves wrong join the set, and the program is solved again.

Each round solves for a correction, in units of the error that is left. This iterative refinement
gets past the fixed tolerances of SciPy's solver, HiGHS.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.linalg import null_space

from regwidgets.arrays import Array
from regwidgets.solvers.numerics.huber_steps import smallest_delta, typical_size
from regwidgets.solvers.numerics.optimality import PrecisionError

Program = Callable[[Array, Array, Array], tuple[Array, Array]]
Smoothed = Callable[[Array, Array, float], tuple[Array, Array]]

_FEASIBILITY = 1e-10  # the error allowed in u, well within the tolerance of the final check
# Presolving would take longer than solving.
HIGHS_OPTIONS: Any = {"presolve": False, "primal_feasibility_tolerance": _FEASIBILITY}
_SPARE_ROWS = 100  # in the first working set; HiGHS takes about as long on these as on none
_MOST_ROUNDS = 30  # enough for the working set to double until it holds every row
_LARGEST_COST = 1e6  # HiGHS fails on huge costs, and far from the fit only their sign matters
_ZERO = 1e-14  # a residual below this share of a typical y is rounding error
_DEPENDENT = 1e-11  # a row of Q this near to the span of some others is a combination of them


def solve(Q: Array, y: Array, program: Program, smoothed: Smoothed) -> tuple[Array, Array]:
    """The z that minimises Σ|y − Qz|, and the subgradients u that prove it.

    `program` solves the linear program on some rows, and `smoothed` minimises Huber's loss.
    """
    n_rows, k = Q.shape
    z, u = np.zeros(k), np.zeros(n_rows)
    if k == 0:
        return z, np.sign(y)
    size = _SPARE_ROWS + 2 * k
    if n_rows > size:
        z, u = _warm_start(Q, y, size, smoothed)
    r = y - Q @ z
    working = np.zeros(n_rows, bool)
    zero = _ZERO * typical_size(y)
    for _ in range(_MOST_ROUNDS):
        # At the optimum u·r = |r| in every row, by complementary slackness.
        violations = (1 - _FEASIBILITY) * np.abs(r) - u * r
        unit = violations.max()
        if unit <= zero:
            break
        priority = np.where(violations > zero, -violations, np.abs(r))
        working[np.argsort(priority)[:size]] = True  # the wrong rows, and then the nearest
        size *= 2
        rows = Q[working] * np.sqrt(n_rows)  # entries of about 1, as HiGHS expects
        costs = np.clip(r[working] / unit, -_LARGEST_COST, _LARGEST_COST)
        step, u[working] = program(rows, costs, u[working] @ rows)
        step = step * unit * np.sqrt(n_rows)
        z, r = z + step, r - Q @ step
    return z + _step_to_vertex(Q, r, zero), u


def require_solved(success: bool) -> None:
    """Refuse the fit if HiGHS failed. The program always has a solution, so rounding is why."""
    if not success:
        raise PrecisionError(
            "The problem is too ill-conditioned for its linear program to be solved. "
            "Remove columns that nearly repeat others."
        )


def _warm_start(Q: Array, y: Array, size: int, smoothed: Smoothed) -> tuple[Array, Array]:
    """Huber's z and u = ψ/δ, as δ narrows until about half of `size` rows are within it."""
    z, u = np.zeros(Q.shape[1]), np.zeros(len(y))
    for within in (len(y) // 2, len(y) // 4, size // 2):
        r = y - Q @ z
        delta = max(np.partition(np.abs(r), within)[within], smallest_delta(y))
        if delta > 0:
            step, psi = smoothed(Q, r, delta)
            z, u = z + step, psi / delta
    return z, u


def _step_to_vertex(Q: Array, r: Array, zero: float) -> Array:
    """A step from one minimum to another that passes through as many rows as Q has columns.

    The loss is constant while the residuals that are 0 stay 0 and no other changes sign.
    """
    total = np.zeros(Q.shape[1])
    free = np.eye(Q.shape[1])  # the directions that keep the zero residuals at 0
    if (on_fit := np.abs(r) <= zero).any():
        free = null_space(np.linalg.qr(Q[on_fit], mode="r"), rcond=_DEPENDENT)
    while free.size:
        rates = Q @ free[:, 0]
        moving = np.flatnonzero(np.abs(rates) > _DEPENDENT)
        row = moving[np.abs(r[moving] / rates[moving]).argmin()]
        length = r[row] / rates[row]
        total, r = total + length * free[:, 0], r - length * rates
        free = free @ null_space(Q[[row]] @ free)
    return total
