"""Limits, round numbers and ticks."""

import datetime as dt
import math
from collections.abc import Iterable, Sequence

import numpy as np
from matplotlib import dates, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from numpy.typing import ArrayLike

from regwidgets.arrays import Array
from regwidgets.data import Table
from regwidgets.engine import Stage, glyphs
from regwidgets.engine.axes import TICK_TEXT
from regwidgets.engine.theme import DPI
from regwidgets.text import number, superscript

_CALENDAR = dates.date2num([dt.datetime(1000, 1, 1), dt.datetime(9000, 1, 1)])
_SECONDS_IN_A_DAY = 86_400


def rounded(value: float, digits: int = 2) -> float:
    """`value` to a few significant digits, for a starting value or the end of a slider."""
    return float(f"{value:.{digits}g}")


def ceiling(values: Array) -> float:
    """A number of two digits that no value passes in size; 1 if all are zero."""
    largest = max(values.max(), -values.min())
    if largest < 1e-290:
        return 1.0
    unit = 10.0 ** (math.floor(math.log10(largest)) - 1)
    return rounded(math.ceil(largest / unit - 1e-6) * unit)


def span(values: ArrayLike, margin: float = 0.08) -> tuple[float, float]:
    """Limits around `values`, with a share `margin` of their range to spare on each side."""
    low, high = float(np.min(values)), float(np.max(values))
    size = max(abs(low), abs(high))
    if high - low <= 1e-14 * size:  # constant, or too nearly so to draw
        return low - (0.5 * size or 1.0), high + (0.5 * size or 1.0)
    room = max(margin * (high - low), 1e-13 * size)
    return low - room, high + room


def shares(axis: Axis, values: ArrayLike) -> Array:
    """How far along an axis each value is, from 0 to 1, whatever its scale."""
    scaled = axis.get_transform().transform(np.append(axis.get_view_interval(), values))
    along: Array = (scaled[2:] - scaled[0]) / (scaled[1] - scaled[0])
    return along


def feature_axis(axis: Axis, table: Table, column: int = 0, margin: float = 0.08) -> None:
    """Give either axis of a panel the limits, label and ticks of one feature."""
    letter = axis.axis_name  # type: ignore[attr-defined]
    limits = span(table.X[:, column], margin)
    axis.axes.set(**{f"{letter}lim": limits, f"{letter}label": table.label(column)})
    if (start := table.start_date(column)) is not None:
        axis.set_major_locator(DateLocator(start))
        axis.set_major_formatter(DateFormatter(start))


def label_only_lowest(stage: Stage, column: Iterable[Axes]) -> None:
    """Let panels that stand above one another share the numbers and name of their x axis."""
    if not stage.stacked:
        for ax in [ax for ax in column if ax.get_visible()][:-1]:
            ax.set_xlabel("")
            ax.xaxis.set_major_formatter(ticker.NullFormatter())


def power_of_ten(tick: float, _position: int | None) -> str:
    """The label of a tick at 0, or at a power of ten of either sign."""
    exponent = round(math.log10(abs(tick))) if tick else 0
    if -3 < exponent < 3:
        return number(tick)
    return f"{'−' if tick < 0 else ''}10{superscript(exponent)}"


def signed_log_axis(ax: Axes, unit: float, reach: float) -> None:
    """Make the y axis run to ±`reach`: linear within ±`unit`, and logarithmic beyond."""
    ax.set_yscale("asinh", linear_width=unit)
    ax.set_ylim(-reach, reach)
    ticks = [10.0 ** math.floor(math.log10(reach))]
    if ticks[0] > 3000 * unit:  # there is room for another, half way up
        ticks.append(10.0 ** round(math.log10(ticks[0] * unit / 2) / 2))
    ax.yaxis.set_major_locator(ticker.FixedLocator([0, *ticks, *(-tick for tick in ticks)]))
    ax.yaxis.set_major_formatter(ticker.FuncFormatter(power_of_ten))


class RescalingAxis:
    """A y axis in shares of a unit that each frame names, for values that span powers of ten.

    Its ticks stay at `ticks`, and only their numbers change, so the backdrop need not.
    """

    def __init__(self, stage: Stage, ax: Axes, ticks: Sequence[float], gid: str = "scale") -> None:
        self._ticks = ticks
        ax.set_yticks(ticks, [""] * len(ticks))
        stage.pad(ax, left=8 + glyphs.width("−8.8e−88" if min(ticks) < 0 else "88888", TICK_TEXT))
        self._numbers = stage.labels(
            ax, stage.theme.muted, ha="right", offset=(-8, 0), size=TICK_TEXT
        )
        self._numbers.set(transform=ax.get_yaxis_transform(), gid=gid)

    def show(self, unit: float) -> None:
        self._numbers.set_labels([number(unit * tick, 2) for tick in self._ticks], 0, self._ticks)


class DateLocator(ticker.Locator):
    """matplotlib's calendar ticks, on an axis that counts days from `start`."""

    def __init__(self, start: np.datetime64) -> None:
        self._origin = float(dates.date2num(start))

    def __call__(self) -> Sequence[float]:
        assert isinstance(self.axis, Axis)
        days = np.add(sorted(self.axis.get_view_interval()), self._origin)
        low, high = np.clip(days, *_CALENDAR)
        if (high - low) * _SECONDS_IN_A_DAY < 4:
            return list(low - self._origin + (high - low) * np.array([0.15, 0.85]))
        # Asked for plenty and then thinned, since it warns when it cannot meet a tight bound.
        calendar = dates.AutoDateLocator(dt.UTC, minticks=2, maxticks=12)
        ticks = np.asarray(calendar.tick_values(*dates.num2date([low, high], dt.UTC)))
        ticks = ticks[(ticks >= low) & (ticks <= high)]
        box = self.axis.axes.bbox
        room = box.width / 95 if self.axis is self.axis.axes.xaxis else box.height / 45
        room *= DPI / self.axis.axes.figure.dpi  # a saved picture has more pixels, but no more room
        stride = math.ceil(len(ticks) / int(np.clip(room, 2, 8)))
        return list(ticks[:: max(1, stride)] - self._origin)


class DateFormatter(ticker.Formatter):
    """ISO dates, cut after the last part that the ticks need.

    matplotlib's concise dates put the year in a corner, where the back row would miss it.
    """

    def __init__(self, start: np.datetime64) -> None:
        self._start = start

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.format_ticks([x])[0]

    def format_ticks(self, values: Sequence[float]) -> list[str]:
        milliseconds = np.round(np.multiply(values, 1000 * _SECONDS_IN_A_DAY))
        times = self._start + milliseconds.astype("timedelta64[ms]")
        units = ("Y", "M", "D", "m", "s", "ms")
        unit = next(u for u in units if (times == times.astype(f"datetime64[{u}]")).all())
        texts = np.datetime_as_string(times, unit)  # type: ignore[call-overload]
        return ["\n".join(text.split("T")[::-1]) for text in texts]
