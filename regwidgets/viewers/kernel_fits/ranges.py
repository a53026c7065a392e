"""Starting values and slider ranges that suit y's scale and the size of the kernel's values."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from regwidgets.kernels import Kernel
from regwidgets.solvers.checks import Array
from regwidgets.solvers.kernel_problem import KernelProblem
from regwidgets.viewers.kernel_scales import rounded

_SAMPLE = 48


@dataclass(frozen=True)
class Range:
    low: float
    start: float
    high: float

    @classmethod
    def of(cls, low: float, start: float, high: float) -> Self:
        return cls(rounded(low, 1), rounded(start, 1), rounded(high, 1))


@dataclass(frozen=True)
class Gauge:
    """The size of a kernel's values on some data, and how far rounding lets a fit go."""

    size: float
    largest_C: float
    smallest_lam: float

    @classmethod
    def of(cls, X: Array, y: Array, kernel: Kernel, intercept: bool) -> Self:
        """From a few rows, the extreme ones among them, so that no N×N matrix is needed."""
        by_length = np.argsort(np.einsum("ij,ij->i", X, X), kind="stable")
        spaced = by_length[np.linspace(0, len(y) - 1, _SAMPLE).round().astype(int)]
        rows = np.unique([*spaced, y.argmin(), y.argmax()])
        problem = KernelProblem(X[rows], y[rows], kernel)
        largest_C = problem.largest_C(intercept) * len(rows) / len(y)
        return cls(_size(kernel(X[rows])), largest_C, problem.smallest_lam(intercept))


def _size(K: Array) -> float:
    """The height of the bumps if all are alike, and otherwise the variance of φ(x)."""
    heights = K.diagonal()
    variance = heights.mean() - K.mean()
    if np.ptp(heights) <= 1e-12 * heights.max() or variance <= 1e-14 * heights.mean():
        return float(heights.mean()) or 1.0
    return float(variance)


def deviation(y: Array) -> float:
    """The standard deviation of y, or a stand-in above 0 if it is constant."""
    spread, size = float(np.std(y - y[0])), float(np.abs(y).max())
    return spread if spread > 1e-14 * size else size / 4 or 1.0


def ridge_range(size: float, smallest: float) -> Range:
    """For kernel ridge's λ: from interpolation, or as near as is safe, to a fit that is flat."""
    low = max(1e-8 * size, smallest)
    start = max(3e-3 * size, 10 * low)
    return Range.of(low, start, max(10 * size, 1e3 * start))


def box_range(y: Array, intercept: bool, size: float, largest: float) -> Range:
    """For SVR's C: from a fit that is flat to one that chases every point."""
    # Without an intercept the bumps have to carry the mean of y as well.
    pull = max(deviation(y), 0 if intercept else 5 * abs(float(y.mean())) / len(y)) / size
    high = min(1e3 * pull, largest)
    start = min(2 * pull, high / 10)
    return Range.of(start / max(20 * len(y), 1e3), start, high)
