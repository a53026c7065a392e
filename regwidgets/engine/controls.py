"""The controls that a viewer offers. Each turns a value from the browser into changes."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import lru_cache
from typing import Any, Literal

import numpy as np
from traitlets import TraitError

from regwidgets.engine.snapshot import Changes, Params, same
from regwidgets.text import number

STOPS = 121
Place = Literal["main", "more", "off"]


class ParameterError(TraitError, ValueError):
    """A value that a viewer refuses. The viewer stays as it was."""


def to_wire(value: Any, _widget: object = None) -> Any:
    """JSON has no infinity, so it travels by its JavaScript name."""
    if isinstance(value, float) and math.isinf(value):
        return "Infinity" if value > 0 else "-Infinity"
    return value


def from_wire(value: Any) -> Any:
    return float(value) if value in ("Infinity", "-Infinity") else value


@dataclass(frozen=True)
class Control:
    """`place` is "main" (in view), "more" (folded away) or "off" (only if `controls` names it)."""

    name: str
    label: str
    _: KW_ONLY
    place: Place = "more"

    def describe(self) -> dict[str, Any]:
        kind = type(self).__name__.lower()
        return {"kind": kind, "name": self.name, "label": self.label, "place": self.place}

    def position(self, p: Params) -> Any:
        """Where the control stands, in the browser's terms."""
        return None

    def changes(self, p: Params, value: Any) -> Changes:
        return {self.name: value}


@dataclass(frozen=True)
class Slider(Control):
    """Moves over `stops`, in the order given. Python may set values between and beyond them."""

    stops: Sequence[float]
    show: Callable[[float], str] = number

    def describe(self) -> dict[str, Any]:
        stops, texts = _stops_and_texts(tuple(np.asarray(self.stops).tolist()), self.show)
        return super().describe() | {"stops": stops, "texts": texts}

    def position(self, p: Params) -> Any:
        return to_wire(getattr(p, self.name))

    def changes(self, p: Params, value: Any) -> Changes:
        return {self.name: from_wire(value)}


@lru_cache(maxsize=64, typed=True)
def _stops_and_texts(
    stops: tuple[float, ...], show: Callable[[float], str]
) -> tuple[list[Any], list[str]]:
    return [to_wire(stop) for stop in stops], [show(stop) for stop in stops]


@dataclass(frozen=True)
class Menu(Control):
    """`options` maps each label to its value. `current` names the chosen label where the
    parameter holds something other than one of those values."""

    options: Mapping[str, Any]
    current: str | None = None

    def _keys(self) -> list[str]:
        values = list(self.options.values())
        return values if all(isinstance(v, str) for v in values) else list(self.options)

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"stops": self._keys(), "texts": list(self.options)}

    def position(self, p: Params) -> Any:
        for key, (label, value) in zip(self._keys(), self.options.items(), strict=True):
            if label == self.current if self.current else same(value, getattr(p, self.name)):
                return key
        return None

    def changes(self, p: Params, value: Any) -> Changes:
        if value not in self._keys():
            raise ParameterError(f"The menu {self.name!r} has no entry {value!r}.")
        return {self.name: list(self.options.values())[self._keys().index(value)]}


@dataclass(frozen=True)
class Switch(Control):
    def describe(self) -> dict[str, Any]:
        return super().describe() | {"stops": [False, True]}

    def position(self, p: Params) -> Any:
        return bool(getattr(p, self.name))


@dataclass(frozen=True)
class Entry(Control):
    """A line of text."""

    def position(self, p: Params) -> Any:
        return str(getattr(p, self.name))


@dataclass(frozen=True)
class Button(Control):
    """`press` returns the changes to make."""

    press: Callable[[Params], Changes]

    def changes(self, p: Params, value: Any) -> Changes:
        return self.press(p)


@dataclass(frozen=True)
class Upload(Control):
    """A file chosen in the browser; `read` turns its bytes into changes."""

    read: Callable[[Params, bytes], Changes]
    accept: str = "image/*"

    def describe(self) -> dict[str, Any]:
        return super().describe() | {"accept": self.accept}

    def changes(self, p: Params, value: Any) -> Changes:
        if not isinstance(value, bytes):
            raise ParameterError("No file arrived. Choose it again.")
        return self.read(p, value)


def offered(controls: Iterable[Control], chosen: Sequence[str] | None) -> list[Control]:
    """The controls on screen, given the user's `controls=`."""
    if chosen is None:
        return [control for control in controls if control.place != "off"]
    by_name = {control.name: control for control in controls}
    return [replace(by_name[name], place="main") for name in chosen if name in by_name]


def linear_stops(low: float, high: float, count: int = STOPS) -> tuple[float, ...]:
    """About `count` round, evenly spaced values from `low` to `high`, both included."""
    if not high > low:
        return (float(low),)
    rough = (high - low) / (count - 1)
    exponent = int(np.floor(np.log10(rough)))
    step = min((1, 2, 2.5, 5, 10), key=lambda m: abs(np.log(m * 10.0**exponent / rough)))
    size = step * 10.0**exponent
    multiples = range(int(np.floor(low / size + 0.5)) + 1, int(np.ceil(high / size - 0.5)))
    return (float(low), *(float(f"{k * step}e{exponent}") for k in multiples), float(high))


def log_stops(low: float, high: float, count: int = STOPS) -> tuple[float, ...]:
    """Up to `count` values of three digits, evenly spaced in log from `low` to `high`."""
    inner = {float(f"{value:.3g}") for value in np.geomspace(low, high, count)[1:-1]}
    return tuple(sorted({float(low), float(high)} | {v for v in inner if low < v < high}))
