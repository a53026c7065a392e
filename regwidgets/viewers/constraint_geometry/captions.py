"""Where to write "w₂ = 0": beside a tip of the ball, in a shaded region, or beside a line."""

import numpy as np
from matplotlib.path import Path

from regwidgets.arrays import Array, Mask

_HALF = np.array((28, 10))  # of a caption's width and height, in pixels
_CORNERS = np.array([(-1, -1), (-1, 1), (1, -1), (1, 1)])
_STEPS = np.linspace(0, 1, 25)[:, None]
# In pixels from the tip, best first: for w₁ = 0, and for w₂ = 0.
_BESIDE_TIP = np.array(
    [
        [(40, 12), (44, 0), (56, -6), (34, 24), (66, 4)],
        [(28, 19), (14, 28), (2, 38), (-2, 48), (44, 14)],
    ]
)


class Captions:
    """`view` holds a panel's lower left and upper right corners, and `pixel` is in its units."""

    def __init__(self, view: Array, pixel: float) -> None:
        self._pixel, self._half = pixel, pixel * _HALF
        self._low, self._high = low, high = view + 1.3 * np.outer((1, -1), self._half)
        # Spots along the edge of the panel that each of the four tips points to.
        self._edges = np.tile(low + (high - low) * _STEPS, (4, 1, 1))
        self._edges[range(4), :, (0, 1, 0, 1)] = np.append(high, low)[:, None]
        self._boxes = (self._edges[:, :, None] + 0.8 * self._half * _CORNERS).reshape(4, -1, 2)

    def beside_tip(self, tip: Array, optimum: Array, lines: Array) -> Array:
        """On the side away from the optimum and, if possible, clear of `lines`."""
        zero, side = int(np.abs(tip).argmin()), np.sign(tip)
        side[zero] = -1 if optimum[zero] >= 0 else 1
        spots = tip + self._pixel * side * _BESIDE_TIP[zero]
        return np.asarray(spots[_clear_of(spots, lines, self._half + self._pixel).argmax()])

    def in_regions(self, regions: list[Array], taken: Array, contour: Array) -> dict[int, Array]:
        """By tip, a clear spot near the middle of where its region meets the panel's edge."""
        places, clear = {}, self._clear(self._edges, taken, contour)
        for tip, region in enumerate(regions):
            inside = Path(region).contains_points(self._boxes[tip]).reshape(-1, 4).all(axis=1)
            if len(choices := np.flatnonzero(inside & clear[tip])):
                middle = np.flatnonzero(inside).mean()
                places[tip] = self._edges[tip, choices[np.abs(choices - middle).argmin()]]
        return places

    def beside_rays(self, regions: list[Array], taken: Array, contour: Array) -> dict[int, Array]:
        """For regions that are mere lines: by tip, the clear spot that is furthest out."""
        tips, ends = np.array(regions)[:, [0, 2]].transpose(1, 0, 2)
        ways = (ends - tips) / np.hypot(*(ends - tips).T)[:, None]
        aside = ways[:, ::-1] * (-1, 1)
        aside *= np.where((aside * tips).sum(axis=1) > 0, -1, 1)[:, None]  # away from the axis
        starts = tips + aside * (np.abs(aside) @ self._half)[:, None]
        lengths = 20 * self._pixel + (1 - _STEPS) * 0.7 * (self._high - self._low).max()
        spots = starts[:, None] + lengths * ways[:, None]
        within = ((self._low <= spots) & (spots <= self._high)).all(axis=2)
        places: dict[int, Array] = {}
        for tip, clear in enumerate(within & self._clear(spots, taken, contour)):
            spot = spots[tip, clear.argmax()]
            if clear.any() and all(
                (abs(spot - at) > 2 * self._half).any() for at in places.values()
            ):
                places[tip] = spot
        return places

    def _clear(self, spots: Array, taken: Array, contour: Array) -> Mask:
        """Of the axes, of other labels and of the touching contour; a row for each tip."""
        flat, half = spots.reshape(-1, 2), self._half
        clear = (np.abs(flat) > half).all(axis=1) & _clear_of(flat, taken, 2.8 * half)
        return np.asarray(clear & _clear_of(flat, contour, 1.1 * half)).reshape(4, -1)


def _clear_of(spots: Array, others: Array, room: Array) -> Mask:
    near = np.abs(spots[:, :1] - others[:, 0]) < room[0]
    return np.asarray(~(near & (np.abs(spots[:, 1:] - others[:, 1]) < room[1])).any(axis=1))
