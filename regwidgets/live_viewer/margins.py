"""Room for a user's labels. Measuring them is slow, so it is done once for each arrangement."""

from dataclasses import dataclass, field
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubplotParams
from matplotlib.layout_engine import TightLayoutEngine
from matplotlib.text import Text

from regwidgets.engine.recorder import Recorder

_SIDES = ("left", "bottom", "right", "top", "wspace", "hspace")
_KEPT = 64
_SPARE = (28, 16)


def titles(ax: Axes) -> list[Text]:
    return [ax.title, ax._left_title, ax._right_title]  # type: ignore[attr-defined]


@dataclass
class Margins:
    figure: Figure
    _known: dict[str, dict[str, float]] = field(default_factory=dict)

    def fit(self) -> None:
        figure = self.figure
        if self._is_arranged_by_hand():
            return
        texts = [(text.get_position(), _extent(text)) for text in figure.texts]
        key = repr([tuple(figure.bbox.size), texts, *map(_arrangement, figure.axes)])
        if key not in self._known:
            if len(self._known) >= _KEPT:
                self._known.clear()
            # Inside a recording, for matplotlib's lock on the parser of mathematics.
            Recorder(figure).record(lambda _: TightLayoutEngine(pad=0.9).execute(figure))
            self._known[key] = self._on_half_pixels()
        figure.subplots_adjust(**self._known[key])

    def _is_arranged_by_hand(self) -> bool:
        figure = self.figure
        specs = [ax.get_subplotspec() for ax in figure.axes]
        grids = [spec.get_topmost_subplotspec().get_gridspec() for spec in specs if spec]
        return (
            not specs
            or len(grids) < len(specs)
            or any(grid.locally_modified_subplot_params() for grid in grids)  # type: ignore[attr-defined]
            or vars(figure.subplotpars) != vars(SubplotParams())
        )

    def _on_half_pixels(self) -> dict[str, float]:
        """There, one-pixel spines are sharp."""
        sides = {side: getattr(self.figure.subplotpars, side) for side in _SIDES}
        # A tick may come to lie at the very end of an axis, and its label overhangs.
        for side, size, spare in zip(("right", "top"), self.figure.bbox.size, _SPARE, strict=True):
            sides[side] = min(sides[side], 1 - spare / size)
        for side, size in zip(_SIDES, [*self.figure.bbox.size] * 2, strict=False):
            sides[side] = (int(sides[side] * size) + 0.5) / size
        return sides


def _extent(text: Text) -> tuple[Any, ...]:
    return len(text.get_text().splitlines()), text.get_fontsize(), text.get_rotation()


def _arrangement(ax: Axes) -> list[Any]:
    """What decides the room that a panel needs. A title's words do not, or it would jitter."""
    parts: list[Any] = [ax.name, ax.get_subplotspec(), ax.axison, ax.get_aspect()]
    parts += map(_extent, [*titles(ax), ax.xaxis.label, ax.yaxis.label])
    for axis in (ax.xaxis, ax.yaxis):
        labels = axis.get_major_formatter().format_ticks(list(axis.get_majorticklocs()))
        parts += [max((len(str(label)) for label in labels), default=0), axis.get_tick_params()]
        parts += [_extent(tick.label1) for tick in vars(axis).get("majorTicks", ())[:1]]
    parts += [vars(spine).get("_position") for spine in ax.spines.values()]
    if legend := ax.get_legend():  # only one that is anchored can lie outside
        parts += [legend._bbox_to_anchor and [len(t.get_text()) for t in legend.get_texts()]]  # type: ignore[attr-defined]
    return parts
