"""What solvers, kernels and losses ask of their input, and the limits of 64-bit floats."""

from __future__ import annotations

import math
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from regwidgets.text import count, number

Array: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
Labels: TypeAlias = tuple[object, ...]

EPS = float(np.finfo(np.float64).eps)
LARGEST = 1e100  # products of two such numbers, and sums of those, still fit in a float


def rank_threshold(largest: float, shape: tuple[int, ...]) -> float:
    """The one rule for rank: a singular value up to max(m, n)·eps·σ₁ is rounding error."""
    return max(shape) * EPS * float(largest)


def as_floats(values: ArrayLike, name: str) -> Array:
    """`values` as finite 64-bit floats of any shape. It may be the caller's own array."""
    if hasattr(values, "toarray"):
        raise TypeError(f"{name} is a sparse matrix. Pass {name}.toarray().")
    try:
        given = np.asarray(values)
    except ValueError:
        raise ValueError(f"The rows of {name} must all have the same length.") from None
    if given.dtype.kind in "mM":
        raise TypeError(f"{name} holds dates or durations. Convert them to numbers, such as days.")
    if np.ma.is_masked(values):
        cell = _first_cell(name, np.ma.getmaskarray(np.ma.asarray(values)))
        raise ValueError(f"{cell} is masked. Remove or fill in the missing values first.")
    if given.dtype.kind not in "biuf":
        for index, value in np.ndenumerate(given.astype(object)):
            if isinstance(value, str | bytes | complex) or not hasattr(value, "__float__"):
                raise ValueError(
                    f"{_cell(name, index)} is {value!r:.60}, not a real number. "
                    "Remove missing values and code text as numbers first."
                )
    array = given.astype(np.float64, copy=False)
    if array.size and not -LARGEST <= array.min() <= array.max() <= LARGEST:
        if (missing := np.isnan(array)).any():
            cell = _first_cell(name, missing)
            raise ValueError(f"{cell} is NaN. Remove or fill in the missing values first.")
        if (infinite := np.isinf(array)).any():
            raise ValueError(f"{_first_cell(name, infinite)} is infinite. Remove or replace it.")
        cell = _first_cell(name, np.abs(array) > LARGEST)
        raise ValueError(f"{cell} is beyond ±{number(LARGEST)}. Express {name} in larger units.")
    return array


def as_matrix(values: ArrayLike, name: str = "A") -> Array:
    """A matrix with at least one cell. A vector becomes one column."""
    array = as_floats(values, name)
    if array.ndim not in (1, 2):
        raise ValueError(f"{name} must be a vector or a matrix, but its shape is {array.shape}.")
    if not array.size:
        raise ValueError(f"{name} is empty: its shape is {array.shape}.")
    return array.reshape(len(array), -1)


def as_features(X: ArrayLike, n_features: int, name: str = "X", labels: Labels = ()) -> Array:
    """New rows for a fit on `n_features` columns. A vector is one feature, or else one row.

    `labels` are those of the training columns, if they had any. A data frame is matched to them.
    """
    array, given = as_floats(X, name), column_labels(X)
    if array.ndim < 2 and n_features in (1, array.size):
        array = array.reshape(-1, n_features)
        if n_features > 1 and hasattr(index := getattr(X, "index", None), "equals"):
            given = tuple(index)  # type: ignore[arg-type]  # one row of a pandas frame
    array = in_order(array, given, labels, name)
    if array.ndim != 2 or array.shape[1] != n_features:
        raise ValueError(
            f"{name} must have {count(n_features, 'column')}, as the training data had, "
            f"but its shape is {array.shape}."
        )
    return array


def column_labels(X: Any) -> Labels:
    """A data frame's column labels. Anything else has none."""
    return tuple(getattr(X, "column_names", getattr(X, "columns", ())))


def in_order(array: Array, given: Labels, wanted: Labels, name: str) -> Array:
    """Columns labelled `given`, in the order of `wanted`. Without labels they stay as they are."""
    if given == wanted or not (given and wanted):
        return array
    places = {label: j for j, label in enumerate(given)}
    if len(places) == len(given) == len(wanted) and places.keys() == set(wanted):
        return array[:, [places[label] for label in wanted]]
    if any(labels == tuple(range(len(labels))) for labels in (given, wanted)):
        return array  # pandas numbers the columns of a plain array
    raise ValueError(
        f"{name} must have the columns {list(wanted)!r:.200}, but has {list(given)!r:.200}. "
        f"Select or rename them, or pass {name}.to_numpy() to match them by position."
    )


def as_target(y: ArrayLike, n_rows: int) -> Array:
    """One number for each row, given as a vector or as a column."""
    array = as_floats(y, "y")
    if array.ndim > 1 and array.shape[1:] != (1,):
        raise ValueError(f"y must be one column, but its shape is {array.shape}.")
    if array.size != n_rows:
        raise ValueError(
            f"X has {count(n_rows, 'row')} but y has {count(array.size, 'value')}. "
            "Give one row of X for each value of y."
        )
    return array.reshape(-1)


def as_data(X: ArrayLike, y: ArrayLike) -> tuple[Array, Array]:
    """Training data: an N×d matrix and N targets. They may be the caller's own arrays."""
    features = as_matrix(X, "X")
    target = as_target(y, len(features))
    require_same_order(X, y)
    return features, target


def require_same_order(X: Any, y: Any) -> None:
    """Refuse to pair, by position, pandas rows whose labels say that they do not match."""
    labels = [getattr(values, "index", None) for values in (X, y)]
    if all(hasattr(index, "equals") for index in labels) and not X.index.equals(y.index):
        raise ValueError(
            "X and y have different row labels. Pass y.loc[X.index] to match rows by label, "
            "or y.to_numpy() to match them by position."
        )


def as_penalties(lams: ArrayLike) -> Array:
    """One λ or several, as a vector."""
    array = np.atleast_1d(as_floats(lams, "lams"))
    if array.ndim > 1 or not array.size:
        raise ValueError(f"lams must be a list of numbers, but its shape is {array.shape}.")
    check_nonnegative(array.min(), "lam")
    return array


def check_number(value: object, name: str) -> float:
    """One finite number."""
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError(f"{name} must be a number, not {value!r:.60}.")
    if not math.isfinite(value):
        raise ValueError(f"{name} must be finite, not {value}.")
    return float(value)


def check_nonnegative(value: object, name: str) -> float:
    """A finite number that is 0 or more."""
    if (checked := check_number(value, name)) < 0:
        raise ValueError(f"{name} must be 0 or more, not {value}.")
    return checked


def check_positive(value: object, name: str) -> float:
    """A finite number that is more than 0."""
    if (checked := check_number(value, name)) <= 0:
        raise ValueError(f"{name} must be more than 0, not {value}.")
    return checked


def check_fraction(value: object, name: str) -> float:
    """A number from 0 to 1."""
    if not 0 <= (checked := check_number(value, name)) <= 1:
        raise ValueError(f"{name} must be between 0 and 1, not {value}.")
    return checked


def check_integer(value: object, name: str, low: int = 0, high: int | None = None) -> int:
    """A whole number from `low` to `high`, both included."""
    checked = check_number(value, name)
    if not checked.is_integer() or checked < low or (high is not None and checked > high):
        limits = f"of {low:,} or more" if high is None else f"from {low:,} to {high:,}"
        raise ValueError(f"{name} must be a whole number {limits}, not {value}.")
    return int(checked)


def check_flag(value: object, name: str) -> bool:
    """True or False, and nothing that merely converts to one."""
    if not isinstance(value, bool | np.bool_):
        raise TypeError(f"{name} must be True or False, not {value!r:.60}.")
    return bool(value)


def _cell(name: str, index: tuple[int, ...]) -> str:
    return f"{name}[{', '.join(map(str, index))}]" if index else name


def _first_cell(name: str, flagged: Mask) -> str:
    return _cell(name, tuple(np.argwhere(flagged)[0]))
