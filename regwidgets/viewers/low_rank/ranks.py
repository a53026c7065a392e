"""Ranks on a slider and on an axis. Both give most room to the low ones, where most changes."""

from functools import lru_cache

import numpy as np
from matplotlib.axes import Axes
from numpy.typing import ArrayLike, NDArray

FEW = 16  # up to this many ranks are spaced evenly, and each gets a mark
_ALL_UP_TO = 60


@lru_cache(maxsize=8)
def stops(full: int) -> tuple[int, ...]:
    """Every rank at first, and then steps of a few per cent up to `full`."""
    if full <= _ALL_UP_TO:
        return tuple(range(full + 1))
    later = np.geomspace(30, full, _ALL_UP_TO).round().astype(int)
    return tuple(sorted({*range(30), *later.tolist()}))


def place(rank: ArrayLike, full: int) -> NDArray[np.float64]:
    """Where a rank lies along the axis."""
    ranks = np.asarray(rank, float)
    return ranks if full <= FEW else np.log1p(ranks / 2)


def set_axis(ax: Axes, full: int, label: str) -> None:
    if full <= FEW:
        ticks = list(range(0, full + 1, 1 if full <= 6 else 2 if full <= 12 else 4))
    else:
        ticks, per_unit = [full], ax.bbox.width / place(full, full)
        for k in (500, 100, 30, 10, 3, 0):
            room = 4.5 * len(f"{k}{ticks[0]}") + 4  # pixels for half of each number, and a gap
            if per_unit * (place(ticks[0], full) - place(k, full)) >= room:
                ticks.insert(0, k)
    end = float(place(full + 0.5, full))
    ax.set(xlim=(-0.03 * end, 1.03 * end), xlabel=label)
    ax.set_xticks(place(ticks, full), [str(k) for k in ticks])
