"""From a viewer's `X`, `y` and `data` arguments to a `Table`."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from regwidgets.data.arguments import read_arguments
from regwidgets.data.codings import Coding, Indicators, learn
from regwidgets.data.columns import Column, legible
from regwidgets.data.limits import Limits, listed
from regwidgets.data.screening import ends_in_summary, missing_note, screened, why_not_a_feature
from regwidgets.data.sheets import Sheet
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
    sheet, target_source, whole, by_name = read_arguments(X, y, data, limits)
    if feature_names is not None:
        sheet, by_name = renamed(sheet, feature_names), True
    _check_shape(sheet, limits)

    target = read_target(target_source, target_name) if target_source else None
    offered = [sheet.column(j) for j in range(len(sheet.keys))]
    notes: list[str] = []
    if by_name or sheet.flat:
        kept = dict(enumerate(map(interpret, offered)))
    else:
        kept, notes = _screened(offered, target if sheet.named and len(offered) > 1 else None)
    columns = _with_distinct_names(list(kept.values())) + ([target] if target else [])
    rows, row_note = _complete_rows(columns, limits)
    if target and whole.named and rows[-1] and ends_in_summary(whole, target):
        rows[-1] = False
        notes.append("the last row left out (it sums up the others)")
    if not rows.all():
        columns = [column.take(rows) for column in columns]

    codings = [learn(column) for column in columns]
    names = [name for coding in codings[: len(kept)] for name in coding.names]
    limits.check_columns(len(names), names)
    limits.check_size(int(rows.sum()), len(names))
    values = np.vstack([c.apply(column).T for c, column in zip(codings, columns, strict=True)]).T
    as_loaded = y is None and feature_names is None and target_name is None
    return Table(
        X=values[:, : len(names)],
        y=values[:, -1] if target else np.zeros(len(values)),
        feature_names=tuple(names),
        target_name=target.name if target else "y",
        note="; ".join(filter(None, [row_note, *notes, _coding_note(codings)])),
        codings=tuple(codings[: len(kept)]),
        offered=tuple(sheet.keys),
        positions=tuple(kept),
        target_coding=codings[-1] if target else None,
        named=sheet.named,
        call=X.call if isinstance(X, Dataset) and as_loaded else "",
    )


def _check_shape(sheet: Sheet, limits: Limits) -> None:
    if not (sheet.n_rows and sheet.keys):
        raise ValueError(f"X has no {'columns' if sheet.n_rows else 'rows'}. Pass some data.")
    limits.check_size(sheet.n_rows, len(sheet.keys))
    if len(sheet.keys) > limits.max_columns + _SPARE_COLUMNS:
        limits.check_columns(len(sheet.keys))


def renamed(sheet: Sheet, feature_names: Sequence[str]) -> Sheet:
    names = [feature_names] if isinstance(feature_names, str) else list(map(str, feature_names))
    if len(names) != len(sheet.keys):
        raise ValueError(
            f"feature_names has {count(len(names), 'name')} but X has "
            f"{count(len(sheet.keys), 'column')}. Pass one name for each column."
        )
    return replace(sheet, keys=names, named=True)


def read_target(sheet: Sheet, name: str | None) -> Column:
    if name is None:
        name = sheet.name(0) if sheet.named else "y"
    column = interpret(
        replace(sheet.column(0), name=legible(name), key=sheet.named and sheet.keys[0])
    )
    if column.kind in ("text", "category"):
        example = next(filter(None, column.values), "")
        raise ValueError(
            f"The target {column.name!r} holds categories such as {example!r}, but regression "
            "predicts a number. Choose a numeric column as y, or convert this one."
        )
    return column


def _screened(columns: list[Column], target: Column | None) -> tuple[dict[int, Column], list[str]]:
    """The features among a whole table's columns, by position, and notes on the rest."""
    kept, notes = screened(
        columns, lambda c: "the target" if target and _same(c, target) else why_not_a_feature(c)
    )
    if not kept:
        raise ValueError(
            f"No feature is left in X: {'; '.join(notes)}. To use a column anyway, "
            "ask for it by name, as in X=[...] with data=df."
        )
    return kept, notes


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


def _complete_rows(columns: list[Column], limits: Limits) -> tuple[NDArray[np.bool_], str]:
    missing = np.array([column.missing for column in columns])
    complete: NDArray[np.bool_] = missing.sum(axis=0) == 0
    gaps = missing.sum(axis=1)
    worst, n_rows = columns[int(gaps.argmax())].name, len(complete)
    if complete.sum() >= limits.min_rows:
        culprit = f" ({gaps.max():,} in {worst})" if gaps.max() > n_rows / 2 else ""
        return complete, missing_note(int(n_rows - complete.sum())) + culprit
    needs = f"This viewer needs at least {count(limits.min_rows, 'row')}"
    if complete.all():
        raise ValueError(f"{needs}, and the data has {n_rows}. Pass one row for each example.")
    raise ValueError(
        f"{needs} with no missing value, and the data has {complete.sum()}. Column {worst!r} is "
        f"missing in {gaps.max():,} of {count(n_rows, 'row')}: fill it in, or leave it out."
    )


def _coding_note(codings: list[Coding]) -> str:
    indicators = [coding.name for coding in codings if isinstance(coding, Indicators)]
    if len(indicators) <= 2:
        return listed([coding.note for coding in codings if coding.note])
    others = [coding.note for coding in codings if coding.note and coding.name not in indicators]
    return "; ".join(filter(None, [listed(others), f"{listed(indicators)} as indicators"]))
