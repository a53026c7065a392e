"""Round numbers, for starting values, the ends of sliders and the ends of colour bars."""

import math

from regwidgets.arrays import Array


def rounded(value: float, digits: int = 2) -> float:
    return float(f"{value:.{digits}g}")


def ceiling(values: Array) -> float:
    """A number of two digits that no value passes in size; 1 if all are zero."""
    largest = max(values.max(), -values.min())
    if largest < 1e-290:
        return 1.0
    unit = 10.0 ** (math.floor(math.log10(largest)) - 1)
    return rounded(math.ceil(largest / unit - 1e-6) * unit)
