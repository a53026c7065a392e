"""Checks on what a kernel is given."""

import math
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]


def as_points(X: ArrayLike, name: str) -> Array:
    points = np.asarray(X, dtype=float)
    return points.reshape(-1, 1) if points.ndim < 2 else points


def set_number(
    kernel: object, name: str, *, above: float = -math.inf, at_least: float = -math.inf
) -> None:
    """Check a field of a frozen kernel and store it as a plain float, so that its repr is Python."""
    value = getattr(kernel, name)
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r}.")
    number = float(value)
    if not (math.isfinite(number) and number > above and number >= at_least):
        rule = " above 0" if above == 0 else ", 0 or more" if at_least == 0 else ""
        raise ValueError(f"{name} must be a finite number{rule}, not {number!r}.")
    object.__setattr__(kernel, name, number)
