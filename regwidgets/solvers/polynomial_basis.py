"""Bases for polynomials, all of the form 1, f₁, f₁f₂, … with straight lines fₖ(x)."""

from dataclasses import dataclass

import numpy as np

from regwidgets.arrays import EPS, Array


@dataclass(frozen=True, eq=False)
class Basis:
    """Column k is the product of (x − roots[j]) / scales[j] over j ≤ k.

    With all roots at 0 these are the powers of x, and with all at the mean, those of x − mean.
    """

    roots: Array
    scales: Array

    def __len__(self) -> int:
        return len(self.roots)

    def __call__(self, x: Array, degree: int | None = None) -> Array:
        with np.errstate(over="ignore"):
            lines: Array = (x - self.roots[:degree, None]) / self.scales[:degree, None]
            for k in range(1, len(lines)):  # several times quicker than cumprod on many rows
                lines[k] *= lines[k - 1]
        return lines.T

    def powers(self, coef: Array, center: float = 0.0, scale: float = 1.0) -> Array:
        """The polynomial `self(x) @ coef` by powers of (x − center) / scale, from the 0th up."""
        result = np.zeros(1)
        with np.errstate(over="ignore", invalid="ignore"):
            for k in reversed(range(len(coef))):  # Horner's rule
                result[0] += coef[k]
                line = np.array([center - self.roots[k], scale]) / self.scales[k]
                result = np.convolve(result, line)
        return result

    def of_powers(self, center: float, scale: float) -> Array:
        """A matrix whose column k gives ((x − center) / scale)ᵏ in terms of 1 and this basis."""
        # Multiplying by x − center takes each of our columns to itself and the next.
        times = np.diag(np.append(self.roots - center, 0)) + np.diag(self.scales, -1)
        columns = np.eye(len(times))
        for k in range(1, len(times)):
            columns[:, k] = times @ columns[:, k - 1] / scale
        return columns


def newton_basis(x: Array, degree: int, intercept: bool) -> Basis:
    """A basis whose columns are far from dependent on these x, however they are spread.

    Each new root is the x where the last column is largest (the Leja order), and each column is
    scaled to a largest size of 1. It stops short of `degree` when every distinct x is a root.
    Without an intercept the first root is 0, since every fit must pass through the origin.
    """
    roots: list[float] = []
    scales: list[float] = []
    column = np.ones(len(x))
    root = x.min() if intercept else 0.0
    for _ in range(degree):
        distances = x - root
        distances[np.abs(distances) <= 8 * EPS * abs(root)] = 0.0  # 0.1 + 0.2 is 0.3
        column *= distances
        peak = np.abs(column).argmax()
        if not column[peak]:
            break
        roots.append(root)
        scales.append(column[peak])
        column /= column[peak]
        root = x[peak]
    return Basis(np.array(roots), np.array(scales))
