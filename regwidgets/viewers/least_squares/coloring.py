"""Colouring points by a column: reading it, the marks, and their key or colour bar."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap, Normalize, to_hex

from regwidgets.arrays import LARGEST, Array, Indices
from regwidgets.data import Table
from regwidgets.data.frames import read_frame
from regwidgets.data.parsing import parse_text
from regwidgets.datasets import Dataset
from regwidgets.engine import Params, Stage, Theme, glyphs
from regwidgets.plotting.labels import LINE_HEIGHT, panel_labels
from regwidgets.plotting.scales import span
from regwidgets.plotting.scatter import data_dots
from regwidgets.text import count

# Each category's marker, and the character that stands for it in the key.
_MARKERS = {"o": "●", "s": "■", "^": "▲", "D": "◆", "v": "▼", "P": "✚", "X": "✖", "*": "★"}
_SHADES = 16  # of a number's colours
_NAME_ROOM = 110  # pixels
_DAYS_IN_A_YEAR = 365.2425


@dataclass(frozen=True, eq=False)
class Coloring:
    """A word or a number for each of the user's rows, None where there is none.

    The last is None too, for the points that are added, whose `Table.source_rows` is −1.
    """

    name: str
    values: tuple[Any, ...]

    def of(self, table: Table) -> list[Any]:
        return [self.values[row] for row in table.source_rows]

    @cached_property
    def _known(self) -> list[Any]:
        return [value for value in self.values if value is not None]

    @cached_property
    def limits(self) -> tuple[float, float] | None:
        """The ends of the colour bar. Words have a key instead, and so have one or two numbers."""
        if len(set(self._known)) <= 2 or isinstance(self._known[0], str):
            return None
        return span(self._known, 0)

    @cached_property
    def levels(self) -> list[Any]:
        """The categories that have a colour: the commonest, if there are many."""
        return sorted(level for level, _ in Counter(self._known).most_common(len(_MARKERS)))

    @cached_property
    def groups(self) -> Indices:
        """For each of `values`, its shade or its place among `levels`; −1 for grey."""
        if self.limits is None:
            places = {level: i for i, level in enumerate(self.levels)}
            return np.array([places.get(value, -1) for value in self.values])
        shares = (np.array(self.values, float) - self.limits[0]) / np.ptp(self.limits)
        shades: Indices = np.nan_to_num(np.minimum(shares * _SHADES, _SHADES - 1), nan=-1).astype(
            int
        )
        return shades

    def styles(self, theme: Theme) -> list[tuple[str, str]]:
        """Each group's colour and marker. Orange is left to the guess, and yellow is left out."""
        if self.limits:
            along = np.linspace(0.25 if theme.dark else 0, 0.85, _SHADES)
            return [(to_hex(color), "o") for color in colormaps["viridis"](along)]
        hues = [hue for hue in theme.series if hue != theme.orange] * 2
        return list(zip(hues, _MARKERS, strict=False))[: len(self.levels)]


def read_coloring(color: Any, source: Any, table: Table) -> Coloring:
    """`color` is a column's name in `source`, from which `table` was read, or a value a row."""
    if isinstance(source, Dataset):
        columns = dict(zip(source.feature_names, source.X.T, strict=True))
        source = columns | {source.target_name: source.y}
    whole = read_frame(source, "data")
    if isinstance(color, str | int):
        whole = whole.with_index_as_columns()
        try:
            frame = whole.only(whole.find([color]))
        except ValueError as error:
            raise ValueError(f"color must name a column, or give a value a row. {error}") from None
    else:
        frame = read_frame(color, "color").in_order_of(whole, "color", "the data")
    if len(frame.keys) != 1:
        raise ValueError(f"color has {count(len(frame.keys), 'column')}. Pass one.")
    column, name = frame.column(0), frame.name(0) if frame.named else ""
    # Text in a table may be numbers or dates that a file left unread. Text typed out stays text.
    if not isinstance(color, list | tuple | dict):
        with suppress(ValueError):  # labels such as 1, 2 and 2b are categories
            column = parse_text(column)
    values, usable = column.values, ~column.missing
    if column.kind == "number":
        usable &= np.abs(values) <= LARGEST
    elif column.kind == "boolean":
        values = np.where(values == 1, "True", "False")
    elif column.kind == "date":
        values = 1970 + (values - np.datetime64("1970")) / np.timedelta64(1, "D") / _DAYS_IN_A_YEAR
    elif column.kind == "duration":
        values, name = values / np.timedelta64(1, "D"), f"{name} (days)".strip()
    usable &= np.isin(np.arange(len(usable)), table.source_rows)  # rows left out set no colour
    if column.kind == "other" or not usable.any():
        raise ValueError("color has no word or number for any row that is fitted. Pass another.")
    kept = [value if ok else None for value, ok in zip(values.tolist(), usable, strict=True)]
    return Coloring(name, (*kept, None))


class ColoredDots:
    """Marks for rows of the table. Those with no colour, so by default all, are in `plain`."""

    def __init__(
        self, stage: Stage, ax: Axes, p: Params, gid: str = "points", hollow: bool = False
    ) -> None:
        self._coloring: Coloring | None = p._coloring
        n_rows, styles = p._given.n_rows, p._coloring.styles(stage.theme) if p._coloring else []
        self.plain, self._groups = data_dots(stage, ax, n_rows, gid), []
        for i, (color, marker) in enumerate(styles):
            self._groups.append(
                data_dots(stage, ax, n_rows, f"{gid}_{i}", color=color, marker=marker)
            )
        for dots in (self.plain, *self._groups) if hollow else ():
            dots.set(markerfacecolor="none", markeredgecolor=dots.get_color())
            dots.set(markeredgewidth=1.3, zorder=1.5)

    def show(self, table: Table, rows: Indices, x: Array, y: Array) -> None:
        """`x` and `y` place these `rows` of the table."""
        groups = np.full(len(rows), -1)
        if self._coloring:
            groups = self._coloring.groups[table.source_rows[rows]]
        for group, dots in enumerate([self.plain, *self._groups], -1):
            dots.set_data(x[groups == group], y[groups == group])


def draw_key(stage: Stage, ax: Axes, coloring: Coloring, given: Table) -> None:
    """Say what the colours mean, to the right of `ax`."""
    theme, styles = stage.theme, coloring.styles(stage.theme)
    if coloring.limits:
        shades = ListedColormap([color for color, _ in styles])
        stage.colorbar(ax, ScalarMappable(Normalize(*coloring.limits), shades))
        name = panel_labels(stage, ax, "color_key", False, ha="right", offset=(40, 14))
        name.set_labels([glyphs.shorten(coloring.name, _NAME_ROOM)], 1, 1)
        stage.pad(ax, top=0 if ax.get_title() else 20)
        return
    words = [level if isinstance(level, str) else f"{level:.15g}" for level in coloring.levels]
    texts = [glyphs.shorten(coloring.name, _NAME_ROOM)]
    for (_, marker), word in zip(styles, glyphs.shorten_all(words, _NAME_ROOM), strict=True):
        texts.append(f"{_MARKERS[marker]} {word}")
    inks = [theme.ink, *(theme.readable(color) for color, _ in styles)]
    if grey := set(coloring.of(given)) - set(coloring.levels):
        texts.append("● missing" if grey == {None} else "● other")
        inks.append(theme.muted)
    stage.pad(ax, right=max(map(glyphs.width, texts)) + 8)
    key = panel_labels(stage, ax, "color_key", False, ha="left", offset=(8, 0))
    key.set_labels(
        texts, 1, 1 - (LINE_HEIGHT + 2) * (np.arange(len(texts)) + 0.4) / ax.bbox.height, inks
    )
