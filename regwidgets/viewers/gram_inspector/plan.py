"""Which panels a kernel calls for, and where they go."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Self

from matplotlib.axes import Axes
from matplotlib.colors import Colormap

from regwidgets.engine import Stage, Theme
from regwidgets.kernels import RBF, Laplacian, Periodic, Polynomial
from regwidgets.viewers.gram_inspector import style
from regwidgets.viewers.gram_inspector.inspection import MOST_PARTS, Inspection
from regwidgets.viewers.heights import fitting_height

_WIDTHS = {"parts": 0.7, "features": 0.9, "witness": 0.4}
_ROOMY = 800  # pixels; a narrower figure holds three panels at most


@dataclass(frozen=True)
class Plan:
    """All that the backdrop needs to know of a kernel. Its sliders never change this."""

    signed: bool
    steep: bool  # whether a few huge values are to be expected
    precomputed: bool
    number_room: float  # pixels for the end of a scale, which can be as long as −2.3e−15
    n_parts: int
    beside: tuple[str, ...]  # the panels that go between the data and K

    @classmethod
    def of(cls, found: Inspection) -> Self:
        kernel, leaves = found.kernel, found.kernel.leaves()
        if kernel.fields() or kernel.always_semidefinite:
            signed = not all(isinstance(leaf, RBF | Laplacian | Periodic) for leaf in leaves)
            doubtful = not kernel.always_semidefinite
        else:  # with no slider to change it, the matrix itself can say what to make room for
            signed = bool(kernel.parts or found.K.min() < 0)
            doubtful = found.verdict.witness is not None
        beside = ("parts",) if kernel.parts else ("features",) if found.n_features else ()
        unbounded = "weight" in kernel.fields() or not kernel.always_semidefinite
        return cls(
            signed=signed,
            steep=any(isinstance(leaf, Polynomial) for leaf in leaves),
            precomputed=found.is_precomputed,
            number_room=68 if signed else 52 if unbounded else 36,
            n_parts=min(len(kernel.parts), MOST_PARTS),
            beside=beside + ("witness",) * doubtful,
        )

    @property
    def low(self) -> float:
        """Where the colours start, as a share of where they end."""
        return -1.0 if self.signed else 0.0

    def colormap(self, theme: Theme) -> Colormap:
        return style.colormap(theme, self.signed, self.steep)

    def lay_out(
        self, stage: Stage, n_columns: int, chosen: Collection[str] | None
    ) -> dict[str, Axes]:
        hidden = [name for name in _WIDTHS if name not in self.beside]
        crowded = any(name in (chosen or self.beside) for name in _WIDTHS)
        roomy = stage.width >= _ROOMY or stage.stacked
        if not roomy and crowded:
            hidden += ["data"] if self.beside == ("witness",) else ["data", "spectrum"]
        columns: list[str | tuple[str, str]]
        if n_columns == 1 or crowded or not roomy:
            columns = [("data", "spectrum"), *_WIDTHS, "gram"]
            widths = [1.15 if crowded else 1.3, *_WIDTHS.values(), 1.4]
        else:
            columns = ["data", *_WIDTHS, "gram", "spectrum"]
            widths = [1, *_WIDTHS.values(), 1.35, 0.9]
        parts = 0.7 if self.n_parts < 3 else 1.4
        heights = {"data": 0.9, "spectrum": 0.8, "parts": parts, "witness": 0.6, "gram": 1.05}
        height = fitting_height(stage, 400 if roomy else 310, chosen)
        return stage.panels(*columns, widths=widths, heights=heights, hidden=hidden, height=height)
