"""Bases for polynomials that keep their digits at a high degree and far from the origin."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from regwidgets.arrays import EPS, LARGEST, Array, check_flag, check_integer, rank_threshold
from regwidgets.solvers.numerics.optimality import LARGEST_ROUNDING_ERROR, PrecisionError
from regwidgets.solvers.numerics.scaling import Scaling, scale_columns

MAX_DEGREE = 50
SAFE_LAM = 1e-14  # above this, a penalty on centred, standardised powers outweighs their rounding
SMALLEST_POWER = 1e20 / LARGEST  # a column this small may still vary by enough for a solver


@dataclass(frozen=True, eq=False)
class Basis:
    """Column k is the product of (x − roots[j]) / scales[j] over j ≤ k.

    With all roots at 0 these are the powers of x, and with all at the mean, those of x − mean.
    """

    roots: Array
    scales: Array

    def __len__(self) -> int:
        return len(self.roots)

    def __call__(self, x: Array) -> Array:
        """The design matrix, with a row for each x."""
        with np.errstate(over="ignore"):
            lines: Array = (x - self.roots[:, None]) / self.scales[:, None]
            for k in range(1, len(lines)):  # several times quicker than cumprod on many rows
                lines[k] *= lines[k - 1]
        return lines.T

    def to_powers(self, coef: Array, center: float = 0.0, scale: float = 1.0) -> Array:
        """The polynomial `self(x) @ coef` by powers of (x − center) / scale, from the 0th up."""
        result = np.zeros(1)
        with np.errstate(over="ignore", invalid="ignore"):
            for k in reversed(range(len(coef))):  # Horner's rule
                result[0] += coef[k]
                line = np.array([center - self.roots[k], scale]) / self.scales[k]
                result = np.convolve(result, line)
        return result


class PolynomialBases:
    """The two bases in which a polynomial is fitted to these x.

    A penalty is defined on `powers`, and is what makes them safe to use. A fit with no penalty is
    made in `newton`, which spans the same curves. Beyond the degree `rank` there are more unknowns
    than distinct x, and further powers add no new fitted values.
    """

    def __init__(self, x: Array, degree: int, intercept: bool, standardize: bool) -> None:
        self._x, self.degree = x, check_integer(degree, "degree", 0, MAX_DEGREE)
        self._intercept = check_flag(intercept, "intercept")
        self._standardize = check_flag(standardize, "standardize")
        self.newton = newton_basis(x, self.degree, self._intercept)
        self.rank = len(self.newton)

    def choose(self, y: Array, lam: float, penalty: str) -> Basis:
        """The basis for a fit at λ, or a PrecisionError if neither would give the right one."""
        if lam == 0 and self.rank == self.degree:
            return self.newton
        if penalty == "lasso" and lam < SAFE_LAM * y.std():
            lam = 0.0  # the lasso's λ has the units of y, and one this small restrains nothing
        if not self.is_precise(self.degree, lam):
            remedy = "raise lam" if self._standardize else "pass standardize=True"
            raise PrecisionError(
                f"The powers of x up to {self.degree} are too large or too alike for 64-bit "
                f"floats. Lower the degree, or {remedy}."
            )
        return self.powers

    @cached_property
    def powers(self) -> Basis:
        """The powers up to `degree`, or up to the last that a solver has the range for."""
        center, scale = self._center_and_scale
        basis = Basis(np.full(self.degree, center), np.full(self.degree, scale))
        peaks = np.abs(basis(np.array([self._x.min(), self._x.max()]))).max(axis=0)
        in_range = (peaks < LARGEST) & ((peaks > SMALLEST_POWER) | (peaks[:1] == 0))
        return Basis(basis.roots[in_range], basis.scales[in_range])

    @cached_property
    def scaled_powers(self) -> tuple[Array, Scaling]:
        """The columns that the penalty sees, and the scaling that makes them from `powers`."""
        return scale_columns(self.powers(self._x), self._intercept, self._standardize)

    def penalised_weights(self, basis: Basis, coef: Array) -> Array:
        """The polynomial `basis(x) @ coef`, as weights on the columns that the penalty sees."""
        weights = basis.to_powers(coef, *self._center_and_scale)[1:]
        if self._standardize:
            weights *= self.scaled_powers[1].scale
        return weights

    def is_precise(self, degree: int, lam: float) -> bool:
        """Whether a fit on the first `degree` powers survives their rounding to 64 bits.

        It does if they are far enough from dependent once the penalty's rows √(Nλ)·I are added.
        """
        if degree > len(self.powers):
            return False
        n, rank = len(self._x), min(degree, self.rank)
        if not rank or (self._standardize and self._intercept and lam > SAFE_LAM):
            return True
        R, lengths = self._powers_qr
        stacked = np.vstack([R[:, :degree], np.sqrt(n * lam) * np.eye(degree)])
        s = np.linalg.svd(stacked / np.hypot(lengths[:degree], np.sqrt(n * lam)), compute_uv=False)
        least = max(10 * EPS / LARGEST_ROUNDING_ERROR, rank_threshold(s[0], (n, degree)))
        return bool(s[rank - 1] > least)

    @cached_property
    def _center_and_scale(self) -> tuple[float, float]:
        """The powers are those of (x − center) / scale."""
        if not self._standardize:
            return 0.0, 1.0
        # Each power is rescaled anyway, so x may be put within ±1, where none overflows.
        centred, scaling = scale_columns(self._x[:, None], self._intercept, False)
        return scaling.center[0], np.abs(centred).max() or 1.0

    @cached_property
    def _powers_qr(self) -> tuple[Array, Array]:
        """R of `scaled_powers`, and their lengths before centring, which set their rounding."""
        columns, scaling = self.scaled_powers
        offsets = np.sqrt(len(columns)) * scaling.center / scaling.scale
        lengths = np.hypot(np.linalg.norm(columns, axis=0), offsets)
        return np.asarray(np.linalg.qr(columns, mode="r")), lengths


def newton_basis(x: Array, degree: int, intercept: bool) -> Basis:
    """A basis whose columns are far from dependent on these x, however they are spread.

    Each new root is the x where the last column is largest (the Leja order), and each column is
    scaled to a largest size of 1. It stops short of `degree` when every distinct x is a root.
    Without an intercept the first root is 0, since every fit must pass through the origin.

    See Reichel (1990), "Newton interpolation at Leja points", BIT 30.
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
