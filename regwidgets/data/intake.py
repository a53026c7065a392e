"""From a viewer's `X`, `y` and `data` arguments to a `Table`."""

from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regwidgets.data.arguments import features_and_target, target_sheet
from regwidgets.data.codings import Coding, Indicators, learn
from regwidgets.data.columns import Column
from regwidgets.data.limits import Limits, listed
from regwidgets.data.screening import is_identifier, why_not_a_feature
from regwidgets.data.sheets import Sheet, read_sheet
from regwidgets.data.table import Table
from regwidgets.data.words import interpret
from regwidgets.datasets import Dataset
from regwidgets.text import count

_SPARE_COLUMNS = 1_000  # beyond the limit, since some may yet be left out


def read_table(
    X: Any = None,
    y: Any = None,
    data: Any = None,
    limits: Limits | None = None,
    feature_names: Sequence[str] | None = None,
    target_name: str | None = None,
) -> Table:
    """The rows that are complete, with every column as numbers and a note of what was done."""
    limits = limits or Limits()
    sheet, target_source, by_name = features_and_target(X, y, data, limits)
    if feature_names is not None:
        sheet, by_name = _renamed(sheet, feature_names), True
    limits.check_size(sheet.n_rows, len(sheet.keys))
    if len(sheet.keys) > limits.max_columns + _SPARE_COLUMNS:
        limits.check_columns([sheet.name(j) for j in range(len(sheet.keys))])
    if not (sheet.n_rows and sheet.keys):
        raise ValueError(f"X has no {'columns' if sheet.n_rows else 'rows'}. Pass some data.")

    target = _target(target_source, target_name) if target_source else None
    columns = [sheet.column(j) for j in range(len(sheet.keys))]
    left_out: dict[str, list[str]] = {}
    if by_name or len(columns) == 1:
        columns = [interpret(column) for column in columns]
    else:
        columns, left_out = _screened(columns, target if sheet.named else None)
    columns = _with_distinct_names(columns)
    used = [*columns, target] if target else columns
    complete = _complete_rows(used, limits)
    if not complete.all():
        used = [column.take(complete) for column in used]

    codings = [learn(column) for column in used]
    names = [name for coding in codings[: len(columns)] for name in coding.names]
    limits.check_columns(names)
    limits.check_size(int(complete.sum()), len(names))
    values = np.vstack([c.apply(column).T for c, column in zip(codings, used, strict=True)]).T
    is_plain_dataset = y is None and feature_names is None and target_name is None
    return Table(
        values[:, : len(names)],
        values[:, -1] if target else np.zeros(len(values)),
        tuple(names),
        target.name if target else "y",
        _note(int((~complete).sum()), left_out, codings),
        tuple(codings[: len(columns)]),
        tuple(sheet.keys),
        sheet.named,
        X.call if isinstance(X, Dataset) and is_plain_dataset else "",
    )


def _renamed(sheet: Sheet, feature_names: Sequence[str]) -> Sheet:
    names = [feature_names] if isinstance(feature_names, str) else list(map(str, feature_names))
    if len(names) != len(sheet.keys):
        raise ValueError(
            f"feature_names has {count(len(names), 'name')} but X has "
            f"{count(len(sheet.keys), 'column')}. Pass one name for each column."
        )
    return replace(sheet, keys=names, named=True)


def _target(sheet: Sheet, name: str | None) -> Column:
    if name is None:
        name = sheet.name(0) if sheet.named else "y"
    column = interpret(replace(sheet.column(0), name=str(name), key=sheet.named and sheet.keys[0]))
    if column.kind in ("text", "category"):
        example = next(filter(None, column.values), "")
        raise ValueError(
            f"The target {column.name!r} holds categories such as {example!r}, but regression "
            "predicts a number. Choose a numeric column as y, or convert this one."
        )
    return column


def _screened(
    columns: list[Column], target: Column | None
) -> tuple[list[Column], dict[str, list[str]]]:
    """The features among a whole table's columns, and the names of the rest by reason."""
    kept: list[Column] = []
    left_out: dict[str, list[str]] = {}
    for column in columns:
        if column.kind != "text" or not is_identifier(column.name):  # "007" is a fine label
            column = interpret(column)
        reason = "the target" if target and _same(column, target) else why_not_a_feature(column)
        if reason:
            left_out.setdefault(reason, []).append(column.name or "the unnamed column")
        else:
            kept.append(interpret(column))
    if not kept:
        raise ValueError(
            f"No feature is left in X: {'; '.join(_reasons(left_out))}. To use a column anyway, "
            "ask for it by name, as in X=[...] with data=df."
        )
    return kept, left_out


def _same(column: Column, target: Column) -> bool:
    """A target passed beside its own table must not be used to predict itself."""
    if isinstance(column.key, str) and column.key == target.key:
        return True
    both_numbers = column.kind == target.kind == "number"
    return not target.key and both_numbers and np.array_equal(column.values, target.values, True)


def _with_distinct_names(columns: list[Column]) -> list[Column]:
    seen: Counter[str] = Counter()
    renamed = []
    for column in columns:
        seen[column.name] += 1
        repeat = seen[column.name]
        renamed.append(replace(column, name=f"{column.name} ({repeat})") if repeat > 1 else column)
    return renamed


def _complete_rows(columns: list[Column], limits: Limits) -> NDArray[np.bool_]:
    missing = np.array([column.missing for column in columns])
    complete: NDArray[np.bool_] = ~missing.any(axis=0)
    if complete.sum() >= limits.min_rows:
        return complete
    needs = f"This viewer needs at least {count(limits.min_rows, 'row')}"
    if complete.all():
        raise ValueError(f"{needs}, and the data has {len(complete)}. Pass one for each example.")
    worst = int(missing.sum(axis=1).argmax())
    raise ValueError(
        f"{needs} with no missing value, and the data has {complete.sum()}. Column "
        f"{columns[worst].name!r} is missing in {missing[worst].sum():,} of "
        f"{count(len(complete), 'row')}: fill it in, or leave it out."
    )


def _reasons(left_out: dict[str, list[str]]) -> list[str]:
    return [f"{listed(names)} left out ({reason})" for reason, names in left_out.items()]


def _note(dropped: int, left_out: dict[str, list[str]], codings: list[Coding]) -> str:
    rows = [f"{count(dropped, 'row')} with missing values left out"] if dropped else []
    coded = [coding.note for coding in codings if coding.note]
    if len(indicators := [c for c in codings if isinstance(c, Indicators)]) > 2:
        coded = [note for note in coded if note not in {c.note for c in indicators}]
        coded.append(f"{listed([c.name for c in indicators])} as indicators")
    return "; ".join(rows + _reasons(left_out) + [listed(coded)] * bool(coded))


def read_like(
    table: Table, X: Any, y: Any = None
) -> tuple[NDArray[np.float64], NDArray[np.float64] | None]:
    """New rows coded as `table`'s were, with NaN where a value is missing; and their targets."""
    sheet = read_sheet(X.X if isinstance(X, Dataset) else X, "X")
    if isinstance(X, Dataset):
        sheet = _renamed(sheet, X.feature_names)
    if sheet.flat and table.n_columns > 1 and len(table.codings) > 1:  # one row, on its own
        row = dict(X) if sheet.index is not None and table.named else [list(np.ravel(X))]
        sheet = read_sheet([list(X)] if isinstance(X, list | tuple) else row, "X")
    columns, codings = _matched(table, sheet)
    blocks = [
        np.full((sheet.n_rows, len(c.names)), np.nan) if column.missing.all() else c.apply(column)
        for c, column in zip(codings, columns, strict=True)
    ]
    if y is None:
        return np.hstack(blocks), None
    target = _target(target_sheet(y, sheet), None)
    return np.hstack(blocks), Coding("y", target.name).apply(target)[:, 0]


def _matched(table: Table, sheet: Sheet) -> tuple[list[Column], Sequence[Coding]]:
    """The columns of `sheet` that `table` was made from, each with its coding."""
    keys: list[Hashable] = [coding.key for coding in table.codings]
    as_coded = [Coding(name, name) for name in table.feature_names]
    if table.named and sheet.named and list(sheet.keys) != list(table.offered):
        if not (sheet.flat and len(keys) == 1):
            sheet = sheet.with_index_as_columns()
            if set(table.feature_names) <= set(sheet.keys) and not set(keys) <= set(sheet.keys):
                return [sheet.column(j) for j in sheet.find(table.feature_names)], as_coded
            return [sheet.column(j) for j in sheet.find(keys)], table.codings
    elif len(sheet.keys) == table.n_columns and not sheet.named:
        columns = [sheet.column(j) for j in range(table.n_columns)]
        if _already_coded(table, columns):
            return columns, as_coded
    if len(sheet.keys) == len(keys):
        return [sheet.column(j) for j in range(len(keys))], table.codings
    if len(sheet.keys) == len(table.offered):
        positions = replace(sheet, keys=table.offered).find(keys)
        return [sheet.column(j) for j in positions], table.codings
    raise ValueError(
        f"X has {count(len(sheet.keys), 'column')} but the fit has {table.n_columns}: "
        f"{listed(table.feature_names)}. Pass a row for each example, with those columns."
    )


def _already_coded(table: Table, columns: list[Column]) -> bool:
    """Plain numbers are in the form of `table.X`, unless an indicator is not between 0 and 1."""
    if any(column.kind != "number" for column in columns):
        return False
    codings = [coding for coding in table.codings for _ in coding.names]
    fitted = table.X.T
    return not any(
        isinstance(coding, Indicators)
        and len(table.codings) == table.n_columns
        and set(column.values) <= {*_as_numbers(coding.levels)}
        and not set(column.values) <= set(fitted[j])
        for j, (coding, column) in enumerate(zip(codings, columns, strict=True))
    )


def _as_numbers(levels: Sequence[str]) -> list[float]:
    return [float(level) for level in levels if level.lstrip("-").replace(".", "", 1).isdecimal()]
