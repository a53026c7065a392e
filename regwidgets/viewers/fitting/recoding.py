"""A share is held out after the table is read. This codes the rest as if it had been read alone.

Otherwise a test row could set the day from which dates count, or be the baseline of a category,
and a penalised fit depends on both.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

import numpy as np

from regwidgets.arrays import Array, Mask
from regwidgets.data import Table
from regwidgets.data.codings import Coding, Dates, Indicators

T = TypeVar("T", bound=Table)
_DAY = np.timedelta64(1, "D")


def own_codings(table: Table) -> tuple[Coding, ...]:
    """The codings that just these rows would get."""
    codings = []
    for coding, block in _blocks(table):
        if isinstance(coding, Dates):
            coding = replace(coding, start=coding.start + int(np.floor(block.min())) * _DAY)
        elif isinstance(coding, Indicators):
            present = tuple(level for level, rows in _by_level(coding, block).items() if rows.any())
            absent = set(coding.levels).difference(present)
            coding = replace(coding, levels=present, unfitted=coding.unfitted | absent)
        codings.append(coding)
    return tuple(codings)


def can_be_coded(table: Table, codings: Sequence[Coding]) -> Mask:
    """Which rows have only categories that the `codings` know."""
    known = np.ones(table.n_rows, bool)
    for (old, block), new in zip(_blocks(table), codings, strict=True):
        if isinstance(old, Indicators):
            for level, rows in _by_level(old, block).items():
                if level in new.unfitted:
                    known &= rows == 0
    return known


def recoded(table: T, codings: tuple[Coding, ...]) -> T:
    """The same rows in other `codings` of the same columns."""
    if codings == table.codings:
        return table
    blocks, note = [], table.note
    for (old, block), new in zip(_blocks(table), codings, strict=True):
        if isinstance(old, Dates) and isinstance(new, Dates):
            block = block + (old.start - new.start) / _DAY
        elif isinstance(old, Indicators) and isinstance(new, Indicators) and old != new:
            columns, absent = _by_level(old, block), np.zeros(len(block))
            coded = new.levels[-len(new.names) :]
            block = np.column_stack([columns.get(level, absent) for level in coded])
        blocks.append(block)
        note = note.replace(old.note, new.note)
    names = tuple(name for coding in codings for name in coding.names)
    return replace(table, X=np.hstack(blocks), feature_names=names, codings=codings, note=note)


def _blocks(table: Table) -> Iterator[tuple[Coding, Array]]:
    """Each coding, with its columns of X."""
    ends = np.cumsum([len(coding.names) for coding in table.codings])
    return zip(table.codings, np.split(table.X, ends[:-1], axis=1), strict=True)


def _by_level(coding: Indicators, block: Array) -> dict[str, Array]:
    """An indicator for every level, the baseline too."""
    columns = [1 - block.sum(axis=1), *block.T]
    return dict(zip(coding.levels, columns[-len(coding.levels) :], strict=True))
