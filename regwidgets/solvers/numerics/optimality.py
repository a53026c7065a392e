"""The check that every fit passes before it is returned: an answer is right, or it is refused."""

from regwidgets.text import number

TOLERANCE = 1e-8  # the largest gap of any fit, unless rounding alone is larger
LARGEST_ROUNDING_ERROR = 1e-4  # the most rounding that a fit may hold, as a share of y's spread


class PrecisionError(ValueError):
    """The problem is well posed, but 64-bit floats cannot deliver its answer.

    A solver raises this rather than return a fit that rounding has spoilt. The message says what
    to change.

    Examples
    --------
    Two columns that differ only in their thirteenth digit need huge weights that cancel.

    >>> import numpy as np
    >>> from regwidgets import solvers
    >>> x, z, y = np.random.default_rng(0).normal(size=(3, 8))
    >>> try:
    ...     solvers.least_squares(np.column_stack([x, x + 1e-13 * z]), y)
    ... except solvers.PrecisionError:
    ...     print("refused")
    refused
    """


def check_optimality(gap: float, rounding_error: float, remedy: str) -> float:
    """Return `gap` if it is small enough for the fit to be the minimum, and raise if it is not.

    `gap` is the fit's relative violation of the optimality conditions, `rounding_error` the gap
    that rounding alone could leave, and `remedy` a sentence for the user.
    """
    # Both tests are written with `not`, so that NaN fails them.
    if not rounding_error <= LARGEST_ROUNDING_ERROR:
        raise PrecisionError(
            f"This fit needs huge terms that cancel, so rounding alone would move it by "
            f"{number(rounding_error, 2)} times the spread of y. {remedy}"
        )
    if not gap <= max(TOLERANCE, rounding_error):
        raise PrecisionError(
            f"The problem is too ill-conditioned to solve: the best fit found misses the "
            f"optimality conditions by {number(gap, 2)}. {remedy}"
        )
    return float(gap)
