"""The six standard kernels."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from itertools import combinations_with_replacement
from operator import iadd
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import (
    Array,
    as_matrix,
    check_integer,
    check_nonnegative,
    check_number,
    check_positive,
)
from regwidgets.kernels.base import Kernel, product_text, root_text
from regwidgets.text import number, superscript

MAX_DEGREE = 100


@dataclass(frozen=True)
class Linear(Kernel):
    """The linear kernel, κ(x, x′) = x·x′. Its feature map is x itself.

    Examples
    --------
    >>> from regwidgets.kernels import Linear
    >>> Linear()([[1, 2], [3, 4]])
    array([[ 5., 11.],
           [11., 25.]])
    """

    @property
    def formula(self) -> str:
        return "x·x′"

    def n_features(self, d: int) -> int:
        return d

    def _matrix(self, X: Array, Z: Array) -> Array:
        return X @ Z.T

    def _features(self, X: Array) -> Array:
        return X.copy()

    def _feature_names(self, names: list[str]) -> list[str]:
        return names


@dataclass(frozen=True)
class Polynomial(Kernel):
    """The polynomial kernel, κ(x, x′) = (c + x·x′)^degree.

    Its features are the monomials of x up to `degree`, or only those of that degree if c is 0.

    Parameters
    ----------
    degree : int, default 3
        The highest power, from 1 to 100.
    c : float, default 1
        The constant c ≥ 0. A larger one gives the lower powers more weight.

    Examples
    --------
    >>> from regwidgets.kernels import Polynomial
    >>> Polynomial(3)([1], [2])
    array([[27.]])
    >>> Polynomial(3).feature_names()
    ['1', '√3·x', '√3·x²', 'x³']
    """

    degree: int = 3
    c: float = 1.0

    def __post_init__(self) -> None:
        self._check(degree=partial(check_integer, low=1, high=MAX_DEGREE), c=check_nonnegative)

    @property
    def formula(self) -> str:
        return f"({number(self.c)} + x·x′){superscript(self.degree)}"

    def n_features(self, d: int) -> int:
        return math.comb(d + self.degree - (self.c == 0), self.degree)

    def _matrix(self, X: Array, Z: Array) -> Array:
        base = self.c + X @ Z.T
        power = base.copy()
        for _ in range(self.degree - 1):  # several times faster than **
            power *= base
        return power

    def _monomials(self, d: int) -> Iterator[tuple[float, tuple[int, ...]]]:
        """The multinomial expansion: each term's coefficient, and the columns multiplied in it."""
        for order in range(0 if self.c else self.degree, self.degree + 1):
            for columns in combinations_with_replacement(range(d), order):
                repeats = math.prod(map(math.factorial, Counter(columns).values()))
                ways = math.perm(self.degree, order) // repeats
                yield ways * self.c ** (self.degree - order), columns

    def _features(self, X: Array) -> Array:
        terms = self._monomials(X.shape[1])
        return np.column_stack([weight**0.5 * X[:, columns].prod(1) for weight, columns in terms])

    def _feature_names(self, names: list[str]) -> list[str]:
        def powers(columns: tuple[int, ...]) -> list[str]:
            return [names[j] + superscript(n) * (n > 1) for j, n in Counter(columns).items()]

        terms = self._monomials(len(names))
        return [product_text(root_text(weight), *powers(columns)) for weight, columns in terms]


class Stationary(Kernel):
    """A kernel that sees only x − x′, and is 1 where that is 0."""

    def diagonal(self, X: ArrayLike) -> Array:
        return np.ones(len(as_matrix(X, "X")))

    def _finite(self, values: Array) -> Array:
        return values  # they lie between 0 and 1


@dataclass(frozen=True)
class RBF(Stationary):
    """The radial basis function or Gaussian kernel, κ(x, x′) = exp(−‖x − x′‖² / 2l²).

    Its fits are smooth, and each bump reaches only its own neighbourhood.

    Parameters
    ----------
    length_scale : float, default 1
        The distance l > 0 over which similarity fades.

    Examples
    --------
    >>> from regwidgets.kernels import RBF
    >>> RBF(2.0)([0], [0, 2, 6]).round(3)
    array([[1.   , 0.607, 0.011]])
    """

    length_scale: float = 1.0

    def __post_init__(self) -> None:
        self._check(length_scale=check_positive)

    @property
    def formula(self) -> str:
        return f"exp(−‖x − x′‖² / (2·{number(self.length_scale)}²))"

    def _matrix(self, X: Array, Z: Array) -> Array:
        exponent = _distances(X, Z, "sqeuclidean")
        exponent *= -0.5 / max(self.length_scale * self.length_scale, 1e-300)  # never 0·∞
        return np.exp(exponent, out=exponent)


@dataclass(frozen=True)
class Laplacian(Stationary):
    """The Laplacian kernel, κ(x, x′) = exp(−‖x − x′‖₁ / l). Its fits have corners.

    Parameters
    ----------
    length_scale : float, default 1
        The distance l > 0 over which similarity fades.

    Examples
    --------
    >>> from regwidgets.kernels import Laplacian
    >>> Laplacian(2.0)([0], [0, 2, 6]).round(3)
    array([[1.   , 0.368, 0.05 ]])
    """

    length_scale: float = 1.0

    def __post_init__(self) -> None:
        self._check(length_scale=check_positive)

    @property
    def formula(self) -> str:
        return f"exp(−‖x − x′‖₁ / {number(self.length_scale)})"

    def _matrix(self, X: Array, Z: Array) -> Array:
        exponent = _distances(X, Z, "cityblock")
        exponent /= -self.length_scale
        return np.exp(exponent, out=exponent)


@dataclass(frozen=True)
class Periodic(Stationary):
    """The periodic kernel, κ(x, x′) = exp(−2 Σⱼ sin²(π(xⱼ − x′ⱼ)/period) / l²).

    It is the RBF kernel after each feature is wound round a unit circle, once in each period.

    Parameters
    ----------
    period : float, default 1
        The distance, above 0, after which a fit repeats.
    length_scale : float, default 1
        The length scale l > 0 on that circle. A smaller one allows more detail within a period.

    Examples
    --------
    >>> from regwidgets.kernels import Periodic
    >>> Periodic(period=12)([0], [6, 12, 24]).round(3)
    array([[0.135, 1.   , 1.   ]])
    """

    period: float = 1.0
    length_scale: float = 1.0

    def __post_init__(self) -> None:
        self._check(period=check_positive, length_scale=check_positive)

    @property
    def formula(self) -> str:
        return f"exp(−2 sin²(π(x − x′)/{number(self.period)}) / {number(self.length_scale)}²)"

    def _matrix(self, X: Array, Z: Array) -> Array:
        def wound(points: Array) -> Array:
            # Taking the remainder first keeps the phase of a large x.
            angle = 2 * np.pi * (points % self.period / self.period)
            return np.hstack([np.cos(angle), np.sin(angle)])

        return RBF(self.length_scale)._matrix(wound(X), wound(Z))


@dataclass(frozen=True)
class Sigmoid(Kernel):
    """The sigmoid function κ(x, x′) = tanh(scale·x·x′ + c), which in general is not a kernel.

    Its Gram matrix can have negative eigenvalues, and then no feature map gives it.

    Parameters
    ----------
    scale : float, default 1
        The factor of x·x′, above 0.
    c : float, default 0
        The constant, of either sign.

    Examples
    --------
    >>> from regwidgets.kernels import Sigmoid, check_semidefinite
    >>> bool(check_semidefinite(Sigmoid()([1, 2])))
    False
    """

    scale: float = 1.0
    c: float = 0.0

    def __post_init__(self) -> None:
        self._check(scale=check_positive, c=check_number)

    @property
    def formula(self) -> str:
        return f"tanh({number(self.scale)}·x·x′ {'−' if self.c < 0 else '+'} {number(abs(self.c))})"

    @property
    def always_semidefinite(self) -> bool:
        return False

    def _matrix(self, X: Array, Z: Array) -> Array:
        return np.tanh(self.scale * (X @ Z.T) + self.c)


NAMED: dict[str, Callable[[], Kernel]] = {
    "linear": Linear,
    "polynomial": Polynomial,
    "rbf": RBF,
    "laplacian": Laplacian,
    "periodic": Periodic,
    "sigmoid": Sigmoid,
}


def _distances(X: Array, Z: Array, metric: Literal["sqeuclidean", "cityblock"]) -> Array:
    """From the differences themselves: ‖x‖² − 2x·z + ‖z‖² loses every digit at a large offset."""
    if X.shape[1] > 2:
        from scipy.spatial.distance import cdist  # slow to import, and no quicker on few columns

        return np.asarray(cdist(X, Z, metric), dtype=float)
    size = np.square if metric == "sqeuclidean" else np.abs
    gaps = (x[:, None] - z for x, z in zip(X.T, Z.T, strict=True))
    total: Array = reduce(iadd, (size(gap, out=gap) for gap in gaps))
    return total
