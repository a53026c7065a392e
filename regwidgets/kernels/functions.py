"""Names and plain Python functions as kernels."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from regwidgets.arrays import Array
from regwidgets.kernels.base import Kernel
from regwidgets.kernels.standard import NAMED
from regwidgets.text import suggestion

KernelLike = Kernel | str | Callable[..., Any]
# What NumPy and Python raise when an argument has the wrong shape.
_WRONG_SHAPE = (AssertionError, AttributeError, IndexError, TypeError, ValueError)


def as_kernel(kernel: KernelLike) -> Kernel:
    """Turn a name or a function into a kernel, which adds and multiplies like any other.

    Parameters
    ----------
    kernel : Kernel, str or function
        A kernel is returned as it is. A name such as "rbf" gives that kernel with its defaults.
        A function is wrapped in `Function`.

    Returns
    -------
    Kernel
        The kernel that the argument stands for.

    Examples
    --------
    >>> from regwidgets.kernels import as_kernel
    >>> as_kernel("rbf")
    RBF(length_scale=1.0)
    >>> as_kernel(lambda x, z: (x @ z) ** 2)([1, 2])
    array([[ 1.,  4.],
           [ 4., 16.]])
    """
    if isinstance(kernel, Kernel):
        return kernel
    if isinstance(kernel, str):
        if kernel.casefold() not in NAMED:
            raise ValueError(f"There is no kernel named {kernel!r}.{suggestion(kernel, NAMED)}")
        return NAMED[kernel.casefold()]()
    if isinstance(kernel, type):
        raise TypeError(f"kernel is the class {kernel.__name__}. Call it: {kernel.__name__}(...).")
    return Function(kernel)


@dataclass(frozen=True, eq=False, repr=False)
class Function(Kernel):
    """Any Python function as a kernel.

    Its value on a single pair of points is what defines the kernel. The much faster call on whole
    matrices is used when its answer has the right shape and agrees with a sample of single pairs.

    Parameters
    ----------
    function : function
        Either `f(x, z)` of two points, which returns a number, or `f(X, Z)` of two matrices, which
        returns a number for each pair of rows.

    Examples
    --------
    >>> from regwidgets.kernels import Function
    >>> Function(lambda x, z: min(x[0], z[0]))([1, 2])
    array([[1., 1.],
           [1., 2.]])
    """

    function: Callable[..., Any]

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise TypeError(
                "kernel must be a kernel such as RBF(1.0), a name such as 'rbf', or a function "
                f"of two points, not a {type(self.function).__name__}."
            )

    @property
    def formula(self) -> str:
        return f"{self._name}(x, x′)"

    @property
    def always_semidefinite(self) -> bool:
        return False

    @property
    def _name(self) -> str:
        name = getattr(self.function, "__name__", "")
        return name if name.isidentifier() else "my_kernel"

    def __repr__(self) -> str:
        return f"Function({self._name})"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Function) and other.function is self.function

    def __hash__(self) -> int:
        return id(self.function)

    def _matrix(self, X: Array, Z: Array) -> Array:
        pair, takes_points = self._on_one_pair(X[0], Z[0])
        for on_matrices in self._vectorized_calls(X, Z):
            K = on_matrices(X, Z)
            if _agrees(K, pair, X, Z):
                return K
            if not takes_points:
                raise ValueError(
                    f"The kernel function {self._name} gives a pair of points different values, "
                    "depending on the other rows. Fix its scale, or whatever else it computes "
                    "from all the rows, outside the function."
                )
        return np.array([[pair(x, z) for z in Z] for x in X])

    def _call(self, first: Any, second: Any) -> Array:
        # Copies, since a function may work in place or return an array that it keeps.
        value = np.asarray(self.function(first.copy(), second.copy()))
        if value.dtype.kind not in "biuf":
            raise TypeError(f"it returned {value.dtype} values")
        return value.astype(float)

    def _on_one_pair(self, x: Array, z: Array) -> tuple[Callable[[Array, Array], float], bool]:
        """κ for one pair in the first form that works, and whether that form is two points."""
        # As vectors, as matrices of one row and, for one feature, as plain numbers.
        forms: list[Any] = [np.s_[:], np.newaxis]
        if len(x) == 1:
            forms.append(0)
        errors = []
        for form in forms:

            def pair(x: Array, z: Array, form: Any = form) -> float:
                value = self._call(x[form], z[form])
                if value.size != 1:
                    raise ValueError(f"it returned {value.size} numbers for one pair")
                return float(value.item())

            try:
                pair(x, z)
            except _WRONG_SHAPE as error:
                errors.append(error)
            else:
                return pair, form is not np.newaxis
        raise ValueError(
            f"The kernel function {self._name} failed: {errors[0]}. It must take two points and "
            "return one number, or take two matrices and return one number for each pair of rows."
        ) from errors[0]

    def _vectorized_calls(self, X: Array, Z: Array) -> Iterator[Callable[[Array, Array], Array]]:
        """The calls on whole matrices that give an answer of the right shape."""
        calls: list[Callable[[Array, Array], Array]] = [self._call]
        if X.shape[1] == 1:  # a formula for two numbers broadcasts over a column and a row
            calls.append(lambda X, Z: self._call(X, Z.T))
        # Three different sizes, so that no product along the wrong axis fits by chance.
        n, m = [size for size in (2, 3, 5) if size != X.shape[1]][:2]
        for call in calls:
            try:
                shape = call(X[np.arange(n) % len(X)], Z[np.arange(m) % len(Z)]).shape
            except _WRONG_SHAPE:
                continue
            if shape == (n, m):
                yield call


def _agrees(K: Array, pair: Callable[[Array, Array], float], X: Array, Z: Array) -> bool:
    """Whether a sample of K's entries, with its extremes, equals the values for single pairs."""
    if K.shape != (len(X), len(Z)):
        return False
    sample = np.random.default_rng(0).choice(K.size, min(K.size, 24), replace=False)
    rows, columns = np.unravel_index([*sample, K.argmax(), K.argmin()], K.shape)
    singly = np.array([pair(X[i], Z[j]) for i, j in zip(rows, columns, strict=True)])
    return np.allclose(K[rows, columns], singly, rtol=0, atol=1e-6 * np.abs(singly).max())
