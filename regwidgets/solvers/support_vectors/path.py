"""From a nearby β to the optimum, along a path of exact answers.

Any feasible β is the optimum for some other y. As that y slides to the true one, each point
travels along a line of five places:

    place    −2        −1            0             1            2
    moving   r ≤ −ε    −C ≤ β ≤ 0    −ε ≤ r ≤ ε    0 ≤ β ≤ C    ε ≤ r
    held     β = −C    r = −ε        β = 0         r = ε        β = C

Everything moves at a steady rate until some point enters its next place, just as the lasso's path
is straight between knots. Each knot costs a solve for the free points, so this suits a few of them.
"""

import numpy as np
from scipy.linalg import blas, lapack

from regwidgets.arrays import Array, Indices
from regwidgets.solvers.support_vectors.dual import Candidate, Dual

_MOST_FREE, _MOST_MISPLACED, _MOST_KNOTS = 30, 30, 150


def follow(dual: Dual, now: Candidate) -> Candidate:
    """As a rule the optimum; but `now` itself if the way is long, or many points are free."""
    free = dual.free(now.beta)
    if now.exact or not 0 < len(free) <= _MOST_FREE:
        return now
    b = dual.free_intercept(now, free)
    up, down = b - now.least, b - now.greatest  # from a residual to each end of its place
    room = np.minimum(up, -down)
    room[free] = 0
    misplaced = np.count_nonzero(room < 0)
    if misplaced > _MOST_MISPLACED:
        return now
    # Only points near the tube's edge take part. One more entry, the last, stands for b.
    near = np.concatenate([abs(room).argsort()[: len(free) + 32 + 6 * misplaced], [0]])
    beta = now.beta.copy()
    beta[near[:-1]] = _travel(dual, near, beta[near], up[near], down[near])[:-1]
    return dual.assess(dual.balanced(beta))


def _travel(dual: Dual, rows: Indices, beta: Array, up: Array, down: Array) -> Array:
    """These rows' β at the end of the path, or as far as it can be followed."""
    bound, epsilon = dual.bound[rows], dual.epsilon
    places = np.sign(beta) + np.trunc(beta / bound)
    free = abs(places) == 1
    # y slides by what each residual misses. A misplaced one starts some way inside its place, since
    # a tie of them all on the boundary would send the path on detours.
    miss = np.maximum(-up, 0) - np.maximum(down, 0)
    slide = np.where(free, miss, miss + np.minimum(np.maximum(miss, -epsilon), epsilon))
    # From here on, `up` and `down` measure whichever of r and β is moving.
    up = np.where(free, (beta > 0) * bound - beta, up + slide)
    down = np.where(free, (beta < 0) * -bound - beta, down + slide)

    system = dual.gram.block(rows)
    system[-1] = system[:, -1] = 1  # b moves every residual, and its equation keeps Σβ
    system[-1, -1] = slide[-1] = 0
    up[-1], down[-1], free[-1] = np.inf, -np.inf, dual.intercept
    left = 1.0
    with np.errstate(all="ignore"):  # a rate may be 0
        for _ in range(_MOST_KNOTS):
            if (rates := _rates(system, free.nonzero()[0], slide)) is None:
                break
            times = np.maximum(up / rates, down / rates)
            i = times.argmin()
            if not (time := min(times.item(i), left)) > -1e-9:
                break
            up = blas.daxpy(rates, up, len(up), -time)  # up − time·rates
            down = blas.daxpy(rates, down, len(up), -time)
            if not (left := left - time):
                break
            rising = rates.item(i) > 0
            places[i] = place = places.item(i) + (1 if rising else -1)
            free[i] = on_edge = abs(place) == 1
            width = bound.item(i) if on_edge else np.inf if place else 2 * epsilon
            up[i], down[i] = (width, 0) if rising else (0, -width)
    from_zero = np.minimum(abs(np.where(places > 0, down, up)), bound)
    found: Array = places * np.where(free, from_zero, bound / 2)
    return found


def _rates(system: Array, free: Indices, slide: Array) -> Array | None:
    """How fast each β or r moves, if the free points' residuals are to stay on the edge."""
    if not len(free):
        return None
    columns = system.take(free, 0)
    _, _, step, singular = lapack.dgesv(columns.take(free, 1).T, slide[free], 1, 1)
    rates: Array = blas.dgemv(-1.0, columns.T, step, 1.0, slide)  # slide − K·step
    rates[free] = step
    return None if singular else rates
