"""The features as all the panels show them: in one order, with one colour each."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import Any, TypeVar

from matplotlib.artist import Artist
from matplotlib.axes import Axes

from regwidgets.arrays import Indices
from regwidgets.engine import Labels, Stage, Theme, glyphs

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

    def short_names(self, count: int, room: float) -> list[str]:
        """The first `count` names, no wider than `room` and still told apart."""
        chosen = self.order[:count]
        names = [self.names[j] for j in chosen]
        short = [glyphs.shorten(name, room) for name in names]
        for text in set(short):
            alike = [i for i, other in enumerate(short) if other == text]
            if len(alike) > 1:
                letters = zip(*(names[i] for i in alike), strict=False)
                shared = "".join(c[0] for c in takewhile(lambda c: len(set(c)) == 1, letters))
                start = len(shared.rstrip("0123456789"))
                for i in alike:
                    short[i] = glyphs.shorten(f"…{names[i][start:]}", room)
        return [
            text if short.count(text) == 1 else f"column {j + 1}"
            for text, j in zip(short, chosen, strict=True)
        ]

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
