"""From any start to the one answer of the SVR dual."""

import numpy as np

from regwidgets.solvers.checks import Array
from regwidgets.solvers.svr_active_set import descend
from regwidgets.solvers.svr_dual import Dual, Solution
from regwidgets.solvers.svr_smoothing import approach, P


def solve(dual: Dual, start: Array | None) -> Solution:
    if start is None:
        start = np.zeros(len(dual.y))
        if (first := dual.assess(start)).exact:
            return first
        start = approach(dual, start, P["width"] * dual.spread)
    return descend(dual, dual.assess(dual.feasible(start)), 1000)
