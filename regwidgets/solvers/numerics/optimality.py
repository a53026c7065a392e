"""Right or refused: the test that every fit passes before it is returned."""

from regwidgets.text import number

TOLERANCE = 1e-8  # the largest gap of any fit, unless rounding alone is larger
LARGEST_ROUNDING_ERROR = 1e-4  # the most rounding that a fit may hold, as a share of y's spread


class PrecisionError(ValueError):
    """The problem is well posed, but 64-bit floats cannot deliver its answer."""


def check_optimality(gap: float, floor: float, remedy: str) -> float:
    """Return `gap` if it proves the answer right; otherwise refuse the answer.

    `floor` is the gap that rounding alone would leave, and `remedy` a sentence for the user.
    """
    if not floor <= LARGEST_ROUNDING_ERROR:
        raise PrecisionError(
            f"This fit needs huge terms that cancel, so rounding alone would move it by "
            f"{number(floor, 2)} times the spread of y. {remedy}"
        )
    if not gap <= max(TOLERANCE, floor):
        raise PrecisionError(
            f"The problem is too ill-conditioned to solve: the best fit found misses the "
            f"optimality conditions by {number(gap, 2)}. {remedy}"
        )
    return float(gap)
