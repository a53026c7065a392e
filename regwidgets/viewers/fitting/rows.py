"""Which rows are fitted and which are held out: the options `test` and `folds`."""

import math
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field, fields, replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from regwidgets.arrays import Array, Indices, Mask
from regwidgets.data import Table, read_like, read_targets_like
from regwidgets.data.screening import missing_note
from regwidgets.datasets import Dataset
from regwidgets.engine import ParameterError, Params, memo
from regwidgets.solvers import folds as solver_folds
from regwidgets.text import count


@dataclass(frozen=True, eq=False, repr=False)
class NumberedTable(Table):
    """A table that knows where each row stood among the user's, so that fold labels follow it."""

    numbers: Indices = field(default_factory=lambda: np.empty(0, np.intp))
    n_offered: int = 0  # the user's rows, with those that were left out

    def rows(self, indices: Indices | Mask) -> "NumberedTable":
        X, y, numbers = self.X[indices], self.y[indices], self.numbers[indices]
        return replace(self, X=X, y=y, numbers=numbers, call="")

    def added(self, x: ArrayLike, y: float = 0.0) -> "NumberedTable":
        """The new row joins the fold of the last one."""
        table, numbers = super().added(x, y), np.append(self.numbers, self.numbers[-1])
        return replace(self, X=table.X, y=table.y, numbers=numbers, call="")


def numbered(table: Table, X: Any = None, y: Any = None) -> NumberedTable:
    """`table` with its rows' places in the `X` and `y` that it was read from."""
    kept = np.ones(table.n_rows, bool)
    if table.left_out and X is not None:
        with suppress(ValueError):  # labels are then taken for the rows that are left
            complete = _read_rows(table, X, y)[2]
            kept = complete if complete.sum() == table.n_rows else kept
    plain = {part.name: getattr(table, part.name) for part in fields(Table)}
    return NumberedTable(**plain, numbers=np.flatnonzero(kept), n_offered=len(kept))


def _read_rows(table: Table, X: Any, y: Any) -> tuple[Array, Array, Mask]:
    """Features and targets, coded as the table's were, and which rows are complete."""
    features, targets = read_like(table, X), read_targets_like(table, X, y)
    return features, targets, ~(np.isnan(features).any(axis=1) | np.isnan(targets))


def read_test(table: Table, test: Any) -> float | Table | None:
    """The option `test` as a share, or as rows that are coded like the `table`."""
    if test is None or (isinstance(test, Table) and test.feature_names == table.feature_names):
        return test
    if isinstance(test, Real) and 0 < float(test) < 1:
        return float(test)
    X, y = _features_and_targets(table, test)
    try:
        features, targets, complete = _read_rows(table, X, y)
    except (TypeError, ValueError) as error:
        raise ParameterError(f"In test: {error}") from None
    if not complete.any():
        raise ParameterError("test has no row without a missing value. Pass at least one.")
    note = missing_note(int((~complete).sum()))
    names = table.feature_names, table.target_name
    return Table(features[complete], targets[complete], *names, note and f"test: {note}")


def _features_and_targets(table: Table, test: Any) -> tuple[Any, Any]:
    target = table.target_coding.key if table.target_coding else None
    if isinstance(test, Dataset):
        if target not in test.feature_names:
            return test, test.y
        columns = dict(zip(test.feature_names, test.X.T, strict=True))
        return columns | {test.target_name: test.y}, target
    if isinstance(test, tuple | list) and len(test) == 2:
        return test[0], test[1]
    is_named = hasattr(test, "columns") or isinstance(test, dict)
    is_records = isinstance(test, list) and test and isinstance(test[0], dict)
    if not (is_named or is_records or getattr(getattr(test, "dtype", None), "names", None)):
        raise ParameterError(
            "test must be a pair (X_test, y_test), a table with the data's columns, or a share "
            f"between 0 and 1 such as 0.25, not {test!r:.60}."
        )
    if target is None:
        raise ParameterError(
            "test is one table, but y came without a name to look for in it. "
            "Pass test=(X_test, y_test)."
        )
    return test, target


def hold_out(whole: Table, share: float, seed: int, fewest: int) -> tuple[Table, Table]:
    """Training and test rows: those of scikit-learn's `train_test_split`, in their own order."""
    n_test = math.ceil(share * whole.n_rows)
    if whole.n_rows - n_test < fewest:
        raise ParameterError(
            f"test={share:g} leaves {count(whole.n_rows - n_test, 'row')} of {whole.n_rows:,} to "
            f"fit, and this viewer needs {fewest}. Pass a smaller share."
        )
    order = np.random.RandomState(seed).permutation(whole.n_rows)
    return whole.rows(np.sort(order[n_test:])), whole.rows(np.sort(order[:n_test]))


def rejoined(training: NumberedTable, test: NumberedTable) -> NumberedTable:
    """The inverse of `hold_out`, with any edits to the training rows."""
    X, y = np.vstack([training.X, test.X]), np.append(training.y, test.y)
    both = replace(training, X=X, y=y, numbers=np.append(training.numbers, test.numbers))
    return both.rows(np.argsort(both.numbers, kind="stable"))


def read_folds(folds: Any) -> Any:
    """The option `folds` as a number, a copy of a splitter, or a tuple of fold numbers."""
    try:
        if solver_folds.is_splitter(folds):
            return deepcopy(folds)
        if isinstance(folds, str) or not np.iterable(folds):
            return solver_folds.check_number_of_folds(folds)
        return tuple(solver_folds.fold_numbers(folds).tolist())
    except ValueError as error:
        raise ParameterError(str(error)) from None


def folds_of(p: Params) -> Any:
    """The option `folds` for the rows of `p._table`, as `solvers.cross_validate` takes it."""
    if not isinstance(p.folds, tuple):
        return p.folds
    table = p._table
    if len(p.folds) != table.n_offered:
        raise ParameterError(solver_folds.wrong_number_of_labels(len(p.folds), table.n_offered))
    return np.array(p.folds)[table.numbers]


@memo()
def splits(p: Params) -> list[solver_folds.Split]:
    return solver_folds.splits(folds_of(p), p._table.X, p._table.y, p.seed)
