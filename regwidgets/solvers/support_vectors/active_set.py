"""The active-set method for the SVR dual: exact, and quick from a nearby β.

Hold most coefficients still, and keep each of the others on its side of zero. What is left of the
dual is a quadratic in a box. Each round frees the points that most want to move, walks to that
quadratic's minimum, and pins every coefficient that meets a wall on the way. The objective falls
in every round, and once the right points are free, one round lands on the optimum.
"""

import numpy as np
from scipy.linalg import blas

from regwidgets.arrays import Array, Indices
from regwidgets.solvers.gram_matrix import LARGE, ThinGram
from regwidgets.solvers.inverse_roots import InverseRoot, least_eigenvalue
from regwidgets.solvers.support_vectors.dual import Candidate, Dual

MOST_ENTERING = 100  # in one round, unless a caller knows that most will stay free
_PATIENCE = 12  # rounds spent on rounding error, once the answer is good enough
_MOST_WORK = 1e9  # the sum over rounds of (moving points)², which is what a large round costs


def descend(dual: Dual, now: Candidate, rounds: int, entering: int = MOST_ENTERING) -> Candidate:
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
        rows, b = _working_set(dual, now, entering)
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
    M = dual.gram.inverse_root(rows)
    beta[rows] = _walk(
        M,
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
    moved = dual.assess(beta)
    return moved._replace(weakest=least_eigenvalue(M, len(rows))) if moved.exact else moved


def _working_set(dual: Dual, now: Candidate, entering: int) -> tuple[Indices, float]:
    """The free points and those that gain most by moving, and the intercept to judge them by."""
    free = dual.free(now.beta)
    if dual.intercept and not len(free):  # only a pair can move and keep Σβ = 0
        return np.array([now.least.argmax(), now.greatest.argmin()]), now.b
    b = dual.free_intercept(now, free)
    gain = np.maximum(now.least - b, b - now.greatest)
    if len(free) and max(gain[free].tolist()) > now.violation / 2:
        return free, b  # until these have settled, the others' gains say little
    gain[free] = 0
    eager = (gain > now.noise).nonzero()[0]
    # More would mostly be pinned again at once, and could use up the round's pins with no move.
    most = min(max(4, len(free) // 3, min(len(eager) // 16, 32)), entering)
    if len(eager) > most:
        eager = eager[gain[eager].argsort()[::-1]]
        if dual.intercept:  # take turns between rising and falling, as only both can keep Σβ = 0
            rising = now.least[eager] > b
            eager = eager[np.where(rising, rising.cumsum(), (~rising).cumsum()).argsort()]
        eager = eager[:most]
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
    most_pins = min(n - 1, max(2 * MOST_ENTERING, n // 8))  # each makes the next dearer
    normals = np.empty((most_pins, n))  # orthonormal, one for each constraint
    loose = np.ones(n)
    new_normals = [M.times(loose)] if keep_sum else []
    taken = 0
    while taken + len(new_normals) <= most_pins:
        for normal in new_normals:
            if taken:
                normal = _without(normals[:taken], normal)
            np.divide(normal, blas.dnrm2(normal), out=normals[taken])
            taken += 1
        if taken:
            u = _without(normals[:taken], u)
        d = M.transpose_times(u) * loose
        target = x + d
        allowed = np.minimum(np.maximum(target, low), high)
        blocked = (allowed != target).nonzero()[0]
        if not len(blocked):
            return target
        reaches = (allowed - x)[blocked] / d[blocked]
        first = reaches.argmin()
        if (reach := reaches.item(first)) > 0:
            x = np.minimum(np.maximum(blas.daxpy(d, x, n, reach), low), high)
            u *= 1 - reach
            pinned = [blocked.item(first)]
        else:  # all those that have just been freed, but would go the wrong way
            pinned = blocked[~(reaches > 0)].tolist()[: max(1, most_pins - taken)]
        for i in pinned:
            x[i], loose[i] = allowed[i], 0
        new_normals = M.columns(pinned)
    return x


def _without(directions: Array, v: Array) -> Array:
    """v less its parts along orthonormal rows. The second pass removes the first's rounding."""
    columns = directions.T
    for _ in range(2):
        v = blas.dgemv(-1.0, columns, blas.dgemv(1.0, columns, v, trans=1), 1.0, v)
    return v
