"""Target leakage: finding the column of a table that a separately passed y was made from.

With y = log(df["price"]), price must not be a feature. With y = 3·df["a"] + noise, a must be one.
Both series carry the column's name, so the values decide: y was made from a column if it is a copy
or a usual transformation of it. Any other function with no noise may as well be a simulation, and
is an error.
"""

from collections.abc import Hashable, Mapping

import numpy as np
from numpy.typing import NDArray

from regwidgets.data.columns import Column, decimal_step

Array = NDArray[np.float64]

_FEWEST_VALUES = 5  # with no name to go by, fewer distinct values can agree by chance
_MOSTLY = 0.8  # the share of values that stay as they were when a few have been corrected
_VALUES_PER_RUN = 6  # noise changes sign at every second value, and a smooth curve hardly ever


def target_columns(columns: Mapping[int, Column], target: Column) -> list[int]:
    """The positions of the columns that `target` was made from. Its namesakes are tried first."""
    if target.kind == "other":
        return []
    y = _as_numbers(target)
    columns = {j: column for j, column in columns.items() if column.kind != "other"}
    namesakes = [j for j, c in columns.items() if target.key is not None and c.key == target.key]
    kinds = ("number", "boolean", target.kind)
    others = {j: c for j, c in columns.items() if c.kind in kinds and j not in namesakes}
    with np.errstate(all="ignore"):  # the logarithm of a negative number simply fails to match
        return (
            [j for j in namesakes if _is_source(columns[j], y, target.key)]
            or [j for j, c in others.items() if np.array_equal(_as_numbers(c), y, equal_nan=True)]
            or [j for j, c in others.items() if _is_source(c, y, target.key)]
        )


def _is_source(column: Column, target: Array, key: Hashable) -> bool:
    """Whether `target`, which came with the label `key` or with None, was made from `column`."""
    is_namesake = key is not None and key == column.key
    x, y = _pairs(_as_numbers(column), target)
    if column.kind in ("text", "category"):  # as after .map({"no": 0, "yes": 1})
        return not np.diff(y)[np.diff(x) == 0].any()
    if not is_namesake and (len(np.unique(y)) < _FEWEST_VALUES or _is_grid(x)):
        return False
    if key is not None and not is_namesake:  # a name of its own suggests a variable of its own
        if _is_transformed(x, y):
            raise _ambiguous(column)
        return False
    if _is_copy(x, y) or _is_transformed(x, y):
        return True
    if _is_monotone(x, y) and (_is_linear(x, y) or (is_namesake and _is_curve(x, y))):
        raise _ambiguous(column)
    if _is_transformed(x, np.sort(y)) if is_namesake else _is_sorted_copy(x, target):
        raise _reordered(column)
    return False


def _as_numbers(column: Column) -> Array:
    if column.kind in ("number", "boolean"):
        return column.values
    if column.kind in ("text", "category"):
        numbers = np.unique(column.values, return_inverse=True)[1].astype(float)
    else:
        unit = "datetime64[us]" if column.kind == "date" else "timedelta64[us]"
        numbers = column.values.astype(unit).astype(np.int64) / 1e6
    return np.where(column.missing, np.nan, numbers)


def _pairs(x: Array, y: Array) -> tuple[Array, Array]:
    """The rows in which both are known, in order of x. This passes over filled gaps."""
    known = np.flatnonzero(np.isfinite(x) & np.isfinite(y))
    order = known[np.argsort(x[known])]
    return x[order], y[order]


def _is_grid(x: Array) -> bool:
    """Whether sorted values are evenly spaced, as a design is and a measured response is not."""
    return np.allclose(np.diff(x), x[1] - x[0], atol=0)


def _is_copy(x: Array, y: Array) -> bool:
    """Whether y is x but for a few corrections. A value that is repeated counts once."""
    kept = len(np.unique(x[x == y]))
    return bool(kept >= _MOSTLY * (kept + np.count_nonzero(x != y)))


def _is_sorted_copy(x: Array, y: Array) -> bool:
    """Whether y holds the sorted values x, in an order that cannot be a variable's own.

    Two variables may well share ranks, or a few values, as the origin and the goal of a trip do.
    """
    y = y[np.isfinite(y)]
    if not np.array_equal(x, np.sort(y)) or _is_grid(distinct := np.unique(x)):
        return False
    return len(distinct) > len(x) / 2 or np.array_equal(x, y) or np.array_equal(x, y[::-1])


def _is_monotone(x: Array, y: Array) -> bool:
    """Whether y is a function of x that only rises or only falls."""
    steps = np.diff(y)
    return bool((steps >= 0).all() != (steps <= 0).all() and not steps[np.diff(x) == 0].any())


def _is_transformed(x: Array, y: Array) -> bool:
    """Whether y is a usual transformation of x, perhaps clipped or rounded."""
    if not _is_monotone(x, y):
        return False
    inside, tolerance = _unclipped(y), _rounding_error(x, y)
    tolerance = max(tolerance, decimal_step(y) - tolerance)
    low, high = (-np.inf, np.inf) if inside.all() else (y.min(), y.max())
    logs = (np.log(x), np.log10(x), np.log2(x), np.log1p(x), np.log(x / 1e3), np.log(x / 1e6))
    for curve in (x, np.sqrt(x), 1 / x, *logs):
        unit = 10 ** np.round(np.log10(np.abs(y[inside]).max() / np.abs(curve[inside]).max()))
        guesses = [curve, unit * curve, (curve - curve.min()) / np.ptp(curve)]
        guesses += [(curve - curve.mean()) / s for s in (1, curve.std(), curve.std(ddof=1))]
        if (np.abs(y - np.clip(guesses, low, high)).max(axis=1) <= tolerance).any():
            return True
    return False


def _is_linear(x: Array, y: Array) -> bool:
    """Whether y is exactly linear in x or in log x, where it is not clipped."""
    inside, tolerance = _unclipped(y), _rounding_error(x, y)
    return any(np.abs(_residuals(c[inside], y[inside])).max() <= tolerance for c in (x, np.log(x)))


def _is_curve(x: Array, y: Array) -> bool:
    """Whether y has steps, or leaves its best line as a curve does and noise does not."""
    sign_changes = np.count_nonzero(np.diff(_residuals(x, y) > 0))  # a runs test
    return bool(sign_changes * _VALUES_PER_RUN < len(y) or not np.diff(y).all())


def _residuals(x: Array, y: Array) -> Array:
    """The residuals of the least-squares line."""
    x, y = x - x.mean(), y - y.mean()
    return np.asarray(y - x * (x @ y) / (x @ x))


def _unclipped(y: Array) -> NDArray[np.bool_]:
    """The rows between the extremes, or all of them if that leaves too few to go by."""
    inside = (y > y.min()) & (y < y.max())
    return inside if len(np.unique(y[inside])) >= 3 else np.ones(len(y), bool)


def _rounding_error(x: Array, y: Array) -> float:
    """How far floating-point arithmetic can have moved y, if it was computed from x."""
    is_single = np.array_equal(y, y.astype(np.float32))
    size = np.abs(y).max() + np.ptp(y) / np.ptp(x) * np.abs(x).max()
    return float(8 * np.finfo(np.float32 if is_single else float).eps * size)


def _ambiguous(column: Column) -> ValueError:
    return ValueError(
        f"y follows column {column.name!r} with no noise, so that column may be the target itself "
        "or a feature of a simulation. If it is the target, drop it from the table. If it is a "
        "feature, name the features, as in X=[...] with data=df."
    )


def _reordered(column: Column) -> ValueError:
    return ValueError(
        f"y holds the values of column {column.name!r} in another order, so its rows do not match "
        "the table's. Sort the whole table and then take y from it. If the order is meant, name "
        "the features, as in X=[...] with data=df."
    )
