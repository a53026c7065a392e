"""A matrix to decompose, from a picture, an array or a data frame."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from itertools import compress
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from narwhals import dependencies
from numpy.typing import NDArray
from PIL import Image

from regwidgets.arrays import LARGEST
from regwidgets.data import pictures
from regwidgets.data.columns import Column, printable, read_column
from regwidgets.data.frames import as_array, is_records, read_frame
from regwidgets.data.non_data import MOST_COLUMNS, find_non_data
from regwidgets.data.parsing import parse_text
from regwidgets.data.screening import missing_note, screen, why_not_a_feature
from regwidgets.datasets import Dataset

MAX_CELLS = 4_000_000
MOST_LABELS = 40


@dataclass(frozen=True, eq=False, repr=False)
class Matrix:
    """`values` is m×n, or m×n×3 for colour, read-only and in the units that it came in."""

    values: NDArray[np.float64]
    black_and_white: tuple[float, float] | None = None  # their values, if this is a picture
    row_labels: tuple[str, ...] = ()
    column_labels: tuple[str, ...] = ()
    note: str = ""
    left_out: str = ""  # the part of the note that says which rows and columns were dropped
    call: str = ""  # the bundled data set that this is
    path: str = ""  # or the file that it was read from

    def __post_init__(self) -> None:
        values = np.array(self.values, float, order="C")
        values.flags.writeable = False
        object.__setattr__(self, "values", values)

    @property
    def shape(self) -> tuple[int, int]:
        return self.values.shape[0], self.values.shape[1]

    @property
    def is_picture(self) -> bool:
        return self.black_and_white is not None


def read_matrix(
    A: Any,
    picture: bool | None = None,
    row_labels: Iterable[object] | None = None,
    column_labels: Iterable[object] | None = None,
) -> Matrix:
    """`picture` says whether an array is one; only a picture is ever shrunk."""
    if picture not in (None, True, False):
        raise ValueError(f"picture must be True, False or None, not {picture!r}.")
    matrix = _read(A, picture)
    rows, columns = matrix.shape
    if row_labels is not None:
        matrix = replace(matrix, row_labels=_labels(row_labels, rows, "row"), call="", path="")
    if column_labels is not None:
        labels = _labels(column_labels, columns, "column")
        matrix = replace(matrix, column_labels=labels, call="", path="")
    return matrix


def _read(A: Any, picture: bool | None) -> Matrix:
    if isinstance(A, Dataset):
        matrix = _from_array(A.X, not A.feature_names)
        return replace(matrix, column_labels=A.feature_names, call=A.call)
    if isinstance(A, Image.Image):
        return _picture(*pictures.from_image(A))
    if isinstance(A, str | os.PathLike):
        return replace(_picture(*pictures.from_file(os.path.expanduser(A))), path=os.fspath(A))
    if hasattr(A, "read") and hasattr(A, "seek"):
        return _picture(*pictures.from_file(A))
    if isinstance(A, Mapping) or is_records(A) or dependencies.is_pandas_like_dataframe(A):
        return _from_frame(A)
    if isinstance(nw.from_native(A, pass_through=True), nw.DataFrame | nw.LazyFrame):
        return _from_frame(A)
    if hasattr(A, "toarray"):  # a SciPy sparse matrix
        _check_size(*A.shape)
        A = A.toarray()
    return _from_array(as_array(A, "A"), picture)


def _from_array(array: NDArray[Any], picture: bool | None) -> Matrix:
    if array.ndim not in (2, 3) or not array.size or (array.ndim == 3 and picture is False):
        raise ValueError(
            f"A must be a matrix, a picture or a data frame, but it has shape {array.shape}. "
            "Pass rows and columns, such as [[1, 2], [3, 4]]."
        )
    if picture is None:  # bytes that are too many for a matrix can only be a grey photograph
        picture = array.ndim == 3 or (array.dtype == np.uint8 and array.size > MAX_CELLS)
    if picture:
        pictures.checked_size(*array.shape[:2])
        return _picture(*pictures.from_array(_real(array)))
    _check_size(*array.shape)
    return Matrix(_real(array))


def _real(array: NDArray[Any]) -> NDArray[Any]:
    """`array` as real numbers, or an error that names the first cell that is not one."""
    if array.dtype.kind not in "biuf" or np.ma.is_masked(array):
        column = parse_text(read_column(array.ravel(), "A", "A"))
        if column.kind not in ("number", "boolean"):
            example = next(x for x in array.ravel().tolist() if not isinstance(x, int | float))
            raise ValueError(f"A must hold real numbers, not {example!r}. Convert it first.")
        array = column.values.reshape(array.shape)
    array = np.asarray(array)
    if (
        array.dtype.kind == "f"
        and not -LARGEST <= float(array.min()) <= float(array.max()) <= LARGEST
    ):
        cell = np.argwhere(~(np.abs(array.astype(float)) <= LARGEST))[0].tolist()
        raise ValueError(
            f"A{cell} is {array[tuple(cell)]}, and a decomposition needs an ordinary number in "
            "every cell. Replace it, or remove its row or column."
        )
    return array


def _picture(pixels: NDArray[Any], size: tuple[int, int]) -> Matrix:
    note = "{:,} × {:,} pixels".format(*pixels.shape)
    if pixels.shape[:2] != size:
        note = "shrunk from {:,} × {:,} to ".format(*size) + note
    return Matrix(_real(pixels), pictures.value_range(pixels), note=note)


def _from_frame(source: Any) -> Matrix:
    frame = read_frame(source, "A", MAX_CELLS)
    _check_size(frame.n_rows, len(frame.keys))
    if not (frame.keys and frame.n_rows):
        raise ValueError("A has no numbers: it is empty.")
    columns = frame.columns()
    non_data = find_non_data(columns[:MOST_COLUMNS], frame.index_column())
    body = non_data.observations
    columns = [column.take(body) for column in columns]
    kept, notes = screen(dict(enumerate(columns)), _why_not_in_matrix, body[body])
    if not kept:
        raise ValueError(f"A has no numbers: {'; '.join(notes)}.")
    values = np.array([column.values for column in kept.values()]).T
    complete = ~np.isnan(values).any(axis=1)
    if not complete.any():
        raise ValueError("Every row of A has a missing value. Fill them in, as with fillna.")
    _real(np.nan_to_num(values, posinf=np.inf, neginf=-np.inf))
    others = [column for j, column in enumerate(columns) if j not in kept]
    index = None if frame.index is None else frame.index[body]
    n_missing = int((~complete).sum() + non_data.footnotes.sum())
    labels = _row_labels(index, others) if complete.sum() <= MOST_LABELS else ()
    left_out = "; ".join(filter(None, [missing_note(n_missing), non_data.left_out, *notes]))
    return Matrix(
        values[complete],
        row_labels=tuple(map(printable, compress(labels, complete))),
        column_labels=tuple(column.name for column in kept.values()),
        note="; ".join(filter(None, [left_out, non_data.kept])),
        left_out=left_out,
    )


def _row_labels(index: Any, left_out: list[Column]) -> Iterable[object]:
    """An index that is more than row numbers, or else the first column of text."""
    if index is not None and (index.dtype.kind != "i" or index.name):
        levels = [index.get_level_values(k).astype(str) for k in range(index.nlevels)]
        return [" ".join(map(str, parts)) for parts in zip(*levels, strict=True)]
    return next((column.values for column in left_out if column.kind in ("text", "category")), ())


def _why_not_in_matrix(column: Column) -> str | None:
    return why_not_a_feature(column) or (
        None if column.kind in ("number", "boolean") else "not numbers"
    )


def _labels(labels: Iterable[object], size: int, side: str) -> tuple[str, ...]:
    names = tuple(map(printable, labels)) if np.iterable(labels) else ()
    if len(names) != size:
        raise ValueError(f"{side}_labels must hold {size:,} names, one for each {side} of A.")
    return names


def _check_size(rows: int, columns: int) -> None:
    if rows * columns > MAX_CELLS:
        raise ValueError(
            f"A matrix may have at most {MAX_CELLS:,} cells, and A is {rows:,} × {columns:,}. "
            "Pass a sample such as A[::2, ::2] or, to have a photograph shrunk, picture=True."
        )
