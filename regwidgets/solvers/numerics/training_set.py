"""The data as a kernel solver sees it: checked, scaled, and with large offsets taken out."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import (
    LARGEST,
    Array,
    Indices,
    Labels,
    as_data,
    as_features,
    check_flag,
    column_labels,
)
from regwidgets.kernels import Kernel, Linear, Polynomial, Scaled, Sum, as_kernel
from regwidgets.kernels.functions import KernelLike
from regwidgets.kernels.standard import Stationary
from regwidgets.solvers.numerics.scaling import Scaling, scale_columns
from regwidgets.solvers.results import Frozen

MAX_ROWS = 10_000
SAFE_ROUNDING_ERROR = 1e-6  # as a share of y's spread; far below that at which a fit is refused


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class TrainingSet(Frozen):
    """`points` is scaling(X) − origin, and `y` is the user's y less `y_offset`.

    Standardising sets `scaling`, and changes the fit. `origin` and `y_offset` only keep
    large offsets from costing digits, and the intercept makes up for them. Errors are judged
    against `spread`, the range of y.
    """

    kernel: Kernel
    has_intercept: bool
    points: Array
    y: Array
    scaling: Scaling
    origin: Array
    y_offset: float
    spread: float
    labels: Labels

    def transform(self, X: ArrayLike) -> Array:
        """New rows, treated as the training rows were."""
        new = as_features(X, len(self.origin), labels=self.labels)
        return self.scaling(new) - self.origin

    def take(self, rows: Indices) -> "TrainingSet":
        """Some of the rows, with the same scaling."""
        return replace(self, points=self.points[rows], y=self.y[rows])

    def original_intercept(self, dual_coef: Array, b: float) -> float:
        """The intercept for the user's data, from the b that goes with `points` and `y`."""
        if self.origin.any() and len(dual_coef):
            moved = self.kernel(self.points, -self.origin[None])
            unmoved = self.kernel(self.points + self.origin, 0 * self.origin[None])
            b += float(dual_coef @ (moved - unmoved)[:, 0])
        return self.y_offset + b


def training_set(
    X: ArrayLike, y: ArrayLike, kernel: KernelLike, intercept: bool, standardize: bool
) -> TrainingSet:
    """Check the arguments of a kernel solver, and scale and shift the data."""
    kernel = as_kernel(kernel)
    features, target = as_kernel_data(X, y)
    intercept = check_flag(intercept, "intercept")
    standardize = check_flag(standardize, "standardize")
    points, scaling = scale_columns(features, intercept and standardize, standardize)
    origin = np.zeros(points.shape[1])
    if intercept and not standardize and _gains_from_centring(kernel):
        points, centring = scale_columns(points, center=True, standardize=False)
        origin = centring.center
    low, high = float(target.min()), float(target.max())
    offset = low + float((target - low).sum()) / len(target) if intercept else 0.0
    # Without an intercept an offset has to be fitted too, so it is part of the size of y.
    spread = max(high - low, 1e-6 * (high - offset), 1e-6 * (offset - low)) or 1.0
    return TrainingSet(
        kernel=kernel,
        has_intercept=intercept,
        points=points,
        y=target - offset,
        scaling=scaling,
        origin=origin,
        y_offset=offset,
        spread=spread,
        labels=column_labels(X),
    )


def as_kernel_data(X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    """X and y as checked arrays, with few enough rows for a Gram matrix."""
    features, target = as_data(X, y)
    if len(target) > MAX_ROWS:
        raise ValueError(
            f"A kernel fit holds an N×N matrix, so it takes at most {MAX_ROWS:,} rows, not "
            f"{len(target):,}. Fit a random sample of the rows."
        )
    return features, target


def check_magnitude(value: float, name: str) -> float:
    """Refuse a parameter so large, or so small but for 0, that products of it would overflow."""
    if value and not 1 / LARGEST <= value <= LARGEST:
        raise ValueError(f"{name} must lie between 1e-100 and 1e100, not {value}.")
    return value


def distinct_rows(table: Array) -> tuple[Indices, Indices]:
    """The index of one row of each kind, and each row's kind. Only values decide the order."""
    # As strings of bytes, rows sort much faster than with axis=0. Adding 0 turns −0 into 0.
    keys = np.add(table, 0.0, order="C").view(f"S{8 * table.shape[1]}").ravel()
    _, first, kind = np.unique(keys, return_index=True, return_inverse=True)
    return first, kind


def _gains_from_centring(kernel: Kernel) -> bool:
    """Whether moving the origin of x shrinks K while it changes nothing but the intercept."""

    def is_affine(k: Kernel) -> bool:
        return isinstance(k, Linear) or (isinstance(k, Polynomial) and k.degree == 1)

    def can_move(k: Kernel) -> bool:
        if isinstance(k, Sum):
            return all(map(can_move, k.parts))
        if isinstance(k, Scaled):
            return can_move(k.kernel)
        return is_affine(k) or all(isinstance(leaf, Stationary) for leaf in k.leaves())

    if isinstance(kernel, Stationary):
        return False
    return can_move(kernel) and any(map(is_affine, kernel.leaves()))
