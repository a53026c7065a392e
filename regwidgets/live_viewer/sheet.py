"""The figure that a user's function draws on, frame after frame.

A function on `ax` gets the same axes each time, put back as new; one on `fig` makes its own. Either
way its artists are the moving part, and the backdrop of ticks and labels is recorded again only if
it has come out differently.
"""

from collections.abc import Iterator
from typing import Any
from weakref import WeakSet

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from regwidgets.engine import Stage
from regwidgets.engine.matplotlib_internals import QuickAxes
from regwidgets.engine.theme import DPI
from regwidgets.live_viewer import dress
from regwidgets.live_viewer.margins import Margins, titles
from regwidgets.live_viewer.snapshot import Snapshot, appearance

_HEIGHT, _TALLEST = 400, 1600
_TICKS = ("majorTicks", "minorTicks")
_LAYER = 1000  # of z-order: what moves is drawn over the backdrop, in exports too


class Sheet:
    def __init__(self, stage: Stage, on_axes: bool) -> None:
        self._stage = stage
        figure = self._figure = stage.figure
        FigureCanvasAgg(figure)
        height = min(_HEIGHT, round(0.5 * stage.width) + 130, stage.max_height)
        self._size = np.array((stage.width, height)) / DPI
        figure.set_size_inches(*self._size)
        self._styled: WeakSet[Axes] = WeakSet()
        figure.add_axobserver(self._style_new_axes)
        self._ax = figure.add_subplot() if on_axes else None
        self._margins = Margins(figure)
        self._backdrop: list[Any] | None = None
        if ax := self._ax:
            self._limits = (ax.viewLim.frozen(), ax.dataLim.frozen())
            self._spec = ax.get_subplotspec()
            for axis in (ax.xaxis, ax.yaxis):
                for ticks in _TICKS:
                    vars(axis).pop(ticks, None)  # made on demand, from settings that are put back
        self._as_new = Snapshot([figure, figure.subplotpars, figure.patch, *self._parts()])

    def _style_new_axes(self, figure: Figure) -> None:
        for ax in figure.axes:
            if ax not in self._styled:
                self._styled.add(ax)
                dress.new_axes(ax, self._stage.theme)

    def _parts(self) -> Iterator[object]:
        if ax := self._ax:
            yield from self._furniture(ax)
            yield from titles(ax)
            for ticker in (ax.xaxis.major, ax.xaxis.minor, ax.yaxis.major, ax.yaxis.minor):
                yield from (ticker, ticker.locator, ticker.formatter)

    @staticmethod
    def _furniture(ax: Axes) -> Iterator[Artist]:
        yield from (ax, ax.patch, *ax.spines.values())
        for axis in (ax.xaxis, ax.yaxis):
            yield from (axis, axis.label, axis.offsetText)

    def clean(self) -> Axes | Figure:
        """What to pass to the function, with nothing left of the frames before."""
        figure, ax = self._figure, self._ax
        self._stage.artists.clear()
        for other in figure.axes:
            if other is not ax:
                figure.delaxes(other)
        self._as_new.restore()
        figure.set_size_inches(*self._size)
        # `finish` lays the figure out, once its text has the final size.
        vars(figure)["tight_layout"] = lambda **_: None
        if ax is None:
            return figure
        if ax not in figure.axes:  # the function has cleared the figure
            figure.add_axes(ax)
        ax._update_transScale()  # type: ignore[attr-defined]
        ax.set_subplotspec(self._spec)  # type: ignore[arg-type]
        ax.set_prop_cycle(color=self._stage.theme.series)
        ax.callbacks = type(ax.callbacks)(signals=ax.callbacks._signals)  # type: ignore[attr-defined]
        ax._mouseover_set = type(ax._mouseover_set)()  # type: ignore[attr-defined]
        for box, new in zip((ax.viewLim, ax.dataLim), self._limits, strict=True):
            box.set_points(new.get_points().copy())
        ax.dataLim._minpos = np.full(2, np.inf)  # type: ignore[attr-defined]
        return ax

    def finish(self) -> None:
        """Lay out what the function has drawn, and tell the stage which of it moves."""
        stage, figure = self._stage, self._figure
        del vars(figure)["tight_layout"]
        width, height = figure.get_size_inches()
        figure.dpi = DPI
        figure.set_size_inches(
            self._size[0], min(round(stage.width * height / width), _TALLEST) / DPI
        )
        parts = [part for part in figure.get_children() if part is not figure.patch]
        for part in parts:
            dress.drawing(part, stage.theme)
        if figure.subfigs or getattr(figure.get_layout_engine(), "_params", None):
            self._set_backdrop(None)  # only a draw of the whole figure lays it out
            return
        panels = self._lowest_panels(parts)
        backdrop = [*figure.bbox.size, figure.get_facecolor(), *map(self._looks, panels)]
        for ax in panels:
            # Or the backdrop, which is drawn without the title, would push that off the page.
            vars(ax)["_autotitlepos"] = False
        self._margins.fit()
        for ax in panels:
            ax.apply_aspect()
            backdrop += [*ax.bbox.extents]
            furniture = set(self._furniture(ax))
            self._move([child for child in ax.get_children() if child not in furniture], _LAYER)
        self._move([part for part in parts if part not in panels], 2 * _LAYER)
        self._set_backdrop(backdrop)

    def _lowest_panels(self, parts: list[Artist]) -> list[Axes]:
        """The axes whose ticks and labels can be the backdrop, as nothing is drawn under them."""
        if any(ax.xaxis.get_tick_params().get("labeltop") for ax in self._figure.axes):
            return []  # above ticks, a title is placed only by a draw of the whole axes
        panels: list[Axes] = []
        for ax in sorted(parts, key=Artist.get_zorder):
            if type(ax) is not QuickAxes or ax.child_axes or ax.get_axes_locator() is not None:
                break
            place = ax.get_position(original=True)
            if not (ax.axison and ax.get_visible()) or place.count_overlaps(
                [other.get_position(original=True) for other in panels]
            ):
                break
            panels.append(ax)
        return panels

    def _looks(self, ax: Axes) -> list[Any]:
        parts = list(self._furniture(ax))
        looks: list[Any] = [*ax.viewLim.extents]
        for axis in (ax.xaxis, ax.yaxis):
            # Only ticks that the function has touched exist by now.
            for tick in (tick for ticks in _TICKS for tick in vars(axis).get(ticks, ())):
                parts += tick.get_children()
            for places, formatter in (
                (axis.get_majorticklocs(), axis.get_major_formatter()),
                (axis.get_minorticklocs(), axis.get_minor_formatter()),
            ):
                looks += [axis.get_transform().transform(np.asarray(places)).tobytes()]
                looks += [formatter.format_ticks(list(places)), formatter.get_offset()]
        return looks + appearance(parts)

    def _move(self, artists: list[Artist], layer: int) -> None:
        for artist in artists:
            artist.set_zorder(artist.get_zorder() + layer)
        self._stage.artists += artists

    def _set_backdrop(self, looks: list[Any] | None) -> None:
        self._stage.backdrop_changed |= looks is None or looks != self._backdrop
        self._backdrop = looks
