"""What every kernel can do, and the three ways to make a kernel from others."""

import dataclasses
import math
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import Array, as_matrix, check_positive, column_labels, in_order
from regwidgets.text import count, number, suggestion

MAX_FEATURE_CELLS = 50_000_000
_STRIP = 64  # rows


@dataclass(frozen=True)
class Kernel(ABC):
    """A similarity κ(x, x′). `kernel(X)` is the Gram matrix and `kernel(X, Z)` the cross matrix.

    Rows are points, and a 1-D array is one feature. `a + b`, `a * b` and `2 * a` are kernels too.
    """

    # Makes NumPy hand `np.float64(2) * kernel` to __rmul__.
    __array_ufunc__ = None

    def __call__(self, X: ArrayLike, Z: ArrayLike | None = None) -> Array:
        rows = as_matrix(X, "X")
        columns = rows if Z is None else as_matrix(Z, "Z")
        columns = in_order(columns, column_labels(Z), column_labels(X), "Z")
        if rows.shape[1] != columns.shape[1]:
            raise ValueError(
                f"X has {count(rows.shape[1], 'feature')} but Z has {columns.shape[1]}. "
                "Pass one row for each point, with the same columns in both."
            )
        with np.errstate(all="ignore"):
            if Z is not None or len(rows) <= 4 * _STRIP or not self.always_semidefinite:
                return self._finite(self._matrix(rows, columns))
            # Half the work, by symmetry, and in strips that fit the processor's cache.
            K = np.empty((len(rows), len(rows)))
            for start in range(0, len(rows), _STRIP):
                end = start + _STRIP
                strip = self._finite(self._matrix(rows[start:end], rows[:end]))
                K[start:end, :end], K[:end, start:end] = strip, strip.T
            return K

    def diagonal(self, X: ArrayLike) -> Array:
        """κ(xᵢ, xᵢ) for each row, without the rest of the Gram matrix."""
        points = as_matrix(X, "X")
        blocks = (points[start : start + _STRIP] for start in range(0, len(points), _STRIP))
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
    def parts(self) -> tuple["Kernel", ...]:
        """The terms of a sum or the factors of a product; empty for any other kernel."""
        return ()

    def leaves(self) -> tuple["Kernel", ...]:
        """The plain kernels from which this one is built, from left to right."""
        return tuple(kernel for kernel in self._walk() if not kernel._operands())

    def n_features(self, d: int) -> int | None:
        """The length of φ(x) for x of d features, or None without a finite feature map."""
        return None

    def features(self, X: ArrayLike) -> Array:
        """The matrix Φ, with a row φ(x) for each point, such that ΦΦᵀ is the Gram matrix."""
        points = as_matrix(X, "X")
        self._require_feature_map(*points.shape)
        with np.errstate(all="ignore"):
            return self._finite(self._features(points))

    def feature_names(self, names: Sequence[str] = ("x",)) -> list[str]:
        """A label for each column of Φ, such as '√3·x²', given the names of the columns of X."""
        self._require_feature_map(1, len(names))
        return self._feature_names([str(name) for name in names])

    def fields(self) -> dict[str, float]:
        """Each number in the kernel by name; a repeated name counts up, as in `length_scale_2`."""
        return {name: getattr(*owner) for name, owner in self.field_owners().items()}

    def field_owners(self) -> dict[str, tuple["Kernel", str]]:
        """For each name in `fields()`, the kernel that holds the number, and its name there."""
        seen: Counter[str] = Counter()
        owners = {}
        for kernel in self._walk():
            for name in kernel._own(Real):
                seen[name] += 1
                owners[name if seen[name] == 1 else f"{name}_{seen[name]}"] = (kernel, name)
        return owners

    def replace(self, **changes: float) -> "Kernel":
        """A copy with some of `fields()` changed."""
        values = self.fields()
        for name in changes.keys() - values.keys():
            raise ValueError(f"{self!r} has no field {name!r}.{suggestion(name, values)}")
        return self._rebuilt(iter((values | changes).values()))

    def __add__(self, other: object) -> "Kernel":
        if not isinstance(other, Kernel):
            return NotImplemented
        return Sum(self, other)

    def __mul__(self, other: "Kernel | float") -> "Kernel":
        if isinstance(other, Kernel):
            return Product(self, other)
        if not isinstance(other, Real):
            return NotImplemented
        return Scaled(self, other)

    __rmul__ = __mul__

    def __sub__(self, other: object) -> "Kernel":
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

    def _own(self, kind: type) -> dict[str, Any]:
        values = {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}
        return {name: value for name, value in values.items() if isinstance(value, kind)}

    def _operands(self) -> dict[str, "Kernel"]:
        return self._own(Kernel)

    def _walk(self) -> Iterator["Kernel"]:
        for operand in self._operands().values():
            yield from operand._walk()
        yield self

    def _rebuilt(self, values: Iterator[float]) -> "Kernel":
        # Takes the values in the order of _walk: the operands' first.
        changes: dict[str, Any] = {
            name: operand._rebuilt(values) for name, operand in self._operands().items()
        }
        changes |= {name: next(values) for name in self._own(Real)}
        return dataclasses.replace(self, **changes) if changes else self


@dataclass(frozen=True, repr=False)
class _Pair(Kernel):
    left: Kernel
    right: Kernel

    @property
    def always_semidefinite(self) -> bool:
        return self.left.always_semidefinite and self.right.always_semidefinite

    @property
    def parts(self) -> tuple[Kernel, ...]:
        sides = (self.left, self.right)
        return tuple(p for s in sides for p in (s.parts if type(s) is type(self) else (s,)))


@dataclass(frozen=True, repr=False)
class Sum(_Pair):
    """κ₁(x, x′) + κ₂(x, x′). Its feature map lists the features of both."""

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
    """κ₁(x, x′)·κ₂(x, x′). Its features are all products of one feature from each."""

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
        return [times(a, b) for a in left for b in right]


@dataclass(frozen=True, repr=False)
class Scaled(Kernel):
    """weight·κ(x, x′), for a weight above 0. Its feature map is √weight·φ."""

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
        return [times(root(self.weight), name) for name in self.kernel._feature_names(names)]


def times(*factors: str) -> str:
    """A product as text, without its factors of 1."""
    return "·".join(factor for factor in factors if factor != "1") or "1"


def root(value: float) -> str:
    """A square root as text: '2' for 4, '√3' for 3."""
    return number(value**0.5) if (value**0.5).is_integer() else f"√{number(value)}"


def _bracket(text: str, kernel: Kernel, *kinds: type) -> str:
    return f"({text})" if isinstance(kernel, kinds) else text
