"""Which rows each round of cross-validation fits, and which it holds out."""

from __future__ import annotations

from copy import deepcopy
from typing import Any

import numpy as np

from regwidgets.arrays import Array, Indices, check_integer
from regwidgets.text import count

Split = tuple[Indices, Indices]  # the rows to fit, and the rows to hold out


def splits(folds: Any, X: Array, y: Array, seed: int = 0) -> list[Split]:
    """`folds` is a number of folds, a scikit-learn splitter, or a label for each row."""
    require_two_rows(len(y))
    if is_splitter(folds):
        return _from_splitter(folds, X, y, seed)
    if isinstance(folds, str) or not np.iterable(folds):
        held_out = split_rows(len(y), check_number_of_folds(folds), seed)
    else:
        labels = fold_numbers(folds)
        if len(labels) != len(y):
            raise ValueError(wrong_number_of_labels(len(labels), len(y)))
        if not labels.any():
            raise ValueError("folds gives every row the same label. Use at least two labels.")
        held_out = [np.flatnonzero(labels == label) for label in np.unique(labels)]
    return [(np.delete(np.arange(len(y)), rows), rows) for rows in held_out]


def split_rows(n_rows: int, folds: int = 10, seed: int = 0) -> list[Indices]:
    """Shuffle the rows and deal them into folds, as `cross_validate` does.

    Parameters
    ----------
    n_rows : int
        The number of rows, at least 2.
    folds : int, default 10
        The number of folds. With fewer rows than folds, each row is a fold.
    seed : int, default 0
        Decides the shuffle.

    Returns
    -------
    list of ndarray
        The indices of the rows that each fold holds out.

    Examples
    --------
    >>> from regwidgets import solvers
    >>> [len(fold) for fold in solvers.split_rows(10, folds=3)]
    [4, 3, 3]
    """
    folds = check_integer(folds, "folds", 2)
    require_two_rows(n_rows)
    order = np.random.default_rng(check_integer(seed, "seed")).permutation(n_rows)
    return np.array_split(order, min(folds, n_rows))


def require_two_rows(n_rows: int) -> None:
    """Refuse data too small to hold a row out."""
    if n_rows < 2:
        raise ValueError("Cross-validation needs at least 2 rows: one to fit and one to hold out.")


def is_splitter(folds: Any) -> bool:
    return hasattr(folds, "get_n_splits") and not isinstance(folds, type)


def check_number_of_folds(folds: Any) -> int:
    try:
        return check_integer(folds, "folds", 2)
    except (TypeError, ValueError):
        raise ValueError(
            "folds must be a whole number from 2, a scikit-learn splitter such as KFold(5), or a "
            f"label for each row such as df['site'], not {folds!r:.60}."
        ) from None


def fold_numbers(labels: Any) -> Indices:
    """Labels of any kind as 0, 1, 2, …, in the order in which they first appear."""
    values = np.asarray(labels if hasattr(labels, "__array__") else list(labels), dtype=object)
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1 or not all(np.ndim(value) == 0 for value in values):
        raise ValueError("folds must hold one label for each row, such as a number or a name.")
    numbers: dict[Any, int] = {}
    for row, label in enumerate(values):
        # NaN differs from itself, and pandas' NA cannot tell.
        if label is None or not isinstance(same := label == label, bool | np.bool_) or not same:
            raise ValueError(f"folds has no label for row {row}. Give every row one.")
        numbers.setdefault(label, len(numbers))
    return np.array([numbers[label] for label in values], np.intp)


def wrong_number_of_labels(n_labels: int, n_rows: int) -> str:
    return (
        f"folds has {count(n_labels, 'label')} but the data has {count(n_rows, 'row')}. "
        "Pass one label for each row."
    )


def _from_splitter(splitter: Any, X: Array, y: Array, seed: int) -> list[Split]:
    splitter = deepcopy(splitter)  # the same folds every time, and the user's object as it was
    if getattr(splitter, "random_state", 0) is None:
        splitter.random_state = seed
    try:
        found = [(np.asarray(train), np.asarray(test)) for train, test in splitter.split(X, y)]
    except ValueError as error:
        remedy = " To keep groups together, pass their labels as folds." * ("groups" in str(error))
        raise ValueError(f"folds could not split these {len(y):,} rows: {error}{remedy}") from None
    if not found or not all(len(train) and len(test) for train, test in found):
        raise ValueError("folds must give at least one split, with rows to fit and to hold out.")
    if (last := max(rows.max() for split in found for rows in split)) >= len(y):
        raise ValueError(
            f"folds names row {last:,}, but only {count(len(y), 'row')} can be fitted. Pass a "
            "label for each row as folds: labels allow for rows that are left out or held out."
        )
    return found
