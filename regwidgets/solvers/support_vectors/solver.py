"""From any start to the one answer of the SVR dual."""

import numpy as np

from regwidgets.arrays import Array
from regwidgets.solvers.gram_matrix import LARGE
from regwidgets.solvers.numerics.optimality import TOLERANCE
from regwidgets.solvers.support_vectors.active_set import MOST_ENTERING, descend
from regwidgets.solvers.support_vectors.dual import Candidate, Dual
from regwidgets.solvers.support_vectors.path import follow
from regwidgets.solvers.support_vectors.shortest import shortest
from regwidgets.solvers.support_vectors.smoothing import approach, approach_from_zero

_WARM_ROUNDS = 40
_COLD_ROUNDS = 10_000
_GROWING_SPELLS = 250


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
    """By the active-set method or by smoothing, whichever turns out to be the quicker.

    The first factors only the points that end up free, but pins those at ±C one by one. The second
    moves any number to ±C at once, but on the way factors all that come near the tube's edge.
    """
    if (found := dual.assess(np.zeros(len(dual.y)))).exact:
        return found, True
    if len(dual.y) >= LARGE:
        found = _grow(dual, found, patient=False)
        # Without a thin factor, a crowd near the edge would make smoothing the slower after all.
        # But where hardly any points stay free, the active-set method crawls.
        can_grow = dual.gram.thin is None and len(dual.free(found.beta)) >= 5
        if can_grow and not dual.good_enough(found):
            rough = approach_from_zero(dual, crowd=max(len(dual.y) / 4, LARGE))
            if rough.any():
                return _finish(dual, descend(dual, dual.assess(rough), _COLD_ROUNDS))
            found = _grow(dual, found, patient=True)
    if not dual.good_enough(found):
        found = descend(dual, dual.assess(approach_from_zero(dual)), _COLD_ROUNDS)
    return _finish(dual, found)


def _grow(dual: Dual, now: Candidate, patient: bool) -> Candidate:
    """The active-set method alone, while it gains ground and, unless `patient`, pins few."""
    entering, thin = MOST_ENTERING, dual.gram.thin is not None
    for _ in range(_GROWING_SPELLS // 20 if thin else _GROWING_SPELLS):
        before, now = np.count_nonzero(now.beta), descend(dual, now, 2, entering)
        if dual.good_enough(now):
            return descend(dual, now, _WARM_ROUNDS)
        support, free = np.count_nonzero(now.beta), len(dual.free(now.beta))
        pinned, misplaced = support - free, _misplaced(now)
        if thin:  # smoothing is cheap, and only a handful of support vectors beats it
            mostly_pinned = pinned > 5 and misplaced > len(dual.y) / 10
        else:
            mostly_pinned = pinned > 3 * free + 30 and misplaced > len(dual.y) / 4
        crawling = free > LARGE and support - before < 30 < misplaced / 4
        if crawling or (mostly_pinned and not patient):
            break
        # Where most of those that enter stay, more can enter for the price of one factorisation.
        stayed = (support - before) / (2 * entering)
        entering = 2 * entering if stayed > 0.7 else max(entering // 2, MOST_ENTERING)
    return now


def _from_start(dual: Dual, start: Array) -> Candidate:
    """The optimum, or else an unfinished β when starting afresh would be quicker."""
    now = descend(dual, follow(dual, dual.assess(dual.balanced(start))), rounds=1)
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
