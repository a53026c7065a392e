"""What every kernel can do, and the three ways to make a kernel from others."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import Array, as_matrix, check_positive, column_labels, in_order
from regwidgets.kernels.fields import Fields
from regwidgets.text import count, number

MAX_FEATURE_CELLS = 50_000_000
_STRIP_ROWS = 64  # a strip of the Gram matrix this high fits the processor's cache


@dataclass(frozen=True)
class Kernel(Fields, ABC):
    """A similarity κ(x, x′) of two points, and the base class of all kernels.

    A kernel is a frozen value. Calling it on points gives their Gram matrix. For kernels `a` and
    `b`, `a + b`, `a * b` and `2 * a` are kernels too.

    Examples
    --------
    >>> from regwidgets.kernels import RBF, Linear
    >>> kernel = 2 * RBF(1.0) + Linear()
    >>> kernel([0, 1]).round(3)
    array([[2.   , 1.213],
           [1.213, 3.   ]])
    """

    # Makes NumPy hand `np.float64(2) * kernel` to __rmul__.
    __array_ufunc__ = None

    def __call__(self, X: ArrayLike, Z: ArrayLike | None = None) -> Array:
        """The matrix of κ(xᵢ, zⱼ). Without Z it is the Gram matrix of X.

        Parameters
        ----------
        X : array of shape (N, d) or (N,)
            The points, one in each row. A 1-D array is one feature.
        Z : array of shape (M, d) or (M,), optional
            Other points. A data frame's columns are matched to those of X by label.

        Returns
        -------
        array of shape (N, M)
            A row for each point of X, and a column for each point of Z.

        Examples
        --------
        >>> from regwidgets.kernels import Linear
        >>> Linear()([1, 2], [1, 10, 100])
        array([[  1.,  10., 100.],
               [  2.,  20., 200.]])
        """
        rows = as_matrix(X, "X")
        columns = rows if Z is None else as_matrix(Z, "Z")
        columns = in_order(columns, column_labels(Z), column_labels(X), "Z")
        if rows.shape[1] != columns.shape[1]:
            raise ValueError(
                f"X has {count(rows.shape[1], 'feature')} but Z has {columns.shape[1]}. "
                "Pass one row for each point, with the same columns in both."
            )
        with np.errstate(all="ignore"):
            if Z is not None or len(rows) <= 4 * _STRIP_ROWS or not self.always_semidefinite:
                return self._finite(self._matrix(rows, columns))
            # By symmetry, only the lower triangle needs computing.
            K = np.empty((len(rows), len(rows)))
            for start in range(0, len(rows), _STRIP_ROWS):
                end = start + _STRIP_ROWS
                strip = self._finite(self._matrix(rows[start:end], rows[:end]))
                K[start:end, :end], K[:end, start:end] = strip, strip.T
            return K

    def diagonal(self, X: ArrayLike) -> Array:
        """The diagonal of the Gram matrix, without computing the rest.

        Parameters
        ----------
        X : array of shape (N, d) or (N,)
            The points, one in each row.

        Returns
        -------
        array of shape (N,)
            κ(xᵢ, xᵢ) for each row.

        Examples
        --------
        >>> from regwidgets.kernels import Linear
        >>> Linear().diagonal([1, 2, 3])
        array([1., 4., 9.])
        """
        points = as_matrix(X, "X")
        blocks = (
            points[start : start + _STRIP_ROWS] for start in range(0, len(points), _STRIP_ROWS)
        )
        return np.concatenate([self(block).diagonal() for block in blocks])

    @property
    @abstractmethod
    def formula(self) -> str:
        """κ(x, x′) in plain text, with this kernel's numbers."""

    @property
    def always_semidefinite(self) -> bool:
        """Whether theory promises a positive semidefinite Gram matrix on any data."""
        return True

    @property
    def parts(self) -> tuple[Kernel, ...]:
        """The terms of a sum or the factors of a product; empty for any other kernel."""
        return ()

    def leaves(self) -> tuple[Kernel, ...]:
        """The plain kernels from which this one is built.

        Returns
        -------
        tuple of Kernel
            From left to right, without their weights.

        Examples
        --------
        >>> from regwidgets.kernels import RBF, Linear
        >>> (2 * RBF(3.0) + Linear()).leaves()
        (RBF(length_scale=3.0), Linear())
        """
        return tuple(kernel for kernel in self._walk() if not kernel._operands())

    def n_features(self, d: int) -> int | None:
        """The length of the feature vector φ(x).

        Parameters
        ----------
        d : int
            The length of x.

        Returns
        -------
        int or None
            None if the kernel has no finite feature map.

        Examples
        --------
        >>> from regwidgets.kernels import RBF, Polynomial
        >>> Polynomial(2).n_features(3), RBF().n_features(3)
        (10, None)
        """
        return None

    def features(self, X: ArrayLike) -> Array:
        """The feature matrix Φ, for a kernel with a finite feature map. ΦΦᵀ is the Gram matrix.

        Parameters
        ----------
        X : array of shape (N, d) or (N,)
            The points, one in each row.

        Returns
        -------
        array of shape (N, n_features(d))
            A row φ(x) for each point.

        Examples
        --------
        >>> from regwidgets.kernels import Polynomial
        >>> Polynomial(2).features([3]).round(3)
        array([[1.   , 4.243, 9.   ]])
        """
        points = as_matrix(X, "X")
        self._require_feature_map(*points.shape)
        with np.errstate(all="ignore"):
            return self._finite(self._features(points))

    def feature_names(self, names: Sequence[str] = ("x",)) -> list[str]:
        """A label for each column of `features(X)`.

        Parameters
        ----------
        names : sequence of str, default ("x",)
            The names of the columns of X.

        Returns
        -------
        list of str
            Each feature as a formula.

        Examples
        --------
        >>> from regwidgets.kernels import Polynomial
        >>> Polynomial(2, c=0).feature_names(["a", "b"])
        ['a²', '√2·a·b', 'b²']
        """
        self._require_feature_map(1, len(names))
        return self._feature_names([str(name) for name in names])

    def __add__(self, other: object) -> Kernel:
        if not isinstance(other, Kernel):
            return NotImplemented
        return Sum(self, other)

    def __mul__(self, other: Kernel | float) -> Kernel:
        if isinstance(other, Kernel):
            return Product(self, other)
        if not isinstance(other, Real):
            return NotImplemented
        return Scaled(self, other)

    __rmul__ = __mul__

    def __sub__(self, other: object) -> Kernel:
        raise TypeError(
            "A difference of kernels need not be a kernel. To try one anyway, "
            "write it as a function: lambda X, Z: first(X, Z) - second(X, Z)."
        )

    @abstractmethod
    def _matrix(self, X: Array, Z: Array) -> Array:
        """A new array of κ(xᵢ, zⱼ), for points that have been checked."""

    def _features(self, X: Array) -> Array:
        raise NotImplementedError

    def _feature_names(self, names: list[str]) -> list[str]:
        raise NotImplementedError

    def _check(self, **checks: Callable[[object, str], float]) -> None:
        """Check fields, and store them as plain numbers so that the repr is plain Python."""
        for name, check in checks.items():
            object.__setattr__(self, name, check(getattr(self, name), name))

    def _require_feature_map(self, n: int, d: int) -> None:
        width = self.n_features(d)
        if width is None:
            raise ValueError(
                f"{self!r} has no finite feature map. Linear and Polynomial have one, "
                "and so have their sums and products."
            )
        if max(n, 100) * width > MAX_FEATURE_CELLS:
            raise ValueError(
                f"{self!r} maps {count(d, 'column')} to {count(width, 'feature')}, too many to "
                "write out. Use the Gram matrix, a lower degree or fewer columns."
            )

    def _finite(self, values: Array) -> Array:
        if not np.isfinite(values).all():
            raise ValueError(
                f"{self!r} gives a value that is not finite on these points. "
                "If x is large, rescale it or pass standardize=True."
            )
        return values


@dataclass(frozen=True, repr=False)
class _Pair(Kernel):
    left: Kernel
    right: Kernel

    @property
    def always_semidefinite(self) -> bool:
        return self.left.always_semidefinite and self.right.always_semidefinite

    @property
    def parts(self) -> tuple[Kernel, ...]:
        parts: list[Kernel] = []
        for side in (self.left, self.right):
            parts += side.parts if type(side) is type(self) else [side]
        return tuple(parts)


@dataclass(frozen=True, repr=False)
class Sum(_Pair):
    """κ₁(x, x′) + κ₂(x, x′), which `left + right` makes. It has the features of both.

    Parameters
    ----------
    left, right : Kernel
        The two kernels.

    Examples
    --------
    >>> from regwidgets.kernels import Linear, Polynomial
    >>> (Linear() + Polynomial(2)).feature_names()
    ['x', '1', '√2·x', 'x²']
    """

    @property
    def formula(self) -> str:
        return f"{self.left.formula} + {self.right.formula}"

    def n_features(self, d: int) -> int | None:
        left, right = self.left.n_features(d), self.right.n_features(d)
        return left + right if left and right else None

    def __repr__(self) -> str:
        return f"{self.left!r} + {_bracket(repr(self.right), self.right, Sum)}"

    def _matrix(self, X: Array, Z: Array) -> Array:
        return self.left._matrix(X, Z) + self.right._matrix(X, Z)

    def _features(self, X: Array) -> Array:
        return np.hstack([self.left._features(X), self.right._features(X)])

    def _feature_names(self, names: list[str]) -> list[str]:
        return self.left._feature_names(names) + self.right._feature_names(names)


@dataclass(frozen=True, repr=False)
class Product(_Pair):
    """κ₁(x, x′)·κ₂(x, x′), which `left * right` makes. Its features are products of theirs.

    Parameters
    ----------
    left, right : Kernel
        The two kernels.

    Examples
    --------
    >>> from regwidgets.kernels import Linear, Polynomial
    >>> (Linear() * Polynomial(1)).feature_names()
    ['x', 'x·x']
    """

    @property
    def formula(self) -> str:
        return " · ".join(_bracket(part.formula, part, Sum) for part in self.parts)

    def n_features(self, d: int) -> int | None:
        left, right = self.left.n_features(d), self.right.n_features(d)
        return left * right if left and right else None

    def __repr__(self) -> str:
        left = _bracket(repr(self.left), self.left, Sum)
        return f"{left} * {_bracket(repr(self.right), self.right, Sum, Product, Scaled)}"

    def _matrix(self, X: Array, Z: Array) -> Array:
        return self.left._matrix(X, Z) * self.right._matrix(X, Z)

    def _features(self, X: Array) -> Array:
        left, right = self.left._features(X), self.right._features(X)
        return (left[:, :, None] * right[:, None, :]).reshape(len(X), -1)

    def _feature_names(self, names: list[str]) -> list[str]:
        left, right = self.left._feature_names(names), self.right._feature_names(names)
        return [product_text(a, b) for a in left for b in right]


@dataclass(frozen=True, repr=False)
class Scaled(Kernel):
    """weight·κ(x, x′), which `weight * kernel` makes. Its feature map is √weight·φ.

    Parameters
    ----------
    kernel : Kernel
        The kernel κ.
    weight : float
        A number above 0.

    Examples
    --------
    >>> from regwidgets.kernels import Linear
    >>> (4 * Linear()).features([3])
    array([[6.]])
    """

    kernel: Kernel
    weight: float

    def __post_init__(self) -> None:
        self._check(weight=check_positive)

    @property
    def formula(self) -> str:
        return f"{number(self.weight)} · {_bracket(self.kernel.formula, self.kernel, Sum)}"

    @property
    def always_semidefinite(self) -> bool:
        return self.kernel.always_semidefinite

    def n_features(self, d: int) -> int | None:
        return self.kernel.n_features(d)

    def __repr__(self) -> str:
        return f"{self.weight!r} * {_bracket(repr(self.kernel), self.kernel, Sum, Product, Scaled)}"

    def _matrix(self, X: Array, Z: Array) -> Array:
        return self.weight * self.kernel._matrix(X, Z)

    def _features(self, X: Array) -> Array:
        return math.sqrt(self.weight) * self.kernel._features(X)

    def _feature_names(self, names: list[str]) -> list[str]:
        return [
            product_text(root_text(self.weight), name) for name in self.kernel._feature_names(names)
        ]


def product_text(*factors: str) -> str:
    """A product as text, without its factors of 1."""
    return "·".join(factor for factor in factors if factor != "1") or "1"


def root_text(value: float) -> str:
    """A square root as text: '2' for 4, '√3' for 3."""
    return number(value**0.5) if (value**0.5).is_integer() else f"√{number(value)}"


def _bracket(text: str, kernel: Kernel, *kinds: type) -> str:
    return f"({text})" if isinstance(kernel, kinds) else text
