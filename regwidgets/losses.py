"""What a residual r = y − ŷ costs. Each loss takes any array, and answers element by element."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import Array, as_floats, check_nonnegative, check_positive

__all__ = ["absolute", "epsilon_insensitive", "huber", "squared"]


def squared(r: ArrayLike) -> Array:
    """The squared loss, r².

    Its slope grows with the residual, so one outlier can move the fit a long way.

    Parameters
    ----------
    r : array_like
        The residuals y − ŷ, in any shape.

    Returns
    -------
    ndarray
        The loss of each residual.

    Examples
    --------
    >>> from regwidgets import losses
    >>> losses.squared([-3, 0.5])
    array([9.  , 0.25])
    """
    return as_floats(r, "r") ** 2


def absolute(r: ArrayLike) -> Array:
    """The absolute loss, |r|.

    Its slope is ±1, so a distant point has no more influence than a near one.

    Parameters
    ----------
    r : array_like
        The residuals y − ŷ, in any shape.

    Returns
    -------
    ndarray
        The loss of each residual.

    Examples
    --------
    >>> from regwidgets import losses
    >>> losses.absolute([-3, 0.5])
    array([3. , 0.5])
    """
    return np.abs(as_floats(r, "r"))


def huber(r: ArrayLike, delta: float) -> Array:
    """Huber's loss: r²/2 while |r| ≤ δ, and δ(|r| − δ/2) beyond.

    It is smooth, and its slope never exceeds δ, which limits an outlier's influence.

    Parameters
    ----------
    r : array_like
        The residuals y − ŷ, in any shape.
    delta : float
        The size δ > 0 of residual at which the parabola gives way to a straight line.

    Returns
    -------
    ndarray
        The loss of each residual.

    Examples
    --------
    >>> from regwidgets import losses
    >>> losses.huber([-3, 0.5], delta=1)
    array([2.5  , 0.125])
    """
    size = absolute(r)
    slope: Array = np.minimum(size, check_positive(delta, "delta"))
    return slope * (size - slope / 2)


def epsilon_insensitive(r: ArrayLike, epsilon: float) -> Array:
    """The ε-insensitive loss of support vector regression, max(0, |r| − ε).

    A point within ε of the fit costs nothing, and has no influence on it.

    Parameters
    ----------
    r : array_like
        The residuals y − ŷ, in any shape.
    epsilon : float
        The half-width ε ≥ 0 of the tube in which residuals are free.

    Returns
    -------
    ndarray
        The loss of each residual.

    Examples
    --------
    >>> from regwidgets import losses
    >>> losses.epsilon_insensitive([-3, 0.5], epsilon=1)
    array([2., 0.])
    """
    return np.maximum(absolute(r) - check_nonnegative(epsilon, "epsilon"), 0.0)
