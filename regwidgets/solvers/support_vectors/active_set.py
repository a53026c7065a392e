"""The active-set method for the SVR dual: exact, and quick from a nearby β.

Hold most coefficients still, and keep each of the others on its side of zero. What is left of the
dual is a quadratic in a box. Each round frees the points that most want to move, walks to that
quadratic's minimum, and pins every coefficient that meets a wall on the way. The objective falls
in every round, and once the right points are free, one round lands on the optimum.
"""

import numpy as np

from regwidgets.arrays import Array, Indices
from regwidgets.solvers.gram_matrix import LARGE, InverseRoot, ThinGram
from regwidgets.solvers.support_vectors.dual import Candidate, Dual

_MOST_PINS = 200  # in one round; each makes the next dearer
_PATIENCE = 12  # rounds spent on rounding error, once the answer is good enough
_MOST_WORK = 1e9  # the sum over rounds of (moving points)², which is what a large round costs


def descend(dual: Dual, now: Candidate, rounds: int) -> Candidate:
    """The best β within so many rounds."""
    best, patience, work = now, _PATIENCE, 0
    for _ in range(rounds):
        if now.exact:
            return now
        if now.violation < best.violation:
            best = now
        patience -= dual.good_enough(best)
        if patience < 0:
            return best
        if work > _MOST_WORK:
            break
        rows, b = _working_set(dual, now)
        now = _move(dual, now, rows, b)
        work += len(rows) ** 2
    return now


def _move(dual: Dual, now: Candidate, rows: Indices, b: float) -> Candidate:
    """One round: the best that these rows can do while the others stand still."""
    moving = now.beta[rows]
    residuals = dual.y[rows] - now.f[rows] - b
    side = np.sign(np.where(moving, moving, residuals))
    far_wall = side * dual.bound[rows]
    beta = now.beta.copy()
    beta[rows] = _walk(
        dual.gram.inverse_root(rows),
        residuals - dual.epsilon * side,
        moving,
        np.minimum(far_wall, 0),
        np.maximum(far_wall, 0),
        keep_sum=dual.intercept,
    )
    beta = dual.balanced(beta)
    if len(beta) >= LARGE and not isinstance(dual.gram, ThinGram):
        updated = dual.assess(beta, now.f + dual.gram.times(beta - now.beta))
        if updated.violation > max(1e-7 * dual.spread, 100 * now.noise):
            return updated  # far from the end, where the rounding of updates does not matter
    return dual.assess(beta)


def _working_set(dual: Dual, now: Candidate) -> tuple[Indices, float]:
    """The free points and those that gain most by moving, and the intercept to judge them by."""
    free = dual.free(now.beta)
    b = 0.0
    if dual.intercept:
        if not len(free):  # only a pair can move and keep Σβ = 0
            return np.array([now.least.argmax(), now.greatest.argmin()]), now.b
        b = sum(now.least[free].tolist()) / len(free)
    gain = np.maximum(now.least - b, b - now.greatest)
    if len(free) and max(gain[free].tolist()) > now.violation / 2:
        return free, b  # until these have settled, the others' gains say little
    gain[free] = 0
    eager = (gain > now.noise).nonzero()[0]
    # More would mostly be pinned again at once, and could use up the round's pins with no move.
    most = min(max(4, len(free) // 3), _MOST_PINS // 2)
    if len(eager) > most:
        eager = eager[gain[eager].argsort()[-most:]]
    return np.concatenate([free, eager]), b


def _walk(
    M: InverseRoot, downhill: Array, x: Array, low: Array, high: Array, keep_sum: bool
) -> Array:
    """Move x by d towards the minimum of ½dᵀAd − downhillᵀd, between `low` and `high`.

    With MᵀM = A⁻¹ and d = Mᵀu the contours are spheres in u. There a constraint aᵀd = 0 just
    projects u off the vector Ma, so pinning a coefficient needs no new factorisation.
    """
    n = len(x)
    u = M.times(downhill)
    normals = np.empty((min(n - 1, _MOST_PINS), n))  # orthonormal, one for each constraint
    loose = np.ones(n)
    constraint = loose if keep_sum else None
    taken = 0
    while True:
        if constraint is not None:
            if taken == len(normals):
                return x
            normal = M.times(constraint)
            if taken:
                normal = _without(normals[:taken], normal)
            normals[taken] = normal / normal.dot(normal) ** 0.5
            taken += 1
            u = _without(normals[:taken], u)
        d = M.transpose_times(u) * loose
        target = x + d
        allowed = np.minimum(np.maximum(target, low), high)
        blocked = (allowed != target).nonzero()[0]
        if not len(blocked):
            return target
        reaches = (allowed - x)[blocked] / d[blocked]
        first = reaches.argmin()
        i, reach = blocked[first], reaches.item(first)
        if reach > 0:
            x = np.minimum(np.maximum(x + reach * d, low), high)
            u *= 1 - reach
        x[i], loose[i] = allowed[i], 0
        constraint = np.zeros(n)
        constraint[i] = 1


def _without(directions: Array, v: Array) -> Array:
    """v less its parts along orthonormal rows. The second pass removes the first's rounding."""
    v -= directions.dot(v).dot(directions)
    v -= directions.dot(v).dot(directions)
    return v
