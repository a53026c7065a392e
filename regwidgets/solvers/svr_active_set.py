"""The active-set method for the SVR dual: exact, and quick from a nearby β.

Hold most coefficients still, and keep each of the others on its side of zero. What is left of the
dual is a quadratic in a box. Each round frees the points that most want to move, walks to that
quadratic's minimum, and pins every coefficient that meets a wall on the way. The objective falls
in every round, and once the right points are free, one round lands on the optimum.
"""

import numpy as np

from regwidgets.solvers.checks import TOLERANCE, Array, Indices
from regwidgets.solvers.gram_matrix import InverseRoot
from regwidgets.solvers.svr_dual import Dual, Solution

_NEWCOMERS = 12
_MOST_PINS = 200  # in one round; each makes the next dearer
_PATIENCE = 12  # rounds spent on rounding error, once the answer is good enough
STATS = {"rounds": 0, "pins": 0, "newton": 0, "cold": 0, "short": 0}


def descend(dual: Dual, start: Solution, rounds: int, most_newcomers: int | None = None) -> Solution:
    """The best β met within so many rounds from a feasible start."""
    best = now = start
    patience = _PATIENCE
    for _ in range(rounds):
        if best.violation <= max(TOLERANCE / 10 * dual.spread, 5 * best.noise):
            patience -= 1
        if best.exact or patience < 0:
            break
        now = dual.assess(one_round(dual, now, most_newcomers))
        if now.violation / now.noise <= best.violation / best.noise:
            best = now
    return best if patience < _PATIENCE or best.exact else now


def one_round(dual: Dual, now: Solution, most_newcomers: int | None = None) -> Array:
    STATS["rounds"] += 1
    beta = now.beta.copy()
    least, greatest = dual.limits(beta, now.f)
    free = dual.free(beta)
    b = float(least[free].sum()) / len(free) if dual.intercept and len(free) else now.b
    up, down = least - b, b - greatest  # the gain from raising, and from lowering, each βᵢ
    if most_newcomers is None:
        most_newcomers = max(_NEWCOMERS, len(free) // 4)
    if dual.intercept and not len(free) and most_newcomers:
        rows = np.array([up.argmax(), down.argmax()])  # only a pair can keep Σβ = 0
    else:
        gain = np.maximum(up, down)
        gain[free] = 0
        rows = (gain > now.noise).nonzero()[0]
        if len(rows) > most_newcomers:
            rows = rows[np.argsort(-gain[rows])[:most_newcomers]]
        rows = np.concatenate([free, rows])
    if not len(rows):
        return beta

    moving, bound = beta[rows], dual.bound[rows]
    side = np.sign(np.where(moving != 0, moving, up[rows] - down[rows]))
    downhill = dual.y[rows] - now.f[rows] - b - dual.epsilon * side
    walls = np.minimum(side * bound, 0), np.maximum(side * bound, 0)
    beta[rows] = _walk(dual.gram.inverse_root(rows, 0.0), downhill, moving, *walls, dual.intercept)
    return dual.feasible(beta)


def _walk(M: InverseRoot, downhill: Array, x: Array, low: Array, high: Array, keep_sum: bool) -> Array:
    """Move x by d towards the minimum of ½dᵀAd − downhillᵀd, between `low` and `high`.

    With MᵀM = A⁻¹ and d = Mᵀu the contours are spheres in u. There a constraint aᵀd = 0 just
    projects u off the vector Ma, so pinning a coefficient needs no new factorisation.
    """
    n = len(x)
    u = M.times(downhill)
    normals = np.empty((min(n - 1, _MOST_PINS), n))  # orthonormal, one for each constraint
    loose = np.ones(n)
    constraint = np.ones(n) if keep_sum else None
    taken = 0
    while True:
        if constraint is not None:
            if taken == len(normals):
                return x
            normal, earlier = M.times(constraint), normals[:taken]
            normal -= (earlier @ normal) @ earlier
            normal -= (earlier @ normal) @ earlier  # a second pass removes the first's rounding
            normals[taken] = normal / (normal @ normal) ** 0.5
            taken += 1
            u -= (normals[:taken] @ u) @ normals[:taken]
            u -= (normals[:taken] @ u) @ normals[:taken]
        d = M.transpose_times(u) * loose
        wall = np.where(d > 0, high, low)
        room = wall - x
        blocked = (np.abs(d) > np.abs(room)).nonzero()[0]
        if not len(blocked):
            return x + d
        reaches = room[blocked] / d[blocked]
        first = reaches.argmin()
        i, reach = blocked[first], reaches[first]
        x = np.minimum(np.maximum(x + reach * d, low), high)
        u *= 1 - reach
        x[i], loose[i] = wall[i], 0
        STATS["pins"] += 1
        constraint = np.zeros(n)
        constraint[i] = 1
