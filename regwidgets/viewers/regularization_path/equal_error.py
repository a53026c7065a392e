"""A λ means different things to different penalties. The training error lets them be compared."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import LARGEST, Array
from regwidgets.solvers.linear.path import Path


def lams_of_equal_error(other: Path) -> Callable[[Path, ArrayLike], Array]:
    """A function from λs on a path of the same problem to where `other` fits y just as well.

    The training error rises with λ, so a fine table of it can be read backwards, to about three
    digits. Ridge never quite reaches w = 0: there the answer is the table's largest λ.
    """
    X = other.problem.reduced[0]
    best = X @ (other.coefs_at([0.0])[0] * other.scale)

    def misfit(path: Path, lams: ArrayLike) -> Array:
        """The root of what the penalty adds to the least sum of squares."""
        lengths: Array = np.linalg.norm((path.coefs_at(lams) * path.scale) @ X.T - best, axis=1)
        return lengths

    high, low = np.minimum(other.grid(2), LARGEST / 1000)
    table = np.append(0, np.geomspace(low, high if other.l1_ratio else 100 * high, 600))
    rising = np.maximum.accumulate(misfit(other, table))
    return lambda path, lams: np.interp(misfit(path, lams), rising, table) * np.greater(lams, 0)
