"""Help for exercises that judge a result by its properties, since many results are right."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def numbers(result: Any) -> NDArray[np.float64]:
    """A student's result as an array, which is empty unless the result is all finite numbers."""
    try:
        array = np.asarray(result, float)
    except (TypeError, ValueError):
        return np.empty(0)
    return array if np.isfinite(array).all() else np.empty(0)
