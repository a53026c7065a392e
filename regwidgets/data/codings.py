"""How a column becomes features: learnt from the data, and applied again to predict."""

from collections.abc import Hashable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from regwidgets.arrays import LARGEST
from regwidgets.data.columns import Column, level_name, printable
from regwidgets.data.parsing import check_categories, parse_text
from regwidgets.text import suggestion

_DAY = np.timedelta64(1, "D")
_SECONDS_IN = {"days": 86_400, "hours": 3_600, "minutes": 60, "seconds": 1}


@dataclass(frozen=True)
class Coding:
    """Numbers, as they are."""

    key: Hashable
    name: str
    # Values that stood only in rows that were left out, and that count as missing in new rows.
    unfitted: frozenset[str | float] = field(default=frozenset(), kw_only=True)

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name,)

    @property
    def note(self) -> str:
        return ""

    def apply(self, column: Column) -> NDArray[np.float64]:
        """One column for each of `names`, with NaN in the rows that are missing."""
        values = self._expect(column, "numbers", "number", "boolean").values
        if (huge := np.abs(values) > LARGEST).any():
            value = values[huge][0]
            remedy = "Replace it by NaN to leave that row out" if np.isinf(value) else "Rescale it"
            raise ValueError(
                f"Column {self.name!r} holds {value:g}, which cannot be fitted. {remedy}."
            )
        return values[:, None]

    def _expect(self, column: Column, what: str, *kinds: str) -> Column:
        column = parse_text(column)
        if column.kind not in kinds:
            example = column.values[~column.missing][:1].tolist() or [None]
            raise ValueError(f"Column {self.name!r} must hold {what}, not {example[0]!r}.")
        return column


@dataclass(frozen=True)
class Booleans(Coding):
    """True as 1 and False as 0."""

    @property
    def note(self) -> str:
        return f"{self.name} as 0 or 1"


@dataclass(frozen=True)
class Dates(Coding):
    """Days since `start`, the midnight before the first date."""

    start: np.datetime64
    utc_offset: np.timedelta64 | None

    @property
    def note(self) -> str:
        return f"{self.name} in days since {self.start}"

    def apply(self, column: Column) -> NDArray[np.float64]:
        column = self._expect(column, "dates", "date")
        if (column.utc_offset is None) != (self.utc_offset is None):
            had = "no time zone" if self.utc_offset is None else "a time zone"
            raise ValueError(f"Column {self.name!r} had {had} in the fit. Pass the same kind.")
        start = self.start if self.utc_offset is None else self.start - self.utc_offset
        days: NDArray[np.float64] = (column.values - start) / _DAY
        return days[:, None]


@dataclass(frozen=True)
class Durations(Coding):
    unit: str

    @property
    def note(self) -> str:
        return f"{self.name} in {self.unit}"

    def apply(self, column: Column) -> NDArray[np.float64]:
        seconds = _seconds(self._expect(column, "durations", "duration"))
        return seconds[:, None] / _SECONDS_IN[self.unit]


@dataclass(frozen=True)
class Indicators(Coding):
    """Dummy coding: a column of 0 and 1 for each level but the first, which is the baseline."""

    levels: tuple[str, ...]

    @property
    def _coded(self) -> range:
        return range(min(1, len(self.levels) - 1), len(self.levels))

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(f"{self.name} = {printable(self.levels[k])}" for k in self._coded)

    @property
    def note(self) -> str:
        return f"{self.name} as indicators against {printable(self.levels[0])}"

    def apply(self, column: Column) -> NDArray[np.float64]:
        missing = column.missing
        values = column.values[~missing]
        words = list(map(level_name, values.astype(bool) if column.kind == "boolean" else values))
        codes = {level: k for k, level in enumerate(self.levels)}
        if (unseen := next((word for word in words if word not in codes), None)) is not None:
            raise ValueError(
                f"Column {self.name!r} had no {unseen!r} in the rows that were fitted."
                + suggestion(unseen, self.levels)
            )
        indicators = np.full((len(missing), len(self._coded)), np.nan)
        indicators[~missing] = np.equal.outer([codes[word] for word in words], self._coded)
        return indicators


def learn(column: Column) -> Coding:
    """The coding for a column that has no missing values, and whose text has been parsed."""
    key, name = column.key, column.name
    match column.kind:
        case "number":
            return Coding(key, name)
        case "boolean":
            return Booleans(key, name)
        case "date":
            offset = None if column.utc_offset is None else np.timedelta64(column.utc_offset)
            first = column.values.min() if offset is None else column.values.min() + offset
            return Dates(key, name, first.astype("datetime64[D]"), offset)
        case "duration":
            longest = np.abs(_seconds(column)).max()
            units = (unit for unit, size in _SECONDS_IN.items() if longest >= 2 * size)
            return Durations(key, name, next(units, "seconds"))
        case "text" | "category":
            present = set(column.values)
            if column.kind == "text":
                check_categories(name, sorted(present))
            order = dict.fromkeys(column.levels) or sorted(present)
            return Indicators(key, name, tuple(level for level in order if level in present))
    example = next(value for value in column.values if value is not None)
    raise ValueError(
        f"Column {name!r} holds values of type {type(example).__name__}. "
        "Convert them to real numbers, dates or text."
    )


def _seconds(column: Column) -> NDArray[np.float64]:
    values = column.values
    if np.datetime_data(values.dtype)[0] in "YM":  # NumPy will not divide months by seconds
        values = values.astype("timedelta64[s]")
    seconds: NDArray[np.float64] = values / np.timedelta64(1, "s")
    return seconds
