"""The six standard kernels."""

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
from regwidgets.kernels.base import Kernel, root, times
from regwidgets.text import number, superscript

MAX_DEGREE = 100


@dataclass(frozen=True)
class Linear(Kernel):
    """κ(x, x′) = x·x′. The feature map is x itself."""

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
    """κ(x, x′) = (c + x·x′)^degree, with c ≥ 0. The features are the monomials up to `degree`."""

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
        return [times(root(weight), *powers(columns)) for weight, columns in terms]


class Stationary(Kernel):
    """A kernel that sees only x − x′, and is 1 where that is 0."""

    def diagonal(self, X: ArrayLike) -> Array:
        return np.ones(len(as_matrix(X, "X")))

    def _finite(self, values: Array) -> Array:
        return values  # they lie between 0 and 1


@dataclass(frozen=True)
class RBF(Stationary):
    """κ(x, x′) = exp(−‖x − x′‖² / 2l²), with l = `length_scale`. Smooth and local."""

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
    """κ(x, x′) = exp(−‖x − x′‖₁ / l), with l = `length_scale`. Its fits have corners."""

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
    """κ(x, x′) = exp(−2 Σⱼ sin²(π(xⱼ − x′ⱼ)/period) / l²), with l = `length_scale`.

    It is the RBF kernel after each feature is wound round a circle, once in each period.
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
    """κ(x, x′) = tanh(scale·x·x′ + c). The counter-example: in general it has no feature map."""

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
