"""What a residual r = y − ŷ costs. Each loss takes any array, and answers element by element."""

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import Array, as_floats, check_nonnegative, check_positive

__all__ = ["absolute", "epsilon_insensitive", "huber", "squared"]


def squared(r: ArrayLike) -> Array:
    """r²: a point twice as far away pulls twice as hard."""
    return as_floats(r, "r") ** 2


def absolute(r: ArrayLike) -> Array:
    """|r|: every point pulls equally hard."""
    return np.abs(as_floats(r, "r"))


def huber(r: ArrayLike, delta: float) -> Array:
    """r²/2 while |r| ≤ δ, and δ(|r| − δ/2) beyond: no point pulls harder than δ."""
    size = absolute(r)
    pull: Array = np.minimum(size, check_positive(delta, "delta"))
    return pull * (size - pull / 2)


def epsilon_insensitive(r: ArrayLike, epsilon: float) -> Array:
    """max(0, |r| − ε): a point within ε does not pull at all."""
    return np.maximum(absolute(r) - check_nonnegative(epsilon, "epsilon"), 0.0)
