"""The features as all the panels show them: in one order, with one colour each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from regwidgets.engine import Labels, Stage, Theme
from regwidgets.solvers.checks import Indices

A = TypeVar("A", bound=Artist)

COLOURED = 5


@dataclass(frozen=True, eq=False)
class Features:
    """The first few of `order` get a colour: their own, or all the same `hue`."""

    names: Sequence[str]
    order: Indices
    theme: Theme
    hue: str | None = None

    def color(self, feature: int) -> str:
        leaders = self.order[:COLOURED].tolist()
        if feature not in leaders:
            return self.theme.grey
        return self.hue or self.theme.series[leaders.index(feature)]

    def lit_color(self, feature: int) -> str:
        color = self.color(feature)
        return self.theme.ink if color == self.theme.grey else color


@dataclass(frozen=True)
class Layer:
    """What depends on the path goes into the backdrop, unless a slider bends the path."""

    stage: Stage
    moves: bool

    def __call__(self, artist: A) -> A:
        return self.stage.moving(artist) if self.moves else artist

    def labels(self, ax: Axes, gid: str, on_top: bool = False, **style: Any) -> Labels:
        """Labels that are placed in shares of the panel's width and height."""
        labels = Labels(self.stage.theme.muted, **style)
        labels.set(gid=gid, transform=ax.transAxes)
        ax.add_artist(labels)
        return self.stage.moving(labels) if on_top else self(labels)
