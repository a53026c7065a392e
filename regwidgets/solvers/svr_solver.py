"""From any start to the one answer of the SVR dual."""

import numpy as np

from regwidgets.solvers.checks import TOLERANCE, Array
from regwidgets.solvers.svr_active_set import STATS, descend
from regwidgets.solvers.svr_dual import Candidate, Dual
from regwidgets.solvers.svr_shortest import shortest
from regwidgets.solvers.svr_smoothing import approach

_WARM_ROUNDS = 40
_COLD_ROUNDS = 10_000


def solve(dual: Dual, start: Array | None) -> tuple[Candidate, bool]:
    """The optimum, and whether the data determine its β well enough for any start to find it.

    Where they do not, the start is dropped, so that the answer still does not depend on it.
    """
    # A tube this wide may hold every point, and a warm start would leave crumbs for zeros.
    if start is not None and dual.epsilon < 0.49 * dual.spread:
        found = descend(dual, dual.assess(dual.balanced(start)), _WARM_ROUNDS, give_up=True)
        found, determined = _finish(dual, found)
        if determined:
            return found, True
    if (flat := dual.assess(np.zeros(len(dual.y)))).exact:
        return flat, True
    STATS["cold"] += 1
    return _finish(dual, descend(dual, dual.assess(approach(dual)), _COLD_ROUNDS))


def _finish(dual: Dual, found: Candidate) -> tuple[Candidate, bool]:
    if not dual.good_enough(found):
        return found, False
    found, determined = shortest(dual, found)
    return found, determined and 10 * found.noise <= TOLERANCE * dual.spread
