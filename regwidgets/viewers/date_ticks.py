"""Calendar ticks on an axis that counts days from a date."""

import datetime as dt
from collections.abc import Sequence

import numpy as np
from matplotlib import dates, ticker

_ROOM = 95  # pixels for each tick
_CALENDAR = (dt.datetime(1000, 1, 1), dt.datetime(9000, 1, 1))


class DateLocator(ticker.Locator):
    def __init__(self, start: np.datetime64) -> None:
        self._origin = float(dates.date2num(start))

    def __call__(self) -> Sequence[float]:
        assert self.axis is not None
        box = self.axis.axes.bbox  # type: ignore[union-attr]
        across = getattr(self.axis, "axis_name", "x") == "x"
        most = int(np.clip(box.width / _ROOM if across else box.height / 45, 2, 8))
        ends = np.clip(
            np.add(self.axis.get_view_interval(), self._origin), *dates.date2num(_CALENDAR)
        )
        if abs(ends[1] - ends[0]) * 86_400 < 4:
            return list(ends[0] - self._origin + np.diff(ends) * (0.15, 0.85))
        # Asked for plenty and then thinned, since it warns when it cannot meet a tight bound.
        calendar = dates.AutoDateLocator(dt.UTC, minticks=2, maxticks=12)
        ticks = np.asarray(calendar.tick_values(*dates.num2date(np.sort(ends), dt.UTC)))
        ticks = ticks[(ticks >= ends.min()) & (ticks <= ends.max())]
        return list(ticks[:: max(1, -(-len(ticks) // most))] - self._origin)


class DateFormatter(ticker.Formatter):
    """ISO dates, cut after the last part that the ticks need."""

    def __init__(self, start: np.datetime64) -> None:
        self._start = start

    def __call__(self, x: float, pos: int | None = None) -> str:
        return self.format_ticks([x])[0]

    def format_ticks(self, values: Sequence[float]) -> list[str]:
        times = self._start + np.round(np.multiply(values, 86_400e3)).astype("timedelta64[ms]")
        units = ("Y", "M", "D", "m", "s", "ms")
        unit = next(u for u in units if (times == times.astype(f"datetime64[{u}]")).all())
        texts = np.datetime_as_string(times, unit)  # type: ignore[call-overload]
        return ["\n".join(text.split("T")[::-1]) for text in texts]
