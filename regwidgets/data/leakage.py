"""Target leakage: finding the column of a table that a separately passed y was made from.

With y = log(df["price"]), price must not be a feature. With y = 3·df["a"] + noise, a must be one.
Both series carry the column's name, so the values decide: y was made from a column if it is a
function of that column with no noise at all.
"""

from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from regwidgets.data.columns import Column, decimal_step

Array = NDArray[np.float64]

_FEWEST_VALUES = 5  # with no name to go by, fewer distinct values can agree by chance
_MOSTLY = 0.8  # the share of values that stay as they were when a few have been corrected
_VALUES_PER_RUN = 6  # noise changes sign at every second value, and a smooth curve hardly ever


def target_columns(columns: Mapping[int, Column], target: Column) -> list[int]:
    """The positions of the columns that `target` was made from.

    A copy, or one of the usual transformations of a response, identifies its column. Any other
    function without noise may as well be a simulation, and raises an error.
    """
    if target.kind == "other":
        return []
    y, key = _as_numbers(target), target.key
    namesakes = [j for j, c in columns.items() if key is not None and c.key == key]
    if found := [j for j in namesakes if _is_namesakes_source(columns[j], y)]:
        return found
    kinds = ("number", "boolean", target.kind)
    numeric = {j: c for j, c in columns.items() if c.kind in kinds and j not in namesakes}
    copies = [j for j, c in numeric.items() if np.array_equal(_as_numbers(c), y, equal_nan=True)]
    return copies or [j for j, c in numeric.items() if _is_source(c, y, key is not None)]


def _is_namesakes_source(column: Column, target: Array) -> bool:
    """Whether `target`, which has the label of `column`, was made from it."""
    if column.kind == "other":
        return False
    x, y = _pairs(_as_numbers(column), target)
    if column.kind in ("text", "category"):  # as after .map({"no": 0, "yes": 1})
        return bool((np.diff(y)[np.diff(x) == 0] == 0).all())
    if _is_copy(x, y) or _is_transformed(x, y):
        return True
    if _is_transformed(x, np.sort(y)):
        raise _reordered(column)
    if _is_monotone(x, y) and (not np.diff(y).all() or _is_affine(x, y) or _is_smooth(x, y)):
        raise _ambiguous(column)
    return False


def _is_source(column: Column, target: Array, has_own_name: bool) -> bool:
    """Whether `target` was made from `column`, when no name suggests it."""
    x, y = _pairs(_as_numbers(column), target)
    if len(x) < _FEWEST_VALUES or np.allclose(np.diff(x), x[1] - x[0], atol=0):
        return False  # a regular grid is a design, and not a measured response
    in_order = np.sort(y)
    if np.count_nonzero(np.diff(in_order)) + 1 < _FEWEST_VALUES:
        return False
    if has_own_name:
        if _is_transformed(x, y):
            raise _ambiguous(column)
        return False
    if _is_copy(x, y) or _is_transformed(x, y):
        return True
    if _is_monotone(x, y) and _is_affine(x, y):
        raise _ambiguous(column)
    if np.array_equal(x, in_order) and np.ptp(np.diff(np.unique(x))) > 0:  # ranks prove nothing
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


def _is_copy(x: Array, y: Array) -> bool:
    """Whether y is x but for a few corrections. A value that is repeated counts once."""
    same = x == y
    kept = len(np.unique(x[same]))
    return bool(kept >= _MOSTLY * (kept + np.count_nonzero(~same)))


def _is_monotone(x: Array, y: Array) -> bool:
    """Whether y is a function of x that only rises or only falls."""
    steps = np.diff(y)
    one_way = (steps >= 0).all() != (steps <= 0).all()
    return bool(one_way and not steps[np.diff(x) == 0].any())


def _is_transformed(x: Array, y: Array) -> bool:
    """Whether y is a usual transformation of x, perhaps in other units, clipped or rounded."""
    if not _is_monotone(x, y):
        return False
    inside = _unclipped(y)
    with np.errstate(all="ignore"):
        for guess, size in _transformations(x):
            tolerance = _rounding_error(y, size)
            unit = 10 ** np.round(np.log10(np.abs(y[inside]).max() / np.abs(guess[inside]).max()))
            for scaled in (guess, unit * guess):
                if inside.sum() < len(y):
                    scaled = np.clip(scaled, y.min(), y.max())
                error = np.abs(y - scaled).max()
                if error <= tolerance or error < decimal_step(y) - tolerance:
                    return True
    return False


def _transformations(x: Array) -> Iterator[tuple[Array, float]]:
    """What people do to a response, each with the size of the terms that cancel in it."""
    for curve in (x, np.log(x), np.log10(x), np.log2(x), np.log1p(x), np.sqrt(x), 1 / x):
        yield curve, 1.0 if curve is not x else 0.0
        size, centred = np.abs(curve).max(), curve - curve.mean()
        for spread in (1.0, curve.std(), curve.std(ddof=1)):
            yield centred / spread, size / spread
        yield (curve - curve.min()) / np.ptp(curve), size / np.ptp(curve)
    for thousands in (1e3, 1e6):
        yield np.log(x / thousands), np.log(thousands)


def _unclipped(y: Array) -> NDArray[np.bool_]:
    """The rows between the extremes, or all of them if that leaves too few to go by."""
    inside = (y > y.min()) & (y < y.max())
    return inside if len(np.unique(y[inside])) >= 3 else np.ones(len(y), bool)


def _rounding_error(y: Array, size: float) -> float:
    """How far floating-point arithmetic can move y, if it was computed from terms of this size."""
    is_single = np.array_equal(y, y.astype(np.float32))
    return float(8 * np.finfo(np.float32 if is_single else float).eps * (np.abs(y).max() + size))


def _residuals(x: Array, y: Array) -> tuple[Array, float]:
    """The residuals of the best line in x or in log x, and the size of that line's terms."""
    fits = []
    for curve in (x, np.log(x)) if x[0] > 0 else (x,):
        centred = curve - curve.mean()
        slope = centred @ (y - y.mean()) / (centred @ centred)
        fits.append((y - y.mean() - slope * centred, abs(slope) * np.abs(curve).max()))
    return min(fits, key=lambda fit: np.abs(fit[0]).max())


def _is_affine(x: Array, y: Array) -> bool:
    inside = _unclipped(y)
    with np.errstate(all="ignore"):
        residuals, size = _residuals(x[inside], y[inside])
        return bool(np.abs(residuals).max() <= _rounding_error(y, size))


def _is_smooth(x: Array, y: Array) -> bool:
    """A runs test: whether y leaves its best line as a curve does, and not as noise does."""
    with np.errstate(all="ignore"):
        sign_changes = np.count_nonzero(np.diff(_residuals(x, y)[0] > 0))
    return bool(sign_changes * _VALUES_PER_RUN < len(y))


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
