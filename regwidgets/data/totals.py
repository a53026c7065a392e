"""The rows of a spreadsheet that are not observations: totals, subtotals, means and footnotes.

A summary row is recognised by its arithmetic. Each candidate is compared with the rows that it
would summarise, and the agreement is weighed by the chance that an ordinary row would do as well.
A label such as "Total" only lowers the bar. The chances are rough orders of magnitude.
"""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from regwidgets.data.columns import Column, decimal_step
from regwidgets.data.limits import listed
from regwidgets.data.parsing import NO_VALUE, numbers_among_text
from regwidgets.data.screening import is_row_counter

Array = NDArray[np.float64]
Mask = NDArray[np.bool_]

MOST_COLUMNS = 30  # enough to tell, however wide the table is
_MOST_STACKED = 6  # summary rows at one end of a table: total, mean, median, least, most, spread
_UNLIKELY = 2e-3  # a chance below this is not taken for a coincidence
_UNLIKELY_FOR_TWO = 1e-6  # three rows near a line through the origin add up far too easily
_STARTS_AS_NUMBER = re.compile(r"\W*\d")  # "1,200" and "$4" are no labels
_LABEL = re.compile(r"\b((sub|grand)?total\w{0,2}|sum|all|overall|mean|average|avg)\b", re.I)


class NonData(NamedTuple):
    """Masks of the rows that are not observations, and a note on the summaries."""

    summaries: Mask
    footnotes: Mask  # blank rows and headings too
    note: str

    @property
    def observations(self) -> Mask:
        return ~(self.summaries | self.footnotes)


def find_non_data(columns: Sequence[Column], index: Column | None, strict: bool = True) -> NonData:
    """Search columns whose text is not parsed yet. If `strict`, a doubtful total is an error."""
    n_rows = len(columns[0].values)
    texts = [c for c in (index, *columns) if c and c.kind in ("text", "category")]
    numeric: list[Array] = []
    stray = np.zeros(n_rows, bool)
    labels = np.full(n_rows, "", object)  # of the rows that are labelled like summaries
    for column in columns:
        numbers = numbers_among_text(column)
        if numbers is None:
            continue
        for row in np.flatnonzero(numbers.missing & ~column.missing):  # a word among numbers
            word = column.values[row]
            if not (NO_VALUE.fullmatch(word) or _STARTS_AS_NUMBER.match(word)):
                stray[row], labels[row] = True, word
        is_repeat = any(np.array_equal(numbers.values, seen, equal_nan=True) for seen in numeric)
        if not (is_repeat or is_row_counter(numbers)):
            numeric.append(np.where(np.abs(numbers.values) < 1e100, numbers.values, np.nan))
    for column in texts:
        if words := set(filter(_LABEL.search, set(column.values))):
            labels = np.where([word in words for word in column.values], column.values, labels)

    values = np.array(numeric).reshape(-1, n_rows).T
    has_numbers: Mask = np.count_nonzero(~np.isnan(values), axis=1) > 0
    filled = np.sum([~column.missing for column in columns], axis=0)
    footnotes = ~has_numbers & (filled < len(columns)) & ((filled <= 1) | stray)
    footnotes &= has_numbers.any()  # a table with no numbers has no notes on them
    search = _Search(values, has_numbers, labels, texts)
    while (found := search.next_summaries()) is not None:
        search.body = search.body & ~found
    summaries = has_numbers & ~search.body

    def name(row: int) -> str:
        label = labels[row] or next((c.values[row] for c in texts if c.values[row]), "")
        return repr(label) if label else f"row {row + 1:,}"

    if strict and search.doubtful is not None:
        names = listed([name(row) for row in np.flatnonzero(search.doubtful).tolist()])
        raise ValueError(
            f"The numbers in {names} add up other rows of the table, but not clearly enough to "
            "tell a total from an observation. Remove any totals and subtotals from the table or, "
            "to use every row, pass plain arrays, as with .to_numpy()."
        )
    names = listed([name(row) for row in np.flatnonzero(summaries).tolist()])
    if summaries.sum() == 1 and summaries[-1]:
        names = f"the last row, {names},"
    return NonData(summaries, footnotes, names and f"{names} left out (a total or mean of others)")


class _Search:
    """`body` marks the rows that are still taken for observations."""

    def __init__(self, values: Array, body: Mask, labels: NDArray[np.str_], texts: list[Column]):
        self.values, self.body, self.labels = values, body, labels
        self.known = (~np.isnan(values)).astype(float)
        self.filled = np.nan_to_num(values)
        self.steps = np.array([decimal_step(column) for column in values.T])
        self.groups = [_codes(column.values) for column in texts]
        self.doubtful: Mask | None = None

    def next_summaries(self) -> Mask | None:
        """Some more rows that summarise others, if there are any."""
        self.doubtful = None
        if self.body.sum() < 3:
            return None
        for rows, parts in self._candidates():
            parts = parts & self.body & ~rows
            if parts.sum() < 2 * rows.sum():
                continue
            labelled_alike = set(self.labels[rows]) & {
                "",
                *self.labels[parts & (self.labels != "")],
            }
            verdict = self._is_total(rows, parts, labelled=not labelled_alike)
            if verdict is False and rows.sum() == 1:
                verdict = self._is_mean(int(rows.argmax()), parts, labelled=not labelled_alike)
            if verdict is False:
                continue
            # Rows that the summary does not cover have to be summaries themselves.
            others = np.flatnonzero(self.body & ~rows & ~parts).tolist()
            explained = [row for row in others if self._is_statistic(row, parts)]
            is_stray = [row not in explained and self.known[row].all() for row in others]
            if verdict and not any(is_stray):
                return rows | self._mask(explained)
            if self.doubtful is None and parts.sum() > 2 and (verdict or not any(is_stray)):
                self.doubtful = rows
        if (labelled := self._labelled_runs()) is not None:
            return labelled
        largest = self._mask(self._largest()[:1])
        if self._is_total(largest, self.body & ~largest, labelled=False, times=2):
            self.doubtful = largest  # there are subtotals too, which could not be placed
        return None

    def _candidates(self) -> Iterator[tuple[Mask, Mask]]:
        """Rows that may be summaries, each time with the rows that they would cover."""
        order, largest = np.flatnonzero(self.body), self._largest()
        labelled = self.body & (self.labels != "")
        for parts in (self.body, self.body & ~self._mask(largest[:1])):  # without a grand total
            for direction in (1, -1):
                yield from self._subtotals(np.flatnonzero(parts)[::direction])
            for groups in (*self.groups, labelled.astype(int)):
                for rows in self._halves(groups, parts):
                    yield rows, parts
        n_rows = len(order)
        mean = self.body @ self.filled / np.maximum(self.body @ self.known, 1)
        for row in dict.fromkeys([*largest, self._nearest(mean), *np.flatnonzero(labelled)[:10]]):
            rows = self._mask([row])
            yield rows, self.body
            yield rows, ~labelled
            for other in (self.values[row] / max(n_rows - 2, 1), self.values[row]):
                yield rows, ~self._mask([self._nearest(other, rows)])  # its mean, or its repeat
        for size in range(1, min(_MOST_STACKED, n_rows // 2) + 1):
            for stack in (order[-size:], order[:size]):
                for row in stack:
                    yield self._mask([row]), ~self._mask(stack)

    def _labelled_runs(self) -> Mask | None:
        """The labelled rows, if each sums or averages the run of rows beside it, or all rows."""
        marked: Mask = self.body & (self.labels != "")
        plain = self.body & ~marked
        if not 2 <= marked.sum() <= plain.sum():
            return None
        run = np.cumsum(marked)  # rows between two labelled rows share a number

        def is_summary(row: int, side: int) -> bool:
            beside = run[plain & (run < run[row])].max(initial=0) if side < 0 else run[row]
            return any(self._is_statistic(row, p) for p in (plain & (run == beside), plain))

        for side in (-1, 1):
            if all(is_summary(row, side) for row in np.flatnonzero(marked).tolist()):
                return marked
        return None

    def _subtotals(self, order: NDArray[np.intp]) -> Iterator[tuple[Mask, Mask]]:
        """Rows that each add up the rows since the one before, if they run through the table."""
        values, start, ends = self.filled[order], 0, []
        width = 64  # the search looks this far ahead, and further only when it must
        while start < len(order) - 1:
            ahead = values[start : start + width]
            sums, terms = np.cumsum(ahead[:-1], axis=0), np.arange(1, len(ahead))[:, None]
            agree = self._adds_up(ahead[1:], sums, terms)
            compared = np.count_nonzero(ahead[1:], axis=1)
            hits = np.flatnonzero(2 * agree.sum(axis=1) > compared)
            if len(hits):
                start += int(hits[0]) + 2
                ends.append(start - 1)
            elif start + width < len(order):
                width *= 8
            else:
                break
        are_pairs = start <= 3 * len(ends)  # as in Fibonacci's series
        if len(ends) > 1 and not are_pairs and len(order) - start <= _MOST_STACKED:
            yield self._mask(order[ends]), self._mask(order[:start])

    def _halves(self, groups: NDArray[np.intp], parts: Mask) -> Iterator[Mask]:
        """Groups of rows that hold half of a column's sum, as scattered subtotals do."""
        sums = np.array([np.bincount(groups, column * parts) for column in self.filled.T], float).T
        sizes = np.bincount(groups, parts)
        agree = self._adds_up(sums, sums.sum(axis=0) - sums, parts.sum()).any(axis=1)
        for group in np.flatnonzero(agree & (sizes > 1))[:_MOST_STACKED]:
            yield parts & (groups == group)

    def _adds_up(self, total: Array, sums: Array, terms: Array | NDArray[np.intp]) -> Mask:
        """Equality, but for the rounding of each term or of the total to three digits."""
        size = np.abs(total)
        rounding = np.minimum(0.6 * self.steps * np.sqrt(terms + 1), 0.05 * size)
        agree: Mask = (np.abs(total - sums) <= np.maximum(rounding, 0.005 * size)) & (size > 0)
        return agree

    def _is_total(self, rows: Mask, parts: Mask, labelled: bool, times: int = 1) -> bool | None:
        """Whether `rows` together add up `parts`, which count everything `times` times.

        None means that they do in too few columns to be sure, but too well for chance.
        """
        total, sums, terms = rows @ self.filled, parts @ self.filled / times, parts @ self.known
        agree = self._adds_up(total, sums, terms)
        if not agree.any():
            return False
        n_rows, block = int(rows.sum()), self.filled[parts]
        chances: dict[bytes, float] = {}
        for j in np.flatnonzero(agree):
            second, first = np.sort(np.abs(block[:, j]))[-2:]
            if second == 0 or abs(total[j]) == 2 * first == 4 * second:
                continue  # one term is no sum, and 1, 2, 4, 8, ... nearly adds up by itself
            miss = (2 * abs(total[j] - sums[j]) + self.steps[j]) / max(abs(total[j]), first)
            # The more an ordinary row would have to stand out, the less likely it is one.
            height = max(abs(total[j]) / first if n_rows == 1 else terms[j] / n_rows, 1)
            shape = np.round(block[:, j] / sums[j], 6) + 0.0  # proportional columns count once
            chances[shape.tobytes()] = min(max(miss, 1e-12) / height**2, 1)
        compared = (rows @ self.known > 0) & block.any(axis=0)
        # A rate or a price is not added up, but its summary lies within the range of its parts.
        typical = total / np.maximum(rows @ self.known, 1)
        outside = (
            compared & ~agree & ((typical < block.min(axis=0)) | (typical > block.max(axis=0)))
        )
        if outside.sum() >= max(len(chances), 1):
            return False
        if labelled and (chances or agree.sum() > 1):
            return True
        chance = math.prod(chances.values()) * math.comb(int(compared.sum()), len(chances))
        if chance > (_UNLIKELY if parts.sum() > 2 else _UNLIKELY_FOR_TWO):
            return False
        if len(chances) > 1 and (2 * agree.sum() >= compared.sum() or chance < _UNLIKELY**2):
            return True
        return None if chance < _UNLIKELY / 4 else False

    def _is_mean(self, row: int, parts: Mask, labelled: bool) -> bool:
        """Whether a row holds the means of `parts`, in every column that it fills."""
        used = np.flatnonzero((self.known[row] > 0) & (parts @ self.known > 1))
        means = (parts @ self.filled)[used] / (parts @ self.known)[used]
        values = self.values[row, used]
        if not (np.abs(values - means) <= np.maximum(self.steps[used], 1)).any():
            return False
        steps = self._own_steps(row)[used]
        agree = np.abs(values - means) <= 0.501 * steps
        if labelled:
            return bool(2 * agree.sum() > len(used))
        if not agree.all():
            return False
        block = np.where(self.known[parts][:, used] > 0, self.values[parts][:, used], means)
        finer = steps < [decimal_step(column) / 2 for column in block.T]  # 4.5 among whole numbers
        # The middle of a symmetric design is its mean by construction, which proves nothing.
        telling = finer | (np.abs(np.median(block, axis=0) - means) > 1e-6 * block.std(axis=0))
        telling &= np.ptp(block, axis=0) > 0
        best = np.flatnonzero(telling)[: min(len(block) - 2, 4)]
        if len(best) < 2:
            return False
        # The chance of the rounding cell at the centre of a normal distribution like the data's.
        covariance = np.cov(block[:, best].T)
        if np.linalg.det(np.corrcoef(block[:, best].T)) < 1e-9:
            return False
        cell = np.prod(steps[best] * np.where(finer[best], 0.1, 1))
        chance = cell / np.sqrt(np.linalg.det(2 * np.pi * covariance))
        return bool(chance * len(block) < _UNLIKELY / 4)

    def _is_statistic(self, row: int, parts: Mask) -> bool:
        """Whether most of a row is one familiar statistic of `parts`."""
        used = np.flatnonzero((self.known[row] > 0) & (parts @ self.known > 0))
        steps, votes = self._own_steps(row), np.zeros(8)
        sums = self._adds_up(self.filled[row], parts @ self.filled, parts @ self.known)
        for j in used:
            x = self.values[parts & (self.known[:, j] > 0), j]
            spreads = (x.std(), x.std(ddof=min(len(x) - 1, 1)))
            statistics = np.array([x.mean(), np.median(x), x.min(), x.max(), len(x), *spreads])
            votes += [sums[j], *(np.abs(statistics - self.values[row, j]) <= 0.501 * steps[j])]
        return bool(2 * votes.max() > len(used))

    def _own_steps(self, row: int) -> Array:
        """How coarsely each number of a row may have been rounded."""
        values = self.filled[row]
        own = np.array([decimal_step(value) for value in values[:, None]])
        coarsest = np.maximum(self.steps, np.minimum(0.1 * np.abs(values), 1))
        steps: Array = np.maximum(np.minimum(own, coarsest), 1e-9 * np.abs(values))
        return steps

    def _largest(self) -> list[int]:
        """The rows that hold a column's largest number; the one that holds most comes first."""
        rows, wins = np.unique(np.abs(self.filled.T * self.body).argmax(axis=1), return_counts=True)
        return [int(row) for row in rows[np.argsort(-wins)][:3] if self.body[row]]

    def _nearest(self, point: Array, but: Mask | None = None) -> int:
        """The row of the body that is closest to a point, relative to the point's own size."""
        distances = np.abs(self.filled - np.nan_to_num(point)) * self.known
        distances = distances @ np.nan_to_num(1 / (np.abs(point) + self.steps + 1e-100))
        return int(
            np.where(self.body if but is None else self.body & ~but, distances, np.inf).argmin()
        )

    def _mask(self, rows: Sequence[int] | NDArray[np.intp]) -> Mask:
        mask = np.zeros(len(self.body), bool)
        mask[np.asarray(rows, int)] = True
        return mask


def _codes(words: NDArray[np.str_]) -> NDArray[np.intp]:
    numbers: dict[str, int] = {}
    return np.array([numbers.setdefault(word, len(numbers)) for word in words], np.intp)
