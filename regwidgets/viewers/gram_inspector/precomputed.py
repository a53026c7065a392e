"""A matrix that the user worked out, standing in for a kernel."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from regwidgets.arrays import Array, as_floats
from regwidgets.data import Limits
from regwidgets.engine import ParameterError
from regwidgets.kernels import Kernel


def is_matrix(kernel: object) -> bool:
    return hasattr(kernel, "shape") or isinstance(kernel, list | tuple)


@dataclass(frozen=True, eq=False, repr=False)
class Precomputed(Kernel):
    """`values` keeps single precision if it came so, since that sets what counts as rounding."""

    values: np.ndarray[Any, Any]

    @classmethod
    def of(cls, matrix: Any, limits: Limits) -> Self:
        size = matrix.shape[0] if getattr(matrix, "shape", ()) else np.size(matrix) ** 0.5
        if size > limits.max_rows:
            raise ParameterError(
                f"This viewer takes at most {limits.max_rows:,} rows, and the matrix has "
                f"{size:,.0f}. Pass a corner of it, such as K[:{limits.max_rows}, "
                f":{limits.max_rows}]."
            )
        values = as_floats(matrix, "K")
        if values.ndim != 2 or len(values) != values.shape[1]:
            raise ParameterError(
                f"A precomputed kernel is a square matrix, but its shape is {values.shape}."
            )
        copy = values.astype(np.float32 if np.asarray(matrix).dtype == np.float32 else float)
        copy.flags.writeable = False
        return cls(copy)

    @property
    def formula(self) -> str:
        return "K"

    @property
    def always_semidefinite(self) -> bool:
        return False

    def __eq__(self, other: object) -> bool:
        return self is other

    def __hash__(self) -> int:
        return id(self)

    def __repr__(self) -> str:
        return f"<{len(self.values)}×{len(self.values)} precomputed matrix>"

    def _matrix(self, X: Array, Z: Array) -> Array:
        raise ValueError("A precomputed matrix has no values for other points.")
