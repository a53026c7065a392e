"""The rows of a spreadsheet that are not observations: footnotes, blank rows, totals and means."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from regwidgets.data.columns import Column
from regwidgets.data.limits import listed
from regwidgets.data.parsing import is_label, numbers_among_text
from regwidgets.data.screening import is_row_counter
from regwidgets.data.totals import Array, Mask, doubtful_summaries, sure_summaries

MOST_COLUMNS = 30  # enough to tell, however wide the table is
_MOST_CELLS = 200_000  # and the longer it is, the fewer columns it takes
_TOTAL = re.compile(r"\b((sub|grand ?)?total\w{0,2}|sum|all|overall)\b", re.I)
_MEAN = re.compile(r"\b(mean|average|avg)\b", re.I)


class NonData(NamedTuple):
    """Masks of the rows that are not observations, and notes."""

    summaries: Mask
    footnotes: Mask  # blank rows and headings too
    left_out: str = ""  # names the summaries
    kept: str = ""  # names a row that is called "Total" but is none

    @property
    def observations(self) -> Mask:
        return ~(self.summaries | self.footnotes)


def find_non_data(columns: Sequence[Column], index: Column | None, strict: bool = True) -> NonData:
    """Search columns whose text is not parsed yet. If `strict`, a doubtful row is an error."""
    values, labels = _numbers(columns)
    has_numbers, stray = ~np.isnan(values).all(axis=1), labels != ""
    filled = np.sum([~column.missing for column in columns], axis=0)
    footnotes = ~has_numbers & (filled < len(columns)) & ((filled <= 1) | stray)
    footnotes &= has_numbers.any()  # a table with no numbers has no notes on them

    texts = [c.values for c in (index, *columns) if c and c.kind in ("text", "category")]
    for words in texts:  # a row's label is its first text, unless another says "Total"
        says_total = set(filter(_TOTAL.search, set(words)))
        first = np.flatnonzero(labels == "")
        labels[first] = [word if is_label(word) else "" for word in words[first]]
        labels = np.where([word in says_total for word in words], words, labels)
    mean = np.array([bool(_MEAN.search(label)) for label in labels])
    total = np.array([bool(_TOTAL.search(label)) for label in labels]) | (stray & ~mean)
    for words in texts:  # among values that repeat, a lone "average" is a rating and no label
        counts = Counter(filter(None, words))
        if len(counts) < counts.total():
            mean &= (words != labels) | np.array([counts[word] > 1 for word in words])
    uses = Counter(labels[total | mean])  # a rating of "average" in many rows is only a category
    labelled = np.array([uses.get(label) == 1 for label in labels])

    def names(rows: Iterable[int]) -> str:
        return listed([repr(labels[row]) if labels[row] else f"row {row + 1:,}" for row in rows])

    values = values[:, : max(_MOST_CELLS // len(values), 4)]
    searched: Mask = np.count_nonzero(~np.isnan(values), axis=1) > 0
    body = np.flatnonzero(searched)
    while found := sure_summaries(values[body], labelled[body]):
        body = np.delete(body, found)
    texts = [words[body] for words in texts]
    if strict and (found := doubtful_summaries(values[body], total[body], mean[body], texts)):
        raise ValueError(
            f"The numbers in {names(body[found])} seem to add up other rows of the table, or to "
            "average them, but may be data. Remove all totals, subtotals and means from the table "
            "or, to use every row, pass plain arrays, as with .to_numpy()."
        )
    summaries = searched.copy()
    summaries[body] = False
    left_out = names(np.flatnonzero(summaries))
    if summaries.sum() == 1 and summaries[-1]:
        left_out = f"the last row, {left_out},"
    called = [row for row in body[labelled[body]] if len(labels[row].split()) == 1]
    kept = f"{names(called)} kept as data (not a total or mean of others)" if called else ""
    left_out = left_out and f"{left_out} left out (a total or mean of others)"
    return NonData(summaries, footnotes, left_out, kept)


def _numbers(columns: Sequence[Column]) -> tuple[Array, NDArray[np.object_]]:
    """The columns of numbers, and for each row any word that stands among them."""
    stray = np.full(len(columns[0].values), "", object)
    distinct: dict[bytes, Array] = {}
    for column in columns:
        if (numbers := numbers_among_text(column)) is None:
            continue
        for row in np.flatnonzero(numbers.missing & ~column.missing):
            if is_label(column.values[row]):
                stray[row] = column.values[row]
        x = np.where(np.abs(numbers.values) < 1e100, numbers.values, np.nan)  # safe to cube
        if not is_row_counter(numbers):  # proportional columns add up together, so count once
            distinct.setdefault((x / np.nanmax(np.abs(x), initial=1e-100)).round(9).tobytes(), x)
    return np.array([*distinct.values()]).reshape(-1, len(stray)).T, stray
