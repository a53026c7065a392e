"""From any start to the one answer of the SVR dual."""

import numpy as np

from regwidgets.arrays import Array
from regwidgets.solvers.gram_matrix import LARGE
from regwidgets.solvers.proof import TOLERANCE
from regwidgets.solvers.support_vectors.active_set import descend
from regwidgets.solvers.support_vectors.dual import Candidate, Dual
from regwidgets.solvers.support_vectors.shortest import shortest
from regwidgets.solvers.support_vectors.smoothing import approach, approach_from_zero

_WARM_ROUNDS = 40
_COLD_ROUNDS = 10_000
_GROWING_SPELLS = 25


def solve(dual: Dual, start: Array | None) -> tuple[Candidate, bool]:
    """The optimum, and whether the data determine its β well enough for any start to find it.

    Where they do not, the start is dropped, so that the answer still does not depend on it.
    """
    # A tube this wide may hold every point, and a warm start would leave crumbs for zeros.
    if start is not None and dual.epsilon < 0.49 * dual.spread:
        found, determined = _finish(dual, _from_start(dual, start))
        if determined:
            return found, True
    return _from_zero(dual)


def _from_zero(dual: Dual) -> tuple[Candidate, bool]:
    if (flat := dual.assess(np.zeros(len(dual.y)))).exact:
        return flat, True
    found = _grow(dual, flat)
    if not dual.good_enough(found):
        found = descend(dual, dual.assess(approach_from_zero(dual)), _COLD_ROUNDS)
    return _finish(dual, found)


def _grow(dual: Dual, now: Candidate) -> Candidate:
    """From β = 0 by the active-set method alone, for as long as that is the quicker way.

    It factors only the points that end up free, but pins those at ±C one by one. Smoothing moves
    any number to ±C at once, but on the way factors most of K, which is dear if K is large.
    """
    thousands = len(dual.y) / 1000
    if len(dual.y) < LARGE or dual.gram.thin is not None:
        return now
    for _ in range(_GROWING_SPELLS):
        before, now = np.count_nonzero(now.beta), descend(dual, now, rounds=4)
        if dual.good_enough(now):
            return descend(dual, now, _WARM_ROUNDS)
        support, free = np.count_nonzero(now.beta), len(dual.free(now.beta))
        mostly_pinned = support - free > thousands**2 * (1.5 * free + 12)
        crawling = free > LARGE and support - before < 100 < _misplaced(now)
        if mostly_pinned or crawling:
            break
    return now


def _from_start(dual: Dual, start: Array) -> Candidate:
    """The optimum, or else an unfinished β when starting afresh would be quicker."""
    now = descend(dual, dual.assess(dual.balanced(start)), rounds=1)
    if now.exact:
        return now
    misplaced, free = _misplaced(now), np.count_nonzero(now.least == now.greatest)
    if misplaced > 60 + len(start) / 4:
        return now
    # With a thin factor a Newton step is as cheap as a round, and moves many more points.
    if misplaced > 8 + free / 2 and dual.gram.thin is not None:
        now = dual.assess(approach(dual, now.beta, now.b, now.violation / dual.C))
    return descend(dual, now, _WARM_ROUNDS)


def _misplaced(now: Candidate) -> int:
    """How many points at 0 or ±C want to move."""
    held = now.least != now.greatest
    return int(np.count_nonzero(((now.least > now.b) | (now.greatest < now.b)) & held))


def _finish(dual: Dual, found: Candidate) -> tuple[Candidate, bool]:
    if not dual.good_enough(found):
        return found, False
    found, determined = shortest(dual, found)
    return found, determined and 10 * found.noise <= TOLERANCE * dual.spread
