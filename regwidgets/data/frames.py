"""Anything with rows and columns, behind one interface. Its size is known before it is read."""

import os
from collections.abc import Callable, Hashable, Iterator, KeysView, Mapping, Sequence, ValuesView
from dataclasses import dataclass, replace
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from narwhals import dependencies

from regwidgets.data.columns import Column, level_name, printable, read_column
from regwidgets.data.table import default_names
from regwidgets.text import count, suggestion


@dataclass(frozen=True)
class RawTable:
    """A data frame, a series, an array, a dict of columns or a list of records."""

    keys: Sequence[Hashable]  # the columns' labels, as the user would index them
    n_rows: int
    source: Callable[[int], Any]  # a column by position, as an array or a series
    named: bool = True
    index: Any = None  # pandas' row labels
    flat: bool = False  # given in one dimension

    def name(self, position: int) -> str:
        key = self.keys[position]
        return printable(" ".join(map(str, key)).strip() if isinstance(key, tuple) else key)

    def column(self, position: int) -> Column:
        return read_column(self.source(position), self.keys[position], self.name(position))

    def columns(self) -> list[Column]:
        return [self.column(j) for j in range(len(self.keys))]

    @property
    def is_plain(self) -> bool:
        """Whether this is a bare array or list, with no labels for its columns or rows."""
        return not self.named and self.index is None

    def index_column(self) -> Column | None:
        """pandas' row labels, unless they are all numbers or dates."""
        if self.index is None or self.index.dtype.kind != "O":
            return None
        labels = (x if isinstance(x, tuple) else (x,) for x in self.index.tolist())
        words = [" ".join(map(level_name, label)).strip() for label in labels]
        return Column(None, "index", "text", np.array(words, object))

    def only(self, positions: Sequence[int]) -> "RawTable":
        keys = [self.keys[j] for j in positions]
        return replace(self, keys=keys, source=lambda j: self.source(positions[j]))

    def find(self, wanted: Sequence[Hashable]) -> list[int]:
        """The positions of the columns with these labels."""
        places: dict[Hashable, list[int]] = {}
        for position, key in enumerate(self.keys):
            places.setdefault(key, []).append(position)
        for key in wanted:
            if key not in places:
                raise ValueError(f"There is no column {key!r}.{self._advice(key)}")
            if len(places[key]) > 1:
                raise ValueError(f"{len(places[key])} columns are called {key!r}. Rename them.")
        return [places[key][0] for key in wanted]

    def _advice(self, key: Hashable) -> str:
        if len(self.keys) == 1 and any(mark in str(self.keys[0]) for mark in ";\t|,"):
            return (
                f" The only column is {self.keys[0]!r}: was the file read with the wrong separator?"
            )
        if any(str(known).startswith(("Unnamed: 1", "_duplicated_")) for known in self.keys[1:2]):
            return " Some columns have no name: does the file have a title above its header?"
        return suggestion(key, self.keys)

    def with_index_as_columns(self) -> "RawTable":
        """A named pandas index can be asked for like a column."""
        names = [n for n in getattr(self.index, "names", ()) if n not in (None, *self.keys)]
        width = len(self.keys)

        def source(j: int) -> Any:
            if j < width:
                return self.source(j)
            return self.index.get_level_values(names[j - width]).to_series()

        return replace(self, keys=[*self.keys, *names], source=source)

    def in_order_of(self, other: "RawTable", name: str, other_name: str) -> "RawTable":
        """These rows paired with those of `other`: by label if both have labels."""
        if self.n_rows != other.n_rows:
            turned = len(other.keys) == self.n_rows and not other.named
            remedy = f"If each column of {other_name} is an example, pass its transpose."
            raise ValueError(
                f"{name} has {count(self.n_rows, 'value')} but {other_name} has "
                f"{count(other.n_rows, 'row')}. {remedy if turned else 'Pass one for each row.'}"
            )
        if self.index is None or other.index is None or self.index.equals(other.index):
            return self
        if self.index.is_unique and other.index.is_unique:
            order = self.index.get_indexer(other.index)
            if (order >= 0).all():
                return replace(self, source=lambda j: self.source(j).take(order), index=other.index)
        raise ValueError(
            f"The indexes of {name} and {other_name} differ, so their rows cannot be matched. Take "
            f"both from one data frame or, to pair them by position, use .to_numpy() on {name}."
        )


def read_frame(source: Any, role: str, max_rows: int | None = None) -> RawTable:
    """`role` is the argument's name, for errors. A lazy frame is collected up to `max_rows`."""
    read_it = "read it first, as with pandas.read_csv, and pass the table."
    if isinstance(source, str):
        raise ValueError(
            f"{role} is the text {source[:80]!r}. If that is a file, {read_it} "
            "If it is a column's name, pass the table too, as data=df."
        )
    if isinstance(source, os.PathLike | bytes) or callable(getattr(source, "read", None)):
        raise ValueError(f"{role} is a file, not a table: {read_it}")
    if dependencies.is_pandas_like_dataframe(source):  # narwhals refuses repeated names
        return RawTable(
            list(source.columns), len(source), _pandas_columns(source), index=source.index
        )
    if dependencies.is_pandas_like_index(source):
        return replace(read_frame(source.to_series(), role), index=None)
    if dependencies.is_pandas_like_series(source):
        return _one_series(source, source.name, source.index)
    if hasattr(source, "isna") and hasattr(source, "dtype") and not hasattr(source, "index"):
        return _one_series(dependencies.get_pandas().Series(source), None)  # extension array
    if isinstance(source, Mapping):
        return _from_mapping(source, role)
    wrapped = nw.from_native(source, pass_through=True, allow_series=True)
    if isinstance(wrapped, nw.Series):
        return _one_series(wrapped.to_native(), wrapped.name or None)
    if isinstance(wrapped, nw.LazyFrame):
        wrapped = (wrapped if max_rows is None else wrapped.head(max_rows + 1)).collect()
        if max_rows is not None and len(wrapped) > max_rows:
            raise ValueError(
                f"This viewer takes at most {count(max_rows, 'row')}, and {role} has more. "
                f"Pass a sample, such as df.collect().sample({max_rows})."
            )
    if isinstance(wrapped, nw.DataFrame):
        names, native = wrapped.columns, wrapped.to_native()
        return RawTable(names, len(wrapped), lambda j: native[names[j]])
    if isinstance(source, Iterator | KeysView | ValuesView):
        source = list(source)
    if is_records(source):
        keys = dict.fromkeys(key for record in source for key in record)
        return _from_mapping({key: [record.get(key) for record in source] for key in keys}, role)
    if hasattr(source, "tocsc"):  # a SciPy sparse matrix, made dense a column at a time
        sparse = source.tocsc()
        return _unnamed(sparse.shape, lambda j: sparse[:, [j]].toarray()[:, 0])
    return _from_array(as_array(source, role), role)


def is_records(source: Any) -> bool:
    """Whether this is a list with a dict for each row."""
    is_list = isinstance(source, list | tuple) and len(source) > 0
    return is_list and all(isinstance(row, Mapping) for row in source)


def _pandas_columns(frame: Any) -> Callable[[int], Any]:
    return lambda j: frame.iloc[:, j]


def _one_series(series: Any, name: Hashable, index: Any = None) -> RawTable:
    key = "x" if name is None else name
    return RawTable([key], len(series), lambda j: series, name is not None, index, flat=True)


def _unnamed(shape: tuple[int, ...], source: Callable[[int], Any]) -> RawTable:
    return RawTable(default_names(shape[1]), shape[0], source, named=False)


def as_array(source: Any, role: str) -> Any:
    """An array that keeps masks, and keeps a list's numbers from turning into text beside text."""
    if isinstance(source, np.ma.MaskedArray):
        return source
    if not isinstance(source, list | tuple):
        array = np.asarray(source)
        if array.ndim == 0 and type(array.item()) is type(source) and np.iterable(source):
            raise ValueError(
                f"{role} cannot be of type {type(source).__name__}. Pass a list or an array."
            )
        return array
    if any(isinstance(item, np.ma.MaskedArray) for item in source):
        source = [item.tolist() if isinstance(item, np.ndarray) else item for item in source]
    try:
        array = np.asarray(source)
    except ValueError:
        sizes = [np.size(np.asarray(row, object)) for row in source]
        odd = next((i for i, size in enumerate(sizes) if size != sizes[0]), 0)
        raise ValueError(
            f"The rows of {role} differ in length: row 0 has {count(sizes[0], 'value')} and row "
            f"{odd} has {sizes[odd]}. Write None where a value is missing."
        ) from None
    return np.array(source, object) if array.dtype.kind in "US" else array


def _from_array(array: Any, role: str) -> RawTable:
    if array.dtype.names and array.ndim == 1:
        return RawTable(array.dtype.names, len(array), lambda j: array[array.dtype.names[j]])
    if array.ndim > 2:
        raise ValueError(
            f"{role} has shape {array.shape}, but a table has only rows and columns. "
            f"Reshape it, as with {role}.reshape(len({role}), -1)."
        )
    matrix = array if array.ndim == 2 else array.reshape(-1, 1)
    return replace(_unnamed(matrix.shape, lambda j: matrix[:, j]), flat=array.ndim < 2)


def _from_mapping(columns: Mapping[Any, Any], role: str) -> RawTable:
    frames = {
        key: read_frame([values] if isinstance(values, str) else values, f"{role}[{key!r}]")
        for key, values in columns.items()
    }
    if not frames:
        return RawTable([], 0, lambda j: None)
    lead = next((key for key in frames if frames[key].index is not None), next(iter(frames)))
    for key, frame in frames.items():
        if len(frame.keys) != 1:
            raise ValueError(f"{role}[{key!r}] has {len(frame.keys)} columns. Give each a name.")
    paired = [s.in_order_of(frames[lead], repr(key), repr(lead)) for key, s in frames.items()]
    rows, index = frames[lead].n_rows, frames[lead].index
    return RawTable(list(frames), rows, lambda j: paired[j].source(0), index=index)
