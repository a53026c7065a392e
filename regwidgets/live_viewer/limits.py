"""Limits that hold still in a drag, wherever the function has set none."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure

Span = tuple[float, float]
Held = Mapping[tuple[object, ...], Span]

_SPECK = 1 / 25  # a drawing that has shrunk to this share of its axis can no longer be read


@dataclass(frozen=True)
class _View:
    ax: Axes
    name: str
    axis: Axis
    fitted: Span
    drawn: Span

    def suits(self, held: Span) -> bool:
        low, high = sorted(self.drawn)
        if not np.isfinite(self.drawn).all():
            return True  # nothing is drawn
        if low <= 0 and self.axis.get_scale() == "log":
            low = getattr(self.ax.dataLim, f"minpos{self.name}")
        ends = self.axis.get_transform().transform(np.array([*sorted(held), low, high]))
        start, stop = (ends[2:] - ends[0]) / (ends[1] - ends[0])
        return bool(start > -1e-9 and stop < 1 + 1e-9 and not 0 < stop - start < _SPECK)


class Views:
    """Each axis that the function has left to scale itself. Limits carry over from one frame to
    the next for the same axis of the same panel, on the same scale."""

    def __init__(self, figure: Figure) -> None:
        self._views: dict[tuple[object, ...], _View] = {}
        for index, ax in enumerate(figure.axes):
            # A pie or `axis("equal")` chooses limits for its shape, and a colour bar for its image.
            if ax.get_adjustable() == "datalim" and ax.get_aspect() != "auto":
                continue
            for name in () if hasattr(ax, "_colorbar") else "xyz":
                if getattr(ax, f"get_autoscale{name}_on", bool)():
                    self._add(index, ax, name)

    def _add(self, index: int, ax: Axes, name: str) -> None:
        axis = getattr(ax, f"{name}axis")
        low, high = map(float, getattr(ax, f"get_{name}lim")())
        # An axis shared with other panels must hold what any of them draws.
        sharing = ax._shared_axes[name].get_siblings(ax)  # type: ignore[attr-defined]
        ends = np.array([getattr(other, f"{name}axis").get_data_interval() for other in sharing])
        if np.isfinite(ends).any():
            ends = ends[np.isfinite(ends)]
            kind = (ax.name, axis.get_scale(), low < high, type(axis.get_converter()))
            self._views[index, name, *kind] = _View(
                ax, name, axis, (low, high), (ends.min(), ends.max())
            )

    def hold(self, held: Held) -> None:
        for key, view in self._views.items():
            getattr(view.ax, f"set_{view.name}lim")(held.get(key, view.fitted))

    def refitted(self, held: Held) -> Held:
        """`held`, but for the axes that the drawing has left."""
        refits = {
            key: view.fitted
            for key, view in self._views.items()
            if key not in held or not (held[key] == view.fitted or view.suits(held[key]))
        }
        return {**held, **refits} if refits else held
