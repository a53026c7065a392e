"""How axes look. Everything is set on the artists: `rcParams` is the user's, to read or change."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis, XAxis
from matplotlib.figure import Figure
from matplotlib.text import Text

from regwidgets.engine import glyphs
from regwidgets.engine.matplotlib_internals import setting_up
from regwidgets.engine.theme import Theme, font, font_families
from regwidgets.text import number, superscript

TICK_TEXT = 13.0
_TICK_ROOM = 8.0  # a tick mark and the gap to its label
_LABEL_ROOM = 22.0
_TITLE_ROOM = 28.0
_NEXT_LINE = 17.0
_EDGE = 10.0
_DATA_MARGIN = 0.05  # matplotlib's default, whatever the user has set
_OVERHANG = 2 * _EDGE  # how much longer than its panel a label may be


class PlainNumbers(ticker.Formatter):
    """Whole tick values, with as many digits as tell them apart: no offset in a corner."""

    def __call__(self, x: float, pos: int | None = None) -> str:
        return number(x, 6)

    def format_ticks(self, values: Sequence[float]) -> list[str]:
        step = min(np.abs(np.diff(values)), default=0.0)
        if not step:
            return [self(value) for value in values]
        digits = math.ceil(math.log10(max(map(abs, values)) / step)) + 2
        return [number(0 if abs(v) < step * 1e-6 else v, min(digits, 16)) for v in values]


def _power_of_ten(value: float, _position: int | None) -> str:
    exponent = math.log10(value) if value > 0 else 0
    if abs(exponent) < 3.5 or abs(exponent - round(exponent)) > 1e-9:
        return number(value)
    return f"10{superscript(round(exponent))}"


def style(ax: Axes, theme: Theme) -> None:
    """The look of new axes; a viewer may change any of it."""
    ax.set(facecolor="none", axisbelow=True)
    _reset_data_margins(ax)
    ax.set_prop_cycle(color=theme.series)
    for side, spine in ax.spines.items():
        spine.set(visible=side in ("left", "bottom"), edgecolor=theme.grey, linewidth=1)
    with setting_up(ax):
        ax.tick_params(which="both", top=False, right=False, labeltop=False, labelright=False)
        ax.tick_params(bottom=True, left=True, labelbottom=True, labelleft=True)
    style_ticks(ax, theme)


def _reset_data_margins(ax: Axes) -> None:
    if ax.get_xmargin() == ax.get_ymargin() == _DATA_MARGIN:
        return
    xlim, ylim = ax.get_xlim(), ax.get_ylim()
    ax.set(xmargin=_DATA_MARGIN, ymargin=_DATA_MARGIN)
    if ax.name == "rectilinear":  # or empty axes would shrink to the margins alone
        ax.set_xlim(xlim, auto=None, emit=False)
        ax.set_ylim(ylim, auto=None, emit=False)


def style_ticks(ax: Axes, theme: Theme) -> None:
    """Short grey ticks that point outwards, and no grid."""
    with setting_up(ax):
        ax.tick_params(which="both", gridOn=False, direction="out", color=theme.grey, width=1)
        ax.tick_params(length=4, pad=4, labelsize=TICK_TEXT, labelcolor=theme.muted)


def choose_ticks(axis: Axis, length: float) -> None:
    """Ticks that suit `length` pixels, where the viewer has not chosen its own."""
    axis.set_minor_locator(ticker.NullLocator())
    locator, formatter = axis.get_major_locator(), axis.get_major_formatter()
    low, high = sorted(axis.get_view_interval())
    if type(formatter) is ticker.ScalarFormatter:
        axis.set_major_formatter(PlainNumbers())
    elif isinstance(formatter, ticker.LogFormatter):
        axis.set_major_formatter(ticker.FuncFormatter(_power_of_ten))
    across = isinstance(axis, XAxis)
    if type(locator) is ticker.AutoLocator:
        widest = max(map(len, PlainNumbers().format_ticks(locator.tick_values(low, high))))
        spacing = max(56, 8.5 * widest + 22) if across else 42
        bins = int(np.clip(length / spacing, 1, 8))
        fewest = 1 if across and length < 1.5 * spacing else 2
        axis.set_major_locator(ticker.MaxNLocator(bins, steps=[1, 2, 5, 10], min_n_ticks=fewest))
    elif type(locator) is ticker.LogLocator:
        most = max(2, int(length / (58 if across else 34)))
        first, last = math.ceil(math.log10(low) - 1e-9), math.floor(math.log10(high) + 1e-9)
        if last > first:
            stride = math.ceil((last - first + 1) / most)
            powers = [10.0**k for k in range(first, last + 1) if k % stride == 0]
            axis.set_major_locator(ticker.FixedLocator(powers))
        else:
            axis.set_major_locator(ticker.LogLocator(subs=(1, 2, 5)))


def tick_labels(axis: Axis) -> list[str]:
    """The texts of the ticks that are in view, found without making a tick."""
    if not (axis.axes.axison and axis.get_visible()):
        return []
    places = np.asarray(axis.get_majorticklocs())
    low, high = sorted(axis.get_view_interval())
    slack = 1e-9 * (high - low)
    texts = axis.get_major_formatter().format_ticks(list(places))
    return [
        t for t, at in zip(texts, places, strict=True) if t and low - slack <= at <= high + slack
    ]


def tick_width(axis: Axis) -> float:
    """The pixels that the ticks of a vertical axis take, with their labels."""
    return max((_TICK_ROOM + glyphs.width(t, TICK_TEXT) for t in tick_labels(axis)), default=0.0)


def _tick_height(axis: Axis) -> float:
    lines = max((text.count("\n") + 1 for text in tick_labels(axis)), default=0)
    return _TICK_ROOM + 1.2 * TICK_TEXT * lines if lines else 0.0


def _title(ax: Axes) -> str:
    return "".join(ax.get_title(side) for side in ("left", "center", "right"))


def _room_for(text: str, first_line: float) -> float:
    """The pixels that a label or title takes, at right angles to its lines."""
    return first_line + _NEXT_LINE * text.count("\n") if text else 0.0


def _size(ax: Axes) -> tuple[float, float]:
    """The width and height of a panel, before an equal aspect takes some of either."""
    box = ax.get_position(original=True).transformed(ax.figure.transSubfigure)
    return box.width, box.height


def _wrap_labels(ax: Axes) -> None:
    width, height = _size(ax)
    title = glyphs.wrap(_title(ax), width + _OVERHANG)
    ax.set_title("", loc="left")
    ax.set_title("", loc="right")
    ax.title.set_text(title)
    ax.xaxis.label.set_text(glyphs.wrap(ax.get_xlabel(), width + _OVERHANG))
    ax.yaxis.label.set_text(glyphs.wrap(ax.get_ylabel(), height + _OVERHANG))


def _fitted(text: str, room: float) -> str:
    """A wrapped label in its final room, which may turn out to hold it on one line after all."""
    one_line = text.replace(" \n", " ")
    if glyphs.width(one_line) <= room:
        return one_line
    return glyphs.cut(text.replace(" \n", "\n"), room)


def margins(ax: Axes) -> tuple[float, float, float, float]:
    """The pixels that ticks, labels and the title need: left, bottom, right and top.

    A label or title that is longer than the panel is first broken into two lines.
    """
    _wrap_labels(ax)
    overhang = max((glyphs.width(t, TICK_TEXT) / 2 for t in tick_labels(ax.xaxis)[-1:]), default=0)
    left = tick_width(ax.yaxis) + _room_for(ax.get_ylabel(), _LABEL_ROOM) + 4
    bottom = _tick_height(ax.xaxis) + _room_for(ax.get_xlabel(), _LABEL_ROOM) + 2
    return (
        max(left, overhang, _EDGE),
        max(bottom, _EDGE),
        max(overhang + 2, _EDGE),
        max(_room_for(_title(ax), _TITLE_ROOM), _EDGE),
    )


def place_labels(ax: Axes, theme: Theme, cell: tuple[float, float]) -> None:
    """Fix the title and labels in place, between the `cell`'s left and right.

    A long one moves off the panel's centre before any of it is cut.
    """
    box, left, right = ax.bbox, cell[0] + 2, cell[1] - 2

    def centre(text: str) -> float:
        half = glyphs.width(text) / 2
        at = min(max(box.x0 + box.width / 2, left + half), right - half)
        return float((at - box.x0) / box.width)

    title, xlabel = (_fitted(text, right - left) for text in (_title(ax), ax.get_xlabel()))
    ink: dict[str, Any] = {"color": theme.ink, "fontproperties": font()}
    ax.set_title(title, loc="center", y=1.0, pad=9)
    ax.title.set(x=centre(title), **ink)
    ax.set_xlabel(xlabel, loc="center", **ink)
    ax.set_ylabel(_fitted(ax.get_ylabel(), _size(ax)[1] + _OVERHANG), loc="center", **ink)
    ax.xaxis.set_label_coords(centre(xlabel), -(_tick_height(ax.xaxis) + 3) / box.height)
    ax.yaxis.set_label_coords(-(tick_width(ax.yaxis) + 5) / box.width, 0.5)


def ignore_user_style(figure: Figure) -> None:
    """Keep the user's style out of a finished figure, and keep its text from being read as TeX."""
    effects = mpl.rcParams["path.effects"]
    for artist in _parts(figure):
        artist.set_sketch_params(None)
        if effects and artist.get_path_effects() == effects:
            artist.set_path_effects([])
        if isinstance(artist, Text):
            artist.set_usetex(False)
            artist.set_parse_math(False)
            artist.set_fontfamily(font_families())


def _parts(artist: Artist) -> Iterator[Artist]:
    yield artist
    if isinstance(artist, Axis):
        # Ticks are made on demand, as copies of the first.
        is_shown = artist.axes.get_visible() and artist.axes.axison
        children = [artist.label, artist.offsetText, *(artist.majorTicks if is_shown else ())]
    else:
        children = artist.get_children()
    for child in children:
        yield from _parts(child)
