"""Where SVR starts when it has solved a similar problem before, as it has when a slider moves."""

import math
from collections import deque
from typing import NamedTuple

import numpy as np

from regwidgets.arrays import Array, Indices
from regwidgets.solvers.numerics.svr_dual import Dual

_MAX_REMEMBERED = 64
_EPSILON_WEIGHT = 20  # a step in ε of 1/20 of y's range changes a fit about as much as 1 in log C


class _Answer(NamedTuple):
    epsilon: float
    C: float
    shares: Array | None  # βᵢ/boundᵢ, or None if this β is no use as a start


class WarmStarts:
    """Recent answers for one training set. `point_of_row` says which rows were merged."""

    def __init__(self, point_of_row: Indices) -> None:
        self._point_of_row = point_of_row
        self._answers: deque[_Answer] = deque(maxlen=_MAX_REMEMBERED)
        self._suggested: tuple[_Answer, ...] = ()

    def remember(self, dual: Dual, beta: Array, is_unique: bool) -> None:
        """Keep an answer. Near one that is not unique, a warm start would be wasted."""
        shares = beta / dual.bound if is_unique else None
        self._answers.append(_Answer(dual.epsilon, dual.C, shares))

    def suggest(self, dual: Dual, beta: Array, C: float) -> None:
        """Take the user's start, a coefficient for each row, to use until there is an answer."""
        if beta.shape == self._point_of_row.shape:
            sums = np.bincount(self._point_of_row, beta.clip(-C, C) / C)
            self._suggested = (_Answer(dual.epsilon, C, sums / np.bincount(self._point_of_row)),)

    def nearest(self, dual: Dual) -> Array | None:
        """A feasible β from the answer whose ε and C are nearest, or None for a cold start."""
        answers = tuple(self._answers) or self._suggested
        # A tube this wide may hold every point, and a warm start would leave tiny βᵢ for zeros.
        if not answers or dual.epsilon >= 0.49 * dual.spread:
            return None

        def distance(answer: _Answer) -> float:
            in_epsilon = _EPSILON_WEIGHT * (answer.epsilon - dual.epsilon) / dual.spread
            return math.hypot(in_epsilon, math.log(answer.C / dual.C))

        _, C, shares = min(answers, key=distance)
        if shares is None:
            return None
        beta = shares * dual.bound  # points at ±C stay there
        if C < dual.C and abs(shares).max() < 1:
            beta *= C / dual.C  # the bound held none back, so a higher one changes nothing
        return dual.with_zero_sum(beta)
