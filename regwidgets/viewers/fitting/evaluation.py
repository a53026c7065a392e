"""The errors that a frame shows. One that is slow is None at first, and fills in later."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np

from regwidgets.arrays import Array
from regwidgets.data import Table
from regwidgets.engine import Params, Slider, when_ready
from regwidgets.viewers.fitting import errors

R = TypeVar("R")
FOLDS = 10
_ROUGH_STOPS = 16
_MANY_STOPS = 32  # with more, a rough curve comes first


def is_evaluated(p: Params) -> bool:
    """Whether the user has asked, in any way, about new data."""
    asked = p.show_error or {"error", "bias_variance"}.intersection(p.panels or ())
    return bool(asked) or has_new_data(p) or p.folds != FOLDS


def has_new_data(p: Params) -> bool:
    return p._test is not None or p._simulation is not None


@dataclass(frozen=True)
class Evaluation:
    """A viewer's errors along the `slider` of its error panel, if it has a slider at all."""

    fitter: errors.Fitter
    slider: Slider | None

    @property
    def name(self) -> str:
        return self.slider.name if self.slider else ""

    @property
    def stops(self) -> tuple[float, ...]:
        return tuple(self.slider.stops) if self.slider else (0,)

    def value(self, p: Params) -> float:
        return getattr(p, self.name) if self.slider else 0

    def rough(self, function: Callable[..., R], p: Params) -> tuple[Array, R] | None:
        """A function of `errors` at a few stops, with those stops."""
        stops = self.stops
        if len(stops) > _MANY_STOPS:
            picked = np.linspace(0, len(stops) - 1, _ROUGH_STOPS).round().astype(int)
            stops = tuple(stops[i] for i in picked)
        return self._at(function, p, stops)

    def finest(self, function: Callable[..., R], p: Params) -> tuple[Array, R] | None:
        """The same at every stop or, until that is ready, at a few."""
        rough = self.rough(function, p)
        return rough and (self._at(function, p, self.stops) or rough)

    def _at(
        self, function: Callable[..., R], p: Params, stops: tuple[float, ...], *more: Any
    ) -> tuple[Array, R] | None:
        result = when_ready(function, p, self.fitter, self.name, stops, *more)
        return None if result is None else (np.array(stops), result)

    def errors_here(self, p: Params, curve: errors.ErrorCurve | None) -> Sequence[float | None]:
        """The training and held-out error of the fit on screen."""
        value, table, test = self.value(p), p._table, p._test
        if test is None and value not in self.stops:
            found = self._at(errors.error_curve, p, (value,))
            curve = found[1] if found else None
        if curve and len(at := np.flatnonzero(curve.values == value)):
            return float(curve.training[at[0]]), float(curve.held_out[at[0]])
        return self._error_on(p, table), self._error_on(p, test)

    def _error_on(self, p: Params, rows: Table | None) -> float | None:
        if rows is None or (predicted := self.fitter.on_screen(p, rows.X)) is None:
            return None
        return float(errors.mse(predicted, rows.y))

    def refits(self, p: Params, x: tuple[float, ...]) -> Array:
        """A row for each refit's curve at `x`; none until they are ready."""
        value = self.value(p)
        stops = self.stops if value in self.stops else (value,)
        found = self._at(errors.refits, p, stops, x)
        return found[1][stops.index(value)] if found else np.empty((0, len(x)))
