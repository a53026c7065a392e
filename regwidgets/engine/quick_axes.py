"""matplotlib's axes, built in a third of the time.

Making a tick takes about as long as recording a curve. Stock axes make a dozen that they throw
away, and then each one that they draw. These make one for an axis, and copy it.
"""

import contextlib
from collections.abc import Iterator
from copy import copy
from typing import Any

from matplotlib.axes import Axes
from matplotlib.axis import Axis, Tick, XAxis, YAxis
from matplotlib.figure import Figure


class _NoneWhileSettingUp:
    """Stands in for a list of ticks that matplotlib would start on the first look at it."""

    def __set_name__(self, _owner: type, name: str) -> None:
        self._stock = vars(Axis)[name]

    def __get__(self, axis: Any, owner: type) -> Any:
        return [] if axis and axis.axes._is_setting_up else self._stock.__get__(axis, owner)


class _QuickTicks:
    majorTicks: Any = _NoneWhileSettingUp()
    minorTicks: Any = _NoneWhileSettingUp()

    def _get_tick(self: Any, major: bool) -> Tick:
        if made := vars(self).get("majorTicks" if major else "minorTicks"):
            return _twin(made[0])
        tick: Tick = super()._get_tick(major)  # type: ignore[misc]
        tick.set_clip_path(self.axes.patch)
        return tick

    def _copy_tick_props(self, _first: Tick, _twin: Tick) -> None:
        """A twin has them already."""


def _twin(tick: Tick) -> Tick:
    twin = copy(tick)
    for name in ("tick1line", "tick2line", "gridline", "label1", "label2"):
        setattr(twin, name, copy(getattr(tick, name)))
    for label in (twin.label1, twin.label2):
        label.set_fontproperties(label.get_fontproperties())  # a copy, as fonts change in place
    return twin


class _XAxis(_QuickTicks, XAxis):
    pass


class _YAxis(_QuickTicks, YAxis):
    pass


class QuickAxes(Axes):
    _is_setting_up = False

    def __init__(self, *arguments: Any, **options: Any) -> None:
        with setting_up(self):
            super().__init__(*arguments, **options)
            for spine in self.spines.values():
                spine.get_spine_transform()  # its first call starts the ticks afresh

    def _init_axis(self) -> None:
        self.xaxis, self.yaxis = _XAxis(self, clear=False), _YAxis(self, clear=False)
        for side, spine in self.spines.items():
            spine.register_axis(self.xaxis if side in ("bottom", "top") else self.yaxis)


@contextlib.contextmanager
def setting_up(ax: Axes) -> Iterator[None]:
    """In this block, the ticks' settings are noted without making a tick to apply them to."""
    vars(ax)["_is_setting_up"] = True
    try:
        yield
    finally:
        vars(ax).pop("_is_setting_up", None)


class QuickFigure(Figure):
    """Every way of adding plain axes to it adds `QuickAxes`."""

    def _process_projection_requirements(self, **options: Any) -> tuple[type[Axes], Any]:
        kind, rest = super()._process_projection_requirements(**options)
        return QuickAxes if kind is Axes else kind, rest
