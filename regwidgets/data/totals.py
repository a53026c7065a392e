"""Totals and means among a table's rows, recognised by their arithmetic.

A row is left out if it is the sum or the mean of the ordinary rows, and its label says so or the
sum is too exact for a coincidence. A row that only resembles a summary, such as a subtotal or a
"Total" that does not add up, is for the user to settle.

`values` holds the table's numbers, with NaN where a cell is empty.
"""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import comb
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regwidgets.data.columns import decimal_step

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]

_MOST_GROUPS = 10  # each one takes a pass through the table
_UNLIKELY = 2e-3  # a smaller chance is not taken for a coincidence
_REMOTE = 1e-8  # or this, where columns that rise together may all add up by one coincidence


def sure_summaries(values: Array, labelled: Mask) -> list[int]:
    """The fewest rows that are each the total or the mean of all the rest.

    `labelled` marks the rows called "Total", "Mean" or the like. A mean is too like an observation
    to be sure of, unless it is labelled or comes with a total.
    """
    if len(values) < 3:
        return []
    totals = _nearest(values, np.nansum(values, axis=0) / 2)  # a total holds half of the sum
    mean = _nearest(values, _mean(np.delete(values, totals[0], axis=0)))[0]
    suspects = dict.fromkeys([*totals, mean, *np.flatnonzero(labelled)[-2:].tolist()])
    for size in range(1, min(len(suspects), len(values) - 2) + 1):
        for rows in combinations(suspects, size):
            parts = np.delete(values, rows, axis=0)
            means = [row for row in rows if not _is_total(values[row], parts, labelled[row])]
            may_be_means = len(means) < size or (labelled[means].all() and len(parts) > 2)
            if may_be_means and all(_is_mean(values[row], parts) for row in means):
                return list(rows)
    return []


def doubtful_summaries(
    values: Array, called_total: Mask, called_mean: Mask, texts: Sequence[NDArray[Any]]
) -> list[int]:
    """Rows that resemble summaries, in a table that has no sure ones left."""
    if len(values) < 4:
        return []
    largest = _nearest(values, np.nansum(values, axis=0) / 2)[0]
    chances = _sum_chances(values[[largest]], np.delete(values, largest, axis=0))
    if chances.prod() * comb(len(chances), sum(chances < 1)) < _UNLIKELY:
        return [largest]  # it adds up the rest, though in few columns or not very exactly
    # If there are subtotals, the largest row is one of them, or their grand total.
    for row in dict.fromkeys([largest, *np.flatnonzero(called_total)[:1]]):
        for rows, parts, n_tried in _groupings(values, row, texts):
            if len(parts) < 2 * len(rows):
                continue
            chances = _sum_chances(values[rows], parts)
            bar = _UNLIKELY if len(parts) > 2 else _REMOTE  # two rows add up to a third easily
            if _in_most(chances) and (called_total[row] or chances.prod() * n_tried < bar):
                return sorted({*rows, *np.flatnonzero(called_total)})

    plain = values[~called_total]
    halfway = (np.nanmax(np.abs(plain), axis=0, initial=0) + np.abs(np.nansum(plain, axis=0))) / 2
    if len(plain) > len(values) / 2 and (values[called_total] > halfway).any():
        return list(np.flatnonzero(called_total))  # nearer to the sum than to its largest term
    first = int(called_mean.argmax())
    if first > 1 and _is_mean(values[first], values[:first]):  # the mean of a group
        return list(np.flatnonzero(called_mean))
    row = _nearest(values, _mean(values))[0]
    return [row] if _is_unlikely_mean(values[row], np.delete(values, row, axis=0)) else []


def _groupings(
    values: Array, row: int, texts: Sequence[NDArray[Any]]
) -> Iterator[tuple[list[int], Array, int]]:
    """How a row may belong to a table of subtotals: sums, their parts, and the choices tried."""
    for order in (np.arange(len(values)), np.arange(len(values))[::-1]):
        heads: list[int] = []
        start = 0  # groups from one end to the other, each with its sum above or below
        while start < len(order) - 1 and len(heads) < _MOST_GROUPS:
            heads.append(start)
            sums = np.nancumsum(values[order[start + 1 :]], axis=0)
            start += 2 + _nearest(sums, values[order[start]])[0]
        if start == len(order):
            yield list(order[heads]), values[np.delete(order, heads)], 1
    others = np.delete(values, row, axis=0)
    yield [row] * 2, others, 1  # each level of subtotals counts everything once more
    yield [row] * 3, others, 1
    for run in filter(len, (values[:row][::-1], values[row + 1 :], others, others[::-1])):
        end = _nearest(np.nancumsum(run, axis=0), values[row])[0]
        # The rows beside it, or at one end. The further `end` is from an edge, the freer it was.
        yield [row], run[: end + 1], 1 + min(end, len(run) - 1 - end) ** 2
    for words in texts:
        alike = words == words[row]  # one label, such as "both sexes"
        yield list(np.flatnonzero(alike)), values[~alike], len(values)


def _is_total(row: Array, parts: Array, labelled: bool) -> bool:
    """Whether a row adds up `parts` in enough columns, and exactly enough, to be sure."""
    chances = _sum_chances(row[None], parts)
    if labelled:
        return bool(_in_most(chances) or chances.prod() < _UNLIKELY)
    is_exact = len(parts) > 2 and (chances < _UNLIKELY / 2).any()
    return _in_most(chances) and bool(is_exact or chances.prod() < _REMOTE)


def _in_most(chances: Array) -> bool:
    return bool(np.mean(chances < 1) > 0.5)


def _sum_chances(rows: Array, parts: Array) -> Array:
    """For each column that `rows` fill, the rough chance of adding up `parts` as well as they do.

    It is 1 if they miss by more than the rounding of the terms, or of the total to three digits.
    Otherwise it is the relative error, over the square of the number of terms. That number is
    taken as total² / Σ term², so that small terms, and terms that cancel, count for little.
    """
    filled = ~np.isnan(rows).all(axis=0)
    rows, parts = np.nan_to_num(rows[:, filled]), np.nan_to_num(parts[:, filled])
    steps, size = _steps(parts), np.abs(rows.sum(axis=0))
    miss = np.abs(rows.sum(axis=0) - parts.sum(axis=0))
    rounding = 0.6 * np.maximum(steps * np.sqrt(len(parts) + 1), np.minimum(_steps(rows), 1))
    adds_up = miss < np.clip(rounding, 0.005 * size, 0.05 * size)
    with np.errstate(all="ignore"):
        n_terms = np.sum(rows**2, axis=0) / np.sum(parts**2, axis=0)
        chances = ((2 * miss + steps) / size + 1e-12) / (n_terms * np.maximum(n_terms, 1))
    chances[np.abs(size - 2 * parts.max(axis=0)) <= steps] = 1  # 1, 2, 4, 8 adds up by itself
    return np.where(adds_up & (np.count_nonzero(parts, axis=0) > 1), np.fmin(chances, 0.5), 1)


def _is_mean(row: Array, parts: Array) -> bool:
    """Whether every number of a row is the mean of `parts`, rounded as the row shows it."""
    steps = np.minimum(_steps(row[None]), np.maximum(_steps(parts), 1))
    return not (np.abs(row - _mean(parts)) > 0.501 * steps + 1e-9 * np.abs(row)).any()


def _is_unlikely_mean(row: Array, parts: Array) -> bool:
    """Whether a row is the mean of `parts` more exactly than an observation would be."""
    if len(parts) < 4 or not _is_mean(row, parts):
        return False
    steps, centred = _steps(parts), np.nan_to_num(parts - row)
    is_finer = (_steps(row[None]) < steps / 2) & (np.abs(row) > 0)  # as 4.5 among whole numbers
    # The middle of a symmetric design is its mean by construction, which proves nothing.
    skewed = np.abs(np.sum(centred**3, axis=0)) > 1e-6 * np.sum(np.abs(centred) ** 3, axis=0)
    chances = np.minimum(steps[skewed] / centred[:, skewed].std(axis=0), 1)
    return bool(is_finer.any() or len(parts) * chances.prod() < _UNLIKELY)


def _nearest(values: Array, point: Array) -> list[int]:
    """The two rows nearest to `point`, by relative distance. No column counts for more than 1."""
    distances = np.fmin(np.abs(values - point) / (np.abs(point) + 1e-100), 1)
    return list(np.argsort(distances.sum(axis=1))[:2])


def _mean(values: Array) -> Array:
    return np.asarray(np.nansum(values, axis=0) / np.maximum((~np.isnan(values)).sum(axis=0), 1))


def _steps(values: Array) -> Array:
    return np.array([decimal_step(column) for column in values.T])
