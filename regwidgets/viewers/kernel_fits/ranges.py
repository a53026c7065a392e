"""Starting values and slider ranges that suit y's scale and the size of the kernel's values."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from regwidgets.arrays import Array
from regwidgets.kernels import Kernel
from regwidgets.plotting.scales import rounded
from regwidgets.solvers import KernelProblem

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

    size: float  # the height of the bumps if all are alike, and otherwise the variance of φ(x)
    detail: float  # the size of the least of it that a first fit should show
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
        K = kernel(X[rows])
        height = float(K.diagonal().mean())
        size = detail = height or 1.0
        variance = height - float(K.mean())
        if np.ptp(K.diagonal()) > 1e-12 * height and variance > 1e-14 * height:
            # A straight line takes up nearly all of the variance of one column's powers.
            size, detail = variance, variance / (100 if X.shape[1] == 1 else 1)
        return cls(size, detail, largest_C, problem.smallest_lam(intercept))

    def ridge_range(self, n_rows: int) -> Range:
        """For kernel ridge's λ: from interpolation, or as near as is safe, to a flat fit."""
        low = max(1e-6 * self.detail / n_rows, self.smallest_lam)
        # As α = r/(Nλ), this makes the bumps a few times as tall as the residuals.
        start = max(0.3 * self.detail / n_rows, 10 * low)
        return Range.of(low, start, max(10 * self.size, 1e3 * start))

    def box_range(self, y: Array, intercept: bool) -> Range:
        """For SVR's C: from a flat fit to one that chases every point."""
        # Without an intercept the bumps have to carry the mean of y as well.
        pull = max(deviation(y), 0 if intercept else 5 * abs(float(y.mean())) / len(y))
        high = min(1e3 * pull / self.detail, self.largest_C)
        start = min(2 * pull / self.detail, high / 10)
        return Range.of(min(0.1 * pull / self.size / len(y), start / 100), start, high)


def deviation(y: Array) -> float:
    """The standard deviation of y, or a stand-in above 0 if it is constant."""
    spread, size = float(np.std(y - y[0])), float(np.abs(y).max())
    return spread if spread > 1e-14 * size else size / 4 or 1.0
