"""The sets that two weights may be held to: ‖w‖ₚ ≤ t, or an elastic-net penalty of at most t.

Each is eight mirror images of one arc, which runs from an axis to a diagonal. A point on that arc
is (long, ratio·long), with the ratio from 0 to 1, so a weight near zero keeps all its digits.
"""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import Array, Indices

SMALLEST_P = 0.25
SMALLEST_RATIO = 1e-60  # a weight below this share of the other is not told from zero

# For each arc, anticlockwise from the first axis: the direction of its long and its short side.
LONG = np.repeat([(1.0, 0), (0, 1), (-1, 0), (0, -1), (1, 0)], (1, 2, 2, 2, 1), axis=0)
SHORT = np.array([(0.0, 1), (1, 0), (-1, 0), (0, 1), (0, -1), (-1, 0), (1, 0), (0, -1)])


class Ball(ABC):
    """The points whose `size` is at most a budget t. The penalty is size ** `power`."""

    p: float

    @property
    def power(self) -> float:
        return self.p if self.p < math.inf else 1.0

    @property
    def convex(self) -> bool:
        return self.p >= 1

    @property
    @abstractmethod
    def sparse(self) -> bool:
        """Whether it has corners on the axes."""

    @abstractmethod
    def size(self, w: ArrayLike) -> Array:
        """What the budget limits, for one point or for each row."""

    @abstractmethod
    def arc(self, ratio: Array, t: Array) -> tuple[Array, Array, Array]:
        """The long side at `ratio`, and the long and short parts of an outward normal there."""

    @abstractmethod
    def gradient(self, sides: Array, t: float) -> Array:
        """The gradient of `size` on the boundary, where |w| = `sides`."""

    def outward_slope(self, sides: Array) -> Array:
        """w·∇penalty for each row of |w|: how fast the penalty grows as w is scaled up."""
        return self.power * self.size(sides) ** self.power

    def radius(self, t: float) -> float:
        """How far the ball reaches along an axis."""
        return float(self.arc(np.zeros(()), np.asarray(t))[0])

    def ratios(self, count: int) -> Array:
        """Ratios that follow an arc's shape: they crowd towards a cusp."""
        return np.asarray(np.linspace(0, 1, count) ** (1 if self.convex else 1 + 1 / self.p))

    def outline(self, t: float, count: int = 33) -> Array:
        """Points all round the boundary, corners included; the last is the first."""
        ratio, arcs = on_all_arcs(self.ratios(count))
        long = self.arc(ratio, np.asarray(t))[0]
        return np.asarray(long[:, None] * (LONG[arcs] + ratio[:, None] * SHORT[arcs]))


@dataclass(frozen=True)
class NormBall(Ball):
    """‖w‖ₚ ≤ t."""

    p: float

    @property
    def sparse(self) -> bool:
        return self.p <= 1

    def size(self, w: ArrayLike) -> Array:
        long, short = np.abs(w).max(axis=-1), np.abs(w).min(axis=-1)
        return np.asarray(long * self._norm_at(short / np.where(long > 0, long, 1)))

    def _norm_at(self, ratio: Array) -> Array:
        """‖(1, ratio)‖ₚ."""
        return np.asarray((1 + ratio**self.p) ** (1 / self.p))

    def arc(self, ratio: Array, t: Array) -> tuple[Array, Array, Array]:
        long, one = t / self._norm_at(ratio), np.ones_like(ratio)
        if self.p < 1:
            return long, ratio ** (1 - self.p), one
        return long, one, ratio ** (self.p - 1) * (self.p < math.inf)

    def gradient(self, sides: Array, t: float) -> Array:
        with np.errstate(divide="ignore"):
            return np.asarray(np.minimum(sides / t, 1) ** (self.p - 1))


@dataclass(frozen=True)
class ElasticBall(Ball):
    """ρ‖w‖₁ + (1 − ρ)‖w‖² ≤ t, with ρ = `l1_ratio`."""

    l1_ratio: float
    p: float = field(default=1.0, init=False)  # its size is the penalty itself

    @property
    def sparse(self) -> bool:
        return self.l1_ratio > 0

    def size(self, w: ArrayLike) -> Array:
        sides, rho = np.abs(w), self.l1_ratio
        return np.asarray((sides * (rho + (1 - rho) * sides)).sum(axis=-1))

    def arc(self, ratio: Array, t: Array) -> tuple[Array, Array, Array]:
        rho = self.l1_ratio
        half = rho * (1 + ratio) / 2
        # The root of a quadratic, in the form that does not cancel.
        below = half + np.sqrt(half**2 + (1 - rho) * (1 + ratio**2) * t)
        long = t / np.where(below > 0, below, 1)
        return long, self.gradient(long, 0), self.gradient(long * ratio, 0)

    def gradient(self, sides: Array, t: float) -> Array:
        return self.l1_ratio + 2 * (1 - self.l1_ratio) * sides

    def outward_slope(self, sides: Array) -> Array:
        return np.asarray((sides * self.gradient(sides, 0)).sum(axis=-1))


def on_all_arcs(ratios: Array) -> tuple[Array, Indices]:
    """`ratios` on each of the eight arcs in turn, anticlockwise, and the arc that each is on."""
    return np.tile(np.append(ratios, ratios[::-1]), 4), np.arange(8).repeat(len(ratios))
